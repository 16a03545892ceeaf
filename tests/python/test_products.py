import subprocess
import sys

import bale
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import INTEGERS, ISAS, assert_same, holders, layouts, outcome, run, seeds

NUMBERS = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]
STRUCTURES = {
    "general": lambda x: x,
    "lower": np.tril,
    "upper": np.triu,
    "symmetric_lower": lambda x: np.tril(x) + np.tril(x, -1).mT,
    "symmetric_upper": lambda x: np.triu(x) + np.triu(x, 1).mT,
}

dtypes = st.sampled_from([*NUMBERS, *["float32", "float64"] * 4])
sides = st.sampled_from([0, 1, 1, 1, 2, 3, 7, 16, 33, 70, 130, 257, 300])
budgets = st.sampled_from(["1GB", "6MB"])
few = settings(max_examples=max(settings.default.max_examples // 3, 1))


def exact(rng, shape, dtype):
    """Values whose sums of products are the same in any order. Integers wrap around."""
    dtype = np.dtype(dtype)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.1)
    real, imaginary = rng.integers(-4, 5, (2, *shape))
    return np.asarray(real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def assert_equal(actual, expected):
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(np.asarray(actual), expected)


@st.composite
def operands(draw, values, folder):
    """`values` in any storage, transposed there or not, and as it is or as a formula."""
    if values.ndim > 1 and draw(st.booleans()):
        held = draw(holders(values.mT.copy(), folder)).mT
    else:
        held = draw(holders(values, folder))
    return bale.where(True, held, held) if draw(st.integers(0, 3)) == 0 else held


@st.composite
def products(draw):
    m, k, n = draw(sides), draw(sides), draw(sides)
    long = draw(st.integers(0, 7))
    m, k, n = (
        side * 40 if i == long else side % 41 if long < 3 else side
        for i, side in enumerate((m, k, n))
    )
    stacks = hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=2, max_side=3)
    left, right = draw(stacks).input_shapes if draw(st.integers(0, 2)) == 0 else ((), ())
    a = (k,) if m == 1 and draw(st.booleans()) else (*left, m, k)
    return a, (k,) if n == 1 and draw(st.booleans()) else (*right, k, n)


def part_of(data, shape):
    return tuple(
        data.draw(st.slices(n)) if data.draw(st.booleans()) else slice(None) for n in shape
    )


@given(st.data(), seeds, products(), dtypes, budgets, st.sampled_from(ISAS))
def test_matmul_equals_numpys(tmp_path_factory, data, rng, shapes, dtype, memory, isa):
    a, b = (exact(rng, shape, dtype) for shape in shapes)
    if data.draw(st.integers(0, 3)) == 0:
        a = rng.integers(0, 5, a.shape).astype(data.draw(dtypes))
        b = rng.integers(0, 5, b.shape).astype(dtype)
    x, y = (data.draw(operands(v, tmp_path_factory.mktemp("operand"))) for v in (a, b))
    expected = np.asarray(a @ b)
    key = part_of(data, expected.shape)
    # A larger operand can be one chunk, which a small budget refuses.
    with bale.config(memory=memory if max(a.nbytes, b.nbytes) < 400_000 else "1GB", isa=isa):
        assert_equal(x @ y, expected)
        assert_equal((x @ y)[key], expected[key])


@few
@given(st.data(), seeds, products(), dtypes, budgets, st.booleans())
def test_a_matrix_times_its_transpose(folder, data, rng, shapes, dtype, memory, turned):
    a = np.atleast_2d(exact(rng, shapes[0], dtype))
    a = a.mT if a.shape[-2] > 500 else a
    x = data.draw(operands(a.mT if turned else a, folder))
    x = x.mT if turned else x
    expected = a @ a.mT
    key = part_of(data, expected.shape)
    with bale.config(memory=memory if a.nbytes < 400_000 else "1GB"):
        assert_equal(x @ x.mT, expected)
        assert_equal((x @ x.mT)[key], expected[key])


@few
@given(st.data(), seeds, sides, sides, st.sampled_from(["int32", "float32", "complex128"]), budgets)
def test_only_the_declared_half_counts(data, rng, n, other, dtype, memory):
    kinds = [data.draw(st.sampled_from(list(STRUCTURES))) for _ in range(2)]
    n, stack = n * data.draw(st.integers(1, 2)), data.draw(st.sampled_from([(), (), (2,)]))
    shapes = [(*stack, n if kinds[0] != "general" else other, n)]
    shapes += [(n, n if kinds[1] != "general" else other)]
    full = [STRUCTURES[kind](exact(rng, s, dtype)) for kind, s in zip(kinds, shapes, strict=True)]
    held = []
    for kind, values in zip(kinds, full, strict=True):
        counts = STRUCTURES[kind.removeprefix("symmetric_")](np.ones(values.shape, bool))
        values = np.where(counts, values, 99 if dtype == "int32" else np.nan).astype(dtype)
        turned = data.draw(st.booleans())
        values = values.mT.copy() if turned else values
        stored = bale.asarray(values, **data.draw(layouts(values.shape)))
        held.append(stored.mT if turned else stored)
    expected = full[0] @ full[1]
    key = part_of(data, expected.shape)
    with bale.config(memory=memory):
        product = bale.matmul(*held, left=kinds[0], right=kinds[1])
        assert_equal(product, expected)
        assert_equal(product[key], expected[key])


class Watched:
    """Counts how often each element is read."""

    def __init__(self, values):
        self.values, self.shape, self.dtype = values, values.shape, values.dtype
        self.reads = np.zeros(values.shape, int)

    def __getitem__(self, key):
        self.reads[key] += 1
        return self.values[key]


@pytest.mark.parametrize("kind", ["lower", "symmetric_upper"])
def test_the_other_half_is_not_read(rng, kind):
    a, b = Watched(exact(rng, (1024, 1024), "float32")), exact(rng, (1024, 64), "float32")
    product = bale.matmul(bale.proxy(a, chunks=(64, 64)), b, left=kind)
    assert_equal(product, STRUCTURES[kind](a.values) @ b)
    assert not (np.triu(a.reads, 128) if kind == "lower" else np.tril(a.reads, -128)).any()


def test_a_tall_operand_is_read_once(rng):
    a = Watched(exact(rng, (100_000, 20), "float64"))
    x, b = bale.proxy(a, chunks=(1000, 20)), exact(rng, (20, 5), "float64")
    with bale.config(memory="8MB"):
        for formula in ["x.T @ x", "x @ b", "x @ b[:, 0]", "np.ones(100_000) @ x"]:
            a.reads[:] = 0
            assert_equal(*(eval(formula, {"x": held, "b": b, "np": np}) for held in (x, a.values)))
            assert (a.reads == 1).all(), formula


@pytest.mark.parametrize("dtype", ["float32", "complex64", "int16"])
def test_products_beyond_the_budget(tmp_path, rng, dtype):
    a, b = (rng.integers(-3, 4, shape).astype(dtype) for shape in [(1500, 1100), (1100, 1300)])
    expected = (a.astype("complex64") @ b).real.astype(dtype)
    x, y = (bale.asarray(v, path=tmp_path / f"{len(v)}.b2nd") for v in (a, b))
    with bale.config(memory="8MB"):
        before = bale.memory_usage(restart=True).now
        bale.save(tmp_path / "c.b2nd", x @ y)
        bale.save(tmp_path / "gram.b2nd", y.T @ y)
        assert bale.memory_usage().peak - before <= 8e6
    assert_equal(bale.open(tmp_path / "c.b2nd"), expected)
    assert_equal(
        bale.open(tmp_path / "gram.b2nd"), (b.T.astype("complex64") @ b).real.astype(dtype)
    )


def test_long_sums_of_float32_stay_accurate():
    x = bale.full((2**25 + 2**10, 2), 1, "float32")
    assert (x.T @ x).tolist() == [[2**25 + 2**10] * 2] * 2
    assert (x[:, 0] @ x).tolist() == [2**25 + 2**10] * 2


def test_a_product_with_a_vector_is_the_same_on_any_threads_and_instruction_set(rng):
    a = bale.asarray(rng.normal(size=(1500, 1501)).astype("float32"))
    v = rng.normal(size=1501).astype("float32")
    for product in (a @ v, v[1:] @ a):
        expected = np.asarray(product)
        with bale.config(threads=1, isa="scalar"):
            assert_same(product, expected)
    np.testing.assert_allclose(a @ v, np.asarray(a, float) @ v, atol=1e-4)


def test_special_values_and_16_bit_floats(rng):
    a = np.array([[np.inf, 1], [np.nan, 2], [3, 4]])
    for b in (np.array([0.0, 1]), np.array([[0.0, -1], [1, 1]])):
        assert_equal(bale.asarray(a) @ b, a @ b)
    ones = bale.ones((3, 5000), ml_dtypes.bfloat16)
    assert_equal(ones @ ones.T, np.full((3, 3), 5000, ml_dtypes.bfloat16))


@pytest.mark.parametrize(
    "formula",
    [
        "np.tensordot(a, b, 2), np.tensordot(a, b, ([2, 1], [1, 0])), np.tensordot(a, v, 0)",
        "np.tensordot(a, v, 1), np.tensordot(v, b, (0, 1)), np.tensordot(a, a, 0)[1], a.dot(v)",
        "np.tensordot(a, a, ([0, 1, 2],) * 2), np.tensordot(a[:0], b), np.tensordot(a[0], v, 1)",
        "np.dot(a, b), np.dot(v, b), np.dot(v, v), np.dot(a, v[0]), np.inner(a, a), np.inner(v, a)",
        "np.vdot(a, a), np.vdot(a, a.T), np.vecdot(a, v), np.linalg.vecdot(a, a, axis=-2)",
        "np.outer(a, v), np.linalg.outer(v, v), [1, 2, 3] @ b, np.linalg.matmul(a, b[0])",
        "np.cross(a, v), np.cross(a, b[0, :, 0], axisc=0), np.linalg.cross(b, b[::-1], axis=1)",
        "np.diagonal(a), a.diagonal(1, 2, 0), np.linalg.diagonal(b, offset=-1), a.diagonal(9)",
        "np.trace(a), a.trace(-1, 1, 2), np.linalg.trace(b, dtype='c16'), np.trace(a[0], 7)",
    ],
)
@pytest.mark.parametrize("dtype", ["int8", "float32", "complex128"])
def test_the_other_products(rng, formula, dtype):
    shapes = {"a": (4, 5, 3), "b": (5, 3, 2), "v": (3,)}
    arrays = {name: exact(rng, shape, dtype) for name, shape in shapes.items()}
    found = eval(formula, {"np": np, **{name: bale.asarray(x) for name, x in arrays.items()}})
    for actual, expected in zip(found, eval(formula, {"np": np, **arrays}), strict=True):
        assert isinstance(actual, bale.Array)
        assert_equal(actual, expected)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a @ a", "lengths 3 and 2"),
        ("a @ 2", "0-d"),
        ("stack([a, a]) @ stack([a.T, a.T, a.T])", "broadcast"),
        ("matmul(a, a.T, left='upper')", "must be square"),
        ("matmul(a, a.T, right='banded')", "symmetric_upper"),
        ("tensordot(a, a, ([0], [0, 1]))", "as many axes"),
        ("cross(a.T, a.T)", "3 elements"),
        ("diagonal(a, 0, 1, 1)", "must differ"),
        ("linalg.outer(a, a)", "1-D"),
    ],
)
def test_mistakes_are_named(text, words):
    with pytest.raises(ValueError, match=words):
        bale.evaluate(text, a=np.ones((2, 3)))
    assert outcome(bale.matmul, *[np.zeros((2, 2), "m8[s]")] * 2) is TypeError


def test_multiplying_in_place(rng):
    a = exact(rng, (5, 5), "float64")
    x = alias = bale.asarray(a)
    x @= x
    assert_equal(alias, a @ a)


def test_advised_chunks_need_no_copy_of_an_operand():
    with bale.config(memory="64MB"):
        a, b = (
            bale.zeros((8000, 8000), "float32", **storage)
            for storage in bale.linalg.advise(8000, 8000, 8000, "float32")
        )
        a[0, 0] = b[0, 0] = 1
        assert "rearrange" not in str((a @ b).explain())
        assert bale.linalg.advise(10**6, 1000, 1)[0]["blocks"][1] == 1000


def test_the_program_multiplies_and_solves(tmp_path):
    np.save(tmp_path / "a.npy", np.array([[2.0, 1], [1, 3]]))
    done = run("eval", "round(linalg.solve(a, a @ [5, 7]))", f"a={tmp_path}/a.npy")
    assert (done.stderr, done.stdout.strip("[]\n").replace(",", " ").split()[1][0]) == ("", "7")


def test_blas_starts_no_threads_and_leaves_numpys_alone():
    script = """if True:
        import os, bale, numpy as np, threadpoolctl
        def state():
            threads = os.listdir("/proc/self/task")
            return threads, threadpoolctl.threadpool_info(), os.sched_getaffinity(0)
        a, before = np.ones((600, 600)), state()
        with bale.config(threads=1):
            assert float((bale.asarray(a) @ a).max()) == 600
            assert int(bale.linalg.matrix_rank(a)) == 1
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("form", ["int8", "uint8", "int4"])
@pytest.mark.parametrize("scales", [{}, {"axis": 0}, {"axis": 1, "symmetric": True}, {"group": 32}])
def test_quantized_operands_stand_for_their_values(rng, form, scales):
    q = bale.quantize(
        rng.normal(3, np.arange(1, 301), (200, 300)).astype("float32"), form, **scales
    )
    v = rng.normal(size=300).astype("float32")
    formula = "q @ v, v[:200] @ q, v @ q.T, q.T[::-2, 5:] @ v[:195], q @ v.astype(float), q @ q.T"
    found, expected = (eval(formula, {"q": x, "v": v}) for x in (q, np.asarray(q)))
    for actual, wanted in zip(found, expected, strict=True):
        assert (actual.shape, actual.dtype) == (wanted.shape, wanted.dtype)
        np.testing.assert_allclose(actual, wanted, 0, 1e-5 * abs(wanted).max())
