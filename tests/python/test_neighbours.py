"""bale beside other libraries in one process. Each case needs a process of its own."""

import os
import subprocess
import sys

import bale
import netCDF4
import numpy as np
import pytest
import tifffile
from servers import serving

USE_BALE = """
import bale
for name in "a.nc", "a.tif", "a.zarr", "a.npz", URL + "/a.nc":
    assert bale.open(name).tolist() == [[0, 1, 2], [3, 4, 5]], name
bale.save("b.zarr", [1, 2], overwrite=True)
assert (bale.eye(40) @ bale.eye(40)).sum() == 40
assert bale.linalg.solve(2 * bale.eye(40), bale.ones(40)).sum() == 20
"""

# As netCDF does with its plugins when it writes Zarr, and some frameworks do with everything.
MAKE_GLOBAL = """
import ctypes, netCDF4, scipy.linalg
for module in netCDF4._netCDF4, scipy.linalg._flapack:
    ctypes.CDLL(module.__file__, ctypes.RTLD_GLOBAL)
assert netCDF4.Dataset("a.nc")["v"][:].sum() == 15
"""


@pytest.fixture
def run(tmp_path):
    values = np.arange(6, dtype="i4").reshape(2, 3)
    with netCDF4.Dataset(tmp_path / "a.nc", "w") as file:
        dimensions = file.createDimension("y", 2), file.createDimension("x", 3)
        file.createVariable("v", "i4", dimensions, compression="zlib")[:] = values
    tifffile.imwrite(tmp_path / "a.tif", values, compression="zlib")
    np.savez_compressed(tmp_path / "a.npz", values)
    bale.save(tmp_path / "a.zarr", values)

    def run(script, **variables):
        done = subprocess.run(
            [sys.executable, "-c", f"URL = {server.url!r}\n{script}"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr

    with serving(tmp_path) as server:
        yield run


def compile_library(folder, source):
    (folder / "other.c").write_text(source)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "other.so", "other.c"], cwd=folder, check=True)
    return str(folder / "other.so")


def test_works_after_a_wheel_has_made_its_libraries_global(run):
    run(MAKE_GLOBAL + USE_BALE)


def test_works_before_that_and_goes_on_working(run):
    run(USE_BALE + MAKE_GLOBAL + USE_BALE)


def test_calls_no_stranger_in_place_of_a_library_that_it_links(run, tmp_path):
    names = "json_tokener_parse_ex", "json_object_new_object", "printbuf_new", "TIFFGetField"
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names)
    library = compile_library(tmp_path, source)
    run(f"import ctypes; ctypes.CDLL({library!r}, ctypes.RTLD_GLOBAL)\n{USE_BALE}")


def test_makes_none_of_its_libraries_global(run):
    run("""
import ctypes, numpy, os, sys
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
import bale
bale.open("a.nc")
assert sys.getdlopenflags() & os.RTLD_GLOBAL
assert not any(hasattr(ctypes.CDLL(None), x) for x in ("json_object_put", "H5Fopen", "nc_open"))
""")


# Its blocks lie 64 bytes into those of the C library, so a mix of the two aborts.
SHIFTED_MALLOC = """
#include <string.h>
void *__libc_memalign(size_t, size_t), __libc_free(void *);
void *memalign(size_t alignment, size_t size) {
    size_t shift = alignment > 64 ? alignment : 64;
    char *base = __libc_memalign(shift, size + shift);
    size_t *block = (size_t *)(base + shift);
    block[-1] = 1, block[-2] = shift, block[-3] = size;
    return block;
}
void *malloc(size_t size) { return memalign(0, size); }
void *aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }
int posix_memalign(void **out, size_t to, size_t size) { return !(*out = memalign(to, size)); }
void *calloc(size_t count, size_t size) { return memset(malloc(count * size), 0, count * size); }
size_t malloc_usable_size(size_t *block) { return block ? block[-3] : 0; }
void free(void *block) { if (block) __libc_free((char *)block - ((size_t *)block)[-2]); }
void *realloc(void *old, size_t size) {
    size_t kept = malloc_usable_size(old);
    void *block = memcpy(malloc(size), old, kept < size ? kept : size);
    return free(old), block;
}
"""


def test_keeps_to_a_preloaded_malloc(run, tmp_path):
    run(MAKE_GLOBAL + USE_BALE, LD_PRELOAD=compile_library(tmp_path, SHIFTED_MALLOC))


def test_shares_no_state_with_another_user_of_the_same_netcdf(run):
    """The library numbers its open files, so a shared one would skip the number of bale's."""
    run("""
import bale, ctypes, ctypes.util
theirs, file = ctypes.CDLL(ctypes.util.find_library("netcdf")), ctypes.c_int()
def number():
    assert theirs.nc_open(b"a.nc", 0, ctypes.byref(file)) == theirs.nc_close(file) == 0
    return file.value
before = number()
a = bale.open("a.nc")
assert number() == before
theirs.nc_finalize()
theirs.H5close()
assert a.sum() == 15
""")
