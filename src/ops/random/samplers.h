/* The distributions that are sampled one element at a time, most of them by rejection. */
#ifndef BALE_OPS_RANDOM_SAMPLERS_H
#define BALE_OPS_RANDOM_SAMPLERS_H

#include "ops/random/engine.h"

enum { BALE_SAMPLER_BATCH = 256, BALE_SAMPLER_PARAMETERS = 2 };

/* A parameter or a result. */
typedef union bale_sample {
    double real;
    int64_t whole;
    uint64_t bits;
} bale_sample;

struct bale_dice;

typedef struct bale_sampler {
    bale_sample (*sample)(struct bale_dice *dice, bale_sample first, bale_sample second);
    uint32_t rounds; /* that nearly every element takes */
} bale_sampler;

/* With their parameters, which must be valid. Those in capitals, and their results, are integers.
 */
extern const bale_sampler bale_lognormal_sampler, /* mean, sigma */
    bale_gamma_sampler,                           /* shape, scale */
    bale_beta_sampler,                            /* a, b */
    bale_poisson_sampler,                         /* lam; an integer results */
    bale_binomial_sampler,                        /* N, p */
    bale_integer_sampler;                         /* LEAST, GREATEST, both modulo 2**64 */

/* The elements from `position` on, at most a batch. Parameters are `step` apart, which may be 0. */
void bale_sample_batch(bale_sample *out, const bale_sampler *sampler,
                       const bale_random_stream *stream, const bale_kernels *kernels,
                       const bale_sample *const *parameters, size_t step, uint64_t position,
                       size_t count);

#endif
