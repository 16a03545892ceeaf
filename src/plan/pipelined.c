#include "plan/pipelined.h"

#include "base/memory.h"
#include "exec/blocking.h"
#include "exec/intermediate.h"
#include "plan/fit.h"
#include "plan/planner.h"
#include "plan/relayout.h"

#include <math.h>

/* Readers call each other, so a chain of them is cut at this depth, whatever that costs. */
enum { MOST_DEPTH = 24 };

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

/* Adds up what a reader takes. Returns whether it reads any other pipelined operator. */
static bool weigh(bale_pipelined *self) {
    bool nested = false;
    int64_t largest = 0, total = 0;
    self->depth = 0;
    for (int i = 0; i < self->node->input_count; i++) {
        const bale_op_input *input = &self->inputs[i];
        if (!input->job)
            continue;
        int64_t depth = 1;
        for (int j = 0; j < input->program.source_count; j++) {
            const bale_pipelined *inner = bale_as_pipelined(input->program.sources[j].array);
            nested |= inner != NULL;
            depth += inner ? inner->depth : 0;
        }
        bale_traits traits;
        bale_op_input_traits(&traits, input, false);
        self->depth = bale_max(self->depth, depth);
        largest = bale_max(largest, traits.scratch);
        total += traits.scratch;
    }
    self->traits.scratch = self->own_scratch + bale_min(total, self->cursor_count * largest) +
                           self->cursor_count * (int64_t)sizeof(bale_cursor);
    return nested;
}

/* Stores inputs until a reader leaves room for the pass that it is in. */
static bale_status shrink(bale_pipelined *self) {
    for (bool stored = true; stored && self->traits.scratch > bale_job_room(self->job) &&
                             self->traits.scratch > bale_plan_room(self->job) / 8 * 7;
         weigh(self))
        BALE_TRY(bale_stage_input(&stored, self->inputs, self->node->input_count));
    return BALE_OK;
}

static bale_status complete(bale_array **result, bale_pipelined *self, const bale_box *needed) {
    self->own_scratch = self->traits.scratch;
    const bool nested = weigh(self);
    BALE_TRY(shrink(self));
    double inputs = 0;
    for (int i = 0; i < self->node->input_count; i++)
        inputs = fmax(inputs, bale_program_cost(&self->inputs[i].program));
    self->cost += inputs;
    /* Only a tiling reads this layout: one chunk, whose blocks are the unit. */
    if (!self->layout.ndim)
        memcpy(self->layout.chunk, self->array.shape.length, sizeof self->layout.chunk);
    self->array.layout = &self->layout;
    BALE_TRY(bale_plan_add_pipelined(self));

    const bale_access access = bale_access_of(bale_volume(self->array.shape.ndim, needed->count),
                                              self->array.dtype->size, self->cost, self->times);
    bale_reason reason = {0};
    if (bale_should_store(self->job, &access))
        reason = (bale_reason){"it would be computed", self->times};
    else if (nested && self->depth > MOST_DEPTH)
        reason.text = "it ends a long chain of reshapes, joins and selections";
    else if (nested && self->traits.scratch > bale_job_room(self->job) / 2)
        reason.text = BALE_TOO_LARGE;
    if (reason.text)
        return bale_relayout(result, self->job, &self->array, needed, NULL, reason);
    *result = bale_retain(&self->array);
    return BALE_OK;
}

bale_status bale_pipelined_finish(bale_array **result, bale_pipelined *self, const bale_box *needed,
                                  bale_status status) {
    if (status == BALE_OK)
        status = complete(result, self, needed);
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
        pipelined->traits.scratch += bale_buffered_bytes(pipelined->job, node->inputs[i]);
        if (pipelined->inputs[i].job)
            BALE_TRY(bale_op_input_arrange(&pipelined->inputs[i], NULL));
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
        refuses |= step->arity && bale_may_refuse(step);
    }
    return refuses;
}

bale_status bale_read_in_halves(bale_pipelined_reading *read, bale_pipelined_reader *reader,
                                const bale_region *region, const bale_span *target, int axis,
                                bale_error *error) {
    bale_region half = *region;
    bale_span place = *target;
    half.count[axis] /= 2;
    BALE_TRY(read(reader, &half, &place, error));
    half.start[axis] += half.count[axis] * half.step[axis];
    place.data += half.count[axis] * place.strides[axis];
    half.count[axis] = region->count[axis] - half.count[axis];
    return read(reader, &half, &place, error);
}
