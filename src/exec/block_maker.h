/* Makes one block of the next version of an array, in the cheapest way that is right: as the old
 * version has it; as the source has it; as a constant; encoded straight from the program's runs; or
 * from the old elements with the new ones laid over them. Each worker has one. */
#ifndef BALE_EXEC_BLOCK_MAKER_H
#define BALE_EXEC_BLOCK_MAKER_H

#include "codec/encoder.h"
#include "exec/output.h"
#include "exec/worker.h"

typedef struct bale_block_maker {
    bale_chunk_writer *writer;
    const bale_region *region; /* where the program's elements go */
    const int64_t *slab;       /* unless null, a tile is computed in parts of these extents */
    bale_encoder encoder;
    int64_t bound;
    uint8_t *encoded; /* for when the writer has no room to encode in */
    uint8_t *tile;    /* for a tile or a slab that has gaps in its block */
    bale_reader *old;
    bool summarizes;      /* the writer takes summaries, and the codec keeps the values */
    bale_summary summary; /* of the block that it is making */
} bale_block_maker;

/* One block, and the program's part in it, which may be empty; or else its patches. */
typedef struct bale_block_task {
    int64_t chunk, block;
    bale_region valid; /* its elements in the array */
    int64_t valid_items;
    bale_box tile;
    int64_t tile_items;
    bale_patches patches;
} bale_block_task;

/* It covers the `room` that a writer keeps for one block. `slab_items` are computed at a time. */
int64_t bale_block_maker_scratch(const bale_output *output, int64_t slab_items);

/* Free it even if this fails. */
bale_status bale_block_maker_init(bale_block_maker *maker, const bale_job *job,
                                  bale_chunk_writer *writer, const bale_region *region,
                                  const int64_t *slab);
void bale_block_maker_free(bale_block_maker *maker);

/* The block lasts until the next call. The writer gets its summary, if it takes those. */
bale_status bale_make_block(bale_block *block, bale_block_maker *maker, bale_worker *worker,
                            const bale_block_task *task, int slot);

/* All of the block's elements, with zeros for its padding. */
bale_status bale_make_plain_block(uint8_t *plain, bale_block_maker *maker, bale_worker *worker,
                                  const bale_block_task *task);

#endif
