/* Labels that outlive their builder. A record is an array only so that it is counted, kept and
 * released as one: its inputs are its coordinates' values. It never changes. */
#ifndef BALE_LABEL_RECORD_H
#define BALE_LABEL_RECORD_H

#include "array/variable.h"
#include "label/labelled.h"

typedef struct bale_label_record {
    bale_array array;     /* it has the shape of the data */
    bale_labelled labels; /* without values */
    /* If it is what a variable resolved to: that one's stored state, less the version, and the
     * labeller's commit. */
    bale_state basis;
    uint64_t commit;
} bale_label_record;

/* It is borrowed from the builder, and null after a failure. */
bale_label_record *bale_build_record(bale_builder *in, const bale_labelled *array);

#endif
