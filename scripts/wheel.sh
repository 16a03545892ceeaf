#!/bin/sh
# Builds dist/*.whl with all its libraries inside, and tries it in an empty environment.
set -eu
cd "$(dirname "$0")/.."
root=$PWD work=$PWD/build/wheel
PATH=$root/.venv/bin:$PATH
rm -rf "$work/plain" "$work/full" "$work/try" dist/bale-*.whl
pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$work/plain" . \
    -C build-dir="$work/build" -C cmake.define.BALE_VENDOR=ON
auditwheel repair --wheel-dir "$work/full" "$work"/plain/*.whl 2>"$work/log" || { cat "$work/log"; exit 1; }

# The licences of the vendored libraries go with them.
wheel unpack --dest "$work/full" "$work"/full/*.whl
cd "$work"/full/bale-*/
licences=$(echo bale-*.dist-info)/licenses
for library in bale.libs/*; do
    stem=$(basename "$library" | sed 's/-[0-9a-f]\{8\}//')
    package=$(dpkg-query -S "*/$stem" | sed 's/:.*//; q')
    cp "/usr/share/doc/$package/copyright" "$licences/$package"
done
for package in libdragonbox-dev libfast-float-dev libxxhash-dev proj-data; do # in no library
    cp "/usr/share/doc/$package/copyright" "$licences/$package"
done
for package in blosc2 scipy_openblas32; do
    find "$root"/.venv/lib/python3*/site-packages/$package-*.dist-info -type f -ipath '*licen[sc]e*' \
        -exec cat {} + >"$licences/$package"
done
sed '/^\*\//q' "$root"/.venv/lib/python3*/site-packages/pythran/pythonic/numpy/fft/pocketfft.hpp \
    >"$licences/pocketfft"
mkdir -p "$root/dist" "$work/try"
wheel pack --dest-dir "$root/dist" .

cd "$work/try"
python -m venv env
env/bin/pip install --quiet --disable-pip-version-check --only-binary :all: "$root"/dist/bale-*.whl
env -i PATH="$PWD/env/bin" python "$root/tests/install/job.py" --vendored
