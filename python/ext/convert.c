/* Between Python's objects and the library's plain values. */
#include "core.h"

int to_dtype(PyObject *object, void *dtype) {
    *(const bale_dtype **)dtype = NULL;
    if (object == Py_None)
        return 1;
    const char *name = PyUnicode_AsUTF8AndSize(object, NULL);
    bale_error error;
    return name && succeeded(bale_parse_dtype(dtype, name, &error), &error);
}

int to_number(PyObject *object, void *out) {
    bale_number *number = out;
    if (!PyLong_Check(object)) {
        *number = bale_float(PyFloat_AsDouble(object));
        return !PyErr_Occurred();
    }
    int overflow;
    const long long value = PyLong_AsLongLongAndOverflow(object, &overflow);
    *number = PyBool_Check(object) ? bale_bool(value) : bale_int(value);
    if (overflow)
        *number = bale_uint(PyLong_AsUnsignedLongLong(object));
    if (overflow && PyErr_Occurred()) {
        PyErr_Clear();
        *number = (bale_number){BALE_NUMBER_HUGE, .f = PyLong_AsDouble(object)};
    }
    return !PyErr_Occurred();
}

/* Of too long a tuple only the length counts, for the library to refuse. Lengths saturate. */
int to_extents(PyObject *object, void *out) {
    bale_extents *extents = out;
    const Py_ssize_t ndim = PyTuple_Size(object);
    *extents = (bale_extents){.ndim = ndim < INT_MAX ? (int)ndim : INT_MAX};
    for (int axis = 0; axis < ndim && axis < BALE_MAX_DIMS && !PyErr_Occurred(); axis++)
        extents->length[axis] = PyNumber_AsSsize_t(PyTuple_GetItem(object, axis), NULL);
    return !PyErr_Occurred();
}

/* The tuple is bale._storage.Storage. */
int to_storage(PyObject *object, void *out) {
    bale_storage *storage = out;
    *storage = (bale_storage){0};
    const char *codec, *path;
    int overwrite;
    bale_error error;
    if (!PyArg_ParseTuple(object, "siO&O&yp", &codec, &storage->level, to_extents, &storage->chunks,
                          to_extents, &storage->blocks, &path, &overwrite))
        return 0;
    storage->path = *path ? path : NULL;
    storage->overwrite = overwrite;
    return succeeded(bale_parse_codec(&storage->codec, codec, &error), &error);
}

PyObject *from_lengths(int ndim, const int64_t *lengths) {
    PyObject *tuple = PyTuple_New(ndim);
    for (int axis = 0; tuple && axis < ndim; axis++) {
        PyObject *length = PyLong_FromLongLong(lengths[axis]);
        if (!length || PyTuple_SetItem(tuple, axis, length) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}
