"""Matrix Market, .npz and safetensors, beside the libraries that define them."""

import bz2
import gzip
import io
import zipfile

import bale
import ml_dtypes
import numpy as np
import pytest
import safetensors.numpy
import scipy.io
import scipy.sparse
from support import DTYPES, assert_same, random_values, run, shared

MTX = "%%MatrixMarket matrix coordinate real general\n% note\n2 3 2\n1 3 -1.5e2\n2 1 4\n"
VALUES = np.array([[0, 0, -150.0], [4, 0, 0]])


def assert_as_scipy(actual, expected):
    assert (actual.kind == "sparse") == scipy.sparse.issparse(expected)
    if actual.kind == "sparse":
        expected = scipy.sparse.coo_array(expected)
        expected.sum_duplicates()
        assert actual.nnz == expected.nnz
        expected = expected.toarray()
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(np.asarray(actual), expected)


def test_the_matrices_of_other_projects_equal_scipys_reading(tmp_path):
    paths = sorted(shared("formats", "mtx").glob("*/*"))
    assert len(paths) == 53
    for path in paths:
        ours = bale.open(path)
        if path.name == "matrix_uint64.mtx":  # which SciPy cannot read
            assert (ours.dtype, int(ours.max())) == ("uint64", 2**64 - 1)
        else:
            assert_as_scipy(ours, scipy.io.mmread(path))
        bale.save(tmp_path / "copy.mtx", ours, overwrite=True, sync=False)
        assert_as_scipy(ours, scipy.io.mmread(tmp_path / "copy.mtx"))


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "float64", "complex64"])
def test_scipy_reads_what_bale_writes_to_the_bit(rng, tmp_path, dtype):
    x = (
        random_values(rng, (130, 90), dtype)
        if dtype in DTYPES
        else rng.random((9, 8), "f4").view(dtype)
    )
    wide = x.astype({"f": "f8", "c": "c16"}.get(x.dtype.kind, "u8" if dtype == "uint64" else "i8"))
    for array, expected in (
        (x, wide),
        (bale.sparse.asarray(x, "csc"), scipy.sparse.coo_array(wide)),
    ):
        path = tmp_path / "a.mtx"
        assert_as_scipy(bale.asarray(array, path=path, overwrite=True, sync=False), expected)
        assert_as_scipy(bale.open(path), expected)
        assert_as_scipy(bale.open(path), scipy.io.mmread(path))


@pytest.mark.parametrize(
    "data",
    [
        MTX.replace("\n", "\r\n").encode("utf-8-sig"),
        MTX.replace("\n", "\r").rstrip().encode(),
        ("\n" + MTX.upper().replace(" ", " \t ").replace("\n", " \n\n") + "% end").encode(),
        MTX.replace("-1.5e2", "-1.5D+02").replace(" 4", " +4. % four").encode(),
        MTX.replace("2 3 2", "2 3 3").replace(" 4", " 1\n2 1 3").encode(),
        gzip.compress(MTX[:60].encode()) + gzip.compress(MTX[60:].encode()),
        bz2.compress(MTX[:60].encode()) + bz2.compress(MTX[60:].encode()),
    ],
    ids=["windows", "old mac", "loose", "fortran", "repeats", "gzip", "bzip2"],
)
def test_other_spellings_give_the_same_matrix(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    assert_same(bale.open(tmp_path / "a"), VALUES)


def test_lines_may_cross_the_readers_window(rng, tmp_path):
    theirs, text = scipy.sparse.random_array((900, 900), density=0.04, rng=rng), io.BytesIO()
    scipy.io.mmwrite(text, theirs)
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.getvalue().replace(b"\n", b"\r\n"), 1))
    assert_as_scipy(bale.open(tmp_path / "a.gz"), theirs)
    (tmp_path / "a.gz").write_bytes((tmp_path / "a.gz").read_bytes()[:-3])
    with pytest.raises(OSError, match="gzip data is damaged or cut short"):
        bale.open(tmp_path / "a.gz")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("2 1 4\n", "", "cut short after line 4"),
        ("2 3 2", "2 3 1", "line 5 comes after all the 1 entries"),
        ("2 3 2", "2 3 99999999999999", "cut short"),
        ("2 3 2", "2 -3 2", "'-3' in the place of a size"),
        ("2 1 4", "0 1 4", "line 5 has '0' .* rows, counted from 1"),
        ("2 1 4", "2 4 4", "line 5 has '4' .* columns"),
        ("2 1 4", "2 1 4,5", "'4,5' in the place of a number"),
        ("2 1 4", "2,1,4", "line 5 should have 3 numbers"),
        ("real", "integer", "'-1.5e2' in the place of an integer"),
        ("real", "quaternion", "real, integer, complex"),
        ("general", "symmetric", "not square"),
        ("matrix coordinate", "vector coordinate", "first line"),
        ("note", "\0", "UTF-16"),
    ],
)
def test_a_wrong_matrix_market_file_is_refused_with_its_line(tmp_path, old, new, message):
    (tmp_path / "a.mtx").write_text(MTX.replace(old, new))
    with pytest.raises((OSError, ValueError), match=message):
        bale.open(tmp_path / "a.mtx")


@pytest.mark.parametrize("dtype", ["bool", "int16", "complex64"])
@pytest.mark.parametrize("name", ["csr", "csc", "coo", "bsr", "dia", "1-D", "3-D", "empty"])
def test_scipys_npz_files_go_both_ways(rng, tmp_path, name, dtype):
    shape = {"1-D": (9,), "3-D": (3, 4, 5)}.get(name, (12, 8))
    x = (rng.integers(1, 9, shape) * (rng.random(shape) < 0.3 * (name != "empty"))).astype(dtype)
    theirs = scipy.sparse.coo_array(x).asformat(name if len(name) == 3 and x.ndim == 2 else "coo")
    theirs = theirs.tobsr((3, 2)) if name == "bsr" else theirs
    scipy.sparse.save_npz(tmp_path / "theirs.npz", theirs, compressed=dtype != "bool")
    ours = bale.open(tmp_path / "theirs.npz")
    assert ours.format == {"bsr": "csr", "dia": "csr"}.get(name, theirs.format)
    assert_same(ours, x)
    bale.save(tmp_path / "ours.npz", ours, sync=False)
    back = scipy.sparse.load_npz(tmp_path / "ours.npz")
    assert (back.format, isinstance(back, scipy.sparse.sparray)) == (ours.format, True)
    assert_same(back.toarray(), x)


def test_the_parts_of_an_npz_file_are_checked(tmp_path):
    parts = {"format": b"csr", "shape": [1, 2], "data": [1.0], "indptr": [0, 1]}
    for more, message in (
        ({"indices": [2]}, "index 2 is out of bounds"),
        ({}, "lacks its 'indices'"),
    ):
        np.savez(tmp_path / "a.npz", **parts, **more)
        with pytest.raises((OSError, ValueError), match=message):
            bale.open(tmp_path / "a.npz")
    np.savez(tmp_path / "a.npz", **parts | {"format": "png"})
    assert set(bale.open_group(tmp_path / "a.npz")) == set(parts)


@pytest.mark.parametrize("codec", ["auto", "zlib"])
def test_numpy_loads_a_group(rng, tmp_path, codec):
    arrays = {"a": rng.random((300, 200)), "é/b": np.array(["x", "yz"]), "none": np.zeros((0, 2))}
    bale.save(tmp_path / "a.npz", arrays, codec=codec)
    with np.load(tmp_path / "a.npz") as theirs, zipfile.ZipFile(tmp_path / "a.npz") as archive:
        assert set(theirs) == set(arrays)
        assert archive.getinfo("a.npy").compress_type == (codec == "zlib") * zipfile.ZIP_DEFLATED
        for name, x in arrays.items():
            assert_same(theirs[name], x)


def test_weights_go_back_to_safetensors(rng, tmp_path):
    weights = {dtype: random_values(rng, (3, 5), dtype) for dtype in DTYPES}
    weights |= {
        "half": rng.random(7).astype("f2"),
        "scalar": np.array(2.0),
        "none": np.ones((0, 3)),
    }
    q = bale.quantize(rng.normal(size=(40, 64)).astype("f4"), "int4", 32)
    first, second = tmp_path / "a.safetensors", tmp_path / "b.safetensors"
    bale.save(first, bale.Group(weights | {"q": q}, attrs={"format": "pt", "layers": [1, 2]}))
    assert not run("convert", first, second, "--dtype", "bfloat16").stderr
    weights["q"] = np.asarray(q)
    for path in (first, second):
        with safetensors.safe_open(path, "numpy") as theirs:
            assert theirs.metadata() == {"format": "pt", "layers": "[ 1, 2 ]"}
            assert set(theirs.keys()) == set(weights)
            for name, x in weights.items():
                expected = (
                    x.astype(ml_dtypes.bfloat16) if path == second and x.dtype.kind == "f" else x
                )
                actual = theirs.get_tensor(name)
                assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
                np.testing.assert_array_equal(actual.astype(x.dtype), expected.astype(x.dtype))


@pytest.mark.parametrize(
    ("name", "x", "error", "message"),
    [
        ("a.mtx", np.ones(3), ValueError, "has 2 dimensions"),
        ("a.mtx", np.array([["a"]]), TypeError, "has no U1"),
        ("a.safetensors", {"z": np.ones(2, "c16")}, TypeError, "z: .safetensors has no complex128"),
        ("a.safetensors", {"__metadata__": np.ones(2)}, ValueError, "reserves"),
        (
            "a.npz",
            {"a": np.ones(2), "b": np.ones(2, ml_dtypes.bfloat16)},
            TypeError,
            "b: .*bfloat16",
        ),
        *[(f"a.{end}", None, TypeError, "ragged") for end in ("npz", "mtx", "zarr", "npy")],
    ],
)
def test_what_a_format_cannot_hold_leaves_no_file(tmp_path, name, x, error, message):
    with pytest.raises(error, match=message):
        bale.save(tmp_path / name, bale.ragged.asarray([[1], []]) if x is None else x)
    assert not list(tmp_path.iterdir())
