/* NumPy's DLPack has no bfloat16, so that passes through it as uint16, and is renamed here. */
#include "core.h"

enum { UNSIGNED = 1, BFLOAT = 4 };

/* The starts of DLTensor and DLManagedTensorVersioned. Debian's header is older than the second. */
typedef struct tensor {
    void *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
} tensor;

typedef struct versioned {
    uint32_t major, minor;
    void *manager, (*deleter)(void *);
    uint64_t flags;
    tensor tensor;
} versioned;

static tensor *tensor_in(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor"))
        return PyCapsule_GetPointer(capsule, "dltensor");
    versioned *managed = PyCapsule_IsValid(capsule, "dltensor_versioned")
                             ? PyCapsule_GetPointer(capsule, "dltensor_versioned")
                             : NULL;
    return managed && managed->major == 1 ? &managed->tensor : NULL;
}

/* From uint16 to bfloat16, or back. Tells whether the capsule had the former type. */
static PyObject *rename_dlpack(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    int to_bfloat;
    if (!PyArg_ParseTuple(arguments, "Op", &capsule, &to_bfloat))
        return NULL;
    tensor *found = tensor_in(capsule);
    if (!found || found->bits != 16 || found->code != (to_bfloat ? UNSIGNED : BFLOAT))
        Py_RETURN_FALSE;
    found->code = to_bfloat ? BFLOAT : UNSIGNED;
    Py_RETURN_TRUE;
}

PyMethodDef dlpack_functions[] = {{"rename_dlpack", rename_dlpack, METH_VARARGS}, {NULL}};
