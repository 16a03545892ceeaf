#include "format/bale/version.h"

#include "array/lineage.h"

static const bale_stored_chunks *chunks_of(const bale_array *array) {
    return &((const bale_indexed *)array)->chunks;
}

static void destroy(bale_array *array) {
    bale_chunked_forget((bale_chunked *)array);
    bale_index_release(&chunks_of(array)->index); /* first: its extents lie in the file's space */
    bale_file_release(chunks_of(array)->file);
}

static void describe(bale_info *info, bale_array *array) {
    const bale_stored_chunks *chunks = chunks_of(array);
    bale_chunked_describe(info, (bale_chunked *)array);
    info->own_blocks = true;
    info->flags |= BALE_CHECKSUMS;
    info->stored_bytes = bale_size_add(bale_subtree_total(chunks->index.tree),
                                       bale_subtree_total(chunks->index.tail)) +
                         array->dtype->size;
    info->storage.path = chunks->file->path;
}

static void traits(bale_traits *out, const bale_array *array) {
    bale_chunked_traits(out, array);
    out->remote = chunks_of(array)->file->remote;
    out->looks_ahead = true;
    out->scratch += bale_indexed_reader_scratch((const bale_indexed *)array);
}

/* Each handle to a file has versions of its own. */
static bool repeats(const bale_array *later, const bale_array *earlier) {
    const bale_stored_chunks *a = chunks_of(later), *b = chunks_of(earlier);
    return a->digest == b->digest && a->origin.size && bale_same_piece(a->origin, b->origin) &&
           memcmp(&a->index, &b->index, sizeof a->index) == 0 &&
           strcmp(a->file->path, b->file->path) == 0;
}

static uint64_t name_commit(const bale_array *array, uint64_t name) {
    const uint64_t facts[] = {chunks_of(array)->digest, chunks_of(array)->origin_hash};
    return bale_name_mix(name, facts, sizeof facts);
}

/* It needs no `verify`: whatever another program does to the file, the checksums let through only
 * what this version has. */
const bale_kind bale_indexed_kind = {.name = "bale",
                                     .destroy = destroy,
                                     .describe = describe,
                                     .traits = traits,
                                     .open = bale_indexed_open,
                                     .repeats = repeats,
                                     .commit = name_commit,
                                     .edit = bale_indexed_edit};

bale_status bale_indexed_new(bale_array **version, const bale_chunked *model,
                             const bale_stored_chunks *chunks, bale_error *error) {
    bale_indexed *self = bale_chunked_new(chunks->file->context, &bale_indexed_kind, sizeof *self,
                                          model->array.dtype, &model->array.shape, &model->layout,
                                          &model->encoding, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->chunks = *chunks;
    bale_file_retain(chunks->file);
    bale_index_retain(&chunks->index);
    self->chunked.layout.deliberate = true;
    self->chunked.summarized = chunks->summary_size;
    self->chunked.array.uniform = bale_index_is_empty(&chunks->index);
    *version = &self->chunked.array;
    return BALE_OK;
}

bale_status bale_indexed_zeros(bale_array **version, bale_file *file, const bale_chunked *model,
                               bale_error *error) {
    bale_stored_chunks chunks = {
        file, {model->layout.chunk_count}, .summary_size = bale_summary_size(model->array.dtype)};
    memcpy(chunks.grid, model->layout.chunk_grid, sizeof chunks.grid);
    if (bale_table_size(&chunks, model->layout.block_count) > BALE_MAX_PIECE)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the table of a chunk's %lld blocks would exceed the limit of 2 GiB",
                         (long long)model->layout.block_count);
    return bale_indexed_new(version, model, &chunks, error);
}

bale_file *bale_indexed_file(const bale_array *version) {
    return version->kind == &bale_indexed_kind ? chunks_of(version)->file : NULL;
}

int64_t bale_slot_of(const bale_stored_chunks *chunks, const bale_layout *layout, int64_t chunk) {
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, layout->ndim, chunk, layout->chunk_grid);
    return bale_flat_index(layout->ndim, index, chunks->grid);
}

bool bale_block_fits(const bale_chunked *array, int form, int64_t size, bool whole) {
    const int64_t item = array->array.dtype->size, plain = array->layout.block_items * item;
    switch (form) {
    case BALE_BLOCK_CONSTANT:
        return size == item;
    case BALE_BLOCK_RAW:
        return !whole && size == plain;
    case BALE_BLOCK_PACK:
        return !whole && size > 0 && size < plain;
    case BALE_BLOCK_BLOSC:
        return !whole && size >= BALE_BLOSC_LEAD && size <= bale_block_limit(array);
    case BALE_BLOCK_CHUNK:
        return size >= BALE_BLOSC_HEADER &&
               size <= BALE_BLOSC_HEADER + plain * array->layout.block_count;
    default:
        return false;
    }
}
