/* The parts' graphs are walked side by side, and built again with one more axis for the part. They
 * may differ only in which layers of a common source they take. */
#include "ops/segment/regroup.h"

#include "base/util.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"

enum { MAX_NODES = 64, MAX_CLASSES = 32, SHARED = -1 };

/* What stands for a node of each part. No array means that they differ too much. */
typedef struct lifted {
    bale_array *array;
    int axis; /* of the parts, or SHARED if all have the same node */
} lifted;

typedef struct walk {
    bale_builder *in;
    int64_t count;
    int known;
    bale_array **nodes[MAX_NODES];
    lifted results[MAX_NODES];
} walk;

static const bale_map *map_of(const bale_array *node) {
    return node->kind == &bale_view_kind ? &((const bale_view *)node)->map : NULL;
}

static bool same_map(const bale_array *a, const bale_array *b) {
    return map_of(a) && map_of(b) && bale_map_equal(map_of(a), map_of(b));
}

/* `b` is the one that would stand for both. */
static bool same_values(const bale_array *a, const bale_array *b) {
    if (a == b || a->dtype != b->dtype || !bale_shape_equal(&a->shape, &b->shape))
        return a == b;
    if (a->kind == b->kind && a->kind->repeats && bale_is_stored(a))
        return a->kind->repeats(a, b);
    if (!a->uniform || !b->uniform || !bale_is_stored(a) || !bale_is_stored(b))
        return same_map(a, b) && same_values(a->inputs[0], b->inputs[0]);
    bale_traits left, right;
    bale_array_traits(&left, a);
    bale_array_traits(&right, b);
    return left.constant && right.constant &&
           memcmp(left.constant, right.constant, (size_t)a->dtype->size) == 0;
}

/* Whether they do the same to their inputs. Views and gathers are compared later. */
static bool same_step(const bale_array *a, const bale_array *b) {
    if (a->kind != b->kind || a->dtype != b->dtype || a->input_count != b->input_count ||
        !bale_shape_equal(&a->shape, &b->shape))
        return false;
    if (a->kind == &bale_elementwise_kind)
        return bale_does_the_same((const bale_elementwise *)a, (const bale_elementwise *)b);
    const bale_reduction *p = bale_as_reduction(a), *q = bale_as_reduction(b);
    return !p ||
           (p->statistic == q->statistic && p->axes == q->axes && p->correction == q->correction);
}

/* `layers` has a row of indices for each part. They are read in the source's order, if either the
 * rows or the columns are in that order. */
static lifted take_layers(walk *self, bale_array *source, bale_array *layers, int axis) {
    bale_builder *in = self->in;
    for (int in_turns = 0; in_turns < 2 && bale_build_ok(in); in_turns++) {
        bale_array *grid = in_turns ? bale_build_permute(in, layers, (int[]){1, 0}) : layers;
        bool local;
        bale_array *order =
            bale_build_checked_index(in, bale_build_keep(in, bale_build_ravel(in, grid)), axis,
                                     source->shape.length[axis], &local);
        order = bale_build_reshape(in, order, &grid->shape);
        if (local)
            return (lifted){bale_build_take(in, source, order, axis, true), axis + in_turns};
    }
    return (lifted){0};
}

static lifted lift_gathers(walk *self, bale_array **nodes) {
    const int axis = bale_taken_axis(nodes[0]);
    bale_array **rows = bale_build_memory(self->in, self->count, sizeof *rows);
    for (int64_t i = 0; rows && i < self->count; i++) {
        if (bale_taken_axis(nodes[i]) != axis ||
            !same_values(nodes[i]->inputs[0], nodes[0]->inputs[0]))
            return (lifted){0};
        rows[i] = bale_build_ravel(self->in, nodes[i]->inputs[1]);
    }
    return rows ? take_layers(self, nodes[0]->inputs[0],
                              bale_build_stack(self->in, rows, self->count, 0), axis)
                : (lifted){0};
}

/* Slices of one base that differ only in where they start along one axis. */
static lifted lift_slices(walk *self, bale_array **nodes) {
    bale_builder *in = self->in;
    bale_map map = *map_of(nodes[0]);
    bale_array *base = nodes[0]->inputs[0];
    int from = 0;
    while (from < map.ndim && map.of[from].start == map_of(nodes[1])->of[from].start)
        from++;
    int64_t *starts = bale_build_memory(in, self->count, sizeof *starts);
    if (!starts || from == map.ndim || map.of[from].axis == BALE_FIXED)
        return (lifted){0};
    for (int64_t i = 0; i < self->count; i++) {
        starts[i] = map.of[from].start = map_of(nodes[i])->of[from].start;
        if (!same_values(nodes[i]->inputs[0], base) || !bale_map_equal(&map, map_of(nodes[i])))
            return (lifted){0};
    }
    const int axis = (int)map.of[from].axis;
    bale_extents shape = nodes[0]->shape;
    if (shape.length[axis] > bale_build_budget(in) / 64 / self->count)
        return (lifted){0};
    bale_array *layers = BALE_BINARY(
        in, add, bale_build_align(in, bale_build_list(in, BALE_INT64, starts, self->count), 0, 2),
        BALE_WITH(in, multiply, bale_build_counter(in, shape.length[axis], 1, 2),
                  map.of[from].step));
    shape.length[axis] = base->shape.length[from];
    map.of[from] = (struct bale_map_axis){axis, 0, 1};
    return take_layers(self, bale_build_view(in, base, &shape, &map), layers, axis);
}

static lifted lift(walk *self, bale_array **nodes);

static lifted lift_input(walk *self, bale_array **nodes, int index) {
    bale_array **inputs = bale_build_memory(self->in, self->count, sizeof *inputs);
    for (int64_t i = 0; inputs && i < self->count; i++)
        inputs[i] = nodes[i]->inputs[index];
    return inputs ? lift(self, inputs) : (lifted){0};
}

static lifted lift_views(walk *self, bale_array **nodes) {
    for (int64_t i = 1; i < self->count; i++)
        if (!same_map(nodes[i], nodes[0]))
            return lift_slices(self, nodes);
    const lifted base = lift_input(self, nodes, 0);
    if (!base.array || base.axis == SHARED)
        return (lifted){base.array ? nodes[0] : NULL, SHARED};
    const bale_map *own = map_of(nodes[0]);
    bale_map map = {.ndim = own->ndim + 1};
    bale_extents shape = {nodes[0]->shape.ndim + 1, {self->count}};
    memcpy(shape.length + 1, nodes[0]->shape.length, (size_t)(shape.ndim - 1) * sizeof(int64_t));
    map.of[base.axis] = (struct bale_map_axis){0, 0, 1};
    for (int axis = 0; axis < own->ndim; axis++) {
        struct bale_map_axis *entry = &map.of[axis + (axis >= base.axis)];
        *entry = own->of[axis];
        entry->axis += entry->axis != BALE_FIXED;
    }
    return (lifted){bale_build_view(self->in, base.array, &shape, &map), 0};
}

static lifted lift_elementwise(walk *self, bale_array **nodes) {
    bale_builder *in = self->in;
    const bale_elementwise *model = (const bale_elementwise *)nodes[0];
    const int count = model->array.input_count, ndim = model->array.shape.ndim;
    lifted inputs[BALE_MAX_ARGUMENTS];
    int axis = SHARED;
    for (int i = 0; i < count; i++) {
        inputs[i] = lift_input(self, nodes, i);
        if (!inputs[i].array)
            return (lifted){0};
        const int added = ndim - model->inputs[i]->shape.ndim;
        inputs[i].array = bale_build_expand(in, inputs[i].array, bale_all_axes(added));
        inputs[i].axis += inputs[i].axis == SHARED ? 0 : added;
        axis = (int)bale_max(axis, inputs[i].axis);
    }
    if (axis == SHARED)
        return (lifted){nodes[0], SHARED};
    bale_array *operands[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < count; i++)
        operands[i] =
            inputs[i].axis == SHARED
                ? bale_build_expand(in, inputs[i].array, bale_axis_set(axis))
                : bale_build_move(in, inputs[i].array, bale_axis_set(inputs[i].axis), axis);
    return (lifted){BALE_MAKE(in, bale_graph_node_like(&in->next, model, operands, in->error)),
                    axis};
}

static lifted lift_reduction(walk *self, bale_array **nodes) {
    const bale_reduction *model = bale_as_reduction(nodes[0]);
    const lifted input = lift_input(self, nodes, 0);
    if (!input.array || input.axis == SHARED)
        return (lifted){input.array ? nodes[0] : NULL, SHARED};
    const bale_axes before = bale_all_axes(input.axis),
                    axes = (model->axes & before) | (model->axes & ~before) << 1;
    return (lifted){bale_build_fold(self->in, model->statistic, input.array, axes,
                                    model->array.dtype, model->correction),
                    input.axis};
}

static lifted lift(walk *self, bale_array **nodes) {
    bale_array *first = nodes[0];
    bool shared = true, alike = first->shape.ndim < BALE_MAX_DIMS - 1;
    for (int64_t i = 1; i < self->count; i++) {
        shared &= same_values(nodes[i], first);
        alike &= same_step(nodes[i], first);
    }
    if (shared || !alike || !bale_build_ok(self->in))
        return (lifted){shared ? first : NULL, SHARED};
    for (int i = 0; i < self->known; i++)
        if (memcmp(self->nodes[i], nodes, (size_t)self->count * sizeof *nodes) == 0)
            return self->results[i];
    if (self->known == MAX_NODES)
        return (lifted){0};
    const int slot = self->known++;
    self->nodes[slot] = nodes;
    const lifted result = first->kind == &bale_elementwise_kind ? lift_elementwise(self, nodes)
                          : bale_as_reduction(first)            ? lift_reduction(self, nodes)
                          : map_of(first)                       ? lift_views(self, nodes)
                          : bale_taken_axis(first) >= 0         ? lift_gathers(self, nodes)
                                                                : (lifted){0};
    return self->results[slot] = bale_build_ok(self->in) ? result : (lifted){0};
}

/* The number of elements that the part's first reduction takes; 0 if there is none near its top. */
static int64_t group_size(const bale_array *part, int depth) {
    if (bale_as_reduction(part))
        return bale_array_size(part->inputs[0]);
    int64_t size = 0;
    if (depth && (map_of(part) || part->kind == &bale_elementwise_kind))
        for (int i = 0; !size && i < part->input_count; i++)
            size = group_size(part->inputs[i], depth - 1);
    return size;
}

/* Stacks parts whose groups have one size. */
static bale_array *stack_class(bale_builder *in, bool *merged, bale_array **parts, int64_t count) {
    const lifted all = lift(&(walk){in, count}, parts);
    if (!all.array || all.axis == SHARED)
        return bale_build_stack(in, parts, count, 0);
    *merged = true;
    return bale_build_move(in, all.array, bale_axis_set(all.axis), 0);
}

/* Gives the number of distinct sizes, or 0 if the parts are no such groups. */
static int classify(int64_t *sizes, uint8_t *class_of, bale_array *const *parts, int64_t count) {
    int classes = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t size = group_size(parts[i], 6);
        int own = 0;
        while (own < classes && sizes[own] != size)
            own++;
        if (!size || own == MAX_CLASSES || parts[i]->dtype != parts[0]->dtype ||
            !bale_shape_equal(&parts[i]->shape, &parts[0]->shape))
            return 0;
        classes += own == classes;
        sizes[class_of[i] = (uint8_t)own] = size;
    }
    return classes;
}

bale_array *bale_build_regrouped(bale_builder *in, bale_array *const *parts, int64_t count,
                                 int axis) {
    int64_t sizes[MAX_CLASSES], *slots = bale_build_memory(in, count, sizeof *slots), placed = 0;
    bale_array *stacks[MAX_CLASSES], **sorted = bale_build_memory(in, count, sizeof *sorted);
    uint8_t *class_of = bale_build_memory(in, count, 1);
    const int classes = class_of ? classify(sizes, class_of, parts, count) : 0;
    bool merged = false;
    for (int own = 0; own < classes; own++) {
        const int64_t first = placed;
        for (int64_t i = 0; i < count; i++)
            if (class_of[i] == own)
                sorted[slots[i] = placed++] = parts[i];
        stacks[own] = stack_class(in, &merged, sorted + first, placed - first);
    }
    if (!merged)
        return bale_build_stack(in, parts, count, axis);
    bale_array *all = bale_build_concatenate(in, stacks, classes, 0);
    if (classes > 1)
        all = bale_build_take(in, all, bale_build_list(in, BALE_INT64, slots, count), 0, false);
    return bale_build_move(in, all, bale_axis_set(0), axis);
}
