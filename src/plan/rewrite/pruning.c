#include "plan/rewrite/pruning.h"

#include "array/compressed.h"
#include "exec/fold_range.h"
#include "plan/pipelined.h"

/* A longer program is seldom still bounded at its end. */
enum { MOST_INSTRUCTIONS = 64 };

/* Elements: fewer are read as quickly as their range is found; and in memory, computed. */
enum { LEAST_READ = 2 * BALE_RUN, LEAST_COMPUTED = 64 * BALE_RUN };

static bool only_casts(const bale_program *program) {
    bool casts = true;
    for (int at = 1; at < program->instruction_count; at++)
        casts &= program->instructions[at].op == BALE_OP_CAST;
    return casts;
}

static bale_insight insight_into_source(const bale_source *source, bool from_memory) {
    const bale_chunked *array = bale_as_chunked(source->array);
    if (!array || !array->summarized ||
        (source->array->kind == &bale_compressed_kind && !from_memory))
        return BALE_INSIGHT_NONE;
    return source->array->dtype->kind == 'b' ? BALE_INSIGHT_CONSTANTS : BALE_INSIGHT_BOUNDS;
}

/* Whether it gives one value for a whole range of an operand. */
static bool flattens(const bale_instruction *step) {
    return step->form.out->kind == 'b' || step->op == BALE_OP_maximum ||
           step->op == BALE_OP_minimum || step->op == BALE_OP_fmax || step->op == BALE_OP_fmin;
}

static bale_insight insight_into(const bale_instruction *step, const bale_insight *earlier) {
    bale_insight least = BALE_INSIGHT_CONSTANTS, most = BALE_INSIGHT_NONE;
    for (int i = 0; i < step->arity; i++) {
        if (step->from[i] < 0)
            continue;
        const bale_insight own = earlier[step->from[i]];
        least = own < least ? own : least;
        most = own > most ? own : most;
    }
    if (!bale_has_summaries(step->form.out))
        return BALE_INSIGHT_NONE;
    if (bale_range_rule_of(step) == BALE_RULE_NONE)
        return least == BALE_INSIGHT_CONSTANTS ? least : BALE_INSIGHT_NONE;
    /* One operand can decide these, as a false one does `a & b`. */
    if (step->form.in[0]->kind == 'b' || step->op == BALE_OP_multiply)
        return most == BALE_INSIGHT_CONSTANTS ? most : least;
    return least && flattens(step) ? BALE_INSIGHT_CONSTANTS : least;
}

/* Finds the instruction that last wrote each operand's register. */
static void link_operands(bale_program *program, int at) {
    bale_instruction *step = &program->instructions[at];
    for (int i = 0; i < step->arity; i++) {
        int from = at - 1;
        while (from >= 0 && program->instructions[from].out != step->in[i])
            from--;
        step->from[i] = (int8_t)from;
    }
}

/* What is skipped must have no effect. The failures of kernels are foreseen, but no others. */
static bool has_only_kernels(const bale_program *program) {
    bool plain = true;
    for (int i = 0; i < program->source_count; i++)
        plain &= !bale_as_pipelined(program->sources[i].array);
    for (int at = 0; at < program->instruction_count; at++)
        plain &= !program->instructions[at].arity || program->instructions[at].loop;
    return plain;
}

void bale_prune_program(bale_program *program) {
    const int64_t elements = bale_volume(program->shape.ndim, program->shape.length);
    if (elements < LEAST_READ || program->instruction_count > MOST_INSTRUCTIONS ||
        !has_only_kernels(program))
        return;
    const bool from_memory = elements >= LEAST_COMPUTED || only_casts(program);
    bale_insight found[MOST_INSTRUCTIONS];
    for (int at = 0; at < program->instruction_count; at++) {
        const bale_instruction *step = &program->instructions[at];
        link_operands(program, at);
        found[at] = step->arity ? insight_into(step, found)
                                : insight_into_source(&program->sources[step->in[0]], from_memory);
    }
    program->insight = BALE_INSIGHT_CONSTANTS;
    for (int i = 0; i < program->root_count; i++)
        if (found[program->roots[i].instruction] < program->insight)
            program->insight = found[program->roots[i].instruction];
    /* A copy keeps even the bytes of a bool. */
    program->prunes = program->insight == BALE_INSIGHT_CONSTANTS &&
                      program->instruction_count > program->source_count;
}

/* A single extreme may be known early. What is left can be skipped if it cannot fail or have an
 * effect. */
static void plan_early_exit(bale_reduce_sink *self) {
    const bale_program *program = &self->pass.program;
    const bale_statistic statistic = self->reduction->statistic;
    const char kind = program->dtype->kind;
    const bale_instruction *last = &program->instructions[program->instruction_count - 1];
    const bool extreme = statistic == BALE_STATISTIC_MIN || statistic == BALE_STATISTIC_MAX;
    self->may_exit_early =
        self->pass.ordered && bale_array_size(&self->reduction->array) == 1 &&
        (statistic == BALE_STATISTIC_ARGMAX || (extreme && strchr("buf", kind))) &&
        !bale_program_may_refuse(program);

    /* With all bits set, it is true, the highest unsigned number, a NaN, and the last key. */
    memset(&self->winner, statistic == BALE_STATISTIC_MIN && kind != 'f' ? 0 : 0xFF,
           sizeof self->winner);
    if (statistic == BALE_STATISTIC_ARGMAX && last->op == BALE_OP_RANK &&
        last->form.in[0]->kind == 'b')
        bale_store_le(&self->winner, 4, 1);
}

/* Whether the range of a tile can stand for it, though that is not constant. */
static bool takes_ranges(const bale_reduce_sink *sink) {
    const bale_program *program = &sink->pass.program;
    const bale_statistic statistic = sink->reduction->statistic;
    return program->insight && program->source_count == 1 &&
           bale_tile_extents(NULL, &sink->pass.tiling, ~sink->reduced) == 1 &&
           (bale_is_extreme(statistic) ||
            (bale_is_total(statistic) && only_casts(program) && !bale_is_time(program->dtype)));
}

void bale_prune_reduction(bale_reduce_sink *sink) {
    bale_program *program = &sink->pass.program;
    plan_early_exit(sink);
    program->prunes = program->insight == BALE_INSIGHT_CONSTANTS || takes_ranges(sink);
}

bool bale_reads_only_summaries(const bale_pass *pass) {
    return pass->type == &bale_reduce_sink_type && pass->program.prunes &&
           takes_ranges((const bale_reduce_sink *)pass);
}
