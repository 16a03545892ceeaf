"""A reader of pack's entropy form, written from docs/zarr-pack alone."""

import numpy as np

PATCH = 3


class Fields:
    def __init__(self, data):
        self.data, self.at = data, 0
        self.seen = set()  # the parts of the format that were used, by name

    def items(self, dtype, count):
        found = np.frombuffer(self.data, dtype, count, self.at)
        self.at += found.nbytes
        return found

    def number(self):
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    def numbers(self, count):
        return [self.number() for _ in range(count)]

    def signed(self):
        value = self.number()
        return -(value + 1) // 2 if value & 1 else value // 2


def frequencies(fields, bits):
    found = []
    while sum(found) < 1 << bits:
        frequency = fields.number()
        found += [frequency] if frequency else [0] * fields.number()
    return found + [0] * (128 - len(found))


def plane(fields, n):
    """The residuals, and the marks, which are -1 where there is none."""
    above, behind, bits, contexts = fields.numbers(4)
    thresholds = np.array(fields.numbers(contexts - 1))
    counts = np.array([frequencies(fields, bits) for _ in range(contexts)])
    ends = counts.cumsum(axis=1)
    word_count = fields.number()
    x = fields.items("<u4", 32).astype("i8")
    words = iter(fields.items("<u2", word_count).tolist())

    def refill():
        for lane in np.flatnonzero(x < 1 << 16):
            x[lane] = x[lane] << 16 | next(words)

    def take(width):
        taken = x & (1 << width) - 1
        x[:] >>= width
        refill()
        return taken

    residuals, v = np.zeros((2, n + 31), "i8")
    for group in range(0, n, 32):
        i = np.arange(group, group + 32)
        j, activity = i - above, np.zeros(32, "i8")
        if group >= above + 2:
            activity += v[j - 2] + v[j - 1] + 2 * v[j] + v[j + 1] + v[j + 2]
        if group >= 2 * above:
            activity += v[j - above]
        if group >= behind:
            activity += v[i - behind] + 4096 * (v[i - behind] >= 512)
        context, slot = (thresholds <= activity[:, None]).sum(axis=1), x % (1 << bits)
        s = (ends[context] <= slot[:, None]).sum(axis=1)
        f = counts[context, s]
        x[:] = f * (x >> bits) + slot - (ends[context, s] - f)
        refill()
        e = np.where(s < 124, np.maximum(s // 4 - 1, 0), 0)
        raw = take(np.minimum(e, 16)) | take(np.maximum(e - 16, 0)) << 16
        residuals[i] = np.where(s < 124, ((s // 2 - 2 * e << e) + raw) ^ -(s & 1), 0)
        v[i] = np.where(s < 124, (s + 1) // 2, 512 + s - 124)
    assert next(words, None) is None
    assert (x == 1 << 16).all()
    return residuals[:n], np.maximum(v[:n] - 512, -1)


def series(fields, n, size):
    order, row, stride = fields.numbers(3)
    first, bias = np.array([fields.signed(), fields.signed()]).astype(f"i{size}")
    taps = [(fields.number(), fields.signed()) for _ in range(fields.number())]
    halves = fields.number() if size == 8 else 0
    high, marks = plane(fields, n) if halves else (0, None)
    low, marks = (fields.items("<i4", n), marks) if halves == 2 else plane(fields, n)
    x = (low + np.asarray(high, "i8") * 2**32).astype(f"i{size}")
    fields.seen |= {f"order {min(order, 2)}", f"halves {halves}"} | {"taps" for _ in taps}
    fields.seen |= {"channels"} if stride > 1 and order else set()
    for start in range(0, n, 16):
        i = np.arange(start, min(start + 16, n))
        x[i] += 32 + sum(weight * x[i - lag] for lag, weight in taps if lag <= start) >> 6
        x[i] *= marks[i] < 0
    x += bias
    for left in reversed(range(order)):
        x = np.where(marks < 0, x, 0).reshape(-1, row // stride, stride)
        x[:, 0] = x[:, 0].cumsum(axis=0, dtype=x.dtype) + (0 if left else first)
        x = x.cumsum(axis=1, dtype=x.dtype).ravel()
    return x, marks


def section(fields, n, dtype, on_lattice):
    """The bits of `n` words. The function for lattices is that of runs."""
    word, size = np.dtype(f"<u{dtype.itemsize}"), max(dtype.itemsize, 4)
    mapping, p = fields.numbers(2)
    segments = [(*fields.numbers(2), fields.items("<f8", 3)) for _ in range(p * (mapping == 3))]
    holes = fields.items(word, fields.number())
    patches = fields.items(word, fields.number())
    entries = section(fields, p, dtype, on_lattice) if mapping == 4 else None
    corrects = any(form >= 3 for _, form, _ in segments)
    corrections = series(fields, n, size)[0].astype(word) if corrects else np.zeros(n, word)
    keys, marks = series(fields, n, size)
    fields.seen |= {f"mapping {mapping}", *(f"mark {mark}" for mark in set(marks) - {-1})}
    fields.seen |= {
        name for name, used in [("corrections", corrects), ("segments", segments[1:])] if used
    }
    sign = word.type(1 << 8 * word.itemsize - 1)
    if mapping == 0:
        bits = (keys << p).astype(word)
    elif mapping == 1:
        bits = np.where(keys < 0, (~keys << p).astype(word) | sign, (keys << p).astype(word))
    elif mapping == 2:
        bits = (keys.view(f"u{size}") >> 1 << p).astype(word) | (keys & 1).astype(word) * sign
    elif mapping == 3:
        bits, at = keys.astype(word), 0
        for length, form, numbers in segments:
            part = slice(at, at := at + length)
            bits[part] = on_lattice(bits[part], corrections[part], dtype, form, *numbers)
    else:
        bits = entries[np.where(marks < 0, keys, 0)]
    for mark, hole in enumerate(holes):
        bits[marks == mark] = hole
    bits[marks == PATCH] = patches
    return bits
