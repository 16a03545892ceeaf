"""What takes the place of a file or a folder keeps its permissions, and deletes nothing else."""

import json
import os
import shutil
import stat
import struct
from pathlib import Path

import bale
import numpy as np
import pytest
import tifffile
import zarr
from support import next_tick

ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
FOLDER = {"contiguous": False}


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def everything(path):
    return [Path(path), *Path(path).rglob("*")]


def set_or_skip(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip(f"the file system has no {name}")


def access_list(rights):
    """As `chmod go=` and `setfacl -m u:4321:RIGHTS` leave it."""
    rules = [(1, rights, -1), (2, rights, 4321), (4, 0, -1), (16, rights, -1), (32, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *rule) for rule in rules)


def permissions(path):
    status = os.stat(path)
    listed = os.getxattr(path, ACCESS) if ACCESS in os.listxattr(path) else None
    return status.st_mode, status.st_uid, status.st_gid, listed


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("name", ["notes.txt", "t/notes.txt", "t/2024", "t/old/0.0", "plots/0"])
def test_foreign_file_keeps_a_store_from_being_deleted(name, version):
    bale.save("g.zarr", {"t": np.ones((2, 2))}, zarr_format=version)
    foreign = Path("g.zarr", name)
    foreign.parent.mkdir(exist_ok=True)
    foreign.write_text("mine")
    for path in ["g.zarr", "g.zarr/t"][: 1 + name.startswith("t/")]:
        with pytest.raises(ValueError, match=f"{name} is no part of the Zarr store"):
            bale.save(path, [2], overwrite=True)
        with pytest.raises(ValueError, match="no part of the Zarr store"):
            bale.remove(path)
    assert (foreign.read_text(), os.listdir()) == ("mine", ["g.zarr"])
    assert zarr.open_array("g.zarr/t")[...].sum() == 4


@pytest.mark.parametrize("separator", [".", "/"])
@pytest.mark.parametrize(("version", "keys"), [(2, "v2"), (3, "v2"), (3, "default")])
@pytest.mark.parametrize("shape", [(), (3, 2)])
def test_all_that_zarr_python_wrote_is_the_stores(separator, version, keys, shape):
    encoding = {"name": keys, "separator": separator}
    layout = {"shape": shape, "chunks": (1,) * len(shape), "chunk_key_encoding": encoding}
    zarr.create_array("g.zarr", name="a/b", dtype="i4", zarr_format=version, **layout)[...] = 1
    bale.remove("g.zarr")
    assert os.listdir() == []


@pytest.mark.parametrize(
    ("path", "storage"),
    [
        ("a.npy", {}),
        ("a.csv", {}),
        ("a.npz", {}),
        ("a.bale", {}),
        ("a.b2nd", {}),
        ("a.b2nd", {"chunks": 2, **FOLDER}),
        ("a.zarr", {"chunks": 2}),
        ("a.zarr", {"chunks": 2, "zarr_format": 2}),
    ],
)
def test_permissions_survive_overwriting_and_changes(path, storage):
    bale.save(path, np.arange(3), **storage)
    for each in everything(path):
        set_or_skip(each, ACCESS, access_list(7 if each.is_dir() else 6))
        if os.geteuid() == 0:
            os.chown(each, 1234, 5678)
    set_or_skip(path, "user.origin", b"ship")
    before = {permissions(each) for each in everything(path)}
    bale.save(path, np.arange(7), overwrite=True, **storage)
    assert {permissions(each) for each in everything(path)} == before
    if path.endswith(("bale", "b2nd", "zarr")):
        array = bale.open(path, "r+")
        array[0] = 5
        array.append([1, 2, 3])
        array.attrs["units"] = "K"
        array.compact()
    assert {permissions(each) for each in everything(path)} == before
    assert os.getxattr(path, "user.origin") == b"ship"


def test_private_member_stays_so_and_the_folders_list_is_not_added():
    bale.save("g.zarr", {"open": [1], "secret": [2]})
    os.chmod("g.zarr/secret", 0o700)
    os.chmod("g.zarr", 0o2750)
    before = {each: permissions(each) for each in everything("g.zarr")}
    set_or_skip(".", DEFAULT, access_list(7))
    bale.save("g.zarr", {"open": [3], "secret": [4]}, overwrite=True)
    assert {each: permissions(each) for each in everything("g.zarr")} == before
    assert DEFAULT not in os.listxattr("g.zarr")


def test_file_and_folder_pass_on_who_may_read():
    bale.save("a.b2nd", [1])
    os.chmod("a.b2nd", 0o640)
    bale.save("a.b2nd", [2], overwrite=True, **FOLDER)
    assert {stat.S_IMODE(each.stat().st_mode) for each in everything("a.b2nd")} == {0o750, 0o640}
    os.chmod("a.b2nd", 0o744)
    bale.save("a.b2nd", [3], overwrite=True)
    assert stat.S_IMODE(os.stat("a.b2nd").st_mode) == 0o600


def test_new_store_is_private_while_it_grows():
    modes = []

    def look(block):
        modes.extend(each.stat().st_mode & 0o077 for each in Path().glob(".bale-*"))
        return block

    bale.save("a.zarr", bale.map_blocks(look, bale.arange(4), dtype="int64"))
    assert set(modes) == {0}


def test_links_lead_to_the_new_and_hard_links_keep_the_old():
    bale.save("a.zarr", [1, 2])
    os.symlink("a.zarr", "link.zarr")
    shutil.copytree("a.zarr", "backup.zarr", copy_function=os.link)
    bale.open("link.zarr", "r+")[0] = 5
    bale.save("link.zarr", bale.open("a.zarr") * 2, overwrite=True)
    assert os.path.islink("link.zarr")
    assert [zarr.open_array(p)[...].tolist() for p in ("a.zarr", "backup.zarr")] == [
        [10, 4],
        [1, 2],
    ]


@pytest.mark.parametrize("storage", [{"chunks": (2, 2)}, {"chunks": (1, 1), "shards": (2, 2)}])
@pytest.mark.parametrize("length", [8, 100_000])
def test_chunks_beyond_the_shape_never_come_back(storage, length):
    bale.save("a.zarr", np.full((6, 3), 7) + np.eye(6, 3, dtype=int), **storage)
    document = Path("a.zarr/zarr.json")
    kept = zarr.open_array("a.zarr")[:3, :1]
    document.write_text(json.dumps({**json.loads(document.read_text()), "shape": [3, 1]}))
    array = bale.open("a.zarr", "r+", sync=False)
    assert array.shape == (3, 1)
    array.resize((length, 3))
    expected = np.zeros((8, 3), int)
    expected[:3, :1] = kept
    np.testing.assert_array_equal(zarr.open_array("a.zarr")[:8], expected)


@pytest.mark.parametrize("chunks", [4, 500, 9000])
@pytest.mark.parametrize("change", ["remove", "add", "restore the time"])
def test_lazy_result_over_zarr_fails_when_a_chunk_changes(chunks, change):
    peer = zarr.create_array("a.zarr", shape=chunks, chunks=(1,), dtype="u1", compressors=None)
    peer[:2] = 1
    lazy = bale.open("a.zarr").sum()
    next_tick(Path.cwd())
    if change == "restore the time":
        rewrite("a.zarr/c/1", b"\5")
    else:
        peer[1 if change == "remove" else 3] = change == "add"
    with pytest.raises(OSError, match="changed while it was in use"):
        lazy.item()
    assert bale.open("a.zarr")[:4].sum().item() == peer[:4].sum()


def rewrite(path, content):
    before = os.stat(path)
    assert len(content) == before.st_size
    Path(path).write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_any(path, values):
    if path.endswith("tif"):
        tifffile.imwrite(path, values)
    else:
        bale.save(path, values, **({"codec": "none"} if path.endswith(("bale", "b2nd")) else {}))


FILES = ["a.npy", "a.tif", "a.safetensors", "a.csv", "a.b2nd", "a.bale"]


@pytest.mark.parametrize("path", FILES)
def test_rewrite_with_the_same_size_and_time_is_an_error(path):
    write_any(path, np.array([[1, 2], [3, 4]]))
    write_any("other" + path, np.array([[5, 6], [7, 8]]))
    array = bale.open(path)
    lazy = array * 2
    if path != "a.bale":  # whose lazy results keep their values while those are cached
        assert array[0, 0].item() == 1
    next_tick(Path.cwd())
    rewrite(path, Path("other" + path).read_bytes())
    with pytest.raises(OSError, match="another program changed"):
        lazy.tolist()
    if path in ("a.bale", "a.b2nd"):
        assert array[0, 0].item() == 5


@pytest.mark.parametrize("path", FILES)
def test_names_and_modes_are_no_change(path):
    write_any(path, np.array([[1, 2], [3, 4]]))
    lazy = bale.open(path) * 2
    for change in (
        lambda: os.chmod(path, 0o400),
        lambda: os.link(path, "second"),
        lambda: os.rename(path, "moved"),
        lambda: (os.remove("moved"), os.remove("second")),
    ):
        change()
        assert (lazy + 0).tolist() == [[2, 4], [6, 8]]
