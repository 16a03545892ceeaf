/* Sorts byte strings in memory, by MSD radix sort with digits of 8 bytes.
 *
 * The strings stay where they are, and their indices are sorted: by the first digit, with the
 * kernel for integers, and then by the next digit within each range that ties. So
 * "temperature_max", "wind" and "temperature_min" take one sort of all three, and one of two by
 * "ure_max" and "ure_min". */
#include "base/util.h"
#include "ops/sort/sort.h"

/* The most strings that are sorted by insertion. */
enum { FEW = 12 };

/* Some of the strings, which are the same up to `depth`. */
typedef struct range {
    uint32_t start, count, depth;
} range;

typedef struct tools {
    const bale_sorting *sorting;
    uint64_t *keys;
    uint32_t *order, *moves, *moved;
    range *pending;
    void *scratch;
    size_t height;
} tools;

static const uint8_t *key_of(const tools *self, uint32_t item, range part) {
    return (const uint8_t *)self->sorting->keys + (size_t)item * (size_t)self->sorting->key_size +
           part.depth;
}

static void sort_by_insertion(const tools *self, range part) {
    uint32_t *order = self->order + part.start;
    const size_t rest = (size_t)self->sorting->compared - part.depth;
    for (uint32_t i = 1; i < part.count; i++) {
        const uint32_t item = order[i];
        uint32_t at = i;
        for (; at && memcmp(key_of(self, order[at - 1], part), key_of(self, item, part), rest) > 0;
             at--)
            order[at] = order[at - 1];
        order[at] = item;
    }
}

/* Sorts by the next 8 bytes, and notes the ranges where those are the same. */
static void refine(tools *self, range part) {
    uint32_t *order = self->order + part.start;
    const uint32_t rest = (uint32_t)self->sorting->compared - part.depth,
                   width = rest < 8 ? rest : 8;
    uint64_t differ = 0;
    for (uint32_t i = 0; i < part.count; i++) {
        self->keys[i] = bale_load_be(key_of(self, order[i], part), 8) >> (64 - 8 * width);
        differ |= self->keys[i] ^ self->keys[0];
    }
    if (differ) {
        self->sorting->kernels->sort(self->keys, self->moves, part.count, self->scratch);
        for (uint32_t i = 0; i < part.count; i++)
            self->moved[i] = order[self->moves[i]];
        memcpy(order, self->moved, part.count * sizeof *order);
    }
    for (uint32_t first = 0, end = 0; rest > 8 && first < part.count; first = end) {
        while (end < part.count && self->keys[end] == self->keys[first])
            end++;
        if (end - first > 1)
            self->pending[self->height++] =
                (range){part.start + first, end - first, part.depth + 8};
    }
}

const void *bale_sort_byte_keys(const bale_sorting *sorting, int64_t count) {
    const int64_t size = sorting->key_size;
    uint8_t *scratch = sorting->scratch, *sorted = bale_carve(&scratch, count * size);
    tools own = {sorting};
    own.keys = bale_carve(&scratch, 8 * count);
    own.order = bale_carve(&scratch, 4 * count);
    own.moves = bale_carve(&scratch, 4 * count);
    own.moved = bale_carve(&scratch, 4 * count);
    own.pending = bale_carve(&scratch, (count / 2 + 1) * (int64_t)sizeof(range));
    own.scratch = scratch;
    for (uint32_t i = 0; i < count; i++)
        own.order[i] = i;
    for (own.pending[own.height++] = (range){0, (uint32_t)count, 0}; own.height;) {
        const range part = own.pending[--own.height];
        if (part.count <= FEW)
            sort_by_insertion(&own, part);
        else
            refine(&own, part);
    }
    for (int64_t i = 0; i < count; i++)
        memcpy(sorted + i * size, key_of(&own, own.order[i], (range){0}), (size_t)size);
    return sorted;
}

int64_t bale_search_byte_keys(const bale_sorting *sorting, const uint8_t *keys, int64_t count,
                              const uint8_t *key, bool inclusive) {
    int64_t low = 0;
    for (int64_t high = count; low < high;) {
        const int64_t middle = (low + high) / 2;
        const int order = memcmp(keys + middle * sorting->key_size, key, (size_t)sorting->compared);
        if (order < 0 || (inclusive && order == 0))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
