/* Times of one unit, which are int64 but for NaT. As in NumPy, sums and products wrap around. */
#include "kernel/typed/loop.h"

#define NAT BALE_NAT

BALE_INLINE bool both(T a, T b) { return (a != NAT) & (b != NAT); }
BALE_INLINE T plus(T a, T b) { return both(a, b) ? (T)((U)a + (U)b) : NAT; }
BALE_INLINE T negate(T a) { return (T)(0 - (U)a); } /* NaT stays */

/* NaT is the least int64. One step back, it has wrapped around to the greatest. */
BALE_INLINE T nat_last(T a) { return (T)((U)a - 1); }
BALE_INLINE T smaller(T a, T b) { return a < b ? a : b; }
BALE_INLINE T larger(T a, T b) { return nat_last(a) > nat_last(b) ? a : b; }
BALE_INLINE T smaller_time(T a, T b) { return nat_last(a) < nat_last(b) ? a : b; }
BALE_INLINE T larger_time(T a, T b) { return a > b ? a : b; }

BALE_INLINE bool divides(T a, T b) { return both(a, b) && b != 0; }
BALE_INLINE bool rounds_up(T a, T b) { return a % b != 0 && (a < 0) != (b < 0); }

BINARY(add, plus(a, b))
BINARY(subtract, plus(a, negate(b)))
BINARY(multiply, both(a, b) ? (T)((U)a *(U)b) : NAT)
BINARY(divide, divides(a, b) ? a / b : NAT)
BINARY(floor_divide, divides(a, b) ? a / b - rounds_up(a, b) : 0)
BINARY(remainder, divides(a, b) ? a % b + (rounds_up(a, b) ? b : 0) : NAT)
BINARY(minimum, smaller(a, b))
BINARY(maximum, larger(a, b))
BINARY(fmin, smaller_time(a, b))
BINARY(fmax, larger_time(a, b))
TEST(equal, 2, (a == b) & (a != NAT))
TEST(not_equal, 2, (a != b) | (a == NAT))
TEST(less, 2, (a < b) & (a != NAT))
TEST(less_equal, 2, (a <= b) & (a != NAT))
TEST(greater, 2, (a > b) & (b != NAT))
TEST(greater_equal, 2, (a >= b) & (b != NAT))
TEST(isnat, 1, a == NAT)
TEST(isfinite, 1, a != NAT)
TEST(isinf, 1, false)
UNARY(key, (U)nat_last(a) ^ (U)NAT)
UNARY(unkey, ((U)a ^ (U)NAT) + 1)

#define NAME sum
#define COMBINE plus
#define NEUTRAL 0
#define State T
#define Partial T
#define LANES 16
#include "kernel/typed/fold.inc"

#define NAME max
#define COMBINE larger
#define NEUTRAL (NAT + 1)
#define State T
#define Partial T
#define LANES 16
#include "kernel/typed/fold.inc"

#define NAME nanmin
#define COMBINE smaller_time
#define NEUTRAL NAT
#define State T
#define Partial T
#define LANES 16
#include "kernel/typed/fold.inc"

static void scan_sum(void *data, void *carry, size_t rows, size_t width, bool first) {
    T *x = data, *total = carry;
    for (size_t row = 0; row < rows; row++, x += width, first = false)
        for (size_t i = 0; i < width; i++)
            x[i] = total[i] = first ? x[i] : plus(total[i], x[i]);
}

INSTALLER(time) {
    USE(add), USE(subtract), USE(multiply), USE(divide), USE(floor_divide), USE(remainder);
    USE(minimum), USE(maximum), USE(fmin), USE(fmax), USE(equal), USE(not_equal), USE(less);
    USE(less_equal), USE(greater), USE(greater_equal), USE(isnat), USE(isfinite), USE(isinf);
    USE_AS(isnan, isnat);
    BORROW(negative, int64), BORROW(positive, int64), BORROW(absolute, int64), BORROW(sign, int64);
    BORROW(where, int64);
    for (bale_type other = 0; other < THIS_TYPE; other++) {
        kernels->cast[THIS_TYPE][other] = kernels->cast[BALE_TYPE_int64][other];
        kernels->cast[other][THIS_TYPE] = kernels->cast[other][BALE_TYPE_int64];
    }
    kernels->cast[THIS_TYPE][THIS_TYPE] = kernels->cast[BALE_TYPE_int64][BALE_TYPE_int64];
    kernels->key[THIS_TYPE] = kernels->rank[THIS_TYPE] = key_loop;
    kernels->unkey[THIS_TYPE] = unkey_loop;
    kernels->pack[THIS_TYPE] = kernels->pack[BALE_TYPE_int64];
    kernels->scan[BALE_STATISTIC_SUM][THIS_TYPE] = scan_sum;
    bale_reducer(*reducer)[BALE_TYPE_COUNT] = kernels->reducer;
    reducer[BALE_STATISTIC_SUM][THIS_TYPE] = REDUCER(sum, BALE_TYPE_int64, NULL);
    reducer[BALE_STATISTIC_MAX][THIS_TYPE] = REDUCER(max, BALE_TYPE_int64, NULL);
    reducer[BALE_STATISTIC_NANMIN][THIS_TYPE] = REDUCER(nanmin, BALE_TYPE_int64, NULL);
    reducer[BALE_STATISTIC_MIN][THIS_TYPE] = reducer[BALE_STATISTIC_MIN][BALE_TYPE_int64];
    reducer[BALE_STATISTIC_NANMAX][THIS_TYPE] = reducer[BALE_STATISTIC_MAX][BALE_TYPE_int64];
}
