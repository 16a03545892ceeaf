/* Reads a gather piece by piece. The indices of a piece are its points, and each point stands for a
 * box along the followed axes. Unless the source is in memory, the points are sorted by the cell of
 * the source that they lie in, so that each cell is decoded once for a piece. */
#include "kernel/copy.h"
#include "ops/index/gather.h"
#include "plan/blocking.h"

typedef struct gatherer {
    bale_pipelined pipelined;
    bale_span memory;
    int64_t cell[BALE_MAX_DIMS]; /* in the source's axes */
    int64_t batch;               /* points in a piece */
} gatherer;

const size_t bale_gather_pipelined_size = sizeof(gatherer);

typedef struct work {
    bale_pipelined_reader *reader;
    const gatherer *plan;
    const bale_gather *node;
    const bale_array *source;
    bale_region *loaded; /* the points that the next three are for */
    int64_t *index[BALE_MAX_DIMS], *cells;
    uint32_t *order;
    int64_t *places, *to, *from; /* the first is in the points' own order */
    uint8_t *buffer;
    int64_t count;
    bale_region box; /* in the source's axes, with one index on those that have points */
    bale_span target;
} work;

static void lay_out(work *self, bale_pipelined_reader *reader) {
    const gatherer *plan = (const gatherer *)reader->pipelined;
    const bale_gather *node = (const bale_gather *)plan->pipelined.node;
    *self = (work){reader, plan, node, .source = node->array.inputs[0]};
    uint8_t *scratch = reader->scratch;
    self->loaded = bale_carve(&scratch, sizeof *self->loaded);
    for (int axis = 0; axis < self->source->shape.ndim; axis++)
        self->index[axis] = node->follows[axis] < 0 ? bale_carve(&scratch, plan->batch * 8) : NULL;
    self->to = bale_carve(&scratch, plan->batch * 16); /* these two are also scratch for sorting */
    self->from = self->to + plan->batch;
    if (plan->memory.data)
        return;
    self->places = bale_carve(&scratch, plan->batch * 8);
    self->cells = bale_carve(&scratch, plan->batch * 8);
    self->order = bale_carve(&scratch, plan->batch * 4);
    self->buffer = scratch;
}

static bale_status check_bounds(int64_t *index, int64_t count, int axis, int64_t length,
                                bale_error *error) {
    uint64_t largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = (uint64_t)index[i] > largest ? (uint64_t)index[i] : largest;
    for (int64_t i = 0; largest >= (uint64_t)length && i < count; i++) {
        if (index[i] < -length || index[i] >= length)
            return BALE_FAIL(error, BALE_ERROR_INDEX,
                             "index %lld is out of bounds for axis %d with size %lld",
                             (long long)index[i], axis, (long long)length);
        index[i] += index[i] < 0 ? length : 0;
    }
    return BALE_OK;
}

static void sort_by_cell(work *self) {
    memset(self->cells, 0, (size_t)self->count * 8);
    for (int axis = 0; axis < self->source->shape.ndim; axis++) {
        const int64_t side = self->plan->cell[axis],
                      grid = bale_ceil_div(self->source->shape.length[axis], side);
        for (int64_t i = 0; self->index[axis] && grid > 1 && i < self->count; i++)
            self->cells[i] = self->cells[i] * grid + self->index[axis][i] / side;
    }
    self->plan->pipelined.job->kernels->keys[BALE_TYPE_uint64].sort(self->cells, self->order,
                                                                    (size_t)self->count, self->to);
}

static bale_status load_points(work *self, const bale_region *points, bale_error *error) {
    const int ndim = self->node->array.shape.ndim;
    int64_t *valid = self->reader->state;
    self->count = bale_volume(ndim, points->count);
    if (*valid && memcmp(points, self->loaded, sizeof *points) == 0)
        return BALE_OK;
    *valid = false;
    for (int axis = 0, input = 1; axis < self->source->shape.ndim; axis++) {
        if (!self->index[axis])
            continue;
        const bale_span span = bale_dense_span(self->index[axis], ndim, points->count, 8);
        BALE_TRY(bale_pipelined_read(self->reader, input++, points, &span, error));
        BALE_TRY(check_bounds(self->index[axis], self->count, axis,
                              self->source->shape.length[axis], error));
    }
    if (self->order)
        sort_by_cell(self);
    *self->loaded = *points;
    *valid = true;
    return BALE_OK;
}

/* Where each point goes in the target. */
static void list_places(int64_t *places, int ndim, const int64_t *count, const int64_t *strides) {
    int64_t filled = 1;
    places[0] = 0;
    for (int axis = ndim - 1; axis >= 0; filled *= count[axis--])
        for (int64_t i = filled; i < filled * count[axis]; i++)
            places[i] = places[i - filled] + strides[axis];
}

/* Copies the first `count` entries of `to` and `from`. `source` is where an offset of 0 lies. */
static void copy_points(const work *self, int64_t count, const bale_span *source) {
    enum { LONG_ROW = 16 };
    const int ndim = self->source->shape.ndim, size = self->source->dtype->size;
    bool rows = count < 4;
    for (int axis = 0; axis < ndim; axis++)
        rows |= self->box.count[axis] >= LONG_ROW && bale_abs(self->target.strides[axis]) == size;
    if (rows) {
        bale_span to = self->target, from = *source;
        for (int64_t i = 0; i < count; i++) {
            to.data = self->target.data + self->to[i];
            from.data = source->data + self->from[i];
            bale_copy_span(&to, &from, ndim, self->box.count, size, false);
        }
        return;
    }
    int64_t at[BALE_MAX_DIMS] = {0};
    do {
        bale_copy_points(self->target.data + bale_offset(ndim, at, self->target.strides), self->to,
                         source->data + bale_offset(ndim, at, source->strides), self->from, count,
                         size);
    } while (bale_next_index(ndim, at, bale_origin, self->box.count));
}

static void copy_from_memory(const work *self) {
    bale_span source = self->plan->memory;
    memset(self->from, 0, (size_t)self->count * 8);
    for (int axis = 0; axis < self->source->shape.ndim; axis++) {
        const int64_t stride = source.strides[axis], *index = self->index[axis];
        for (int64_t i = 0; index && i < self->count; i++)
            self->from[i] += index[i] * stride;
        source.data += self->box.start[axis] * stride;
        source.strides[axis] *= self->box.count[axis] > 1 ? self->box.step[axis] : 0;
    }
    copy_points(self, self->count, &source);
}

/* The points of one cell: from `first` to just before `end`, in sorted order. */
static bale_status copy_from_cell(const work *self, int64_t first, int64_t end, bale_error *error) {
    const int ndim = self->source->shape.ndim;
    const uint32_t *order = self->order + first;
    const int64_t count = end - first;
    bale_region box = self->box;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t *index = self->index[axis];
        int64_t low = INT64_MAX, high = 0;
        for (int64_t i = 0; index && i < count; i++) {
            low = bale_min(low, index[order[i]]);
            high = bale_max(high, index[order[i]]);
        }
        box.start[axis] = index ? low : box.start[axis];
        box.count[axis] = index ? high - low + 1 : box.count[axis];
    }
    bale_span span = count > 1
                         ? bale_dense_span(self->buffer, ndim, box.count, self->source->dtype->size)
                         : self->target;
    span.data += count > 1 ? 0 : self->places[*order];
    BALE_TRY(bale_pipelined_read(self->reader, 0, &box, &span, error));
    if (count == 1)
        return BALE_OK;
    for (int64_t i = 0; i < count; i++) {
        self->to[i] = self->places[order[i]];
        self->from[i] = 0;
    }
    for (int axis = 0; axis < ndim; axis++)
        for (int64_t i = 0; self->index[axis] && i < count; i++)
            self->from[i] += (self->index[axis][order[i]] - box.start[axis]) * span.strides[axis];
    copy_points(self, count, &span);
    return BALE_OK;
}

static bale_status read_piece(bale_pipelined_reader *reader, const bale_region *piece,
                              const bale_span *target, bale_error *error) {
    work state, *self = &state;
    lay_out(self, reader);
    const int ndim = self->node->array.shape.ndim;
    bale_region points = {{0}};
    for (int axis = 0; axis < ndim; axis++) {
        const bool own = bale_has_axis(self->node->points, axis);
        points.start[axis] = own ? piece->start[axis] : 0;
        points.count[axis] = own ? piece->count[axis] : 1;
        points.step[axis] = own ? piece->step[axis] : 1;
    }
    self->target.data = target->data;
    for (int axis = 0; axis < self->source->shape.ndim; axis++) {
        const int to = self->node->follows[axis];
        self->box.start[axis] = to < 0 ? 0 : piece->start[to];
        self->box.count[axis] = to < 0 ? 1 : piece->count[to];
        self->box.step[axis] = to < 0 ? 1 : piece->step[to];
        self->target.strides[axis] = to < 0 ? 0 : target->strides[to];
    }
    BALE_TRY(load_points(self, &points, error));
    list_places(self->order ? self->places : self->to, ndim, points.count, target->strides);
    if (!self->order)
        copy_from_memory(self);
    for (int64_t first = 0, end = 0; self->order && first < self->count; first = end) {
        while (end < self->count && self->cells[end] == self->cells[first])
            end++;
        BALE_TRY(copy_from_cell(self, first, end, error));
    }
    return BALE_OK;
}

/* A cell is one unit along the indexed axes, and as many as a buffer holds along the others. */
static int64_t plan_cells(gatherer *self, const bale_gather *node, const int64_t *unit) {
    const bale_extents *shape = &node->array.inputs[0]->shape;
    int64_t limit[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape->ndim; axis++)
        limit[axis] = node->follows[axis] < 0 ? unit[axis] : shape->length[axis];
    const bale_job *job = self->pipelined.job;
    return bale_fit_box(self->cell, shape->ndim, limit, unit, bale_job_batch(job),
                        bale_job_room(job) / 32);
}

static void find_memory(bale_pipelined *pipelined) {
    ((gatherer *)pipelined)->memory = bale_op_input_memory(pipelined->inputs);
}

void bale_gather_reader(bale_pipelined *pipelined) {
    gatherer *self = (gatherer *)pipelined;
    const bale_gather *node = (const bale_gather *)pipelined->node;
    const bale_array *source = node->array.inputs[0];
    const bale_extents points = bale_shape_reduced(&node->array.shape, ~node->points);
    bale_traits traits, index;
    bale_op_input_traits(&traits, &pipelined->inputs[0], false);
    bale_op_input_traits(&index, &pipelined->inputs[1], false);
    self->memory = traits.memory;
    const int64_t buffer = plan_cells(self, node, traits.unit) * source->dtype->size;
    const int64_t most = bale_job_batch(pipelined->job);
    self->batch =
        bale_fit_box(pipelined->piece, points.ndim, points.length, index.unit, most, most);

    /* Points that are read together had better cover a unit of the source, or of the indices. */
    const bool single = bale_array_size(&node->array) < 4 * bale_volume(points.ndim, points.length);
    bale_slab(pipelined->traits.unit, points.ndim, single ? pipelined->piece : points.length,
              single ? most : bale_volume_on(source->shape.ndim, traits.unit, node->indexed));
    for (int axis = 0; axis < source->shape.ndim; axis++) {
        if (node->follows[axis] < 0)
            continue;
        pipelined->traits.unit[node->follows[axis]] = traits.unit[axis];
        pipelined->piece[node->follows[axis]] =
            self->memory.data ? source->shape.length[axis] : self->cell[axis];
    }
    pipelined->traits.scratch = 2 * BALE_CARVING + self->batch * 8 * (node->array.input_count + 1) +
                                (self->memory.data ? 0 : self->batch * 20 + buffer);
    pipelined->read = read_piece;
    pipelined->open = self->memory.data ? find_memory : NULL;
}
