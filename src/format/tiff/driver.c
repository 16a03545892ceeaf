/* A build without libtiff has only this file of the folder, to say what it lacks. */
#include "format/driver.h"
#include "format/tiff/tiff.h"

/* 42, or 43 for BigTIFF, in either byte order. */
static bool matches(const uint8_t *start, bale_file *file) {
    (void)file;
    return (memcmp(start, "II", 2) == 0 && (bale_load_le(start + 2, 2) | 1) == 43) ||
           (memcmp(start, "MM", 2) == 0 && (bale_load_be(start + 2, 2) | 1) == 43);
}

const bale_driver bale_tiff_driver = {
    .name = "TIFF",
    .can = BALE_FORMAT_ATTRIBUTES | BALE_FORMAT_CHUNKS,
    .dtypes = BALE_DTYPES_REAL,
    .least_ndim = 2,
    .images = true,
    .matches = matches,
#ifdef BALE_HAVE_TIFF
    .extension = ".tif",
    .alias = ".tiff",
    .open = bale_tiff_open,
    .begin = bale_tiff_begin,
    .end = bale_tiff_end,
#endif
};
