/* Which values are holes. NaN over the land, a fill value and the zero of an empty background all
 * lie far from their neighbours, so each edge would spoil several predictions. A mark costs next to
 * nothing where the row above has one too. */
#include "codec/entropy/mapping.h"
#include "codec/entropy/predictor.h"

#include <math.h>

enum { SLOTS = 1024, PROBES = 4, FILL_WEIGHT = 16 };

typedef struct tally {
    uint64_t word;
    int64_t count;
} tally;

static bool is_nan(const bale_dtype *dtype, uint64_t word) {
    return dtype->kind == 'f' && isnan(bale_number_load(dtype, &word).f);
}

/* A word that finds no slot wears one down, so the common ones prevail. */
static void count_word(tally *table, uint64_t word) {
    tally *slots = table + (word * UINT64_C(0x9E3779B97F4A7C15) >> 32) % (SLOTS / PROBES) * PROBES,
          *least = slots;
    for (tally *slot = slots; slot < slots + PROBES; slot++) {
        if (slot->word == word) {
            slot->count++;
            return;
        }
        least = slot->count < least->count ? slot : least;
    }
    *least = least->count > 1 ? (tally){least->word, least->count - 1} : (tally){word, 1};
}

/* The commonest, but those that look like fill values first: NaN, the lowest and the highest. */
void bale_find_suspects(bale_words *words) {
    const bale_dtype *dtype = words->dtype;
    const int64_t count = words->grid.count;
    tally table[SLOTS] = {{0}};
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (int64_t at = 0; at < count; at += count / (2L * SLOTS) | 1) {
        const uint64_t word = bale_word_at(words->data, at, dtype->size);
        count_word(table, word);
        if (is_nan(dtype, word))
            continue;
        lowest = bale_min(lowest, bale_ordered(word, dtype->kind, dtype->size));
        highest = bale_max(highest, bale_ordered(word, dtype->kind, dtype->size));
    }
    for (tally *slot = table; slot < table + SLOTS; slot++) {
        const int64_t value = bale_ordered(slot->word, dtype->kind, dtype->size);
        slot->count *= slot->count < 3 ? 0 : value <= lowest || value >= highest ? FILL_WEIGHT : 1;
    }
    for (words->suspect_count = 0; words->suspect_count < BALE_MAX_HOLES;) {
        tally *best = table;
        for (tally *slot = table; slot < table + SLOTS; slot++)
            best = slot->count > best->count ? slot : best;
        if (!best->count)
            break;
        words->suspects[words->suspect_count++] = best->word;
        best->count = 0;
    }
}

/* Whether its neighbours are far off, and it is more common than so wide a spread would make it. */
static bool stands_out(const bale_mapped *mapped, const bale_words *words, uint64_t suspect) {
    const int size = words->dtype->size, width = bale_key_width(words->dtype);
    const int64_t count = words->grid.count, step = words->grid.channels,
                  points = bale_sample_size(count);
    int64_t found = 0, edges = 0, bits = 0;
    for (int64_t first = 0; first < points; first += BALE_SAMPLE_STRETCH) {
        const int64_t start = bale_sample_place(first, count);
        for (int64_t at = start; at < bale_min(start + BALE_SAMPLE_STRETCH, count - step); at++) {
            const bool here = bale_word_at(words->data, at, size) == suspect,
                       next = bale_word_at(words->data, at + step, size) == suspect;
            found += here;
            if (here == next || mapped->marks[at] || mapped->marks[at + step])
                continue;
            const int64_t jump = (int64_t)((uint64_t)bale_key_at(mapped->keys, width, at) -
                                           (uint64_t)bale_key_at(mapped->keys, width, at + step));
            edges++;
            bits += 63 - __builtin_clrsbll(jump);
        }
    }
    const double typical = edges ? exp2((double)bits / (double)edges) : 0;
    return typical >= 12 && typical * (double)found >= 8.0 * (double)points;
}

void bale_cut_holes(bale_mapped *mapped, const bale_words *words) {
    for (int i = 0; i < words->suspect_count; i++) {
        if (!is_nan(words->dtype, words->suspects[i]) &&
            !stands_out(mapped, words, words->suspects[i]))
            continue;
        bale_word_kernels_for(words->kernels, words->dtype)
            ->mark(mapped->marks, words->data, words->grid.count, words->suspects[i],
                   (uint16_t)(BALE_LEVEL_HOLE + i));
        mapped->has_marks = true;
    }
}
