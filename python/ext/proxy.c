/* Proxies whose boxes come from a Python function.
 *
 * That runs on any of the library's threads, so its exception cannot wait in the thread's state. It
 * waits in its proxy instead, and the error carries the proxy's number in the place of an errno. */
#include "core.h"

#include <string.h>

/* The GIL guards the list, and each exception. */
typedef struct source {
    PyObject *function, *exception;
    int ndim, number;
    Py_ssize_t item_size;
    struct source *next_failed;
} source;

static source *failed;

/* Gives the exception of a proxy, which then has none; null if it had none. */
static PyObject *take_exception(int number) {
    source **link = &failed;
    while (*link && (*link)->number != number)
        link = &(*link)->next_failed;
    source *found = *link;
    if (!found)
        return NULL;
    PyObject *exception = found->exception;
    *link = found->next_failed;
    found->exception = NULL;
    return exception;
}

bool raise_from_proxy(const bale_error *error) {
    PyObject *exception = error->os_error < 0 ? take_exception(error->os_error) : NULL;
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    else if (error->os_error < 0) /* a call on another thread has taken it */
        PyErr_SetString(PyExc_RuntimeError, "the object behind a proxy raised an exception");
    Py_XDECREF(exception);
    return error->os_error < 0;
}

static void keep_exception(source *self) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    PyObject *former = take_exception(self->number);
    self->exception = exception;
    self->next_failed = failed;
    failed = self;
    Py_XDECREF(former);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
}

/* The function gives a NumPy array of the box's shape and the proxy's dtype, in C order. */
static bale_status read_box(void *user, void *buffer, const int64_t *start, const int64_t *count,
                            bale_error *error) {
    source *self = user;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *type, *waiting, *traceback; /* of a callback that ran on this thread before */
    PyErr_Fetch(&type, &waiting, &traceback);
    PyObject *values = PyObject_CallFunction(self->function, "NN", from_lengths(self->ndim, start),
                                             from_lengths(self->ndim, count));
    Py_ssize_t size = self->item_size;
    for (int axis = 0; axis < self->ndim; axis++)
        size *= count[axis];
    Py_buffer view;
    const bool lent = values && PyObject_GetBuffer(values, &view, PyBUF_C_CONTIGUOUS) == 0;
    const bool valid = lent && PyBuffer_ToContiguous(buffer, &view, size, 'C') == 0;
    if (!valid)
        keep_exception(self);
    if (lent)
        PyBuffer_Release(&view);
    Py_XDECREF(values);
    PyErr_Restore(type, waiting, traceback);
    PyGILState_Release(state);
    error->os_error = self->number;
    return valid ? BALE_OK : BALE_ERROR_VALUE;
}

static void release_source(void *user) {
    source *self = user;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_XDECREF(take_exception(self->number));
    Py_DECREF(self->function);
    PyMem_Free(self);
    PyGILState_Release(state);
}

static PyObject *make_proxy(PyObject *module, PyObject *arguments) {
    (void)module;
    static unsigned made;
    PyObject *function;
    const bale_dtype *dtype;
    bale_extents shape;
    bale_proxy_options options = {.release = release_source};
    int concurrent;
    if (!PyArg_ParseTuple(arguments, "OO&O&O&p", &function, to_dtype, &dtype, to_extents, &shape,
                          to_extents, &options.chunks, &concurrent))
        return NULL;
    source *self = options.user = PyMem_Malloc(sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    *self = (source){Py_NewRef(function), NULL, shape.ndim, -1 - (int)(made++ % INT_MAX),
                     dtype ? (Py_ssize_t)bale_dtype_size(dtype) : 0};
    options.concurrent = concurrent;
    bale_error error;
    bale_array *array;
    const bale_status status =
        bale_proxy(&array, context, dtype, shape.ndim, shape.length, read_box, &options, &error);
    if (status != BALE_OK)
        release_source(self);
    return handle_or_raise(status, array, &error);
}

PyMethodDef proxy_functions[] = {{"proxy", make_proxy, METH_VARARGS}, {NULL}};
