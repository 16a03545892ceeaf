"""Runs the fuzz targets side by side, from valid inputs. usage: run.py BUILD_FOLDER SECONDS"""

import io
import itertools
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import bale
import blosc2
import numcodecs
import numpy as np
import safetensors.numpy
import zarr


def frames():
    values = (np.arange(600) // 7).reshape(20, 30)
    layout = {"chunks": (12, 20), "blocks": (6, 20)}
    for codec, dtype in itertools.product(["pack", "lz4", "snappy", "zstd", "none"], "fh"):
        array = bale.asarray(values, dtype)
        array.attrs["units"] = ["K", {"scale": 1.5}]
        yield bale.to_bytes(array, codec=codec, **layout)
    yield bale.to_bytes(bale.zeros((5, 5)))
    filters = ["SHUFFLE", "BITSHUFFLE", "DELTA", "BYTEDELTA"]
    for codec, name in zip(["BLOSCLZ", "LZ4", "ZLIB", "ZSTD"], filters, strict=True):
        settings = {"codec": blosc2.Codec[codec], "filters": [blosc2.Filter[name]]}
        array = blosc2.asarray(values, cparams={**settings, "filters_meta": [0]}, **layout)
        array.vlmeta["units"] = ["K", {"scale": 1.5}]
        yield array.to_cframe()
    yield blosc2.full((9, 9), 2.5, chunks=(4, 4)).to_cframe()


def bale_files():
    values = (np.arange(600) // 7).reshape(20, 30)
    layout = {"chunks": (12, 20), "blocks": (6, 20)}
    kinds = {"sparse": bale.sparse_array(np.eye(4)), "text": bale.asarray(["a", "bc"], "T")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.bale")
        for codec in ["pack", "lz4", "none"]:
            bale.save(path, values.astype("f4"), codec=codec, overwrite=True, **layout)
            yield path.read_bytes()
        bale.save(path, values, codec="zstd", filters=["delta"], overwrite=True, **layout)
        yield path.read_bytes()
        bale.save(path, np.arange(70) == 3, chunks=(1,), overwrite=True)
        with bale.open_group(path, "r+") as group:
            group.tag("old")
            group.attrs["units"] = ["K", {"scale": 1.5}]
        yield path.read_bytes()
        bale.save(path, {"deep": kinds, "full": bale.full((9, 9), 2.5)}, overwrite=True)
        yield path.read_bytes()


def first_block(values, **settings):
    frame = bale.to_bytes(values, codec="pack", **settings)
    chunk = frame[int.from_bytes(frame[11:15], "big") :]
    start = int.from_bytes(chunk[32:36], "little") + 4
    return chunk[start : start + int.from_bytes(chunk[start - 4 : start], "little")]


def pack_blocks():
    """A type's number, and a block of two runs; or the values of those."""
    steps = np.arange(2016).reshape(42, 48)
    waves = np.rint(np.sin(steps / 9) * 40 + steps % 48 * 7 % 11)
    holed = np.where(steps % 7 < 4, 3, waves)
    fields = [steps // 5, waves * 3, waves / 7 + 0.013, waves**3 % 101, holed, steps % 48 * 37 % 99]
    for number, dtype in [*enumerate("BbhiQfde"), (10, "?")]:
        for values in fields:
            yield bytes([number]) + values.astype(dtype).tobytes()
            yield bytes([number]) + first_block(values.astype(dtype))


def entropy_blocks():
    """A type's number, a length of rows, and what lies before the footer."""
    wave = np.sin(np.arange(1200) / 9).reshape(30, 40)
    masked = np.where(wave > 0.5, np.nan, np.rint(wave * 900) * 0.37 + 3)
    for number, dtype in enumerate("BhiQefd"):
        for values in wave * 90 + 100, np.rint(wave * 9) ** 2 * 3, masked:
            if dtype in "efd" or values is not masked:
                block = first_block(values.astype(dtype), favor="size")
                yield bytes([number, 39]) + block[:-16]


EXPRESSIONS = [
    b"sqrt(a * a + 1) - b.mean(axis=0, keepdims=True) ** -2",
    b"where(a > 0x1F, a[::-1, None, ...] // 2, clip(b, None, 1e3)).astype('int8')",
    b"(not a and b) if 1 < a <= 2 else ~a << 3 | np.var(a, axis=(0, 1), ddof=1).round(2)",
    b"_t = xr.DataArray(a, {'x': [1, 2], 'y': b}); _t.where(_t.y > 0, drop=True).mean(['x'])",
    b"xr.concat([b.rename(dim_0='y'), b.expand_dims(z=1)], 'z').transpose(..., 'z').idxmax('y')",
]


def zarr_array(**options):
    """The metadata and the one chunk of an array."""
    keys = {}
    values = (np.arange(48, dtype="int16") // 9).reshape(6, 8)
    zarr.create_array(keys, data=values, chunks=options.pop("chunks", (6, 8)), **options)
    keys.pop(".zattrs", None)
    metadata = keys.pop("zarr.json", None) or keys.pop(".zarray")
    return b"".join(metadata.to_bytes().split()), keys.popitem()[1].to_bytes()


def zarr_arrays():
    codecs = zarr.codecs
    filters = [numcodecs.Delta("<i2"), numcodecs.Shuffle(2), numcodecs.Fletcher32()]
    filters += [numcodecs.FixedScaleOffset(1, 2, "<i2", "<i4"), numcodecs.AsType("<f4", "<i2")]
    compressors = [numcodecs.Blosc(), numcodecs.LZ4(), numcodecs.Zlib(), numcodecs.BZ2(), None]
    cases = [
        {"zarr_format": 2, "order": "F", "filters": first, "compressors": second}
        for first, second in zip(filters, compressors, strict=True)
    ]
    cases += [{"filters": codecs.TransposeCodec(order=(1, 0)), "dimension_names": ["y", "x"]}]
    cases += [{"chunks": (3, 4), "shards": (6, 8), "compressors": codecs.GzipCodec()}]
    cases += [{"serializer": codecs.ShardingCodec(chunk_shape=(2, 2)), "attributes": {"a": [1.5]}}]
    return (b"\0".join(zarr_array(**case)) for case in cases)


def shards():
    """The number of a layout in fuzz_shard.c, and a shard."""
    for number, location in enumerate(["end", "start"] * 2):
        plain = [zarr.codecs.BytesCodec()]
        options = {"codecs": plain, "index_codecs": plain, "index_location": location}
        if number > 1:
            options["codecs"] = [zarr.codecs.ShardingCodec(chunk_shape=(1, 4), **options)]
        sharding = zarr.codecs.ShardingCodec(chunk_shape=(3, 4), **options)
        yield bytes([number]) + zarr_array(serializer=sharding, compressors=None)[1]


def npy_files():
    """Without their magic."""
    for version, dtype in [((1, 0), "<f4"), ((2, 0), ">i2"), ((3, 0), "?")]:
        file = io.BytesIO()
        np.lib.format.write_array(file, np.ones((3, 2), dtype, order="F"), version)
        yield file.getvalue()[6:]


TENSORS = [safetensors.numpy.save({"a/b": np.ones((2, 3), "f4"), "c": np.array(1)}, {"k": "v"})]
TABLES = [b'Title;;\r\n"a ""b""";c;d\r\n1.234,5;;-2E+3\r\n\r\n0,5;NA;7', b"# x y\n1 2.5\n-inf 3"]
MATRICES = [  # without the first two words
    b"coordinate real general\n% a note\n3 4 3\n1 1 1.5D0\n3 4 -2\n1 1 inf\n",
    b"coordinate complex hermitian\r\n2 2 2\r\n1 1 1 0\r\n2 1 2 -3\r\n",
    b"coordinate pattern symmetric\n9 9 1\n9 2",
    b"array integer skew-symmetric\n3 3\n1\n-2\n3\n",
    b"array unsigned-integer general\n1 2\n0\n18446744073709551615\n",
]


def formulas():
    """Of the one file that fuzz_serialized.c has under every name."""
    with tempfile.TemporaryDirectory() as folder:
        a = bale.arange(6, dtype="int16").reshape(2, 3).compute(path=f"{folder}/a.npy")
        lazy = bale.add(a.T.sum(axis=1), bale.arange(3), where=a > 1)[:, [2, 0]]
        lazy.attrs["units"] = "K"
        halves = a.astype("c8").imag.reshape(6).view("i4")[::-2]
        joined = bale.concatenate([bale.evaluate("a * k", a=a, k=2j), a])
        serialize = bale._core.serialize
        name = serialize(a._handle, False, False).partition(b"result\0")[2][1:9]
        for array in (lazy, halves, joined):
            yield serialize(array._handle, False, False).replace(name, b"THE NAME")
        for array in (a[1:].T, bale.open_many([f"{folder}/a.npy"] * 2)):
            yield serialize(array._handle, True, False)


def main(build, seconds):
    seeds = {"frame": frames(), "pack": pack_blocks(), "expression": EXPRESSIONS}
    seeds |= {"bale": bale_files(), "zarr": zarr_arrays(), "shard": shards(), "npy": npy_files()}
    seeds |= {"safetensors": TENSORS, "table": TABLES, "mtx": MATRICES, "serialized": formulas()}
    seeds |= {"entropy": entropy_blocks()}
    fuzzers = {path.stem.removeprefix("fuzz_") for path in Path(__file__).parent.glob("fuzz_*.c")}
    assert fuzzers == set(seeds), "a fuzzer without seeds would never run"
    runs = {}
    for name, inputs in seeds.items():
        corpus = build / "corpus" / name
        corpus.mkdir(parents=True, exist_ok=True)
        for number, data in enumerate(inputs):
            (corpus / f"seed{number}").write_bytes(data)
        options = [f"-max_total_time={seconds}", "-timeout=20", "-malloc_limit_mb=128", "-seed=1"]
        command = [build / "bin" / f"fuzz_{name}", *options, f"-artifact_prefix={build}/", corpus]
        with open(build / f"{name}.log", "w") as log:
            runs[name] = subprocess.Popen(command, stderr=log)
    for name, run in runs.items():
        lines = 60 if run.wait() else 1
        print(name, *(build / f"{name}.log").read_text(errors="replace").splitlines(True)[-lines:])
    return any(run.returncode for run in runs.values())


if __name__ == "__main__":
    warnings.simplefilter("ignore", zarr.errors.ZarrUserWarning)
    sys.exit(main(Path(sys.argv[1]), sys.argv[2]))
