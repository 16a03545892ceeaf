/* How an operation reads its inputs: any region, from any thread, with all that is fused into them.
 * An input is a compiled node, and a cursor is one thread's access to it. */
#ifndef BALE_EXEC_INPUT_H
#define BALE_EXEC_INPUT_H

#include "base/error.h"
#include "exec/worker.h"

typedef struct bale_op_input {
    bale_job *job;
    bale_array *node; /* borrowed, and only until the input is arranged */
    bale_program program;
} bale_op_input;

/* Nothing outside `part` will be read. Free it even if this fails. */
bale_status bale_op_input_make(bale_op_input *input, bale_job *job, bale_array *node,
                               const bale_box *part);
void bale_op_input_free(bale_op_input *input);

/* Its `unit` is what is best read at once. With `fine`, the least that is not wasteful. */
void bale_op_input_traits(bale_traits *traits, const bale_op_input *input, bool fine);

/* Readies it to be read in boxes of these extents, or of whole units if that is null. Where that
 * would decode the same blocks again and again, this first copies them into another layout. */
bale_status bale_op_input_arrange(bale_op_input *input, const bale_box *part, const int64_t *box);

/* The same, but it always copies. */
bale_status bale_op_input_copy(bale_op_input *input, const bale_box *part, const int64_t *box);

/* Arranges it for work that streams through it, and gives the extents of a step within `limit`. */
bale_status bale_op_input_step(int64_t *step, bale_op_input *input, const bale_box *part,
                               const int64_t *limit);

/* Whether arranging it would copy. */
bool bale_op_input_is_wasteful(const bale_op_input *input, const bale_box *part,
                               const int64_t *box);

/* A zeroed one is ready. */
typedef struct bale_cursor {
    const bale_op_input *input;
    bale_worker worker;
    uint8_t *tile;
} bale_cursor;

/* A cursor that has served another input starts afresh. */
bale_status bale_cursor_read(bale_cursor *cursor, const bale_op_input *input,
                             const bale_region *region, const bale_span *target, bale_error *error);

/* The same for a box, in C order. */
bale_status bale_cursor_fill(bale_cursor *cursor, const bale_op_input *input, const bale_box *box,
                             void *data, bale_error *error);

/* The same for `count` elements of a 1-D input. */
bale_status bale_cursor_line(bale_cursor *cursor, const bale_op_input *input, int64_t start,
                             int64_t count, void *data, bale_error *error);

/* Has `visit` take each tile of a box, with a worker that is about to compute it run by run. */
typedef bale_status bale_tile_visitor(void *user, bale_worker *worker, const bale_box *tile);
bale_status bale_cursor_visit(bale_cursor *cursor, const bale_op_input *input, const bale_box *box,
                              bale_tile_visitor *visit, void *user, bale_error *error);

void bale_cursor_free(bale_cursor *cursor);

#endif
