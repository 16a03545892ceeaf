/* Chunked arrays in memory. */
#ifndef BALE_ARRAY_COMPRESSED_H
#define BALE_ARRAY_COMPRESSED_H

#include "array/chunk_table.h"
#include "array/writer.h"

typedef struct bale_compressed {
    bale_chunked chunked;
    bale_chunk_table table; /* a null chunk has the array's `fill` */
    int64_t dead_bytes;     /* of replaced blocks, which may still keep pages alive */
} bale_compressed;

extern const bale_kind bale_compressed_kind;

/* The first version of an array: all zeros. */
bale_status bale_compressed_new(bale_array **array, bale_context *context, const bale_dtype *dtype,
                                const bale_extents *shape, const bale_layout *layout,
                                const bale_encoding *encoding, bale_error *error);

/* Gives a version with the same blocks in fresh pages; without `force`, only if that gains much. */
bale_status bale_compressed_tidy(bale_array **tidied, const bale_array *array, bool force,
                                 bale_error *error);

bale_status bale_compressed_edit(bale_chunk_writer **writer, const bale_array *array,
                                 const bale_extents *shape, const bale_remap *remap,
                                 bale_error *error);

/* The hooks of its readers, in compressed_summaries.c. */
bale_status bale_compressed_summaries(bale_block_reader *reader, int64_t chunk, int64_t first,
                                      int64_t count, bale_summary *found, bale_error *error);
bale_status bale_compressed_remember(bale_block_reader *reader, int64_t chunk, int64_t block,
                                     const bale_summary *summary, bale_error *error);

#endif
