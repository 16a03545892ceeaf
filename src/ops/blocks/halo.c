/* Along an axis, a box with its halo is a row of stretches, each of which runs evenly through the
 * array. Those that repeat what the box holds anyway are copied from there, and not read again. */
#include "ops/blocks/halo.h"

#include "base/util.h"
#include "kernel/copy.h"

enum { CONSTANT = -1 };

typedef struct stretch {
    int64_t source; /* the index of its first element in the array, or CONSTANT */
    int64_t step, count;
} stretch;

/* The stretch from the index `at`, which may lie outside the axis, to `end` at most. */
static stretch stretch_at(int64_t at, int64_t end, int64_t length, bale_boundary boundary) {
    if (at >= 0 && at < length)
        return (stretch){at, 1, bale_min(end, length) - at};
    const int64_t most = (at < 0 ? bale_min(end, 0) : end) - at;
    if (boundary == BALE_BOUNDARY_CONSTANT || boundary == BALE_BOUNDARY_NONE)
        return (stretch){CONSTANT, 0, most};
    if (boundary == BALE_BOUNDARY_NEAREST || length == 1)
        return (stretch){at < 0 ? 0 : length - 1, 0, most};
    const int64_t mirrors = boundary == BALE_BOUNDARY_MIRROR;
    const int64_t period = boundary == BALE_BOUNDARY_WRAP ? length : 2 * (length - mirrors);
    const int64_t phase = (at % period + period) % period;
    return phase < length
               ? (stretch){phase, 1, bale_min(most, length - phase)}
               : (stretch){period - phase - 1 + mirrors, -1, bale_min(most, period - phase)};
}

static int64_t lowest(stretch part) {
    return part.source + bale_min((part.count - 1) * part.step, 0);
}

static int64_t highest(stretch part) {
    return part.source + bale_max((part.count - 1) * part.step, 0);
}

bale_box bale_halo_sources(const bale_box *box, const bale_halo *halo, const bale_extents *shape) {
    bale_box sources = {{0}};
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int64_t length = shape->length[axis];
        const int64_t end = box->start[axis] + box->count[axis] + halo[axis].after;
        int64_t low = box->start[axis], high = low;
        for (int64_t at = low - halo[axis].before; at < end && high - low + 1 < length;) {
            const stretch part = stretch_at(at, end, length, halo[axis].boundary);
            low = part.source == CONSTANT ? low : bale_min(low, lowest(part));
            high = bale_max(high, highest(part));
            at += part.count;
        }
        sources.start[axis] = low;
        sources.count[axis] = high - low + 1;
    }
    return sources;
}

void bale_halo_within(bale_halo *own, const bale_halo *halo, const bale_box *box,
                      const bale_extents *shape) {
    for (int axis = 0; axis < shape->ndim; axis++) {
        own[axis] = halo[axis];
        if (halo[axis].boundary != BALE_BOUNDARY_NONE)
            continue;
        own[axis].before = bale_min(halo[axis].before, box->start[axis]);
        own[axis].after =
            bale_min(halo[axis].after, shape->length[axis] - box->start[axis] - box->count[axis]);
    }
}

int64_t bale_halo_extents(int64_t *extents, int ndim, const int64_t *count, const bale_halo *halo) {
    for (int axis = 0; axis < ndim; axis++)
        extents[axis] = bale_size_add(count[axis], halo[axis].before + halo[axis].after);
    return bale_volume(ndim, extents);
}

typedef struct padding {
    bale_cursor *cursor;
    const bale_op_input *input;
    const bale_halo *halo;
    int64_t first[BALE_MAX_DIMS], extents[BALE_MAX_DIMS]; /* of the box with its halo */
    bale_span span;
    bale_error *error;
} padding;

static stretch stretch_of(const padding *self, int axis, int64_t done) {
    return stretch_at(self->first[axis] + done, self->first[axis] + self->extents[axis],
                      self->input->program.shape.length[axis], self->halo[axis].boundary);
}

static bool is_repeat(const padding *self, int axis, int64_t done, stretch part) {
    const int64_t first = self->first[axis], at = first + done;
    if (at >= 0 && at < self->input->program.shape.length[axis])
        return false;
    return part.source == CONSTANT ||
           (lowest(part) >= first && highest(part) < first + self->extents[axis]);
}

/* Reads every combination of the stretches from `axis` on that are no repeats. */
static bale_status read_stretches(const padding *self, int axis, bale_region *region,
                                  const bale_span *target) {
    if (axis == self->input->program.shape.ndim)
        return bale_cursor_read(self->cursor, self->input, region, target, self->error);
    for (int64_t done = 0; done < self->extents[axis];) {
        const stretch part = stretch_of(self, axis, done);
        if (!is_repeat(self, axis, done, part)) {
            bale_span place = *target;
            place.data += (done + (part.step < 0 ? part.count - 1 : 0)) * place.strides[axis];
            place.strides[axis] *= part.step;
            region->start[axis] = lowest(part);
            region->count[axis] = part.count;
            region->step[axis] = 1;
            BALE_TRY(read_stretches(self, axis + 1, region, &place));
        }
        done += part.count;
    }
    return BALE_OK;
}

/* It copies whole layers. What those lack in the corners, the later axes fill in. */
static void copy_repeats(const padding *self, int axis, const void *fill) {
    const bale_program *program = &self->input->program;
    int64_t count[BALE_MAX_DIMS];
    memcpy(count, self->extents, sizeof count);
    for (int64_t done = 0; done < self->extents[axis]; done += count[axis]) {
        const stretch part = stretch_of(self, axis, done);
        count[axis] = part.count;
        if (!is_repeat(self, axis, done, part))
            continue;
        bale_span to = self->span, from = {(uint8_t *)fill};
        to.data += done * to.strides[axis];
        if (part.source != CONSTANT) {
            from = self->span;
            from.data += (part.source - self->first[axis]) * from.strides[axis];
            from.strides[axis] *= part.step;
        }
        bale_copy_span(&to, &from, program->shape.ndim, count, program->dtype->size, false);
    }
}

bale_status bale_halo_read(void *data, bale_cursor *cursor, const bale_op_input *input,
                           const bale_box *box, const bale_halo *halo, const void *fill,
                           bale_error *error) {
    const int ndim = input->program.shape.ndim;
    padding self = {cursor, input, halo, .error = error};
    bale_halo_extents(self.extents, ndim, box->count, halo);
    for (int axis = 0; axis < ndim; axis++)
        self.first[axis] = box->start[axis] - halo[axis].before;
    self.span = bale_dense_span(data, ndim, self.extents, input->program.dtype->size);
    BALE_TRY(read_stretches(&self, 0, &(bale_region){{0}}, &self.span));
    for (int axis = 0; axis < ndim; axis++)
        copy_repeats(&self, axis, fill);
    return BALE_OK;
}
