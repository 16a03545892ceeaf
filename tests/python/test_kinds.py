"""What all kinds share: flags, their file, the command line and the budget."""

import json
import struct

import bale
import blosc2
import numpy as np
import pytest
import scipy.sparse
import xxhash
from bale._functions import TABLES
from calls import evaluate
from support import ROOT, assert_close, assert_same, run
from test_budget import Watch

BUDGET = 4_000_000
SMALL = {"codec": "pack", "blocks": (4096,), "sync": False}  # as so small a budget calls for
FIXTURES = ROOT / "tests" / "fixtures" / "kinds"
VALUES = np.float32([[0, 2, 0, -4, 0], [0, 0, 0, 0, 0], [1, 0, 0, 3, 0.5]])
KINDS = dict.fromkeys(["coo", "csr", "csc"], "sparse") | {"list": "ragged"}
KINDS |= dict.fromkeys(["int8", "uint8", "int4"], "quantized")


@pytest.mark.parametrize("name", KINDS)
def test_stored_layouts_stay_readable_and_other_readers_refuse_them(name):
    path = FIXTURES / f"{name}.b2nd"
    array = bale.open(path)
    assert (array.kind, array.format, dict(array.attrs)) == (KINDS[name], name, {"units": "m"})
    assert str(array.flags) == "compressed, checksums"
    array.check()
    if name == "list":
        assert array.tolist() == [[2, -4], [], [1, 3, 0.5]]
    else:
        bound = {"int8": 7 / 510, "uint8": 6 / 510, "int4": 4 / 30}.get(name, 0)
        np.testing.assert_allclose(array, VALUES, rtol=1e-6, atol=bound * 1.001)
    with pytest.raises((RuntimeError, ValueError)):
        blosc2.open(path)

    data = path.read_bytes()
    root = struct.unpack("<8s4H16s64s16q8q4qq180xI", data[:512])
    assert root[:4] == (b"\x89parts\r\n", 1, 2, len(array.parts))
    assert (root[5].rstrip(b"\0").decode(), root[6].rstrip(b"\0")) == (array.kind, b"float32")
    assert root[7:9] == array.shape
    assert root[-2:] == (len(data), xxhash.xxh3_64_intdigest(data[:508]) % 2**32)
    assert all(data[at + 2 : at + 9] == b"b2frame" for at in root[31 : 31 + root[3]])


@pytest.mark.parametrize("name", ["csr", "list", "int4"])
def test_damage_never_gives_other_values(name):
    data = (FIXTURES / f"{name}.b2nd").read_bytes()
    expected, refused = bale.from_bytes(data).tolist(), 0
    for at in range(0, len(data), 3):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :]):
            try:
                assert bale.from_bytes(damaged).tolist() == expected
            except (OSError, ValueError):
                refused += 1
    assert refused > 0.6 * len(data)


@pytest.mark.parametrize("name", KINDS)
def test_a_forged_root_is_refused_or_read_within_bounds(name):
    data = (FIXTURES / f"{name}.b2nd").read_bytes()
    uses = (bale.Array.to_dense, lambda a: a.sum(axis=1), lambda a: a @ np.ones(a.shape[1] % 9))
    refused = 0
    for at in (8, 96, 104, 224, 232, 240, 288):  # the counts, the shape, the facts and a part
        for value in (-1, 0, 1, 2, 2**62):
            root = data[:at] + struct.pack("<q", value) + data[at + 8 : 508]
            forged = root + struct.pack("<I", xxhash.xxh3_64_intdigest(root) % 2**32) + data[512:]
            try:
                for use in uses[: 2 if name == "list" else 3]:
                    use(bale.from_bytes(forged))[:3].tolist()
            except (OSError, ValueError, IndexError):
                refused += 1
    assert refused >= 18


def holders(tmp_path):
    x = np.arange(6.0).reshape(2, 3)
    yield from (bale.asarray(x), bale.asarray(x, path=tmp_path / "a.b2nd"), bale.wrap(x.copy()))
    yield from (bale.asarray(x) + 1, bale.asarray(x)[::-1], bale.asarray(x).reshape(3, 2))
    yield from (bale.sparse.asarray(x), bale.quantize(x), bale.ragged.asarray(x))


def test_only_read_only_can_be_set(tmp_path):
    for array in holders(tmp_path):
        before = array.tolist()
        array.flags.writeable = False
        assert array.flags.readonly
        targets = [array] if array.kind in ("sparse", "ragged") else [array, array[:1], array.T]
        for target in targets:
            assert not target.flags.writeable
            with pytest.raises(ValueError, match="read-only"):
                target[0, 0] = 1
            with pytest.raises(ValueError, match="read-only"):
                target *= 2
        with pytest.raises((ValueError, TypeError)):
            array.append(before[0])
        assert array.tolist() == before
        array.setflags(write=True)
        array[0, 0] = 0
        assert (array.flags["WRITEABLE"], array.item(0, 0)) == (True, 0)
        with pytest.raises(AttributeError):
            array.flags.compressed = False
    for array in (bale.open(tmp_path / "a.b2nd"), bale.broadcast_to(bale.ones(1), 3)):
        with pytest.raises(ValueError, match="cannot be made writable"):
            array.flags.readonly = False


def test_flags_follow_the_state(tmp_path):
    s = bale.sparse.asarray(np.zeros((0, 2)))
    flags = s.flags
    assert str(flags) == "writeable, compressed, empty"
    s.append([1, 0])
    assert (str(flags), str((s * 2).flags)) == ("writeable, compressed", "writeable, lazy")
    assert "checksums" in s.compute(path=tmp_path / "s.b2nd").info["flags"]


@pytest.mark.parametrize(
    ("dtype", "text"),
    [
        ("bool", "bool"),
        ("uint8", "integer, numeric"),
        ("int64", "integer, numeric, signed"),
        ("bfloat16", "float, numeric, signed"),
        ("complex64", "complex, numeric, signed"),
        ("M8[s]", "time"),
        ("m8[s]", "signed, time"),
        ("U3", "text"),
        ("S3", "bytes"),
        ([("x", "f4")], "record"),
    ],
)
def test_a_dtype_has_properties(dtype, text):
    properties = bale.zeros(1, dtype).properties
    assert (str(properties), properties.integer) == (text, "integer" in text)


def test_the_command_line_makes_and_shows_each_kind(tmp_path):
    def shown(text, name, *options):
        return run("eval", text, f"a={FIXTURES / name}.b2nd", *options).stdout

    path = tmp_path / "q.b2nd"
    shown("quantize(a * 2, 'int4', group=4)", "csr", "-o", path)
    facts = json.loads(run("info", path, "--json").stdout)
    assert (facts["kind"], facts["format"], facts["scale_axis"], facts["group"]) == (
        "quantized",
        "int4",
        1,
        4,
    )
    assert (facts["flags"], facts["parts"]) == (
        ["compressed", "checksums"],
        list(bale.open(path).parts),
    )
    lines = run("info", FIXTURES / "csc.b2nd").stdout.splitlines()
    assert {"kind       sparse", "entries    5", "properties float, numeric, signed"} <= set(lines)
    assert run("check", path).stdout.startswith("ok")

    assert shown("a * 2", "list") == "[[ 4.0 -8.0]\n []\n [2.0 6.0 1.0]]\n"
    assert json.loads(shown("a[1:]", "list", "--json"))["values"] == [[], [1, 3, 0.5]]
    assert json.loads(shown("a @ arange(5)", "coo", "--json"))["values"] == [-10, 0, 11]
    entries = json.loads(shown("a.T[3:]", "csr", "--json"))
    assert (entries["coords"], entries["data"]) == ([[0, 0, 1], [0, 2, 2]], [-4, 3, 0.5])
    large = shown("sparse_from_coords([7], [[5], [6]], [1000, 1000])", "csr")
    assert large == "1 stored values\n (5, 6)\t7\n"
    assert not run("convert", FIXTURES / "csr.b2nd", tmp_path / "s.npz").stderr
    assert_same(scipy.sparse.load_npz(tmp_path / "s.npz").toarray(), VALUES)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """SciPy's matrix, and files of 16 times the budget, which are written within it."""
    rng, folder = np.random.default_rng(5), tmp_path_factory.mktemp("large")
    lengths = rng.integers(0, 21, 540_000)
    indptr = np.cumsum(np.r_[0, lengths], dtype="int32")
    steps = rng.integers(1, 17_000, indptr[-1])
    ends = np.r_[0, np.cumsum(steps)]
    indices = (ends[1:] - np.repeat(ends[indptr[:-1]], lengths)).astype("int32")
    m = scipy.sparse.csr_array(
        (rng.integers(1, 99, len(steps)) / 4, indices, indptr), (540_000,) * 2
    )
    events, weights = np.r_[m.data, m.data], rng.normal(size=(4000, 4000)).astype("f4")
    assert min(m.data.nbytes + indices.nbytes, events.nbytes, weights.nbytes) >= 16 * BUDGET
    paths = {name: folder / f"{name}.b2nd" for name in "srq"}
    with Watch(BUDGET) as watch:
        stored = {
            "s": bale.sparse.asarray(m, path=paths["s"], **SMALL),
            "r": bale.ragged.from_parts(
                bale.wrap(events), bale.wrap(indptr * 2), path=paths["r"], **SMALL
            ),
            "q": bale.quantize(
                bale.wrap(weights), "int4", 32, path=paths["q"], blocks=(4, 4000), sync=False
            ),
        }
    assert watch.peak <= BUDGET
    return stored | {"v": bale.wrap(rng.integers(0, 9, m.shape[0]) / 2)}, m, events, weights


def within_budget(large, tmp_path, text):
    with Watch(BUDGET) as watch:
        result = eval(text, {"bale": bale}, large[0]).compute(path=tmp_path / "out.b2nd", **SMALL)
    assert watch.peak <= BUDGET
    return result


@pytest.mark.parametrize(
    "text",
    [
        "s * 2",
        "s[:100_000] + s[-100_000:]",
        "s[::3, 1000:]",
        "s * v",
        "s.sum(axis=0)",
        "s.max(axis=1)",
        "s @ v",
        "s.T @ v",
    ],
)
def test_sparse_arrays_stay_within_the_budget(large, tmp_path, text):
    actual = within_budget(large, tmp_path, text)
    expected = eval(text, {"s": large[1], "v": np.asarray(large[0]["v"])})
    if actual.kind == "sparse":
        assert (actual.shape, (actual.to_scipy() != expected).nnz) == (expected.shape, 0)
    else:
        assert_same(actual, expected.toarray() if scipy.sparse.issparse(expected) else expected)


def test_ragged_arrays_stay_within_the_budget(large, tmp_path):
    stored, m, events, _ = large
    lengths, v = np.diff(m.indptr) * 2, np.asarray(stored["v"])
    rows = np.repeat(np.arange(len(v)), lengths)
    sums = within_budget(large, tmp_path, "(r * v)[::-1].sum(axis=1)")
    assert_same(sums, np.bincount(rows, events * v[rows], len(v))[::-1])
    with Watch(BUDGET) as watch:
        copy = stored["r"].compute(path=tmp_path / "copy.b2nd", **SMALL)
        copy.append(stored["r"][:1000])
        total = float(copy.to_dense(fill=-1).sum())
    assert watch.peak <= BUDGET
    added = lengths[:1000].sum()
    padding = (len(v) + 1000) * lengths.max() - len(events) - added
    assert total == events.sum() + events[:added].sum() - padding


def test_quantized_arrays_stay_within_the_budget(large, tmp_path):
    stored, *_, weights = large
    values = np.asarray(stored["q"])
    assert np.all(abs(values - weights) <= np.repeat(stored["q"].part("scales"), 32, 1) * 0.50001)
    means = within_budget(large, tmp_path, "(q * q).mean(axis=0)")
    assert_close(means, (values * values).mean(axis=0, dtype="f8").astype("f4"))


@pytest.mark.parametrize("make", [bale.sparse.asarray, bale.ragged.asarray])
def test_the_parts_of_complex_numbers_are_read_and_cannot_be_set(make):
    x = np.array([[1 + 2j, 0], [0, 3 - 4j]])
    a = make(x)
    for name in ("real", "imag"):
        assert getattr(a, name).kind == a.kind
        assert getattr(a, name).tolist() == getattr(x, name).tolist()
        with pytest.raises(TypeError, match="cannot be set"):
            setattr(a, name, 1)


def sample(kind):
    x = np.array([[0, 2 - 1j, 0], [3j, 0, 0], [0, -5, 7 + 1j]])
    if kind == "text":
        return bale.asarray([["a", "bc"], ["", "d"]], "string")
    if kind == "quantized":
        return bale.quantize(x.real, axis=0).compute()
    return bale.sparse.asarray(x if kind == "csr" else x.real, kind)


@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "quantized", "text"])
def test_every_function_gives_what_it_does_for_the_dense_form(kind):
    a = sample(kind)
    dense = a.astype("U2") if kind == "text" else bale.asarray(np.asarray(a))
    own = ("part", "sparse_", "quantize", "ragged", "reshape_copies", "view")
    for name in (name for name in TABLES if not name.startswith(own)):
        for arguments in ("a", "a, a", "a, 0", "a, -1", "[a, a]", "[[a], [a]]", "a, [0, 1], 0"):
            text = f"f({arguments})"
            expected = evaluate(text, f=TABLES[name], a=dense)
            if isinstance(expected, type):
                continue
            actual = evaluate(text, f=TABLES[name], a=a)
            assert not isinstance(actual, type), f"{name}({arguments})"
            for ours, theirs in zip(actual, expected, strict=True):
                if theirs.dtype.kind in "fc":
                    assert_close(ours, theirs)
                else:
                    assert ours.tolist() == theirs.tolist(), f"{name}({arguments})"


@pytest.mark.parametrize(
    "text",
    """np.round(a); np.clip(a, 0, 1); np.nan_to_num(a); np.real(a); np.angle(a); np.iscomplex(a)
    np.where(a > 0, a, 0); np.concatenate([a, a]); np.vstack([a, a])""".replace("\n", ";").split(
        ";"
    ),
)
@pytest.mark.parametrize("kind", ["sparse", "ragged"])
def test_functions_that_need_no_dense_form_keep_the_kind(kind, text):
    x = np.array([[0, 2.5, 0], [-3, 0, 1]])
    result = eval(text, {"np": np, "a": getattr(bale, kind).asarray(x)})
    assert result.kind == kind
    assert result.tolist() == eval(text, {"np": np, "a": x}).tolist()
