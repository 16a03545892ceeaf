/* How the words of a block become keys, and back. A word that gets no key is marked: as one of a
 * few
 * **hole** values, which are frequent, or as a **patch**, which is stored as it is. */
#ifndef BALE_CODEC_ENTROPY_MAPPING_H
#define BALE_CODEC_ENTROPY_MAPPING_H

#include "codec/entropy/series.h"

enum { BALE_MAX_SEGMENTS = 256 };

/* Consecutive words on one lattice. */
typedef struct bale_segment {
    int64_t length;
    bale_lattice lattice;
} bale_segment;

static inline int bale_key_width(const bale_dtype *word) { return word->size == 8 ? 8 : 4; }
static inline int64_t bale_most_entries(int64_t count) { return bale_min(count / 8, 16384); }

static inline const bale_word_kernels *bale_word_kernels_for(const bale_kernels *kernels,
                                                             const bale_dtype *word) {
    return kernels->words[bale_dtype_find('u', (size_t)word->size)->type];
}

BALE_INLINE uint64_t bale_word_at(const void *words, int64_t at, int size) {
    return size == 1   ? ((const uint8_t *)words)[at]
           : size == 2 ? ((const uint16_t *)words)[at]
           : size == 4 ? ((const uint32_t *)words)[at]
                       : ((const uint64_t *)words)[at];
}

BALE_INLINE void bale_set_word(void *words, int64_t at, uint64_t word, int size) {
    if (size == 1)
        ((uint8_t *)words)[at] = (uint8_t)word;
    else if (size == 2)
        ((uint16_t *)words)[at] = (uint16_t)word;
    else if (size == 4)
        ((uint32_t *)words)[at] = (uint32_t)word;
    else
        ((uint64_t *)words)[at] = word;
}

/* The rest is the encoder's. */

typedef struct bale_words {
    const bale_kernels *kernels;
    const void *data; /* may be read for BALE_PACK_GROUP more */
    const bale_dtype *dtype;
    bale_grid grid;
    /* Values that are common enough to be holes, if a mapping does not suit them. */
    uint64_t suspects[BALE_MAX_HOLES];
    int suspect_count;
} bale_words;

/* Which of the suspects a word is, as the level that marks it; otherwise that of a patch. */
static inline uint16_t bale_mark_of(const bale_words *words, uint64_t word) {
    for (int i = 0; i < words->suspect_count; i++)
        if (word == words->suspects[i])
            return (uint16_t)(BALE_LEVEL_HOLE + i);
    return BALE_LEVEL_PATCH;
}

/* A mapping and its outcome. The arrays have `bale_entropy_room`. */
typedef struct bale_mapped {
    bale_mapping mapping;
    int shift;
    bale_segment segments[BALE_MAX_SEGMENTS];
    int segment_count;
    void *keys, *corrections;
    uint16_t *marks;
    bool has_marks, has_corrections;
    int64_t patch_count;
} bale_mapped;

static inline void bale_clear_marks(bale_mapped *mapped, int64_t count) {
    memset(mapped->marks, 0, (size_t)bale_entropy_room(count) * sizeof *mapped->marks);
    mapped->patch_count = mapped->segment_count = 0;
    mapped->has_marks = mapped->has_corrections = false;
}

/* holes.c */

void bale_find_suspects(bale_words *words);

/* Marks the suspects whose keys would cost more than their marks. */
void bale_cut_holes(bale_mapped *mapped, const bale_words *words);

/* Each of these needs marks that are clear, and returns false if its mapping does not apply. */

/* keys.c */

bool bale_map_bits(bale_mapped *mapped, const bale_words *words);

/* `named` is the only one to try, if it has a form. */
bool bale_map_lattices(bale_mapped *mapped, const bale_words *words, const bale_lattice *named);

/* dictionary.c */

typedef struct bale_ranking {
    void *entries; /* the distinct words, in the order of their values */
    int64_t count;
    double bits; /* about what they take */
    void *scratch;
} bale_ranking;

int64_t bale_ranking_scratch(int64_t count);

/* The keys are the ranks of the words. */
bool bale_map_ranks(bale_mapped *mapped, bale_ranking *dictionary, const bale_words *words);

/* A word as a signed number that has the order of the values. */
BALE_INLINE int64_t bale_ordered(uint64_t word, char kind, int size) {
    const int unused = 64 - 8 * size;
    const int64_t extended = (int64_t)(word << unused) >> unused;
    if (kind == 'f')
        return extended ^ (int64_t)((uint64_t)(extended >> 63) >> (unused + 1));
    return kind == 'u' || kind == 'b' ? (int64_t)word : extended;
}

#endif
