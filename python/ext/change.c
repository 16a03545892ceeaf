/* The calls that change elements and shapes. Each may wait for another writer. */
#include "core.h"

#define RETURN_NONE_AFTER(call)                                                                    \
    do {                                                                                           \
        bale_error error;                                                                          \
        bale_status status;                                                                        \
        WITHOUT_GIL(status = (call));                                                              \
        return none_or_raise(status, &error);                                                      \
    } while (0)

static PyObject *assign(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *target, *source;
    index_key key;
    int orthogonal = false;
    if (!PyArg_ParseTuple(arguments, "O&O&O&|p", to_array, &target, to_key, &key, to_array, &source,
                          &orthogonal))
        return NULL;
    RETURN_NONE_AFTER((orthogonal ? bale_assign_orthogonal
                                  : bale_assign)(target, key.items, key.count, source, &error));
}

static PyObject *update(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *target, *operand;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&sO&", to_array, &target, &name, to_array, &operand))
        return NULL;
    RETURN_NONE_AFTER(bale_update(target, name, operand, &error));
}

static PyObject *resize(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    bale_extents shape, position = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&|O&", to_array, &array, to_extents, &shape, to_extents,
                          &position))
        return NULL;
    const bool placed = PyTuple_Size(arguments) > 2;
    if (placed && position.ndim != shape.ndim)
        return PyErr_Format(PyExc_ValueError, "resize: give one position for each axis");
    RETURN_NONE_AFTER(
        bale_resize(array, shape.ndim, shape.length, placed ? position.length : NULL, &error));
}

static PyObject *append(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array, *rows;
    int axis;
    if (!PyArg_ParseTuple(arguments, "O&O&i", to_array, &array, to_array, &rows, &axis))
        return NULL;
    RETURN_NONE_AFTER(bale_append(array, rows, axis, &error));
}

static PyObject *insert(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array, *rows;
    long long position;
    int axis;
    if (!PyArg_ParseTuple(arguments, "O&LO&i", to_array, &array, &position, to_array, &rows, &axis))
        return NULL;
    RETURN_NONE_AFTER(bale_insert(array, position, rows, axis, &error));
}

static PyObject *delete_rows(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    long long position, count;
    int axis;
    if (!PyArg_ParseTuple(arguments, "O&LLi", to_array, &array, &position, &count, &axis))
        return NULL;
    RETURN_NONE_AFTER(bale_delete(array, position, count, axis, &error));
}

static PyObject *call_on(PyObject *handle, bale_status (*call)(bale_array *, bale_error *)) {
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    RETURN_NONE_AFTER(call(array, &error));
}

static bale_status roll_back(bale_array *array, bale_error *error) {
    (void)error;
    bale_rollback(array);
    return BALE_OK;
}

static PyObject *begin(PyObject *module, PyObject *handle) {
    (void)module;
    return call_on(handle, bale_begin);
}

static PyObject *commit(PyObject *module, PyObject *handle) {
    (void)module;
    return call_on(handle, bale_commit);
}

static PyObject *rollback(PyObject *module, PyObject *handle) {
    (void)module;
    return call_on(handle, roll_back);
}

static PyObject *compact(PyObject *module, PyObject *handle) {
    (void)module;
    return call_on(handle, bale_compact);
}

static PyObject *snapshot(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *source, *array;
    if (!to_array(handle, &source))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_snapshot(&array, source, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *wait_for_commit(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    unsigned long long given;
    double seconds;
    if (!PyArg_ParseTuple(arguments, "O&Kd", to_array, &array, &given, &seconds))
        return NULL;
    uint64_t seen = given;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_wait(&seen, array, seconds, &error));
    return succeeded(status, &error) ? PyLong_FromUnsignedLongLong(seen) : NULL;
}

static PyObject *stored_values(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *source, *array;
    if (!to_array(handle, &source))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_stored_values(&array, source, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *encode_values(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *source, *array;
    const bale_dtype *dtype;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &source, to_dtype, &dtype))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_encode_values(&array, source, dtype, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *keeps_stored_values(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_storage, &storage, to_dtype, &storage.dtype))
        return NULL;
    return PyBool_FromLong(bale_keeps_stored_values(&storage));
}

static PyObject *packing_attributes(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *list = PyList_New(0);
    for (const char *const *name = bale_packing_attributes(); list && *name; name++) {
        PyObject *text = PyUnicode_FromString(*name);
        if (!text || PyList_Append(list, text) < 0)
            Py_CLEAR(list);
        Py_XDECREF(text);
    }
    return list;
}

PyMethodDef change_functions[] = {{"assign", assign, METH_VARARGS},
                                  {"update", update, METH_VARARGS},
                                  {"resize", resize, METH_VARARGS},
                                  {"append", append, METH_VARARGS},
                                  {"insert", insert, METH_VARARGS},
                                  {"delete", delete_rows, METH_VARARGS},
                                  {"begin", begin, METH_O},
                                  {"commit", commit, METH_O},
                                  {"rollback", rollback, METH_O},
                                  {"compact", compact, METH_O},
                                  {"snapshot", snapshot, METH_O},
                                  {"wait", wait_for_commit, METH_VARARGS},
                                  {"stored_values", stored_values, METH_O},
                                  {"encode_values", encode_values, METH_VARARGS},
                                  {"keeps_stored_values", keeps_stored_values, METH_VARARGS},
                                  {"packing_attributes", packing_attributes, METH_NOARGS},
                                  {NULL}};
