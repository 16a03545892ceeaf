/* Chunked arrays in memory. */
#ifndef BALE_ARRAY_COMPRESSED_H
#define BALE_ARRAY_COMPRESSED_H

#include "array/writer.h"

bale_status bale_compressed_writer_new(bale_chunk_writer **writer, bale_context *context,
                                       const bale_dtype *dtype, const bale_extents *shape,
                                       const bale_layout *layout, const bale_encoding *encoding,
                                       bale_error *error);

#endif
