#!/bin/sh
# Builds dist/bale-*.whl and dist/bale_compiler-*.whl for glibc 2.28, and tries them in an empty
# environment. All that it needs comes from conda-forge and PyPI, into build/wheel.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD here=$PWD/packaging/wheel work=$PWD/build/wheel
tools=$work/tools libraries=$work/libraries
command -v micromamba >/dev/null || { echo "Building a wheel needs micromamba" >&2; exit 1; }

cat "$here"/*.yml requirements/build.txt requirements/wheel.txt | cmp -s - "$work/installed" || {
    rm -rf "$tools" "$libraries" "$work/build"
    micromamba create --yes --quiet --prefix "$tools" --file "$here/tools.yml"
    # OpenSSL and others read settings and load plugins under their prefix, on the user's machine.
    micromamba create --yes --quiet --prefix "$libraries" --file "$here/libraries.yml" \
        --relocate-prefix /nonexistent
    "$tools/bin/python" -m pip install --quiet --no-compile --root-user-action ignore \
        -r requirements/wheel.txt
    cat "$here"/*.yml requirements/build.txt requirements/wheel.txt >"$work/installed"
}

PATH=$tools/bin:$PATH
rm -rf "$work/plain" "$work/repair" "$work/try" dist/bale-*.whl dist/bale_compiler-*.whl
parts="BALE_REMOTE=ON;BALE_NETCDF=ON;BALE_TIFF=ON;BALE_PROJ=ON;BALE_COMPILER=ON"
paths="CMAKE_PREFIX_PATH=$libraries;CMAKE_FIND_USE_CMAKE_SYSTEM_PATH=OFF"
CC=x86_64-conda-linux-gnu-gcc CFLAGS='' LDFLAGS="-L$libraries/lib -Wl,-rpath-link,$libraries/lib" \
    SKBUILD_CMAKE_DEFINE="BALE_VENDOR=ON;$parts;$paths" SKBUILD_BUILD_DIR="$work/build" \
    python -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/plain" .
python "$here/repair.py" "$work"/plain/*.whl "$work/repair" "$root/dist" "$libraries" "$tools"

mkdir "$work/try" && cd "$work/try"
python -m venv env
job() { env -i PATH="$PWD/env/bin" python "$root/tests/install/job.py" --vendored "$@"; }
env/bin/pip install --quiet --only-binary :all: "$root"/dist/bale-*.whl
job --no-compiler
env/bin/pip install --quiet --no-index --find-links "$root/dist" 'bale[compiler]'
job
ls -l "$root"/dist/*.whl
