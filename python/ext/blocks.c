/* Block functions in Python. */
#include "core.h"

/* Each input with its halo, as a copy: the function may keep what it gets, or change it. */
static PyObject *copy_inputs(const bale_block_call *block) {
    int64_t lead = 0, items = 1;
    for (int axis = 0; axis < block->ndim; axis++) {
        lead += block->halo[axis].before * block->strides[axis];
        items *= block->halo[axis].before + block->count[axis] + block->halo[axis].after;
    }
    PyObject *copies = PyTuple_New(block->input_count);
    for (int i = 0; copies && i < block->input_count; i++) {
        const int64_t size = (int64_t)bale_dtype_size(block->inputs[i].dtype);
        PyObject *copy = PyByteArray_FromStringAndSize(
            (const char *)block->inputs[i].data - lead * size, items * size);
        if (!copy || PyTuple_SetItem(copies, i, copy) < 0)
            Py_CLEAR(copies);
    }
    return copies;
}

/* The function gives a NumPy array of the block's shape and the result's dtype, in C order. */
static bale_status call_function(const bale_block_call *block, bale_error *error) {
    callback *self = block->user;
    const visit stay = enter_python();
    int64_t before[BALE_MAX_DIMS] = {0}, padded[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < block->ndim; axis++) {
        before[axis] = block->halo[axis].before;
        padded[axis] = before[axis] + block->count[axis] + block->halo[axis].after;
    }
    take_values(block->output, block->items * (Py_ssize_t)bale_dtype_size(block->dtype),
                PyObject_CallFunction(self->function, "NNNNNN", copy_inputs(block),
                                      from_lengths(block->ndim, block->start),
                                      from_lengths(block->ndim, block->count),
                                      from_lengths(block->ndim, before),
                                      from_lengths(block->ndim, padded),
                                      from_lengths(block->result_ndim, block->result_count)));
    return leave_python(stay, self, error);
}

static int to_halos(PyObject *list, void *out) {
    bale_halo *halos = out;
    bale_error error;
    for (int axis = 0; axis < PyList_Size(list) && axis < BALE_MAX_DIMS; axis++) {
        const char *boundary;
        if (!PyArg_ParseTuple(PyList_GetItem(list, axis), "nns", &halos[axis].before,
                              &halos[axis].after, &boundary) ||
            !succeeded(bale_parse_boundary(&halos[axis].boundary, boundary, &error), &error))
            return 0;
    }
    return !PyErr_Occurred();
}

static PyObject *map_blocks(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *function, *handles, *result = NULL;
    bale_extents shape, result_blocks, result_shape;
    bale_block_options options = {.shape = &shape, .release = release_callback};
    int by_chunk, serial;
    if (!PyArg_ParseTuple(arguments, "OO!O&O&O&O&O&ppIIO&O&", &function, &PyList_Type, &handles,
                          to_dtype, &options.dtype, to_extents, &shape, to_halos, options.halo,
                          to_number, &options.fill, to_extents, &options.blocks, &by_chunk, &serial,
                          &options.drop_axes, &options.new_axes, to_extents, &result_blocks,
                          to_extents, &result_shape))
        return NULL;
    options.result_blocks = result_blocks.ndim ? &result_blocks : NULL;
    options.result_shape = result_shape.ndim ? &result_shape : NULL;
    options.by_chunk = by_chunk;
    options.serial = serial;
    const int count = (int)PyList_Size(handles);
    bale_array **inputs = PyMem_Calloc((size_t)count, sizeof *inputs), *array;
    bool valid = inputs || PyErr_NoMemory();
    for (int i = 0; valid && i < count; i++)
        valid = to_array(PyList_GetItem(handles, i), &inputs[i]);
    options.user = valid ? new_callback(function, sizeof(callback)) : NULL;
    if (options.user) {
        bale_error error;
        bale_status status;
        WITHOUT_GIL(status = bale_map_blocks(&array, context, call_function, inputs, count,
                                             &options, &error));
        if (status != BALE_OK)
            release_callback(options.user);
        result = handle_or_raise(status, array, &error);
    }
    PyMem_Free(inputs);
    return result;
}

PyMethodDef block_functions[] = {{"map_blocks", map_blocks, METH_VARARGS}, {NULL}};
