/* Finds where the data of a classic file ends. The library does not tell where a variable begins,
 * and a writer may leave room before any, so that is read from its place in the header. */
#include "format/netcdf/library.h"

#include "base/util.h"

#include <unistd.h>

typedef struct header {
    int descriptor;
    int64_t count_size; /* the bytes of a count or a length */
    int64_t at;
} header;

static int64_t padded(int64_t size) { return bale_size_add(size, 3) / 4 * 4; }

/* Beyond the end of the file it is 0, and `at` tells of that. */
static int64_t take(header *self, int64_t size) {
    uint8_t bytes[8];
    const bool present = pread(self->descriptor, bytes, (size_t)size, self->at) == size;
    self->at = bale_size_add(self->at, size);
    return present ? (int64_t)(bale_load_be(bytes, (size_t)size) & INT64_MAX) : 0;
}

static void skip_list(header *self, int64_t item_size) {
    const int64_t size = padded(bale_size_mul(take(self, self->count_size), item_size));
    self->at = bale_size_add(self->at, size);
}

/* Gives the number of items, which follows a tag. */
static int64_t start_list(header *self) {
    take(self, 4);
    return take(self, self->count_size);
}

static int64_t type_size(int file, int64_t type) {
    size_t size = 0;
    bale_nc.nc_inq_type(file, (nc_type)type, NULL, &size);
    return (int64_t)size;
}

static void skip_attributes(header *self, int file, int variable) {
    int count = 0;
    bale_nc.nc_inq_varnatts(file, variable, &count);
    for (start_list(self); count > 0; count--) {
        skip_list(self, 1);
        skip_list(self, type_size(file, take(self, 4)));
    }
}

/* The bytes of a variable, or of one record of it. */
static int64_t data_size(bool *in_record, int file, int variable, int unlimited) {
    int ndim = 0, ids[NC_MAX_VAR_DIMS];
    nc_type type = NC_BYTE;
    if (bale_nc.nc_inq_varndims(file, variable, &ndim) || ndim > NC_MAX_VAR_DIMS)
        return 0;
    bale_nc.nc_inq_var(file, variable, NULL, &type, &ndim, ids, NULL);
    *in_record = ndim && ids[0] == unlimited;
    int64_t size = type_size(file, type);
    for (int axis = *in_record; axis < ndim; axis++) {
        size_t length = 0;
        bale_nc.nc_inq_dim(file, ids[axis], NULL, &length);
        size = bale_size_mul(size, (int64_t)(length & INT64_MAX));
    }
    return size;
}

int64_t bale_netcdf_least_size(int file, int descriptor) {
    int format = 0, dimensions = 0, variables = 0, unlimited = -1, in_records = 0;
    bale_nc.nc_inq_format(file, &format);
    bale_nc.nc_inq(file, &dimensions, &variables, NULL, &unlimited);
    header self = {descriptor, format == NC_FORMAT_CDF5 ? 8 : 4, 4};
    const int64_t records = take(&self, self.count_size);
    for (start_list(&self); dimensions > 0; dimensions--) {
        skip_list(&self, 1);
        take(&self, self.count_size);
    }
    skip_attributes(&self, file, NC_GLOBAL);
    start_list(&self);
    int64_t end = 0, first_record_end = 0, record = 0;
    for (int i = 0; i < variables; i++) {
        skip_list(&self, 1);
        skip_list(&self, self.count_size);
        skip_attributes(&self, file, i);
        take(&self, 4);
        take(&self, self.count_size);
        bool in_record = false;
        const int64_t size = data_size(&in_record, file, i, unlimited),
                      own_end =
                          bale_size_add(take(&self, format == NC_FORMAT_CLASSIC ? 4 : 8), size);
        if (in_record) {
            first_record_end = bale_max(first_record_end, own_end);
            /* The only variable of a record has no padding. */
            record = in_records++ ? bale_size_add(padded(record), padded(size)) : size;
        } else {
            end = bale_max(end, own_end);
        }
    }
    if (in_records && records)
        end = bale_max(end, bale_size_add(first_record_end, bale_size_mul(record, records - 1)));
    return bale_max(end, self.at);
}
