/* Attributes of every type. Numbers keep their dtype and shape. A record is an object, a ragged row
 * a list, a reference the path of its object, and any other bytes are hexadecimal digits. */
#ifndef BALE_FORMAT_NETCDF_HDF5_ATTRIBUTES_H
#define BALE_FORMAT_NETCDF_HDF5_ATTRIBUTES_H

#include "format/netcdf/hdf5/file.h"

/* All but those in which NetCDF keeps its own structure. Put them even if this fails. */
bale_status bale_hdf5_attributes(json_object **attributes, bale_hdf5_file *file, hid_t object,
                                 bale_error *error);

/* False unless the object has such an attribute, of `count` elements that convert to `type`. */
bool bale_hdf5_read_attribute(void *elements, hid_t object, const char *name, hid_t type,
                              int64_t count);

/* Whether the attribute is a short string of a fixed width that starts so. */
bool bale_hdf5_says(hid_t object, const char *name, const char *start);

/* enums.c: adds the names of the values of an enumeration, or of those in the fields of a record.
 */
bale_status bale_hdf5_add_enum_names(json_object *attributes, bale_context *context, hid_t stored,
                                     bale_error *error);

#endif
