#include "plan/fit.h"

#include "base/util.h"
#include "exec/intermediate.h"
#include "exec/sinks.h"
#include "plan/compile.h"
#include "plan/planner.h"
#include "plan/relayout.h"

enum { DEEPEST = 64, SLABS_IN_ROOM = 256 };

static const bale_reason too_large = {BALE_TOO_LARGE};

static bale_encode_sink *as_encode_sink(const bale_pass *pass) {
    return pass->type == &bale_encode_sink_type ? (bale_encode_sink *)pass : NULL;
}

int64_t bale_computed_extents(int64_t *extents, const bale_pass *pass) {
    const bale_encode_sink *sink = as_encode_sink(pass);
    if (!sink || !sink->in_slabs)
        return bale_tile_extents(extents, &pass->tiling, ~0U);
    memcpy(extents, sink->slab, sizeof sink->slab);
    return bale_volume(pass->tiling.ndim, extents);
}

bool bale_cut_into_slabs(bale_pass *pass, int64_t room, bool last_resort) {
    bale_encode_sink *sink = as_encode_sink(pass);
    if (!sink || sink->in_slabs || !pass->program.source_count)
        return false;
    int64_t tile[BALE_MAX_DIMS];
    const int64_t items = bale_tile_extents(tile, &pass->tiling, ~0U),
                  own = pass->shared_bytes + pass->worker_bytes + pass->slot_bytes,
                  most = bale_max(room / SLABS_IN_ROOM / pass->program.widest, BALE_RUN);
    if (items <= most ||
        (!last_resort && own + items * pass->program.dtype->size + BALE_SPILL_SCRATCH <= room))
        return false;
    bale_slab(sink->slab, pass->tiling.ndim, tile, most);
    return sink->in_slabs = true;
}

/* What storing a source would spare each worker. */
static int64_t relief_of(const bale_source *source) {
    return source->overlap.back ? 0 : bale_max(source->traits.scratch - BALE_SPILL_SCRATCH, 0);
}

/* Gives the source with the most relief, or -1; and the relief of all. */
static int heaviest_source(int64_t *total, const bale_program *program) {
    int heaviest = -1;
    *total = 0;
    for (int i = 0; i < program->source_count; i++) {
        const int64_t relief = relief_of(&program->sources[i]);
        if (relief > (heaviest < 0 ? 0 : relief_of(&program->sources[heaviest])))
            heaviest = i;
        *total += relief;
    }
    return heaviest;
}

/* Whether it does more than read one array that is cheap to read. */
static bool is_heavy(const bale_program *program) {
    return program->source_count && (program->instruction_count > 1 || relief_of(program->sources));
}

bale_status bale_stage_input(bool *stored, bale_op_input *inputs, int count) {
    bale_op_input *heaviest = NULL;
    int64_t most = 2 * BALE_SPILL_SCRATCH;
    for (bale_op_input *input = inputs; input < inputs + count; input++) {
        bale_traits traits = {0};
        if (input->job && is_heavy(&input->program))
            bale_op_input_traits(&traits, input, false);
        if (traits.scratch > most)
            most = traits.scratch, heaviest = input;
    }
    *stored = heaviest != NULL;
    return heaviest ? bale_store_program(heaviest->job, &heaviest->program, NULL, too_large)
                    : BALE_OK;
}

/* What a worker holds for the sources, if it reads them in tiles of so many elements. */
static int64_t burden_of(const bale_program *program, int64_t tile) {
    int64_t bytes = 0;
    for (const bale_source *source = program->sources;
         source < program->sources + program->source_count; source++)
        bytes += source->traits.memory.data
                     ? 0
                     : source->traits.scratch + tile * source->array->dtype->size;
    return bytes;
}

/* The deepest operand that is itself a fused formula of the node's shape. */
static bale_array *main_term(const bale_schedule *schedule, const bale_array *node) {
    bale_array *found = NULL;
    for (int i = 0; node->kind == &bale_elementwise_kind && i < node->input_count; i++) {
        bale_array *input = bale_schedule_resolve(schedule, node->inputs[i]);
        if (input->kind == &bale_elementwise_kind &&
            bale_shape_equal(&input->shape, &node->shape) && bale_step_of(schedule, input) &&
            (!found || input->depth > found->depth))
            found = input;
    }
    return found;
}

/* Finds the smallest term without which the rest fits, if there is one. */
static bale_status find_term(bale_array **found, const bale_job *job, const bale_program *program,
                             int64_t tile, int64_t excess) {
    const bale_schedule *schedule = job->planner->schedule;
    bale_array *term = main_term(schedule, program->root);
    for (int depth = 0; term && depth < DEEPEST; depth++, term = main_term(schedule, term)) {
        bale_program own;
        const bale_status status = bale_program_compile(&own, job, term, false);
        const int64_t relief =
            burden_of(&own, tile) - tile * term->dtype->size - BALE_SPILL_SCRATCH;
        bale_program_free(&own);
        if (status != BALE_OK || relief < excess)
            return status;
        *found = term;
    }
    return BALE_OK;
}

/* The copy holds only this program's part, so no other may see it in the schedule. */
static bale_status store_term(bale_job *job, bale_program *program, bale_array *term,
                              const int64_t *box) {
    const bale_box part = program->part;
    bale_array *root = program->root, *copy = NULL;
    BALE_TRY(bale_relayout(&copy, job, term, &part, box, too_large));
    bale_step *step = bale_step_of(job->planner->schedule, term);
    bale_program_free(program);
    step->result = copy;
    const bale_status status = bale_program_compile_part(program, job, root, &part);
    step->result = NULL;
    bale_release(copy);
    return status;
}

static bale_status stage_program(bool *stored, bale_pass *pass, bale_program *program,
                                 int64_t excess, bool untouched) {
    int64_t relief, box[BALE_MAX_DIMS];
    const int64_t tile = bale_computed_extents(box, pass);
    const int heaviest = heaviest_source(&relief, program);
    bale_array *term = NULL;
    if (untouched && program->root_count == 1)
        BALE_TRY(find_term(&term, pass->job, program, tile, excess));
    *stored = true;
    if (term)
        return store_term(pass->job, program, term, box);
    if (!pass->copies && relief < excess && program->root_count == 1 && program->source_count > 1 &&
        program->dtype->size < bale_program_item_bytes(program))
        return bale_store_program(pass->job, program, box, too_large);
    /* A pass that copies one array as it is would only make another like itself. */
    *stored = heaviest >= 0 && (!pass->copies || program->instruction_count > 1);
    return *stored ? bale_store_source(pass->job, program, heaviest, box, too_large) : BALE_OK;
}

/* A large copy goes to a file, since in memory it would take the room that it is to make. */
bale_status bale_stage_pass(bool *stored, bale_pass *pass, int64_t excess) {
    bale_planner *planner = pass->job->planner;
    bale_program *program = pass->input_count ? &pass->inputs->program : &pass->program;
    const bool spills = planner->spills;
    bool untouched = true;
    for (int i = 0; i < program->source_count; i++)
        untouched &= !program->sources[i].copied;
    planner->spills |= program->elements * program->widest > bale_job_room(pass->job) / 8;
    const bale_status status =
        pass->input_count && !pass->copies
            ? bale_stage_input(stored, pass->inputs, pass->input_count)
            : stage_program(stored, pass, program, excess, untouched && !pass->staged);
    pass->staged = true;
    planner->spills = spills;
    return status;
}

bale_status bale_refuse_pass(const bale_pass *pass, int64_t least, int64_t room) {
    const bale_job *job = pass->job;
    const bale_program *program = pass->input_count ? &pass->inputs->program : &pass->program;
    int64_t reading;
    heaviest_source(&reading, program);
    const int64_t writing = as_encode_sink(pass) ? pass->worker_bytes + pass->slot_bytes : 0;
    const bale_status status = bale_budget_refuse(least, room, job->settings.memory, job->error);
    if (job->error && bale_max(reading, writing) > least / 2)
        bale_text_append(job->error->message, sizeof job->error->message, ": most of it is for %s",
                         writing > reading ? "encoding one chunk of the result"
                                           : "decoding one block of an operand");
    return status;
}
