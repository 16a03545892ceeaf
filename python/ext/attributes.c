/* An array's attributes, whose values travel as MessagePack. */
#include "core.h"

static PyObject *set_attribute(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    const char *name, *value;
    const bale_dtype *dtype;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O&sy#O&", to_array, &array, &name, &value, &size, to_dtype,
                          &dtype))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_attribute_set_typed(array, name, dtype, BALE_AS_MSGPACK, value,
                                                  (size_t)size, &error));
    return none_or_raise(status, &error);
}

static PyObject *delete_attribute(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", to_array, &array, &name))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_attribute_delete(array, name, &error));
    return none_or_raise(status, &error);
}

static PyObject *attribute_types(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", to_array, &array, &name))
        return NULL;
    bale_error error;
    bale_bytes json = {0};
    bale_status status;
    MAY_WAIT(status = bale_attribute_types_json(&json, array, name, &error));
    return bytes_or_raise(status, &json, &error);
}

static PyObject *get_attribute(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", to_array, &array, &name))
        return NULL;
    bale_error error;
    bale_bytes value = {0};
    bale_status status;
    MAY_WAIT(status = bale_attribute_get(&value, array, name, BALE_AS_MSGPACK, &error));
    return bytes_or_raise(status, &value, &error);
}

static PyObject *attribute_names(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    bale_error error;
    bale_bytes names = {0};
    int64_t count;
    bale_status status;
    MAY_WAIT(status = bale_attribute_list(&count, &names, array, &error));
    return bytes_or_raise(status, &names, &error);
}

PyMethodDef attribute_functions[] = {{"set_attribute", set_attribute, METH_VARARGS},
                                     {"delete_attribute", delete_attribute, METH_VARARGS},
                                     {"get_attribute", get_attribute, METH_VARARGS},
                                     {"attribute_types", attribute_types, METH_VARARGS},
                                     {"attribute_names", attribute_names, METH_O},
                                     {NULL}};
