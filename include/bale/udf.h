/* Scalar functions of the caller's, and libraries of them for expressions.
 *
 * They apply to each element, and fuse with what is around them. A function runs on any of the
 * context's threads, perhaps more than once for an element, so it should depend only on its
 * arguments. */
#ifndef BALE_UDF_H
#define BALE_UDF_H

#include "dtype.h"

BALE_BEGIN_DECLS

#define BALE_MAX_ARGUMENTS 12
#define BALE_NAME_SIZE 63 /* of "library.name", with its null byte */

/* It is immutable, and keeps its context alive. */
typedef struct bale_udf bale_udf;

typedef struct bale_signature {
    const bale_dtype *result;
    int count;
    const bale_dtype *arguments[BALE_MAX_ARGUMENTS];
} bale_signature;

/* Reads text such as "float64(float64, int32)". C's "float" and "int" are refused, since NumPy
 * means other types by them. */
BALE_API BALE_MUST_CHECK bale_status bale_parse_signature(bale_signature *signature,
                                                          const char *text, bale_error *error);

typedef struct bale_udf_options {
    const char *name;            /* for messages; copied */
    void (*release)(void *user); /* called when the function goes; not if making it fails */
    void *user;
    uint64_t reserved[4]; /* zero */
} bale_udf_options;

/* A plain C function, whose `signature` is such as "float64(float64, int32)". The types are bool,
 * the integers, float32 and float64. */
BALE_API BALE_MUST_CHECK bale_status bale_udf_from_pointer(bale_udf **udf, bale_context *context,
                                                           const char *signature,
                                                           void (*function)(void),
                                                           const bale_udf_options *options,
                                                           bale_error *error);

/* Computes `count` results from as many elements of each argument. `out` overlaps none of them. To
 * fail, it fills `error->message` and returns a code. */
typedef bale_status bale_udf_loop(void *user, void *out, const void *const *arguments,
                                  int64_t count, bale_error *error);

/* A function that has its own loop, which spares a call for each element. It takes any numbers. */
BALE_API BALE_MUST_CHECK bale_status bale_udf_from_loop(bale_udf **udf, bale_context *context,
                                                        const char *signature, bale_udf_loop *loop,
                                                        const bale_udf_options *options,
                                                        bale_error *error);

/* Compiles the function `name` of `code`, which is LLVM bitcode or IR. A null name stands for its
 * only scalar function. The types are read from the code, and must agree with `signature` unless
 * that is null. LLVM does not tell whether an integer of 32 or 64 bits has a sign, so it has one
 * unless `signature` says otherwise. */
BALE_API BALE_MUST_CHECK bale_status bale_udf_from_llvm(bale_udf **udf, bale_context *context,
                                                        const void *code, size_t size,
                                                        const char *name, const char *signature,
                                                        bale_error *error);

/* Gives a new reference to a function with a signature, for operands of these types. It runs where
 * the expression is written. */
typedef bale_status bale_udf_chooser(bale_udf **chosen, void *user, const bale_dtype *const *types,
                                     int count, bale_error *error);

/* A function of `count` arguments whose types follow from the operands. A weak float counts as
 * float32 if all float arrays among them are; any other weak number has its default type. */
BALE_API BALE_MUST_CHECK bale_status bale_udf_generic(bale_udf **udf, bale_context *context,
                                                      int count, bale_udf_chooser *choose,
                                                      const bale_udf_options *options,
                                                      bale_error *error);

/* Adds a reference and returns `udf`; drops a reference. */
BALE_API bale_udf *bale_udf_retain(bale_udf *udf);
BALE_API void bale_udf_release(bale_udf *udf); /* null is allowed */

/* Both last as long as the function. A generic one has a count, and null for each type. */
BALE_API const char *bale_udf_name(const bale_udf *udf);
BALE_API const bale_signature *bale_udf_signature(const bale_udf *udf);

typedef void bale_plain_function(void);

/* The plain C function, to be cast to the type that its signature tells. It lasts as long as `udf`.
 * Null for a loop, a generic function, or LLVM code with another calling convention than C's. */
BALE_API bale_plain_function *bale_udf_pointer(const bale_udf *udf);

/* A lazy result, with broadcasting. Each array must convert to its argument's type by NumPy's rule
 * "safe", and each weak number as it would in arithmetic with that type. */
BALE_API BALE_MUST_CHECK bale_status bale_udf_apply(bale_array **result, bale_udf *udf,
                                                    bale_array *const *operands, int count,
                                                    bale_error *error);

/* Lets the context's expressions, and `bale_call`, use `udf` as `name`, which is
 * "library.function". A library exists from its first function on. A function of the same name is
 * replaced; the results that use it keep it. */
BALE_API BALE_MUST_CHECK bale_status bale_register(bale_context *context, const char *name,
                                                   bale_udf *udf, bale_error *error);

/* Registers every scalar function that `code` exports; or, after a failure, none. */
BALE_API BALE_MUST_CHECK bale_status bale_register_llvm(bale_context *context, const char *library,
                                                        const void *code, size_t size,
                                                        bale_error *error);

/* `name` is a function's or a whole library's. These two fail with BALE_ERROR_KEY. */
BALE_API BALE_MUST_CHECK bale_status bale_unregister(bale_context *context, const char *name,
                                                     bale_error *error);
BALE_API BALE_MUST_CHECK bale_status bale_lookup(bale_udf **udf, bale_context *context,
                                                 const char *name, bale_error *error);

/* Lists the names in alphabetical order. Returns false once `index` is past the last. */
BALE_API bool bale_registered_at(char name[BALE_NAME_SIZE], bale_context *context, int index);

BALE_END_DECLS

#endif
