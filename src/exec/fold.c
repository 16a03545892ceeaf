#include "exec/fold.h"

#include "base/error.h"
#include "base/number.h"
#include "base/util.h"
#include "exec/fold_range.h"

#include <math.h>

/* A tile after joining neighbouring axes that are both kept or both reduced. Of its last two axes
 * one is kept and one reduced, and they make the matrix that a kernel takes. */
typedef struct walk {
    int ndim;
    int64_t length[BALE_MAX_DIMS + 2];
    int64_t stride[BALE_MAX_DIMS + 2]; /* in states; 0 if the axis is reduced */
    int64_t step[BALE_MAX_DIMS + 2];   /* in positions within a slice; 0 if it is kept */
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
    int64_t slice = 1;
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        const group own = {tile->count[axis], bale_has_axis(reduction->axes, axis) ? slice : 0};
        *position += tile->start[axis] * own.step;
        slice *= own.step ? shape->length[axis] : 1;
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
    out->ndim = join_axes(groups, &out->position, tile, reduction);
    int64_t stride = 1;
    for (int i = 0, axis = out->ndim - 1; axis >= 0; i++, axis--) {
        out->length[axis] = groups[i].length;
        out->step[axis] = groups[i].step;
        out->stride[axis] = groups[i].step ? 0 : stride;
        stride *= groups[i].step ? 1 : groups[i].length;
    }
}

/* One tile as it is being folded. */
typedef struct folding {
    bale_worker *worker;
    const bale_reducer *reducer;
    bale_states states;
    int state_size;
    bool first;
    bale_statistic statistic;
    walk at;
} folding;

/* Where the next element's state lies, and the element in its slice. */
typedef struct spot {
    void *state;
    int64_t position;
    bool fresh; /* the state holds nothing yet */
} spot;

BALE_INLINE spot next_spot(const folding *self) {
    const walk *at = &self->at;
    int64_t offset = 0, position = at->position;
    bool fresh = self->first;
    for (int axis = 0; axis < at->ndim; axis++) {
        offset += at->index[axis] * at->stride[axis];
        position += at->index[axis] * at->step[axis];
        fresh &= at->stride[axis] || at->index[axis] == 0;
    }
    return (spot){(uint8_t *)self->states.data + offset * self->state_size, position, fresh};
}

/* What the copies of one value in a run do to a state that holds something. */
typedef enum effect { EACH_COUNTS, ONE_COUNTS, NONE_COUNTS } effect;

static effect effect_of(const folding *self, const void *item) {
    const bale_dtype *dtype = self->worker->program->dtype;
    const bale_statistic statistic = self->statistic;
    if (!self->worker->uniform || !bale_is_real(dtype))
        return EACH_COUNTS;
    const bool is_nan = dtype->kind == 'f' && isnan(bale_number_load(dtype, item).f);
    if (is_nan && statistic >= BALE_STATISTIC_NANSUM) /* the forms that skip them */
        return NONE_COUNTS;
    if (bale_is_total(statistic) && statistic != BALE_STATISTIC_NANMEAN &&
        bale_is_zero_item(item, dtype))
        return NONE_COUNTS;
    return bale_is_extreme(statistic) || (is_nan && bale_is_total(statistic)) ? ONE_COUNTS
                                                                              : EACH_COUNTS;
}

static void fold_run(folding *self, const uint8_t *run, int64_t count, int item_size) {
    static const int64_t zeros[BALE_COUNT(self->at.index)];
    walk *at = &self->at;
    const int last = at->ndim - 1;
    const int64_t width = at->length[last];
    bale_fold *const fold = at->stride[last] ? self->reducer->columns : self->reducer->rows;
    const effect copies = effect_of(self, run);
    while (count > 0) {
        const int64_t piece = bale_min(count, width - at->index[last]);
        const int64_t rows =
            count < 2 * width || piece < width
                ? 1
                : bale_min(count / width, at->length[last - 1] - at->index[last - 1]);
        const spot next = next_spot(self);
        const bool once = copies != EACH_COUNTS, across = at->stride[last];
        if (next.fresh || copies != NONE_COUNTS)
            fold((bale_states){next.state, self->states.plane, next.position,
                               at->step[last] + at->step[last - 1]},
                 run, (size_t)(once && across ? 1 : rows), (size_t)(once && !across ? 1 : piece),
                 next.fresh);
        run += rows * piece * item_size;
        count -= rows * piece;
        at->index[last - 1] += rows - 1;
        at->index[last] += piece - 1;
        bale_next_index(at->ndim, at->index, zeros, at->length);
    }
}

bool bale_fold_changes(bale_states state, const bale_reducer *reducer, const void *items,
                       int64_t count) {
    const int size = bale_state_size(reducer);
    bale_value before[BALE_MAX_PLANES], after[BALE_MAX_PLANES];
    bale_state_copy((bale_states){before, 1}, state, reducer);
    bale_state_copy((bale_states){after, 1}, state, reducer);
    reducer->rows((bale_states){after, 1, state.position, 0}, items, 1, (size_t)count, false);
    return memcmp(before, after, (size_t)reducer->planes * (size_t)size) != 0;
}

static void skip(walk *at, int64_t count) {
    for (int axis = at->ndim - 1; axis >= 0 && count; axis--) {
        count += at->index[axis];
        at->index[axis] = count % at->length[axis];
        count /= at->length[axis];
    }
}

/* How many elements in a row go to one state. */
static int64_t stretch_of(const walk *at) {
    int64_t stretch = 1;
    for (int axis = at->ndim - 1; axis >= 0 && (!at->stride[axis] || at->length[axis] == 1); axis--)
        stretch *= at->length[axis];
    return stretch;
}

/* Whether values of the next state could win, wherever in the tile they lie. */
static bool may_win(const folding *self, const void *items, int64_t count) {
    const spot next = next_spot(self);
    return next.fresh ||
           bale_fold_changes((bale_states){next.state, self->states.plane, self->at.position},
                             self->reducer, items, count);
}

/* With `sifts` they all go to one state, and a run is searched only if it may hold the winner. */
static bale_status fold_runs(folding *self, int64_t count, bool sifts) {
    for (; count > 0; count -= BALE_RUN) {
        const void *run = NULL;
        const int64_t size = bale_min(count, BALE_RUN);
        BALE_TRY(bale_worker_next(&run, self->worker, size, NULL));
        if (sifts && !may_win(self, run, size))
            skip(&self->at, size);
        else
            fold_run(self, run, size, self->worker->item_size);
    }
    return BALE_OK;
}

bale_status bale_fold_scan(bale_worker *worker, const bale_box *tile, const bale_folder *folder,
                           bale_states states, bool first) {
    folding self = {worker, folder->reducer,
                    states, bale_state_size(folder->reducer),
                    first,  folder->reduction->statistic};
    plan_walk(&self.at, tile, folder->reduction);
    BALE_TRY(bale_worker_seek(worker, tile));
    const int64_t items = bale_volume(worker->program->shape.ndim, tile->count),
                  stretch = stretch_of(&self.at);
    /* In short rows, finding a position costs much more than seeing that there is none to find. */
    if (folder->reduction->statistic != BALE_STATISTIC_ARGMAX ||
        self.at.length[self.at.ndim - 1] >= BALE_RUN || stretch < bale_min(items, 2L * BALE_RUN))
        return fold_runs(&self, items, false);
    for (int64_t done = 0, count; done < items; done += count) {
        const int64_t rest = stretch - done % stretch;
        const int64_t whole = done + rest == items ? rest : rest / BALE_RUN * BALE_RUN;
        count = whole ? whole : bale_min(items - done, BALE_RUN);
        BALE_TRY(fold_runs(&self, count, whole));
    }
    return BALE_OK;
}

int64_t bale_fold_position(const bale_box *box, const bale_reduction *reduction) {
    group unused[BALE_MAX_DIMS + 2];
    int64_t position = 0;
    join_axes(unused, &position, box, reduction);
    return position;
}

void bale_fold_copies(bale_states state, const bale_reducer *reducer, const void *item,
                      int64_t count) {
    bale_value one[BALE_MAX_PLANES], copy[BALE_MAX_PLANES];
    const bale_states single = {one, 1}, twin = {copy, 1};
    reducer->rows(single, item, 1, 1, true);
    reducer->rows(state, item, 1, 1, true);
    for (int bit = 62 - __builtin_clzll((uint64_t)count); bit >= 0; bit--) {
        const double half = (double)(count >> (bit + 1));
        bale_state_copy(twin, state, reducer);
        reducer->merge(state, twin, 1, half, half);
        if (count >> bit & 1)
            reducer->merge(state, single, 1, 2 * half, 1);
    }
}
