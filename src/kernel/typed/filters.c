/* The loops of image filters. Each takes all taps for one strip, which stays in registers. */
#include "kernel/filters.h"

#include "kernel/typed/typed.h"

#ifdef __AVX512F__
enum { VECTOR_BYTES = 64 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32 };
#else
enum { VECTOR_BYTES = 16 };
#endif

/* The elements of a strip: of doubles, and of this type. */
enum { SUMS = VECTOR_BYTES, STRIP = 4 * VECTOR_BYTES / sizeof(T) };

/* Two narrow integers add up exactly, and then need only one conversion. */
#if BITS < 32
typedef int32_t Pair;
#else
typedef double Pair;
#endif

/* Hides the step from the compiler, which might otherwise merge two taps' loops or swap the loops.
 */
BALE_INLINE int64_t next_tap(int64_t tap) {
    __asm__("" : "+r"(tap));
    return tap + 1;
}

static void sum(double *out, const void *in, size_t count, const bale_weighted_sum *work) {
    const bale_weighted_sum own = *work;
    for (size_t done = 0; done < count; done += SUMS) {
        const T *corner = (const T *)in + done;
        double sums[SUMS];
        for (size_t i = 0; i < SUMS; i++)
            sums[i] = 0;
        if (own.onto)
            for (size_t i = 0; i < SUMS; i++)
                sums[i] = out[done + i];
        for (int64_t k = 0; k < own.singles; k = next_tap(k)) {
            const T *x = corner + own.taps.offsets[k];
            for (size_t i = 0; i < SUMS; i++)
                sums[i] += (double)(Pair)x[i] * own.taps.weights[k];
        }
        for (int64_t k = own.singles; !own.antisymmetric && k < own.taps.count; k = next_tap(k)) {
            const T *x = corner + own.taps.offsets[k], *y = corner + own.span - own.taps.offsets[k];
            for (size_t i = 0; i < SUMS; i++)
                sums[i] += (double)((Pair)x[i] + (Pair)y[i]) * own.taps.weights[k];
        }
        for (int64_t k = own.singles; own.antisymmetric && k < own.taps.count; k = next_tap(k)) {
            const T *x = corner + own.taps.offsets[k], *y = corner + own.span - own.taps.offsets[k];
            for (size_t i = 0; i < SUMS; i++)
                sums[i] += (double)((Pair)x[i] - (Pair)y[i]) * own.taps.weights[k];
        }
        if (own.divisor != 1)
            for (size_t i = 0; i < SUMS; i++)
                sums[i] /= own.divisor;
        for (size_t i = 0; i < SUMS; i++)
            out[done + i] = sums[i];
    }
}

BALE_INLINE bool is_nan(T x) { return IS_FLOAT && __builtin_isnan((double)x); }

/* Unless one is NaN; then it is `b`. */
BALE_INLINE T lesser(T a, T b) { return a < b ? a : b; }
BALE_INLINE T greater(T a, T b) { return a > b ? a : b; }

BALE_INLINE T better(T a, T b, bool greatest) {
    const T best = greatest ? greater(a, b) : lesser(a, b);
    return is_nan(a) ? a : best;
}

BALE_INLINE void extreme(T *out, const T *in, size_t count, bale_taps taps, bool greatest) {
    for (size_t done = 0; done < count; done += STRIP) {
        T best[STRIP];
        for (size_t i = 0; i < STRIP; i++)
            best[i] = (in + taps.offsets[0])[done + i];
        for (int64_t k = 1; k < taps.count; k = next_tap(k)) {
            const T *x = in + done + taps.offsets[k];
            for (size_t i = 0; i < STRIP; i++)
                best[i] = better(x[i], best[i], greatest);
        }
        for (size_t i = 0; i < STRIP; i++)
            out[done + i] = best[i];
    }
}

static void least(void *out, const void *in, size_t count, const bale_taps *taps) {
    extreme(out, in, count, *taps, false);
}

static void greatest(void *out, const void *in, size_t count, const bale_taps *taps) {
    extreme(out, in, count, *taps, true);
}

BALE_INLINE T plus(T a, T b) { return IS_FLOAT ? (T)(a + b) : (T)((U)a + (U)b); }

BALE_INLINE void raised(double *out, const T *in, size_t count, bale_taps taps, const T *heights,
                        bool highest) {
    for (size_t done = 0; done < count; done += STRIP) {
        T best[STRIP];
        for (size_t i = 0; i < STRIP; i++)
            best[i] = highest ? LOWEST : HIGHEST;
        for (int64_t k = 1; k < taps.count; k = next_tap(k)) {
            const T *x = in + done + taps.offsets[k];
            for (size_t i = 0; i < STRIP; i++)
                best[i] = better(plus(x[i], heights[k]), best[i], highest);
        }
        const T *x = in + done + taps.offsets[0];
        const double height = taps.weights[0];
        const bool alone = taps.count == 1;
        for (size_t i = 0; i < STRIP; i++) {
            const double first = (double)x[i] + height, rest = alone ? first : (double)best[i];
            const double both = (highest ? first > rest : first < rest) ? first : rest;
            out[done + i] = __builtin_isnan(first) ? first : both;
        }
    }
}

static void least_raised(double *restrict out, const void *restrict in, size_t count,
                         const bale_taps *taps, const void *heights) {
    raised(out, in, count, *taps, heights, false);
}

static void greatest_raised(double *restrict out, const void *restrict in, size_t count,
                            const bale_taps *taps, const void *heights) {
    raised(out, in, count, *taps, heights, true);
}

BALE_INLINE void compare(T *restrict low, T *restrict high) {
    for (size_t i = 0; i < STRIP; i++) {
        const T a = low[i], b = high[i];
        low[i] = lesser(a, b);
        high[i] = greater(b, a);
    }
}

static void select_rank(void *restrict out, const void *restrict in, size_t count,
                        const bale_taps *window, const bale_network *sorter, int64_t rank,
                        void *restrict scratch) {
    const bale_taps taps = *window;
    const bale_network network = *sorter;
    T(*slots)[STRIP] = scratch;
    for (size_t done = 0; done < count; done += STRIP) {
        T nans[STRIP];
        for (size_t i = 0; i < STRIP; i++)
            nans[i] = 0;
        for (int64_t k = 0; k < taps.count; k = next_tap(k)) {
            const T *x = (const T *)in + done + taps.offsets[k];
            for (size_t i = 0; i < STRIP; i++) {
                slots[k][i] = x[i];
                nans[i] = is_nan(x[i]) ? x[i] : nans[i];
            }
        }
        for (int64_t k = 0; k < network.count; k = next_tap(k)) {
            compare(slots[network.comparators[k][0]], slots[network.comparators[k][1]]);
        }
        for (size_t i = 0; i < STRIP; i++) {
            const T chosen = slots[rank][i];
            ((T *)out)[done + i] = is_nan(nans[i]) ? nans[i] : chosen;
        }
    }
}

#if BITS == 8 && !IS_SIGNED
BALE_INLINE void masked(T *out, const T *in, size_t count, bale_taps taps, int64_t centre,
                        bool dilates) {
    for (size_t done = 0; done < count; done += STRIP) {
        T bits[STRIP];
        for (size_t i = 0; i < STRIP; i++)
            bits[i] = !dilates;
        for (int64_t k = 0; k < taps.count; k = next_tap(k)) {
            const T *x = in + done + taps.offsets[k];
            for (size_t i = 0; i < STRIP; i++)
                bits[i] = (T)(dilates ? bits[i] | x[i] : bits[i] & x[i]);
        }
        const T *own = in + done + centre;
        for (size_t i = 0; i < STRIP; i++)
            out[done + i] = own[i] & 2 ? bits[i] | 2 : own[i];
    }
}

static void erode(void *restrict out, const void *restrict in, size_t count, const bale_taps *taps,
                  int64_t centre) {
    masked(out, in, count, *taps, centre, false);
}

static void dilate(void *restrict out, const void *restrict in, size_t count, const bale_taps *taps,
                   int64_t centre) {
    masked(out, in, count, *taps, centre, true);
}
#define MASKED erode, dilate
#else
#define MASKED NULL, NULL
#endif

INSTALLER(filters) {
    static const bale_filter_kernels own = {
        sum, {least, greatest}, {least_raised, greatest_raised}, select_rank, {MASKED}};
    kernels->filters[THIS_TYPE] = &own;
}
