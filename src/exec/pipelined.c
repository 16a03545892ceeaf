#include "exec/pipelined.h"

#include "array/pieces.h"
#include "base/memory.h"

static void destroy(bale_array *array) {
    bale_pipelined *self = (bale_pipelined *)array;
    for (int i = 0; self->inputs && i < self->node->input_count; i++)
        bale_program_free(&self->inputs[i].program);
    bale_free(self->inputs);
}

static void traits(bale_traits *out, const bale_array *array) {
    *out = ((const bale_pipelined *)array)->traits;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    const bale_pipelined *self = (const bale_pipelined *)array;
    for (int i = 0; i < self->node->input_count; i++)
        BALE_TRY(bale_program_verify(&self->inputs[i].program, error));
    return BALE_OK;
}

bale_status bale_pipelined_in_pieces(bale_pipelined_reader *reader, bale_pipelined_reading *read,
                                     int ndim, const bale_region *region, const int64_t *piece,
                                     const bale_span *target, bale_error *error) {
    bale_pieces pieces;
    bale_pieces_first(&pieces, ndim, region, piece);
    do {
        const bale_region part = bale_pieces_region(&pieces);
        const bale_span span = bale_pieces_span(&pieces, target);
        BALE_TRY(read(reader, &part, &span, error));
    } while (bale_pieces_next(&pieces));
    return BALE_OK;
}

static bale_status read_region(bale_reader *reader, const bale_region *region,
                               const bale_span *target, bale_error *error) {
    bale_pipelined_reader *self = (bale_pipelined_reader *)reader;
    const bale_pipelined *pipelined = self->pipelined;
    if (!pipelined->piece[0])
        return pipelined->read(self, region, target, error);
    return bale_pipelined_in_pieces(self, pipelined->read, pipelined->array.shape.ndim, region,
                                    pipelined->piece, target, error);
}

static void close_reader(bale_reader *reader) {
    bale_pipelined_reader *self = (bale_pipelined_reader *)reader;
    if (self->own)
        self->pipelined->close(self);
    for (int i = 0; self->cursors && i < self->pipelined->cursor_count; i++)
        bale_cursor_free(&self->cursors[i]);
    bale_free(self->cursors);
    bale_free(self->scratch);
    bale_free(self);
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    (void)kernels;
    const bale_pipelined *pipelined = (const bale_pipelined *)array;
    bale_pipelined_reader *self;
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    *self = (bale_pipelined_reader){
        {.read = read_region, .close = close_reader}, pipelined, .cursors = NULL};
    *reader = &self->reader;
    BALE_TRY(BALE_NEW(self->cursors, array->context, pipelined->cursor_count, error));
    return BALE_NEW_BYTES(self->scratch, array->context, pipelined->own_scratch, error);
}

const bale_kind bale_pipelined_kind = {
    .name = "lazy", .destroy = destroy, .traits = traits, .open = open_reader, .verify = verify};

bale_status bale_pipelined_read(bale_pipelined_reader *reader, int64_t input,
                                const bale_region *region, const bale_span *target,
                                bale_error *error) {
    return bale_cursor_read(bale_pipelined_cursor(reader, input), &reader->pipelined->inputs[input],
                            region, target, error);
}

bale_status bale_pipelined_open(bale_pipelined *self) {
    for (int i = 0; i < self->node->input_count; i++)
        if (self->inputs[i].job)
            BALE_TRY(bale_program_open(&self->inputs[i].program, self->job));
    if (self->open)
        self->open(self);
    return BALE_OK;
}
