#include "format/netcdf/hdf5/parts.h"

#include "array/flat.h"

/* Whether the stored items are the dtype's elements, in one byte order or the other. */
static bool is_plain(bool *swapped, const bale_hdf5_type *type, hid_t data) {
    if (type->form != BALE_HDF5_FIXED || type->has_strings || type->has_bools || type->items.ndim ||
        type->dtype->field_count)
        return false;
    bale_ids opened = {0};
    hid_t stored = bale_ids_keep(&opened, bale_h5.H5Dget_type(data));
    if (bale_h5.H5Tget_class(stored) == H5T_ENUM)
        stored = bale_ids_keep(&opened, bale_h5.H5Tget_super(stored));
    bool plain = bale_h5.H5Tequal(stored, type->memory) > 0;
    if ((*swapped = !plain && bale_is_real(type->dtype))) {
        stored = bale_ids_keep(&opened, bale_h5.H5Tcopy(stored));
        plain = bale_h5.H5Tset_order(stored, H5T_ORDER_LE) >= 0 &&
                bale_h5.H5Tequal(stored, type->memory) > 0;
    }
    (void)bale_ids_close(&opened, BALE_OK);
    return plain;
}

static bool read_extents(bale_extents *shape, hid_t space) {
    hsize_t lengths[H5S_MAX_RANK];
    const int ndim = bale_h5.H5Sget_simple_extent_dims(space, lengths, NULL);
    return ndim >= 0 && bale_h5.H5Sget_simple_extent_type(space) != H5S_NULL &&
           bale_shape_make(shape, ndim, (const int64_t *)lengths, 1, NULL) == BALE_OK;
}

/* False unless the selection has even steps within `shape`. */
static bool read_region(bale_region *region, const bale_extents *shape, hid_t space) {
    const bale_box whole = bale_whole_box(shape);
    *region = bale_box_region(shape->ndim, &whole);
    if (space == H5S_ALL || bale_h5.H5Sget_select_type(space) == H5S_SEL_ALL)
        return true;
    hsize_t start[H5S_MAX_RANK], stride[H5S_MAX_RANK], count[H5S_MAX_RANK], block[H5S_MAX_RANK];
    if (bale_h5.H5Sget_simple_extent_ndims(space) != shape->ndim ||
        bale_h5.H5Sis_regular_hyperslab(space) <= 0 ||
        bale_h5.H5Sget_regular_hyperslab(space, start, stride, count, block) < 0)
        return false;
    for (int axis = 0; axis < shape->ndim; axis++) {
        const bool joined = count[axis] == 1 || stride[axis] == block[axis];
        if ((start[axis] | stride[axis] | count[axis] | block[axis]) > INT64_MAX || !count[axis] ||
            !block[axis] || !stride[axis] || (!joined && block[axis] > 1))
            return false;
        region->start[axis] = (int64_t)start[axis];
        region->count[axis] = bale_size_mul((int64_t)count[axis], (int64_t)block[axis]);
        region->step[axis] = joined ? 1 : (int64_t)stride[axis];
        if (bale_size_add(region->start[axis],
                          bale_size_mul(region->count[axis] - 1, region->step[axis])) >=
            shape->length[axis])
            return false;
    }
    return true;
}

/* HDF5 pairs the elements of two selections in C order. That pairs axes too if both have the same
 * lengths, apart from those of 1. */
static bool match_axes(bale_hdf5_part *part, int ndim) {
    int axis = 0;
    for (int own = 0; own < part->ndim; own++) {
        part->axes[own] = -1;
        if (part->source.count[own] == 1)
            continue;
        while (axis < ndim && part->target.count[axis] == 1)
            axis++;
        if (axis == ndim || part->target.count[axis] != part->source.count[own])
            return false;
        part->axes[own] = (int8_t)axis++;
    }
    return bale_volume(ndim, part->target.count) == bale_volume(part->ndim, part->source.count);
}

static bool place(bale_hdf5_part *part, int ndim, hid_t space, hid_t target, hid_t source) {
    bale_extents *own = &part->chunked.shape, shape;
    if (!read_extents(own, space) || !read_extents(&shape, target == H5S_ALL ? space : target))
        return false;
    part->ndim = own->ndim;
    return shape.ndim == ndim && read_region(&part->target, &shape, target) &&
           read_region(&part->source, own, source) && match_axes(part, ndim);
}

bale_status bale_hdf5_read_fill(uint8_t **fill, bale_context *context, const bale_hdf5_type *type,
                                hid_t settings, bale_error *error) {
    H5D_fill_time_t when;
    H5D_fill_value_t given;
    BALE_H5_TRY(bale_h5.H5Pget_fill_time(settings, &when), error);
    BALE_H5_TRY(bale_h5.H5Pfill_value_defined(settings, &given), error);
    if (given == H5D_FILL_VALUE_UNDEFINED ||
        (when == H5D_FILL_TIME_NEVER && bale_h5.H5Pget_layout(settings) != H5D_VIRTUAL))
        return BALE_OK;
    BALE_TRY(BALE_NEW(*fill, context, type->dtype->size, error));
    return bale_hdf5_checked(bale_h5.H5Pget_fill_value(settings, type->memory, *fill), error);
}

static bool read_chunking(bale_hdf5_chunked *self, int item_size, hid_t settings) {
    hsize_t lengths[H5S_MAX_RANK];
    unsigned options = 0;
    if (bale_h5.H5Pget_chunk(settings, H5S_MAX_RANK, lengths) != self->shape.ndim ||
        bale_h5.H5Pget_chunk_opts(settings, &options) < 0)
        return false;
    self->plain_edges = options & H5D_CHUNK_DONT_FILTER_PARTIAL_CHUNKS;
    self->size = item_size;
    for (int axis = 0; axis < self->shape.ndim; axis++)
        self->size = bale_size_mul(self->size, self->chunk[axis] = (int64_t)lengths[axis]);
    return self->size > 0 && self->size <= BALE_ZARR_MAX_CHUNK / 8 * 7 &&
           bale_hdf5_read_pipeline(&self->pipeline, settings);
}

static bale_status describe(bool *done, bale_hdf5_part *part, const bale_hdf5_type *type,
                            const bale_hdf5_file *file, hid_t data, hid_t settings,
                            bale_error *error) {
    bale_hdf5_chunked *chunked = &part->chunked;
    const H5D_layout_t layout = bale_h5.H5Pget_layout(settings);
    BALE_TRY(bale_hdf5_object_of(&chunked->object, file, data, error));
    if (layout == H5D_CHUNKED && (*done = read_chunking(chunked, type->dtype->size, settings)))
        return bale_hdf5_read_fill(&chunked->fill, file->dataset.context, type, settings, error);
    if (layout != H5D_CONTIGUOUS)
        return BALE_OK;
    bale_file *input = file->inputs.files[chunked->object.input];
    const haddr_t offset = bale_h5.H5Dget_offset(data);
    const int64_t size =
        bale_size_mul(bale_volume(part->ndim, chunked->shape.length), type->dtype->size);
    *done = size && bale_h5.H5Dget_storage_size(data) == (hsize_t)size && offset <= INT64_MAX &&
            bale_size_add((int64_t)offset, size) <= input->state.size;
    return *done ? bale_flat_new(&part->flat, input, type->dtype, &chunked->shape,
                                 &(bale_flat_options){(int64_t)offset, .swapped = chunked->swapped},
                                 error)
                 : BALE_OK;
}

bale_status bale_hdf5_parts_add(bale_hdf5_parts *self, const bale_hdf5_file *file, hid_t data,
                                hid_t target, hid_t source, bale_error *error) {
    if (self->incomplete)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->items, file->dataset.context, self->count + 1, error));
    bale_hdf5_part *part = &self->items[self->count++];
    bale_ids opened = {0};
    const hid_t space = bale_ids_keep(&opened, bale_h5.H5Dget_space(data)),
                settings = bale_ids_keep(&opened, bale_h5.H5Dget_create_plist(data));
    bale_status status = BALE_OK;
    bool done = false;
    *part = (bale_hdf5_part){0};
    if (is_plain(&part->chunked.swapped, self->type, data) &&
        place(part, self->ndim, space, target, source))
        status = describe(&done, part, self->type, file, data, settings, error);
    self->incomplete = !done;
    return bale_ids_close(&opened, status);
}

void bale_hdf5_parts_free(bale_hdf5_parts *self) {
    for (int64_t i = 0; i < self->count; i++) {
        bale_release(self->items[i].flat);
        bale_free(self->items[i].chunked.fill);
    }
    bale_free(self->items);
}
