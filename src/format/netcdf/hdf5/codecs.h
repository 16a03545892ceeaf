/* How to undo each filter that bale knows. */
#ifndef BALE_FORMAT_NETCDF_HDF5_CODECS_H
#define BALE_FORMAT_NETCDF_HDF5_CODECS_H

#include "format/netcdf/hdf5/filters.h"

typedef struct bale_hdf5_job {
    const bale_hdf5_filter *filter;
    bale_hdf5_decoder *decoder;
    bale_zarr_bytes bytes; /* is replaced by the outcome, in `target` or within what it was */
    uint8_t *target;
    int64_t room;
    bale_error *error;
} bale_hdf5_job;

typedef struct bale_hdf5_codec {
    H5Z_filter_t id;
    const char *name; /* for one that is Zarr's too, as that calls it */
    bale_status (*undo)(bale_hdf5_job *job);
    int64_t scratch; /* the most that it allocates, with no block larger than is usual */
} bale_hdf5_codec;

/* Null if bale has no such filter. */
const bale_hdf5_codec *bale_hdf5_codec_of(H5Z_filter_t id);

#endif
