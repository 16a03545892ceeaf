/* Starts and ends jobs, and runs their last passes into the caller's targets. */
#include "exec/exec.h"

#include "array/strided.h"
#include "base/budget.h"
#include "base/memory.h"
#include "exec/intermediate.h"
#include "exec/pipelined.h"
#include "exec/rehearsal.h"
#include "exec/relayout.h"
#include "exec/sinks.h"
#include "exec/stage.h"

#include <fenv.h>

/* Elements in the largest node: a smaller job is over before its progress could matter. */
#define WORTH_REHEARSING (128 * BALE_KIB)

/* One of `target`, `outputs` and `result` is set. */
typedef struct goal {
    bale_array **roots;
    int count;
    const char *near;
    bale_array *target;
    const bale_output *outputs;
    bale_array **result;
    bool lasting;
} goal;

/* An empty root needs no work, but its probe wants an answer. It lies beneath casts at most. */
static bool has_probe(const bale_array *node) {
    for (; node->kind == &bale_elementwise_kind; node = node->inputs[0])
        if (((const bale_elementwise *)node)->plan)
            return true;
    return false;
}

static bool reads_memory_of(const bale_array *source, const void *target) {
    return bale_is_strided(source) && bale_strided_overlap(source, target);
}

/* The reduction that `node` is, but for dropping the reduced axes. Its sink can write the target.
 */
static bale_array *final_reduction(bale_array *node) {
    bale_array *base = node->kind == &bale_view_kind ? node->inputs[0] : node;
    const bale_reduction *reduction = bale_as_reduction(base);
    if (!reduction || node->uniform)
        return NULL;
    for (int axis = 0, kept = 0; base != node && axis < base->shape.ndim; axis++) {
        const struct bale_map_axis of = ((bale_view *)node)->map.of[axis];
        if (bale_has_axis(reduction->axes, axis) ? of.axis != BALE_FIXED
                                                 : of.axis != kept++ || of.step != 1)
            return NULL;
    }
    const bool drops_all =
        node->shape.ndim + __builtin_popcount(reduction->axes) == base->shape.ndim;
    return base == node || (drops_all && bale_array_size(node) == bale_array_size(base)) ? base
                                                                                         : NULL;
}

static bale_status reduce_to(bale_job *job, bale_program *program, const bale_array *node,
                             bale_array *target) {
    const bale_box whole = bale_whole_box(&node->shape);
    bale_pass *pass = NULL;
    bale_status status = bale_sink_reduce(&pass, job, program, bale_as_reduction(node), &whole);
    if (status == BALE_OK)
        status = bale_reduce_into(pass, &target);
    if (status == BALE_OK)
        status = bale_pass_run(pass);
    bale_free(pass);
    return status;
}

static bale_status write_node(bale_job *job, bale_array *target, bale_array *node) {
    bale_array *reduction = final_reduction(node), *staged = NULL;
    bale_program program;
    bale_status status =
        bale_program_compile(&program, job, reduction ? reduction->inputs[0] : node, false);
    const bool overlaps =
        bale_is_strided(target) && bale_program_reads(&program, reads_memory_of, target);
    if (status == BALE_OK && !overlaps)
        status = reduction ? reduce_to(job, &program, reduction, target)
                           : bale_pass_write(job, &program, target);
    bale_program_free(&program);
    if (status != BALE_OK || !overlaps)
        return status;

    const bale_box whole = bale_whole_box(&node->shape);
    status = reduction ? bale_stage_graph(&staged, job, node, &whole)
                       : bale_relayout(&staged, job, node, &whole, NULL);
    if (status == BALE_OK)
        status = write_node(job, target, staged);
    bale_release(staged);
    return status;
}

static bale_status write_patches(bale_job *job, const bale_output *output) {
    bale_program nothing = {output->writer->next->array.shape, output->writer->next->array.dtype};
    bale_pass *pass = NULL;
    bale_status status = bale_sink_encode(&pass, job, &nothing, output, NULL);
    if (status == BALE_OK)
        status = bale_pass_run(pass);
    bale_free(pass);
    return status;
}

static bale_status keep_root(bale_job *job, const goal *aim) {
    bale_array *root = bale_schedule_resolve(job->schedule, *aim->roots), *kept = NULL;
    const bale_box whole = bale_whole_box(&root->shape);
    job->spills = aim->lasting;
    if (bale_is_intermediate(root) && !aim->lasting)
        kept = bale_retain(root);
    else
        BALE_TRY(bale_relayout(&kept, job, root, &whole, NULL));
    job->spills = false;
    if (job->rehearsal)
        bale_release(kept);
    else
        *aim->result = kept;
    return BALE_OK;
}

static bale_status perform(bale_job *job, const goal *aim, bale_rehearsal *rehearsal) {
    job->rehearsal = rehearsal;
    bale_status status = bale_run_steps(job, aim->outputs, aim->outputs ? aim->count : 0);
    if (status == BALE_OK && aim->target && bale_array_size(aim->target))
        status = write_node(job, aim->target, *aim->roots);
    if (status == BALE_OK && aim->result)
        status = keep_root(job, aim);
    bale_schedule_forget(job->schedule);
    return status;
}

/* A rehearsal also finds what cannot run at all, before any work is done. */
static bale_status run_graph(bale_job *job, const goal *aim) {
    bale_array *reduction = aim->target ? final_reduction(*aim->roots) : NULL;
    const bale_schedule *schedule = job->schedule;
    BALE_TRY(bale_schedule_make(job->schedule, NULL, reduction ? reduction->inputs : aim->roots,
                                aim->count, job->settings.memory, job->error));
    if (schedule->plan || (schedule->largest >= WORTH_REHEARSING &&
                           (job->settings.progress || schedule->staged_count))) {
        bale_rehearsal rehearsal = {.plan = schedule->plan,
                                    .held_before = bale_budget_held(job->context)};
        BALE_TRY(perform(job, aim, &rehearsal));
        job->effort = job->settings.progress ? rehearsal.effort : 0;
        if (schedule->plan) {
            bale_rehearsal_end(&rehearsal, job);
            return BALE_FAIL(job->error, BALE_ERROR_CANCELLED, "the work was only planned");
        }
    }
    return perform(job, aim, NULL);
}

/* Results must not depend on the caller's rounding mode, nor raise its floating-point traps. */
static bale_status run(bale_context *context, const goal *aim, bale_error *error) {
    fenv_t caller;
    fegetenv(&caller);
    fesetenv(FE_DFL_ENV);
    bale_schedule schedule = {0};
    bale_job job = {context, .near = aim->near, .schedule = &schedule, .caller = pthread_self(),
                    .error = error};
    bale_context_settings(&job.settings, context);
    job.kernels = bale_kernels_for(job.settings.isa);
    bale_status status = BALE_OK;
    if (aim->outputs && aim->outputs->patches)
        status = write_patches(&job, aim->outputs);
    else if (aim->count > 1 || bale_array_size(*aim->roots) || has_probe(*aim->roots))
        status = run_graph(&job, aim);
    bale_schedule_free(&schedule);
    fesetenv(&caller);
    if (status == BALE_OK && job.settings.progress)
        job.settings.progress(job.settings.user, 1);
    return status;
}

bale_status bale_exec_write(bale_array *target, bale_array *source, const char *near,
                            bale_error *error) {
    return run(source->context, &(goal){&source, 1, near, .target = target}, error);
}

bale_status bale_exec_encode(bale_chunk_writer *writer, const bale_region *region,
                             bale_array *source, bale_error *error) {
    return bale_exec_outputs(&(bale_output){writer, region, source, NULL}, 1, error);
}

bale_status bale_exec_outputs(const bale_output *outputs, int count, bale_error *error) {
    bale_context *context = outputs->writer->next->array.context;
    goal aim = {.count = count, .outputs = outputs};
    BALE_TRY(BALE_NEW(aim.roots, context, count, error));
    for (int i = 0; i < count; i++) {
        aim.roots[i] = outputs[i].source;
        aim.near = aim.near ? aim.near : outputs[i].writer->path;
    }
    const bale_status status = run(context, &aim, error);
    bale_free(aim.roots);
    return status;
}

bale_status bale_exec_stage(bale_array **result, bale_array *source, bool lasting,
                            bale_error *error) {
    return run(source->context, &(goal){&source, 1, .result = result, .lasting = lasting}, error);
}
