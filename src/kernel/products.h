/* The kernels of matrix products where BLAS will not do: for integers, for tiny matrices, and for a
 * matrix that comes a run at a time. Integers wrap around, so the unsigned kernels serve the signed
 * too. */
#ifndef BALE_KERNEL_PRODUCTS_H
#define BALE_KERNEL_PRODUCTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Rows that are `lead` elements apart. */
typedef struct bale_matrix {
    uint8_t *data;
    int64_t lead;
    bool transposed; /* they are the columns of the matrix */
} bale_matrix;

/* c = a b, where a has `rows` by `depth` elements. `c` is not transposed. */
typedef struct bale_multiplication {
    bale_matrix a, b, c;
    int64_t rows, columns, depth;
    bool adds; /* to what c has */
    bool half; /* b is the transpose of a, and only the upper half of c is wanted */
} bale_multiplication;

/* Adds the product of a small matrix in C order and a vector to `sums`. Beside a matrix of bytes,
 * both are float32. No result depends on the instruction set. */
typedef void bale_vector_product(void *sums, const void *matrix, const void *vector, size_t rows,
                                 size_t width);

typedef struct bale_product_kernels {
    bale_vector_product *with_vector[2]; /* by the axis that is summed over */
    void (*multiply)(const bale_multiplication *work);
} bale_product_kernels;

#endif
