/* Loops around a plain C function. The usual signatures are called directly, and the rest through
 * libffi. */
#include "base/library.h"
#include "base/memory.h"
#include "function/udf.h"

#include <ffi.h>

/* clang-format off */
#define SYMBOLS(X)                                                                                 \
    X(ffi_prep_cif) X(ffi_call) X(ffi_type_sint8) X(ffi_type_uint8) X(ffi_type_sint16)             \
    X(ffi_type_uint16) X(ffi_type_sint32) X(ffi_type_uint32) X(ffi_type_sint64) X(ffi_type_uint64) \
    X(ffi_type_float) X(ffi_type_double)
/* clang-format on */

static struct { SYMBOLS(BALE_SYMBOL_POINTER) } ffi;
static bale_library library = {BALE_FFI_LIBRARY, SYMBOLS(BALE_SYMBOL_NAME), &ffi};

typedef struct pointer_udf {
    bale_udf udf;
    ffi_cif call;
    ffi_type *types[BALE_MAX_ARGUMENTS];
} pointer_udf;

#define DIRECT_LOOP(name, T)                                                                       \
    static bale_status name(void *state, void *out, const void *const *in, int64_t count,          \
                            bale_error *error) {                                                   \
        (void)error;                                                                               \
        const pointer_udf *self = state;                                                           \
        const int arity = self->udf.signature.count;                                               \
        const T *x = in[0], *y = in[arity > 1], *z = in[arity - 1];                                \
        for (int64_t i = 0; i < count; i++)                                                        \
            ((T *)out)[i] = arity == 1   ? ((T(*)(T))self->udf.plain)(x[i])                        \
                            : arity == 2 ? ((T(*)(T, T))self->udf.plain)(x[i], y[i])               \
                                         : ((T(*)(T, T, T))self->udf.plain)(x[i], y[i], z[i]);     \
        return BALE_OK;                                                                            \
    }
DIRECT_LOOP(call_with_floats, float)
DIRECT_LOOP(call_with_doubles, double)

static bale_status call_with_any(void *state, void *out, const void *const *in, int64_t count,
                                 bale_error *error) {
    (void)error;
    pointer_udf *self = state;
    const bale_signature *types = &self->udf.signature;
    for (int64_t at = 0; at < count; at++) {
        bool truths[BALE_MAX_ARGUMENTS];
        void *arguments[BALE_MAX_ARGUMENTS];
        for (int i = 0; i < types->count; i++) {
            uint8_t *item = (uint8_t *)in[i] + at * types->arguments[i]->size;
            truths[i] = *item != 0;
            arguments[i] = types->arguments[i]->kind == 'b' ? (void *)&truths[i] : item;
        }
        ffi_arg result;
        ffi.ffi_call(&self->call, self->udf.plain, &result, arguments);
        memcpy((uint8_t *)out + at * types->result->size, &result, (size_t)types->result->size);
    }
    return BALE_OK;
}

static ffi_type *type_for(const bale_dtype *dtype) {
    ffi_type *const types[] = /* by bale_type */ {
        ffi.ffi_type_uint8,  ffi.ffi_type_sint8,  ffi.ffi_type_uint8,  ffi.ffi_type_sint16,
        ffi.ffi_type_uint16, ffi.ffi_type_sint32, ffi.ffi_type_uint32, ffi.ffi_type_sint64,
        ffi.ffi_type_uint64, ffi.ffi_type_float,  ffi.ffi_type_double};
    return types[dtype->type];
}

bale_status bale_udf_of_pointer(bale_udf **udf, bale_context *context,
                                const bale_signature *signature, void (*function)(void),
                                const bale_udf_options *options, bale_error *error) {
    const bale_dtype *result = signature->result;
    bool direct = result->kind == 'f' && signature->count <= 3;
    for (int i = -1; i < signature->count; i++) {
        const bale_dtype *dtype = i < 0 ? result : signature->arguments[i];
        if (!bale_is_plain(dtype->type))
            return BALE_FAIL(error, BALE_ERROR_TYPE, "a function pointer cannot take or give %s",
                             dtype->name);
        direct &= dtype == result;
    }
    if (!direct)
        BALE_TRY(bale_library_load(&library, error));
    BALE_TRY(bale_udf_new(udf, sizeof(pointer_udf), context, signature, options, error));
    pointer_udf *self = (pointer_udf *)*udf;
    self->udf.plain = function;
    self->udf.state = self;
    self->udf.loop = !direct             ? call_with_any
                     : result->size == 4 ? call_with_floats
                                         : call_with_doubles;
    for (int i = 0; !direct && i < signature->count; i++)
        self->types[i] = type_for(signature->arguments[i]);
    if (!direct) /* it fails only for an unknown ABI or a struct */
        ffi.ffi_prep_cif(&self->call, FFI_DEFAULT_ABI, (unsigned)signature->count, type_for(result),
                         self->types);
    return BALE_OK;
}
