/* An image as an array with its attributes, and with what its stored numbers mean. */
#ifndef BALE_FORMAT_TIFF_IMAGE_H
#define BALE_FORMAT_TIFF_IMAGE_H

#include "format/tiff/contents.h"
#include "format/tiff/sidecars.h"

/* `sidecars` is empty unless the image is the file's first. */
bale_status bale_tiff_image_open(bale_array **array, bale_file *file, const bale_tiff_image *image,
                                 const bale_tiff_sidecars *sidecars, bale_error *error);

#endif
