/* The linear filters of `ndimage`. */
#include "api/call/image.h"

#include "base/number.h"
#include "graph/convert.h"

#include <float.h>
#include <math.h>

/* What a row's variant may have. */
enum { ONE_AXIS = 1, CONVOLVES = 2, PREWITT = 4, GAUSSIAN = 8, MAGNITUDE = 16 };

static bale_image_call get_image(bale_invocation *call) {
    return bale_get_image(call, call->entry->variant & ONE_AXIS, true);
}

static bale_array *with_real_weights(const bale_image_call *image, bale_array *weights,
                                     const bale_dtype *dtype) {
    const int variant = image->call->entry->variant;
    const bale_stencil stencil = bale_get_stencil(image, weights, "weights", variant & CONVOLVES);
    bale_window_filter filter =
        bale_stencil_filter(image->in, &stencil, DBL_EPSILON, stencil.values);
    if (variant & ONE_AXIS && stencil.values)
        bale_filter_set_line(image->in, &filter, stencil.values, stencil.size);
    return bale_image_filtered(image, image->input, &filter, 1, dtype);
}

/* A correlation takes the conjugate of its weights. */
static bale_array *correlate(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_image_call image = get_image(call);
    bale_array *weights = bale_get_array(call, "weights");
    if (weights->dtype->kind != 'c' || !bale_build_ok(in))
        return with_real_weights(&image, weights, image.output);
    if (!(call->entry->variant & CONVOLVES))
        weights = BALE_UNARY(in, conjugate, weights);
    const bale_dtype *dtype = bale_promote(image.output, BALE_COMPLEX64);
    bale_array *parts[2][2];
    for (int i = 0; i < 2; i++) {
        bale_array *both = with_real_weights(&image, bale_build_component(in, weights, i), dtype);
        parts[i][0] = bale_build_component(in, both, 0);
        parts[i][1] = bale_build_component(in, both, 1);
    }
    return bale_build_complex(in, BALE_BINARY(in, subtract, parts[0][0], parts[1][1]),
                              BALE_BINARY(in, add, parts[1][0], parts[0][1]));
}

/* Of an odd number of weights, around the middle one. */
static bale_window_filter centred(bale_builder *in, int axis, bale_boundary boundary,
                                  const double *weights, int64_t radius) {
    bale_window_filter filter = {BALE_WINDOW_SUM};
    filter.halo[axis] = (bale_halo){radius, radius, boundary};
    if (weights)
        bale_filter_set_line(in, &filter, weights, 2 * radius + 1);
    return filter;
}

/* Adds the Gaussian for the image's axis `index`, unless its sigma is zero. */
static void add_gaussian(bale_window_filter *filters, int *count, const bale_image_call *image,
                         int index, int64_t order, bale_boundary boundary) {
    enum { HIGHEST_ORDER = 1000 };
    bale_builder *in = image->in;
    const double sigma = bale_image_real(image, "sigma", index),
                 truncate = bale_number_value(bale_get_number(image->call, "truncate"));
    const bale_argument given = bale_image_item(image, "radius", index);
    if (!isfinite(sigma) || sigma < 0 || !isfinite(truncate))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "`sigma` and `truncate` must be finite and not negative, not %g and %g", sigma,
                    truncate);
    if (!bale_build_ok(in) || sigma <= 1e-15)
        return;
    const int64_t radius = given.type != BALE_ARGUMENT_NONE
                               ? bale_as_integer(in, &given)
                               : (int64_t)fmax(fmin(truncate * sigma + 0.5, 0x1p60), -1);
    if (radius < 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the radius must not be negative");
    if (order < 0 || order > HIGHEST_ORDER)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`order` must be from 0 to %d, not %lld", HIGHEST_ORDER,
                    (long long)order);
    if (bale_image_allows(image, bale_size_add(bale_size_mul(2, radius), 1)))
        filters[(*count)++] = centred(in, image->axes[index], boundary,
                                      bale_gaussian_weights(in, sigma, order, radius), radius);
}

static bale_array *gaussian(bale_invocation *call) {
    const bale_image_call image = get_image(call);
    bale_window_filter filters[BALE_MAX_DIMS];
    int count = 0;
    for (int i = 0; i < image.count; i++)
        add_gaussian(filters, &count, &image, i, bale_image_integer(&image, "order", i),
                     bale_image_boundary(&image, i));
    return bale_image_filtered(&image, image.input, filters, count, image.output);
}

static bale_array *uniform(bale_invocation *call) {
    const bale_image_call image = get_image(call);
    bale_window_filter filters[BALE_MAX_DIMS];
    int count = 0;
    for (int i = 0; i < image.count; i++) {
        const int64_t size = bale_image_integer(&image, "size", i);
        if (size <= 1 && !(call->entry->variant & ONE_AXIS))
            continue;
        filters[count] = (bale_window_filter){BALE_WINDOW_MEAN};
        filters[count++].halo[image.axes[i]] = bale_image_halo(&image, i, size);
    }
    return bale_image_filtered(&image, image.input, filters, count, image.output);
}

/* A difference along one axis, smoothed along the others. */
static bale_array *edges(bale_invocation *call) {
    const bale_image_call image = get_image(call);
    const int axis = bale_get_axis(call, "axis", image.count);
    const double difference[] = {-1, 0, 1},
                 smooth[] = {1, call->entry->variant & PREWITT ? 1 : 2, 1};
    bale_window_filter filters[BALE_MAX_DIMS];
    for (int i = 0; i < image.count; i++) {
        const int own = i == 0 ? axis : i - (i <= axis);
        filters[i] =
            centred(call->in, own, bale_image_boundary(&image, own), i ? smooth : difference, 1);
    }
    return bale_image_filtered(&image, image.input, filters, image.count, image.output);
}

/* The derivative along the image's axis `index`. As in SciPy, that axis's mode holds for all that
 * it smooths, and a gradient smooths all axes. */
static bale_array *derivative(const bale_image_call *image, int index) {
    const int variant = image->call->entry->variant, axis = image->axes[index];
    const bale_boundary boundary = bale_image_boundary(image, index);
    bale_image_call smoothed = *image;
    if (variant & MAGNITUDE || image->count == image->input->shape.ndim)
        for (smoothed.count = 0; smoothed.count < image->input->shape.ndim; smoothed.count++)
            smoothed.axes[smoothed.count] = smoothed.count;
    bale_window_filter filters[BALE_MAX_DIMS];
    int count = 0;
    if (!(variant & GAUSSIAN))
        filters[count++] = centred(image->in, axis, boundary, (const double[]){1, -2, 1}, 1);
    for (int own = 0; variant & GAUSSIAN && own < image->input->shape.ndim; own++) {
        const int order = own != axis ? 0 : variant & MAGNITUDE ? 1 : 2;
        for (int i = 0; i < smoothed.count; i++)
            if (smoothed.axes[i] == own)
                add_gaussian(filters, &count, &smoothed, i, order, boundary);
    }
    return bale_image_filtered(image, image->input, filters, count, image->output);
}

static bale_array *sum_of_derivatives(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_image_call image = get_image(call);
    const bool magnitude = call->entry->variant & MAGNITUDE;
    bale_array *total = bale_build_cast(in, image.input, image.output);
    for (int i = 0; i < image.count; i++) {
        bale_array *term = derivative(&image, i);
        term = magnitude ? BALE_BINARY(in, multiply, term, term) : term;
        total = i ? BALE_BINARY(in, add, total, term) : term;
    }
    return magnitude && image.count ? bale_build_cast(in, BALE_UNARY(in, sqrt, total), total->dtype)
                                    : total;
}

#define ROW BALE_IMAGE_ROW
#define BORDER "output=None, mode='reflect', cval=0.0"
#define WEIGHTS "input, weights, " BORDER ", origin=0, *, axes=None"
#define LINE "axis=-1, " BORDER ", origin=0"
#define DERIVATIVES "input, sigma, " BORDER ", *, axes=None, truncate=4.0, radius=None"

const bale_entry bale_filter_entries[] = {
    ROW("correlate", WEIGHTS, "The sum of each window times the weights.", correlate, 0),
    ROW("convolve", WEIGHTS, "The sum of each window times the flipped weights.", correlate,
        CONVOLVES),
    ROW("correlate1d", "input, weights, " LINE, "`correlate` along one axis.", correlate, ONE_AXIS),
    ROW("convolve1d", "input, weights, " LINE, "`convolve` along one axis.", correlate,
        ONE_AXIS | CONVOLVES),
    ROW("gaussian_filter",
        "input, sigma, order=0, " BORDER ", truncate=4.0, *, radius=None, axes=None",
        "The convolution with a Gaussian, or with its derivative of `order`.", gaussian, 0),
    ROW("gaussian_filter1d",
        "input, sigma, axis=-1, order=0, " BORDER ", truncate=4.0, *, radius=None",
        "`gaussian_filter` along one axis.", gaussian, ONE_AXIS),
    ROW("uniform_filter", "input, size=3, " BORDER ", origin=0, *, axes=None",
        "The mean of each window.", uniform, 0),
    ROW("uniform_filter1d", "input, size, " LINE, "`uniform_filter` along one axis.", uniform,
        ONE_AXIS),
    ROW("sobel", "input, axis=-1, " BORDER,
        "The difference along an axis, smoothed by 1, 2, 1 along the others.", edges, 0),
    ROW("prewitt", "input, axis=-1, " BORDER,
        "The difference along an axis, smoothed by 1, 1, 1 along the others.", edges, PREWITT),
    ROW("laplace", "input, " BORDER ", *, axes=None", "The sum of the second differences.",
        sum_of_derivatives, 0),
    ROW("gaussian_laplace", DERIVATIVES, "The sum of the second derivatives of a Gaussian filter.",
        sum_of_derivatives, GAUSSIAN),
    ROW("gaussian_gradient_magnitude", DERIVATIVES,
        "The length of the gradient of a Gaussian filter.", sum_of_derivatives,
        GAUSSIAN | MAGNITUDE),
    {{NULL}}};
