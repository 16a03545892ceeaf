/* From elements of any of HDF5's types, as they are stored, to JSON. */
#ifndef BALE_FORMAT_NETCDF_HDF5_VALUES_H
#define BALE_FORMAT_NETCDF_HDF5_VALUES_H

#include "format/netcdf/hdf5/file.h"
#include "format/netcdf/hdf5/types.h"

typedef struct bale_hdf5_values {
    bale_hdf5_file *file;
    hid_t origin; /* the object that has them */
    bale_error *error;
    bale_attribute_tally tally; /* it gets what lies within the elements */
    int depth;
} bale_hdf5_values;

/* One value if the shape has no axes, and otherwise nested lists. Put it even if this fails. */
bale_status bale_hdf5_to_json(json_object **value, bale_hdf5_values *self, hid_t type,
                              const bale_extents *shape, const uint8_t *elements);

#endif
