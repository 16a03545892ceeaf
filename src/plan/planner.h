/* A physical plan while it is built: its operators so far, and the memory that will be in use after
 * the last of them. Nothing here reads or writes an element, so no plan depends on values. */
#ifndef BALE_PLAN_PLANNER_H
#define BALE_PLAN_PLANNER_H

#include "exec/physical_plan.h"
#include "exec/pipelined.h"
#include "plan/schedule.h"

typedef struct bale_planner {
    bale_physical_plan plan;
    bale_schedule *schedule; /* of the graph that is being planned */
    bool spills;             /* intermediates go to files, whatever the budget has */
    bool beside_budget;      /* they go to memory that does not count */
    bool refused;            /* a pass did not fit the budget */
    bale_array **live;       /* the intermediates and pipelined operators without a RELEASE yet */
    int64_t live_count, unchecked;
    int64_t held, reserved; /* the bytes of those in memory; and the most that they have been */
    int64_t bytes;          /* that the operators themselves take */
    int32_t passes;         /* so far */
    int64_t effort;         /* the elements of all those */
    struct bale_explanation *explanation; /* takes the plan, unless it is to run */
    int64_t handed_over;                  /* the instalments that have gone there, or run */
} bale_planner;

/* Adds an intermediate for a pass to write: in memory if the budget has room, and otherwise in a
 * file. `part` is null for all, and `cell` for one; see exec/intermediate.h. */
bale_status bale_plan_result(bale_array **result, bale_pass *pass, const bale_dtype *dtype,
                             const bale_extents *shape, const bale_box *part, const int64_t *cell);

/* Whether one of this size would be in memory. */
bool bale_plan_fits(bale_job *job, int64_t bytes);

/* The most bytes that the next pass can have. */
int64_t bale_plan_room(bale_job *job);

/* Takes over a pass that is fitted, even if this fails. */
bale_status bale_plan_add_pass(bale_pass *pass);
bale_status bale_plan_add_pipelined(bale_pipelined *pipelined);

/* Adds the KEEP that the job owes a node. Without a `result`, nothing is kept after all. */
bale_status bale_plan_add_keep(bale_job *job, bale_array *node, bale_array *result);

/* Keeps an array alive for the operators so far. */
bale_status bale_plan_keep(bale_job *job, bale_array *array);

/* Runs or explains the operators so far, which are about this `share` of all. */
bale_status bale_plan_hand_over(bale_job *job, double share);

/* What the operators so far and the schedule take themselves. */
int64_t bale_plan_bytes(const bale_job *job);

/* Whether the plan takes so much memory that it had better be handed over before it is complete. */
bool bale_plan_is_long(const bale_job *job);

/* Frees all, and gives the budget back what the job still holds. */
void bale_planner_end(bale_job *job);

#endif
