/* Integer operations that wrap around, where C's would overflow. */
#ifndef BALE_KERNEL_TYPED_WRAPPING_H
#define BALE_KERNEL_TYPED_WRAPPING_H

#include "kernel/typed/loop.h"

/* Unsigned, and wide enough that C does not promote it to a signed int, which could overflow. */
#if BITS == 64
typedef uint64_t Wrapping;
#else
typedef uint32_t Wrapping;
#endif

BALE_INLINE bool is_negative(T x) {
#if IS_SIGNED
    return x < 0;
#else
    (void)x;
    return false;
#endif
}

BALE_INLINE T negate(T x) { return (T)(0 - (Wrapping)x); }
BALE_INLINE T times(T a, T b) { return (T)((Wrapping)a * (Wrapping)b); }
BALE_INLINE U magnitude(T x) { return (U)(is_negative(x) ? negate(x) : x); }

#endif
