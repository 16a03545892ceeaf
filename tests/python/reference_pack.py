"""A reader of pack in NumPy, written from docs/zarr-pack alone. It trusts its input."""

import google_crc32c
import numpy as np
import reference_entropy

RUN = 1024


class Records:
    """The bytes of a block's records, and what they have given so far."""

    def __init__(self, data):
        self.data, self.at = data, 0
        self.lattice = self.dictionary = None
        self.seen = set()  # the parts of the format that were used, by name

    def array(self, dtype, count):
        found = np.frombuffer(self.data, dtype, count, self.at)
        self.at += found.nbytes
        return found

    def number(self, size):
        return int(self.array(f"<u{size}", 1)[0])

    def mask(self, size):
        return np.unpackbits(self.array("u1", size), bitorder="little").astype(bool)

    def widths(self, groups):
        head = self.number(1)
        if head < 0x7F:
            return [head] * groups
        if head == 0x7F:
            return self.array("u1", groups).tolist()
        pairs = self.array("u1", (groups + 1) // 2)
        return (np.stack([pairs & 15, pairs >> 4], 1).ravel()[:groups] + (head - 0x80)).tolist()

    def holes(self, size):
        self.seen.add("holes")
        value, full, mixed = self.number(size), self.mask(4), self.mask(4)
        mask = np.repeat(full, 32).reshape(32, 32)
        mask[mixed] = self.mask(4 * int(mixed.sum())).reshape(-1, 32)
        return value, mask.ravel()

    def patches(self, size):
        self.seen.add("patches")
        return [(self.number(2), self.number(size)) for _ in range(self.number(1))]


class Payload:
    def __init__(self, data):
        self.bits = np.unpackbits(np.frombuffer(data, "u1"), bitorder="little").reshape(-1, 512)
        self.position, self.size = 0, None

    def use_lanes(self, size):
        if size != self.size:
            row = -(-self.position // (8 * self.size)) if self.size else 0
            self.position, self.size = row * 8 * size, size
            self.lanes = np.hstack([np.empty((64 // size, 0), "u1")] + [
                row.reshape(-1, 8 * size) for row in self.bits
            ])  # fmt: skip

    def codes(self, widths, group):
        steps = []
        for width in np.repeat(widths, group * self.size // 64).astype(int):
            bits = self.lanes[:, self.position : self.position + width].astype("u8")
            steps.append((bits << np.arange(width, dtype="u8")).sum(1, dtype="u8"))
            self.position += width
        return np.array(steps, "u8").ravel().astype(f"u{self.size}")


def predict(codes, widths, group, prediction, base, lag):
    word = codes.dtype
    if prediction == 0:
        return codes + word.type(base)
    steps = codes - np.repeat(np.array([(1 << w >> 1) - (w > 0) for w in widths], word), group)
    if prediction == 2:
        steps = np.cumsum(steps, dtype=word)
    for i in range(lag, len(steps), lag) if prediction == 4 else ():
        steps[i : i + lag] += steps[i - lag : i][: len(steps) - i]
    keys = np.cumsum(steps, dtype=word) + word.type(base)
    for i in range(-(-lag // group) * group, len(keys), lag) if prediction == 3 else ():
        keys[i : i + lag] = steps[i : i + lag] + keys[i - lag : i][: len(keys) - i]
    return keys


def on_lattice(keys, corrections, dtype, form, scale, offset=0.0, guard=0.0):
    if dtype.kind != "f":
        return keys * keys.dtype.type(int(scale)) + keys.dtype.type(int(offset))
    k = keys.view("i4") if dtype.itemsize == 4 else (keys << 12).view("i8") >> 12
    if form <= 2:
        k, scale, offset = k.astype(dtype), dtype.type(scale), dtype.type(offset)
        return (k * scale + offset if form == 1 else k / scale).view(keys.dtype)
    line = k.astype("f8") * scale + offset
    c = corrections.astype("i8")
    n = np.where(c % 2, 1, -1) * ((c + 1) >> 1)
    if form == 3:
        n = np.where(line.view("i8") >> 28 & 1, -n, n)
        line, guard = line.astype("f4"), np.float32(guard)
    g = np.where(abs(line) < guard, np.copysign(guard, line), 0).astype(line.dtype)
    bits = (line + g).view(f"i{line.itemsize}")
    return ((bits + n.astype(bits.dtype)).view(line.dtype) - g).astype(dtype).view(keys.dtype)


def from_bits(keys, mapping, p):
    return keys << p if mapping == 0 else (keys >> 1) << p | keys << (8 * keys.itemsize - 1)


def read_version_1(records, payload, dtype, group, places, mode, p):
    size, mapping = dtype.itemsize, mode & 3
    base = records.number(size)
    listed = records.array("u1", RUN // group).tolist() if mode & 8 else [records.number(1)] * 32
    widths = listed[: places // group]
    records.array("u1", 2 * size if mode & 64 else 0)
    keys = predict(payload.codes(widths, group), widths, group, mode >> 2 & 1, base, 0)
    if mapping < 2:
        bits = from_bits(keys, mapping, p)
    else:
        keys -= np.array(1.5 * 2 ** np.finfo(dtype).nmant, dtype).view(keys.dtype)
        power = dtype.type(10**p)
        bits = on_lattice(keys, None, dtype, *((2, power) if mapping == 2 else (1, 1 / power)))
    if mode & 16:
        hole, mask = records.holes(size)
        bits[mask[:places]] = hole
    for index, value in records.patches(size) if mode & 32 else ():
        bits[index] = value
    return bits


def read_version_2(records, payload, dtype, group, places, mode, p):
    size, prediction, mapping = dtype.itemsize, mode & 7, mode >> 3 & 3
    hole, mask = records.holes(size) if mode & 32 else (0, np.zeros(RUN, bool))
    coded = ~mask[:places]
    groups = -(-int(coded.sum()) // group)
    if mapping == 2 and p:
        records.lattice = (p, *records.array("<f8", [2, 1, 3, 3][p - 1]))
    if mapping == 3 and p:
        records.dictionary = records.array(f"<u{size}", records.number(1) + 1)
    lag = records.number(2) if prediction >= 3 else 0
    base, widths = records.number(size), records.widths(groups)
    keys = predict(payload.codes(widths, group), widths, group, prediction, base, lag)
    records.seen.add(["level", "left", "slope", "above", "plane"][prediction])
    records.seen.add(["plain", "rotated", "lattice", "dictionary"][mapping])
    if mapping < 2:
        bits = from_bits(keys, mapping, p)
    elif mapping == 2:
        form = records.lattice[0]
        records.seen.add(f"form {form}")
        corrections = payload.codes(records.widths(groups), group) if form >= 3 else None
        bits = on_lattice(keys, corrections, dtype, *records.lattice)
    else:
        bits = records.dictionary[np.minimum(keys, len(records.dictionary) - 1)]
    for index, value in records.patches(size) if mode & 64 else ():
        bits[index] = value
    spread = np.full(places, hole, bits.dtype)
    spread[coded] = bits[: coded.sum()]
    return spread


def read_bitmap(records, count):
    form = records.number(1)
    if form <= 0x81:
        return np.full(RUN, form == 0x81, "u1")
    if form == 0x82:
        return records.mask(8 * -(-count // 64)).astype("u1")
    words, listed = records.mask(2), np.zeros((16, 8), bool)
    listed[words] = records.mask(int(words.sum())).reshape(-1, 8)
    bits = np.zeros((128, 8), "u1")
    bits[listed.ravel()] = records.mask(int(listed.sum())).reshape(-1, 8)
    bits = bits.ravel()
    return bits if form == 0x83 else 1 - bits if form == 0x84 else np.bitwise_xor.accumulate(bits)


def read_run(records, payload, dtype, count):
    """The bits of one word of `count` elements."""
    payload.use_lanes(dtype.itemsize)
    if dtype.kind == "b" and records.data[records.at] >= 0x80:
        return read_bitmap(records, count)[:count]
    group = 64 if dtype.itemsize == 1 else 32
    mode, p = records.number(1), records.number(1)
    read = read_version_1 if p < 0x80 else read_version_2
    with np.errstate(all="ignore"):
        return read(records, payload, dtype, group, -(-count // group) * group, mode, p & 0x7F)[
            :count
        ]


def read_section(records, dtype, count):
    """The same in the entropy form, for all elements."""
    fields = reference_entropy.Fields(records.data[records.at :])
    with np.errstate(all="ignore"):
        bits = reference_entropy.section(fields, count, dtype, on_lattice)
    records.at += fields.at
    records.seen |= fields.seen
    return bits


def words_of(dtype):
    if dtype.subdtype:
        return words_of(dtype.base) * int(np.prod(dtype.shape))
    if dtype.names:
        words = []
        for field, offset, *_ in (dtype.fields[name] for name in dtype.names):
            words += [np.dtype("u1")] * (offset - sum(w.itemsize for w in words)) + words_of(field)
        return words + [np.dtype("u1")] * (dtype.itemsize - sum(w.itemsize for w in words))
    if dtype.kind == "c":
        return [np.dtype(f"f{dtype.itemsize // 2}")] * 2
    if dtype.kind in "SU" or dtype.type is np.void:
        unit = np.dtype("u4" if dtype.kind == "U" else "u1")
        return [unit] * (dtype.itemsize // unit.itemsize)
    return [dtype]


def decode(stream, dtype, shape, seen=None):
    """A block of that shape. The set `seen` gets the names of the parts of the format in it."""
    dtype, stream = np.dtype(dtype), bytes(stream)
    rows, ndim = int.from_bytes(stream[-8:-5], "little"), stream[-5] & 127
    stored = int.from_bytes(stream[-4:], "little")
    payload, records = Payload(stream[: 64 * rows]), Records(stream[64 * rows :])
    runs = [np.empty((0, dtype.itemsize), "u1")]
    has_runs = stream[-5] < 128
    for start in range(0, stored, RUN if has_runs else stored):
        count = min(RUN, stored - start) if has_runs else stored
        words = [
            read_run(records, payload, word, count)
            if has_runs
            else read_section(records, word, count)
            for word in words_of(dtype)
        ]
        runs.append(np.hstack([word.view("u1").reshape(count, -1) for word in words]))
    sides = records.array("<u4", ndim).tolist()
    assert len(records.data) - records.at == 8
    if seen is not None:
        seen |= records.seen
    block = np.zeros((*shape, dtype.itemsize), "u1")
    if ndim:
        block[tuple(map(slice, sides))] = np.vstack(runs).reshape(*sides, -1)
    else:
        block.reshape(-1, dtype.itemsize)[:stored] = np.vstack(runs)
    return block.view(dtype).reshape(shape)


def decode_chunk(chunk, dtype, seen=None):
    """The elements of a chunk of Zarr, in C order."""
    dtype, pieces, at = np.dtype(dtype), [], 0
    assert google_crc32c.value(chunk[:-4]) == int.from_bytes(chunk[-4:], "little")
    while at < len(chunk) - 4:
        count, size = np.frombuffer(chunk, "<u4", 2, at).tolist()
        assert 0 < count <= 2**18
        assert size <= count * dtype.itemsize <= 2**21
        block, at = chunk[at + 8 : at + 8 + size], at + 8 + size
        if size == count * dtype.itemsize:
            pieces.append(np.frombuffer(block, dtype))
            continue
        ndim = block[-5] & 127
        shape = np.frombuffer(block[-8 - 4 * ndim : -8], "<u4").tolist() or [count]
        pieces.append(decode(block, dtype, shape, seen).ravel())
    return np.concatenate(pieces)
