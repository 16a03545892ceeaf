#!/bin/sh
# Installs the Python packages of one job into .venv. It names the tools that the system lacks, and
# installs none of them.
# usage: scripts/venv.sh build|test|bench|site|aarch64|musl|macos
set -eu
cd "$(dirname "$0")/.."
job=$1

missing=
command -v "${CC:-cc}" >/dev/null || missing="$missing build-essential"
command -v cmake >/dev/null || missing="$missing cmake"
command -v ninja >/dev/null || missing="$missing ninja-build"
[ -x .venv/bin/pip ] || python3 -c 'import ensurepip' 2>/dev/null || missing="$missing python3-venv"
if [ -n "$missing" ]; then
    echo "bale needs tools that are missing. On Debian: apt-get install$missing" >&2
    echo "There, scripts/setup.sh build installs those and all the libraries." >&2
    exit 1
fi

[ -x .venv/bin/pip ] || python3 -m venv .venv
cat requirements/*.txt | cmp -s - ".venv/$job.installed" && exit
.venv/bin/pip install --quiet --no-compile --disable-pip-version-check -r "requirements/$job.txt"
cat requirements/*.txt >".venv/$job.installed"
