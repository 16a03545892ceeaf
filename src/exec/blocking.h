/* The pass that operations run: it visits a grid of boxes, and each worker reads what it wants. */
#ifndef BALE_EXEC_BLOCKING_H
#define BALE_EXEC_BLOCKING_H

#include "exec/pass.h"

enum { BALE_BLOCKING_INPUTS = 4 };

/* What one worker has. */
typedef struct bale_worker_state {
    bale_cursor cursors[BALE_BLOCKING_INPUTS];
    uint8_t *scratch, *slot; /* they start as zeros */
    bale_error *error;
} bale_worker_state;

/* The first member of an operation's state. It starts as zeros. */
typedef struct bale_blocking bale_blocking;
struct bale_blocking {
    bale_pass pass; /* of which the operation sets `job`, `name`, `weight` and `paces` */
    bale_op_input inputs[BALE_BLOCKING_INPUTS];
    int64_t shared_bytes, scratch_bytes, slot_bytes;
    int64_t foreign_bytes; /* what another library allocates for each worker */
    bale_status (*visit)(bale_blocking *blocking, bale_worker_state *local, const bale_box *box);
    /* Optional: this sees each visit's slot afterwards, in C order and one at a time. */
    void (*retire)(bale_blocking *blocking, uint8_t *slot);
    /* Optional: after all visits. */
    bale_status (*finish)(bale_blocking *blocking);
    /* Optional: in place of one `bale_pass_run`. The inputs and the results now have their memory.
     * It may run the pass many times, with no more bytes than were planned. */
    bale_status (*run)(bale_blocking *blocking);

    /* These are there during a run. */
    uint8_t *shared, *slots;
    bale_worker_state *locals;
    int local_count;
};

extern const bale_sink_type bale_blocking_sink;

/* Makes its next run visit what `part` has of each cell of a grid with these extents. */
void bale_blocking_cover(bale_blocking *blocking, int ndim, const bale_box *part,
                         const int64_t *extents);

/* Takes `bytes` from the front of some scratch, and leaves what follows aligned. */
static inline void *bale_carve(uint8_t **scratch, int64_t bytes) {
    void *taken = *scratch;
    *scratch += (bytes + 63) / 64 * 64;
    return taken;
}

/* What aligning costs a scratch of a few parts. */
#define BALE_CARVING 1024

#endif
