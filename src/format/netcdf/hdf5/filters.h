/* The filters that bale undoes by itself. Those that Zarr has too are its codecs. */
#ifndef BALE_FORMAT_NETCDF_HDF5_FILTERS_H
#define BALE_FORMAT_NETCDF_HDF5_FILTERS_H

#include "format/netcdf/hdf5/library.h"
#include "format/zarr/codec.h"

enum { BALE_HDF5_ZSTD = 32015 }; /* the number of its filter */
enum { BALE_HDF5_MAX_FILTERS = 4, BALE_HDF5_SETTINGS = 5 };

typedef struct bale_hdf5_filter {
    const struct bale_hdf5_codec *codec;
    unsigned settings[BALE_HDF5_SETTINGS]; /* the first that the file gives it, and then zeros */
} bale_hdf5_filter;

/* In the order in which they were applied. */
typedef struct bale_hdf5_pipeline {
    int count;
    bale_hdf5_filter filters[BALE_HDF5_MAX_FILTERS];
} bale_hdf5_pipeline;

/* From a dataset's creation settings. False if it has a filter that only HDF5 can undo. */
bool bale_hdf5_read_pipeline(bale_hdf5_pipeline *pipeline, hid_t settings);

/* What one thread needs. Set the context of `tools`, and leave the rest zero. No function of it
 * needs the lock. */
typedef struct bale_hdf5_decoder {
    bale_zarr_tools tools;
    uint8_t *spare[2], *block;
} bale_hdf5_decoder;

void bale_hdf5_decoder_free(bale_hdf5_decoder *decoder);

/* The most that a chunk of `size` bytes has between two filters. */
int64_t bale_hdf5_filtered_size(int64_t size);

/* What a decoder allocates for such chunks. */
int64_t bale_hdf5_decoder_scratch(const bale_hdf5_pipeline *pipeline, int64_t size);

/* Decodes a chunk of exactly `size` bytes to `target`. */
bale_status bale_hdf5_decode(uint8_t *target, int64_t size, bale_hdf5_decoder *decoder,
                             const bale_hdf5_pipeline *pipeline, uint32_t skipped,
                             bale_zarr_bytes stored, bale_error *error);

/* The rest is for where HDF5 reads the chunks, and needs the lock. */

/* Makes sure that the filter, which the file calls `name`, can be undone by bale or by HDF5. */
bale_status bale_hdf5_require_filter(H5Z_filter_t id, const char *name, bale_error *error);

/* In bytes, with the items as large as they are in memory. The least is 0 if it is not known. */
typedef struct bale_hdf5_chunk_sizes {
    int64_t least, most;
} bale_hdf5_chunk_sizes;

/* Tells bale's filters what the next chunks decode to. HDF5 neither tells nor checks that. */
void bale_hdf5_expect_chunks(bale_context *context, bale_hdf5_chunk_sizes sizes);

#endif
