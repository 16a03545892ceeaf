#include "plan/pipelined.h"

#include "base/memory.h"
#include "exec/blocking.h"
#include "exec/intermediate.h"
#include "plan/planner.h"
#include "plan/relayout.h"

/* The reads that one read of a pipelined operator may set off, through all those beneath it. */
enum { MOST_COST = 24 };

bale_status bale_pipelined_new(bale_pipelined **pipelined, size_t size, bale_job *job,
                               bale_array *node, const bale_box *needed) {
    bale_pipelined *self = *pipelined = bale_array_new(job->context, &bale_pipelined_kind, size,
                                                       node->dtype, &node->shape, job->error);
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
            nested |= source->kind == &bale_pipelined_kind;
            cost +=
                source->kind == &bale_pipelined_kind ? ((const bale_pipelined *)source)->cost : 0;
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

        status = bale_plan_add_pipelined(self);
        if (status == BALE_OK &&
            (self->kept || (nested && (self->cost > MOST_COST ||
                                       self->traits.scratch > bale_job_room(self->job) / 2))))
            status = bale_relayout(result, self->job, &self->array, needed, NULL, (bale_reason){0});
        else if (status == BALE_OK)
            *result = bale_retain(&self->array);
    }
    bale_release((bale_array *)self);
    return status;
}

bale_status bale_plan_pipelined(bale_array **result, size_t size, bale_job *job, bale_array *node,
                                const bale_box *needed,
                                bale_status (*plan)(bale_pipelined *pipelined,
                                                    const bale_box *needed)) {
    bale_pipelined *pipelined;
    bale_status status = bale_pipelined_new(&pipelined, size, job, node, needed);
    if (status == BALE_OK)
        status = plan(pipelined, needed);
    return bale_pipelined_finish(result, pipelined, needed, status);
}

bale_status bale_pipelined_add_buffers(bale_pipelined *pipelined) {
    const bale_array *node = pipelined->node;
    pipelined->traits.scratch = BALE_CARVING + node->input_count * (int64_t)sizeof(bale_buffered);
    for (int i = 0; i < node->input_count; i++) {
        const bale_box whole = bale_whole_box(&node->inputs[i]->shape);
        pipelined->traits.scratch += bale_buffered_bytes(pipelined->job, node->inputs[i]);
        if (pipelined->inputs[i].job)
            BALE_TRY(bale_op_input_arrange(&pipelined->inputs[i], &whole, NULL));
    }
    return BALE_OK;
}

bale_status bale_plan_buffered(bale_array **result, bale_job *job, bale_array *node,
                               const bale_box *needed, bale_pipelined_reading *read) {
    bale_pipelined *pipelined;
    bale_status status = bale_pipelined_new(&pipelined, sizeof *pipelined, job, node, needed);
    if (status == BALE_OK) {
        pipelined->read = read;
        status = bale_pipelined_add_buffers(pipelined);
    }
    return bale_pipelined_finish(result, pipelined, needed, status);
}

bool bale_program_reads(const bale_program *program,
                        bool (*test)(const bale_array *array, const void *user), const void *user) {
    for (int i = 0; i < program->source_count; i++) {
        const bale_array *array = program->sources[i].array;
        const bale_pipelined *pipelined = bale_as_pipelined(array);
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
    const bale_pipelined *pipelined = bale_as_pipelined(array);
    for (int i = 0; pipelined && i < pipelined->node->input_count; i++)
        if (!pipelined->inputs[i].job)
            return true;
    const bale_intermediate *stored = bale_as_intermediate(array);
    return stored && bale_volume(array->shape.ndim, stored->part.count) < bale_array_size(array);
}

bool bale_program_is_partial(const bale_program *program) {
    return bale_program_reads(program, lacks_elements, NULL);
}

bool bale_program_may_refuse(const bale_program *program) {
    bool refuses = false;
    for (int i = 0; i < program->source_count; i++)
        refuses |= program->sources[i].array->kind == &bale_pipelined_kind;
    for (int i = 0; i < program->instruction_count; i++) {
        const bale_instruction *step = &program->instructions[i];
        refuses |= step->arity && (!step->loop || step->refusal || step->op == BALE_OP_power);
    }
    return refuses;
}
