/* `make calls` writes this file from the table of functions. */
#include "api/typed/typed.h"

#include <bale/functions/ndimage.h>

_Static_assert(sizeof(bale_ndimage_correlate_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_correlate_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_correlate_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_correlate_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_correlate_options, cval)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_correlate_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_correlate_options, axes)},
    {.offset = offsetof(bale_ndimage_correlate_options, reserved)}};

bale_status bale_ndimage_correlate(bale_array **result, bale_array *input, bale_array *weights,
                                   bale_error *error) {
    return bale_ndimage_correlate_with(result, input, weights, NULL, error);
}

bale_status bale_ndimage_correlate_with(bale_array **result, bale_array *input, bale_array *weights,
                                        const bale_ndimage_correlate_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {"ndimage.correlate",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input},
                                                 {"weights", BALE_TYPED_ARRAY, &weights}},
                                  .fields = ndimage_correlate_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_convolve(bale_array **result, bale_array *input, bale_array *weights,
                                  bale_error *error) {
    return bale_ndimage_convolve_with(result, input, weights, NULL, error);
}

bale_status bale_ndimage_convolve_with(bale_array **result, bale_array *input, bale_array *weights,
                                       const bale_ndimage_convolve_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {"ndimage.convolve",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input},
                                                 {"weights", BALE_TYPED_ARRAY, &weights}},
                                  .fields = ndimage_correlate_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_correlate1d_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_correlate1d_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_correlate1d_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_correlate1d_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_correlate1d_options, cval)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_correlate1d_options, origin)},
    {.offset = offsetof(bale_ndimage_correlate1d_options, reserved)}};

bale_status bale_ndimage_correlate1d(bale_array **result, bale_array *input, bale_array *weights,
                                     int axis, bale_error *error) {
    return bale_ndimage_correlate1d_with(result, input, weights, axis, NULL, error);
}

bale_status bale_ndimage_correlate1d_with(bale_array **result, bale_array *input,
                                          bale_array *weights, int axis,
                                          const bale_ndimage_correlate1d_options *options,
                                          bale_error *error) {
    const bale_typed_call call = {"ndimage.correlate1d",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input},
                                                 {"weights", BALE_TYPED_ARRAY, &weights}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = ndimage_correlate1d_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_convolve1d(bale_array **result, bale_array *input, bale_array *weights,
                                    int axis, bale_error *error) {
    return bale_ndimage_convolve1d_with(result, input, weights, axis, NULL, error);
}

bale_status bale_ndimage_convolve1d_with(bale_array **result, bale_array *input,
                                         bale_array *weights, int axis,
                                         const bale_ndimage_convolve1d_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"ndimage.convolve1d",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input},
                                                 {"weights", BALE_TYPED_ARRAY, &weights}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = ndimage_correlate1d_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_gaussian_filter_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_gaussian_filter_fields[] = {
    {"order", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_gaussian_filter_options, order)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_gaussian_filter_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_gaussian_filter_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_gaussian_filter_options, cval)},
    {"truncate", BALE_TYPED_OPTIONAL_DOUBLE,
     offsetof(bale_ndimage_gaussian_filter_options, truncate)},
    {"radius", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_gaussian_filter_options, radius)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_gaussian_filter_options, axes)},
    {.offset = offsetof(bale_ndimage_gaussian_filter_options, reserved)}};

bale_status bale_ndimage_gaussian_filter(bale_array **result, bale_array *input, bale_doubles sigma,
                                         bale_error *error) {
    return bale_ndimage_gaussian_filter_with(result, input, sigma, NULL, error);
}

bale_status bale_ndimage_gaussian_filter_with(bale_array **result, bale_array *input,
                                              bale_doubles sigma,
                                              const bale_ndimage_gaussian_filter_options *options,
                                              bale_error *error) {
    const bale_typed_call call = {
        "ndimage.gaussian_filter",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"sigma", BALE_TYPED_DOUBLES, &sigma}},
        .fields = ndimage_gaussian_filter_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_gaussian_filter1d_options) == BALE_TYPED_OPTIONS_SIZE,
               "its size");
static const bale_typed_option ndimage_gaussian_filter1d_fields[] = {
    {"order", BALE_TYPED_INTEGER, offsetof(bale_ndimage_gaussian_filter1d_options, order)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_gaussian_filter1d_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_gaussian_filter1d_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_gaussian_filter1d_options, cval)},
    {"truncate", BALE_TYPED_OPTIONAL_DOUBLE,
     offsetof(bale_ndimage_gaussian_filter1d_options, truncate)},
    {"radius", BALE_TYPED_OPTIONAL_INTEGER,
     offsetof(bale_ndimage_gaussian_filter1d_options, radius)},
    {.offset = offsetof(bale_ndimage_gaussian_filter1d_options, reserved)}};

bale_status bale_ndimage_gaussian_filter1d(bale_array **result, bale_array *input, double sigma,
                                           int axis, bale_error *error) {
    return bale_ndimage_gaussian_filter1d_with(result, input, sigma, axis, NULL, error);
}

bale_status
bale_ndimage_gaussian_filter1d_with(bale_array **result, bale_array *input, double sigma, int axis,
                                    const bale_ndimage_gaussian_filter1d_options *options,
                                    bale_error *error) {
    const bale_typed_call call = {
        "ndimage.gaussian_filter1d",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"sigma", BALE_TYPED_DOUBLE, &sigma}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = ndimage_gaussian_filter1d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_uniform_filter_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_uniform_filter_fields[] = {
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_uniform_filter_options, size)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_uniform_filter_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_uniform_filter_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_uniform_filter_options, cval)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_uniform_filter_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_uniform_filter_options, axes)},
    {.offset = offsetof(bale_ndimage_uniform_filter_options, reserved)}};

bale_status bale_ndimage_uniform_filter(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_uniform_filter_with(result, input, NULL, error);
}

bale_status bale_ndimage_uniform_filter_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_uniform_filter_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.uniform_filter",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_uniform_filter_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_uniform_filter1d(bale_array **result, bale_array *input, int64_t size,
                                          int axis, bale_error *error) {
    return bale_ndimage_uniform_filter1d_with(result, input, size, axis, NULL, error);
}

bale_status bale_ndimage_uniform_filter1d_with(bale_array **result, bale_array *input, int64_t size,
                                               int axis,
                                               const bale_ndimage_uniform_filter1d_options *options,
                                               bale_error *error) {
    const bale_typed_call call = {
        "ndimage.uniform_filter1d",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"size", BALE_TYPED_INTEGER, &size}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = ndimage_correlate1d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_sobel_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_sobel_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_sobel_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_sobel_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_sobel_options, cval)},
    {.offset = offsetof(bale_ndimage_sobel_options, reserved)}};

bale_status bale_ndimage_sobel(bale_array **result, bale_array *input, int axis,
                               bale_error *error) {
    return bale_ndimage_sobel_with(result, input, axis, NULL, error);
}

bale_status bale_ndimage_sobel_with(bale_array **result, bale_array *input, int axis,
                                    const bale_ndimage_sobel_options *options, bale_error *error) {
    const bale_typed_call call = {"ndimage.sobel",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = ndimage_sobel_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_prewitt(bale_array **result, bale_array *input, int axis,
                                 bale_error *error) {
    return bale_ndimage_prewitt_with(result, input, axis, NULL, error);
}

bale_status bale_ndimage_prewitt_with(bale_array **result, bale_array *input, int axis,
                                      const bale_ndimage_prewitt_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"ndimage.prewitt",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .axis = {"axis", BALE_TYPED_AXIS, &axis},
                                  .fields = ndimage_sobel_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_laplace_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_laplace_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_laplace_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_laplace_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_laplace_options, cval)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_laplace_options, axes)},
    {.offset = offsetof(bale_ndimage_laplace_options, reserved)}};

bale_status bale_ndimage_laplace(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_laplace_with(result, input, NULL, error);
}

bale_status bale_ndimage_laplace_with(bale_array **result, bale_array *input,
                                      const bale_ndimage_laplace_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"ndimage.laplace",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_laplace_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_gaussian_laplace_options) == BALE_TYPED_OPTIONS_SIZE,
               "its size");
static const bale_typed_option ndimage_gaussian_laplace_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_gaussian_laplace_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_gaussian_laplace_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_gaussian_laplace_options, cval)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_gaussian_laplace_options, axes)},
    {"truncate", BALE_TYPED_OPTIONAL_DOUBLE,
     offsetof(bale_ndimage_gaussian_laplace_options, truncate)},
    {"radius", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_gaussian_laplace_options, radius)},
    {.offset = offsetof(bale_ndimage_gaussian_laplace_options, reserved)}};

bale_status bale_ndimage_gaussian_laplace(bale_array **result, bale_array *input,
                                          bale_doubles sigma, bale_error *error) {
    return bale_ndimage_gaussian_laplace_with(result, input, sigma, NULL, error);
}

bale_status bale_ndimage_gaussian_laplace_with(bale_array **result, bale_array *input,
                                               bale_doubles sigma,
                                               const bale_ndimage_gaussian_laplace_options *options,
                                               bale_error *error) {
    const bale_typed_call call = {
        "ndimage.gaussian_laplace",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"sigma", BALE_TYPED_DOUBLES, &sigma}},
        .fields = ndimage_gaussian_laplace_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_gaussian_gradient_magnitude(bale_array **result, bale_array *input,
                                                     bale_doubles sigma, bale_error *error) {
    return bale_ndimage_gaussian_gradient_magnitude_with(result, input, sigma, NULL, error);
}

bale_status bale_ndimage_gaussian_gradient_magnitude_with(
    bale_array **result, bale_array *input, bale_doubles sigma,
    const bale_ndimage_gaussian_gradient_magnitude_options *options, bale_error *error) {
    const bale_typed_call call = {
        "ndimage.gaussian_gradient_magnitude",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"sigma", BALE_TYPED_DOUBLES, &sigma}},
        .fields = ndimage_gaussian_laplace_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_minimum_filter_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_minimum_filter_fields[] = {
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_minimum_filter_options, size)},
    {"footprint", BALE_TYPED_ARRAY, offsetof(bale_ndimage_minimum_filter_options, footprint)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_minimum_filter_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_minimum_filter_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_minimum_filter_options, cval)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_minimum_filter_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_minimum_filter_options, axes)},
    {.offset = offsetof(bale_ndimage_minimum_filter_options, reserved)}};

bale_status bale_ndimage_minimum_filter(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_minimum_filter_with(result, input, NULL, error);
}

bale_status bale_ndimage_minimum_filter_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_minimum_filter_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.minimum_filter",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_minimum_filter_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_maximum_filter(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_maximum_filter_with(result, input, NULL, error);
}

bale_status bale_ndimage_maximum_filter_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_maximum_filter_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.maximum_filter",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_minimum_filter_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_minimum_filter1d(bale_array **result, bale_array *input, int64_t size,
                                          int axis, bale_error *error) {
    return bale_ndimage_minimum_filter1d_with(result, input, size, axis, NULL, error);
}

bale_status bale_ndimage_minimum_filter1d_with(bale_array **result, bale_array *input, int64_t size,
                                               int axis,
                                               const bale_ndimage_minimum_filter1d_options *options,
                                               bale_error *error) {
    const bale_typed_call call = {
        "ndimage.minimum_filter1d",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"size", BALE_TYPED_INTEGER, &size}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = ndimage_correlate1d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_maximum_filter1d(bale_array **result, bale_array *input, int64_t size,
                                          int axis, bale_error *error) {
    return bale_ndimage_maximum_filter1d_with(result, input, size, axis, NULL, error);
}

bale_status bale_ndimage_maximum_filter1d_with(bale_array **result, bale_array *input, int64_t size,
                                               int axis,
                                               const bale_ndimage_maximum_filter1d_options *options,
                                               bale_error *error) {
    const bale_typed_call call = {
        "ndimage.maximum_filter1d",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"size", BALE_TYPED_INTEGER, &size}},
        .axis = {"axis", BALE_TYPED_AXIS, &axis},
        .fields = ndimage_correlate1d_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_median_filter(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_median_filter_with(result, input, NULL, error);
}

bale_status bale_ndimage_median_filter_with(bale_array **result, bale_array *input,
                                            const bale_ndimage_median_filter_options *options,
                                            bale_error *error) {
    const bale_typed_call call = {"ndimage.median_filter",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_minimum_filter_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_percentile_filter(bale_array **result, bale_array *input,
                                           double percentile, bale_error *error) {
    return bale_ndimage_percentile_filter_with(result, input, percentile, NULL, error);
}

bale_status
bale_ndimage_percentile_filter_with(bale_array **result, bale_array *input, double percentile,
                                    const bale_ndimage_percentile_filter_options *options,
                                    bale_error *error) {
    const bale_typed_call call = {"ndimage.percentile_filter",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input},
                                                 {"percentile", BALE_TYPED_DOUBLE, &percentile}},
                                  .fields = ndimage_minimum_filter_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_rank_filter(bale_array **result, bale_array *input, int64_t rank,
                                     bale_error *error) {
    return bale_ndimage_rank_filter_with(result, input, rank, NULL, error);
}

bale_status bale_ndimage_rank_filter_with(bale_array **result, bale_array *input, int64_t rank,
                                          const bale_ndimage_rank_filter_options *options,
                                          bale_error *error) {
    const bale_typed_call call = {
        "ndimage.rank_filter",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"rank", BALE_TYPED_INTEGER, &rank}},
        .fields = ndimage_minimum_filter_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_grey_erosion_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_grey_erosion_fields[] = {
    {"size", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_grey_erosion_options, size)},
    {"footprint", BALE_TYPED_ARRAY, offsetof(bale_ndimage_grey_erosion_options, footprint)},
    {"structure", BALE_TYPED_ARRAY, offsetof(bale_ndimage_grey_erosion_options, structure)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_grey_erosion_options, output)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_grey_erosion_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_grey_erosion_options, cval)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_grey_erosion_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_grey_erosion_options, axes)},
    {.offset = offsetof(bale_ndimage_grey_erosion_options, reserved)}};

bale_status bale_ndimage_grey_erosion(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_grey_erosion_with(result, input, NULL, error);
}

bale_status bale_ndimage_grey_erosion_with(bale_array **result, bale_array *input,
                                           const bale_ndimage_grey_erosion_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {"ndimage.grey_erosion",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_grey_dilation(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_grey_dilation_with(result, input, NULL, error);
}

bale_status bale_ndimage_grey_dilation_with(bale_array **result, bale_array *input,
                                            const bale_ndimage_grey_dilation_options *options,
                                            bale_error *error) {
    const bale_typed_call call = {"ndimage.grey_dilation",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_grey_opening(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_grey_opening_with(result, input, NULL, error);
}

bale_status bale_ndimage_grey_opening_with(bale_array **result, bale_array *input,
                                           const bale_ndimage_grey_opening_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {"ndimage.grey_opening",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_grey_closing(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_grey_closing_with(result, input, NULL, error);
}

bale_status bale_ndimage_grey_closing_with(bale_array **result, bale_array *input,
                                           const bale_ndimage_grey_closing_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {"ndimage.grey_closing",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_white_tophat(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_white_tophat_with(result, input, NULL, error);
}

bale_status bale_ndimage_white_tophat_with(bale_array **result, bale_array *input,
                                           const bale_ndimage_white_tophat_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {"ndimage.white_tophat",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_black_tophat(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_black_tophat_with(result, input, NULL, error);
}

bale_status bale_ndimage_black_tophat_with(bale_array **result, bale_array *input,
                                           const bale_ndimage_black_tophat_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {"ndimage.black_tophat",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_morphological_gradient(bale_array **result, bale_array *input,
                                                bale_error *error) {
    return bale_ndimage_morphological_gradient_with(result, input, NULL, error);
}

bale_status
bale_ndimage_morphological_gradient_with(bale_array **result, bale_array *input,
                                         const bale_ndimage_morphological_gradient_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"ndimage.morphological_gradient",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_morphological_laplace(bale_array **result, bale_array *input,
                                               bale_error *error) {
    return bale_ndimage_morphological_laplace_with(result, input, NULL, error);
}

bale_status
bale_ndimage_morphological_laplace_with(bale_array **result, bale_array *input,
                                        const bale_ndimage_morphological_laplace_options *options,
                                        bale_error *error) {
    const bale_typed_call call = {"ndimage.morphological_laplace",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_grey_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_label_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_label_fields[] = {
    {"structure", BALE_TYPED_ARRAY, offsetof(bale_ndimage_label_options, structure)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_label_options, output)},
    {.offset = offsetof(bale_ndimage_label_options, reserved)}};

bale_status bale_ndimage_label(bale_array **labels, bale_array **count, bale_array *input,
                               bale_error *error) {
    return bale_ndimage_label_with(labels, count, input, NULL, error);
}

bale_status bale_ndimage_label_with(bale_array **labels, bale_array **count, bale_array *input,
                                    const bale_ndimage_label_options *options, bale_error *error) {
    const bale_typed_call call = {"ndimage.label",
                                  2,
                                  {labels, count},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_label_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_binary_fill_holes_options) == BALE_TYPED_OPTIONS_SIZE,
               "its size");
static const bale_typed_option ndimage_binary_fill_holes_fields[] = {
    {"structure", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_fill_holes_options, structure)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_binary_fill_holes_options, output)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_fill_holes_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_fill_holes_options, axes)},
    {.offset = offsetof(bale_ndimage_binary_fill_holes_options, reserved)}};

bale_status bale_ndimage_binary_fill_holes(bale_array **result, bale_array *input,
                                           bale_error *error) {
    return bale_ndimage_binary_fill_holes_with(result, input, NULL, error);
}

bale_status
bale_ndimage_binary_fill_holes_with(bale_array **result, bale_array *input,
                                    const bale_ndimage_binary_fill_holes_options *options,
                                    bale_error *error) {
    const bale_typed_call call = {"ndimage.binary_fill_holes",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_binary_fill_holes_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_distance_transform_edt_options) == BALE_TYPED_OPTIONS_SIZE,
               "its size");
static const bale_typed_option ndimage_distance_transform_edt_fields[] = {
    {"sampling", BALE_TYPED_DOUBLES,
     offsetof(bale_ndimage_distance_transform_edt_options, sampling)},
    {.offset = offsetof(bale_ndimage_distance_transform_edt_options, reserved)}};

bale_status bale_ndimage_distance_transform_edt(bale_array **result, bale_array *input,
                                                bale_error *error) {
    return bale_ndimage_distance_transform_edt_with(result, input, NULL, error);
}

bale_status
bale_ndimage_distance_transform_edt_with(bale_array **result, bale_array *input,
                                         const bale_ndimage_distance_transform_edt_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"ndimage.distance_transform_edt",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_distance_transform_edt_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_find_objects_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_find_objects_fields[] = {
    {"max_label", BALE_TYPED_INTEGER, offsetof(bale_ndimage_find_objects_options, max_label)},
    {.offset = offsetof(bale_ndimage_find_objects_options, reserved)}};

bale_status bale_ndimage_find_objects(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_find_objects_with(result, input, NULL, error);
}

bale_status bale_ndimage_find_objects_with(bale_array **result, bale_array *input,
                                           const bale_ndimage_find_objects_options *options,
                                           bale_error *error) {
    const bale_typed_call call = {"ndimage.find_objects",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_find_objects_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_sum_labels_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_sum_labels_fields[] = {
    {"labels", BALE_TYPED_ARRAY, offsetof(bale_ndimage_sum_labels_options, labels)},
    {"index", BALE_TYPED_ARRAY, offsetof(bale_ndimage_sum_labels_options, index)},
    {.offset = offsetof(bale_ndimage_sum_labels_options, reserved)}};

bale_status bale_ndimage_sum_labels(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_sum_labels_with(result, input, NULL, error);
}

bale_status bale_ndimage_sum_labels_with(bale_array **result, bale_array *input,
                                         const bale_ndimage_sum_labels_options *options,
                                         bale_error *error) {
    const bale_typed_call call = {"ndimage.sum_labels",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_mean(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_mean_with(result, input, NULL, error);
}

bale_status bale_ndimage_mean_with(bale_array **result, bale_array *input,
                                   const bale_ndimage_mean_options *options, bale_error *error) {
    const bale_typed_call call = {"ndimage.mean",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_variance(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_variance_with(result, input, NULL, error);
}

bale_status bale_ndimage_variance_with(bale_array **result, bale_array *input,
                                       const bale_ndimage_variance_options *options,
                                       bale_error *error) {
    const bale_typed_call call = {"ndimage.variance",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_standard_deviation(bale_array **result, bale_array *input,
                                            bale_error *error) {
    return bale_ndimage_standard_deviation_with(result, input, NULL, error);
}

bale_status
bale_ndimage_standard_deviation_with(bale_array **result, bale_array *input,
                                     const bale_ndimage_standard_deviation_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {"ndimage.standard_deviation",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_minimum(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_minimum_with(result, input, NULL, error);
}

bale_status bale_ndimage_minimum_with(bale_array **result, bale_array *input,
                                      const bale_ndimage_minimum_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"ndimage.minimum",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_maximum(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_maximum_with(result, input, NULL, error);
}

bale_status bale_ndimage_maximum_with(bale_array **result, bale_array *input,
                                      const bale_ndimage_maximum_options *options,
                                      bale_error *error) {
    const bale_typed_call call = {"ndimage.maximum",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_center_of_mass(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_center_of_mass_with(result, input, NULL, error);
}

bale_status bale_ndimage_center_of_mass_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_center_of_mass_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.center_of_mass",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_sum_labels_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_zoom_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_zoom_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_zoom_options, output)},
    {"order", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_ndimage_zoom_options, order)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_zoom_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_zoom_options, cval)},
    {"grid_mode", BALE_TYPED_BOOL, offsetof(bale_ndimage_zoom_options, grid_mode)},
    {.offset = offsetof(bale_ndimage_zoom_options, reserved)}};

bale_status bale_ndimage_zoom(bale_array **result, bale_array *input, bale_doubles zoom,
                              bale_error *error) {
    return bale_ndimage_zoom_with(result, input, zoom, NULL, error);
}

bale_status bale_ndimage_zoom_with(bale_array **result, bale_array *input, bale_doubles zoom,
                                   const bale_ndimage_zoom_options *options, bale_error *error) {
    const bale_typed_call call = {
        "ndimage.zoom",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"zoom", BALE_TYPED_DOUBLES, &zoom}},
        .fields = ndimage_zoom_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_shift_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_shift_fields[] = {
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_shift_options, output)},
    {"order", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_ndimage_shift_options, order)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_shift_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_shift_options, cval)},
    {.offset = offsetof(bale_ndimage_shift_options, reserved)}};

bale_status bale_ndimage_shift(bale_array **result, bale_array *input, bale_doubles shift,
                               bale_error *error) {
    return bale_ndimage_shift_with(result, input, shift, NULL, error);
}

bale_status bale_ndimage_shift_with(bale_array **result, bale_array *input, bale_doubles shift,
                                    const bale_ndimage_shift_options *options, bale_error *error) {
    const bale_typed_call call = {
        "ndimage.shift",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"shift", BALE_TYPED_DOUBLES, &shift}},
        .fields = ndimage_shift_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_rotate_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_rotate_fields[] = {
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_rotate_options, axes)},
    {"reshape", BALE_TYPED_OPTIONAL_BOOL, offsetof(bale_ndimage_rotate_options, reshape)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_rotate_options, output)},
    {"order", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_ndimage_rotate_options, order)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_rotate_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_rotate_options, cval)},
    {.offset = offsetof(bale_ndimage_rotate_options, reserved)}};

bale_status bale_ndimage_rotate(bale_array **result, bale_array *input, double angle,
                                bale_error *error) {
    return bale_ndimage_rotate_with(result, input, angle, NULL, error);
}

bale_status bale_ndimage_rotate_with(bale_array **result, bale_array *input, double angle,
                                     const bale_ndimage_rotate_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {
        "ndimage.rotate",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"angle", BALE_TYPED_DOUBLE, &angle}},
        .fields = ndimage_rotate_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_affine_transform_options) == BALE_TYPED_OPTIONS_SIZE,
               "its size");
static const bale_typed_option ndimage_affine_transform_fields[] = {
    {"offset", BALE_TYPED_DOUBLES, offsetof(bale_ndimage_affine_transform_options, offset)},
    {"output_shape", BALE_TYPED_INTEGERS,
     offsetof(bale_ndimage_affine_transform_options, output_shape)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_affine_transform_options, output)},
    {"order", BALE_TYPED_OPTIONAL_INTEGER, offsetof(bale_ndimage_affine_transform_options, order)},
    {"mode", BALE_TYPED_TEXTS, offsetof(bale_ndimage_affine_transform_options, mode)},
    {"cval", BALE_TYPED_DOUBLE, offsetof(bale_ndimage_affine_transform_options, cval)},
    {.offset = offsetof(bale_ndimage_affine_transform_options, reserved)}};

bale_status bale_ndimage_affine_transform(bale_array **result, bale_array *input,
                                          bale_array *matrix, bale_error *error) {
    return bale_ndimage_affine_transform_with(result, input, matrix, NULL, error);
}

bale_status bale_ndimage_affine_transform_with(bale_array **result, bale_array *input,
                                               bale_array *matrix,
                                               const bale_ndimage_affine_transform_options *options,
                                               bale_error *error) {
    const bale_typed_call call = {
        "ndimage.affine_transform",
        1,
        {result},
        .parameters = {{"input", BALE_TYPED_ARRAY, &input}, {"matrix", BALE_TYPED_ARRAY, &matrix}},
        .fields = ndimage_affine_transform_fields,
        .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_generate_binary_structure(bale_array **result, bale_context *context,
                                                   int64_t rank, int64_t connectivity,
                                                   bale_error *error) {
    const bale_typed_call call = {
        "ndimage.generate_binary_structure",
        1,
        {result},
        .context = context,
        .parameters = {{"rank", BALE_TYPED_INTEGER, &rank},
                       {"connectivity", BALE_TYPED_INTEGER, &connectivity}}};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_binary_erosion_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_binary_erosion_fields[] = {
    {"structure", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_erosion_options, structure)},
    {"iterations", BALE_TYPED_OPTIONAL_INTEGER,
     offsetof(bale_ndimage_binary_erosion_options, iterations)},
    {"mask", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_erosion_options, mask)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_binary_erosion_options, output)},
    {"border_value", BALE_TYPED_INTEGER,
     offsetof(bale_ndimage_binary_erosion_options, border_value)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_erosion_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_erosion_options, axes)},
    {.offset = offsetof(bale_ndimage_binary_erosion_options, reserved)}};

bale_status bale_ndimage_binary_erosion(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_binary_erosion_with(result, input, NULL, error);
}

bale_status bale_ndimage_binary_erosion_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_binary_erosion_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.binary_erosion",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_binary_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_binary_dilation(bale_array **result, bale_array *input,
                                         bale_error *error) {
    return bale_ndimage_binary_dilation_with(result, input, NULL, error);
}

bale_status bale_ndimage_binary_dilation_with(bale_array **result, bale_array *input,
                                              const bale_ndimage_binary_dilation_options *options,
                                              bale_error *error) {
    const bale_typed_call call = {"ndimage.binary_dilation",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_binary_erosion_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_binary_opening_options) == BALE_TYPED_OPTIONS_SIZE, "its size");
static const bale_typed_option ndimage_binary_opening_fields[] = {
    {"structure", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_opening_options, structure)},
    {"iterations", BALE_TYPED_OPTIONAL_INTEGER,
     offsetof(bale_ndimage_binary_opening_options, iterations)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_binary_opening_options, output)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_opening_options, origin)},
    {"mask", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_opening_options, mask)},
    {"border_value", BALE_TYPED_INTEGER,
     offsetof(bale_ndimage_binary_opening_options, border_value)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_opening_options, axes)},
    {.offset = offsetof(bale_ndimage_binary_opening_options, reserved)}};

bale_status bale_ndimage_binary_opening(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_binary_opening_with(result, input, NULL, error);
}

bale_status bale_ndimage_binary_opening_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_binary_opening_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.binary_opening",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_binary_opening_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

bale_status bale_ndimage_binary_closing(bale_array **result, bale_array *input, bale_error *error) {
    return bale_ndimage_binary_closing_with(result, input, NULL, error);
}

bale_status bale_ndimage_binary_closing_with(bale_array **result, bale_array *input,
                                             const bale_ndimage_binary_closing_options *options,
                                             bale_error *error) {
    const bale_typed_call call = {"ndimage.binary_closing",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_binary_opening_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}

_Static_assert(sizeof(bale_ndimage_binary_propagation_options) == BALE_TYPED_OPTIONS_SIZE,
               "its size");
static const bale_typed_option ndimage_binary_propagation_fields[] = {
    {"structure", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_propagation_options, structure)},
    {"mask", BALE_TYPED_ARRAY, offsetof(bale_ndimage_binary_propagation_options, mask)},
    {"output", BALE_TYPED_DTYPE, offsetof(bale_ndimage_binary_propagation_options, output)},
    {"border_value", BALE_TYPED_INTEGER,
     offsetof(bale_ndimage_binary_propagation_options, border_value)},
    {"origin", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_propagation_options, origin)},
    {"axes", BALE_TYPED_INTEGERS, offsetof(bale_ndimage_binary_propagation_options, axes)},
    {.offset = offsetof(bale_ndimage_binary_propagation_options, reserved)}};

bale_status bale_ndimage_binary_propagation(bale_array **result, bale_array *input,
                                            bale_error *error) {
    return bale_ndimage_binary_propagation_with(result, input, NULL, error);
}

bale_status
bale_ndimage_binary_propagation_with(bale_array **result, bale_array *input,
                                     const bale_ndimage_binary_propagation_options *options,
                                     bale_error *error) {
    const bale_typed_call call = {"ndimage.binary_propagation",
                                  1,
                                  {result},
                                  .parameters = {{"input", BALE_TYPED_ARRAY, &input}},
                                  .fields = ndimage_binary_propagation_fields,
                                  .options = options};
    return bale_call_typed(&call, error);
}
