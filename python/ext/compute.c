/* The calls that build lazy arrays. On a ragged or a sparse array, even an operator or a slice
 * computes, and its workers may need the GIL. */
#include "core.h"

static const char expression_name[] = "bale.expression";

static PyObject *scalar(PyObject *module, PyObject *argument) {
    (void)module;
    bale_number number;
    if (!to_number(argument, &number))
        return NULL;
    bale_error error;
    bale_array *array;
    const bale_status status = bale_scalar(&array, context, NULL, number, &error);
    return handle_or_raise(status, array, &error);
}

static PyObject *apply(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    bale_array *operands[3] = {NULL}, *array;
    if (!PyArg_ParseTuple(arguments, "s|O&O&O&", &name, to_array, &operands[0], to_array,
                          &operands[1], to_array, &operands[2]))
        return NULL;
    bale_error error;
    bale_status status;
    const int count = (int)PyTuple_Size(arguments) - 1;
    WITHOUT_GIL(status = bale_apply(&array, name, operands, count, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *functions(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *list = PyList_New(0);
    bale_function function;
    for (int i = 0; list && bale_function_at(&function, i); i++) {
        PyObject *entry = Py_BuildValue("si", function.name, function.arity);
        if (!entry || PyList_Append(list, entry) < 0)
            Py_CLEAR(list);
        Py_XDECREF(entry);
    }
    return list;
}

static PyObject *slice(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *source, *array;
    index_key key;
    int orthogonal = false;
    if (!PyArg_ParseTuple(arguments, "O&O&|p", to_array, &source, to_key, &key, &orthogonal))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = (orthogonal ? bale_slice_orthogonal
                                     : bale_slice)(&array, source, key.items, key.count, &error));

    return handle_or_raise(status, array, &error);
}

static void release_expression(PyObject *capsule) {
    bale_expression_release(PyCapsule_GetPointer(capsule, expression_name));
}

static PyObject *prepare(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *text;
    bale_expression *expression;
    bale_error error;
    if (!PyArg_ParseTuple(arguments, "s:prepare", &text) ||
        !succeeded(bale_prepare(&expression, context, text, &error), &error))
        return NULL;
    PyObject *capsule = PyCapsule_New(expression, expression_name, release_expression);
    if (!capsule)
        bale_expression_release(expression);
    return capsule;
}

static PyObject *bind(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule, *pairs, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "OO!", &capsule, &PyTuple_Type, &pairs))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(pairs);
    bale_operand *operands = PyMem_Calloc((size_t)count, sizeof *operands);
    if (!operands)
        return PyErr_NoMemory();
    const bale_expression *expression = PyCapsule_GetPointer(capsule, expression_name);
    bool valid = expression != NULL;
    for (Py_ssize_t i = 0; valid && i < count; i++)
        valid = PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "sO&", &operands[i].name, to_array,
                                 &operands[i].array);
    if (valid) {
        bale_error error;
        bale_array *array;
        bale_status status;
        WITHOUT_GIL(status = bale_bind(&array, expression, operands, (size_t)count, &error));
        result = handle_or_raise(status, array, &error);
    }
    PyMem_Free(operands);
    return result;
}

PyMethodDef compute_functions[] = {{"scalar", scalar, METH_O},
                                   {"apply", apply, METH_VARARGS},
                                   {"functions", functions, METH_NOARGS},
                                   {"slice", slice, METH_VARARGS},
                                   {"prepare", prepare, METH_VARARGS},
                                   {"bind", bind, METH_VARARGS},
                                   {NULL}};
