/* The nodes of matrix products. Each input has its axes in the order that is cheap to read. */
#ifndef BALE_OPS_LINALG_PRODUCT_H
#define BALE_OPS_LINALG_PRODUCT_H

#include "ops/linalg/products.h"

/* Of two matrices, or stacks of them. The inputs have its dtype and its number of axes. */
typedef struct bale_product {
    bale_array array;
    bool transposed[2];          /* the input is the transpose of the factor */
    bale_structure structure[2]; /* of the input */
    bool gram;                   /* both inputs are the same, and one is transposed */
} bale_product;

/* Of a 2-D input and a 1-D one. That has its dtype; so has the matrix, or else it is of bytes. */
typedef struct bale_matvec {
    bale_array array;
    int summed; /* an axis of the matrix */
} bale_matvec;

extern const bale_kind bale_product_kind, bale_matvec_kind;

static inline bool bale_is_symmetric(bale_structure structure) {
    return structure == BALE_SYMMETRIC_LOWER || structure == BALE_SYMMETRIC_UPPER;
}

static inline bool bale_is_triangular(bale_structure structure) {
    return structure == BALE_LOWER || structure == BALE_UPPER;
}

#endif
