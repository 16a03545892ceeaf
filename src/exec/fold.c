#include "exec/fold.h"

#include "base/error.h"
#include "base/util.h"

/* A tile after joining neighbouring axes that are both kept or both reduced. So its axes alternate,
 * and the last two make the matrix that a kernel takes. */
typedef struct walk {
    int ndim;
    int64_t length[BALE_MAX_DIMS];
    int64_t stride[BALE_MAX_DIMS]; /* in states; 0 if the axis is reduced */
    int64_t index[BALE_MAX_DIMS];
} walk;

static void plan_walk(walk *out, const bale_box *tile, int ndim, bale_axes reduced) {
    int64_t lengths[BALE_MAX_DIMS] = {1, 1};
    bool last_reduced = true;
    int groups = 0;
    for (int axis = ndim - 1; axis >= 0; axis--) {
        if (tile->count[axis] == 1)
            continue;
        if (!groups)
            last_reduced = bale_has_axis(reduced, axis);
        if (!groups || bale_has_axis(reduced, axis) != (last_reduced == (groups % 2 == 1)))
            lengths[groups++] = 1;
        lengths[groups - 1] *= tile->count[axis];
    }
    *out = (walk){.ndim = (int)bale_max(groups, 2)};
    int64_t stride = 1;
    for (int group = 0; group < out->ndim; group++) {
        const bool kept = last_reduced == (group % 2 == 1);
        out->length[out->ndim - 1 - group] = lengths[group];
        out->stride[out->ndim - 1 - group] = kept ? stride : 0;
        stride *= kept ? lengths[group] : 1;
    }
}

static void fold_run(walk *at, const uint8_t *run, int64_t count, int item_size,
                     const bale_reducer *reducer, bale_states states, bool first) {
    const int last = at->ndim - 1, state_size = bale_state_size(reducer);
    const int64_t width = at->length[last];
    int64_t *row = &at->index[last - 1], *column = &at->index[last];
    bale_fold *const fold = at->stride[last] ? reducer->columns : reducer->rows;
    while (count > 0) {
        const int64_t piece = bale_min(count, width - *column);
        const int64_t rows =
            piece < width ? 1 : bale_min(count / width, at->length[last - 1] - *row);
        bool fresh = first;
        for (int axis = 0; fresh && axis <= last; axis++)
            fresh = at->stride[axis] || at->index[axis] == 0;
        fold(bale_states_from(states, bale_offset(at->ndim, at->index, at->stride), state_size),
             run, (size_t)rows, (size_t)piece, fresh);
        run += rows * piece * item_size;
        count -= rows * piece;
        *row += rows - 1;
        *column += piece - 1;
        bale_next_index(at->ndim, at->index, bale_origin, at->length);
    }
}

bale_status bale_fold_tile(bale_worker *worker, const bale_box *tile, bale_axes reduced,
                           const bale_reducer *reducer, bale_states states, bool first) {
    const bale_program *program = worker->program;
    walk at;
    plan_walk(&at, tile, program->shape.ndim, reduced);
    BALE_TRY(bale_worker_seek(worker, tile));
    for (int64_t left = bale_volume(program->shape.ndim, tile->count); left > 0; left -= BALE_RUN) {
        const void *run = NULL;
        const int64_t count = bale_min(left, BALE_RUN);
        BALE_TRY(bale_worker_next(&run, worker, count, NULL));
        fold_run(&at, run, count, program->dtype->size, reducer, states, first);
    }
    return BALE_OK;
}

void bale_fold_copies(bale_states state, const bale_reducer *reducer, const void *item,
                      int64_t count) {
    enum { MAX_PLANES = 3 };
    bale_value one[MAX_PLANES], copy[MAX_PLANES];
    const bale_states single = {one, 1}, twin = {copy, 1};
    const int size = bale_state_size(reducer);
    reducer->rows(single, item, 1, 1, true);
    reducer->rows(state, item, 1, 1, true);
    for (int bit = 62 - __builtin_clzll((uint64_t)count); bit >= 0; bit--) {
        const double half = (double)(count >> (bit + 1));
        for (int64_t plane = 0; plane < reducer->planes; plane++)
            memcpy(bale_states_from(twin, plane, size).data,
                   bale_states_from(state, plane * (int64_t)state.plane, size).data, (size_t)size);
        reducer->merge(state, twin, 1, half, half);
        if (count >> bit & 1)
            reducer->merge(state, single, 1, 2 * half, 1);
    }
}
