/* The capsules of Arrow's interface for Python. */
#include "core.h"

#define SCHEMA "arrow_schema"
#define ARRAY "arrow_array"

static void free_schema(PyObject *capsule) {
    struct ArrowSchema *schema = PyCapsule_GetPointer(capsule, SCHEMA);
    if (schema->release)
        schema->release(schema);
    PyMem_Free(schema);
}

static void free_array(PyObject *capsule) {
    struct ArrowArray *array = PyCapsule_GetPointer(capsule, ARRAY);
    if (array->release)
        array->release(array);
    PyMem_Free(array);
}

static PyObject *new_capsule(size_t size, const char *name, PyCapsule_Destructor destroy) {
    void *memory = PyMem_Calloc(1, size);
    PyObject *capsule = memory ? PyCapsule_New(memory, name, destroy) : PyErr_NoMemory();
    if (!capsule)
        PyMem_Free(memory);
    return capsule;
}

static PyObject *to_arrow(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    PyObject *pair =
        Py_BuildValue("NN", new_capsule(sizeof(struct ArrowSchema), SCHEMA, free_schema),
                      new_capsule(sizeof(struct ArrowArray), ARRAY, free_array));
    if (!pair)
        return NULL;
    struct ArrowSchema *schema = PyCapsule_GetPointer(PyTuple_GetItem(pair, 0), SCHEMA);
    struct ArrowArray *list = PyCapsule_GetPointer(PyTuple_GetItem(pair, 1), ARRAY);
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_to_arrow(schema, list, array, &error));
    if (!succeeded(status, &error))
        Py_CLEAR(pair);
    return pair;
}

static PyObject *from_arrow(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *first, *second;
    if (!PyArg_ParseTuple(arguments, "OO", &first, &second))
        return NULL;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(first, SCHEMA);
    const struct ArrowArray *list = schema ? PyCapsule_GetPointer(second, ARRAY) : NULL;
    if (!list)
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_from_arrow(&array, context, schema, list, NULL, &error));
    return handle_or_raise(status, array, &error);
}

PyMethodDef arrow_functions[] = {
    {"to_arrow", to_arrow, METH_O}, {"from_arrow", from_arrow, METH_VARARGS}, {NULL}};
