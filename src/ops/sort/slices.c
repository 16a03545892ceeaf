#include "ops/sort/slices.h"

#include "base/util.h"
#include "kernel/copy.h"

/* Elements. A longer lane would keep the other threads, and Ctrl-C, waiting. */
#define LONGEST_LANE BALE_MIB
#define TASK_ITEMS (128 * BALE_KIB)

enum { WIDEST_PANEL = 16 };

static int axis_count(const bale_lanes *self) { return self->sweep.supplies->program.shape.ndim; }

bale_status bale_lanes_begin(bale_lanes *self, bale_job *job, bale_array *node,
                             const bale_box *needed, bale_axes axes) {
    self->sweep.pass.job = job;
    self->axes = axes;
    bale_input_needs(&self->part, node, 0, needed);
    self->length = bale_volume_on(node->inputs[0]->shape.ndim, self->part.count, axes);
    for (int i = 0; i < node->input_count; i++)
        BALE_TRY(bale_supply_make(&self->sweep.supplies[i], job, node->inputs[i], &self->part));
    return BALE_OK;
}

bool bale_lanes_plan(bale_lanes *self, int64_t task_bytes, int64_t lane_bytes) {
    const bale_job *job = self->sweep.pass.job;
    const int ndim = axis_count(self);
    const int64_t room = (bale_job_room(job) / self->length - lane_bytes) / task_bytes;
    if (self->length > LONGEST_LANE || room < 2)
        return false;
    bale_extents kept = {ndim};
    memcpy(kept.length, self->part.count, sizeof kept.length);
    kept = bale_shape_reduced(&kept, self->axes);
    const int64_t lanes = bale_volume(ndim, kept.length),
                  target = bale_max(TASK_ITEMS / self->length, 1);
    const int64_t panel = bale_clamp(room / 4, 1, WIDEST_PANEL);
    const int64_t share =
        bale_ceil_div(lanes, bale_clamp(lanes / target * 4, 1, job->settings.threads));
    bale_traits traits;
    bale_supply_traits(&traits, self->sweep.supplies, false);
    self->count = bale_fit_box(self->task, ndim, kept.length, traits.unit, target,
                               bale_min(room - panel, share));
    self->panel = bale_min(panel, self->count);
    for (int axis = 0; axis < ndim; axis++)
        self->task[axis] =
            bale_has_axis(self->axes, axis) ? self->part.count[axis] : self->task[axis];
    self->sweep.scratch_bytes =
        self->length * ((self->count + self->panel) * task_bytes + lane_bytes);
    return true;
}

bale_status bale_lanes_arrange(bale_lanes *self) {
    for (int i = 0; i < BALE_SWEEP_SUPPLIES && self->sweep.supplies[i].job; i++)
        BALE_TRY(bale_supply_arrange(&self->sweep.supplies[i], &self->part, self->task));
    return BALE_OK;
}

bale_status bale_lanes_run(bale_lanes *self) {
    return bale_sweep_run(&self->sweep, axis_count(self), &self->part, self->task);
}

bale_status bale_lanes_read(bale_lane_buffer *buffer, const bale_lanes *self, bale_hand *hand,
                            const bale_box *box, void *data) {
    const bale_supply *supply = self->sweep.supplies;
    const int ndim = axis_count(self);
    const bale_axes after = ~bale_all_axes(32 - __builtin_clz(self->axes));
    const bale_axes groups[] = {after, self->axes, ~(after | self->axes)};
    bale_span span = {.data = data};
    int64_t stride = supply->program.dtype->size;
    for (int i = 0; i < BALE_COUNT(groups); i++) {
        for (int axis = ndim - 1; axis >= 0; axis--) {
            if (bale_has_axis(groups[i], axis)) {
                span.strides[axis] = stride;
                stride *= box->count[axis];
            }
        }
    }
    *buffer = (bale_lane_buffer){bale_volume_on(ndim, box->count, groups[2]), self->length,
                                 bale_volume_on(ndim, box->count, after)};
    const bale_region region = bale_box_region(ndim, box);
    return bale_tap_read(hand->taps, supply, &region, &span, hand->error);
}

void bale_move_panel(void *panel, void *data, const bale_lane_buffer *buffer, int64_t first,
                     int64_t count, int item_size, bool back) {
    const int64_t inner = buffer->inner, lengths[] = {count, buffer->length};
    const bale_span rows = bale_dense_span(panel, 2, lengths, item_size);
    const bale_span columns = {
        (uint8_t *)data + (first / inner * inner * buffer->length + first % inner) * item_size,
        {item_size, inner * item_size}};
    bale_copy_span(back ? &columns : &rows, back ? &rows : &columns, 2, lengths, item_size, false);
}

bale_box bale_first_lane(const bale_lanes *self) {
    bale_box lane = self->part;
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        lane.count[axis] = bale_has_axis(self->axes, axis) ? lane.count[axis] : 1;
    return lane;
}

bool bale_next_lane(bale_box *lane, const bale_lanes *self) {
    int64_t end[BALE_MAX_DIMS];
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        end[axis] =
            self->part.start[axis] + (bale_has_axis(self->axes, axis) ? 1 : self->part.count[axis]);
    return bale_next_index(axis_count(self), lane->start, self->part.start, end);
}
