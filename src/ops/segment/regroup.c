/* Sorts the parts of a stack by the size of their groups, and has plan/rewrite/stacked_groups.h
 * merge those of each size. */
#include "ops/segment/regroup.h"

#include "base/util.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "plan/rewrite/stacked_groups.h"

enum { MAX_CLASSES = 32 };

/* `layers` has a row of indices for each part. They are read in the source's order, if either the
 * rows or the columns are in that order. */
static bale_array *take_layers(bale_builder *in, int *axis, bale_array *source,
                               bale_array *layers) {
    for (int in_turns = 0; in_turns < 2 && bale_build_ok(in); in_turns++) {
        bale_array *grid = in_turns ? bale_build_permute(in, layers, (int[]){1, 0}) : layers;
        bool local;
        bale_array *order =
            bale_build_checked_index(in, bale_build_keep(in, bale_build_ravel(in, grid)), *axis,
                                     source->shape.length[*axis], &local);
        if (!local)
            continue;
        bale_array *taken =
            bale_build_take(in, source, bale_build_reshape(in, order, &grid->shape), *axis, true);
        *axis += in_turns;
        return taken;
    }
    return NULL;
}

static bale_array *of_indices(bale_builder *in, int *axis, bale_array *source, bale_array **rows,
                              int64_t count) {
    for (int64_t i = 0; i < count; i++)
        rows[i] = bale_build_ravel(in, rows[i]);
    return take_layers(in, axis, source, bale_build_stack(in, rows, count, 0));
}

static bale_array *of_slices(bale_builder *in, int *axis, bale_array *source,
                             const bale_slice_set *slices) {
    if (slices->length > bale_build_budget(in) / 64 / slices->count)
        return NULL;
    bale_array *starts = bale_build_list(in, BALE_INT64, slices->starts, slices->count),
               *steps = BALE_WITH(in, multiply, bale_build_counter(in, slices->length, 1, 2),
                                  slices->step);
    return take_layers(in, axis, source,
                       BALE_BINARY(in, add, bale_build_align(in, starts, 0, 2), steps));
}

/* Stacks parts whose groups have one size. */
static bale_array *stack_class(bale_builder *in, bool *merged, bale_array **parts, int64_t count) {
    bale_array *all =
        bale_merge_groups(in, parts, count, &(bale_layer_builder){of_indices, of_slices});
    *merged |= all != NULL;
    return all ? all : bale_build_stack(in, parts, count, 0);
}

/* Gives the number of distinct sizes, or 0 if the parts are no such groups. */
static int classify(int64_t *sizes, uint8_t *class_of, bale_array *const *parts, int64_t count) {
    int classes = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t size = bale_group_size(parts[i]);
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
