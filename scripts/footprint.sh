#!/bin/sh
# footprint.sh FOLDER [CMAKE_OPTION]...
# Builds afresh in FOLDER and prints what that took. Fails if a compiler needed 200 MB, or if an ARMv6 program that only
# runs models has 1 MB. The time depends on the machine, so it has no limit here.
set -eu

folder=$1
rm -f "$folder/settings"
mkdir -p "$folder"
# shellcheck disable=SC2016 # for the inner shell
env time --format '%U %S %M' --output "$folder/usage" \
    sh -c 'scripts/configure.sh "$@" && cmake --build "$1" --clean-first --parallel "$(scripts/count-jobs.sh)"' \
    sh "$@" >/dev/null
cmake --build "$folder" --target linnet_runner >/dev/null

awk -v folder="$folder" -v bytes="$(wc -c <"$folder/linnet_runner")" -v options="$*" '{
    megabytes = $3 * 1024 / 1e6
    printf "%s: %.0f CPU-seconds, %.0f MB for the largest file, %d bytes in a program that runs models\n",
        folder, $1 + $2, megabytes, bytes
    if (megabytes >= 200) fault = "a file needs 200 MB or more to compile"
    if (bytes >= 1e6 && options ~ /armv6/) fault = "the program has 1 MB or more"
    if (fault) { print fault >"/dev/stderr"; exit 1 }
}' "$folder/usage"
