/* Where the chunks of a new array go: into memory, or into a file.
 *
 * Each worker fills a slot, one chunk after another and each block by block. A writer that has
 * `retire` sees the filled slots one at a time, in the order of the tasks. */
#ifndef BALE_ARRAY_WRITER_H
#define BALE_ARRAY_WRITER_H

#include "array/array.h"

typedef struct bale_chunk_writer bale_chunk_writer;

typedef struct bale_chunk_writer_type {
    /* Called once before any block. A slot takes up to `chunks` chunks between two retirements. */
    bale_status (*prepare)(bale_chunk_writer *writer, int slots, int64_t chunks, bale_error *error);
    bale_status (*begin_chunk)(bale_chunk_writer *writer, int slot, int64_t chunk,
                               bale_error *error);
    /* Optional: where the next block can be encoded in place, if there are `size` bytes. */
    uint8_t *(*room)(bale_chunk_writer *writer, int slot, int64_t size);
    /* Takes the chunk's next block. The last one completes the chunk. */
    bale_status (*put_block)(bale_chunk_writer *writer, int slot, const bale_block *block,
                             bale_error *error);
    bale_status (*retire)(bale_chunk_writer *writer, int slot, bale_error *error);
    /* Gives the array, which the caller releases even if this fails. With `constant`, no chunk was
     * written, and every element has that value. */
    bale_status (*finish)(bale_array **array, bale_chunk_writer *writer, const void *constant,
                          bale_error *error);
    void (*destroy)(bale_chunk_writer *writer);
} bale_chunk_writer_type;

struct bale_chunk_writer {
    const bale_chunk_writer_type *type;
    bale_layout layout;
    bale_encoding encoding;
    int64_t chunk_scratch;  /* the working memory that a slot takes for each of its chunks */
    int64_t shared_scratch; /* and what the writer takes besides */
};

#endif
