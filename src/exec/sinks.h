/* The passes that compute a program into something. plan/sinks.h sets them up. */
#ifndef BALE_EXEC_SINKS_H
#define BALE_EXEC_SINKS_H

#include "exec/fold.h"
#include "exec/output.h"
#include "exec/pass.h"

/* Into strided memory, or a flat file. */
typedef struct bale_write_sink {
    bale_pass pass;
    bale_array *target;
    bale_traits traits;
    uint8_t **buffers; /* one tile for each worker that needs it */
    int workers;
} bale_write_sink;

/* Into the chunks of a writer. */
typedef struct bale_encode_sink {
    bale_pass pass;
    bale_output output;
    const void *constant;
    int64_t task_chunks;
    int64_t tied_bytes; /* of a chunk, if the encoding ties its blocks; otherwise 0 */
    /* Tiles that are large beside the budget are computed in slabs, which need less of each source.
     */
    bool in_slabs;
    int64_t slab[BALE_MAX_DIMS];
    struct bale_encode_tools *tools;
    int workers;
} bale_encode_sink;

typedef struct bale_reduce_sink {
    bale_pass pass;
    const bale_reduction *reduction;
    const bale_reducer *reducer;
    bale_array *target;
    bale_axes reduced;
    int64_t segments;
    int64_t tile_states, plane; /* the room for one kept tile, and for all of a task's */
    uint8_t *states;            /* of each slot, and then of the merged segments */
    uint8_t *results;           /* one finished tile for each worker */
    int slots;
    double merged; /* values in each of the merged states */
    bool may_exit_early, bounded;
    bale_value winner; /* with `may_exit_early`: an element that nothing beats */
    bale_range whole;  /* with `bounded`: of all elements */
} bale_reduce_sink;

typedef struct bale_shared_sink {
    bale_pass pass;
    bale_pass *members[BALE_MAX_ROOTS]; /* held */
    int count, prepared;
    unsigned buffered;  /* the members that keep their own tiles, a bit for each */
    int64_t tile_bytes; /* with room for the largest type */
    /* Each worker has a tile for each member; then a task for each that is buffered, and a spare
     * tile for those. */
    uint8_t *tiles;
    int64_t task_items, own_bytes;
} bale_shared_sink;

extern const bale_sink_type bale_write_sink_type, bale_encode_sink_type, bale_reduce_sink_type,
    bale_shared_sink_type;

/* Of one result. */
static inline int64_t bale_reduce_state_bytes(const bale_reduce_sink *self) {
    return (int64_t)self->reducer->planes * bale_state_size(self->reducer);
}

/* The results that a box of the input goes to, in `ndim` axes. */
bale_box bale_reduce_results(const bale_reduce_sink *self, const bale_box *input, int ndim);

#endif
