#include "ops/image/canvas.h"

#include "exec/blocking.h"
#include "kernel/copy.h"
#include "ops/image/rank.h"

#include <math.h>

/* A long window is made of RADIX shorter ones, and so on down: the extreme of 40 elements is that
 * of three of 16, each of four of 4. Unlike van Herk's method or a running sum, that takes whole
 * vectors along any axis, and no result depends on where a box starts. A short mean is one sum. */
enum { RADIX = 4, SHORT_MEAN = 32 };

enum { RUN_BYTES = (BALE_RUN + BALE_FILTER_STRIP) * sizeof(double) };

/* One trip of a kernel over the canvas. */
typedef struct sweep {
    const bale_canvas *canvas;
    const bale_window_filter *filter;
    const bale_filter_kernels *kernels;
    bale_weighted_sum sum; /* the others need only its taps */
    bale_network network;
    int64_t centre;
    double *run;
    void *extra; /* the heights, or the network's slots */
} sweep;

void bale_filter_store(void *items, const bale_dtype *dtype, const double *values, int64_t count) {
    bale_loop *cast = bale_kernels_for(BALE_ISA_SCALAR)->cast[BALE_TYPE_float64][dtype->type];
    for (int64_t done = 0; done < count; done += BALE_STRIP) {
        const size_t part = (size_t)bale_min(count - done, BALE_STRIP);
        double from[BALE_STRIP] = {0};
        bale_value to[BALE_STRIP];
        memcpy(from, values + done, part * sizeof *from);
        cast(to, &(bale_input){from, BALE_STRIP}, part);
        memcpy((uint8_t *)items + done * dtype->size, to, part * (size_t)dtype->size);
    }
}

static void narrow(const sweep *self, int64_t at, const double *values, int64_t count) {
    const bale_dtype *dtype = self->filter->dtype;
    self->canvas->kernels->cast[BALE_TYPE_float64][dtype->type](
        self->canvas->spare + at * dtype->size, &(bale_input){values, BALE_STRIP}, (size_t)count);
}

/* `count` is whole strips of a cast. What goes beyond a line is either unused or right. */
static void filter_run(const sweep *self, int64_t at, int64_t count) {
    const bale_window_filter *filter = self->filter;
    const bale_taps *taps = &self->sum.taps;
    const void *in = self->canvas->data + at * self->canvas->dtype->size;
    void *out = self->canvas->spare + at * filter->dtype->size;
    double *wide = filter->dtype->type == BALE_TYPE_float64 ? out : self->run;
    switch (filter->type) {
    case BALE_WINDOW_SUM:
    case BALE_WINDOW_MEAN:
        self->kernels->sum(wide, in, (size_t)count, &self->sum);
        break;
    case BALE_WINDOW_RAISED:
        self->kernels->raised[filter->greatest](wide, in, (size_t)count, taps, self->extra);
        break;
    case BALE_WINDOW_RUNNING:
    case BALE_WINDOW_EXTREME:
        self->kernels->extreme[filter->greatest](out, in, (size_t)count, taps);
        return;
    case BALE_WINDOW_MASKED:
        self->kernels->masked[filter->greatest](out, in, (size_t)count, taps, self->centre);
        return;
    case BALE_WINDOW_RANK:
        self->kernels->select(out, in, (size_t)count, taps, &self->network, filter->rank,
                              self->extra);
        return;
    }
    if (wide != out)
        narrow(self, at, wide, count);
}

/* Inner axes are joined into lines where the gaps between their valid parts are small. Where the
 * window spans several lines, the same run of all lines is taken in turn, and so stays cached. */
static bale_status filter_lines(const sweep *self) {
    enum { LONG_LINE = 4 * BALE_RUN, CHECKED_WORK = 1 << 22 };
    const bale_canvas *canvas = self->canvas;
    const int64_t *count = canvas->valid.count, *strides = canvas->strides;
    int outer = canvas->shape->ndim;
    int64_t length = 1, work = 0;
    for (; outer > 0 && (outer == canvas->shape->ndim ||
                         (length < LONG_LINE && strides[outer - 1] <= length + length / 8 + 128));
         outer--)
        length += (count[outer - 1] - 1) * strides[outer - 1];
    bool across = false;
    for (int axis = 0; axis < outer; axis++)
        across |= self->filter->halo[axis].before + self->filter->halo[axis].after > 0;
    const int64_t width = across ? BALE_RUN : length;
    for (int64_t first = 0; first < length; first += width) {
        const int64_t end = bale_min(first + width, length);
        int64_t index[BALE_MAX_DIMS] = {0};
        do {
            const int64_t line = bale_offset(outer, index, strides);
            for (int64_t at = first; at < end; at += BALE_RUN) {
                filter_run(self, line + at,
                           bale_round_up(bale_min(end - at, BALE_RUN), BALE_STRIP));
                if ((work += BALE_RUN * self->sum.taps.count) < CHECKED_WORK)
                    continue;
                BALE_TRY(bale_job_check(canvas->job, canvas->error));
                work = 0;
            }
        } while (bale_next_index(outer, index, bale_origin, count));
    }
    return BALE_OK;
}

static void swap_buffers(bale_canvas *canvas) {
    uint8_t *former = canvas->data;
    canvas->data = canvas->spare;
    canvas->spare = former;
}

/* The axis of a filter that has only one, and its window's length there. */
static int line_axis(int64_t *length, const bale_window_filter *filter, int ndim) {
    int64_t window[BALE_MAX_DIMS] = {1};
    bale_filter_window(window, filter, ndim);
    int axis = 0;
    while (axis < ndim - 1 && window[axis] == 1)
        axis++;
    *length = window[axis];
    return axis;
}

static bale_status running_extreme(bale_canvas *canvas, sweep self) {
    int64_t length, offsets[RADIX];
    const int axis = line_axis(&length, self.filter, canvas->shape->ndim);
    const int64_t results = canvas->valid.count[axis];
    for (int64_t covered = 1;;) {
        const int64_t next = bale_min(RADIX * covered, length);
        self.sum.taps = (bale_taps){offsets, .count = bale_ceil_div(next, covered)};
        for (int64_t tap = 0; tap < self.sum.taps.count; tap++)
            offsets[tap] = bale_min(tap * covered, next - covered) * canvas->strides[axis];
        canvas->valid.count[axis] = results + length - next;
        BALE_TRY(filter_lines(&self));
        if ((covered = next) == length)
            return BALE_OK;
        swap_buffers(canvas);
    }
}

/* The plain sum of `count` elements that are `step` apart, with room for SHORT_MEAN taps. */
static bale_weighted_sum even_sum(int64_t *offsets, double *ones, int64_t count, int64_t step) {
    const int64_t taps = count - count / 2;
    for (int64_t tap = 0; tap < taps; tap++) {
        offsets[tap] = (taps - 1 - tap) * step;
        ones[tap] = 1;
    }
    return (bale_weighted_sum){{offsets, ones, taps}, count % 2, (count - 1) * step, .divisor = 1};
}

/* Some columns of the canvas, seen as rows that are one step of a window apart. */
typedef struct band {
    int64_t first, stride; /* in the canvas */
    int64_t rows, width;   /* of results */
} band;

/* The means of long windows, by Horner's rule on the digits of their length: a sum of 42 elements
 * is four sums of 10 and two elements. `sums` has the band's rows without gaps, and its halo. */
static void band_means(const sweep *self, band part, int64_t length, double *sums) {
    const bale_canvas *canvas = self->canvas;
    const bool gapless = part.width == part.stride;
    int64_t offsets[SHORT_MEAN], scale = 1, lines = 0, line = 0;
    double ones[SHORT_MEAN];
    while (length / scale >= 2L * RADIX)
        scale *= RADIX;
    for (int64_t done = 0; scale > 0; done = length / scale, scale /= RADIX) {
        const int64_t rows = part.rows + length - length / scale;
        bale_weighted_sum sum = even_sum(offsets, ones, RADIX, done * part.width);
        if (done)
            canvas->kernels->filters[BALE_TYPE_float64]->sum(sums, sums,
                                                             (size_t)(rows * part.width), &sum);
        sum = even_sum(offsets, ones, length / scale - RADIX * done, part.stride);
        sum.onto = done;
        sum.divisor = scale == 1 ? (double)length : 1;
        lines = gapless ? 1 : rows;
        line = gapless ? rows * part.width : part.width;
        for (int64_t i = 0; (sum.taps.count || scale == 1) && i < lines; i++) {
            const int64_t at = part.first + (RADIX * done + i) * part.stride;
            self->kernels->sum(sums + i * line, canvas->data + at * canvas->dtype->size,
                               (size_t)line, &sum);
        }
    }
    for (int64_t i = 0; i < lines; i++)
        narrow(self, part.first + i * part.stride, sums + i * line, line);
}

static bale_status running_mean(const bale_canvas *canvas, sweep self, double *sums) {
    enum { BAND_WIDTH = 2 * BALE_STRIP, CACHED_SUMS = 4096 };
    int64_t length, offsets[SHORT_MEAN];
    double ones[SHORT_MEAN];
    const int64_t stride = canvas->strides[line_axis(&length, self.filter, canvas->shape->ndim)];
    if (length <= SHORT_MEAN) {
        self.sum = even_sum(offsets, ones, length, stride);
        self.sum.divisor = (double)length;
        return filter_lines(&self);
    }
    int64_t rows = 1; /* up to the last that is valid */
    for (int axis = 0; axis < canvas->shape->ndim; axis++)
        rows += (canvas->valid.count[axis] - 1) * (canvas->strides[axis] / stride);
    const int64_t width = bale_min(stride, BAND_WIDTH),
                  height = bale_max(8 * length, CACHED_SUMS / width);
    for (int64_t row = 0; row < rows; row += height) {
        for (int64_t column = 0; column < stride; column += width) {
            BALE_TRY(bale_job_check(canvas->job, canvas->error));
            band_means(&self,
                       (band){row * stride + bale_min(column, stride - width), stride,
                              bale_min(height, rows - row), width},
                       length, sums);
        }
    }
    return BALE_OK;
}

static bale_status with_taps(const bale_canvas *canvas, sweep self, uint8_t *scratch) {
    const bale_window_filter *filter = self.filter;
    const int ndim = canvas->shape->ndim;
    int64_t window[BALE_MAX_DIMS], index[BALE_MAX_DIMS];
    int64_t *offsets = bale_carve(&scratch, filter->count * (int64_t)sizeof *offsets);
    bale_filter_window(window, filter, ndim);
    for (int64_t tap = 0; tap < filter->count; tap++) {
        bale_unravel(index, ndim, filter->places[tap], window);
        offsets[tap] = bale_offset(ndim, index, canvas->strides);
    }
    self.sum = (bale_weighted_sum){{offsets, filter->weights, filter->count},
                                   filter->count - filter->pairs,
                                   .antisymmetric = filter->antisymmetric,
                                   .divisor = 1};
    for (int axis = 0; axis < ndim; axis++) {
        self.sum.span += (window[axis] - 1) * canvas->strides[axis];
        self.centre += filter->halo[axis].before * canvas->strides[axis];
    }
    if (filter->type == BALE_WINDOW_RANK) {
        if (bale_rank_demand(filter, ndim, canvas->dtype).item_bytes)
            return bale_slide_histogram(canvas, filter, offsets, scratch);
        self.network = bale_selection_network(&scratch, filter->count, filter->rank);
    }
    self.extra = scratch;
    if (filter->type == BALE_WINDOW_RAISED)
        bale_filter_store(scratch, canvas->dtype, filter->weights, filter->count);
    return filter_lines(&self);
}

bale_status bale_canvas_apply(bale_canvas *canvas, const bale_window_filter *filter) {
    uint8_t *scratch = canvas->scratch;
    const sweep self = {canvas, filter, canvas->kernels->filters[canvas->dtype->type],
                        .run = bale_carve(&scratch, RUN_BYTES)};
    for (int axis = 0; axis < canvas->shape->ndim; axis++) {
        canvas->valid.start[axis] += filter->halo[axis].before;
        canvas->valid.count[axis] -= filter->halo[axis].before + filter->halo[axis].after;
    }
    BALE_TRY(filter->type == BALE_WINDOW_RUNNING ? running_extreme(canvas, self)
             : filter->type == BALE_WINDOW_MEAN  ? running_mean(canvas, self, (double *)scratch)
                                                 : with_taps(canvas, self, scratch));
    swap_buffers(canvas);
    canvas->dtype = filter->dtype;
    return BALE_OK;
}

bale_filter_demand bale_filter_demand_of(const bale_window_filter *filter, int ndim,
                                         const bale_dtype *dtype) {
    const double term = 0.03, comparison = 0.005 * dtype->size, trip = 0.05 * dtype->size;
    int64_t length;
    line_axis(&length, filter, ndim);
    const double logarithm = log2((double)length);
    bale_filter_demand demand = {.cost = comparison * (double)filter->count};
    if (filter->type == BALE_WINDOW_SUM)
        demand.cost = term * (double)(filter->count + filter->pairs);
    else if (filter->type == BALE_WINDOW_RUNNING)
        demand.cost = trip * logarithm / 2;
    else if (filter->type == BALE_WINDOW_RAISED)
        demand.bytes = filter->count * dtype->size;
    else if (filter->type == BALE_WINDOW_RANK)
        demand = bale_rank_demand(filter, ndim, dtype);
    else if (filter->type == BALE_WINDOW_MEAN && length <= SHORT_MEAN)
        demand.cost = term * (double)length;
    else if (filter->type == BALE_WINDOW_MEAN)
        demand = (bale_filter_demand){RUN_BYTES, sizeof(double), .cost = 0.2 * logarithm};
    demand.bytes += BALE_CARVING + RUN_BYTES + filter->count * (int64_t)sizeof(int64_t);
    demand.cost += trip;
    return demand;
}

void bale_canvas_set_border(bale_canvas *canvas, const bale_window_filter *filter) {
    const int ndim = canvas->shape->ndim, size = canvas->dtype->size;
    const bale_box *valid = &canvas->valid;
    bale_value item;
    bale_filter_store(&item, canvas->dtype, &filter->cval, 1);
    for (int axis = 0; axis < ndim; axis++) {
        const bale_halo *halo = &filter->halo[axis];
        if (halo->boundary != BALE_BOUNDARY_CONSTANT || halo->before + halo->after == 0)
            continue;
        const int64_t beyond[] = {-valid->start[axis], valid->start[axis] + valid->count[axis] -
                                                           canvas->shape->length[axis]};
        for (int side = 0; side < 2; side++) {
            int64_t count[BALE_MAX_DIMS];
            memcpy(count, valid->count, sizeof count);
            if ((count[axis] = beyond[side]) <= 0)
                continue;
            bale_span to = {canvas->data};
            for (int each = 0; each < ndim; each++)
                to.strides[each] = canvas->strides[each] * size;
            to.data += side ? (valid->count[axis] - count[axis]) * to.strides[axis] : 0;
            bale_copy_span(&to, &(bale_span){(uint8_t *)&item}, ndim, count, size, false);
        }
    }
}
