/* Reductions and scans of complex128, which complex64 is widened to. */
#include "kernel/typed/complex.h"

#define NAME sum
#define COMBINE plus
#define NEUTRAL 0
#define State T
#define Partial T
#define LANES 8
#include "kernel/typed/fold.inc"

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
