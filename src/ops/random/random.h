/* Random arrays. An element depends only on the stream, its position in C order and its parameters,
 * so none is ever stored. */
#ifndef BALE_OPS_RANDOM_RANDOM_H
#define BALE_OPS_RANDOM_RANDOM_H

#include "graph/arrange.h"
#include "ops/random/samplers.h"

/* Standard variates of float32 or float64; with uint32, the engine's own words. */
bale_array *bale_build_variates(bale_builder *in, const bale_random_stream *stream,
                                bale_variate variate, const bale_dtype *dtype,
                                const bale_extents *shape);

/* The result and the two parameters, which broadcast to `shape`, have dtypes of 8 bytes. */
bale_array *bale_build_samples(bale_builder *in, const bale_random_stream *stream,
                               const bale_sampler *sampler, bale_array *const *parameters,
                               const bale_dtype *dtype, const bale_extents *shape);

typedef struct bale_ks_result {
    double statistic, pvalue;
} bale_ks_result;

/* The two-sided Kolmogorov-Smirnov test of two samples. It computes now. */
bale_ks_result bale_build_ks_test(bale_builder *in, bale_array *x, bale_array *y);

#endif
