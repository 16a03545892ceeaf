"""The main job, for a Python that has just installed bale and nothing else."""

import re
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import bale
import numpy as np

root, package = Path(__file__).parents[2], Path(bale.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists()

# The README's job, with its own commands. Two years of samples stand in for its eleven.
command = Path(sys.prefix, "bin", "bale")
samples = np.concatenate([np.load(root / "examples" / "data" / f"{name}.npy") for name in "uv"])
coordinates = {
    "TIME": (15 + 30.4 * np.arange(24), "days since 1982-01-01"),
    "FNOCY": (np.linspace(-90, 90, 73), "degrees_north"),
    "FNOCX": (2.5 * np.arange(144), "degrees_east"),
}
winds = {"UWND": bale.asarray(samples)}
winds["UWND"].attrs["_ARRAY_DIMENSIONS"] = list(coordinates)
for name, (values, units) in coordinates.items():
    winds[name] = bale.asarray(values)
    winds[name].attrs.update(units=units, _ARRAY_DIMENSIONS=[name])
bale.save("winds.nc", winds, overwrite=True)
readme = (root / "README.md").read_text(encoding="utf-8")
for line in re.findall(r"^bale ((?:eval|plot) (?:'[^']*'|.)*)", readme, re.M):
    subprocess.run([command, *shlex.split(line), "--force"], check=True)
years = samples[:, 34:39, 48:113].mean(axis=1).reshape(2, 12, -1)
anomaly = (years - years.mean(axis=0)).reshape(24, -1)
np.testing.assert_allclose(bale.open("anomaly.nc", name="UWND"), anomaly, atol=1e-5)
assert Path("anomaly.png").read_bytes().startswith(b"\x89PNG")

for name in "uv":
    source = root / "examples" / "data" / f"{name}.npy"
    subprocess.run([command, "convert", "--force", source, f"winds.bale::{name}"], check=True)
u, v = (bale.open("winds.bale", name=name) for name in "uv")
speed = bale.sqrt(u * u + v * v)
bale.save("speed.bale", speed.mean(axis=0), overwrite=True)

u, v = (np.load(root / "examples" / "data" / f"{name}.npy") for name in "uv")
assert float(speed.max()) == np.sqrt(u * u + v * v).max()
np.testing.assert_allclose(bale.open("speed.bale"), np.hypot(u, v).mean(axis=0), rtol=1e-5)

bale.save("u.b2nd", u, overwrite=True)
bale.save("v.zarr", v, overwrite=True)
program = [command, "eval", "--force", "u=u.b2nd", "v=v.zarr"]
subprocess.run([*program[:2], "sqrt(u*u + v*v)", *program[2:], "-o", "speed.b2nd"], check=True)
np.testing.assert_array_equal(bale.open("speed.b2nd"), np.sqrt(u * u + v * v))

winds = bale.asarray(u[0])
winds.attrs["title"] = "Température, 風"
bale.save("titled.zarr", winds, overwrite=True)
assert bale.open("titled.zarr").attrs["title"] == "Température, 風"

# Each of these loads a library on first use.
np.testing.assert_allclose(bale.asarray(u[0]) @ v[0].T, u[0] @ v[0].T, atol=0.01)
determinant = [program[0], "eval", "int64(linalg.det([[2, 1], [4, 5]]))"]
assert subprocess.check_output(determinant) == b"6\n"
if "--no-compiler" not in sys.argv:
    with bale.config(engine="compiler"):
        np.testing.assert_array_equal(bale.asarray(u) * u + 1, u * u + 1)
        np.testing.assert_allclose(bale.exp(bale.asarray(u)) + 1, np.exp(u) + 1, rtol=1e-6)
np.testing.assert_allclose(bale.fft.rfft(u[0]), np.fft.rfft(u[0]), atol=0.01)
fixtures = root / "tests" / "fixtures" / "peers"
for name in ("a.nc", "a.h5", "a.tif", "a.npz"):
    subprocess.run([program[0], "info", fixtures / name], check=True, stdout=subprocess.DEVNULL)
    shutil.copy(fixtures / name, name)
assert bale.open_group("a.nc").walk()
assert bale.open_group("a.npz").walk()
assert bale.open("a.tif").size
# PROJ and its database spell a projection out.
place = {"GeoTransform": [6e5, 30, 0, 72e5, 0, -30], "crs_wkt": "EPSG:32621"}
image = bale.asarray(u[0])
image.attrs.update(place, _ARRAY_DIMENSIONS=["y", "x"])
bale.save("map.tif", image, overwrite=True)
assert "UTM zone 21N" in bale.open("map.tif").coords["spatial_ref"].attrs["crs_wkt"]
server = ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
np.testing.assert_array_equal(bale.open(f"http://127.0.0.1:{server.server_port}/u.b2nd"), u)

if "--vendored" in sys.argv:
    assert (package / "proj.db").exists()
    mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
    ours = ("curl", "hdf5", "netcdf", "tiff", "blosc", "zip", "sleef", "snappy", "json-c", "LLVM")
    ours += ("proj", "zstd", "lz4")
    for path in (x for x in mapped if Path(x).name.removeprefix("lib").startswith(ours)):
        assert Path(path).is_relative_to(sys.prefix), path
