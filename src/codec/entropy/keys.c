/* Keys from the words' own bits, and from lattices.
 *
 * Pack's search finds the lattices. One for the whole block is tried first. Otherwise a segment
 * ends where misses begin to crowd, and the search starts again there: monthly means of whole
 * numbers, for one, have a lattice for each length of a month. */
#include "codec/entropy/mapping.h"

enum { GROUP = BALE_PACK_GROUP, MASK = 32, SHORTEST_SEGMENT = 256, CROWD = 1024 /* of debt */ };

static void miss(bale_mapped *mapped, const bale_words *words, int64_t at) {
    mapped->marks[at] = bale_mark_of(words, bale_word_at(words->data, at, words->dtype->size));
    mapped->patch_count += mapped->marks[at] == BALE_LEVEL_PATCH;
    mapped->has_marks = true;
}

static bool is_signed(const bale_dtype *word) { return word->kind != 'u' && word->kind != 'b'; }

bool bale_map_bits(bale_mapped *mapped, const bale_words *words) {
    const bale_word_kernels *kernels = bale_word_kernels_for(words->kernels, words->dtype);
    const int size = words->dtype->size;
    const uint64_t sign = UINT64_C(1) << (8 * size - 1),
                   ones = kernels->survey(words->data, words->grid.count, words->suspects);
    if (mapped->mapping == BALE_MAPPING_ROTATED && !(ones & sign))
        return false;
    mapped->shift = ones & ~sign ? __builtin_ctzll(ones) : 0;
    kernels->to_keys(mapped->keys, words->data, words->grid.count, mapped->mapping, mapped->shift,
                     is_signed(words->dtype));
    uint64_t strays = 0;
    const uint64_t dropped = (UINT64_C(1) << mapped->shift) - 1;
    for (int i = 0; i < words->suspect_count; i++)
        strays |= words->suspects[i] & dropped;
    for (int64_t at = 0; strays && at < words->grid.count; at++)
        if (bale_word_at(words->data, at, size) & dropped)
            miss(mapped, words, at);
    return true;
}

typedef struct search {
    bale_mapped *mapped;
    const bale_words *words;
    const bale_pack_kernels *kernels;
} search;

/* Searches among the words from `start` on that are no suspects, in stretches `gap` apart. */
static bool find(bale_lattice *lattice, const search *self, int64_t start, int64_t gap) {
    const bale_words *words = self->words;
    const int size = words->dtype->size;
    _Alignas(64) uint64_t sample[BALE_RUN + GROUP] = {0};
    int64_t taken = 0;
    for (int64_t at = start; at < words->grid.count && taken < BALE_RUN; at++) {
        const uint64_t word = bale_word_at(words->data, at, size);
        if (bale_mark_of(words, word) != BALE_LEVEL_PATCH)
            continue;
        bale_set_word(sample, taken++, word, size);
        at += taken % GROUP ? 0 : gap;
    }
    return taken >= 2L * GROUP &&
           self->kernels->find_lattice(lattice, sample, (size_t)(taken / GROUP * GROUP));
}

/* Maps the words from `start` on, up to where their misses crowd, and returns that place. A miss
 * adds to a debt, which hits pay off slowly. */
static int64_t extend(const search *self, const bale_lattice *lattice, int64_t start, int64_t end,
                      int64_t most_debt) {
    enum { MISS_DEBT = 8 };
    bale_mapped *mapped = self->mapped;
    const bale_words *words = self->words;
    const int size = words->dtype->size, width = bale_key_width(words->dtype);
    int64_t debt = 0, indebted_at = start, last = start;
    for (int64_t at = start; at < end; at += BALE_RUN) {
        _Alignas(64) uint64_t keys[BALE_RUN];
        uint32_t misses[BALE_RUN / MASK];
        const int64_t count = bale_min(end - at, BALE_RUN);
        void *corrections = (uint8_t *)mapped->corrections + at * width;
        self->kernels->to_keys(keys, corrections, misses, (const uint8_t *)words->data + at * size,
                               (size_t)bale_round_up(count, GROUP), lattice, BALE_RUN);
        bale_word_kernels_for(words->kernels, words->dtype)
            ->to_keys((uint8_t *)mapped->keys + at * width, keys, count, BALE_MAPPING_PLAIN, 0,
                      is_signed(words->dtype));
        if (!bale_lattice_corrects(lattice))
            memset(corrections, 0, (size_t)(count * width));
        for (int64_t first = 0; first < count; first += MASK) {
            for (uint32_t mask = misses[first / MASK]; mask; mask &= mask - 1) {
                const int64_t place = at + first + __builtin_ctz(mask);
                if (place >= end)
                    break;
                miss(mapped, words, place);
                if (mapped->marks[place] != BALE_LEVEL_PATCH)
                    continue;
                debt = bale_max(debt - (place - last), 0);
                indebted_at = debt ? indebted_at : place;
                last = place;
                if ((debt += MISS_DEBT) <= most_debt)
                    continue;
                for (int64_t undone = indebted_at; undone <= place; mapped->marks[undone++] = 0)
                    mapped->patch_count -= mapped->marks[undone] == BALE_LEVEL_PATCH;
                return indebted_at;
            }
        }
    }
    return end;
}

static void add_segment(bale_mapped *mapped, const bale_lattice *lattice, int64_t length) {
    mapped->segments[mapped->segment_count++] = (bale_segment){length, *lattice};
    mapped->has_corrections |= bale_lattice_corrects(lattice);
}

/* With `exact`, it gives up at a lattice that needs corrections. */
static bool map_segments(const search *self, bool exact) {
    bale_mapped *mapped = self->mapped;
    const int64_t count = self->words->grid.count;
    bale_lattice lattice = {0}, found;
    for (int64_t at = 0, end; at < count; at = end) {
        if (mapped->segment_count == BALE_MAX_SEGMENTS ||
            mapped->patch_count > at / 8 + 2L * BALE_RUN)
            return false;
        if (find(&found, self, at, 0) || (!at && find(&found, self, count / 2, 0)))
            lattice = found;
        if (!lattice.form || (exact && bale_lattice_corrects(&lattice)))
            return false;
        end = extend(self, &lattice, at, count, CROWD);
        if (end < bale_min(at + SHORTEST_SEGMENT, count)) /* so that it gets on */
            end = extend(self, &lattice, end, bale_min(at + SHORTEST_SEGMENT, count), INT64_MAX);
        add_segment(mapped, &lattice, end - at);
    }
    return true;
}

bool bale_map_lattices(bale_mapped *mapped, const bale_words *words, const bale_lattice *named) {
    const search self = {mapped, words, &words->kernels->pack[words->dtype->type]};
    const int64_t count = words->grid.count;
    if (!self.kernels->find_lattice)
        return false;
    bale_lattice lattice = *named;
    const bool has_one = named->form || find(&lattice, &self, 0, count / 20);
    if (has_one && bale_lattice_corrects(&lattice)) { /* they may stand in for several offsets */
        if (map_segments(&self, true) && mapped->patch_count <= count / 64)
            return true;
        bale_clear_marks(mapped, count);
    }
    if (has_one && extend(&self, &lattice, 0, count, named->form ? 2 * count : CROWD) == count) {
        add_segment(mapped, &lattice, count);
        return true;
    }
    bale_clear_marks(mapped, count);
    return !named->form && map_segments(&self, false);
}
