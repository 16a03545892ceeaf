/* An array in a file of either library, with the physical values that the CF conventions give it:
 * NaN where it has _FillValue or missing_value, and elsewhere stored * scale_factor + add_offset.
 */
#ifndef BALE_FORMAT_NETCDF_VARIABLE_H
#define BALE_FORMAT_NETCDF_VARIABLE_H

#include "array/boxes.h"
#include "format/netcdf/handle.h"

/* Reads stored elements in native bytes. The handle is entered. */
typedef bale_status bale_stored_read(const bale_handle *handle, const char *name, int ndim,
                                     void *buffer, const bale_box *box, bale_error *error);

/* What a library says of it. Put `attributes` afterwards. */
typedef struct bale_variable_facts {
    const bale_dtype *dtype;
    bale_extents shape, chunks; /* the latter has no axes if it is contiguous */
    bale_storage storage;       /* its codec, level and filters */
    int64_t stored_bytes;
    json_object *attributes;
    const bale_dtype *packing; /* of scale_factor and add_offset */
    double unwritten;          /* a float that also marks a missing value; 0 for none */
    bale_stored_read *read;
} bale_variable_facts;

/* Adds `count` numbers of `dtype` to the attributes: as a list, unless `single` is set. */
bale_status bale_facts_add_numbers(bale_variable_facts *facts, const char *name,
                                   const bale_dtype *dtype, const void *numbers, int64_t count,
                                   bool single, bale_error *error);

/* The handle is not entered. */
bale_status bale_library_variable_new(bale_array **array, bale_handle *handle, const char *name,
                                      bale_variable_facts *facts, bale_error *error);

/* Of HDF5's filters. */
bale_status bale_missing_filter(unsigned id, const char *name, bale_error *error);

#endif
