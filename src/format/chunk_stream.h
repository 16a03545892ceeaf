/* For a format that is written once, in compressed chunks: the executor's workers make and compress
 * them, and the driver only gets their bytes to put in its file. */
#ifndef BALE_FORMAT_CHUNK_STREAM_H
#define BALE_FORMAT_CHUNK_STREAM_H

#include "format/saving.h"

/* The first member of the driver's own struct, which lives until the driver's `end`. */
typedef struct bale_chunk_stream bale_chunk_stream;
struct bale_chunk_stream {
    /* Only these count: `chunks`; `codec`, which is none, zlib or zstd, and its `level`, or 0; and
     * `keep_bits` and `tolerance`, which spare the marks of missing values in `attributes`. */
    bale_storage storage;
    bale_attributes *attributes;
    const void *padding; /* the element that chunks have beyond the array; null for zeros */
    /* Optional, for each chunk, on any worker: gives all of it as it is to be compressed, such as
     * shuffled. That is `plain`, which it may change, or else `room`, which is as large. `index`
     * counts chunks along each axis. */
    bale_status (*filter)(const uint8_t **filtered, bale_chunk_stream *stream, const int64_t *index,
                          uint8_t *plain, uint8_t *room, int64_t size, bale_error *error);
    /* Takes each chunk once, one at a time, in an order that does not depend on the threads. */
    bale_status (*put)(bale_chunk_stream *stream, const int64_t *index, const void *data,
                       int64_t size, bale_error *error);
};

/* As `bale_saving_fill`. The values are dense, and have no text of any length. */
void bale_saving_fill_chunks(bale_saving *saving, bale_chunk_stream *stream, bale_array *values,
                             const char *name);

/* The level of a storage that states none. */
int bale_chunk_stream_level(const bale_storage *storage);

#endif
