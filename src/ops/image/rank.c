/* Rank filters.
 *
 * A small window goes through a selection network, which takes a vector of windows at once. That is
 * Batcher's merge exchange (Knuth, 5.2.2 M), without the comparators that cannot affect the rank.
 *
 * A large one slides a histogram, as in Huang's median filter: a step removes the taps of the
 * trailing edge, adds those of the leading one, and walks from the last result's bin to the new
 * one's. So 31 x 31 elements cost 62 updates, and a line of any length two. To make that work for
 * any dtype, the box is first sorted, and each distinct value gets a bin. */
#include "ops/image/rank.h"

#include "exec/blocking.h"

#include <math.h>

enum { MOST_SLOTS = 1024, GROUP = 64 /* bins that a walk can pass at once */ };

/* Counts the comparators, and lists them unless that is null. */
static int64_t merge_exchange(uint16_t (*list)[2], int64_t count) {
    int64_t made = 0, top = 1;
    while (2 * top < count)
        top *= 2;
    for (int64_t p = top; p > 0; p /= 2) {
        for (int64_t q = top, r = 0, d = p; d > 0; d = q - p, q /= 2, r = p) {
            for (int64_t i = 0; i < count - d; i++) {
                if ((i & p) == r && list) {
                    list[made][0] = (uint16_t)i;
                    list[made][1] = (uint16_t)(i + d);
                }
                made += (i & p) == r;
            }
        }
    }
    return made;
}

bale_network bale_selection_network(uint8_t **scratch, int64_t count, int64_t rank) {
    uint16_t(*list)[2] = (void *)*scratch;
    const int64_t made = merge_exchange(list, count);
    bale_carve(scratch, made * (int64_t)sizeof *list);
    bool matters[MOST_SLOTS] = {false};
    matters[rank] = true;
    int64_t first = made;
    for (int64_t i = made - 1; i >= 0; i--) {
        if (!matters[list[i][0]] && !matters[list[i][1]])
            continue;
        matters[list[i][0]] = matters[list[i][1]] = true;
        memmove(list[--first], list[i], sizeof *list);
    }
    return (bale_network){(const uint16_t(*)[2])list + first, made - first};
}

/* Counts the taps that have no neighbour in `direction` along the axis, and lists their offsets
 * unless `edge` is null. */
static int64_t find_edge(int64_t *edge, const int64_t *offsets, const bale_window_filter *filter,
                         int ndim, int axis, int direction) {
    int64_t window[BALE_MAX_DIMS], strides[BALE_MAX_DIMS], found = 0;
    bale_filter_window(window, filter, ndim);
    bale_c_strides(strides, ndim, window, 1);
    for (int64_t tap = 0, other = 0; tap < filter->count; tap++) {
        const int64_t index = filter->places[tap] / strides[axis] % window[axis] + direction;
        const int64_t neighbour = filter->places[tap] + direction * strides[axis];
        while (other < filter->count - 1 && filter->places[other] < neighbour)
            other++;
        if (index >= 0 && index < window[axis] && filter->places[other] == neighbour)
            continue;
        if (edge)
            edge[found] = offsets[tap];
        found++;
    }
    return found;
}

/* The axis with the shortest edge. */
static int sliding_axis(int64_t *edge, const bale_window_filter *filter, int ndim) {
    int best = 0;
    *edge = INT64_MAX;
    for (int axis = 0; axis < ndim; axis++) {
        const int64_t own = find_edge(NULL, NULL, filter, ndim, axis, 1);
        best = own <= *edge ? axis : best;
        *edge = bale_min(*edge, own);
    }
    return best;
}

static int key_size(const bale_dtype *dtype) { return dtype->size == 8 ? 8 : 4; }

bale_filter_demand bale_rank_demand(const bale_window_filter *filter, int ndim,
                                    const bale_dtype *dtype) {
    int64_t edge;
    sliding_axis(&edge, filter, ndim);
    const double sliding = 25 + 5 * dtype->size + 2 * (double)edge;
    const int64_t comparators =
        filter->count <= MOST_SLOTS ? merge_exchange(NULL, filter->count) : 0;
    const double selecting = 0.012 * (double)comparators * dtype->size;
    if (filter->count <= MOST_SLOTS && selecting < sliding)
        return (bale_filter_demand){filter->count * BALE_FILTER_STRIP + comparators * 4,
                                    .cost = selecting};
    return (bale_filter_demand){2 * edge * (int64_t)sizeof edge + 16L * BALE_FILTER_STRIP,
                                2 * key_size(dtype) + 13, 128 * BALE_KIB, sliding};
}

typedef struct histogram {
    uint32_t *bins;   /* of each element */
    uint32_t *owners; /* an element of each bin */
    int32_t *counts, *groups;
    uint32_t last; /* the bin of the greatest value, or of NaN */
    uint32_t at;   /* the bin of the last result */
    int64_t below; /* the count of all bins before that */
} histogram;

static bool holds_nan(const bale_canvas *canvas, int64_t at) {
    const bale_type type = canvas->dtype->type;
    return (type == BALE_TYPE_float32 && isnan(((const float *)canvas->data)[at])) ||
           (type == BALE_TYPE_float64 && isnan(((const double *)canvas->data)[at]));
}

static histogram make_bins(const bale_canvas *canvas, uint8_t *scratch) {
    const int64_t items = canvas->items, size = key_size(canvas->dtype);
    uint8_t *keys = bale_carve(&scratch, (items + BALE_STRIP) * size);
    uint32_t *order = bale_carve(&scratch, items * 4), *bins = bale_carve(&scratch, items * 4);
    canvas->kernels->rank[canvas->dtype->type](keys, &(bale_input){canvas->data, BALE_STRIP},
                                               (size_t)items);
    canvas->kernels->keys[size == 8 ? BALE_TYPE_uint64 : BALE_TYPE_uint32].sort(
        keys, order, (size_t)items, scratch);
    uint32_t bin = 0;
    bins[order[0]] = 0;
    for (int64_t i = 1; i < items; i++) {
        bin += size == 8 ? ((uint64_t *)keys)[i] != ((uint64_t *)keys)[i - 1]
                         : ((uint32_t *)keys)[i] != ((uint32_t *)keys)[i - 1];
        bins[order[i]] = bin;
        order[bin] = order[i];
    }
    const size_t groups = bin / GROUP + 1;
    int32_t *counts = memset(scratch, 0, groups * (GROUP + 1) * sizeof *counts);
    return (histogram){bins, order, counts, counts + groups * GROUP, bin, .at = 0};
}

BALE_INLINE void update(histogram *self, int64_t corner, const int64_t *offsets, int64_t count,
                        int change) {
    int64_t below = 0;
    for (int64_t tap = 0; tap < count; tap++) {
        const uint32_t bin = self->bins[corner + offsets[tap]];
        self->counts[bin] += change;
        self->groups[bin / GROUP] += change;
        below += bin < self->at;
    }
    self->below += change * below;
}

BALE_INLINE void walk(histogram *self, int64_t rank) {
    while (self->below > rank) {
        const bool skips =
            self->at % GROUP == 0 && self->below - self->groups[self->at / GROUP - 1] > rank;
        self->at -= skips ? GROUP : 1;
        self->below -= skips ? self->groups[self->at / GROUP] : self->counts[self->at];
    }
    while (self->below + self->counts[self->at] <= rank) {
        const bool skips =
            self->at % GROUP == 0 && self->below + self->groups[self->at / GROUP] <= rank;
        self->below += skips ? self->groups[self->at / GROUP] : self->counts[self->at];
        self->at += skips ? GROUP : 1;
    }
}

bale_status bale_slide_histogram(const bale_canvas *canvas, const bale_window_filter *filter,
                                 const int64_t *offsets, uint8_t *scratch) {
    const int ndim = canvas->shape->ndim;
    int64_t edge, index[BALE_MAX_DIMS] = {0}, lines[BALE_MAX_DIMS];
    const int axis = sliding_axis(&edge, filter, ndim);
    int64_t *trailing = bale_carve(&scratch, edge * (int64_t)sizeof edge),
            *leading = bale_carve(&scratch, edge * (int64_t)sizeof edge);
    find_edge(trailing, offsets, filter, ndim, axis, -1);
    find_edge(leading, offsets, filter, ndim, axis, 1);
    histogram self = make_bins(canvas, scratch);
    const bool has_nan = holds_nan(canvas, self.owners[self.last]);
    const int64_t stride = canvas->strides[axis], size = canvas->dtype->size;
    memcpy(lines, canvas->valid.count, sizeof lines);
    lines[axis] = 1;
    do {
        BALE_TRY(bale_job_check(canvas->job, canvas->error));
        int64_t corner = bale_offset(ndim, index, canvas->strides);
        update(&self, corner, offsets, filter->count, 1);
        for (int64_t left = canvas->valid.count[axis];;) {
            walk(&self, filter->rank);
            const uint32_t bin = has_nan && self.counts[self.last] ? self.last : self.at;
            memcpy(canvas->spare + corner * size, canvas->data + self.owners[bin] * size,
                   (size_t)size);
            if (--left == 0)
                break;
            update(&self, corner, trailing, edge, -1);
            update(&self, corner += stride, leading, edge, 1);
        }
        update(&self, corner, offsets, filter->count, -1);
    } while (bale_next_index(ndim, index, bale_origin, lines));
    return BALE_OK;
}
