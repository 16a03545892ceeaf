/* Python functions that the library calls.
 *
 * They run on any of its threads, so an exception cannot wait in the thread's state. It waits in
 * its callback instead, and the error carries the callback's number in the place of an errno. */
#include "core.h"

/* The GIL guards the list, and each exception. */
static callback *failed;

/* Gives the exception of a callback, which then has none; null if it had none. */
static PyObject *take_exception(int number) {
    callback **link = &failed;
    while (*link && (*link)->number != number)
        link = &(*link)->next_failed;
    callback *found = *link;
    if (!found)
        return NULL;
    PyObject *exception = found->exception;
    *link = found->next_failed;
    found->exception = NULL;
    return exception;
}

bool raise_from_callback(const bale_error *error) {
    PyObject *exception = error->os_error < 0 ? take_exception(error->os_error) : NULL;
    if (exception)
        PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    else if (error->os_error < 0) /* a call on another thread has taken it */
        PyErr_SetString(PyExc_RuntimeError, "a function that bale called raised an exception");
    Py_XDECREF(exception);
    return error->os_error < 0;
}

static void keep_exception(callback *self) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (traceback)
        PyException_SetTraceback(exception, traceback);
    if (PyErr_GivenExceptionMatches(type, PyExc_KeyboardInterrupt))
        note_interrupt();
    PyObject *former = take_exception(self->number);
    self->exception = exception;
    self->next_failed = failed;
    failed = self;
    Py_XDECREF(former);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
}

void *new_callback(PyObject *function, size_t size) {
    static unsigned made;
    callback *self = PyMem_Calloc(1, size);
    if (!self)
        return PyErr_NoMemory();
    *self = (callback){Py_NewRef(function), .number = -1 - (int)(made++ % INT_MAX)};
    return self;
}

void release_callback(void *user) {
    callback *self = user;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_XDECREF(take_exception(self->number));
    Py_DECREF(self->function);
    PyMem_Free(self);
    PyGILState_Release(state);
}

visit enter_python(void) {
    visit stay = {PyGILState_Ensure()};
    PyErr_Fetch(&stay.type, &stay.waiting, &stay.traceback);
    return stay;
}

bale_status leave_python(visit stay, callback *self, bale_error *error) {
    const bool raised = PyErr_Occurred();
    if (raised) {
        keep_exception(self);
        error->os_error = self->number;
    }
    PyErr_Restore(stay.type, stay.waiting, stay.traceback);
    PyGILState_Release(stay.state);
    return raised ? BALE_ERROR_VALUE : BALE_OK;
}

void take_values(void *buffer, Py_ssize_t size, PyObject *values) {
    Py_buffer view;
    if (values && PyObject_GetBuffer(values, &view, PyBUF_C_CONTIGUOUS) == 0) {
        PyBuffer_ToContiguous(buffer, &view, size, 'C');
        PyBuffer_Release(&view);
    }
    Py_XDECREF(values);
}
