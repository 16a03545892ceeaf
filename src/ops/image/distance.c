/* The exact Euclidean feature transform of Maurer, Qi and Raghavan (2003): a pass for each axis.
 *
 * Before the pass along axis k, each element knows its nearest feature among those that differ from
 * it only on earlier axes. The pass takes those of one line as sites, drops the ones whose Voronoi
 * cells miss the line, and gives each element the nearest of the rest. Ties go to the first.
 *
 * A feature is one integer with a bit field for each axis, the first in the highest bits. It is
 * negative for none. */
#include "ops/image/regions.h"
#include "ops/sort/slices.h"

typedef struct features {
    bale_array array;
    int axis;
    int shift[BALE_MAX_DIMS];
    double sampling[BALE_MAX_DIMS];
} features;

typedef struct site {
    int64_t feature, at;
    double height; /* its squared distance from the line */
} site;

typedef struct transformer {
    bale_slices slices;
    const features *node;
    bale_array *target;
} transformer;

static inline double squared(double x) { return x * x; }

/* `place` has the line's index on each earlier axis. */
static inline double height_of(const features *node, int64_t feature, const int64_t *place) {
    double sum = 0;
    for (int axis = 0; axis < node->axis; axis++) {
        const int64_t index = feature >> node->shift[axis];
        feature -= index << node->shift[axis];
        sum += squared((double)(index - place[axis]) * node->sampling[axis]);
    }
    return sum;
}

/* Whether each point of the line is nearer to `u` or to `w` than to `v`, which is between them. */
static inline bool is_hidden(const site *u, const site *v, const site *w, double spacing) {
    const double a = (double)(v->at - u->at) * spacing, b = (double)(w->at - v->at) * spacing,
                 c = a + b;
    return c * v->height - b * u->height - a * w->height - a * b * c > 0;
}

static inline double distance_to(const site *from, int64_t at, double spacing) {
    return from->height + squared((double)(from->at - at) * spacing);
}

BALE_INLINE void transform_line(const features *node, void *line, int64_t length,
                                const int64_t *place, site *sites, bool wide) {
    const double spacing = node->sampling[node->axis];
    const int shift = node->shift[node->axis];
    int64_t count = 0;
    for (int64_t at = 0; at < length; at++) {
        const int64_t feature = wide ? ((int64_t *)line)[at] : ((int32_t *)line)[at];
        if (feature < 0)
            continue;
        const site next = {feature | at << shift, at, height_of(node, feature, place)};
        while (count > 1 && is_hidden(&sites[count - 2], &sites[count - 1], &next, spacing))
            count--;
        sites[count++] = next;
    }
    for (int64_t at = 0, best = 0; count && at < length; at++) {
        while (best + 1 < count &&
               distance_to(&sites[best + 1], at, spacing) < distance_to(&sites[best], at, spacing))
            best++;
        if (wide)
            ((int64_t *)line)[at] = sites[best].feature;
        else
            ((int32_t *)line)[at] = (int32_t)sites[best].feature;
    }
}

static bale_status visit(bale_blocking *blocking, bale_worker_state *local, const bale_box *box) {
    const transformer *self = (transformer *)blocking;
    const features *node = self->node;
    const int size = node->array.dtype->size;
    const int64_t length = self->slices.length, line_bytes = length * size;
    uint8_t *data = local->scratch, *panel = bale_carve(&data, self->slices.panel * line_bytes);
    site *sites = bale_carve(&data, length * (int64_t)sizeof *sites);
    bale_slice_buffer buffer;
    BALE_TRY(bale_slices_read(&buffer, &self->slices, local, box, data));
    for (int64_t first = 0, count; first < buffer.outer * buffer.inner; first += count) {
        int64_t place[BALE_MAX_DIMS];
        bale_unravel(place, node->axis, first / buffer.inner, box->count);
        for (int axis = 0; axis < node->axis; axis++)
            place[axis] += box->start[axis];
        count = bale_min(self->slices.panel, buffer.inner - first % buffer.inner);
        bale_move_panel(panel, data, &buffer, first, count, size, false);
        for (uint8_t *line = panel; line < panel + count * line_bytes; line += line_bytes)
            size == 8 ? transform_line(node, line, length, place, sites, true)
                      : transform_line(node, line, length, place, sites, false);
        bale_move_panel(panel, data, &buffer, first, count, size, true);
    }
    return self->target->kind->write(self->target, box, data, local->error);
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    *part = *box;
    bale_whole_axes(part, &node->shape, bale_axis_set(((const features *)node)->axis));
}

static bale_status plan_lines(bale_array **result, transformer *self, bale_job *job,
                              bale_array *node, const bale_box *needed) {
    bale_slices *slices = &self->slices;
    const int64_t size = node->dtype->size;
    BALE_TRY(bale_slices_begin(slices, job, node, needed, bale_axis_set(self->node->axis)));
    if (!bale_slices_plan(slices, size, sizeof(site))) { /* the budget may still hold one line */
        memcpy(slices->task, bale_first_slice(slices).count, sizeof slices->task);
        slices->count = slices->panel = 1;
        slices->blocking.scratch_bytes =
            bale_size_mul(slices->length, 2 * size + (int64_t)sizeof(site));
    }
    BALE_TRY(bale_slices_arrange(slices));
    BALE_TRY(bale_plan_result(result, &slices->blocking.pass, node->dtype, &node->shape,
                              &slices->part, slices->task));
    self->target = *result;
    return bale_slices_add(slices, sizeof *self);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    transformer self = {{{{.name = "find the nearest", .weight = 16}, .visit = visit}},
                        .node = (features *)node};
    return bale_blocking_end(&self.slices.blocking, plan_lines(result, &self, job, node, needed));
}

static const bale_kind features_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

static int bits_for(int64_t length) {
    return length > 1 ? 64 - __builtin_clzll((uint64_t)length - 1) : 0;
}

void bale_build_nearest(bale_builder *in, bale_array **indices, bale_array *mask,
                        const double *sampling) {
    const bale_extents *shape = &mask->shape;
    int shift[BALE_MAX_DIMS] = {0}, bits = 0;
    for (int axis = shape->ndim - 1; axis >= 0; bits += bits_for(shape->length[axis--]))
        shift[axis] = bits;
    if (bits > 62)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "an array of shape %s is too large",
                    bale_format_shape(shape).text);
    const bale_dtype *dtype = bits < 32 ? BALE_INT32 : BALE_INT64;
    bale_array *found = bale_build_cast(in, bale_build_cast(in, mask, BALE_BOOL), dtype);
    found = BALE_WITH(in, left_shift, BALE_UNARY(in, negative, found), shift[0]);
    for (int axis = 0; axis < shape->ndim && bale_array_size(mask); axis++) {
        features *self = bale_build_node(in, &features_kind, sizeof *self, dtype, shape, &found, 1);
        if (!self)
            break;
        self->axis = axis;
        memcpy(self->shift, shift, sizeof shift);
        memcpy(self->sampling, sampling, (size_t)shape->ndim * sizeof *sampling);
        found = &self->array;
    }
    for (int axis = 0; axis < shape->ndim; axis++) {
        indices[axis] = BALE_WITH(in, right_shift, found, shift[axis]);
        if (axis)
            indices[axis] =
                BALE_WITH(in, bitwise_and, indices[axis],
                          (int64_t)((UINT64_C(1) << bits_for(shape->length[axis])) - 1));
    }
}

bale_array *bale_build_distances(bale_builder *in, bale_array *const *indices, int ndim,
                                 const double *sampling) {
    bale_array *sum = bale_build_number(in, bale_float(0));
    for (int axis = 0; axis < ndim && bale_build_ok(in); axis++) {
        bale_array *own = bale_build_counter(in, indices[axis]->shape.length[axis], axis, ndim);
        bale_array *step = BALE_BINARY(in, subtract, indices[axis],
                                       bale_build_cast(in, own, indices[axis]->dtype));
        step = BALE_BINARY(in, multiply, bale_build_cast(in, step, BALE_FLOAT64),
                           bale_build_number(in, bale_float(sampling[axis])));
        sum = BALE_BINARY(in, add, sum, BALE_UNARY(in, square, step));
    }
    return BALE_UNARY(in, sqrt, sum);
}
