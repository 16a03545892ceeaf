/* The extremes and the counts of a block's summary. */
#include "kernel/typed/typed.h"

#if IS_FLOAT
typedef S Key; /* in the order of the floats, and its own inverse */
#define LAST_KEY ((S)((U)-1 >> 1))
#define FIRST_KEY (~LAST_KEY)
BALE_INLINE Key key_of(U bits) { return (S)bits ^ (((S)bits >> (BITS - 1)) & LAST_KEY); }
BALE_INLINE U magnitude(U bits) { return bits & (U)LAST_KEY; }
BALE_INLINE bool is_nan(U bits, bool timed) {
    (void)timed;
    return (S)magnitude(bits) > (S)(BITS == 32 ? 0x7F800000 : INT64_C(0x7FF) << 52);
}
#else
typedef T Key;
#define LAST_KEY HIGHEST
#define FIRST_KEY LOWEST
BALE_INLINE Key key_of(U bits) { return clean((T)bits); }
BALE_INLINE U magnitude(U bits) { return bits; }
BALE_INLINE bool is_nan(U bits, bool timed) { return timed && (T)bits == LOWEST; }
#endif

#if BITS == 8
typedef uint16_t Count;
#else
typedef U Count;
#endif

typedef U Bits __attribute__((may_alias));

/* Widens the range by the elements, or only by those that are not NaN. */
BALE_INLINE void extend(Key *least, Key *greatest, const Bits *x, size_t count, bool timed,
                        bool skips) {
    Key low = *least, high = *greatest;
    for (size_t i = 0; i < count; i++) {
        const Key key = key_of(x[i]), nan = (Key)(skips && is_nan(x[i], timed) ? -1 : 0);
        const Key lower = (Key)((key & ~nan) | (LAST_KEY & nan)),
                  higher = (Key)((key & ~nan) | (FIRST_KEY & nan));
        low = lower < low ? lower : low;
        high = higher > high ? higher : high;
    }
    *least = low;
    *greatest = high;
}

BALE_INLINE void add(bale_summary *summary, const Bits *x, size_t count, bool timed) {
    Key low = LAST_KEY, high = FIRST_KEY;
    Count zeros = 0, nans = 0;
    extend(&low, &high, x, count, timed, false);
    /* The keys of NaNs lie beyond those of all numbers, and those of zeros are -1 and 0. */
    if (is_nan((U)key_of((U)low), timed) || is_nan((U)key_of((U)high), timed)) {
        low = LAST_KEY, high = FIRST_KEY;
        extend(&low, &high, x, count, timed, true);
        for (size_t i = 0; i < count; i++)
            nans = (Count)(nans + is_nan(x[i], timed));
    }
    if (low < 1 && (high > 0 || high + 1 > -IS_FLOAT))
        for (size_t i = 0; i < count; i++)
            zeros = (Count)(zeros + (magnitude(x[i]) == 0));
    if (nans < count) {
        const bool first = summary->nans == summary->count;
        if (first || low < key_of((U)summary->least))
            summary->least = (U)key_of((U)low);
        if (first || high > key_of((U)summary->greatest))
            summary->greatest = (U)key_of((U)high);
    }
    summary->count += (uint32_t)count;
    summary->nans += (uint32_t)nans;
    summary->nonzeros += (uint32_t)(count - zeros);
}

static void summarize(bale_summary *summary, const void *values, size_t count) {
    add(summary, values, count, false);
}

#if IS_SIGNED && BITS == 64
static void summarize_times(bale_summary *summary, const void *values, size_t count) {
    add(summary, values, count, true);
}
#endif

INSTALLER(summary) {
    kernels->summarize[THIS_TYPE] = summarize;
#if IS_SIGNED && BITS == 64
    kernels->summarize[BALE_TYPE_time] = summarize_times;
#endif
}
