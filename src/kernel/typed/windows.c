/* Interpolation, moving windows and filling gaps.
 *
 * A moving window is that of van Herk, Gil and Werman. The axis is cut into segments as long as the
 * window, so each window is a suffix of one segment and a prefix of the next:
 *
 *     elements    a b c | d e f | g h i      the window of 3 from e on is  (e f) + (g)
 *
 * That takes three merges for each element, whatever the window. Nothing is ever subtracted, so an
 * infinity or a huge value leaves no trace once it has passed. */
#include "kernel/windows.h"

#include "kernel/typed/picker.h"

#include <math.h>

enum { BAND = 48 }; /* rows */

#define NAME blend
#define Out T
#include "kernel/typed/blend.inc"

#define NAME blend_wide
#define Out double
#include "kernel/typed/blend.inc"

/* For a variance, `value` is the mean, and `squares` the sum of squared deviations from it. */
typedef struct state {
    double count, value, squares;
} state;

BALE_INLINE state state_of(T x, bale_moving kind) {
    const double neutral = kind == BALE_MOVING_MIN   ? INFINITY
                           : kind == BALE_MOVING_MAX ? -INFINITY
                                                     : kind == BALE_MOVING_PROD;
    const double value = x == x ? x : neutral;
    return (state){x == x ? 1 : 0, value, value * 0};
}

/* `a` is the earlier. Variances merge by the formula of Chan, Golub and LeVeque. */
BALE_INLINE state merge(state a, state b, bale_moving kind) {
    const double count = a.count + b.count;
    if (kind == BALE_MOVING_VAR) {
        const double gap = b.value - a.value, step = gap * (b.count / (count > 1 ? count : 1));
        return (state){count, a.value + step, a.squares + b.squares + step * a.count * gap};
    }
    const bool later = kind == BALE_MOVING_MIN   ? b.value < a.value
                       : kind == BALE_MOVING_MAX ? b.value > a.value
                                                 : b.count > 0;
    return (state){count, kind == BALE_MOVING_SUM    ? a.value + b.value
                          : kind == BALE_MOVING_PROD ? a.value * b.value
                          : later                    ? b.value
                                                     : a.value};
}

/* The members of states lie in planes, which are `plane` doubles apart. */
BALE_INLINE state get(const double *at, int64_t plane, bale_moving kind) {
    return (state){at[0], at[plane], kind == BALE_MOVING_VAR ? at[2 * plane] : 0};
}

BALE_INLINE void put(double *at, int64_t plane, state value, bale_moving kind) {
    at[0] = value.count;
    at[plane] = value.value;
    if (kind == BALE_MOVING_VAR)
        at[2 * plane] = value.squares;
}

#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

BALE_INLINE void merge_rows(double *earlier, const double *later, int64_t width, int64_t plane,
                            bale_moving kind) {
    INDEPENDENT
    for (int64_t i = 0; i < width; i++)
        put(earlier + i, plane,
            merge(get(earlier + i, plane, kind), get(later + i, plane, kind), kind), kind);
}

/* Works in place. `prefix` is a spare row. */
BALE_INLINE void slide_rows(double *rows, double *prefix, const bale_slide *work, int axis,
                            int64_t width, int64_t plane, bale_moving kind) {
    const int64_t window = work->window[axis], count = work->length[axis] - window + 1;
    for (int64_t start = -(work->origin[axis] % window); start < count; start += window) {
        for (int64_t i = start + window - 2; i >= bale_max(start, 0); i--)
            merge_rows(rows + i * width, rows + (i + 1) * width, width, plane, kind);
        INDEPENDENT
        for (int64_t i = 0; i < width; i++)
            put(prefix + i, plane, state_of(NAN, kind), kind);
        for (int64_t i = start + 1; i < bale_min(start + window, count); i++) {
            merge_rows(prefix, rows + (i + window - 1) * width, width, plane, kind);
            if (i >= 0)
                merge_rows(rows + i * width, prefix, width, plane, kind);
        }
    }
}

BALE_INLINE T result_of(state all, bale_moving_rule rule, bale_moving kind) {
    double value = all.value;
    if (kind == BALE_MOVING_VAR) {
        value = all.count > rule.correction ? all.squares / (all.count - rule.correction) : NAN;
        value = rule.statistic == BALE_MOVING_STD ? sqrt(value) : value;
    } else if (kind == BALE_MOVING_SUM) {
        value = rule.statistic == BALE_MOVING_COUNT  ? all.count
                : rule.statistic == BALE_MOVING_MEAN ? value / all.count
                                                     : value;
    }
    return (T)(all.count >= rule.least ? value : NAN);
}

/* Takes `lanes` columns through all axes. If they are all columns, its rows are joined. */
BALE_INLINE void slide_strip(T *data, const bale_slide *work, int64_t places, int64_t lanes,
                             bale_moving kind) {
    const int64_t plane = 2 * work->capacity, total = places * lanes;
    const int64_t row = lanes == work->width ? total : lanes;
    const bale_moving_rule rule = work->rule;
    double *states = work->states, *prefix = states + total;
    for (int64_t done = 0, at = 0; done < total; done += row, at += work->width) {
        INDEPENDENT
        for (int64_t i = 0; i < row; i++)
            put(states + done + i, plane, state_of(data[at + i], kind), kind);
    }
    int64_t width = total, used = total;
    for (int axis = 0; axis < work->ndim; axis++) {
        width /= work->length[axis];
        for (int64_t at = 0; at < used; at += width * work->length[axis]) {
            if (width == 1)
                slide_rows(states + at, prefix, work, axis, 1, plane, kind);
            else
                slide_rows(states + at, prefix, work, axis, width, plane, kind);
        }
        used -= axis == 0 ? (work->window[0] - 1) * width : 0;
    }
    for (int64_t done = 0, at = 0; done < used; done += row, at += work->width) {
        INDEPENDENT
        for (int64_t i = 0; i < bale_min(row, used); i++)
            data[at + i] = result_of(get(states + done + i, plane, kind), rule, kind);
    }
}

BALE_INLINE void slide_as(T *data, const bale_slide *work, bale_moving kind) {
    enum { CACHED_STATES = 2048, FEWEST_LANES = 32 };
    int64_t places = 1;
    for (int axis = 0; axis < work->ndim; axis++)
        places *= work->length[axis];
    const int64_t lanes =
        bale_min(work->capacity / places, bale_round_up(CACHED_STATES / places + 1, FEWEST_LANES));
    for (int64_t at = 0; at < work->width; at += lanes)
        slide_strip(data + at, work, places, bale_min(lanes, work->width - at), kind);
}

static void slide(void *data, const bale_slide *work) {
    switch (work->rule.statistic) {
    case BALE_MOVING_MIN:
        slide_as(data, work, BALE_MOVING_MIN);
        break;
    case BALE_MOVING_MAX:
        slide_as(data, work, BALE_MOVING_MAX);
        break;
    case BALE_MOVING_VAR:
    case BALE_MOVING_STD:
        slide_as(data, work, BALE_MOVING_VAR);
        break;
    case BALE_MOVING_PROD:
        slide_as(data, work, BALE_MOVING_PROD);
        break;
    case BALE_MOVING_LAST:
        slide_as(data, work, BALE_MOVING_LAST);
        break;
    default:
        slide_as(data, work, BALE_MOVING_SUM);
    }
}

static void fill(void *data, void *carry, size_t rows, size_t width, bool first) {
    T *restrict x = data, *restrict last = carry;
    for (size_t i = 0; first && i < width; i++)
        last[i] = NAN;
    for (size_t row = 0; row < rows; row++, x += width)
        for (size_t i = 0; i < width; i++)
            x[i] = last[i] = x[i] == x[i] ? x[i] : last[i];
}

INSTALLER(windows) {
    static const bale_window_kernels own = {{blend, blend_wide}, slide, fill};
    kernels->windows[THIS_TYPE] = &own;
}
