#!/bin/sh
# Cross-compiles for aarch64, runs C tests under qemu, and reads here what the program writes there.
# The libraries for aarch64 are unpacked into build/, and nothing of them is installed.
set -eu
cd "$(dirname "$0")/.."
root=$PWD work=$PWD/build/aarch64
system=$work/system

if [ ! -e "$system/complete" ]; then
    mkdir -p "$work/apt/lists/partial" "$work/apt/archives/partial" "$system"
    arm_apt() {
        apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
            -o Dir::State="$work/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt" \
            -o APT::Sandbox::User="$(id -un)" "$@"
    }
    arm_apt update
    arm_apt install --download-only --no-install-recommends -y libxxhash-dev libzstd-dev \
        libsnappy-dev libjson-c-dev libmsgpack-dev liblz4-dev libdeflate-dev libisal-dev libbz2-dev \
        liblzma-dev libblosc-dev libzip-dev libpng-dev libffi-dev libcmocka-dev libdragonbox-dev \
        libfast-float-dev libsleef-dev
    find "$work/apt/archives" -name '*.deb' -exec dpkg-deb --extract {} "$system" \;
    find "$system" -type l -lname '/*' | while read -r link; do
        ln -sfn "$system$(readlink "$link")" "$link"
    done
    .venv/bin/pip install --quiet --disable-pip-version-check --no-deps --target "$system/python" \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 -r requirements/build.txt
    touch "$system/complete"
fi

cmake -S . -B "$work/build" -G Ninja --log-level=WARNING -DBALE_TESTS=ON -DBALE_WERROR=ON \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT="$system" \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_FIND_ROOT_PATH="$system" \
    -DBALE_BLOSC2_ROOT="$system/python/blosc2" -DBALE_OPENBLAS_ROOT="$system/python/scipy_openblas32" \
    -DBALE_PYTHRAN_ROOT="$system/python/pythran" \
    -DBALE_REMOTE=OFF -DBALE_NETCDF=OFF -DBALE_TIFF=OFF -DBALE_COMPILER=OFF >/dev/null
tests="test_kernels test_pack test_codecs test_compute test_file test_functions test_random"
# shellcheck disable=SC2086
cmake --build "$work/build" --target bale_cli $tests
there() { qemu-aarch64 -L "$system" "$work/build/bin/$@"; }
for test in $tests; do
    there "$test"
done

rm -rf "$work/files" && mkdir "$work/files" && cd "$work/files"
here() { "$root/build/bin/$@"; }
winds=u=$root/examples/data/u.npy
for values in u 'float64(u) / 3' 'int16(u * 100)' 'round(u, 1)' 'where(u > 0, u, nan)' 'u > 0'; do
    here bale eval "$values" "$winds" -o expected.npy --force
    for codec in pack lz4 zstd; do
        for machine in here there; do
            $machine bale eval "$values" "$winds" -o $machine.b2nd --force --codec $codec \
                --chunks 5,40,144 --blocks 2,40,50
            $machine bale eval 'stack([nansum(a), nanvar(a)])' a=$machine.b2nd -o $machine.npy --force
        done
        cmp here.npy there.npy
        here bale convert there.b2nd read.npy --force
        cmp read.npy expected.npy
        there bale convert here.b2nd read.npy --force
        cmp read.npy expected.npy
    done
done
echo "Files and sums are the same on both."
