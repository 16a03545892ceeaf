"""For a bale that shares its libraries with other packages: neither changes what the other does."""

import ctypes
import os
import sys
import tempfile
from pathlib import Path

import bale
import numpy as np
import threadpoolctl

values = np.arange(100_000)


def written(codec):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.b2nd")
        bale.save(path, values, codec=codec)
        np.testing.assert_array_equal(bale.open(path), values)
        return path.read_bytes()


# Another user of C-Blosc2 sets its variables, and ends it, as python-blosc2 does.
codecs = ["lz4", "zstd", "snappy"]
before = [written(codec) for codec in codecs]
os.environ.update(BLOSC_CLEVEL="0", BLOSC_COMPRESSOR="zlib", BLOSC_TYPESIZE="3")
blosc2 = ctypes.CDLL(Path(sys.prefix, "lib", "libblosc2.so"))
blosc2.blosc2_init()
assert blosc2.blosc2_compname_to_compcode(b"snappy") < 0
blosc2.blosc2_destroy()
assert [written(codec) for codec in codecs] == before
smooth = np.linspace(0, 1, 4096).reshape(64, 64)
np.testing.assert_allclose(bale.asarray(smooth, codec="zfp", tolerance=1e-3), smooth, atol=1e-3)


def threads():
    return os.listdir("/proc/self/task"), threadpoolctl.threadpool_info()


matrix, before = np.random.default_rng(0).random((600, 600)), threads()
with bale.config(threads=1):
    np.testing.assert_allclose(bale.linalg.det(matrix[:9, :9]), np.linalg.det(matrix[:9, :9]))
    np.testing.assert_allclose((bale.asarray(matrix) @ matrix).compute(), matrix @ matrix)
assert threads() == before
