/* NumPy's DLPack lacks the floats of ml_dtypes, so they pass through it as unsigned integers. */
#include "core.h"

#include <string.h>

enum { UNSIGNED = 1 };

static const struct {
    const char *name;
    uint8_t code, bits; /* of a DLDataType */
} floats[] = {{"bfloat16", 4, 16},    {"float8_e4m3fn", 10, 8},   {"float8_e4m3fnuz", 11, 8},
              {"float8_e5m2", 12, 8}, {"float8_e5m2fnuz", 13, 8}, {"float8_e8m0fnu", 14, 8}};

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

/* Gives the name of the dtype that the capsule had, or None if it is left as it was. */
static PyObject *to_unsigned(PyObject *module, PyObject *capsule) {
    (void)module;
    tensor *found = tensor_in(capsule);
    for (size_t i = 0; found && i < sizeof floats / sizeof *floats; i++) {
        if (found->code == floats[i].code && found->bits == floats[i].bits) {
            found->code = UNSIGNED;
            return PyUnicode_FromString(floats[i].name);
        }
    }
    Py_RETURN_NONE;
}

static PyObject *from_unsigned(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule;
    const char *name;
    if (!PyArg_ParseTuple(arguments, "Os", &capsule, &name))
        return NULL;
    tensor *found = tensor_in(capsule);
    for (size_t i = 0; found && i < sizeof floats / sizeof *floats; i++)
        if (strcmp(name, floats[i].name) == 0)
            found->code = floats[i].code;
    Py_RETURN_NONE;
}

PyMethodDef dlpack_functions[] = {{"dlpack_to_unsigned", to_unsigned, METH_O},
                                  {"dlpack_from_unsigned", from_unsigned, METH_VARARGS},
                                  {NULL}};
