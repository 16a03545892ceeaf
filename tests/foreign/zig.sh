#!/bin/bash
# Zig's Clang for another system, with that system's C library, in the place of GCC.
# usage: zig.sh TARGET HEADER_FOLDERS [COMPILER] ARGUMENT...
set -eu
driver=cc arguments=(-target "$1" -fno-sanitize=undefined -g0)
for folder in ${2//:/ }; do
    arguments+=(-idirafter "$folder")
done
shift 2
[[ $1 != *-gcc ]] || shift
while [ $# -gt 0 ]; do
    case $1 in
    -xc++) driver=c++ arguments+=("$1") ;;
    -isystem) [[ $2 == /usr/include || $2 == */usr/include/*-linux-gnu ]] || arguments+=("$1" "$2"); shift ;;
    --sysroot=* | -fno-gnu-unique) ;;
    *) arguments+=("$1") ;;
    esac
    shift
done
exec "$(dirname "$0")"/../../.venv/lib/python3*/site-packages/ziglang/zig $driver "${arguments[@]}" \
    -Wno-pass-failed -Wno-enum-float-conversion
