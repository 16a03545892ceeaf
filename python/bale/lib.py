"""What NumPy keeps in `numpy.lib`."""

from types import SimpleNamespace

from ._functions import TABLES

__all__ = ["stride_tricks"]

stride_tricks = SimpleNamespace(sliding_window_view=TABLES["sliding_window_view"])
