"""What an array says about itself. Only `repr` reads elements, and few."""

import html
import os
from typing import Any

import numpy as np

from . import _xarray_answers
from ._base import Base
from ._flags import Flags, Truths
from ._printing import values_as_text
from ._spelling import from_dtype


class Info(dict[str, Any]):
    """Facts about an array, which print as a table."""

    def __str__(self) -> str:
        return "\n".join(f"{name:<13}{value}" for name, value in self.items() if value is not None)

    __repr__ = __str__


def _size(count: float) -> str:
    for unit in ("B", "kB", "MB", "GB", "TB", "PB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} EB"


def _as_text(info: dict[str, Any]) -> str:
    text = f"<bale.Array {info['kind']} shape={info['shape']} dtype={info['dtype']}"
    text += f" format={info['format']}" if "format" in info else ""
    text += f" nnz={info['entries']}" if info["kind"] == "sparse" else ""
    if info["codec"]:
        text += f" chunks={info['chunks']} codec={info['codec']}"
        text += f" ratio={info['ratio']:.3g}" if info["ratio"] else ""
    return text + ">"


def _as_html(info: dict[str, Any]) -> str:
    rows = {name: info[name] for name in ("path", "shape", "dtype", "chunks", "blocks", "codec")}
    rows["size"] = _size(info["nbytes"])
    if info["ratio"]:
        rows |= {"stored": _size(info["cbytes"]), "ratio": f"{info['ratio']:.3g}"}
    left = 'style="text-align: left"'
    body = "".join(
        f"<tr><th {left}>{name}</th><td {left}>{html.escape(str(value))}</td></tr>"
        for name, value in rows.items()
        if value is not None
    )
    head = f"<tr><th {left}>bale.Array</th><th {left}>{info['kind']}</th></tr>"
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>"


class Facts(Base):
    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._handle.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements, as NumPy's dtype."""
        return from_dtype(self._handle.dtype)

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return self._handle.size

    @property
    def itemsize(self) -> int:
        """The bytes of one element, uncompressed."""
        return self.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The size of the elements when they are not compressed."""
        return self.size * self.itemsize

    @property
    def info(self) -> Info:
        """The kind, shape, dtype, storage and compression ratio."""
        facts = self._handle.describe()
        facts |= facts.pop("composite") or {}
        facts |= {"flags": str(self.flags), "properties": str(self.properties)}
        facts["group"] = facts.get("group") or None
        if facts["fill_value"] is not None:
            facts["fill_value"] = np.frombuffer(facts["fill_value"], self.dtype, 1)[0]
        facts["stored_dtype"] = facts["stored_dtype"] and from_dtype(facts["stored_dtype"])
        facts["path"] = facts["path"] and os.fsdecode(facts["path"])
        for name, value in facts.pop("settings").items():
            facts[name] = None if type(value) in (int, float) and not value else value
        ratio = self.nbytes / facts["cbytes"] if facts["cbytes"] else None
        return Info(shape=self.shape, dtype=self.dtype, nbytes=self.nbytes, ratio=ratio, **facts)

    @property
    def kind(self) -> str:
        """Such as "compressed", "bale", "view" or "lazy"; or "ragged", "sparse" or "quantized"."""
        return str(self._handle.describe()["kind"])

    @property
    def cbytes(self) -> int:
        """The size as stored; 0 for what is not stored."""
        return int(self.info["cbytes"])

    @property
    def chunks(self) -> tuple[int, ...] | None:
        """The shape of a chunk, or None if the array has no chunks."""
        if _xarray_answers.is_asking():
            return _xarray_answers.answer(self.shape)
        chunks: tuple[int, ...] | None = self.info["chunks"]
        return chunks

    @property
    def blocks(self) -> tuple[int, ...] | None:
        """The shape of a block, the part of a chunk that is decoded at once; or None."""
        blocks: tuple[int, ...] | None = self.info["blocks"]
        return blocks

    @property
    def codec(self) -> str | None:
        """The name of the codec, or None if the array has no chunks."""
        codec: str | None = self.info["codec"]
        return codec

    @property
    def flags(self) -> Flags:
        """What holds for the array, such as `writeable`, `lazy` and `view`."""
        return Flags(self._handle)

    @property
    def properties(self) -> Truths:
        """What its dtype is: `integer`, `float`, `signed`, `text` and so on."""
        return Truths(self._handle)

    def setflags(self, write: bool | None = None) -> None:
        """The same as setting `flags.writeable`."""
        if write is not None:
            self.flags.writeable = write

    def __repr__(self) -> str:
        values = values_as_text(self)
        if values is not None and not self.shape:
            return f"<bale.Array {values} dtype={self.dtype}>"
        return _as_text(self.info) + ("" if values is None else f"\n{values}")

    def _repr_html_(self) -> str:
        values = values_as_text(self)
        return _as_html(self.info) + ("" if values is None else f"<pre>{html.escape(values)}</pre>")

    def _repr_inline_(self, width: int) -> str:
        """In the listing of an xarray Dataset."""
        return f"<bale.Array {self.kind}>"[:width]
