"""bale in xarray: the backend `engine="bale"`, and the manager of bale arrays in a DataArray.

xarray finds both by the package's entry points.
"""

from ._backend import Backend
from ._manager import Manager

__all__ = ["Backend", "Manager"]
