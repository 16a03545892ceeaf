/* Lists of str to and from text of any length. */
#include "core.h"

#include <string.h>

/* Fills `offsets`; and `text` too, unless that is null. */
static bool gather(char *text, int64_t *offsets, PyObject *strings) {
    for (Py_ssize_t i = 0, size; i < PyTuple_Size(strings); i++) {
        PyObject *string = PyTuple_GetItem(strings, i);
        if (!PyUnicode_Check(string)) {
            PyErr_Format(PyExc_TypeError,
                         "an array of objects can only hold str, and element %zd is %.80R", i,
                         string);
            return false;
        }
        const char *bytes = PyUnicode_AsUTF8AndSize(string, &size);
        if (!bytes)
            return false;
        if (text)
            memcpy(text + offsets[i], bytes, (size_t)size);
        offsets[i + 1] = offsets[i] + size;
    }
    return true;
}

static PyObject *from_strings(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *strings, *result = NULL;
    bale_extents shape;
    if (!PyArg_ParseTuple(arguments, "O!O&", &PyTuple_Type, &strings, to_extents, &shape))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(strings);
    double volume = 1;
    for (int axis = 0; axis < shape.ndim; axis++)
        volume *= (double)shape.length[axis];
    if (volume != (double)count)
        return PyErr_Format(PyExc_ValueError, "%zd strings do not fill the shape", count);
    int64_t *offsets = PyMem_Calloc((size_t)count + 1, sizeof *offsets);
    char *text =
        offsets && gather(NULL, offsets, strings) ? PyMem_Malloc((size_t)offsets[count] + 1) : NULL;
    if (text && gather(text, offsets, strings)) {
        bale_error error;
        bale_status status;
        bale_array *array;
        WITHOUT_GIL(status = bale_from_strings(&array, context, text, offsets, shape.ndim,
                                               shape.length, NULL, &error));
        result = handle_or_raise(status, array, &error);
    }
    PyMem_Free(text);
    PyMem_Free(offsets);
    return result || PyErr_Occurred() ? result : PyErr_NoMemory();
}

/* The array is a snapshot. */
static PyObject *read_strings(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    Py_ssize_t count;
    MAY_WAIT(count = bale_size(array));
    int64_t *offsets = PyMem_Calloc((size_t)count + 1, sizeof *offsets);
    if (!offsets)
        return PyErr_NoMemory();
    bale_error error;
    bale_status status;
    bale_bytes text;
    WITHOUT_GIL(status = bale_read_strings(&text, offsets, (size_t)count + 1, array, &error));
    PyObject *list = succeeded(status, &error) ? PyList_New(count) : NULL;
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *string = PyUnicode_FromStringAndSize((const char *)text.data + offsets[i],
                                                       offsets[i + 1] - offsets[i]);
        if (!string || PyList_SetItem(list, i, string) < 0)
            Py_CLEAR(list);
    }
    bale_bytes_release(&text);
    PyMem_Free(offsets);
    return list;
}

PyMethodDef string_functions[] = {
    {"from_strings", from_strings, METH_VARARGS}, {"read_strings", read_strings, METH_O}, {NULL}};
