/* Chooses the predictor of a series, from a sample of its elements. */
#ifndef BALE_CODEC_ENTROPY_PREDICTOR_H
#define BALE_CODEC_ENTROPY_PREDICTOR_H

#include "codec/entropy/series.h"

/* A sample is made of short stretches. Its last places may lie beyond the `count` elements. */
enum { BALE_SAMPLE_STRETCH = 16 };
int64_t bale_sample_size(int64_t count);
int64_t bale_sample_place(int64_t index, int64_t count);

int64_t bale_predictor_scratch(int64_t count);

/* Returns about how many bits the series will take. Unless it is `thorough`, it tries only the
 * simplest predictors, which is enough to compare two sorts of keys. Marked keys may change. */
double bale_choose_predictor(bale_predictor *predictor, const bale_series_encoder *encoder,
                             const bale_series *series, bool thorough);

/* Gives the differences of `order` in one of the spares, from those of the call before. */
void *bale_next_differences(const bale_series_encoder *encoder, const bale_series *series,
                            const bale_predictor *predictor, int order);

#endif
