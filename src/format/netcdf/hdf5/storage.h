/* How and where a dataset is stored: its chunks, its filters, and the sources of a virtual one. */
#ifndef BALE_FORMAT_NETCDF_HDF5_STORAGE_H
#define BALE_FORMAT_NETCDF_HDF5_STORAGE_H

#include "format/netcdf/hdf5/file.h"
#include "format/netcdf/variable.h"

/* Fills in the chunks with their bytes as the allowance, the storage and the linked files, and
 * refuses what HDF5 would not read rightly. A virtual dataset gets the largest chunks of its
 * sources. `chunk_size` is as in `bale_hdf5_source`. */
bale_status bale_hdf5_read_storage(bale_variable_facts *facts, int64_t *chunk_size,
                                   const bale_hdf5_file *file, hid_t data, bale_error *error);

#endif
