/* A slice that is too long for one worker is transformed by shorter transforms of a matrix, as
 * nodes of the graph. So the planner gives it all threads, and spills what the budget cannot hold.
 *
 * The four-step method, for a length n = a * b: take x as a matrix of a rows and b columns,
 * transform the columns, multiply element (k, j) by exp(-2 pi i k j / n), and transform the rows.
 * The result, read column by column, is the spectrum. 2^30 elements take two rounds of 2^15.
 *
 * A length without such factors takes Bluestein's method: since 2jk = j^2 + k^2 - (k - j)^2, the
 * transform is a convolution with a chirp, which transforms of any greater length can compute. */
#include "ops/fft/fft.h"

#include "base/util.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/fft/direct.h"
#include "ops/reshape/shapes.h"

#include <math.h>

/* The most that a direct transform may need. It is small enough for most budgets that might be in
 * force when the array is computed, and beyond it the caches favour the four steps anyway. */
#define MOST_DIRECT_BYTES (6 * BALE_MIB)

/* Lengths up to the first are always direct. A factor below the second is not worth a round. */
enum { SHORT_LENGTH = 1024, LEAST_FACTOR = 16, BUDGET_SHARE = 8 };

#define MOST_LENGTH (INT64_C(1) << 48)

static bale_array *transform(bale_builder *in, bale_array *x, int axis, bale_transform work);

static int64_t half_of(int64_t length) { return length / 2 + 1; }

/* The elements that can matter. */
static int64_t taken_by(const bale_transform *work) {
    return work->type == BALE_FFT_TO_REAL ? half_of(work->length) : work->length;
}

/* A transform of all of a slice, in the direction and the precision of `whole`. */
static bale_transform round_of(const bale_transform *whole, bale_fft_type type, int64_t length,
                               double scale) {
    bale_transform work = {type, whole->inverse, length, scale, .single = whole->single};
    work.given = taken_by(&work);
    work.wanted = type == BALE_FFT_FROM_REAL ? half_of(length) : length;
    return work;
}

static bool is_direct(const bale_builder *in, const bale_transform *work) {
    const int64_t most = bale_min(MOST_DIRECT_BYTES, bale_build_budget(in) / BUDGET_SHARE);
    return work->length <= SHORT_LENGTH ||
           (work->length <= most && bale_direct_fft_bytes(work) <= most);
}

/* The greatest divisor up to the square root that can be transformed directly; or 0. */
static int64_t short_factor(const bale_builder *in, const bale_transform *work) {
    const int64_t root = (int64_t)sqrt((double)work->length);
    for (int64_t factor = bale_min(root, MOST_DIRECT_BYTES); factor >= LEAST_FACTOR; factor--) {
        const bale_transform part = round_of(work, BALE_FFT_COMPLEX, factor, 1);
        if (work->length % factor == 0 && is_direct(in, &part))
            return factor;
    }
    return 0;
}

static bale_array *joined(bale_builder *in, bale_array *first, bale_array *second, int axis) {
    return bale_build_concatenate(in, (bale_array *[]){first, second}, 2, axis);
}

/* Cut, or padded with zeros. */
static bale_array *resized(bale_builder *in, bale_array *x, int axis, int64_t length) {
    bale_extents rest = x->shape;
    rest.length[axis] = length - rest.length[axis];
    return rest.length[axis] <= 0
               ? bale_build_range(in, x, axis, 0, length)
               : joined(in, x, bale_build_full(in, x->dtype, &rest, bale_int(0)), axis);
}

/* The axis becomes two, of which the second has `columns`. */
static bale_array *folded(bale_builder *in, bale_array *x, int axis, int64_t columns) {
    bale_extents shape = x->shape;
    if (!bale_build_allows(in, ++shape.ndim))
        return bale_build_nothing(in);
    for (int i = shape.ndim - 1; i > axis; i--)
        shape.length[i] = shape.length[i - 1];
    shape.length[axis] /= columns;
    shape.length[axis + 1] = columns;
    return bale_build_reshape(in, x, &shape);
}

/* The axis and the next become one, column after column. */
static bale_array *unfolded(bale_builder *in, bale_array *x, int axis) {
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    bale_extents shape = x->shape;
    shape.length[axis] *= shape.length[axis + 1];
    shape.ndim--;
    for (int i = axis + 1; i < shape.ndim; i++)
        shape.length[i] = shape.length[i + 1];
    return bale_build_reshape(in, bale_build_move(in, x, bale_axis_set(axis + 1), axis), &shape);
}

/* Extends the first half of a real array's spectrum along `axis` to its `length`. The axes
 * `flipped` are reversed with it. */
static bale_array *mirrored(bale_builder *in, bale_array *half, int axis, int64_t length,
                            bale_axes flipped) {
    bale_array *inner = bale_build_range(in, half, axis, 1, (length + 1) / 2);
    inner = bale_build_flip(in, inner, flipped | bale_axis_set(axis));
    return joined(in, half, BALE_UNARY(in, conjugate, inner), axis);
}

/* With real elements, half of the rows are enough: the others are their mirror images. */
static bale_array *four_steps(bale_builder *in, bale_array *x, int axis, const bale_transform *work,
                              int64_t rows) {
    const int64_t n = work->length, columns = n / rows;
    const bool from_real = work->type == BALE_FFT_FROM_REAL;
    const bool to_real = work->type == BALE_FFT_TO_REAL;
    bale_transform first = round_of(work, from_real ? work->type : BALE_FFT_COMPLEX, rows, 1);
    first.period = n;
    x = folded(in, to_real ? mirrored(in, x, axis, n, 0) : x, axis, columns);
    if (to_real)
        x = bale_build_range(in, x, axis + 1, 0, half_of(columns));
    x = bale_build_direct_fft(in, x, axis, &first, axis + 1);
    x = transform(in, x, axis + 1,
                  round_of(work, to_real ? work->type : BALE_FFT_COMPLEX, columns, work->scale));
    if (from_real)
        x = mirrored(in, x, axis, rows, bale_axis_set(axis + 1));
    return bale_build_range(in, unfolded(in, x, axis), axis, 0, work->wanted);
}

/* exp(-i pi k^2 / n), or its inverse. The square is reduced modulo 2n in integers: both terms of
 * the difference may wrap around, but that is small. */
static bale_array *chirp(bale_builder *in, bale_array *k, const bale_transform *work) {
    const int64_t n = work->length;
    bale_array *turns =
        BALE_UNARY(in, rint, BALE_BINARY(in, multiply, k, BALE_WITH(in, divide, k, 2 * n)));
    bale_array *rest =
        BALE_BINARY(in, subtract, BALE_BINARY(in, multiply, k, k),
                    BALE_WITH(in, multiply, bale_build_cast(in, turns, BALE_INT64), 2 * n));
    const double step = (work->inverse ? M_PI : -M_PI) / (double)n;
    bale_array *angle = BALE_BINARY(in, multiply, rest, bale_build_number(in, bale_float(step)));
    return bale_build_cast(
        in, bale_build_complex(in, BALE_UNARY(in, cos, angle), BALE_UNARY(in, sin, angle)),
        work->single ? BALE_COMPLEX64 : BALE_COMPLEX128);
}

static bale_array *bluestein(bale_builder *in, bale_array *x, int axis,
                             const bale_transform *work) {
    const int64_t n = work->length;
    const int ndim = x->shape.ndim;
    /* At least 2n - 1, and a power of two times at most 8. */
    const int64_t padded =
        bale_round_up(2 * n - 1, INT64_C(1) << (62 - __builtin_clzll((uint64_t)n)));
    const bale_transform forward = round_of(work, BALE_FFT_COMPLEX, padded, 1);
    bale_transform back = round_of(work, BALE_FFT_COMPLEX, padded, work->scale / (double)padded);
    back.inverse = !back.inverse;

    bale_array *k = bale_build_counter(in, padded, axis, ndim);
    bale_array *distance =
        BALE_BINARY(in, minimum, k, BALE_UNARY(in, negative, BALE_WITH(in, subtract, k, padded)));
    bale_array *filter = BALE_UNARY(in, conjugate, chirp(in, distance, work));
    x = work->type == BALE_FFT_TO_REAL ? mirrored(in, x, axis, n, 0) : x;
    x = BALE_BINARY(in, multiply, x, chirp(in, bale_build_counter(in, n, axis, ndim), work));
    x = transform(in, resized(in, x, axis, padded), axis, forward);
    x = BALE_BINARY(in, multiply, x, transform(in, filter, axis, forward));
    x = bale_build_range(in, transform(in, x, axis, back), axis, 0, work->wanted);
    x = BALE_BINARY(in, multiply, x,
                    chirp(in, bale_build_counter(in, work->wanted, axis, ndim), work));
    return work->type == BALE_FFT_TO_REAL ? bale_build_component(in, x, 0) : x;
}

static bale_array *transform(bale_builder *in, bale_array *x, int axis, bale_transform work) {
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    work.given = bale_min(x->shape.length[axis], taken_by(&work));
    if (is_direct(in, &work))
        return bale_build_direct_fft(in, resized(in, x, axis, work.given), axis, &work, axis);
    const int64_t factor = short_factor(in, &work);
    x = resized(in, x, axis, taken_by(&work));
    return factor ? four_steps(in, x, axis, &work, factor) : bluestein(in, x, axis, &work);
}

bale_array *bale_build_fft(bale_builder *in, bale_array *array, int axis, bale_fft_type type,
                           bool inverse, int64_t length, double scale) {
    const bale_dtype *given = array->dtype;
    if (!bale_is_number(given))
        return bale_build_unsupported(in, given);
    if (type == BALE_FFT_FROM_REAL && given->kind == 'c')
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "it takes real numbers, not %s; use fft or fftn",
                           given->name);
    const bale_dtype *part = bale_is_inexact(given) ? bale_part_dtype(given) : BALE_FLOAT64;
    const bool single = part != BALE_FLOAT64;
    const bale_dtype *pair = single ? BALE_COMPLEX64 : BALE_COMPLEX128;
    const bale_dtype *dtype = type == BALE_FFT_TO_REAL ? part : pair;
    bale_extents shape = array->shape;
    shape.length[axis] = type == BALE_FFT_FROM_REAL ? half_of(length) : length;
    if (length > MOST_LENGTH)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the length is %lld, and the limit is 2**48",
                           (long long)length);
    if (bale_array_size(array) == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));

    const bool real = type != BALE_FFT_TO_REAL && given->kind != 'c';
    const bale_transform work = {
        real ? BALE_FFT_FROM_REAL : type, inverse, length, scale, .single = single,
        .wanted = shape.length[axis]};
    array = bale_build_cast(in, array, real ? bale_part_dtype(pair) : pair);
    return bale_build_cast(in, transform(in, array, axis, work), dtype);
}
