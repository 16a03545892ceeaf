/* The calls on files and frames. */
#include "core.h"

#include <string.h>

/* The library refuses a length of -1. */
int to_shards(PyObject *object, void *shards) {
    bale_extents given;
    if (!to_extents(object, &given))
        return 0;
    for (int axis = 0; axis < given.ndim && axis < BALE_MAX_DIMS; axis++) {
        const int64_t length = given.length[axis];
        ((int32_t *)shards)[axis] = length > 0 && length <= INT32_MAX ? (int32_t)length : -1;
    }
    return 1;
}

/* The tuple is bale._remote.Remote. */
int to_reaching(PyObject *object, void *out) {
    reaching *self = out;
    *self = (reaching){{.s3 = &self->s3}};
    int anonymous, addressing, requester_pays, sole_writer;
    const char *cache, *limit, *ca_bundle;
    bale_error error;
    if (!PyArg_ParseTuple(object, "yzdipyzzzipp", &cache, &limit, &self->options.timeout,
                          &self->options.attempts, &anonymous, &ca_bundle, &self->s3.profile,
                          &self->s3.endpoint, &self->s3.region, &addressing, &requester_pays,
                          &sole_writer))
        return 0;
    self->options.cache = *cache ? cache : NULL;
    self->options.ca_bundle = *ca_bundle ? ca_bundle : NULL;
    self->options.anonymous = anonymous;
    self->s3.addressing = (bale_addressing)addressing;
    self->s3.requester_pays = requester_pays;
    self->s3.sole_writer = sole_writer;
    return !limit || succeeded(bale_parse_size(&self->options.cache_limit, limit, &error), &error);
}

/* The tuple is bale._opening.Opening. */
int to_opening(PyObject *object, void *out) {
    opening *self = out;
    *self = (opening){{.table = &self->table, .remote = &self->remote.options}};
    int writable, sync, physical, raw, big_endian, fortran, header, date_order, labels;
    long long offset;
    if (!PyArg_ParseTuple(object, "ppO&zppO&LppcciziO&zp", &writable, &sync, to_dtype,
                          &self->options.dtype, &self->options.name, &physical, &raw, to_extents,
                          &self->raw.shape, &offset, &big_endian, &fortran, &self->table.delimiter,
                          &self->table.decimal, &header, &self->table.index_col, &date_order,
                          to_reaching, &self->remote, &self->options.tag, &labels))
        return 0;
    self->options.writable = writable;
    self->options.no_sync = !sync;
    self->options.as_stored = !physical;
    self->options.unlabelled = !labels;
    self->options.raw = raw ? &self->raw : NULL;
    self->raw.offset = offset;
    self->raw.big_endian = big_endian;
    self->raw.fortran = fortran;
    self->table.header = (bale_header)header;
    self->table.date_order = (bale_date_order)date_order;
    return 1;
}

static PyObject *open_file(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    opening how;
    if (!PyArg_ParseTuple(arguments, "yO&", &path, to_opening, &how))
        return NULL;
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_open(&array, context, path, &how.options, &error));
    return handle_or_raise(status, array, &error);
}

/* The paths come as one string, with a NUL after each. */
static PyObject *open_many(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *text;
    Py_ssize_t size, count = 0;
    int axis, stack;
    opening how;
    if (!PyArg_ParseTuple(arguments, "y#ipO&", &text, &size, &axis, &stack, to_opening, &how))
        return NULL;
    for (const char *path = text; path < text + size; path += strlen(path) + 1)
        count++;
    const char **paths = PyMem_Calloc((size_t)count + 1, sizeof *paths);
    if (!paths)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++, text += strlen(text) + 1)
        paths[i] = text;
    const bale_many_options join = {axis, stack};
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status =
                    bale_open_many(&array, context, paths, count, &join, &how.options, &error));
    PyMem_Free(paths);
    return handle_or_raise(status, array, &error);
}

static PyObject *has_commits(PyObject *module, PyObject *name) {
    (void)module;
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    return text ? PyBool_FromLong(bale_format_flags(text) & BALE_FORMAT_COMMITS) : NULL;
}

static PyObject *format_of(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    bale_error error;
    bale_format format;
    const bale_status status = bale_format_of(&format, path, &error);
    if (status != BALE_OK)
        return none_or_raise(status, &error);
    return Py_BuildValue("snNNN", format.extension, (Py_ssize_t)format.root_length,
                         PyBool_FromLong(format.flags & BALE_FORMAT_ATTRIBUTES),
                         PyBool_FromLong(format.flags & BALE_FORMAT_GROUPS),
                         PyBool_FromLong(format.flags & BALE_FORMAT_BLOCKS));
}

static PyObject *is_netcdf(PyObject *module, PyObject *name) {
    (void)module;
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    return text ? PyBool_FromLong(bale_format_flags(text) & BALE_FORMAT_NETCDF) : NULL;
}

static PyObject *remove_file(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *path;
    if (!PyArg_ParseTuple(arguments, "y", &path))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_remove(context, path, &error));
    return none_or_raise(status, &error);
}

static PyObject *to_bytes(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    bale_storage storage;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &array, to_storage, &storage))
        return NULL;
    bale_error error;
    bale_status status;
    bale_bytes frame = {0};
    WITHOUT_GIL(status = bale_to_bytes(&frame, array, &storage, &error));
    return bytes_or_raise(status, &frame, &error);
}

static PyObject *from_bytes(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *owner;
    int copy, physical;
    Py_buffer *buffer = PyArg_ParseTuple(arguments, "Opp", &owner, &copy, &physical)
                            ? hold_buffer(owner, PyBUF_SIMPLE)
                            : NULL;
    if (!buffer)
        return NULL;
    const bale_bytes_options options = {!copy, release_buffer, buffer, !physical};
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_from_bytes(&array, context, buffer->buf, (size_t)buffer->len,
                                         &options, &error));
    if (copy || status != BALE_OK)
        release_buffer(buffer);
    return handle_or_raise(status, array, &error);
}

/* The flags are `follow` and `no_values`. */
static PyObject *serialize(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array;
    int follow, no_values;
    if (!PyArg_ParseTuple(arguments, "O&pp", to_array, &array, &follow, &no_values))
        return NULL;
    const bale_serialize_options options = {follow, no_values};
    bale_error error;
    bale_status status;
    bale_bytes bytes;
    WITHOUT_GIL(status = bale_serialize(&bytes, array, &options, &error));
    return bytes_or_raise(status, &bytes, &error);
}

static PyObject *deserialize(PyObject *module, PyObject *owner) {
    (void)module;
    Py_buffer *buffer = hold_buffer(owner, PyBUF_SIMPLE);
    if (!buffer)
        return NULL;
    const bale_bytes_options options = {true, release_buffer, buffer};
    bale_error error;
    bale_status status;
    bale_array *array;
    WITHOUT_GIL(status = bale_deserialize(&array, context, buffer->buf, (size_t)buffer->len,
                                          &options, &error));
    if (status != BALE_OK)
        release_buffer(buffer);
    return handle_or_raise(status, array, &error);
}

static PyObject *sources(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    bale_error error;
    bale_bytes paths;
    if (!to_array(handle, &array))
        return NULL;
    return bytes_or_raise(bale_sources(&(int64_t){0}, &paths, array, &error), &paths, &error);
}

/* The list is null once it could not grow. */
static void note_damage(void *user, const bale_damage *damage) {
    PyObject **list = user;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *item = *list ? Py_BuildValue("LNNyyy", (long long)damage->chunk,
                                           from_lengths(damage->ndim, damage->start),
                                           from_lengths(damage->ndim, damage->count), damage->cause,
                                           damage->member, damage->tag)
                           : NULL;
    if (!item || PyList_Append(*list, item) < 0)
        *list = NULL;
    Py_XDECREF(item);
    PyGILState_Release(state);
}

/* Of an array or a group. Appends each damaged part to the given list. */
static PyObject *check(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_array *array = NULL;
    bale_group *group = NULL;
    PyObject *subject, *list;
    if (!PyArg_ParseTuple(arguments, "OO!", &subject, &PyList_Type, &list) ||
        !(is_handle(subject) ? to_array(subject, &array) : to_group(subject, &group)))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = array ? bale_check(NULL, array, note_damage, &list, &error)
                               : bale_group_check(NULL, group, note_damage, &list, &error));
    return none_or_raise(status, &error);
}

static PyObject *apply(void (*function)(bale_array *), PyObject *handle) {
    bale_array *array;
    if (!to_array(handle, &array))
        return NULL;
    WITHOUT_GIL(function(array));
    Py_RETURN_NONE;
}

static PyObject *close_array(PyObject *module, PyObject *handle) {
    (void)module;
    return apply(bale_close, handle);
}

static PyObject *suspend(PyObject *module, PyObject *handle) {
    (void)module;
    return apply(bale_suspend, handle);
}

static PyObject *is_closed(PyObject *module, PyObject *handle) {
    (void)module;
    bale_array *array;
    return to_array(handle, &array) ? PyBool_FromLong(bale_is_closed(array)) : NULL;
}

PyMethodDef file_functions[] = {
    {"close", close_array, METH_O},         {"suspend", suspend, METH_O},
    {"is_closed", is_closed, METH_O},       {"open", open_file, METH_VARARGS},
    {"open_many", open_many, METH_VARARGS}, {"has_commits", has_commits, METH_O},
    {"format_of", format_of, METH_VARARGS}, {"remove", remove_file, METH_VARARGS},
    {"to_bytes", to_bytes, METH_VARARGS},   {"from_bytes", from_bytes, METH_VARARGS},
    {"serialize", serialize, METH_VARARGS}, {"deserialize", deserialize, METH_O},
    {"sources", sources, METH_O},           {"check", check, METH_VARARGS},
    {"is_netcdf", is_netcdf, METH_O},       {NULL}};
