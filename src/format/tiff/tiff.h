/* TIFF files, through libtiff. Pages that are alike make one array, and a file with several sorts
 * of page is a group of those, named "0", "1" and so on. Overviews and masks are left out. */
#ifndef BALE_FORMAT_TIFF_TIFF_H
#define BALE_FORMAT_TIFF_TIFF_H

#include "format/dataset.h"

bale_status bale_tiff_open(bale_opened *opened, const bale_opening *opening, bale_error *error);

#endif
