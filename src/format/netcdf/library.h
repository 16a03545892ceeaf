/* The functions of libnetcdf that bale calls. */
#ifndef BALE_FORMAT_NETCDF_LIBRARY_H
#define BALE_FORMAT_NETCDF_LIBRARY_H

#include "base/library.h"

#include <netcdf.h>

/* clang-format off */
#define BALE_NETCDF_FUNCTIONS(X)                                                                   \
    X(nc_open) X(nc_close) X(nc_strerror) X(nc_inq) X(nc_inq_format) X(nc_inq_varid) X(nc_inq_var) \
    X(nc_inq_varndims) X(nc_inq_varnatts) X(nc_inq_dim) X(nc_inq_att) X(nc_inq_attname)            \
    X(nc_get_att) X(nc_inq_type) X(nc_get_vara)
/* clang-format on */

extern struct bale_netcdf_functions { BALE_NETCDF_FUNCTIONS(BALE_SYMBOL_POINTER) } bale_nc;

/* classic.c: the least size of an open file, whose bytes `descriptor` reads. The library reads
 * zeros beyond the end of one that is cut short. */
int64_t bale_netcdf_least_size(int file, int descriptor);

#endif
