/* The header and the trailer of a Blosc2 frame. docs/formats.md says what bale adds to them. */
#ifndef BALE_FORMAT_B2ND_FRAME_H
#define BALE_FORMAT_B2ND_FRAME_H

#include "array/layout.h"
#include "codec/block.h"
#include "io/file.h"

#define BALE_FRAME_MAGIC                                                                           \
    "\x9e\xa8"                                                                                     \
    "b2frame"

/* The most that a header written by bale takes: one disk sector. */
#define BALE_FRAME_MAX_HEADER 512

/* An index entry with this bit is no offset: the rest of its top byte is a bale_blosc_special. */
#define BALE_FRAME_SPECIAL(special) ((int64_t)((UINT64_C(0x80) | (special)) << 56))

typedef struct bale_frame {
    const bale_dtype *dtype;
    bool swapped;
    bale_extents shape;
    bale_layout layout;
    bale_encoding encoding;
    bool whole_chunks;   /* its filters or dictionary tie the blocks of a chunk together */
    bool sealed;         /* bale wrote it last, and its fingerprint holds */
    int64_t header_size; /* offsets count from here */
    int64_t data_size;   /* from there to the index */
    int64_t size;        /* of the whole frame */
    /* One entry per chunk; null if all equal `every_offset`. */
    int64_t *offsets;
    int64_t every_offset;
} bale_frame;

static inline int64_t bale_frame_offset(const bale_frame *frame, int64_t chunk) {
    return frame->offsets ? frame->offsets[chunk] : frame->every_offset;
}

static inline int64_t bale_frame_block_size(const bale_frame *frame) {
    return frame->layout.block_items * frame->dtype->size;
}

static inline int64_t bale_frame_chunk_size(const bale_frame *frame) {
    return frame->layout.block_count * bale_frame_block_size(frame);
}

/* Reads and checks all but the chunks. The caller frees `offsets`, also after a failure. */
bale_status bale_frame_read(bale_frame *frame, bale_file *file, bale_error *error);

/* The size of the header that `bale_frame_write` will write. */
int64_t bale_frame_header_size(const bale_frame *frame);

/* Writes the index and the trailer after the data, and then the header. Sets `size`. */
bale_status bale_frame_write(bale_frame *frame, bale_file *file, bale_error *error);

#endif
