/* Runs the passes of a schedule, the last of them into the caller's target. */
#include "exec/exec.h"

#include "array/constant.h"
#include "array/strided.h"
#include "base/error.h"
#include "base/util.h"
#include "exec/fold.h"
#include "exec/intermediate.h"
#include "exec/pass.h"
#include "exec/sampling.h"

#include <fenv.h>

static bale_status write_node(bale_job *job, bale_array *target, bale_array *node);

static const bale_reduction *as_reduction(const bale_array *node) {
    return node->kind == &bale_reduction_kind ? (const bale_reduction *)node : NULL;
}

/* Computes one element, however large the uniform node is. */
static bale_status uniform_value(bale_value *value, bale_job *job, bale_array *node) {
    const bale_reduction *reduction = as_reduction(node);
    bale_program program;
    bale_array *target = NULL;
    bale_status status =
        bale_program_compile(&program, job, reduction ? reduction->input : node, true);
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
    const int64_t count = bale_array_size(reduction->input) / bale_array_size(node);
    bale_strip state = {{0}}, result;
    const bale_states states = {&state, 1};
    bale_fold_copies(states, reducer, value, count);
    if (reducer->finish)
        reducer->finish(states, 1, (double)count, reduction->correction);
    job->kernels->cast[reducer->state][node->dtype->type](&result, &(bale_input){&state, 0}, 1);
    memcpy(value, &result, sizeof *value);
    return BALE_OK;
}

/* Release `*result` even if this fails. */
static bale_status stage(bale_array **result, bale_job *job, bale_array *node) {
    bale_value value;
    if (node->uniform) {
        BALE_TRY(uniform_value(&value, job, node));
        return bale_constant_new(result, job->context, node->dtype, &node->shape, &value,
                                 job->error);
    }
    bale_array *staged = NULL;
    bale_status status = bale_intermediate_new(&staged, job, node->dtype, &node->shape, 1);
    if (status == BALE_OK)
        status = write_node(job, staged, node);
    *result = staged;
    return status;
}

static bool reads_from(const bale_program *program, const bale_array *target) {
    for (int i = 0; bale_is_strided(target) && i < program->source_count; i++) {
        const bale_array *source = program->sources[i].array;
        if (bale_is_strided(source) && bale_strided_overlap(source, target))
            return true;
    }
    return false;
}

static bale_status write_node(bale_job *job, bale_array *target, bale_array *node) {
    const bale_reduction *reduction = as_reduction(node);
    bale_program program = {0};
    bale_status status = BALE_OK;
    bool direct = !(reduction && node->uniform);
    if (direct)
        status = bale_program_compile(&program, job, reduction ? reduction->input : node, false);
    direct = direct && !reads_from(&program, target);
    if (status == BALE_OK && direct)
        status = reduction ? bale_pass_reduce(job, &program, reduction, target)
                           : bale_pass_write(job, &program, target);
    bale_program_free(&program);
    if (status != BALE_OK || direct)
        return status;

    bale_array *staged = NULL;
    job->schedule.passes++;
    status = stage(&staged, job, node);
    job->passes_done++;
    if (status == BALE_OK)
        status = write_node(job, target, staged);
    bale_release(staged);
    return status;
}

/* True if a uniform node needs no pass. */
static bool fill_at_once(bale_chunk_writer *writer, const bale_array *node,
                         const bale_value *value) {
    const bale_chunked *old = writer->old;
    if (old->array.uniform && memcmp(&old->fill, value, (size_t)node->dtype->size) == 0)
        return true;
    return bale_shape_equal(&node->shape, &old->array.shape) && writer->type->fill(writer, value);
}

static bale_status encode_node(bale_job *job, bale_chunk_writer *writer, const bale_region *region,
                               bale_array *node) {
    bale_array *staged = NULL;
    bale_program program = {0};
    bale_traits traits = {0};
    bale_status status = BALE_OK;
    if (as_reduction(node) || node->uniform) {
        job->schedule.passes++;
        status = stage(&staged, job, node);
        job->passes_done++;
        node = staged;
    }
    if (status == BALE_OK && staged)
        bale_array_traits(&traits, staged);
    const bool done = traits.constant && fill_at_once(writer, node, traits.constant);
    if (status == BALE_OK && !traits.constant && writer->next->encoding.untuned)
        status = bale_tune_writer(job, writer, node);
    if (status == BALE_OK && !done)
        status = bale_program_compile(&program, job, node, false);
    if (status == BALE_OK && !done)
        status = bale_pass_encode(job, &program, writer, region, traits.constant);
    bale_program_free(&program);
    bale_release(staged);
    return status;
}

/* Starts a job, and runs all of its passes but the last. Results must not depend on the caller's
 * rounding mode, nor raise its floating-point traps, so `caller` keeps those until the end. */
static bale_status begin(bale_job *job, fenv_t *caller, bale_array *root, const char *near,
                         bale_error *error) {
    fegetenv(caller);
    fesetenv(FE_DFL_ENV);
    *job = (bale_job){.context = root->context, .near = near, .error = error};
    bale_context_settings(&job->settings, job->context);
    job->kernels = bale_kernels_for(job->settings.isa);
    if (bale_array_size(root) == 0)
        return BALE_OK;
    bale_schedule *schedule = &job->schedule;
    BALE_TRY(bale_schedule_make(schedule, root, job->settings.memory, error));
    for (int64_t at = 0; at < schedule->count; at++) {
        if (!schedule->steps[at].staged)
            continue;
        BALE_TRY(stage(&schedule->steps[at].result, job, schedule->steps[at].node));
        bale_schedule_finish_step(schedule, at);
        job->passes_done++;
    }
    return BALE_OK;
}

static bale_status end(bale_job *job, const fenv_t *caller, bale_status status) {
    bale_schedule_free(&job->schedule);
    fesetenv(caller);
    if (status == BALE_OK && job->settings.progress)
        job->settings.progress(job->settings.user, 1);
    return status;
}

bale_status bale_exec_write(bale_array *target, bale_array *source, const char *near,
                            bale_error *error) {
    bale_job job;
    fenv_t caller;
    bale_status status = begin(&job, &caller, source, near, error);
    if (status == BALE_OK && bale_array_size(source))
        status = write_node(&job, target, source);
    return end(&job, &caller, status);
}

bale_status bale_exec_write_flat(bale_array *target, bale_array *source, bale_error *error) {
    bale_job job;
    fenv_t caller;
    bale_array *staged[2] = {NULL, NULL};
    bale_status status = begin(&job, &caller, source, NULL, error);
    if (status == BALE_OK && bale_array_size(source)) {
        job.schedule.passes++;
        status = bale_intermediate_new(staged, &job, source->dtype,
                                       (bale_extents[]){source->shape, target->shape}, 2);
        if (status == BALE_OK)
            status = write_node(&job, staged[0], source);
        job.passes_done++;
        if (status == BALE_OK)
            status = write_node(&job, target, staged[1]);
    }
    bale_release(staged[0]);
    bale_release(staged[1]);
    return end(&job, &caller, status);
}

bale_status bale_exec_encode(bale_chunk_writer *writer, const bale_region *region,
                             bale_array *source, bale_error *error) {
    bale_job job;
    fenv_t caller;
    bale_status status = begin(&job, &caller, source, writer->path, error);
    if (status == BALE_OK && bale_array_size(source))
        status = encode_node(&job, writer, region, source);
    return end(&job, &caller, status);
}
