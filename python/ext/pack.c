/* One chunk of pack, for zarr-python. */
#include "core.h"

/* The count of `dtype` that fills a buffer; or -1, with an exception. */
static int64_t count_in(const Py_buffer *buffer, const bale_dtype *dtype) {
    const Py_ssize_t size = dtype ? (Py_ssize_t)bale_dtype_size(dtype) : 0;
    if (size && buffer->len % size == 0)
        return buffer->len / size;
    PyErr_SetString(PyExc_ValueError, "the buffer does not hold elements of that dtype");
    return -1;
}

static PyObject *encode_chunk(PyObject *module, PyObject *arguments) {
    (void)module;
    const bale_dtype *dtype;
    bale_extents shape;
    int small;
    bale_pack_options options = {0};
    Py_buffer values;
    if (!PyArg_ParseTuple(arguments, "O&O&pdy*", to_dtype, &dtype, to_extents, &shape, &small,
                          &options.step, &values))
        return NULL;
    options.favor = small ? BALE_FAVOR_SIZE : BALE_FAVOR_BALANCE;
    double count = 1;
    for (int axis = 0; axis < shape.ndim && axis < BALE_MAX_DIMS; axis++)
        count *= (double)shape.length[axis];
    PyObject *result = NULL;
    if ((double)count_in(&values, dtype) == count && !PyErr_Occurred()) {
        bale_error error;
        bale_status status;
        bale_bytes encoded;
        WITHOUT_GIL(status = bale_encode_chunk(&encoded, context, dtype, shape.ndim, shape.length,
                                               values.buf, &options, &error));
        result = bytes_or_raise(status, &encoded, &error);
    } else if (!PyErr_Occurred()) {
        PyErr_SetString(PyExc_ValueError, "the buffer does not have that shape");
    }
    PyBuffer_Release(&values);
    return result;
}

static PyObject *decode_chunk(PyObject *module, PyObject *arguments) {
    (void)module;
    const bale_dtype *dtype;
    Py_buffer values, encoded;
    if (!PyArg_ParseTuple(arguments, "O&w*y*", to_dtype, &dtype, &values, &encoded))
        return NULL;
    const int64_t count = count_in(&values, dtype);
    bale_error error;
    bale_status status = BALE_OK;
    if (count >= 0)
        WITHOUT_GIL(status = bale_decode_chunk(values.buf, context, dtype, count, encoded.buf,
                                               (size_t)encoded.len, &error));
    PyBuffer_Release(&values);
    PyBuffer_Release(&encoded);
    return count < 0 ? NULL : none_or_raise(status, &error);
}

PyMethodDef pack_functions[] = {{"encode_chunk", encode_chunk, METH_VARARGS},
                                {"decode_chunk", decode_chunk, METH_VARARGS},
                                {NULL}};
