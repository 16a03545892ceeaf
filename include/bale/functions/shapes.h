/* Views, joins and other rearrangements. arguments.h has the conventions. `make calls` writes
 * this file from the table of functions. */
#ifndef BALE_FUNCTIONS_SHAPES_H
#define BALE_FUNCTIONS_SHAPES_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* A view with the last two axes swapped. In Python, `matrix_transpose(x, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_matrix_transpose(bale_array **result, bale_array *x,
                                                           bale_error *error);

/* A view with two axes swapped. In Python, `swapaxes(a, axis1, axis2)`. */
BALE_API BALE_MUST_CHECK bale_status bale_swapaxes(bale_array **result, bale_array *a, int axis1,
                                                   int axis2, bale_error *error);

/* A view with some axes moved. In Python, `moveaxis(a, source, destination)`. */
BALE_API BALE_MUST_CHECK bale_status bale_moveaxis(bale_array **result, bale_array *a,
                                                   bale_integers source, bale_integers destination,
                                                   bale_error *error);

/* A view without these axes of length 1; by default all. In Python, `squeeze(a, axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_squeeze(bale_array **result, bale_array *a,
                                                  bale_error *error);
typedef struct bale_squeeze_options {
    bale_integers axis;    /* None */
    uint64_t reserved[22]; /* zero */
} bale_squeeze_options;
BALE_API BALE_MUST_CHECK bale_status bale_squeeze_with(bale_array **result, bale_array *a,
                                                       const bale_squeeze_options *options,
                                                       bale_error *error);

/* A view with new axes of length 1. In Python, `expand_dims(a, axis=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_expand_dims(bale_array **result, bale_array *a, int axis,
                                                      bale_error *error);

/* A view with at least one axis. In Python, `atleast_1d(*arys)`. */
BALE_API BALE_MUST_CHECK bale_status bale_atleast_1d(bale_results *results, bale_arrays arys,
                                                     bale_error *error);

/* A view with at least two axes. In Python, `atleast_2d(*arys)`. */
BALE_API BALE_MUST_CHECK bale_status bale_atleast_2d(bale_results *results, bale_arrays arys,
                                                     bale_error *error);

/* A view with at least three axes. In Python, `atleast_3d(*arys)`. */
BALE_API BALE_MUST_CHECK bale_status bale_atleast_3d(bale_results *results, bale_arrays arys,
                                                     bale_error *error);

/* A view with an axis moved before another. In Python, `rollaxis(a, axis, start=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_rollaxis(bale_array **result, bale_array *a, int axis,
                                                   bale_error *error);
typedef struct bale_rollaxis_options {
    int64_t start;         /* 0 */
    uint64_t reserved[23]; /* zero */
} bale_rollaxis_options;
BALE_API BALE_MUST_CHECK bale_status bale_rollaxis_with(bale_array **result, bale_array *a,
                                                        int axis,
                                                        const bale_rollaxis_options *options,
                                                        bale_error *error);

/* A view that is turned `k` times, from the first axis towards the second. In Python, `rot90(m,
 * k=1, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_rot90(bale_array **result, bale_array *m,
                                                bale_error *error);
typedef struct bale_rot90_options {
    bale_optional_integer k; /* 1 */
    bale_integers axes;      /* None */
    uint64_t reserved[20];   /* zero */
} bale_rot90_options;
BALE_API BALE_MUST_CHECK bale_status bale_rot90_with(bale_array **result, bale_array *m,
                                                     const bale_rot90_options *options,
                                                     bale_error *error);

/* A view that is reversed along these axes; by default all. In Python, `flip(m, axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_flip(bale_array **result, bale_array *m,
                                               bale_error *error);
typedef bale_squeeze_options bale_flip_options;
BALE_API BALE_MUST_CHECK bale_status bale_flip_with(bale_array **result, bale_array *m,
                                                    const bale_flip_options *options,
                                                    bale_error *error);

/* A view that is reversed along axis 0. In Python, `flipud(m)`. */
BALE_API BALE_MUST_CHECK bale_status bale_flipud(bale_array **result, bale_array *m,
                                                 bale_error *error);

/* A view that is reversed along axis 1. In Python, `fliplr(m)`. */
BALE_API BALE_MUST_CHECK bale_status bale_fliplr(bale_array **result, bale_array *m,
                                                 bale_error *error);

/* A read-only view that repeats the array. In Python, `broadcast_to(array, shape)`. */
BALE_API BALE_MUST_CHECK bale_status bale_broadcast_to(bale_array **result, bale_array *array,
                                                       bale_integers shape, bale_error *error);

/* Views of the arrays in their common shape. In Python, `broadcast_arrays(*arrays)`. */
BALE_API BALE_MUST_CHECK bale_status bale_broadcast_arrays(bale_results *results,
                                                           bale_arrays arrays, bale_error *error);

/* One axis: a view where NumPy gives one. In Python, `ravel(a, order='C')`. */
BALE_API BALE_MUST_CHECK bale_status bale_ravel(bale_array **result, bale_array *a,
                                                bale_error *error);
typedef struct bale_ravel_options {
    const char *order;     /* 'C' */
    uint64_t reserved[23]; /* zero */
} bale_ravel_options;
BALE_API BALE_MUST_CHECK bale_status bale_ravel_with(bale_array **result, bale_array *a,
                                                     const bale_ravel_options *options,
                                                     bale_error *error);

/* One axis, as a lazy copy. In Python, `flatten(a, order='C')`. */
BALE_API BALE_MUST_CHECK bale_status bale_flatten(bale_array **result, bale_array *a,
                                                  bale_error *error);
typedef bale_ravel_options bale_flatten_options;
BALE_API BALE_MUST_CHECK bale_status bale_flatten_with(bale_array **result, bale_array *a,
                                                       const bale_flatten_options *options,
                                                       bale_error *error);

/* A view that converts what is read to `dtype`, and what is written back. In Python, `view_as(a,
 * dtype)`. */
BALE_API BALE_MUST_CHECK bale_status bale_view_as(bale_array **result, bale_array *a,
                                                  const bale_dtype *dtype, bale_error *error);

/* Views of equal parts, or of those between the indices. In Python, `split(ary,
 * indices_or_sections, axis=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_split_evenly(bale_results *results, bale_array *ary,
                                                       bale_array *indices_or_sections, int axis,
                                                       bale_error *error);

/* The same as `split`, but the parts may differ by one. In Python, `array_split(ary,
 * indices_or_sections, axis=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_array_split(bale_results *results, bale_array *ary,
                                                      bale_array *indices_or_sections, int axis,
                                                      bale_error *error);

/* `split` along axis 0. In Python, `vsplit(ary, indices_or_sections)`. */
BALE_API BALE_MUST_CHECK bale_status bale_vsplit(bale_results *results, bale_array *ary,
                                                 bale_array *indices_or_sections,
                                                 bale_error *error);

/* `split` along axis 1, or along the only one. In Python, `hsplit(ary, indices_or_sections)`. */
BALE_API BALE_MUST_CHECK bale_status bale_hsplit(bale_results *results, bale_array *ary,
                                                 bale_array *indices_or_sections,
                                                 bale_error *error);

/* `split` along axis 2. In Python, `dsplit(ary, indices_or_sections)`. */
BALE_API BALE_MUST_CHECK bale_status bale_dsplit(bale_results *results, bale_array *ary,
                                                 bale_array *indices_or_sections,
                                                 bale_error *error);

/* False only if no change to one can show in the other. In Python, `may_share_memory(a, b, /)`. */
BALE_API BALE_MUST_CHECK bale_status bale_may_share_memory(bale_array **result, bale_array *a,
                                                           bale_array *b, bale_error *error);

/* A view of each layer along an axis. In Python, `unstack(x, /, *, axis=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_unstack(bale_results *results, bale_array *x, int axis,
                                                  bale_error *error);

/* Joins arrays as rows. In Python, `vstack(tup, *, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_vstack(bale_array **result, bale_arrays tup,
                                                 bale_error *error);
typedef struct bale_vstack_options {
    const bale_dtype *dtype; /* None */
    uint64_t reserved[23];   /* zero */
} bale_vstack_options;
BALE_API BALE_MUST_CHECK bale_status bale_vstack_with(bale_array **result, bale_arrays tup,
                                                      const bale_vstack_options *options,
                                                      bale_error *error);

/* Joins arrays side by side. In Python, `hstack(tup, *, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_hstack(bale_array **result, bale_arrays tup,
                                                 bale_error *error);
typedef bale_vstack_options bale_hstack_options;
BALE_API BALE_MUST_CHECK bale_status bale_hstack_with(bale_array **result, bale_arrays tup,
                                                      const bale_hstack_options *options,
                                                      bale_error *error);

/* Joins arrays along axis 2. In Python, `dstack(tup)`. */
BALE_API BALE_MUST_CHECK bale_status bale_dstack(bale_array **result, bale_arrays tup,
                                                 bale_error *error);

/* Joins arrays as columns. In Python, `column_stack(tup)`. */
BALE_API BALE_MUST_CHECK bale_status bale_column_stack(bale_array **result, bale_arrays tup,
                                                       bale_error *error);

/* A new array with the values at the end. In Python, `append(arr, values, axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_appended(bale_array **result, bale_array *arr,
                                                   bale_array *values, bale_error *error);
typedef bale_squeeze_options bale_appended_options;
BALE_API BALE_MUST_CHECK bale_status bale_appended_with(bale_array **result, bale_array *arr,
                                                        bale_array *values,
                                                        const bale_appended_options *options,
                                                        bale_error *error);

/* Shifts the elements, and those at the end to the start. In Python, `roll(a, shift,
 * axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_roll(bale_array **result, bale_array *a,
                                               bale_integers shift, bale_error *error);
typedef bale_squeeze_options bale_roll_options;
BALE_API BALE_MUST_CHECK bale_status bale_roll_with(bale_array **result, bale_array *a,
                                                    bale_integers shift,
                                                    const bale_roll_options *options,
                                                    bale_error *error);

/* A read-only view of the windows at each position, along new last axes. In Python,
 * `sliding_window_view(x, window_shape, axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_sliding_window_view(bale_array **result, bale_array *x,
                                                              bale_integers window_shape,
                                                              bale_error *error);
typedef bale_squeeze_options bale_sliding_window_view_options;
BALE_API BALE_MUST_CHECK bale_status
bale_sliding_window_view_with(bale_array **result, bale_array *x, bale_integers window_shape,
                              const bale_sliding_window_view_options *options, bale_error *error);

/* Repeats the whole array. In Python, `tile(A, reps)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tile(bale_array **result, bale_array *A,
                                               bale_integers reps, bale_error *error);

/* Repeats each element. In Python, `repeat(a, repeats, axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_repeat(bale_array **result, bale_array *a,
                                                 bale_array *repeats, bale_error *error);
typedef bale_squeeze_options bale_repeat_options;
BALE_API BALE_MUST_CHECK bale_status bale_repeat_with(bale_array **result, bale_array *a,
                                                      bale_array *repeats,
                                                      const bale_repeat_options *options,
                                                      bale_error *error);

/* Adds margins. In Python, `pad(array, pad_width, mode='constant', *, constant_values=None,
 * stat_length=None, end_values=None, reflect_type=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_pad(bale_array **result, bale_array *array,
                                              bale_array *pad_width, bale_error *error);
typedef struct bale_pad_options {
    const char *mode;            /* 'constant' */
    bale_array *constant_values; /* None */
    bale_array *stat_length;     /* None */
    bale_array *end_values;      /* None */
    const char *reflect_type;    /* None */
    uint64_t reserved[19];       /* zero */
} bale_pad_options;
BALE_API BALE_MUST_CHECK bale_status bale_pad_with(bale_array **result, bale_array *array,
                                                   bale_array *pad_width,
                                                   const bale_pad_options *options,
                                                   bale_error *error);

/* Picks elements along an axis. In Python, `take(a, indices, axis=None, out=None,
 * mode='raise')`. */
BALE_API BALE_MUST_CHECK bale_status bale_take(bale_array **result, bale_array *a,
                                               bale_array *indices, bale_error *error);
typedef struct bale_take_options {
    bale_integers axis;    /* None */
    const char *mode;      /* 'raise' */
    uint64_t reserved[21]; /* zero */
} bale_take_options;
BALE_API BALE_MUST_CHECK bale_status bale_take_with(bale_array **result, bale_array *a,
                                                    bale_array *indices,
                                                    const bale_take_options *options,
                                                    bale_error *error);

/* Picks elements from each 1-D slice by its own indices. In Python, `take_along_axis(arr,
 * indices, axis=-1)`. */
BALE_API BALE_MUST_CHECK bale_status bale_take_along_axis(bale_array **result, bale_array *arr,
                                                          bale_array *indices, int axis,
                                                          bale_error *error);

/* Keeps the layers where the condition is true. In Python, `compress(condition, a, axis=None,
 * out=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_compress(bale_array **result, bale_array *condition,
                                                   bale_array *a, bale_error *error);
typedef bale_squeeze_options bale_compress_options;
BALE_API BALE_MUST_CHECK bale_status bale_compress_with(bale_array **result, bale_array *condition,
                                                        bale_array *a,
                                                        const bale_compress_options *options,
                                                        bale_error *error);

/* Keeps the elements where the condition is true. In Python, `extract(condition, arr)`. */
BALE_API BALE_MUST_CHECK bale_status bale_extract(bale_array **result, bale_array *condition,
                                                  bale_array *arr, bale_error *error);

/* The differences between neighbours. In Python, `diff(a, n=1, axis=-1, prepend=None,
 * append=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_diff(bale_array **result, bale_array *a, int axis,
                                               bale_error *error);
typedef struct bale_diff_options {
    bale_optional_integer n; /* 1 */
    bale_array *prepend;     /* None */
    bale_array *append;      /* None */
    uint64_t reserved[20];   /* zero */
} bale_diff_options;
BALE_API BALE_MUST_CHECK bale_status bale_diff_with(bale_array **result, bale_array *a, int axis,
                                                    const bale_diff_options *options,
                                                    bale_error *error);

/* Zeros above diagonal `k`. In Python, `tril(m, k=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_tril(bale_array **result, bale_array *m,
                                               bale_error *error);
typedef struct bale_tril_options {
    int64_t k;             /* 0 */
    uint64_t reserved[23]; /* zero */
} bale_tril_options;
BALE_API BALE_MUST_CHECK bale_status bale_tril_with(bale_array **result, bale_array *m,
                                                    const bale_tril_options *options,
                                                    bale_error *error);

/* Zeros below diagonal `k`. In Python, `triu(m, k=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_triu(bale_array **result, bale_array *m,
                                               bale_error *error);
typedef bale_tril_options bale_triu_options;
BALE_API BALE_MUST_CHECK bale_status bale_triu_with(bale_array **result, bale_array *m,
                                                    const bale_triu_options *options,
                                                    bale_error *error);

/* Ones on diagonal `k`, and zeros elsewhere. In Python, `eye(N, M=None, k=0, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_eye(bale_array **result, bale_context *context, int64_t N,
                                              bale_error *error);
typedef struct bale_eye_options {
    bale_optional_integer M; /* None */
    int64_t k;               /* 0 */
    const bale_dtype *dtype; /* None */
    uint64_t reserved[20];   /* zero */
} bale_eye_options;
BALE_API BALE_MUST_CHECK bale_status bale_eye_with(bale_array **result, bale_context *context,
                                                   int64_t N, const bale_eye_options *options,
                                                   bale_error *error);

/* The identity matrix. In Python, `identity(n, dtype=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_identity(bale_array **result, bale_context *context,
                                                   int64_t n, bale_error *error);
typedef bale_vstack_options bale_identity_options;
BALE_API BALE_MUST_CHECK bale_status bale_identity_with(bale_array **result, bale_context *context,
                                                        int64_t n,
                                                        const bale_identity_options *options,
                                                        bale_error *error);

/* The coordinates of each point of a grid. In Python, `meshgrid(*xi, copy=True, sparse=False,
 * indexing='xy')`. */
BALE_API BALE_MUST_CHECK bale_status bale_meshgrid(bale_results *results, bale_arrays xi,
                                                   bale_error *error);
typedef struct bale_meshgrid_options {
    bool sparse;           /* False */
    const char *indexing;  /* 'xy' */
    uint64_t reserved[22]; /* zero */
} bale_meshgrid_options;
BALE_API BALE_MUST_CHECK bale_status bale_meshgrid_with(bale_results *results, bale_arrays xi,
                                                        const bale_meshgrid_options *options,
                                                        bale_error *error);

/* A new array without these layers. In Python, `delete(arr, obj, axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_deleted(bale_array **result, bale_array *arr,
                                                  bale_array *obj, bale_error *error);
typedef bale_squeeze_options bale_deleted_options;
BALE_API BALE_MUST_CHECK bale_status bale_deleted_with(bale_array **result, bale_array *arr,
                                                       bale_array *obj,
                                                       const bale_deleted_options *options,
                                                       bale_error *error);

/* A new array with the values before these layers. In Python, `insert(arr, obj, values,
 * axis=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_inserted(bale_array **result, bale_array *arr,
                                                   bale_array *obj, bale_array *values,
                                                   bale_error *error);
typedef bale_squeeze_options bale_inserted_options;
BALE_API BALE_MUST_CHECK bale_status bale_inserted_with(bale_array **result, bale_array *arr,
                                                        bale_array *obj, bale_array *values,
                                                        const bale_inserted_options *options,
                                                        bale_error *error);

/* A new array that repeats the elements until it is full. In Python, `resize(a, new_shape)`. */
BALE_API BALE_MUST_CHECK bale_status bale_resized(bale_array **result, bale_array *a,
                                                  bale_integers new_shape, bale_error *error);

/* The differences between elements in C order. In Python, `ediff1d(ary, to_end=None,
 * to_begin=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ediff1d(bale_array **result, bale_array *ary,
                                                  bale_error *error);
typedef struct bale_ediff1d_options {
    bale_array *to_end;    /* None */
    bale_array *to_begin;  /* None */
    uint64_t reserved[22]; /* zero */
} bale_ediff1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_ediff1d_with(bale_array **result, bale_array *ary,
                                                       const bale_ediff1d_options *options,
                                                       bale_error *error);

/* Diagonal `k` of a matrix, or the matrix that has a vector there. In Python, `diag(v, k=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_diag(bale_array **result, bale_array *v,
                                               bale_error *error);
typedef bale_tril_options bale_diag_options;
BALE_API BALE_MUST_CHECK bale_status bale_diag_with(bale_array **result, bale_array *v,
                                                    const bale_diag_options *options,
                                                    bale_error *error);

/* The matrix that has the elements on diagonal `k`. In Python, `diagflat(v, k=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_diagflat(bale_array **result, bale_array *v,
                                                   bale_error *error);
typedef bale_tril_options bale_diagflat_options;
BALE_API BALE_MUST_CHECK bale_status bale_diagflat_with(bale_array **result, bale_array *v,
                                                        const bale_diagflat_options *options,
                                                        bale_error *error);

BALE_END_DECLS

#endif
