/* From C's types to the arguments of `bale_call`, for the functions that scripts/typed_calls writes
 * into generated/. */
#ifndef BALE_API_TYPED_TYPED_H
#define BALE_API_TYPED_TYPED_H

#include <bale/arguments.h>

typedef enum bale_typed_kind {
    BALE_TYPED_ARRAY,
    BALE_TYPED_DTYPE,
    BALE_TYPED_TEXT,
    BALE_TYPED_BOOL,
    BALE_TYPED_AXIS,
    BALE_TYPED_INTEGER,
    BALE_TYPED_DOUBLE,
    BALE_TYPED_OPTIONAL_BOOL,
    BALE_TYPED_OPTIONAL_INTEGER,
    BALE_TYPED_OPTIONAL_DOUBLE,
    BALE_TYPED_INTEGERS,
    BALE_TYPED_DOUBLES,
    BALE_TYPED_TEXTS,
    BALE_TYPED_ARRAYS,
    BALE_TYPED_SPREAD /* arrays, each of which is an argument of its own */
} bale_typed_kind;

typedef struct bale_typed_parameter {
    const char *name;
    bale_typed_kind kind;
    const void *value;
} bale_typed_parameter;

typedef struct bale_typed_option {
    const char *name; /* null after the last, with the offset of the reserved words */
    bale_typed_kind kind;
    size_t offset;
} bale_typed_option;

enum { BALE_TYPED_OPTIONS_SIZE = 192, BALE_TYPED_OUTPUTS = 4, BALE_TYPED_PARAMETERS = 4 };

typedef struct bale_typed_call {
    const char *name;
    /* Where the function gives fewer than these, the first are null. */
    int output_count;
    bale_array **outputs[BALE_TYPED_OUTPUTS];
    bale_results *results;                                  /* in place of those */
    bale_context *context;                                  /* unless the arrays tell it */
    bale_typed_parameter parameters[BALE_TYPED_PARAMETERS]; /* the leading ones, by position */
    const bale_typed_parameter axis;
    const bale_typed_option *fields;
    const void *options;
} bale_typed_call;

bale_status bale_call_typed(const bale_typed_call *call, bale_error *error);

#endif
