/* Saves that give no array: whole, or in parts that other processes put. */
#include "core.h"

#define PARTS "bale.parts"

static void free_remote(PyObject *capsule) {
    Py_DECREF((PyObject *)PyCapsule_GetContext(capsule));
    PyMem_Free(PyCapsule_GetPointer(capsule, REMOTE));
}

/* The capsule keeps the tuple, whose strings the options point to. */
static PyObject *remote(PyObject *module, PyObject *keywords) {
    (void)module;
    reaching *self = PyMem_Malloc(sizeof *self);
    if (!self)
        return PyErr_NoMemory();
    PyObject *capsule =
        to_reaching(keywords, self) ? PyCapsule_New(self, REMOTE, free_remote) : NULL;
    if (capsule)
        PyCapsule_SetContext(capsule, Py_NewRef(keywords));
    else
        PyMem_Free(self);
    return capsule;
}

static PyObject *save(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &array, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_save(array, storage.path, &storage, &error));
    return none_or_raise(status, &error);
}

/* Gives a handle and the ticket; or None if the array cannot be saved so. */
static PyObject *parts_begin(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *model;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &model, to_storage, &storage))
        return NULL;
    bale_parts *parts;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_parts_begin(&parts, model, storage.path, &storage, &error));
    if (status == BALE_ERROR_UNSUPPORTED || !succeeded(status, &error))
        return status == BALE_ERROR_UNSUPPORTED ? Py_NewRef(Py_None) : NULL;
    PyObject *result =
        Py_BuildValue("Ny", PyCapsule_New(parts, PARTS, NULL), bale_parts_ticket(parts));
    if (!result)
        WITHOUT_GIL(bale_parts_end(parts, false, NULL));
    return result;
}

static PyObject *parts_write(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *values;
    bale_extents start = {0};
    bale_storage storage;
    const char *ticket;
    if (!PyArg_ParseTuple(arguments, "O&yO&O&", to_array, &values, &ticket, to_extents, &start,
                          to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_parts_write(values, ticket, start.length, storage.remote, &error));
    return none_or_raise(status, &error);
}

/* The handle loses its name, so it cannot be ended twice. */
static PyObject *parts_end(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *handle;
    int keep;
    if (!PyArg_ParseTuple(arguments, "Op", &handle, &keep))
        return NULL;
    bale_parts *parts = PyCapsule_GetPointer(handle, PARTS);
    if (!parts || PyCapsule_SetName(handle, NULL) != 0)
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_parts_end(parts, keep, &error));
    return none_or_raise(status, &error);
}

PyMethodDef part_functions[] = {{"remote", remote, METH_O},
                                {"save", save, METH_VARARGS},
                                {"parts_begin", parts_begin, METH_VARARGS},
                                {"parts_write", parts_write, METH_VARARGS},
                                {"parts_end", parts_end, METH_VARARGS},
                                {NULL}};
