/* Makes the next version of a chunked array. It starts with the chunks that it keeps, and takes new
 * ones in their place. The old version is not touched.
 *
 * Each worker fills a slot, one chunk after another. A writer that has `retire` sees the filled
 * slots one at a time, in the order of the tasks. */
#ifndef BALE_ARRAY_WRITER_H
#define BALE_ARRAY_WRITER_H

#include "array/chunked.h"

typedef struct bale_chunk_writer bale_chunk_writer;

typedef struct bale_chunk_writer_type {
    /* Called once before any chunk. A slot takes up to `chunks` chunks between two retirements, and
     * all slots `total` together. */
    bale_status (*prepare)(bale_chunk_writer *writer, int slots, int64_t chunks, int64_t total,
                           bale_error *error);
    bale_status (*begin_chunk)(bale_chunk_writer *writer, int slot, int64_t chunk,
                               bale_error *error);
    /* Optional: where the next block can be encoded in place, if there are `size` bytes. */
    uint8_t *(*room)(bale_chunk_writer *writer, int slot, int64_t size);
    /* Optional: takes the summary of the block that `put_block` gets next. Without this call, that
     * block's is unknown. */
    void (*put_summary)(bale_chunk_writer *writer, int slot, const bale_summary *summary);
    /* Takes the chunk's next block, which suits the encoding, or is plain if that ties blocks, or
     * stands in for one of ZFP. The last one completes the chunk. */
    bale_status (*put_block)(bale_chunk_writer *writer, int slot, const bale_block *block,
                             bale_error *error);
    /* Optional, in place of that: takes the block that the old version has there, with its summary,
     * and without reading it. It may decline. */
    bale_status (*keep_block)(bool *kept, bale_chunk_writer *writer, int slot, bale_error *error);
    /* In place of its blocks: a whole chunk of the form ZERO, CONSTANT or CHUNK. */
    bale_status (*put_chunk)(bale_chunk_writer *writer, int slot, const bale_block *chunk,
                             bale_error *error);
    bale_status (*retire)(bale_chunk_writer *writer, int slot, bale_error *error);
    /* Optional: frees the slots after the last chunk. The passes of other outputs may follow. */
    void (*free_slots)(bale_chunk_writer *writer);
    /* In place of all that: gives every element this value at once. False if it cannot. */
    bool (*fill)(bale_chunk_writer *writer, const void *value);
    bale_status (*finish)(bale_array **version, bale_chunk_writer *writer, bale_error *error);
    /* Undoes what was written, unless `finish` succeeded. */
    void (*destroy)(bale_chunk_writer *writer);
    bool takes_constants; /* `put_block` also takes the form CONSTANT */
} bale_chunk_writer_type;

struct bale_chunk_writer {
    const bale_chunk_writer_type *type;
    const bale_chunked *old;
    bale_chunked *next;     /* its encoding may be changed before `prepare` */
    int64_t chunk_scratch;  /* the working memory that a slot takes for each of its chunks */
    int64_t shared_scratch; /* and what the writer takes besides */
    const char *path;       /* null in memory */
    bool has_room;          /* `room` always suffices, unless the encoding is changed */
    bool shares_headers;    /* the blocks of a chunk must have one codec */
};

#endif
