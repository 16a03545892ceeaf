"""Scalar functions from Python, C and LLVM code, and libraries of them."""

import ctypes
import gc
import json
import math
import runpy
import subprocess
import sys
import threading
import weakref

import bale
import numba
import numpy as np
import pytest
from support import ROOT, assert_same, assert_within_ulps, run

SOURCE = """
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
static double helper(double x) { return x > 0 ? sqrt(x) : -x; }
double root(double x) { return helper(x); }
float blend(float a, float b, float share) { return a * share + b; }
uint32_t mix(uint32_t x) { return (x ^ x >> 7) * 2654435761u; }
bool pick(bool which, int8_t a, uint16_t b) { return which ? a < 0 : b > 40000; }
int64_t fibonacci(int32_t n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
int16_t divide(int16_t a, int16_t b) { return (int16_t)((int32_t)a / b); }
double many(int8_t a, float b, uint8_t c, double d, int16_t e, float f, uint16_t g, double h,
            int32_t i, int64_t j, bool k, int64_t l) {
    return a + 2. * b + 3 * c + 4 * d + 5 * e + 6. * f + 7 * g + 8 * h +
           9 * i + 10 * j + 11 * k + 12 * l;
}
void fill(double *out) { *out = 1; }
"""
MANY = "i1 f4 u1 f8 i2 f4 u2 f8 i4 i8 ? i8".split()  # noqa: SIM905


def clang(target, source, *options):
    command = ["clang", "-ffp-contract=off", *options, "-x", "c", "-", "-o", target]
    subprocess.run(command, input=source, text=True, check=True)
    return target


@pytest.fixture(scope="module")
def bitcode(tmp_path_factory):
    return clang(tmp_path_factory.mktemp("code") / "f.bc", SOURCE, "-O2", "-c", "-emit-llvm")


@pytest.fixture(scope="module")
def library(bitcode):
    bale.register("lib", bitcode)
    yield
    bale.unregister("lib")


@pytest.fixture(params=["interpreter", "compiler"])
def _engine(request):
    with bale.config(engine=request.param):
        yield


@bale.udf
def clipped_root(x, low):
    if x < -1000:
        raise ArithmeticError("far too low", x)
    return math.sqrt(x) if x > low else low


@pytest.mark.usefixtures("_engine")
def test_a_python_function_takes_its_types_from_the_operands(rng):
    x = rng.uniform(0, 9, (300, 401))
    for values in (x, x.astype("float32"), x.astype("int32")):
        result = clipped_root(bale.asarray(values) + 1, 2.5) * 2
        assert result.flags.lazy
        assert_same(result, np.where(values + 1 > 2.5, np.sqrt(values + 1), 2.5) * 2)
    assert_same(clipped_root(x[:, :1], x[0]), np.where(x[:, :1] > x[0], np.sqrt(x[:, :1]), x[0]))
    assert float(clipped_root(16.0, 1.0)) == 4


@pytest.mark.usefixtures("_engine")
def test_an_exception_reaches_the_caller_with_its_arguments():
    x = np.zeros(500_000)
    x[333_333] = -2000
    with pytest.raises(ArithmeticError, match="far too low") as raised:
        float((clipped_root(bale.asarray(x) - 1, 0.0) + 1).sum())
    assert raised.value.args[1] == -2001


def test_signatures_complex_numbers_and_division_by_zero():
    ratio = bale.udf(lambda a, b: a / b, "float32(int16, int16)")
    assert ratio.signature == "float32(int16, int16)"
    assert_same(ratio(np.int8([1, -1, 3]), np.int16([0, 0, 2])), np.float32([np.inf, -np.inf, 1.5]))
    is_small = bale.udf(numba.njit(lambda z, flag: abs(z * z) < 2 and flag))
    assert is_small([1j, 2j, 1], [True, True, False]).tolist() == [True, False, False]


def test_what_numba_cannot_do_fails_where_it_is_written():
    with pytest.raises(numba.TypingError):
        bale.udf(lambda x: x.nonsense)(bale.ones(3))
    with pytest.raises(TypeError, match="one number"):
        bale.udf(lambda x: (x, x))(bale.ones(3))
    with pytest.raises(TypeError, match="float16; convert"):
        clipped_root(np.float16([1]), 1)
    with pytest.raises(TypeError, match="clipped_root: it takes 2 arguments, not 1"):
        clipped_root(bale.ones(3))
    with pytest.raises(TypeError, match="write float32 or float64"):
        bale.udf(signature="float(float)")(lambda x: x)
    with pytest.raises(TypeError, match="call it from a lambda"):
        bale.udf(math.sin)


def test_without_numba_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    monkeypatch.delitem(sys.modules, "bale._numba")
    with pytest.raises(ImportError, match=r"pip install 'bale\[numba\]'"):
        bale.udf(lambda x: x)


def test_a_compiled_function_runs_without_the_gil():
    """It can only end if another thread runs Python meanwhile."""
    libc, semaphores = ctypes.CDLL(None), (ctypes.c_int64 * 16)()
    started, may_end = (ctypes.addressof(semaphores) + at for at in (0, 64))
    post, wait = libc.sem_post, libc.sem_wait
    post.argtypes = wait.argtypes = [ctypes.c_size_t]
    for address in (started, may_end):
        libc.sem_init(ctypes.c_size_t(address), 0, 0)
    result = bale.udf(lambda x: x + post(started) + wait(may_end))(bale.asarray([7]))
    other = threading.Thread(target=lambda: (wait(started), post(may_end)))
    other.start()
    assert result.tolist() == [7]
    other.join()


@pytest.mark.usefixtures("_engine")
def test_c_function_pointers(tmp_path, rng):
    code = ctypes.CDLL(clang(tmp_path / "f.so", SOURCE, "-O1", "-shared", "-fPIC", "-lm"))
    x = rng.normal(size=3000)
    code.root.argtypes, code.root.restype = [ctypes.c_double], ctypes.c_double
    assert_same(bale.udf(code.root)(x) + 1, np.where(x > 0, np.sqrt(x), -x) + 1)
    address, y = ctypes.cast(code.blend, ctypes.c_void_p).value, x.astype("float32")
    assert_same(bale.udf(address, "f4(f4, f4, f4)")(y, y[::-1], 0.25), y * 0.25 + y[::-1])
    operands = [rng.integers(-99, 99, 3000).astype(dtype) for dtype in MANY]
    many = bale.udf(code.many, f"float64({', '.join(x.dtype.name for x in operands)})")
    assert_same(many(*operands), sum((i + 1.0) * x.astype(float) for i, x in enumerate(operands)))
    with pytest.raises(TypeError, match="signature of mix"):
        bale.udf(code.mix)


def test_a_result_keeps_its_function_and_then_lets_it_go():
    calls = []

    def note(x):
        calls.append(x)
        return -x

    pointer = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_int64)(note)
    result, alive = bale.udf(pointer)(bale.arange(5)), weakref.ref(note)
    del note, pointer
    gc.collect()
    assert (result - result.min()).tolist() == [4, 3, 2, 1, 0]
    assert calls == [0, 1, 2, 3, 4]
    del result
    gc.collect()
    assert alive() is None
    negate = bale.udf(numba.cfunc("int8(int8)")(lambda x: -x))
    gc.collect()
    assert negate(np.int8([1, 2])).tolist() == [-1, -2]


@pytest.mark.usefixtures("_engine", "library")
def test_a_library_of_bitcode(rng):
    assert {name: bale.lookup(name).signature for name in bale.registered()[:3]} == {
        "lib.blend": "float32(float32, float32, float32)",
        "lib.divide": "int16(int16, int16)",
        "lib.fibonacci": "int64(int32)",
    }
    assert bale.registered()[3:] == ["lib.many", "lib.mix", "lib.pick", "lib.root"]
    x, a, b = (
        rng.normal(size=(50, 301)),
        rng.integers(-99, 99, 301, "int8"),
        np.uint16([[9], [6e4]]),
    )
    expected = np.where(x * 2 > 0, np.sqrt(x * 2), -x * 2).max(axis=0) + 1
    assert_same(bale.evaluate("max(lib.root(x * 2), axis=0) + 1", x=x), expected)
    chosen = bale.evaluate("~lib.pick(x[0] > 0, a, b)", x=x, a=a, b=b)
    assert_same(chosen, ~np.where(x[0] > 0, a < 0, b > 40000))
    assert bale.evaluate("lib.fibonacci(n)", n=np.int32([1, 10, 20])).tolist() == [1, 55, 6765]
    # It never sees the zeros beyond the end of a run.
    assert bale.evaluate("lib.divide(100, k + 0) * 2", k=np.int16([3, -7])).tolist() == [66, -28]
    operands = [rng.integers(-99, 99, 200).astype(dtype) for dtype in MANY]
    expected = sum((i + 1.0) * x.astype(float) for i, x in enumerate(operands))
    assert_same(bale.lookup("lib.many")(*operands), expected)


@pytest.mark.usefixtures("library")
def test_functions_keep_the_rows_of_a_ragged_array():
    rows = bale.ragged.asarray([[4.0, 9.0], [], [-1.0]])
    assert bale.evaluate("lib.root(r)", r=rows).tolist() == [[2, 3], [], [1]]


@pytest.mark.usefixtures("library")
@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("1 + lib.root(x, x)", TypeError, "lib.root: it takes 1 argument, not 2 at column 5"),
        ("lib.blend(x, x, 1)", TypeError, r"argument 1 of float32\(.*cannot take float64"),
        ("lib.fibonacci(2.5)", TypeError, "cannot take float64"),
        ("lib.divide(1, 70000)", OverflowError, "int16"),
        ("lib.root(x=x)", TypeError, "no keywords"),
        ("lib.root(None)", TypeError, "argument 1 is missing"),
        ("lib.root('x')", TypeError, "cannot take U1"),
        ("lib.pick(x > 0, int8(x[:2]), 1)", ValueError, "broadcast"),
        ("lib.helper(x)", ValueError, "unknown function 'lib.helper' at column 1"),
        ("lib.fill(x)", ValueError, "unknown function 'lib.fill'"),
        ("other.root(x)", ValueError, "unknown name 'other'"),
    ],
)
def test_a_wrong_call_fails_where_it_is_written(text, error, words):
    with pytest.raises(error, match=words):
        bale.evaluate(text, x=np.ones(3))


@pytest.mark.usefixtures("library")
def test_an_operand_may_have_the_name_of_a_library():
    assert float(bale.evaluate("lib.root(lib.sum() + lib.size)", lib=[3.0, 4.0])) == 3


def test_registering_replaces_and_old_results_keep_their_function(bitcode):
    bale.register("mine.f", clipped_root)
    bale.register("mine2.root", bitcode)
    formula = bale.prepare("mine.f(x, 0.0)")
    old = formula(x=[4.0])
    bale.register("mine.f", "define double @f(double %x, double %y) { ret double %y }")
    new = formula(x=[4.0])
    bale.unregister("mine")
    assert (old.tolist(), new.tolist()) == ([2], [0])
    assert [name for name in bale.registered() if "mine" in name] == ["mine2.root"]
    bale.unregister("mine2.root")
    with pytest.raises(ValueError, match="unknown function 'mine.f'"):
        formula(x=[4.0])
    for missing in (bale.lookup, bale.unregister):
        with pytest.raises(KeyError, match="mine.f"):
            missing("mine.f")
    for name in ("f", "a.b.c", "1a.b", "a.", "np.sqrt", "a." + "b" * 61):
        with pytest.raises(ValueError, match="not a name|already use"):
            bale.register(name, clipped_root)


def test_a_signature_is_checked_against_the_code_and_gives_the_sign(bitcode):
    x = np.uint32([1, 2**31, 2**32 - 1])
    mix = bale.udf(bitcode, "uint32(uint32)", name="mix")
    assert_same(mix(x), (x ^ x >> 7) * np.uint32(2654435761))
    with pytest.raises(TypeError, match=r"is int16\(int16, int16\) in the code, and not"):
        bale.udf(bitcode, "int16(int16, uint16)", name="divide")
    with pytest.raises(TypeError, match="write float32 or float64"):
        bale.udf(bitcode, "float(float)", name="root")
    for wrong in ("f8", "f8()", "f8(f8", "f8(f8,)", "f8(f8) x", f"f8({'f8,' * 12}f8)"):
        with pytest.raises(ValueError, match="not a signature"):
            bale.udf(bitcode, wrong, name="root")


@pytest.mark.parametrize("options", [["-O0", "-g", "-c"], ["-Os", "-S"]])
def test_other_output_of_clang_and_text_as_windows_saves_it(tmp_path, options):
    code = clang(tmp_path / "code", SOURCE, "-emit-llvm", *options).read_bytes()
    if "-S" in options:
        code = b"\xef\xbb\xbf" + code.replace(b"\n", b"\r\n")
    assert bale.udf(code, name="root")([-2, 9]).tolist() == [2, 3]


@pytest.mark.parametrize("options", [[], ["-fno-math-errno"]])
def test_maths_in_bitcode_does_not_depend_on_the_place_in_a_run(tmp_path, options, rng):
    source = """#include <math.h>
    double wide(double x) { return x > 1 ? exp(x) : pow(x, 1.7); }
    float narrow(float x) { return logf(x); }
    float mixed(double x) { return sinf((float)x); }
    double serial(double x) { do x = log(x); while (x > 0.5); return x; }"""
    bale.register("m", clang(tmp_path / "m.bc", source, "-O2", "-c", "-emit-llvm", *options))
    x = rng.uniform(1e-3, 3, 1200)
    serial = [math.log(v) if math.log(v) <= 0.5 else math.log(math.log(v)) for v in x]
    for name, values, expected in [
        ("wide", x, np.where(x > 1, np.exp(x), x**1.7)),
        ("narrow", x.astype("float32"), np.log(x.astype("float32"), dtype=float).astype("float32")),
        ("mixed", x, np.sin(x.astype("float32"), dtype=float).astype("float32")),
        ("serial", x, np.array(serial)),
    ]:
        function = bale.lookup(f"m.{name}")
        assert_within_ulps(function(values), expected, 2)
        for length in (1, 13):
            pieces = bale.asarray(values, blocks=length)
            assert_same(function(pieces), function(values))
    bale.unregister("m")


BODY = "define i32 @f(i32 %x) {{\n{}\n}}\n".format
SAME = BODY("ret i32 %x")


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (SOURCE, "no bitcode or IR.*-emit-llvm"),
        (b"", "exports nothing"),
        (b"\x7fELF\2\1", "machine code"),
        (b"BC\xc0\xde" + bytes(60), "no bitcode or IR"),
        (BODY("%a = add i32 %b, 1\n%b = add i32 %a, 1\nret i32 %b"), "verifier.*dominate"),
        (BODY("%a = call i32 @absent()\nret i32 %a") + "declare i32 @absent()", "absent"),
        ('target triple = "wasm32-unknown-unknown"\n' + SAME, "code is for wasm32"),
        ("@v = thread_local global i32 0\n" + SAME, "thread-local"),
        (BODY('call void asm sideeffect "nonsense", ""()\nret i32 %x'), "nonsense"),
        (
            'define void @g() "target-features"="+sse2,+xop,+avx512fp16,+tbm" { ret void }\n'
            "declare i32 @llvm.x86.tbm.bextri.u32(i32, i32)\n" + SAME,
            "CPU with",
        ),
        (SAME + SAME.replace("@f", "@g"), "name one of f, g"),
    ],
    ids=range(11),
)
def test_code_that_cannot_run_is_refused_quietly(code, words, capfd):
    with pytest.raises(ValueError, match=words):
        bale.udf(code)
    assert capfd.readouterr() == ("", "")
    assert bale.udf(SAME)(np.int32([5])).tolist() == [5]


def test_a_name_that_the_code_lacks(bitcode):
    with pytest.raises(ValueError, match="no function 'rot'; it has root, blend"):
        bale.udf(bitcode, name="rot")
    with pytest.raises(TypeError, match="fill is not a scalar function"):
        bale.udf(bitcode, name="fill")
    with pytest.raises(ValueError, match="no bitcode or IR"):
        bale.udf(bitcode.read_bytes()[:1000])


def test_the_example_library_on_the_command_line(tmp_path):
    source = (ROOT / "examples/library/weather.c").read_text()
    code = clang(tmp_path / "weather.bc", source, "-O2", "-c", "-emit-llvm")
    u, v = (ROOT / "examples/data" / name for name in ("u.npy", "v.npy"))
    speed = np.hypot(np.load(u), np.load(v))
    limits = np.float32([0.3, 1.6, 3.4, 5.5, 8, 10.8, 13.9, 17.2, 20.8, 24.5, 28.5, 32.7])
    text = "bincount(weather.beaufort(hypot(u, v)).ravel())"
    done = run("eval", text, f"u={u}", f"v={v}", "--library", f"weather={code}", "--json")
    expected = np.bincount(np.digitize(speed, limits).ravel())
    assert json.loads(done.stdout)["values"] == expected.tolist()

    text = "round(a.wind_chill(-20, 30 / 3.6)) + b.beaufort(0)"
    assert float(run("eval", text, f"--library=a={code}", "--library", f"b={code}").stdout) == -33
    for option, status, words in [
        ("weather", 2, "NAME=FILE"),
        (f"a={tmp_path}/none.bc", 1, "none.bc: No such file"),
        (f"a={tmp_path}", 1, "Is a directory"),
        (f"a={u}", 1, "library a: this is no bitcode"),
        (f"a-b={code}", 1, "not a name"),
    ]:
        refused = run("eval", "1", "--library", option)
        assert (refused.returncode, refused.stdout) == (status, "")
        assert words in refused.stderr


def test_the_example_in_python(capsys):
    example = runpy.run_path(ROOT / "examples/mandelbrot.py")
    assert abs(float(capsys.readouterr().out.split()[-1]) - 1.5066) < 0.03  # the set's known area
    c = np.asarray(example["x"])[::20] + 1j * np.asarray(example["y"])[::20]
    z, steps = np.zeros_like(c), np.zeros(c.shape, "uint16")
    for _ in range(30):
        steps += abs(z) <= 2
        z = np.where(abs(z) <= 2, z * z + c, z)
    assert_same(bale.minimum(example["escape"][::20, ::20], 30), steps)


def test_a_stack_of_groups_keeps_each_ones_function():
    def double(x):
        return 2 * x

    def triple(x):
        return 3 * x

    def blend(p, q, r, s, t):
        return p + q * r - s * t

    values = np.arange(48.0).reshape(12, 4)
    array = bale.asarray(values)
    udfs = {function: bale.udf(function) for function in (double, triple, blend)}
    for functions, count in [([double] * 3, 1), ([double, triple, double], 1), ([blend] * 3, 5)]:
        parts = [udfs[f](*[array[i::3]] * count).sum(0) for i, f in enumerate(functions)]
        expected = [f(*[values[i::3]] * count).sum(0) for i, f in enumerate(functions)]
        assert_same(bale.stack(parts), np.stack(expected))
