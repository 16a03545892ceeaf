/* Adds chunks to a frame, in the order of tasks: after all else in its file, or as new files in its
 * folder. No index on disk points to them until a commit. So a chunk that the same transaction has
 * replaced gives its room to a later one, once no version has it any longer. */
#include "base/memory.h"
#include "format/b2nd/assembly.h"
#include "format/b2nd/checksums.h"
#include "format/b2nd/folder.h"
#include "format/b2nd/version.h"

typedef struct slot {
    _Alignas(64) bale_assembly assembly;
    uint8_t *bytes;
    int64_t used;
    struct finished {
        int64_t number, size;
    } * chunks;
    int64_t chunk_count;
} slot;

typedef struct writer {
    bale_chunk_writer base;
    const bale_b2nd *old;
    bale_context *context;
    bale_chunked next; /* only a description: `finish` makes the version */
    bale_frame frame;
    slot *slots;
    int slot_count;
    int64_t undo_size; /* the file's size before; -1 if there is nothing to undo */
    bale_numbers taken;
    int64_t free_number;
} writer;

static bale_status need_offsets(writer *self, bale_error *error) {
    bale_frame *frame = &self->frame;
    if (frame->offsets)
        return BALE_OK;
    BALE_TRY(BALE_NEW_BYTES(frame->offsets, self->context, 8 * frame->layout.chunk_count, error));
    for (int64_t chunk = 0; chunk < frame->layout.chunk_count; chunk++)
        frame->offsets[chunk] = frame->every_offset;
    return BALE_OK;
}

static bale_status need_extents(writer *self, bale_error *error) {
    bale_frame *frame = &self->frame;
    return frame->extents
               ? BALE_OK
               : BALE_NEW(frame->extents, self->context, frame->layout.chunk_count, error);
}

/* Chunks go after the file's real end: a discarded transaction's may still be read there. Every
 * commit moves that end, so while it stays, all that the space has handed out is uncommitted. */
static bale_status prepare(bale_chunk_writer *base, int slots, int64_t chunks, int64_t total,
                           bale_error *error) {
    (void)total;
    writer *self = (writer *)base;
    bale_settings settings;
    bale_context_settings(&settings, self->context);
    BALE_TRY(need_offsets(self, error));
    BALE_TRY(BALE_NEW(self->slots, self->context, slots, error));
    self->slot_count = slots;
    for (slot *each = self->slots; each < self->slots + slots; each++) {
        each->assembly = (bale_assembly){&self->next, bale_kernels_for(settings.isa)};
        BALE_TRY(BALE_NEW_BYTES(each->bytes, self->context, chunks * base->chunk_scratch, error));
        BALE_TRY(BALE_NEW(each->chunks, self->context, chunks, error));
    }
    if (self->old->folder)
        return bale_numbers_add(&self->taken, &self->old->frame, self->context, error);
    bale_file_state state;
    BALE_TRY(bale_file_inspect(&state, self->old->file, error));
    if (self->frame.size || self->frame.is_part) /* a file without a commit is discarded whole */
        self->undo_size = state.size;
    bale_space *space = &self->old->file->space;
    const int64_t end = bale_max(state.size, self->frame.header_size);
    if (space->end != end || space->start < bale_max(self->frame.size, self->frame.header_size))
        bale_space_restart(space, end);
    self->frame.data_size = end - self->frame.header_size;
    return need_extents(self, error);
}

static bale_status begin_chunk(bale_chunk_writer *base, int index, int64_t chunk,
                               bale_error *error) {
    (void)error;
    slot *mine = &((writer *)base)->slots[index];
    mine->chunks[mine->chunk_count].number = chunk;
    mine->assembly =
        (bale_assembly){mine->assembly.array, mine->assembly.kernels, mine->bytes + mine->used};
    return BALE_OK;
}

static void end_chunk(slot *mine) {
    mine->used += mine->chunks[mine->chunk_count++].size = mine->assembly.size;
}

static bale_status put_block(bale_chunk_writer *base, int index, const bale_block *block,
                             bale_error *error) {
    (void)error;
    slot *mine = &((writer *)base)->slots[index];
    if (bale_assemble_block(&mine->assembly, block))
        end_chunk(mine);
    return BALE_OK;
}

static bale_status put_chunk(bale_chunk_writer *base, int index, const bale_block *chunk,
                             bale_error *error) {
    (void)error;
    slot *mine = &((writer *)base)->slots[index];
    bale_assemble_chunk(&mine->assembly, chunk);
    end_chunk(mine);
    return BALE_OK;
}

static bale_status forget(writer *self, int64_t offset, bale_error *error) {
    int64_t size;
    BALE_TRY(bale_b2nd_chunk_size(&size, self->old, offset, error));
    self->frame.live_size = bale_max(self->frame.live_size - size, 0);
    self->frame.litter += size > 0;
    return BALE_OK;
}

/* Finds a chunk its place in the file, or stores it in the folder. */
static bale_status place_chunk(writer *self, const struct finished *chunk, const uint8_t *bytes,
                               bale_error *error) {
    bale_frame *frame = &self->frame;
    int64_t *offset = &frame->offsets[chunk->number];
    BALE_TRY(forget(self, *offset, error));
    *offset = BALE_FRAME_ZEROS;
    frame->live_size += chunk->size;
    frame->digest =
        31 * frame->digest +
        bale_frame_checksum(bytes,
                            bale_min(chunk->size, bale_chunk_head_size(frame->layout.block_count)));
    if (self->old->folder) {
        if (!chunk->size)
            return BALE_OK;
        BALE_TRY(bale_folder_add_chunk(&self->free_number, self->context, self->old->folder,
                                       &self->taken, bytes, chunk->size, error));
        *offset = self->free_number++;
        return BALE_OK;
    }
    bale_space *space = &self->old->file->space;
    bale_extent **extent = &frame->extents[chunk->number];
    bale_extent_release(*extent);
    *extent = NULL;
    if (!chunk->size)
        return BALE_OK;
    BALE_TRY(bale_space_take(extent, space, self->context, chunk->size, error));
    *offset = (*extent)->offset - frame->header_size;
    frame->data_size = space->end - frame->header_size;
    return BALE_OK;
}

/* Chunks that follow each other in the file are written together. */
static bale_status retire(bale_chunk_writer *base, int index, bale_error *error) {
    writer *self = (writer *)base;
    slot *mine = &self->slots[index];
    const uint8_t *first = mine->bytes, *at = first;
    int64_t end = 0; /* in the file, of the bytes from `first` to `at` */
    for (const struct finished *chunk = mine->chunks; chunk < mine->chunks + mine->chunk_count;
         at += chunk++->size) {
        BALE_TRY(place_chunk(self, chunk, at, error));
        const bale_extent *extent = self->old->folder ? NULL : self->frame.extents[chunk->number];
        if (extent && extent->offset != end && at > first) {
            BALE_TRY(
                bale_file_write(self->old->file, first, at - first, end - (at - first), error));
            first = at;
        }
        end = extent ? extent->offset + extent->size : end;
    }
    mine->used = mine->chunk_count = 0;
    return end ? bale_file_write(self->old->file, first, at - first, end - (at - first), error)
               : BALE_OK;
}

/* Other values need a chunk each: C-Blosc2 updates a chunk in place if it can, so none is shared.
 */
static bool fill(bale_chunk_writer *base, const void *value) {
    bale_frame *frame = &((writer *)base)->frame;
    if (bale_constant_block(value, frame->dtype).form != BALE_BLOCK_ZERO)
        return false;
    frame->litter += frame->offsets ? frame->layout.chunk_count : 0;
    bale_frame_drop_extents(frame);
    bale_free(frame->offsets);
    frame->offsets = NULL;
    frame->every_offset = BALE_FRAME_ZEROS;
    frame->live_size = 0;
    return true;
}

static bale_status finish(bale_array **version, bale_chunk_writer *base, bale_error *error) {
    writer *self = (writer *)base;
    const char *folder = self->old->folder;
    self->frame.encoding = self->next.encoding;
    bale_file *file = folder ? NULL : bale_file_retain(self->old->file);
    if (folder)
        BALE_TRY(bale_folder_add_index(&file, self->context, folder, &self->frame, NULL, error));
    const bale_status status = bale_b2nd_new(version, file, folder, &self->frame, error);
    bale_file_release(file);
    if (status == BALE_OK)
        self->undo_size = -1;
    return status;
}

static void free_slots(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    for (int i = 0; i < self->slot_count; i++) {
        bale_free(self->slots[i].bytes);
        bale_free(self->slots[i].chunks);
    }
    bale_free(self->slots);
    self->slots = NULL;
    self->slot_count = 0;
}

static void destroy(bale_chunk_writer *base) {
    writer *self = (writer *)base;
    if (self->undo_size >= 0) /* gives a full disk its space back; failing that, it is dead space */
        bale_file_truncate(self->old->file, self->undo_size);
    free_slots(base);
    bale_free(self->taken.items);
    bale_frame_free(&self->frame);
    bale_free(self);
}

static const bale_chunk_writer_type writer_type = {.prepare = prepare,
                                                   .begin_chunk = begin_chunk,
                                                   .put_block = put_block,
                                                   .put_chunk = put_chunk,
                                                   .retire = retire,
                                                   .free_slots = free_slots,
                                                   .fill = fill,
                                                   .finish = finish,
                                                   .destroy = destroy};

static bale_status keep_chunks(writer *self, const bale_remap *remap, bale_error *error) {
    const bale_frame *old = &self->old->frame;
    const int64_t unmoved = bale_remap_unmoved(remap), others = remap->from->chunk_count - unmoved;
    self->frame.every_offset = BALE_FRAME_ZEROS;
    if (self->old->chunked.array.uniform)
        return BALE_OK;
    BALE_TRY(need_offsets(self, error));
    if (old->extents)
        BALE_TRY(need_extents(self, error));
    bool *kept;
    BALE_TRY(BALE_NEW(kept, self->context, others, error));
    for (int64_t to = 0; to < (others ? remap->to->chunk_count : unmoved); to++) {
        const int64_t from = to < unmoved ? to : bale_remap_chunk(remap, to);
        if (from >= 0)
            self->frame.offsets[to] = bale_frame_offset(old, from);
        if (from >= 0 && old->extents)
            self->frame.extents[to] = bale_extent_retain(old->extents[from]);
        if (from >= unmoved)
            kept[from - unmoved] = true;
    }
    bale_status status = BALE_OK;
    for (int64_t i = 0; status == BALE_OK && i < others; i++)
        if (!kept[i])
            status = forget(self, bale_frame_offset(old, unmoved + i), error);
    bale_free(kept);
    return status;
}

/* Each step leaves an index behind, and the chunks that it has replaced. A sweep costs by the size
 * of the folder, so it waits until they are a share of that. If it fails, the commit has another.
 */
static void sweep_folder(writer *self) {
    if (++self->frame.litter <= 4 + self->frame.layout.chunk_count / 32)
        return;
    bale_folder_reclaim(self->context, self->old->folder, NULL);
    self->frame.litter = 0;
}

bale_status bale_b2nd_edit(bale_chunk_writer **out, const bale_array *array,
                           const bale_extents *shape, const bale_remap *remap, bale_error *error) {
    const bale_b2nd *old = (const bale_b2nd *)array;
    writer *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (writer){.old = old, .context = array->context, .undo_size = -1};
    self->next = (bale_chunked){{.context = array->context, .dtype = array->dtype, .shape = *shape},
                                *remap->to,
                                bale_b2nd_writable_encoding(&old->frame)};
    self->base =
        (bale_chunk_writer){&writer_type,
                            &old->chunked,
                            &self->next,
                            bale_assembly_bound(&self->next) + (int64_t)sizeof(struct finished),
                            24 * remap->to->chunk_count,
                            bale_b2nd_path(old),
                            .shares_headers = true};
    *out = &self->base;
    BALE_TRY(bale_frame_copy(&self->frame, &old->frame, false, self->context, error));
    self->frame.shape = *shape;
    self->frame.layout = *remap->to;
    if (old->folder)
        sweep_folder(self);
    return keep_chunks(self, remap, error);
}
