#!/bin/sh
# configure.sh FOLDER [CMAKE_OPTION]...
# CMake reads its toolchain, compiler and flags only once, so this starts afresh when they change.
set -eu

folder=$1
shift
settings="TARGET=${TARGET:-} CC=${CC:-} CFLAGS=${CFLAGS:-} LDFLAGS=${LDFLAGS:-} SYSROOT=${SYSROOT:-}"
if [ "$settings" != "$(cat "$folder/settings" 2>/dev/null)" ]; then
    rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles" "$folder/settings"
fi
cmake -S . -B "$folder" --log-level=NOTICE "$@"
echo "$settings" >"$folder/settings"
