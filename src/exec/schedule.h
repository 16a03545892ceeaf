/* Splits a graph into passes. A staged node is computed in a pass of its own and kept as an
 * intermediate; all other nodes are fused into the passes that use them. */
#ifndef BALE_EXEC_SCHEDULE_H
#define BALE_EXEC_SCHEDULE_H

#include "base/table.h"
#include "graph/graph.h"

typedef struct bale_step {
    bale_array *node;
    bale_array *result; /* of a staged node, from its pass until its last use */
    bool staged;
    int64_t pass;       /* the step whose pass uses it; in the end, the last such step */
    int64_t first_done; /* a list of the steps whose results this one is the last to use */
    int64_t next_done;
    int64_t weight, length; /* the operations that fusing it brings in, and their longest chain */
    uint64_t operands[8];   /* the stored operands that it brings in, hashed to bits */
} bale_step;

typedef struct bale_schedule {
    bale_step *steps; /* inputs first; the last is the root, which is not marked as staged */
    int64_t count, passes;
    bale_table index;
} bale_schedule;

/* Free the schedule even if this fails. */
bale_status bale_schedule_make(bale_schedule *schedule, bale_array *root, int64_t budget,
                               bale_error *error);
void bale_schedule_free(bale_schedule *schedule);

/* The node's result if it has one, or else the node. */
bale_array *bale_schedule_resolve(const bale_schedule *schedule, bale_array *node);

/* Releases the results that no pass after this step's needs. */
void bale_schedule_finish_step(bale_schedule *schedule, int64_t step);

#endif
