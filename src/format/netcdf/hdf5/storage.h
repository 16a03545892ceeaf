/* How and where a dataset is stored: its chunks, its filters, and the sources of a virtual one. */
#ifndef BALE_FORMAT_NETCDF_HDF5_STORAGE_H
#define BALE_FORMAT_NETCDF_HDF5_STORAGE_H

#include "format/netcdf/hdf5/parts.h"
#include "format/netcdf/variable.h"

/* Fills in the chunks, the storage and the linked files, and refuses what would not be read
 * rightly. A virtual dataset gets the largest chunks of its sources. It also adds the parts. */
bale_status bale_hdf5_read_storage(bale_variable_facts *facts, bale_hdf5_chunk_sizes *sizes,
                                   bale_hdf5_parts *parts, bale_hdf5_file *file, hid_t data,
                                   bale_error *error);

#endif
