#!/bin/sh
# test-target.sh FOLDER HOST_LINNET 'QEMU COMMAND' CPU...
# On each emulated CPU, runs the C tests of the build in FOLDER, and checks its linnet against the host's results.
set -eu

folder=$1 host=$2 qemu=$3
shift 3
rm -rf "$folder/case"
"$host" run demo/digits.tflite --random 1 -o "$folder/case" >/dev/null

for QEMU_CPU in "$@"; do
    export QEMU_CPU
    echo "Testing $folder on $QEMU_CPU"
    (cd "$folder" && ctest --output-on-failure --no-tests=error)
    $qemu "$folder/linnet" verify demo/digits.tflite "$folder/case"
done
