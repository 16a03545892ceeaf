/* A digest is a lazy result that is much smaller than what its formula holds: an element, a
 * maximum, the mean of a row. While its formula lives, so does all that. So the context lists the
 * variables that hold digests, and plan/collapse.h goes through them now and then. */
#ifndef BALE_ARRAY_DIGESTS_H
#define BALE_ARRAY_DIGESTS_H

#include "array/array.h"

/* A digest is at least that many times smaller. */
#define BALE_DIGEST_RATIO 8

/* About what a node takes. The nodes of a formula that is less deep are not worth counting. */
enum { BALE_NODE_BYTES = 1024, BALE_LEAST_DEPTH = 8 };

/* Lists a new variable, if it holds a digest. */
void bale_digests_add(bale_array *variable);

/* If the list or the memory in use has grown enough since the last time, gives references to the
 * listed variables and their versions, oldest first. Otherwise, or without memory, it gives 0. */
typedef struct bale_digest {
    bale_array *variable, *version;
} bale_digest;
int64_t bale_digests_take(bale_digest **digests, bale_context *context);

/* Releases those. Going through them has taken `visits` steps, which sets the next time. */
void bale_digests_return(bale_digest *digests, int64_t count, int64_t visits);

/* The bytes that formulas may hold beyond need. */
static inline int64_t bale_formula_allowance(int64_t budget) {
    return budget / 16 < (16 << 20) ? budget / 16 : 16 << 20;
}

#endif
