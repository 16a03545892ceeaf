"""What C needs to know beyond the table's signatures, which have no types.

A parameter's type follows from its name, or else from its default. Any other is an array.
"""


def _words(text: str) -> list[str]:
    return text.split()


TOPICS = {
    "elementwise": "NumPy's ufuncs, which broadcast their operands and fuse with each other",
    "statistics": "Reductions, quantiles, histograms and correlations",
    "shapes": "Views, joins and other rearrangements",
    "sorting": "Sorting, searching, sets and running totals",
    "values": "Making, choosing and converting values and positions",
    "calculus": "Derivatives, interpolation, polynomials and signals",
    "linalg": "Products and numpy.linalg",
    "fft": "numpy.fft",
    "random": "Random numbers, as the methods of NumPy's Generator give them",
    "kinds": "Ragged, sparse and quantized arrays",
    "strings": "numpy.strings",
    "ndimage": "scipy.ndimage",
}

# Rows that another function serves: one that is written by hand, or that of a second name.
SERVED_BY = {name: name for name in _words("arange astype concatenate full groupby linspace ones")}
SERVED_BY |= {name: name for name in _words("reshape round stack transpose zeros")}
SERVED_BY |= {
    "block": "concatenate",
    "around": "round",
    "array": "astype",
    "concat": "concatenate",
    "datetime64": "astype",
    "timedelta64": "astype",
    "max": "amax",
    "min": "amin",
    "permute_dims": "transpose",
    "view": "view_as",
    "reshape_copies": "describe",
}

# Where the name is taken, as by the call that changes an array.
RENAMED = {
    "append": "appended",
    "delete": "deleted",
    "field": "record_field",
    "insert": "inserted",
    "part": "composite_part",
    "resize": "resized",
    "split": "split_evenly",
}

# Outputs other than one result. "*" is as many as the arguments call for.
OUTPUTS = {
    "frexp": "mantissa exponent",
    "histogram": "counts edges",
    "histogram2d": "counts x_edges y_edges",
    "linalg.eig": "values vectors",
    "linalg.eigh": "values vectors",
    "linalg.lstsq": "solution residuals rank singular_values",
    "linalg.qr": "q r",
    "linalg.slogdet": "sign logarithm",
    "linalg.svd": "u s vh",
    "linalg.svd_compressed": "u s vh",
    "linalg.advise": "*",
    "ufunc.at": "places values",
    "modf": "fraction whole",
    "ndimage.label": "labels count",
    "random.ks_test": "statistic p_value",
    "unique_all": "values indices inverse counts",
    "unique_counts": "values counts",
    "unique_inverse": "values inverse",
}
OUTPUTS |= dict.fromkeys(
    ["tril_indices", "triu_indices", "tril_indices_from", "triu_indices_from"], "rows columns"
)
_LISTS = """array_split atleast_1d atleast_2d atleast_3d broadcast_arrays dsplit gradient
histogramdd hsplit indices ix_ meshgrid nonzero polyfit sparse_coords split unique unravel_index
unstack vsplit"""
OUTPUTS |= dict.fromkeys(_words(_LISTS), "*")

# A key is a parameter of any function, "module. parameter" or "function parameter". A value is its
# kind; or "" to leave it out; or several options, as "field:kind", of which a call may give one.
KINDS: dict[str, str] = {}


def _add(kind: str, names: str) -> None:
    KINDS.update(dict.fromkeys((name.strip() for name in names.split(",")), kind))


_add("", "out, overwrite_input, copy, device, compute, compute_uv, returned, a_min, a_max")
_add("dtype", "dtype")
_add("text", "kind, norm, format, encoding, reflect_type, subscripts, name, ufunc, sub, prefix")
_add("text", "suffix")
_add("bool", "stable, density, digitize right")
_add("array", "where, initial, select default")
_add("integer", "n, k, N, M, m, axis1, axis2, deg, seed, group, width, end, high, low, ddof")
_add("integer", "rank, connectivity")
_add("axis", "rollaxis axis")
_add("array", "rot90 m, flip m, flipud m, fliplr m, tril m, triu m, cov m")
_add("bool", "angle deg")
_add("double", "correction, rcond, rtol, tol, period, discont, left, right, percentile")
_add("text", "matmul left, matmul right, linalg.matmul left, linalg.matmul right")
_add("double", "random.uniform low, random.uniform high, random.gamma shape, random.beta a")
_add("double", "random.beta b, random.binomial p, posinf, neginf, linalg.vector_norm ord")
_add("integers", "axis, axes, s, source, destination, shape, new_shape, window_shape, shift, reps")
_add("integers", "size, kth, dimensions, dims")
_add("doubles", "q, histogram range, histogram_bin_edges range")
_add("arrays", "arrays, tup, keys, condlist, choicelist, choices, multi_index, coords")
_add("ord:double ord_name:text", "ord")
_add("p:double p_name:text", "linalg.cond p")
_add("bins:integer edges:array estimator:text", "histogram bins, histogram_bin_edges bins")
_add("bins:integers edges:arrays", "histogram2d bins, histogramdd bins")
_add("axes:integer axis_pairs:array", "tensordot axes, linalg.tensordot axes")
_add("", "brute_force, prefilter, return_distances, return_indices, distances")
_add("", "ndimage.distance_transform_edt indices")
_add("dtype", "output")
_add("texts", "ndimage. mode")
_add("integers", "origin, radius, output_shape, ndimage.gaussian_filter order")
_add("doubles", "ndimage. sigma, sampling, ndimage. zoom, ndimage. shift, ndimage. offset")
_add("double", "ndimage.gaussian_filter1d sigma, ndimage. angle")
_add("integer", "ndimage.gaussian_filter1d radius")
for _name in ("uniform", "minimum", "maximum"):
    _add("integer", f"ndimage.{_name}_filter1d size")

# What a parameter is called in C, where its own name is a keyword or taken.
SPELLINGS = {"default": "otherwise", "result": "given", "options": "settings", "char": "character"}
