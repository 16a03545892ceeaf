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
    if (PyComplex_Check(object)) {
        *number = bale_complex(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
        return 1;
    }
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
    const char *codec, *path, *favor, *filters, *split;
    PyObject *remote;
    int overwrite, contiguous, sync, dictionary;
    bale_error error;
    if (!PyArg_ParseTuple(object, "siO&O&ypppszspididiO&nO", &codec, &storage->level, to_extents,
                          &storage->chunks, to_extents, &storage->blocks, &path, &overwrite,
                          &contiguous, &sync, &favor, &filters, &split, &dictionary,
                          &storage->keep_bits, &storage->tolerance, &storage->precision,
                          &storage->rate, &storage->zarr_format, to_shards, storage->shards,
                          &storage->levels, &remote))
        return 0;
    if (remote != Py_None && !(storage->remote = PyCapsule_GetPointer(remote, REMOTE)))
        return 0;
    storage->path = *path ? path : NULL;
    storage->overwrite = overwrite;
    storage->folder = !contiguous;
    storage->no_sync = !sync;
    storage->dictionary = dictionary;
    return succeeded(bale_parse_codec(&storage->codec, codec, &error), &error) &&
           succeeded(bale_parse_favor(&storage->favor, favor, &error), &error) &&
           succeeded(bale_parse_split(&storage->split, split, &error), &error) &&
           (!filters || succeeded(bale_parse_filters(storage->filters, filters, &error), &error));
}

static bool to_bound(int64_t *bound, PyObject *slice, const char *name) {
    PyObject *value = PyObject_GetAttrString(slice, name);
    if (value && value != Py_None) {
        *bound = PyNumber_AsSsize_t(value, NULL);
        *bound += *bound == BALE_OMITTED;
    }
    Py_XDECREF(value);
    return !PyErr_Occurred();
}

static bool to_index(bale_index *index, PyObject *item) {
    *index = (bale_index){BALE_INDEX_AT, BALE_OMITTED, BALE_OMITTED, BALE_OMITTED};
    if (is_handle(item)) {
        index->type = BALE_INDEX_ARRAY;
        return to_array(item, &index->array);
    }
    if (PySlice_Check(item)) {
        index->type = BALE_INDEX_RANGE;
        const bool valid = to_bound(&index->start, item, "start") &&
                           to_bound(&index->stop, item, "stop") &&
                           to_bound(&index->step, item, "step");
        if (valid && !index->step)
            PyErr_SetString(PyExc_ValueError, "the step of a slice cannot be zero");
        return valid && index->step;
    }
    if (item == Py_None || item == Py_Ellipsis) {
        index->type = item == Py_None ? BALE_INDEX_NEW_AXIS : BALE_INDEX_ELLIPSIS;
        return true;
    }
    index->start = PyNumber_AsSsize_t(item, PyExc_IndexError);
    if (PyBool_Check(item) || (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError)))
        PyErr_SetString(
            PyExc_IndexError,
            "only integers, slices, ..., None and arrays of integers or bools can be indices");
    return !PyErr_Occurred();
}

int to_key(PyObject *object, void *out) {
    index_key *key = out;
    const bool several = PyTuple_Check(object);
    const Py_ssize_t count = several ? PyTuple_Size(object) : 1;
    if ((size_t)count > sizeof key->items / sizeof key->items[0]) {
        PyErr_SetString(PyExc_IndexError, "too many indices");
        return 0;
    }

    for (key->count = 0; key->count < count; key->count++)
        if (!to_index(&key->items[key->count],
                      several ? PyTuple_GetItem(object, key->count) : object))
            return 0;

    return 1;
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

Py_buffer *hold_buffer(PyObject *owner, int flags) {
    Py_buffer *buffer = PyMem_Malloc(sizeof *buffer);
    if (!buffer)
        PyErr_NoMemory();
    else if (PyObject_GetBuffer(owner, buffer, flags) == 0)
        return buffer;
    PyMem_Free(buffer);
    return NULL;
}

void release_buffer(void *buffer) {
    const PyGILState_STATE state = PyGILState_Ensure();
    PyBuffer_Release(buffer);
    PyMem_Free(buffer);
    PyGILState_Release(state);
}
