"""Imports the extension module before all else, and keeps its libraries out of the global scope.

After `sys.setdlopenflags(os.RTLD_GLOBAL)`, other packages would otherwise call the json-c or
libdeflate that bale links, in place of their own.
"""

import importlib
import os
import sys

_flags = sys.getdlopenflags()
sys.setdlopenflags(os.RTLD_NOW | os.RTLD_LOCAL)
try:
    importlib.import_module("._core", __package__)
finally:
    sys.setdlopenflags(_flags)
