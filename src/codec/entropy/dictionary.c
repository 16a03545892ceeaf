/* Keys that are ranks among a block's distinct values. They suit data that were quantized unevenly,
 * or by arithmetic that no lattice repeats, and labels that lie far apart. */
#include "codec/entropy/mapping.h"

#include <math.h>

typedef struct table {
    int bits;
    uint16_t *slots; /* 0, or 1 more than the number of an entry */
    uint64_t *words, *sorted, *spare;
    uint32_t *order;
} table;

static int bits_for(int64_t count) {
    return 66 - __builtin_clzll((uint64_t)bale_most_entries(count) | 1);
}

int64_t bale_ranking_scratch(int64_t count) {
    return (INT64_C(2) << bits_for(count)) +
           (8 + 8 + 12 + 4) * bale_entropy_room(bale_most_entries(count));
}

static table table_in(void *scratch, int64_t count) {
    const int64_t room = bale_entropy_room(bale_most_entries(count));
    uint64_t *words = scratch;
    uint32_t *order = (uint32_t *)(words + 3 * room) + room;
    return (table){bits_for(count), (uint16_t *)(order + room), words,
                   words + room,    words + 2 * room,           order};
}

/* Gives each word the number of its entry as its key. Returns the entries; 0 if there are too many.
 */
BALE_INLINE int64_t number_words(void *keys, const table *self, const bale_words *words, int size) {
    const int64_t count = words->grid.count, most = bale_most_entries(count);
    const uint64_t mask = (UINT64_C(1) << self->bits) - 1;
    int64_t entries = 0, collisions = 0;
    memset(self->slots, 0, (size_t)2 << self->bits);
    for (int64_t at = 0; at < count; at++) {
        const uint64_t word = bale_word_at(words->data, at, size);
        uint64_t slot = (word ^ word >> 32) * UINT64_C(0x9E3779B97F4A7C15) >> (64 - self->bits);
        for (; self->slots[slot] && self->words[self->slots[slot] - 1] != word;
             slot = (slot + 1) & mask)
            if (++collisions > 4 * count)
                return 0;
        if (!self->slots[slot]) {
            if (entries == most)
                return 0;
            self->words[entries++] = word;
            self->slots[slot] = (uint16_t)entries;
        }
        bale_set_word(keys, at, self->slots[slot] - 1U, size == 8 ? 8 : 4);
    }
    return entries;
}

bool bale_map_ranks(bale_mapped *mapped, bale_ranking *dictionary, const bale_words *words) {
    const bale_dtype *dtype = words->dtype;
    const int width = bale_key_width(dtype);
    const table self = table_in(dictionary->scratch, words->grid.count);
    const int64_t entries = dtype->size == 4
                                ? number_words(mapped->keys, &self, words, 4)
                                : number_words(mapped->keys, &self, words, dtype->size);
    if (entries < 2)
        return false;
    for (int64_t i = 0; i < entries; i++)
        self.sorted[i] =
            (uint64_t)bale_ordered(self.words[i], dtype->kind, dtype->size) ^ UINT64_C(1) << 63;
    words->kernels->keys[BALE_TYPE_uint64].sort(self.sorted, self.order, (size_t)entries,
                                                self.spare);
    uint32_t *ranks = (uint32_t *)self.spare;
    dictionary->count = entries;
    dictionary->bits = 8 * 160;
    uint64_t gap = 0;
    for (int64_t i = 0; i < entries; i++) {
        ranks[self.order[i]] = (uint32_t)i;
        bale_set_word(dictionary->entries, i, self.words[self.order[i]], dtype->size);
        const uint64_t next = i ? self.sorted[i] - self.sorted[i - 1] : 0;
        dictionary->bits += 1 + log2(1 + fabs((double)next - (double)gap));
        gap = next;
    }
    for (int64_t at = 0; at < words->grid.count; at++)
        bale_set_word(mapped->keys, at, ranks[bale_key_at(mapped->keys, width, at)], width);
    return true;
}
