/* The chunks of an array in memory. Versions share pages, chunks and whole leaves of the table, so
 * a change costs by what it touches. */
#ifndef BALE_ARRAY_CHUNK_TABLE_H
#define BALE_ARRAY_CHUNK_TABLE_H

#include "codec/block.h"

#include <stdatomic.h>

/* Blocks lie in pages. A page lives as long as any block in it. */
typedef struct bale_page {
    atomic_long references;
    int64_t used, size; /* in bytes, from the start of this struct */
} bale_page;

/* Either an entry for each block, or one for the whole chunk. */
typedef struct bale_stored_chunk {
    atomic_long references;
    int64_t count, bytes;
    struct bale_chunk_summaries *_Atomic summaries; /* null until a query has made one */
    struct bale_chunk_entry {
        bale_block block;
        bale_page *page;
    } entries[];
} bale_stored_chunk;

/* A zeroed one has no chunks: all are null. */
typedef struct bale_chunk_table {
    struct bale_leaf **leaves;
    int64_t leaf_count;
    int64_t bytes; /* of all chunks */
} bale_chunk_table;

void bale_page_release(bale_page *page);
void bale_chunk_release(bale_stored_chunk *chunk);

bale_stored_chunk *bale_chunk_table_get(const bale_chunk_table *table, int64_t number);

/* Makes room for `count` chunks, and shares all of those in `model`, which has no more. */
bale_status bale_chunk_table_init(bale_chunk_table *table, bale_context *context, int64_t count,
                                  const bale_chunk_table *model, bale_error *error);

/* Retains `chunk`, which may be null. */
bale_status bale_chunk_table_set(bale_chunk_table *table, bale_context *context, int64_t number,
                                 bale_stored_chunk *chunk, bale_error *error);

void bale_chunk_table_free(bale_chunk_table *table);

#endif
