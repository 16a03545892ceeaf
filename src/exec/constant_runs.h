/* Memoizes the run that has one value in every source: land in an ocean's field, or no rain.
 *
 * pack tells such a run from its record. A worker computes the first one, and keeps the result
 * for as long as later ones have the same values. Those are then neither decoded nor computed. */
#ifndef BALE_EXEC_CONSTANT_RUNS_H
#define BALE_EXEC_CONSTANT_RUNS_H

#include "exec/scan.h"

typedef enum bale_run_kind {
    BALE_RUN_VARIES,
    BALE_RUN_CONSTANT,
    BALE_RUN_REPEATED /* with the values of the last constant one */
} bale_run_kind;

/* Whether the program can meet such runs, and gives the same for the same values. */
bool bale_program_memoizes(const bale_program *program);

/* Looks at the next whole run of each source, and notes a constant one in its scan. `known` tells
 * whether the result for the values that are noted there is at hand, and is cleared if they change.
 */
bale_run_kind bale_peek_run(bool *known, bale_scanner *scans, int count);

/* Goes past a run that was found to be repeated. */
void bale_skip_run(bale_scanner *scans, int count);

#endif
