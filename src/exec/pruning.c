#include "exec/pruning.h"

#include "array/chunked.h"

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

bool bale_can_prune(const bale_program *program, bale_statistic statistic) {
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

bale_status bale_worker_read_ranges(bale_ranges *ranges, bale_worker *worker, int64_t most) {
    bale_stream *stream = &worker->scans->stream;
    const bale_stream whole = *stream;
    ranges->passed = 0;
    if (!whole.packed || worker->replay)
        return BALE_OK;
    const int64_t runs = BALE_COUNT(ranges->extremes) / BALE_PACK_EXTREMES;
    ranges->before = *whole.packed;
    ranges->passed =
        bale_pack_ranges(whole.packed, ranges->extremes, bale_min(most, runs * BALE_RUN));
    ranges->count = bale_ceil_div(ranges->passed, BALE_RUN) * BALE_PACK_EXTREMES;
    if (!ranges->passed)
        return BALE_OK;
    *stream = (bale_stream){.data = (const uint8_t *)ranges->extremes};
    const bale_status status = bale_worker_next(&ranges->results, worker, ranges->count, NULL);
    *stream = whole;
    return status;
}

void bale_worker_rewind(bale_worker *worker, const bale_ranges *ranges) {
    *worker->scans->stream.packed = ranges->before;
}
