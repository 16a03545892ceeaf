/* One thread's reading of chunked datasets. HDF5 only tells where the chunks lie. They are fetched
 * and decoded without its lock, so on all cores and with many requests under way. */
#ifndef BALE_FORMAT_NETCDF_HDF5_CHUNKS_H
#define BALE_FORMAT_NETCDF_HDF5_CHUNKS_H

#include "base/cache.h"
#include "format/netcdf/hdf5/parts.h"

/* Set the first four members and the decoder's context, and leave the rest zero. */
typedef struct bale_hdf5_chunk_reader {
    bale_hdf5_file *file;
    const bale_dtype *dtype;
    const uint8_t *fill; /* the array's */
    const void *owner;   /* unless null, decoded chunks go to the context's cache as its */
    bale_hdf5_decoder decoder;
    uint8_t *stored, *decoded;
    bale_cache_key held; /* the chunk in `decoded`; its owner is null if there is none */
    int cache_puts;
} bale_hdf5_chunk_reader;

void bale_hdf5_chunk_reader_free(bale_hdf5_chunk_reader *reader);

/* What it allocates for such a dataset. */
int64_t bale_hdf5_chunk_scratch(const bale_hdf5_chunked *dataset);

/* The region is not empty, and lies within the dataset's shape. The file is not entered. */
bale_status bale_hdf5_read_chunks(bale_hdf5_chunk_reader *reader, const bale_hdf5_chunked *dataset,
                                  const bale_region *region, const bale_span *target,
                                  bale_error *error);

#endif
