"""The real fields that the benchmarks run on."""

import gzip
import runpy
from pathlib import Path

import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data" / "fields"
FERRET = Path("/usr/share/ferret-vis/data")

FILES = {
    "winds": "navy_winds_f32",
    "ocean": "ocean_temp_f32",
    "relief": "etopo5_i16",
    "landsat": "landsat8_u16",
    "radar": "radolan_precip_f32",
    "rain": "boxpol_rainsum_f64",
}

# The file, its variables and their type, in Debian's ferret-datasets.
NETCDF = {
    "winds": ("monthly_navy_winds.cdf", ("UWND", "VWND"), "float32"),
    "ocean": ("ocean_atlas_subset.nc", ("TEMP",), "float32"),
    "relief": ("etopo5.cdf", ("ROSE",), "int16"),
}


def available() -> list[str]:
    if SHARED.is_dir():
        return list(FILES)
    return [name for name, (file, _, _) in NETCDF.items() if (FERRET / file).exists()]


def load(name: str) -> np.ndarray:
    if SHARED.is_dir():
        with gzip.open(SHARED / f"{FILES[name]}.npy.gz") as stream:
            return np.asarray(np.load(stream))
    from scipy.io import netcdf_file

    file, variables, dtype = NETCDF[name]
    with netcdf_file(FERRET / file, mmap=False, maskandscale=True) as data:
        layers = [np.ma.filled(data.variables[variable][:], np.nan) for variable in variables]
    return np.stack(layers).squeeze().astype(dtype)


def corpus() -> dict[str, np.ndarray]:
    """The fields that judge a codec: these, and six more where they are at hand."""
    if not SHARED.is_dir():
        return {name: load(name) for name in available()}
    return dict(runpy.run_path(str(SHARED.parents[1] / "corpus.py"))["fields"]())


def reanalysis() -> np.ndarray:
    """Six global maps of the eastward wind, at 0.75 degrees where those are at hand."""
    if not SHARED.is_dir():
        return np.asarray(load("winds")[0, :12:2])
    with gzip.open(SHARED.parent / "era_wind_unpacked.npy.gz") as stream:
        return np.concatenate(np.load(stream))


def repeated(field: np.ndarray, elements: int) -> np.ndarray:
    """The field, repeated along its first axis to about so many elements."""
    return np.resize(field, (max(1, elements // field[0].size), *field.shape[1:]))
