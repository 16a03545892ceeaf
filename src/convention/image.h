/* The attributes in which an image says what coordinates say for other arrays.
 *
 * A map has `GeoTransform`, GDAL's six numbers, and its projection as convention/crs.h has it. Its
 * dimensions are "y", "x" and perhaps "band". `band_names` and `band_units` have text for each
 * band.
 *
 * A stack has the dimensions "TZCYXS", or some of them, and the sizes of its pixels as in OME. */
#ifndef BALE_CONVENTION_IMAGE_H
#define BALE_CONVENTION_IMAGE_H

#define BALE_TRANSFORM "GeoTransform"
#define BALE_STACK_AXES "TZCYXS"

/* The attribute that has the step along a dimension. Its name and "Unit" has the unit. */
static inline const char *bale_step_attribute(char dim) {
    return dim == 'X'   ? "PhysicalSizeX"
           : dim == 'Y' ? "PhysicalSizeY"
           : dim == 'Z' ? "PhysicalSizeZ"
           : dim == 'T' ? "TimeIncrement"
                        : "";
}

#endif
