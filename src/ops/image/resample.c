/* A region of the result is made from a window: a box of the input around the region's image. One
 * whose window does not fit the scratch is halved. A window may pass the end of an axis and go on
 * at its start, for the modes that wrap.
 *
 * Coordinates and sums are rounded in SciPy's order, since a last bit can decide which element is
 * the nearest, or how an integer is rounded. */
#include "ops/image/resample.h"

#include "exec/blocking.h"
#include "graph/convert.h"
#include "kernel/copy.h"
#include "plan/pipelined.h"

#include <math.h>

enum {
    STRETCH = 2 * BALE_STRIP, /* of a row, in elements */
    MARGIN = 3,               /* that covers the taps, and what folding shifts at an edge */
    LARGEST_UNIT = 512 * 1024,
    LARGEST_WINDOW = 4 << 20 /* bytes */
};

/* An offset in the window that stays negative, whatever those of the other axes add. */
#define OUTSIDE (-(INT64_C(1) << 56))

/* Beyond this, doubles could not tell elements apart. */
#define FARTHEST 1e14

typedef struct resampling {
    bale_array array;
    bale_affine map;
} resampling;

typedef struct resampler {
    bale_pipelined pipelined;
    int64_t capacity; /* of a window */
} resampler;

/* Along one axis of the input, the one or two elements that each of a stretch is made of. */
typedef struct taps {
    int64_t offset[2][STRETCH];
    double weight[2][STRETCH];
} taps;

static inline int64_t floor_of(double x) { return (int64_t)x - (x < (double)(int64_t)x); }

static bool wraps(bale_extension mode) { return mode >= BALE_EXTEND_WRAP; }

/* Brings a coordinate outside an axis to within one element of it. */
static double fold(double x, int64_t length, bale_extension mode) {
    const double n = (double)length;
    if (mode < BALE_EXTEND_MIRROR || (x >= 0 && x <= n - 1))
        return x;
    if (length == 1)
        return 0;
    if (wraps(mode)) {
        const double gap = mode == BALE_EXTEND_GRID_WRAP, period = n - 1 + gap;
        return x < 0 ? x + period * (trunc((-gap - x) / period) + 1) : fmod(x, period);
    }
    const double gap = mode == BALE_EXTEND_REFLECT, period = 2 * (n - 1 + gap);
    if (x > 0) {
        x = fmod(x, period);
        return x < n ? x : period - x - gap;
    }
    x = x < -period ? fmod(x, period) : x;
    if (mode == BALE_EXTEND_REFLECT) /* the bound keeps the result above -1 */
        return x < -n ? x + period : fmax(-x, 1e-15) - 1;
    return x <= 1 - n ? x + period : -x;
}

/* The element that stands for one outside the axis; -1 for the constant. */
static int64_t stand_in(int64_t index, int64_t length, bale_extension mode) {
    if (mode == BALE_EXTEND_GRID_CONSTANT)
        return -1;
    if (mode == BALE_EXTEND_NEAREST)
        return bale_clamp(index, 0, length - 1);
    const bool mirrors = mode == BALE_EXTEND_CONSTANT || mode == BALE_EXTEND_WRAP;
    return (int64_t)fold((double)index, length, mirrors ? BALE_EXTEND_MIRROR : mode);
}

/* The terms of the first `ndim` axes of the result. */
static double coordinate(const bale_affine *map, int axis, int ndim, const int64_t *index) {
    double x = map->offset[axis];
    for (int own = 0; own < ndim; own++)
        x += ((double)index[own] + map->before[own]) * map->matrix[axis][own];
    return x;
}

static void span_of(double span[2], const bale_affine *map, int axis, int ndim,
                    const bale_box *box) {
    for (int high = 0; high < 2; high++) {
        int64_t corner[BALE_MAX_DIMS];
        for (int own = 0; own < ndim; own++)
            corner[own] =
                box->start[own] + ((map->matrix[axis][own] > 0) == high ? box->count[own] - 1 : 0);
        span[high] = coordinate(map, axis, ndim, corner);
    }
}

/* Folding moves no two points further apart, so the image of a span lies around that of its middle.
 * Gives the axes on which the window has had to wrap, or might have. */
static bale_axes find_window(bale_box *window, const resampling *node, const bale_box *box) {
    const bale_affine *map = &node->map;
    const bale_extents *shape = &node->array.inputs[0]->shape;
    bale_axes wrapped = 0;
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t length = shape->length[axis];
        double span[2];
        span_of(span, map, axis, node->array.shape.ndim, box);
        const bool linear = bale_has_axis(map->linear, axis);
        int64_t first = floor_of(span[0] + (linear ? 0 : 0.5)),
                last = floor_of(span[1] + (linear ? 0 : 0.5)) + linear;
        if (span[0] < 0 || span[1] > (double)(length - 1) || last >= length) {
            const double half = (span[1] - span[0]) / 2,
                         middle = fold(span[0] + half, length, map->mode);
            first = floor_of(middle - half) - MARGIN;
            last = floor_of(middle + half) + MARGIN;
            wrapped |= wraps(map->mode) ? bale_axis_set(axis) : 0;
        }
        const bool cyclic = bale_has_axis(wrapped, axis);
        window->start[axis] =
            cyclic ? (first % length + length) % length : bale_clamp(first, 0, length - 1);
        window->count[axis] = cyclic ? bale_min(last - first + 1, length)
                                     : bale_clamp(last, 0, length - 1) - window->start[axis] + 1;
    }
    return wrapped;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    bale_whole_axes(part, &node->inputs[0]->shape,
                    find_window(part, (const resampling *)node, box));
}

/* The usual extents of the window of a box, and its volume with `more` on each axis. */
static double estimate(int64_t *extents, const resampling *node, const int64_t *count,
                       const int64_t *more) {
    const bale_extents *shape = &node->array.inputs[0]->shape;
    double volume = 1;
    for (int axis = 0; axis < shape->ndim; axis++) {
        double width = 1 + bale_has_axis(node->map.linear, axis);
        for (int own = 0; own < node->array.shape.ndim; own++)
            width += fabs(node->map.matrix[axis][own]) * (double)(count[own] - 1);
        extents[axis] = (int64_t)fmin(ceil(width), (double)shape->length[axis]);
        volume *= width + (double)(more[axis] - 1);
    }
    return volume;
}

/* The axis whose halves take the least of the input together, given the `unit` of that. Rows stay
 * long while there is a choice. */
static int axis_to_halve(const resampling *node, const int64_t *count, const int64_t *step,
                         const int64_t *unit) {
    const int ndim = node->array.shape.ndim;
    int best = 0;
    double least = INFINITY;
    for (int axis = 0; axis < ndim; axis++) {
        if (count[axis] == 1)
            continue;
        const int64_t half = (count[axis] + 1) / 2;
        int64_t spans[BALE_MAX_DIMS], extents[BALE_MAX_DIMS];
        for (int own = 0; own < ndim; own++)
            spans[own] = ((own == axis ? half : count[own]) - 1) * step[own] + 1;
        const double cost = estimate(extents, node, spans, unit) / (double)half *
                            (double)count[axis] * (axis == ndim - 1 && half < STRETCH ? 1.25 : 1);
        best = cost < least ? axis : best;
        least = fmin(cost, least);
    }
    return best;
}

/* A box for each side of the seams. */
static bale_status read_window(bale_pipelined_reader *reader, const bale_box *window, void *data,
                               bale_error *error) {
    const bale_array *input = reader->pipelined->node->inputs[0];
    const bale_extents *shape = &input->shape;
    int64_t sides[BALE_MAX_DIMS], side[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < shape->ndim; axis++)
        sides[axis] = 1 + (window->start[axis] + window->count[axis] > shape->length[axis]);
    do {
        bale_region region = bale_box_region(shape->ndim, window);
        bale_span to = bale_dense_span(data, shape->ndim, window->count, input->dtype->size);
        for (int axis = 0; axis < shape->ndim; axis++) {
            const int64_t before =
                bale_min(window->count[axis], shape->length[axis] - window->start[axis]);
            region.start[axis] = side[axis] ? 0 : window->start[axis];
            region.count[axis] = side[axis] ? window->count[axis] - before : before;
            to.data += side[axis] * before * to.strides[axis];
        }
        BALE_TRY(bale_pipelined_read(reader, 0, &region, &to, error));
    } while (bale_next_index(shape->ndim, side, bale_origin, sides));
    return BALE_OK;
}

/* What a stretch of the result is made from. */
typedef struct sampler {
    const resampling *node;
    int ndim; /* of the input */
    bale_box window;
    int64_t strides[BALE_MAX_DIMS];
    const uint8_t *data;
    bale_loop *widen, *narrow; /* from the input's dtype to float64, and on to the result's */
    taps *taps;
    bale_axes varying; /* along a row; the others have the taps of one element */
} sampler;

/* For `count` elements from `index` on, `step` apart along the last axis. */
static void find_taps(const sampler *self, int axis, const int64_t *index, int64_t count,
                      int64_t step) {
    const bale_affine *map = &self->node->map;
    const int last = self->node->array.shape.ndim - 1, linear = bale_has_axis(map->linear, axis);
    const int64_t length = self->node->array.inputs[0]->shape.length[axis];
    const double base = coordinate(map, axis, last, index);
    taps *out = &self->taps[axis];
    for (int64_t i = 0; i < count; i++) {
        double x =
            base + ((double)(index[last] + i * step) + map->before[last]) * map->matrix[axis][last];
        const bool outside = x < 0 || x > (double)(length - 1);
        x = outside ? fold(x, length, map->mode) : x;
        const int64_t first = floor_of(linear ? x : x + 0.5);
        out->weight[0][i] = 1 - (x - (double)first);
        out->weight[1][i] = 1 - out->weight[0][i];
        for (int tap = 0; tap <= linear; tap++) {
            int64_t at = first + tap;
            if (outside && map->mode == BALE_EXTEND_CONSTANT)
                at = -1;
            else if (at < 0 || at >= length)
                at = stand_in(at, length, map->mode);
            const int64_t own = at - self->window.start[axis];
            out->offset[tap][i] =
                at < 0 ? OUTSIDE : (own < 0 ? own + length : own) * self->strides[axis];
        }
    }
}

BALE_INLINE void gather_as(uint8_t *items, const uint8_t *data, const int64_t *offsets,
                           int64_t count, int64_t size) {
    for (int64_t i = 0; i < count; i++)
        memcpy(items + i * size, data + bale_max(offsets[i], 0) * size, (size_t)size);
}

static void gather(double *values, const sampler *self, const int64_t *offsets, int64_t count) {
    _Alignas(64) uint8_t items[STRETCH * sizeof(double)];
    const int size = self->node->array.inputs[0]->dtype->size;
    size == 1   ? gather_as(items, self->data, offsets, count, 1)
    : size == 2 ? gather_as(items, self->data, offsets, count, 2)
    : size == 4 ? gather_as(items, self->data, offsets, count, 4)
                : gather_as(items, self->data, offsets, count, 8);
    memset(items + count * size, 0, (size_t)((STRETCH - count) * size));
    self->widen(values, &(bale_input){items, BALE_STRIP}, (size_t)count);
    const bale_affine *map = &self->node->map;
    for (int64_t i = 0; map->mode == BALE_EXTEND_GRID_CONSTANT && i < count; i++)
        values[i] = offsets[i] < 0 ? map->constant : values[i];
}

/* Integers are clipped, and their halves go away from zero. Bools are cut towards it. */
static void store(uint8_t *to, int64_t stride, const sampler *self, double *values, int64_t count) {
    const bale_dtype *dtype = self->node->array.dtype;
    if (dtype == BALE_BOOL) {
        for (int64_t i = 0; i < count; i++)
            values[i] = fabs(values[i]) >= 1;
    } else if (bale_is_integer(dtype)) {
        const double limit =
                         2 * (double)(UINT64_C(1) << (8 * dtype->size - 1 - (dtype->kind == 'i'))),
                     low = dtype->kind == 'i' ? -limit : 0, high = limit * (1 - 0x1p-53);
        for (int64_t i = 0; i < count; i++) {
            const double x = values[i] + copysign(0.5, values[i]);
            values[i] = x < low ? low : x > high ? high : x;
        }
    }
    _Alignas(64) uint8_t items[STRETCH * sizeof(double)];
    self->narrow(items, &(bale_input){values, BALE_STRIP}, (size_t)count);
    bale_copy_span(&(bale_span){to, {stride}}, &(bale_span){items, {dtype->size}}, 1, &count,
                   dtype->size, false);
}

/* Adds the term of each corner of the cell that an element lies in. */
static void interpolate(double *restrict sums, const sampler *self, int64_t count) {
    const bale_affine *map = &self->node->map;
    int64_t corner[BALE_MAX_DIMS] = {0}, sides[BALE_MAX_DIMS], offsets[STRETCH];
    _Alignas(64) double terms[STRETCH];
    for (int axis = 0; axis < self->ndim; axis++)
        sides[axis] = 1 + bale_has_axis(map->linear, axis);
    memset(sums, 0, STRETCH * sizeof *sums);
    do {
        int64_t base = 0;
        memset(offsets, 0, sizeof offsets);
        for (int axis = 0; axis < self->ndim; axis++) {
            const int64_t *own = self->taps[axis].offset[corner[axis]];
            if (!bale_has_axis(self->varying, axis))
                base += *own;
            else
                for (int64_t i = 0; i < count; i++)
                    offsets[i] += own[i];
        }
        for (int64_t i = 0; i < count; i++)
            offsets[i] += base;
        gather(terms, self, offsets, count);
        for (int axis = 0; axis < self->ndim; axis++) {
            const double *weights = self->taps[axis].weight[corner[axis]], weight = *weights;
            if (bale_has_axis(map->linear & self->varying, axis))
                for (int64_t i = 0; i < count; i++)
                    terms[i] *= weights[i];
            else if (bale_has_axis(map->linear, axis))
                for (int64_t i = 0; i < count; i++)
                    terms[i] *= weight;
        }
        for (int64_t i = 0; i < count; i++)
            sums[i] += terms[i];
    } while (bale_next_index(self->ndim, corner, bale_origin, sides));
    for (int64_t i = 0; map->mode == BALE_EXTEND_CONSTANT && i < count; i++)
        sums[i] = offsets[i] < 0 ? map->constant : sums[i];
}

/* Goes down the rows a stretch at a time, so the taps that all rows share are found once. */
static void sample(sampler *self, const bale_region *region, const bale_span *target) {
    const bale_affine *map = &self->node->map;
    const int last = self->node->array.shape.ndim - 1;
    bale_axes moving = 0; /* from row to row */
    for (int axis = 0; axis < self->ndim; axis++)
        for (int own = 0; own <= last; own++)
            if (map->matrix[axis][own] != 0)
                *(own == last ? &self->varying : &moving) |= bale_axis_set(axis);
    int64_t at[BALE_MAX_DIMS] = {0}, index[BALE_MAX_DIMS];
    for (; at[last] < region->count[last]; at[last] += STRETCH) {
        const int64_t count = bale_min(STRETCH, region->count[last] - at[last]);
        bale_axes stale = ~0U;
        do {
            for (int own = 0; own <= last; own++)
                index[own] = region->start[own] + at[own] * region->step[own];
            for (int axis = 0; axis < self->ndim; axis++)
                if (bale_has_axis(stale, axis))
                    find_taps(self, axis, index, bale_has_axis(self->varying, axis) ? count : 1,
                              region->step[last]);
            stale = moving;
            _Alignas(64) double sums[STRETCH];
            interpolate(sums, self, count);
            store(target->data + bale_offset(last + 1, at, target->strides), target->strides[last],
                  self, sums, count);
        } while (bale_next_index(last, at, bale_origin, region->count));
    }
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error);

static bale_status read_halves(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    bale_traits traits;
    bale_op_input_traits(&traits, reader->pipelined->inputs, true);
    const int axis = axis_to_halve((resampling *)reader->pipelined->node, region->count,
                                   region->step, traits.unit);
    return bale_read_in_halves(read_region, reader, region, target, axis, error);
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const resampler *plan = (const resampler *)reader->pipelined;
    const bale_array *node = plan->pipelined.node;
    const bale_box *part = &plan->pipelined.inputs->program.part,
                   bounds = bale_region_bounds(node->shape.ndim, region);
    sampler self = {(const resampling *)node, node->inputs[0]->shape.ndim};
    bale_box *window = &self.window;
    const bale_axes wrapped = find_window(window, self.node, &bounds);
    for (int axis = 0; axis < self.ndim;
         axis++) { /* margins may pass those of all that is needed */
        const int64_t end = bale_min(window->start[axis] + window->count[axis],
                                     part->start[axis] + part->count[axis]);
        if (!bale_has_axis(wrapped, axis)) {
            window->start[axis] = bale_max(window->start[axis], part->start[axis]);
            window->count[axis] = end - window->start[axis];
        }
    }
    if (bale_volume(self.ndim, window->count) > plan->capacity)
        return read_halves(reader, region, target, error);
    uint8_t *scratch = reader->scratch;
    self.taps = bale_carve(&scratch, self.ndim * (int64_t)sizeof *self.taps);
    self.data = scratch;
    const bale_kernels *kernels = plan->pipelined.job->kernels;
    self.widen = kernels->cast[node->inputs[0]->dtype->type][BALE_TYPE_float64];
    self.narrow = kernels->cast[BALE_TYPE_float64][node->dtype->type];
    bale_c_strides(self.strides, self.ndim, window->count, 1);
    BALE_TRY(read_window(reader, window, scratch, error));
    sample(&self, region, target);
    return BALE_OK;
}

static bale_status plan_resampler(bale_pipelined *pipelined, const bale_box *needed) {
    resampler *self = (resampler *)pipelined;
    const resampling *node = (resampling *)pipelined->node;
    bale_op_input *input = pipelined->inputs;
    const int ndim = node->array.shape.ndim, input_ndim = input->program.shape.ndim;
    const int64_t *part = input->program.part.count;
    const int size = input->program.dtype->size;
    int64_t least = 1, extents[BALE_MAX_DIMS], *unit = pipelined->traits.unit;
    for (int axis = 0; axis < input_ndim; axis++)
        least = bale_size_mul(least, bale_min(part[axis], 2 * MARGIN + 1));
    self->capacity = bale_clamp(bale_min(bale_job_room(pipelined->job) / 4, LARGEST_WINDOW) / size,
                                least, bale_volume(input_ndim, part));
    bale_traits traits;
    bale_op_input_traits(&traits, input, true);
    const bale_region all = bale_box_region(ndim, needed);
    memcpy(unit, needed->count, sizeof needed->count);
    for (;;) {
        estimate(extents, node, unit, traits.unit);
        const int64_t items = bale_volume(ndim, unit);
        if (items == 1 || (items <= bale_min(LARGEST_UNIT, bale_job_room(pipelined->job) / 32) &&
                           bale_volume(input_ndim, extents) <= self->capacity))
            break;
        const int axis = axis_to_halve(node, unit, all.step, traits.unit);
        unit[axis] = (unit[axis] + 1) / 2;
    }
    pipelined->read = read_region;
    pipelined->cost = 1 + ldexp(1.5, __builtin_popcount(node->map.linear));
    pipelined->traits.weight = (int)fmin(4 * pipelined->cost, BALE_FOREIGN_WEIGHT);
    pipelined->traits.scratch = bale_size_add(bale_size_mul(self->capacity, size),
                                              input_ndim * (int64_t)sizeof(taps) + BALE_CARVING);
    bale_access access = bale_op_input_in_boxes(input, extents);
    const double windows =
                     (double)bale_volume(ndim, needed->count) / (double)bale_volume(ndim, unit),
                 times = windows * (double)bale_volume(input_ndim, extents) / access.items;
    access.made *= times;
    access.wanted *= times;
    return bale_op_input_declare(input, &access, "resampling would compute it", extents);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(resampler), job, node, needed, plan_resampler);
}

static const bale_kind resampling_kind = {"lazy",
                                          .operation = &(const bale_operation){needs, plan}};

/* The axes of the input on which every coordinate is an integer. */
static bale_axes whole_axes(const bale_affine *map, int input_ndim, int ndim) {
    bale_axes axes = 0;
    for (int axis = 0; axis < input_ndim; axis++) {
        bool whole = fmod(coordinate(map, axis, ndim, bale_origin), 1) == 0;
        for (int own = 0; own < ndim; own++)
            whole &= map->matrix[axis][own] == 0 ||
                     (fmod(map->matrix[axis][own], 1) == 0 && fmod(map->before[own], 0.5) == 0);
        axes |= whole ? bale_axis_set(axis) : 0;
    }
    return axes;
}

bale_array *bale_build_resampled(bale_builder *in, bale_array *array, const bale_affine *map,
                                 const bale_extents *shape, const bale_dtype *dtype) {
    const bale_box all = bale_whole_box(shape);
    if (!bale_volume(shape->ndim, shape->length))
        return bale_build_full(in, dtype, shape, bale_int(0));
    if (!bale_array_size(array))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the input is empty");
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        double span[2];
        span_of(span, map, axis, shape->ndim, &all);
        if (!(span[0] > -FARTHEST && span[1] < FARTHEST))
            return BALE_REFUSE(in, BALE_ERROR_VALUE,
                               "the coordinates on axis %d of the input would run from %g to %g",
                               axis, span[0], span[1]);
    }
    array = bale_build_working(in, array);
    const bool direct = bale_is_real(dtype) && bale_working_dtype(dtype) == dtype;
    resampling *self = bale_build_node(in, &resampling_kind, sizeof *self,
                                       direct ? dtype : BALE_FLOAT64, shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    self->map = *map;
    /* A weight of zero changes nothing, unless it meets a NaN or an infinity. */
    if (bale_is_whole(array->dtype) && isfinite(map->constant))
        self->map.linear &= ~whole_axes(map, array->shape.ndim, shape->ndim);
    return bale_build_cast(in, &self->array, dtype);
}
