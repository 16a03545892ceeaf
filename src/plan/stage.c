#include "plan/stage.h"

#include "array/constant.h"
#include "base/memory.h"
#include "plan/compile.h"
#include "plan/keep.h"
#include "plan/planner.h"
#include "plan/relayout.h"
#include "plan/sampling.h"
#include "plan/sinks.h"
#include "plan/together.h"

enum { LOOKAHEAD = 256 }; /* steps */

/* The members of one pass, and the outputs that are still to be written. */
typedef struct group {
    bale_job *job;
    const bale_output *outputs;
    bool *written;
    int output_count;
    bale_pass *members[BALE_MAX_ROOTS];
    int count;
} group;

static bale_status evaluate(void *value, bale_program *program, const bale_job *job) {
    BALE_TRY(bale_program_open(program, job));
    bale_worker worker = {job, program, .values = NULL};
    bale_status status = bale_worker_init(&worker);
    if (status == BALE_OK)
        status = bale_worker_fill(&worker, &program->part, value);
    if (status != BALE_OK && job->error)
        *job->error = worker.error;
    bale_worker_free(&worker);
    return status;
}

/* Constant folding: computes one element, however large the uniform node is. */
static bale_status uniform_value(void *value, bale_job *job, bale_array *node) {
    const bale_reduction *reduction = bale_as_reduction(node);
    bale_program program;
    bale_status status =
        bale_program_compile(&program, job, reduction ? node->inputs[0] : node, true);
    if (status == BALE_OK)
        status = evaluate(value, &program, job);
    bale_program_free(&program);
    if (status != BALE_OK || !reduction)
        return status;

    const bale_reducer *reducer = &job->kernels->reducer[reduction->statistic][program.dtype->type];
    const int64_t count = bale_array_size(node->inputs[0]) / bale_array_size(node);
    bale_value state[BALE_STRIP] = {{{0}}}, result[BALE_STRIP];
    const bale_states states = {state, 1};
    bale_fold_copies(states, reducer, value, count);
    if (reducer->finish)
        reducer->finish(states, 1, (double)count, reduction->correction);
    job->kernels->cast[reducer->state][node->dtype->type](result, &(bale_input){state, 0}, 1);
    memcpy(value, result, (size_t)node->dtype->size);
    return BALE_OK;
}

static bale_status stage_uniform(bale_array **result, bale_job *job, bale_array *node) {
    uint8_t *value;
    BALE_TRY(BALE_NEW(value, job->context, bale_max(node->dtype->size, BALE_MAX_ITEM), job->error));
    bale_status status = uniform_value(value, job, node);
    if (status == BALE_OK)
        status =
            bale_constant_new(result, job->context, node->dtype, &node->shape, value, job->error);
    bale_free(value);
    return status;
}

static bale_status plan_group(group *self, bale_status status) {
    const int count = self->count;
    self->count = 0;
    return bale_plan_together(self->members, count, status);
}

/* Drops the last member unless it can follow the first. Tells whether it stays. */
static bool admit(group *self) {
    const bool stays = self->count == 1 || bale_can_join(self->members, self->count);
    if (!stays)
        bale_pass_free(self->members[--self->count]);
    return stays;
}

static bale_pass **next_member(group *self) {
    self->members[self->count] = NULL;
    return &self->members[self->count++];
}

static bale_status add_reduction(bale_array **result, group *self, bale_array *node,
                                 const bale_box *needed) {
    bale_pass **member = next_member(self);
    BALE_TRY(bale_sink_reduce(member, self->job, bale_as_reduction(node), needed));
    return admit(self) ? bale_reduce_into(*member, result) : BALE_OK;
}

static bale_status add_output(group *self, int index, bale_array *node, const void *constant) {
    const bale_output *output = &self->outputs[index];
    bale_pass **member = next_member(self);
    BALE_TRY(output->writer ? bale_sink_encode(member, self->job, node, output, constant)
                            : bale_sink_write(member, self->job, node, output->target));
    (*member)->output_path = self->output_count > 1 ? output->near : NULL;
    self->written[index] = admit(self);
    return self->written[index] && !constant && output->writer &&
                   output->writer->next->encoding.untuned
               ? bale_plan_tuning(self->job, output->writer, node)
               : BALE_OK;
}

/* Whether computing `node` needs no step from `at` on, and reads something that the leader does. */
static bool goes_with(const group *self, const bale_array *node, int64_t at) {
    if (self->count == 0 || self->count == BALE_MAX_ROOTS)
        return false;
    const bale_schedule *schedule = self->job->planner->schedule;
    const bale_step *step = bale_step_of(schedule, node),
                    *leader = bale_step_of(schedule, self->members[0]->program.root);
    return step->last_staged < at && (step->reads & leader->reads) &&
           bale_shape_equal(&node->shape, &leader->node->shape);
}

static bool is_whole(const bale_output *output) {
    return !output->writer ||
           bale_shape_equal(&output->source->shape, &output->writer->next->array.shape);
}

/* No output is begun before all is kept, so that the job can start again should that fail. */
static bale_status add_following_outputs(group *self, int64_t at) {
    if (at <= self->job->planner->schedule->last_kept)
        return BALE_OK;
    for (int i = 0; i < self->output_count; i++)
        if (!self->written[i] && is_whole(&self->outputs[i]) &&
            goes_with(self, self->outputs[i].source, at))
            BALE_TRY(add_output(self, i, self->outputs[i].source, NULL));
    return BALE_OK;
}

static bale_status add_reductions(group *self, int64_t at) {
    const bale_schedule *schedule = self->job->planner->schedule;
    const bale_axes axes = bale_as_reduction(schedule->steps[at].node)->axes;
    for (int64_t next = at; next < bale_min(schedule->count, at + LOOKAHEAD); next++) {
        bale_step *step = &schedule->steps[next];
        const bale_reduction *reduction = bale_as_reduction(step->node);
        bale_box needed;
        if (step->staged && !step->result && reduction && reduction->axes == axes &&
            (next == at || goes_with(self, step->node->inputs[0], at)) &&
            bale_step_needs(&needed, schedule, next))
            BALE_TRY(add_reduction(&step->result, self, step->node, &needed));
    }
    return add_following_outputs(self, at);
}

static bale_status stage(bale_array **result, bale_job *job, bale_array *node,
                         const bale_box *needed) {
    if (node->uniform)
        return stage_uniform(result, job, node);
    if (node->kind->operation)
        return node->kind->operation->plan(result, job, node, needed);
    const bale_step *step = bale_step_of(job->planner->schedule, node);
    if (step->keeping)
        return bale_plan_copy_to_keep(result, job, step, node, needed);
    return bale_relayout(result, job, node, needed, NULL,
                         (bale_reason){step->reason, .stands_in = true});
}

/* True if a uniform node needs no pass. */
static bool fill_at_once(const bale_output *output, const void *value) {
    const bale_chunked *old = output->writer->old;
    if (old->array.uniform && memcmp(bale_fill_of(old), value, (size_t)old->array.dtype->size) == 0)
        return true;
    return is_whole(output) && output->writer->type->fill(output->writer, value);
}

static bale_status plan_output(group *self, int index) {
    const bale_output *output = &self->outputs[index];
    bale_array *constant = NULL;
    bale_status status;
    if (output->writer && output->source->uniform) {
        bale_traits traits;
        BALE_TRY(stage(&constant, self->job, output->source, NULL));
        bale_array_traits(&traits, constant);
        /* A chunk of one value has room for a number, or else stands for zeros. */
        const bool repeats = constant->dtype->size <= BALE_MAX_ITEM ||
                             bale_is_zero_item(traits.constant, constant->dtype);
        status = fill_at_once(output, traits.constant)
                     ? BALE_OK
                     : add_output(self, index, constant, repeats ? traits.constant : NULL);
    } else {
        status = add_output(self, index, output->source, NULL);
        if (status == BALE_OK && is_whole(output))
            status = add_following_outputs(self, INT64_MAX);
    }
    self->written[index] = true;
    status = plan_group(self, status);
    if (status == BALE_OK && constant)
        status = bale_plan_keep(self->job, constant);
    bale_release(constant);
    return status;
}

static bale_status plan_all(group *self) {
    bale_schedule *schedule = self->job->planner->schedule;
    for (int64_t at = 0; at < schedule->count; at++) {
        bale_step *step = &schedule->steps[at];
        bale_box needed;
        if (!step->staged)
            continue;
        if (!step->result && bale_step_needs(&needed, schedule, at))
            BALE_TRY(bale_as_reduction(step->node) && !step->node->uniform
                         ? plan_group(self, add_reductions(self, at))
                         : stage(&step->result, self->job, step->node, &needed));
        if (step->result)
            BALE_TRY(bale_plan_keeping(self->job, step));
        bale_schedule_finish_step(schedule, at);
        if (!schedule->outer && bale_plan_is_long(self->job))
            BALE_TRY(bale_plan_hand_over(self->job, (double)(at + 1) / (double)schedule->count));
    }
    /* Those with chunks lead, since the others can follow any tiles. */
    for (int chunked = 1; chunked >= 0; chunked--)
        for (int i = 0; i < self->output_count; i++)
            if (!self->written[i] && (self->outputs[i].writer || !chunked) &&
                bale_array_size(self->outputs[i].source))
                BALE_TRY(plan_output(self, i));
    return BALE_OK;
}

bale_status bale_plan_steps(bale_job *job, const bale_output *outputs, int count) {
    group self;
    self.job = job;
    self.outputs = outputs;
    self.output_count = count;
    self.written = NULL;
    self.count = 0;
    if (count)
        BALE_TRY(BALE_NEW(self.written, job->context, count, job->error));
    const bale_status status = plan_all(&self);
    bale_free(self.written);
    return status;
}

bale_status bale_stage_graph(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed) {
    bale_schedule schedule, *outer = job->planner->schedule;
    bale_array *part;
    BALE_TRY(bale_graph_box(&part, node, needed->start, needed->count, job->error));
    bale_status status =
        bale_schedule_make(&schedule, outer, &part, 1, job->settings.memory, job->error);
    job->planner->schedule = &schedule;
    if (status == BALE_OK)
        status = bale_plan_steps(job, NULL, 0);
    /* The usual view of the whole is its base. */
    const bool whole = node->kind == &bale_view_kind &&
                       bale_shape_equal(&node->shape, &node->inputs[0]->shape) &&
                       bale_map_is_identity(&((bale_view *)node)->map);
    bale_array *resolved = bale_schedule_resolve(&schedule, whole ? node->inputs[0] : node);
    if (status == BALE_OK && bale_is_stored(resolved))
        *result = bale_retain(resolved);
    else if (status == BALE_OK)
        status = bale_relayout(result, job, node, needed, NULL, (bale_reason){0});
    if (status == BALE_OK)
        status = bale_plan_keep(job, node);
    job->planner->schedule = outer;
    bale_schedule_free(&schedule);
    bale_release(part);
    return status;
}
