/* Philox's counter is the block, the draw and the round. For MRG32k3a, a draw is one of L'Ecuyer's
 * streams of 2**127 steps, and a round one of its substreams of 2**76. */
#include "ops/random/engine.h"

#include "base/util.h"

#include <pthread.h>

#define MODULUS_1 UINT64_C(4294967087)
#define MODULUS_2 UINT64_C(4294944443)

enum { BLOCK_POWER = 2, ROUND_POWER = 76, DRAW_POWER = 127, POWERS = DRAW_POWER + 48 };

/* For each of the two recurrences, the matrix of 2**power steps, column by column. */
static uint64_t leaps[POWERS][2][3][3] = {
    {{{0, 0, MODULUS_1 - 810728}, {1, 0, 1403580}, {0, 1, 0}},
     {{0, 0, MODULUS_2 - 1370589}, {1, 0, 0}, {0, 1, 527612}}}};

BALE_INLINE void transform(uint64_t *vector, uint64_t matrix[3][3], uint64_t modulus) {
    uint64_t sums[3] = {0};
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            sums[row] += matrix[column][row] * vector[column] % modulus;
    for (int row = 0; row < 3; row++)
        vector[row] = sums[row] % modulus;
}

static void find_leaps(void) {
    for (int power = 1; power < POWERS; power++) {
        memcpy(leaps[power], leaps[power - 1], sizeof leaps[power]);
        for (int column = 0; column < 3; column++) {
            transform(leaps[power][0][column], leaps[power - 1][0], MODULUS_1);
            transform(leaps[power][1][column], leaps[power - 1][1], MODULUS_2);
        }
    }
}

/* Goes `count` times 2**power steps ahead. */
static void skip(uint64_t *state, uint64_t count, int power) {
    for (; count; count &= count - 1) {
        transform(state, leaps[power + __builtin_ctzll(count)][0], MODULUS_1);
        transform(state + 3, leaps[power + __builtin_ctzll(count)][1], MODULUS_2);
    }
}

static void start_draw(bale_random_stream *stream, uint64_t draw) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_leaps);
    skip(stream->state, draw, DRAW_POWER);
}

/* SplitMix64's finalizer: near seeds must not give states that are linear in each other. */
static uint64_t scrambled(uint64_t x) {
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

void bale_stream_from_seed(bale_random_stream *stream, bale_random_engine engine, uint64_t seed,
                           uint64_t draw) {
    *stream = (bale_random_stream){engine, seed, draw, {0}};
    if (engine == BALE_ENGINE_PHILOX)
        return;
    for (int i = 0; i < BALE_MRG_WORDS; i++)
        stream->state[i] = 1 + scrambled(seed += UINT64_C(0x9e3779b97f4a7c15)) % (MODULUS_2 - 1);
    start_draw(stream, draw);
}

bale_status bale_stream_from_state(bale_random_stream *stream, const int64_t *state, uint64_t draw,
                                   bale_error *error) {
    *stream = (bale_random_stream){.engine = BALE_ENGINE_MRG32K3A};
    bool valid = (state[0] | state[1] | state[2]) && (state[3] | state[4] | state[5]);
    for (int i = 0; i < BALE_MRG_WORDS; i++) {
        stream->state[i] = (uint64_t)state[i];
        valid &= stream->state[i] < (i < 3 ? MODULUS_1 : MODULUS_2);
    }
    if (!valid)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "a state of MRG32k3a is three numbers below 4294967087 and three below "
                         "4294944443, with none negative and neither three all 0");
    start_draw(stream, draw);
    return BALE_OK;
}

/* From 1 to MODULUS_1. */
BALE_INLINE uint64_t next_word(uint64_t *state) {
    const uint64_t x = (1403580 * state[1] + 810728 * (MODULUS_1 - state[0])) % MODULUS_1;
    const uint64_t y = (527612 * state[5] + 1370589 * (MODULUS_2 - state[3])) % MODULUS_2;
    state[0] = state[1], state[1] = state[2], state[2] = x;
    state[3] = state[4], state[4] = state[5], state[5] = y;
    return x - y + (x > y ? 0 : MODULUS_1);
}

void bale_stream_words(uint64_t (*blocks)[2], const bale_random_stream *stream,
                       const bale_kernels *kernels, uint32_t round, uint64_t first, size_t count) {
    if (stream->engine == BALE_ENGINE_PHILOX) {
        kernels->random.philox(blocks, stream->key, first, stream->draw | (uint64_t)round << 48,
                               count);
        return;
    }
    uint64_t start[BALE_MRG_WORDS];
    memcpy(start, stream->state, sizeof start);
    skip(start, round, ROUND_POWER);
    skip(start, first, BLOCK_POWER);
    uint64_t state[] = {start[0], start[1], start[2], start[3], start[4], start[5]};
    for (size_t i = 0; i < 2 * count; i++) {
        const uint64_t low = next_word(state);
        blocks[i / 2][i % 2] = low | next_word(state) << 32;
    }
}

void bale_stream_bits(uint64_t (*blocks)[2], const bale_random_stream *stream,
                      const bale_kernels *kernels, uint32_t round, uint64_t first, size_t count) {
    const uint64_t range = MODULUS_1 * MODULUS_1;
    const uint64_t excess = (uint64_t)(((bale_int128)-range << 64) / range); /* 2**64 / range - 1 */
    bale_stream_words(blocks, stream, kernels, round, first, count);
    for (size_t i = 0; stream->engine == BALE_ENGINE_MRG32K3A && i < 2 * count; i++) {
        uint64_t *pair = &blocks[i / 2][i % 2];
        const uint64_t value = ((*pair >> 32) - 1) * MODULUS_1 + ((uint32_t)*pair - 1);
        *pair = value + (uint64_t)((bale_int128)value * excess >> 64);
    }
}
