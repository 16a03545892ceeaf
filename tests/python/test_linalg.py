import bale
import numpy as np
import pytest
from bale import linalg
from hypothesis import given, settings
from hypothesis import strategies as st
from support import budgets, layouts, seeds

dtypes = st.sampled_from(["int16", "float32", "float64", "complex64", "complex128"])
sides = st.sampled_from([0, 1, 2, 3, 5, 12, 40])
stacks = st.sampled_from([(), (), (0,), (3,), (2, 1), (40,)])
few = settings(max_examples=max(settings.default.max_examples // 5, 1))


def normal(rng, shape, dtype="float64"):
    real, imaginary = rng.normal(0, 30 if dtype == "int16" else 1, (2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def assert_near(actual, expected, tolerance=None):
    """Relative to the largest element."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    tolerance = tolerance or (2e-5 if expected.dtype in ("float32", "complex64") else 1e-9)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(np.asarray(actual), expected, 0, tolerance * scale)


def compare(formula, **arrays):
    """NumPy's functions hand bale's arrays to bale."""
    formula = formula if formula[0] == "[" else f"[{formula}]"
    found = eval(formula, {"np": np, **vars(np.linalg), **arrays})
    plain = {name: np.asarray(x) for name, x in arrays.items()}
    for actual, expected in zip(
        found, eval(formula, {"np": np, **vars(np.linalg), **plain}), strict=True
    ):
        assert isinstance(actual, bale.Array)
        assert_near(actual, expected)


def stored(data, values):
    return bale.asarray(values, **data.draw(layouts(values.shape)))


@few
@given(st.data(), seeds, stacks, sides, sides, dtypes, budgets)
def test_square_matrices_give_numpys_results(data, rng, stack, n, k, dtype, memory):
    a = normal(rng, (*stack, n, n), dtype) + np.eye(n, dtype=dtype)
    positive = a.astype(np.result_type(a, "f4")) @ a.conj().mT + np.eye(n, dtype=dtype)
    positive = positive + np.triu(np.ones((n, n), dtype), 1)  # the halves differ
    arrays = {"a": a, "p": positive, "b": normal(rng, (n, k), dtype), "v": normal(rng, (n,))}
    arrays = {name: stored(data, x) for name, x in arrays.items()}
    with bale.config(memory=memory):
        compare("solve(a, b), solve(a, v), inv(a), det(a / 30), *slogdet(a)", **arrays)
        compare("cholesky(p), cholesky(p.mT, upper=True), eigvalsh(p), eigh(p, 'U')[0]", **arrays)
        compare("matrix_power(a, 0), matrix_power(a, 5), matrix_power(a, -2)", **arrays)
        w, v = map(np.asarray, linalg.eigh(arrays["p"]))
        assert_near(np.tril(v * w[..., None, :] @ v.conj().mT), np.tril(positive))
        w, v = map(np.asarray, linalg.eig(arrays["a"]))
        assert_near(v * w[..., None, :], (a @ v).astype(v.dtype))
        assert_near(np.linalg.vector_norm(v, axis=-2) if n else w.real, np.ones_like(w.real))
        assert_near(np.sort(abs(linalg.eigvals(arrays["a"]))), np.sort(abs(np.linalg.eigvals(a))))


@few
@given(st.data(), seeds, stacks, sides, sides, dtypes, budgets)
def test_any_matrices_give_numpys_results(data, rng, stack, m, n, dtype, memory):
    values = normal(rng, (*stack, m, n), dtype)
    a = stored(data, values)
    with bale.config(memory=memory):
        compare("*qr(a), *qr(a, 'complete'), qr(a, 'r'), svdvals(a), svd(a)[1]", a=a)
        for full in (False, True):
            found, expected = linalg.svd(a, full), np.linalg.svd(values, full)
            assert [x.shape for x in found] == [x.shape for x in expected]
            u, s, vh = map(np.asarray, found)
            least = min(m, n)
            assert_near(
                u[..., :least] * s[..., None, :] @ vh[..., :least, :], values.astype(u.dtype)
            )
            for q in (u, vh.mT):
                assert_near(q.conj().mT @ q, np.eye(q.shape[-1], dtype=q.dtype) + 0 * (q.mT @ q))
        if values.size:
            compare("matrix_rank(a), matrix_rank(a, 2.5), matrix_rank(a, rtol=0.3)", a=a)
            compare("pinv(a / 1, rtol=None), pinv(a, 0.3), cond(a)", a=a)
            compare("[matrix_norm(a, ord=x) for x in ('fro', 'nuc', 1, -1, 2, -2, np.inf)]", a=a)
            compare("[vector_norm(a, axis=-1, ord=x) for x in (0, 1, 2, 3.5, -1, -np.inf)]", a=a)
            compare("norm(a), norm(a, 1, (-1, 0), True), norm(a, axis=0), vector_norm(a)", a=a)


@few
@given(seeds, sides, sides, st.sampled_from([(), (1,), (3,), (50,)]), dtypes, st.booleans())
def test_least_squares_are_numpys(rng, m, n, columns, dtype, deficient):
    a, b = normal(rng, (m + 1, n + 1), dtype), normal(rng, (m + 1, *columns), dtype)
    a[:, -1] = a[:, 0] if deficient else a[:, -1]
    compare("*lstsq(a, b, 1e-6)", a=bale.asarray(a), b=bale.asarray(b))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize("shape", [(150_003, 12), (12_000, 90), (2, 170_000, 5)])
def test_tall_matrices_beyond_the_budget(tmp_path, rng, shape, dtype):
    values = normal(rng, shape, dtype) * np.logspace(0, -5, shape[-1], dtype="float32")
    values[..., 3] = values[..., 1]
    values[..., :5000, :2] = 0
    a = bale.asarray(values, path=tmp_path / "a.b2nd")
    identity = np.broadcast_to(np.eye(shape[-1], dtype=dtype), (*shape[:-2], *shape[-1:] * 2))
    with bale.config(memory="8MB"):
        before = bale.memory_usage(restart=True).now
        (q, r), (u, s, vh), wide = linalg.qr(a), linalg.svd(a, False), linalg.svd(a.mT, False)
        assert_near(q.mT.conj() @ q, identity)
        assert bale.memory_usage().peak - before <= 8e6
        assert_near(q @ r, values)
        assert not np.tril(np.asarray(r), -1).any()
        assert_near(s, np.linalg.svdvals(values))
        assert_near(linalg.svdvals(a), np.asarray(s))
        assert_near(u.mT.conj() @ u, identity)
        assert_near(u * s[..., None, :] @ vh, values)
        assert_near(u[..., 4321:8765, 2:4], np.asarray(u)[..., 4321:8765, 2:4])
        assert_near(wide.U * wide.S[..., None, :] @ wide.Vh, values.mT)


@pytest.mark.parametrize("stack", [(), (2,)])
def test_a_right_side_beyond_the_budget_is_solved_in_parts(rng, stack):
    a, b = rng.random((*stack, 6, 6)) + 6 * np.eye(6), rng.random((6, 100_001))
    with bale.config(memory="8MB"):
        x = np.asarray(linalg.solve(a, b))
    np.testing.assert_allclose(x, np.linalg.solve(a, b), atol=1e-12, strict=True)


def test_regression_and_components_of_a_tall_formula(rng):
    x, weights = normal(rng, (200_000, 6)) * [1, 2, 3, 4, 5, 6] + 100, normal(rng, (6, 9))
    y = x @ weights + normal(rng, (200_000, 9))
    arrays = {"x": bale.asarray(x), "y": bale.asarray(y)}
    with bale.config(memory="8MB"):
        compare("*lstsq(x, y[:, 0]), *lstsq(x, y), svdvals(x - x.mean(0)), pinv(x) @ y", **arrays)
        low_rank = arrays["x"] @ weights
        q, r = linalg.qr(low_rank)
        assert_near(q[777:999] @ r, x[777:999] @ weights)


def test_results_that_would_overflow_on_the_way():
    assert float(linalg.det(np.diag([1e200, 1e200, 1e-300]))) == pytest.approx(1e100)
    assert float(linalg.slogdet(np.eye(400) * 10)[1]) == pytest.approx(400 * np.log(10))
    assert [float(x) for x in linalg.slogdet(np.ones((2, 2)))] == [0, -np.inf]
    assert float(linalg.norm(np.float32([3e30, 4e30]))) == pytest.approx(5e30)
    assert float(linalg.cond(np.zeros((2, 2)))) == np.inf


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("inv([[1, 2], [2, 4]])", linalg.LinAlgError, "singular"),
        ("solve(stack([eye(2), 0 * eye(2)]), [1, 1])", linalg.LinAlgError, r"singular at \(1,\)"),
        ("cholesky(-eye(3))", linalg.LinAlgError, "not positive definite"),
        ("svd([[1, nan]])", linalg.LinAlgError, "NaN"),
        ("eig([[inf]])", linalg.LinAlgError, "infinity"),
        ("det([[1, 2]])", linalg.LinAlgError, r"square matrix, but the shape is \(1, 2\)"),
        ("qr([1, 2])", linalg.LinAlgError, "must be a matrix"),
        ("solve(eye(2), [1, 2, 3])", ValueError, "has 2 rows"),
        ("lstsq(eye(2), [1, 2, 3])", linalg.LinAlgError, "as many rows"),
        ("qr(eye(2), 'raw')", ValueError, "reduced"),
        ("norm(eye(2), 3)", ValueError, "order of a matrix norm"),
        ("norm([1], 'fro')", ValueError, "is a number"),
        ("inv(eye(2000))", MemoryError, "2000 by 2000 matrix in memory"),
        ("svd(eye(2000), False)", MemoryError, "raise the budget"),
        ("svd(eye(100000, 3))", MemoryError, "full_matrices=False"),
    ],
)
def test_failures_are_named_where_they_are_written(capfd, text, error, words):
    with bale.config(memory="16MB"), pytest.raises(error, match=words):
        bale.evaluate(f"linalg.{text}")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("shape", [(500, 3, 3), (2, 80, 80), (2, 81, 80), (2, 50, 129), (2, 90, 7)])
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_both_forms_of_householders_method(rng, shape, dtype):
    compare("*qr(a), *qr(a, 'complete'), qr(a, 'r')", a=bale.asarray(normal(rng, shape, dtype)))


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_matrices_of_several_blocks(rng, dtype):
    a, b = normal(rng, (1030, 1030), dtype), normal(rng, (1030, 3), dtype)
    compare("[solve(a, b), *slogdet(a)]", a=bale.wrap(a), b=bale.wrap(b))
    positive = a + a.conj().T + 300 * np.eye(1030)
    lower = np.linalg.cholesky(positive)
    unread = np.where(np.tri(1030, dtype=bool), positive, np.nan)
    assert_near(linalg.cholesky(bale.wrap(unread)), lower)
    assert_near(linalg.cholesky(bale.wrap(unread.conj().T), upper=True), lower.conj().T)
    positive[700, 700] = a[:, 700] = 0
    with pytest.raises(linalg.LinAlgError, match="positive definite"):
        linalg.cholesky(bale.wrap(positive))
    with pytest.raises(linalg.LinAlgError, match="singular"):
        linalg.solve(bale.wrap(a), b)


def test_a_right_side_of_several_strips(rng):
    a = normal(rng, (800, 800), "complex128")
    assert_near(linalg.inv(bale.wrap(a)) @ a[:, -2:], np.eye(800, 2, -798, complex))


def with_spectrum(rng, shape, dtype):
    """Each singular value is 0.7 times the one before."""
    u, v = (
        np.linalg.qr(normal(rng, (side, 40), "complex128" if dtype[0] == "c" else "float64"))[0]
        for side in shape
    )
    return (u * 0.7 ** np.arange(40) @ v.conj().T).astype(dtype)


@pytest.mark.parametrize("shape", [(300, 50), (45, 400)])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128"])
def test_svd_compressed_gives_the_first_triplets(rng, shape, dtype):
    a = with_spectrum(rng, shape, dtype)
    exact_u, exact_s, exact_vh = np.linalg.svd(a, full_matrices=False)
    u, s, vh = linalg.svd_compressed(bale.asarray(a), 5, n_power_iter=2, seed=1)
    assert_near(s, exact_s[:5])
    assert_near(u * s @ vh, exact_u[:, :5] * exact_s[:5] @ exact_vh[:5])
    assert_near(u.conj().T @ u, np.eye(5, dtype=dtype))
    assert (np.asarray(vh).real.sum(axis=1) >= 0).all()
    again = linalg.svd_compressed(bale.asarray(a), 5, "QR", 2, seed=1)
    assert np.array_equal(again.U, u)


def test_svd_compressed_of_a_matrix_beyond_the_budget(rng, tmp_path):
    a = with_spectrum(rng, (1500, 2000), "float64")
    np.save(tmp_path / "a.npy", a)
    with bale.config(memory="8MB"):
        before = bale.memory_usage(restart=True).now
        s = linalg.svd_compressed(bale.open(tmp_path / "a.npy"), 3, seed=0).S
        assert bale.memory_usage().peak - before < 8_000_000
    assert_near(s, 0.7 ** np.arange(3), 1e-5)


def test_svd_compressed_of_odd_matrices():
    u, s, vh = linalg.svd_compressed([[3, 0], [0, 4], [0, 0]], 7)
    assert_near(s, [4.0, 3.0])
    assert (u.shape, vh.shape) == ((3, 2), (2, 2))
    for a, k, words in (([1], 1, "one matrix"), ([[1]], 0, "positive"), ([[np.nan]], 1, "NaN")):
        with pytest.raises(ValueError, match=words):
            linalg.svd_compressed(a, k)


def test_einsum_of_any_network_is_numpys():
    rng = np.random.default_rng(0)
    for _ in range(300):
        lengths = dict(
            zip("abcde", rng.choice([0, 1, 2, 4, 5], 5, p=[0.02, 0.08, 0.1, 0.4, 0.4]), strict=True)
        )
        terms = [
            "".join(rng.choice(list(lengths), rng.integers(4))) for _ in range(rng.integers(1, 6))
        ]
        result = "".join(
            x for x in rng.permutation(list(lengths)) if x in "".join(terms) and rng.random() < 0.5
        )
        dtype = rng.choice(["bool", "int8", "int64", "float64", "complex128"])
        shapes = [
            [1 if term.count(x) == 1 and rng.random() < 0.05 else lengths[x] for x in term]
            for term in terms
        ]
        operands = [rng.integers(0, 5, shape).astype(dtype) for shape in shapes]
        subscripts = f"{','.join(terms)}->{result}"
        found = np.asarray(np.einsum(subscripts, *map(bale.asarray, operands)))
        np.testing.assert_array_equal(
            found, np.einsum(subscripts, *operands), subscripts, strict=True
        )


def test_einsum_takes_the_cheap_order():
    a = bale.asarray(np.ones((300, 300)))
    for subscripts, operands, product in (
        ("ij,jk,kl->il", (a, a, a), a @ a @ a),
        ("ij,jk,kl->il", (a, a, a[:, :5]), a @ (a @ a[:, :5])),
        ("ij,kl,jk->il", (a[:5], a, a), a[:5] @ a @ a),
    ):
        assert str(np.einsum(subscripts, *operands).explain()) == str(product.explain())


def test_einsum_of_more_labels_than_an_array_has_axes():
    step = np.array([[1, 1], [1, 0]])
    subscripts = ",".join(chr(97 + i) + chr(98 + i) for i in range(25))
    assert_near(bale.einsum(subscripts, *[step] * 25), np.linalg.matrix_power(step, 25))
