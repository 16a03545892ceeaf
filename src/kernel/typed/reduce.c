/* Sums, products, extremes, means and scans. Floats accumulate as doubles in a fixed number of
 * lanes. */
#include "kernel/typed/typed.h"

#include <math.h>

#if IS_FLOAT
typedef double Wide;
#define WIDE_TYPE BALE_TYPE_float64
/* In two steps, so that scalar code branches only on NaN, which it can predict. */
BALE_INLINE T unless_nan(T a, T chosen) { return a != a ? a : chosen; }
BALE_INLINE T larger(T a, T b) { return unless_nan(a, a > b ? a : b); }
BALE_INLINE T smaller(T a, T b) { return unless_nan(a, a < b ? a : b); }
#else
typedef uint64_t Wide; /* signed sums and products wrap to the same bits */
#define WIDE_TYPE BALE_TYPE_uint64
BALE_INLINE T larger(T a, T b) { return a > b ? a : b; }
BALE_INLINE T smaller(T a, T b) { return a < b ? a : b; }
#endif

BALE_INLINE Wide plus(Wide a, Wide b) { return a + b; }
BALE_INLINE Wide times(Wide a, Wide b) { return a * b; }
BALE_INLINE double plus_real(double a, double b) { return a + b; }

#define NAME sum
#define COMBINE(a, b) ((__typeof__(a))((a) + (b)))
#define NEUTRAL 0
#define State Wide
#if IS_BOOL
#define Partial uint16_t
#elif BITS <= 16
#define Partial int32_t
#else
#define Partial Wide
#endif
#define LANES (IS_FLOAT ? 32 : 1)
#include "kernel/typed/fold.inc"

#define NAME prod
#define COMBINE times
#define NEUTRAL 1
#define State Wide
#define Partial Wide
#define LANES 16
#include "kernel/typed/fold.inc"

#define NAME min
#if IS_FLOAT
#define BEST_ZERO (-(T)0)
#endif
#define COMBINE smaller
#define NEUTRAL HIGHEST
#define State T
#define Partial T
#define LANES ((IS_FLOAT ? 2048 : 1024) / BITS)
#include "kernel/typed/fold.inc"

#define NAME max
#if IS_FLOAT
#define BEST_ZERO ((T)0)
#endif
#define COMBINE larger
#define NEUTRAL LOWEST
#define State T
#define Partial T
#define LANES ((IS_FLOAT ? 2048 : 1024) / BITS)
#include "kernel/typed/fold.inc"

#define NAME mean
#define COMBINE plus_real
#define NEUTRAL 0
#define State double
#define Partial double
#define LANES 32
#include "kernel/typed/fold.inc"

static void mean_finish(bale_states states, size_t count, double values, double correction) {
    (void)correction;
    double *state = states.data;
    for (size_t i = 0; i < count; i++)
        state[i] /= values;
}

BALE_INLINE T narrowed(Wide x) { return (T)(IS_BOOL ? x != 0 : x); }

BALE_INLINE void scan(T *restrict x, Wide *restrict carry, size_t rows, size_t width, bool first,
                      Wide (*combine)(Wide, Wide)) {
    for (size_t i = 0; first && i < width; i++)
        x[i] = narrowed(carry[i] = (Wide)clean(x[i]));
    if (width == 1) {
        Wide total = *carry;
        for (size_t row = first; row < rows; row++)
            x[row] = narrowed(total = combine(total, (Wide)clean(x[row])));
        *carry = total;
        return;
    }
    for (T *row = x + first * width; row < x + rows * width; row += width)
        for (size_t i = 0; i < width; i++)
            row[i] = narrowed(carry[i] = combine(carry[i], (Wide)clean(row[i])));
}

static void scan_sum(void *data, void *carry, size_t rows, size_t width, bool first) {
    scan(data, carry, rows, width, first, plus);
}

static void scan_prod(void *data, void *carry, size_t rows, size_t width, bool first) {
    scan(data, carry, rows, width, first, times);
}

BALE_INLINE Wide least(Wide a, Wide b) { return (Wide)smaller((T)a, (T)b); }
BALE_INLINE Wide greatest(Wide a, Wide b) { return (Wide)larger((T)a, (T)b); }

static void scan_min(void *data, void *carry, size_t rows, size_t width, bool first) {
    scan(data, carry, rows, width, first, least);
}

static void scan_max(void *data, void *carry, size_t rows, size_t width, bool first) {
    scan(data, carry, rows, width, first, greatest);
}

INSTALLER(reduce) {
    kernels->scan[BALE_STATISTIC_MIN][THIS_TYPE] = scan_min;
    kernels->scan[BALE_STATISTIC_MAX][THIS_TYPE] = scan_max;
    kernels->scan[BALE_STATISTIC_SUM][THIS_TYPE] = scan_sum;
    kernels->scan[BALE_STATISTIC_PROD][THIS_TYPE] = scan_prod;
    kernels->reducer[BALE_STATISTIC_SUM][THIS_TYPE] = REDUCER(sum, WIDE_TYPE, NULL);
    kernels->reducer[BALE_STATISTIC_PROD][THIS_TYPE] = REDUCER(prod, WIDE_TYPE, NULL);
    kernels->reducer[BALE_STATISTIC_MIN][THIS_TYPE] = REDUCER(min, THIS_TYPE, NULL);
    kernels->reducer[BALE_STATISTIC_MAX][THIS_TYPE] = REDUCER(max, THIS_TYPE, NULL);
    kernels->reducer[BALE_STATISTIC_MEAN][THIS_TYPE] =
        REDUCER(mean, BALE_TYPE_float64, mean_finish);
}
