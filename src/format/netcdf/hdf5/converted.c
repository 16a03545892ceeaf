#include "format/netcdf/hdf5/converted.h"

#include "array/boxes.h"
#include "array/chunked.h"
#include "kernel/copy.h"

typedef struct converted {
    bale_boxes boxes;
    bale_hdf5_source source;
    const uint8_t *fill;
    char name[];
} converted;

/* HDF5 reads the elements of an array type whole, and the box may want only a part of each. */
static bale_status read_items(const converted *self, void *buffer, const bale_box *box,
                              bale_error *error) {
    const bale_array *array = &self->boxes.array;
    const int ndim = array->shape.ndim, size = array->dtype->size;
    bale_box whole = *box;
    int64_t skipped[BALE_MAX_DIMS] = {0};
    for (int axis = self->source.shape.ndim; axis < ndim; axis++) {
        whole.count[axis] = array->shape.length[axis];
        skipped[axis] = box->start[axis];
    }
    const int64_t count = bale_volume(ndim, whole.count);
    uint8_t *elements = buffer;
    if (count > bale_volume(ndim, box->count))
        BALE_TRY(BALE_NEW_BYTES(elements, array->context, count * size, error));
    if (self->fill)
        bale_copy_line(elements, size, self->fill, 0, count, size);
    const bale_status status = bale_hdf5_read(elements, &self->source, &whole, error);
    if (elements == buffer)
        return status;
    const bale_span to = bale_dense_span(buffer, ndim, box->count, size);
    bale_span from = bale_dense_span(elements, ndim, whole.count, size);
    from.data += bale_offset(ndim, skipped, from.strides);
    if (status == BALE_OK)
        bale_copy_span(&to, &from, ndim, box->count, size, false);
    bale_free(elements);
    return status;
}

static bale_status read_box(const bale_boxes *boxes, void *buffer, const bale_box *box,
                            bale_error *error) {
    const converted *self = (const converted *)boxes;
    const char *path = self->source.file->handle.file->path;
    BALE_TRY(bale_require_budget(boxes->array.context, boxes->allowance, path, error));
    const bale_status status = read_items(self, buffer, box, error);
    return BALE_EXPLAIN(status, error, "read %s::%s", path, self->name);
}

/* A chunk as it is stored, as it is decoded, and as it is before its shuffle is undone; HDF5's
 * cache and its buffer for conversions; and what a box takes before it is cut or settled. */
static int64_t allowance_of(const bale_variable_facts *facts, const bale_hdf5_source *source) {
    const int64_t box = bale_max(
        bale_size_mul(bale_volume(facts->chunks.ndim, facts->chunks.length), facts->dtype->size),
        BALE_MIB);
    return bale_size_add(
        bale_size_add(bale_size_mul(source->chunk_sizes.most, 3), BALE_MIB),
        bale_size_add(source->type.items.ndim ? box : 0, bale_hdf5_string_room(source, box)));
}

bale_status bale_hdf5_converted_new(bale_variable_facts *facts, const bale_hdf5_source *source,
                                    const uint8_t *fill, bale_error *error) {
    static const bale_kind kind = {
        .name = "hdf5", .traits = bale_boxes_traits, .open = bale_boxes_open};
    const size_t length = strlen(source->name) + 1, size = (size_t)facts->dtype->size;
    converted *self =
        bale_array_new(source->file->dataset.context, &kind, sizeof *self + length + size,
                       facts->dtype, &facts->shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->source = *source;
    self->source.name = memcpy(self->name, source->name, length);
    self->fill = fill ? memcpy(self->name + length, fill, size) : NULL;
    bale_boxes_lay_out(&self->boxes, facts->chunks.ndim ? facts->chunks.length : NULL);
    self->boxes.read = read_box;
    self->boxes.allowance = allowance_of(facts, source);
    facts->elements = &self->boxes.array;
    return BALE_OK;
}
