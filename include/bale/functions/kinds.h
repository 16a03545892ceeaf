/* Ragged, sparse and quantized arrays. arguments.h has the conventions. `make calls` writes this
 * file from the table of functions. */
#ifndef BALE_FUNCTIONS_KINDS_H
#define BALE_FUNCTIONS_KINDS_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* Rows of different lengths: cut from 1-D values, or those of a 2-D array. In Python,
 * `ragged_array(values, offsets=None, *, lengths=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ragged_array(bale_array **result, bale_array *values,
                                                       bale_error *error);
typedef struct bale_ragged_array_options {
    bale_array *offsets;   /* None */
    bale_array *lengths;   /* None */
    uint64_t reserved[22]; /* zero */
} bale_ragged_array_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ragged_array_with(bale_array **result, bale_array *values,
                       const bale_ragged_array_options *options, bale_error *error);

/* The length of each row of a ragged array. In Python, `row_lengths(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_row_lengths(bale_array **result, bale_array *x,
                                                      bale_error *error);

/* Any array as a sparse one: 'coo', or for a matrix also 'csr' or 'csc'. In Python,
 * `sparse_array(x, /, format=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sparse_array(bale_array **result, bale_array *x,
                                                       bale_error *error);
typedef struct bale_sparse_array_options {
    const char *format;    /* None */
    uint64_t reserved[23]; /* zero */
} bale_sparse_array_options;
BALE_API BALE_MUST_CHECK bale_status
bale_sparse_array_with(bale_array **result, bale_array *x, const bale_sparse_array_options *options,
                       bale_error *error);

/* A sparse array of values and an array of indices for each axis. Repeats are added. In Python,
 * `sparse_from_coords(data, coords, shape=None, format='coo')`. */
BALE_API BALE_MUST_CHECK bale_status bale_sparse_from_coords(bale_array **result, bale_array *data,
                                                             bale_arrays coords, bale_error *error);
typedef struct bale_sparse_from_coords_options {
    bale_integers shape;   /* None */
    const char *format;    /* 'coo' */
    uint64_t reserved[21]; /* zero */
} bale_sparse_from_coords_options;
BALE_API BALE_MUST_CHECK bale_status
bale_sparse_from_coords_with(bale_array **result, bale_array *data, bale_arrays coords,
                             const bale_sparse_from_coords_options *options, bale_error *error);

/* A sparse matrix of compressed rows or columns, in any order. Repeats are added. In Python,
 * `sparse_from_parts(data, indices, indptr, shape=None, format='csr')`. */
BALE_API BALE_MUST_CHECK bale_status bale_sparse_from_parts(bale_array **result, bale_array *data,
                                                            bale_array *indices, bale_array *indptr,
                                                            bale_error *error);
typedef struct bale_sparse_from_parts_options {
    bale_integers shape;   /* None */
    const char *format;    /* 'csr' */
    uint64_t reserved[21]; /* zero */
} bale_sparse_from_parts_options;
BALE_API BALE_MUST_CHECK bale_status bale_sparse_from_parts_with(
    bale_array **result, bale_array *data, bale_array *indices, bale_array *indptr,
    const bale_sparse_from_parts_options *options, bale_error *error);

/* For each axis, the indices of a sparse array's stored values. In Python, `sparse_coords(x,
 * /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sparse_coords(bale_results *results, bale_array *x,
                                                        bale_error *error);

/* Floats as 'int8', 'uint8' or 'int4' codes, with a scale for all, per axis or per group. In
 * Python, `quantize(x, /, format='int8', group=None, *, axis=None, symmetric=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_quantize(bale_array **result, bale_array *x,
                                                   bale_error *error);
typedef struct bale_quantize_options {
    const char *format;          /* 'int8' */
    bale_optional_integer group; /* None */
    bale_integers axis;          /* None */
    bool symmetric;              /* False */
    uint64_t reserved[18];       /* zero */
} bale_quantize_options;
BALE_API BALE_MUST_CHECK bale_status bale_quantize_with(bale_array **result, bale_array *x,
                                                        const bale_quantize_options *options,
                                                        bale_error *error);

/* The array `(codes - zero_points) * scales`, kept as those. In Python,
 * `quantized_from_parts(codes, scales, zero_points=None, format='int8', group=None, *,
 * axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_quantized_from_parts(bale_array **result,
                                                               bale_array *codes,
                                                               bale_array *scales,
                                                               bale_error *error);
typedef struct bale_quantized_from_parts_options {
    bale_array *zero_points;     /* None */
    const char *format;          /* 'int8' */
    bale_optional_integer group; /* None */
    bale_integers axis;          /* None */
    uint64_t reserved[18];       /* zero */
} bale_quantized_from_parts_options;
BALE_API BALE_MUST_CHECK bale_status
bale_quantized_from_parts_with(bale_array **result, bale_array *codes, bale_array *scales,
                               const bale_quantized_from_parts_options *options, bale_error *error);

/* Any array as a dense one. Ragged rows are padded with `fill`, or zeros. In Python,
 * `to_dense(x, /, fill=None, width=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_to_dense(bale_array **result, bale_array *x,
                                                   bale_error *error);
typedef struct bale_to_dense_options {
    bale_array *fill;            /* None */
    bale_optional_integer width; /* None */
    uint64_t reserved[21];       /* zero */
} bale_to_dense_options;
BALE_API BALE_MUST_CHECK bale_status bale_to_dense_with(bale_array **result, bale_array *x,
                                                        const bale_to_dense_options *options,
                                                        bale_error *error);

/* One of the dense arrays that a composite array is made of. In Python, `part(x, name, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_composite_part(bale_array **result, bale_array *x,
                                                         const char *name, bale_error *error);

BALE_END_DECLS

#endif
