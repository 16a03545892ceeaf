/* NumPy's functions by name, with their arguments by position or by keyword. Python and expressions
 * go through this call. In C, the typed functions of functions/ are plainer.
 *
 *     bale_argument arguments[] = {{BALE_ARGUMENT_ARRAY, .array = u},
 *                                  {BALE_ARGUMENT_NUMBER, .number = bale_float(0.9)},
 *                                  {BALE_ARGUMENT_NUMBER, "axis", .number = bale_int(0)}};
 *     bale_call(&results, context, "quantile", arguments, 3, &error);
 *
 * Results are lazy, or views. A function whose result has a shape that depends on values, such as
 * "unique" or "nonzero", computes what it must before it returns. */
#ifndef BALE_CALL_H
#define BALE_CALL_H

#include "dtype.h"

BALE_BEGIN_DECLS

typedef enum bale_argument_type {
    BALE_ARGUMENT_NONE = 0,
    BALE_ARGUMENT_ARRAY,
    BALE_ARGUMENT_NUMBER,
    BALE_ARGUMENT_TEXT,  /* also for a dtype */
    BALE_ARGUMENT_LIST,  /* of axes, lengths, arrays or the elements of an array */
    BALE_ARGUMENT_SLICE, /* three items: start, stop and step, each of which may be None */
    /* Only methods take the rest. */
    BALE_ARGUMENT_DICT, /* items that have names */
    BALE_ARGUMENT_ELLIPSIS
} bale_argument_type;

typedef struct bale_argument {
    bale_argument_type type;
    const char *name; /* the keyword, or null */
    bale_array *array;
    bale_number number;
    const char *text;
    const struct bale_argument *items;
    int64_t count;
    uint64_t reserved[2]; /* zero */
} bale_argument;

typedef struct bale_results {
    bale_array **arrays;
    int64_t count;
    bool several; /* NumPy gives a tuple, even if it has one array or none */
    uint64_t reserved[2];
} bale_results;

/* Calls the function `name`. Release what it gives with `bale_results_release`. */
BALE_API BALE_MUST_CHECK bale_status bale_call(bale_results *results, bale_context *context,
                                               const char *name, const bale_argument *arguments,
                                               int64_t count, bale_error *error);

/* Releases the arrays and their list. It is safe after a failed call too. */
BALE_API void bale_results_release(bale_results *results);

/* One of xarray's methods that gives an array, such as "sel", or "mean" with a dimension's name.
 * Those that take two calls, as "groupby" does, are for `bale_evaluate`. */
BALE_API BALE_MUST_CHECK bale_status bale_call_method(bale_array **result, bale_array *array,
                                                      const char *name,
                                                      const bale_argument *arguments, int64_t count,
                                                      bale_error *error);

typedef struct bale_routine {
    const char *name;
    const char *signature; /* in Python's syntax */
    const char *summary;
    const char *topic; /* its header in functions/, such as "linalg" */
    uint64_t reserved[4];
} bale_routine;

/* Lists what `bale_call` takes besides the functions of `bale_apply`. Returns false once `index` is
 * past the last. */
BALE_API bool bale_routine_at(bale_routine *routine, int index);

BALE_END_DECLS

#endif
