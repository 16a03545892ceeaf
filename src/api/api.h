/* What the public functions share. */
#ifndef BALE_API_API_H
#define BALE_API_API_H

#include "array/variable.h"
#include "base/error.h"
#include "base/reserved.h"
#include "base/util.h"
#include "graph/builder.h"
#include "io/path.h"

#include <bale/bale.h>

/* Leaves the enclosing function if an argument is null. */
#define BALE_REQUIRE(argument, error)                                                              \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return BALE_FAIL(error, BALE_ERROR_VALUE, "%s: `%s` is null", __func__, #argument);    \
    } while (0)

/* The same for the handle that the function makes, which is null from here until it succeeds. */
#define BALE_OUTPUT(handle, error)                                                                 \
    do {                                                                                           \
        BALE_REQUIRE(handle, error);                                                               \
        *(handle) = NULL;                                                                          \
    } while (0)

/* Evaluates a snapshot into memory or into a file, as `storage` says; that may be null. */
bale_status bale_save_state(bale_array **result, bale_state source, const bale_storage *storage,
                            bale_error *error);

/* The state that a copy of `array` to `storage`, or to a frame, is made of. With `*stored` those
 * are stored numbers, and the copy is to show them as physical values. `storage` and `moment` may
 * be null. */
bale_status bale_state_to_copy(bale_state *state, bool *stored, bale_array *array,
                               const bale_storage *storage, bool in_frame, bale_moment *moment,
                               bale_error *error);

/* Called on each operand of a new formula, so that those of a loop do not grow without bound: see
 * plan/collapse.h. Null is allowed. */
void bale_bound_formula(bale_builder *in, bale_array *operand);

/* Gives the caller a variable for the result of a call. Takes over `state`, also if it fails. */
bale_status bale_hand_out(bale_array **result, bale_state state, bool read_only, bale_error *error);

/* Finishes the builder, and gives the caller a variable that starts as `values`. A failure is put
 * down to `name`, unless that is null. */
bale_status bale_hand_out_built(bale_array **result, bale_builder *in, bale_array *values,
                                const char *name);

/* The same with labels and attributes. */
struct bale_labelled;
bale_status bale_hand_out_labelled(bale_array **result, bale_builder *in,
                                   const struct bale_labelled *array, bool read_only,
                                   const char *name);

/* `bale_call` of a function that gives one array, with `array` as its first argument. */
bale_status bale_call_for_one(bale_array **result, const char *name, bale_array *array,
                              const bale_argument *others, int count, bale_error *error);

/* A new array of zeros in memory or at the storage's path, which takes after `model`. It has the
 * transaction open that `bale_materialize_end` commits. */
bale_status bale_create_chunked(bale_array **variable, const bale_array *model,
                                const bale_dtype *dtype, const bale_extents *shape,
                                const bale_storage *storage, bale_error *error);

/* Begins a transaction on an array that must be a variable itself, and no view of one. */
bale_status bale_begin_on(bale_array *array, bale_error *error);

/* False for what is written in place: strided arrays and their views. */
bool bale_takes_transactions(bale_array *array);

#endif
