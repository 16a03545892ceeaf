"""The names, links and dimensions of HDF5 files, against h5py."""

import bale
import h5py
import numpy as np
import pytest
from support import assert_same

DIMENSIONS = "_ARRAY_DIMENSIONS"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "inner").mkdir()
    return tmp_path / "inner" / "a.h5"


def write(path, **members):
    with h5py.File(path, "w") as file:
        file.update(members)


def add_virtual(file, name, *sources):
    layout = h5py.VirtualLayout((len(sources) + 1, 4), "i8")
    for row, source in enumerate(sources):
        layout[row] = source
    file.create_virtual_dataset(name, layout, fillvalue=-1)


def test_a_group_has_its_members_under_every_name_but_not_within_itself(path):
    with h5py.File(path, "w") as file:
        file["a/b/x"] = [1]
        file.update(hard=file["a/b"], soft=h5py.SoftLink("a/b"), nowhere=h5py.SoftLink("/no/x"))
        file["a/b/up"] = file["a"]
        file["type"] = file["noted"] = np.dtype("i4")
        file["noted"].attrs["unit"] = "m"
    group = bale.open_group(path)
    within = ["/", "/up/", "/up/b/", "/x"]
    assert group.walk() == [
        *("a/", "a/b/", "a/b/up/", "a/b/x"),
        *(f"hard{name}" for name in within),
        "noted/",
        *(f"soft{name}" for name in within),
    ]
    assert (group["soft/up/b/x"].tolist(), group["noted"].attrs) == ([1], {"unit": "m"})
    for name in "nowhere", "a/b/x/y", "type":
        with pytest.raises(KeyError):
            group[name]


def test_links_that_multiply_or_loop_are_refused(path):
    with h5py.File(path, "w") as file:
        group = file
        for _ in range(30):
            group["b"] = child = group.create_group("a")
            group = child
        group["x"], file["loop"] = [1], h5py.SoftLink("loop")
    with pytest.raises(OSError, match="repeat more than the limit"):
        bale.open_group(path).walk()
    with pytest.raises(OSError, match="limit of 16 links"):
        bale.open(path, name="loop")
    assert bale.open(path, name="a/b/" * 15 + "x").tolist() == [1]


def test_names_that_are_not_utf8_are_latin1(path, tmp_path):
    with h5py.File(path, "w") as file:
        file.create_group(b"\xb5m")[b"\xe9"] = [1]
    bale.save(tmp_path / "a.zarr", bale.open_group(path))
    assert bale.open(tmp_path / "a.zarr", name="µm/é").tolist() == [1]


@pytest.mark.parametrize("size", [512, 2**20])
def test_a_user_block_is_passed_over_and_a_cut_file_refused(path, size):
    with h5py.File(path, "w", userblock_size=size) as file:
        file["v"] = np.arange(99)
    assert_same(bale.open(path), np.arange(99))
    path.with_name("b.h5").write_bytes(path.read_bytes()[:-1])
    with pytest.raises(bale.CorruptError, match="cut short"):
        bale.open(path.with_name("b.h5"))


def test_scales_and_labels_name_the_dimensions(path):
    with h5py.File(path, "w") as file:
        file.update({"grid/x": [1, 2], "v": np.ones((2, 2)), "w": np.ones((1, 1)), "bare": [1]})
        file["grid/x"].make_scale()
        file["v"].dims[1].attach_scale(file["grid/x"])
        file["w"].dims[0].label, file["w"].dims[1].label = "row", "column"
    group = bale.open_group(path)
    names = {name: group[name].attrs.get(DIMENSIONS) for name in ("grid/x", "v", "w", "bare")}
    assert names == {
        "grid/x": ["x"],
        "v": ["phony_dim_1", "x"],
        "w": ["row", "column"],
        "bare": None,
    }
    assert group["v"].attrs["DIMENSION_LIST"] == [[], ["/grid/x"]]
    assert group["grid/x"].attrs["REFERENCE_LIST"] == [{"dataset": "/v", "dimension": 1}]


def test_files_within_the_folder_are_followed(path, tmp_path, monkeypatch):
    (path.parent / "frames").mkdir()
    with h5py.File(path.parent / "frames" / "50%.h5", "w") as file:
        file.create_dataset("g/x", data=np.arange(8), compression="lzf")
        file["g/back"] = h5py.ExternalLink("../a.h5", "/")
    write(path.with_name("b.h5"), y=[4, 5, 6, 7])
    with h5py.File(path, "w") as file:
        file["linked"] = h5py.ExternalLink("frames/50%.h5", "g")
        file["moved"] = h5py.ExternalLink(tmp_path / "gone" / "b.h5", "y")
        first = h5py.VirtualSource("frames/50%%.h5", "g/x", (8,))[::2]
        add_virtual(file, "virtual", first, h5py.VirtualSource(".", "moved", (4,)))
    monkeypatch.chdir(tmp_path)
    group = bale.open_group(path)
    assert group.walk() == ["linked/", "linked/back/", "linked/x", "moved", "virtual"]
    assert_same(group["linked/x"], np.arange(8))
    moved, virtual = group["moved"], group["virtual"]
    assert virtual.tolist() == [[0, 2, 4, 6], moved.tolist(), [-1] * 4]
    write(path.with_name("new.h5"), y=[0, 0, 0, 0])
    path.with_name("new.h5").replace(path.with_name("b.h5"))
    for array in moved, virtual:
        with pytest.raises(OSError, match=r"b\.h5.*changed"):
            array.tolist()


def test_what_is_missing_or_beyond_the_folder_is_listed_and_refused(path, tmp_path):
    write(tmp_path / "inner.h5", x=[1, 2, 3, 4])
    write(path.with_name("short.h5"), x=[1, 2, 3])
    path.with_name("alias.h5").symlink_to(tmp_path / "inner.h5")
    files = {"../inner.h5": "out of its folder", str(tmp_path / "inner.h5"): "out of its folder"}
    files |= {"alias.h5": "out of its folder", "absent.h5": "missing"}
    causes = {"storage": "external storage", "short": "lacks the shape", "part": "lacks the shape"}
    causes |= {"itself": "nest more than", "no member": "no such member"}
    with h5py.File(path, "w") as file:
        for i, (name, cause) in enumerate(files.items()):
            file[f"link{i}"] = h5py.ExternalLink(name, "x")
            file[f"soft{i}"] = h5py.SoftLink(f"link{i}")
            add_virtual(file, f"virtual{i}", h5py.VirtualSource(name, "x", (4,)))
            add_virtual(file, f"nested{i}", h5py.VirtualSource(".", f"virtual{i}", (2, 4))[0])
            causes |= {f"{sort}{i}": cause for sort in ("link", "soft", "virtual", "nested")}
        file.create_dataset("storage", (4,), "u1", external=[("short.h5", 0, 4)])
        file["no member"] = h5py.ExternalLink("short.h5", "y")
        add_virtual(file, "short", h5py.VirtualSource("short.h5", "x", (4,)))
        add_virtual(file, "part", h5py.VirtualSource("short.h5", "x", (5,))[1:])
        add_virtual(file, "itself", h5py.VirtualSource(".", "itself", (2, 4))[0])
    group = bale.open_group(path)
    assert sorted(group) == sorted(causes)
    for name, cause in causes.items():
        with pytest.raises(OSError, match=f"::{name}: .*{cause}"):
            group[name]
