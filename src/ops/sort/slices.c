#include "ops/sort/slices.h"

#include "base/util.h"
#include "kernel/copy.h"

/* Elements. A longer slice would keep the other threads, and Ctrl-C, waiting. */
#define LONGEST_SLICE BALE_MIB
#define TASK_ITEMS (128 * BALE_KIB)

enum { WIDEST_PANEL = 16 };

static int axis_count(const bale_slices *self) { return self->ndim; }

bale_status bale_slices_begin(bale_slices *self, bale_job *job, bale_array *node,
                              const bale_box *needed, bale_axes axes) {
    self->blocking.pass.job = job;
    self->axes = axes;
    self->ndim = node->inputs[0]->shape.ndim;
    bale_input_needs(&self->part, node, 0, needed);
    self->length = bale_volume_on(node->inputs[0]->shape.ndim, self->part.count, axes);
    for (int i = 0; i < node->input_count; i++)
        BALE_TRY(bale_op_input_make(&self->blocking.inputs[i], job, node->inputs[i], &self->part));
    return BALE_OK;
}

void bale_slices_move(bale_slices *to, bale_slices *from) {
    *to = *from;
    memset(from->blocking.inputs, 0, sizeof from->blocking.inputs);
}

bool bale_slices_plan(bale_slices *self, int64_t task_bytes, int64_t slice_bytes) {
    const bale_job *job = self->blocking.pass.job;
    const int ndim = axis_count(self);
    const int64_t room = (bale_job_room(job) / self->length - slice_bytes) / task_bytes;
    if (self->length > LONGEST_SLICE || room < 2)
        return false;
    bale_extents kept = {ndim};
    memcpy(kept.length, self->part.count, sizeof kept.length);
    kept = bale_shape_reduced(&kept, self->axes);
    const int64_t slices = bale_volume(ndim, kept.length),
                  target = bale_max(TASK_ITEMS / self->length, 1);
    const int64_t panel = bale_clamp(room / 4, 1, WIDEST_PANEL);
    const int64_t share =
        bale_ceil_div(slices, bale_clamp(slices / target * 4, 1, job->settings.threads));
    bale_traits traits;
    bale_op_input_traits(&traits, self->blocking.inputs, false);
    self->count = bale_fit_box(self->task, ndim, kept.length, traits.unit, target,
                               bale_min(room - panel, share));
    self->panel = bale_min(panel, self->count);
    for (int axis = 0; axis < ndim; axis++)
        self->task[axis] =
            bale_has_axis(self->axes, axis) ? self->part.count[axis] : self->task[axis];
    self->blocking.scratch_bytes =
        self->length * ((self->count + self->panel) * task_bytes + slice_bytes);
    return true;
}

bale_status bale_slices_arrange(bale_slices *self) {
    for (int i = 0; i < BALE_BLOCKING_INPUTS && self->blocking.inputs[i].job; i++)
        BALE_TRY(bale_op_input_arrange(&self->blocking.inputs[i], self->task));
    return BALE_OK;
}

bale_status bale_slices_add(bale_slices *self, size_t size) {
    return bale_plan_blocking(&self->blocking, size, axis_count(self), &self->part, self->task);
}

bale_status bale_slices_read(bale_slice_buffer *buffer, const bale_slices *self,
                             bale_worker_state *local, const bale_box *box, void *data) {
    const bale_op_input *input = self->blocking.inputs;
    const int ndim = axis_count(self);
    const bale_axes after = ~bale_all_axes(32 - __builtin_clz(self->axes));
    const bale_axes groups[] = {after, self->axes, ~(after | self->axes)};
    bale_span span = {.data = data};
    int64_t stride = input->program.dtype->size;
    for (int i = 0; i < BALE_COUNT(groups); i++) {
        for (int axis = ndim - 1; axis >= 0; axis--) {
            if (bale_has_axis(groups[i], axis)) {
                span.strides[axis] = stride;
                stride *= box->count[axis];
            }
        }
    }
    *buffer = (bale_slice_buffer){bale_volume_on(ndim, box->count, groups[2]), self->length,
                                  bale_volume_on(ndim, box->count, after)};
    const bale_region region = bale_box_region(ndim, box);
    return bale_cursor_read(local->cursors, input, &region, &span, local->error);
}

void bale_move_panel(void *panel, void *data, const bale_slice_buffer *buffer, int64_t first,
                     int64_t count, int item_size, bool back) {
    const int64_t inner = buffer->inner, lengths[] = {count, buffer->length};
    const bale_span rows = bale_dense_span(panel, 2, lengths, item_size);
    const bale_span columns = {
        (uint8_t *)data + (first / inner * inner * buffer->length + first % inner) * item_size,
        {item_size, inner * item_size}};
    bale_copy_span(back ? &columns : &rows, back ? &rows : &columns, 2, lengths, item_size, false);
}

int64_t bale_slice_count(const bale_slices *self) {
    return bale_volume_on(self->ndim, self->part.count, ~self->axes);
}

bale_box bale_first_slice(const bale_slices *self) {
    bale_box slice = self->part;
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        slice.count[axis] = bale_has_axis(self->axes, axis) ? slice.count[axis] : 1;
    return slice;
}

bool bale_next_slice(bale_box *slice, const bale_slices *self) {
    int64_t end[BALE_MAX_DIMS];
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        end[axis] =
            self->part.start[axis] + (bale_has_axis(self->axes, axis) ? 1 : self->part.count[axis]);
    return bale_next_index(axis_count(self), slice->start, self->part.start, end);
}
