/* The files that HDF5 may read: the one that was opened, and those that its links have led to. All
 * lie within the folder of the first, on a disk or on a server.
 *
 * HDF5 knows them by paths. For files on a server those are made up, so that they have no
 * credentials, and so that HDF5 can work out a link's target as it does on a disk. */
#ifndef BALE_FORMAT_NETCDF_HDF5_INPUTS_H
#define BALE_FORMAT_NETCDF_HDF5_INPUTS_H

#include "base/table.h"
#include "format/dataset.h"

typedef struct bale_hdf5_inputs {
    bale_names names; /* resolved */
    bale_file **files;
    bale_table by_name;
    bale_store *folder; /* null on a disk */
    bale_spool *spool;
} bale_hdf5_inputs;

/* Fills a zeroed one. Free it even if this fails. */
bale_status bale_hdf5_inputs_start(bale_hdf5_inputs *inputs, const bale_opening *opening,
                                   bale_error *error);
void bale_hdf5_inputs_free(bale_hdf5_inputs *inputs);

/* Adds the file that a link in the file at `origin` calls `name`, unless it is there already. Gives
 * it as borrowed, with its path. One that is missing or beyond the folder is refused by name. */
bale_status bale_hdf5_inputs_admit(bale_file **file, bale_path *path, bale_hdf5_inputs *inputs,
                                   const char *origin, const char *name, bale_error *error);

/* The number of the file that a path leads to, or -1. */
int64_t bale_hdf5_inputs_find(const bale_hdf5_inputs *inputs, const char *path);

#endif
