/* TIFF files, whose pixels libtiff decodes. Pages that are alike make one array, and a file with
 * several such images is a group of them, named "0", "1" and so on. Overviews are left out. */
#ifndef BALE_FORMAT_TIFF_TIFF_H
#define BALE_FORMAT_TIFF_TIFF_H

#include "format/saving.h"

bale_status bale_tiff_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

/* writer.c */
void bale_tiff_begin(bale_saving *saving);
void bale_tiff_end(bale_saving *saving);

#endif
