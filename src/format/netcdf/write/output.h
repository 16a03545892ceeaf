/* A new HDF5 file, and the calls that write to it. Each needs the lock of the handles. */
#ifndef BALE_FORMAT_NETCDF_WRITE_OUTPUT_H
#define BALE_FORMAT_NETCDF_WRITE_OUTPUT_H

#include "format/netcdf/hdf5/file.h"

/* clang-format off */
#define BALE_HDF5_WRITERS(X)                                                                       \
    X(H5Acreate2) X(H5Adelete) X(H5Awrite) X(H5Dcreate2) X(H5Dwrite) X(H5Dwrite_chunk)             \
    X(H5FDregister) X(H5Fclose) X(H5Fcreate) X(H5Gcreate2) X(H5Pcreate) X(H5Pget_driver_info)      \
    X(H5Pget_mdc_config) X(H5Pset_attr_creation_order) X(H5Pset_char_encoding) X(H5Pset_chunk)     \
    X(H5Pset_deflate) X(H5Pset_driver) X(H5Pset_fill_time) X(H5Pset_fill_value) X(H5Pset_filter)   \
    X(H5Pset_libver_bounds) X(H5Pset_link_creation_order) X(H5Pset_mdc_config)                     \
    X(H5Pset_obj_track_times) X(H5Pset_shuffle) X(H5Rcreate) X(H5Screate) X(H5Screate_simple)      \
    X(H5Sselect_hyperslab) X(H5Tarray_create2) X(H5Tcommit2) X(H5Tcopy) X(H5Tcreate)               \
    X(H5Tenum_create) X(H5Tenum_insert) X(H5Tinsert) X(H5Tset_cset) X(H5Tset_ebias)                \
    X(H5Tset_fields) X(H5Tset_size) X(H5Tset_strpad) X(H5Tset_tag) X(H5Tvlen_create)               \
    X(H5P_CLS_ATTRIBUTE_CREATE_ID_g) X(H5P_CLS_DATASET_CREATE_ID_g) X(H5P_CLS_FILE_ACCESS_ID_g)    \
    X(H5P_CLS_FILE_CREATE_ID_g) X(H5P_CLS_GROUP_CREATE_ID_g) X(H5P_CLS_LINK_CREATE_ID_g)           \
    X(H5P_CLS_DATATYPE_CREATE_ID_g) X(H5T_C_S1_g) X(H5T_STD_I8LE_g) X(H5T_STD_U8LE_g)              \
    X(H5T_STD_I16LE_g) X(H5T_STD_U16LE_g) X(H5T_STD_I32LE_g) X(H5T_STD_U32LE_g)
/* clang-format on */

extern struct bale_hdf5_writers { BALE_HDF5_WRITERS(BALE_SYMBOL_POINTER) } bale_h5w;

/* A zeroed one is not open. */
typedef struct bale_hdf5_output {
    bale_builder *in;
    bool is_netcdf;
    hid_t id;
    hid_t link_settings, attribute_settings; /* for names in UTF-8 */
    hid_t *scratch;                          /* what `BALE_H5_OPEN` has opened */
    int64_t scratch_count;
    struct bale_hdf5_bytes *bytes;
} bale_hdf5_output;

/* Takes the lock by itself. Close it even if this fails. */
void bale_hdf5_output_open(bale_hdf5_output *output, bale_builder *in, bale_file *file,
                           bool is_netcdf);

/* Also takes the lock. All objects must be closed. If the builder is well after it, the file is
 * whole. */
void bale_hdf5_output_close(bale_hdf5_output *output);

/* Fails for a negative outcome of a call, and if any write to the file has failed. */
bale_status bale_hdf5_output_checked(const bale_hdf5_output *output, int64_t outcome,
                                     bale_error *error);

/* Calls a function of HDF5 unless the builder has failed, and gives its outcome, or else -1. What
 * the second gives lasts until `bale_hdf5_output_sweep`. */
#define BALE_H5_CALL(output, function, ...)                                                        \
    (bale_build_ok((output)->in) ? bale_hdf5_output_note(output, bale_h5w.function(__VA_ARGS__))   \
                                 : -1)
#define BALE_H5_OPEN(output, ...) bale_hdf5_output_keep(output, BALE_H5_CALL(output, __VA_ARGS__))

int64_t bale_hdf5_output_note(bale_hdf5_output *output, int64_t outcome);
hid_t bale_hdf5_output_keep(bale_hdf5_output *output, hid_t id);
void bale_hdf5_output_sweep(bale_hdf5_output *output);

/* Creation properties of a class, which keep the order of attributes and links as NetCDF needs it,
 * and no times. They last until the sweep, as does the dataspace. Its `unlimited` axes can grow. */
hid_t bale_hdf5_object_settings(bale_hdf5_output *output, hid_t sort, bool has_links);
hid_t bale_hdf5_space(bale_hdf5_output *output, const bale_extents *shape, bale_axes unlimited);

/* Writes a box of a dataset from the start of elements that have the shape `held`. */
bale_status bale_hdf5_write_box(const bale_hdf5_output *output, hid_t data, hid_t type,
                                const bale_box *box, const bale_extents *held, const void *elements,
                                bale_error *error);

/* bytes.c: makes file access properties lead to `file`. */
void bale_hdf5_bytes_attach(bale_hdf5_output *output, hid_t access, bale_file *file);

/* Why the file has failed; null while it has not. */
const bale_error *bale_hdf5_bytes_failure(const struct bale_hdf5_bytes *bytes);

/* From now on nothing reaches the file. */
void bale_hdf5_bytes_abandon(struct bale_hdf5_bytes *bytes);

#endif
