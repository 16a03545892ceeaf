/* The two engines, as functions from a place in a stream to random bits.
 *
 * A seed and a draw name a stream of blocks, each of four 32-bit words. A sampler that needs more
 * than one block for an element takes the same block of the stream's further rounds. */
#ifndef BALE_OPS_RANDOM_ENGINE_H
#define BALE_OPS_RANDOM_ENGINE_H

#include "base/error.h"
#include "kernel/kernels.h"

#define BALE_MAX_DRAW ((INT64_C(1) << 48) - 1)

enum { BALE_MRG_WORDS = 6 };

typedef enum bale_random_engine { BALE_ENGINE_PHILOX, BALE_ENGINE_MRG32K3A } bale_random_engine;

typedef struct bale_random_stream {
    bale_random_engine engine;
    uint64_t key, draw;             /* Philox's */
    uint64_t state[BALE_MRG_WORDS]; /* MRG32k3a's, at the start of the stream */
} bale_random_stream;

void bale_stream_from_seed(bale_random_stream *stream, bale_random_engine engine, uint64_t seed,
                           uint64_t draw);

/* From MRG32k3a's own seed of six words. */
bale_status bale_stream_from_state(bale_random_stream *stream, const int64_t *state, uint64_t draw,
                                   bale_error *error);

/* The words as the engine's authors define them. */
void bale_stream_words(uint64_t (*blocks)[2], const bale_random_stream *stream,
                       const bale_kernels *kernels, uint32_t round, uint64_t first, size_t count);

/* The same, stretched where they do not cover all 32 bits evenly. */
void bale_stream_bits(uint64_t (*blocks)[2], const bale_random_stream *stream,
                      const bale_kernels *kernels, uint32_t round, uint64_t first, size_t count);

#endif
