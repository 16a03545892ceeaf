/* The summaries of blocks in memory. Most results are never queried, so storing one makes none: the
 * first query that wants a block's makes it, and leaves it with the chunk for all that share that.
 *
 * Versions that share a chunk can differ in shape, if one has shrunk. So a chunk's summaries record
 * the extents that they are of. */
#include "array/compressed.h"
#include "base/memory.h"

enum { EMPTY, CLAIMED, READY };

typedef struct bale_chunk_summaries {
    int64_t extents[BALE_MAX_DIMS];
    struct slot {
        bale_summary summary;
        atomic_int state;
    } slots[];
} chunk_summaries;

static bale_stored_chunk *chunk_of(const bale_block_reader *reader, int64_t number) {
    return bale_chunk_table_get(&((const bale_compressed *)reader->array)->table, number);
}

static bale_region region_of(const bale_chunked *array, int64_t number) {
    int64_t index[BALE_MAX_DIMS];
    bale_region region;
    bale_unravel(index, array->layout.ndim, number, array->layout.chunk_grid);
    bale_layout_box(&region, &array->layout, &array->array.shape, index, NULL);
    return region;
}

static bool is_within(int ndim, const int64_t *inner, const int64_t *outer) {
    bool within = true;
    for (int axis = 0; axis < ndim; axis++)
        within &= inner[axis] <= outer[axis];
    return within;
}

bale_status bale_compressed_summaries(bale_block_reader *reader, int64_t number, int64_t first,
                                      int64_t count, bale_summary *found, bale_error *error) {
    (void)error;
    const bale_chunked *array = reader->array;
    const bale_dtype *dtype = array->array.dtype;
    const bale_stored_chunk *chunk = chunk_of(reader, number);
    const chunk_summaries *known = chunk ? chunk->summaries : NULL;
    if (known && !is_within(array->layout.ndim, region_of(array, number).count, known->extents))
        known = NULL;
    for (int64_t at = first; at < first + count; at++, found++) {
        if (known && atomic_load_explicit(&known->slots[at].state, memory_order_acquire) == READY) {
            *found = known->slots[at].summary;
            continue;
        }
        const bale_block block = chunk ? chunk->entries[chunk->count > 1 ? at : 0].block
                                       : bale_constant_block(bale_fill_of(array), dtype);
        *found = block.form == BALE_BLOCK_ZERO ? bale_constant_summary(bale_zero_item(), dtype)
                 : block.form == BALE_BLOCK_CONSTANT ? bale_constant_summary(block.data, dtype)
                                                     : (bale_summary){0};
    }
    return BALE_OK;
}

bale_status bale_compressed_remember(bale_block_reader *reader, int64_t number, int64_t block,
                                     const bale_summary *summary, bale_error *error) {
    const bale_chunked *array = reader->array;
    const size_t extents = (size_t)array->layout.ndim * sizeof(int64_t);
    const bale_region region = region_of(array, number);
    bale_stored_chunk *chunk = chunk_of(reader, number);
    if (!chunk->summaries) {
        const int64_t size = (int64_t)sizeof(chunk_summaries) +
                             array->layout.block_count * (int64_t)sizeof(struct slot);
        chunk_summaries *fresh = bale_allocate_zeroed(array->array.context, size, error);
        if (!fresh)
            return BALE_ERROR_MEMORY;
        memcpy(fresh->extents, region.count, extents);
        if (!atomic_compare_exchange_strong(&chunk->summaries, &(chunk_summaries *){NULL}, fresh))
            bale_free(fresh);
    }
    chunk_summaries *known = chunk->summaries;
    struct slot *slot = &known->slots[block];
    if (memcmp(known->extents, region.count, extents) == 0 &&
        atomic_compare_exchange_strong(&slot->state, &(int){EMPTY}, CLAIMED)) {
        slot->summary = *summary;
        atomic_store_explicit(&slot->state, READY, memory_order_release);
    }
    return BALE_OK;
}
