/* From HDF5's types to dtypes. HDF5 converts what it reads to a type in memory that has the dtype's
 * layout, and so deals with byte orders, odd precisions and the padding of strings. */
#ifndef BALE_FORMAT_NETCDF_HDF5_TYPES_H
#define BALE_FORMAT_NETCDF_HDF5_TYPES_H

#include "base/shape.h"
#include "format/netcdf/attribute.h"
#include "format/netcdf/hdf5/library.h"

/* What HDF5 gives for each item. */
typedef enum bale_hdf5_form {
    BALE_HDF5_FIXED,       /* an element of the dtype, once it is settled */
    BALE_HDF5_STRING,      /* a pointer to a string */
    BALE_HDF5_LONG_STRING, /* a padded string, too long for a dtype */
    BALE_HDF5_REFERENCE,   /* the address of an object */
    BALE_HDF5_RAGGED       /* an hvl_t, with elements of the dtype */
} bale_hdf5_form;

typedef struct bale_hdf5_type {
    bale_hdf5_form form;
    const bale_dtype *dtype;
    bale_extents items; /* of each element of an array type; otherwise it has no axes */
    hid_t memory;
    bool has_strings, has_bools; /* anywhere in it */
} bale_hdf5_type;

/* The least `width`. */
enum { BALE_HDF5_POINTER = sizeof(char *) };

/* A string of any length in a record becomes `width` bytes. Close `memory` even if this fails. */
bale_status bale_hdf5_translate(bale_hdf5_type *type, bale_context *context, hid_t stored,
                                int64_t width, bale_error *error);

/* The type within any array types and ragged rows, to close. */
hid_t bale_hdf5_innermost(hid_t type);

/* Turns `count` items as HDF5 has read them into elements of the dtype: a bool becomes 0 or 1, and
 * a string takes the place of its pointer, if it fits. Gives the length of the longest string. */
int64_t bale_hdf5_settle(const bale_hdf5_type *type, uint8_t *items, int64_t count);

/* A string of a fixed width, without its padding. */
bale_string bale_hdf5_unpadded(const void *item, size_t size, H5T_str_t padding);

/* A string that may be null. */
static inline bale_string bale_hdf5_string_at(const void *pointer) {
    const char *text;
    memcpy(&text, pointer, sizeof text);
    return (bale_string){(const uint8_t *)(text ? text : ""), text ? strlen(text) : 0};
}

#endif
