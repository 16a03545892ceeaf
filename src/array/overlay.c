#include "array/overlay.h"

#include "base/budget.h"
#include "base/memory.h"
#include "kernel/copy.h"

struct bale_overlay_box {
    atomic_long references;
    bale_overlay_box *older;
    int64_t held;
    bale_box box;
    _Alignas(64) uint8_t data[];
};

typedef struct overlay_reader {
    bale_reader reader;
    const bale_overlay *overlay;
    bale_reader *base;
    const bale_overlay_box **met; /* room for all boxes */
} overlay_reader;

static void release_boxes(bale_overlay_box *box, bale_context *context) {
    while (box && atomic_fetch_sub(&box->references, 1) == 1) {
        bale_overlay_box *older = box->older;
        if (box->held)
            bale_budget_drop(context, box->held);
        bale_free(box);
        box = older;
    }
}

static void destroy(bale_array *array) {
    release_boxes(((bale_overlay *)array)->newest, array->context);
}

static void describe(bale_info *info, bale_array *array) {
    const bale_overlay *self = (bale_overlay *)array;
    bale_describe(info, self->base);
    info->has_fill = false;
    info->stored_bytes += self->items * array->dtype->size;
}

static void traits(bale_traits *out, const bale_array *array) {
    bale_array_traits(out, array->inputs[0]);
    out->constant = NULL;
    out->scratch += (int64_t)sizeof(overlay_reader) +
                    ((const bale_overlay *)array)->box_count * (int64_t)sizeof(void *);
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const bale_array *base = array->inputs[0];
    return base->kind->verify ? base->kind->verify(base, error) : BALE_OK;
}

/* Gives the indices of the region's elements that lie in the box, and returns their number. */
static int64_t intersect(bale_box *part, int ndim, const bale_region *region, const bale_box *box) {
    int64_t items = 1;
    for (int axis = 0; items && axis < ndim; axis++) {
        const int64_t step = region->step[axis], low = box->start[axis] - region->start[axis];
        const int64_t end = bale_ceil_div(bale_max(low + box->count[axis], 0), step);
        part->start[axis] = bale_ceil_div(bale_max(low, 0), step);
        part->count[axis] = bale_max(bale_min(end, region->count[axis]) - part->start[axis], 0);
        items *= part->count[axis];
    }
    return items;
}

static void copy_box(const bale_array *array, const bale_overlay_box *box,
                     const bale_region *region, const bale_span *target) {
    const int ndim = array->shape.ndim, size = array->dtype->size;
    bale_box part;
    intersect(&part, ndim, region, &box->box);
    bale_span to = *target, from = bale_dense_span((void *)box->data, ndim, box->box.count, size);
    to.data += bale_offset(ndim, part.start, to.strides);
    for (int axis = 0; axis < ndim; axis++) {
        from.data += from.strides[axis] * (region->start[axis] - box->box.start[axis] +
                                           part.start[axis] * region->step[axis]);
        from.strides[axis] *= part.count[axis] > 1 ? region->step[axis] : 1;
    }
    bale_copy_span(&to, &from, ndim, part.count, size, false);
}

static bale_reader *base_of(const overlay_reader *self) {
    self->base->small = self->reader.small;
    self->base->thorough = self->reader.thorough;
    return self->base;
}

static bool meets_boxes(const overlay_reader *self, const bale_region *region) {
    bale_box part;
    return intersect(&part, self->overlay->array.shape.ndim, region, &self->overlay->bounds) > 0;
}

/* Goes back to the newest box that hides all beneath it, and then forward again. */
static bale_status read_region(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const overlay_reader *self = (overlay_reader *)reader;
    const bale_array *array = &self->overlay->array;
    const int64_t wanted = bale_volume(array->shape.ndim, region->count);
    int64_t count = 0, items = 0;
    for (const bale_overlay_box *box = meets_boxes(self, region) ? self->overlay->newest : NULL;
         box && items < wanted; box = box->older) {
        bale_box part;
        items = intersect(&part, array->shape.ndim, region, &box->box);
        if (items)
            self->met[count++] = box;
    }
    if (items < wanted)
        BALE_TRY(self->base->read(base_of(self), region, target, error));
    while (count > 0)
        copy_box(array, self->met[--count], region, target);
    return BALE_OK;
}

static bale_status stream_region(bale_reader *reader, const bale_region *region,
                                 bale_stream *stream, bale_error *error) {
    const overlay_reader *self = (overlay_reader *)reader;
    return meets_boxes(self, region) ? BALE_OK
                                     : self->base->stream(base_of(self), region, stream, error);
}

static void expect(bale_reader *reader, const bale_region *region) {
    bale_reader *base = base_of((overlay_reader *)reader);
    base->expect(base, region);
}

static void close_reader(bale_reader *reader) {
    overlay_reader *self = (overlay_reader *)reader;
    if (self->base)
        self->base->close(self->base);
    bale_free(self->met);
    bale_free(self);
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const bale_overlay *overlay = (const bale_overlay *)array;
    overlay_reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (overlay_reader){{read_region, .close = close_reader}, overlay};
    *reader = &self->reader;
    BALE_TRY(BALE_NEW_BYTES(self->met, array->context,
                            overlay->box_count * (int64_t)sizeof *self->met, error));
    BALE_TRY(overlay->base->kind->open(&self->base, overlay->base, kernels, error));
    self->reader.stream = self->base->stream ? stream_region : NULL;
    self->reader.expect = self->base->expect ? expect : NULL;
    return BALE_OK;
}

const bale_kind bale_overlay_kind = {.name = "compressed",
                                     .destroy = destroy,
                                     .describe = describe,
                                     .traits = traits,
                                     .open = open_reader,
                                     .verify = verify};

const void *bale_overlay_newest(const bale_overlay *overlay) { return overlay->newest->data; }

bale_status bale_overlay_new(bale_array **overlay, void **data, bale_array *below,
                             const bale_box *box, int64_t held, bale_overlay_settler *settle,
                             bale_error *error) {
    const int ndim = below->shape.ndim;
    const int64_t items = bale_volume(ndim, box->count);
    bale_overlay_box *added =
        bale_allocate(below->context, (int64_t)sizeof *added + items * below->dtype->size, error);
    bale_overlay *self = added ? bale_array_new(below->context, &bale_overlay_kind, sizeof *self,
                                                below->dtype, &below->shape, error)
                               : NULL;
    if (!self) {
        bale_free(added);
        bale_budget_drop(below->context, held);
        return BALE_ERROR_MEMORY;
    }
    *added = (bale_overlay_box){1, NULL, held, *box};
    self->bounds = *box;
    const bale_overlay *earlier = bale_as_overlay(below);
    if (earlier) {
        added->older = earlier->newest;
        atomic_fetch_add(&added->older->references, 1);
        bale_box_include(&self->bounds, ndim, &earlier->bounds);
    }
    self->base = bale_beneath_overlay(below);
    self->settle = settle;
    self->newest = added;
    self->box_count = 1 + (earlier ? earlier->box_count : 0);
    self->items = items + (earlier ? earlier->items : 0);
    self->array.layout = self->base->layout;
    bale_array_set_inputs(&self->array, &self->base, 1);
    *overlay = &self->array;
    *data = added->data;
    return BALE_OK;
}
