/* One pass for several sinks. It computes each tile of all their programs at once, and then replays
 * it to each. */
#ifndef BALE_EXEC_TOGETHER_H
#define BALE_EXEC_TOGETHER_H

#include "exec/pass.h"

/* A sink, and what its program was compiled from. */
typedef struct bale_member {
    bale_array *root;
    bale_program program;
    bale_pass *pass;
    bool stores;
} bale_member;

/* Whether a member can follow the tasks of a leader, which reduces unless both store. */
bool bale_can_follow(const bale_member *member, const bale_member *leader);

/* The first leads. They run one by one if the budget is too small for all at once. */
bale_status bale_run_together(bale_member *members, int count);

#endif
