/* Reductions and scans of complex128, which complex64 is widened to. */
#include "kernel/typed/complex.h"

/* Sums see twice as many doubles, which is the form that compilers vectorize. */
static void sum_rows(bale_states states, const void *data, size_t rows, size_t width, bool first) {
    enum { LANES = 32 };
    double *state = states.data;
    const double *x = data;
    for (size_t row = 0; row < rows; row++, x += 2 * width, state += 2) {
        double lane[LANES] = {0};
        size_t at = 0;
        for (; at + LANES <= 2 * width; at += LANES) {
            ROLLED
            for (size_t i = 0; i < LANES; i++)
                lane[i] += x[at + i];
        }
        for (size_t half = at ? LANES / 2 : 0; half > 1; half /= 2)
            for (size_t i = 0; i < half; i++)
                lane[i] += lane[i + half];
        for (; at < 2 * width; at++)
            lane[at % 2] += x[at];
        state[0] = first ? lane[0] : state[0] + lane[0];
        state[1] = first ? lane[1] : state[1] + lane[1];
    }
}

static void sum_columns(bale_states states, const void *data, size_t rows, size_t width,
                        bool first) {
    double *restrict state = first ? memset(states.data, 0, width * sizeof(T)) : states.data;
    const double *restrict x = data;
    for (size_t row = 0; row < rows; row++, x += 2 * width)
        for (size_t i = 0; i < 2 * width; i++)
            state[i] += x[i];
}

static void sum_merge(bale_states into, bale_states from, size_t count, double earlier,
                      double later) {
    (void)earlier, (void)later;
    sum_columns(into, from.data, 1, count, false);
}

/* Exactly 1 leaves an infinity as it is, which the formula would not. */
BALE_INLINE T product(T a, T b) { return RE(a) == 1 && IM(a) == 0 ? b : times(a, b); }

#define NAME prod
#define COMBINE product
#define NEUTRAL 1
#define State T
#define Partial T
#define LANES 1
#include "kernel/typed/fold.inc"

#define NAME min
#define COMBINE smaller
#define NEUTRAL make(INFINITY, INFINITY)
#define State T
#define Partial T
#define LANES 1
#include "kernel/typed/fold.inc"

#define NAME max
#define COMBINE larger
#define NEUTRAL make(-INFINITY, -INFINITY)
#define State T
#define Partial T
#define LANES 1
#include "kernel/typed/fold.inc"

#define NAME nanmin
#define COMBINE smaller_number
#define NEUTRAL make(NAN, NAN)
#define State T
#define Partial T
#define LANES 1
#include "kernel/typed/fold.inc"

#define NAME nanmax
#define COMBINE larger_number
#define NEUTRAL make(NAN, NAN)
#define State T
#define Partial T
#define LANES 1
#include "kernel/typed/fold.inc"

static void mean_finish(bale_states states, size_t count, double values, double correction) {
    (void)correction;
    double *parts = states.data;
    for (size_t i = 0; i < 2 * count; i++)
        parts[i] /= values;
}

BALE_INLINE void scan(T *x, T *total, size_t rows, size_t width, bool first, T (*combine)(T, T)) {
    for (size_t row = 0; row < rows; row++, x += width, first = false)
        for (size_t i = 0; i < width; i++)
            x[i] = total[i] = first ? x[i] : combine(total[i], x[i]);
}

static void scan_sum(void *data, void *carry, size_t rows, size_t width, bool first) {
    scan(data, carry, rows, width, first, plus);
}

static void scan_prod(void *data, void *carry, size_t rows, size_t width, bool first) {
    scan(data, carry, rows, width, first, times);
}

INSTALLER(complex_reduce) {
    kernels->scan[BALE_STATISTIC_SUM][THIS_TYPE] = scan_sum;
    kernels->scan[BALE_STATISTIC_PROD][THIS_TYPE] = scan_prod;
    bale_reducer(*reducer)[BALE_TYPE_COUNT] = kernels->reducer;
    reducer[BALE_STATISTIC_SUM][THIS_TYPE] = REDUCER(sum, THIS_TYPE, NULL);
    reducer[BALE_STATISTIC_MEAN][THIS_TYPE] = REDUCER(sum, THIS_TYPE, mean_finish);
    reducer[BALE_STATISTIC_PROD][THIS_TYPE] = REDUCER(prod, THIS_TYPE, NULL);
    reducer[BALE_STATISTIC_MIN][THIS_TYPE] = REDUCER(min, THIS_TYPE, NULL);
    reducer[BALE_STATISTIC_MAX][THIS_TYPE] = REDUCER(max, THIS_TYPE, NULL);
    reducer[BALE_STATISTIC_NANMIN][THIS_TYPE] = REDUCER(nanmin, THIS_TYPE, NULL);
    reducer[BALE_STATISTIC_NANMAX][THIS_TYPE] = REDUCER(nanmax, THIS_TYPE, NULL);
}
