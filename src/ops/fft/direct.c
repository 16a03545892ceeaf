/* A pipelined operator, whose unit is a piece: some whole slices. So a spectrum is never stored for
 * its own sake, and the cost model copies an input whose blocks cross the slices. */
#include "ops/fft/direct.h"

#include "array/layout.h"
#include "base/memory.h"
#include "exec/blocking.h"
#include "kernel/copy.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/relayout.h"

#include <math.h>

#define PIECE_ITEMS (32 * BALE_KIB)
/* A tile that a budget does not hold is cut into slabs, which keep only the last axis whole. */
#define FIXED_UNIT_BYTES (5 * BALE_MIB / 4)
#define FIXED_ROWS_BYTES (8 * BALE_MIB)

/* Across the last axis, a piece has at least this many slices, for whole cache lines. */
enum { LEAST_COLUMNS = 16 };

/* Nanoseconds for each element and each halving of the length. */
#define STAGE_COST 0.25

typedef struct fft_node {
    bale_array array;
    bale_transform transform;
    int axis, turning;
} fft_node;

typedef struct transformer {
    bale_pipelined pipelined;
    const bale_fft_kernels *kernels;
    int lanes;
    int64_t slices, room; /* of a piece; and the bytes for a plan */
} transformer;

static int64_t slice_bytes(const bale_transform *work) {
    return (work->given * (work->type == BALE_FFT_FROM_REAL ? 1 : 2) +
            work->wanted * (work->type == BALE_FFT_TO_REAL ? 1 : 2)) *
           (work->single ? 4 : 8);
}

int64_t bale_direct_fft_bytes(const bale_transform *transform) {
    return bale_fft_scalar.room(transform, 1) + slice_bytes(transform);
}

static void close_reader(bale_pipelined_reader *reader) {
    ((const transformer *)reader->pipelined)->kernels->close(reader->own);
}

static bale_status transform_slices(bale_pipelined_reader *reader, const bale_region *slices,
                                    const bale_span *from, const bale_span *to, bale_error *error) {
    const transformer *self = (const transformer *)reader->pipelined;
    const fft_node *node = (const fft_node *)self->pipelined.node;
    const int ndim = node->array.shape.ndim, turning = node->turning;
    bale_fft_batch batch = {.from_stride = from->strides[node->axis],
                            .to_stride = to->strides[node->axis]};
    int64_t index[BALE_MAX_DIMS] = {0}, end[BALE_MAX_DIMS];
    memcpy(end, slices->count, sizeof end);
    end[node->axis] = 1;
    for (bool more = true; more;) {
        for (batch.count = 0; more && batch.count < self->lanes; batch.count++) {
            batch.from[batch.count] = from->data + bale_offset(ndim, index, from->strides);
            batch.to[batch.count] = to->data + bale_offset(ndim, index, to->strides);
            batch.turn[batch.count] =
                slices->start[turning] + index[turning] * slices->step[turning];
            more = bale_next_index(ndim, index, bale_origin, end);
        }
        BALE_TRY(bale_allocated(self->kernels->run(reader->own, &batch), error));
    }
    return BALE_OK;
}

static bale_status read_piece(bale_pipelined_reader *reader, const bale_region *piece,
                              const bale_span *target, bale_error *error) {
    const transformer *self = (const transformer *)reader->pipelined;
    const fft_node *node = (const fft_node *)self->pipelined.node;
    const bale_transform *work = &node->transform;
    const bale_array *input = node->array.inputs[0];
    const int ndim = input->shape.ndim, axis = node->axis, size = node->array.dtype->size;
    uint8_t *scratch = reader->scratch;
    void *room = bale_carve(&scratch, self->room);
    void *given = bale_carve(&scratch, self->slices * work->given * input->dtype->size);
    if (!reader->own)
        reader->own = self->kernels->open(work, room, self->room);
    BALE_TRY(bale_allocated(reader->own, error));
    BALE_TRY(bale_job_check(self->pipelined.job, error));

    bale_region slices = *piece;
    slices.start[axis] = 0;
    slices.count[axis] = work->given;
    slices.step[axis] = 1;
    const bale_span from = bale_dense_span(given, ndim, slices.count, input->dtype->size);
    BALE_TRY(bale_pipelined_read(reader, 0, &slices, &from, error));

    slices.count[axis] = work->wanted;
    if (piece->count[axis] == work->wanted && target->strides[axis] == size)
        return transform_slices(reader, &slices, &from, target, error);
    bale_span to = bale_dense_span(scratch, ndim, slices.count, size);
    BALE_TRY(transform_slices(reader, &slices, &from, &to, error));
    to.data += piece->start[axis] * to.strides[axis];
    to.strides[axis] *= piece->count[axis] > 1 ? piece->step[axis] : 1;
    bale_copy_span(target, &to, ndim, piece->count, size, false);
    return BALE_OK;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    *part = *box;
    bale_whole_axes(part, &node->inputs[index]->shape,
                    bale_axis_set(((const fft_node *)node)->axis));
}

/* Some slices of a box: whole units of the input, if `most` hold those. Gives how many. */
static int64_t fit_slices(int64_t *slices, const fft_node *node, bale_box box, const int64_t *unit,
                          int64_t most) {
    const int ndim = node->array.shape.ndim;
    const int64_t lanes = BALE_FFT_MOST_LANES / (node->transform.single ? 1 : 2);
    const int64_t least = node->axis < ndim - 1 ? LEAST_COLUMNS : lanes;
    const int64_t target = bale_max(PIECE_ITEMS / node->transform.length / least, 1) * least;
    box.count[node->axis] = 1;
    const int64_t count = bale_fit_box(slices, ndim, box.count, unit, target, most);
    slices[node->axis] = node->transform.wanted;
    return count;
}

/* Passes take a unit as their tile if it depends only on the shapes, and then no slice is
 * transformed twice. That is offered where it is small. */
static bool choose_fixed_unit(bale_pipelined *pipelined) {
    const fft_node *node = (const fft_node *)pipelined->node;
    bale_traits source;
    bale_op_input_traits(&source, pipelined->inputs, false);
    for (int axis = 0; !source.chunked && axis < BALE_MAX_DIMS; axis++)
        source.unit[axis] = 1;
    const int64_t count = fit_slices(pipelined->traits.unit, node,
                                     bale_whole_box(&node->array.shape), source.unit, INT64_MAX);
    const bool last = node->axis == node->array.shape.ndim - 1;
    return count <= (last ? FIXED_ROWS_BYTES : FIXED_UNIT_BYTES) / slice_bytes(&node->transform);
}

static void choose_piece(transformer *self, const bale_box *needed, int64_t most) {
    bale_pipelined *pipelined = &self->pipelined;
    const fft_node *node = (const fft_node *)pipelined->node;
    bale_traits source;
    bale_op_input_traits(&source, pipelined->inputs, false);
    const bool fixed = pipelined->traits.chunked;
    self->slices = fit_slices(pipelined->piece, node, *needed,
                              fixed ? pipelined->traits.unit : source.unit, most);
    if (!fixed)
        memcpy(pipelined->traits.unit, pipelined->piece, sizeof pipelined->piece);
}

/* The matrix of a transform with twiddle factors is one axis that was folded. Unless that is in
 * memory, a few of its columns cost about as much as all. */
static bale_status declare_input(bale_pipelined *pipelined) {
    const fft_node *node = (const fft_node *)pipelined->node;
    bale_op_input *input = pipelined->inputs;
    int64_t box[BALE_MAX_DIMS];
    memcpy(box, pipelined->piece, sizeof box);
    box[node->axis] = node->transform.given;
    bale_access access = bale_op_input_in_boxes(input, box);
    if (node->transform.period && !bale_op_input_memory(input).data) {
        const int64_t pieces =
            bale_ceil_div(node->array.shape.length[node->turning], box[node->turning]);
        access.made = fmax(access.made, access.least * (double)pieces);
    }
    return bale_op_input_declare(input, &access, BALE_CROSSES_BLOCKS, box);
}

static const bale_fft_kernels *kernels_for(const bale_job *job) {
#ifdef BALE_HAVE_X86
    if (job->settings.isa >= BALE_ISA_AVX2)
        return &bale_fft_avx2;
#endif
    (void)job;
    return &bale_fft_scalar;
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    transformer *self = (transformer *)pipelined;
    const fft_node *node = (const fft_node *)pipelined->node;
    const bale_transform *work = &node->transform;
    const int64_t room = bale_job_room(pipelined->job) / 2, bytes = slice_bytes(work);
    const int64_t slices =
        bale_volume_on(node->array.shape.ndim, needed->count, ~bale_axis_set(node->axis));
    self->kernels = kernels_for(pipelined->job);
    self->lanes = self->kernels->vector_bytes / (work->single ? 4 : 8);
    if (slices == 1 || self->kernels->room(work, self->lanes) + self->lanes * bytes > room)
        self->lanes = 1;
    self->room = self->kernels->room(work, self->lanes);

    const int64_t most = bale_max((room - self->room) / bytes, 1);
    pipelined->traits.chunked = choose_fixed_unit(pipelined);
    choose_piece(self, needed, most);
    BALE_TRY(declare_input(pipelined));
    if (bale_op_input_memory(pipelined->inputs).data)
        choose_piece(self, needed, most);

    const bale_step *step = bale_step_of(pipelined->job->planner->schedule, &node->array);
    pipelined->times = step && step->shared ? 2 : 1;
    pipelined->traits.scratch = BALE_CARVING + self->room + self->slices * bytes;
    pipelined->traits.weight = 16;
    pipelined->cost = STAGE_COST * log2(2.0 * (double)work->length);
    pipelined->read = read_piece;
    pipelined->close = close_reader;
    return BALE_OK;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(transformer), job, node, needed, arrange);
}

static const bale_kind kind = {"lazy",
                               .operation = &(const bale_operation){needs, plan, .costly = true}};

bale_array *bale_build_direct_fft(bale_builder *in, bale_array *array, int axis,
                                  const bale_transform *transform, int turning) {
    const bale_dtype *dtype = transform->single ? BALE_COMPLEX64 : BALE_COMPLEX128;
    bale_extents shape = array->shape;
    shape.length[axis] = transform->wanted;
    fft_node *self = bale_build_node(
        in, &kind, sizeof *self,
        transform->type == BALE_FFT_TO_REAL ? bale_part_dtype(dtype) : dtype, &shape, &array, 1);
    if (!self)
        return bale_build_nothing(in);
    self->transform = *transform;
    self->axis = axis;
    self->turning = turning;
    return &self->array;
}
