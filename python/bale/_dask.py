"""Arrays to and from Dask, which is imported only when one of these is called."""

import errno
import functools
import math
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, Unpack

import numpy as np

from . import _core
from ._array import Array, call
from ._creation import advise, asarray
from ._files import open, open_many
from ._formats import target_of
from ._mounts import with_stores
from ._operands import to_handle
from ._remote import RemoteKeywords, remote_of
from ._storage import Encoding, Path, slab, to_path, to_shape, to_storage

# A task takes several chunks, since it costs Dask about what a chunk costs bale.
_FEW_TASKS = 32


def _task_shape(array: Array, limit: int) -> list[int]:
    unit = array.chunks or advise(array.shape, array.dtype)[0]
    return slab(array.shape, unit, min(limit, array.nbytes // _FEW_TASKS) // array.itemsize)


def to_dask(array: Any, chunks: Any = None) -> Any:
    """A Dask array whose tasks compute with bale. By default each has several whole chunks.

    For what comes from files the workers get the paths and the expression, and otherwise the
    compressed values of their chunks.

    >>> d = bale.to_dask(bale.arange(10, chunks=5))
    >>> d.chunks, int((d * d).sum().compute())
    (((5, 5),), 285)
    """
    import dask
    import dask.array as da

    from . import _dask_blocks as blocks

    array = asarray(array)
    name = f"bale-{array.__dask_tokenize__()}"
    unit = _task_shape(array, dask.utils.parse_bytes(dask.config.get("array.chunk-size")))
    chunks = da.core.normalize_chunks(
        tuple(unit) if chunks is None else chunks,
        array.shape,
        dtype=array.dtype,
        previous_chunks=tuple(unit),
    )
    meta = blocks.Block.of(asarray(np.zeros((0,) * array.ndim, array.dtype)))
    if array.ndim and (formula := with_stores(_core.serialize(array._handle, False, True))):
        return blocks.from_formula(formula, chunks, name, meta)
    whole = array.compute() if array.kind == "lazy" else array.snapshot()
    keys = ((name, *index) for index in np.ndindex(*map(len, chunks)))
    parts = (blocks.Block.of(whole[(*box, ...)]) for box in da.core.slices_from_chunks(chunks))
    return da.Array(dict(zip(keys, parts, strict=True)), name, chunks, meta=meta)


def _dividing(lengths: Sequence[int], wanted: int) -> int:
    """A length near `wanted` that divides the usual one of Dask's chunks along an axis."""
    usual = max(*lengths, 1)
    if len(lengths) == 1:
        return min(wanted, usual)
    fits = (x for x in range(min(wanted, usual), wanted // 4, -1) if usual % x == 0)
    return next(fits, min(wanted, usual))


def _write_part(values: Any, path: str, storage: Encoding) -> Encoding:
    """Gives the settings that the tuner chose. A task may run twice."""
    from ._dask_blocks import share_worker

    share_worker()
    source = values.astype(values.dtype) if isinstance(values, Array) else values
    info = asarray(source, path=path, **(storage | {"overwrite": True, "sync": False})).info
    chosen: Any = {name: info[name] for name in ("codec", "chunks", "blocks")}
    if info["codec"] not in ("pack", "none"):
        chosen |= {name: info[name] for name in ("level", "filters", "split")}
    return storage | chosen  # type: ignore[no-any-return]


def _joined(folder: str, suffix: str, grid: tuple[int, ...], name: str = "part") -> Array:
    if len(grid) < 2 or math.prod(grid[1:]) == 1:
        rest = "-0" * (len(grid) - 1)
        paths = [f"{folder}/{name}-{i}{rest}{suffix}" for i in range(grid[0])]
        return open_many(paths, name.count("-"))
    parts = [_joined(folder, suffix, grid[1:], f"{name}-{i}") for i in range(grid[0])]
    joined: Array = call("concatenate", parts, name.count("-"))
    return joined


@contextmanager
def _folder_for_parts(beside: str) -> Iterator[str]:
    """When one task fails, Dask lets the others run on. Renaming their folder stops them from
    starting a file, and it is emptied again for each one that they still finish."""
    outer = tempfile.mkdtemp(".tmp", ".bale-", beside)
    folder = f"{outer}/parts"
    try:
        os.mkdir(folder)
        yield folder
    finally:
        with suppress(OSError):
            os.rename(folder, f"{outer}/closed")
        while os.path.exists(outer):
            try:
                shutil.rmtree(outer)
            except OSError as error:
                if error.errno not in (errno.ENOTEMPTY, errno.ENOENT):
                    break


def _put_part(values: Any, ticket: bytes, start: tuple[int, ...], remote: RemoteKeywords) -> None:
    from ._dask_blocks import share_worker

    share_worker()
    _core.parts_write(to_handle(values), ticket, start, to_storage(**remote))


def _whole_units(array: Any, unit: Sequence[int]) -> Any:
    sizes = zip(array.chunksize, unit, array.shape, strict=True)
    return array.rechunk(tuple(x if x == n else max(1, x // c) * c for x, c, n in sizes))


def _put_by_workers(array: Any, url: str, storage: Encoding, unit: Sequence[int]) -> bool:
    """False if the library cannot save it so."""
    import dask
    import dask.array as da

    model = to_handle(np.broadcast_to(np.zeros((), array.dtype), array.shape))
    if not (begun := _core.parts_begin(model, to_storage(path=url, **storage))):
        return False
    complete = False
    try:
        array = _whole_units(array, unit)
        boxes = zip(array.to_delayed().flat, da.core.slices_from_chunks(array.chunks), strict=True)
        put = dask.delayed(functools.partial(_put_part, remote=remote_of(storage)))
        dask.compute([put(part, begun[1], tuple(x.start for x in box)) for part, box in boxes])
        complete = True
    finally:
        _core.parts_end(begun[0], complete)
    return True


def from_dask(array: Any, path: Path, **storage: Unpack[Encoding]) -> Array:
    """Computes a Dask array into a file, which appears whole or not at all, and opens that.

    To Zarr on S3, the workers put their own chunks. Otherwise they write their parts beside `path`,
    or for a URL into the folder that BALE_SPILL names, so they must share that.

    >>> import dask.array as da
    >>> bale.from_dask(da.arange(4, chunks=2), "counted.bale").tolist()
    [0, 1, 2, 3]
    """
    import dask

    location = to_path(path)
    is_url = b"://" in location
    target = os.fsdecode(location if is_url else os.path.abspath(location))
    if math.isnan(array.size):
        raise ValueError("the Dask array's shape is unknown; call compute_chunk_sizes() first")
    to_storage(**storage)
    if os.path.lexists(target) and not storage.get("overwrite"):
        raise FileExistsError(f"{target} exists; pass overwrite=True to replace it")
    if not (array.ndim and array.size):
        return asarray(array.compute(), path=target, **storage)
    given = storage.get("chunks")
    advised = advise(array.shape, array.dtype, blocks=storage.get("blocks"))[0]
    chunks = to_shape(map(_dividing, array.chunks, advised) if given is None else given)
    if len(chunks) != array.ndim or min(chunks) < 1:
        raise ValueError(f"the chunks {chunks} do not suit the shape {array.shape}")
    if target.startswith("s3://") and target_of(target).extension == ".zarr":
        unit = to_shape(storage.get("shards") or chunks)
        if _put_by_workers(array, target, storage | {"chunks": chunks}, unit):
            return open(target, **remote_of(storage))
    array = _whole_units(array, chunks)

    # The blocks of a part are copied as they are if they have the encoding of the whole.
    place = target_of(target)
    is_final = place.has_blocks and storage.get("codec") != "zfp"
    encoding: Encoding = {**storage, "contiguous": True} if is_final else {"codec": "pack"}
    encoding["chunks"] = chunks
    suffix = place.extension if is_final else ".bale"
    spill = os.environ.get("BALE_SPILL") or "/var/tmp"
    with _folder_for_parts(spill if is_url else os.path.dirname(place.root)) as folder:
        sample = np.zeros([min(length, 4) for length in array.shape], array.dtype)
        asarray(sample, path=f"{folder}/trial{place.extension}", **storage)  # fails before the work
        write = dask.delayed(_write_part)
        settings: list[Any] = []
        for index, part in np.ndenumerate(array.to_delayed()):
            name = "-".join(map(str, (f"{folder}/part", *index)))
            settings.append(write(part, name + suffix, settings[0] if settings else encoding))
        chosen = dask.compute(*settings)[0]
        final = storage | chosen | {"contiguous": storage.get("contiguous", True)}
        asarray(
            _joined(folder, suffix, array.numblocks),
            path=target,
            **(final if is_final else storage),
        )
    return open(target, **remote_of(storage))
