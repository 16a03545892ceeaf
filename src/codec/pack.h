/* Blocks of the pack codec: the payload of all runs, their records, and a footer. */
#ifndef BALE_CODEC_PACK_H
#define BALE_CODEC_PACK_H

#include "codec/block.h"
#include "kernel/kernels.h"

/* The room that encoding `items` elements may take, and the part of it that is records. */
int64_t bale_pack_bound(int64_t items, int item_size);
int64_t bale_pack_records_bound(int64_t items, int item_size);

/* Starts a block at `target`. Records collect in `records` until `bale_pack_finish`, which appends
 * them and returns the size of the block. The writer's habit carries over from the last block. */
void bale_pack_begin(bale_pack_writer *writer, uint8_t *target, uint8_t *records);
int64_t bale_pack_finish(bale_pack_writer *writer, const uint8_t *records, int64_t items,
                         int item_size);

typedef struct bale_pack_reader {
    bale_pack_cursor cursor;
    bool (*decode)(bale_pack_cursor *cursor, void *values, size_t count);
    int64_t stored; /* elements that are left to decode; all after them are zero */
    int item_size;
} bale_pack_reader;

/* These return false for a malformed block. */
bool bale_pack_open(bale_pack_reader *reader, const bale_block *block, const bale_dtype *dtype,
                    int64_t items, const bale_kernels *kernels);

/* Decodes the next run into `values`, or skips it if that is null. `count` is how many elements
 * the caller uses: BALE_RUN, unless it stops here. `values` must have room for the block's whole
 * run, up to the end of a group. */
bool bale_pack_next(bale_pack_reader *reader, void *values, int64_t count);

#endif
