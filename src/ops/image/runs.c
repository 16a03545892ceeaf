#include "ops/image/runs.h"

#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"

/* ---- From a mask to bits */

typedef struct packer {
    bale_blocking blocking;
    bale_array *target;
} packer;

/* Of up to 8 bools. Any byte but 0 is true. */
static inline uint8_t bits_of(uint64_t bytes) {
    const uint64_t low = UINT64_C(0x7f7f7f7f7f7f7f7f);
    const uint64_t ones = ((((bytes & low) + low) | bytes) & ~low) >> 7;
    return (uint8_t)(ones * UINT64_C(0x0102040810204080) >> 56);
}

static bale_status pack_box(bale_blocking *blocking, bale_worker_state *local,
                            const bale_box *box) {
    bale_array *target = ((packer *)blocking)->target;
    const int last = target->shape.ndim - 1;
    const int64_t rows = bale_volume(last, box->count), width = box->count[last];
    const bool pads = box->start[last] + width == blocking->inputs->program.shape.length[last];
    bale_box out = *box;
    out.start[last] /= 8;
    out.count[last] = pads ? target->shape.length[last] - out.start[last] : width / 8;
    uint8_t *bits = local->scratch, *mask = bale_carve(&bits, rows * width);
    BALE_TRY(bale_cursor_fill(local->cursors, blocking->inputs, box, mask, local->error));
    memset(bits, 0, (size_t)(rows * out.count[last]));
    for (int64_t row = 0; row < rows; row++, mask += width) {
        uint8_t *to = bits + row * out.count[last];
        for (int64_t i = 0; i < width / 8; i++)
            to[i] = bits_of(bale_load_le(mask + 8 * i, 8));
        if (width % 8)
            to[width / 8] = bits_of(bale_load_le(mask + width / 8 * 8, (size_t)(width % 8)));
    }
    return target->kind->write(target, &out, bits, local->error);
}

static bale_status plan_packer(bale_array **result, packer *self, bale_array *node) {
    bale_job *job = self->blocking.pass.job;
    bale_op_input *input = self->blocking.inputs;
    const bale_box all = bale_whole_box(&node->inputs[0]->shape);
    const int ndim = node->shape.ndim, last = ndim - 1;
    BALE_TRY(bale_op_input_make(input, job, node->inputs[0], &all));
    bale_traits traits;
    bale_op_input_traits(&traits, input, false);
    while (traits.unit[last] % 8)
        traits.unit[last] *= 2;
    int64_t step[BALE_MAX_DIMS], cell[BALE_MAX_DIMS];
    bale_fit_box(step, ndim, all.count, traits.unit, 8 * bale_job_batch(job),
                 job->settings.memory / 16);
    step[last] = bale_min(bale_round_up(step[last], 8), all.count[last]);
    BALE_TRY(bale_op_input_arrange(input, step));
    memcpy(cell, step, sizeof cell);
    cell[last] = step[last] < all.count[last] ? step[last] / 8 : node->shape.length[last];
    BALE_TRY(bale_plan_result(result, &self->blocking.pass, node->dtype, &node->shape, NULL, cell));
    self->target = *result;
    const int64_t padding = node->shape.length[last] - all.count[last] / 8;
    self->blocking.scratch_bytes = bale_volume(last, step) * (step[last] * 9 / 8 + padding);
    return bale_plan_blocking(&self->blocking, sizeof *self, ndim, &all, step);
}

static bale_status plan_bits(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed) {
    (void)needed;
    packer self = {{{.job = job, .name = "pack a mask", .weight = 1}, .visit = pack_box}};
    return bale_blocking_end(&self.blocking, plan_packer(result, &self, node));
}

static const bale_kind bits_kind = {"lazy", .operation = &(const bale_operation){NULL, plan_bits}};

bale_array *bale_build_mask_bits(bale_builder *in, bale_array *mask, int64_t pitch) {
    bale_extents shape = mask->shape;
    shape.length[shape.ndim - 1] = pitch / 8;
    mask = bale_build_cast(in, mask, BALE_BOOL);
    bale_array *bits = bale_build_node(in, &bits_kind, sizeof *bits, BALE_UINT8, &shape, &mask, 1);
    return bits ? bale_build_ravel(in, bits) : bale_build_nothing(in);
}

/* ---- From runs to an image */

/* The second input is an index: for each multiple of SPAN, the first run that ends after it. */
enum { SPAN = 1024 };

typedef struct painting {
    bale_array array;
    int64_t strides[BALE_MAX_DIMS]; /* in positions */
} painting;

/* A reader's place in the list, and how far it will go from there, in elements of that. */
typedef struct brush {
    bale_buffered *runs;
    int64_t at, end;
    bale_error *error;
} brush;

static bale_status seek(brush *self, int64_t first, int64_t last) {
    bale_buffered *index = self->runs + 1;
    const int64_t after = last / SPAN + 1;
    BALE_TRY(bale_buffered_cover(index, first / SPAN, 1, after + 1, self->error));
    self->at = bale_buffered_index(index, first / SPAN) * BALE_RUN_FIELDS;
    BALE_TRY(bale_buffered_cover(index, after, 1, after + 1, self->error));
    self->end = (bale_buffered_index(index, after) + 1) * BALE_RUN_FIELDS;
    return BALE_OK;
}

BALE_INLINE void fill_as(uint8_t *data, int64_t stride, int64_t count, int64_t label, size_t size) {
    for (int64_t i = 0; i < count; i++)
        bale_store_le(data + i * stride, size, (uint64_t)label);
}

static inline void fill(uint8_t *data, int64_t stride, int64_t count, int64_t label, int size) {
    if (stride == size && !label)
        memset(data, 0, (size_t)(count * size));
    else if (size == 4)
        stride == 4 ? fill_as(data, 4, count, label, 4) : fill_as(data, stride, count, label, 4);
    else
        stride == 8 ? fill_as(data, 8, count, label, 8) : fill_as(data, stride, count, label, 8);
}

/* `count` positions from `first` on, `step` apart. */
static bale_status paint_row(brush *self, int64_t first, int64_t count, int64_t step, uint8_t *data,
                             int64_t stride, int size) {
    const int64_t end = first + (count - 1) * step + 1;
    fill(data, stride, count, 0, size);
    for (;; self->at += BALE_RUN_FIELDS) {
        BALE_TRY(
            bale_buffered_cover(self->runs, self->at, BALE_RUN_FIELDS, self->end, self->error));
        const bale_labelled_run *run = bale_buffered_at(self->runs, self->at);
        int64_t from = bale_max(run->start, first) - first, to = bale_min(run->end, end) - first;
        if (from < to) {
            from = step > 1 ? bale_ceil_div(from, step) : from;
            to = step > 1 ? bale_ceil_div(to, step) : to;
            fill(data + from * stride, stride, to - from, run->label, size);
        }
        if (run->end >= end)
            return BALE_OK;
    }
}

/* Rows that lie close together are painted in one sweep of the list: those that differ only on the
 * axes from `close` on. */
static bale_status paint(bale_pipelined_reader *reader, const bale_region *region,
                         const bale_span *target, bale_error *error) {
    enum { MOST_SKIPPED = 32 }; /* positions for each that is painted */
    const painting *node = (painting *)reader->pipelined->node;
    const int last = node->array.shape.ndim - 1;
    int64_t strides[BALE_MAX_DIMS] = {0}, row[BALE_MAX_DIMS] = {0};
    for (int axis = 0; axis <= last; axis++)
        strides[axis] = region->count[axis] > 1 ? region->step[axis] * node->strides[axis] : 1;
    int close = last;
    int64_t reach = (region->count[last] - 1) * strides[last], rows = 1;
    for (; close > 0; close--) {
        const int64_t more = (region->count[close - 1] - 1) * strides[close - 1];
        if (more && strides[close - 1] > MOST_SKIPPED * rows * region->count[last] + SPAN)
            break;
        reach += more;
        rows *= region->count[close - 1];
    }
    const int64_t corner = bale_offset(last + 1, region->start, node->strides);
    brush self = {bale_pipelined_buffers(reader), .error = error};
    int64_t left = 0;
    do {
        const int64_t first = corner + bale_offset(last, row, strides);
        if (!left--) {
            BALE_TRY(seek(&self, first, first + reach));
            left = rows - 1;
        }
        BALE_TRY(paint_row(&self, first, region->count[last], strides[last],
                           target->data + bale_offset(last, row, target->strides),
                           target->strides[last], node->array.dtype->size));
    } while (bale_next_index(last, row, bale_origin, region->count));
    return BALE_OK;
}

static bale_status plan_painter(bale_pipelined *self, const bale_box *needed) {
    (void)needed;
    self->read = paint;
    self->cost = BALE_NS_READ * self->array.dtype->size;
    return bale_pipelined_add_buffers(self);
}

static bale_status plan_painting(bale_array **result, bale_job *job, bale_array *node,
                                 const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(bale_pipelined), job, node, needed, plan_painter);
}

static const bale_kind painting_kind = {"lazy",
                                        .operation = &(const bale_operation){NULL, plan_painting}};

bale_array *bale_build_painted(bale_builder *in, bale_array *runs, const bale_extents *shape,
                               int64_t pitch, const bale_dtype *dtype) {
    bale_extents padded = *shape;
    padded.length[shape->ndim - 1] = pitch;
    const int64_t spans = bale_volume(padded.ndim, padded.length) / SPAN + 2;
    bale_array *table = bale_build_reshape(
        in, runs, &(bale_extents){2, {bale_array_size(runs) / BALE_RUN_FIELDS, BALE_RUN_FIELDS}});
    bale_array *ends = bale_build_squeeze(in, bale_build_range(in, table, 1, 1, 2), 2);
    bale_array *index = bale_build_search(
        in, ends, BALE_WITH(in, multiply, bale_build_counter(in, spans, 0, 1), SPAN), true, true);
    painting *self = bale_build_node(in, &painting_kind, sizeof *self, dtype, shape,
                                     (bale_array *[]){runs, bale_build_keep(in, index)}, 2);
    if (!self)
        return bale_build_nothing(in);
    bale_c_strides(self->strides, padded.ndim, padded.length, 1);
    return &self->array;
}
