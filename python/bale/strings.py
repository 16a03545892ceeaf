"""The functions of `numpy.strings`, for text of any width and for bytes.

>>> import bale
>>> names = bale.asarray(["Oslo", "São Paulo"], "string")
>>> bale.strings.str_len(names).tolist(), bale.strings.find(names, "o").tolist()
([4, 9], [3, 2])
"""

from . import _functions

add = _functions.TABLES["add"]
equal, not_equal = _functions.TABLES["equal"], _functions.TABLES["not_equal"]
less, less_equal = _functions.TABLES["less"], _functions.TABLES["less_equal"]
greater, greater_equal = _functions.TABLES["greater"], _functions.TABLES["greater_equal"]

str_len = _functions.routine("strings.str_len")
find, rfind = _functions.routine("strings.find"), _functions.routine("strings.rfind")
count = _functions.routine("strings.count")
startswith = _functions.routine("strings.startswith")
endswith = _functions.routine("strings.endswith")
encode, decode = _functions.routine("strings.encode"), _functions.routine("strings.decode")

__all__ = [name for name in dir() if not name.startswith("_")]
