/* Selecting by a mask. The node has the count of each segment of the mask, so a reader can start
 * anywhere, and the selection needs no pass and no room of its own. If only a few elements are
 * chosen, counting them has also found where they lie, and they are gathered from there. */
#include "base/util.h"
#include "kernel/copy.h"
#include "ops/barrier.h"
#include "ops/index/census.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"

/* Its inputs are 1-D: the mask, and the values unless those are its positions. */
enum { MASK, VALUES };

typedef struct choice {
    bale_array array;
    int64_t segment, segments;
    int64_t ends[]; /* how many are chosen up to the end of each */
} choice;

typedef struct chooser {
    bale_pipelined pipelined;
    int64_t step;
} chooser;

/* A reader's state: where its input goes on, and which results it holds. */
enum { NEXT_INPUT, FIRST_HELD, HELD };

static int64_t keep(const bale_kernels *kernels, void *items, const uint8_t *mask, int64_t count,
                    int size) {
    const bale_key_kernels *keys = &kernels->keys[size == 4 ? BALE_TYPE_uint32 : BALE_TYPE_uint64];
    return (size == 4 || size == 8) && keys->keep ? (int64_t)keys->keep(items, mask, (size_t)count)
                                                  : bale_keep_chosen(items, mask, count, size);
}

/* Drops the false runs at both ends, if they are the most of it. Otherwise it is quicker to read
 * whole blocks. Gives the length of what is left. */
static int64_t trim(int64_t *first, const uint8_t *mask, int64_t count) {
    static const uint8_t none[BALE_RUN];
    int64_t from = 0, end = count;
    while (from < end && memcmp(mask + from, none, (size_t)bale_min(end - from, BALE_RUN)) == 0)
        from += bale_min(end - from, BALE_RUN);
    while (end - from > BALE_RUN && memcmp(mask + end - BALE_RUN, none, BALE_RUN) == 0)
        end -= BALE_RUN;
    const bool pays = end - from <= count / 2;
    *first = pays ? from : 0;
    return pays ? end - from : count;
}

static bale_status advance_to(bale_pipelined_reader *reader, int64_t wanted, bale_error *error) {
    const bale_pipelined *pipelined = reader->pipelined;
    const choice *node = (const choice *)pipelined->node;
    const int64_t step = ((const chooser *)pipelined)->step,
                  length = bale_array_size(node->array.inputs[MASK]);
    int64_t *state = reader->state, segment;
    const bale_key_kernels *keys = &pipelined->job->kernels->keys[BALE_TYPE_uint64];
    keys->search(&segment, &wanted, 1, node->ends, (size_t)node->segments, true);
    if (wanted < state[FIRST_HELD] || state[NEXT_INPUT] < segment * node->segment) {
        state[NEXT_INPUT] = segment * node->segment;
        state[FIRST_HELD] = segment ? node->ends[segment - 1] : 0;
        state[HELD] = 0;
    }
    uint8_t *mask = reader->scratch + step * node->array.dtype->size;
    while (wanted >= state[FIRST_HELD] + state[HELD]) {
        const int64_t at = state[NEXT_INPUT], count = bale_min(step - at % step, length - at);
        if (count == 0)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "the mask has changed since it was counted");
        state[FIRST_HELD] += state[HELD];
        state[HELD] = 0;
        BALE_TRY(bale_cursor_line(&reader->cursors[MASK], &pipelined->inputs[MASK], at, count, mask,
                                  error));
        int64_t first, rest;
        if (node->array.input_count == 1) {
            state[HELD] =
                (int64_t)keys->positions(reader->scratch, mask, (size_t)count, (uint64_t)at);
        } else if ((rest = trim(&first, mask, count))) {
            BALE_TRY(bale_cursor_line(&reader->cursors[VALUES], &pipelined->inputs[VALUES],
                                      at + first, rest, reader->scratch, error));
            state[HELD] = keep(pipelined->job->kernels, reader->scratch, mask + first, rest,
                               node->array.dtype->size);
        }
        state[NEXT_INPUT] += count;
    }
    return BALE_OK;
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const int size = reader->pipelined->array.dtype->size;
    const int64_t step = region->count[0] > 1 ? region->step[0] : 1;
    for (int64_t done = 0, count; done < region->count[0]; done += count) {
        const int64_t wanted = region->start[0] + done * step;
        BALE_TRY(advance_to(reader, wanted, error));
        const int64_t skip = wanted - reader->state[FIRST_HELD];
        count = bale_min(region->count[0] - done, bale_ceil_div(reader->state[HELD] - skip, step));
        bale_copy_span(&(bale_span){target->data + done * target->strides[0], {target->strides[0]}},
                       &(bale_span){reader->scratch + skip * size, {step * size}}, 1, &count, size,
                       false);
    }
    return BALE_OK;
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    (void)needed;
    chooser *self = (chooser *)pipelined;
    const bale_box whole = bale_whole_box(&pipelined->node->inputs[MASK]->shape);
    int64_t other;
    if (pipelined->node->input_count > VALUES)
        BALE_TRY(bale_op_input_step(&self->step, &pipelined->inputs[VALUES], whole.count));
    BALE_TRY(bale_op_input_step(&other, &pipelined->inputs[MASK], whole.count));
    other = bale_fewer_if_wide(other, self->pipelined.node->dtype->size);
    self->step = other > 2 * self->step ? other : self->step;
    self->pipelined.traits.scratch = self->step * (self->pipelined.node->dtype->size + 1);
    self->pipelined.read = read_region;
    return BALE_OK;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(chooser), job, node, needed, arrange);
}

static const bale_kind choice_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

static bale_array *gather_at(bale_builder *in, bale_array *array, bale_array *positions) {
    bale_selection selection = {array, positions->shape, .local = bale_axis_set(0)};
    bale_build_unravel(in, selection.index, positions, &array->shape);
    return bale_build_gather(in, &selection);
}

static bale_array *choose(bale_builder *in, bale_array *mask, bale_array *array) {
    mask = bale_build_cast(in, mask, BALE_BOOL);
    const bale_dtype *dtype = array ? array->dtype : BALE_INT64;
    const bale_census census = bale_build_census(in, mask);
    const bale_extents shape = {1, {census.total}};
    if (census.total == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    if (census.positions) {
        bale_array *positions = bale_build_list(in, BALE_INT64, census.positions, census.total);
        return array ? gather_at(in, array, positions) : positions;
    }
    bale_array *inputs[] = {bale_build_ravel(in, mask), array ? bale_build_ravel(in, array) : NULL};
    choice *self =
        bale_build_node(in, &choice_kind, sizeof *self + (size_t)census.segments * sizeof(int64_t),
                        dtype, &shape, inputs, array ? 2 : 1);
    if (!self)
        return bale_build_nothing(in);
    self->segment = census.segment;
    self->segments = census.segments;
    for (int64_t i = 0; i < census.segments; i++)
        self->ends[i] = census.counts[i] + (i ? self->ends[i - 1] : 0);
    return &self->array;
}

bale_array *bale_build_choose(bale_builder *in, bale_array *array, bale_array *mask) {
    return choose(in, mask, array);
}

bale_array *bale_build_flatnonzero(bale_builder *in, bale_array *array) {
    return choose(in, array, NULL);
}
