/* A chain of filters as one pipelined operator. It reads a box with the halos of all of them, and
 * runs them in turn on that (canvas.h), so nothing between them is stored or read again.
 *
 * The boundary is made once, as the box is read. That is right for filters along different axes,
 * since padding one axis commutes with filtering another; and for constant boundaries, which are
 * set again before each filter. Any other filter starts a new operator, and so does one that would
 * make the halo too large. */
#include "ops/image/filter.h"

#include "array/layout.h"
#include "base/number.h"
#include "exec/blocking.h"
#include "kernel/copy.h"
#include "kernel/filters.h"
#include "ops/barrier.h"
#include "ops/blocks/halo.h"
#include "ops/image/canvas.h"
#include "plan/pipelined.h"
#include "plan/planner.h"

#include <math.h>

enum {
    HALOS_PER_UNIT = 4,     /* which bounds the work that is done twice */
    USUAL_CANVAS = 4 << 20, /* bytes; a unit that would then be short gets up to LARGEST_CANVAS */
    LARGEST_CANVAS = 16 << 20,
    SHORTEST_ROW = 128, /* these are elements. Shorter rows waste vectors. */
    SMALLEST_UNIT = 64 * 1024,
    CACHED_BOX = 256 * 1024,
    LARGEST_JOINT = 1 << 20 /* in a box of three halos, for filters that share one */
};

enum { UNCUT = -1 }; /* in place of a margin */

/* The taps follow the filters. */
typedef struct chain {
    bale_array array;
    bale_halo halo[BALE_MAX_DIMS];
    int64_t count;
    bale_window_filter filters[];
} chain;

typedef struct filterer {
    bale_pipelined pipelined;
    bale_filter_demand demand; /* of the filter that takes most; the cost is that of all */
    int64_t widest;            /* of the elements, in bytes */
    int64_t capacity;          /* of the canvas, in elements */
    int64_t margin[BALE_MAX_DIMS];
} filterer;

static int64_t reach(const bale_halo *halo) { return halo->before + halo->after; }

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    *part = bale_halo_sources(box, ((const chain *)node)->halo, &node->shape);
}

static int64_t with_halo(const chain *node, const int64_t *box) {
    return bale_halo_extents((int64_t[BALE_MAX_DIMS]){0}, node->array.shape.ndim, box, node->halo);
}

/* The axis along which halving a box wastes least; -1 if none can be cut. */
static int best_cut(int ndim, const int64_t *box, const int64_t *margin) {
    int best = -1;
    double most = 0;
    for (int axis = 0; axis < ndim; axis++) {
        const double ratio = (double)box[axis] / ((double)margin[axis] + 0.01);
        if (box[axis] > 1 && margin[axis] != UNCUT && ratio > most) {
            best = axis;
            most = ratio;
        }
    }
    return best;
}

static int64_t buffer_bytes(const filterer *self) {
    return bale_size_mul(bale_size_add(self->capacity, BALE_FILTER_STRIP), self->widest);
}

static bale_status filter_box(bale_pipelined_reader *reader, const bale_region *region,
                              const bale_box *box, const bale_span *target, bale_error *error) {
    const filterer *self = (const filterer *)reader->pipelined;
    const chain *node = (const chain *)self->pipelined.node;
    const int ndim = node->array.shape.ndim, size = node->array.dtype->size;
    bale_canvas canvas = {self->pipelined.job->kernels, self->pipelined.job,
                          &node->array.shape,           node->array.inputs[0]->dtype,
                          .scratch = reader->scratch,   .error = error};
    canvas.data = bale_carve(&canvas.scratch, buffer_bytes(self));
    canvas.spare = bale_carve(&canvas.scratch, buffer_bytes(self));
    canvas.items = bale_halo_extents(canvas.valid.count, ndim, box->count, node->halo);
    bale_c_strides(canvas.strides, ndim, canvas.valid.count, 1);
    for (int axis = 0; axis < ndim; axis++)
        canvas.valid.start[axis] = box->start[axis] - node->halo[axis].before;
    bale_value fill;
    bale_filter_store(&fill, canvas.dtype, &node->filters->cval, 1);
    BALE_TRY(bale_halo_read(canvas.data, reader->cursors, self->pipelined.inputs, box, node->halo,
                            &fill, error));
    for (int64_t i = 0; i < node->count; i++) {
        if (i > 0)
            bale_canvas_set_border(&canvas, &node->filters[i]);
        BALE_TRY(bale_canvas_apply(&canvas, &node->filters[i]));
    }
    bale_span from = {canvas.data};
    for (int axis = 0; axis < ndim; axis++)
        from.strides[axis] =
            canvas.strides[axis] * size * (region->count[axis] > 1 ? region->step[axis] : 1);
    bale_copy_span(target, &from, ndim, region->count, size, false);
    return BALE_OK;
}

/* A region is halved until the canvas holds it, and where its steps leave out more than a cut
 * wastes. */
static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const filterer *self = (const filterer *)reader->pipelined;
    const chain *node = (const chain *)self->pipelined.node;
    const int ndim = node->array.shape.ndim;
    const bale_box box = bale_region_bounds(ndim, region);
    int axis = 0;
    while (axis < ndim &&
           (region->count[axis] == 1 || region->step[axis] <= self->margin[axis] + 1))
        axis++;
    if (axis == ndim && with_halo(node, box.count) <= self->capacity)
        return filter_box(reader, region, &box, target, error);
    axis = axis < ndim ? axis : best_cut(ndim, box.count, self->margin);
    return bale_read_in_halves(read_region, reader, region, target, axis, error);
}

static void weigh_filters(filterer *self, const chain *node) {
    const bale_dtype *dtype = node->array.inputs[0]->dtype;
    self->widest = dtype->size;
    self->demand.best_items = CACHED_BOX;
    for (const bale_window_filter *each = node->filters; each < node->filters + node->count;
         each++) {
        const bale_filter_demand own = bale_filter_demand_of(each, node->array.shape.ndim, dtype);
        self->demand.bytes = bale_max(self->demand.bytes, own.bytes);
        self->demand.item_bytes = bale_max(self->demand.item_bytes, own.item_bytes);
        self->demand.best_items = own.best_items ? own.best_items : self->demand.best_items;
        self->demand.cost += own.cost;
        dtype = each->dtype;
        self->widest = bale_max(self->widest, dtype->size);
    }
}

/* The elements along each axis that a cut wastes, where the input comes in units of `sides`. */
static void find_margins(int64_t *margin, const chain *node, const int64_t *sides) {
    const int ndim = node->array.shape.ndim;
    for (int axis = 0; axis < ndim; axis++)
        margin[axis] =
            reach(&node->halo[axis]) + sides[axis] - 1 + (axis == ndim - 1 ? SHORTEST_ROW / 2 : 0);
}

/* Passes take units as their tiles. So, like a block, a unit does not depend on the threads, and on
 * the budget only where that is small: it has at most `most` elements, unless the halo has more. */
static void choose_unit(int64_t *unit, const chain *node, const bale_traits *source, int64_t widest,
                        int64_t most) {
    const bale_extents *shape = &node->array.shape;
    int64_t sides[BALE_MAX_DIMS], margin[BALE_MAX_DIMS], box[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++)
        sides[axis] = source->chunked ? source->unit[axis] : 1;
    find_margins(margin, node, sides);
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t own = reach(&node->halo[axis]);
        const int64_t wanted = own ? bale_max(HALOS_PER_UNIT * own, 2 * margin[axis]) : 1;
        box[axis] = bale_min(bale_round_up(wanted, sides[axis]), shape->length[axis]);
    }
    for (int axis; (axis = best_cut(shape->ndim, box, margin)) >= 0;) {
        const bool is_short = box[axis] < HALOS_PER_UNIT * reach(&node->halo[axis]);
        const bool fits =
            bale_volume(shape->ndim, box) <= most &&
            with_halo(node, box) <= (is_short ? LARGEST_CANVAS : USUAL_CANVAS) / widest;
        if (fits)
            break;
        const int64_t half = bale_ceil_div(box[axis], 2);
        if (half < reach(&node->halo[axis]))
            margin[axis] = UNCUT;
        else
            box[axis] = box[axis] > sides[axis] ? bale_round_up(half, sides[axis]) : half;
    }
    bale_fit_box(unit, shape->ndim, shape->length, box, bale_min(SMALLEST_UNIT, most), INT64_MAX);
}

/* How many times the input is made, if it is read in such boxes. Another filter makes only the part
 * of a unit that is asked for, with its halo. */
static double times_read(const bale_pipelined *pipelined, const int64_t *box, const int64_t *unit,
                         const bale_box *needed) {
    const chain *node = (const chain *)pipelined->node;
    const bale_source *source = bale_main_source(&pipelined->inputs->program);
    const bale_pipelined *inner = source ? bale_as_pipelined(source->array) : NULL;
    int64_t sides[BALE_MAX_DIMS];
    memcpy(sides, unit, sizeof sides);
    for (int axis = 0; inner && inner->read == read_region && axis < source->map.ndim; axis++)
        if (source->map.of[axis].axis != BALE_FIXED)
            sides[source->map.of[axis].axis] = 1 + reach(&((const chain *)inner->node)->halo[axis]);
    double times = 1;
    for (int axis = 0; axis < node->array.shape.ndim; axis++) {
        const int64_t own = reach(&node->halo[axis]);
        if (own && box[axis] < needed->count[axis])
            times *= (double)bale_min(box[axis] + own + sides[axis] - 1,
                                      node->array.shape.length[axis]) /
                     (double)box[axis];
    }
    return times;
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    filterer *self = (filterer *)pipelined;
    const chain *node = (const chain *)pipelined->node;
    weigh_filters(self, node);
    bale_traits source;
    bale_op_input_traits(&source, pipelined->inputs, false);
    find_margins(self->margin, node, source.unit);
    choose_unit(pipelined->traits.unit, node, &source, self->widest,
                pipelined->job->settings.memory / 16 / self->widest);
    pipelined->traits.chunked = true;

    /* The input's readers need their blocks, however small the room is. */
    const int64_t room = bale_job_room(pipelined->job),
                  item_bytes = 2 * self->widest + self->demand.item_bytes,
                  most = bale_max(room / 2 - 512 * BALE_KIB, room / 4) / item_bytes;
    int64_t box[BALE_MAX_DIMS];
    memcpy(box, pipelined->traits.unit, sizeof box);
    for (int axis; with_halo(node, box) > most &&
                   (axis = best_cut(node->array.shape.ndim, box, self->margin)) >= 0;)
        box[axis] = bale_ceil_div(box[axis], 2);
    const bale_access access =
        bale_op_input_access(pipelined->inputs, times_read(pipelined, box, source.unit, needed));
    self->capacity =
        bale_min(bale_max(with_halo(node, box), bale_min(self->demand.best_items, most)),
                 with_halo(node, needed->count));
    /* No budget has this much, and sums of it do not overflow. */
    pipelined->traits.scratch =
        BALE_CARVING + self->demand.bytes +
        bale_min(bale_size_mul(bale_size_add(self->capacity, BALE_FILTER_STRIP), item_bytes),
                 INT64_C(1) << 50);
    pipelined->traits.weight = (int)fmin(8 + 16 * self->demand.cost, 1024);
    pipelined->cost = self->demand.cost;
    const bale_step *step = bale_step_of(pipelined->job->planner->schedule, &node->array);
    pipelined->times = step && step->shared ? 2 : 1;
    pipelined->read = read_region;
    return bale_op_input_declare(pipelined->inputs, &access, "a filter's halos would read it", box);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(filterer), job, node, needed, arrange);
}

static const bale_kind kind = {"lazy",
                               .operation = &(const bale_operation){needs, plan, .costly = true}};

double bale_filter_cast(double value, const bale_dtype *dtype) {
    bale_value item;
    bale_filter_store(&item, dtype, &value, 1);
    return bale_number_value(bale_number_load(dtype, &item));
}

/* Whether the canvas can hold what lies beyond the filter's boundary. */
static bool holds_border(const bale_window_filter *filter, int ndim, const bale_dtype *dtype) {
    for (int axis = 0; axis < ndim; axis++)
        if (filter->halo[axis].boundary == BALE_BOUNDARY_CONSTANT && reach(&filter->halo[axis]))
            return isnan(filter->cval) ? dtype->kind == 'f'
                                       : bale_filter_cast(filter->cval, dtype) == filter->cval;
    return true;
}

/* The others only choose among their elements, so they cannot convert them. */
static bool converts(const bale_window_filter *filter) {
    return filter->type == BALE_WINDOW_SUM || filter->type == BALE_WINDOW_MEAN ||
           filter->type == BALE_WINDOW_RAISED;
}

static void add_halo(bale_halo *halo, const bale_window_filter *filter, int ndim) {
    for (int axis = 0; axis < ndim; axis++)
        if (reach(&filter->halo[axis]))
            halo[axis] = (bale_halo){halo[axis].before + filter->halo[axis].before,
                                     halo[axis].after + filter->halo[axis].after,
                                     filter->halo[axis].boundary};
}

/* Whether a filter can follow those that have `halo` and give `dtype`, in a box of at most `most`
 * elements. Those would have to work on its halo too, so that must be shorter than the array. */
static bool can_join(const bale_halo *halo, const bale_dtype *dtype, const bale_window_filter *next,
                     const bale_extents *shape, int64_t most) {
    int64_t box[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t own = reach(&next->halo[axis]), both = own + reach(&halo[axis]);
        if (own && both > own &&
            (halo[axis].boundary != BALE_BOUNDARY_CONSTANT ||
             next->halo[axis].boundary != BALE_BOUNDARY_CONSTANT))
            return false;
        if (own && both > bale_max(shape->length[axis], 4))
            return false;
        box[axis] = both + bale_clamp(2 * both, 1, shape->length[axis]);
    }
    return bale_volume(shape->ndim, box) <= most && holds_border(next, shape->ndim, dtype) &&
           (converts(next) || next->dtype == dtype);
}

static const void *copy_taps(uint8_t **room, const void *taps, int64_t count) {
    return taps ? memcpy(bale_carve(room, count * 8), taps, (size_t)count * 8) : NULL;
}

static bale_array *build_chain(bale_builder *in, bale_array *array,
                               const bale_window_filter *filters, int64_t count) {
    const bale_dtype *last = filters[count - 1].dtype;
    const bool casts = count == 1 && !converts(filters);
    size_t size = sizeof(chain) + (size_t)count * sizeof *filters;
    for (int64_t i = 0; i < count; i++)
        size += 2 * (size_t)bale_round_up(filters[i].count * 8, 64);
    chain *self =
        bale_build_node(in, &kind, size, casts ? array->dtype : last, &array->shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    uint8_t *room = (uint8_t *)(self->filters + count);
    for (; self->count < count; self->count++) {
        bale_window_filter *own = &self->filters[self->count];
        *own = filters[self->count];
        own->places = copy_taps(&room, own->places, own->count);
        own->weights = copy_taps(&room, own->weights, own->count);
        own->dtype = casts ? array->dtype : own->dtype;
        add_halo(self->halo, own, array->shape.ndim);
    }
    self->array.layout = array->layout;
    return bale_build_cast(in, &self->array, last);
}

bale_array *bale_build_filtered(bale_builder *in, bale_array *array,
                                const bale_window_filter *filters, int64_t count) {
    if (count && bale_build_ok(in) && bale_array_size(array) == 0)
        return bale_build_cast(in, array, filters[count - 1].dtype);
    const int64_t most = bale_min(bale_build_budget(in) / 32, LARGEST_JOINT);
    for (int64_t first = 0, end; first < count && bale_build_ok(in); first = end) {
        const bale_window_filter *own = &filters[first];
        const int ndim = array->shape.ndim;
        if (!holds_border(own, ndim, array->dtype))
            array = bale_build_cast(in, array, BALE_FLOAT64);
        bale_halo halo[BALE_MAX_DIMS] = {{0}};
        add_halo(halo, own, ndim);
        for (end = first + 1;
             end < count && (converts(own) || own->dtype == array->dtype) &&
             can_join(halo, filters[end - 1].dtype, &filters[end], &array->shape, most);
             end++)
            add_halo(halo, &filters[end], ndim);
        array = build_chain(in, array, own, end - first);
    }
    return array;
}
