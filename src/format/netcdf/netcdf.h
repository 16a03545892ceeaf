/* NetCDF and HDF5 files, through their own libraries. Those read the file themselves, and not
 * through the context's I/O table, but write through that. */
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
