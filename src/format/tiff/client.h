/* libtiff, reading from one of bale's files. Each client serves one thread. */
#ifndef BALE_FORMAT_TIFF_CLIENT_H
#define BALE_FORMAT_TIFF_CLIENT_H

#include "base/library.h"
#include "format/tiff/directory.h"

#include <tiffio.h>

/* clang-format off */
#define BALE_TIFF_FUNCTIONS(X)                                                                     \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR)           \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFOpenOptionsSetMaxSingleMemAlloc)                 \
    X(TIFFClientOpenExt) X(TIFFClose) X(TIFFSetSubDirectory) X(TIFFGetField)                       \
    X(TIFFGetFieldDefaulted) X(TIFFSetField) X(TIFFIsTiled) X(TIFFIsCODECConfigured)               \
    X(TIFFFindCODEC) X(TIFFGetStrileOffset) X(TIFFGetStrileByteCount) X(TIFFReadEncodedStrip)      \
    X(TIFFReadEncodedTile) X(TIFFReadFromUserBuffer)
/* clang-format on */

extern struct bale_tiff_functions { BALE_TIFF_FUNCTIONS(BALE_SYMBOL_POINTER) } bale_tiff;

/* What pages must share to make one array. Without padding, so that two compare as bytes. */
typedef struct bale_tiff_page {
    uint32_t width, height, depth;
    uint32_t piece_width, piece_height, piece_depth; /* of a tile or a strip */
    uint16_t samples, bits, format, planar, photometric, tiled;
} bale_tiff_page;

typedef struct bale_tiff_client {
    TIFF *tiff;
    bale_tiff_directory directory;
    int64_t at;
    bale_error failure; /* the first since it was last taken, if its code is set */
} bale_tiff_client;

/* The client must stay where it is. Close it even if this fails. */
bale_status bale_tiff_client_open(bale_tiff_client *client, bale_file *file, bale_error *error);
void bale_tiff_client_close(bale_tiff_client *client);

/* Takes both libtiff and `directory` to the page whose directory lies at `offset`. */
bale_status bale_tiff_client_turn(bale_tiff_page *page, bale_tiff_client *client, uint64_t offset,
                                  bale_error *error);

/* After a call: why it failed, unless it was a `success`. A file that could not be read is a
 * failure even where libtiff has carried on. */
bale_status bale_tiff_checked(bale_tiff_client *client, bool success, bale_error *error);

#endif
