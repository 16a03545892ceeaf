#!/bin/sh
# Installs bale both ways into an empty folder, and runs the main job from there.
set -eux
root=$(cd "$(dirname "$0")/.." && pwd)
data=$root/examples/data
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$root/build" --prefix prefix >/dev/null
export PKG_CONFIG_PATH="$work/prefix/lib/pkgconfig"
# shellcheck disable=SC2046
cc -std=c11 "$root/examples/wind_speed.c" $(pkg-config --cflags --libs bale) -o shared
LD_LIBRARY_PATH=prefix/lib ./shared "$data/u.npy" "$data/v.npy" .
test "$(prefix/bin/bale eval 'int64(linalg.det([[2, 1], [4, 5]]))')" = 6
test -z "$(nm -D --defined-only prefix/lib/libbale.so | grep -v ' bale_')"
rm prefix/lib/libbale.so*
# shellcheck disable=SC2046
cc -std=c11 "$root/examples/wind_speed.c" $(pkg-config --static --cflags --libs bale) -o static
./static "$data/u.npy" "$data/v.npy" . >printed

"$root/.venv/bin/python" -m venv env
env/bin/pip install --quiet --disable-pip-version-check "$root"
env/bin/bale eval 'sqrt(u*u + v*v)' u=u.b2nd v=v.b2nd -o speed.b2nd
test "$(env/bin/bale eval 'int64(linalg.det([[2, 1], [4, 5]]))')" = 6
env/bin/python - "$data" <<'PYTHON'
import sys, bale, numpy as np
u, v = (np.load(f"{sys.argv[1]}/{name}.npy") for name in "uv")
speed = np.sqrt(u * u + v * v)
np.testing.assert_array_equal(bale.open("speed.b2nd"), speed)
assert float(bale.linalg.det([[2, 1], [4, 5]])) == 6
assert f"{speed.mean():.4f} m/s" in open("printed").read()
PYTHON
