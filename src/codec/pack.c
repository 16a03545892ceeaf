#include "codec/pack.h"

#include "base/util.h"
#include "codec/entropy/entropy.h"
#include "kernel/copy.h"
#include "kernel/pack_habit.h"

/* The footer has the rows of payload, the number of axes and the elements stored, in 3, 1 and 4
 * bytes. The length of each axis comes before it. */
enum { FOOTER = 8, SIDE = 4, MAX_FOOTER = BALE_MAX_DIMS * SIDE + FOOTER };
enum { ENTROPY = 128 }; /* a flag beside the number of axes */

static int lane_size(const bale_dtype *word) { return word->word; }
static bool is_one_word(const bale_dtype *dtype) {
    return dtype->kind != 'c' && !bale_is_opaque(dtype);
}

typedef struct tally {
    int64_t words, lane_bytes, record_bytes;
} tally;

static void count_word(void *user, const bale_dtype *word, int offset) {
    (void)offset;
    tally *total = user;
    total->words++;
    total->lane_bytes += lane_size(word);
    total->record_bytes += BALE_PACK_MAX_RECORD(lane_size(word));
}

static tally tally_of(const bale_dtype *dtype) {
    tally total = {0};
    bale_visit_words(dtype, count_word, &total);
    return total;
}

/* The bytes that dictionaries may take in a block. Elements of several words have none. */
static int64_t room_for_entries(int64_t items, tally each) {
    return each.words == 1 && each.lane_bytes > 1 ? bale_min(items * each.lane_bytes / 4, 16384)
                                                  : 0;
}

/* The kernel writes a little past the end of a record. */
static int64_t records_bound(int64_t items, tally each) {
    return bale_ceil_div(items, BALE_RUN) * each.record_bytes + room_for_entries(items, each) + 32;
}

/* The scratch has the habits, then any dictionary, and then the records. */
static size_t habits_size(tally each) { return (size_t)each.words * sizeof(bale_pack_habit); }
static size_t dictionary_size(tally each) { return each.words == 1 ? sizeof(bale_dictionary) : 0; }

int64_t bale_pack_scratch(int64_t items, const bale_dtype *dtype) {
    const tally each = tally_of(dtype);
    return (int64_t)(habits_size(each) + dictionary_size(each)) + records_bound(items, each);
}

int64_t bale_pack_bound(int64_t items, const bale_dtype *dtype) {
    const tally each = tally_of(dtype);
    const int64_t lane_changes = dtype->fields ? bale_ceil_div(items, BALE_RUN) * each.words : 0;
    return bale_round_up(items, BALE_PACK_GROUP) * each.lane_bytes +
           (1 + lane_changes) * BALE_PACK_ROW + records_bound(items, each) + MAX_FOOTER;
}

bale_pack_encoder bale_pack_encoder_in(void *scratch, const bale_kernels *kernels,
                                       const bale_dtype *dtype) {
    const tally each = tally_of(dtype);
    uint8_t *const after = (uint8_t *)scratch + habits_size(each);
    bale_pack_encoder encoder = {kernels,
                                 dtype,
                                 .habits = scratch,
                                 .words = each.words,
                                 .dictionary = dictionary_size(each) ? (void *)after : NULL,
                                 .records = after + dictionary_size(each)};
    bale_pack_forget(&encoder);
    return encoder;
}

void bale_pack_forget(bale_pack_encoder *encoder) {
    memset(encoder->habits, 0, (size_t)encoder->words * sizeof *encoder->habits);
    if (encoder->dictionary)
        encoder->dictionary->count = 0;
}

/* Axes of length 1 do not count. */
static size_t row_of(int ndim, const int64_t *shape) {
    while (ndim > 0 && shape[ndim - 1] == 1)
        ndim--;
    return ndim > 1 && bale_volume(ndim - 1, shape) > 1 ? (size_t)shape[ndim - 1] : 0;
}

void bale_pack_begin(bale_pack_encoder *encoder, uint8_t *target, int ndim, const int64_t *shape) {
    encoder->shape.ndim = ndim;
    memcpy(encoder->shape.length, shape, (size_t)ndim * sizeof *shape);
    const tally each = {encoder->words, lane_size(encoder->dtype)};
    encoder->writer = (bale_pack_writer){
        .payload = memset(target, 0, BALE_PACK_ROW),
        .record = encoder->records,
        .row = row_of(ndim, shape),
        .named = encoder->named,
        .purpose = encoder->purpose,
        .dictionary = encoder->dictionary,
        .room = (size_t)room_for_entries(bale_volume(ndim, shape), each),
    };
    encoder->lane = lane_size(encoder->dtype);
}

static uint64_t rows_up_to(uint64_t position, int lane) {
    return (uint64_t)bale_ceil_div((int64_t)position, 8L * lane);
}

/* One run as its words are visited. Lanes of another size start on a new row. */
typedef struct run {
    union {
        bale_pack_encoder *encoder;
        bale_pack_reader *reader;
    };
    uint8_t *values;
    int64_t count, wanted;
    bale_pack_habit *habit;
    bool valid;
} run;

static void encode_words(run *self, bale_type type, const void *words) {
    bale_pack_writer *writer = &self->encoder->writer;
    writer->habit = self->habit++;
    self->encoder->kernels->pack[type].encode(writer, words, (size_t)self->count);
}

static void gather_and_encode(void *user, const bale_dtype *word, int offset) {
    run *self = user;
    bale_pack_encoder *encoder = self->encoder;
    if (encoder->lane != lane_size(word)) {
        const uint64_t rows = rows_up_to(encoder->writer.position, encoder->lane);
        encoder->lane = lane_size(word);
        encoder->writer.position = rows * 8 * (uint64_t)encoder->lane;
        memset(encoder->writer.payload + rows * BALE_PACK_ROW, 0, BALE_PACK_ROW);
    }
    _Alignas(64) uint8_t words[8 * BALE_RUN];
    bale_copy_line(words, word->size, self->values + offset, encoder->dtype->size, self->count,
                   word->size);
    encode_words(self, word->type, words);
}

void bale_pack_run(bale_pack_encoder *encoder, const void *values, int64_t count) {
    run self = {{encoder}, (uint8_t *)values, count, .habit = encoder->habits};
    if (is_one_word(encoder->dtype))
        encode_words(&self, encoder->dtype->type, values);
    else
        bale_visit_words(encoder->dtype, gather_and_encode, &self);
}

int64_t bale_pack_finish(bale_pack_encoder *encoder) {
    const bale_pack_writer *writer = &encoder->writer;
    const uint64_t rows = rows_up_to(writer->position, encoder->lane);
    const size_t records_size = (size_t)(writer->record - encoder->records);
    uint8_t *end = writer->payload + rows * BALE_PACK_ROW;
    memcpy(end, encoder->records, records_size);
    end += records_size;
    const bale_extents *shape = &encoder->shape;
    const int ndim = shape->ndim > 1 ? shape->ndim : 0;
    for (int axis = 0; axis < ndim; axis++, end += SIDE)
        bale_store_le(end, SIDE, (uint64_t)shape->length[axis]);
    bale_store_le(end, 4, rows | (uint64_t)ndim << 24);
    bale_store_le(end + 4, 4, (uint64_t)bale_volume(shape->ndim, shape->length));
    return end + FOOTER - writer->payload;
}

int64_t bale_pack_to_entropy(const bale_pack_encoder *encoder, int64_t size, void *values,
                             void *scratch) {
    uint8_t *start = encoder->writer.payload, *end = start + size;
    const bale_extents *shape = &encoder->shape;
    const int64_t footer = FOOTER + (int64_t)SIDE * end[3 - FOOTER],
                  rival = bale_min(size,
                                   bale_volume(shape->ndim, shape->length) * encoder->dtype->size);
    const int64_t coded = bale_entropy_encode(
        start, rival - footer - 1,
        &(bale_entropy_block){encoder->kernels, encoder->dtype, values, *shape, scratch},
        &encoder->named);
    if (!coded)
        return size;
    bale_store_le(end - FOOTER, 4, (uint64_t)(end[3 - FOOTER] | ENTROPY) << 24);
    memmove(start + coded, end - footer, (size_t)footer);
    return coded + footer;
}

bool bale_pack_is_entropy(const bale_block *block) {
    return block->form == BALE_BLOCK_PACK && block->size >= FOOTER &&
           block->data[block->size - FOOTER + 3] & ENTROPY;
}

bool bale_pack_open(bale_pack_reader *reader, const bale_block *block, const bale_dtype *dtype,
                    int64_t items, const bale_kernels *kernels) {
    if (block->size < FOOTER)
        return false;
    const uint8_t *footer = block->data + block->size - FOOTER;
    const int64_t rows = (int64_t)bale_load_le(footer, 4) & 0xFFFFFF,
                  stored = (int64_t)bale_load_le(footer + 4, 4);
    const int ndim = footer[3] & ~ENTROPY;
    const bool has_runs = !(footer[3] & ENTROPY);
    if (ndim > BALE_MAX_DIMS || stored > items ||
        rows * BALE_PACK_ROW + (int64_t)ndim * SIDE > block->size - FOOTER)
        return false;
    footer -= (ptrdiff_t)ndim * SIDE;
    /* The records lie apart from the payload, so nothing else fetches them early. */
    const uint8_t *records = has_runs ? block->data + rows * BALE_PACK_ROW : footer;
    for (const uint8_t *at = records; at < footer; at += 64)
        __builtin_prefetch(at);
    *reader = (bale_pack_reader){{.payload = block->data,
                                  .limit = (uint64_t)(rows * 8 * lane_size(dtype)),
                                  .record = records,
                                  .records_end = footer},
                                 kernels,
                                 dtype,
                                 lane_size(dtype),
                                 stored,
                                 ndim,
                                 footer};
    int64_t volume = 1;
    for (int axis = 0; axis < ndim; axis++)
        volume = bale_size_mul(volume, bale_pack_side(reader, axis));
    return ndim == 0 || (volume == stored && stored > 0);
}

bool bale_pack_shape(int64_t *shape, const bale_pack_reader *reader, int ndim,
                     const int64_t *whole) {
    bool fits = reader->ndim == 0 || reader->ndim == ndim;
    for (int axis = 0; fits && axis < ndim; axis++) {
        shape[axis] = reader->ndim ? bale_pack_side(reader, axis) : whole[axis];
        fits = shape[axis] <= whole[axis];
    }
    return fits;
}

/* Moves the rows of `shape` apart, from the last one on. */
static void add_padding(uint8_t *values, const bale_extents *shape, const int64_t *whole,
                        int size) {
    const int outer = shape->ndim - 1;
    const int64_t row = shape->length[outer] * size;
    int64_t strides[BALE_MAX_DIMS], index[BALE_MAX_DIMS];
    bale_c_strides(strides, shape->ndim, whole, size);
    int64_t end = whole[0] * strides[0];
    for (int64_t number = bale_volume(outer, shape->length) - 1; number >= 0; number--) {
        bale_unravel(index, outer, number, shape->length);
        const int64_t start = bale_offset(outer, index, strides);
        if (start > number * row)
            memmove(values + start, values + number * row, (size_t)row);
        memset(values + start + row, 0, (size_t)(end - start - row));
        end = start;
    }
}

bool bale_pack_from_entropy(void *values, const bale_pack_reader *reader, int ndim,
                            const int64_t *whole, void *scratch) {
    const int64_t items = bale_volume(ndim, whole);
    const uint8_t *bytes = reader->cursor.payload;
    bale_entropy_block block = {
        reader->kernels, reader->dtype, values, {1, {reader->stored}}, scratch};
    if (reader->ndim) {
        block.shape.ndim = ndim;
        if (!bale_pack_shape(block.shape.length, reader, ndim, whole))
            return false;
    }
    if (!bale_entropy_decode(&block, bytes, reader->sides - bytes))
        return false;
    if (reader->stored < items)
        add_padding(values, &block.shape, reader->ndim ? whole : &items, reader->dtype->size);
    return true;
}

static void decode_and_scatter(void *user, const bale_dtype *word, int offset) {
    run *self = user;
    bale_pack_reader *reader = self->reader;
    bale_pack_cursor *cursor = &reader->cursor;
    if (reader->lane != lane_size(word)) {
        const uint64_t bits = 8 * (uint64_t)lane_size(word);
        cursor->position = rows_up_to(cursor->position, reader->lane) * bits;
        cursor->limit = rows_up_to(cursor->limit, reader->lane) * bits;
        reader->lane = lane_size(word);
    }
    _Alignas(64) uint8_t words[8 * BALE_RUN];
    self->valid = self->valid && reader->kernels->pack[word->type].decode(
                                     cursor, self->values ? words : NULL, (size_t)self->count);
    if (self->valid && self->values)
        bale_copy_line(self->values + offset, reader->dtype->size, words, word->size, self->wanted,
                       word->size);
}

BALE_INLINE void interleave(uint8_t *restrict pairs, const uint8_t *real, const uint8_t *imaginary,
                            size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) {
        memcpy(pairs + 2 * i * size, real + i * size, size);
        memcpy(pairs + (2 * i + 1) * size, imaginary + i * size, size);
    }
}

/* The same as scattering each part, but this vectorizes. */
static bool decode_complex(bale_pack_reader *reader, uint8_t *values, size_t stored, size_t count) {
    const bale_dtype *part = bale_part_dtype(reader->dtype);
    _Alignas(64) uint8_t parts[2][8 * BALE_RUN];
    for (int i = 0; i < 2; i++)
        if (!reader->kernels->pack[part->type].decode(&reader->cursor, parts[i], stored))
            return false;
    if (part->size == 4)
        interleave(values, parts[0], parts[1], count, 4);
    else
        interleave(values, parts[0], parts[1], count, 8);
    return true;
}

static bool decode_run(bale_pack_reader *reader, void *values, int64_t stored, int64_t count) {
    if (is_one_word(reader->dtype))
        return reader->kernels->pack[reader->dtype->type].decode(&reader->cursor, values,
                                                                 (size_t)stored);
    if (values && reader->dtype->kind == 'c')
        return decode_complex(reader, values, (size_t)stored, (size_t)bale_min(stored, count));
    run self = {{.reader = reader}, values, stored, bale_min(stored, count), .valid = true};
    bale_visit_words(reader->dtype, decode_and_scatter, &self);
    return self.valid;
}

bool bale_pack_next(bale_pack_reader *reader, void *values, int64_t count) {
    const int64_t stored = bale_min(reader->stored, BALE_RUN), size = reader->dtype->size;
    reader->stored -= stored;
    if (stored && !decode_run(reader, values, stored, count))
        return false;
    if (values && stored < count)
        memset((uint8_t *)values + stored * size, 0, (size_t)((count - stored) * size));
    return true;
}
