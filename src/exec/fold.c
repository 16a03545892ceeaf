#include "exec/fold.h"

#include "base/error.h"
#include "base/util.h"

/* A tile after joining neighbouring axes that are both kept or both reduced. Of its last two axes
 * one is kept and one reduced, and they make the matrix that a kernel takes. */
typedef struct walk {
    int ndim;
    int64_t length[BALE_MAX_DIMS + 2];
    int64_t stride[BALE_MAX_DIMS + 2]; /* in states; 0 if the axis is reduced */
    int64_t step[BALE_MAX_DIMS + 2];   /* in positions within a lane; 0 if it is kept */
    int64_t index[BALE_MAX_DIMS + 2];
    int64_t position; /* of the tile */
} walk;

typedef struct group {
    int64_t length, step;
} group;

/* Lists the joined axes from the last to the first. Positions that matter must run on evenly. */
static int join_axes(group *groups, int64_t *position, const bale_box *tile,
                     const bale_reduction *reduction) {
    const bale_extents *shape = &reduction->array.inputs[0]->shape;
    const bool positional = reduction->statistic == BALE_STATISTIC_ARGMAX;
    int count = 0;
    int64_t lane = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        const group own = {tile->count[axis], bale_has_axis(reduction->axes, axis) ? lane : 0};
        *position += tile->start[axis] * own.step;
        lane *= own.step ? shape->length[axis] : 1;
        if (own.length == 1)
            continue;
        group *last = &groups[bale_max(count - 1, 0)];
        const bool alike = count && !last->step == !own.step;
        if (alike && (!positional || own.step == last->step * last->length)) {
            last->length *= own.length;
            continue;
        }
        if (alike && count == 1)
            groups[count++] = (group){1, 0};
        groups[count++] = own;
    }
    if (count == 0)
        groups[count++] = (group){1, 1};
    if (count == 1)
        groups[count++] = (group){1, !groups->step};
    return count;
}

static void plan_walk(walk *out, const bale_box *tile, const bale_reduction *reduction) {
    group groups[BALE_MAX_DIMS + 2] = {{0}};
    *out = (walk){0};
    out->ndim = join_axes(groups, &out->position, tile, reduction);
    int64_t stride = 1;
    for (int i = 0, axis = out->ndim - 1; axis >= 0; i++, axis--) {
        out->length[axis] = groups[i].length;
        out->step[axis] = groups[i].step;
        out->stride[axis] = groups[i].step ? 0 : stride;
        stride *= groups[i].step ? 1 : groups[i].length;
    }
}

static void fold_run(walk *at, const uint8_t *run, int64_t count, int item_size,
                     const bale_reducer *reducer, bale_states states, bool first) {
    static const int64_t zeros[BALE_COUNT(at->index)];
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
        bale_states own =
            bale_states_from(states, bale_offset(at->ndim, at->index, at->stride), state_size);
        own.position = at->position + bale_offset(at->ndim, at->index, at->step);
        own.step = at->step[last] + at->step[last - 1];
        fold(own, run, (size_t)rows, (size_t)piece, fresh);
        run += rows * piece * item_size;
        count -= rows * piece;
        *row += rows - 1;
        *column += piece - 1;
        bale_next_index(at->ndim, at->index, zeros, at->length);
    }
}

bale_status bale_fold_tile(bale_worker *worker, const bale_box *tile,
                           const bale_reduction *reduction, const bale_reducer *reducer,
                           bale_states states, bool first) {
    const bale_program *program = worker->program;
    walk at;
    plan_walk(&at, tile, reduction);
    BALE_TRY(bale_worker_seek(worker, tile));
    for (int64_t left = bale_volume(program->shape.ndim, tile->count); left > 0; left -= BALE_RUN) {
        const void *run = NULL;
        const int64_t count = bale_min(left, BALE_RUN);
        BALE_TRY(bale_worker_next(&run, worker, count, NULL));
        fold_run(&at, run, count, worker->item_size, reducer, states, first);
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
