/* Sorting along an axis. */
#include "ops/sort/sort.h"

#include "base/util.h"
#include "kernel/copy.h"
#include "ops/sort/compound.h"
#include "ops/sort/order.h"
#include "plan/planner.h"

typedef struct sorter {
    bale_slices slices;
    const bale_sort_node *node;
    bale_array *target;
} sorter;

void bale_sort_keys(const bale_sorting *self, int64_t count, int64_t offset) {
    uint32_t *order = self->carried
                          ? (uint32_t *)((uint8_t *)self->scratch + count * (self->key_size + 4))
                          : NULL;
    self->kernels->sort(self->keys, order, (size_t)count, self->scratch);
    if (order && self->given)
        bale_copy_ordered(self->carried, self->given, order, count, self->item_size);
    for (int64_t i = 0; order && !self->given && i < count; i++)
        ((int64_t *)self->carried)[i] = offset + order[i];
}

static void sort_each(bale_sorting sorting, uint8_t *keys, uint8_t *carried, int64_t slices,
                      int64_t length) {
    for (int64_t slice = 0; slice < slices; slice++) {
        sorting.keys = keys + slice * length * sorting.key_size;
        sorting.carried = carried ? carried + slice * length * sorting.item_size : NULL;
        bale_sort_keys(&sorting, length, 0);
    }
}

static bale_status sort_task(bale_blocking *blocking, bale_worker_state *local,
                             const bale_box *box) {
    const sorter *self = (sorter *)blocking;
    const bale_array *node = &self->node->array;
    const int64_t length = self->slices.length, task = self->slices.count * length,
                  panel = self->slices.panel * length;
    const int key_size = node->inputs[0]->dtype->size,
              item_size = self->node->carries ? node->dtype->size : 0;
    uint8_t *scratch = local->scratch;
    uint8_t *keys = bale_carve(&scratch, task * key_size),
            *panel_keys = bale_carve(&scratch, panel * key_size);
    uint8_t *items = bale_carve(&scratch, task * item_size),
            *panel_items = bale_carve(&scratch, panel * item_size);
    const bale_sorting sorting = {
        &blocking->pass.job->kernels->keys[node->inputs[0]->dtype->type], .scratch = scratch,
        .given = node->input_count > 1 ? panel_items : NULL, key_size, item_size};
    bale_slice_buffer buffer;
    BALE_TRY(bale_slices_read(&buffer, &self->slices, local, box, keys));
    if (sorting.given)
        BALE_TRY(bale_cursor_fill(&local->cursors[1], &blocking->inputs[1], box, panel_items,
                                  local->error));
    if (buffer.inner == 1)
        sort_each(sorting, keys, item_size ? items : NULL, buffer.outer, length);
    for (int64_t first = 0, count; buffer.inner > 1 && first < buffer.outer * buffer.inner;
         first += count) {
        count = bale_min(self->slices.panel, buffer.inner - first % buffer.inner);
        bale_move_panel(panel_keys, keys, &buffer, first, count, key_size, false);
        sort_each(sorting, panel_keys, item_size ? panel_items : NULL, count, length);
        bale_move_panel(item_size ? panel_items : panel_keys, item_size ? items : keys, &buffer,
                        first, count, node->dtype->size, true);
    }
    return self->target->kind->write(self->target, box, item_size ? items : keys, local->error);
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)index;
    *part = *box;
    bale_whole_axes(part, &node->shape, bale_axis_set(((const bale_sort_node *)node)->axis));
}

static bale_status sort_slices(bale_array **result, sorter *self) {
    const bale_array *node = &self->node->array;
    const int key_size = node->inputs[0]->dtype->size;
    if (self->node->compared ||
        !bale_slices_plan(&self->slices, key_size + (self->node->carries ? node->dtype->size : 0),
                          key_size + 8))
        return bale_external_sort(result, &self->slices, self->node);
    BALE_TRY(bale_slices_arrange(&self->slices));
    BALE_TRY(bale_plan_result(result, &self->slices.blocking.pass, node->dtype, &node->shape,
                              &self->slices.part, self->slices.task));
    self->target = *result;
    return bale_slices_add(&self->slices, sizeof *self);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    sorter self = {{{{.name = "sort", .weight = 16}, .visit = sort_task}},
                   .node = (bale_sort_node *)node};
    bale_status status =
        bale_slices_begin(&self.slices, job, node, needed, bale_axis_set(self.node->axis));
    if (status == BALE_OK)
        status = sort_slices(result, &self);
    return bale_blocking_end(&self.slices.blocking, status);
}

static const bale_kind sort_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

/* With no `dtype`, it gives the keys. */
static bale_array *new_sort(bale_builder *in, bale_array *keys, bale_array *values,
                            const bale_dtype *dtype, int axis) {
    bale_sort_node *self =
        bale_build_node(in, &sort_kind, sizeof *self, dtype ? dtype : keys->dtype, &keys->shape,
                        (bale_array *[]){keys, values}, values ? 2 : 1);
    if (!self)
        return bale_build_nothing(in);
    self->axis = axis;
    self->carries = dtype != NULL;
    return &self->array;
}

bale_array *bale_build_sort(bale_builder *in, bale_array *array, int axis, bool descending) {
    if (array->uniform || bale_array_size(array) < 2)
        return array;
    if (bale_is_compound(array->dtype))
        return bale_build_compound_sort(in, array, axis, descending);
    bale_array *keys = new_sort(in, bale_build_keys(in, BALE_OP_KEY, array), NULL, NULL, axis);
    keys = bale_build_own(in, BALE_OP_UNKEY, keys, bale_working_dtype(array->dtype));
    return bale_build_flip(in, bale_build_cast(in, keys, array->dtype),
                           descending ? bale_axis_set(axis) : 0);
}

bale_array *bale_build_argsort(bale_builder *in, bale_array *array, int axis, bool descending) {
    if (bale_array_size(array) == 0)
        return bale_build_full(in, BALE_INT64, &array->shape, bale_int(0));
    if (bale_is_compound(array->dtype))
        return bale_build_compound_argsort(in, array, axis, descending);
    bale_array *keys = bale_build_keys(in, BALE_OP_RANK, array);
    return new_sort(in, descending ? BALE_UNARY(in, invert, keys) : keys, NULL, BALE_INT64, axis);
}

bale_array *bale_build_sort_by(bale_builder *in, bale_array *keys, bale_array *values) {
    if (values->uniform || bale_array_size(values) < 2)
        return values;
    return new_sort(in, bale_build_keys(in, BALE_OP_RANK, keys), values, values->dtype, 0);
}

bale_array *bale_build_sort_bytes(bale_builder *in, bale_array *array, int key_size) {
    bale_array *sorted = new_sort(in, array, NULL, NULL, 0);
    if (bale_build_ok(in))
        ((bale_sort_node *)sorted)->compared = key_size;
    return sorted;
}

bale_array *bale_build_unsort(bale_builder *in, bale_array *keys, bale_array *values) {
    return bale_build_sort_by(in, bale_build_argsort(in, keys, 0, false), values);
}
