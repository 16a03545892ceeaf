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
    .can = BALE_FORMAT_ATTRIBUTES | BALE_FORMAT_GROUPS | BALE_FORMAT_CHUNKS,
    .matches = matches,
#ifdef BALE_HAVE_TIFF
    .open = bale_tiff_open,
#endif
};
