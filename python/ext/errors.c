/* The library's errors as the exceptions that NumPy would raise. */
#include "bar.h"
#include "core.h"

#include <string.h>

static PyObject *corrupt_error, *axis_error, *linalg_error;

static PyObject *import_from(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *found = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return found;
}

int add_errors(PyObject *module) {
    axis_error = import_from("numpy.exceptions", "AxisError");
    linalg_error = axis_error ? import_from("numpy.linalg", "LinAlgError") : NULL;
    if (linalg_error)
        corrupt_error = PyErr_NewExceptionWithDoc("bale.CorruptError", "Stored data is damaged.",
                                                  PyExc_OSError, NULL);
    return corrupt_error ? PyModule_AddObjectRef(module, "CorruptError", corrupt_error) : -1;
}

static PyObject *exception_for(bale_status status) {
    switch (status) {
    case BALE_ERROR_TYPE:
        return PyExc_TypeError;
    case BALE_ERROR_INDEX:
        return PyExc_IndexError;
    case BALE_ERROR_KEY:
        return PyExc_KeyError;
    case BALE_ERROR_AXIS:
        return axis_error;
    case BALE_ERROR_LINALG:
        return linalg_error;
    case BALE_ERROR_OVERFLOW:
        return PyExc_OverflowError;
    case BALE_ERROR_ZERO_DIVISION:
        return PyExc_ZeroDivisionError;
    case BALE_ERROR_TIMEOUT:
        return PyExc_TimeoutError;
    case BALE_ERROR_MEMORY:
        return PyExc_MemoryError;
    case BALE_ERROR_IO:
    case BALE_ERROR_UNSUPPORTED:
        return PyExc_OSError;
    case BALE_ERROR_CORRUPT:
        return corrupt_error;
    default:
        return PyExc_ValueError;
    }
}

bool succeeded(bale_status status, const bale_error *error) {
    if (status != BALE_OK)
        erase_bar();
    if (callback_has_raised())
        return false;
    if (status == BALE_OK)
        return true;
    if (raise_from_callback(error))
        return false;
    PyObject *message = PyUnicode_DecodeUTF8(error->message, (Py_ssize_t)strlen(error->message),
                                             "backslashreplace");
    /* Given an errno, OSError becomes the subclass for it, such as FileNotFoundError. */
    PyObject *arguments =
        error->os_error ? Py_BuildValue("(iN)", error->os_error, message) : message;
    if (arguments)
        PyErr_SetObject(exception_for(status), arguments);
    Py_XDECREF(arguments);
    return false;
}

PyObject *none_or_raise(bale_status status, const bale_error *error) {
    return succeeded(status, error) ? Py_NewRef(Py_None) : NULL;
}

PyObject *bytes_or_raise(bale_status status, bale_bytes *bytes, const bale_error *error) {
    PyObject *result = succeeded(status, error)
                           ? PyBytes_FromStringAndSize(bytes->data, (Py_ssize_t)bytes->size)
                           : NULL;
    bale_bytes_release(bytes);
    return result;
}
