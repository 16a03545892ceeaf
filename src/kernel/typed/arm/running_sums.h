/* The end of ../running_sums.h with NEON. */
#ifndef BALE_KERNEL_TYPED_ARM_RUNNING_SUMS_H
#define BALE_KERNEL_TYPED_ARM_RUNNING_SUMS_H

/* The vector, moved up by some bytes. */
#define MOVED(x, bytes) ((Vector)vextq_u8(vdupq_n_u8(0), (uint8x16_t)(x), 16 - (bytes)))

/* Each step doubles how many lanes a sum takes in. */
BALE_INLINE Vector accumulate(running *sums, Vector steps) {
    Vector x = steps;
    if (BITS <= 8)
        x += MOVED(x, 1);
    if (BITS <= 16)
        x += MOVED(x, 2);
    if (BITS <= 32)
        x += MOVED(x, 4);
    x += MOVED(x, 8);
    const Vector result = x + sums->before;
    sums->before += splat(x[PER_VECTOR - 1]);
    return result;
}

#endif
