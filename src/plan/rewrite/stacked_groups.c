/* The parts' graphs are walked side by side, and built again with one more axis for the part, as
 * JAX's vmap does. They may differ only in which layers of a common source they take. */
#include "plan/rewrite/stacked_groups.h"

#include "base/util.h"

enum { MAX_NODES = 64, SHARED = -1 };

/* What stands for a node of each part. No array means that they differ too much. */
typedef struct lifted {
    bale_array *array;
    int axis; /* of the parts, or SHARED if all have the same node */
} lifted;

typedef struct walk {
    bale_builder *in;
    const bale_layer_builder *layers;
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

static lifted lift_gathers(walk *self, bale_array **nodes) {
    int axis = bale_taken_axis(nodes[0]);
    bale_array **rows = bale_build_memory(self->in, self->count, sizeof *rows);
    for (int64_t i = 0; rows && i < self->count; i++) {
        if (bale_taken_axis(nodes[i]) != axis ||
            !same_values(nodes[i]->inputs[0], nodes[0]->inputs[0]))
            return (lifted){0};
        rows[i] = nodes[i]->inputs[1];
    }
    bale_array *taken =
        rows ? self->layers->of_indices(self->in, &axis, nodes[0]->inputs[0], rows, self->count)
             : NULL;
    return (lifted){taken, axis};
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
    int axis = (int)map.of[from].axis;
    bale_extents shape = nodes[0]->shape;
    const bale_slice_set slices = {starts, self->count, shape.length[axis], map.of[from].step};
    shape.length[axis] = base->shape.length[from];
    map.of[from] = (struct bale_map_axis){axis, 0, 1};
    bale_array *taken =
        self->layers->of_slices(in, &axis, bale_build_view(in, base, &shape, &map), &slices);
    return (lifted){taken, axis};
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

static int64_t group_size(const bale_array *part, int depth) {
    if (bale_as_reduction(part))
        return bale_array_size(part->inputs[0]);
    int64_t size = 0;
    if (depth && (map_of(part) || part->kind == &bale_elementwise_kind))
        for (int i = 0; !size && i < part->input_count; i++)
            size = group_size(part->inputs[i], depth - 1);
    return size;
}

int64_t bale_group_size(const bale_array *part) { return group_size(part, 6); }

bale_array *bale_merge_groups(bale_builder *in, bale_array **parts, int64_t count,
                              const bale_layer_builder *layers) {
    const lifted all = lift(&(walk){in, layers, count}, parts);
    return all.array && all.axis != SHARED
               ? bale_build_move(in, all.array, bale_axis_set(all.axis), 0)
               : NULL;
}
