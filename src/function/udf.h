/* A scalar function of the caller's, as a loop over runs. */
#ifndef BALE_FUNCTION_UDF_H
#define BALE_FUNCTION_UDF_H

#include "function/plugin.h"

/* Each reference is also one to the context, except those that the context itself has. */
struct bale_udf {
    atomic_long references;
    bale_context *context;
    char name[BALE_NAME_SIZE];
    bale_signature signature;
    bale_udf_loop *loop;
    bale_plain_function *plain; /* null unless the loop is made around one */
    void *state;                /* the loop's first argument */
    bale_udf_chooser *choose;   /* in place of the loop and the types */
    void (*release)(void *user);
    void *user;
    bale_code *code;
};

/* `size` zeroed bytes that start with a function, which still lacks its loop. `options` may be
 * null. */
bale_status bale_udf_new(bale_udf **udf, size_t size, bale_context *context,
                         const bale_signature *signature, const bale_udf_options *options,
                         bale_error *error);

/* Gives up a reference that is none to the context. */
void bale_udf_drop(bale_udf *udf);

/* `error` must not be null. */
bale_status bale_udf_run(const bale_udf *udf, void *out, const bale_input *in, size_t count,
                         bale_error *error);

bale_status bale_udf_of_pointer(bale_udf **udf, bale_context *context,
                                const bale_signature *signature, void (*function)(void),
                                const bale_udf_options *options, bale_error *error);

/* `expected` may be null. */
bale_status bale_udf_of_export(bale_udf **udf, bale_context *context, bale_code *code, int index,
                               const bale_signature *expected, bale_error *error);

/* Compiles a caller's module. With `one`, it must have exactly one function that suits. */
bale_status bale_load_module(bale_code **code, const bale_module_request *request, bool one,
                             bale_error *error);

#endif
