/* The functions that filter a series, and that unwrap its phase. */
#include "api/call/call.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/linalg/products.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

#include <math.h>

/* Up to here a formula with a term for each tap is faster than a matrix product. */
enum { FEW_TAPS = 128 };

static bale_array *part_of(bale_builder *in, bale_array *array, int64_t start, int64_t count) {
    return bale_build_range(in, array, 0, start, start + count);
}

static bale_array *plus(bale_builder *in, bale_array *sum, bale_array *term) {
    return sum ? BALE_BINARY(in, add, sum, term) : term;
}

/* `sum(a[i + k] * taps[k] for k)` at each `i` where all taps meet the array. Many taps are cut into
 * rows: one matrix product applies each row to all windows, and the results are added with a shift.
 * So the formula grows with the root of the taps' number. */
static bale_array *slide(bale_builder *in, bale_array *a, bale_array *taps) {
    const int64_t length = bale_array_size(taps), count = bale_array_size(a) - length + 1;
    const int64_t rows = length > FEW_TAPS ? (int64_t)sqrt((double)length) / 2 : 0,
                  width = rows ? length / rows : 0;
    bale_array *sum = NULL;
    if (rows) {
        bale_array *windows = bale_build_snapshot(
            in, bale_view_windows(in, a, &(bale_extents){1, {width}}, (const int[]){0}));
        bale_array *matrix = bale_build_reshape(in, part_of(in, taps, 0, rows * width),
                                                &(bale_extents){2, {rows, width}});
        bale_array *products = bale_build_matmul(in, matrix, bale_build_transpose(in, windows));
        for (int64_t row = 0; row < rows; row++)
            sum = plus(in, sum,
                       part_of(in, bale_build_squeeze(in, part_of(in, products, row, 1), 1),
                               row * width, count));
    }
    a = bale_build_reused(in, a, length - rows * width);
    for (int64_t k = rows * width; k < length; k++)
        sum = plus(in, sum,
                   BALE_BINARY(in, multiply, part_of(in, a, k, count), part_of(in, taps, k, 1)));
    return sum;
}

/* The same from `before` elements ahead of the array on, for taps that no zeros can pad for. */
static bale_array *slide_masked(bale_builder *in, bale_array *a, bale_array *taps, int64_t before,
                                int64_t count) {
    bale_array *at =
        BALE_BINARY(in, add, BALE_WITH(in, subtract, bale_build_counter(in, count, 0, 2), before),
                    bale_build_counter(in, bale_array_size(taps), 1, 2));
    bale_array *within =
        BALE_WITH(in, minimum, BALE_WITH(in, maximum, at, 0), bale_array_size(a) - 1);
    bale_array *terms = BALE_BINARY(in, multiply, bale_build_take(in, a, within, 0, false), taps);
    return bale_build_reduced(in, "sum",
                              BALE_WHERE(in, BALE_BINARY(in, equal, at, within), terms,
                                         bale_build_number(in, bale_int(0))),
                              bale_axis_set(1));
}

enum { CORRELATE, CONVOLVE };
enum { VALID, SAME, FULL };

/* The shorter operand gives the taps. */
static bale_array *correlate(bale_invocation *call) {
    bale_builder *in = call->in;
    const bool convolves = call->entry->variant == CONVOLVE;
    bale_array *a = bale_get_array(call, NULL), *v = bale_get_array(call, "v");
    const int mode = bale_get_choice(call, "mode", (const char *[]){"valid", "same", "full"}, 3);
    if (a->shape.ndim > 1 || v->shape.ndim > 1 || !bale_array_size(a) || !bale_array_size(v))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "it takes two vectors that are not empty");
    const bale_dtype *dtype = bale_build_promote(in, a->dtype, v->dtype);
    if (!bale_is_number(dtype))
        return bale_build_unsupported(in, dtype);
    const bale_dtype *working = bale_is_small_float(dtype) ? BALE_FLOAT32 : dtype;
    a = bale_build_cast(in, bale_build_ravel(in, a), working);
    v = bale_build_cast(in, bale_build_ravel(in, convolves ? v : bale_build_conjugate(in, v)),
                        working);
    const bool swaps = bale_array_size(v) > bale_array_size(a);
    bale_array *series = swaps ? v : a, *taps = swaps ? a : v;
    taps = bale_build_keep(in, bale_build_flip(in, taps, convolves));
    const int64_t length = bale_array_size(taps);
    const int64_t before = (const int64_t[]){0, length / 2, length - 1}[mode],
                  after = mode == SAME ? length - 1 - before : before;
    bale_array *result;
    if (mode != VALID && !bale_build_holds(in, BALE_UNARY(in, isfinite, taps))) {
        result = slide_masked(in, series, taps, before,
                              bale_array_size(series) + before + after - length + 1);
    } else {
        bale_array *parts[] = {
            bale_build_full(in, working, &(bale_extents){1, {before}}, bale_int(0)), series,
            bale_build_full(in, working, &(bale_extents){1, {after}}, bale_int(0))};
        series = bale_build_concatenate(in, parts, 3, 0);
        result = bale_build_ok(in) ? slide(in, series, taps) : series;
    }
    return bale_build_cast(in, bale_build_flip(in, result, swaps && !convolves), dtype);
}

static bale_array *unwrap(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *phase = bale_get_array(call, NULL);
    const int axis = bale_get_axis(call, "axis", phase->shape.ndim);
    const bale_number given =
        bale_is_given(call, "period") ? bale_get_number(call, "period") : bale_float(2 * M_PI);
    bale_array *period = bale_build_number(in, given);
    if (!bale_is_real(phase->dtype))
        return bale_build_unsupported(in, phase->dtype);
    bale_array *steps = bale_build_neighbours(in, BALE_OP_subtract, phase, axis);
    const bale_dtype *dtype = BALE_BINARY(in, add, steps, period)->dtype;
    const double half = bale_number_value(given) / 2;
    const bool whole = bale_is_whole(dtype);
    bale_array *high =
        bale_build_number(in, whole ? bale_int((int64_t)floor(half)) : bale_float(half));
    bale_array *raised = BALE_BINARY(in, remainder, BALE_BINARY(in, add, steps, high), period),
               *least = BALE_BINARY(in, subtract, raised, high);
    if (!whole || half == floor(half)) /* a step of half a period keeps its sign */
        least = BALE_WHERE(in,
                           BALE_BINARY(in, logical_and, BALE_WITH(in, equal, raised, 0),
                                       BALE_WITH(in, greater, steps, 0)),
                           high, least);
    bale_array *jump = bale_is_given(call, "discont") ? bale_get_operand(call, "discont")
                                                      : bale_build_number(in, bale_float(half));
    bale_array *corrections =
        BALE_WHERE(in, BALE_BINARY(in, less, BALE_UNARY(in, absolute, steps), jump),
                   bale_build_number(in, bale_int(0)), BALE_BINARY(in, subtract, least, steps));
    phase = bale_build_cast(in, phase, dtype);
    bale_array *parts[] = {
        bale_build_range(in, phase, axis, 0, 1),
        BALE_BINARY(in, add, bale_build_range(in, phase, axis, 1, INT64_MAX),
                    bale_build_cumulative(in, BALE_STATISTIC_SUM, corrections, axis))};
    return bale_build_concatenate(in, parts, 2, axis);
}

const bale_entry bale_signal_entries[] = {
    {{"convolve", "a, v, mode='full'", "The convolution of two vectors, by direct sums."},
     BALE_ALL_KINDS(DENSIFY),
     correlate,
     CONVOLVE},
    {{"correlate", "a, v, mode='valid'", "The cross-correlation of two vectors, by direct sums."},
     BALE_ALL_KINDS(DENSIFY),
     correlate,
     CORRELATE},
    {{"unwrap", "p, discont=None, axis=-1, *, period=None",
      "Takes whole periods, by default of 2 pi, out of the jumps between neighbours."},
     BALE_ALL_KINDS(DENSIFY),
     unwrap,
     .labels = BALE_LABELS_SAME_AXES},
    {{NULL}}};
