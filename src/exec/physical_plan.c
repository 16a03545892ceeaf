#include "exec/physical_plan.h"

#include "exec/intermediate.h"
#include "exec/keep.h"
#include "exec/pipelined.h"

static bale_status run_passes(bale_pass *first) {
    const int64_t repeats = bale_max(first->repeats, 1);
    for (bale_pass *pass = first; pass; pass = pass->then) {
        BALE_TRY(bale_program_open(&pass->program, pass->job));
        for (int i = 0; i < pass->input_count; i++)
            BALE_TRY(bale_program_open(&pass->inputs[i].program, pass->job));
    }
    for (int64_t done = 0; done < repeats; done++)
        for (bale_pass *pass = first; pass; pass = pass->then)
            BALE_TRY(pass->type->run ? pass->type->run(pass) : bale_pass_run(pass));
    return BALE_OK;
}

static bale_status run(bale_operator next, bale_job *job) {
    switch (next.action) {
    case BALE_ALLOCATE:
        return bale_intermediate_allocate(bale_as_intermediate(next.array), job);
    case BALE_OPEN:
        return bale_pipelined_open(bale_as_pipelined(next.array));
    case BALE_PASS:
        return run_passes(next.pass);
    case BALE_KEEP:
        job->owed--;
        if (next.kept)
            bale_keep(next.array, bale_as_intermediate(next.kept));
        return BALE_OK;
    default:
        return BALE_OK;
    }
}

/* An intermediate's share of the budget goes back to the job, unless it outlives the plan. */
static void release(bale_array *array, bale_job *job) {
    bale_intermediate *stored = bale_as_intermediate(array);
    if (stored && stored->job == job) {
        stored->job = NULL;
        if (stored->elements && array->references == 1) {
            job->spare += stored->held;
            stored->held = 0;
        }
    }
    bale_release(array);
}

static void discard(bale_operator done, bale_job *job) {
    if (done.action == BALE_PASS)
        bale_pass_free(done.pass);
    else if (done.action == BALE_RELEASE)
        release(done.array, job);
    else if (done.action == BALE_KEEP) {
        bale_release(done.kept);
        bale_release(done.array);
    }
}

bale_status bale_physical_plan_run(bale_physical_plan *plan, bale_job *job) {
    bale_status status = BALE_OK;
    for (int64_t at = 0; at < plan->count; at++) {
        if (status == BALE_OK)
            status = run(plan->operators[at], job);
        discard(plan->operators[at], job);
    }
    plan->count = 0;
    return status;
}

void bale_physical_plan_clear(bale_physical_plan *plan, bale_job *job) {
    for (int64_t at = 0; at < plan->count; at++)
        discard(plan->operators[at], job);
    plan->count = 0;
}
