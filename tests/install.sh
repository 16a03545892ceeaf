#!/bin/sh
# Installs the C library, and the Python package from the git URL, and uses them from elsewhere.
# shellcheck disable=SC2046
set -eux
root=$(cd "$(dirname "$0")/.." && pwd)
data=$root/examples/data
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$root/build" --prefix prefix >/dev/null
test "$(prefix/bin/bale eval 'int64(linalg.det([[2, 1], [4, 5]]))')" = 6
export PKG_CONFIG_PATH="$work/prefix/lib/pkgconfig"
test -z "$(nm -D --defined-only prefix/lib/libbale.so | grep -v ' bale_')"
test -z "$(nm -gA --defined-only prefix/lib/libbale.a | grep -v ' bale_')"
strict="-Wall -Wextra -Werror -pedantic -fsyntax-only -Iprefix/include"
# shellcheck disable=SC2086
cc -std=c11 $strict -xc prefix/include/bale/*.h
# shellcheck disable=SC2086
c++ -std=c++17 $strict -xc++ prefix/include/bale/*.h
grep -q '^\.B \\-\\-keep\\-bits N$' prefix/share/man/man1/bale.1
bash -c '. prefix/share/bash-completion/completions/bale
         COMP_WORDS=(bale con) COMP_CWORD=1 && _bale prefix/bin/bale && [ "$COMPREPLY" = convert ] &&
         COMP_WORDS=(bale eval --ou) COMP_CWORD=2 && _bale prefix/bin/bale && [ "$COMPREPLY" = --output ]'

cmake -S "$root/tests/install" -B cmake -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build cmake >/dev/null
cc -std=c11 "$root/examples/wind_speed.c" $(pkg-config --cflags --libs bale) -o shared
mean=$("$root/.venv/bin/python" -c "import numpy as np
print(f'{np.hypot(*map(np.load, [\"$data/u.npy\", \"$data/v.npy\"])).mean():.4f} m/s')")
cmake/wind_speed_bale "$data/u.npy" "$data/v.npy" . | grep "$mean"
LD_LIBRARY_PATH=prefix/lib ./shared "$data/u.npy" "$data/v.npy" . | grep "$mean"
rm prefix/lib/libbale.so*
cc -std=c11 "$root/examples/wind_speed.c" $(pkg-config --static --cflags --libs bale) -o static
./static "$data/u.npy" "$data/v.npy" . | grep "$mean"
cmake/wind_speed_bale_static "$data/u.npy" "$data/v.npy" . | grep "$mean"

cmake -S "$root" -B bare -DCMAKE_FIND_ROOT_PATH="$work/nothing" \
    -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY 2>&1 | grep libsnappy-dev

"$root/.venv/bin/python" -m venv env
# The other tests cover the optimized kernels, which take minutes to compile.
SKBUILD_CMAKE_DEFINE='BALE_AVX512=OFF;CMAKE_C_FLAGS_RELEASE=-O0' \
    env/bin/pip install --quiet --disable-pip-version-check "git+file://$root"
no_proxy='*' env/bin/python "$root/tests/install/job.py"
