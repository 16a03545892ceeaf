/* The directories of a TIFF file, each a list of tags that describes one page.
 *
 * libtiff decodes the pixels, but is no source for tags: it rounds fractions to single precision,
 * drops or repairs what it finds irregular, and knows what other libraries have told it. */
#ifndef BALE_FORMAT_TIFF_DIRECTORY_H
#define BALE_FORMAT_TIFF_DIRECTORY_H

#include "io/file.h"

#include <bale/dtype.h>
#include <tiff.h>

/* Tags that older headers of libtiff lack. */
enum {
    BALE_TIFF_PIXEL_SCALE = 33550,
    BALE_TIFF_UIC1 = 33628,
    BALE_TIFF_UIC2 = 33629,
    BALE_TIFF_TIEPOINT = 33922,
    BALE_TIFF_TRANSFORMATION = 34264,
    BALE_TIFF_LSM_INFO = 34412,
    BALE_TIFF_GEO_KEYS = 34735,
    BALE_TIFF_GEO_DOUBLES = 34736,
    BALE_TIFF_GEO_TEXTS = 34737,
    BALE_TIFF_GDAL_METADATA = 42112,
    BALE_TIFF_GDAL_NODATA = 42113
};

enum { BALE_TIFF_MAX_TEXT = 64 << 20, BALE_TIFF_WINDOW = 4096 };

typedef struct bale_tiff_entry {
    uint16_t tag, type;
    int64_t count;
    int64_t size, offset; /* of its values, which need not lie within the file */
    bool is_inline;       /* they are in `own` */
    uint8_t own[8];
} bale_tiff_entry;

/* Stands on one directory at a time, and serves one thread. */
typedef struct bale_tiff_directory {
    bale_file *file;
    bool big_endian;
    int word;                     /* the bytes of an offset: 4, or 8 in a BigTIFF */
    uint64_t first, offset, next; /* of directories: the file's first, this one and the next */
    bale_tiff_entry *entries;
    int count;
    int64_t window_start, window_size;
    uint8_t window[BALE_TIFF_WINDOW];
} bale_tiff_directory;

/* Reads only the file's header. Close it even if this fails. */
bale_status bale_tiff_directory_open(bale_tiff_directory *directory, bale_file *file,
                                     bale_error *error);
void bale_tiff_directory_close(bale_tiff_directory *directory);
bale_status bale_tiff_directory_read(bale_tiff_directory *directory, uint64_t offset,
                                     bale_error *error);

/* Any bytes of the file. Small reads near each other cost one call, which counts on a server. */
bale_status bale_tiff_read(bale_tiff_directory *directory, void *data, int64_t size, int64_t offset,
                           bale_error *error);

/* Null if the directory has no such tag. */
const bale_tiff_entry *bale_tiff_find(const bale_tiff_directory *directory, int tag);

/* For a tag of one small integer. */
uint32_t bale_tiff_scalar(const bale_tiff_directory *directory, int tag, uint32_t otherwise);

/* One of the integers of an entry, which may be null. It is damage if there are too few. */
bale_status bale_tiff_integer(uint64_t *value, bale_tiff_directory *directory,
                              const bale_tiff_entry *entry, int64_t index, bale_error *error);

/* All bytes of an entry and a NUL, for the caller to free even after a failure. */
bale_status bale_tiff_bytes(char **bytes, bale_tiff_directory *directory,
                            const bale_tiff_entry *entry, bale_error *error);

/* One of the numbers in those bytes. */
bale_number bale_tiff_number(const bale_tiff_directory *directory, const bale_tiff_entry *entry,
                             const char *bytes, int64_t index);

#endif
