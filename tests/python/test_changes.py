"""Random sequences of changes, by bale and by python-blosc2, against a NumPy model."""

import shutil
import tempfile
from pathlib import Path

import bale
import blosc2
import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from support import assert_same, next_tick, seeds

ENCODINGS = [
    {},
    {"codec": "none"},
    {"codec": "pack"},
    {"codec": "blosclz", "filters": "bitshuffle"},
    {"codec": "lz4", "filters": ["delta", "shuffle"]},
    {"codec": "zstd", "dictionary": True},
    {"codec": "zlib", "filters": ["shuffle", "bytedelta"], "split": "never"},
]
leaves = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.text() | st.binary()
attribute_values = st.recursive(
    leaves, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
)
names = st.sampled_from(["units", "Höhe", "b"])


def resized(model, shape):
    result = np.zeros(shape, model.dtype)
    common = tuple(slice(min(pair)) for pair in zip(shape, model.shape, strict=True))
    result[common] = model[common]
    return result


class Changes(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.attrs, self.kept, self.open = {}, [], []

    def teardown(self):
        for transaction, _, _ in reversed(self.open):
            transaction.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    @initialize(
        data=st.data(),
        shape=hnp.array_shapes(max_dims=3, min_side=0, max_side=12),
        dtype=st.sampled_from(["uint8", "int16", "float32", "int64"]),
        place=st.sampled_from(["memory", "bale", "bale", "file", "file", "folder"]),
        encoding=st.sampled_from(ENCODINGS),
        fill=st.sampled_from([None, None, 0, 3]),
        rng=seeds,
    )
    def create(self, data, shape, dtype, place, encoding, fill, rng):
        self.rng = rng
        name = "a.bale" if place == "bale" else "a.b2nd"
        self.path = None if place == "memory" else self.folder / name
        # python-blosc2 lacks pack, and cannot read part of a chunk that has a dictionary.
        foreign = encoding.get("codec") == "pack" or "dictionary" in encoding
        self.peer_reads = place in ("file", "folder") and not foreign
        chunks = tuple(data.draw(st.integers(1, 14)) for _ in shape)
        blocks = tuple(data.draw(st.integers(1, chunk)) for chunk in chunks)
        storage = {"chunks": chunks, "blocks": blocks, **encoding}
        if self.path:
            storage |= {"path": self.path, "contiguous": place != "folder", "sync": False}
        if fill is None:
            self.model = self.values(shape).astype(dtype)
            self.array = bale.asarray(self.model, **storage)
        else:
            self.model = np.full(shape, fill, dtype)
            self.array = bale.full(shape, fill, dtype, **storage)

    def values(self, shape):
        return np.asarray(self.rng.integers(0, self.rng.choice([1, 4, 100]), shape))

    def axis(self, data):
        return data.draw(st.integers(-self.model.ndim, self.model.ndim - 1))

    def key(self, data):
        return data.draw(hnp.basic_indices(self.model.shape, allow_newaxis=True))

    def shape_with(self, axis, length):
        shape = list(self.model.shape)
        shape[axis] = length
        return shape

    @rule(data=st.data())
    def assign(self, data):
        key = self.key(data)
        shape = np.shape(self.model[key])
        shape = [data.draw(st.sampled_from([length, length, 1])) for length in shape]
        values = self.values(shape[data.draw(st.integers(0, len(shape))) :])
        self.array[key] = self.model[key] = values

    @rule(data=st.data())
    def assign_from_itself(self, data):
        step = data.draw(st.integers(1, 4))
        self.array[step:] = self.array[:-step]
        self.model[step:] = self.model[:-step].copy()

    @rule(data=st.data())
    def update(self, data):
        key = self.key(data)
        self.array[key] += 1
        self.model[key] += 1

    @rule(data=st.data(), placed=st.booleans())
    def resize(self, data, placed):
        shape = [data.draw(st.integers(0, 20)) for _ in self.model.shape]
        if not placed:
            self.array.resize(shape)
            self.model = resized(self.model, shape)
            return
        pairs = list(zip(self.model.shape, shape, strict=True))
        position = [data.draw(st.integers(0, min(pair))) for pair in pairs]
        self.array.resize(shape, position)
        for axis, ((old, new), at) in enumerate(zip(pairs, position, strict=True)):
            if new > old:
                self.model = np.insert(self.model, [at] * (new - old), 0, axis)
            else:
                self.model = np.delete(self.model, slice(at, at + old - new), axis)

    @rule(data=st.data(), count=st.integers(0, 8), at_end=st.booleans())
    def insert(self, data, count, at_end):
        axis = self.axis(data)
        rows = self.values(self.shape_with(axis, count))
        length = self.model.shape[axis]
        at = length if at_end else data.draw(st.integers(-length, length))
        self.array.append(rows, axis) if at_end else self.array.insert(at, rows, axis)
        before, after = np.split(self.model, [at], axis)
        self.model = np.concatenate([before, rows.astype(self.model.dtype), after], axis)

    @rule(data=st.data())
    def delete(self, data):
        axis = self.axis(data)
        at = data.draw(st.integers(0, self.model.shape[axis]))
        count = data.draw(st.integers(0, self.model.shape[axis] - at))
        self.array.delete(at, count, axis)
        self.model = np.delete(self.model, slice(at, at + count), axis)

    @rule(data=st.data())
    def write_blocks(self, data):
        shape = [data.draw(st.integers(1 + length // 3, 9 + length)) for length in self.model.shape]
        with self.array.write_blocks(shape) as blocks:
            for where, block in blocks:
                assert_same(block, self.model[where])
                block[...] = self.model[where] = self.values(block.shape)

    @rule(name=names, value=attribute_values, remove=st.booleans())
    def label(self, name, value, remove):
        if remove and name in self.attrs:
            del self.array.attrs[name], self.attrs[name]
        else:
            self.array.attrs[name] = self.attrs[name] = value

    @rule()
    def remember(self):
        self.kept = [*self.kept[-1:], (self.array + 0, self.model.copy())]

    @rule()
    def begin(self):
        self.open.append((self.array.transaction(), self.model.copy(), dict(self.attrs)))
        self.open[-1][0].__enter__()

    @precondition(lambda self: self.open)
    @rule(commit=st.booleans())
    def end(self, commit):
        transaction, model, attrs = self.open.pop()
        if commit:
            transaction.__exit__(None, None, None)
        else:
            transaction.__exit__(KeyError, KeyError(), None)
            self.model, self.attrs = model, attrs
            if self.path and not self.array.flags.checksums:
                self.kept = []  # see "Other programs" in docs/guarantees.md

    @precondition(lambda self: not self.open)
    @rule()
    def compact(self):
        self.array.compact()

    @precondition(lambda self: self.path and not self.open)
    @rule()
    def reopen(self):
        self.array = bale.open(self.path, "r+", sync=False)

    @precondition(lambda self: self.peer_reads and self.model.size and not self.open)
    @rule(data=st.data(), what=st.sampled_from(["assign", "resize", "label"]))
    def change_with_python_blosc2(self, data, what):
        self.kept = []  # it writes in place
        next_tick(self.folder)
        peer = blosc2.open(str(self.path), mode="a")
        if what == "assign":
            key = tuple(slice(data.draw(st.integers(0, n - 1)), n) for n in self.model.shape)
            values = self.values(self.model[key].shape).astype(self.model.dtype)
            peer[key] = self.model[key] = values
        elif what == "resize":
            peer.resize([data.draw(st.integers(1, 20)) for _ in self.model.shape])
            self.model = peer[...].copy()
        else:
            peer.vlmeta["peer"] = self.attrs["peer"] = len(self.attrs)

    @invariant()
    def all_readers_agree(self):
        assert_same(self.array, self.model)
        assert self.array.attrs == self.attrs
        for lazy, values in self.kept:
            assert_same(lazy, values)
        _, model, attrs = self.open[0] if self.open else (None, self.model, self.attrs)
        if self.path:
            reopened = bale.open(self.path)
            reopened.check()
            assert_same(reopened, model)
            assert reopened.attrs == attrs
        if self.peer_reads:
            peer = blosc2.open(str(self.path), mode="r")
            assert_same(peer[...], model)
            assert {name: peer.vlmeta[name] for name in attrs} == attrs


TestChanges = Changes.TestCase
TestChanges.settings = settings(stateful_step_count=25)
