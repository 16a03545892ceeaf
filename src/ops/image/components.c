/* Connected-component labelling, by union-find over runs.
 *
 * All workers compute the mask, once, and store it as bits. One sweep then goes through its runs
 * in C order. A run takes the provisional label of the earlier runs that it touches, and unites
 * those; or else it gets the next new one. The root of a set is its least label, so numbering the
 * roots in order numbers the components by their first elements.
 *
 *     # . # . #      1 . 2 . 3      parents 1 1 3      1 . 1 . 2
 *     # # # . .      1 1 1 . .      numbers 1 1 2      1 1 1 . .
 *
 * The runs and the parents are paged, so any number of them fits the budget. The sweep mostly looks
 * one row and one plane back, so few pages are read twice. The result stays a list of runs. */
#include "io/paged.h"
#include "ops/barrier.h"
#include "ops/image/regions.h"
#include "ops/image/runs.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"
#include "plan/blocking.h"

/* The provisional label of all that is outside the array, and of no run unless that is asked for.
 */
enum { OUTSIDE = 0 };

/* The neighbours of an element that lie side by side in an earlier row, or earlier in its own. */
typedef struct neighbours {
    int64_t offset[BALE_MAX_DIMS]; /* of the first of them */
    int64_t count;
} neighbours;

/* Its input has the bits, and it gives the list of runs. */
typedef struct linking {
    bale_array array;
    bale_extents shape; /* of the mask */
    int64_t pitch;
    int64_t reach[BALE_MAX_DIMS]; /* of the structure */
    bool joins;         /* neighbours along a row are connected; otherwise each is a run */
    bool marks_outside; /* the labels are 1 for what is connected to the outside, and otherwise 0 */
    int64_t group_count;
    neighbours groups[];
} linking;

/* Follows the sweep at the distance of one group of neighbours. */
typedef struct trail {
    int64_t distance, next; /* in positions; and the first run that it has not passed */
    bool inside;            /* the present row has such neighbours */
} trail;

typedef struct sweep {
    bale_blocking blocking;
    const linking *node;
    bale_array *target;
    int64_t batch; /* bytes of bits */
    bale_paged runs, parents;
    trail *trails;
    int64_t run_count, label_count;
    int64_t row_end;
    bool on_border; /* the present row is */
} sweep;

static inline int64_t *parent_of(sweep *self, int64_t label, bool writes) {
    return bale_paged_at(&self->parents, label, writes);
}

static inline const bale_labelled_run *run_at(sweep *self, int64_t index) {
    return bale_paged_at(&self->runs, index, false);
}

/* With path halving. */
static inline int64_t find_root(sweep *self, int64_t label) {
    for (int64_t parent; (parent = *parent_of(self, label, false)) < label;) {
        const int64_t grandparent = *parent_of(self, parent, false);
        if (grandparent == parent)
            return parent;
        *parent_of(self, label, true) = grandparent;
        label = grandparent;
    }
    return label;
}

/* `root` is negative for none. Gives the root of both. */
static inline int64_t unite(sweep *self, int64_t root, int64_t label) {
    const int64_t other = label == root ? root : find_root(self, label);
    if (root < 0 || other == root)
        return other;
    *parent_of(self, bale_max(root, other), true) = bale_min(root, other);
    return bale_min(root, other);
}

static void enter_row(sweep *self, int64_t row) {
    const linking *node = self->node;
    const int last = node->shape.ndim - 1;
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, last, row, node->shape.length);
    self->row_end = (row + 1) * node->pitch;
    self->on_border = false;
    for (int axis = 0; axis < last; axis++)
        self->on_border |=
            bale_min(index[axis], node->shape.length[axis] - 1 - index[axis]) < node->reach[axis];
    for (int64_t i = 0; i < node->group_count; i++) {
        self->trails[i].inside = true;
        for (int axis = 0; self->on_border && axis < last; axis++) {
            const int64_t there = index[axis] + node->groups[i].offset[axis];
            self->trails[i].inside &= there >= 0 && there < node->shape.length[axis];
        }
    }
}

static bool touches_outside(const sweep *self, int64_t start, int64_t end) {
    const linking *node = self->node;
    const int last = node->shape.ndim - 1;
    const int64_t first = self->row_end - node->pitch;
    return self->on_border ||
           bale_min(start - first, first + node->shape.length[last] - end) < node->reach[last];
}

static void add_run(sweep *self, int64_t start, int64_t end) {
    const linking *node = self->node;
    if (start >= self->row_end)
        enter_row(self, start / node->pitch);
    int64_t root = node->marks_outside && touches_outside(self, start, end) ? OUTSIDE : -1;
    for (int64_t i = 0; i < node->group_count; i++) {
        trail *each = &self->trails[i];
        const int64_t from = start + each->distance,
                      to = end + each->distance + node->groups[i].count - 1;
        for (int64_t at = each->next; each->inside && at < self->run_count; at++) {
            const bale_labelled_run other = *run_at(self, at);
            if (other.start >= to)
                break;
            if (other.end <= from)
                each->next = at + 1;
            else
                root = unite(self, root, other.label);
        }
    }
    if (root < 0) {
        root = ++self->label_count;
        *parent_of(self, root, true) = root;
    }
    *(bale_labelled_run *)bale_paged_at(&self->runs, self->run_count++, true) =
        (bale_labelled_run){start, end, root};
}

static int64_t run_capacity(const bale_array *node) {
    return bale_array_size(node) / BALE_RUN_FIELDS;
}

static bale_status link_runs(sweep *self, bale_worker_state *local, uint8_t *bits) {
    const int64_t size = bale_array_size(self->node->array.inputs[0]);
    const bool joins = self->node->joins;
    int64_t start = -1; /* of the run that is open */
    for (int64_t done = 0; done < size && !self->runs.status && !self->parents.status;
         done += self->batch) {
        const int64_t count = bale_min(self->batch, size - done);
        BALE_TRY(bale_cursor_line(local->cursors, self->blocking.inputs, done, count, bits,
                                  local->error));
        memset(bits + count, 0, 8);
        for (int64_t i = 0; i < count; i += 8) {
            const uint64_t word = bale_load_le(bits + i, 8);
            for (uint64_t edges = joins ? word ^ (word << 1 | (start >= 0)) : word; edges;
                 edges &= edges - 1) {
                const int64_t at = 8 * (done + i) + __builtin_ctzll(edges);
                if (!joins || start >= 0)
                    add_run(self, joins ? start : at, at + !joins);
                start = joins && start < 0 ? at : -1;
            }
        }
        bale_job_advance(self->blocking.pass.job, count);
    }
    return BALE_OK;
}

/* Puts each label's final number in the place of its parent, which comes before it. */
static bale_status number_labels(int64_t *count, sweep *self, bale_error *error) {
    const bool marks = self->node->marks_outside;
    *count = *parent_of(self, OUTSIDE, true) = marks;
    for (int64_t label = 1; label <= self->label_count; label++) {
        if (label % BALE_RUN == 0)
            BALE_TRY(bale_job_check(self->blocking.pass.job, error));
        const int64_t parent = *parent_of(self, label, false);
        const int64_t number = parent < label ? *parent_of(self, parent, false)
                               : marks        ? 0
                                              : ++*count;
        *parent_of(self, label, true) = number;
    }
    return BALE_OK;
}

static bale_status write_runs(sweep *self, bale_labelled_run *buffer, bale_error *error) {
    int64_t greatest;
    BALE_TRY(number_labels(&greatest, self, error));
    const int64_t most = self->batch / (int64_t)sizeof *buffer;
    for (int64_t done = 0; done <= self->run_count; done += most) {
        const int64_t count = bale_min(most, self->run_count + 1 - done);
        for (int64_t i = 0; i < count; i++) {
            const bool ends = done + i == self->run_count;
            buffer[i] = ends ? (bale_labelled_run){INT64_MAX, INT64_MAX} : *run_at(self, done + i);
            buffer[i].label = ends ? greatest : *parent_of(self, buffer[i].label, false);
        }
        const bale_box box = {{done * BALE_RUN_FIELDS}, {count * BALE_RUN_FIELDS}};
        BALE_TRY(bale_job_check(self->blocking.pass.job, error));
        BALE_TRY(self->target->kind->write(self->target, &box, buffer, error));
    }
    return BALE_OK;
}

static bale_status visit(bale_blocking *blocking, bale_worker_state *local, const bale_box *box) {
    (void)box;
    sweep *self = (sweep *)blocking;
    const linking *node = self->node;
    uint8_t *scratch = local->scratch;
    bale_paged_open(&self->runs, bale_carve(&scratch, self->runs.bytes));
    bale_paged_open(&self->parents, bale_carve(&scratch, self->parents.bytes));
    self->trails = bale_carve(&scratch, node->group_count * (int64_t)sizeof *self->trails);
    bale_extents padded = node->shape;
    padded.length[padded.ndim - 1] = node->pitch;
    for (int64_t i = 0; i < node->group_count; i++)
        self->trails[i].distance =
            bale_flat_index(padded.ndim, node->groups[i].offset, padded.length);
    bale_status status = link_runs(self, local, scratch);
    if (status == BALE_OK)
        status = write_runs(self, (bale_labelled_run *)scratch, local->error);
    status = bale_paged_close(&self->runs, status, local->error);
    return bale_paged_close(&self->parents, status, local->error);
}

static bale_status plan_sweep(bale_array **result, sweep *self, bale_array *node) {
    bale_job *job = self->blocking.pass.job;
    const bale_box all = bale_whole_box(&node->inputs[0]->shape);
    BALE_TRY(bale_op_input_make(self->blocking.inputs, job, node->inputs[0], &all));
    BALE_TRY(bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape, NULL, NULL));
    self->target = *result;
    self->batch = bale_job_batch(job) * 8;
    const int64_t room = bale_min(bale_plan_room(job) / 8, bale_job_room(job)),
                  count = run_capacity(node);
    self->runs = bale_paged_plan(job->context, job->near, count, sizeof(bale_labelled_run), room);
    self->parents = bale_paged_plan(job->context, job->near, count, sizeof(int64_t), room);
    self->blocking.scratch_bytes = self->runs.bytes + self->parents.bytes + self->batch + 8 +
                                   self->node->group_count * (int64_t)sizeof(trail);
    return bale_plan_blocking(&self->blocking, sizeof *self, 1, &all, all.count);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    (void)needed;
    sweep self = {{{.job = job, .name = "connect", .paces = true, .weight = 8}, .visit = visit},
                  .node = (linking *)node};
    return bale_blocking_end(&self.blocking, plan_sweep(result, &self, node));
}

static const bale_kind linking_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

/* These two fill in what `model` has of the structure, and give its groups. Null after a failure.
 */
static neighbours *face_neighbours(bale_builder *in, linking *model, bale_axes axes) {
    const int last = model->shape.ndim - 1;
    neighbours *groups = bale_build_memory(in, last + 1, sizeof *groups);
    for (int axis = 0; groups && axis <= last; axis++) {
        model->reach[axis] = bale_has_axis(axes, axis);
        if (axis < last && model->reach[axis]) {
            groups[model->group_count].offset[axis] = -1;
            groups[model->group_count++].count = 1;
        }
    }
    model->joins = bale_has_axis(axes, last);
    return groups;
}

static neighbours *listed_neighbours(bale_builder *in, linking *model, bale_array *structure) {
    const int last = model->shape.ndim - 1;
    const int64_t size = bale_array_size(structure), centre = size / 2,
                  width = structure->shape.length[last];
    const bool *holds = bale_build_values(in, structure, BALE_BOOL);
    for (int64_t i = 0; holds && i < centre; i++)
        if (holds[i] != holds[size - 1 - i])
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the structure must be symmetric about its centre");
    neighbours *groups = bale_build_memory(in, centre + 1, sizeof *groups);
    if (!holds || !groups)
        return NULL;
    model->joins = width > 1 && holds[centre - 1];
    for (int64_t i = 0, offset[BALE_MAX_DIMS] = {0}; i < centre; i++) {
        if (!holds[i])
            continue;
        bale_unravel(offset, last + 1, i, structure->shape.length);
        for (int axis = 0; axis <= last; axis++) {
            offset[axis] -= structure->shape.length[axis] / 2;
            model->reach[axis] = bale_max(model->reach[axis], bale_abs(offset[axis]));
        }
        if (model->joins && i == centre - 1) /* it is in the same run */
            continue;
        if (i % width == 0 || !holds[i - 1])
            memcpy(groups[model->group_count++].offset, offset, sizeof offset);
        groups[model->group_count - 1].count++;
    }
    return groups;
}

static bale_array *total(bale_builder *in, bale_array *array) {
    return bale_build_reduced(in, "sum", bale_build_cast(in, array, BALE_INT64), ~0U);
}

/* A run starts at each set bit, unless the one before is set too, in its byte or the last. */
static int64_t count_runs(bale_builder *in, bale_array *bits, bool joins) {
    bale_array *before = BALE_WITH(in, left_shift, bits, 1);
    bale_array *starts =
        joins ? BALE_BINARY(in, bitwise_and, bits, BALE_UNARY(in, invert, before)) : bits;
    bale_array *count = total(in, BALE_UNARY(in, bitwise_count, starts));
    bale_array *carries = BALE_WITH(in, right_shift, bale_build_range(in, bits, 0, 0, -1), 7);
    carries = BALE_BINARY(in, bitwise_and, carries, bale_build_range(in, bits, 0, 1, INT64_MAX));
    int64_t result = 0;
    bale_build_read(in, &result,
                    joins ? BALE_BINARY(in, subtract, count, total(in, carries)) : count);
    return result;
}

static bale_array *connect(bale_builder *in, int64_t *count, bale_array *mask,
                           bale_array *structure, bale_axes axes, bool marks_outside) {
    const bool wide = !marks_outside && bale_array_size(mask) >= INT32_MAX - 1;
    const bale_dtype *dtype = wide ? BALE_INT64 : BALE_INT32;
    *count = 0;
    mask = bale_build_cast(in, mask, BALE_BOOL);
    if (mask->shape.ndim == 0) {
        *count = bale_build_holds(in, mask);
        return bale_build_cast(in, mask, dtype);
    }
    linking model = {.shape = mask->shape, .marks_outside = marks_outside};
    const neighbours *groups =
        structure ? listed_neighbours(in, &model, structure) : face_neighbours(in, &model, axes);
    if (!groups || bale_array_size(mask) == 0)
        return bale_build_full(in, dtype, &mask->shape, bale_int(0));
    const int last = mask->shape.ndim - 1;
    model.pitch = bale_round_up(mask->shape.length[last] + bale_max(model.reach[last], 1), 8);
    bale_array *bits = bale_build_stage(in, bale_build_mask_bits(in, mask, model.pitch));
    const bale_extents shape = {1, {(count_runs(in, bits, model.joins) + 1) * BALE_RUN_FIELDS}};
    const size_t list = (size_t)model.group_count * sizeof *groups;
    linking *self =
        bale_build_node(in, &linking_kind, sizeof *self + list, BALE_INT64, &shape, &bits, 1);
    if (!self)
        return bale_build_nothing(in);
    memcpy(&self->shape, &model.shape, sizeof model - offsetof(linking, shape));
    memcpy(self->groups, groups, list);
    bale_array *runs = bale_build_keep(in, &self->array);
    *count = bale_build_item(in, runs, -1);
    return bale_build_painted(in, runs, &model.shape, model.pitch, dtype);
}

bale_array *bale_build_components(bale_builder *in, int64_t *count, bale_array *mask,
                                  bale_array *structure, bale_axes axes) {
    return connect(in, count, mask, structure, axes, false);
}

bale_array *bale_build_fill_holes(bale_builder *in, bale_array *mask, bale_array *structure,
                                  bale_axes axes) {
    bale_array *background = BALE_UNARY(in, logical_not, mask);
    return BALE_WITH(in, equal, connect(in, &(int64_t){0}, background, structure, axes, true), 0);
}
