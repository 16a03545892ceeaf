/* The calls on whole chunks, and block iterators. */
#include "core.h"

static const char iterator_name[] = "bale.iterator";

static PyObject *chunk_count(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    int64_t count;
    MAY_WAIT(count = bale_chunk_count(array));
    return PyLong_FromLongLong(count);
}

static PyObject *chunk(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *source, *array;
    long long number;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&LO&", to_array, &source, &number, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_chunk(&array, source, number, &storage, &error));
    return handle_or_raise(status, array, &error);
}

/* The chunk numbers come as the bytes of int64s. */
static PyObject *from_chunks(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *source, *array;
    Py_buffer numbers;
    bale_extents shape;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&y*O&O&", to_array, &source, &numbers, to_extents, &shape,
                          to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_from_chunks(&array, source, numbers.buf,
                                          numbers.len / (int)sizeof(int64_t), shape.ndim,
                                          shape.length, &storage, &error));
    PyBuffer_Release(&numbers);
    return handle_or_raise(status, array, &error);
}

static void release_iterator(PyObject *capsule) {
    bale_iterator *iterator = PyCapsule_GetPointer(capsule, iterator_name);
    MAY_WAIT(bale_iterator_release(iterator));
}

/* Gives the iterator, and the bytes of its largest block. */
static PyObject *iterate(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    bale_iterator_options options = {0};
    int write;
    if (!PyArg_ParseTuple(arguments, "O&O&p", to_array, &array, to_extents, &options.shape, &write))
        return NULL;
    options.write = write;
    bale_error error;
    bale_status status;
    bale_iterator *iterator = NULL;
    WITHOUT_GIL(status = bale_iterator_new(&iterator, array, &options, &error));
    PyObject *capsule =
        succeeded(status, &error) ? PyCapsule_New(iterator, iterator_name, release_iterator) : NULL;
    if (capsule)
        return Py_BuildValue("NL", capsule, (long long)bale_iterator_block_bytes(iterator));
    bale_iterator_release(iterator);
    return NULL;
}

/* Gives the origin and the shape of the block that is now in the buffer, or None at the end. */
static PyObject *next_block(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    Py_buffer buffer;
    int ndim;
    if (!PyArg_ParseTuple(arguments, "Oiw*", &capsule, &ndim, &buffer))
        return NULL;
    bale_iterator *iterator = PyCapsule_GetPointer(capsule, iterator_name);
    bale_error error;
    bale_status status = BALE_OK;
    bale_piece piece;
    if (iterator)
        WITHOUT_GIL(
            status = bale_iterator_next(&piece, iterator, buffer.buf, (size_t)buffer.len, &error));
    PyBuffer_Release(&buffer);
    if (!iterator || !succeeded(status, &error))
        return NULL;
    return piece.data ? Py_BuildValue("NN", from_lengths(ndim, piece.origin),
                                      from_lengths(ndim, piece.shape))
                      : Py_NewRef(Py_None);
}

static PyObject *put_block(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    bale_extents origin;
    Py_buffer buffer;
    if (!PyArg_ParseTuple(arguments, "OO&y*", &capsule, to_extents, &origin, &buffer))
        return NULL;
    bale_iterator *iterator = PyCapsule_GetPointer(capsule, iterator_name);
    bale_error error;
    bale_status status = BALE_OK;
    if (iterator)
        WITHOUT_GIL(status = bale_iterator_put(iterator, origin.length, buffer.buf, &error));
    PyBuffer_Release(&buffer);
    return iterator ? none_or_raise(status, &error) : NULL;
}

/* Commits or discards what was written. The iterator is of no use afterwards. */
static PyObject *finish(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    int commit;
    bale_iterator *iterator = PyArg_ParseTuple(arguments, "Op", &capsule, &commit)
                                  ? PyCapsule_GetPointer(capsule, iterator_name)
                                  : NULL;
    if (!iterator || PyCapsule_SetDestructor(capsule, NULL) < 0 ||
        PyCapsule_SetName(capsule, NULL) < 0)
        return NULL;
    bale_error error;
    bale_status status = BALE_OK;
    if (commit)
        WITHOUT_GIL(status = bale_iterator_commit(iterator, &error));
    MAY_WAIT(bale_iterator_release(iterator));
    return none_or_raise(status, &error);
}

PyMethodDef piece_functions[] = {
    {"chunk_count", chunk_count, METH_O},       {"chunk", chunk, METH_VARARGS},
    {"from_chunks", from_chunks, METH_VARARGS}, {"iterate", iterate, METH_VARARGS},
    {"next_block", next_block, METH_VARARGS},   {"put_block", put_block, METH_VARARGS},
    {"finish", finish, METH_VARARGS},           {NULL}};
