/* How an operation reads its inputs: any region, from any thread, with all that is fused into them.
 * An input is a compiled node, and a cursor is one thread's access to it. */
#ifndef BALE_EXEC_INPUT_H
#define BALE_EXEC_INPUT_H

#include "base/error.h"
#include "exec/range.h"
#include "exec/tiling.h"
#include "exec/worker.h"

typedef struct bale_op_input {
    bale_job *job;
    bale_program program;
} bale_op_input;

/* Its `unit` is what is best read at once. With `fine`, the least that is not wasteful. */
void bale_op_input_traits(bale_traits *traits, const bale_op_input *input, bool fine);

/* Where its elements lie, if they are in memory as they are. Until its program is opened, this
 * only tells whether they will be, and with which strides. */
bale_span bale_op_input_memory(const bale_op_input *input);

/* Its tiles follow a source's blocks, or else this gives false. Then they are whole units, and span
 * as much of `extents` as they can. */
bool bale_op_input_tiles(bale_tiling *tiling, const bale_op_input *input, const int64_t *extents);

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

/* `bale_worker_range` of exec/pruning.h. */
bale_status bale_cursor_range(const bale_range **range, bale_cursor *cursor,
                              const bale_op_input *input, const bale_box *box, bale_error *error);

void bale_cursor_free(bale_cursor *cursor);

#endif
