/* Each step goes in the earliest stage that its inputs allow, so that independent calls share one
 * break in the loop. A value goes through memory only to reach a call or a later stage. */
#include "exec/ir.h"

#include "base/memory.h"

_Static_assert(sizeof(bale_strip) == BALE_SCALAR_BYTES, "the plugin finds scalars by this");

static bale_ir_step describe(const bale_program *program, const bale_instruction *instruction,
                             const bale_kernels *kernels) {
    if (!instruction->arity)
        return (bale_ir_step){BALE_ROLE_LOAD, BALE_IN_VALUE,
                              .size =
                                  (uint8_t)program->sources[instruction->in[0]].array->dtype->size};
    const bale_item_form *form = &instruction->form;
    bale_ir_step step = {BALE_ROLE_CALL, BALE_IN_SCRATCH, (uint8_t)instruction->arity,
                         (uint8_t)form->out->size};
    if (!instruction->loop)
        return step;
    const bale_type type = form->in[step.arity - 1]->type;
    step.maths = instruction->op < BALE_OP_COUNT ? kernels->maths[instruction->op][type] : NULL;
    if (!step.maths && !bale_can_inline((int)instruction->op, type, form->out->type))
        return step;
    step.role = BALE_ROLE_INLINE;
    step.residence = BALE_IN_REGISTERS;
    step.type = (uint8_t)type;
    step.result = (uint8_t)form->out->type;
    step.op = (int16_t)instruction->op;
    return step;
}

/* `writers` has the step that last wrote each of the interpreter's values. */
static void link_step(bale_ir *ir, const bale_program *program, int32_t at, int32_t *writers) {
    const bale_instruction *instruction = &program->instructions[at];
    bale_ir_step *step = &ir->steps[at];
    for (int i = 0; i < step->arity; i++) {
        const int32_t value = instruction->in[i];
        step->in[i] = value < program->scalar_count ? -1 - value : writers[value];
        const bale_ir_step *input = step->in[i] < 0 ? NULL : &ir->steps[step->in[i]];
        if (input)
            step->stage =
                (int32_t)bale_max(step->stage, input->stage + (input->role == BALE_ROLE_CALL));
    }
    for (int i = 0; i < step->arity; i++) {
        bale_ir_step *input = step->in[i] < 0 ? NULL : &ir->steps[step->in[i]];
        if (input && input->role == BALE_ROLE_INLINE &&
            (step->role == BALE_ROLE_CALL || input->stage < step->stage))
            input->residence = BALE_IN_SCRATCH;
    }
    writers[instruction->out] = at;
    ir->stage_count = (int32_t)bale_max(ir->stage_count, step->stage + 1);
}

bale_status bale_ir_make(bale_ir **out, const bale_program *program, const bale_job *job) {
    const size_t bytes = bale_ir_bytes(program->instruction_count);
    const int64_t values = program->scalar_count + program->register_count;
    bale_ir *ir = *out = bale_allocate_zeroed(
        job->context, (int64_t)bytes + values * (int64_t)sizeof(int32_t), job->error);
    if (!ir)
        return BALE_ERROR_MEMORY;
    *ir = (bale_ir){.isa = (int32_t)job->settings.isa,
                    .span = BALE_IR_SPAN,
                    .count = program->instruction_count};
    for (int32_t at = 0; at < ir->count; at++) {
        ir->steps[at] = describe(program, &program->instructions[at], job->kernels);
        link_step(ir, program, at, (int32_t *)&ir->steps[ir->count]);
    }
    for (int i = 0; i < program->root_count; i++)
        ir->steps[program->roots[i].instruction].residence = BALE_IN_VALUE;
    int32_t next_value = program->scalar_count;
    for (bale_ir_step *step = ir->steps; step < ir->steps + ir->count; step++) {
        if (step->residence == BALE_IN_VALUE)
            step->slot = next_value++;
        if (step->residence == BALE_IN_SCRATCH) {
            step->slot = ir->scratch_bytes;
            ir->scratch_bytes += BALE_IR_SPAN * step->size;
        }
    }
    ir->span = ir->scratch_bytes ? BALE_IR_SPAN : BALE_RUN;
    ir->hash = job->kernels->checksum(&ir->isa, bytes - sizeof ir->hash);
    return BALE_OK;
}
