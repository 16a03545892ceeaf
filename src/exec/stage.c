#include "exec/stage.h"

#include "array/constant.h"
#include "array/strided.h"
#include "base/memory.h"
#include "exec/fold.h"
#include "exec/relayout.h"
#include "exec/sampling.h"
#include "exec/sinks.h"
#include "exec/together.h"

enum { LOOKAHEAD = 256 }; /* steps */

/* The members of one pass, and the outputs that are still to be written. */
typedef struct group {
    bale_job *job;
    const bale_output *outputs;
    bool *written;
    int output_count;
    bale_member members[BALE_MAX_ROOTS];
    int count;
} group;

/* Computes one element, however large the uniform node is. */
static bale_status uniform_value(void *value, bale_job *job, bale_array *node) {
    const bale_reduction *reduction = bale_as_reduction(node);
    bale_program program;
    bale_array *target = NULL;
    bale_status status =
        bale_program_compile(&program, job, reduction ? node->inputs[0] : node, true);
    if (status == BALE_OK)
        status = bale_strided_wrap(&target, job->context, value, program.dtype, &program.shape,
                                   &(bale_wrap_options){0}, job->error);
    if (status == BALE_OK)
        status = bale_pass_write(job, &program, target);
    bale_release(target);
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
    bale_status status = job->rehearsal ? BALE_OK : uniform_value(value, job, node);
    if (status == BALE_OK)
        status =
            bale_constant_new(result, job->context, node->dtype, &node->shape, value, job->error);
    bale_free(value);
    return status;
}

static void drop_last(group *self) {
    bale_member *member = &self->members[--self->count];
    bale_free(member->pass);
    bale_program_free(&member->program);
}

static bale_status run_group(group *self, bale_status status) {
    if (status == BALE_OK && self->count)
        status = bale_run_together(self->members, self->count);
    while (self->count)
        drop_last(self);
    return status;
}

/* Drops the last member unless it can follow the first. Tells whether it stays. */
static bool admit(group *self) {
    const bool stays =
        self->count == 1 || bale_can_follow(&self->members[self->count - 1], self->members);
    if (!stays)
        drop_last(self);
    return stays;
}

static bale_status add_reduction(bale_array **result, group *self, bale_array *node,
                                 const bale_box *needed) {
    bale_member *member = &self->members[self->count++];
    *member = (bale_member){node->inputs[0]};
    BALE_TRY(bale_program_compile(&member->program, self->job, member->root, false));
    BALE_TRY(bale_sink_reduce(&member->pass, self->job, &member->program, bale_as_reduction(node),
                              needed));
    return admit(self) ? bale_reduce_into(member->pass, result) : BALE_OK;
}

static bale_status add_output(group *self, int index, bale_array *node, const void *constant) {
    const bale_output *output = &self->outputs[index];
    if (!constant && output->writer->next->encoding.untuned && !self->job->rehearsal)
        BALE_TRY(bale_tune_writer(self->job, output->writer, node));
    bale_member *member = &self->members[self->count++];
    *member = (bale_member){node, .stores = true};
    BALE_TRY(bale_program_compile(&member->program, self->job, node, false));
    BALE_TRY(bale_sink_encode(&member->pass, self->job, &member->program, output, constant));
    self->written[index] = admit(self);
    return BALE_OK;
}

/* Whether computing `node` needs no step from `at` on, and reads something that the leader does. */
static bool goes_with(const group *self, const bale_array *node, int64_t at) {
    if (self->count == 0 || self->count == BALE_MAX_ROOTS)
        return false;
    const bale_schedule *schedule = self->job->schedule;
    const bale_step *step = bale_step_of(schedule, node),
                    *leader = bale_step_of(schedule, self->members->root);
    return step->last_staged < at && (step->reads & leader->reads) &&
           bale_shape_equal(&node->shape, &leader->node->shape);
}

static bool is_whole(const bale_output *output) {
    return bale_shape_equal(&output->source->shape, &output->writer->next->array.shape);
}

static bale_status add_following_outputs(group *self, int64_t at) {
    for (int i = 0; i < self->output_count; i++)
        if (!self->written[i] && is_whole(&self->outputs[i]) &&
            goes_with(self, self->outputs[i].source, at))
            BALE_TRY(add_output(self, i, self->outputs[i].source, NULL));
    return BALE_OK;
}

static bale_status add_reductions(group *self, int64_t at) {
    const bale_schedule *schedule = self->job->schedule;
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

bale_status bale_stage(bale_array **result, bale_job *job, bale_array *node,
                       const bale_box *needed) {
    if (node->uniform)
        return stage_uniform(result, job, node);
    if (node->kind->operation)
        return node->kind->operation->run(result, job, node, needed);
    if (!bale_as_reduction(node))
        return bale_relayout(result, job, node, needed, NULL);
    group alone = {job, .count = 0};
    return run_group(&alone, add_reduction(result, &alone, node, needed));
}

/* True if a uniform node needs no pass. */
static bool fill_at_once(const bale_job *job, const bale_output *output, const void *value) {
    const bale_chunked *old = output->writer->old;
    if (job->rehearsal || (old->array.uniform &&
                           memcmp(bale_fill_of(old), value, (size_t)old->array.dtype->size) == 0))
        return true;
    return is_whole(output) && output->writer->type->fill(output->writer, value);
}

static bale_status write_output(group *self, int index) {
    const bale_output *output = &self->outputs[index];
    bale_array *constant = NULL;
    bale_status status;
    if (output->source->uniform) {
        bale_traits traits;
        BALE_TRY(bale_stage(&constant, self->job, output->source, NULL));
        bale_array_traits(&traits, constant);
        /* A chunk of one value has room for a number, or else stands for zeros. */
        const bool repeats = constant->dtype->size <= BALE_MAX_ITEM ||
                             bale_is_zero_item(traits.constant, constant->dtype);
        status = fill_at_once(self->job, output, traits.constant)
                     ? BALE_OK
                     : add_output(self, index, constant, repeats ? traits.constant : NULL);
    } else {
        status = add_output(self, index, output->source, NULL);
        if (status == BALE_OK && is_whole(output))
            status = add_following_outputs(self, INT64_MAX);
    }
    self->written[index] = true;
    status = run_group(self, status);
    bale_release(constant);
    return status;
}

static bale_status run_all(group *self) {
    bale_schedule *schedule = self->job->schedule;
    for (int64_t at = 0; at < schedule->count; at++) {
        bale_step *step = &schedule->steps[at];
        bale_box needed;
        if (!step->staged)
            continue;
        if (!step->result && bale_step_needs(&needed, schedule, at))
            BALE_TRY(bale_as_reduction(step->node) && !step->node->uniform
                         ? run_group(self, add_reductions(self, at))
                         : bale_stage(&step->result, self->job, step->node, &needed));
        bale_schedule_finish_step(schedule, at);
    }
    for (int i = 0; i < self->output_count; i++)
        if (!self->written[i] && bale_array_size(self->outputs[i].source))
            BALE_TRY(write_output(self, i));
    return BALE_OK;
}

bale_status bale_run_steps(bale_job *job, const bale_output *outputs, int count) {
    group self;
    self.job = job;
    self.outputs = outputs;
    self.output_count = count;
    self.written = NULL;
    self.count = 0;
    if (count)
        BALE_TRY(BALE_NEW(self.written, job->context, count, job->error));
    const bale_status status = run_all(&self);
    bale_free(self.written);
    return status;
}

bale_status bale_stage_graph(bale_array **result, bale_job *job, bale_array *node,
                             const bale_box *needed) {
    bale_schedule schedule, *outer = job->schedule;
    bale_array *part;
    BALE_TRY(bale_graph_box(&part, node, needed->start, needed->count, job->error));
    bale_status status =
        bale_schedule_make(&schedule, outer, &part, 1, job->settings.memory, job->error);
    job->schedule = &schedule;
    if (status == BALE_OK)
        status = bale_run_steps(job, NULL, 0);
    /* The usual view of the whole is its base. */
    const bool whole = node->kind == &bale_view_kind &&
                       bale_shape_equal(&node->shape, &node->inputs[0]->shape) &&
                       bale_map_is_identity(&((bale_view *)node)->map);
    bale_array *resolved = bale_schedule_resolve(&schedule, whole ? node->inputs[0] : node);
    if (status == BALE_OK && bale_is_stored(resolved))
        *result = bale_retain(resolved);
    else if (status == BALE_OK)
        status = bale_relayout(result, job, node, needed, NULL);
    job->schedule = outer;
    bale_schedule_free(&schedule);
    bale_release(part);
    return status;
}
