import math
import pickle

import bale
import numpy as np
import pytest
from bale.random import Generator, default_rng, ks_test
from scipy import stats

ENGINES = ["philox", "mrg32k3a"]
SIZE = 100_000
SIGNIFICANCE = 1e-4  # the seeds are fixed, so a test that passes always does


def philox(counter, key):
    """Philox4x32-10 as its paper states it."""
    a, b, c, d = counter
    for i in range(10):
        k0, k1 = (key[0] + i * 0x9E3779B9) % 2**32, (key[1] + i * 0xBB67AE85) % 2**32
        left, right = divmod(a * 0xD2511F53, 2**32), divmod(c * 0xCD9E8D57, 2**32)
        a, b, c, d = right[0] ^ b ^ k0, right[1], left[0] ^ d ^ k1, left[1]
    return [a, b, c, d]


def test_philox_gives_the_published_values():
    assert default_rng(0).random_raw(4).tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert int(default_rng(20111115).random_raw(10_000)[-1]) == 1955073260  # C++'s std::philox4x32


def test_philox_counts_blocks_and_draws():
    pi = [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344], [0xA4093822, 0x299F31D0]
    assert philox(*pi) == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]
    first = 2**32 - 10
    words = Generator(7 << 32 | 5, draw=3 << 32 | 9).random_raw(2**40)[4 * first :][:80]
    expected = [philox([i % 2**32, i >> 32, 9, 3], [5, 7]) for i in range(first, first + 20)]
    assert words.reshape(20, 4).tolist() == expected


def test_mrg32k3a_gives_the_published_values():
    rng = default_rng([12345] * 6, engine="mrg32k3a")
    fractions = rng.random_raw(10_000_000) / 4294967088
    np.testing.assert_allclose(
        fractions[:3], [0.1270111220465771, 0.3185275653967945, 0.3091860155832701], rtol=1e-14
    )
    assert round(float(fractions.sum()), 2) == 5001090.95  # L'Ecuyer 1999
    second_stream = [3692455944, 1366884236, 2968912127, 335948734, 4161675175, 475798818]
    expected = default_rng(second_stream, engine="mrg32k3a").random_raw(9)
    assert rng.random_raw(9).tolist() == expected.tolist()


CONTINUOUS = [
    ("random", (), stats.uniform()),
    ("standard_normal", (), stats.norm()),
    ("uniform", (-3, 1e30), stats.uniform(-3, 1e30)),
    ("normal", (5, 0.25), stats.norm(5, 0.25)),
    ("exponential", (1e-20,), stats.expon(scale=1e-20)),
    ("lognormal", (1, 0.5), stats.lognorm(0.5, scale=math.e)),
    ("gamma", (2.5, 3), stats.gamma(2.5, scale=3)),
    ("beta", (2, 5), stats.beta(2, 5)),
]
EXTREME = [
    ("lognormal", (-100, 100), stats.lognorm(100, scale=math.exp(-100))),
    ("gamma", (0.02,), stats.gamma(0.02)),
    ("gamma", (0.999,), stats.gamma(0.999)),
    ("gamma", (1,), stats.gamma(1)),
    ("gamma", (1e5, 1e-300), stats.gamma(1e5, scale=1e-300)),
    ("gamma", (1e20,), stats.norm(1e20, 1e10)),
    ("beta", (0.5, 0.5), stats.beta(0.5, 0.5)),
    ("beta", (0.02, 1e6), stats.beta(0.02, 1e6)),
    ("beta", (1e4, 0.7), stats.beta(1e4, 0.7)),
    ("beta", (1e16, 1e16), stats.norm(0.5, math.sqrt(1 / 8e16))),
]
DISCRETE = [
    ("bernoulli", (0.001,), stats.bernoulli(0.001)),
    *[("poisson", (lam,), stats.poisson(lam)) for lam in (0.001, 3, 9.99, 10, 37.5, 1e9)],
    *[
        ("binomial", case, stats.binom(*case))
        for case in [(1, 0.3), (19, 0.5), (20, 0.5), (1000, 0.97), (10**12, 3e-12), (10**9, 0.4)]
    ],
    ("integers", (-3, 4), stats.randint(-3, 4)),
    ("integers", (3 * 2**40,), stats.randint(0, 3 * 2**40)),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("name", "parameters", "law", "dtype"),
    [(*case, dtype) for case in CONTINUOUS for dtype in ("float32", "float64")]
    + [(*case, "float64") for case in EXTREME],
)
def test_continuous_distribution_fits(engine, name, parameters, law, dtype):
    x = getattr(default_rng(11, engine), name)(*parameters, size=SIZE, dtype=dtype)
    assert x.dtype == dtype
    assert stats.kstest(np.asarray(x, float), law.cdf).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("name", "parameters", "law"), DISCRETE)
def test_discrete_distribution_fits(engine, name, parameters, law):
    x = np.asarray(getattr(default_rng(12, engine), name)(*parameters, size=2 * SIZE), np.int64)
    edges = np.unique(law.ppf([2e-4, 1e-3, *np.linspace(0.01, 0.99, 40), 0.999, 1 - 2e-4]))
    edges = edges[law.sf(edges) > 1e-5]
    expected = np.diff([0, *law.cdf(edges), 1]) * x.size
    found = np.bincount(np.searchsorted(edges, x), minlength=expected.size)
    assert stats.chisquare(found, expected).pvalue > SIGNIFICANCE


def test_huge_counts_keep_their_spread_and_their_last_digits():
    rng = default_rng(13)
    for x, mean, variance in [
        (rng.poisson(2.0**62, SIZE), 2**62, 2**62),
        (rng.binomial(2**62, 0.25, SIZE), 2**60, 3 * 2**58),
    ]:
        excess = np.asarray(x) - mean
        assert stats.kstest(excess / math.sqrt(variance), "norm").pvalue > SIGNIFICANCE
        assert stats.chisquare(np.bincount(excess % 16)).pvalue > SIGNIFICANCE


def test_degenerate_parameters_give_their_limits():
    rng = default_rng(14)
    for x, value in [
        (rng.gamma(0, size=99), 0),
        (rng.poisson(0, 99), 0),
        (rng.binomial(7, 1, 99), 7),
        (rng.binomial(0, 0.5, 99), 0),
        (rng.normal(3, 0, 99), 3),
        (rng.bernoulli(1, 99), True),
        (rng.lognormal(800, 1, 99), math.inf),
    ]:
        assert x.tolist() == [value] * 99
    ends = np.asarray(rng.beta(1e-310, 3e-310, SIZE))
    assert set(ends) == {0, 1}
    assert stats.binomtest(int(ends.sum()), SIZE, 0.25).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_normal_tails_and_neighbours(dtype):
    x = default_rng(15).standard_normal(20_000_000, dtype)
    for tail in (x > 4, x < -4):
        assert stats.binomtest(int(tail.sum()), x.size, stats.norm.sf(4)).pvalue > SIGNIFICANCE
    pairs = np.asarray(x[: 2 * SIZE], float).reshape(-1, 2)
    angles = np.arctan2(*pairs.T)
    assert stats.kstest(angles, stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > SIGNIFICANCE


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint8", "int32", "int64", "uint64"])
def test_integers_cover_the_whole_dtype(dtype):
    low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    x = np.asarray(default_rng(16).integers(low, high + 1, SIZE, dtype))
    assert x.dtype == dtype
    np.testing.assert_array_equal(default_rng(16).integers(low, high, SIZE, dtype, True), x)
    bits = np.unpackbits(x.view(np.uint8)).reshape(SIZE, -1) if dtype != "bool" else x
    assert np.all(abs(bits.mean(axis=0) - 0.5) < 0.008)


DRAWS = [
    *[(name, parameters, {}) for name, parameters, _ in CONTINUOUS],
    ("random", (), {"dtype": "float32"}),
    ("standard_normal", (), {"dtype": "float32"}),
    ("exponential", (), {"dtype": "float32"}),
    ("poisson", (12,), {}),
    ("binomial", (np.arange(67), np.linspace(0, 1, 41)[:, None]), {}),
    ("gamma", (np.linspace(0.1, 3, 67),), {}),
    ("integers", (1000,), {}),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("name", "parameters", "keywords"), DRAWS)
def test_an_element_depends_only_on_its_place(engine, name, parameters, keywords):
    x = getattr(default_rng(17, engine), name)(*parameters, size=(37, 41, 67), **keywords)
    whole = np.asarray(x)
    for key in [np.s_[3, 5, 7], np.s_[5:9, ::-1, 1::3], np.s_[..., 4], np.s_[::9, 2:, ::20]]:
        np.testing.assert_array_equal(x[key], whole[key])
    np.testing.assert_array_equal(x.T, whole.T)
    np.testing.assert_array_equal(x.compute(chunks=(9, 8, 7), blocks=(3, 4, 5)), whole)
    with bale.config(threads=1, isa="scalar", memory="8MB"):
        np.testing.assert_array_equal(x, whole)


def test_array_parameters_give_what_plain_ones_do():
    lams = [0.5, 4, 50, 1e6]
    x = np.asarray(default_rng(18).poisson(lams, (500, 4)))
    for i, lam in enumerate(lams):
        np.testing.assert_array_equal(x[:, i], default_rng(18).poisson(lam, (500, 4))[:, i])
    assert default_rng(18).normal([[0], [1]], [1, 2, 3]).shape == (2, 3)
    assert default_rng(18).beta(1, 1).shape == ()
    assert np.asarray(default_rng(18).gamma([], 1, (3, 0))).shape == (3, 0)


@pytest.mark.parametrize("engine", ENGINES)
def test_draws_and_seeds_are_independent(engine):
    rng = default_rng(1, engine)
    draws = [rng.random(SIZE), rng.random(SIZE), rng.normal(size=SIZE)]
    draws += [default_rng(seed, engine).random(SIZE) for seed in (0, 2, 3, 2**32 + 1)]
    correlations = np.corrcoef([np.asarray(x) for x in draws]) - np.eye(len(draws))
    assert abs(correlations).max() < 4.5 / math.sqrt(SIZE)
    assert pickle.loads(pickle.dumps(rng)).random(3).tolist() == rng.random(3).tolist()
    assert default_rng().random(3).tolist() != default_rng().random(3).tolist()


def test_a_huge_draw_is_lazy_and_takes_no_memory():
    x = default_rng(19).random(10**10)
    assert x.flags.lazy
    assert x.sum().explain().peak_memory < 4_000_000
    assert x[-3:].tolist() == default_rng(19).random((10**5, 10**5))[-1, -3:].tolist()


def test_a_draw_can_be_stored_assigned_to_and_written_in_an_expression(tmp_path):
    expected = np.asarray(default_rng(20).normal(1, 2, (30, 4)))
    default_rng(20).normal(1, 2, (30, 4), path=tmp_path / "x.b2nd")
    np.testing.assert_array_equal(bale.open(tmp_path / "x.b2nd"), expected)
    np.testing.assert_array_equal(bale.evaluate("random.normal(1, 2, (30, 4), seed=20)"), expected)
    assert float(bale.evaluate("random.max()", random=expected)) == expected.max()
    x = default_rng(20).random(5)
    before = x.tolist()
    x[0] = 7
    assert x.tolist() == [7, *before[1:]]


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("normal(0, -1)", ValueError, "'scale' must be finite and not negative"),
        ("normal(nan)", ValueError, "'loc' must be finite"),
        ("normal(1e300, dtype='float32')", OverflowError, "too large for float32"),
        ("normal([1, 2], size=3)", ValueError, "do not broadcast to"),
        ("uniform(2, 1)", ValueError, "less than 'low'"),
        ("uniform(-1e308, 1e308)", OverflowError, "too large"),
        ("gamma([1, -1])", ValueError, "'shape' must be"),
        ("beta(0, 1)", ValueError, "'a' must be finite and positive"),
        ("bernoulli(1.5)", ValueError, "from 0 to 1"),
        ("binomial(-1, 0.5)", ValueError, "'n' must be"),
        ("binomial(1.5, 0.5)", TypeError, "'n' must be an integer"),
        ("poisson(1e19)", ValueError, "'lam' must be"),
        ("integers(0)", ValueError, "no integer"),
        ("integers(257, dtype='uint8')", ValueError, "out of bounds for uint8"),
        ("integers(-1, 2**63 + 1)", ValueError, "out of bounds for int64"),
        ("random(-1)", ValueError, "negative"),
        ("random(3, 'int8')", TypeError, "float32 or float64"),
        ("random(seed=-1)", ValueError, "'seed' must be"),
        ("random(seed=1.5)", TypeError, "'seed' must be"),
        ("random(seed=1j)", TypeError, "'seed' must be"),
        ("random(seed=[1, 2])", ValueError, "one integer, or six"),
        ("random(seed=[0, 0, 0, 1, 1, 1], engine='mrg32k3a')", ValueError, "all 0"),
        ("random(engine='pcg')", ValueError, "philox"),
        ("ks_test([], [1])", ValueError, "empty"),
        ("ks_test(astype([1], 'M8[s]'), [1.5])", TypeError, "datetime64"),
        ("normal(astype([1], 'm8[s]'))", TypeError, "must be real"),
    ],
)
def test_bad_parameters_are_named(text, error, words):
    with pytest.raises(error, match=words):
        bale.evaluate(f"random.{text}")


@pytest.mark.parametrize(
    ("m", "n"),
    [
        (1, 1),
        (5, 9),
        (300, 300),
        (1000, 777),
        (3, 10_001),
        (100, 20_000),
        (900, 12_000),
        (30_000,) * 2,
    ],
)
@pytest.mark.parametrize("ties", [False, True])
def test_ks_test_agrees_with_scipy(m, n, ties):
    rng = np.random.default_rng(m + n)
    for shift in np.array([0, 0, 2, 4, 8, 20]) / math.sqrt(min(m, n)):
        x, y = rng.normal(size=m), rng.normal(shift, size=n)
        if ties:
            x, y = np.round(x * 3).astype(int), np.round(y * 3).astype(np.float32)
        expected = stats.ks_2samp(x, y.astype(float))
        found = ks_test(bale.asarray(x), y)
        assert found.statistic == pytest.approx(expected.statistic, abs=1e-15)
        assert found.pvalue == pytest.approx(expected.pvalue, rel=1e-6, abs=1e-300)


def test_ks_test_of_samples_beyond_the_budget_and_with_nans():
    rng = default_rng(21)
    x, y = rng.random((1000, 600)), rng.random(500_000)
    expected = stats.ks_2samp(np.asarray(x).ravel(), np.asarray(y))
    with bale.config(memory="4MB"):
        assert ks_test(x, y) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-6)
    assert ks_test([1, 2], [1, 2]) == (0, 1)
    assert np.isnan(ks_test([1, np.nan], [1, 2])).all()
