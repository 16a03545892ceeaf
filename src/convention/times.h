/* Lazy conversions between the encodings of times. */
#ifndef BALE_CONVENTION_TIMES_H
#define BALE_CONVENTION_TIMES_H

#include "base/time_encoding.h"
#include "graph/convert.h"

/* The elements of an array, with what they stand for. */
typedef struct bale_encoded_times {
    bale_array *values;
    bale_time_encoding encoding;
} bale_encoded_times;

/* Of datetime64 or timedelta64. */
bale_encoded_times bale_build_native_times(bale_builder *in, bale_array *values);

/* A node in the dtype of `to`, whose loop has the values as its first input, and gets the rest from
 * `bale_encodings_in`. */
typedef struct bale_loop_encodings {
    bale_time_encoding from, to;
    int64_t setting;
} bale_loop_encodings;
bale_array *bale_build_time_loop(bale_builder *in, bale_item_loop *loop,
                                 const bale_encoded_times *times, const bale_time_encoding *to,
                                 int64_t setting);

static inline bale_loop_encodings bale_encodings_in(const bale_input *inputs) {
    bale_loop_encodings both;
    memcpy(&both, inputs[1].data, sizeof both);
    return both;
}

/* `bale_decode_time`, with an error. */
bale_status bale_require_time(bale_exact_time *time, const bale_time_encoding *encoding,
                              const void *item, bale_error *error);

/* What stays the same where the calendar changes. */
typedef enum bale_time_identity { BALE_SAME_INSTANT, BALE_SAME_DATE } bale_time_identity;

/* Computing it fails at a time that has no exact element in `to`. */
bale_array *bale_build_recoded_times(bale_builder *in, const bale_encoded_times *times,
                                     const bale_time_encoding *to, bale_time_identity identity);

#endif
