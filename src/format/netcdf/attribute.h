/* What the attributes of classic NetCDF and of HDF5 have in common: their limits, and their text.
 */
#ifndef BALE_FORMAT_NETCDF_ATTRIBUTE_H
#define BALE_FORMAT_NETCDF_ATTRIBUTE_H

#include "base/json.h"
#include "base/unicode.h"

/* Of one array or group so far. Each function fails beyond a limit. A zeroed one is empty. */
typedef struct bale_attribute_tally {
    int64_t count, values, bytes;
} bale_attribute_tally;

bale_status bale_attribute_tally_count(bale_attribute_tally *tally, bale_error *error);
bale_status bale_attribute_tally_add(bale_attribute_tally *tally, const bale_extents *shape,
                                     int64_t item_size, bale_error *error);
bale_status bale_attribute_tally_add_bytes(bale_attribute_tally *tally, int64_t bytes,
                                           bale_error *error);

/* Copies a string that is UTF-8, and converts any other from Latin-1. `target` has room for twice
 * its size. Gives the size of the result. */
size_t bale_as_utf8(uint8_t *target, bale_string string);

/* The same as JSON; null on failure. NetCDF's readers drop each NUL, and h5py keeps them. */
json_object *bale_attribute_text(bale_context *context, bale_string string, bool drop_nuls);

#endif
