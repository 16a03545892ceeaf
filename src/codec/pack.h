/* Blocks of the pack codec: the payload of all runs, their records, and a footer. A run of elements
 * that have several words, such as complex numbers, is a run of each word in turn.
 *
 * A block records its shape, so one at the edge of an array holds no padding, and its runs are
 * those of the tile that reads it. */
#ifndef BALE_CODEC_PACK_H
#define BALE_CODEC_PACK_H

#include "base/shape.h"
#include "base/util.h"
#include "codec/block.h"
#include "kernel/kernels.h"

/* The room that encoding `items` elements may take at the target, and beside it. */
int64_t bale_pack_bound(int64_t items, const bale_dtype *dtype);
int64_t bale_pack_scratch(int64_t items, const bale_dtype *dtype);

typedef struct bale_pack_encoder {
    const bale_kernels *kernels;
    const bale_dtype *dtype;
    bale_pack_writer writer;
    int lane;                       /* the size of the lanes that the writer is in */
    struct bale_pack_habit *habits; /* they carry over from block to block */
    int64_t words;                  /* of an element; each has a habit */
    struct bale_dictionary *dictionary;
    uint8_t *records;          /* they collect here until the block is finished */
    bale_extents shape;        /* of the block */
    bale_lattice named;        /* a caller that knows the lattice of its values may set this */
    bale_pack_purpose purpose; /* likewise */
} bale_pack_encoder;

/* It starts without habits, and forgetting ends them. */
bale_pack_encoder bale_pack_encoder_in(void *scratch, const bale_kernels *kernels,
                                       const bale_dtype *dtype);
void bale_pack_forget(bale_pack_encoder *encoder);

/* The runs are the elements of `shape` in C order: `count` is BALE_RUN, except in the last one.
 * Finishing returns the size of the block. */
void bale_pack_begin(bale_pack_encoder *encoder, uint8_t *target, int ndim, const int64_t *shape);
void bale_pack_run(bale_pack_encoder *encoder, const void *values, int64_t count);
int64_t bale_pack_finish(bale_pack_encoder *encoder);

/* Gives the finished block of `size` bytes the entropy form, if that is smaller, and returns its
 * size. `values` are its elements, and `scratch` is for `bale_entropy_encoder_scratch`. */
int64_t bale_pack_to_entropy(const bale_pack_encoder *encoder, int64_t size, void *values,
                             void *scratch);

/* Such a block opens and has a shape, but no runs. */
bool bale_pack_is_entropy(const bale_block *block);

typedef struct bale_pack_reader {
    bale_pack_cursor cursor;
    const bale_kernels *kernels;
    const bale_dtype *dtype;
    int lane;       /* the size of the lanes that the cursor is in */
    int64_t stored; /* elements that are left to decode; all after them are zero */
    int ndim;       /* of the shape that it records; 0 if it has that of a whole block */
    const uint8_t *sides;
} bale_pack_reader;

static inline int64_t bale_pack_side(const bale_pack_reader *reader, int axis) {
    return (int64_t)bale_load_le(reader->sides + 4L * axis, 4);
}

/* These return false for a malformed block. */
bool bale_pack_open(bale_pack_reader *reader, const bale_block *block, const bale_dtype *dtype,
                    int64_t items, const bale_kernels *kernels);

/* Gives the shape of an open block, which must fit in that of a `whole` one. */
bool bale_pack_shape(int64_t *shape, const bale_pack_reader *reader, int ndim,
                     const int64_t *whole);

/* Decodes an open block of the entropy form into a `whole` one, with zeros for padding. `scratch`
 * is for `bale_entropy_decoder_scratch`. */
bool bale_pack_from_entropy(void *values, const bale_pack_reader *reader, int ndim,
                            const int64_t *whole, void *scratch);

/* Decodes the next run into `values`, or skips it if that is null. `count` is how many elements
 * the caller uses: BALE_RUN, unless it stops here. Unless the elements have several words, `values`
 * must have room for the block's whole run, up to the end of a group. */
bool bale_pack_next(bale_pack_reader *reader, void *values, int64_t count);

#endif
