/* Arrays in .b2nd files. */
#ifndef BALE_FORMAT_B2ND_B2ND_H
#define BALE_FORMAT_B2ND_B2ND_H

#include "array/chunked.h"
#include "array/writer.h"
#include "format/b2nd/frame.h"

bale_status bale_b2nd_open(bale_array **array, bale_file *file, bale_error *error);

/* Writes into a created file. Its `finish` publishes the file. */
bale_status bale_b2nd_writer_new(bale_chunk_writer **writer, bale_file *file,
                                 const bale_dtype *dtype, const bale_extents *shape,
                                 const bale_layout *layout, const bale_encoding *encoding,
                                 bale_error *error);

/* The rest is shared within this folder. */

typedef struct bale_b2nd {
    bale_chunked chunked;
    bale_file *file;
    bale_frame frame;
} bale_b2nd;

/* On success it takes over `frame->offsets`, and sets that to null. */
bale_status bale_b2nd_new(bale_array **array, bale_file *file, bale_frame *frame,
                          bale_error *error);

bale_status bale_b2nd_reader_open(bale_reader **reader, const bale_array *array,
                                  const bale_kernels *kernels, bale_error *error);
int64_t bale_b2nd_reader_scratch(const bale_frame *frame);

#endif
