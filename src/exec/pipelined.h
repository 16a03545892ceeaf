/* The result of an operation that needs no pass of its own, such as a reshape or a concatenation: a
 * stored array whose readers get each region from the operation's inputs. It lives within its job.
 */
#ifndef BALE_EXEC_PIPELINED_H
#define BALE_EXEC_PIPELINED_H

#include "exec/input.h"

typedef struct bale_pipelined_reader bale_pipelined_reader;
typedef bale_status bale_pipelined_reading(bale_pipelined_reader *reader, const bale_region *region,
                                           const bale_span *target, bale_error *error);

typedef struct bale_pipelined {
    bale_array array;
    bale_job *job;
    bale_array *node;
    bale_op_input *inputs; /* one for each input; those that are not needed stay zero */

    /* The operation sets these. `scratch` of the traits is what its own reader takes. */
    bale_traits traits;
    int cursor_count; /* input `i` goes through cursor `i % cursor_count` */
    bale_pipelined_reading *read;
    int64_t piece[BALE_MAX_DIMS]; /* optional: `read` gets regions cut along a grid of these */
    bale_layout layout;           /* optional: the grid of its units, if they do not run evenly */
    bool kept;                    /* several passes read it, and it is worth a copy */

    int64_t own_scratch, cost;
} bale_pipelined;

struct bale_pipelined_reader {
    bale_reader reader;
    const bale_pipelined *pipelined;
    bale_cursor *cursors;
    uint8_t *scratch;
    int64_t state[4]; /* the operation's own; it starts as zeros */
};

/* `size` bytes that start with a pipelined operator, whose inputs are made for what the operation
 * needs of its inputs. Hand it to `bale_pipelined_finish` even if this fails. */
bale_status bale_pipelined_new(bale_pipelined **pipelined, size_t size, bale_job *job,
                               bale_array *node, const bale_box *needed);

/* Takes over the pipelined operator, which may be null. Gives it as the result if `status` is
 * BALE_OK; or a copy of it, if it rests on so many others that reading it again and again would be
 * slow. */
bale_status bale_pipelined_finish(bale_array **result, bale_pipelined *pipelined,
                                  const bale_box *needed, bale_status status);

/* Those two, with the operation's `plan` in between. */
bale_status bale_pipelined_run(bale_array **result, size_t size, bale_job *job, bale_array *node,
                               const bale_box *needed,
                               bale_status (*plan)(bale_pipelined *pipelined,
                                                   const bale_box *needed));

static inline bale_cursor *bale_pipelined_cursor(bale_pipelined_reader *reader, int64_t input) {
    return &reader->cursors[input % reader->pipelined->cursor_count];
}

bale_status bale_pipelined_read(bale_pipelined_reader *reader, int64_t input,
                                const bale_region *region, const bale_span *target,
                                bale_error *error);

/* Cuts a region along a grid of `piece`, and calls `read` for each part. */
bale_status bale_pipelined_in_pieces(bale_pipelined_reader *reader, bale_pipelined_reading *read,
                                     int ndim, const bale_region *region, const int64_t *piece,
                                     const bale_span *target, bale_error *error);

/* Whether `test` holds for some array that the program reads, itself or through pipelined
 * operators. */
bool bale_program_reads(const bale_program *program,
                        bool (*test)(const bale_array *array, const void *user), const void *user);

/* Whether some of it cannot be read, because no one needs it. */
bool bale_program_is_partial(const bale_program *program);

/* Whether some values can make it fail, or reach a function of the caller's. */
bool bale_program_may_refuse(const bale_program *program);

#endif
