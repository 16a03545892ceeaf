/* An array whose boxes HDF5 reads, one thread at a time: where it has to convert the type, has the
 * only filter, or keeps the elements in another way than parts.h knows. */
#ifndef BALE_FORMAT_NETCDF_HDF5_CONVERTED_H
#define BALE_FORMAT_NETCDF_HDF5_CONVERTED_H

#include "format/netcdf/hdf5/read.h"
#include "format/netcdf/variable.h"

/* Makes `facts->elements`. With `fill`, which may be null, HDF5 may leave parts of a buffer as they
 * are, and those get that element. */
bale_status bale_hdf5_converted_new(bale_variable_facts *facts, const bale_hdf5_source *source,
                                    const uint8_t *fill, bale_error *error);

#endif
