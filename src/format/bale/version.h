/* One version of a dense array in a .bale file: a member, or a part of one. It never changes, and
 * its pieces stay where they are for as long as it lives. */
#ifndef BALE_FORMAT_BALE_VERSION_H
#define BALE_FORMAT_BALE_VERSION_H

#include "array/writer.h"
#include "format/bale/index.h"

/* All that a version has beside its shape, layout and encoding. */
typedef struct bale_stored_chunks {
    bale_file *file;
    bale_chunk_index index;
    /* Slots are numbered over this grid. It has room beyond that of the chunks, so that an append
     * along a later axis seldom renumbers them. */
    int64_t grid[BALE_MAX_DIMS];
    int summary_size;
    uint64_t digest; /* of all changes so far: it names the values, wherever they are moved */
    /* The description that it or its ancestor was read from, if any; and a hash of that and of the
     * attributes, which leaves out where things lie. */
    bale_pointer origin;
    uint64_t origin_hash;
} bale_stored_chunks;

typedef struct bale_indexed {
    bale_chunked chunked;
    bale_stored_chunks chunks;
} bale_indexed;

extern const bale_kind bale_indexed_kind;

/* Retains what `chunks` has. */
bale_status bale_indexed_new(bale_array **version, const bale_chunked *model,
                             const bale_stored_chunks *chunks, bale_error *error);

/* For a `bale_container_type`. */
bale_status bale_indexed_zeros(bale_array **version, bale_file *file, const bale_chunked *model,
                               bale_error *error);
bale_file *bale_indexed_file(const bale_array *version);

int64_t bale_slot_of(const bale_stored_chunks *chunks, const bale_layout *layout, int64_t chunk);

static inline int64_t bale_table_size(const bale_stored_chunks *chunks, int64_t blocks) {
    return bale_page_head(blocks) + blocks * chunks->summary_size;
}

/* No block is larger than this. */
static inline int64_t bale_block_limit(const bale_chunked *array) {
    const int size = array->array.dtype->size;
    return BALE_BLOSC_LEAD + (array->layout.block_items + 4) * size;
}

/* Whether a piece of this form and size can be one of the array's blocks, or a `whole` chunk. */
bool bale_block_fits(const bale_chunked *array, int form, int64_t size, bool whole);

/* reader.c. A table has a pointer for each block, or one for the whole chunk. It is null for a
 * chunk of zeros, and lasts until the reader turns to another chunk. */
bale_status bale_indexed_open(bale_reader **reader, const bale_array *array,
                              const bale_kernels *kernels, bale_error *error);
int64_t bale_indexed_reader_scratch(const bale_indexed *version);
bale_status bale_indexed_table(const bale_file_page **table, bale_reader *reader, int64_t chunk,
                               bale_error *error);

/* writer.c */
bale_status bale_indexed_edit(bale_chunk_writer **writer, const bale_array *array,
                              const bale_extents *shape, const bale_remap *remap,
                              bale_error *error);

/* renumber.c: gives `next`, a copy of the old version's, the chunks that the remap keeps. */
bale_status bale_indexed_remap(bale_stored_chunks *next, const bale_indexed *old,
                               const bale_remap *remap, bale_error *error);

#endif
