/* Work on whole slices: all elements along some axes, for one index on each of the others. A task
 * reads some slices into a buffer, and takes them from there a panel at a time. */
#ifndef BALE_OPS_SORT_SLICES_H
#define BALE_OPS_SORT_SLICES_H

#include "plan/blocking.h"

/* The first member of such an operation's state. */
typedef struct bale_slices {
    bale_blocking blocking;
    int ndim;
    bale_axes axes;
    bale_box part; /* of the input */
    int64_t task[BALE_MAX_DIMS];
    int64_t length, count; /* of a slice, and how many a task has at most */
    int64_t panel;         /* slices */
} bale_slices;

/* A task's buffer holds `outer` matrices, each with `inner` slices as its columns. */
typedef struct bale_slice_buffer {
    int64_t outer, length, inner;
} bale_slice_buffer;

/* Compiles each input of the node. End the blocking operator even if this fails. */
bale_status bale_slices_begin(bale_slices *slices, bale_job *job, bale_array *node,
                              const bale_box *needed, bale_axes axes);

/* To the start of another state, with the inputs. */
void bale_slices_move(bale_slices *to, bale_slices *from);

/* Plans tasks for work that takes `task_bytes` for each element of a task and of a panel, and
 * `slice_bytes` for each element of one slice. False if a slice is too long for that. */
bool bale_slices_plan(bale_slices *slices, int64_t task_bytes, int64_t slice_bytes);

/* Readies the inputs for `task`. That may take passes, so the result comes after it. */
bale_status bale_slices_arrange(bale_slices *slices);

/* Moves the `size` bytes of state into the plan. */
bale_status bale_slices_add(bale_slices *slices, size_t size);

/* Reads a task's slices from the first input. With one axis, they come in C order. */
bale_status bale_slices_read(bale_slice_buffer *buffer, const bale_slices *slices,
                             bale_worker_state *local, const bale_box *box, void *data);

/* Copies `count` slices from `first` on, which are in one matrix, to where each is contiguous; or
 * `back`. */
void bale_move_panel(void *panel, void *data, const bale_slice_buffer *buffer, int64_t first,
                     int64_t count, int item_size, bool back);

/* Steps `slice`, which starts as the first, through the slices of `part`. */
int64_t bale_slice_count(const bale_slices *slices);
bale_box bale_first_slice(const bale_slices *slices);
bool bale_next_slice(bale_box *slice, const bale_slices *slices);

#endif
