"""Random chains of functions, each applied both to NumPy's arrays and to bale's.

A seed gives one chain. NumPy goes first, and a step that it rejects is drawn again. bale's side
stays lazy to the end, so the planner sees the whole chain.

A rounding error would make a later `argmax` or `>` differ at will. So the result of an inexact step
is snapped to a lattice, and the few elements that lie too near a midpoint are set to zero on both
sides. All comparisons are then exact.
"""

import math
import warnings

import bale
import numpy as np
from calls import METHODS

DTYPES = """bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 complex64 complex128
float32 float32 float32 float64 float64 float64 float64""".split()  # noqa: SIM905
SOURCES = ["memory", "packed", "wrapped", "b2nd", "bale", "zarr", "npy"]
LARGEST_CHUNK = 8_000_000

# `a` is the result so far, `b` a new source that broadcasts to it, and `c` an earlier result of its
# shape. `Arguments` has the other names. A step that starts with `~=` is inexact for floats.
FAMILIES = {
    "elementwise": """
        a + b; b - a; a + c; a > b; a == c; np.maximum(a, b); np.where(m, a, b); -a; a + n
        np.where(a > n, c, b); np.clip(a, 0, 9); np.nan_to_num(a); np.isnan(a); a // 3; a % 7
        a ^ b; np.floor(a); a.astype(wider); np.clip(np.nan_to_num(a), 0, 99).astype(dtype)
        a.real; a + b + b2 + b3 + b4 + b5 + b6 + b7; ~= a * b; ~= a * c; ~= abs(a)
        ~= a / (abs(b * 1.0) + 1); ~= np.sqrt(abs(a * 1.0)); ~= np.tanh(a / 50)
        ~= np.hypot(a * 1.0, b)""",
    "views": """
        a[key]; a[key]; a.T; np.transpose(a, order); np.flip(a, axes); np.swapaxes(a, axis, -1)
        np.expand_dims(a, axis); np.squeeze(a); np.broadcast_to(a, (2, *a.shape))
        np.array_split(a, 3, axis)[1]; np.diagonal(a, n); sliding_window_view(a, 3, axis)""",
    "reshapes": """
        a.reshape(shape); a.reshape(shape); a.ravel(); a.ravel('F'); a.reshape(len(a), -1)""",
    "joins": """
        np.concatenate([a, c], axis); np.concatenate([a, a[::-1] + b], axis)
        np.stack([a, c], axis); np.roll(a, n * 7, axis); np.roll(a, n); np.tile(a, 2)
        np.repeat(a, 2, axis); np.repeat(a, w % 3, axis); np.pad(a, (abs(n), 1), mode)
        np.tril(np.atleast_2d(a), n)""",
    "indexing": """
        np.take(a, i, axis); np.take(a, shuffle, axis); np.take(a, i); a[m]; a[a > n]; a[points]
        np.compress(w > 2, a, axis)
        np.take_along_axis(c, np.argsort(a, axis, stable=True), axis)
        np.take_along_axis(a, np.argmax(c, axis, keepdims=True), axis); np.argwhere(a > 20)""",
    "reductions": """
        np.max(a, axes); np.nanmin(a, axis, keepdims=True); np.argmax(a, axis)
        np.any(a > n, axes); np.count_nonzero(a, axis); a - np.min(a, axis, keepdims=True)
        ~= np.sum(a, axes); ~= np.nansum(a, axis); ~= np.mean(a, axis); ~= np.nanmean(a, axes)
        ~= np.std(a, axis); ~= np.nanvar(a, axis, ddof=1); ~= np.sum(a, axis, where=m)
        ~= np.average(a, axis, w + 1); ~= a - np.nanmean(a, axes, keepdims=True)
        np.prod(np.where(a > n, 1, -1), axis)""",
    "scans": """
        ~= np.cumsum(a, axis); ~= np.nancumsum(a, axis); ~= np.nancumsum(a)
        np.diff(a, axis=axis); np.cumprod(np.where(a > n, 1, -1), axis)""",
    "sorting": """
        np.sort(a, axis, stable=True); np.sort(a, None, stable=True)
        np.argsort(a, axis, stable=True); np.argsort(a, None, stable=True)
        np.unique(a, return_counts=True)[1]; np.isin(a, v); np.unique(a, return_inverse=True)[1]
        np.searchsorted(np.sort(c, None, stable=True), a); np.digitize(a, [-5, 0, 7.5])
        np.unique(a)""",
    "quantiles": """
        ~= np.median(a, axes); ~= np.nanmedian(a, axis); ~= a - np.nanmedian(a)
        ~= np.quantile(a * 1.0, q, axis, method=method); ~= np.nanquantile(a * 1.0, q[0])""",
    "groups": """
        groupby(a, w, 'max', axis); ~= groupby(a, w, 'sum', axis)
        ~= groupby(a, w, 'median', axis)
        ~= a - np.take(groupby(a, cycle, 'mean', axis), cycle, axis)
        np.histogram(a, [-9, 0, 1, 30])[0]
        np.bincount((a > n).ravel() + 2 * (b > 0).ravel()[:1])""",
    "products": """
        ~= a @ matrix; ~= a @ matrix[:, 0]; ~= a.mT @ c; ~= a @ a.mT
        ~= np.vecdot(a, c, axis=axis); ~= np.tensordot(a, w, (axis, 0)); ~= np.outer(a, v)
        ~= np.einsum('...i,...i->...', a, c)""",
    "linalg": """
        ~= np.linalg.norm(a, axis=axis); ~= np.linalg.svdvals(narrow(a)); ~= np.trace(a)
        ~= np.linalg.eigvalsh(gram(a)); ~= np.linalg.cholesky(gram(a))
        ~= np.linalg.inv(gram(a)); ~= np.linalg.solve(gram(a), narrow(a).mT)""",
    "blocks": """
        map_blocks(np.maximum, a, c); map_blocks(np.negative, a); neighbours(a, axis)""",
}
STEPS = [
    [step.strip() for step in steps.replace("\n", ";").split(";") if step.strip()]
    for steps in FAMILIES.values()
]

# bale refuses the first, and the vectorized sort of NumPy 2.4 leaves some float16 out of order.
LEFT_OUT = {
    "complex": ("nanmedian", "quantile", "histogram"),
    "float16": ("unique", "isin"),
}

# By the bytes of a float: the lattice's spacing, and the error allowed, both relative to the scale.
PRECISION = {2: (2**-4, 2**-8), 4: (2**-11, 2**-18), 8: (2**-24, 2**-37)}


def narrow(a):
    return np.nan_to_num(a[..., :6].astype("float64"))


def gram(a):
    """Small matrices that are positive definite and well conditioned."""
    a = np.tanh(narrow(a))
    return a.mT @ a / a.shape[-2] + np.eye(a.shape[-1])


def groupby(a, labels, name, axis):
    if isinstance(a, bale.Array):
        return bale.groupby(a, labels, name, axis=axis)
    groups = (np.compress(labels == label, a, axis) for label in np.unique(labels))
    return np.stack([getattr(np, name)(group, axis) for group in groups], axis)


def map_blocks(function, *arrays):
    lazy = isinstance(arrays[0], bale.Array)
    return bale.map_blocks(function, *arrays) if lazy else function(*arrays)


def neighbours(a, axis):
    def larger(x):
        return np.maximum(np.roll(x, 1, axis), np.roll(x, -1, axis))

    if isinstance(a, bale.Array):
        return bale.map_blocks(larger, a, depth={axis: 1}, boundary="wrap")
    return larger(a)


FUNCTIONS = {f.__name__: f for f in (narrow, gram, groupby, map_blocks, neighbours)}
FUNCTIONS |= {"np": np, "sliding_window_view": np.lib.stride_tricks.sliding_window_view}


def draw_shape(rng, size, ndim):
    return tuple(max(1, round(size**share)) for share in rng.dirichlet(np.full(ndim, 2)))


def draw_box(rng, shape, size):
    """A box of at most `size` elements, which need not divide the shape."""
    box = [max(1, length) for length in shape]
    for axis in rng.permutation(len(box)):
        excess = math.prod(box) / size
        box[axis] = max(1, int(box[axis] / max(1, excess ** rng.choice([0.5, 1]))))
    while math.prod(box) > size:
        box[np.argmax(box)] = (max(box) + 1) // 2
    return tuple(box)


def draw_values(rng, shape, dtype):
    values = rng.integers(-200, 200, shape, "int16")
    if dtype.kind in "biu":
        return np.asarray(values > 0 if dtype.kind == "b" else values.astype(dtype))
    values = np.asarray(values / 4, dtype)
    if dtype.kind == "c":
        values += 1j * rng.integers(-9, 9, shape)
    elif values.size and rng.random() < 0.3:
        values.flat[rng.integers(0, values.size, 1 + values.size // 300)] = np.nan
    return values


class Arguments(dict):
    """The names of one step, each drawn when it is first used."""

    def __init__(self, chain):
        super().__init__(FUNCTIONS, a=chain.expected)
        self.chain, self.sources = chain, []

    def __missing__(self, name):
        rng, a = self.chain.rng, self["a"]
        if name in ("b", "matrix", "m") or name[1:].isdigit():
            self.sources.append(name)
        self[name] = self.draw(name.rstrip("234567"), rng, a)
        return self[name]

    def draw(self, name, rng, a):
        match name:
            case "b":
                shape = [n if rng.random() < 0.8 else 1 for n in a.shape][rng.random() < 0.2 :]
                return draw_values(rng, shape, rng.choice([a.dtype, np.dtype(rng.choice(DTYPES))]))
            case "c":
                alike = [pair for pair in self.chain.results if pair[0].shape == a.shape]
                self.earlier = alike[rng.integers(len(alike))]
                return self.earlier[0]
            case "matrix":
                return draw_values(rng, (a.shape[-1], rng.integers(1, 20)), a.dtype)
            case "m":
                return np.asarray(rng.random(a.shape) < 0.6)
            case "axis":
                return int(rng.integers(-a.ndim, a.ndim))
            case "axes":
                return self["order"][: rng.integers(1, 3)]
            case "order":
                return tuple(rng.permutation(a.ndim).tolist())
            case "key":
                return tuple(self.draw_index(rng, n) for n in a.shape[: rng.integers(1, 5)])
            case "points":
                return tuple(rng.integers(-n, n, 300) for n in a.shape[: rng.integers(1, 5)])
            case "shape":
                first = math.gcd(a.size, int(rng.choice([*a.shape, 12, 30, 64, 210])))
                return tuple(rng.permutation([first, -1, 1][: rng.integers(2, 4)]).tolist())
            case "i":
                length = a.shape[self["axis"]]
                return rng.integers(-length, length, rng.integers(1, length + 5))
            case "shuffle":
                return rng.permutation(a.shape[self["axis"]])
            case "w":
                return rng.integers(0, 9, a.shape[self["axis"]])
            case "cycle":
                return np.arange(a.shape[self["axis"]]) % 12
            case "v":
                return draw_values(rng, 6, a.dtype)
            case "n":
                return int(rng.integers(-4, 5))
            case "q":
                return rng.choice([0, 0.25, 0.5, 1, 0.3137], rng.integers(1, 4)).tolist()
            case "method":
                return str(rng.choice(METHODS))
            case "mode":
                return str(rng.choice(["constant", "edge", "wrap", "reflect", "symmetric"]))
            case "dtype":
                return str(rng.choice(DTYPES))
            case "wider":
                return np.promote_types(a.dtype, self["dtype"]).name
        raise KeyError(name)

    @staticmethod
    def draw_index(rng, length):
        if length and rng.random() < 0.15:
            return int(rng.integers(-length, length))
        start, stop = (int(x) for x in rng.integers(0, length // 3 + 1, 2))
        step = int(rng.choice([1, 1, 1, 2, 3, -1, -2]))
        return slice(start, length - stop, step) if step > 0 else slice(-1 - start, None, step)


def widened(value):
    if isinstance(value, np.ndarray) and value.dtype.kind in "fc":
        return value.astype(np.promote_types(value.dtype, "float64"))
    return value


def largest(values):
    return float(np.max(abs(values), initial=0, where=np.isfinite(values)))


def is_dull(values):
    known = values[values == values]
    return not known.size or (known == known[0]).all()


class Chain:
    """`expected` and `actual` are the result so far, and `log` tells how it came about."""

    def __init__(self, seed, size, folder):
        self.rng, self.size, self.folder = np.random.default_rng(seed), size, folder
        self.log, self.results, self.files = [], [], 0

    def build(self):
        rng = self.rng
        shape = draw_shape(rng, self.size, rng.choice([1, 2, 2, 3, 3, 4]))
        values = draw_values(rng, shape, np.dtype(rng.choice(DTYPES)))
        self.advance(values, self.store("a", values))
        length = rng.integers(3, 9)
        with warnings.catch_warnings(action="ignore"):
            while len(self.results) <= length:
                self.try_step(str(rng.choice(STEPS[rng.integers(len(STEPS))])))

    def advance(self, expected, actual):
        assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
        self.expected, self.actual = expected, actual
        self.results.append((expected, actual))

    def draw_layout(self, values):
        rng = self.rng
        if rng.random() < 0.25 or not values.ndim:
            return {}
        if values.nbytes >= LARGEST_CHUNK and rng.random() < 0.3:  # as one block, at the limit
            chunks = draw_box(rng, values.shape, LARGEST_CHUNK / values.itemsize)
            return {"chunks": chunks, "blocks": chunks}
        size = min(values.size / rng.choice([1, 2, 5, 30]), LARGEST_CHUNK / values.itemsize)
        chunks = draw_box(rng, values.shape, max(1, size))
        size = math.prod(chunks) / rng.choice([1, 4, 20])
        return {"chunks": chunks, "blocks": draw_box(rng, chunks, max(1, size))}

    def new_path(self, suffix):
        self.files += 1
        return self.folder / f"{self.files}.{suffix}"

    def store(self, name, values):
        """Under an ample budget, since it is only the chain that is being tried."""
        rng, source, layout = self.rng, self.rng.choice(SOURCES), self.draw_layout(values)
        order, codec = str(rng.choice(["C", "C", "F"])), str(rng.choice(["lz4", "zstd", "none"]))
        how = order if source in ("wrapped", "npy") else f"{codec} {layout}"
        self.log.append(f"{name}: {values.dtype} {values.shape}, {source} {how}")
        with bale.config(memory="1GB"):
            if source == "wrapped":
                return bale.wrap(np.array(values, order=order))
            if source in ("memory", "packed"):
                return bale.asarray(values, codec="pack" if source == "packed" else codec, **layout)
            path = self.new_path(source)
            if source == "npy":
                np.save(path, np.array(values, order=order))
            elif source == "zarr":
                bale.save(path, values, chunks=layout.get("chunks"), sync=False)
            elif source == "bale":
                bale.save(path, values, sync=False, **layout)
            else:
                bale.save(path, values, codec=codec, sync=False, **layout)
            return bale.open(path)

    def is_left_out(self, text):
        a = self.expected
        if any(
            word in text
            for word in LEFT_OUT.get("complex" if a.dtype.kind == "c" else a.dtype.name, ())
        ):
            return True
        side = (
            a.shape[-1 if "a.mT @" in text else -2]
            if "@" in text and ".mT" in text and a.ndim > 1
            else 0
        )
        return side > 1500 or side * a.size > 300 * self.size  # a product that would take long

    def try_step(self, step):
        text, names = step.removeprefix("~= "), Arguments(self)
        try:
            if self.is_left_out(text):
                return
            expected = np.asarray(eval(text, {}, names))
        except (ValueError, TypeError, IndexError, OverflowError):
            return
        if expected.size > 3 * self.size + 100 or expected.ndim > 6:
            return
        small = expected.size < min(self.size, self.expected.size) ** 0.5
        if (small and self.rng.random() < 0.8) or (is_dull(expected) and self.rng.random() < 0.97):
            return  # or a fault in an earlier step would seldom show
        inexact = step != text and expected.dtype.kind in "fc"
        if inexact:
            wide = {name: widened(value) for name, value in names.items()}
            precise = np.asarray(eval(text, {}, wide))
            scale = max(largest(precise), largest(wide["a"]), 1)
            if not np.array_equal(np.isfinite(expected), np.isfinite(precise)):
                return  # whether a partial result overflows depends on the order
            if scale > np.finfo(expected.dtype).max ** 0.5 * 10:
                return

        drawn = {k: v for k, v in names.items() if isinstance(v, int | str | tuple | list)}
        ours = names | {name: self.store(name, names[name]) for name in names.sources}
        ours |= {"a": self.actual} | ({"c": names.earlier[1]} if "c" in names else {})
        self.log.append(f"a = {text}  # {str(drawn)[:200]} -> {expected.dtype} {expected.shape}")
        actual = eval(text, {}, ours)
        if inexact:
            assert actual.dtype == expected.dtype
            arrays = [x for x in (expected, *names.values()) if isinstance(x, np.ndarray)]
            coarsest = min(x.real.itemsize for x in arrays if x.dtype.kind in "fc")
            expected, actual = self.snap(precise, actual, scale, coarsest)
        self.advance(expected, actual)

    @staticmethod
    def snap(precise, actual, scale, itemsize):
        spacing, error = PRECISION[itemsize]
        unit = spacing * 2 ** math.ceil(math.log2(scale))
        if precise.dtype.kind == "c":
            precise, actual = (x.real + x.imag / 2 for x in (precise, actual))
        result = actual.dtype
        # The offset keeps the halves and quarters that exact sums give away from the midpoints.
        theirs, ours = (x.astype("float64") / unit + 0.31 for x in (precise, actual))
        unsure = abs(theirs - np.rint(theirs)) < error / spacing
        theirs, ours = np.floor(theirs), np.floor(ours)
        if unsure.any():
            theirs, ours = np.where(unsure, 0, theirs), np.where(unsure, 0, ours)
        return np.asarray(theirs * unit, result), (ours * unit).astype(result)
