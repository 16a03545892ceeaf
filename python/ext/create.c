/* The calls that make and copy arrays. */
#include "core.h"

static PyObject *wrap(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner;
    const bale_dtype *dtype;
    int swapped;
    if (!PyArg_ParseTuple(arguments, "OO&p", &owner, to_dtype, &dtype, &swapped))
        return NULL;
    Py_buffer *buffer = hold_buffer(owner, PyBUF_STRIDES);
    if (!buffer)
        return NULL;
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
    PyObject *given;
    bale_number value;
    const bale_dtype *dtype;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&OO&O&", to_extents, &shape, &given, to_dtype, &dtype,
                          to_storage, &storage))
        return NULL;
    const bool is_item =
        dtype && PyBytes_Check(given) && (size_t)PyBytes_Size(given) == bale_dtype_size(dtype);
    const char *item = is_item ? PyBytes_AsString(given) : NULL;
    if (!item && !to_number(given, &value))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = item ? bale_full_of(&array, context, dtype, shape.ndim, shape.length, item,
                                             &storage, &error)
                              : bale_full(&array, context, dtype, shape.ndim, shape.length, value,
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
    bale_number start, stop;
    long long count;
    int endpoint;
    const bale_dtype *dtype;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&LpO&O&", to_number, &start, to_number, &stop, &count,
                          &endpoint, to_dtype, &dtype, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_linspace_between(&array, context, dtype, start, stop, count, endpoint,
                                               &storage, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *compute(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *source, *array;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&|O&", to_array, &source, to_storage, &storage, to_dtype,
                          &storage.dtype))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_compute(&array, source, &storage, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *read_into(PyObject *module, PyObject *arguments) {
    (void)module;
    Py_buffer target;
    bale_array *source;
    if (!PyArg_ParseTuple(arguments, "w*O&", &target, to_array, &source))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_read(target.buf, (size_t)target.len, source, NULL, NULL, &error));
    PyBuffer_Release(&target);
    return none_or_raise(status, &error);
}

static PyObject *advise(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_extents shape;
    const bale_dtype *dtype;
    bale_storage storage;
    bale_advice_bounds bounds = {0};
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

PyMethodDef create_functions[] = {
    {"wrap", wrap, METH_VARARGS},       {"full", full, METH_VARARGS},
    {"arange", arange, METH_VARARGS},   {"linspace", linspace, METH_VARARGS},
    {"compute", compute, METH_VARARGS}, {"read", read_into, METH_VARARGS},
    {"advise", advise, METH_VARARGS},   {NULL}};
