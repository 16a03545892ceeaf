#include "plan/rewrite/pruning.h"

#include "array/chunked.h"
#include "plan/pipelined.h"

/* Which results of a function lie at the lowest, the highest or a NaN of its arguments. */
typedef enum reach { NEITHER, HIGHEST, BOTH } reach;

static reach reach_of_cast(const bale_dtype *from, const bale_dtype *to) {
    if (to->kind == 'b')
        return from->kind == 'u' ? BOTH : HIGHEST;
    return to->kind == 'f' || bale_promote(from, to) == to ? BOTH : NEITHER;
}

static reach reach_of(const bale_instruction *step) {
    const bool is_float = step->form.in[0]->kind == 'f';
    switch ((int)step->op) {
    case BALE_OP_less:
    case BALE_OP_less_equal:
    case BALE_OP_greater:
    case BALE_OP_greater_equal:
    case BALE_OP_invert:
    case BALE_OP_RANK:
        return BOTH;
    case BALE_OP_negative:
        return is_float ? BOTH : NEITHER;
    case BALE_OP_absolute:
        return is_float ? HIGHEST : NEITHER;
    case BALE_OP_isnan:
    case BALE_OP_isinf:
        return HIGHEST;
    case BALE_OP_CAST:
        return reach_of_cast(step->form.in[0], step->form.out);
    default:
        return NEITHER;
    }
}

static bool has_ranges(const bale_array *array) {
    const bale_chunked *chunked = bale_as_chunked(array);
    const bool is_half = array->dtype->kind == 'f' && array->dtype->size == 2;
    return chunked && chunked->encoding.codec == BALE_CODEC_PACK && bale_is_real(array->dtype) &&
           !is_half;
}

static bool can_prune(const bale_program *program, bale_statistic statistic) {
    if (program->source_count != 1 || !has_ranges(program->sources->array))
        return false;
    reach found = BOTH;
    for (int at = 1; at < program->instruction_count && found != NEITHER; at++) {
        const bale_instruction *step = &program->instructions[at];
        int runs = 0;
        for (int i = 0; i < step->arity; i++)
            runs += step->in[i] >= program->scalar_count;
        if (!step->loop || runs != 1 || !bale_is_real(step->form.out))
            return false;
        found = found == BOTH ? reach_of(step) : step->op == BALE_OP_RANK ? found : NEITHER;
    }
    if (statistic == BALE_STATISTIC_MIN || statistic == BALE_STATISTIC_NANMIN)
        return found == BOTH;
    return found != NEITHER &&
           (statistic == BALE_STATISTIC_MAX || statistic == BALE_STATISTIC_NANMAX ||
            statistic == BALE_STATISTIC_ARGMAX);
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

void bale_prune_reduction(bale_reduce_sink *sink) {
    plan_early_exit(sink);
    sink->prunes = can_prune(&sink->pass.program, sink->reduction->statistic);
}
