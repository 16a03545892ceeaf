/* scipy.ndimage. arguments.h has the conventions. `make calls` writes this file from the table
 * of functions. */
#ifndef BALE_FUNCTIONS_NDIMAGE_H
#define BALE_FUNCTIONS_NDIMAGE_H

#include "../arguments.h"

BALE_BEGIN_DECLS

/* The sum of each window times the weights. In Python, `ndimage.correlate(input, weights,
 * output=None, mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_correlate(bale_array **result, bale_array *input,
                                                            bale_array *weights, bale_error *error);
typedef struct bale_ndimage_correlate_options {
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    bale_integers origin;     /* 0 */
    bale_integers axes;       /* None */
    uint64_t reserved[16];    /* zero */
} bale_ndimage_correlate_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_correlate_with(bale_array **result, bale_array *input, bale_array *weights,
                            const bale_ndimage_correlate_options *options, bale_error *error);

/* The sum of each window times the flipped weights. In Python, `ndimage.convolve(input, weights,
 * output=None, mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_convolve(bale_array **result, bale_array *input,
                                                           bale_array *weights, bale_error *error);
typedef bale_ndimage_correlate_options bale_ndimage_convolve_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_convolve_with(bale_array **result, bale_array *input, bale_array *weights,
                           const bale_ndimage_convolve_options *options, bale_error *error);

/* `correlate` along one axis. In Python, `ndimage.correlate1d(input, weights, axis=-1,
 * output=None, mode='reflect', cval=0.0, origin=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_correlate1d(bale_array **result,
                                                              bale_array *input,
                                                              bale_array *weights, int axis,
                                                              bale_error *error);
typedef struct bale_ndimage_correlate1d_options {
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    bale_integers origin;     /* 0 */
    uint64_t reserved[18];    /* zero */
} bale_ndimage_correlate1d_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_correlate1d_with(bale_array **result, bale_array *input, bale_array *weights, int axis,
                              const bale_ndimage_correlate1d_options *options, bale_error *error);

/* `convolve` along one axis. In Python, `ndimage.convolve1d(input, weights, axis=-1,
 * output=None, mode='reflect', cval=0.0, origin=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_convolve1d(bale_array **result, bale_array *input,
                                                             bale_array *weights, int axis,
                                                             bale_error *error);
typedef bale_ndimage_correlate1d_options bale_ndimage_convolve1d_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_convolve1d_with(bale_array **result, bale_array *input, bale_array *weights, int axis,
                             const bale_ndimage_convolve1d_options *options, bale_error *error);

/* The convolution with a Gaussian, or with its derivative of `order`. In Python,
 * `ndimage.gaussian_filter(input, sigma, order=0, output=None, mode='reflect', cval=0.0,
 * truncate=4.0, *, radius=None, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_filter(bale_array **result,
                                                                  bale_array *input,
                                                                  bale_doubles sigma,
                                                                  bale_error *error);
typedef struct bale_ndimage_gaussian_filter_options {
    bale_integers order;           /* 0 */
    const bale_dtype *output;      /* None */
    bale_texts mode;               /* 'reflect' */
    double cval;                   /* 0.0 */
    bale_optional_double truncate; /* 4.0 */
    bale_integers radius;          /* None */
    bale_integers axes;            /* None */
    uint64_t reserved[12];         /* zero */
} bale_ndimage_gaussian_filter_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_filter_with(
    bale_array **result, bale_array *input, bale_doubles sigma,
    const bale_ndimage_gaussian_filter_options *options, bale_error *error);

/* `gaussian_filter` along one axis. In Python, `ndimage.gaussian_filter1d(input, sigma, axis=-1,
 * order=0, output=None, mode='reflect', cval=0.0, truncate=4.0, *, radius=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_filter1d(bale_array **result,
                                                                    bale_array *input, double sigma,
                                                                    int axis, bale_error *error);
typedef struct bale_ndimage_gaussian_filter1d_options {
    int64_t order;                 /* 0 */
    const bale_dtype *output;      /* None */
    bale_texts mode;               /* 'reflect' */
    double cval;                   /* 0.0 */
    bale_optional_double truncate; /* 4.0 */
    bale_optional_integer radius;  /* None */
    uint64_t reserved[15];         /* zero */
} bale_ndimage_gaussian_filter1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_filter1d_with(
    bale_array **result, bale_array *input, double sigma, int axis,
    const bale_ndimage_gaussian_filter1d_options *options, bale_error *error);

/* The mean of each window. In Python, `ndimage.uniform_filter(input, size=3, output=None,
 * mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_uniform_filter(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef struct bale_ndimage_uniform_filter_options {
    bale_integers size;       /* 3 */
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    bale_integers origin;     /* 0 */
    bale_integers axes;       /* None */
    uint64_t reserved[14];    /* zero */
} bale_ndimage_uniform_filter_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_uniform_filter_with(
    bale_array **result, bale_array *input, const bale_ndimage_uniform_filter_options *options,
    bale_error *error);

/* `uniform_filter` along one axis. In Python, `ndimage.uniform_filter1d(input, size, axis=-1,
 * output=None, mode='reflect', cval=0.0, origin=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_uniform_filter1d(bale_array **result,
                                                                   bale_array *input, int64_t size,
                                                                   int axis, bale_error *error);
typedef bale_ndimage_correlate1d_options bale_ndimage_uniform_filter1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_uniform_filter1d_with(
    bale_array **result, bale_array *input, int64_t size, int axis,
    const bale_ndimage_uniform_filter1d_options *options, bale_error *error);

/* The difference along an axis, smoothed by 1, 2, 1 along the others. In Python,
 * `ndimage.sobel(input, axis=-1, output=None, mode='reflect', cval=0.0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_sobel(bale_array **result, bale_array *input,
                                                        int axis, bale_error *error);
typedef struct bale_ndimage_sobel_options {
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    uint64_t reserved[20];    /* zero */
} bale_ndimage_sobel_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_sobel_with(bale_array **result, bale_array *input, int axis,
                        const bale_ndimage_sobel_options *options, bale_error *error);

/* The difference along an axis, smoothed by 1, 1, 1 along the others. In Python,
 * `ndimage.prewitt(input, axis=-1, output=None, mode='reflect', cval=0.0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_prewitt(bale_array **result, bale_array *input,
                                                          int axis, bale_error *error);
typedef bale_ndimage_sobel_options bale_ndimage_prewitt_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_prewitt_with(bale_array **result, bale_array *input, int axis,
                          const bale_ndimage_prewitt_options *options, bale_error *error);

/* The sum of the second differences. In Python, `ndimage.laplace(input, output=None,
 * mode='reflect', cval=0.0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_laplace(bale_array **result, bale_array *input,
                                                          bale_error *error);
typedef struct bale_ndimage_laplace_options {
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    bale_integers axes;       /* None */
    uint64_t reserved[18];    /* zero */
} bale_ndimage_laplace_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_laplace_with(bale_array **result, bale_array *input,
                          const bale_ndimage_laplace_options *options, bale_error *error);

/* The sum of the second derivatives of a Gaussian filter. In Python,
 * `ndimage.gaussian_laplace(input, sigma, output=None, mode='reflect', cval=0.0, *, axes=None,
 * truncate=4.0, radius=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_laplace(bale_array **result,
                                                                   bale_array *input,
                                                                   bale_doubles sigma,
                                                                   bale_error *error);
typedef struct bale_ndimage_gaussian_laplace_options {
    const bale_dtype *output;      /* None */
    bale_texts mode;               /* 'reflect' */
    double cval;                   /* 0.0 */
    bale_integers axes;            /* None */
    bale_optional_double truncate; /* 4.0 */
    bale_integers radius;          /* None */
    uint64_t reserved[14];         /* zero */
} bale_ndimage_gaussian_laplace_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_laplace_with(
    bale_array **result, bale_array *input, bale_doubles sigma,
    const bale_ndimage_gaussian_laplace_options *options, bale_error *error);

/* The length of the gradient of a Gaussian filter. In Python,
 * `ndimage.gaussian_gradient_magnitude(input, sigma, output=None, mode='reflect', cval=0.0, *,
 * axes=None, truncate=4.0, radius=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_gradient_magnitude(bale_array **result,
                                                                              bale_array *input,
                                                                              bale_doubles sigma,
                                                                              bale_error *error);
typedef bale_ndimage_gaussian_laplace_options bale_ndimage_gaussian_gradient_magnitude_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_gaussian_gradient_magnitude_with(
    bale_array **result, bale_array *input, bale_doubles sigma,
    const bale_ndimage_gaussian_gradient_magnitude_options *options, bale_error *error);

/* The least element of each window. In Python, `ndimage.minimum_filter(input, size=None,
 * footprint=None, output=None, mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_minimum_filter(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef struct bale_ndimage_minimum_filter_options {
    bale_integers size;       /* None */
    bale_array *footprint;    /* None */
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    bale_integers origin;     /* 0 */
    bale_integers axes;       /* None */
    uint64_t reserved[13];    /* zero */
} bale_ndimage_minimum_filter_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_minimum_filter_with(
    bale_array **result, bale_array *input, const bale_ndimage_minimum_filter_options *options,
    bale_error *error);

/* The greatest element of each window. In Python, `ndimage.maximum_filter(input, size=None,
 * footprint=None, output=None, mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_maximum_filter(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef bale_ndimage_minimum_filter_options bale_ndimage_maximum_filter_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_maximum_filter_with(
    bale_array **result, bale_array *input, const bale_ndimage_maximum_filter_options *options,
    bale_error *error);

/* `minimum_filter` along one axis. In Python, `ndimage.minimum_filter1d(input, size, axis=-1,
 * output=None, mode='reflect', cval=0.0, origin=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_minimum_filter1d(bale_array **result,
                                                                   bale_array *input, int64_t size,
                                                                   int axis, bale_error *error);
typedef bale_ndimage_correlate1d_options bale_ndimage_minimum_filter1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_minimum_filter1d_with(
    bale_array **result, bale_array *input, int64_t size, int axis,
    const bale_ndimage_minimum_filter1d_options *options, bale_error *error);

/* `maximum_filter` along one axis. In Python, `ndimage.maximum_filter1d(input, size, axis=-1,
 * output=None, mode='reflect', cval=0.0, origin=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_maximum_filter1d(bale_array **result,
                                                                   bale_array *input, int64_t size,
                                                                   int axis, bale_error *error);
typedef bale_ndimage_correlate1d_options bale_ndimage_maximum_filter1d_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_maximum_filter1d_with(
    bale_array **result, bale_array *input, int64_t size, int axis,
    const bale_ndimage_maximum_filter1d_options *options, bale_error *error);

/* The middle element of each window; of two, the greater. In Python,
 * `ndimage.median_filter(input, size=None, footprint=None, output=None, mode='reflect',
 * cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_median_filter(bale_array **result,
                                                                bale_array *input,
                                                                bale_error *error);
typedef bale_ndimage_minimum_filter_options bale_ndimage_median_filter_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_median_filter_with(
    bale_array **result, bale_array *input, const bale_ndimage_median_filter_options *options,
    bale_error *error);

/* The element at a percentile of each window. In Python, `ndimage.percentile_filter(input,
 * percentile, size=None, footprint=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_percentile_filter(bale_array **result,
                                                                    bale_array *input,
                                                                    double percentile,
                                                                    bale_error *error);
typedef bale_ndimage_minimum_filter_options bale_ndimage_percentile_filter_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_percentile_filter_with(
    bale_array **result, bale_array *input, double percentile,
    const bale_ndimage_percentile_filter_options *options, bale_error *error);

/* The element at a place of each sorted window. In Python, `ndimage.rank_filter(input, rank,
 * size=None, footprint=None, output=None, mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_rank_filter(bale_array **result,
                                                              bale_array *input, int64_t rank,
                                                              bale_error *error);
typedef bale_ndimage_minimum_filter_options bale_ndimage_rank_filter_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_rank_filter_with(bale_array **result, bale_array *input, int64_t rank,
                              const bale_ndimage_rank_filter_options *options, bale_error *error);

/* The least of each window minus the structure. In Python, `ndimage.grey_erosion(input,
 * size=None, footprint=None, structure=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_grey_erosion(bale_array **result,
                                                               bale_array *input,
                                                               bale_error *error);
typedef struct bale_ndimage_grey_erosion_options {
    bale_integers size;       /* None */
    bale_array *footprint;    /* None */
    bale_array *structure;    /* None */
    const bale_dtype *output; /* None */
    bale_texts mode;          /* 'reflect' */
    double cval;              /* 0.0 */
    bale_integers origin;     /* 0 */
    bale_integers axes;       /* None */
    uint64_t reserved[12];    /* zero */
} bale_ndimage_grey_erosion_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_grey_erosion_with(bale_array **result, bale_array *input,
                               const bale_ndimage_grey_erosion_options *options, bale_error *error);

/* The greatest of each flipped window plus the structure. In Python,
 * `ndimage.grey_dilation(input, size=None, footprint=None, structure=None, output=None,
 * mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_grey_dilation(bale_array **result,
                                                                bale_array *input,
                                                                bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_grey_dilation_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_grey_dilation_with(
    bale_array **result, bale_array *input, const bale_ndimage_grey_dilation_options *options,
    bale_error *error);

/* The dilation of the erosion. In Python, `ndimage.grey_opening(input, size=None,
 * footprint=None, structure=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_grey_opening(bale_array **result,
                                                               bale_array *input,
                                                               bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_grey_opening_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_grey_opening_with(bale_array **result, bale_array *input,
                               const bale_ndimage_grey_opening_options *options, bale_error *error);

/* The erosion of the dilation. In Python, `ndimage.grey_closing(input, size=None,
 * footprint=None, structure=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_grey_closing(bale_array **result,
                                                               bale_array *input,
                                                               bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_grey_closing_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_grey_closing_with(bale_array **result, bale_array *input,
                               const bale_ndimage_grey_closing_options *options, bale_error *error);

/* The input minus its opening. In Python, `ndimage.white_tophat(input, size=None,
 * footprint=None, structure=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_white_tophat(bale_array **result,
                                                               bale_array *input,
                                                               bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_white_tophat_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_white_tophat_with(bale_array **result, bale_array *input,
                               const bale_ndimage_white_tophat_options *options, bale_error *error);

/* The closing minus the input. In Python, `ndimage.black_tophat(input, size=None,
 * footprint=None, structure=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_black_tophat(bale_array **result,
                                                               bale_array *input,
                                                               bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_black_tophat_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_black_tophat_with(bale_array **result, bale_array *input,
                               const bale_ndimage_black_tophat_options *options, bale_error *error);

/* The dilation minus the erosion. In Python, `ndimage.morphological_gradient(input, size=None,
 * footprint=None, structure=None, output=None, mode='reflect', cval=0.0, origin=0, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_morphological_gradient(bale_array **result,
                                                                         bale_array *input,
                                                                         bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_morphological_gradient_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_morphological_gradient_with(
    bale_array **result, bale_array *input,
    const bale_ndimage_morphological_gradient_options *options, bale_error *error);

/* The dilation plus the erosion, minus twice the input. In Python,
 * `ndimage.morphological_laplace(input, size=None, footprint=None, structure=None, output=None,
 * mode='reflect', cval=0.0, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_morphological_laplace(bale_array **result,
                                                                        bale_array *input,
                                                                        bale_error *error);
typedef bale_ndimage_grey_erosion_options bale_ndimage_morphological_laplace_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_morphological_laplace_with(
    bale_array **result, bale_array *input,
    const bale_ndimage_morphological_laplace_options *options, bale_error *error);

/* Numbers the connected regions, and counts them. It reads the input now. In Python,
 * `ndimage.label(input, structure=None, output=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_label(bale_array **labels, bale_array **count,
                                                        bale_array *input, bale_error *error);
typedef struct bale_ndimage_label_options {
    bale_array *structure;    /* None */
    const bale_dtype *output; /* None */
    uint64_t reserved[22];    /* zero */
} bale_ndimage_label_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_label_with(bale_array **labels, bale_array **count, bale_array *input,
                        const bale_ndimage_label_options *options, bale_error *error);

/* Fills what is not connected to the border. It reads the input now. In Python,
 * `ndimage.binary_fill_holes(input, structure=None, output=None, origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_fill_holes(bale_array **result,
                                                                    bale_array *input,
                                                                    bale_error *error);
typedef struct bale_ndimage_binary_fill_holes_options {
    bale_array *structure;    /* None */
    const bale_dtype *output; /* None */
    bale_integers origin;     /* 0 */
    bale_integers axes;       /* None */
    uint64_t reserved[18];    /* zero */
} bale_ndimage_binary_fill_holes_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_fill_holes_with(
    bale_array **result, bale_array *input, const bale_ndimage_binary_fill_holes_options *options,
    bale_error *error);

/* The Euclidean distance from each element to the nearest zero. In Python,
 * `ndimage.distance_transform_edt(input, sampling=None, return_distances=True,
 * return_indices=False, distances=None, indices=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_distance_transform_edt(bale_array **result,
                                                                         bale_array *input,
                                                                         bale_error *error);
typedef struct bale_ndimage_distance_transform_edt_options {
    bale_doubles sampling; /* None */
    uint64_t reserved[22]; /* zero */
} bale_ndimage_distance_transform_edt_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_distance_transform_edt_with(
    bale_array **result, bale_array *input,
    const bale_ndimage_distance_transform_edt_options *options, bale_error *error);

/* The bounding box of each label from 1 on. In Python, `ndimage.find_objects(input,
 * max_label=0)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_find_objects(bale_array **result,
                                                               bale_array *input,
                                                               bale_error *error);
typedef struct bale_ndimage_find_objects_options {
    int64_t max_label;     /* 0 */
    uint64_t reserved[23]; /* zero */
} bale_ndimage_find_objects_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_find_objects_with(bale_array **result, bale_array *input,
                               const bale_ndimage_find_objects_options *options, bale_error *error);

/* The sum of each region in `index`. In Python, `ndimage.sum_labels(input, labels=None,
 * index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_sum_labels(bale_array **result, bale_array *input,
                                                             bale_error *error);
typedef struct bale_ndimage_sum_labels_options {
    bale_array *labels;    /* None */
    bale_array *index;     /* None */
    uint64_t reserved[22]; /* zero */
} bale_ndimage_sum_labels_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_sum_labels_with(bale_array **result, bale_array *input,
                             const bale_ndimage_sum_labels_options *options, bale_error *error);

/* The mean of each region in `index`. In Python, `ndimage.mean(input, labels=None, index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_mean(bale_array **result, bale_array *input,
                                                       bale_error *error);
typedef bale_ndimage_sum_labels_options bale_ndimage_mean_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_mean_with(bale_array **result, bale_array *input,
                       const bale_ndimage_mean_options *options, bale_error *error);

/* The variance of each region in `index`. In Python, `ndimage.variance(input, labels=None,
 * index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_variance(bale_array **result, bale_array *input,
                                                           bale_error *error);
typedef bale_ndimage_sum_labels_options bale_ndimage_variance_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_variance_with(bale_array **result, bale_array *input,
                           const bale_ndimage_variance_options *options, bale_error *error);

/* The standard deviation of each region in `index`. In Python,
 * `ndimage.standard_deviation(input, labels=None, index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_standard_deviation(bale_array **result,
                                                                     bale_array *input,
                                                                     bale_error *error);
typedef bale_ndimage_sum_labels_options bale_ndimage_standard_deviation_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_standard_deviation_with(
    bale_array **result, bale_array *input, const bale_ndimage_standard_deviation_options *options,
    bale_error *error);

/* The least element of each region in `index`. In Python, `ndimage.minimum(input, labels=None,
 * index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_minimum(bale_array **result, bale_array *input,
                                                          bale_error *error);
typedef bale_ndimage_sum_labels_options bale_ndimage_minimum_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_minimum_with(bale_array **result, bale_array *input,
                          const bale_ndimage_minimum_options *options, bale_error *error);

/* The greatest element of each region in `index`. In Python, `ndimage.maximum(input,
 * labels=None, index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_maximum(bale_array **result, bale_array *input,
                                                          bale_error *error);
typedef bale_ndimage_sum_labels_options bale_ndimage_maximum_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_maximum_with(bale_array **result, bale_array *input,
                          const bale_ndimage_maximum_options *options, bale_error *error);

/* The centre of mass of each region in `index`. In Python, `ndimage.center_of_mass(input,
 * labels=None, index=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_center_of_mass(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef bale_ndimage_sum_labels_options bale_ndimage_center_of_mass_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_center_of_mass_with(
    bale_array **result, bale_array *input, const bale_ndimage_center_of_mass_options *options,
    bale_error *error);

/* Scales the image along each axis. It takes order=0 or order=1. In Python, `ndimage.zoom(input,
 * zoom, output=None, order=3, mode='constant', cval=0.0, prefilter=True, *, grid_mode=False)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_zoom(bale_array **result, bale_array *input,
                                                       bale_doubles zoom, bale_error *error);
typedef struct bale_ndimage_zoom_options {
    const bale_dtype *output;    /* None */
    bale_optional_integer order; /* 3 */
    bale_texts mode;             /* 'constant' */
    double cval;                 /* 0.0 */
    bool grid_mode;              /* False */
    uint64_t reserved[17];       /* zero */
} bale_ndimage_zoom_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_zoom_with(bale_array **result, bale_array *input, bale_doubles zoom,
                       const bale_ndimage_zoom_options *options, bale_error *error);

/* Moves the image on its grid. It takes order=0 or order=1. In Python, `ndimage.shift(input,
 * shift, output=None, order=3, mode='constant', cval=0.0, prefilter=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_shift(bale_array **result, bale_array *input,
                                                        bale_doubles shift, bale_error *error);
typedef struct bale_ndimage_shift_options {
    const bale_dtype *output;    /* None */
    bale_optional_integer order; /* 3 */
    bale_texts mode;             /* 'constant' */
    double cval;                 /* 0.0 */
    uint64_t reserved[18];       /* zero */
} bale_ndimage_shift_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_shift_with(bale_array **result, bale_array *input, bale_doubles shift,
                        const bale_ndimage_shift_options *options, bale_error *error);

/* Turns the image in the plane of two axes, by degrees. It takes order=0 or order=1. In Python,
 * `ndimage.rotate(input, angle, axes=(1, 0), reshape=True, output=None, order=3,
 * mode='constant', cval=0.0, prefilter=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_rotate(bale_array **result, bale_array *input,
                                                         double angle, bale_error *error);
typedef struct bale_ndimage_rotate_options {
    bale_integers axes;          /* (1, 0) */
    bale_optional_bool reshape;  /* True */
    const bale_dtype *output;    /* None */
    bale_optional_integer order; /* 3 */
    bale_texts mode;             /* 'constant' */
    double cval;                 /* 0.0 */
    uint64_t reserved[15];       /* zero */
} bale_ndimage_rotate_options;
BALE_API BALE_MUST_CHECK bale_status
bale_ndimage_rotate_with(bale_array **result, bale_array *input, double angle,
                         const bale_ndimage_rotate_options *options, bale_error *error);

/* The input at `matrix @ i + offset` for each index `i`. It takes order=0 or order=1. In Python,
 * `ndimage.affine_transform(input, matrix, offset=0.0, output_shape=None, output=None, order=3,
 * mode='constant', cval=0.0, prefilter=True)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_affine_transform(bale_array **result,
                                                                   bale_array *input,
                                                                   bale_array *matrix,
                                                                   bale_error *error);
typedef struct bale_ndimage_affine_transform_options {
    bale_doubles offset;         /* 0.0 */
    bale_integers output_shape;  /* None */
    const bale_dtype *output;    /* None */
    bale_optional_integer order; /* 3 */
    bale_texts mode;             /* 'constant' */
    double cval;                 /* 0.0 */
    uint64_t reserved[14];       /* zero */
} bale_ndimage_affine_transform_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_affine_transform_with(
    bale_array **result, bale_array *input, bale_array *matrix,
    const bale_ndimage_affine_transform_options *options, bale_error *error);

/* The 3 x 3 x ... neighbours that differ along at most `connectivity` axes. In Python,
 * `ndimage.generate_binary_structure(rank, connectivity)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_generate_binary_structure(bale_array **result,
                                                                            bale_context *context,
                                                                            int64_t rank,
                                                                            int64_t connectivity,
                                                                            bale_error *error);

/* Where all of the structure meets true elements. In Python, `ndimage.binary_erosion(input,
 * structure=None, iterations=1, mask=None, output=None, border_value=0, origin=0,
 * brute_force=False, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_erosion(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef struct bale_ndimage_binary_erosion_options {
    bale_array *structure;            /* None */
    bale_optional_integer iterations; /* 1 */
    bale_array *mask;                 /* None */
    const bale_dtype *output;         /* None */
    int64_t border_value;             /* 0 */
    bale_integers origin;             /* 0 */
    bale_integers axes;               /* None */
    uint64_t reserved[14];            /* zero */
} bale_ndimage_binary_erosion_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_erosion_with(
    bale_array **result, bale_array *input, const bale_ndimage_binary_erosion_options *options,
    bale_error *error);

/* The structure, put at each true element. In Python, `ndimage.binary_dilation(input,
 * structure=None, iterations=1, mask=None, output=None, border_value=0, origin=0,
 * brute_force=False, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_dilation(bale_array **result,
                                                                  bale_array *input,
                                                                  bale_error *error);
typedef bale_ndimage_binary_erosion_options bale_ndimage_binary_dilation_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_dilation_with(
    bale_array **result, bale_array *input, const bale_ndimage_binary_dilation_options *options,
    bale_error *error);

/* The dilation of the erosion. In Python, `ndimage.binary_opening(input, structure=None,
 * iterations=1, output=None, origin=0, mask=None, border_value=0, brute_force=False, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_opening(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef struct bale_ndimage_binary_opening_options {
    bale_array *structure;            /* None */
    bale_optional_integer iterations; /* 1 */
    const bale_dtype *output;         /* None */
    bale_integers origin;             /* 0 */
    bale_array *mask;                 /* None */
    int64_t border_value;             /* 0 */
    bale_integers axes;               /* None */
    uint64_t reserved[14];            /* zero */
} bale_ndimage_binary_opening_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_opening_with(
    bale_array **result, bale_array *input, const bale_ndimage_binary_opening_options *options,
    bale_error *error);

/* The erosion of the dilation. In Python, `ndimage.binary_closing(input, structure=None,
 * iterations=1, output=None, origin=0, mask=None, border_value=0, brute_force=False, *,
 * axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_closing(bale_array **result,
                                                                 bale_array *input,
                                                                 bale_error *error);
typedef bale_ndimage_binary_opening_options bale_ndimage_binary_closing_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_closing_with(
    bale_array **result, bale_array *input, const bale_ndimage_binary_closing_options *options,
    bale_error *error);

/* Dilations within the mask, until nothing changes. In Python,
 * `ndimage.binary_propagation(input, structure=None, mask=None, output=None, border_value=0,
 * origin=0, *, axes=None)`. */
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_propagation(bale_array **result,
                                                                     bale_array *input,
                                                                     bale_error *error);
typedef struct bale_ndimage_binary_propagation_options {
    bale_array *structure;    /* None */
    bale_array *mask;         /* None */
    const bale_dtype *output; /* None */
    int64_t border_value;     /* 0 */
    bale_integers origin;     /* 0 */
    bale_integers axes;       /* None */
    uint64_t reserved[16];    /* zero */
} bale_ndimage_binary_propagation_options;
BALE_API BALE_MUST_CHECK bale_status bale_ndimage_binary_propagation_with(
    bale_array **result, bale_array *input, const bale_ndimage_binary_propagation_options *options,
    bale_error *error);

BALE_END_DECLS

#endif
