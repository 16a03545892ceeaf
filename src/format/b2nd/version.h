/* One version of an array in a frame: a commit, or a step of a transaction. It never changes, and
 * its chunks stay where they are for as long as it lives. */
#ifndef BALE_FORMAT_B2ND_VERSION_H
#define BALE_FORMAT_B2ND_VERSION_H

#include "array/writer.h"
#include "format/b2nd/frame.h"

typedef struct bale_b2nd {
    bale_chunked chunked;
    bale_file *file; /* the frame; in a folder, a pinned index that lists this version's chunks */
    char *folder;    /* null for a single file */
    bale_frame frame;
} bale_b2nd;

extern const bale_kind bale_b2nd_kind;

static inline const char *bale_b2nd_path(const bale_b2nd *version) {
    return version->folder ? version->folder : version->file->path;
}

/* Every chunk says how it is encoded, so new ones can differ where bale cannot match the old. */
static inline bale_encoding bale_b2nd_writable_encoding(const bale_frame *frame) {
    const bale_encoding substitute = {BALE_CODEC_ZSTD, 1, {BALE_FILTER_SHUFFLE}, true};
    return frame->encoding.codec == BALE_CODEC_OTHER ? substitute : frame->encoding;
}

/* Takes over the frame's memory, also if it fails. `folder` may be null. */
bale_status bale_b2nd_new(bale_array **version, bale_file *file, const char *folder,
                          bale_frame *frame, bale_error *error);

/* The stored size of the chunk that an entry of the index points to; 0 for a special one. */
bale_status bale_b2nd_chunk_size(int64_t *size, const bale_b2nd *version, int64_t offset,
                                 bale_error *error);

/* Copies its chunks to the end of the data of `frame`, which is a copy of its own for `file`. */
bale_status bale_b2nd_copy_chunks(bale_frame *frame, bale_file *file, const bale_b2nd *version,
                                  bale_error *error);

bale_status bale_b2nd_reader_open(bale_reader **reader, const bale_array *array,
                                  const bale_kernels *kernels, bale_error *error);
int64_t bale_b2nd_reader_scratch(const bale_frame *frame);

bale_status bale_b2nd_edit(bale_chunk_writer **writer, const bale_array *array,
                           const bale_extents *shape, const bale_remap *remap, bale_error *error);

#endif
