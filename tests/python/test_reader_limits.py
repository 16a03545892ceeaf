"""Files beyond the limits of their readers are refused, with the limit in the message."""

import struct

import bale
import pytest

MTX = b"%%MatrixMarket matrix coordinate real general\n"
MANY = 2**20


def with_length(start, text):
    return start + struct.pack("<Q" if not start else "<I", len(text)) + text


FILES = {
    "columns.csv": (lambda: b"1," * MANY + b"1\n", "line 1 .* limit of 1048576 columns"),
    "line.csv": (lambda: b"1" * (64 * MANY + 3), "line 1 .* limit of 64 MiB"),
    "quote.csv": (lambda: b'1,2\n3,"' + b"text\n" * MANY, "line 2, column 2: .* limit of 1 MiB"),
    "title.csv": (lambda: b"x" * (MANY + 1) + b"\na,b\n1,2\n", "above its header .* 1 MiB"),
    "notes.csv": (lambda: (b"#" * 2048 + b"\n") * 600 + b"1,2\n", "above its header .* 1 MiB"),
    "lines.csv": (lambda: b"note\n" * 1001 + b"1,2\n", "limit of 1000 lines"),
    "line.mtx": (lambda: MTX + b"%" * MANY, "line 2 is longer than the limit"),
    "header.npy": (lambda: with_length(b"\x93NUMPY\2\0", b" " * (MANY + 1)), "limit is 1048576"),
    "objects.safetensors": (
        lambda: with_length(b"", b'{"a":[' + b"{}," * MANY + b"{}]}"),
        "limit of 768 MiB",
    ),
    "entries.safetensors": (
        lambda: with_length(b"", b"{%s}" % b",".join(b'"%d":0' % i for i in range(2**18 + 1))),
        "limit of 262144 entries",
    ),
    "values.zarr/zarr.json": (
        lambda: b'{"a":[' + b"0," * 8 * MANY + b"0]}",
        "limit of 768 MiB",
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_beyond_a_limit(tmp_path, name):
    content, message = FILES[name]
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(content())
    with pytest.raises((OSError, ValueError), match=message):
        bale.open(tmp_path / name.split("/")[0])


def test_table_with_the_most_columns(tmp_path):
    (tmp_path / "a.csv").write_bytes(b"1," * (MANY - 1) + b"2\n")
    assert bale.open(tmp_path / "a.csv").sum() == MANY + 1


@pytest.mark.parametrize(
    ("symmetry", "entries", "message"),
    [
        ("general", [f"1 1 {2**62}"] * 2, "add up to more than int64 holds"),
        ("general", [f"1 1 {2**63}"] * 2, "add up to more than uint64 holds"),
        ("general", [f"1 1 {2**64}"], "a type of 64 bits"),
        ("skew-symmetric", [f"2 1 {-(2**63)}"], "a type of 64 bits"),
    ],
)
def test_integers_of_matrix_market_never_wrap(tmp_path, symmetry, entries, message):
    lines = [f"%%MatrixMarket matrix coordinate integer {symmetry}", f"2 2 {len(entries)}"]
    (tmp_path / "a.mtx").write_text("\n".join(lines + entries))
    with pytest.raises((OSError, OverflowError), match=message):
        bale.open(tmp_path / "a.mtx")


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("a.safetensors", struct.pack("<Q", 10**8 + 1) + b"{", "limit of 100000000 bytes"),
        ("a.zarr/zarr.json", b"{", "more than the 67108864 bytes"),
    ],
)
def test_header_that_is_too_long(tmp_path, name, start, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    with open(tmp_path / name, "wb") as file:
        file.write(start)
        file.truncate(2 * 10**8)
    with pytest.raises(OSError, match=message):
        bale.open(tmp_path / name.split("/")[0])
