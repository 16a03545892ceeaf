#!/bin/sh
# Installs what one job needs and the machine lacks: Debian's packages, and Python's into .venv.
# usage: scripts/setup.sh build|test|bench|site|aarch64|musl|macos
set -eu
cd "$(dirname "$0")/.."
job=$1

packages="build-essential cmake ninja-build pkg-config python3-dev python3-venv libsleef-dev
          libxxhash-dev libzstd-dev libsnappy-dev libjson-c-dev libmsgpack-dev liblz4-dev
          libdeflate-dev libisal-dev libbz2-dev liblzma-dev libblosc-dev libzip-dev libpng-dev
          libcurl4-openssl-dev libexpat1-dev libhdf5-dev liblzf-dev libtiff-dev
          libproj-dev libffi-dev llvm-dev
          libdragonbox-dev libfast-float-dev"
case $job in
test) packages="$packages libcmocka-dev clang clang-format clang-tidy libclang-rt-dev ferret-datasets time
                libncarg-data netcdf-bin cdo nco" ;;
aarch64 | macos) packages="$packages g++-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user" ;;
musl) packages="$packages libcmocka-dev musl" ;;
bench) [ -d ../shared/data ] && fields=libncarg-data || fields=ferret-datasets
       packages="$packages time cdo mricron-data $fields" ;;
esac

if command -v dpkg-query >/dev/null; then
    missing=
    for package in $packages; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    if [ -n "$missing" ]; then
        echo "Installing$missing"
        [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
        $sudo apt-get update -qq
        # shellcheck disable=SC2086
        $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
            $missing >/dev/null
    fi
fi

scripts/venv.sh "$job"

# A real S3 server, which Debian lacks. Without it, the tests that need one are skipped.
if [ "$job" = test ] || [ "$job" = bench ]; then
    if [ ! -x .venv/seaweedfs/bin/weed ] && command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$PWD/.venv/seaweedfs" -c conda-forge seaweedfs=4.18
    fi
fi
