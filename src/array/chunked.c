/* Reads any region of a chunked array by decoding only the blocks, and the runs, that it touches.
 */
#include "array/chunked.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "codec/entropy/entropy.h"
#include "kernel/copy.h"

void *bale_chunked_new(bale_context *context, const bale_kind *kind, size_t size,
                       const bale_dtype *dtype, const bale_extents *shape,
                       const bale_layout *layout, const bale_encoding *encoding,
                       bale_error *error) {
    bale_chunked *self = bale_array_new(context, kind, size, dtype, shape, error);
    if (self) {
        self->layout = *layout;
        self->encoding = *encoding;
        self->gap = bale_zero_item();
        self->array.layout = &self->layout;
    }
    return self;
}

void bale_chunked_forget(bale_chunked *array) {
    if (array->cached)
        bale_cache_evict(array->array.context, array);
}

void bale_chunked_describe(bale_info *info, const bale_chunked *array) {
    info->flags |= BALE_COMPRESSED;
    bale_encoding_export(&info->storage, &array->encoding, array->array.dtype, array->layout.ndim);
    bale_layout_export(&info->storage, &array->layout);
}

static int64_t block_size(const bale_chunked *array) {
    return array->layout.block_items * array->array.dtype->size;
}

static int64_t buffer_size(const bale_chunked *array) {
    return bale_round_up(array->layout.block_items, BALE_STRIP) * array->array.dtype->size;
}

void bale_chunked_traits(bale_traits *traits, const bale_array *array) {
    const bale_chunked *self = (const bale_chunked *)array;
    traits->constant = array->uniform ? bale_fill_of(self) : NULL;
    traits->chunked = true;
    memcpy(traits->unit, self->layout.block, sizeof traits->unit);
    traits->scratch = buffer_size(self) + (int64_t)sizeof(bale_block_reader);
    if (bale_codec_is_blosc(self->encoding.codec))
        traits->scratch += bale_blosc_decoder_scratch(&self->encoding, buffer_size(self));
    if (bale_encoding_has_entropy(&self->encoding))
        traits->scratch += bale_entropy_decoder_scratch(self->layout.block_items, array->dtype);
    if (bale_encoding_ties_blocks(&self->encoding)) {
        memcpy(traits->unit, self->layout.chunk, sizeof traits->unit);
        traits->scratch += 2 * self->layout.block_count * block_size(self);
    }
}

bale_status bale_require_budget(bale_context *context, int64_t bytes, const char *path,
                                bale_error *error) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    if (bytes <= settings.memory)
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_MEMORY,
                     "%.800s: one of its chunks takes %lld bytes, which exceed the memory budget",
                     path, (long long)bytes);
}

bale_status bale_blame_block(bale_status status, const bale_block_reader *self, int64_t chunk,
                             int64_t block, bale_error *error) {
    return BALE_EXPLAIN(status, error, "read %s: chunk %lld, block %lld",
                        self->path ? self->path : "array", (long long)chunk, (long long)block);
}

static bale_status malformed(const bale_block_reader *self, bale_error *error) {
    bale_status status = BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is not valid pack data");
    return bale_blame_block(status, self, self->chunk_index, self->block_index, error);
}

static bale_status need_buffer(bale_block_reader *self, bale_error *error) {
    if (self->buffer)
        return BALE_OK;
    return BALE_NEW_BYTES(self->buffer, self->array->array.context, buffer_size(self->array),
                          error);
}

static bale_status decode_whole(bale_block_reader *self, int64_t chunk, bale_error *error) {
    const bale_chunked *array = self->array;
    const int64_t size = array->layout.block_count * block_size(array);
    bale_settings settings;
    bale_context_settings(&settings, array->array.context);
    if (size > settings.memory)
        return BALE_FAIL(error, BALE_ERROR_MEMORY,
                         "it decodes only whole, and its %lld bytes exceed the memory budget",
                         (long long)size);
    self->whole_index = -1;
    BALE_TRY(bale_grow(&self->whole, array->array.context, size, error));
    BALE_TRY(bale_blosc_decode(&self->blosc, self->whole, size, self->block.data, self->block.size,
                               error));
    self->whole_index = chunk;
    return BALE_OK;
}

static bale_status decode_entropy(bale_block_reader *self, bale_error *error) {
    const bale_array *array = &self->array->array;
    const bale_layout *layout = &self->array->layout;
    BALE_TRY(need_buffer(self, error));
    if (!self->entropy)
        BALE_TRY(BALE_NEW_BYTES(self->entropy, array->context,
                                bale_entropy_decoder_scratch(layout->block_items, array->dtype),
                                error));
    if (bale_pack_open(&self->pack, &self->block, array->dtype, layout->block_items,
                       self->kernels) &&
        bale_pack_from_entropy(self->buffer, &self->pack, layout->ndim, layout->block,
                               self->entropy))
        return BALE_OK;
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is not valid pack data");
}

/* Leaves `self->block` in a form that can be read in part. Returns in `costly` whether that took
 * work. */
static bale_status load_block(bale_block_reader *self, int64_t chunk, int64_t block, bool *costly,
                              bale_error *error) {
    const int64_t size = block_size(self->array);
    if (chunk != self->whole_index)
        BALE_TRY(self->fetch(self, chunk, block, &self->block, error));
    *costly = self->path && self->block.size > self->array->array.dtype->size;
    if (chunk == self->whole_index || self->block.form == BALE_BLOCK_CHUNK) {
        if (chunk != self->whole_index)
            BALE_TRY(bale_blame_block(decode_whole(self, chunk, error), self, chunk, block, error));
        self->block = (bale_block){self->whole + block * size, (int32_t)size, BALE_BLOCK_RAW};
        *costly = true;
    } else if (self->block.form == BALE_BLOCK_BLOSC) {
        BALE_TRY(need_buffer(self, error));
        const bale_status status = bale_blosc_decode(&self->blosc, self->buffer, size,
                                                     self->block.data, self->block.size, error);
        BALE_TRY(bale_blame_block(status, self, chunk, block, error));
        self->block = (bale_block){self->buffer, (int32_t)size, BALE_BLOCK_RAW};
        *costly = true;
    } else if (bale_pack_is_entropy(&self->block)) {
        BALE_TRY(bale_blame_block(decode_entropy(self, error), self, chunk, block, error));
        self->block = (bale_block){self->buffer, (int32_t)size, BALE_BLOCK_RAW};
        *costly = true;
    } else if (self->block.form == BALE_BLOCK_ZERO) {
        self->block =
            (bale_block){bale_zero_item(), self->array->array.dtype->size, BALE_BLOCK_CONSTANT};
    }
    return BALE_OK;
}

/* A few elements can touch any number of blocks. Past this many, it is a scan after all. Fresh
 * memory costs more than reading does, so an array that may be read only once gets fewer. Hits
 * earn more, so that a loop over rows that each cross thousands of blocks soon has them all. */
enum { MAX_CACHE_PUTS = 64, FIRST_CACHE_PUTS = 4, PUTS_PER_HIT = 8 };

bool bale_may_cache_block(bale_block_reader *self, bool has_cached) {
    const int64_t hits = bale_max(self->cache_hits, self->array->cache_hits);
    return self->cache_puts++ <
           (has_cached ? MAX_CACHE_PUTS : FIRST_CACHE_PUTS) + PUTS_PER_HIT * hits;
}

static bale_status seek_block(bale_block_reader *self, int64_t chunk, int64_t block,
                              bale_error *error) {
    if (chunk == self->chunk_index && block == self->block_index)
        return BALE_OK;
    bale_chunked *array = (bale_chunked *)self->array;
    bale_context *context = array->array.context;
    const bale_cache_key key = {array, chunk, block};
    self->chunk_index = -1;
    bale_cache_let_go(context, self->cached);
    self->cached = self->reader.small && (array->cached || self->cache_puts)
                       ? bale_cache_find(context, key)
                       : NULL;
    self->cache_hits += self->cached != NULL;
    bool costly = false;
    if (self->cached)
        self->block = (bale_block){self->cached->bytes, (int32_t)self->cached->size,
                                   (bale_block_form)self->cached->form};
    else
        BALE_TRY(load_block(self, chunk, block, &costly, error));
    if (costly && self->reader.small && bale_may_cache_block(self, array->cached))
        bale_cache_put(context, key, (int)self->block.form, self->block.data, self->block.size);
    self->chunk_index = chunk;
    self->block_index = block;
    return BALE_OK;
}

/* For pack, this leaves `self->pack` at the block's start. */
bool bale_block_shape(int64_t *shape, bale_block_reader *self, const bale_block *block) {
    const bale_layout *layout = &self->array->layout;
    if (block->form != BALE_BLOCK_PACK) {
        memcpy(shape, layout->block, (size_t)layout->ndim * sizeof *shape);
        return true;
    }
    return bale_pack_open(&self->pack, block, self->array->array.dtype, layout->block_items,
                          self->kernels) &&
           bale_pack_shape(shape, &self->pack, layout->ndim, layout->block);
}

/* Decodes the runs that hold `part` to their places in the buffer. `span` has its strides there. */
static bool unpack_part(bale_block_reader *self, const bale_region *part, const bale_span *span,
                        int64_t first) {
    const int size = self->array->array.dtype->size;
    const int64_t run_bytes = (int64_t)BALE_RUN * size, items = self->array->layout.block_items;
    /* Lines are what is left after joining the inner axes whose gaps cannot hold a run. */
    int outer = self->array->layout.ndim;
    int64_t line = size;
    for (; outer > 0 && span->strides[outer - 1] - line < run_bytes; outer--)
        line += (part->count[outer - 1] - 1) * span->strides[outer - 1];

    bool valid = true;
    int64_t index[BALE_MAX_DIMS] = {0}, run = 0;
    do {
        const int64_t start = first + bale_offset(outer, index, span->strides);
        for (; valid && run * run_bytes < start + line; run++) {
            uint8_t *place = run < start / run_bytes ? NULL : self->buffer + run * run_bytes;
            valid = bale_pack_next(&self->pack, place, bale_min(items - run * BALE_RUN, BALE_RUN));
        }
    } while (valid && bale_next_index(outer, index, bale_origin, part->count));
    return valid;
}

/* Decodes the elements from `first` to just before `end` into `target`. Only the runs that reach
 * beyond those go through the buffer. */
static bool unpack_range(bale_block_reader *self, uint8_t *target, int64_t first, int64_t end) {
    const int64_t size = self->array->array.dtype->size;
    for (int64_t at = 0; at < end; at += BALE_RUN) {
        const int64_t low = bale_max(at, first), high = bale_min(at + BALE_RUN, end);
        uint8_t *place = high <= low              ? NULL
                         : high - low == BALE_RUN ? target + (low - first) * size
                                                  : self->buffer;
        if (!bale_pack_next(&self->pack, place, high - at))
            return false;
        if (place == self->buffer)
            memcpy(target + (low - first) * size, place + (low - at) * size,
                   (size_t)((high - low) * size));
    }
    return true;
}

static bool is_range(const bale_span *span, int ndim, const int64_t *count,
                     const bale_dtype *dtype) {
    return bale_is_aligned(span->data, dtype) &&
           bale_is_c_contiguous(ndim, count, span->strides, dtype->size);
}

/* Cuts `part` down to what lies within `shape`. Returns whether that was all of it. */
static bool clip(bale_region *part, int ndim, const int64_t *shape) {
    bool within = true;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t room = shape[axis] - part->start[axis];
        if ((part->count[axis] - 1) * part->step[axis] >= room) {
            part->count[axis] = bale_ceil_div(bale_max(room, 0), part->step[axis]);
            within = false;
        }
    }
    return within;
}

static bale_status read_part(bale_block_reader *self, const bale_region *wanted,
                             const bale_span *target, bale_error *error) {
    const bale_dtype *dtype = self->array->array.dtype;
    const int ndim = self->array->layout.ndim;
    bale_region part = *wanted;
    bale_span from = {.data = (uint8_t *)self->block.data};
    if (self->block.form != BALE_BLOCK_CONSTANT) {
        int64_t shape[BALE_MAX_DIMS], strides[BALE_MAX_DIMS], last;
        if (!bale_block_shape(shape, self, &self->block))
            return malformed(self, error);
        if (!clip(&part, ndim, shape)) { /* the array has grown since */
            bale_copy_span(target, &(bale_span){.data = (uint8_t *)bale_zero_item()}, ndim,
                           wanted->count, dtype->size, false);
            if (bale_volume(ndim, part.count) == 0)
                return BALE_OK;
        }
        bale_c_strides(strides, ndim, shape, dtype->size);
        const int64_t first = bale_region_locate(from.strides, &last, ndim, &part, strides);
        if (self->block.form == BALE_BLOCK_PACK) {
            BALE_TRY(need_buffer(self, error));
            from.data = self->buffer;
            if (!self->array->swapped && is_range(&from, ndim, part.count, dtype) &&
                is_range(target, ndim, part.count, dtype))
                return unpack_range(self, target->data, first / dtype->size, last / dtype->size + 1)
                           ? BALE_OK
                           : malformed(self, error);
            if (!unpack_part(self, &part, &from, first))
                return malformed(self, error);
        }
        from.data += first;
    }
    bale_copy_elements(target, &from, ndim, part.count, dtype, self->array->swapped);
    return BALE_OK;
}

/* For fewer than four, what the reader expects already is the better guess. */
static bool spans_many_blocks(const bale_layout *layout, const bale_region *region) {
    int64_t blocks = 1;
    for (int axis = 0; axis < layout->ndim && blocks < 4; axis++)
        blocks *= bale_min(bale_ceil_div(region->count[axis], layout->block[axis]), 4);
    return blocks >= 4;
}

static bale_status read_region(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    bale_block_reader *self = (bale_block_reader *)reader;
    const bale_layout *layout = &self->array->layout;
    const int ndim = layout->ndim;
    if (reader->expect && spans_many_blocks(layout, region))
        reader->expect(reader, region);
    bale_pieces chunks, blocks;
    bale_pieces_first(&chunks, ndim, region, layout->chunk);
    do {
        const bale_span in_chunk = bale_pieces_span(&chunks, target);
        bale_pieces_first(&blocks, ndim, &chunks.part, layout->block);
        do {
            const bale_span in_block = bale_pieces_span(&blocks, &in_chunk);
            BALE_TRY(seek_block(self, bale_flat_index(ndim, chunks.cell, layout->chunk_grid),
                                bale_flat_index(ndim, blocks.cell, layout->block_grid), error));
            BALE_TRY(read_part(self, &blocks.part, &in_block, error));
        } while (bale_pieces_next(&blocks));
    } while (bale_pieces_next(&chunks));
    return BALE_OK;
}

bool bale_locate_block(int64_t *chunk, int64_t *block, const bale_layout *layout,
                       const int64_t *start, const int64_t *count) {
    *chunk = *block = 0;
    for (int axis = 0; axis < layout->ndim; axis++) {
        const int64_t side = layout->block[axis], at = start[axis] % layout->chunk[axis];
        if (at % side || count[axis] > side || at + count[axis] > layout->chunk[axis])
            return false;
        *chunk = *chunk * layout->chunk_grid[axis] + start[axis] / layout->chunk[axis];
        *block = *block * layout->block_grid[axis] + at / side;
    }
    return true;
}

bool bale_is_prefix(int ndim, const int64_t *count, const int64_t *shape) {
    bool outermost = true;
    for (int axis = 0; axis < ndim; outermost &= count[axis++] == 1)
        if (outermost ? count[axis] > shape[axis] : count[axis] != shape[axis])
            return false;
    return true;
}

bale_status bale_fetch_encoded(bale_block *found, bale_block_reader *reader, int64_t chunk,
                               int64_t block, bale_error *error) {
    reader->chunk_index = -1;
    return reader->fetch(reader, chunk, block, found, error);
}

static bale_status stream_region(bale_reader *reader, const bale_region *region,
                                 bale_stream *stream, bale_error *error) {
    bale_block_reader *self = (bale_block_reader *)reader;
    int64_t chunk, block;
    if (self->array->swapped ||
        !bale_locate_block(&chunk, &block, &self->array->layout, region->start, region->count))
        return BALE_OK;
    BALE_TRY(seek_block(self, chunk, block, error));
    int64_t shape[BALE_MAX_DIMS];
    if (!bale_block_shape(shape, self, &self->block))
        return malformed(self, error);
    if (!bale_is_prefix(self->array->layout.ndim, region->count, shape))
        return BALE_OK;
    if (self->block.form == BALE_BLOCK_RAW &&
        bale_is_aligned(self->block.data, self->array->array.dtype))
        stream->data = self->block.data;
    if (self->block.form == BALE_BLOCK_PACK)
        stream->packed = &self->pack;
    return BALE_OK;
}

void bale_block_reader_init(bale_block_reader *reader, const bale_chunked *array,
                            const bale_kernels *kernels) {
    *reader = (bale_block_reader){
        .reader = {.read = read_region, .stream = stream_region},
        .array = array,
        .kernels = kernels,
        .blosc = {{array->layout.ndim, array->layout.block}, .context = array->array.context},
        .chunk_index = -1,
        .whole_index = -1};
}

void bale_block_reader_free(bale_block_reader *reader) {
    bale_chunked *array = (bale_chunked *)reader->array;
    if (reader->cache_puts)
        array->cached = true;
    if (reader->cache_puts || reader->cache_hits)
        array->cache_hits = reader->cache_hits;
    bale_blosc_decoder_free(&reader->blosc);
    bale_cache_let_go(reader->array->array.context, reader->cached);
    bale_free(reader->whole);
    bale_free(reader->entropy);
    bale_free(reader->buffer);
    bale_free(reader);
}
