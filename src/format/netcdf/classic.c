/* Adds up the header and the data of a classic file, as its specification lays them out. */
#include "format/netcdf/library.h"

#include "base/util.h"

typedef struct sizes {
    int file;
    int64_t count, offset; /* the bytes of a number of each sort */
} sizes;

static int64_t padded(int64_t size) { return bale_size_add(size, 3) / 4 * 4; }

static int64_t name_size(const sizes *self, const char *name) {
    return self->count + padded((int64_t)strlen(name));
}

static int64_t type_size(const sizes *self, nc_type type) {
    size_t size = 0;
    bale_nc.nc_inq_type(self->file, type, NULL, &size);
    return (int64_t)size;
}

static int64_t attributes_size(const sizes *self, int variable, int count) {
    int64_t size = 4 + self->count;
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1] = "";
        nc_type type = NC_BYTE;
        size_t length = 0;
        bale_nc.nc_inq_attname(self->file, variable, i, name);
        bale_nc.nc_inq_att(self->file, variable, name, &type, &length);
        size += name_size(self, name) + 4 + self->count +
                padded((int64_t)length * type_size(self, type));
    }
    return size;
}

int64_t bale_netcdf_least_size(int file) {
    int format = 0, dimensions = 0, variables = 0, attributes = 0, unlimited = -1, in_records = 0;
    bale_nc.nc_inq_format(file, &format);
    if (format != NC_FORMAT_CLASSIC && format != NC_FORMAT_64BIT_OFFSET && format != NC_FORMAT_CDF5)
        return 0;
    const sizes self = {file, format == NC_FORMAT_CDF5 ? 8 : 4,
                        format == NC_FORMAT_CLASSIC ? 4 : 8};
    char name[NC_MAX_NAME + 1] = "";
    size_t length = 0, records = 0;
    bale_nc.nc_inq(file, &dimensions, &variables, &attributes, &unlimited);
    int64_t size = 12 + 3 * self.count + attributes_size(&self, NC_GLOBAL, attributes), record = 0,
            last = 0;
    for (int i = 0; i < dimensions; i++) {
        bale_nc.nc_inq_dim(file, i, name, i == unlimited ? &records : &length);
        size += name_size(&self, name) + self.count;
    }
    for (int i = 0; i < variables; i++) {
        int ndim = 0, ids[NC_MAX_VAR_DIMS];
        nc_type type = NC_BYTE;
        if (bale_nc.nc_inq_varndims(file, i, &ndim) || ndim > NC_MAX_VAR_DIMS)
            return 0;
        bale_nc.nc_inq_var(file, i, name, &type, &ndim, ids, &attributes);
        const bool in_record = ndim && ids[0] == unlimited;
        int64_t bytes = type_size(&self, type);
        for (int axis = in_record; axis < ndim; axis++) {
            bale_nc.nc_inq_dim(file, ids[axis], NULL, &length);
            bytes = bale_size_mul(bytes, (int64_t)length);
        }
        size = bale_size_add(size, name_size(&self, name) + (ndim + 2) * self.count + 4 +
                                       self.offset + attributes_size(&self, i, attributes));
        *(in_record ? &record : &size) = bale_size_add(in_record ? record : size, padded(bytes));
        in_records += in_record;
        last = in_record || !in_records || !records ? bytes : last;
    }
    /* The only variable of a record has no padding, and the last of all may lack it. */
    if (in_records == 1 && records)
        return bale_size_add(size, bale_size_mul(last, (int64_t)records));
    return bale_size_add(size, bale_size_mul(record, (int64_t)records)) - (padded(last) - last);
}
