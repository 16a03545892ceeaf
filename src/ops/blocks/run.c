/* Runs a block function as a pipelined operator: a block is made when a pass reads some of it, from
 * inputs that are computed for just its cell. Each reader keeps its last block. */
#include "ops/blocks/blocks.h"

#include "array/pieces.h"
#include "base/budget.h"
#include "kernel/copy.h"
#include "ops/blocks/halo.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"

/* The front of a reader's scratch. The output and the inputs follow. */
typedef struct desk {
    bale_box held;
    bale_typed_data inputs[];
} desk;

static int64_t desk_bytes(const bale_block_node *node) {
    return (int64_t)sizeof(desk) + node->input_count * (int64_t)sizeof(bale_typed_data);
}

/* The block of the result that holds an index. */
static void find_block(bale_box *cell, const bale_block_node *node, int axis, int64_t index) {
    const int64_t chunk = node->grid.layout.chunk[axis], block = node->grid.layout.block[axis];
    const int64_t within = index % chunk / block * block;
    cell->start[axis] = index / chunk * chunk + within;
    cell->count[axis] = bale_min(bale_min(block, chunk - within),
                                 node->array.shape.length[axis] - cell->start[axis]);
}

static const bale_extents *input_shape(const bale_block_node *node) {
    return &node->array.inputs[0]->shape;
}

/* The cells that whole blocks of the result come from. */
static bale_box cells_of(const bale_block_node *node, const bale_box *blocks) {
    const bale_block_grid *grid = &node->grid;
    if (!grid->reshaped)
        return *blocks;
    bale_box cells = {{0}};
    memcpy(cells.count, input_shape(node)->length, sizeof cells.count);
    for (int axis = 0; axis < grid->result.ndim; axis++) {
        const int origin = grid->origin[axis];
        if (origin < 0)
            continue;
        const int64_t side = grid->layout.block[axis], cell = grid->cell[origin];
        cells.start[origin] = blocks->start[axis] / side * cell;
        cells.count[origin] = bale_min(bale_ceil_div(blocks->count[axis], side) * cell,
                                       cells.count[origin] - cells.start[origin]);
    }
    return cells;
}

static bale_status call(bale_block_node *node, const bale_block_call *block, bale_error *error) {
    bale_error cause = {.message = "the block function failed"};
    if (node->options.serial)
        pthread_mutex_lock(&node->lock);
    bale_within_pass++;
    cause.code = node->function(block, &cause);
    bale_within_pass--;
    if (node->options.serial)
        pthread_mutex_unlock(&node->lock);
    if (cause.code != BALE_OK && error)
        *error = cause;
    return cause.code;
}

static bale_status make_block(bale_pipelined_reader *reader, const bale_box *place, void *output,
                              uint8_t *scratch, bale_error *error) {
    bale_block_node *node = (bale_block_node *)reader->pipelined->node;
    const bale_extents *shape = input_shape(node);
    const bale_box cell = cells_of(node, place);
    const int ndim = shape->ndim;
    bale_halo halo[BALE_MAX_DIMS] = {{0}};
    bale_halo_within(halo, node->options.halo, &cell, shape);
    bale_typed_data *inputs = ((desk *)reader->scratch)->inputs;
    int64_t extents[BALE_MAX_DIMS], strides[BALE_MAX_DIMS] = {0}, lead = 0;
    const int64_t padded = bale_halo_extents(extents, ndim, cell.count, halo);
    const int64_t items = bale_volume(ndim, cell.count);
    bale_c_strides(strides, ndim, extents, 1);
    for (int axis = 0; axis < ndim; axis++)
        lead += halo[axis].before * strides[axis];
    BALE_TRY(bale_job_check(reader->pipelined->job, error));
    for (int i = 0; i < node->input_count; i++) {
        const bale_dtype *dtype = node->array.inputs[i]->dtype;
        uint8_t *data = bale_carve(&scratch, padded * dtype->size);
        BALE_TRY(bale_halo_read(data, bale_pipelined_cursor(reader, i),
                                &reader->pipelined->inputs[i], &cell, halo,
                                bale_is_number(dtype) ? &node->fills[i] : bale_zero_item(), error));
        inputs[i] = (bale_typed_data){dtype, data + lead * dtype->size, items};
    }
    const bale_block_call block = {.ndim = ndim,
                                   .shape = shape->length,
                                   .start = cell.start,
                                   .count = cell.count,
                                   .halo = halo,
                                   .inputs = inputs,
                                   .strides = strides,
                                   .input_count = node->input_count,
                                   .parameters = node->options.parameters,
                                   .parameter_count = node->options.parameter_count,
                                   .dtype = node->array.dtype,
                                   .output = output,
                                   .items = bale_volume(node->array.shape.ndim, place->count),
                                   .user = node->options.user,
                                   .result_ndim = node->array.shape.ndim,
                                   .result_start = place->start,
                                   .result_count = place->count};
    return call(node, &block, error);
}

static int64_t block_extents(int64_t *extents, const bale_block_node *node) {
    for (int axis = 0; axis < node->array.shape.ndim; axis++)
        extents[axis] = bale_min(node->grid.layout.block[axis], node->array.shape.length[axis]);
    return bale_volume(node->array.shape.ndim, extents);
}

/* The region lies within one block. */
static bale_status read_in_block(bale_pipelined_reader *reader, bale_region region,
                                 const bale_span *target, bale_error *error) {
    const bale_block_node *node = (const bale_block_node *)reader->pipelined->node;
    const int ndim = node->array.shape.ndim, size = node->array.dtype->size;
    uint8_t *scratch = reader->scratch;
    desk *own = bale_carve(&scratch, desk_bytes(node));
    int64_t strides[BALE_MAX_DIMS], last, *holds = reader->state;
    uint8_t *output = bale_carve(&scratch, block_extents(strides, node) * size);
    bale_box block = {{0}};
    for (int axis = 0; axis < ndim; axis++) {
        find_block(&block, node, axis, region.start[axis]);
        region.start[axis] -= block.start[axis];
    }
    if (!*holds || memcmp(&block, &own->held, sizeof block) != 0) {
        if (bale_volume(ndim, region.count) == bale_volume(ndim, block.count) &&
            bale_is_aligned(target->data, node->array.dtype) &&
            bale_is_c_contiguous(ndim, block.count, target->strides, size))
            return make_block(reader, &block, target->data, scratch, error);
        *holds = false;
        BALE_TRY(make_block(reader, &block, output, scratch, error));
        *holds = true;
        own->held = block;
    }
    bale_span from;
    bale_c_strides(strides, ndim, block.count, size);
    from.data = output + bale_region_locate(from.strides, &last, ndim, &region, strides);
    bale_copy_span(target, &from, ndim, region.count, size, false);
    return BALE_OK;
}

static bale_status read_region(bale_pipelined_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    const bale_layout *layout = &((const bale_block_node *)reader->pipelined->node)->grid.layout;
    bale_pieces chunks, cells;
    bale_pieces_first(&chunks, layout->ndim, region, layout->chunk);
    do {
        const bale_span in_chunk = bale_pieces_span(&chunks, target);
        bale_pieces_first(&cells, layout->ndim, &chunks.part, layout->block);
        do {
            bale_region part = bale_pieces_region(&cells);
            const bale_span place = bale_pieces_span(&cells, &in_chunk);
            for (int axis = 0; axis < layout->ndim; axis++)
                part.start[axis] += chunks.cell[axis] * layout->chunk[axis];
            BALE_TRY(read_in_block(reader, part, &place, error));
        } while (bale_pieces_next(&cells));
    } while (bale_pieces_next(&chunks));
    return BALE_OK;
}

static void needs(bale_box *part, const bale_array *array, int index, const bale_box *box) {
    (void)index;
    const bale_block_node *node = (const bale_block_node *)array;
    bale_box first = {{0}}, last = {{0}};
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        find_block(&first, node, axis, box->start[axis]);
        find_block(&last, node, axis, box->start[axis] + box->count[axis] - 1);
    }
    bale_box_include(&first, array->shape.ndim, &last);
    const bale_box cells = cells_of(node, &first);
    *part = bale_halo_sources(&cells, node->options.halo, input_shape(node));
}

static bool is_block_pipelined(const bale_array *array, const void *user) {
    (void)user;
    return array->input_count == 1 && bale_as_block_node(array->inputs[0]);
}

/* A halo would make each cell of another block function again for all of its neighbours. */
static bale_status arrange(bale_pipelined *pipelined) {
    const bale_block_node *node = (const bale_block_node *)pipelined->node;
    const bale_extents *shape = input_shape(node);
    const int64_t *cell = node->grid.cell, items = block_extents(pipelined->traits.unit, node);
    int64_t extents[BALE_MAX_DIMS];
    bale_halo_extents(extents, shape->ndim, cell, node->options.halo);
    for (int axis = 0; axis < shape->ndim; axis++)
        if (node->options.halo[axis].boundary == BALE_BOUNDARY_NONE)
            extents[axis] = bale_min(extents[axis], shape->length[axis]);
    const int64_t padded = bale_volume(shape->ndim, extents);
    int64_t bytes = bale_size_add(desk_bytes(node) + BALE_CARVING,
                                  bale_size_mul(items, node->array.dtype->size));
    for (int i = 0; i < node->input_count; i++) {
        bale_op_input *input = &pipelined->inputs[i];
        bytes = bale_size_add(
            bytes, bale_size_mul(bale_size_add(padded, 64), node->array.inputs[i]->dtype->size));
        const bool repeats = padded > bale_volume(shape->ndim, cell) &&
                             bale_program_reads(&input->program, is_block_pipelined, NULL);
        const bale_access access = bale_op_input_access(input, repeats ? 3 : 1);
        BALE_TRY(bale_op_input_declare(input, &access,
                                       "halos would make each of its cells at least", cell));
    }
    /* No budget has this much, and sums of it do not overflow. */
    pipelined->traits.scratch = bale_min(bytes, INT64_C(1) << 50);
    pipelined->traits.chunked = true;
    pipelined->traits.weight = BALE_FOREIGN_WEIGHT;
    pipelined->cost = BALE_NS_FOREIGN;
    pipelined->layout = node->grid.layout;
    pipelined->read = read_region;
    return BALE_OK;
}

/* Several passes would each make its cells; and so would each thread, where those are few and
 * large. */
static bool is_made_again(const bale_job *job, const bale_block_node *node,
                          const bale_box *needed) {
    const bale_step *step = bale_step_of(job->planner->schedule, &node->array);
    const int64_t items = block_extents((int64_t[BALE_MAX_DIMS]){0}, node),
                  taken = bale_volume(input_shape(node)->ndim, node->grid.cell);
    return (step && step->shared) ||
           (bale_max(items, taken) > BALE_SMALL_READ &&
            bale_volume(node->array.shape.ndim, needed->count) / 2 <= items);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    bale_pipelined *pipelined;
    bale_status status = bale_pipelined_new(&pipelined, sizeof *pipelined, job, node, needed);
    if (status == BALE_OK) {
        pipelined->times = is_made_again(job, (const bale_block_node *)node, needed) ? 2 : 1;
        status = arrange(pipelined);
    }
    return bale_pipelined_finish(result, pipelined, needed, status);
}

const bale_operation bale_block_operation = {needs, plan, .costly = true};
