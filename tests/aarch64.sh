#!/bin/sh
# Cross-compiles for aarch64, runs C tests under qemu, and reads here what the program writes there.
# Arguments go to CMake.
set -eu
cd "$(dirname "$0")/.."
. tests/foreign/arm64.sh

configure "$work/build" -DBALE_TESTS=ON "$@"
tests="test_kernels test_pack test_bitmaps test_entropy test_codecs test_compute test_file test_functions test_random"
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
        [ $codec != pack ] || cmp here.b2nd there.b2nd
        here bale convert there.b2nd read.npy --force
        cmp read.npy expected.npy
        there bale convert here.b2nd read.npy --force
        cmp read.npy expected.npy
    done
done
# The portable table has the C library's functions, so this side needs AVX2.
for type in float32 float64; do
    for machine in here there; do
        $machine bale eval "a = $type(u); b = abs(a) + 1; c = a / 200; stack([sin(a), cos(a), tan(a), arcsin(c),
            arccos(c), arctan(a), sinh(c), cosh(c), tanh(c), arcsinh(a), arccosh(b), arctanh(c), exp(c), exp2(c),
            expm1(c), log(b), log2(b), log10(b), log1p(b), cbrt(a), arctan2(a, b), hypot(a, b), b ** c])" \
            "$winds" -o $machine.npy --force
    done
    cmp here.npy there.npy
done
echo "Files, sums and SLEEF's functions are the same on both."
