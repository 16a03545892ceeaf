/* NetCDF and HDF5 files, through their own libraries. Those read the file themselves, and not
 * through the context's I/O table. */
#ifndef BALE_FORMAT_NETCDF_NETCDF_H
#define BALE_FORMAT_NETCDF_NETCDF_H

#include "format/dataset.h"

/* The classic formats. */
bale_status bale_netcdf_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

/* The parts of a ragged array, or of text, whose values are then valid UTF-8. */
typedef struct bale_rows {
    bale_array *values, *offsets;
    int64_t longest;
    const bale_extents *text_shape; /* null unless it is text */
} bale_rows;

/* Those kinds lie above the formats, so the caller makes them. */
typedef bale_status bale_rows_maker(bale_array **array, const bale_rows *rows, bale_error *error);

/* HDF5, and so NetCDF-4. */
bale_status bale_hdf5_open(bale_opened *opened, const bale_opening *opening,
                           bale_rows_maker *make_rows, bale_error *error);

#endif
