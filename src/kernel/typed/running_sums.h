/* Running sums of lanes, across vectors: what undoes pack's differences. */
#ifndef BALE_KERNEL_TYPED_RUNNING_SUMS_H
#define BALE_KERNEL_TYPED_RUNNING_SUMS_H

#include "kernel/typed/lanes.h"

/* It starts with the value before the first in every lane of `before`, and zero in the rest. */
typedef struct running {
    Vector before, last[4];
} running;

#ifdef __AVX2__
#include "kernel/typed/x86/running_sums.h"
#elif defined(WITH_NEON)
#include "kernel/typed/arm/running_sums.h"
#else
/* Sums within each of the two words, and then adds the first one's total to the second. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    Vector x = steps;
    UNROLLED
    for (int bits = BITS; bits < 64; bits *= 2)
        x += (Vector)((Words)x << bits);
    x += (Vector)__builtin_shufflevector((Words){0}, (Words)splat(x[PER_VECTOR / 2 - 1]), 0, 2);
    const Vector result = x + sums->before;
    sums->before += splat(x[PER_VECTOR - 1]);
    return result;
}
#endif

#endif
