/* Files of nothing but elements, which the caller describes. */
#include "format/driver.h"

#include "array/flat.h"

static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    const bale_raw_options *raw = opening->options->raw;
    const bale_dtype *dtype = opening->options->dtype;
    const int64_t size = opening->file->state.size;
    if (!dtype)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "a raw file needs a dtype");
    if (raw->offset < 0 || raw->offset > size)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the offset %lld is not within its %lld bytes",
                         (long long)raw->offset, (long long)size);
    bale_extents given = raw->shape.ndim ? raw->shape : (bale_extents){1, {-1}}, shape;
    int open_axis = 0;
    while (open_axis < given.ndim && open_axis < BALE_MAX_DIMS && given.length[open_axis] != -1)
        open_axis++;
    const bool has_open = open_axis < given.ndim && open_axis < BALE_MAX_DIMS;
    if (has_open)
        given.length[open_axis] = 1;
    BALE_TRY(bale_shape_make(&shape, given.ndim, given.length, dtype->size, error));
    const int64_t bytes = bale_volume(shape.ndim, shape.length) * dtype->size,
                  left = size - raw->offset;
    if (has_open ? !bytes || left % bytes : left < bytes)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "it has %lld bytes from the offset on, which is %s the %lld of %s %s",
                         (long long)left, has_open ? "no multiple of" : "less than",
                         (long long)bytes, dtype->name, bale_format_shape(&shape).text);
    if (has_open)
        shape.length[open_axis] = left / bytes;
    return bale_flat_new(
        &opened->array, opening->file, dtype, &shape,
        &(bale_flat_options){raw->offset, raw->fortran, raw->big_endian, .format = "raw"}, error);
}

const bale_driver bale_raw_driver = {.name = "raw", .open = open_file};
