/* Separable interpolation, as a pipelined operator. A region is made from the one box of the source
 * that holds its taps, an axis at a time. From a quarter of a degree to half of one:
 *
 *     read (1, 721, 1440)    blend rows to (1, 361, 1440)    blend columns to (1, 361, 720)
 *
 * So a block is decoded once for all the results that it has a share in. A region is halved until
 * its box fits a reader's buffers, and skips what lies between distant taps. The box goes through
 * the passes in bands of a few rows, so that what lies between two passes stays in the cache. */
#include "array/layout.h"
#include "array/pieces.h"
#include "base/util.h"
#include "exec/blocking.h"
#include "kernel/copy.h"
#include "ops/window/window.h"
#include "plan/pipelined.h"

/* Elements: of a box that is worth a read of its own; of one that the caches hold; of a chunk. */
enum { SMALL_BOX = 64 * 1024, CACHED_BOX = 128 * 1024, CHUNK = 1024 * 1024 };

enum { MOST_TAPS = 16 * 1024 }; /* along an axis, in one call of the kernel */
enum { TAP_BYTES = sizeof(double) + 2 * sizeof(int32_t), BUFFERS = 3 };
enum { BAND = 16 * 1024 }; /* elements */

typedef struct interpolation {
    bale_array array;
    bale_layout layout;
    const bale_tap *taps[BALE_MAX_DIMS];
    int passes, order[BALE_MAX_DIMS]; /* the axes that have taps */
    int64_t least;                    /* elements in the box of one result, at worst */
    bale_tap all[];
} interpolation;

typedef struct interpolator {
    bale_pipelined pipelined;
    int64_t unit[BALE_MAX_DIMS]; /* of the source */
    int64_t capacity, most_taps; /* the first of each buffer */
} interpolator;

static bale_region source_of(const interpolation *self, const bale_region *region) {
    bale_region source = *region;
    for (const int *axis = self->order; axis < self->order + self->passes; axis++) {
        int64_t first = INT64_MAX, last = 0;
        for (int64_t i = 0; i < region->count[*axis]; i++) {
            const bale_tap tap = self->taps[*axis][region->start[*axis] + i * region->step[*axis]];
            first = bale_min(first, bale_min(tap.low, tap.high));
            last = bale_max(last, bale_max(tap.low, tap.high));
        }
        source.start[*axis] = first;
        source.count[*axis] = last - first + 1;
        source.step[*axis] = 1;
    }
    return source;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    const bale_region region = bale_box_region(node->shape.ndim, box),
                      source = source_of((const interpolation *)node, &region);
    *part = bale_region_bounds(node->shape.ndim, &source);
}

/* The elements of the largest box on the way from a source to its results. */
static int64_t largest_stage(const interpolation *self, const int64_t *from, const int64_t *to) {
    const int ndim = self->array.shape.ndim;
    int64_t extents[BALE_MAX_DIMS], largest = bale_volume(ndim, from);
    memcpy(extents, from, sizeof extents);
    for (int pass = 0; pass < self->passes; pass++) {
        extents[self->order[pass]] = to[self->order[pass]];
        largest = bale_max(largest, bale_volume(ndim, extents));
    }
    return largest;
}

/* The axis along which a region should be halved; or -1. */
static int axis_to_halve(const interpolator *self, const bale_region *region,
                         const bale_region *source) {
    const interpolation *node = (const interpolation *)self->pipelined.node;
    const int64_t items = largest_stage(node, source->count, region->count);
    int best = -1;
    double most = 0;
    for (int axis = 0; axis < node->array.shape.ndim; axis++) {
        const int64_t count = region->count[axis];
        const double units = (double)source->count[axis] / (double)self->unit[axis];
        const bool sparse = items > SMALL_BOX && units > 4 * (double)count;
        if (count > 1 && node->taps[axis] && (sparse || count > self->most_taps))
            return axis;
        if (count > 1 && units > most) {
            best = axis;
            most = units;
        }
    }
    return items > self->capacity ? best : -1;
}

/* The taps of a region along an axis, as they lie in its source. They go into `room`. */
static bale_blend local_taps(void *room, const interpolation *node, int axis,
                             const bale_region *region, const bale_region *source) {
    const int64_t count = region->count[axis];
    double *weight = room;
    int32_t *low = (int32_t *)(weight + count), *high = low + count;
    for (int64_t i = 0; i < count; i++) {
        const bale_tap tap = node->taps[axis][region->start[axis] + i * region->step[axis]];
        low[i] = (int32_t)(tap.low - source->start[axis]);
        high[i] = (int32_t)(tap.high - source->start[axis]);
        weight[i] = tap.weight;
    }
    return (bale_blend){low, high, weight};
}

/* A region, and its source in memory. */
typedef struct blending {
    const interpolator *self;
    bale_blend taps[BALE_MAX_DIMS]; /* by pass */
    const int64_t *from;            /* the extents of the source */
    bale_span source, target;
    uint8_t *spare[2];
} blending;

/* Makes a box of the region, which has all of it along the axes of the later passes. */
static void blend_band(const blending *work, const bale_region *band) {
    const interpolation *node = (const interpolation *)work->self->pipelined.node;
    const int ndim = node->array.shape.ndim, size = node->array.dtype->size;
    const uint8_t *from = work->source.data;
    int64_t extents[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis < ndim; axis++) {
        extents[axis] = node->taps[axis] ? work->from[axis] : band->count[axis];
        from += node->taps[axis] ? 0 : band->start[axis] * work->source.strides[axis];
    }
    bale_span target = work->target;
    target.data += bale_offset(ndim, band->start, target.strides);
    const bool direct = bale_is_aligned(target.data, node->array.dtype) &&
                        bale_is_c_contiguous(ndim, band->count, target.strides, size);
    for (int pass = 0; pass < node->passes; pass++) {
        const int axis = node->order[pass];
        const bale_blend *taps = &work->taps[pass];
        const bale_blend blend = {.low = taps->low + band->start[axis],
                                  .high = taps->high + band->start[axis],
                                  .weight = taps->weight + band->start[axis],
                                  .outer = (size_t)bale_volume(axis, extents),
                                  .length = (size_t)extents[axis],
                                  .count = (size_t)band->count[axis],
                                  .inner =
                                      (size_t)bale_volume(ndim - axis - 1, extents + axis + 1)};
        const bale_dtype *dtype = pass ? node->array.dtype : node->array.inputs[0]->dtype;
        uint8_t *to = direct && pass == node->passes - 1 ? target.data : work->spare[pass % 2];
        work->self->pipelined.job->kernels->windows[dtype->type]->blend[dtype != node->array.dtype](
            to, from, &blend);
        extents[axis] = band->count[axis];
        from = to;
    }
    const bale_span held =
        bale_dense_span(work->spare[(node->passes - 1) % 2], ndim, extents, size);
    if (!direct)
        bale_copy_span(&target, &held, ndim, extents, size, false);
}

/* A band's source must be contiguous, so only the axes before those with taps are cut; and the
 * first of those, if it has the first pass. */
static void choose_band(int64_t *band, const interpolation *node, const int64_t *from,
                        const int64_t *to) {
    const int ndim = node->array.shape.ndim;
    int64_t extents[BALE_MAX_DIMS] = {0};
    int whole = 0;
    while (!node->taps[whole])
        whole++;
    whole += whole == node->order[0] && whole < ndim - 1;
    for (int axis = 0; axis < ndim; axis++)
        extents[axis] = axis < whole ? to[axis] : bale_max(from[axis], to[axis]);
    bale_slab(band, ndim, extents, bale_max(BAND, bale_volume(ndim - whole, extents + whole)));
}

static bale_status interpolate(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_region *source, const bale_span *target,
                               bale_error *error) {
    const interpolator *self = (const interpolator *)reader->pipelined;
    const interpolation *node = (const interpolation *)self->pipelined.node;
    const int ndim = node->array.shape.ndim;
    const int64_t bytes = self->capacity * node->array.dtype->size;
    uint8_t *scratch = reader->scratch;
    blending work = {self, .from = source->count, .target = *target};
    for (int pass = 0; pass < node->passes; pass++)
        work.taps[pass] = local_taps(bale_carve(&scratch, TAP_BYTES * self->most_taps), node,
                                     node->order[pass], region, source);
    work.source = bale_dense_span(bale_carve(&scratch, bytes), ndim, source->count,
                                  node->array.inputs[0]->dtype->size);
    work.spare[0] = bale_carve(&scratch, bytes);
    work.spare[1] = scratch;
    BALE_TRY(bale_pipelined_read(reader, 0, source, &work.source, error));

    int64_t band[BALE_MAX_DIMS];
    choose_band(band, node, source->count, region->count);
    bale_box box = {{0}};
    memcpy(box.count, region->count, sizeof box.count);
    const bale_region all = bale_box_region(ndim, &box);
    bale_pieces bands;
    bale_pieces_first(&bands, ndim, &all, band);
    do {
        const bale_region next = bale_pieces_region(&bands);
        blend_band(&work, &next);
    } while (bale_pieces_next(&bands));
    return BALE_OK;
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const interpolator *self = (const interpolator *)reader->pipelined;
    const bale_region source = source_of((const interpolation *)self->pipelined.node, region);
    const int axis = axis_to_halve(self, region, &source);
    if (axis < 0)
        return interpolate(reader, region, &source, target, error);
    return bale_read_in_halves(read_region, reader, region, target, axis, error);
}

/* Neighbouring regions both decode the blocks at their border, so a unit spans several of those. */
static void choose_unit(int64_t *unit, int64_t *box, const interpolator *self, const bale_box *part,
                        const bale_box *needed) {
    enum { MOST_BLOCKS = 8 };
    const interpolation *node = (const interpolation *)self->pipelined.node;
    for (int64_t blocks = MOST_BLOCKS; blocks > 0; blocks /= 2) {
        for (int axis = 0; axis < node->array.shape.ndim; axis++) {
            const int64_t side = self->unit[axis] * (node->taps[axis] ? blocks : 1);
            const double share = (double)side / (double)part->count[axis];
            box[axis] = bale_min(side, part->count[axis]);
            unit[axis] = !node->taps[axis] ? side
                         : share >= 1      ? node->array.shape.length[axis]
                                           : 1 + (int64_t)(share * (double)needed->count[axis]);
        }
        if (largest_stage(node, box, unit) <= self->capacity)
            return;
    }
    bale_slab(unit, node->array.shape.ndim, unit, self->capacity);
    bale_slab(box, node->array.shape.ndim, box, self->capacity);
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    interpolator *self = (interpolator *)pipelined;
    const interpolation *node = (const interpolation *)pipelined->node;
    const bale_extents *shape = &node->array.shape;
    const bale_box part = pipelined->inputs->program.part;
    const int size = node->array.dtype->size;
    bale_traits traits;
    bale_op_input_traits(&traits, pipelined->inputs, false);
    memcpy(self->unit, traits.unit, sizeof self->unit);
    self->capacity = bale_max(bale_job_room(pipelined->job) / 2 / BUFFERS / size, node->least);
    int64_t box[BALE_MAX_DIMS] = {0}, others[BALE_MAX_DIMS] = {0};
    choose_unit(pipelined->traits.unit, box, self, &part, needed);
    self->capacity = bale_min(self->capacity, largest_stage(node, part.count, needed->count));

    int64_t layer = 1;
    for (int axis = 0; axis < shape->ndim; axis++) {
        others[axis] = node->taps[axis] ? 1 : shape->length[axis];
        layer *= node->taps[axis] ? bale_max(part.count[axis], needed->count[axis]) : 1;
        if (node->taps[axis])
            self->most_taps = bale_max(self->most_taps, needed->count[axis]);
    }
    self->most_taps = bale_min(self->most_taps, bale_min(MOST_TAPS, self->capacity / 8 + 1));
    bale_fit_box(pipelined->piece, shape->ndim, others, self->unit,
                 bale_max(CACHED_BOX / layer, BALE_RUN / (node->taps[shape->ndim - 1] ? layer : 1)),
                 self->capacity);
    for (int axis = 0; axis < shape->ndim; axis++)
        pipelined->piece[axis] = node->taps[axis] ? shape->length[axis] : pipelined->piece[axis];
    pipelined->traits.scratch = BALE_CARVING +
                                node->passes * bale_round_up(TAP_BYTES * self->most_taps, 64) +
                                BUFFERS * self->capacity * size;
    const double reads = (double)pipelined->inputs->program.elements /
                         (double)bale_volume(shape->ndim, needed->count);
    pipelined->traits.weight = (int)bale_clamp((int64_t)reads, 4, BALE_RUN);
    pipelined->cost = (node->passes * BALE_NS_OPERATION + BALE_NS_READ * reads) * size;
    pipelined->read = read_region;
    return bale_op_input_arrange(pipelined->inputs, box);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(interpolator), job, node, needed, arrange);
}

static const bale_kind kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

/* A stored result gets chunks that are made of whole blocks of the source. */
static void lay_out(interpolation *self, const bale_layout *source) {
    const bale_extents *shape = &self->array.shape;
    int64_t unit[BALE_MAX_DIMS] = {0}, chunk[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++)
        unit[axis] = self->taps[axis] ? shape->length[axis] : source->block[axis];
    if (self->taps[0] || bale_volume(shape->ndim, unit) > 2L * CHUNK)
        return;
    bale_fit_box(chunk, shape->ndim, shape->length, unit, CHUNK / 2, INT64_MAX);
    bale_layout_foreign(&self->layout, shape, chunk, chunk);
    self->array.layout = &self->layout;
}

/* Columns cost the most to blend, so they go where there are the fewest rows. */
static void order_passes(interpolation *self, const bale_extents *source) {
    const bale_extents *shape = &self->array.shape;
    const int last = shape->ndim - 1;
    const bool grows = bale_volume(last, shape->length) > bale_volume(last, source->length);
    for (int i = 0; i < shape->ndim; i++) {
        const int axis = grows ? (i + last) % shape->ndim : i;
        if (self->taps[axis])
            self->order[self->passes++] = axis;
    }
}

bale_array *bale_build_interpolated(bale_builder *in, bale_array *array,
                                    const bale_resampling *axes, const bale_dtype *dtype) {
    bale_extents shape = array->shape;
    int64_t total = 0;
    for (int axis = 0; axis < shape.ndim; axis++) {
        shape.length[axis] = axes[axis].taps ? axes[axis].count : shape.length[axis];
        total += axes[axis].taps ? axes[axis].count : 0;
    }
    if (bale_volume(shape.ndim, shape.length) == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    if (total == 0)
        return bale_build_cast(in, array, dtype);
    interpolation *self = bale_build_node(
        in, &kind, sizeof *self + (size_t)total * sizeof(bale_tap), dtype, &shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    self->least = 1;
    bale_tap *next = self->all;
    for (int axis = 0; axis < shape.ndim; axis++) {
        int64_t widest = 1;
        self->taps[axis] = axes[axis].taps ? next : NULL;
        for (int64_t i = 0; axes[axis].taps && i < axes[axis].count; i++, next++) {
            *next = axes[axis].taps[i];
            widest = bale_max(widest, bale_abs(next->high - next->low) + 1);
        }
        self->least *= widest;
    }
    if (self->least > INT32_MAX)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "neighbours lie too far apart; sort the array");
    order_passes(self, &array->shape);
    if (array->layout)
        lay_out(self, array->layout);
    return &self->array;
}
