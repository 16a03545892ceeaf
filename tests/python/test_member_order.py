"""xarray gets variables in the order in which they were added, which `to_dataarray` shows."""

import bale
import pytest
import xarray as xr

RGB = xr.Dataset({name: ("x", [i]) for i, name in enumerate(["red", "green", "blue"])})


def order(path, **options):
    with xr.open_dataset(path, engine="bale", **options) as dataset:
        return list(dataset)


@pytest.mark.parametrize("format", ["NETCDF4", "NETCDF3_64BIT"])
def test_netcdf_and_its_copies_keep_their_order(format, tmp_path):
    RGB.to_netcdf(tmp_path / "a.nc", format=format)
    bale.save(tmp_path / "a.bale", bale.open_group(tmp_path / "a.nc"))
    bale.save(tmp_path / "b.bale", bale.open_group(tmp_path / "a.bale"))
    for name in "a.nc", "a.bale", "b.bale":
        assert (
            xr.open_dataset(tmp_path / name, engine="bale")
            .to_dataarray()
            .equals(RGB.to_dataarray())
        )


def test_members_keep_their_places_as_in_a_dict(tmp_path):
    bale.save(path := tmp_path / "a.bale", RGB, sync=False)
    g = bale.open_group(path, "r+", sync=False)
    g.tag("first")
    g["alpha"] = g["red"] = RGB.blue
    g["green"][0] = 7
    del g["blue"]
    with g.transaction():
        g["z/y/x"] = g["cyan"] = g["blue"] = RGB.blue
        g.save(tmp_path / "b.bale")
    g.compact()
    assert order(path) == order(tmp_path / "b.bale") == ["red", "green", "alpha", "cyan", "blue"]
    assert order(path, tag="first") == list(RGB)
    for names in list(RGB), ["green", "blue", "red"]:
        g["deep"] = RGB[names]
        assert order(path, group="deep") == names


def test_a_tree_keeps_the_order_of_its_children(tmp_path):
    bale.save(
        tmp_path / "a.bale", xr.DataTree.from_dict({"z": RGB, "z/y": RGB, "z/b": RGB, "a": RGB})
    )
    tree = xr.open_datatree(tmp_path / "a.bale")
    assert list(tree.children) == ["z", "a"]
    assert list(tree["z"].children) == ["y", "b"]
