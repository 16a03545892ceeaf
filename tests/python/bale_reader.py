"""A reader of .bale files in NumPy, written from docs/bale-file.md. It never uses the library."""

import ast
import functools
import math
import struct
from typing import NamedTuple

import blosc2
import msgpack
import numpy as np
import reference_pack
import xxhash


def checksum(data):
    return xxhash.xxh3_64_intdigest(data) % 2**32


class Pointer(NamedTuple):
    offset: int = 0
    size: int = 0
    checksum: int = 0
    total: int = 0
    type: int = 0


class Fields:
    """Takes one field after another from some bytes."""

    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size : self.at]

    def numbers(self, count):
        return struct.unpack(f"<{count}q", self.take(8 * count))

    def number(self):
        return self.numbers(1)[0]

    def text(self):
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode()

    def pointer(self):
        *first, last = struct.unpack("<qIIQ", self.take(24))
        return Pointer(*first, last % 2**56, last >> 56)

    def dtype(self):
        text = self.text()
        return np.dtype(ast.literal_eval(text) if text[0] == "[" else text)


class Member(NamedTuple):
    attrs: dict
    kind: str = "group"
    parts: tuple = ()
    shape: tuple = ()  # of a kind that is not dense


class File:
    def __init__(self, data):
        record = Fields(data[:512])
        assert record.take(8) == bytes.fromhex("89 42 41 4c 45 0d 0a 1a")
        assert checksum(data[:508]) == int.from_bytes(data[508:512], "little")
        self.number, _, end, _ = record.numbers(4)
        self.directory, tags = record.pointer(), record.pointer()
        assert not record.take(210).strip(b"\0 ")
        self.data, self.tags, self.statistics = data[:end], {}, []
        self.nodes = functools.cache(lambda pointer: self.page(pointer, 129)[0])
        pointers, fields = self.page(tags, 133)
        for pointer in pointers:
            name, _ = fields.text(), fields.numbers(3)
            self.tags[name] = pointer

    def piece(self, pointer):
        data = self.data[pointer.offset : pointer.offset + pointer.size]
        assert pointer == Pointer() or checksum(data) == pointer.checksum
        return data

    def page(self, pointer, type):
        """Its pointers, and its fields. A null one has neither."""
        fields = Fields(self.piece(pointer))
        if pointer == Pointer():
            return [], fields
        pointers = [fields.pointer() for _ in range(fields.number())]
        assert (pointer.type, pointer.total) == (
            type,
            pointer.size + sum(x.total for x in pointers),
        )
        return pointers, fields

    def members(self, directory):
        pointers, names = self.page(directory, 132)
        found = {}
        for pointer in pointers:
            name = names.text()
            found |= self.members(pointer) if pointer.type == 132 else {name: self.member(pointer)}
        return found

    def attributes(self, pointer):
        fields, found = Fields(self.piece(pointer)), {}
        while fields.at < pointer.size:
            name = fields.text()
            found[name] = msgpack.unpackb(fields.take(fields.number()))
        return found

    def member(self, pointer):
        (attributes, *roots), fields = self.page(pointer, 131 if pointer.type == 131 else 130)
        if pointer.type == 131:
            return Member(self.attributes(attributes))
        kind, shape = fields.text(), ()
        if kind != "dense":
            _, shape, _ = fields.text(), fields.numbers(fields.number()), fields.numbers(8)
        parts = [self.part(fields, *roots[i : i + 2]) for i in range(0, len(roots), 2)]
        return Member(self.attributes(attributes), kind, parts, shape)

    def table_of(self, slot, slots, tree, tail):
        def child(node, digit):
            pointers = self.nodes(node)
            return pointers[digit] if digit < len(pointers) else Pointer()

        in_tree = (slots - 1) // 64 * 64
        if slot >= in_tree:
            return child(tail, slot - in_tree)
        height = next(h for h in range(1, 9) if 64**h >= in_tree)
        for power in reversed(range(height)):
            tree = child(tree, slot // 64**power % 64)
        return tree

    def part(self, fields, tree, tail):
        dtype, ndim = fields.dtype(), fields.number()
        shape, chunks, blocks, grid = (np.array(fields.numbers(ndim), int) for _ in range(4))
        size, _ = fields.numbers(2)
        fields.text(), fields.numbers(fields.number())
        values, per_chunk = np.zeros(shape, dtype), -(-chunks // blocks)
        for chunk in np.ndindex(*-(-shape // chunks)):
            slot = np.ravel_multi_index(chunk, grid) if ndim else 0
            table, statistics = self.page(self.table_of(slot, math.prod(grid), tree, tail), 128)
            records = [statistics.take(size) for _ in table]
            for number, block in enumerate(np.ndindex(*per_chunk) if table else ()):
                start = chunk * chunks + block * blocks
                stop = np.minimum(np.minimum(start + blocks, np.add(chunk, 1) * chunks), shape)
                if (stop > start).all():
                    own = number if len(table) > 1 else 0
                    found = self.block(table[own], number, dtype, blocks)
                    found = values[*map(slice, start, stop)] = found[*map(slice, stop - start)]
                    self.statistics.append((records[own], np.asarray(found)))
        return values

    def block(self, pointer, number, dtype, shape):
        data = self.piece(pointer)
        if pointer.type < 2:
            return np.broadcast_to(np.frombuffer(data or bytes(dtype.itemsize), dtype)[0], shape)
        if pointer.type == 3:
            return reference_pack.decode(data, dtype, shape)
        values = np.frombuffer(data if pointer.type == 2 else blosc2.decompress2(data), dtype)
        return values.reshape(-1, *shape)[number if pointer.type == 5 else 0]
