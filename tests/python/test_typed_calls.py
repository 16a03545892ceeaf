"""Each typed C function, with each of its options, gives what the same call does in Python."""

import ctypes
import itertools
import subprocess
import sys
from pathlib import Path

import bale
import numpy as np
import pytest
import xarray as xr
from bale._array import call
from support import ROOT

sys.path.append(str(ROOT))
from scripts.typed_calls import lexicon, model

BUILD = Path(bale.__file__).parents[2]
LIBRARY = BUILD / "lib/libbale.so"
C = ctypes.CDLL(str(LIBRARY))
C.bale_dtype_of.restype = ctypes.c_void_p
C.bale_dtype_spelling.restype = ctypes.c_char_p

SQUARE = np.array([[5.0, 1, 2], [1, 4, 0], [2, 0, 6]])
WHOLE = np.array([0, 1, 2])
ARRAYS = [SQUARE, WHOLE, np.array(1), WHOLE + 0.5, WHOLE > 0, np.array([0, 1, 2, 3])]
ARRAYS += [np.array([[0, 1], [0, 2]]), np.array([[0], [1]]), SQUARE.astype("i1"), SQUARE[None]]
ARRAYS += [
    np.array(["ab", "ba"]),
    np.array([b"ab"]),
    WHOLE.view("M8[s]"),
    WHOLE.view([("a", "i8")]),
]
WORDS = "a add ij->j stable ortho csr int8 utf-8 fro sturges linear even mean".split()  # noqa: SIM905
SAMPLES = {
    "array": ARRAYS,
    "dtype": ["float32", "int64"],
    "text": WORDS,
    "bool": [True, False],
    "axis": [0, 1],
    "integer": [2, 1, 0, 9],
    "double": [0.5, 2.0],
    "integers": [[1], [0, 1], [3, 3], [2], [0], [3]],
    "doubles": [[0.25, 1.0], [0.5]],
    "texts": [["nearest", "wrap"], ["nearest"]],
    "arrays": [[SQUARE, SQUARE], [WHOLE, WHOLE], [WHOLE > 0, WHOLE > 1], [WHOLE] * 3, [SQUARE], []],
}
SAMPLES["spread"] = SAMPLES["arrays"]

# These take or give other kinds of array, or need a second option. test_typed.c has most.
UNCALLED = {"part", "ragged_array", "row_lengths", "sparse_coords", "to_dense"}
UNCALLED |= {"pad end_values", "pad reflect_type", "pad stat_length", "sparse_from_parts format"}


class Results(ctypes.Structure):
    _fields_ = [
        ("arrays", ctypes.POINTER(ctypes.c_void_p)),
        ("count", ctypes.c_int64),
        ("several", ctypes.c_bool),
        ("reserved", ctypes.c_uint64 * 2),
    ]


class Caller:
    """Translates for the typed functions, and keeps what it hands them alive."""

    def __init__(self):
        self.error, self.kept, self.handles = ctypes.create_string_buffer(1024), [], []
        self.context = self.made(C.bale_context_new, None)

    def check(self, status):
        assert status == 0, self.error.raw[8:].partition(b"\0")[0]

    def made(self, function, *arguments):
        output = ctypes.c_void_p()
        self.check(function(ctypes.byref(output), *arguments, self.error))
        return output

    def dtype(self, dtype):
        spelling = str(dtype.descr) if dtype.names else dtype.str
        return self.made(C.bale_parse_dtype, spelling.encode())

    def array(self, x):
        x = x.copy()
        data = ctypes.c_void_p(x.ctypes.data)
        self.kept.append(x)
        arguments = self.context, data, self.dtype(x.dtype), x.ndim, x.ctypes.shape, None
        self.handles.append(self.made(C.bale_wrap, *arguments))
        return self.handles[-1]

    def convert(self, kind, value):
        struct = model.TYPES[kind][1]
        if kind == "array":
            return self.array(value)
        if kind == "dtype":
            return self.dtype(np.dtype(value))
        if kind.startswith("optional"):
            return struct(True, value)
        if not isinstance(value, list):
            return struct(value.encode() if kind == "text" else value)
        item = "array" if kind == "spread" else kind[:-1]
        items = [self.convert(item, each) for each in value]
        self.kept.append((model.TYPES[item][1] * len(items))(*items))
        return struct(ctypes.addressof(self.kept[-1]), len(items))

    def read(self, handle):
        handle = ctypes.c_void_p(handle)
        self.handles.append(handle)
        shape = (ctypes.c_int64 * C.bale_ndim(handle))()
        C.bale_shape(shape, handle)
        spelling = C.bale_dtype_spelling(ctypes.c_void_p(C.bale_dtype_of(handle))).decode()
        values = np.empty(tuple(shape), bale._spelling.from_dtype(spelling))
        data, size = ctypes.c_void_p(values.ctypes.data), ctypes.c_size_t(values.nbytes)
        self.check(C.bale_read(data, size, handle, None, None, self.error))
        return values

    def call(self, function, leading, options):
        outputs = [ctypes.c_void_p() for _ in function.outputs] or [Results()]
        arguments = [*map(ctypes.byref, outputs), *[self.context] * function.takes_context]
        arguments += [self.convert(each.kind, value) for each, value in leading]
        if options:
            fields = [(each.spelling, model.TYPES[each.kind][1]) for each in function.options]
            fields.append(("reserved", ctypes.c_uint64 * function.reserved_words))
            struct = type("Options", (ctypes.Structure,), {"_fields_": fields})
            given = {each.spelling: self.convert(each.kind, value) for each, value in options}
            arguments.append(ctypes.byref(struct(**given)))
        self.check(getattr(C, function.symbol + "_with" * bool(options))(*arguments, self.error))
        if function.outputs:
            return [self.read(each.value) for each in outputs if each]
        values = [self.read(each) for each in outputs[0].arrays[: outputs[0].count]]
        del self.handles[len(self.handles) - len(values) :]
        C.bale_results_release(ctypes.byref(outputs[0]))
        return values


def in_python(function, leading, options):
    """None if the call fails."""

    def plain(each, value):
        alone = each.kind in ("integers", "doubles", "texts") and len(value) == 1
        return value[0] if alone else value

    arguments, keywords = [], {each.name: plain(each, value) for each, value in options}
    for each, value in leading:
        if each is function.axis:
            keywords["axis"] = value
        else:
            arguments += value if each.kind == "spread" else [plain(each, value)]
    try:
        results = call(function.name, *arguments, **keywords)
        return list(map(np.asarray, results if isinstance(results, tuple) else [results]))
    except (ValueError, TypeError, IndexError, OverflowError, np.linalg.LinAlgError):
        return None


def choices(each):
    kind = each.kind.removeprefix("optional_")
    own = [each.default.strip("'")] if kind == "text" and each.default.startswith("'") else []
    return [(each, value) for value in SAMPLES[kind] + own]


def companions(function, option):
    """The other options that a call needs to work, or to give the same twice."""
    name = option.name if option else None
    values = {"seed": 7}
    if function.topic == "ndimage":
        values = {"order": 1} if "order=3" in function.signature else {}
        values |= {"size": [2]} if "footprint" in function.signature and name != "footprint" else {}
    values |= {"initial": np.array(1)} if name == "where" else {}
    values |= {"labels": SQUARE.astype(int)} if name == "index" else {}
    return [
        (each, values[each.name])
        for each in function.options
        if each.name in values.keys() - {name}
    ]


def agree(caller, function, option):
    """Compares the first call that Python takes. False if there is none."""
    needed = companions(function, option)
    parameters = [*function.parameters, *filter(None, [function.axis, option])]
    for chosen in itertools.islice(itertools.product(*map(choices, parameters)), 3000):
        leading, options = (chosen[:-1], [chosen[-1], *needed]) if option else (chosen, needed)
        if (expected := in_python(function, leading, options)) is not None:
            actual = caller.call(function, leading, options)
            assert [(x.dtype, x.shape, x.tobytes()) for x in actual] == [
                (x.dtype, x.shape, x.tobytes()) for x in expected
            ], (function.name, leading, options)
            return True
    return False


@pytest.mark.parametrize("topic", lexicon.TOPICS)
def test_every_function_with_every_option(topic):
    caller = Caller()
    functions = [each for each in model.read_table(LIBRARY) if each.topic == topic]
    uncalled = {
        f"{function.name} {option.spelling}" if option else function.name
        for function in functions
        if function.name not in UNCALLED
        for option in [None, *function.options]
        if not agree(caller, function, option)
    }
    assert functions
    assert sorted(uncalled - UNCALLED) == []
    for handle in caller.handles:
        C.bale_release(handle)
    C.bale_context_release(caller.context)


def test_the_headers_follow_the_table():
    command = [sys.executable, "-m", "scripts.typed_calls", LIBRARY, "--check"]
    subprocess.run(command, cwd=ROOT, check=True)
    assert all(hasattr(C, f"bale_{name}") for name in lexicon.SERVED_BY.values())


def test_principal_components_in_c(rng, tmp_path):
    values = rng.normal(size=(40, 3)) * [9, 4, 2] @ rng.normal(size=(3, 30)) + 280
    coords = {"time": xr.date_range("2001", periods=40), "lat": np.arange(5.0), "lon": np.arange(6)}
    field = xr.DataArray(values.reshape(40, 5, 6), coords, name="t")
    field.to_netcdf(tmp_path / "t.nc")
    program = BUILD / "bin/principal_components"
    subprocess.run([program, "t.nc::t", "2", "modes.nc"], cwd=tmp_path, check=True)
    u, s, vh = np.linalg.svd(values - values.mean(0), full_matrices=False)
    with xr.open_dataset(tmp_path / "modes.nc") as modes:
        expected = field.copy(data=(u[:, :2] * s[:2] @ vh[:2]).reshape(field.shape))
        xr.testing.assert_allclose(xr.dot(modes.series, modes.patterns), expected, atol=1e-9)
