"""What `test_file_systems.py` runs in processes of their own, in an empty folder."""

import itertools
import os
import shutil
import traceback
from pathlib import Path

import bale
import numpy as np

FOLDER = {"contiguous": False}
KINDS = [("a.bale", {}), ("a.zarr", {}), ("a.b2nd", {}), ("a.b2nd", FOLDER)]


def save(path, values, **storage):
    bale.save(path, np.array(values), overwrite=True, sync=False, chunks=2, **storage)


def fails(call, error):
    try:
        call()
    except error:
        return True
    return False


def start(function, *arguments):
    child = os.fork()
    if not child:
        status = 1
        try:
            function(*arguments)
            status = 0
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(status)
    return child


def outcome(child):
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def hidden():
    return [path for path in Path().rglob(".bale-*") if path.name != ".bale-lock"]


def live_a_life():
    for (path, storage), other in itertools.product(KINDS, [{}, FOLDER]):
        save(path, [1, 2, 3], **(other if path == "a.b2nd" else {}))
        os.chmod(path, 0o700)
        assert fails(lambda path=path: bale.save(path, [0]), FileExistsError)
        save(path, [4, 5, 6, 7, 8], **storage)
        array = bale.open(path, "r+", sync=False)
        array[1:4] = 9
        array.append([1, 1])
        array.compact()
        assert bale.open(path).tolist() == [4, 9, 9, 9, 8, 1, 1]
        assert os.stat(path).st_mode & 0o077 == 0
        bale.remove(path)
    for length in 2, 3:
        bale.save("a.npy", np.arange(length), overwrite=True)
    assert np.load("a.npy").tolist() == [0, 1, 2]
    bale.remove("a.npy")
    for members in {"old": [1]}, {"t": [2], "u": [3]}:
        bale.save("kept.zarr", members, overwrite=True, sync=False)
    save("kept.zarr/t", [4, 5])
    bale.remove("kept.zarr/u")
    assert sorted(os.listdir("kept.zarr")) == ["t", "zarr.json"]


def add_ones(path):
    array = bale.open(path, "r+", sync=False)
    for _ in range(15):
        with array.transaction():
            array[...] += 1


def race():
    for path, storage in KINDS:
        save(path, [0, 0, 0], **storage)
        array = bale.open(path, "r+", sync=False)
        with array.transaction():
            array[...] = 1
            assert bale.open(path).tolist() == [0, 0, 0]
        assert [outcome(child) for child in [start(add_ones, path) for _ in range(3)]] == [0] * 3
        assert array.tolist() == [46] * 3


def doomed(step, change):
    os.environ["KILL_AT"] = str(step)
    change()


def values_at(path):
    return bale.open(path).tolist() if not fails(lambda: bale.open(path), OSError) else None


def die_at_each_step():
    old, new = [1, 2, 3], [7, 8, 9, 9]
    changes = [
        ("a.zarr", {}, lambda: save("a.zarr", new), new),
        ("a.zarr", {}, lambda: bale.open("a.zarr", "r+", sync=False).insert(0, [5]), [5, *old]),
        ("a.zarr", {}, lambda: bale.remove("a.zarr"), None),
        ("a.bale", {}, lambda: save("a.bale", new), new),
        ("a.b2nd", {}, lambda: save("a.b2nd", new), new),
        ("a.b2nd", {}, lambda: save("a.b2nd", new, **FOLDER), new),
        ("a.b2nd", FOLDER, lambda: save("a.b2nd", new), new),
    ]
    for path, storage, change, result in changes:
        seen = []
        for step in itertools.count(1):
            save(path, old, **storage)
            status = outcome(start(doomed, step, change))
            seen.append(values_at(path))
            assert seen[-1] in (old, result), (path, step, seen)
            if status == 0:
                break
            assert status == -9
            if result:
                save(path, old, **storage)
                change()
            else:
                fails(change, OSError)  # it may be gone, or an empty folder
            assert not hidden(), (path, step, hidden())
            shutil.rmtree(path) if os.path.isdir(path) else Path(path).unlink(missing_ok=True)
        assert (seen[0], seen[-1]) == (old, result)
        if result:
            bale.remove(path)


def die_in_a_group():
    for step in itertools.count(1):
        bale.save("g.zarr", {"deep": {"t": [1, 2]}}, overwrite=True, sync=False)
        status = outcome(start(doomed, step, lambda: save("g.zarr/deep/t", [3])))
        group = bale.open_group("g.zarr")
        assert step % 2 or group.walk() == ["deep/", "deep/t"]
        assert group["deep/t"].tolist() in ([1, 2], [3])
        if status == 0:
            break


def change_under_lazy_results():
    for name in "a.npy", "a.bale", "a.b2nd", "a.zarr":
        storage = {} if name == "a.npy" else {"codec": "none"}
        bale.save(name, np.arange(8), **storage)
        bale.save("other" + name, np.arange(8) + 1, **storage)
        lazy = bale.open(name) * 2
        assert lazy.tolist() == list(range(0, 16, 2))
        lazy = bale.open(name) * 2
        inner = "/c/0" * (name == "a.zarr")
        shutil.copyfile("other" + name + inner, name + inner)
        assert fails(lazy.tolist, OSError), name
        assert bale.open(name).tolist() == list(range(1, 9))
    lazy = bale.open("a.zarr").sum()
    os.remove("a.zarr/c/0")
    assert fails(lazy.item, OSError)
