/* The binary tags of Zeiss's LSM files and MetaMorph's STK files, and ImageJ's calibration. */
#ifndef BALE_FORMAT_TIFF_MICROSCOPES_H
#define BALE_FORMAT_TIFF_MICROSCOPES_H

#include "format/tiff/stack.h"

/* If the page has such a tag, sets `axes` and adds the size of a pixel to `attributes`. */
bale_status bale_tiff_read_microscope(bale_tiff_axes *axes, json_object *attributes,
                                      bale_tiff_directory *directory, const bale_tiff_page *page,
                                      bale_error *error);

/* Adds the sizes of the pixels, by OME's names, from ImageJ's description and the resolution. */
bale_status bale_tiff_read_imagej_steps(json_object *attributes, const char *description,
                                        bale_error *error);

#endif
