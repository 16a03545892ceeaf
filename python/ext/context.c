/* The process's context, its settings, and the callbacks that let Ctrl-C and progress through. */
#include "bar.h"
#include "core.h"

#include <time.h>
#include <unistd.h>

bale_context *context;
static PyObject *progress_function; /* or whether there is a bar */

/* An exception waits in this thread's state until the library's call returns. */
static _Thread_local bool raised;

/* From a signal until the call that it ends has returned. Threads that wait for a store look at
 * this, with the GIL. */
static bool interrupted;
static _Thread_local bool interrupted_here;

static PyObject *is_interrupted(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    return PyBool_FromLong(interrupted);
}

/* Only the main thread gets signals, and it is in the call that will clear the flag. */
void note_interrupt(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    if (ident && PyLong_AsUnsignedLong(ident) == PyThread_get_thread_ident())
        interrupted = interrupted_here = true;
    PyErr_Clear();
    Py_XDECREF(ident);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
}

bool callback_has_raised(void) {
    if (interrupted_here)
        interrupted = interrupted_here = false;
    const bool was = raised;
    raised = false;
    return was;
}

/* Taking the GIL can be slow, so it happens only ten times a second. */
static bool check_signals(void *user) {
    (void)user;
    static _Thread_local int64_t last_tenth;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    const int64_t tenth = now.tv_sec * 10 + now.tv_nsec / 100000000;
    if (!raised && tenth != last_tenth) {
        last_tenth = tenth;
        const PyGILState_STATE state = PyGILState_Ensure();
        raised = PyErr_CheckSignals() < 0;
        if (raised)
            interrupted = interrupted_here = true;
        PyGILState_Release(state);
    }
    return raised;
}

static void report_progress(void *user, double done) {
    (void)user;
    if (raised)
        return;
    const PyGILState_STATE state = PyGILState_Ensure();
    PyObject *function = Py_NewRef(progress_function);
    PyObject *result =
        PyBool_Check(function) ? Py_NewRef(Py_None) : PyObject_CallFunction(function, "d", done);
    raised = !result;
    Py_XDECREF(result);
    Py_DECREF(function);
    PyGILState_Release(state);
}

int start_context(void) {
    const bool terminal = isatty(STDERR_FILENO);
    progress_function = PyBool_FromLong(terminal);
    const bale_context_options options = {
        {.progress = terminal ? show_bar : NULL, .cancel = check_signals}};
    bale_error error;
    return succeeded(bale_context_new(&context, &options, &error), &error) ? 0 : -1;
}

static PyObject *get_settings(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    bale_settings settings;
    bale_context_settings(&settings, context);
    return Py_BuildValue("iLsOs", settings.threads, (long long)settings.memory,
                         bale_isa_name(settings.isa), progress_function,
                         bale_engine_name(settings.engine));
}

static PyObject *configure(PyObject *module, PyObject *arguments) {
    (void)module;
    bale_settings settings = {.cancel = check_signals};
    const char *memory, *isa, *engine;
    PyObject *progress;
    bale_error error;
    if (!PyArg_ParseTuple(arguments, "issOs", &settings.threads, &memory, &isa, &progress, &engine))
        return NULL;
    settings.progress = progress == Py_False  ? NULL
                        : progress == Py_True ? show_bar
                                              : report_progress;
    if (!succeeded(bale_parse_size(&settings.memory, memory, &error), &error) ||
        !succeeded(bale_parse_isa(&settings.isa, isa, &error), &error) ||
        !succeeded(bale_parse_engine(&settings.engine, engine, &error), &error) ||
        !succeeded(bale_context_configure(context, &settings, &error), &error))
        return NULL;
    PyObject *former = progress_function;
    progress_function = Py_NewRef(progress);
    Py_DECREF(former);
    Py_RETURN_NONE;
}

static PyObject *usage(PyObject *module, PyObject *restart) {
    (void)module;
    bale_usage bytes;
    bale_context_usage(&bytes, context, restart == Py_True);
    return Py_BuildValue("LL", (long long)bytes.now, (long long)bytes.peak);
}

PyMethodDef context_functions[] = {{"usage", usage, METH_O},
                                   {"is_interrupted", is_interrupted, METH_NOARGS},
                                   {"settings", get_settings, METH_NOARGS},
                                   {"configure", configure, METH_VARARGS},
                                   {NULL}};
