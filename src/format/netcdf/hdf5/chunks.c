/* The chunks that a region meets are taken in batches. A batch is located under the lock. Then each
 * run of its chunks that follow each other in the file is read at once, and decoded. */
#include "format/netcdf/hdf5/chunks.h"

#include "array/pieces.h"
#include "format/netcdf/hdf5/driver.h"
#include "kernel/copy.h"

enum { BATCH = 64, MAX_CACHE_PUTS = 1024 };

/* The most bytes of a run of several chunks, and of a gap in it, such as a node of the index. */
#define MAX_RUN (512 * BALE_KIB)
#define MAX_GAP (4 * BALE_KIB)

typedef struct wanted {
    int64_t number;              /* in C order */
    int64_t done[BALE_MAX_DIMS]; /* where its piece starts, as in `bale_pieces` */
} wanted;

typedef struct batch {
    bale_hdf5_chunk_reader *reader;
    const bale_hdf5_chunked *dataset;
    const bale_span *target;
    bale_pieces piece; /* of the chunk that was sought last */
    int count;
    wanted wanted[BATCH];
    bale_hdf5_chunk chunks[BATCH];
} batch;

void bale_hdf5_chunk_reader_free(bale_hdf5_chunk_reader *self) {
    bale_hdf5_decoder_free(&self->decoder);
    bale_free(self->stored);
    bale_free(self->decoded);
}

int64_t bale_hdf5_chunk_scratch(const bale_hdf5_chunked *dataset) {
    return bale_max(bale_hdf5_filtered_size(dataset->size), MAX_RUN) + dataset->size +
           bale_hdf5_decoder_scratch(&dataset->pipeline, dataset->size);
}

static void seek(batch *self, int index) {
    for (int axis = 0; axis < self->piece.ndim; axis++)
        bale_pieces_seek(&self->piece, axis, self->wanted[index].done[axis]);
}

static bale_cache_key key_of(const batch *self, int64_t number) {
    return (bale_cache_key){self->reader->owner, (int64_t)(uintptr_t)self->dataset, number};
}

/* Gives the target its piece of a decoded chunk. */
static void copy_out(const batch *self, const bale_pieces *piece, const uint8_t *chunk) {
    const bale_dtype *dtype = self->reader->dtype;
    const bale_span to = bale_pieces_span(piece, self->target);
    int64_t strides[BALE_MAX_DIMS];
    bale_span from;
    bale_c_strides(strides, piece->ndim, self->dataset->chunk, dtype->size);
    from.data = (uint8_t *)chunk +
                bale_region_locate(from.strides, &(int64_t){0}, piece->ndim, &piece->part, strides);
    bale_copy_elements(&to, &from, piece->ndim, piece->part.count, dtype, self->dataset->swapped);
}

static bool copy_if_decoded(const batch *self, const bale_pieces *piece, int64_t number) {
    const bale_hdf5_chunk_reader *reader = self->reader;
    bale_context *context = reader->file->dataset.context;
    if (reader->held.owner == self->dataset && reader->held.chunk == number) {
        copy_out(self, piece, reader->decoded);
        return true;
    }
    bale_cache_entry *entry = reader->owner ? bale_cache_find(context, key_of(self, number)) : NULL;
    if (entry)
        copy_out(self, piece, entry->bytes);
    bale_cache_let_go(context, entry);
    return entry != NULL;
}

/* Goes on from `*next`, until the batch ends or `lacking` is set. `patient` waits for the first. */
static bale_status locate_some(int *next, bale_hdf5_range *lacking, batch *self, bool patient,
                               bale_error *error) {
    hid_t data;
    BALE_TRY(bale_hdf5_enter(self->reader->file, error));
    BALE_TRY(bale_hdf5_borrow(&data, self->reader->file, self->dataset->object, error));
    for (; *next < self->count; ++*next, patient = false) {
        bale_hdf5_chunk *chunk = &self->chunks[*next];
        hsize_t corner[BALE_MAX_DIMS];
        bool at_edge = false;
        seek(self, *next);
        for (int axis = 0; axis < self->piece.ndim; axis++) {
            const int64_t length = self->dataset->chunk[axis],
                          start = self->piece.cell[axis] * length;
            corner[axis] = (hsize_t)start;
            at_edge |= self->dataset->shape.length[axis] - start < length;
        }
        BALE_TRY(bale_hdf5_driver_locate(chunk, patient ? NULL : lacking, data, corner, error));
        if (lacking->size)
            break;
        if (at_edge && self->dataset->plain_edges)
            chunk->skipped = UINT32_MAX;
    }
    return BALE_OK;
}

/* Parts of the index come from a server while the lock is free. If the cache does not keep them
 * until they are needed, there is no way but to wait with the lock. */
static bale_status locate(batch *self, bale_error *error) {
    enum { MAX_FETCHES = 16 }; /* for one chunk */
    int64_t fetched = -1;
    for (int next = 0, fetches = 0; next < self->count;) {
        const int first = next;
        bale_hdf5_range lacking = {0};
        const bale_status status =
            locate_some(&next, &lacking, self, fetches >= MAX_FETCHES, error);
        BALE_TRY(bale_hdf5_leave(self->reader->file, status, error));
        fetches = lacking.offset == fetched ? MAX_FETCHES : next == first ? fetches + 1 : 1;
        if (lacking.size && fetches < MAX_FETCHES)
            BALE_TRY(bale_hdf5_driver_fetch(&lacking, error));
        fetched = lacking.offset;
    }
    return BALE_OK;
}

/* Where the target has the sought chunk whole and as it is decoded; otherwise null. */
static uint8_t *place_in_target(const batch *self) {
    const bale_pieces *piece = &self->piece;
    const int size = self->reader->dtype->size;
    const bale_span to = bale_pieces_span(piece, self->target);
    return !self->dataset->swapped &&
                   bale_volume(piece->ndim, piece->part.count) * size == self->dataset->size &&
                   bale_is_c_contiguous(piece->ndim, piece->part.count, to.strides, size)
               ? to.data
               : NULL;
}

static bool is_filtered(const batch *self, int index) {
    return ~self->chunks[index].skipped & ((1U << self->dataset->pipeline.count) - 1) ||
           self->chunks[index].range.size != self->dataset->size;
}

static bale_status decode(batch *self, int index, const uint8_t *stored, bale_error *error) {
    bale_hdf5_chunk_reader *reader = self->reader;
    bale_context *context = reader->file->dataset.context;
    const bale_hdf5_chunked *dataset = self->dataset;
    const bale_hdf5_chunk *chunk = &self->chunks[index];
    const int64_t number = self->wanted[index].number;
    seek(self, index);
    uint8_t *in_target = place_in_target(self);
    if (!in_target) {
        reader->held.owner = NULL;
        BALE_TRY(bale_renew(&reader->decoded, context, dataset->size, 0, error));
    }
    uint8_t *place = in_target ? in_target : reader->decoded;
    BALE_TRY(
        stored
            ? bale_hdf5_decode(place, dataset->size, &reader->decoder, &dataset->pipeline,
                               chunk->skipped, (bale_zarr_bytes){stored, chunk->range.size}, error)
            : bale_file_read(chunk->range.file, place, dataset->size, chunk->range.offset, error));
    if (in_target)
        return BALE_OK;
    reader->held = (bale_cache_key){dataset, number};
    if (reader->owner && reader->cache_puts < MAX_CACHE_PUTS) {
        reader->cache_puts++;
        bale_cache_put(context, key_of(self, number), 0, place, dataset->size);
    }
    copy_out(self, &self->piece, place);
    return BALE_OK;
}

/* Damage is the lesser news if the file has changed. */
static bale_status blame(bale_status status, const batch *self, int index, bale_error *error) {
    bale_extents corner = {self->piece.ndim};
    if (status != BALE_ERROR_CORRUPT)
        return status;
    BALE_TRY(bale_file_check_unchanged(self->chunks[index].range.file, error));
    for (int axis = 0; axis < corner.ndim; axis++)
        corner.length[axis] = self->piece.cell[axis] * self->dataset->chunk[axis];
    return BALE_EXPLAIN(status, error, "the chunk at %s", bale_format_shape(&corner).text);
}

/* Where the run that starts at `first` ends. */
static int find_run(bale_hdf5_range *run, const batch *self, int first) {
    int end = first + 1;
    for (*run = self->chunks[first].range; end < self->count; end++) {
        const bale_hdf5_range *next = &self->chunks[end].range;
        const int64_t gap = next->offset - (run->offset + run->size);
        if (!next->size || gap < 0 || gap > MAX_GAP || run->size + gap + next->size > MAX_RUN)
            break;
        run->size += gap + next->size;
    }
    return end;
}

static bale_status read_run(int *next, batch *self, bale_error *error) {
    bale_hdf5_chunk_reader *reader = self->reader;
    bale_hdf5_range run;
    const int end = find_run(&run, self, *next);
    const bool as_it_is = end == *next + 1 && !is_filtered(self, *next);
    if (run.size > bale_min(2 * self->dataset->size + MAX_RUN, INT32_MAX))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its index gives %lld bytes to a chunk of %lld",
                         (long long)run.size, (long long)self->dataset->size);
    if (!as_it_is) {
        BALE_TRY(bale_renew(&reader->stored, reader->file->dataset.context, run.size,
                            bale_max(self->dataset->size, MAX_RUN), error));
        BALE_TRY(bale_file_read(run.file, reader->stored, run.size, run.offset, error));
    }
    for (; *next < end; ++*next) {
        const int64_t at = self->chunks[*next].range.offset - run.offset;
        const bale_status status =
            decode(self, *next, as_it_is ? NULL : reader->stored + at, error);
        BALE_TRY(blame(status, self, *next, error));
    }
    return BALE_OK;
}

static bale_status read_batch(batch *self, bale_error *error) {
    const uint8_t *fill = self->dataset->fill ? self->dataset->fill : self->reader->fill;
    BALE_TRY(locate(self, error));
    for (int next = 0; next < self->count;) {
        if (self->chunks[next].range.size) {
            BALE_TRY(read_run(&next, self, error));
            continue;
        }
        seek(self, next++);
        const bale_span to = bale_pieces_span(&self->piece, self->target);
        bale_copy_span(&to, &(bale_span){(uint8_t *)fill}, self->piece.ndim, self->piece.part.count,
                       self->reader->dtype->size, false);
    }
    self->count = 0;
    return BALE_OK;
}

bale_status bale_hdf5_read_chunks(bale_hdf5_chunk_reader *reader, const bale_hdf5_chunked *dataset,
                                  const bale_region *region, const bale_span *target,
                                  bale_error *error) {
    const int ndim = dataset->shape.ndim;
    int64_t grid[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        grid[axis] = bale_ceil_div(dataset->shape.length[axis], dataset->chunk[axis]);
    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, region, dataset->chunk);
    batch self; /* too large to clear for each small read */
    self.reader = reader;
    self.dataset = dataset;
    self.target = target;
    self.piece = pieces;
    self.count = 0;
    do {
        const int64_t number = bale_flat_index(ndim, pieces.cell, grid);
        if (copy_if_decoded(&self, &pieces, number))
            continue;
        self.wanted[self.count].number = number;
        memcpy(self.wanted[self.count].done, pieces.done, (size_t)ndim * sizeof *pieces.done);
        if (++self.count == BATCH)
            BALE_TRY(read_batch(&self, error));
    } while (bale_pieces_next(&pieces));
    return read_batch(&self, error);
}
