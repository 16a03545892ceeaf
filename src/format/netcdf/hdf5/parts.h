/* An array that bale's workers read by themselves, as parts. Each is a region of the array, and the
 * region of a contiguous or chunked dataset that fills it. An ordinary dataset is one part, and a
 * virtual one has a part for each source. Where parts overlap, the later one counts. */
#ifndef BALE_FORMAT_NETCDF_HDF5_PARTS_H
#define BALE_FORMAT_NETCDF_HDF5_PARTS_H

#include "format/netcdf/hdf5/file.h"
#include "format/netcdf/hdf5/filters.h"
#include "format/netcdf/hdf5/types.h"
#include "format/netcdf/variable.h"

typedef struct bale_hdf5_chunked {
    bale_hdf5_object object;
    bale_extents shape;
    int64_t chunk[BALE_MAX_DIMS], size; /* its lengths and its bytes */
    bale_hdf5_pipeline pipeline;
    bool swapped;
    bool plain_edges; /* no filter was applied to chunks that reach beyond the shape */
    uint8_t *fill;    /* the element of unwritten chunks; null if it is the array's */
} bale_hdf5_chunked;

typedef struct bale_hdf5_part {
    bale_region target, source;
    int ndim;                   /* of the source */
    int8_t axes[BALE_MAX_DIMS]; /* the array's for each of those; -1 where one index is taken */
    bale_array *flat;           /* null if it is chunked */
    bale_hdf5_chunked chunked;
} bale_hdf5_part;

/* Set `type` and `ndim`, and leave the rest zero. */
typedef struct bale_hdf5_parts {
    const bale_hdf5_type *type; /* it lasts only while they are added */
    int ndim;
    bale_hdf5_part *items;
    int64_t count;
    bool incomplete; /* some of the array can be read only by HDF5 */
} bale_hdf5_parts;

/* Adds a dataset, with a selection of the array and one of the dataset, or else sets `incomplete`.
 * Both selections are H5S_ALL if the dataset is the array's own. */
bale_status bale_hdf5_parts_add(bale_hdf5_parts *parts, const bale_hdf5_file *file, hid_t data,
                                hid_t target, hid_t source, bale_error *error);
void bale_hdf5_parts_free(bale_hdf5_parts *parts);

/* The element that HDF5 gives where none was written, or null if it leaves a buffer alone there. */
bale_status bale_hdf5_read_fill(uint8_t **fill, bale_context *context, const bale_hdf5_type *type,
                                hid_t settings, bale_error *error);

/* mosaic.c: makes `facts->elements`, and takes over the parts. `fill` is the element for what no
 * part covers. The file is not entered. */
bale_status bale_hdf5_mosaic_new(bale_variable_facts *facts, bale_hdf5_parts *parts,
                                 bale_hdf5_file *file, const char *name, const uint8_t *fill,
                                 bale_error *error);

#endif
