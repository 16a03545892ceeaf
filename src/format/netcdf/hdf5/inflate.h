/* Deflated chunks of plain numbers, which most NetCDF-4 files have, decoded without HDF5. That
 * would inflate them with zlib, and on one core, since its lock is held meanwhile. */
#ifndef BALE_FORMAT_NETCDF_HDF5_INFLATE_H
#define BALE_FORMAT_NETCDF_HDF5_INFLATE_H

#include "format/netcdf/hdf5/read.h"

typedef struct bale_hdf5_deflated {
    bale_extents chunks; /* without axes if the dataset is stored in any other way */
    bool shuffled;
} bale_hdf5_deflated;

bale_hdf5_deflated bale_hdf5_find_deflated(hid_t data, const bale_hdf5_type *type);

/* The handle is entered, and is left for a while. It takes no more memory than HDF5 would. Whatever
 * is unusual, such as a chunk that is missing or damaged, is left for `bale_hdf5_read`: `done` is
 * then false, and the buffer has anything. */
bale_status bale_hdf5_inflate(bool *done, void *buffer, const bale_hdf5_source *source,
                              const bale_hdf5_deflated *deflated, const bale_box *box,
                              bale_error *error);

#endif
