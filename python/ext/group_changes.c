/* The calls that change a group, and those about its tags. */
#include "core.h"

static PyObject *call_on(PyObject *capsule, bale_status (*call)(bale_group *, bale_error *)) {
    bale_group *group;
    if (!to_group(capsule, &group))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = call(group, &error));
    return none_or_raise(status, &error);
}

static bale_status roll_back(bale_group *group, bale_error *error) {
    (void)error;
    bale_group_rollback(group);
    return BALE_OK;
}

static PyObject *begin(PyObject *module, PyObject *capsule) {
    (void)module;
    return call_on(capsule, bale_group_begin);
}

static PyObject *commit(PyObject *module, PyObject *capsule) {
    (void)module;
    return call_on(capsule, bale_group_commit);
}

static PyObject *rollback(PyObject *module, PyObject *capsule) {
    (void)module;
    return call_on(capsule, roll_back);
}

static PyObject *compact(PyObject *module, PyObject *capsule) {
    (void)module;
    return call_on(capsule, bale_group_compact);
}

static PyObject *call_with_name(PyObject *arguments,
                                bale_status (*call)(bale_group *, const char *, bale_error *)) {
    bale_group *group;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&s", to_group, &group, &name))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = call(group, name, &error));
    return none_or_raise(status, &error);
}

static PyObject *remove_member(PyObject *module, PyObject *arguments) {
    (void)module;
    return call_with_name(arguments, bale_group_remove);
}

static PyObject *delete_attribute(PyObject *module, PyObject *arguments) {
    (void)module;
    return call_with_name(arguments, bale_group_attribute_delete);
}

static PyObject *tag(PyObject *module, PyObject *arguments) {
    (void)module;
    return call_with_name(arguments, bale_group_tag);
}

static PyObject *untag(PyObject *module, PyObject *arguments) {
    (void)module;
    return call_with_name(arguments, bale_group_untag);
}

/* The member is an array or a group, and the storage may be None. */
static PyObject *put(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group, *source = NULL;
    bale_array *array = NULL;
    const char *name;
    PyObject *member, *given;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&sOO", to_group, &group, &name, &member, &given) ||
        (given != Py_None && !to_storage(given, &storage)) ||
        !(is_handle(member) ? to_array(member, &array) : to_group(member, &source)))
        return NULL;
    const bale_storage *how = given == Py_None ? NULL : &storage;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = array ? bale_group_put(group, name, array, how, &error)
                               : bale_group_put_group(group, name, source, how, NULL, &error));
    return none_or_raise(status, &error);
}

static PyObject *set_attribute(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    const char *name, *json;
    const bale_dtype *dtype;
    if (!PyArg_ParseTuple(arguments, "O&ssO&", to_group, &group, &name, &json, to_dtype, &dtype))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_group_attribute_set(group, name, dtype, json, &error));
    return none_or_raise(status, &error);
}

/* A list of (tag, commit, nanoseconds). */
static PyObject *get_log(PyObject *module, PyObject *capsule) {
    (void)module;
    bale_group *group;
    if (!to_group(capsule, &group))
        return NULL;
    bale_error error;
    bale_status status;
    bale_bytes log;
    int64_t count;
    WITHOUT_GIL(status = bale_group_log(&count, &log, group, &error));
    PyObject *list = succeeded(status, &error) ? PyList_New(count) : NULL;
    for (int64_t i = 0; list && i < count; i++) {
        const bale_log_entry *entry = (bale_log_entry *)log.data + i;
        PyObject *item =
            Py_BuildValue("yLL", entry->tag, (long long)entry->commit, (long long)entry->time);
        if (item)
            PyList_SetItem(list, i, item);
        else
            Py_CLEAR(list);
    }
    bale_bytes_release(&log);
    return list;
}

PyMethodDef group_change_functions[] = {{"group_begin", begin, METH_O},
                                        {"group_commit", commit, METH_O},
                                        {"group_rollback", rollback, METH_O},
                                        {"group_compact", compact, METH_O},
                                        {"group_put", put, METH_VARARGS},
                                        {"group_remove", remove_member, METH_VARARGS},
                                        {"group_set_attribute", set_attribute, METH_VARARGS},
                                        {"group_delete_attribute", delete_attribute, METH_VARARGS},
                                        {"group_tag", tag, METH_VARARGS},
                                        {"group_untag", untag, METH_VARARGS},
                                        {"group_log", get_log, METH_O},
                                        {NULL}};
