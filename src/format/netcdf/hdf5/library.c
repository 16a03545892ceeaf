#include "format/netcdf/hdf5/library.h"

#include "base/util.h"

struct bale_hdf5_functions bale_h5;

/* HDF5 loses a few bytes when a read fails within an object's header, and would print a complaint
 * of that as it shuts down. It has nothing to save then. */
static void start(void) { bale_h5.H5dont_atexit(); }

bale_status bale_hdf5_load(bale_error *error) {
    static bale_library library = {BALE_HDF5_LIBRARY, BALE_HDF5_FUNCTIONS(BALE_SYMBOL_NAME),
                                   &bale_h5, start};
    return bale_library_load(&library, error);
}

static herr_t note_cause(unsigned depth, const H5E_error2_t *cause, void *error) {
    if (depth != 0 || !cause->desc)
        return 0;
    if (strstr(cause->desc, "truncated file"))
        bale_error_set(error, BALE_ERROR_CORRUPT, "it is cut short: %.300s", cause->desc);
    else if (strstr(cause->desc, "bad version number"))
        bale_error_set(error, BALE_ERROR_CORRUPT,
                       "it is damaged, or needs a newer HDF5 than %d.%d: %.300s", H5_VERS_MAJOR,
                       H5_VERS_MINOR, cause->desc);
    else
        bale_error_set(error, BALE_ERROR_CORRUPT, "HDF5 cannot read it: %.300s", cause->desc);
    return 0;
}

bale_status bale_hdf5_checked(int64_t outcome, bale_error *error) {
    if (outcome >= 0)
        return BALE_OK;
    bale_error cause;
    bale_error_set(&cause, BALE_ERROR_CORRUPT, "HDF5 cannot read it");
    bale_h5.H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note_cause, &cause);
    if (error)
        *error = cause;
    return cause.code;
}

bool bale_hdf5_failed_with(const char *words) {
    bale_error cause;
    bale_hdf5_checked(-1, &cause);
    return strstr(cause.message, words);
}

hid_t bale_ids_keep(bale_ids *opened, hid_t id) {
    if (id >= 0)
        opened->items[opened->count++] = id;
    return id;
}

bale_status bale_ids_close(bale_ids *opened, bale_status status) {
    while (opened->count > 0)
        bale_h5.H5Idec_ref(opened->items[--opened->count]);
    return status;
}

void bale_hdf5_close(hid_t id) {
    if (id >= 0)
        bale_h5.H5Idec_ref(id);
}

bale_status bale_hdf5_identify(bale_hdf5_identity *identity, hid_t object, bale_error *error) {
    H5O_info_t info;
    BALE_H5_TRY(bale_h5.BALE_H5_INFO(object, &info, H5O_INFO_BASIC), error);
#if H5_VERSION_GE(1, 12, 0)
    *identity = (bale_hdf5_identity){info.fileno, bale_load_le(&info.token, 8)};
#else
    *identity = (bale_hdf5_identity){info.fileno, info.addr};
#endif
    return BALE_OK;
}
