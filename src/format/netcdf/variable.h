/* An array in a file of either library. */
#ifndef BALE_FORMAT_NETCDF_VARIABLE_H
#define BALE_FORMAT_NETCDF_VARIABLE_H

#include "array/boxes.h"
#include "format/netcdf/handle.h"

/* The other files that an array's values come from, as they were when it was opened. */
typedef struct bale_linked_files {
    bale_names paths;
    bale_file_state *states;
} bale_linked_files;

bale_status bale_linked_files_add(bale_linked_files *files, bale_context *context, const char *path,
                                  const bale_file_state *state, bale_error *error);

/* What a library says of it. Free it afterwards. */
typedef struct bale_variable_facts bale_variable_facts;
struct bale_variable_facts {
    const bale_dtype *dtype;
    bale_extents shape;
    bale_extents chunks;  /* what is read as a whole; it has no axes if any box costs alike */
    bool is_chunked;      /* the file has such chunks */
    bale_storage storage; /* its codec, level and filters */
    int64_t stored_bytes;
    int64_t allowance; /* what `read` allocates */
    json_object *attributes;
    bool has_unwritten;
    bale_value unwritten; /* NetCDF's default fill value, for a variable that names no other */
    bale_linked_files linked;
    /* Reads stored elements in native bytes. The handle is entered. */
    bale_status (*read)(const bale_variable_facts *facts, const bale_handle *handle,
                        const char *name, void *buffer, const bale_box *box, bale_error *error);
    void *details; /* one allocation that `read` needs, or null */
};

void bale_variable_facts_free(bale_variable_facts *facts);

/* Sets `unwritten` for the dtype. By NetCDF's conventions, bytes have no value to spare as a mark.
 */
void bale_netcdf_note_unwritten(bale_variable_facts *facts);

/* Takes over what it needs of the facts. `dataset` is the handle, or owns it. The handle is not
 * entered. */
bale_status bale_library_variable_new(bale_array **array, bale_dataset *dataset,
                                      bale_handle *handle, const char *name,
                                      bale_variable_facts *facts, bale_error *error);

#endif
