#!/bin/sh
# Builds the conda package into build/conda/output/linux-64, and tests it in new environments.
# Arguments go to rattler-build, and BALE_CMAKE_ARGS to CMake.
set -eu
cd "$(dirname "$0")/../.."
work=$PWD/build/conda
command -v micromamba >/dev/null || { echo "Building the conda package needs micromamba" >&2; exit 1; }
[ -x "$work/tools/bin/rattler-build" ] ||
    micromamba create --yes --quiet --prefix "$work/tools" --channel conda-forge rattler-build
BALE_VERSION=$(scripts/version.sh) PATH=$work/tools/bin:$PATH rattler-build build \
    --recipe packaging/conda/recipe.yaml --channel conda-forge --output-dir "$work/output" --no-build-id "$@"
