/* An HDF5 file. A NetCDF-4 file is one too, with conventions for dimensions and fill values, and is
 * read by the same code. NetCDF's own library passes over what it has no type for, and gives wrong
 * values for a variable that is shorter than its dimensions or has chunks that were never written.
 *
 * The file must be entered for all functions in this folder, unless their comments say no. */
#ifndef BALE_FORMAT_NETCDF_HDF5_FILE_H
#define BALE_FORMAT_NETCDF_HDF5_FILE_H

#include "format/netcdf/handle.h"
#include "format/netcdf/hdf5/inputs.h"
#include "format/netcdf/hdf5/library.h"
#include "format/netcdf/netcdf.h"

/* Tells a dataset or a group, also when HDF5 has closed its file. */
typedef struct bale_hdf5_object {
    int64_t input; /* the number of its file */
    uint64_t address;
} bale_hdf5_object;

enum { BALE_HDF5_KEPT = 16 };

typedef struct bale_hdf5_file {
    bale_dataset dataset;
    bale_handle handle;
    bale_hdf5_inputs inputs;
    hid_t id; /* 0 while HDF5 does not have it open */
    struct bale_hdf5_kept {
        bale_hdf5_object object;
        hid_t id;
    } kept[BALE_HDF5_KEPT]; /* the datasets that were used last, with the latest first */
    bool is_netcdf;
    bale_spool *spool;           /* null unless it is one of many files, which share that */
    struct bale_hdf5_tree *tree; /* null until it is needed */
} bale_hdf5_file;

/* Takes the lock and makes `id` valid, unless the file has changed. Leave even if it fails. */
bale_status bale_hdf5_enter(bale_hdf5_file *file, bale_error *error);

/* Passes `status` on, unless reading a file has failed meanwhile. HDF5 may have taken that for
 * damage, or for the absence of an attribute. */
BALE_MUST_CHECK bale_status bale_hdf5_leave(bale_hdf5_file *file, bale_status status,
                                            bale_error *error);

bale_status bale_hdf5_object_of(bale_hdf5_object *object, const bale_hdf5_file *file, hid_t id,
                                bale_error *error);

/* Opens a dataset, or finds it still open. It is borrowed, until the next call or until leaving. */
bale_status bale_hdf5_borrow(hid_t *data, bale_hdf5_file *file, bale_hdf5_object object,
                             bale_error *error);

/* dataset.c. The file is not entered. */
bale_status bale_hdf5_open_array(bale_array **array, bale_dataset *file, const char *name,
                                 bale_error *error);

#endif
