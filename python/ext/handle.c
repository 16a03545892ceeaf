/* Handle: the owner of one reference to an array. bale.Array is built on it. */
#include "core.h"

typedef struct handle {
    PyObject head;
    bale_array *array;
} handle;

static PyTypeObject *handle_type;

static bale_array *array_of(PyObject *self) { return ((handle *)self)->array; }

PyObject *handle_or_raise(bale_status status, bale_array *array, const bale_error *error) {
    handle *self = succeeded(status, error) ? PyObject_New(handle, handle_type) : NULL;
    if (self)
        self->array = array;
    else
        bale_release(array);
    return (PyObject *)self;
}

bool is_handle(PyObject *object) { return Py_IS_TYPE(object, handle_type); }

int to_array(PyObject *object, void *array) {
    if (!is_handle(object)) {
        PyErr_SetString(PyExc_TypeError, "expected a handle");
        return 0;
    }
    *(bale_array **)array = array_of(object);
    return 1;
}

static void destroy(PyObject *self) {
    MAY_WAIT(bale_release(array_of(self)));
    PyObject_Free(self);
    Py_DECREF(handle_type);
}

/* After a shape could not be read: raises the cause. */
static PyObject *unreadable(PyObject *self) {
    bale_error error = {BALE_ERROR_IO, .message = "the shape could not be read"};
    bale_array *snapshot;
    bale_status status;
    MAY_WAIT(status = bale_snapshot(&snapshot, array_of(self), &error));
    if (status == BALE_OK)
        bale_release(snapshot);
    succeeded(error.code, &error);
    return NULL;
}

static PyObject *get_shape(PyObject *self, void *unused) {
    (void)unused;
    int64_t shape[BALE_MAX_DIMS];
    bale_status status;
    MAY_WAIT(status = bale_shape(shape, array_of(self)));
    if (status != BALE_OK)
        return unreadable(self);
    return from_lengths(bale_ndim(array_of(self)), shape);
}

static PyObject *get_size(PyObject *self, void *unused) {
    (void)unused;
    int64_t size;
    MAY_WAIT(size = bale_size(array_of(self)));
    return size < 0 ? unreadable(self) : PyLong_FromLongLong(size);
}

static PyObject *get_commits_to_file(PyObject *self, void *unused) {
    (void)unused;
    return PyBool_FromLong(bale_commits_to_file(array_of(self)));
}

static PyObject *get_dtype(PyObject *self, void *unused) {
    (void)unused;
    return PyUnicode_FromString(bale_dtype_spelling(bale_dtype_of(array_of(self))));
}

static PyObject *named_bits(unsigned bits, const char *(*name_of)(unsigned bit)) {
    PyObject *named = PyDict_New();
    for (unsigned bit = 1; named && name_of(bit); bit <<= 1)
        if (PyDict_SetItemString(named, name_of(bit), bits & bit ? Py_True : Py_False) < 0)
            Py_CLEAR(named);
    return named;
}

static PyObject *get_properties(PyObject *self, void *unused) {
    (void)unused;
    return named_bits(bale_dtype_properties(bale_dtype_of(array_of(self))), bale_property_name);
}

static PyObject *set_read_only(PyObject *self, PyObject *argument) {
    bale_error error;
    return none_or_raise(bale_set_read_only(array_of(self), argument == Py_True, &error), &error);
}

static PyObject *lengths_or_none(bool present, int ndim, const int64_t *lengths) {
    return present ? from_lengths(ndim, lengths) : Py_NewRef(Py_None);
}

static PyObject *get_filters(const bale_storage *storage) {
    PyObject *names = PyList_New(0);
    for (int i = 0; names && i < BALE_MAX_FILTERS && storage->filters[i] > BALE_FILTER_NONE; i++) {
        PyObject *name = PyUnicode_FromString(bale_filter_name(storage->filters[i]));
        if (!name || PyList_Append(names, name) < 0)
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}

static PyObject *get_shards(const bale_storage *storage) {
    int64_t lengths[BALE_MAX_DIMS];
    for (int axis = 0; axis < storage->chunks.ndim; axis++)
        lengths[axis] = storage->shards[axis];
    return lengths_or_none(storage->shards[0], storage->chunks.ndim, lengths);
}

/* The storage keywords that say how blocks are encoded; 0 stands for not set. */
static PyObject *get_settings(const bale_storage *storage) {
    return Py_BuildValue("{si sN ss sN si sd si sd si sN}", "level", storage->level, "filters",
                         get_filters(storage), "split", bale_split_name(storage->split),
                         "dictionary", PyBool_FromLong(storage->dictionary), "keep_bits",
                         storage->keep_bits, "tolerance", storage->tolerance, "precision",
                         storage->precision, "rate", storage->rate, "zarr_format",
                         storage->zarr_format, "shards", get_shards(storage));
}

/* None for a dense array. */
static PyObject *get_composite(const bale_info *info) {
    if (!info->form)
        return Py_NewRef(Py_None);
    PyObject *parts = PyTuple_New(info->part_count);
    for (int i = 0; parts && i < info->part_count; i++) {
        PyObject *name = PyUnicode_FromString(info->parts[i]);
        if (!name || PyTuple_SetItem(parts, i, name) < 0)
            Py_CLEAR(parts);
    }
    return Py_BuildValue("{ss sL sN sN sL}", "format", info->form, "entries",
                         (long long)info->entries, "parts", parts, "scale_axis",
                         info->scale_axis < 0 ? Py_NewRef(Py_None)
                                              : PyLong_FromLong(info->scale_axis),
                         "group", (long long)info->group);
}

static PyObject *describe(PyObject *self, PyObject *unused) {
    (void)unused;
    bale_info info;
    int64_t strides[BALE_MAX_DIMS];
    MAY_WAIT(bale_describe(&info, array_of(self)));
    const bale_storage *storage = &info.storage;
    const int ndim = bale_ndim(array_of(self));
    const bool chunked = info.flags & BALE_COMPRESSED,
               strided = !(info.flags & BALE_VIEW) && bale_data(strides, array_of(self));
    return Py_BuildValue(
        "{ss sN sN sL sz sN sN sN sN sy sN sy# sz}", "kind", info.kind, "composite",
        get_composite(&info), "flags", named_bits(info.flags, bale_flag_name), "cbytes",
        (long long)info.stored_bytes, "codec", chunked ? bale_codec_name(storage->codec) : NULL,
        "settings", chunked ? get_settings(storage) : PyDict_New(), "chunks",
        lengths_or_none(chunked, storage->chunks.ndim, storage->chunks.length), "blocks",
        lengths_or_none(chunked, storage->blocks.ndim, storage->blocks.length), "strides",
        lengths_or_none(strided, ndim, strides), "path", storage->path, "contiguous",
        storage->path ? PyBool_FromLong(!storage->folder) : Py_NewRef(Py_None), "fill_value",
        info.has_fill ? info.fill : NULL, (Py_ssize_t)sizeof info.fill, "stored_dtype",
        info.stored_dtype ? bale_dtype_name(info.stored_dtype) : NULL);
}

/* None if the elements are neither numbers nor bools. */
static PyObject *number_at(PyObject *self, PyObject *argument) {
    if (!(bale_dtype_properties(bale_dtype_of(array_of(self))) & (BALE_IS_NUMERIC | BALE_IS_BOOL)))
        Py_RETURN_NONE;
    const long long position = PyLong_AsLongLong(argument);
    if (PyErr_Occurred())
        return NULL;
    bale_error error;
    bale_status status;
    bale_number number;
    WITHOUT_GIL(status = bale_item_at(&number, array_of(self), position, &error));
    if (!succeeded(status, &error))
        return NULL;
    if (number.type == BALE_NUMBER_COMPLEX)
        return PyComplex_FromDoubles(number.f, number.imaginary);
    if (number.type == BALE_NUMBER_FLOAT)
        return PyFloat_FromDouble(number.f);
    if (number.type == BALE_NUMBER_UINT)
        return PyLong_FromUnsignedLongLong(number.u);
    return number.type == BALE_NUMBER_BOOL ? PyBool_FromLong(number.i)
                                           : PyLong_FromLongLong(number.i);
}

int add_handle_type(PyObject *module) {
    static PyGetSetDef properties[] = {
        {"shape", get_shape},           {"size", get_size},
        {"dtype", get_dtype},           {"commits_to_file", get_commits_to_file},
        {"properties", get_properties}, {NULL}};
    static PyMethodDef methods[] = {{"describe", describe, METH_NOARGS},
                                    {"number_at", number_at, METH_O},
                                    {"set_read_only", set_read_only, METH_O},
                                    {NULL}};
    static PyType_Slot slots[] = {
        {Py_tp_dealloc, destroy}, {Py_tp_getset, properties}, {Py_tp_methods, methods}, {0}};
    static PyType_Spec specification = {"bale._core.Handle", sizeof(handle), 0,
                                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                                        slots};
    handle_type = (PyTypeObject *)PyType_FromSpec(&specification);
    return handle_type ? PyModule_AddType(module, handle_type) : -1;
}
