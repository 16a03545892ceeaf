/* libtiff, reading from one of bale's files. Each client serves one thread. */
#ifndef BALE_FORMAT_TIFF_CLIENT_H
#define BALE_FORMAT_TIFF_CLIENT_H

#include "base/library.h"
#include "io/file.h"

#include <tiffio.h>

/* clang-format off */
#define BALE_TIFF_FUNCTIONS(X)                                                                     \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR)           \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFOpenOptionsSetMaxSingleMemAlloc)                 \
    X(TIFFClientOpenExt) X(TIFFClose) X(TIFFReadDirectory) X(TIFFLastDirectory)                    \
    X(TIFFSetSubDirectory) X(TIFFCurrentDirOffset) X(TIFFGetField) X(TIFFGetFieldDefaulted)        \
    X(TIFFSetField) X(TIFFFindField) X(TIFFFieldDataType) X(TIFFFieldPassCount)                    \
    X(TIFFFieldReadCount) X(TIFFIsTiled) X(TIFFIsBigEndian) X(TIFFIsCODECConfigured)               \
    X(TIFFFindCODEC) X(TIFFGetStrileOffset) X(TIFFGetStrileByteCount) X(TIFFReadEncodedStrip)      \
    X(TIFFReadEncodedTile)
/* clang-format on */

extern struct bale_tiff_functions { BALE_TIFF_FUNCTIONS(BALE_SYMBOL_POINTER) } bale_tiff;

typedef struct bale_tiff_client {
    TIFF *tiff;
    bale_file *file;
    int64_t at;
    bale_error failure; /* the first since it was last taken, if its code is set */
} bale_tiff_client;

/* The client must stay where it is. Close it even if this fails. */
bale_status bale_tiff_client_open(bale_tiff_client *client, bale_file *file, bale_error *error);
void bale_tiff_client_close(bale_tiff_client *client);

/* After a call: why it failed, unless it was a `success`. A file that could not be read is a
 * failure even where libtiff has carried on. */
bale_status bale_tiff_checked(bale_tiff_client *client, bool success, bale_error *error);

#endif
