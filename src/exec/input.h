/* How an operation reads its inputs: any region, from any thread, with all that is fused into them.
 * A supply is a compiled node, and a tap is one thread's access to it. */
#ifndef BALE_EXEC_INPUT_H
#define BALE_EXEC_INPUT_H

#include "base/error.h"
#include "exec/worker.h"

typedef struct bale_supply {
    bale_job *job;
    bale_array *node; /* borrowed, and only until the supply is arranged */
    bale_program program;
} bale_supply;

/* Nothing outside `part` will be read. Free it even if this fails. */
bale_status bale_supply_make(bale_supply *supply, bale_job *job, bale_array *node,
                             const bale_box *part);
void bale_supply_free(bale_supply *supply);

/* Its `unit` is what is best read at once. With `fine`, the least that is not wasteful. */
void bale_supply_traits(bale_traits *traits, const bale_supply *supply, bool fine);

/* Readies it to be read in boxes of these extents, or of whole units if that is null. Where that
 * would decode the same blocks again and again, this first copies them into another layout. */
bale_status bale_supply_arrange(bale_supply *supply, const bale_box *part, const int64_t *box);

/* The same, but it always copies. */
bale_status bale_supply_copy(bale_supply *supply, const bale_box *part, const int64_t *box);

/* Arranges it for work that streams through it, and gives the extents of a step within `limit`. */
bale_status bale_supply_step(int64_t *step, bale_supply *supply, const bale_box *part,
                             const int64_t *limit);

/* Whether arranging it would copy. */
bool bale_supply_is_wasteful(const bale_supply *supply, const bale_box *part, const int64_t *box);

/* A zeroed one is ready. */
typedef struct bale_tap {
    const bale_supply *supply;
    bale_worker worker;
    uint8_t *tile;
} bale_tap;

/* A tap that has served another supply starts afresh. */
bale_status bale_tap_read(bale_tap *tap, const bale_supply *supply, const bale_region *region,
                          const bale_span *target, bale_error *error);

/* The same for a box, in C order. */
bale_status bale_tap_fill(bale_tap *tap, const bale_supply *supply, const bale_box *box, void *data,
                          bale_error *error);

/* The same for `count` elements of a 1-D supply. */
bale_status bale_tap_line(bale_tap *tap, const bale_supply *supply, int64_t start, int64_t count,
                          void *data, bale_error *error);

/* Has `visit` take each tile of a box, with a worker that is about to compute it run by run. */
typedef bale_status bale_tile_visitor(void *user, bale_worker *worker, const bale_box *tile);
bale_status bale_tap_visit(bale_tap *tap, const bale_supply *supply, const bale_box *box,
                           bale_tile_visitor *visit, void *user, bale_error *error);

void bale_tap_free(bale_tap *tap);

#endif
