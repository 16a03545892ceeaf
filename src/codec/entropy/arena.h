/* Cuts arrays from one allocation. Without memory it only adds up their sizes, so the same code
 * tells how much to reserve. */
#ifndef BALE_CODEC_ENTROPY_ARENA_H
#define BALE_CODEC_ENTROPY_ARENA_H

#include "base/dtype.h"
#include "base/util.h"

typedef struct bale_arena {
    uint8_t *memory;
    int64_t used;
} bale_arena;

static inline void *bale_arena_take(bale_arena *arena, int64_t size) {
    const int64_t start = arena->used;
    arena->used += bale_round_up(size, 64);
    return arena->memory ? arena->memory + start : NULL;
}

static inline void bale_note_widest(void *widest, const bale_dtype *word, int offset) {
    (void)offset;
    *(int *)widest = (int)bale_max(*(int *)widest, word->size);
}

static inline int bale_widest_word(const bale_dtype *dtype) {
    int widest = 1;
    bale_visit_words(dtype, bale_note_widest, &widest);
    return widest;
}

#endif
