/* Reading a dataset's elements through HDF5. It is opened anew for each box, since its file may
 * have been closed in between, and so that HDF5 keeps none of its chunks. */
#ifndef BALE_FORMAT_NETCDF_HDF5_READ_H
#define BALE_FORMAT_NETCDF_HDF5_READ_H

#include "format/netcdf/hdf5/file.h"
#include "format/netcdf/hdf5/filters.h"
#include "format/netcdf/hdf5/types.h"

/* A dataset, as it was found when its array was opened. */
typedef struct bale_hdf5_source {
    bale_hdf5_file *file;
    const char *name;
    bale_extents shape;  /* without the axes of an array type; it may exceed what is stored */
    bale_hdf5_type type; /* without `memory` */
    int64_t width;       /* of the strings in records */
    bale_hdf5_chunk_sizes chunk_sizes;
    bale_extents filled_chunks; /* the chunks of strings that have a fill value; else no axes */
} bale_hdf5_source;

/* Reads whole elements of a fixed form. What was never written may be left as it is. The file is
 * not entered. */
bale_status bale_hdf5_read(void *buffer, const bale_hdf5_source *source, const bale_box *box,
                           bale_error *error);

/* What that allocates for the strings in `bytes` of records. */
int64_t bale_hdf5_string_room(const bale_hdf5_source *source, int64_t bytes);

/* Takes `count` items of the dataset `data`, with the file entered. What they point to lasts
 * until it returns. */
typedef bale_status bale_hdf5_visitor(void *user, hid_t data, const bale_hdf5_type *type,
                                      uint8_t *items, int64_t count, bale_error *error);

/* Passes on all items in C order, in batches of bounded memory. Those that were never written may
 * be zeros. The file is not entered. */
bale_status bale_hdf5_scan(const bale_hdf5_source *source, bale_hdf5_visitor *visit, void *user,
                           bale_error *error);

/* rows.c: text or a ragged array, for any form but the fixed one. The file is not entered. */
bale_status bale_hdf5_read_rows(bale_array **array, const bale_hdf5_source *source,
                                const bale_extents *shape, const char *fill, bale_error *error);

#endif
