"""bale.fft against numpy.fft."""

import itertools

import bale
import numpy as np
import pytest
from support import succeed

ONE_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
SEVERAL = [f"{name}{end}" for name in ONE_AXIS[:4] for end in "2n"]


def sample(name, shape, dtype="float64"):
    rng = np.random.default_rng(0)
    values = (10 * rng.standard_normal(shape)).astype(dtype)
    if name.startswith(("rfft", "ihfft")):
        return values
    return values + 1j * (10 * rng.standard_normal(shape)).astype(dtype)


def assert_close(result, expected):
    assert isinstance(result, bale.Array)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    tolerance = 20 * np.finfo(expected.dtype).eps * np.abs(expected).max(initial=0)
    np.testing.assert_allclose(np.asarray(result), expected, rtol=0, atol=tolerance)


def compare(name, values, storage=None, **keywords):
    function = getattr(np.fft, name)
    result = function(bale.asarray(values, **storage or {}), **keywords)
    assert_close(result, function(values, **keywords))


def test_it_has_all_of_numpys_names():
    assert sorted(bale.fft.__all__) == sorted(np.fft.__all__)


@pytest.mark.parametrize("name", ONE_AXIS)
def test_one_axis_with_any_length_and_norm(name):
    norms = itertools.cycle([None, "ortho", "forward", "backward", "ortho"])
    for dtype, axis in itertools.product(["float32", "float64"], range(3)):
        values = sample(name, (9, 14, 11), dtype)
        for n in (None, 1, 2, 5, 26, 211):
            compare(name, values, {"chunks": (4, 5, 6)}, n=n, axis=axis, norm=next(norms))


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32", "float64"])
def test_real_dtypes_give_numpys_dtypes(name, dtype):
    compare(name, np.abs(sample("rfft", (3, 10))).astype(dtype), n=16)  # NumPy rounds 1 / n


@pytest.mark.parametrize("name", SEVERAL)
def test_several_axes(name):
    values = sample(name, (6, 7, 8))
    compare(name, values)
    compare(name, values, axes=(2, 0), norm="ortho")
    compare(name, values, axes=(1, -1, 0), s=(4, -1, 9), norm="forward")
    compare(name, values, axes=(1, 1), s=(8, 5))
    compare(name, values, axes=None)


@pytest.mark.parametrize("name", ONE_AXIS)
@pytest.mark.parametrize("n", [128 * 96, 105 * 121, 106 * 125, 125 * 126, 12007, 2 * 6007])
def test_axis_beyond_a_workers_memory(name, n):
    dtype, shape, axis = [("float64", (n,), 0), ("float32", (2, n - 9, 2), 1)][n % 3 == 0]
    with bale.config(memory="2MB"):
        compare(name, sample(name, shape, dtype), n=n, axis=axis)


def test_long_axis_with_a_large_prime_factor():
    with bale.config(memory="2MB"):
        for name in ("fft", "rfft", "irfft"):
            compare(name, sample(name, 16 * 2003), n=16 * 2003)


@pytest.mark.parametrize(("shape", "axis"), [((1000, 1000), 0), ((1_000_000,), 0)])
def test_it_stays_within_the_budget(tmp_path, shape, axis):
    values = sample("rfft", shape)
    bale.save(tmp_path / "x.bale", values)
    with bale.config(memory="4MB"):
        before = bale.memory_usage(restart=True).now
        bale.save(tmp_path / "y.npy", bale.fft.rfft(bale.open(tmp_path / "x.bale"), axis=axis))
        assert bale.memory_usage().peak - before <= 4_000_000
    assert_close(bale.open(tmp_path / "y.npy"), np.fft.rfft(values, axis=axis))


def test_parts_of_a_result_and_strided_inputs():
    values = sample("fft", (40, 60, 30))
    for source, axis in itertools.product([bale.wrap(values), bale.asarray(values)], range(3)):
        result = bale.fft.fft(source[::-2, 3:, ::3], axis=axis)
        expected = np.fft.fft(values[::-2, 3:, ::3], axis=axis)
        for key in (np.s_[3:17:2, ::-5, 4:], np.s_[7, :, 2], np.s_[:, 50:, ::4]):
            assert_close(result[key], expected[key])


def test_bits_depend_on_neither_instruction_set_nor_batch():
    values = bale.asarray(sample("fft", (11, 360), "float32"))
    usual = np.asarray(bale.fft.fft(values))
    with bale.config(isa="scalar"):
        assert np.array_equal(bale.fft.fft(values), usual)
    assert np.array_equal(bale.fft.fft(values[4]), usual[4])


def test_a_spectrum_is_reduced_without_being_stored():
    power = (abs(bale.fft.rfft(bale.asarray(sample("rfft", (500, 256))))) ** 2).mean(axis=0)
    assert power.explain().passes == 1


def test_a_negative_real_result_has_the_phase_pi():
    for name, impulse in itertools.product(["fft", "ifft"], [[-1.0, 0, 0, 0], [-1 + 0j, 0, 0, 0]]):
        assert (np.angle(np.asarray(getattr(bale.fft, name)(impulse))) == np.pi).all()


def test_empty_arrays_and_out():
    compare("rfft", np.zeros((0, 6)))
    assert_close(bale.fft.fft(bale.zeros((2, 0)), 3), np.zeros((2, 3), complex))
    out = bale.zeros(4, "complex128")
    assert bale.fft.fft([1, 2, 3, 4], out=out) is out
    assert_close(out, np.fft.fft([1, 2, 3, 4]))


def test_frequencies_and_shifts():
    for name, n in itertools.product(["fftfreq", "rfftfreq"], [1, 2, 9, 10]):
        assert np.array_equal(getattr(bale.fft, name)(n, 0.3), getattr(np.fft, name)(n, 0.3))
    values = np.arange(60).reshape(3, 4, 5)
    for shift, axes in itertools.product([np.fft.fftshift, np.fft.ifftshift], [None, -1, (0, 1)]):
        assert np.array_equal(shift(bale.asarray(values), axes), shift(values, axes))


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("fft.fft(x, 0)", ValueError, "positive length"),
        ("fft.fft(x, 2**60)", ValueError, "limit"),
        ("fft.irfft(x[:, :1])", ValueError, "positive length"),
        ("fft.fft(x, axis=2)", IndexError, "axis 2"),
        ("fft.fft(x[0, 0])", IndexError, "axis"),
        ("fft.fft2(x[0])", IndexError, "axis -2"),
        ("fft.fft(x, norm='unit')", ValueError, "ortho"),
        ("fft.rfft(x * 1j)", TypeError, "real numbers"),
        ("fft.fftn(x, [2], [0, 1])", ValueError, "1 lengths"),
        ("fft.fftfreq(0)", ValueError, "positive"),
    ],
)
def test_bad_calls_name_the_cause(text, error, words):
    with pytest.raises(error, match=words):
        bale.evaluate(text, x=bale.ones((3, 4)))


def test_the_command_line_has_it(tmp_path):
    values = sample("rfft", (4, 6))
    np.save(tmp_path / "x.npy", values)
    succeed("eval", "np.fft.rfft2(x)", f"x={tmp_path}/x.npy", "-o", tmp_path / "y.npy")
    assert_close(bale.open(tmp_path / "y.npy"), np.fft.rfft2(values))


def test_a_long_formula_is_computed_once():
    signal = bale.sin(bale.wrap(np.zeros(2**20)))
    first = str(bale.fft.fft(signal).explain()).partition("pass 2")[0]
    assert "rearrange (1024, 1024)" in first  # the signal, and not yet half of its spectrum


@pytest.mark.parametrize("axis", [0, 1])
def test_sums_of_a_spectrum_depend_on_neither_budget_nor_threads(axis):
    values = sample("rfft", (700, 900), "float32")
    for source in (bale.wrap(values), bale.asarray(values)):
        sums = set()
        for memory, threads in (("4MB", 1), ("12MB", 3), ("1GB", 2)):
            with bale.config(memory=memory, threads=threads):
                sums.add(np.asarray(abs(bale.fft.rfft(source, axis=axis)).sum(0)).tobytes())
        assert len(sums) == 1
