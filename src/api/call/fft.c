/* The functions of `fft`. */
#include "ops/fft/fft.h"

#include "api/call/call.h"
#include "base/number.h"
#include "ops/reshape/shapes.h"

#include <math.h>

/* A row's variant is its type and these. */
enum { COMPLEX = BALE_FFT_COMPLEX, FROM_REAL, TO_REAL, TYPE = 3, INVERSE = 4 };

static bale_array *along(bale_invocation *call, bale_array *array, int axis, bale_fft_type type,
                         int64_t length) {
    static const char *const norms[] = {"backward", "ortho", "forward"};
    const bool inverse = call->entry->variant & INVERSE;
    const int norm = bale_is_given(call, "norm") ? bale_get_choice(call, "norm", norms, 3) : 0;
    if (length < 1)
        BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                    "the transform along axis %d needs a positive length, not %lld", axis,
                    (long long)length);
    if (!bale_build_ok(call->in))
        return bale_build_nothing(call->in);
    const double divisors[] = {1, sqrt((double)length), (double)length};
    return bale_build_fft(call->in, array, axis, type, inverse, length,
                          1 / divisors[inverse ? 2 - norm : norm]);
}

static int64_t usual_length(const bale_array *array, int axis, bale_fft_type type) {
    const int64_t length = array->shape.length[axis];
    return type == BALE_FFT_TO_REAL ? bale_size_mul(2, length - 1) : length;
}

static bale_array *one_axis(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    const int axis = bale_get_axis(call, "axis", array->shape.ndim);
    const bale_fft_type type = call->entry->variant & TYPE;
    if (!bale_build_ok(call->in))
        return bale_build_nothing(call->in);
    return along(call, array, axis, type,
                 bale_is_given(call, "n") ? bale_get_integer(call, "n")
                                          : usual_length(array, axis, type));
}

/* The parameter "axes", which may name an axis twice; for None, the last `*count` of them. Null
 * after a failure. */
static int64_t *get_listed_axes(int64_t *count, bale_invocation *call, int ndim) {
    const bool given = bale_is_given(call, "axes");
    int64_t *axes = given ? bale_get_integers(count, call, "axes")
                          : bale_build_memory(call->in, *count, sizeof *axes);
    for (int64_t i = 0; axes && i < *count; i++) {
        int axis = (int)bale_clamp(given ? axes[i] : i - *count, INT32_MIN, INT32_MAX);
        (void)BALE_STEP(call->in, bale_axis_resolve(&axis, ndim, call->in->error));
        axes[i] = axis;
    }
    return bale_build_ok(call->in) ? axes : NULL;
}

/* The last axis that is listed has the real elements. */
static bale_array *several_axes(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *const array = bale_get_array(call, NULL), *result = array;
    const bale_fft_type last_type = call->entry->variant & TYPE;
    int64_t sized = array->shape.ndim;
    const int64_t *sizes = bale_is_given(call, "s") ? bale_get_integers(&sized, call, "s") : NULL;
    int64_t count = sized;
    const int64_t *axes = get_listed_axes(&count, call, array->shape.ndim);
    if (sizes && sized != count)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`s` has %lld lengths, but there are %lld axes",
                    (long long)sized, (long long)count);
    if (count == 0 && last_type != BALE_FFT_COMPLEX)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a real transform needs at least one axis");
    for (int64_t done = 0; axes && done < count; done++) {
        const int64_t i = last_type == BALE_FFT_TO_REAL ? done : count - 1 - done;
        const int axis = (int)axes[i];
        const bale_fft_type type = i == count - 1 ? last_type : BALE_FFT_COMPLEX;
        result = along(call, result, axis, type,
                       !sizes           ? usual_length(array, axis, type)
                       : sizes[i] == -1 ? array->shape.length[axis]
                                        : sizes[i]);
    }
    return result;
}

static bale_array *shift(bale_invocation *call) {
    bale_array *array = bale_get_array(call, NULL);
    int64_t count = array->shape.ndim;
    const int64_t *axes = get_listed_axes(&count, call, array->shape.ndim);
    /* Each quadrant would compute whole slices of a spectrum, at the cost of several formulas. */
    if (axes && count > 1 && !bale_is_stored(bale_root_of(array)))
        array = bale_build_reused(call->in, array, INT64_C(4) << bale_min(count, BALE_MAX_DIMS));
    for (int64_t i = 0; axes && i < count && bale_build_ok(call->in); i++) {
        const int64_t half = array->shape.length[axes[i]] / 2;
        array = bale_build_roll(call->in, array, (int)axes[i],
                                call->entry->variant & INVERSE ? -half : half);
    }
    return array;
}

static bale_array *frequencies(bale_invocation *call) {
    bale_builder *in = call->in;
    const int64_t n = bale_get_integer(call, "n");
    const double span = (double)n * bale_number_value(bale_get_number(call, "d"));
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (n < 1 || span == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "n must be positive, and d must not be zero");
    if (dtype && dtype->kind != 'f')
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the dtype must be a float, not %s", dtype->name);
    if (bale_is_given(call, "device"))
        bale_get_choice(call, "device", (const char *const[]){"cpu"}, 1);
    const bool real = call->entry->variant == FROM_REAL;
    bale_array *k = bale_build_counter(in, real ? n / 2 + 1 : n, 0, 1);
    if (!real)
        k = BALE_WHERE(in, BALE_WITH(in, less, k, n - n / 2), k, BALE_WITH(in, subtract, k, n));
    return bale_build_cast(
        in, BALE_BINARY(in, multiply, k, bale_build_number(in, bale_float(1 / span))),
        dtype ? dtype : BALE_FLOAT64);
}

#define ROW(name, signature, summary, ...)                                                         \
    { {"fft." name, signature, summary}, BALE_ALL_KINDS(DENSIFY), __VA_ARGS__ }
#define ONE_AXIS "a, n=None, axis=-1, norm=None, out=None"
#define TWO_AXES "a, s=None, axes=(-2, -1), norm=None, out=None"
#define ALL_AXES "a, s=None, axes=None, norm=None, out=None"
#define SPACING "n, d=1.0, device=None, *, dtype=None"

const bale_entry bale_fft_entries[] = {
    ROW("fft", ONE_AXIS, "The discrete Fourier transform along an axis.", one_axis, COMPLEX),
    ROW("ifft", ONE_AXIS, "The inverse of `fft`.", one_axis, COMPLEX | INVERSE),
    ROW("rfft", ONE_AXIS, "The transform of real values, without the negative frequencies.",
        one_axis, FROM_REAL),
    ROW("irfft", ONE_AXIS, "The inverse of `rfft`.", one_axis, TO_REAL | INVERSE),
    ROW("hfft", ONE_AXIS, "The real spectrum of a Hermitian signal, from its first half.", one_axis,
        TO_REAL),
    ROW("ihfft", ONE_AXIS, "The inverse of `hfft`.", one_axis, FROM_REAL | INVERSE),
    ROW("fft2", TWO_AXES, "`fft` along two axes.", several_axes, COMPLEX),
    ROW("ifft2", TWO_AXES, "The inverse of `fft2`.", several_axes, COMPLEX | INVERSE),
    ROW("rfft2", TWO_AXES, "`rfftn` along two axes.", several_axes, FROM_REAL),
    ROW("irfft2", TWO_AXES, "The inverse of `rfft2`.", several_axes, TO_REAL | INVERSE),
    ROW("fftn", ALL_AXES, "`fft` along several axes.", several_axes, COMPLEX),
    ROW("ifftn", ALL_AXES, "The inverse of `fftn`.", several_axes, COMPLEX | INVERSE),
    ROW("rfftn", ALL_AXES, "`rfft` along the last of the axes, and `fft` along the others.",
        several_axes, FROM_REAL),
    ROW("irfftn", ALL_AXES, "The inverse of `rfftn`.", several_axes, TO_REAL | INVERSE),
    ROW("fftshift", "x, axes=None", "Moves the zero frequency to the middle.", shift),
    ROW("ifftshift", "x, axes=None", "The inverse of `fftshift`.", shift, INVERSE),
    ROW("fftfreq", SPACING, "The frequencies of `fft`, for n samples that are d apart.",
        frequencies, COMPLEX),
    ROW("rfftfreq", SPACING, "The frequencies of `rfft`, for n samples that are d apart.",
        frequencies, FROM_REAL),
    {{NULL}}};
