/* An array in a file of either library. */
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
    bool has_unwritten;
    bale_value unwritten; /* NetCDF's default fill value, for a variable that names no other */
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
