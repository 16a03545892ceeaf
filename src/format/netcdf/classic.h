/* The header of a classic NetCDF file: CDF-1, CDF-2 with offsets of 64 bits, or CDF-5 with counts
 * of 64 bits too. All of the file is big-endian.
 *
 * A variable lies in one piece, unless its first dimension is the unlimited one. Those take turns:
 * a record has one step of each. */
#ifndef BALE_FORMAT_NETCDF_CLASSIC_H
#define BALE_FORMAT_NETCDF_CLASSIC_H

#include "base/dtype.h"
#include "base/json.h"
#include "base/names.h"
#include "io/file.h"

/* A "place" is an offset in the header. */
typedef struct bale_classic_variable {
    const bale_dtype *dtype;
    int64_t ndim, dimensions_place, attributes_place;
    int64_t offset, size; /* of its data, or of that in the first record */
    bool in_records;
} bale_classic_variable;

typedef struct bale_classic_header {
    uint8_t *bytes;
    int64_t size;
    int count_size; /* the bytes of a count or a length */
    int64_t attributes_place;
    int64_t unlimited; /* the dimension, or -1 */
    int64_t record_size;
    bale_names dimension_names, variable_names; /* in UTF-8 */
    int64_t *lengths;
    bale_classic_variable *variables;
} bale_classic_header;

/* Fills a zeroed one, and checks that the file has all of its data. Free it even if this fails. */
bale_status bale_classic_read(bale_classic_header *header, bale_file *file, bale_error *error);
void bale_classic_free(bale_classic_header *header);

/* Put them even if this fails. */
bale_status bale_classic_attributes(json_object **attributes, const bale_classic_header *header,
                                    int64_t place, bale_error *error);

/* The number of the dimension that a variable has on an axis. */
int64_t bale_classic_dimension(const bale_classic_header *header,
                               const bale_classic_variable *variable, int64_t axis);

#endif
