/* Scalar functions, as capsules, and the libraries of them. */
#include "core.h"

#include <string.h>

static const char udf_name[] = "bale.udf";

static void release_capsule(PyObject *capsule) {
    bale_udf_release(PyCapsule_GetPointer(capsule, udf_name));
}

/* After a failure it releases `user`, unless that is null. */
static PyObject *udf_or_raise(bale_status status, bale_udf *udf, void *user,
                              const bale_error *error) {
    if (status != BALE_OK && user)
        release_callback(user);
    PyObject *capsule =
        succeeded(status, error) ? PyCapsule_New(udf, udf_name, release_capsule) : NULL;
    if (!capsule)
        bale_udf_release(udf);
    return capsule;
}

static int to_udf(PyObject *object, void *udf) {
    return (*(bale_udf **)udf = PyCapsule_GetPointer(object, udf_name)) != NULL;
}

static int to_address(PyObject *object, void *address) {
    *(uintptr_t *)address = (uintptr_t)PyLong_AsVoidPtr(object);
    return !PyErr_Occurred();
}

static PyObject *from_pointer(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *signature;
    uintptr_t address;
    PyObject *owner;
    bale_udf_options options = {.release = release_callback};
    if (!PyArg_ParseTuple(arguments, "ssO&O", &options.name, &signature, to_address, &address,
                          &owner) ||
        !(options.user = new_callback(owner, sizeof(callback))))
        return NULL;
    bale_udf *udf;
    bale_error error;
    const bale_status status =
        bale_udf_from_pointer(&udf, context, signature, (void (*)(void))address, &options, &error);
    return udf_or_raise(status, udf, options.user, &error);
}

/* Compiled code cannot raise without the GIL. It stops at the element that raised and gives its
 * index, and the callback has it raise again. */
typedef struct compiled {
    callback callback;
    int64_t (*loop)(void *out, const void *const *arguments, int64_t count);
} compiled;

static bale_status run_compiled(void *user, void *out, const void *const *arguments, int64_t count,
                                bale_error *error) {
    compiled *self = user;
    const int64_t done = self->loop(out, arguments, count);
    if (done == count)
        return BALE_OK;
    const visit stay = enter_python();
    Py_XDECREF(PyObject_CallFunction(self->callback.function, "NL",
                                     PyLong_FromVoidPtr((void *)arguments), (long long)done));
    leave_python(stay, &self->callback, error);
    return BALE_ERROR_VALUE;
}

static PyObject *from_loop(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *signature;
    uintptr_t address;
    PyObject *raise_again;
    bale_udf_options options = {.release = release_callback};
    if (!PyArg_ParseTuple(arguments, "ssO&O", &options.name, &signature, to_address, &address,
                          &raise_again) ||
        !(options.user = new_callback(raise_again, sizeof(compiled))))
        return NULL;
    ((compiled *)options.user)->loop = (int64_t(*)(void *, const void *const *, int64_t))address;
    bale_udf *udf;
    bale_error error;
    const bale_status status =
        bale_udf_from_loop(&udf, context, signature, run_compiled, &options, &error);
    return udf_or_raise(status, udf, options.user, &error);
}

static PyObject *from_types(const bale_dtype *const *types, int count) {
    PyObject *names = PyTuple_New(count);
    for (int i = 0; names && i < count; i++) {
        PyObject *name = Py_BuildValue("z", types[i] ? bale_dtype_name(types[i]) : NULL);
        if (!name || PyTuple_SetItem(names, i, name) < 0)
            Py_CLEAR(names);
    }
    return names;
}

static bale_status choose(bale_udf **chosen, void *user, const bale_dtype *const *types, int count,
                          bale_error *error) {
    callback *self = user;
    const visit stay = enter_python();
    PyObject *capsule = PyObject_CallFunction(self->function, "(N)", from_types(types, count));
    if (capsule && to_udf(capsule, chosen))
        bale_udf_retain(*chosen);
    Py_XDECREF(capsule);
    return leave_python(stay, self, error);
}

static PyObject *generic(PyObject *module, PyObject *arguments) {
    (void)module;
    int count;
    PyObject *chooser;
    bale_udf_options options = {.release = release_callback};
    if (!PyArg_ParseTuple(arguments, "siO", &options.name, &count, &chooser) ||
        !(options.user = new_callback(chooser, sizeof(callback))))
        return NULL;
    bale_udf *udf;
    bale_error error;
    const bale_status status = bale_udf_generic(&udf, context, count, choose, &options, &error);
    return udf_or_raise(status, udf, options.user, &error);
}

static PyObject *from_llvm(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *code, *name, *signature;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "y#zz", &code, &size, &name, &signature))
        return NULL;
    bale_udf *udf;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status =
                    bale_udf_from_llvm(&udf, context, code, (size_t)size, name, signature, &error));
    return udf_or_raise(status, udf, NULL, &error);
}

static PyObject *describe(PyObject *module, PyObject *capsule) {
    (void)module;
    bale_udf *udf;
    if (!to_udf(capsule, &udf))
        return NULL;
    const bale_signature *types = bale_udf_signature(udf);
    const char *name = bale_udf_name(udf);
    return Py_BuildValue("NzNK", PyUnicode_DecodeUTF8(name, (Py_ssize_t)strlen(name), "ignore"),
                         types->result ? bale_dtype_name(types->result) : NULL,
                         from_types(types->arguments, types->count),
                         (unsigned long long)(uintptr_t)bale_udf_pointer(udf));
}

static PyObject *parse_signature(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *text;
    bale_signature types;
    bale_error error;
    if (!PyArg_ParseTuple(arguments, "s:udf", &text) ||
        !succeeded(bale_parse_signature(&types, text, &error), &error))
        return NULL;
    return Py_BuildValue("sN", bale_dtype_name(types.result),
                         from_types(types.arguments, types.count));
}

static PyObject *apply(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_udf *udf;
    PyObject *handles;
    if (!PyArg_ParseTuple(arguments, "O&O!", to_udf, &udf, &PyTuple_Type, &handles))
        return NULL;
    const int count = (int)PyTuple_Size(handles);
    bale_array *operands[BALE_MAX_ARGUMENTS], *array;
    for (int i = 0; i < count && i < BALE_MAX_ARGUMENTS; i++)
        if (!to_array(PyTuple_GetItem(handles, i), &operands[i]))
            return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_udf_apply(&array, udf, operands, count, &error));
    return handle_or_raise(status, array, &error);
}

static PyObject *enter(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    bale_udf *udf;
    bale_error error;
    return PyArg_ParseTuple(arguments, "sO&", &name, to_udf, &udf)
               ? none_or_raise(bale_register(context, name, udf, &error), &error)
               : NULL;
}

static PyObject *enter_llvm(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *library, *code;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "sy#", &library, &code, &size))
        return NULL;
    bale_error error;
    bale_status status;
    WITHOUT_GIL(status = bale_register_llvm(context, library, code, (size_t)size, &error));
    return none_or_raise(status, &error);
}

static PyObject *unregister(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    bale_error error;
    return PyArg_ParseTuple(arguments, "s:unregister", &name)
               ? none_or_raise(bale_unregister(context, name, &error), &error)
               : NULL;
}

static PyObject *lookup(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "s:lookup", &name))
        return NULL;
    bale_udf *udf;
    bale_error error;
    const bale_status status = bale_lookup(&udf, context, name, &error);
    return udf_or_raise(status, udf, NULL, &error);
}

static PyObject *registered(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    PyObject *list = PyList_New(0);
    char name[BALE_NAME_SIZE];
    for (int i = 0; list && bale_registered_at(name, context, i); i++) {
        PyObject *entry = PyUnicode_FromString(name);
        if (!entry || PyList_Append(list, entry) < 0)
            Py_CLEAR(list);
        Py_XDECREF(entry);
    }
    return list;
}

PyMethodDef udf_functions[] = {{"udf_from_pointer", from_pointer, METH_VARARGS},
                               {"udf_from_loop", from_loop, METH_VARARGS},
                               {"udf_from_llvm", from_llvm, METH_VARARGS},
                               {"udf_generic", generic, METH_VARARGS},
                               {"udf_describe", describe, METH_O},
                               {"udf_apply", apply, METH_VARARGS},
                               {"parse_signature", parse_signature, METH_VARARGS},
                               {"register", enter, METH_VARARGS},
                               {"register_llvm", enter_llvm, METH_VARARGS},
                               {"unregister", unregister, METH_VARARGS},
                               {"lookup", lookup, METH_VARARGS},
                               {"registered", registered, METH_NOARGS},
                               {NULL}};
