"""Groups that change, and the tags of .bale files: in Python, in xarray and on the command line."""

import json
import os
import pickle
import threading
from pathlib import Path

import bale
import dask.array as da
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray as xr
import zarr
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from support import assert_same, run

T = np.arange(24.0).reshape(2, 3, 4)


@pytest.fixture(autouse=True)
def _in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def g():
    bale.save("era.bale", bale.Group({"t": T, "time": [0, 1]}, {"title": "T"}), sync=False)
    with bale.open_group("era.bale", "r+", sync=False) as group:
        yield group


def contents(group):
    return {name: None if name[-1] == "/" else group[name].tolist() for name in group.walk()}


class Members(RuleBasedStateMachine):
    """The oracle is a stack of dicts, with the last commit at its bottom."""

    names = st.sampled_from(["a", "b", "a/x", "c/x", "c/y/z", "c"])

    def __init__(self):
        super().__init__()
        bale.save("m.bale", {}, overwrite=True, sync=False)
        self.group = bale.open_group("m.bale", "r+", sync=False)
        self.reader = bale.open_group("m.bale")
        self.stack, self.open, self.tags = [{}], [], {}

    def without(self, name):
        return {k: x for k, x in self.stack[-1].items() if not f"{k}/".startswith(f"{name}/")}

    @rule(name=names, values=st.lists(st.integers(0, 9), min_size=1, max_size=3))
    def put(self, name, values):
        parents = [name[:i] for i, letter in enumerate(name) if letter == "/"]
        if any(parent in self.stack[-1] for parent in parents):
            with pytest.raises(ValueError, match="is an array"):
                self.group[name] = values
        else:
            self.group[name] = values
            self.stack[-1] = self.without(name) | {f"{x}/": None for x in parents} | {name: values}

    @rule(name=names)
    def remove(self, name):
        if self.without(name) == self.stack[-1]:
            with pytest.raises(KeyError):
                del self.group[name]
        else:
            del self.group[name]
            self.stack[-1] = self.without(name)

    @rule(name=names, value=st.integers(0, 9))
    def append(self, name, value):
        if name in self.stack[-1]:
            self.group[name].append(value)
            self.stack[-1] = self.stack[-1] | {name: [*self.stack[-1][name], value]}

    @rule(name=names)
    def begin(self, name):
        self.open.append((self.group[name] if name in self.stack[-1] else self.group).transaction())
        self.open[-1].__enter__()
        self.stack.append(self.stack[-1])

    @precondition(lambda self: self.open)
    @rule(commit=st.booleans())
    def end(self, commit):
        self.open.pop().__exit__(*((None,) * 3 if commit else (KeyError, KeyError(), None)))
        del self.stack[-2 if commit else -1]

    @precondition(lambda self: not self.open)
    @rule(tag=st.sampled_from("xy"))
    def toggle_tag(self, tag):
        if self.tags.pop(tag, None) is None:
            self.group.tag(tag)
            self.tags[tag] = self.stack[0]
        else:
            self.group.untag(tag)

    @rule()
    def compact(self):
        self.group.compact()

    @invariant()
    def each_sees_its_own(self):
        assert contents(self.group) == self.stack[-1]
        assert contents(self.reader) == self.stack[0]
        assert {
            x: contents(bale.open_group("m.bale", tag=x)) for x in self.reader.tags
        } == self.tags

    def teardown(self):
        while self.open:
            self.end(False)
        self.group.check()


TestMembers = Members.TestCase
TestMembers.settings = settings(max_examples=25, stateful_step_count=30)


def test_members_of_every_kind_share_a_commit(g):
    sparse = scipy.sparse.csr_array(np.eye(3))
    with g.transaction():
        g["mean"] = g["t"].mean(axis=0)
        g.update(s=sparse, r=bale.ragged.asarray([[1], [2, 3]]), words=np.array(["a", "bc"], "T"))
        g["q"] = bale.quantize(T[0])
        g["r"].append([[4]])
        g["deep"] = bale.Group({"x": 1.5}, {"level": np.int8(2)})
    found = bale.open_group("era.bale")
    assert_same(found["mean"], T.mean(axis=0))
    assert_same(found["s"].to_dense(), np.eye(3))
    assert [found[name].kind for name in "srq"] == ["sparse", "ragged", "quantized"]
    assert (found["r"].tolist(), found["words"].tolist()) == ([[1], [2, 3], [4]], ["a", "bc"])
    assert (found["deep/x"].item(), repr(found["deep"].attrs)) == (1.5, "{'level': np.int8(2)}")


def test_a_member_that_fails_leaves_the_old_one(g):
    with pytest.raises(ZeroDivisionError):
        g.update(new=T, t=bale.map_blocks(lambda block: 1 // 0, g["t"], dtype="f8"))
    assert contents(g) == {"t": T.tolist(), "time": [0, 1]}


def test_a_member_takes_a_storage_and_stays_packed(g):
    packed = bale.asarray(np.array([1, 2], "i2"))
    packed.attrs["scale_factor"] = 0.5
    g.put("packed", packed, codec="zstd", chunks=1)
    g["copy"] = g.pop("packed")
    assert (g["copy"].tolist(), g["copy"].info["stored_dtype"]) == ([0.5, 1], "int16")
    assert (g["copy"].chunks, "packed" in g) == ((1,), False)


def test_chunks_and_blocks_go_to_the_members_that_they_suit():
    bale.save("a.bale", {"t": T, "time": [0, 1]}, chunks=(1, 3, 4), blocks=(1, 1, 4))
    assert [x.blocks for x in bale.open_group("a.bale").values()] == [(1, 1, 4), (2,)]


def test_an_operator_in_place_is_one_commit(g):
    g["t"] += 1
    assert_same(g["t"], T + 1)
    assert json.loads(succeeds("log", "era.bale", "--json"))[0]["commit"] == 2


def test_attributes_of_groups_change(g):
    g["deep/x"] = 1
    g.attrs.update(n=np.float32(1.5), nan=np.nan, nested={"a": [1, None]})
    g["deep"].attrs["range"] = np.array([0, 9], "u1")
    del g.attrs["title"]
    with pytest.raises(TypeError):
        g.attrs.update(first=1, second=object())
    with pytest.raises(KeyError):
        del g.attrs["title"]
    found = bale.open_group("era.bale")
    assert repr(found.attrs) == "{'n': np.float32(1.5), 'nan': nan, 'nested': {'a': [1, None]}}"
    assert_same(found["deep"].attrs["range"], np.array([0, 9], "u1"))
    with pytest.raises(ValueError, match="mode 'r\\+'"):
        found.attrs["n"] = 2


def test_zarr_reads_the_members_that_were_put_and_removed():
    xr.Dataset({"t": ("x", [1, 2]), "old": ("x", [0, 0])}).to_zarr("a.zarr", zarr_format=2)
    group = bale.open_group("a.zarr", "r+", sync=False)
    group["t"] = group["t"] * 2
    del group["old"]
    theirs = zarr.open_consolidated("a.zarr")
    assert {name: x[...].tolist() for name, x in theirs.arrays()} == {"t": [2, 4]}


def test_paths_name_members(g):
    bale.save("era.bale::deep/u", T + 1, sync=False)
    with pytest.raises(FileExistsError):
        bale.save("era.bale::deep", {"v": T})
    paths = ["era.bale::low", "era.bale::high"]
    results = bale.compute(g["t"].min(axis=0), g["t"].max(axis=0), path=paths)
    bale.zeros(2, path="era.bale::zeros").append([1])
    assert_same(results[1], T[1])
    assert_same(g["low"] + g["deep/u"], T[0] + T + 1)
    assert g["zeros"].tolist() == [0, 0, 1]


@pytest.mark.parametrize("path", ["a.bale", "a.zarr"])
def test_remove_takes_the_path_of_a_member(path):
    bale.save(path, {"t": T, "deep": {"u": T}, "kept": [1]}, sync=False)
    bale.remove(f"{path}::t")
    bale.remove(f"{path}::deep")
    with pytest.raises(KeyError, match="no such member"):
        bale.remove(f"{path}::t")
    with pytest.raises(ValueError, match="name"):
        bale.remove(f"{path}::")
    assert contents(bale.open_group(path)) == {"kept": [1]}


def test_an_array_alone_can_be_tagged_and_get_company():
    bale.save("a.bale", [1, 2])
    group = bale.open_group("a.bale", "r+")
    group.tag("first")
    bale.open("a.bale", "r+").append(3)
    group["b"] = 4
    assert contents(group) == {"array": [1, 2, 3], "b": 4}
    assert bale.load("a.bale", tag="first").tolist() == [1, 2]


def test_pickles_and_tasks_keep_their_tag_and_their_commit(g):
    g.tag("old")
    old = bale.open_group("era.bale", tag="old")
    handles = pickle.dumps((old, old["t"], g["t"]))
    formulas = old["t"] + 1, g["time"] + 1, g["t"] + 1
    tasks = pickle.dumps([bale.to_dask(x).sum() for x in formulas])
    g["t"].append(T)
    g.compact()
    group, member, live = pickle.loads(handles)
    assert_same(group["t"] + member, 2 * T)
    assert len(live) == 4
    tagged, untouched, outdated = pickle.loads(tasks)
    assert (tagged.compute(), untouched.compute()) == ((T + 1).sum(), 3)
    with pytest.raises(OSError, match="has changed"):
        outdated.compute()


def test_a_snapshot_keeps_its_commit_and_is_pickled_as_values(g):
    snapshot = g.snapshot()
    g.clear()
    for group in snapshot, pickle.loads(pickle.dumps(snapshot)):
        assert (contents(group), group.attrs) == ({"t": T.tolist(), "time": [0, 1]}, {"title": "T"})
    assert pickle.loads(pickle.dumps(snapshot["time"])).tolist() == [0, 1]


def test_a_result_of_a_closed_file_can_be_saved_into_it(g):
    with bale.open_group("era.bale") as group:
        mean = group["t"].mean(axis=0)
    g["time"].append(2)
    bale.save("era.bale::mean", mean, sync=False)
    assert_same(g["mean"], T.mean(axis=0))


def test_what_is_not_committed_is_pickled_as_values(g):
    with pytest.raises(KeyError), g.transaction():  # noqa: PT012
        g["t"][0] = -1
        sent = pickle.dumps(g["t"])
        raise KeyError
    assert pickle.loads(sent)[0].max() == -1


def test_dask_writes_a_member(g):
    saved = bale.from_dask(da.from_array(T, (1, 2, 4)), "era.bale::u")
    assert_same(saved, T)
    assert (g["u"].info["codec"], os.listdir()) == ("pack", ["era.bale"])


def test_a_server_gives_members_and_tags(g, server):
    g.tag("old")
    g["t"] += 1
    assert_same(bale.open(f"{server.url}/era.bale::t"), T + 1)
    assert_same(bale.open_group(f"{server.url}/era.bale", tag="old")["t"], T)


@pytest.fixture
def dataset():
    coordinates = {"time": pd.date_range("2001", periods=2), "lat": ("lat", [3, 2, 1], {"u": "N"})}
    coordinates |= {"site": ("lat", ["a", "bc", "d"]), "height": 2.0}
    t = (("time", "lat", "lon"), np.where(T > 3, T, np.nan), {"range": np.float32(1)})
    made = xr.Dataset({"t": t, "wet": ("lat", [True, False, True])}, coordinates, {"title": "T"})
    made.t.encoding = {"dtype": "int16", "scale_factor": 0.5, "_FillValue": -1}
    return made


def test_xarray_objects_come_back_identical(dataset):
    tree = xr.DataTree.from_dict({"/": dataset, "/inner": dataset[["wet"]]})
    for x, load in (
        (dataset, xr.open_dataset),
        (dataset.t, xr.open_dataarray),
        (tree, xr.open_datatree),
    ):
        bale.save("x.bale", x, overwrite=True, sync=False)
        xr.testing.assert_identical(load("x.bale"), x)
        assert bale.open("x.bale::t").info["stored_dtype"] == "int16"


def test_a_variable_keeps_the_name_that_a_lone_array_has():
    dataset = xr.Dataset({"array": ("x", [1, 2], {"units": "K"})})
    bale.save("x.bale", dataset, sync=False)
    xr.testing.assert_identical(xr.open_dataset("x.bale"), dataset)


def test_xarray_objects_are_put_with_their_labels_and_read_at_a_tag(dataset):
    bale.save("x.bale", dataset[["wet"]], sync=False)
    group = bale.open_group("x.bale", "r+", sync=False)
    group.tag("dry")
    group["t"] = dataset.t
    group["whole"] = dataset
    bale.save("x.bale::deep/t", dataset.t, sync=False)
    with pytest.raises(ValueError, match="other values"):
        group["u"] = dataset.t.assign_coords(lat=[1, 2, 3])
    for name in None, "whole":
        xr.testing.assert_identical(xr.open_dataset("x.bale", group=name), dataset)
    xr.testing.assert_identical(xr.open_dataarray("x.bale", group="deep"), dataset.t)
    old = xr.open_dataset("x.bale", engine="bale", tag="dry", chunks={})
    xr.testing.assert_identical(pickle.loads(pickle.dumps(old)), dataset[["wet"]])


def test_xarray_opens_one_commit_while_another_thread_appends():
    bale.save("x.bale", xr.Dataset({"u": ("time", [0]), "v": ("time", [0])}, {"time": [0]}))
    group, done = bale.open_group("x.bale", "r+", sync=False), threading.Event()

    def append():
        while not done.wait(0.0002):
            with group.transaction():
                for array in group.values():
                    array.append(len(array))

    writer = threading.Thread(target=append)
    writer.start()
    try:
        for _ in range(10):
            found = xr.open_dataset("x.bale")
            assert found.u.values.tolist() == list(range(found.v.size))
    finally:
        done.set()
        writer.join()


def succeeds(*arguments):
    result = run(*arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_the_program_tags_lists_and_reads_commits(g):
    succeeds("tag", "era.bale", "before-fix")
    succeeds("eval", "t * 2", "t=era.bale::t", "-o", "era.bale::t", "--force")
    sums = [succeeds("eval", "t.sum()", "t=era.bale::t", *x) for x in ([], ["--tag", "before-fix"])]
    assert list(map(float, sums)) == [2 * T.sum(), T.sum()]
    latest, tagged = json.loads(succeeds("log", "era.bale", "--json"))
    assert (latest["tag"], tagged["tag"]) == (None, "before-fix")
    assert latest["commit"] > tagged["commit"]
    assert abs(pd.Timestamp(tagged["time"]) - pd.Timestamp.now("UTC")) < pd.Timedelta("1h")
    assert succeeds("log", "era.bale").split()[2::3] == ["(latest)", "before-fix"]
    succeeds("convert", "era.bale", "old.zarr", "--tag", "before-fix")
    assert_same(zarr.open("old.zarr")["t"][...], T)
    assert "├── t  float64 (2, 3, 4)" in succeeds("info", "era.bale")
    assert "already" in run("tag", "era.bale", "before-fix").stderr
    assert "save it as .bale" in run("log", "old.zarr").stderr
    before = os.path.getsize("era.bale")
    succeeds("tag", "--delete", "era.bale", "before-fix")
    assert succeeds("compact", "era.bale::t").startswith(f"{os.path.getsize('era.bale')} bytes")
    assert (g.tags, os.path.getsize("era.bale") < before) == ([], True)


def test_an_array_alone_converts_to_an_array():
    bale.save("a.bale", T)
    succeeds("convert", "a.bale", "a.zarr")
    assert_same(zarr.open_array("a.zarr")[...], T)
    assert json.loads(succeeds("info", "a.bale", "--json"))["shape"] == [2, 3, 4]


def test_check_names_the_tag_and_the_member_that_are_damaged(g, rng):
    noise = rng.random(100)
    g.put("deep/noise", noise, codec="none")
    g.tag("old")
    del g["deep"]
    assert succeeds("check", "era.bale") == "ok\n"
    path = Path("era.bale")
    path.write_bytes(path.read_bytes().replace(noise[50].tobytes(), bytes(8)))
    with pytest.raises(bale.CorruptError, match="1 member is damaged") as caught:
        bale.open_group("era.bale").check()
    (damage,) = caught.value.damage
    assert (damage.tag, damage.member, damage.where) == ("old", "deep/noise", (slice(0, 100),))
    result = run("check", "era.bale")
    assert result.returncode == 1
    assert result.stdout.startswith("tag old, member deep/noise, chunk 0, elements [0:100]")
    assert json.loads(run("check", "era.bale", "--json").stdout)["damage"][0]["tag"] == "old"
    assert succeeds("check", "era.bale::t") == "ok\n"


@pytest.mark.parametrize(
    "storage",
    [{"tolerance": 0.05}, {"keep_bits": 5, "codec": "zstd"}, {"favor": "size", "blocks": (7, 9)}],
    ids=str,
)
def test_going_back_to_a_tag_keeps_the_storage(g, storage, rng):
    g.put("deep/u", rng.random((50, 100)), **storage)
    g.tag("a")
    old = bale.open_group("era.bale", tag="a")
    for name in "deep/u", "deep":
        g["deep/u"] = [0]
        g[name] = old[name]
        assert g["deep/u"].tolist() == old["deep/u"].tolist()
        for key in "codec", "blocks", "tolerance", "keep_bits", "favor":
            assert g["deep/u"].info.get(key) == old["deep/u"].info.get(key)
    g["copy"] = old["deep/u"]
    assert not g["copy"].info["tolerance"]


def test_a_file_that_is_saved_over_itself_does_not_lose_its_tags(g):
    g.tag("v1")
    for x in g, g["t"], {"sum": g["t"] + 1}, bale.open("era.bale::t", tag="v1"):
        with pytest.raises(ValueError, match="would drop its tags, such as 'v1'; untag"):
            bale.save("era.bale", x, overwrite=True)
    bale.save("era.bale::t", g["t"], favor="size", overwrite=True)
    assert g.tags == ["v1"]
    bale.save("era.bale", {"other": [1]}, overwrite=True)
    assert g.tags == []


def test_mistaken_arguments_are_named(g):
    with pytest.raises(ValueError, match=r"tolerance must be from 1e-300 to 1e300 for float64$"):
        g.put("z", [1.0], tolerance=0)
    with pytest.raises(TypeError, match="the codec must be a str, not 1"):
        g.put("z", [1.0], codec=1)
    for keyword in "tag", "name":
        with pytest.raises(TypeError, match=f"the {keyword} must be a str, not 1"):
            bale.open_group("era.bale", **{keyword: 1})
    with pytest.raises(ValueError, match=r"bale.save\(path, {}\)"):
        bale.open_group("new.bale", "w")
