/* Starts and ends jobs, and runs their last passes into the caller's targets. */
#include "plan/execute.h"

#include "array/strided.h"
#include "base/memory.h"
#include "exec/intermediate.h"
#include "plan/explain.h"
#include "plan/keep.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/relayout.h"
#include "plan/sinks.h"
#include "plan/stage.h"

#include <fenv.h>

/* One of `target`, `outputs`, `result` and `due` is set. */
typedef struct goal {
    bale_array **roots;
    int count;
    const char *near;
    bale_array *target;
    const bale_output *outputs;
    bale_array **result;
    bool lasting;
    bale_keeping due;              /* the roots are only to be kept */
    bale_explanation *explanation; /* takes the plan, unless it is to run */
    bale_tally *tally;
} goal;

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

static bale_status plan_write(bale_job *job, bale_array *target, bale_array *node,
                              const bale_reduction *reduction) {
    const bale_box all = bale_whole_box(reduction ? &reduction->array.shape : &node->shape);
    bale_pass *pass = NULL;
    bale_status status = reduction ? bale_sink_reduce(&pass, job, reduction, &all)
                                   : bale_sink_write(&pass, job, node, target);
    if (status == BALE_OK && reduction)
        status = bale_reduce_into(pass, &target);
    if (status != BALE_OK || !bale_is_strided(target) ||
        !bale_program_reads(&pass->program, reads_memory_of, target))
        return bale_plan_pass(pass, status);

    bale_pass_free(pass);
    bale_array *staged = NULL;
    const bale_box whole = bale_whole_box(&node->shape);
    status = reduction ? bale_stage_graph(&staged, job, node, &whole)
                       : bale_relayout(&staged, job, node, &whole, NULL,
                                       (bale_reason){"the target overlaps it"});
    if (status == BALE_OK)
        status = plan_write(job, target, staged, NULL);
    bale_release(staged);
    return status;
}

static bale_status plan_result(bale_job *job, const goal *aim) {
    bale_array *root = bale_schedule_resolve(job->planner->schedule, *aim->roots);
    const bale_box whole = bale_whole_box(&root->shape);
    job->planner->spills |= aim->lasting;
    if (!bale_as_intermediate(root) || aim->lasting)
        return bale_relayout(aim->result, job, root, &whole, NULL, (bale_reason){0});
    *aim->result = bale_retain(root);
    return BALE_OK;
}

static bale_status plan_goal(bale_job *job, const goal *aim, bool keeps) {
    if (aim->outputs && aim->outputs->patches) {
        bale_pass *pass = NULL;
        const bale_status status = bale_sink_encode(&pass, job, NULL, aim->outputs, NULL);
        return bale_plan_pass(pass, status);
    }
    bale_array *reduction = aim->target ? final_reduction(*aim->roots) : NULL;
    if (reduction && bale_may_keep_reduction(job, reduction))
        reduction = NULL;
    bale_schedule *schedule = job->planner->schedule;
    BALE_TRY(bale_schedule_list(schedule, NULL, reduction ? reduction->inputs : aim->roots,
                                aim->count, job->error));
    if (keeps)
        BALE_TRY(bale_choose_kept(job, schedule, aim->due));
    if (aim->due && !job->owed)
        return BALE_OK;
    BALE_TRY(bale_schedule_fuse(schedule, job->settings.memory, job->error));
    if (aim->explanation)
        bale_explain_barriers(aim->explanation, schedule);
    BALE_TRY(bale_plan_steps(job, aim->outputs, aim->outputs ? aim->count : 0));
    if (aim->target && bale_array_size(aim->target))
        BALE_TRY(plan_write(job, aim->target, *aim->roots, (const bale_reduction *)reduction));
    return aim->result ? plan_result(job, aim) : BALE_OK;
}

/* If intermediates in memory leave a pass too little room, it plans again with all in files.
 * Keeping must not fail a call, as it could by a full disk or an error in a part that was not asked
 * for; so then it plans again without that. */
static bale_status plan_and_run(bale_job *job, const goal *aim, bool keeps, bool spills) {
    bale_schedule schedule = {0};
    bale_planner planner = {
        .schedule = &schedule, .explanation = aim->explanation, .spills = spills};
    job->planner = &planner;
    job->owed = 0;
    bale_status status = plan_goal(job, aim, keeps);
    bale_schedule_forget(&schedule);
    if (status == BALE_OK)
        status = bale_plan_hand_over(job, 1);
    if (status != BALE_OK && aim->result) {
        bale_release(*aim->result);
        *aim->result = NULL;
    }
    if (aim->tally) {
        aim->tally->passes += planner.passes;
        aim->tally->elements = bale_size_add(aim->tally->elements, planner.effort);
    }
    const bool unkept = status != BALE_OK && status != BALE_ERROR_CANCELLED && job->owed;
    if (unkept && !aim->explanation && !(aim->due && aim->count > 1))
        bale_give_up_keeping(&schedule);
    bale_planner_end(job);
    bale_schedule_free(&schedule);
    job->planner = NULL;
    if (unkept) {
        job->stop = false;
        return plan_and_run(job, aim, false, false);
    }
    const bool again = planner.refused && planner.reserved && !planner.handed_over && !spills;
    return again ? plan_and_run(job, aim, false, true) : status;
}

/* Results must not depend on the caller's rounding mode, nor raise its floating-point traps. */
static bale_status run(bale_context *context, const goal *aim, bale_error *error) {
    fenv_t caller;
    fegetenv(&caller);
    fesetenv(FE_DFL_ENV);
    bale_job job = {context, .near = aim->near, .caller = pthread_self(), .error = error};
    bale_context_settings(&job.settings, context);
    job.kernels = bale_kernels_for(job.settings.isa);
    bale_status status = BALE_OK;
    if (aim->count > 1 || !*aim->roots || bale_array_size(*aim->roots))
        status = plan_and_run(&job, aim, true, false);
    fesetenv(&caller);
    if (status == BALE_OK && job.settings.progress && !aim->explanation)
        job.settings.progress(job.settings.user, 1);
    return status;
}

bale_status bale_exec_write(bale_array *target, bale_array *source, const char *near,
                            bale_error *error) {
    return run(source->context, &(goal){&source, 1, near, .target = target}, error);
}

static bale_status run_outputs(const bale_output *outputs, int count, bale_explanation *explanation,
                               bale_error *error) {
    bale_context *context =
        outputs->target ? outputs->target->context : outputs->writer->next->array.context;
    goal aim = {.count = count, .outputs = outputs, .explanation = explanation};
    BALE_TRY(BALE_NEW(aim.roots, context, count, error));
    for (int i = 0; i < count; i++) {
        aim.roots[i] = outputs[i].source;
        aim.near = aim.near            ? aim.near
                   : outputs[i].writer ? outputs[i].writer->path
                                       : outputs[i].near;
    }
    const bale_status status = run(context, &aim, error);
    bale_free(aim.roots);
    return status;
}

bale_status bale_exec_outputs(const bale_output *outputs, int count, bale_error *error) {
    return run_outputs(outputs, count, NULL, error);
}

bale_status bale_exec_explain(bale_explanation *explanation, const bale_output *outputs, int count,
                              bale_error *error) {
    bale_array *source = outputs->source;
    if (count > 1 || !outputs->target)
        return run_outputs(outputs, count, explanation, error);
    return run(source->context,
               &(goal){&source, 1, .target = outputs->target, .explanation = explanation}, error);
}

bale_status bale_exec_keep(bale_array **nodes, int count, bool digests, bale_error *error) {
    const goal aim = {nodes, count, .due = digests ? BALE_KEEP_AS_DIGEST : BALE_KEEP_IN_MEMORY};
    return run(nodes[0]->context, &aim, error);
}

bale_status bale_exec_barrier(bale_array **result, bale_array *source, bool lasting,
                              bale_tally *tally, bale_error *error) {
    return run(source->context,
               &(goal){&source, 1, .target = *result, .result = *result ? NULL : result,
                       .lasting = lasting, .tally = tally},
               error);
}
