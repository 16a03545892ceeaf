/* Reads a reshape, by turning each region of the result into boxes of the input.
 *
 * The axes fall into groups that are reshaped apart from each other: (6, 4, 5) -> (2, 3, 20) has
 * the groups (6) -> (2, 3) and (4, 5) -> (20). In each group, a region is a range of positions in C
 * order.
 *
 *     [1, :, :]      positions 3-5 and 0-19    the box [3:6, :, :], read straight into the target
 *     [1, 0, 3:12]   positions 3 and 3-11      cut at the ends of rows: 3-4, 5-9 and 10-11
 *     [1, 0, ::3]    every third of 0-18       no box: the one around it goes through a buffer */
#include "base/util.h"
#include "kernel/copy.h"
#include "ops/reshape/reshape.h"
#include "plan/pass.h"
#include "plan/pipelined.h"
#include "plan/planner.h"

#include <math.h>

/* Elements: a unit up to this size is never copied into another layout, so it is stable. */
#define SMALL_UNIT (64 * BALE_KIB)

typedef struct group {
    int first, end;       /* of the result's axes */
    int first_in, end_in; /* of the input's */
    int64_t unit;         /* the shortest stretch that holds whole units of the input */
} group;

typedef struct groups {
    const bale_array *node;
    int count;
    group of[2 * BALE_MAX_DIMS];
} groups;

typedef struct reshaper {
    bale_pipelined pipelined;
    groups groups;
    int64_t capacity, unit_items;
    bale_box part;               /* what is needed of the input */
    int64_t cell[BALE_MAX_DIMS]; /* a widened unit, if readers hold one; or else zeros */
} reshaper;

/* What a region has in one group. */
typedef struct stretch {
    int64_t low, high, count;
    int64_t box_start, box_items, row; /* the box around it, which has whole rows of this length */
    int outer, varying; /* the first axis with more than one index, and how many are */
    int64_t step;       /* along the last of those */
} stretch;

static void find_groups(groups *out, const bale_array *node) {
    const bale_extents *to = &node->shape, *from = &node->inputs[0]->shape;
    out->node = node;
    out->count = 0;
    for (int axis = 0, input = 0; axis < to->ndim || input < from->ndim;) {
        group *own = &out->of[out->count++];
        *own = (group){.first = axis, .first_in = input};
        int64_t ours = 1, theirs = 1;
        do {
            if (input < from->ndim && theirs <= ours)
                theirs *= from->length[input++];
            else
                ours *= to->length[axis++];
        } while (ours != theirs);
        own->end = axis;
        own->end_in = input;
    }
}

/* Sets the group's axes of `box`. */
static stretch locate(bale_region *box, const groups *all, const group *own,
                      const bale_region *region) {
    const int64_t *lengths = all->node->inputs[0]->shape.length;
    stretch out = {.count = 1, .box_items = 1, .row = 1};
    int64_t stride = 1;
    for (int axis = own->end - 1; axis >= own->first; stride *= all->node->shape.length[axis--]) {
        out.low += region->start[axis] * stride;
        out.high += (region->start[axis] + (region->count[axis] - 1) * region->step[axis]) * stride;
        out.count *= region->count[axis];
        if (region->count[axis] > 1) {
            out.step = out.varying++ ? out.step : region->step[axis] * stride;
            out.outer = axis;
        }
    }
    for (int axis = own->first_in; axis < own->end_in; axis++) {
        stride /= lengths[axis];
        const bool whole = out.box_items > 1;
        box->start[axis] = whole ? 0 : out.low / stride % lengths[axis];
        box->count[axis] = whole ? lengths[axis] : out.high / stride - out.low / stride + 1;
        box->step[axis] = 1;
        out.row = whole ? out.row : stride;
        out.box_start += box->start[axis] * stride;
        out.box_items *= box->count[axis];
    }
    return out;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    groups all;
    find_groups(&all, node);
    const bale_region region = bale_box_region(node->shape.ndim, box);
    bale_region found;
    for (int i = 0; i < all.count; i++)
        locate(&found, &all, &all.of[i], &region);
    *part = bale_region_bounds(node->inputs[index]->shape.ndim, &found);
}

/* Lays the target over the group's axes of the input, if the stretch is all of `box` there and the
 * target's strides run on evenly. */
static bool lay_over(bale_span *span, bale_region *box, const group *own, const stretch *part,
                     const bale_region *region, const bale_span *target) {
    if (part->varying == 1 && own->end_in - own->first_in == 1) {
        box->count[own->first_in] = part->count;
        box->step[own->first_in] = part->step;
    } else if (part->count != part->box_items) {
        return false;
    }
    int64_t stride = 0, next = 0;
    for (int axis = own->end - 1, seen = 0; axis >= own->first; axis--) {
        if (region->count[axis] == 1)
            continue;
        if (seen && target->strides[axis] != next)
            return false;
        stride = seen++ ? stride : target->strides[axis];
        next = target->strides[axis] * region->count[axis];
    }
    for (int axis = own->end_in - 1; axis >= own->first_in; stride *= box->count[axis--])
        span->strides[axis] = stride;
    return true;
}

/* A reader holds the last cell that it has read a part of, since the next parts tend to follow. */
static bale_status read_in_cell(bale_pipelined_reader *reader, const bale_region *piece,
                                const bale_span *target, bale_error *error) {
    const reshaper *self = (const reshaper *)reader->pipelined;
    const bale_array *input = self->groups.node->inputs[0];
    const int ndim = input->shape.ndim, size = input->dtype->size;
    bale_box cell = {{0}};
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t start = piece->start[axis] - piece->start[axis] % self->cell[axis];
        cell.start[axis] = bale_max(start, self->part.start[axis]);
        cell.count[axis] =
            bale_min(start + self->cell[axis], self->part.start[axis] + self->part.count[axis]) -
            cell.start[axis];
    }
    if (bale_volume(ndim, piece->count) == bale_volume(ndim, cell.count))
        return bale_pipelined_read(reader, 0, piece, target, error);
    bale_span held =
        bale_dense_span(reader->scratch + self->capacity * size, ndim, cell.count, size);
    const int64_t name = 1 + bale_flat_index(ndim, cell.start, input->shape.length);
    if (reader->state[0] != name) {
        const bale_region all = bale_box_region(ndim, &cell);
        reader->state[0] = 0;
        BALE_TRY(bale_pipelined_read(reader, 0, &all, &held, error));
        reader->state[0] = name;
    }
    for (int axis = 0; axis < ndim; axis++) {
        held.data += (piece->start[axis] - cell.start[axis]) * held.strides[axis];
        held.strides[axis] *= piece->count[axis] > 1 ? piece->step[axis] : 0;
    }
    bale_copy_span(target, &held, ndim, piece->count, size, false);
    return BALE_OK;
}

static bale_status read_input(bale_pipelined_reader *reader, const bale_region *box,
                              const bale_span *target, bale_error *error) {
    const reshaper *self = (const reshaper *)reader->pipelined;
    if (!self->cell[0])
        return bale_pipelined_read(reader, 0, box, target, error);
    return bale_pipelined_in_pieces(reader, read_in_cell, self->groups.node->inputs[0]->shape.ndim,
                                    box, self->cell, target, error);
}

static bale_status read_through_buffer(bale_pipelined_reader *reader, const bale_region *region,
                                       const bale_span *target, bale_error *error) {
    const groups *all = &((const reshaper *)reader->pipelined)->groups;
    const bale_array *node = all->node;
    bale_region box;
    bale_span from = {.data = reader->scratch};
    int64_t bytes = node->dtype->size;
    for (const group *own = all->of + all->count; own-- > all->of;) {
        const stretch part = locate(&box, all, own, region);
        from.data += (part.low - part.box_start) * bytes;
        int64_t stride = bytes;
        for (int axis = own->end - 1; axis >= own->first; stride *= node->shape.length[axis--])
            from.strides[axis] = region->count[axis] > 1 ? stride * region->step[axis] : 0;
        bytes *= part.box_items;
    }
    const bale_span buffer =
        bale_dense_span(reader->scratch, node->inputs[0]->shape.ndim, box.count, node->dtype->size);
    BALE_TRY(read_input(reader, &box, &buffer, error));
    bale_copy_span(target, &from, node->shape.ndim, region->count, node->dtype->size, false);
    return BALE_OK;
}

/* It ends with a unit if it can, so that none is decoded for both halves. */
static int64_t first_half(const bale_region *region, int axis, int64_t unit) {
    const int64_t start = region->start[axis], step = region->step[axis],
                  half = region->count[axis] / 2;
    const int64_t border = bale_max((start + half * step) / unit, start / unit + 1) * unit;
    const int64_t count = bale_ceil_div(border - start, step);
    return count < region->count[axis] ? count : half;
}

/* A region is read in place if it is a box of the input. A plain stretch is cut at the ends of rows
 * until it is. Any other is halved until the box around it is small and not much larger. */
static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const reshaper *self = (const reshaper *)reader->pipelined;
    bale_region box;
    bale_span span = {.data = target->data};
    bool direct = true;
    int axis = 0;
    int64_t items = 1, box_items = 1, cut = 0;
    double worst = 0;
    for (const group *own = self->groups.of; own < self->groups.of + self->groups.count; own++) {
        const stretch part = locate(&box, &self->groups, own, region);
        direct &= lay_over(&span, &box, own, &part, region, target);
        items *= part.count;
        box_items *= part.box_items;
        const int64_t borders = part.high / own->unit - part.low / own->unit;
        const double units =
            (double)borders + (double)bale_min(part.box_items, own->unit) / (double)own->unit;
        if (!cut && part.varying == 1 && part.step == 1 && part.count != part.box_items) {
            cut = part.low % part.row ? part.row - part.low % part.row
                                      : part.count / part.row * part.row;
            axis = part.outer;
        } else if (!cut && part.varying && units > worst) {
            worst = units;
            axis = part.outer;
        }
    }
    if (direct)
        return read_input(reader, &box, &span, error);
    if (!cut && box_items <= bale_min(self->capacity, 2 * bale_max(items, self->unit_items)))
        return read_through_buffer(reader, region, target, error);
    bale_region half = *region;
    half.count[axis] = cut ? cut : first_half(region, axis, self->pipelined.traits.unit[axis]);
    BALE_TRY(read_region(reader, &half, target, error));
    span = *target;
    span.data += half.count[axis] * span.strides[axis];
    half.start[axis] += half.count[axis] * half.step[axis];
    half.count[axis] = region->count[axis] - half.count[axis];
    return read_region(reader, &half, &span, error);
}

/* Widens the input's unit to whole rows within each group, and sets the result's to match. */
static int64_t match_units(reshaper *self, int64_t *unit) {
    const bale_array *node = self->groups.node, *input = node->inputs[0];
    for (group *own = self->groups.of; own < self->groups.of + self->groups.count; own++) {
        own->unit = 1;
        for (int axis = own->first_in; axis < own->end_in; axis++) {
            unit[axis] = own->unit > 1 ? input->shape.length[axis] : unit[axis];
            own->unit *= unit[axis];
        }
        int64_t left = own->unit;
        for (int axis = own->end - 1; axis >= own->first; left /= node->shape.length[axis--])
            self->pipelined.traits.unit[axis] = bale_clamp(left, 1, node->shape.length[axis]);
    }
    return bale_volume(input->shape.ndim, unit);
}

/* Elements that lie in C order are the reshape as they are. */
static void pass_memory_on(bale_pipelined *self) {
    const bale_array *node = self->node;
    const bale_extents *from = &node->inputs[0]->shape;
    const bale_span memory = bale_op_input_memory(self->inputs);
    const int size = node->dtype->size;
    if (memory.data && bale_is_c_contiguous(from->ndim, from->length, memory.strides, size))
        self->traits.memory =
            bale_dense_span(memory.data, node->shape.ndim, node->shape.length, size);
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    reshaper *self = (reshaper *)pipelined;
    const bale_array *node = pipelined->node;
    const bale_extents *from = &node->inputs[0]->shape;
    const int size = node->dtype->size;
    bale_op_input *input = self->pipelined.inputs;
    bale_traits traits, *own = &self->pipelined.traits;
    bale_input_needs(&self->part, node, 0, needed);
    find_groups(&self->groups, node);
    bale_op_input_traits(&traits, input, false);
    const int64_t items = match_units(self, traits.unit);
    own->chunked = traits.chunked && items <= SMALL_UNIT;
    int64_t box[BALE_MAX_DIMS];
    const int64_t most = bale_max(SMALL_UNIT, bale_job_room(self->pipelined.job) / 4 / size);
    bale_slab(box, from->ndim, traits.unit, most);
    const int64_t all = bale_volume(from->ndim, self->part.count);
    bale_access access = bale_op_input_access(input, 1);
    access.otherwise = BALE_ELSE_NOTHING;
    if (items > SMALL_UNIT && !traits.memory.data) {
        /* Each worker with a task in a unit makes all of that, and moves it through its buffer. */
        const int threads = pipelined->job->settings.threads;
        access.made *=
            fmin(ceil(BALE_TASKS_PER_THREAD * threads * (double)items / (double)all), threads);
        access.cost += (BALE_NS_TOUCH * (double)items / (double)all + 2 * BALE_NS_MOVE) * size;
    }
    BALE_TRY(
        bale_op_input_declare(input, &access, "the workers of a reshape would decode it", box));

    bale_op_input_traits(&traits, input, false);
    bale_slab(box, from->ndim, traits.unit, INT64_MAX);
    int64_t widened = match_units(self, traits.unit);
    if (widened > most) {
        bale_slab(traits.unit, from->ndim, traits.unit, most);
        widened = match_units(self, traits.unit);
    }
    self->unit_items = bale_max(bale_volume(from->ndim, box), 2048);
    self->capacity = bale_min(2 * bale_job_batch(self->pipelined.job), bale_array_size(node));
    own->scratch = self->capacity * size;
    if (widened > SMALL_UNIT && widened >= 2 * self->unit_items && !traits.memory.data) {
        memcpy(self->cell, traits.unit, sizeof self->cell);
        own->scratch += bale_min(widened, all) * size;
    }
    pass_memory_on(pipelined);
    self->pipelined.open = pass_memory_on;
    self->pipelined.read = read_region;
    return BALE_OK;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(reshaper), job, node, needed, arrange);
}

const bale_operation bale_reshape_operation = {needs, plan};
