#include "exec/pipelined.h"

#include "array/pieces.h"
#include "base/memory.h"
#include "exec/intermediate.h"
#include "exec/relayout.h"

/* The reads that one read of a pipelined operator may set off, through all those beneath it. */
enum { MOST_COST = 24 };

static void destroy(bale_array *array) {
    bale_pipelined *self = (bale_pipelined *)array;
    for (int i = 0; self->inputs && i < self->node->input_count; i++)
        bale_op_input_free(&self->inputs[i]);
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

static const bale_kind pipelined_kind = {
    .name = "lazy", .destroy = destroy, .traits = traits, .open = open_reader, .verify = verify};

bale_status bale_pipelined_read(bale_pipelined_reader *reader, int64_t input,
                                const bale_region *region, const bale_span *target,
                                bale_error *error) {
    return bale_cursor_read(bale_pipelined_cursor(reader, input), &reader->pipelined->inputs[input],
                            region, target, error);
}

bale_status bale_pipelined_new(bale_pipelined **pipelined, size_t size, bale_job *job,
                               bale_array *node, const bale_box *needed) {
    bale_pipelined *self = *pipelined =
        bale_array_new(job->context, &pipelined_kind, size, node->dtype, &node->shape, job->error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->job = job;
    self->node = node;
    self->cursor_count = node->input_count;
    for (int axis = 0; axis < node->shape.ndim; axis++)
        self->traits.unit[axis] = 1;
    bale_array_set_inputs(&self->array, &self->node, 1);
    BALE_TRY(BALE_NEW(self->inputs, job->context, node->input_count, job->error));
    for (int i = 0; i < node->input_count; i++) {
        bale_box part;
        if (bale_input_needs(&part, node, i, needed))
            BALE_TRY(bale_op_input_make(&self->inputs[i], job, node->inputs[i], &part));
    }
    return BALE_OK;
}

/* Adds up what a reader takes. Returns whether the pipelined operator reads any other. */
static bool weigh(bale_pipelined *self) {
    bool nested = false;
    int64_t largest = 0, total = 0;
    for (int i = 0; i < self->node->input_count; i++) {
        const bale_op_input *input = &self->inputs[i];
        if (!input->job)
            continue;
        int64_t cost = 1;
        for (int j = 0; j < input->program.source_count; j++) {
            const bale_array *source = input->program.sources[j].array;
            nested |= source->kind == &pipelined_kind;
            cost += source->kind == &pipelined_kind ? ((const bale_pipelined *)source)->cost : 0;
        }
        bale_traits traits;
        bale_op_input_traits(&traits, input, false);
        self->cost = bale_max(self->cost, cost);
        largest = bale_max(largest, traits.scratch);
        total += traits.scratch;
    }
    self->own_scratch = self->traits.scratch;
    self->traits.scratch += bale_min(total, self->cursor_count * largest) +
                            self->cursor_count * (int64_t)sizeof(bale_cursor);
    return nested;
}

bale_status bale_pipelined_finish(bale_array **result, bale_pipelined *self, const bale_box *needed,
                                  bale_status status) {
    if (status == BALE_OK) {
        const bool nested = weigh(self);
        /* Only a tiling reads this layout: one chunk, whose blocks are the unit. */
        if (!self->layout.ndim)
            memcpy(self->layout.chunk, self->array.shape.length, sizeof self->layout.chunk);
        self->array.layout = &self->layout;

        if (self->kept || (nested && (self->cost > MOST_COST ||
                                      self->traits.scratch > bale_job_room(self->job) / 2)))
            status = bale_relayout(result, self->job, &self->array, needed, NULL);
        else
            *result = bale_retain(&self->array);
    }
    bale_release((bale_array *)self);
    return status;
}

bale_status bale_pipelined_run(bale_array **result, size_t size, bale_job *job, bale_array *node,
                               const bale_box *needed,
                               bale_status (*plan)(bale_pipelined *pipelined,
                                                   const bale_box *needed)) {
    bale_pipelined *pipelined;
    bale_status status = bale_pipelined_new(&pipelined, size, job, node, needed);
    if (status == BALE_OK)
        status = plan(pipelined, needed);
    return bale_pipelined_finish(result, pipelined, needed, status);
}

bool bale_program_reads(const bale_program *program,
                        bool (*test)(const bale_array *array, const void *user), const void *user) {
    for (int i = 0; i < program->source_count; i++) {
        const bale_array *array = program->sources[i].array;
        const bale_pipelined *pipelined =
            array->kind == &pipelined_kind ? (const bale_pipelined *)array : NULL;
        if (test(array, user))
            return true;
        for (int j = 0; pipelined && j < pipelined->node->input_count; j++)
            if (bale_program_reads(&pipelined->inputs[j].program, test, user))
                return true;
    }
    return false;
}

static bool lacks_elements(const bale_array *array, const void *user) {
    (void)user;
    const bale_pipelined *pipelined =
        array->kind == &pipelined_kind ? (const bale_pipelined *)array : NULL;
    for (int i = 0; pipelined && i < pipelined->node->input_count; i++)
        if (!pipelined->inputs[i].job)
            return true;
    return bale_is_partial(array);
}

bool bale_program_is_partial(const bale_program *program) {
    return bale_program_reads(program, lacks_elements, NULL);
}

bool bale_program_may_refuse(const bale_program *program) {
    bool refuses = false;
    for (int i = 0; i < program->source_count; i++)
        refuses |= program->sources[i].array->kind == &pipelined_kind;
    for (int i = 0; i < program->instruction_count; i++) {
        const bale_instruction *step = &program->instructions[i];
        refuses |= step->arity && (!step->loop || step->refusal || step->op == BALE_OP_power);
    }
    return refuses;
}
