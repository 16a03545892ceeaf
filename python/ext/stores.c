/* Mounting a store whose callbacks are the methods of a Python object, bale._stores.Adapter. */
#include "core.h"

#define MOUNT "bale.mount"

bool has_mounted;

/* The failure of a reply counts unless there is an exception. */
static bale_status leave(visit stay, callback *self, bale_status status, bale_error *error) {
    const bale_status raised = leave_python(stay, self, error);
    return raised == BALE_OK ? status : raised;
}

/* The method gives None, or the bytes of the range, the size of the object and its version. */
static bale_status get_range(void *user, bale_reply *reply, const char *key,
                             const bale_byte_range *range, bale_error *error) {
    callback *self = user;
    const visit stay = enter_python();
    PyObject *found = PyObject_CallMethod(self->function, "get", "yiLL", key, (int)range->kind,
                                          (long long)range->offset, (long long)range->size);
    bale_status status = BALE_OK;
    Py_buffer bytes;
    long long total;
    unsigned long long version;
    if (found && found != Py_None && PyArg_ParseTuple(found, "y*LK", &bytes, &total, &version)) {
        PyThreadState *saved = PyEval_SaveThread();
        status = bale_reply_found(reply, total, version, error);
        if (status == BALE_OK)
            status = bale_reply_bytes(reply, bytes.buf, (size_t)bytes.len, error);
        PyEval_RestoreThread(saved);
        PyBuffer_Release(&bytes);
    }
    Py_XDECREF(found);
    return leave(stay, self, status, error);
}

static bale_status give_names(void *user, bale_reply *reply, const char *method, const char *prefix,
                              bale_error *error) {
    callback *self = user;
    const visit stay = enter_python();
    PyObject *names = PyObject_CallMethod(self->function, method, "y", prefix);
    bale_status status = BALE_OK;
    for (Py_ssize_t i = 0; names && status == BALE_OK && i < PyList_Size(names); i++)
        status = bale_reply_name(reply, PyBytes_AsString(PyList_GetItem(names, i)), error);
    Py_XDECREF(names);
    return leave(stay, self, status, error);
}

static bale_status list_names(void *user, bale_reply *reply, const char *prefix,
                              bale_error *error) {
    return give_names(user, reply, "list", prefix, error);
}

static bale_status walk_keys(void *user, bale_reply *reply, const char *prefix, bale_error *error) {
    return give_names(user, reply, "walk", prefix, error);
}

/* `done` is null for a put without a condition. */
static bale_status put_if(void *user, bool *done, const bale_upload *upload, bale_error *error) {
    callback *self = user;
    const visit stay = enter_python();
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)upload->size), *held = NULL;
    bale_status status = BALE_OK;
    if (bytes) {
        char *data = PyBytes_AsString(bytes);
        WITHOUT_GIL(status = bale_upload_read(data, upload, 0, (size_t)upload->size, error));
    }
    if (bytes && status == BALE_OK)
        held = done ? PyObject_CallMethod(self->function, "put_if", "yOK", upload->key, bytes,
                                          (unsigned long long)upload->version)
                    : PyObject_CallMethod(self->function, "put", "yO", upload->key, bytes);
    if (done)
        *done = held == Py_True;
    Py_XDECREF(held);
    Py_XDECREF(bytes);
    return leave(stay, self, status, error);
}

static bale_status put(void *user, const bale_upload *upload, bale_error *error) {
    return put_if(user, NULL, upload, error);
}

static bale_status remove_key(void *user, const char *key, bale_error *error) {
    callback *self = user;
    const visit stay = enter_python();
    Py_XDECREF(PyObject_CallMethod(self->function, "remove", "y", key));
    return leave_python(stay, self, error);
}

static void unmount(PyObject *capsule) {
    bale_mount *mount = PyCapsule_GetPointer(capsule, MOUNT);
    WITHOUT_GIL(bale_mount_release(mount));
}

static PyObject *mount_store(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *adapter;
    const char *url;
    int lists, writes, conditions, remote, session;
    if (!PyArg_ParseTuple(arguments, "yOppppp", &url, &adapter, &lists, &writes, &conditions,
                          &remote, &session))
        return NULL;
    const bale_store_callbacks callbacks = {.user = new_callback(adapter, sizeof(callback)),
                                            .flags = (remote ? BALE_MOUNT_REMOTE : 0) |
                                                     (session ? BALE_MOUNT_SESSION : 0),
                                            .get = get_range,
                                            .list = lists ? list_names : NULL,
                                            .put = writes ? put : NULL,
                                            .remove = writes ? remove_key : NULL,
                                            .put_if = writes && conditions ? put_if : NULL,
                                            .release = release_callback,
                                            .walk = lists ? walk_keys : NULL};
    if (!callbacks.user)
        return NULL;
    has_mounted = true;
    bale_error error;
    bale_mount *mount;
    const bale_status status = bale_mount_store(&mount, context, url, &callbacks, &error);
    if (status != BALE_OK)
        release_callback(callbacks.user);
    PyObject *capsule = succeeded(status, &error) ? PyCapsule_New(mount, MOUNT, unmount) : NULL;
    if (!capsule)
        bale_mount_release(mount);
    return capsule;
}

PyMethodDef store_functions[] = {{"mount", mount_store, METH_VARARGS}, {NULL}};
