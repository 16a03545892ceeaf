#!/bin/sh
# Compiles the core and the program for macOS on Apple's processors. It links and runs nothing.
# The build is that for aarch64 with another compiler, and the libraries' headers are Debian's.
set -eu
cd "$(dirname "$0")/.."
. tests/foreign/arm64.sh
debs=$work/apt/archives work=$root/build/macos

if [ ! -e "$work/complete" ]; then
    mkdir -p "$work"
    for deb in "$debs"/*-dev_*.deb; do
        case ${deb##*/} in
        libc6-dev_* | linux-libc-dev_* | libstdc++*) ;; # so that no header of Linux stands in
        *) dpkg-deb --extract "$deb" "$work" ;;
        esac
    done
    touch "$work/complete"
fi

# The wheel's cblas.h names a type of Linux.
headers=$work/usr/include:$work/usr/include/aarch64-linux-gnu:$root/tests/foreign/macos
configure "$work/build" -DBALE_MACOS_SOURCES=ON -DCMAKE_C_FLAGS_RELEASE="-O0 -Dcpu_set_t=void" \
    -DCMAKE_C_COMPILER_LAUNCHER="$root/tests/foreign/zig.sh;aarch64-macos.13.0;$headers"
objects=$(ninja -C "$work/build" -t targets all | sed -n 's|^\(CMakeFiles/.*\.o\): .*|\1|p')
# shellcheck disable=SC2086
ninja -C "$work/build" "$@" $objects
echo "$(echo "$objects" | wc -l) objects compile for macOS."
