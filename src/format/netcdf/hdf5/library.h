/* The functions of HDF5 that bale calls. Each call needs the lock of handle.h. */
#ifndef BALE_FORMAT_NETCDF_HDF5_LIBRARY_H
#define BALE_FORMAT_NETCDF_HDF5_LIBRARY_H

#include "base/error.h"
#include "base/library.h"

#define H5Dread_chunk_vers 1 /* HDF5 2 would give it a further argument */
#include <hdf5.h>

#if H5_VERSION_GE(1, 12, 0)
#define BALE_H5_INFO H5Oget_info3
#define BALE_H5_RECLAIM H5Treclaim
#else
#define BALE_H5_INFO H5Oget_info2
#define BALE_H5_RECLAIM H5Dvlen_reclaim
#endif

/* clang-format off */
#define BALE_HDF5_FUNCTIONS(X)                                                                     \
    X(H5allocate_memory) X(H5free_memory) X(H5Aexists) X(H5Aexists_by_name) X(H5Aget_space)        \
    X(H5Aget_type) X(H5Aiterate2) X(H5Aopen) X(H5Aread) X(H5Dget_create_plist) X(H5Dget_space)     \
    X(H5Dget_storage_size) X(H5Dget_type) X(H5Dread) X(BALE_H5_RECLAIM) X(H5Ewalk2)                \
    X(H5Fget_name) X(H5Fopen) X(H5Idec_ref) X(H5Iget_type) X(H5Iinc_ref) X(H5Lexists)              \
    X(H5Lget_info) X(H5Lget_val) X(H5Literate) X(H5Lunpack_elink_val) X(BALE_H5_INFO) X(H5Oopen)   \
    X(H5Pcreate) X(H5Pfill_value_defined) X(H5Pget_chunk) X(H5Pget_external_count)                 \
    X(H5Pget_fill_time) X(H5Pget_filter2) X(H5Pget_layout) X(H5Pget_nfilters)                      \
    X(H5Pget_virtual_count) X(H5Pget_virtual_dsetname) X(H5Pget_virtual_filename)                  \
    X(H5Pget_virtual_srcspace) X(H5Zget_filter_info) X(H5Pset_vlen_mem_manager) X(H5Rget_name)     \
    X(H5Rdereference2) X(H5Rget_region) X(H5Screate_simple) X(H5Sget_select_bounds)                \
    X(H5Sget_select_elem_npoints) X(H5Sget_select_elem_pointlist) X(H5Sget_select_npoints)         \
    X(H5Sget_select_hyper_blocklist) X(H5Sget_select_hyper_nblocks) X(H5Sget_select_type)          \
    X(H5Pget_virtual_vspace) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_ndims)            \
    X(H5Sget_simple_extent_npoints) X(H5Sget_simple_extent_type) X(H5Sselect_hyperslab)            \
    X(H5Tarray_create2) X(H5Tconvert) X(H5Tcopy) X(H5Tcreate) X(H5Tequal) X(H5Tget_array_dims2)    \
    X(H5Tget_array_ndims) X(H5Tget_class) X(H5Tget_ebias) X(H5Tget_fields) X(H5Tget_member_index)  \
    X(H5Tget_member_name) X(H5Tget_member_offset) X(H5Tget_member_type) X(H5Tget_member_value)     \
    X(H5Tget_nmembers) X(H5Tget_precision) X(H5Tget_sign) X(H5Tget_size) X(H5Tget_strpad)          \
    X(H5Tget_super) X(H5Tget_tag) X(H5Tinsert) X(H5Tis_variable_str) X(H5Tset_ebias)               \
    X(H5Tset_fields) X(H5Tset_size) X(H5Tset_strpad) X(H5Tvlen_create) X(H5Zfilter_avail)          \
    X(H5Zregister) X(H5Dread_chunk) X(H5P_CLS_DATASET_XFER_ID_g) X(H5T_STD_I64LE_g)                \
    X(H5T_STD_U64LE_g) X(H5T_STD_B64LE_g) X(H5T_IEEE_F32LE_g) X(H5T_IEEE_F64LE_g)                  \
    X(H5T_STD_REF_OBJ_g) X(H5T_STD_REF_DSETREG_g) X(H5Dget_chunk_storage_size)                \
    X(H5Pget_fill_value) X(H5Eget_auto2) X(H5Eset_auto2) X(H5FDregister) X(H5Pset_driver)          \
    X(H5P_CLS_FILE_ACCESS_ID_g) X(H5Dget_offset) X(H5Pget_chunk_opts) X(H5Tset_order)              \
    X(H5dont_atexit) X(H5Sis_regular_hyperslab) X(H5Sget_regular_hyperslab)
/* clang-format on */

extern struct bale_hdf5_functions { BALE_HDF5_FUNCTIONS(BALE_SYMBOL_POINTER) } bale_h5;

enum { BALE_H5_READ_ONLY = 0 }; /* HDF5's own name for that calls the library */

bale_status bale_hdf5_load(bale_error *error);

/* A negative outcome is a failure, whose cause HDF5 knows only until its next call. */
bale_status bale_hdf5_checked(int64_t outcome, bale_error *error);
#define BALE_H5_TRY(outcome, error) BALE_TRY(bale_hdf5_checked(outcome, error))

/* Whether the cause of the last failure has these words. */
bool bale_hdf5_failed_with(const char *words);

/* What a function has opened, to close at once. A zeroed one is empty. */
typedef struct bale_ids {
    int count;
    hid_t items[12];
} bale_ids;

/* Each passes its last argument on. */
hid_t bale_ids_keep(bale_ids *opened, hid_t id);
bale_status bale_ids_close(bale_ids *opened, bale_status status);

/* Takes a negative one too. */
void bale_hdf5_close(hid_t id);

/* Tells an object from others: the number of its open file, and its address there. */
typedef struct bale_hdf5_identity {
    uint64_t file, address;
} bale_hdf5_identity;

bale_status bale_hdf5_identify(bale_hdf5_identity *identity, hid_t object, bale_error *error);

#endif
