"""xarray's own backends and its NumPy arrays are the oracle."""

import pickle

import bale
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support import ROOT, field, shared

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


def winds(u, v):
    dims = "time", "lat", "lon"
    coords = {
        "time": pd.date_range("1982-01-01", periods=len(u), freq="MS", unit="ns"),
        "lat": ("lat", np.linspace(-90, 90, u.shape[1]), {"units": "degrees_north"}),
        "lon": np.arange(u.shape[2]) * 2.5,
    }
    variables = {"u": (dims, u, {"units": "m/s"}), "v": (dims, v)}
    return xr.Dataset(variables, coords, {"title": "Winds"})


@pytest.fixture(scope="module")
def plain():
    values = np.random.default_rng(1).normal(0, 5, (2, 30, 7, 9)).astype("float32")
    values[0, ::7, 2:4] = np.nan
    return winds(*values)


@pytest.fixture(scope="module", params=["memory", "file"])
def ours(request, plain, tmp_path_factory):
    if request.param == "file":
        path = tmp_path_factory.mktemp("winds") / "a.zarr"
        bale.save(path, plain, chunks=(4, 5, 9))
        return xr.open_dataset(path, engine="bale")
    arrays = {
        name: bale.asarray(x.values, chunks=(4 + len(x.attrs), 5, 9)) for name, x in plain.items()
    }
    return plain.copy(data=arrays)


def assert_agree(actual, expected):
    actual = actual.compute()
    xr.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-4)
    pairs = [(actual, expected)]
    if isinstance(expected, xr.Dataset):
        pairs = [(actual[name], expected[name]) for name in expected]
    for got, wanted in pairs:
        assert (type(got.data), got.dtype, got.attrs) == (np.ndarray, wanted.dtype, wanted.attrs)


ALONG_TIME = {"input_core_dims": [["time"]], "output_core_dims": [["time"]]}
STAY_LAZY = """
np.sqrt(d.u**2 + d.v**2)
d.u * np.cos(np.deg2rad(d.lat))
d.u - d.u.mean("time")
d.mean("time")
d.u.std(["lat", "lon"], ddof=1)
d.u.sum("time", min_count=28)
d.u.max("lon", skipna=False)
d.u.count("time")
d.u.median("time")
d.u.quantile([0.1, 0.9], "time")
d.v.argmax("time")
d.u.cumsum("time")
d.u.diff("time")
d.u.groupby("time.month").mean()
d.u.groupby("time.season").std()
d.groupby("time.year").max()
d.u.groupby("time.month") - d.u.groupby("time.month").mean()
d.groupby("time.month") - d.groupby("time.month").mean()
d.u.groupby("time.month") - d.u.groupby("time.month").mean().compute()
d.u.groupby("time.month").map(lambda x: x - x.mean("time"))
d.u.groupby("time.year").first()
d.u.resample(time="YS").mean()
d.u.coarsen(time=3).mean()
d.u.rolling(time=3).mean()
d.u.rolling(time=4, center=True, min_periods=1).max()
d.u.weighted(np.cos(np.deg2rad(d.lat))).mean(["lat", "lon"])
d.u.where(d.v > 0)
d.u.fillna(0).clip(-1, 1).round(1)
xr.where(d.u > d.v, d.u, 0)
d.sel(time="1983", lat=slice(-40, 40))
d.u.sel(lat=[10, -50], lon=4, method="nearest")
d.u.transpose("lon", ...).sortby("lat", ascending=False)
d.u.shift(time=2).roll(lon=3)
d.u.pad(lon=1, mode="wrap")
d.u.reindex(lon=[0, 1, 2.5])
d.u.stack(cell=["lat", "lon"])
d.u.stack(cell=["lat", "lon"]).unstack()
d.u.astype("float64").expand_dims(member=2)
xr.concat([d.u, d.v], "part")
d.to_dataarray()
xr.zeros_like(d.u)
xr.corr(d.u, d.v, "time")
d.v.integrate("lon")
d.copy(deep=True)
d.persist()
xr.apply_ufunc(np.unwrap, d.v, **ALONG_TIME, dask="parallelized")
""".strip().splitlines()

OTHERS = """
d.u.isel(time=1, lat=1, lon=1)
d.chunk(time=7).mean("time").compute()
""".strip().splitlines()


@pytest.mark.parametrize("text", STAY_LAZY + OTHERS)
def test_an_operation_gives_xarrays_result(text, ours, plain):
    actual, expected = (eval(text, globals(), {"d": d}) for d in (ours, plain))
    if text in STAY_LAZY:
        for x in actual.values() if isinstance(actual, xr.Dataset) else [actual]:
            assert isinstance(x.data, bale.Array)
    assert_agree(actual, expected.compute())


def test_a_copy_is_assigned_to(ours, plain):
    copies = ours.copy(deep=True), plain.copy(deep=True)
    for d in copies:
        d.u.loc["1982-03"] = 0
        d["v"] += 1
    assert_agree(*copies)
    assert_agree(ours, plain)


def test_points_are_selected_from_an_opened_file(plain, tmp_path):
    bale.save(tmp_path / "a.zarr", plain)
    points = {"time": xr.DataArray([1, 2], dims="p"), "lon": xr.DataArray([3, 0], dims="p")}
    assert_agree(
        xr.open_dataset(tmp_path / "a.zarr", engine="bale").isel(points), plain.isel(points)
    )


def test_the_climatology_of_the_real_winds_is_xarrays(tmp_path):
    winds(*field("navy_winds_f32")).to_netcdf(tmp_path / "winds.nc")

    def climatology(engine):
        with xr.open_dataset(tmp_path / "winds.nc", engine=engine) as d:
            return np.sqrt(d.u**2 + d.v**2).groupby("time.month").mean()

    with bale.config(memory="8MB"):
        assert_agree(climatology("bale"), climatology("netcdf4"))


@pytest.mark.parametrize("how", ["mean", "sum", "std", "count", "max"])
@pytest.mark.parametrize("groups", ["time.month", "time.year"])
def test_groups_share_their_passes_over_the_data(how, groups):
    class Counted:
        shape, dtype, chunks, reads = (144, 40, 50), "float32", (48, 40, 50), 0

        def __getitem__(self, key):
            self.reads += 1
            return values[key]

    values, source = np.random.default_rng(1).random(Counted.shape, "float32"), Counted()
    results = [winds(x, x).u.groupby(groups) for x in (bale.proxy(source), values)]
    with bale.config(threads=2):  # each may read a chunk
        assert_agree(*(getattr(x, how)() for x in results))
    assert source.reads <= (12 if how == "std" else 6)


def test_groups_of_a_zarr_store_share_a_pass_unless_it_changed_in_between(tmp_path):
    a = bale.asarray(np.arange(24.0).reshape(12, 2), path=tmp_path / "a.zarr")
    assert bale.stack([a[i::3].sum(0) for i in range(3)]).explain().count("reduce") == 1
    before = a[0::2].sum(0)
    a[...] = 1
    assert bale.stack([before, a[1::2].sum(0)]).tolist() == [[60, 66], [6, 6]]


def test_a_group_by_is_not_left_to_flox(ours, monkeypatch):
    monkeypatch.setattr(xr.core._aggregations, "flox_available", True)
    assert ours.groupby("time.month").mean().u.data.flags.lazy


def test_nothing_is_read_before_it_is_asked_for(plain):
    class Unreadable:
        shape, dtype = plain.u.shape, plain.u.dtype

    u = plain.u.copy(data=bale.proxy(Unreadable()))
    anomaly = (u.groupby("time.month") - u.groupby("time.month").mean()).to_dataset(name="a")
    assert "bale.Array" in repr(anomaly) + anomaly._repr_html_()
    with pytest.raises(TypeError, match="not subscriptable"):
        anomaly.load()


def test_a_climatology_stays_in_the_budget(tmp_path):
    u = bale.random.default_rng(1).random((480, 128, 256), "float32")
    bale.save(tmp_path / "big.zarr", winds(u, u).u, chunks=(4, 128, 256), sync=False, codec="none")
    with bale.config(memory="12MB"):
        before = bale.memory_usage(restart=True).now
        opened = xr.open_dataarray(tmp_path / "big.zarr", engine="bale")
        climate = opened.groupby("time.month").mean().values
        assert bale.memory_usage().peak - before < 12e6 < u.nbytes / 5
    np.testing.assert_allclose(climate[5], np.asarray(u[5::12]).mean(axis=0), 1e-5)


ENCODINGS = [
    {},
    {"_FillValue": -99.9},
    {"missing_value": -99.0, "_FillValue": None},
    {"dtype": "int16", "scale_factor": 0.01, "add_offset": 2.0, "_FillValue": -32768},
    {"dtype": "int16", "scale_factor": np.float32(0.01), "_FillValue": -1},
    {"dtype": "int32", "_FillValue": -999},
    {
        "dtype": "int8",
        "_Unsigned": "true",
        "scale_factor": 0.5,
        "add_offset": -50.0,
        "_FillValue": -1,
    },
]


@pytest.mark.parametrize("encoding", ENCODINGS, ids=str)
@pytest.mark.parametrize("form", ["netcdf4", "zarr2", "zarr3"])
@pytest.mark.parametrize("options", [{}, {"decode_cf": False}], ids=["decoded", "raw"])
def test_a_file_opens_as_with_xarrays_engine(plain, tmp_path, form, encoding, options):
    plain = plain.assign_coords(height=2.0, cell=plain.lat * plain.lon).assign(when=plain.time)
    path, engine = tmp_path / "a", form.rstrip("23")
    if engine == "zarr":
        plain.to_zarr(path, zarr_format=int(form[-1]), encoding={"u": encoding})
    else:
        plain.to_netcdf(path, encoding={"u": encoding})
    actual = xr.open_dataset(path, engine="bale", **options)
    assert isinstance(actual.u.data, bale.Array)
    with xr.open_dataset(path, engine=engine, **options) as expected:
        xr.testing.assert_identical(actual.compute(), expected.compute())
        assert actual.dtypes == expected.dtypes


@pytest.mark.parametrize("name", ["A1B_north_america", "hybrid_height", "rotated_pole"])
def test_real_netcdf_opens_as_with_xarrays_engine(name):
    path = shared("formats", "netcdf", "iris", f"{name}.nc")
    with xr.open_dataset(path) as expected:
        xr.testing.assert_identical(xr.open_dataset(path, engine="bale").load(), expected.load())


@pytest.mark.parametrize("zarr_format", [2, 3])
def test_a_saved_dataset_opens_with_both_engines(ours, plain, tmp_path, zarr_format):
    def extended(d):
        more = {
            "calm": d.v < 1,
            "zeros": (d.v * 0).astype("int16"),
            "later": d.time + np.timedelta64(1, "D"),
        }
        return d.assign(more).assign_coords(height=2.0, cell=d.lat * d.lon, site=["Åre", "Oslo"])

    bale.save(tmp_path / "a.zarr", extended(ours), zarr_format=zarr_format)
    for engine in ("bale", "zarr"):
        again = xr.load_dataset(tmp_path / "a.zarr", engine=engine)
        xr.testing.assert_identical(again, extended(plain))
        assert again.dtypes == extended(plain).dtypes


@pytest.mark.parametrize("chunks", [None, {"time": 7}])
def test_the_lazy_dataset_of_another_engine_is_saved(plain, tmp_path, chunks):
    plain.to_netcdf(tmp_path / "a.nc", encoding={"u": ENCODINGS[3]})
    with xr.open_dataset(tmp_path / "a.nc", chunks=chunks) as other:
        bale.save(tmp_path / "a.zarr", other)
        xr.testing.assert_identical(
            xr.load_dataset(tmp_path / "a.zarr", engine="bale"), other.load()
        )


@pytest.mark.parametrize("name", ["a.b2nd", "a.zarr"])
@pytest.mark.parametrize("label", ["u", None])
def test_a_data_array_keeps_its_labels(ours, plain, tmp_path, name, label):
    bale.save(tmp_path / name, ours.u.assign_coords(height=2).rename(label))
    again = xr.load_dataarray(tmp_path / name, engine="bale")
    xr.testing.assert_identical(again, plain.u.assign_coords(height=2).rename(label))


def test_saving_leaves_the_source_alone_and_refuses_what_does_not_fit(ours, tmp_path):
    bale.save(tmp_path / "u.npy", ours.u)
    np.testing.assert_array_equal(np.load(tmp_path / "u.npy"), ours.u.values)
    with pytest.raises(ValueError, match="one data variable"):
        bale.save(tmp_path / "both.b2nd", ours)
    a = bale.arange(3)
    bale.save(tmp_path / "a.zarr", xr.DataArray(a, attrs={"units": "K"}))
    assert not a.attrs


@pytest.mark.parametrize("method", ["to_netcdf", "to_zarr"])
def test_xarrays_writers_take_bale_arrays(ours, plain, tmp_path, method):
    for name, d in (("ours", ours), ("plain", plain)):
        getattr(d * 2, method)(tmp_path / name, encoding={"u": ENCODINGS[3]})
    engine = "zarr" if method == "to_zarr" else "netcdf4"
    xr.testing.assert_identical(
        *(xr.load_dataset(tmp_path / x, engine=engine) for x in ("ours", "plain"))
    )


def test_a_lone_array_is_a_dataset_of_one_variable(tmp_path):
    path = ROOT / "examples" / "data" / "u.npy"
    expected = xr.DataArray(np.load(path)).to_dataset(name="u")
    xr.testing.assert_identical(xr.load_dataset(path, engine="bale"), expected)
    a = bale.asarray([[1, 2]], path=tmp_path / "t.b2nd")
    a.attrs.update(units="K", _ARRAY_DIMENSIONS=["y", "x"])
    expected = xr.Dataset({"t": (("y", "x"), [[1, 2]], {"units": "K"})})
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "t.b2nd"), expected)


def test_nameless_dimensions_of_other_lengths_do_not_clash(tmp_path):
    np.savez(tmp_path / "a.npz", a=np.ones((2, 3)), b=np.ones(4), c=np.ones(2))
    opened = xr.open_dataset(tmp_path / "a.npz", engine="bale", drop_variables="c")
    assert dict(opened.sizes) == {"dim_0": 2, "dim_1": 3, "b_dim_0": 4}


def test_groups_are_a_tree(plain, tmp_path):
    tree = xr.DataTree.from_dict({"/": plain[["u"]], "a/b": plain[["v"]]})
    bale.save(tmp_path / "t.zarr", tree)
    for engine in ("bale", "zarr"):
        xr.testing.assert_identical(
            xr.open_datatree(tmp_path / "t.zarr", engine=engine).load(), tree
        )
    assert list(xr.open_dataset(tmp_path / "t.zarr", engine="bale", group="a/b")) == ["v"]


def test_dask_reads_through_the_backend_and_gets_only_paths(tmp_path):
    values = np.random.default_rng(2).random((2, 24, 50, 60), "float32")
    plain = winds(*values)
    for year in ("1982", "1983"):
        plain.sel(time=year).to_netcdf(
            tmp_path / f"{year}.nc", encoding={"u": {"_FillValue": -9.0}}
        )
    opened = xr.open_mfdataset(sorted(tmp_path.iterdir()), engine="bale")
    alone = xr.open_dataset(tmp_path / "1982.nc", engine="bale")
    for source, expected in ((opened, plain), (alone, plain.sel(time="1982"))):
        pickled = pickle.dumps(source)
        assert len(pickled) < values.nbytes / 20
        xr.testing.assert_identical(pickle.loads(pickled).compute(), expected)
