/* What the files of the extension module share. It only translates arguments and errors. */
#ifndef BALE_PYTHON_CORE_H
#define BALE_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <bale/bale.h>

/* All arrays of the process share one context, and so one budget. */
extern bale_context *context;

/* Runs a call that may take long without the GIL. */
#define WITHOUT_GIL(call)                                                                          \
    do {                                                                                           \
        PyThreadState *saved = PyEval_SaveThread();                                                \
        call;                                                                                      \
        PyEval_RestoreThread(saved);                                                               \
    } while (0)

/* For a call that is quick, unless it waits for a thread that needs the GIL to reach a store. */
extern bool has_mounted;
#define MAY_WAIT(call)                                                                             \
    do {                                                                                           \
        PyThreadState *saved = has_mounted ? PyEval_SaveThread() : NULL;                           \
        call;                                                                                      \
        if (saved)                                                                                 \
            PyEval_RestoreThread(saved);                                                           \
    } while (0)

/* These give None or a handle, which takes over `array`. After a failure of the call or of one of
 * its callbacks, they raise instead. */
PyObject *none_or_raise(bale_status status, const bale_error *error);
PyObject *handle_or_raise(bale_status status, bale_array *array, const bale_error *error);

/* Raises the error if `status` is a failure. Returns whether it was a success. */
bool succeeded(bale_status status, const bale_error *error);

/* Converters for the "O&" format. What they give is borrowed from the object. */
int to_array(PyObject *object, void *array);
int to_group(PyObject *object, void *group);
int to_dtype(PyObject *object, void *dtype); /* a name, or None for null */
int to_number(PyObject *object, void *number);
int to_extents(PyObject *object, void *extents);
int to_storage(PyObject *object, void *storage);
int to_shards(PyObject *object, void *shards);
int to_opening(PyObject *object, void *opening);
int to_key(PyObject *object, void *key);

/* In these two, `options` points to the rest, so it must stay where it is. */
typedef struct reaching {
    bale_remote_options options;
    bale_s3_options s3;
} reaching;

#define REMOTE "bale.remote" /* the name of a capsule of one, for a storage to point to */
int to_reaching(PyObject *object, void *out);

typedef struct opening {
    bale_open_options options;
    bale_raw_options raw;
    bale_table_options table;
    reaching remote;
} opening;

typedef struct index_key {
    int count;

    bale_index items[2 * BALE_MAX_DIMS + 1];
} index_key;

PyObject *from_lengths(int ndim, const int64_t *lengths);

/* Releases `bytes`, which is read only after a success. */
PyObject *bytes_or_raise(bale_status status, bale_bytes *bytes, const bale_error *error);

/* Holds the buffer of `owner` until `release_buffer`, which any thread may call. */
Py_buffer *hold_buffer(PyObject *owner, int flags);
void release_buffer(void *buffer);

bool is_handle(PyObject *object);
int add_handle_type(PyObject *module);
int add_errors(PyObject *module);
int start_context(void);
bool callback_has_raised(void);

/* After a callback has raised KeyboardInterrupt: tells the threads that wait for a store. */
void note_interrupt(void);

/* A Python function that the library may call on any thread. */
typedef struct callback {
    PyObject *function, *exception;
    int number;
    struct callback *next_failed;
} callback;

/* `size` zeroed bytes that start with one. Any thread may release it. */
void *new_callback(PyObject *function, size_t size);
void release_callback(void *user);

typedef struct visit {
    PyGILState_STATE state;
    PyObject *type, *waiting, *traceback; /* of a callback that ran on this thread before */
} visit;

/* These take and give back the GIL. An exception in between becomes the callback's failure. */
visit enter_python(void);
bale_status leave_python(visit stay, callback *self, bale_error *error);

/* Copies a buffer of `size` bytes in C order, or raises. It releases `values`, which may be null.
 */
void take_values(void *buffer, Py_ssize_t size, PyObject *values);

/* If the error stands for an exception of a callback, raises that. */
bool raise_from_callback(const bale_error *error);

extern PyMethodDef arrow_functions[], dlpack_functions[], attribute_functions[], block_functions[],
    call_functions[], change_functions[], compute_functions[], context_functions[],
    create_functions[], file_functions[], group_functions[], group_change_functions[],
    label_functions[], pack_functions[], part_functions[], piece_functions[], proxy_functions[],
    store_functions[], string_functions[], udf_functions[];

#endif
