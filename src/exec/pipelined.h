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
    void (*open)(struct bale_pipelined *self);    /* optional: the inputs now have their memory */
    void (*close)(bale_pipelined_reader *reader); /* optional: frees its `own` */
    int64_t piece[BALE_MAX_DIMS]; /* optional: `read` gets regions cut along a grid of these */
    bale_layout layout;           /* optional: the grid of its units, if they do not run evenly */
    double cost;  /* optional: of its own work on an element. The planner adds its inputs'. */
    double times; /* optional: how often each element would be made, if it is not stored */

    int64_t own_scratch;
    int64_t depth; /* the reads that one read sets off, through all those beneath it */
} bale_pipelined;

struct bale_pipelined_reader {
    bale_reader reader;
    const bale_pipelined *pipelined;
    bale_cursor *cursors;
    uint8_t *scratch;
    int64_t state[4]; /* the operation's own; it starts as zeros */
    void *own;        /* likewise */
};

extern const bale_kind bale_pipelined_kind;

static inline bale_pipelined *bale_as_pipelined(const bale_array *array) {
    return array->kind == &bale_pipelined_kind ? (bale_pipelined *)array : NULL;
}

/* At its place in the plan, which is after all that it reads. */
bale_status bale_pipelined_open(bale_pipelined *pipelined);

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

#endif
