"""On the same Zarr store: reading it whole, and the mean wind speed, beside its other readers."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bale
import dask.array
import fields
import measure
import numpy as np
import tensorstore
import zarr
from zarr.codecs import BloscCodec, GzipCodec

# zarr-python writes each store, the first with its default codec. A chunk has about the size that
# it would choose, but fewer months than the field, so that no codec sees the repetition.
CHUNKS = (96, 37, 72)
STORES: dict[str, dict[str, Any]] = {
    "v3, zstd": {},
    "v3, zstd, shards": {"shards": (384, 74, 144)},
    "v3, gzip": {"compressors": GzipCodec(level=1)},
    "v3, Blosc zstd": {"compressors": BloscCodec(cname="zstd", clevel=1, shuffle="shuffle")},
    "v2, Blosc LZ4": {"zarr_format": 2},
}


def readers(path: Path, version: int) -> list[Callable[[], Any]]:
    driver = "zarr3" if version == 3 else "zarr"
    spec = {"driver": driver, "kvstore": {"driver": "file", "path": str(path)}}
    return [
        lambda: np.asarray(bale.open(path)),
        lambda: zarr.open_array(path, mode="r")[...],
        lambda: tensorstore.open(spec, read=True).result().read().result(),
    ]


def averagers(paths: list[Path]) -> list[Callable[[], Any]]:
    def with_bale() -> Any:
        u, v = map(bale.open, paths)
        return np.asarray(bale.sqrt(u * u + v * v).mean(axis=0))

    def with_dask() -> Any:
        u, v = (dask.array.from_zarr(str(path)) for path in paths)
        return dask.array.sqrt(u * u + v * v).mean(axis=0).compute()

    return [with_bale, with_dask]


def compare(name: str, winds: list[np.ndarray], folder: Path, runs: int) -> list[list[str]]:
    paths = [folder / "u.zarr", folder / "v.zarr"]
    for path, values in zip(paths, winds, strict=True):
        store = zarr.create_array(path, data=values, chunks=CHUNKS, overwrite=True, **STORES[name])
    reading, averaging = readers(paths[0], store.metadata.zarr_format), averagers(paths)
    for reader in reading:
        np.testing.assert_array_equal(reader(), winds[0])
    expected = np.sqrt(winds[0] ** 2 + winds[1] ** 2).mean(axis=0, dtype="float64")
    for average in averaging:
        np.testing.assert_allclose(average(), expected, 1e-4)

    def against(theirs: float, ours: float, target: float) -> list[str]:
        ratio = theirs / ours
        return [f"{1e3 * theirs:.0f}", f"{ratio:.2f}x", measure.verdict(ratio, target)]

    read, python, tensor = measure.medians(reading, runs)
    mean, by_dask = measure.medians(averaging, runs)
    return [
        [name, f"{1e3 * read:.0f}", *against(python, read, 1.5), *against(tensor, read, 1)],
        [name, f"{1e3 * mean:.0f}", *against(by_dask, mean, 3)],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 25, help="of each component")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--stores", nargs="+", choices=STORES, default=list(STORES))
    options = parser.parse_args()
    measure.print_machine("zarr", "tensorstore", "dask")
    winds = [fields.repeated(field, options.elements) for field in fields.load("winds")]
    with tempfile.TemporaryDirectory() as folder:
        rows = [compare(name, winds, Path(folder), options.runs) for name in options.stores]
    versus = ["speed-up", "target"]
    title = f"read {winds[0].nbytes / 1e6:.0f} MB"
    header = [title, "bale ms", "zarr-python", *versus, "TensorStore", *versus]
    measure.print_table(header, (row[0] for row in rows))
    header = ["mean wind speed", "bale ms", "Dask", *versus]
    measure.print_table(header, (row[1] for row in rows))


if __name__ == "__main__":
    main()
