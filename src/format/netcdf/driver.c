/* A build without HDF5 has only this file of the folder, to say what it lacks. */
#include "format/netcdf/netcdf.h"

static bool is_classic(const uint8_t *start, bale_file *file) {
    (void)file;
    return memcmp(start, "CDF", 3) == 0 && start[3] >= 1 && start[3] <= 5;
}

/* Other programs' bytes may come first, as in MATLAB's files: 512 of them times a power of two. */
static bool is_hdf5(const uint8_t *start, bale_file *file) {
    static const char magic[] = "\x89HDF\r\n\x1a";
    char found[sizeof magic - 1];
    memcpy(found, start, sizeof found);
    for (int64_t at = 512; memcmp(found, magic, sizeof found) != 0; at *= 2)
        if (at >= file->state.size ||
            bale_file_read(file, found, sizeof found, at, NULL) != BALE_OK)
            return false;
    return true;
}

enum {
    HOLDS = BALE_FORMAT_ATTRIBUTES | BALE_FORMAT_GROUPS | BALE_FORMAT_CHUNKS | BALE_FORMAT_RAGGED |
            BALE_FORMAT_NETCDF
};

/* It reads the classic formats. What it writes is NetCDF-4, which the next one reads. */
const bale_driver bale_netcdf_driver = {
    .name = "NetCDF",
    .can = HOLDS,
    .dtypes = BALE_DTYPES_ALL,
    .matches = is_classic,
#ifdef BALE_HAVE_NETCDF
    .extension = ".nc",
    .alias = ".nc4",
    .open = bale_netcdf_open,
    .begin = bale_netcdf_begin,
    .end = bale_hdf5_end,
#endif
};

const bale_driver bale_hdf5_driver = {
    .name = "HDF5",
    .can = HOLDS,
    .dtypes = BALE_DTYPES_ALL & ~BALE_DTYPES_FLOAT8,
    .matches = is_hdf5,
#ifdef BALE_HAVE_NETCDF
    .extension = ".h5",
    .alias = ".hdf5",
    .open = bale_hdf5_open,
    .begin = bale_hdf5_begin,
    .end = bale_hdf5_end,
#endif
};
