/* The attributes in which an image says what coordinates say for other arrays.
 *
 * A map has `GeoTransform`, GDAL's six numbers, and its projection as convention/crs.h has it. Its
 * dimensions are "y", "x" and perhaps "band". `band_names` and `band_units` have text for each
 * band.
 *
 * A stack has the dimensions "TZCYXS", or some of them, and the sizes of its pixels as in OME.
 * `ChannelNames` has text for each channel. */
#ifndef BALE_CONVENTION_IMAGE_H
#define BALE_CONVENTION_IMAGE_H

#define BALE_TRANSFORM "GeoTransform"
#define BALE_CHANNEL_NAMES "ChannelNames"
#define BALE_STACK_AXES "TZCYXS"

/* The attribute that has the step along a dimension. Its name and "Unit" has the unit. */
static inline const char *bale_step_attribute(char dim) {
    return dim == 'X'   ? "PhysicalSizeX"
           : dim == 'Y' ? "PhysicalSizeY"
           : dim == 'Z' ? "PhysicalSizeZ"
           : dim == 'T' ? "TimeIncrement"
                        : "";
}

/* A unit of length or time in any usual spelling, as OME-Zarr has it, "micrometer", and as OME-TIFF
 * does, "µm". Of another, the first gives the unit itself, and the second null. */
const char *bale_unit_name(const char *unit);
const char *bale_unit_symbol(const char *unit);

/* 0 unless it is a known unit of length. */
double bale_unit_picometres(const char *unit);

#endif
