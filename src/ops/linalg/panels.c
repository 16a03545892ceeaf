#include "ops/linalg/panels.h"

#include "base/util.h"
#include "kernel/copy.h"
#include "ops/linalg/matrices.h"

#include <limits.h>

/* A square on the diagonal of up to this side is read whole. */
enum { LEAST_SQUARE = 128 };

void bale_panel_source_init(bale_panel_source *source, const bale_op_input *input,
                            bale_structure structure, const bale_box *part) {
    const int ndim = input->program.shape.ndim, size = input->program.dtype->size;
    bale_traits traits;
    bale_op_input_traits(&traits, input, false);
    *source = (bale_panel_source){input, structure, .scratch = traits.scratch};
    memcpy(source->unit, traits.unit, sizeof source->unit);
    const int64_t *strides = traits.memory.strides, width = part->count[ndim - 1];
    bool usable = !structure && bale_is_aligned(traits.memory.data, input->program.dtype) &&
                  (width == 1 || strides[ndim - 1] == size) &&
                  (part->count[ndim - 2] == 1 ||
                   (strides[ndim - 2] / size >= width && strides[ndim - 2] / size <= INT_MAX));
    for (int axis = 0; axis < ndim; axis++)
        usable &= strides[axis] % size == 0;
    if (usable)
        source->memory = traits.memory;
}

/* Fills a panel of a matrix of which one half is stored. */
typedef struct filler {
    const bale_panel *panel;
    const bale_panel_source *source;
    bale_cursor *cursor;
    bale_error *error;
    int ndim, size;
    bool upper;
} filler;

/* From the first row and column to just before the second. */
typedef struct rectangle {
    int64_t rows[2], columns[2];
} rectangle;

static bale_span locate(bale_box *box, const filler *self, rectangle where) {
    const int row = self->ndim - 2, column = row + 1;
    bale_span span = self->panel->span;
    *box = self->panel->box;
    span.data += (where.rows[0] - box->start[row]) * span.strides[row] +
                 (where.columns[0] - box->start[column]) * span.strides[column];
    box->start[row] = where.rows[0];
    box->count[row] = where.rows[1] - where.rows[0];
    box->start[column] = where.columns[0];
    box->count[column] = where.columns[1] - where.columns[0];
    return span;
}

static void swap_last(int64_t *values, int ndim) {
    const int64_t last = values[ndim - 1];
    values[ndim - 1] = values[ndim - 2];
    values[ndim - 2] = last;
}

static bale_status read_box(const filler *self, const bale_box *box, const bale_span *span) {
    const bale_region region = bale_box_region(self->ndim, box);
    return bale_cursor_read(self->cursor, self->source->input, &region, span, self->error);
}

/* For a rectangle that is all on one side of the diagonal. */
static bale_status fill_side(const filler *self, rectangle where) {
    static bale_value zero;
    bale_box box;
    bale_span span = locate(&box, self, where);
    if ((where.columns[0] > where.rows[0]) == self->upper)
        return read_box(self, &box, &span);
    if (bale_is_triangular(self->source->structure)) {
        bale_copy_span(&span, &(bale_span){.data = zero.bytes}, self->ndim, box.count, self->size,
                       false);
        return BALE_OK;
    }
    swap_last(box.start, self->ndim);
    swap_last(box.count, self->ndim);
    swap_last(span.strides, self->ndim);
    return read_box(self, &box, &span);
}

static bale_status fill_square(const filler *self, rectangle where) {
    bale_box box;
    const bale_span span = locate(&box, self, where);
    BALE_TRY(read_box(self, &box, &span));
    int64_t layer[BALE_MAX_DIMS] = {0};
    do {
        const bale_matrix square = {span.data + bale_offset(self->ndim - 2, layer, span.strides),
                                    self->panel->lead, !self->upper};
        bale_complete_square(square, box.count[self->ndim - 1], self->size,
                             bale_is_triangular(self->source->structure));
    } while (bale_next_index(self->ndim - 2, layer, bale_origin, box.count));
    return BALE_OK;
}

/* Cuts around the square that the rectangle has on the diagonal, and then through that. */
static bale_status fill(const filler *self, rectangle where) {
    const int64_t *unit = self->source->unit + self->ndim - 2;
    int64_t first = bale_max(where.rows[0], where.columns[0]);
    const int64_t end = bale_min(where.rows[1], where.columns[1]), side = end - first;
    if (where.rows[0] == where.rows[1] || where.columns[0] == where.columns[1])
        return BALE_OK;
    if (side <= 0)
        return fill_side(self, where);
    if (side == where.rows[1] - where.rows[0] && side == where.columns[1] - where.columns[0]) {
        const int64_t coarse = bale_max(unit[0], unit[1]);
        if (side <= bale_max(LEAST_SQUARE, coarse))
            return fill_square(self, where);
        first = bale_min(bale_round_up(first + side / 2, coarse), end);
        first = first < end ? first : end - side / 2;
    }
    const int64_t rows[] = {where.rows[0], first, end, where.rows[1]};
    const int64_t columns[] = {where.columns[0], first, end, where.columns[1]};
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            BALE_TRY(fill(self, (rectangle){{rows[i], rows[i + 1]}, {columns[j], columns[j + 1]}}));
    return BALE_OK;
}

static bale_status fill_half(const bale_panel *panel, const bale_panel_source *source,
                             bale_cursor *cursor, bale_error *error) {
    const bale_program *program = &source->input->program;
    const int ndim = program->shape.ndim;
    const int64_t *start = panel->box.start + ndim - 2, *count = panel->box.count + ndim - 2;
    const bool upper = source->structure == BALE_UPPER || source->structure == BALE_SYMMETRIC_UPPER;
    const filler self = {panel, source, cursor, error, ndim, program->dtype->size, upper};
    return fill(&self,
                (rectangle){{start[0], start[0] + count[0]}, {start[1], start[1] + count[1]}});
}

bale_status bale_panel_load(bale_panel *panel, const bale_panel_source *source, bale_cursor *cursor,
                            const bale_box *box, bale_error *error) {
    const int ndim = source->input->program.shape.ndim, size = source->input->program.dtype->size;
    if (memcmp(box, &panel->box, sizeof *box) == 0)
        return BALE_OK;
    panel->box = *box;
    panel->lead = box->count[ndim - 1];
    if (source->memory.data) {
        panel->span = source->memory;
        panel->span.data += bale_offset(ndim, box->start, source->memory.strides);
        panel->lead = box->count[ndim - 2] > 1 ? panel->span.strides[ndim - 2] / size : panel->lead;
    } else {
        panel->span = bale_dense_span(panel->buffer, ndim, box->count, size);
        BALE_TRY(source->structure
                     ? fill_half(panel, source, cursor, error)
                     : bale_cursor_fill(cursor, source->input, box, panel->buffer, error));
    }
    for (int axis = 0; axis < ndim; axis++)
        panel->span.strides[axis] *= box->count[axis] > 1;
    return BALE_OK;
}
