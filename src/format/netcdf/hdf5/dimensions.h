/* The names and lengths of a dataset's dimensions.
 *
 * A dimension is a dataset that is marked as a "scale". The attribute DIMENSION_LIST of any other
 * refers to the scale of each axis; NetCDF also numbers them, in _Netcdf4Coordinates. An axis
 * without a scale gets the name that NetCDF's library would give it, "phony_dim_" and a number.
 *
 * In NetCDF, an unlimited dimension is as long as the longest variable that has it. The others have
 * their fill value beyond their ends. */
#ifndef BALE_FORMAT_NETCDF_HDF5_DIMENSIONS_H
#define BALE_FORMAT_NETCDF_HDF5_DIMENSIONS_H

#include "format/netcdf/hdf5/tree.h"

bool bale_hdf5_is_scale(hid_t object);

/* For building the tree: the first for each dataset, and the second at the end. */
bale_status bale_hdf5_note_axes(bale_hdf5_node *node, bale_hdf5_file *file, hid_t data,
                                bale_error *error);
bale_status bale_hdf5_match_dimensions(bale_hdf5_file *file, bale_error *error);

/* Sets the attribute with their names, if the file has any, and gives the axes their full lengths.
 * The dataset's own axes may be followed by those of an array type. */
bale_status bale_hdf5_name_axes(json_object *attributes, bale_extents *shape, bale_hdf5_file *file,
                                hid_t data, bale_error *error);

#endif
