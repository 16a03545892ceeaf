#include "plan/cost.h"

#include "array/compressed.h"
#include "array/overlay.h"
#include "exec/intermediate.h"
#include "plan/planner.h"

/* For each byte, on top of BALE_NS_READ: from the page cache, and from a server. */
static const double FROM_FILE = 0.05, FROM_SERVER = 5;

/* For a call of a reader, and of the operating system. Then for sorting one point within a batch,
 * and for sorting one among all and back. */
static const double READER_CALL = 60, SYSTEM_CALL = 600, BATCH_POINT = 1.5, SORTED_POINT = 30;

/* For each byte, on top of BALE_NS_READ. Measured on fields of float32. */
static double decoding_cost(const bale_encoding *encoding, const bale_dtype *dtype) {
    switch (encoding->codec) {
    case BALE_CODEC_NONE:
        return 0;
    case BALE_CODEC_PACK: /* a narrow word takes the entropy stage as long as one of 4 bytes */
        return bale_encoding_has_entropy(encoding) ? 1.5 / (double)bale_clamp(dtype->word, 1, 4)
                                                   : 0;
    case BALE_CODEC_LZ4:
    case BALE_CODEC_LZ4HC:
        return 0.13;
    case BALE_CODEC_BLOSCLZ:
        return 0.2;
    case BALE_CODEC_ZLIB:
        return 0.5;
    default: /* zstd, and a guess for any other */
        return 0.3;
    }
}

double bale_reading_cost(const bale_array *array) {
    const bale_pipelined *pipelined = bale_as_pipelined(array);
    if (pipelined)
        return pipelined->cost;
    array = bale_beneath_overlay(array);
    const bale_chunked *chunked = bale_as_chunked(array);
    bale_traits traits;
    bale_array_traits(&traits, array);
    double cost = BALE_NS_READ + (traits.remote ? FROM_SERVER : 0);
    if (traits.memory.data || traits.constant)
        cost = BALE_NS_READ;
    else if (chunked)
        cost += decoding_cost(&chunked->encoding, array->dtype) +
                (array->kind == &bale_compressed_kind ? 0 : FROM_FILE);
    else
        cost += BALE_NS_SPILL - BALE_NS_READ;
    return cost * array->dtype->size;
}

double bale_program_cost(const bale_program *program) {
    double cost = 0;
    for (int i = 0; i < program->instruction_count; i++) {
        const bale_instruction *step = &program->instructions[i];
        cost += !step->arity ? bale_reading_cost(program->sources[step->in[0]].array)
                : step->udf  ? BALE_NS_FOREIGN
                             : BALE_NS_OPERATION * step->form.out->size;
    }
    return cost;
}

bale_access bale_access_of(int64_t items, int item_size, double cost, double times) {
    const double count = (double)items;
    return (bale_access){item_size, cost, count, count, count * times, .wanted = count * times};
}

double bale_storing_cost(bool fits) { return fits ? BALE_NS_TOUCH + BALE_NS_MOVE : BALE_NS_SPILL; }

double bale_rereading_cost(bool fits) { return fits ? BALE_NS_READ : BALE_NS_SPILL; }

bool bale_copy_pays(const bale_access *self, bool fits) {
    const double made = self->made - (self->rough ? (BALE_TOLERATED_WASTE - 1) * self->least : 0);
    const double in_place =
        made * self->cost + self->reads * READER_CALL + self->points * BATCH_POINT;
    double copied = BALE_NS_PASS + self->least * self->cost;
    if (fits || self->otherwise == BALE_ELSE_SPILLS)
        copied += self->item_size * (self->items * bale_storing_cost(fits) +
                                     self->wanted * bale_rereading_cost(fits)) +
                  (fits ? 0 : self->points * SYSTEM_CALL);
    else if (self->otherwise == BALE_ELSE_SORTS)
        copied += self->wanted * SORTED_POINT;
    else
        return false;
    return copied < in_place;
}

/* A copy in memory is the cheapest, so most inputs need no look at the budget. */
bool bale_should_store(bale_job *job, const bale_access *access) {
    return bale_copy_pays(access, true) &&
           (bale_copy_pays(access, false) ||
            bale_plan_fits(job, (int64_t)access->items * access->item_size));
}
