/* The kind of array that is made of parts. A region is cut into what each part has of it. */
#include "array/boxes.h"
#include "array/chunked.h"
#include "format/netcdf/hdf5/chunks.h"
#include "kernel/copy.h"

typedef struct mosaic {
    bale_boxes boxes; /* for its layout, and `allowance` */
    bale_hdf5_file *file;
    bale_hdf5_parts parts;
    bool sorted; /* both ends of the parts are in order along axis 0 */
    atomic_bool cached;
    uint8_t *fill;
    char name[];
} mosaic;

typedef struct reader {
    bale_reader base;
    mosaic *array;
    const bale_kernels *kernels;
    bale_hdf5_chunk_reader chunks;
} reader;

static int64_t last_of(const bale_region *region, int axis) {
    return region->start[axis] + (region->count[axis] - 1) * region->step[axis];
}

/* The indices that two regions share on an axis, as positions in each of them. */
typedef struct shared {
    int64_t count;
    int64_t first[2], step[2];
} shared;

static shared intersect(const bale_region *a, const bale_region *b, int axis) {
    int64_t divisor = a->step[axis];
    for (int64_t other = b->step[axis], rest; other; divisor = other, other = rest)
        rest = divisor % other;
    shared found = {.step = {b->step[axis] / divisor, a->step[axis] / divisor}};
    const int64_t last = bale_min(last_of(a, axis), last_of(b, axis));
    int64_t i = bale_ceil_div(bale_max(b->start[axis] - a->start[axis], 0), a->step[axis]);
    for (const int64_t end = bale_min(a->count[axis], bale_size_add(i, found.step[0])); i < end;
         i++) {
        const int64_t at = a->start[axis] + i * a->step[axis], within = at - b->start[axis];
        if (at > last || within % b->step[axis])
            continue;
        found.count = 1 + (last - at) / a->step[axis] / found.step[0];
        found.first[0] = i;
        found.first[1] = within / b->step[axis];
        break;
    }
    if (found.count == 1)
        found.step[0] = found.step[1] = 1;
    return found;
}

/* What the part has of the region: as a region of its dataset, and as a span of the target. Gives
 * the number of those elements. */
static int64_t cut(bale_region *source, bale_span *place, const bale_hdf5_part *part, int ndim,
                   const bale_region *region, const bale_span *target) {
    shared found[BALE_MAX_DIMS];
    int64_t count = 1;
    *place = (bale_span){target->data};
    for (int axis = 0; count && axis < ndim; axis++) {
        found[axis] = intersect(region, &part->target, axis);
        place->data += found[axis].first[0] * target->strides[axis];
        count *= found[axis].count;
    }
    *source = part->source;
    for (int own = 0; count && own < part->ndim; own++) {
        if (part->axes[own] < 0)
            continue;
        const shared *along = &found[part->axes[own]];
        source->start[own] += along->first[1] * source->step[own];
        source->count[own] = along->count;
        source->step[own] *= along->step[1];
        place->strides[own] = along->step[0] * target->strides[part->axes[own]];
    }
    return count;
}

static bale_status read_part(reader *self, const bale_hdf5_part *part, const bale_region *region,
                             const bale_span *target, bale_error *error) {
    if (!part->flat)
        return bale_hdf5_read_chunks(&self->chunks, &part->chunked, region, target, error);
    bale_reader *flat = NULL;
    bale_status status = part->flat->kind->open(&flat, part->flat, self->kernels, error);
    if (status == BALE_OK)
        status = flat->read(flat, region, target, error);
    if (flat)
        flat->close(flat);
    return status;
}

/* The first part that does not end before the region. */
static int64_t first_part(const mosaic *self, const bale_region *region) {
    int64_t low = 0;
    for (int64_t high = self->sorted ? self->parts.count : 0; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (last_of(&self->parts.items[middle].target, 0) < region->start[0])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bale_status read_parts(reader *self, const bale_region *region, const bale_span *target,
                              bale_error *error) {
    const mosaic *array = self->array;
    const int ndim = array->parts.ndim;
    const bale_span fill = {array->fill};
    bool covered = false;
    for (int64_t i = first_part(array, region); i < array->parts.count; i++) {
        const bale_hdf5_part *part = &array->parts.items[i];
        if (array->sorted && part->target.start[0] > last_of(region, 0))
            break;
        bale_region source;
        bale_span place;
        const int64_t count = cut(&source, &place, part, ndim, region, target);
        if (!count)
            continue;
        if (!covered && count < bale_volume(ndim, region->count))
            bale_copy_span(target, &fill, ndim, region->count, self->chunks.dtype->size, false);
        covered = true;
        BALE_TRY(read_part(self, part, &source, &place, error));
    }
    if (!covered)
        bale_copy_span(target, &fill, ndim, region->count, self->chunks.dtype->size, false);
    return BALE_OK;
}

static bale_status read_region(bale_reader *base, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    reader *self = (reader *)base;
    mosaic *array = self->array;
    self->chunks.owner = base->small ? array : NULL;
    const bale_status status = read_parts(self, region, target, error);
    if (self->chunks.cache_puts)
        atomic_store(&array->cached, true);
    return BALE_EXPLAIN(status, error, "read %s::%s", array->file->handle.file->path, array->name);
}

static void close_reader(bale_reader *base) {
    bale_hdf5_chunk_reader_free(&((reader *)base)->chunks);
    bale_free(base);
}

static bale_status open_reader(bale_reader **out, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    mosaic *whole = (mosaic *)array;
    reader *self;
    BALE_TRY(bale_require_budget(array->context, whole->boxes.allowance,
                                 whole->file->handle.file->path, error));
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self =
        (reader){{.read = read_region, .close = close_reader},
                 whole,
                 kernels,
                 {whole->file, array->dtype, whole->fill, .decoder.tools.context = array->context}};
    *out = &self->base;
    return BALE_OK;
}

static void traits(bale_traits *traits, const bale_array *array) {
    const mosaic *self = (const mosaic *)array;
    bale_boxes_traits(traits, array);
    traits->remote = self->file->handle.file->remote;
    traits->scratch = self->boxes.allowance;
}

static void destroy(bale_array *array) {
    mosaic *self = (mosaic *)array;
    if (self->cached)
        bale_cache_evict(array->context, self);
    bale_hdf5_parts_free(&self->parts);
}

/* One reader keeps its buffers for chunks while it opens a contiguous part. */
static void survey(mosaic *self) {
    int64_t for_chunks = 0, for_flat = 0;
    self->sorted = self->parts.ndim > 0;
    for (int64_t i = 0; i < self->parts.count; i++) {
        const bale_hdf5_part *part = &self->parts.items[i];
        bale_traits flat = {0};
        if (part->flat)
            bale_array_traits(&flat, part->flat);
        else
            for_chunks = bale_max(for_chunks, bale_hdf5_chunk_scratch(&part->chunked));
        for_flat = bale_max(for_flat, flat.scratch);
        if (self->sorted && i > 0)
            self->sorted = part[-1].target.start[0] <= part->target.start[0] &&
                           last_of(&part[-1].target, 0) <= last_of(&part->target, 0);
    }
    self->boxes.allowance = for_chunks + for_flat;
}

static bool is_whole(const bale_hdf5_part *part, const bale_extents *shape) {
    return part->flat && bale_shape_equal(&part->flat->shape, shape) &&
           bale_volume(shape->ndim, part->target.count) == bale_array_size(part->flat);
}

bale_status bale_hdf5_mosaic_new(bale_variable_facts *facts, bale_hdf5_parts *parts,
                                 bale_hdf5_file *file, const char *name, const uint8_t *fill,
                                 bale_error *error) {
    static const bale_kind kind = {
        .name = "hdf5", .destroy = destroy, .traits = traits, .open = open_reader};
    if (parts->count == 1 && is_whole(parts->items, &facts->shape)) {
        facts->elements = bale_retain(parts->items->flat);
        return BALE_OK;
    }
    const size_t length = strlen(name) + 1, size = (size_t)facts->dtype->size;
    mosaic *self = bale_array_new(file->dataset.context, &kind, sizeof *self + length + size,
                                  facts->dtype, &facts->shape, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->file = file;
    self->parts = *parts;
    *parts = (bale_hdf5_parts){0};
    memcpy(self->name, name, length);
    self->fill = memcpy(self->name + length, fill, size);
    survey(self);
    bale_boxes_lay_out(&self->boxes, facts->chunks.ndim ? facts->chunks.length : NULL);
    facts->elements = &self->boxes.array;
    return BALE_OK;
}
