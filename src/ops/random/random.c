/* With plain parameters a random array is a stored kind, which fuses like any other. With arrays
 * for parameters it is an operation, which reads them for each region that is read of it. */
#include "ops/random/random.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "kernel/copy.h"
#include "ops/barrier.h"
#include "plan/pipelined.h"

enum { BATCH_BYTES = 4096, BLOCK_BYTES = 16, PARAMETER_ITEMS = 16384 };

/* Elements: up to this step, making those in between too is cheaper than seeking each. */
enum { SHORT_STEP = 8 };

typedef struct draw {
    bale_array array;
    bale_random_stream stream;
    bale_variate variate;
    const bale_sampler *sampler; /* null for a variate */
    bale_sample plain[BALE_SAMPLER_PARAMETERS];
} draw;

/* What fills one region. */
typedef struct filler {
    const draw *node;
    const bale_kernels *kernels;
    const bale_sample *parameters[BALE_SAMPLER_PARAMETERS]; /* of the region's next element */
    size_t parameter_step;
} filler;

typedef struct batch {
    _Alignas(64) uint64_t bits[BATCH_BYTES / BLOCK_BYTES + 1][2];
    _Alignas(64) bale_sample values[(BATCH_BYTES + BLOCK_BYTES) / sizeof(bale_sample)];
} batch;

/* Makes consecutive elements, and tells where they lie. That is `place` if it has been used. */
static uint8_t *make(batch *room, filler *self, int64_t position, int64_t count, uint8_t *place) {
    const draw *node = self->node;
    if (node->sampler) {
        bale_sample_batch(room->values, node->sampler, &node->stream, self->kernels,
                          self->parameters, self->parameter_step, (uint64_t)position,
                          (size_t)count);
        for (int i = 0; i < BALE_SAMPLER_PARAMETERS; i++)
            self->parameters[i] += self->parameter_step * (size_t)count;
        return (uint8_t *)room->values;
    }
    const int64_t size = node->array.dtype->size, per_block = BLOCK_BYTES / size;
    const int64_t lead = position % per_block, blocks = bale_ceil_div(lead + count, per_block);
    const bool raw = node->array.dtype == BALE_UINT32;
    (raw ? bale_stream_words : bale_stream_bits)(room->bits, &node->stream, self->kernels, 0,
                                                 (uint64_t)(position / per_block), (size_t)blocks);
    if (raw)
        return (uint8_t *)room->bits + lead * size;
    uint8_t *out = place && blocks * per_block == count ? place : (uint8_t *)room->values;
    const bale_random_kernels *loops = &self->kernels->random;
    (size == 4 ? loops->single : loops->twofold)[node->variate](out, room->bits,
                                                                (size_t)(blocks * per_block));
    return out + lead * size;
}

static void fill_line(filler *self, int64_t position, int64_t step, int64_t count, bale_span to) {
    const int size = self->node->array.dtype->size;
    const int64_t reach = self->node->sampler ? BALE_SAMPLER_BATCH : BATCH_BYTES / size;
    const int64_t most = step > (self->node->sampler ? 1 : SHORT_STEP) ? 1 : reach / step;
    const bool direct =
        step == 1 && to.strides[0] == size && (uintptr_t)to.data % (size_t)size == 0;
    batch room;
    for (int64_t done = 0, taken; done < count; done += taken, to.data += taken * to.strides[0]) {
        taken = bale_min(count - done, most);
        const bale_span from = {make(&room, self, position + done * step, (taken - 1) * step + 1,
                                     direct ? to.data : NULL),
                                {taken > 1 ? step * size : size}};
        if (from.data != to.data)
            bale_copy_span(&to, &from, 1, &taken, size, false);
    }
}

/* A line is as many inner axes as lie evenly in both the stream and the target. */
static void fill(filler *self, const bale_region *region, const bale_span *target) {
    const bale_extents *shape = &self->node->array.shape;
    int64_t strides[BALE_MAX_DIMS], steps[BALE_MAX_DIMS], last;
    bale_c_strides(strides, shape->ndim, shape->length, 1);
    const int64_t first = bale_region_locate(steps, &last, shape->ndim, region, strides);
    int outer = shape->ndim;
    int64_t count = 1, step = 1, stride = 0, index[BALE_MAX_DIMS] = {0};
    for (; outer > 0; count *= region->count[--outer]) {
        if (region->count[outer - 1] == 1)
            continue;
        if (count == 1)
            step = steps[outer - 1], stride = target->strides[outer - 1];
        else if (steps[outer - 1] != count * step || target->strides[outer - 1] != count * stride)
            break;
    }
    do {
        const bale_span to = {target->data + bale_offset(outer, index, target->strides), {stride}};
        fill_line(self, first + bale_offset(outer, index, steps), step, count, to);
    } while (bale_next_index(outer, index, bale_origin, region->count));
}

typedef struct plain_reader {
    bale_reader reader;
    filler filler;
} plain_reader;

static bale_status read_plain(bale_reader *reader, const bale_region *region,
                              const bale_span *target, bale_error *error) {
    (void)error;
    fill(&((plain_reader *)reader)->filler, region, target);
    return BALE_OK;
}

static void close_plain(bale_reader *reader) { bale_free(reader); }

static bale_status open_plain(bale_reader **reader, const bale_array *array,
                              const bale_kernels *kernels, bale_error *error) {
    const draw *node = (const draw *)array;
    plain_reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (plain_reader){{.read = read_plain, .close = close_plain},
                           {node, kernels, {&node->plain[0], &node->plain[1]}, 0}};
    *reader = &self->reader;
    return BALE_OK;
}

static void plain_traits(bale_traits *traits, const bale_array *array) {
    (void)array;
    traits->scratch = sizeof(plain_reader);
}

static void describe(bale_info *info, bale_array *array) {
    (void)array;
    info->flags |= BALE_LAZY;
}

static const bale_kind plain_kind = {"lazy", .describe = describe, .traits = plain_traits,
                                     .open = open_plain};

static bale_status read_with_parameters(bale_pipelined_reader *reader, const bale_region *region,
                                        const bale_span *target, bale_error *error) {
    const int ndim = reader->pipelined->array.shape.ndim;
    int64_t slab[BALE_MAX_DIMS];
    bale_slab(slab, ndim, region->count, PARAMETER_ITEMS);
    bale_box indices = {{0}};
    memcpy(indices.count, region->count, sizeof indices.count);
    const bale_region all = bale_box_region(ndim, &indices);
    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, &all, slab);
    do {
        filler self = {
            (const draw *)reader->pipelined->node, reader->pipelined->job->kernels, {NULL}, 1};
        bale_region part = *region;
        for (int axis = 0; axis < ndim; axis++) {
            part.start[axis] += pieces.done[axis] * part.step[axis];
            part.count[axis] = pieces.part.count[axis];
        }
        for (int i = 0; i < BALE_SAMPLER_PARAMETERS; i++) {
            bale_sample *values = (bale_sample *)reader->scratch + i * PARAMETER_ITEMS;
            const bale_span span = bale_dense_span(values, ndim, part.count, sizeof *values);
            BALE_TRY(bale_pipelined_read(reader, i, &part, &span, error));
            self.parameters[i] = values;
        }
        const bale_span span = bale_pieces_span(&pieces, target);
        fill(&self, &part, &span);
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node, (void)index;
    *part = *box;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    bale_pipelined *pipelined;
    const bale_status status = bale_pipelined_new(&pipelined, sizeof *pipelined, job, node, needed);
    for (int i = 0; status == BALE_OK && i < BALE_SAMPLER_PARAMETERS; i++) {
        bale_traits traits;
        bale_op_input_traits(&traits, &pipelined->inputs[i], false);
        if (bale_volume(node->shape.ndim, traits.unit) >
            bale_volume(node->shape.ndim, pipelined->traits.unit))
            memcpy(pipelined->traits.unit, traits.unit, sizeof traits.unit);
        pipelined->traits.scratch += PARAMETER_ITEMS * (int64_t)sizeof(bale_sample);
        pipelined->read = read_with_parameters;
    }
    return bale_pipelined_finish(result, pipelined, needed, status);
}

static const bale_kind varying_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

bale_array *bale_build_variates(bale_builder *in, const bale_random_stream *stream,
                                bale_variate variate, const bale_dtype *dtype,
                                const bale_extents *shape) {
    draw *self = bale_build_node(in, &plain_kind, sizeof *self, dtype, shape, &in->next, 0);
    if (!self)
        return bale_build_nothing(in);
    self->stream = *stream;
    self->variate = variate;
    return &self->array;
}

bale_array *bale_build_samples(bale_builder *in, const bale_random_stream *stream,
                               const bale_sampler *sampler, bale_array *const *parameters,
                               const bale_dtype *dtype, const bale_extents *shape) {
    if (bale_volume(shape->ndim, shape->length) == 0)
        return bale_build_full(in, dtype, shape, bale_int(0));
    const bool plain = bale_array_size(parameters[0]) == 1 && bale_array_size(parameters[1]) == 1;
    bale_array *inputs[] = {bale_build_broadcast(in, parameters[0], shape),
                            bale_build_broadcast(in, parameters[1], shape)};
    draw *self = bale_build_node(in, plain ? &plain_kind : &varying_kind, sizeof *self, dtype,
                                 shape, inputs, plain ? 0 : BALE_SAMPLER_PARAMETERS);
    if (!self)
        return bale_build_nothing(in);
    self->stream = *stream;
    self->sampler = sampler;
    for (int i = 0; plain && i < BALE_SAMPLER_PARAMETERS; i++)
        bale_build_read(in, &self->plain[i], parameters[i]);
    return &self->array;
}
