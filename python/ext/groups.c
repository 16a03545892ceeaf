/* The calls on groups, each of which a capsule owns. */
#include "core.h"

static const char capsule_name[] = "bale._core.Group";

static void release_capsule(PyObject *capsule) {
    bale_group *group = PyCapsule_GetPointer(capsule, capsule_name);
    MAY_WAIT(bale_group_release(group));
}

int to_group(PyObject *object, void *group) {
    return (*(bale_group **)group = PyCapsule_GetPointer(object, capsule_name)) != NULL;
}

/* Takes over whichever of the two is set. */
static PyObject *member_or_raise(bale_status status, bale_array *array, bale_group *group,
                                 const bale_error *error) {
    if (!group)
        return handle_or_raise(status, array, error);
    PyObject *capsule =
        succeeded(status, error) ? PyCapsule_New(group, capsule_name, release_capsule) : NULL;
    if (!capsule)
        bale_group_release(group);
    return capsule;
}

static PyObject *open_group(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    opening how;
    int or_array;
    if (!PyArg_ParseTuple(arguments, "yO&p", &path, to_opening, &how, &or_array))
        return NULL;
    bale_error error;
    bale_status status;
    bale_group *group;
    bale_array *array = NULL;
    WITHOUT_GIL(status = bale_open_any(or_array ? &array : NULL, &group, context, path,
                                       &how.options, &error));
    return member_or_raise(status, array, group, &error);
}

static PyObject *new_group(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    bale_error error;
    bale_group *group;
    const bale_status status = bale_group_new(&group, context, &error);
    return member_or_raise(status, NULL, group, &error);
}

static PyObject *add(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    const char *name;
    bale_array *array;
    bale_error error;
    if (!PyArg_ParseTuple(arguments, "O&sO&", to_group, &group, &name, to_array, &array))
        return NULL;
    bale_status status;
    MAY_WAIT(status = bale_group_add(group, name, array, &error));
    return none_or_raise(status, &error);
}

static PyObject *set_attributes(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    const char *name, *json;
    bale_error error;
    if (!PyArg_ParseTuple(arguments, "O&ss", to_group, &group, &name, &json))
        return NULL;
    return none_or_raise(bale_group_set_attributes(group, name, json, &error), &error);
}

static PyObject *get(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group, *subgroup;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&y", to_group, &group, &name))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_group_get(&array, &subgroup, group, name, &error));
    return member_or_raise(status, array, subgroup, &error);
}

static PyObject *snapshot(PyObject *module, PyObject *capsule) {
    (void)module;
    bale_group *group, *made;
    if (!to_group(capsule, &group))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_group_snapshot(&made, group, &error));
    return member_or_raise(status, NULL, made, &error);
}

static PyObject *contains(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "O&y", to_group, &group, &name))
        return NULL;
    bale_error error;
    bale_status status;
    bool found;
    WITHOUT_GIL(status = bale_group_contains(&found, group, name, &error));
    return succeeded(status, &error) ? PyBool_FromLong(found) : NULL;
}

static PyObject *get_format(PyObject *module, PyObject *capsule) {
    (void)module;
    bale_group *group;
    return to_group(capsule, &group) ? PyUnicode_FromString(bale_group_format(group)) : NULL;
}

static PyObject *close_group(PyObject *module, PyObject *capsule) {
    (void)module;
    bale_group *group;
    if (!to_group(capsule, &group))
        return NULL;
    WITHOUT_GIL(bale_group_close(group));
    Py_RETURN_NONE;
}

static PyObject *serialize(PyObject *module, PyObject *capsule) {
    (void)module;
    bale_group *group;
    bale_error error;
    bale_bytes bytes;
    if (!to_group(capsule, &group))
        return NULL;
    return bytes_or_raise(bale_group_serialize(&bytes, group, &error), &bytes, &error);
}

static PyObject *deserialize(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *bytes;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#", &bytes, &size))
        return NULL;
    bale_error error;
    bale_status status;
    bale_group *group;
    WITHOUT_GIL(status = bale_group_deserialize(&group, context, bytes, (size_t)size, &error));
    return member_or_raise(status, NULL, group, &error);
}

static PyObject *get_names(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    int as_added;
    if (!PyArg_ParseTuple(arguments, "O&p", to_group, &group, &as_added))
        return NULL;
    bale_error error;
    bale_status status;
    bale_bytes names;
    WITHOUT_GIL(status = (as_added ? bale_group_list_as_added
                                   : bale_group_list)(&(int64_t){0}, &names, group, &error));
    return bytes_or_raise(status, &names, &error);
}

/* Or their types. */
static PyObject *get_attributes(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    int types;
    if (!PyArg_ParseTuple(arguments, "O&p", to_group, &group, &types))
        return NULL;
    bale_error error;
    bale_status status;
    bale_bytes json;
    WITHOUT_GIL(status = (types ? bale_group_attribute_types_json
                                : bale_group_attributes_json)(&json, group, &error));
    return bytes_or_raise(status, &json, &error);
}

/* After a failure the list is null, and the exception waits. */
static void note_skipped(void *user, const char *name, const char *cause) {
    (void)name;
    PyObject **causes = user;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *item = *causes ? PyBytes_FromString(cause) : NULL;
    if (!item || PyList_Append(*causes, item) < 0)
        *causes = NULL;
    Py_XDECREF(item);
    PyGILState_Release(state);
}

/* Given a list, it skips what bale cannot read, and appends why. */
static PyObject *save(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_group *group;
    bale_storage storage;
    PyObject *causes;
    if (!PyArg_ParseTuple(arguments, "O&O&O", to_group, &group, to_storage, &storage, &causes))
        return NULL;
    const bale_group_save_options options = {causes == Py_None ? NULL : note_skipped, &causes};
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_group_save(group, storage.path, &storage, &options, &error));
    return causes ? none_or_raise(status, &error) : NULL;
}

/* The source is an array or a group. */
static PyObject *save_appending(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array = NULL;
    bale_group *group = NULL;
    bale_storage storage;
    PyObject *source;
    const char *dim;
    if (!PyArg_ParseTuple(arguments, "OO&s", &source, to_storage, &storage, &dim) ||
        !(is_handle(source) ? to_array(source, &array) : to_group(source, &group)))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status =
                    array ? bale_save_appending(array, storage.path, dim, &storage, &error)
                          : bale_group_save_appending(group, storage.path, dim, &storage, &error));
    return none_or_raise(status, &error);
}

static PyObject *embedded_group(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    int physical;
    if (!PyArg_ParseTuple(arguments, "O&p", to_array, &array, &physical))
        return NULL;
    bale_error error;
    bale_status status;
    bale_group *group;
    WITHOUT_GIL(status = bale_embedded_group(&group, array, !physical, &error));
    return member_or_raise(status, NULL, group, &error);
}

PyMethodDef group_functions[] = {{"open_group", open_group, METH_VARARGS},
                                 {"new_group", new_group, METH_NOARGS},
                                 {"group_add", add, METH_VARARGS},
                                 {"group_set_attributes", set_attributes, METH_VARARGS},
                                 {"group_get", get, METH_VARARGS},
                                 {"group_contains", contains, METH_VARARGS},
                                 {"group_snapshot", snapshot, METH_O},
                                 {"group_close", close_group, METH_O},
                                 {"group_format", get_format, METH_O},
                                 {"group_names", get_names, METH_VARARGS},
                                 {"group_attributes", get_attributes, METH_VARARGS},
                                 {"group_serialize", serialize, METH_O},
                                 {"group_deserialize", deserialize, METH_VARARGS},
                                 {"group_save", save, METH_VARARGS},
                                 {"save_appending", save_appending, METH_VARARGS},
                                 {"embedded_group", embedded_group, METH_VARARGS},
                                 {NULL}};
