/* The kernels of pack's entropy form, which take a whole block at a time. docs/formats.md specifies
 * the encoding, and codec/entropy/entropy.h gives an outline.
 *
 * Every array has room for its count up to a whole group, and may be read for a vector past that.
 */
#ifndef BALE_KERNEL_ENTROPY_H
#define BALE_KERNEL_ENTROPY_H

#include "base/util.h"

enum {
    BALE_RANS_LANES = 32,    /* states that take turns; their elements form a group */
    BALE_RANS_LOW = 1 << 16, /* the least state, and the one that each encoder starts from */
    BALE_RANS_GROUP_BYTES = 6 * BALE_RANS_LANES, /* the most that a group takes */
    BALE_MAX_CONTEXTS = 16,
    BALE_LEAST_ABOVE = BALE_RANS_LANES + 2,

    BALE_SYMBOL_HOLE = 124, /* those before it are residuals; the last stands for a patch */
    BALE_SYMBOLS = 128,
    /* An element's **level** tells the size of its residual, as a logarithm. From here on, it marks
     * one that has no key: each hole value in turn, and then a patch. */
    BALE_LEVEL_HOLE = 512,
    BALE_LEVEL_PATCH = BALE_LEVEL_HOLE + BALE_SYMBOLS - 1 - BALE_SYMBOL_HOLE,
    BALE_MAX_HOLES = BALE_LEVEL_PATCH - BALE_LEVEL_HOLE,

    BALE_MAX_ORDER = 7,
    BALE_MAX_TAPS = 12,
    BALE_LEAST_LAG = 16,
    BALE_WEIGHT_BITS = 6 /* of the fraction */
};

typedef enum bale_mapping {
    BALE_MAPPING_PLAIN,
    BALE_MAPPING_ORDERED, /* of floats: negative ones count down */
    BALE_MAPPING_ROTATED, /* of floats: the sign is the lowest bit */
    BALE_MAPPING_LATTICE,
    BALE_MAPPING_DICTIONARY
} bale_mapping;

/* Differences of `order` along rows, less a bias, less a weighted sum of those in earlier rows. */
typedef struct bale_predictor {
    int order, taps;
    int64_t stride, row;
    int64_t first, bias; /* `first` stands in for the keys before the first */
    int64_t lags[BALE_MAX_TAPS], weights[BALE_MAX_TAPS];
} bale_predictor;

/* An element's **activity** sums the levels near `above` and at `behind` elements before it. Its
 * context is the number of thresholds which that reaches. */
typedef struct bale_contexts {
    int64_t above, behind;
    int count;
    uint16_t thresholds[BALE_MAX_CONTEXTS - 1];
} bale_contexts;

/* A decoder's table has one entry for each context and each of its 2^bits slots. */
static inline uint32_t bale_rans_entry(uint32_t symbol, uint32_t frequency, uint32_t rank) {
    return symbol | (frequency - 1) << 8 | rank << 20;
}

typedef struct bale_rans_stream {
    bale_contexts contexts;
    int bits;
    const uint32_t *table;
    const uint8_t *data, *end; /* the states, and then words of 16 bits */
} bale_rans_stream;

/* The bits of a residual that its symbol leaves out. */
static inline int bale_raw_bits(int symbol) {
    return symbol < 4 || symbol >= BALE_SYMBOL_HOLE ? 0 : (symbol >> 2) - 1;
}

/* Of each unsigned type, for all words of its size. Keys have 32 bits, or 64 if the words have. */
typedef struct bale_word_kernels {
    /* The bits that are set in some word, apart from BALE_MAX_HOLES that are `ignored`. */
    uint64_t (*survey)(const void *words, int64_t count, const uint64_t *ignored);
    /* For the mappings up to ROTATED, which drop `shift` low bits. */
    void (*to_keys)(void *keys, const void *words, int64_t count, bale_mapping mapping, int shift,
                    bool is_signed);
    void (*from_keys)(void *words, const void *keys, int64_t count, bale_mapping mapping,
                      int shift);
    /* A key beyond the entries gives the first. */
    void (*look_up)(void *words, const void *keys, int64_t count, const void *entries,
                    int64_t entry_count);
    /* Gives `level` to each `word`; and the reverse, which takes up to a run and counts them. */
    void (*mark)(uint16_t *marks, const void *words, int64_t count, uint64_t word, uint16_t level);
    int64_t (*fill)(void *words, const uint16_t *marks, int64_t count, uint64_t word,
                    uint16_t level);
} bale_word_kernels;

/* Of uint32 and uint64, which are the keys. `marks` are levels, or null if all have keys. */
typedef struct bale_predictor_kernels {
    /* One order of differences. Each key that is marked first gets the value of the one before. */
    void (*subtract)(void *differences, void *keys, const uint16_t *marks, int64_t count,
                     const bale_predictor *predictor, int64_t first);
    /* Takes the bias off the differences, and then gives what the taps miss. */
    void (*filter)(void *residuals, void *differences, const uint16_t *marks, int64_t count,
                   const bale_predictor *predictor);
    /* Undoes all that, in place. */
    void (*restore)(void *keys, const uint16_t *marks, int64_t count,
                    const bale_predictor *predictor);
} bale_predictor_kernels;

/* These take whole groups. */
typedef struct bale_symbol_kernels {
    /* Leaves only the raw bits in the residuals. */
    void (*classify)(uint8_t *symbols, uint16_t *levels, uint32_t *residuals, const uint16_t *marks,
                     int64_t count);
    void (*measure)(uint16_t *activities, const uint16_t *levels, int64_t count,
                    const bale_contexts *contexts);
    /* False unless the stream ends just where it should. */
    bool (*decode)(uint32_t *residuals, uint16_t *levels, int64_t count,
                   const bale_rans_stream *stream);
} bale_symbol_kernels;

#endif
