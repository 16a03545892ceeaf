/* The reductions that skip NaNs. */
#include "kernel/typed/typed.h"

#include <math.h>

BALE_INLINE double plus(double a, double b) { return a + b; }
BALE_INLINE double times(double a, double b) { return a * b; }
BALE_INLINE T larger(T a, T b) { return a > b || b != b ? a : b; }
BALE_INLINE T smaller(T a, T b) { return a < b || b != b ? a : b; }
BALE_INLINE double or_zero(double x) { return x == x ? x : 0; }
BALE_INLINE double or_one(double x) { return x == x ? x : 1; }
BALE_INLINE double presence(double x) { return x == x ? 1 : 0; }

#define NAME sum
#define COMBINE plus
#define TAKE or_zero
#define NEUTRAL 0
#define State double
#define Partial double
#define LANES 32 /* as in a plain sum, so that both have the same bits without NaNs */
#include "kernel/typed/fold.inc"

#define NAME count
#define ROWS_ONLY
#define COMBINE plus
#define TAKE presence
#define NEUTRAL 0
#define State double
#define Partial double
#define LANES 16
#include "kernel/typed/fold.inc"

#define NAME prod
#define COMBINE times
#define TAKE or_one
#define NEUTRAL 1
#define State double
#define Partial double
#define LANES 16
#include "kernel/typed/fold.inc"

#define NAME min
#define BEST_ZERO (-(T)0)
#define COMBINE smaller
#define NEUTRAL NAN
#define State T
#define Partial T
#define LANES (1024 / BITS)
#include "kernel/typed/fold.inc"

#define NAME max
#define BEST_ZERO ((T)0)
#define COMBINE larger
#define NEUTRAL NAN
#define State T
#define Partial T
#define LANES (1024 / BITS)
#include "kernel/typed/fold.inc"

/* A mean has the sums in its first plane, and the counts in its second. */
BALE_INLINE bale_states counts_of(bale_states states) {
    return (bale_states){(double *)states.data + states.plane, states.plane};
}

static void mean_rows(bale_states states, const void *data, size_t rows, size_t width, bool first) {
    sum_rows(states, data, rows, width, first);
    count_rows(counts_of(states), data, rows, width, first);
}

static void mean_columns(bale_states states, const void *data, size_t rows, size_t width,
                         bool first) {
    double *restrict sums = states.data, *restrict counts = counts_of(states).data;
    const T *restrict x = data;
    for (size_t i = 0; first && i < width; i++)
        sums[i] = counts[i] = 0;
    for (size_t row = 0; row < rows; row++, x += width) {
        for (size_t i = 0; i < width; i++) {
            sums[i] += or_zero(x[i]);
            counts[i] += presence(x[i]);
        }
    }
}

static void mean_merge(bale_states into, bale_states from, size_t count, double earlier,
                       double later) {
    sum_merge(into, from, count, earlier, later);
    count_merge(counts_of(into), counts_of(from), count, earlier, later);
}

static void mean_finish(bale_states states, size_t count, double values, double correction) {
    (void)values, (void)correction;
    double *state = states.data;
    for (size_t i = 0; i < count; i++)
        state[i] /= state[states.plane + i];
}

INSTALLER(nan) {
    kernels->reducer[BALE_STATISTIC_NANSUM][THIS_TYPE] = REDUCER(sum, BALE_TYPE_float64, NULL);
    kernels->reducer[BALE_STATISTIC_NANPROD][THIS_TYPE] = REDUCER(prod, BALE_TYPE_float64, NULL);
    kernels->reducer[BALE_STATISTIC_NANMIN][THIS_TYPE] = REDUCER(min, THIS_TYPE, NULL);
    kernels->reducer[BALE_STATISTIC_NANMAX][THIS_TYPE] = REDUCER(max, THIS_TYPE, NULL);
    kernels->reducer[BALE_STATISTIC_NANMEAN][THIS_TYPE] =
        (bale_reducer){BALE_TYPE_float64, 2, mean_rows, mean_columns, mean_merge, mean_finish};
}
