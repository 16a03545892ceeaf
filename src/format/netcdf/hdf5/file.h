/* An HDF5 file. A NetCDF-4 file is one too, with conventions for dimensions and fill values, and is
 * read by the same code. NetCDF's own library passes over what it has no type for, and gives wrong
 * values for a variable that is shorter than its dimensions or has chunks that were never written.
 *
 * The handle must be entered for all functions in this folder, unless their comments say no. */
#ifndef BALE_FORMAT_NETCDF_HDF5_FILE_H
#define BALE_FORMAT_NETCDF_HDF5_FILE_H

#include "format/netcdf/handle.h"
#include "format/netcdf/hdf5/library.h"
#include "format/netcdf/netcdf.h"

typedef struct bale_hdf5_file {
    bale_dataset dataset;
    bale_handle *handle;
    bool is_netcdf, is_local;
    bale_spool *spool;           /* null unless it is one of many files, which share that */
    struct bale_hdf5_tree *tree; /* null until it is needed */
} bale_hdf5_file;

/* dataset.c. The handle is not entered. */
bale_status bale_hdf5_open_array(bale_array **array, bale_dataset *file, const char *name,
                                 bale_error *error);

enum { BALE_HDF5_ZSTD = 32015 }; /* the number of its filter */

/* filters.c: makes sure that HDF5 can undo the filter, which the file calls `name`. */
bale_status bale_hdf5_require_filter(H5Z_filter_t id, const char *name, bale_error *error);

/* Tells bale's own filters the least that a chunk decodes to, since HDF5 does not check that. */
void bale_hdf5_expect_chunks(int64_t size);

#endif
