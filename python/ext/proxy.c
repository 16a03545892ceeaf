/* Proxies whose boxes come from a Python function, and handing boxes to one. */
#include "core.h"

typedef struct source {
    callback callback;
    int ndim;
    Py_ssize_t item_size;
} source;

/* The function gives a NumPy array of the box's shape and the proxy's dtype, in C order. */
static bale_status read_box(void *user, void *buffer, const int64_t *start, const int64_t *count,
                            bale_error *error) {
    source *self = user;
    Py_ssize_t size = self->item_size;
    for (int axis = 0; axis < self->ndim; axis++)
        size *= count[axis];
    const visit stay = enter_python();
    take_values(buffer, size,
                PyObject_CallFunction(self->callback.function, "NN",
                                      from_lengths(self->ndim, start),
                                      from_lengths(self->ndim, count)));
    return leave_python(stay, &self->callback, error);
}

static PyObject *make_proxy(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *function;
    const bale_dtype *dtype;
    bale_extents shape;
    bale_proxy_options options = {.release = release_callback};
    int concurrent;
    if (!PyArg_ParseTuple(arguments, "OO&O&O&p", &function, to_dtype, &dtype, to_extents, &shape,
                          to_extents, &options.chunks, &concurrent))
        return NULL;
    source *self = options.user = new_callback(function, sizeof *self);
    if (!self)
        return NULL;
    self->ndim = shape.ndim;
    self->item_size = dtype ? (Py_ssize_t)bale_dtype_size(dtype) : 0;
    options.concurrent = concurrent;
    bale_error error;
    bale_array *array;
    const bale_status status =
        bale_proxy(&array, context, dtype, shape.ndim, shape.length, read_box, &options, &error);
    if (status != BALE_OK)
        release_callback(self);
    return handle_or_raise(status, array, &error);
}

typedef struct sink {
    callback callback;
    bale_array **arrays;
} sink;

/* The function gets a copy of the elements, since it may keep them. */
static bale_status write_box(void *user, int which, const void *elements, const int64_t *start,
                             const int64_t *count, bale_error *error) {
    sink *self = user;
    const int ndim = bale_ndim(self->arrays[which]);
    Py_ssize_t size = (Py_ssize_t)bale_dtype_size(bale_dtype_of(self->arrays[which]));
    for (int axis = 0; axis < ndim; axis++)
        size *= count[axis];
    const visit stay = enter_python();
    Py_XDECREF(PyObject_CallFunction(self->callback.function, "iNNN", which,
                                     PyByteArray_FromStringAndSize(elements, size),
                                     from_lengths(ndim, start), from_lengths(ndim, count)));
    return leave_python(stay, &self->callback, error);
}

/* Takes a tuple of pairs: an array, and the shape of its boxes. */
static PyObject *write_boxes(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *pairs, *function, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyTuple_Type, &pairs, &function))
        return NULL;
    sink *self = new_callback(function, sizeof *self);
    if (!self)
        return NULL;
    const int count = (int)PyTuple_Size(pairs);
    self->arrays = PyMem_Calloc((size_t)count, sizeof *self->arrays);
    bale_extents *boxes = PyMem_Calloc((size_t)count, sizeof *boxes);
    bool valid = (self->arrays && boxes) || PyErr_NoMemory();
    for (int i = 0; valid && i < count; i++)
        valid = PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "O&O&", to_array, &self->arrays[i],
                                 to_extents, &boxes[i]);
    if (valid) {
        bale_error error;
        bale_status status;
        WITHOUT_GIL(status = bale_write_boxes(self->arrays, boxes, count, write_box, self, &error));
        result = none_or_raise(status, &error);
    }
    PyMem_Free(boxes);
    PyMem_Free(self->arrays);
    release_callback(self);
    return result;
}

PyMethodDef proxy_functions[] = {
    {"proxy", make_proxy, METH_VARARGS}, {"write_boxes", write_boxes, METH_VARARGS}, {NULL}};
