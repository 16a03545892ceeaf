/* The loops behind random arrays. None depends on the instruction set for its result. */
#ifndef BALE_KERNEL_RANDOM_H
#define BALE_KERNEL_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* The variates that take as many random bits as they have themselves. */
typedef enum bale_variate {
    BALE_VARIATE_UNIFORM,
    BALE_VARIATE_NORMAL,
    BALE_VARIATE_EXPONENTIAL,
    BALE_VARIATE_COUNT
} bale_variate;

/* `count` is even. */
typedef void bale_variate_loop(void *out, const void *bits, size_t count);

typedef struct bale_random_kernels {
    /* Philox4x32-10 of `count` counters, whose lower halves go up from `low`. */
    void (*philox)(uint64_t (*blocks)[2], uint64_t key, uint64_t low, uint64_t high, size_t count);
    bale_variate_loop *single[BALE_VARIATE_COUNT], *twofold[BALE_VARIATE_COUNT]; /* precision */
} bale_random_kernels;

#endif
