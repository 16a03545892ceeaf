/* The header, the index and the trailer of a Blosc2 frame. docs/formats.md says what bale adds. */
#ifndef BALE_FORMAT_B2ND_FRAME_H
#define BALE_FORMAT_B2ND_FRAME_H

#include "array/attributes.h"
#include "array/layout.h"
#include "base/util.h"
#include "codec/blosc_header.h"
#include "io/file.h"

#define BALE_FRAME_MAGIC                                                                           \
    "\x9e\xa8"                                                                                     \
    "b2frame"

/* A disk writes this much whole or not at all. All that a commit changes lies within it. */
#define BALE_SECTOR 512

/* An index entry with this bit is no offset: the rest of its top byte is a bale_blosc_special. */
#define BALE_FRAME_SPECIAL(special) ((int64_t)((UINT64_C(0x80) | (special)) << 56))
#define BALE_FRAME_ZEROS BALE_FRAME_SPECIAL(BALE_BLOSC_ZEROS)

typedef struct bale_frame {
    const bale_dtype *dtype;
    bool swapped;
    bale_extents shape;
    bale_layout layout;
    bale_encoding encoding;
    bool in_folder; /* the index has the numbers of chunk files, and not offsets */
    bool is_part;   /* of a bundle: its header follows its trailer, among other parts */
    bool untyped;   /* the file does not say what its elements are */
    const char *why_read_only;

    /* One entry per chunk; null if all equal `every_offset`. */
    int64_t *offsets;
    int64_t every_offset;
    int64_t data_size; /* from the header to the end of the last chunk */
    int64_t live_size; /* of the chunks in the index */
    uint32_t digest;   /* of all chunks ever written, so that other data has another fingerprint */

    /* Within a transaction. In a file, the room of each chunk that is not yet committed; null for
     * none. In a folder, how many files have been replaced since it was last swept. */
    bale_extent **extents;
    int64_t litter;

    /* As of the last commit. A frame that has had none has the size 0. */
    uint8_t *header;
    int64_t header_size, geometry_at, size;
    bale_file_state seen; /* of the file, when that commit was the latest */
    bool sealed;          /* bale made that commit */
    uint8_t fingerprint[16];
    /* The file's stamp when another program last wrote it; 0 if none has. While this stays the
     * same, nothing was changed in place. */
    uint64_t origin;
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

/* What a part takes of its bundle. */
static inline int64_t bale_frame_part_size(const bale_frame *frame) {
    return frame->live_size + bale_max(frame->size - frame->data_size, 0);
}

void bale_frame_drop_extents(bale_frame *frame);

/* Free a frame even if one of the next four fails. */
void bale_frame_free(bale_frame *frame);

/* Reads and checks all of the latest commit but its chunks; the attributes only if that is not
 * null. `dtype`, which may be null, is for a file that has none. */
bale_status bale_frame_read(bale_frame *frame, bale_attributes **attributes, bale_file *file,
                            const bale_dtype *dtype, bale_error *error);

/* The same for the part of a bundle whose header lies at `offset`. */
bale_status bale_frame_read_part(bale_frame *frame, bale_attributes **attributes, bale_file *file,
                                 int64_t offset, bale_error *error);

/* Completes a frame of zeros whose dtype, shape, layout, encoding and `in_folder` are set. */
bale_status bale_frame_start(bale_frame *frame, bale_context *context, bale_error *error);

/* The offsets are copied only `with_index`, and the extents never. */
bale_status bale_frame_copy(bale_frame *copy, const bale_frame *frame, bool with_index,
                            bale_context *context, bale_error *error);

/* Writes the index and the trailer after the data, and makes `frame->header` describe them. Writing
 * that header is then the commit. */
bale_status bale_frame_write_end(bale_frame *frame, const bale_attributes *attributes,
                                 bale_file *file, bale_error *error);

/* The end and the header, for a file that no one else sees yet. */
bale_status bale_frame_write(bale_frame *frame, const bale_attributes *attributes, bale_file *file,
                             bale_error *error);

#endif
