/* Splits a graph into passes. A staged node is computed in passes of its own, which leave a stored
 * array as its result; all other nodes are fused into the passes that use them. */
#ifndef BALE_PLAN_SCHEDULE_H
#define BALE_PLAN_SCHEDULE_H

#include "base/table.h"
#include "graph/graph.h"

typedef enum bale_keeping {
    BALE_KEEP_NOT,
    BALE_KEEP_IN_MEMORY,
    BALE_KEEP_IN_FILE,
    BALE_KEEP_AS_DIGEST /* in memory beside the budget, in place of the more that its formula holds
                         */
} bale_keeping;

typedef struct bale_step {
    bale_array *node;
    bale_array *result; /* of a staged node, from its pass until its last use; or a kept one */
    bool staged;
    bale_keeping keeping; /* all of it is computed, for later calls too: see keep.h */
    const char *reason;   /* why, if it could have been fused */
    bool shared;          /* it is costly, and several passes use it */
    float views;          /* how many times over its views show it */
    int operand_count;    /* 0 if the node is stored or kept, or an outer schedule has its result */
    int64_t pass;         /* the step whose pass uses it; in the end, the last such step */
    int64_t first_done;   /* a list of the steps whose results this one is the last to use */
    int64_t next_done;
    int64_t weight, length; /* the operations that fusing it brings in, and their longest chain */
    uint64_t operands[8];   /* the stored operands that it brings in, hashed to bits */
    uint64_t reads;         /* the same, but the same bit for all views of one */
    int64_t last_staged;    /* the last step that must run before it can be read; or -1 */
} bale_step;

typedef struct bale_schedule {
    bale_step *steps; /* inputs first; the last is `top` */
    int64_t count;
    bale_box *needs;   /* of each step; null if all of each is needed */
    int64_t last_kept; /* the last step that is to be kept, or -1 */
    bale_table index;
    bale_array top; /* its inputs are the roots */
    const struct bale_schedule *outer;
} bale_schedule;

/* `outer` may be null. Free the schedule even if this fails. */
bale_status bale_schedule_make(bale_schedule *schedule, const bale_schedule *outer,
                               bale_array **roots, int count, int64_t budget, bale_error *error);

/* The two halves of that. Between them, `bale_schedule_narrow` finds what is needed of each step.
 */
bale_status bale_schedule_list(bale_schedule *schedule, const bale_schedule *outer,
                               bale_array **roots, int count, bale_error *error);
bale_status bale_schedule_narrow(bale_schedule *schedule, bale_error *error);
bale_status bale_schedule_fuse(bale_schedule *schedule, int64_t budget, bale_error *error);

void bale_schedule_free(bale_schedule *schedule);

/* Null if the node is not in this schedule. */
bale_step *bale_step_of(const bale_schedule *schedule, const bale_array *node);

/* A box that holds all that the roots need of a step. False if they need nothing. */
bool bale_step_needs(bale_box *box, const bale_schedule *schedule, int64_t step);

/* The node's result if it has one, or else the node that stands for it. */
bale_array *bale_schedule_resolve(const bale_schedule *schedule, bale_array *node);

/* Releases the results that no pass after this step's needs; or all. */
void bale_schedule_finish_step(bale_schedule *schedule, int64_t step);
void bale_schedule_forget(bale_schedule *schedule);

#endif
