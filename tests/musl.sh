#!/bin/sh
# Builds the core against musl's headers, and runs its C tests with musl as their only C library.
# OpenBLAS is built for musl. The other libraries are Debian's, and foreign/glibc.c has the few names
# that those miss. Arguments go to CMake.
set -eu
cd "$(dirname "$0")/.."
root=$PWD work=$PWD/build/musl

if [ ! -e "$work/complete" ]; then
    mkdir -p "$work/lib"
    .venv/bin/pip install --quiet --disable-pip-version-check --no-deps --target "$work/python" \
        --platform musllinux_1_2_x86_64 "$(grep scipy-openblas32 requirements/build.txt)"
    printf '#!/bin/sh\nexec "%s" x86_64-linux-musl %s -dynamic -mcpu=x86_64 "$@"\n' \
        "$root/tests/foreign/zig.sh" /usr/include:/usr/include/x86_64-linux-gnu >"$work/cc"
    chmod +x "$work/cc"
    touch "$work/complete"
fi

# Under the name of glibc's loader, which libstdc++ asks for, it also keeps that one out.
missing=$work/lib/ld-linux-x86-64.so.2
"$work/cc" -shared -O1 -D_GNU_SOURCE -Wl,-soname,"${missing##*/}" -o "$missing" tests/foreign/glibc.c

cmake -S . -B "$work/build" -G Ninja --log-level=WARNING -DBALE_TESTS=ON -DBALE_WERROR=ON \
    -DCMAKE_C_COMPILER="$work/cc" -DCMAKE_LIBRARY_ARCHITECTURE=x86_64-linux-gnu \
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,--no-as-needed $missing" \
    -DCMAKE_BUILD_RPATH="$work/lib;/usr/lib/x86_64-linux-gnu" -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DPython_EXECUTABLE="$root/.venv/bin/python" -DBALE_OPENBLAS_ROOT="$work/python/scipy_openblas32" \
    -DBALE_REMOTE=OFF -DBALE_NETCDF=OFF -DBALE_TIFF=OFF -DBALE_PROJ=OFF -DBALE_COMPILER=OFF \
    -DBALE_AVX512=OFF "$@" >/dev/null
cmake --build "$work/build" --target tests/c/all
# These have cases that need TIFF, HDF5 or servers.
ctest --test-dir "$work/build" --output-on-failure -j2 \
    -E '^test_(close|formats|hdf5|images|pyramids|readers|serialize)$'
