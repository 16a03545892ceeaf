/* NetCDF and HDF5 files. HDF5's library reads and writes their structure, through a `bale_file`.
 * The elements are read by bale's workers wherever they can be. */
#ifndef BALE_FORMAT_NETCDF_NETCDF_H
#define BALE_FORMAT_NETCDF_NETCDF_H

#include "format/driver.h"

/* The classic formats. */
bale_status bale_netcdf_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

/* HDF5, and so NetCDF-4. */
bale_status bale_hdf5_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

/* write/writer.c: a driver's functions. The first writes NetCDF-4. */
void bale_netcdf_begin(bale_saving *saving);
void bale_hdf5_begin(bale_saving *saving);
void bale_hdf5_end(bale_saving *saving);

#endif
