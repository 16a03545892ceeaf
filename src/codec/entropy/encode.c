/* Each word of the elements is a section of its own. Its mappings are compared by a quick estimate,
 * and only the best one is coded. */
#include "codec/entropy/arena.h"
#include "codec/entropy/entropy.h"
#include "codec/entropy/mapping.h"
#include "codec/entropy/predictor.h"
#include "kernel/copy.h"

#include <math.h>

typedef struct encoder {
    const bale_entropy_block *block;
    const bale_lattice *named;
    bale_outlet out;
    void *gathered; /* one word of each element, if they have several */
    bale_mapped *mapped;
    bale_ranking dictionary;
    bale_series_encoder series;
} encoder;

static void lay_out(encoder *self, bale_arena *arena, int64_t count, const bale_dtype *dtype) {
    const int64_t room = bale_entropy_room(count), size = bale_widest_word(dtype),
                  keys = room * bale_max(size, 4);
    self->out.at = bale_arena_take(arena, count * dtype->size);
    self->gathered = bale_arena_take(arena, size < dtype->size ? room * size : 0);
    self->mapped = bale_arena_take(arena, sizeof *self->mapped);
    void *parts[] = {bale_arena_take(arena, keys), bale_arena_take(arena, keys),
                     bale_arena_take(arena, 2 * room)};
    if (self->mapped)
        *self->mapped = (bale_mapped){.keys = parts[0], .corrections = parts[1], .marks = parts[2]};
    self->dictionary.entries =
        bale_arena_take(arena, bale_entropy_room(bale_most_entries(count)) * size);
    self->dictionary.scratch = bale_arena_take(arena, bale_ranking_scratch(count));
    bale_series_encoder *series = &self->series;
    series->spares[0] = bale_arena_take(arena, keys);
    series->spares[1] = bale_arena_take(arena, keys);
    series->sample = bale_arena_take(arena, bale_predictor_scratch(count));
    series->rans.symbols = bale_arena_take(arena, room);
    series->rans.levels = bale_arena_take(arena, 2 * room);
    series->rans.activities = bale_arena_take(arena, 2 * room);
    series->rans.buckets =
        bale_arena_take(arena, BALE_ACTIVITY_BUCKETS * sizeof(bale_symbol_counts));
}

int64_t bale_entropy_encoder_scratch(int64_t items, const bale_dtype *dtype) {
    bale_arena arena = {0};
    lay_out(&(encoder){0}, &arena, items, dtype);
    return arena.used;
}

static bool map(encoder *self, const bale_words *words, bale_mapping mapping) {
    bale_mapped *mapped = self->mapped;
    mapped->mapping = mapping;
    bale_clear_marks(mapped, words->grid.count);
    const bool applies =
        mapping == BALE_MAPPING_LATTICE      ? bale_map_lattices(mapped, words, self->named)
        : mapping == BALE_MAPPING_DICTIONARY ? bale_map_ranks(mapped, &self->dictionary, words)
                                             : bale_map_bits(mapped, words);
    if (applies)
        bale_cut_holes(mapped, words);
    return applies;
}

static bale_series series_of(const bale_mapped *mapped, void *keys, const bale_words *words) {
    return (bale_series){keys, bale_key_width(words->dtype),
                         mapped->has_marks ? mapped->marks : NULL, words->grid};
}

static double estimate_series(encoder *self, void *keys, const bale_words *words) {
    const bale_series series = series_of(self->mapped, keys, words);
    return bale_choose_predictor(&(bale_predictor){0}, &self->series, &series, false);
}

static double estimate(encoder *self, const bale_words *words) {
    enum { MARK_BITS = 8, SEGMENT_BITS = 200 };
    const bale_mapped *mapped = self->mapped;
    return estimate_series(self, mapped->keys, words) +
           (mapped->has_corrections ? estimate_series(self, mapped->corrections, words) : 0) +
           (double)mapped->patch_count * (MARK_BITS + 8 * words->dtype->size) +
           SEGMENT_BITS * mapped->segment_count +
           (mapped->mapping == BALE_MAPPING_DICTIONARY ? self->dictionary.bits : 0);
}

/* Leaves the words in the best of the mappings up to `last`. */
static void choose_mapping(encoder *self, const bale_words *words, bale_mapping last) {
    const bool real = words->dtype->kind == 'f';
    bale_mapping best = real ? BALE_MAPPING_ORDERED : BALE_MAPPING_PLAIN;
    double least = INFINITY;
    for (bale_mapping each = best; each <= last; each++) {
        const bool suits =
            each == best || each >= BALE_MAPPING_LATTICE || (real && !self->named->form);
        /* A dictionary decodes more slowly. */
        const double bits =
            suits && map(self, words, each)
                ? estimate(self, words) * (each == BALE_MAPPING_DICTIONARY ? 1.01 : 1)
                : INFINITY;
        if (bits < least)
            least = bits, best = each;
    }
    if (best != last)
        map(self, words, best);
}

static void write_lattices(bale_outlet *out, const bale_mapped *mapped) {
    bale_emit_count(out, mapped->segment_count);
    for (const bale_segment *each = mapped->segments;
         each < mapped->segments + mapped->segment_count; each++) {
        const bale_lattice *lattice = &each->lattice;
        bale_emit_count(out, each->length);
        bale_emit_count(out, lattice->form);
        bale_emit_bytes(out, (double[]){lattice->scale, lattice->offset, lattice->guard},
                        3 * sizeof(double));
    }
}

static void write_section(encoder *self, const void *data, const bale_dtype *word, bale_grid grid,
                          bale_mapping last) {
    bale_outlet *out = &self->out;
    const bale_mapped *mapped = self->mapped;
    bale_words words = {self->block->kernels, data, word, grid};
    bale_find_suspects(&words);
    choose_mapping(self, &words, last);
    const bale_mapping mapping = mapped->mapping;
    bale_emit_count(out, mapping);
    if (mapping == BALE_MAPPING_LATTICE)
        write_lattices(out, mapped);
    else
        bale_emit_count(out, mapping == BALE_MAPPING_DICTIONARY ? self->dictionary.count
                                                                : mapped->shift);
    const int holes = mapped->has_marks ? words.suspect_count : 0;
    bale_emit_count(out, holes);
    for (int i = 0; i < holes; i++)
        bale_emit_bytes(out, &words.suspects[i], word->size);
    bale_emit_count(out, mapped->patch_count);
    for (int64_t at = 0; mapped->patch_count && at < grid.count; at++)
        if (mapped->marks[at] == BALE_LEVEL_PATCH)
            bale_emit_bytes(out, (const uint8_t *)data + at * word->size, word->size);
    if (mapping == BALE_MAPPING_DICTIONARY) { /* its entries are coded in the same room */
        const bale_extents length = {1, {self->dictionary.count}};
        write_section(self, self->dictionary.entries, word, bale_grid_of(&length),
                      BALE_MAPPING_LATTICE);
        map(self, &words, mapping);
    }
    bale_series series = series_of(mapped, mapped->corrections, &words);
    if (mapped->has_corrections)
        bale_series_write(out, &self->series, &series);
    series.keys = mapped->keys;
    bale_series_write(out, &self->series, &series);
}

static void write_word(void *user, const bale_dtype *word, int offset) {
    encoder *self = user;
    const bale_entropy_block *block = self->block;
    const bale_grid grid = bale_grid_of(&block->shape);
    const bool alone = word->size == block->dtype->size;
    if (self->out.full)
        return;
    if (!alone)
        bale_copy_line(self->gathered, word->size, (uint8_t *)block->values + offset,
                       block->dtype->size, grid.count, word->size);
    write_section(self, alone ? block->values : self->gathered, word, grid,
                  BALE_MAPPING_DICTIONARY);
}

int64_t bale_entropy_encode(uint8_t *target, int64_t most, const bale_entropy_block *block,
                            const bale_lattice *named) {
    if (most <= BALE_RANS_GROUP_BYTES)
        return 0;
    encoder self = {block, named, .series = {block->kernels, {block->kernels->symbols}}};
    const int64_t count = bale_volume(block->shape.ndim, block->shape.length);
    lay_out(&self, &(bale_arena){block->scratch}, count, block->dtype);
    const uint8_t *start = self.out.at;
    self.out.end =
        self.out.at + bale_min(most + 2L * BALE_RANS_GROUP_BYTES, count * block->dtype->size);
    bale_visit_words(block->dtype, write_word, &self);
    const int64_t size = self.out.at - start;
    if (self.out.full || size > most)
        return 0;
    memcpy(target, start, (size_t)size);
    return size;
}
