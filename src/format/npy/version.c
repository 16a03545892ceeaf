/* The kind of array that a .npy file is while it is open for writing: its reader and its writer. */
#include "array/lineage.h"
#include "base/memory.h"
#include "format/npy/in_place.h"
#include "kernel/copy.h"

int64_t bale_npy_locate(bale_region *box, int64_t *offset, const bale_npy_file *shared,
                        int64_t chunk) {
    const bale_npy_header *header = &shared->header;
    const int ndim = header->shape.ndim;
    int64_t index[BALE_MAX_DIMS], strides[BALE_MAX_DIMS];
    bale_unravel(index, ndim, chunk, shared->layout.chunk_grid);
    const int64_t count = bale_layout_box(box, &shared->layout, &header->shape, index, NULL);
    (header->options.fortran ? bale_f_strides : bale_c_strides)(strides, ndim, header->shape.length,
                                                                header->dtype->size);
    *offset = header->options.offset + bale_offset(ndim, box->start, strides);
    return count * header->dtype->size;
}

/* Whether the file has a chunk's bytes as a raw block does. */
static bool is_plain(const bale_npy_file *shared) {
    return !shared->header.options.fortran && !shared->header.options.swapped;
}

/* Copies a chunk's elements from a block to the form that the file has them in, or back. */
static void convert(void *to, const bale_block *from, bool to_file, const bale_npy_file *shared,
                    int64_t chunk) {
    const bale_npy_header *header = &shared->header;
    const int ndim = header->shape.ndim, size = header->dtype->size;
    bale_region box;
    bale_npy_locate(&box, &(int64_t){0}, shared, chunk);
    bale_span block = bale_dense_span(NULL, ndim, shared->layout.block, size), filed = {0};
    (header->options.fortran ? bale_f_strides : bale_c_strides)(filed.strides, ndim, box.count,
                                                                size);
    if (from->form != BALE_BLOCK_RAW)
        block = (bale_span){0};
    bale_span *target = to_file ? &filed : &block, *source = to_file ? &block : &filed;
    target->data = to;
    source->data = (uint8_t *)(from->form == BALE_BLOCK_ZERO ? bale_zero_item() : from->data);
    bale_copy_elements(target, source, ndim, box.count, header->dtype, header->options.swapped);
}

static int64_t buffer_size(const bale_npy_file *shared) {
    return bale_round_up(shared->layout.block_items, BALE_STRIP) * shared->header.dtype->size;
}

typedef struct reader {
    bale_block_reader base;
    bale_status (*read_blocks)(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error);
    uint8_t *block, *filed, *image; /* the last is for parts of chunks */
} reader;

static bale_status fetch(bale_block_reader *base, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    (void)block;
    const reader *self = (reader *)base;
    const bale_npy_version *version = (const bale_npy_version *)base->array;
    BALE_TRY(
        bale_npy_read_chunk(self->filed ? self->filed : self->block, version, chunk, NULL, error));
    if (self->filed)
        convert(self->block, &(bale_block){self->filed, 0, BALE_BLOCK_RAW}, false, version->shared,
                chunk);
    *found = (bale_block){self->block, (int32_t)version->shared->chunk_bytes, BALE_BLOCK_RAW};
    return BALE_OK;
}

/* Whether the region is a small part of the chunks that it meets. */
static bool is_sparse(const bale_region *region, const bale_layout *layout) {
    int64_t met = 1;
    for (int axis = 0; axis < layout->ndim; axis++) {
        const int64_t side = layout->chunk[axis], count = region->count[axis];
        met *= bale_min(count, bale_ceil_div((count - 1) * region->step[axis] + 1, side)) * side;
    }
    return bale_volume(layout->ndim, region->count) <= met / 8;
}

static bale_status read_region(bale_reader *base, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    reader *self = (reader *)base;
    const bale_npy_version *version = (const bale_npy_version *)self->base.array;
    const bale_npy_file *shared = version->shared;
    if (!is_sparse(region, &shared->layout))
        return self->read_blocks(base, region, target, error);
    if (!self->image)
        BALE_TRY(BALE_NEW_BYTES(self->image, shared->file->context, shared->chunk_bytes, error));
    bale_pieces pieces;
    bale_pieces_first(&pieces, shared->layout.ndim, region, shared->layout.chunk);
    do {
        bale_npy_part part;
        bale_npy_part_of(&part, shared, &pieces);
        const bale_span own = bale_pieces_span(&pieces, target);
        BALE_TRY(bale_npy_read_chunk(self->image, version, part.chunk, &part, error));
        bale_npy_copy_part(self->image, &part, &own, false, shared);
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    bale_free(self->block);
    bale_free(self->filed);
    bale_free(self->image);
    bale_block_reader_free(&self->base);
}

static bale_status open_reader(bale_reader **out, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const bale_npy_version *version = (const bale_npy_version *)array;
    const int64_t size = buffer_size(version->shared);
    reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->base, &version->chunked, kernels);
    self->base.fetch = fetch;
    self->read_blocks = self->base.reader.read;
    self->base.reader.read = read_region;
    self->base.reader.close = close_reader;
    *out = &self->base.reader;
    BALE_TRY(BALE_NEW_BYTES(self->block, array->context, size, error));
    memset(self->block, 0, (size_t)size); /* the padding may be copied into another file */
    return is_plain(version->shared) ? BALE_OK
                                     : BALE_NEW_BYTES(self->filed, array->context, size, error);
}

typedef struct slot {
    int64_t chunk;
    uint8_t *filed;
} slot;

typedef struct writer {
    bale_chunk_writer base;
    slot *slots;
    int slot_count;
} writer;

static bale_status prepare(bale_chunk_writer *base, int slots, int64_t chunks, int64_t total,
                           bale_error *error) {
    (void)chunks, (void)total;
    writer *self = (writer *)base;
    BALE_TRY(BALE_NEW(self->slots, base->next->array.context, slots, error));
    self->slot_count = slots;
    return BALE_OK;
}

static bale_status begin_chunk(bale_chunk_writer *base, int number, int64_t chunk,
                               bale_error *error) {
    (void)error;
    ((writer *)base)->slots[number].chunk = chunk;
    return BALE_OK;
}

static bale_status put_block(bale_chunk_writer *base, int number, const bale_block *block,
                             bale_error *error) {
    slot *own = &((writer *)base)->slots[number];
    bale_npy_version *next = (bale_npy_version *)base->next;
    if (block->form == BALE_BLOCK_RAW && is_plain(next->shared))
        return bale_npy_put_draft(next, own->chunk, block->data, error);
    if (!own->filed)
        BALE_TRY(BALE_NEW_BYTES(own->filed, base->next->array.context, next->shared->chunk_bytes,
                                error));
    convert(own->filed, block, true, next->shared, own->chunk);
    return bale_npy_put_draft(next, own->chunk, own->filed, error);
}

static bool fill_at_once(bale_chunk_writer *base, const void *value) {
    (void)base, (void)value;
    return false;
}

static bale_status finish(bale_array **version, bale_chunk_writer *base, bale_error *error) {
    (void)error;
    *version = bale_retain(&base->next->array);
    return BALE_OK;
}

static void destroy_writer(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    bale_array *next = (bale_array *)base->next;
    for (int i = 0; i < self->slot_count; i++)
        bale_free(self->slots[i].filed);
    bale_free(self->slots);
    bale_free(self);
    bale_release(next);
}

static bale_status edit(bale_chunk_writer **out, const bale_array *array, const bale_extents *shape,
                        const bale_remap *remap, bale_error *error) {
    (void)remap;
    static const bale_chunk_writer_type type = {.prepare = prepare,
                                                .begin_chunk = begin_chunk,
                                                .put_block = put_block,
                                                .put_chunk = put_block,
                                                .fill = fill_at_once,
                                                .finish = finish,
                                                .destroy = destroy_writer,
                                                .takes_constants = true};
    const bale_npy_version *old = (const bale_npy_version *)array;
    if (!bale_shape_equal(shape, &array->shape))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "a .npy file keeps its shape; convert it to .bale");
    writer *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (writer){{&type, &old->chunked, .chunk_scratch = old->shared->chunk_bytes,
                      .path = old->shared->file->path}};
    *out = &self->base;
    bale_array *next = NULL;
    const bale_status status = bale_npy_version_new(&next, old->shared, old, error);
    self->base.next = (bale_chunked *)next;
    return status;
}

static void destroy(bale_array *array) {
    bale_npy_version *self = (bale_npy_version *)array;
    bale_chunked_forget(&self->chunked);
    if (self->commit >= 0)
        bale_npy_delist(self);
    bale_chunk_table_free(&self->drafts);
    bale_npy_file_release(self->shared);
}

static void describe(bale_info *info, bale_array *array) {
    const bale_file *file = ((bale_npy_version *)array)->shared->file;
    info->stored_bytes = file->state.size;
    info->storage.codec = BALE_CODEC_NONE;
    info->storage.path = file->path;
}

static void traits(bale_traits *out, const bale_array *array) {
    bale_chunked_traits(out, array);
    out->scratch += 2 * buffer_size(((const bale_npy_version *)array)->shared);
}

/* The same name as the file gives that is opened to be read. */
static uint64_t name_commit(const bale_array *array, uint64_t name) {
    const uint64_t stamp = ((const bale_npy_version *)array)->stamp;
    return bale_name_mix(name, &stamp, sizeof stamp);
}

static void suspend(bale_array *array) {
    bale_file_suspend(((bale_npy_version *)array)->shared->file);
}

static const bale_kind kind = {.name = "npy",
                               .destroy = destroy,
                               .describe = describe,
                               .traits = traits,
                               .open = open_reader,
                               .verify = bale_npy_verify,
                               .commit = name_commit,
                               .suspend = suspend,
                               .edit = edit};

bale_status bale_npy_version_new(bale_array **version, bale_npy_file *shared,
                                 const bale_npy_version *model, bale_error *error) {
    bale_context *context = shared->file->context;
    bale_npy_version *self =
        bale_chunked_new(context, &kind, sizeof *self, shared->header.dtype, &shared->header.shape,
                         &shared->layout, &(bale_encoding){BALE_CODEC_NONE}, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    *version = &self->chunked.array;
    shared->references++;
    self->shared = shared;
    self->commit = -1;
    if (!model)
        return BALE_OK;
    self->drafting = true;
    self->first_draft = model->drafting ? model->first_draft : shared->layout.chunk_count;
    self->end_of_drafts = model->end_of_drafts;
    BALE_TRY(bale_chunk_table_init(&self->drafts, context, shared->layout.chunk_count,
                                   &model->drafts, error));
    BALE_TRY(bale_npy_enlist(self, error));
    return self->commit == model->commit ? BALE_OK
                                         : bale_file_was_changed(shared->file->path, error);
}
