/* Proxies whose boxes come from a Python function. */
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

PyMethodDef proxy_functions[] = {{"proxy", make_proxy, METH_VARARGS}, {NULL}};
