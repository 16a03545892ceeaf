"""The compiler gives the interpreter's bits, and is loaded only where it is wanted."""

import itertools
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import bale
import numpy as np
import pytest
from bale._core import functions
from support import DTYPES, ISAS, PROGRAM, assert_same, outcome, run, special_values

ARITY = {name: arity for name, arity in functions() if getattr(np, name).__name__ == name}


def on_both(*arrays):
    """Each engine's values. Eight arrays at a time share a program, and so a compilation."""
    results = []
    for engine in ("interpreter", "compiler"):
        with bale.config(engine=engine):
            results.append(bale.compute(*arrays, codec="none"))
    return zip(*results, strict=True)


def python(code, **variables):
    command = [sys.executable, "-c", code]
    environment = {**os.environ, "BALE_ENGINE": "", **variables}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_operation_and_conversion_on_special_values(dtype, isa):
    x, y = (bale.wrap(grid) for grid in np.meshgrid(*[special_values(dtype)] * 2))
    results = {other: x.astype(other) for other in DTYPES if other != dtype}
    for name, arity in ARITY.items():
        operands = [y, x, y][-arity:]
        if not isinstance(outcome(getattr(bale, name), *operands), type):
            results[name] = getattr(bale, name)(*operands)
    with bale.config(isa=isa):
        for name, (expected, actual) in zip(results, on_both(*results.values()), strict=True):
            try:
                assert_same(actual, expected)
            except AssertionError as error:
                raise AssertionError(name) from error


@pytest.mark.parametrize("size", [1, 63, 129, 1024, 1025, 70_001])
def test_stages_of_maths_and_of_other_types(size, rng):
    values = {"x": rng.normal(size=size), "k": rng.integers(-99, 99, size, "int8")}
    operands = {name: bale.asarray(x) for name, x in values.items()}
    texts = [
        "exp(-sin(x * 2 + 1) ** 2) * cos(k) + log(abs(x) + k % 7 + 1) / x",
        "where((x > 0) & (tanh(x) < 0.5), k // 3, k << 2) + (x < k)",
        "abs((x + 1j * k) * (x - 2j)) + (x.astype('float16') * 3 + 1).astype('float32') * 2",
    ]
    pairs = on_both(*(bale.evaluate(text, **operands) for text in texts))
    for text, (expected, actual) in zip(texts, pairs, strict=True):
        assert_same(actual, expected)
        np.testing.assert_allclose(actual, eval(text, vars(np) | values), 1e-2, 1e-2)


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_maths_at_the_edge_of_overflow(dtype, isa, rng):
    edge = np.log(np.finfo(dtype).max, dtype=float)
    near = np.concatenate([edge - np.logspace(-15, 0, 500), edge + rng.uniform(0, 0.7, 100)])
    x = bale.wrap(rng.permutation(np.append(near, rng.normal(size=20_000))).astype(dtype))
    results = [bale.exp(x) / 2, bale.cosh(x) - (x > 0), bale.sinh(-x) * x, np.e**x - 1]
    with bale.config(isa=isa):
        for expected, actual in on_both(*results, bale.arcsinh(results[0])):
            assert_same(actual, expected)


def test_a_bool_and_a_byte_can_be_the_same_value():
    flags = bale.wrap(np.array([0, 1, 2, 255], "uint8").view("bool"))
    with bale.config(engine="compiler"):
        assert (~flags | (flags & False)).tolist() == [True, False, False, False]
        assert (flags + flags.astype("int8") * 3).tolist() == [0, 4, 4, 4]
        assert ((flags & True).view("uint8") + 1).tolist() == [1, 2, 2, 2]


def test_a_kernel_fails_through_compiled_code():
    k = bale.arange(5000)
    with bale.config(engine="compiler"), pytest.raises(ValueError, match="negative integer powers"):
        ((k + 1) ** (4990 - k) * 2).compute()


def test_numbers_are_not_compiled_in_and_long_programs_still_run():
    x = np.arange(100.0)
    with bale.config(engine="compiler"):
        for k in (2, 3):
            assert_same(bale.asarray(x) * k + 0.5, x * k + 0.5)
        a = bale.asarray(x)
        for _ in range(3000):
            a = a + 1
        assert_same(a, x + 3000)


def test_threads_compile_more_programs_than_the_cache_holds():
    x = np.arange(1.0, 70.0)
    a = bale.asarray(x)

    def check(signs):
        text = "x" + "".join(f" {sign} x" for sign in signs)
        assert_same(bale.evaluate(text, x=a), eval(text, {"x": x}))

    choices = [*itertools.product("+-*", repeat=5), *itertools.product("+-*", repeat=3)]
    with bale.config(engine="compiler"), ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(check, choices + choices[:9]))) > 256


POLYNOMIAL = """
import bale
def loaded():
    return "libLLVM" in open("/proc/self/maps").read()
def polynomial(size):
    x = y = bale.arange(size) / size
    for k in range(20):
        y = y * x + k
    return float(y.sum())
"""


def test_auto_compiles_large_work_at_once_and_small_work_that_keeps_coming():
    large = "print(polynomial(10**5) > 0, loaded(), polynomial(10**8) > 0, loaded())"
    assert python(POLYNOMIAL + large, BALE_THREADS="1") == ["True", "False", "True", "True"]
    small = """
first = polynomial(10**5)
with bale.config(memory="100MB"):
    print(all(polynomial(10**5) == first for _ in range(400)), loaded())
print(all(polynomial(10**5) == first for _ in range(400)), loaded())
"""
    assert python(POLYNOMIAL + small) == ["True", "False", "True", "True"]


def test_a_forked_child_compiles():
    code = """
import os
polynomial(10)
if os.fork() == 0:
    os._exit(int((bale.arange(3) * 2 - 1).sum()))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert python(POLYNOMIAL + code, BALE_ENGINE="compiler") == ["3"]


def test_without_the_plugin_only_the_compiler_is_missing(tmp_path):
    alone = shutil.copy(PROGRAM, tmp_path)
    text = "sum((((arange(50000000) * 3 + 1) * 5 + 2) * 7 + 3) * 11 & 1)"
    (tmp_path / "f.ll").write_text("define float @f(float %x) { ret float %x }")

    def call(*options):
        command = [alone, "eval", text, "--threads", "1", *options]
        environment = {**os.environ, "BALE_ENGINE": "", "BALE_ISA": "scalar"}
        return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)

    assert call().stdout == run("eval", text, "--engine", "compiler").stdout == "25000000\n"
    for options in (["--engine", "compiler"], ["--library", f"a={tmp_path}/f.ll"]):
        refused = call(*options)
        assert refused.returncode == 1
        assert "apt-get install llvm" in refused.stderr


def test_an_unknown_engine_is_refused():
    with pytest.raises(ValueError, match="choose from auto, interpreter, compiler"):
        bale.config(engine="jit")
    assert run("eval", "1", "--engine", "jit").returncode == 2


@pytest.mark.parametrize(
    "order", ["bale compiler numba", "bale numba compiler", "numba bale compiler"]
)
def test_bale_its_compiler_and_numba_share_a_process(order):
    steps = {
        "bale": "import bale",
        "compiler": "bale.config(engine='compiler'); print(int((bale.arange(4) * 2).sum()))",
        "numba": "import numba; print(numba.njit(lambda x: x * 4)(3))",
    }
    last = "print(int((bale.udf(lambda x: x * x)(bale.arange(3) + 1) - 1).sum()) + 1)"
    assert python("\n".join([*map(steps.get, order.split()), last])) == ["12"] * 3
