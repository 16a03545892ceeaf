/* Reading a quantized array as floats, a block of its codes at a time. */
#include "kernel/copy.h"
#include "kinds/quantized/quantized.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"

typedef struct expander {
    bale_pipelined pipelined;
    int64_t spans[BALE_MAX_DIMS];
} expander;

/* Elements along the last axis. `apart` is 1 if each has a scale of its own, and 0 if they share.
 */
typedef struct stretch {
    uint8_t *to;
    const uint8_t *codes, *scales, *zero_points;
    int64_t count, apart;
} stretch;

/* With the sign bit flipped, int8 has the differences that it has as uint8. */
BALE_INLINE void expand_with(stretch in, int64_t apart, uint8_t flip, bool single) {
    float *restrict floats = (float *)in.to;
    double *restrict doubles = (double *)in.to;
    for (int64_t i = 0; i < in.count; i++) {
        const int steps = (in.codes[i] ^ flip) - (in.zero_points[i * apart] ^ flip);
        if (single)
            floats[i] = (float)steps * ((const float *)in.scales)[i * apart];
        else
            doubles[i] = steps * ((const double *)in.scales)[i * apart];
    }
}

static void expand(stretch in, uint8_t flip, bool single) {
    if (!single)
        expand_with(in, in.apart, flip, false);
    else if (in.apart)
        expand_with(in, 1, flip, true);
    else
        expand_with(in, 0, flip, true);
}

/* `line` starts at the first of its scales, and its elements at `start`, `step` apart. */
static void expand_line(const bale_array *node, stretch line, int64_t start, int64_t step,
                        int64_t span) {
    const int size = node->dtype->size;
    const uint8_t flip = node->inputs[BALE_CODES]->dtype->kind == 'i' ? 0x80 : 0;
    if (span == 1 && step == 1) {
        line.apart = 1;
        expand(line, flip, size == 4);
        return;
    }
    for (int64_t done = 0, group = 0, at = start % span, count; done < line.count; done += count) {
        count = bale_min(line.count - done, step == 1 ? span - at : (span - at - 1) / step + 1);
        expand((stretch){line.to + done * size, line.codes + done, line.scales + group * size,
                         line.zero_points + group, count},
               flip, size == 4);
        at += count * step;
        group += step == 1 ? 1 : at / span;
        at = step == 1 ? 0 : at % span;
    }
}

static void groups_of(bale_box *groups, const bale_array *node, const bale_box *box) {
    const bale_quantizing how = bale_quantizing_of((const bale_composite *)node);
    for (int axis = 0; axis < node->shape.ndim; axis++) {
        const int64_t span = bale_scale_span(&how, axis);
        groups->start[axis] = box->start[axis] / span;
        groups->count[axis] =
            (box->start[axis] + box->count[axis] - 1) / span - groups->start[axis] + 1;
    }
}

static bale_status read_piece(bale_pipelined_reader *reader, const bale_region *piece,
                              const bale_span *target, bale_error *error) {
    const expander *self = (const expander *)reader->pipelined;
    const bale_array *node = self->pipelined.node;
    const int ndim = node->shape.ndim, last = ndim - 1, size = node->dtype->size;
    const int64_t room = bale_volume(ndim, self->pipelined.piece);
    const bale_box bounds = bale_region_bounds(ndim, piece);
    bale_box groups;
    groups_of(&groups, node, &bounds);
    uint8_t *scratch = reader->scratch, *parts[3];
    for (int i = 0; i < 3; i++) {
        const int item = node->inputs[i]->dtype->size;
        const bale_region region = i == BALE_CODES ? *piece : bale_box_region(ndim, &groups);
        parts[i] = bale_carve(&scratch, room * item);
        const bale_span span = bale_dense_span(parts[i], ndim, region.count, item);
        BALE_TRY(bale_pipelined_read(reader, i, &region, &span, error));
    }
    const bool direct = target->strides[last] == size &&
                        (uintptr_t)target->data % (size_t)size == 0 &&
                        bale_is_c_contiguous(ndim, piece->count, target->strides, size);
    uint8_t *values = direct ? target->data : scratch;
    int64_t at[BALE_MAX_DIMS] = {0}, done = 0;
    do {
        int64_t first = 0;
        for (int axis = 0; axis < last; axis++)
            first =
                (first + (piece->start[axis] + at[axis] * piece->step[axis]) / self->spans[axis] -
                 groups.start[axis]) *
                groups.count[axis + 1];
        expand_line(node,
                    (stretch){values + done * size, parts[0] + done, parts[1] + first * size,
                              parts[2] + first, piece->count[last]},
                    piece->start[last], piece->count[last] > 1 ? piece->step[last] : 1,
                    self->spans[last]);
        done += piece->count[last];
    } while (bale_next_index(last, at, bale_origin, piece->count));
    const bale_span from = bale_dense_span(values, ndim, piece->count, size);
    if (!direct)
        bale_copy_span(target, &from, ndim, piece->count, size, false);
    return BALE_OK;
}

void bale_quantized_needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    if (index == BALE_CODES)
        *part = *box;
    else
        groups_of(part, node, box);
}

static bale_status arrange(bale_pipelined *pipelined, const bale_box *needed) {
    expander *self = (expander *)pipelined;
    const bale_array *node = pipelined->node;
    const bale_quantizing how = bale_quantizing_of((const bale_composite *)node);
    bale_traits traits;
    bale_box groups;
    BALE_TRY(
        bale_op_input_step(pipelined->piece, &pipelined->inputs[BALE_CODES], node->shape.length));
    bale_op_input_traits(&traits, &pipelined->inputs[BALE_CODES], false);
    memcpy(pipelined->traits.unit, traits.unit, sizeof traits.unit);
    pipelined->traits.chunked = traits.chunked;
    groups_of(&groups, node, needed);
    for (int i = BALE_SCALES; i <= BALE_ZERO_POINTS; i++)
        BALE_TRY(bale_op_input_arrange(&pipelined->inputs[i], NULL));
    for (int axis = 0; axis < node->shape.ndim; axis++)
        self->spans[axis] = bale_scale_span(&how, axis);
    pipelined->traits.scratch = BALE_CARVING + bale_volume(node->shape.ndim, pipelined->piece) * 2 *
                                                   (node->dtype->size + 1);
    pipelined->read = read_piece;
    return BALE_OK;
}

bale_status bale_quantized_plan(bale_array **result, bale_job *job, bale_array *node,
                                const bale_box *needed) {
    return bale_plan_pipelined(result, sizeof(expander), job, node, needed, arrange);
}
