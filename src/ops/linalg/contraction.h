/* Sums of products of tensors whose axes have labels, taken two tensors at a time. */
#ifndef BALE_OPS_LINALG_CONTRACTION_H
#define BALE_OPS_LINALG_CONTRACTION_H

#include "graph/arrange.h"

enum { BALE_LABELS = 127 }; /* they are from 1 to just below this */

/* A label for each axis. */
typedef struct bale_subscripts {
    int ndim;
    uint8_t labels[BALE_LABELS];
} bale_subscripts;

typedef struct bale_tensor {
    bale_array *array;
    bale_subscripts axes;
} bale_tensor;

/* -1 if none has it. */
int bale_axis_with(const bale_subscripts *axes, int label);

/* Sums over the labels that `result` lacks. The tensors, which it overwrites, have one dtype and no
 * label twice. Axes of one label have one length, or else 1. */
bale_array *bale_build_contraction(bale_builder *in, bale_tensor *tensors, int64_t count,
                                   const bale_subscripts *result);

#endif
