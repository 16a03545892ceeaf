/* The cost model. It answers one question: is it faster to store an input first, or to read it
 * where it is? Operators only describe how they will read, in a `bale_access`. keep.h asks the same
 * across calls.
 *
 * All costs are nanoseconds of one core, and are constants, so a plan never depends on a clock.
 *
 * Take a sort along time of 1000 maps, in tasks that meet each block ten times. For each byte:
 *
 *                          read in place        copy to memory           copy to a file
 *     pack                 8.8 x 0.12 = 1.06    0.12 + 0.16 + 0.12       0.12 + 0.4 + 0.4 = 0.92
 *     zstd, in a file      8.8 x 0.47 = 4.1     0.47 + 0.16 + 0.12       0.47 + 0.4 + 0.4 = 1.27
 *
 * Both are copied. At five times, pack would only be copied to memory. It is 8.8 and not 10 because
 * of BALE_TOLERATED_WASTE.
 *
 * Three limits store an input whatever it costs: the budget (fit.h), the operands and the length of
 * one program (schedule.c), and the depth of readers that call each other (pipelined.c). */
#ifndef BALE_PLAN_COST_H
#define BALE_PLAN_COST_H

#include "exec/pass.h"

/* For each byte: reading it from RAM into a buffer; one more trip through RAM; the first touch of
 * its page; writing it to a spill file, or reading it there; and one elementwise operation. */
#define BALE_NS_READ 0.12
#define BALE_NS_MOVE 0.06
#define BALE_NS_TOUCH 0.1
#define BALE_NS_SPILL 0.4
#define BALE_NS_OPERATION 0.033

/* For each byte that an operation with passes of its own gives; and for planning one node. */
#define BALE_NS_ALGORITHM 1.0
#define BALE_NS_NODE 500.0

/* For starting a pass; and for an element from a function of the caller's, assuming the worst. */
#define BALE_NS_PASS 30000.0
#define BALE_NS_FOREIGN 1e5

/* Tiles and blocks that do not line up decode up to this many times the least possible. That is
 * accepted without a window or a copy, since estimates of waste are upper bounds. */
#define BALE_TOLERATED_WASTE 2.2

/* How an operator will read an input. The counts are of elements. */
typedef struct bale_access {
    int item_size;
    double cost;   /* of making one element */
    double items;  /* that a copy would hold */
    double least;  /* that are made once anyway, to fill that copy */
    double made;   /* without a copy: again and again, or along with the wanted ones */
    double wanted; /* that the operator gets */
    bool rough;    /* `made` is an upper bound, from the shapes of blocks */
    double reads;  /* of small boxes, one call each */
    double points; /* that are sorted batch by batch, unless the input is in memory */
    /* What becomes of a copy that the budget does not hold. SORTS: there is none, but all the
     * wanted places are sorted, read in that order, and sorted back. */
    enum { BALE_ELSE_SPILLS, BALE_ELSE_SORTS, BALE_ELSE_NOTHING } otherwise;
} bale_access;

/* Reads each of `items` elements `times` times. */
bale_access bale_access_of(int64_t items, int item_size, double cost, double times);

/* For each byte of a copy that `fits` in memory or not: storing it, and reading it once. A search
 * that picks tiles and copies together, as that for a matrix product, weighs these itself. */
double bale_storing_cost(bool fits);
double bale_rereading_cost(bool fits);

/* Whether storing first is faster, if the copy `fits` in memory or not. */
bool bale_copy_pays(const bale_access *access, bool fits);

/* The same at this point of the job's plan. */
bool bale_should_store(bale_job *job, const bale_access *access);

/* Of one element of a stored array, which knows its codec and where it lies; and of a program. */
double bale_reading_cost(const bale_array *array);
double bale_program_cost(const bale_program *program);

#endif
