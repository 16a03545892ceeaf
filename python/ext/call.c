/* The library's table of functions, and computing or planning several arrays. */
#include "core.h"

static void free_items(const bale_argument *list) {
    for (int64_t i = 0; list->items && i < list->count; i++)
        free_items(&list->items[i]);
    PyMem_Free((void *)list->items);
}

static bool to_argument(bale_argument *argument, PyObject *object);

/* The slice keeps its members alive. */
static bool to_slice(bale_argument *argument, PyObject *slice) {
    PyObject *members =
        Py_BuildValue("NNN", PyObject_GetAttrString(slice, "start"),
                      PyObject_GetAttrString(slice, "stop"), PyObject_GetAttrString(slice, "step"));
    const bool valid = members && to_argument(argument, members);
    argument->type = BALE_ARGUMENT_SLICE;
    Py_XDECREF(members);
    return valid;
}

static bool to_dict(bale_argument *argument, PyObject *dict) {
    PyObject *list = PyDict_Values(dict), *values = list ? PyList_AsTuple(list) : NULL, *key;
    bool valid = values && to_argument(argument, values);
    argument->type = BALE_ARGUMENT_DICT;
    bale_argument *item = (bale_argument *)argument->items;
    for (Py_ssize_t at = 0; valid && PyDict_Next(dict, &at, &key, NULL); item++)
        valid = PyArg_Parse(key, "s", &item->name);
    Py_XDECREF(values);
    Py_XDECREF(list);
    return valid;
}

/* What it gives is borrowed from the object, but for the lists. Free those even if it fails. */
static bool to_argument(bale_argument *argument, PyObject *object) {
    if (object == Py_None)
        return true;
    if (PyUnicode_Check(object)) {
        argument->type = BALE_ARGUMENT_TEXT;
        return PyArg_Parse(object, "s", &argument->text);
    }
    if (PySlice_Check(object))
        return to_slice(argument, object);
    if (PyDict_Check(object))
        return to_dict(argument, object);
    if (!PyTuple_Check(object)) {
        const bool number =
            PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object);
        argument->type = number ? BALE_ARGUMENT_NUMBER : BALE_ARGUMENT_ARRAY;
        return number ? to_number(object, &argument->number) : to_array(object, &argument->array);
    }
    const Py_ssize_t count = PyTuple_Size(object);
    bale_argument *items = PyMem_Calloc((size_t)count, sizeof *items);
    *argument = (bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = count};
    bool valid = items != NULL;
    if (!valid)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; valid && i < count; i++)
        valid = to_argument(&items[i], PyTuple_GetItem(object, i));
    return valid;
}

static PyObject *to_handles(bale_array *const *arrays, Py_ssize_t count) {
    PyObject *handles = PyTuple_New(count);
    for (Py_ssize_t i = 0; handles && i < count; i++) {
        PyObject *handle = handle_or_raise(BALE_OK, bale_retain(arrays[i]), NULL);
        if (!handle || PyTuple_SetItem(handles, i, handle) < 0)
            Py_CLEAR(handles);
    }
    return handles;
}

/* The last of the values are those of the keywords. It gives a handle, or a tuple of them. */
static PyObject *call(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    PyObject *values, *keywords, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "sO!O!", &name, &PyTuple_Type, &values, &PyTuple_Type,
                          &keywords))
        return NULL;
    bale_argument list = {0};
    bool valid = to_argument(&list, values);
    const Py_ssize_t first = list.count - PyTuple_Size(keywords);
    for (Py_ssize_t i = first; valid && i >= 0 && i < list.count; i++)
        valid = PyArg_Parse(PyTuple_GetItem(keywords, i - first), "s",
                            &((bale_argument *)list.items)[i].name);
    if (valid) {
        bale_error error;
        bale_status status;
        bale_results results;
        WITHOUT_GIL(status = bale_call(&results, context, name, list.items, list.count, &error));
        if (succeeded(status, &error))
            result = results.several
                         ? to_handles(results.arrays, results.count)
                         : handle_or_raise(BALE_OK, bale_retain(results.arrays[0]), NULL);
        bale_results_release(&results);
    }
    free_items(&list);
    return result;
}

static PyObject *call_method(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    bale_array *array;
    PyObject *keywords, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "O&sO!", to_array, &array, &name, &PyDict_Type, &keywords))
        return NULL;
    bale_argument list = {0};
    if (to_argument(&list, keywords)) {
        bale_error error;
        bale_status status;
        bale_array *made = NULL;
        WITHOUT_GIL(status = bale_call_method(&made, array, name, list.items, list.count, &error));
        result = handle_or_raise(status, made, &error);
    }
    free_items(&list);
    return result;
}

/* From a tuple of handles to another. */
static PyObject *pin(PyObject *module, PyObject *handles) {
    (void)module;
    const Py_ssize_t count = PyTuple_Size(handles);
    if (count < 0)
        return NULL;
    bale_array **arrays = PyMem_Calloc(2 * (size_t)count, sizeof *arrays);
    if (!arrays)
        return PyErr_NoMemory();
    bool valid = true;
    for (Py_ssize_t i = 0; valid && i < count; i++)
        valid = to_array(PyTuple_GetItem(handles, i), &arrays[i]);
    PyObject *result = NULL;
    if (valid) {
        bale_error error;
        bale_status status; /* finding labels may read from a server */
        WITHOUT_GIL(status = bale_pin(arrays + count, arrays, count, &error));
        result = succeeded(status, &error) ? to_handles(arrays + count, count) : NULL;
        for (Py_ssize_t i = 0; i < count; i++)
            bale_release(arrays[count + i]);
    }
    PyMem_Free(arrays);
    return result;
}

static PyObject *routines(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *list = PyList_New(0);
    bale_routine routine;
    for (int i = 0; list && bale_routine_at(&routine, i); i++) {
        PyObject *entry = Py_BuildValue("sss", routine.name, routine.signature, routine.summary);
        if (!entry || PyList_Append(list, entry) < 0)
            Py_CLEAR(list);
        Py_XDECREF(entry);
    }
    return list;
}

static PyObject *compute_or_explain(bale_array **arrays, const bale_storage *storages, int count,
                                    bool only_plan) {
    bale_error error;
    bale_status status;
    if (only_plan) {
        bale_plan plan;
        WITHOUT_GIL(status = bale_explain(&plan, arrays, storages, count, &error));
        return succeeded(status, &error)
                   ? Py_BuildValue("sLLL", plan.text, (long long)plan.passes,
                                   (long long)plan.peak_bytes, (long long)plan.spilled_bytes)
                   : NULL;
    }
    bale_array **results = arrays + count;
    WITHOUT_GIL(status = bale_compute_all(results, arrays, storages, count, &error));
    PyObject *handles = succeeded(status, &error) ? to_handles(results, count) : NULL;
    for (int i = 0; i < count; i++)
        bale_release(results[i]);
    return handles;
}

/* Each pair is a handle and a storage. */
static PyObject *with_pairs(PyObject *pairs, bool only_plan) {
    const Py_ssize_t count = PyTuple_Size(pairs);
    if (count < 0)
        return NULL;
    bale_array **arrays = PyMem_Calloc(2 * (size_t)count, sizeof *arrays);
    bale_storage *storages = PyMem_Calloc((size_t)count, sizeof *storages);
    bool valid = (arrays && storages && count < INT_MAX) || PyErr_NoMemory();
    for (Py_ssize_t i = 0; valid && i < count; i++)
        valid = PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "O&O&", to_array, &arrays[i],
                                 to_storage, &storages[i]);
    PyObject *result = valid ? compute_or_explain(arrays, storages, (int)count, only_plan) : NULL;
    PyMem_Free(arrays);
    PyMem_Free(storages);
    return result;
}

static PyObject *compute_all(PyObject *module, PyObject *pairs) {
    (void)module;
    return with_pairs(pairs, false);
}

static PyObject *explain(PyObject *module, PyObject *pairs) {
    (void)module;
    return with_pairs(pairs, true);
}

static PyObject *count_work(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    bale_error error;
    bale_status status;
    int64_t elements;
    WITHOUT_GIL(status = bale_count_work(&elements, array, &error));
    return succeeded(status, &error) ? PyLong_FromLongLong(elements) : NULL;
}

PyMethodDef call_functions[] = {{"call", call, METH_VARARGS},
                                {"call_method", call_method, METH_VARARGS},
                                {"pin", pin, METH_O},
                                {"routines", routines, METH_NOARGS},
                                {"compute_all", compute_all, METH_O},
                                {"explain", explain, METH_O},
                                {"count_work", count_work, METH_O},
                                {NULL}};
