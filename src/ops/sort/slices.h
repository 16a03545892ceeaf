/* Work on whole lanes: all elements along some axes, for one index on each of the others. A task
 * reads some lanes into a buffer, and takes them from there a panel at a time. */
#ifndef BALE_OPS_SORT_SLICES_H
#define BALE_OPS_SORT_SLICES_H

#include "exec/blocking.h"

/* The first member of such an operation's state. */
typedef struct bale_lanes {
    bale_sweep sweep;
    bale_axes axes;
    bale_box part; /* of the input */
    int64_t task[BALE_MAX_DIMS];
    int64_t length, count; /* of a lane, and how many a task has at most */
    int64_t panel;         /* lanes */
} bale_lanes;

/* A task's buffer holds `outer` matrices, each with `inner` lanes as its columns. */
typedef struct bale_lane_buffer {
    int64_t outer, length, inner;
} bale_lane_buffer;

/* Makes a supply of each input of the node. End the sweep even if this fails. */
bale_status bale_lanes_begin(bale_lanes *lanes, bale_job *job, bale_array *node,
                             const bale_box *needed, bale_axes axes);

/* Plans tasks for work that takes `task_bytes` for each element of a task and of a panel, and
 * `lane_bytes` for each element of one lane. False if a lane is too long for that. */
bool bale_lanes_plan(bale_lanes *lanes, int64_t task_bytes, int64_t lane_bytes);

/* Readies the supplies for `task`. That may take passes, so the result comes after it. */
bale_status bale_lanes_arrange(bale_lanes *lanes);
bale_status bale_lanes_run(bale_lanes *lanes);

/* Reads a task's lanes from the first supply. With one axis, they come in C order. */
bale_status bale_lanes_read(bale_lane_buffer *buffer, const bale_lanes *lanes, bale_hand *hand,
                            const bale_box *box, void *data);

/* Copies `count` lanes from `first` on, which are in one matrix, to where each is contiguous; or
 * `back`. */
void bale_move_panel(void *panel, void *data, const bale_lane_buffer *buffer, int64_t first,
                     int64_t count, int item_size, bool back);

/* Steps `lane`, which starts as the first, through the lanes of `part`. */
bale_box bale_first_lane(const bale_lanes *lanes);
bool bale_next_lane(bale_box *lane, const bale_lanes *lanes);

#endif
