/* An array in a NetCDF or HDF5 file: its elements, and what the file says of them. */
#ifndef BALE_FORMAT_NETCDF_VARIABLE_H
#define BALE_FORMAT_NETCDF_VARIABLE_H

#include "array/array.h"
#include "format/dataset.h"

/* NetCDF's default fill value for floats of either width. */
#define BALE_NETCDF_FLOAT_FILL 9.9692099683868690e+36

/* The other files that an array's values come from. Its dataset keeps them alive. */
typedef struct bale_linked_files {
    bale_file **items;
    int64_t count;
} bale_linked_files;

bale_status bale_linked_files_add(bale_linked_files *files, bale_file *file, bale_error *error);

/* Free it afterwards. */
typedef struct bale_variable_facts {
    const bale_dtype *dtype;
    bale_extents shape;
    bale_extents chunks;  /* what is read as a whole; it has no axes if any box costs alike */
    bool is_chunked;      /* the file has such chunks */
    bale_storage storage; /* its codec, level and filters */
    int64_t stored_bytes;
    json_object *attributes;
    bool has_unwritten;
    bale_value unwritten; /* NetCDF's default fill value, for a variable that names no other */
    bale_linked_files linked;
    bale_array *elements; /* a stored array that reads them; it may borrow the dataset */
} bale_variable_facts;

void bale_variable_facts_free(bale_variable_facts *facts);

/* Fails if no array can have that shape. */
bale_status bale_variable_facts_check(const bale_variable_facts *facts, bale_error *error);

/* Sets `unwritten` for the dtype. By NetCDF's conventions, bytes have no value to spare as a mark.
 */
void bale_netcdf_note_unwritten(bale_variable_facts *facts);

/* Takes over what it needs of the facts. The dataset keeps `file` alive. */
bale_status bale_netcdf_variable_new(bale_array **array, bale_dataset *dataset, bale_file *file,
                                     bale_variable_facts *facts, bale_error *error);

#endif
