/* The calls that make, open and store arrays. */
#include "core.h"

static void release_buffer(void *buffer) {
    const PyGILState_STATE state = PyGILState_Ensure();
    PyBuffer_Release(buffer);
    PyMem_Free(buffer);
    PyGILState_Release(state);
}

static PyObject *wrap(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner;
    const bale_dtype *dtype;
    int swapped;
    if (!PyArg_ParseTuple(arguments, "OO&p", &owner, to_dtype, &dtype, &swapped))
        return NULL;
    Py_buffer *buffer = PyMem_Malloc(sizeof *buffer);
    if (!buffer || PyObject_GetBuffer(owner, buffer, PyBUF_STRIDES) < 0) {
        PyMem_Free(buffer);
        return buffer ? NULL : PyErr_NoMemory();
    }
    const bale_wrap_options options = {buffer->strides, buffer->readonly, swapped, release_buffer,
                                       buffer};
    bale_error error;
    bale_array *array;
    const bale_status status = bale_wrap(&array, context, buffer->buf, dtype, buffer->ndim,
                                         buffer->shape, &options, &error);
    if (status != BALE_OK)
        release_buffer(buffer);
    return handle_or_raise(status, array, &error);
}

static PyObject *full(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_extents shape;
    bale_number value;
    const bale_dtype *dtype;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&", to_extents, &shape, to_number, &value, to_dtype,
                          &dtype, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_full(&array, context, dtype, shape.ndim, shape.length, value,
                                   &storage, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *arange(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_number start, stop, step;
    const bale_dtype *dtype;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&O&O&O&", to_number, &start, to_number, &stop, to_number,
                          &step, to_dtype, &dtype, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_arange(&array, context, dtype, start, stop, step, &storage, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *linspace(PyObject *module, PyObject *arguments) {
    (void)module;
    double start, stop;
    long long count;
    int endpoint;
    const bale_dtype *dtype;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "ddLpO&O&", &start, &stop, &count, &endpoint, to_dtype, &dtype,
                          to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_linspace(&array, context, dtype, start, stop, count, endpoint,
                                       &storage, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *compute(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *source, *array;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &source, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_compute(&array, source, &storage, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *copy(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *target, *source;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &target, to_array, &source))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_copy(target, source, &error));
    return none_or_raise(status, &error);
}

static PyObject *open_file(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_open(&array, context, path, NULL, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *advise(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_extents shape;
    const bale_dtype *dtype;
    bale_storage storage;
    bale_advice_bounds bounds;
    if (!PyArg_ParseTuple(arguments, "O&O&O&llll", to_extents, &shape, to_dtype, &dtype, to_storage,
                          &storage, &bounds.min_chunk, &bounds.max_chunk, &bounds.min_block,
                          &bounds.max_block))
        return NULL;
    bale_error error;
    if (!succeeded(bale_advise(&storage, context, dtype, shape.ndim, shape.length, &bounds, &error),
                   &error))
        return NULL;
    return Py_BuildValue("NN", from_lengths(shape.ndim, storage.chunks.length),
                         from_lengths(shape.ndim, storage.blocks.length));
}

PyMethodDef create_functions[] = {{"wrap", wrap, METH_VARARGS},
                                  {"full", full, METH_VARARGS},
                                  {"arange", arange, METH_VARARGS},
                                  {"linspace", linspace, METH_VARARGS},
                                  {"compute", compute, METH_VARARGS},
                                  {"copy", copy, METH_VARARGS},
                                  {"open", open_file, METH_VARARGS},
                                  {"advise", advise, METH_VARARGS},
                                  {NULL}};
