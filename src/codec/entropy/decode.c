/* Reads each section's series, and then turns their keys into words a run at a time. */
#include "codec/entropy/arena.h"
#include "codec/entropy/entropy.h"
#include "codec/entropy/mapping.h"
#include "kernel/copy.h"

typedef struct decoder {
    const bale_entropy_block *block;
    bale_inlet in;
    void *keys, *corrections, *entries;
    bale_series_decoder series;
} decoder;

typedef struct section {
    const bale_word_kernels *kernels;
    const bale_dtype *word;
    bale_mapping mapping;
    int shift;
    int64_t entry_count, segment_count;
    bale_inlet segments, patches;
    uint64_t holes[BALE_MAX_HOLES];
    unsigned marks; /* that can occur */
} section;

static void lay_out(decoder *self, bale_arena *arena, int64_t count, const bale_dtype *dtype) {
    const int64_t room = bale_entropy_room(count), size = bale_widest_word(dtype),
                  keys = room * bale_max(size, 4);
    self->keys = bale_arena_take(arena, keys);
    self->series.rans.levels = bale_arena_take(arena, 2 * room);
    self->series.rans.table = bale_arena_take(arena, 4 * bale_most_slots(room));
    self->entries = bale_arena_take(arena, bale_most_entries(count) * size);
    for (int i = 0; i < 2; i++)
        self->series.halves[i] = bale_arena_take(arena, size == 8 ? 4 * room : 0);
    self->corrections = bale_arena_take(arena, size >= 4 ? keys : 0);
}

int64_t bale_entropy_decoder_scratch(int64_t items, const bale_dtype *dtype) {
    bale_arena arena = {0};
    lay_out(&(decoder){0}, &arena, items, dtype);
    return arena.used;
}

static bale_segment next_segment(bale_inlet *in, int64_t most) {
    bale_segment segment = {bale_next_count(in, 1, most)};
    segment.lattice.form = (bale_lattice_form)bale_next_count(in, 1, BALE_LATTICE_FORMS - 1);
    double *numbers[] = {&segment.lattice.scale, &segment.lattice.offset, &segment.lattice.guard};
    for (int i = 0; i < BALE_COUNT(numbers) && bale_next_bytes(in, sizeof(double)); i++)
        memcpy(numbers[i], in->at - sizeof(double), sizeof(double));
    return segment;
}

/* Returns whether any of them has corrections. */
static bool skip_segments(section *self, bale_inlet *in, int64_t count) {
    bool corrects = false;
    int64_t left = bale_next_count(in, 1, BALE_MAX_SEGMENTS);
    for (self->segments = *in; left > 0; left--) {
        const bale_segment segment = next_segment(in, count);
        corrects |= bale_lattice_corrects(&segment.lattice);
        count -= segment.length;
    }
    in->bad |= count != 0 || (corrects && self->word->size < 4);
    return corrects;
}

static void fill_marks(void *words, section *self, const uint16_t *levels, int64_t count) {
    const int size = self->word->size;
    for (int i = 0; i < BALE_MAX_HOLES; i++)
        if (self->marks >> i & 1)
            self->kernels->fill(words, levels, count, self->holes[i],
                                (uint16_t)(BALE_LEVEL_HOLE + i));
    if (!(self->marks >> BALE_MAX_HOLES))
        return;
    const uint8_t *patch = bale_next_bytes(
        &self->patches, size * self->kernels->fill(words, levels, count, 0, BALE_LEVEL_PATCH));
    for (int64_t at = 0; patch && patch < self->patches.at; at++)
        if (levels[at] == BALE_LEVEL_PATCH)
            bale_set_word(words, at, bale_load_le((patch += size) - size, (size_t)size), size);
}

/* Gives up to a run of words, from `at` on. */
static void unmap(void *words, decoder *self, section *from, const bale_lattice *lattice,
                  int64_t at, int64_t count) {
    const int width = bale_key_width(from->word);
    const void *keys = (uint8_t *)self->keys + at * width;
    if (from->mapping == BALE_MAPPING_DICTIONARY) {
        from->kernels->look_up(words, keys, count, self->entries, from->entry_count);
    } else if (from->mapping != BALE_MAPPING_LATTICE) {
        from->kernels->from_keys(words, keys, count, from->mapping, from->shift);
    } else {
        const bale_pack_kernels *pack = &self->block->kernels->pack[from->word->type];
        const int64_t whole = bale_round_up(count, BALE_PACK_GROUP);
        const void *corrections =
            bale_lattice_corrects(lattice) ? (uint8_t *)self->corrections + at * width : NULL;
        if (from->word->size < width) {
            from->kernels->from_keys(words, keys, whole, BALE_MAPPING_PLAIN, 0);
            keys = words;
        }
        self->in.bad |=
            !pack->from_keys || !pack->from_keys(words, keys, corrections, (size_t)whole, lattice);
    }
    fill_marks(words, from, self->series.rans.levels + at, count);
}

/* The words go `step` bytes apart. */
static void read_section(uint8_t *target, int64_t step, decoder *self, const bale_dtype *word,
                         int64_t count, bale_mapping last) {
    bale_inlet *in = &self->in;
    section own = {bale_word_kernels_for(self->block->kernels, word), word,
                   (bale_mapping)bale_next_count(in, 0, last)};
    bool corrects = false;
    if (own.mapping == BALE_MAPPING_LATTICE)
        corrects = skip_segments(&own, in, count);
    else if (own.mapping == BALE_MAPPING_DICTIONARY)
        own.entry_count = bale_next_count(in, 1, bale_most_entries(count));
    else
        own.shift = (int)bale_next_count(in, 0, 8 * word->size - 1);
    const int64_t holes = bale_next_count(in, 0, BALE_MAX_HOLES);
    for (int i = 0; i < holes && bale_next_bytes(in, word->size); i++)
        own.holes[i] = bale_load_le(in->at - word->size, (size_t)word->size);
    own.patches.at = bale_next_bytes(in, bale_next_count(in, 0, count) * word->size);
    own.patches.end = in->at;
    if (own.entry_count && !in->bad)
        read_section(self->entries, word->size, self, word, own.entry_count, BALE_MAPPING_LATTICE);
    if (corrects)
        bale_series_read(self->corrections, &self->series, in, bale_key_width(word), count);
    own.marks = bale_series_read(self->keys, &self->series, in, bale_key_width(word), count);

    for (int64_t at = 0; at < count && !in->bad;) {
        const bale_segment segment = own.mapping == BALE_MAPPING_LATTICE
                                         ? next_segment(&own.segments, count)
                                         : (bale_segment){count};
        for (const int64_t end = at + segment.length; at < end;) {
            _Alignas(64) uint64_t words[BALE_RUN];
            const int64_t length = bale_min(end - at, BALE_RUN);
            const bool direct = step == word->size && length == BALE_RUN;
            unmap(direct ? target + at * step : (void *)words, self, &own, &segment.lattice, at,
                  length);
            if (!direct)
                bale_copy_line(target + at * step, step, (uint8_t *)words, word->size, length,
                               word->size);
            at += length;
        }
    }
    in->bad |= own.patches.bad || own.patches.at != own.patches.end;
}

static void read_word(void *user, const bale_dtype *word, int offset) {
    decoder *self = user;
    const bale_entropy_block *block = self->block;
    if (!self->in.bad)
        read_section((uint8_t *)block->values + offset, block->dtype->size, self, word,
                     bale_volume(block->shape.ndim, block->shape.length), BALE_MAPPING_DICTIONARY);
}

bool bale_entropy_decode(const bale_entropy_block *block, const uint8_t *bytes, int64_t size) {
    decoder self = {
        block, {bytes, bytes + size}, .series = {block->kernels, {block->kernels->symbols}}};
    const int64_t count = bale_volume(block->shape.ndim, block->shape.length);
    if (count == 0)
        return false;
    lay_out(&self, &(bale_arena){block->scratch}, count, block->dtype);
    bale_visit_words(block->dtype, read_word, &self);
    return !self.in.bad && self.in.at == self.in.end;
}
