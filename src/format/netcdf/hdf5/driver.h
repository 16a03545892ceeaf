/* A virtual file driver, through which HDF5 reads its inputs and nothing else. The lock of handle.h
 * is held for all of this, unless a comment says no. */
#ifndef BALE_FORMAT_NETCDF_HDF5_DRIVER_H
#define BALE_FORMAT_NETCDF_HDF5_DRIVER_H

#include "format/netcdf/hdf5/inputs.h"
#include "format/netcdf/hdf5/library.h"

/* Says whose inputs HDF5 opens from now on, which may be nobody's, and forgets any failure. */
void bale_hdf5_driver_serve(const bale_hdf5_inputs *inputs);

/* The first failure to open or read an input since then. */
bale_status bale_hdf5_driver_failure(bale_error *error);

/* Gives HDF5's file, to close. */
bale_status bale_hdf5_driver_open(hid_t *id, const char *path, bale_error *error);

/* A range of an input. */
typedef struct bale_hdf5_range {
    bale_file *file;
    int64_t offset, size;
} bale_hdf5_range;

typedef struct bale_hdf5_chunk {
    bale_hdf5_range range; /* of size 0 if it was never written */
    uint32_t skipped;      /* bit `i` is set if filter `i` was not applied */
} bale_hdf5_chunk;

/* Finds the chunk that starts at `corner`, and reads none of it.
 *
 * With `lacking`, which is zeroed, it waits for no server. If it needs a part of the index from
 * one, it sets that and finds nothing. Fetch the part without the lock, and ask again. */
bale_status bale_hdf5_driver_locate(bale_hdf5_chunk *chunk, bale_hdf5_range *lacking, hid_t data,
                                    const hsize_t *corner, bale_error *error);
bale_status bale_hdf5_driver_fetch(const bale_hdf5_range *lacking, bale_error *error);

#endif
