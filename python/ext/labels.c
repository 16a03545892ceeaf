/* An array's dimensions and coordinates. Asking may read a file. */
#include "core.h"

static PyObject *dims(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    bale_error error;
    bale_bytes names;
    bale_status status;
    WITHOUT_GIL(status = bale_dims(&names, array, &error));
    return bytes_or_raise(status, &names, &error);
}

static PyObject *coordinate_names(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    bale_error error;
    bale_bytes names;
    int64_t count;
    bale_status status;
    WITHOUT_GIL(status = bale_coordinate_list(&count, &names, array, &error));
    return bytes_or_raise(status, &names, &error);
}

static PyObject *coordinate(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array, *result;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", to_array, &array, &name))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_coordinate_get(&result, array, name, BALE_COORDINATE_VALUES, &error));
    return handle_or_raise(status, result, &error);
}

static PyObject *without_labels(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array, *result;
    if (!to_array(handle, &array))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_without_labels(&result, array, &error));
    return handle_or_raise(status, result, &error);
}

PyMethodDef label_functions[] = {{"dims", dims, METH_O},
                                 {"coordinate_names", coordinate_names, METH_O},
                                 {"coordinate", coordinate, METH_VARARGS},
                                 {"without_labels", without_labels, METH_O},
                                 {NULL}};
