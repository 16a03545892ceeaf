/* Liveness by reference counts. The planner has one reference to each intermediate and pipelined
 * operator, and an operator that joins the plan gives up its own. Any other reference belongs to
 * something that is still being planned: a step of the schedule, say. So once the planner's is the
 * only one, no later operator can read the array, and it gets its RELEASE.
 *
 * In `b = a - a.mean(0); b / b.std(0)`, the schedule holds the means until the last pass is added,
 * so they count against the budget when the deviations ask for room. */
#include "plan/planner.h"

#include "base/memory.h"
#include "exec/intermediate.h"
#include "plan/explain.h"

#include <math.h>

/* No smaller than the graph's own record of the result, so never worth a file. */
enum { ALWAYS_IN_MEMORY = 256 };

/* Elements: a job whose passes have fewer is over before its progress could matter. */
#define WORTH_PROGRESS (128 * BALE_KIB)

/* Each live array has a place kept for its RELEASE, so that adding those cannot fail. */
static bale_status make_room(bale_job *job) {
    bale_planner *self = job->planner;
    return BALE_RESERVE(self->plan.operators, job->context, self->plan.count + self->live_count + 2,
                        job->error);
}

static void append(bale_planner *self, bale_operator next) {
    self->plan.operators[self->plan.count++] = next;
}

static void borrow_sources(bale_source *sources, int count, const bale_job *job) {
    for (bale_source *source = sources; count-- > 0; source++) {
        const bale_intermediate *stored = bale_as_intermediate(source->array);
        source->borrowed = stored ? stored->job == job : bale_as_pipelined(source->array) != NULL;
        if (source->borrowed)
            bale_release(source->array);
    }
}

static void borrow(bale_program *program, const bale_job *job) {
    borrow_sources(program->sources, program->source_count, job);
    borrow_sources(program->items, program->item_count, job);
}

static void add_release(bale_job *job, bale_array *array) {
    const bale_pipelined *pipelined = bale_as_pipelined(array);
    for (int i = 0; pipelined && i < pipelined->node->input_count; i++)
        borrow(&pipelined->inputs[i].program, job);
    if (!pipelined)
        job->planner->held -= bale_as_intermediate(array)->held;
    append(job->planner, (bale_operator){BALE_RELEASE, .array = array});
}

/* Releases the arrays that no later operator can use, or `all`. It goes from the newest, which may
 * free older ones. A long list is checked only now and then, to keep planning linear. */
static void collect(bale_job *job, bool all) {
    bale_planner *self = job->planner;
    if (!all && ++self->unchecked < self->live_count / 256)
        return;
    self->unchecked = 0;
    for (int64_t at = self->live_count - 1; at >= 0; at--) {
        if (all || self->live[at]->references == 1) {
            add_release(job, self->live[at]);
            self->live[at] = NULL;
        }
    }
    int64_t kept = 0;
    for (int64_t at = 0; at < self->live_count; at++)
        if (self->live[at])
            self->live[kept++] = self->live[at];
    self->live_count = kept;
}

static bale_status add_live(bale_job *job, bale_operator first) {
    bale_planner *self = job->planner;
    BALE_TRY(make_room(job));
    BALE_TRY(BALE_RESERVE(self->live, job->context, self->live_count + 1, job->error));
    self->live[self->live_count++] = bale_retain(first.array);
    append(self, first);
    return BALE_OK;
}

/* The job holds the peak of its intermediates from now on, so that the plan stays good whatever
 * other threads take. With `trial` it only finds out whether it could. */
static bool reserve(bale_job *job, int64_t bytes, bool trial) {
    bale_planner *self = job->planner;
    collect(job, false);
    const int64_t more = bale_max(bale_size_add(self->held, bytes) - self->reserved, 0);
    if (self->spills || (more && !bale_budget_hold(job->context, more)))
        return false;
    if (more && trial)
        bale_budget_drop(job->context, more);
    self->reserved += trial ? 0 : more;
    job->spare += trial ? 0 : more;
    return true;
}

bool bale_plan_fits(bale_job *job, int64_t bytes) { return reserve(job, bytes, true); }

int64_t bale_plan_room(bale_job *job) {
    collect(job, false);
    return bale_budget_unheld(job->context) + job->planner->reserved - job->planner->held;
}

static void lay_out_file(bale_intermediate *self, const int64_t *cell) {
    const bale_box *part = &self->part;
    for (int axis = 0; axis < self->array.shape.ndim; axis++) {
        const int64_t side = self->cell[axis] =
            bale_min(cell ? cell[axis] : INT64_MAX, self->array.shape.length[axis]);
        self->first_cell[axis] = part->start[axis] / side;
        self->grid[axis] =
            bale_ceil_div(part->start[axis] + part->count[axis], side) - self->first_cell[axis];
    }
}

bale_status bale_plan_result(bale_array **result, bale_pass *pass, const bale_dtype *dtype,
                             const bale_extents *shape, const bale_box *part, const int64_t *cell) {
    bale_job *job = pass->job;
    bale_intermediate *self = bale_array_new(job->context, &bale_intermediate_kind, sizeof *self,
                                             dtype, shape, job->error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->job = job;
    self->part = part ? *part : bale_whole_box(shape);
    self->bytes = bale_volume(shape->ndim, self->part.count) * dtype->size;
    if (self->bytes > ALWAYS_IN_MEMORY && !job->planner->beside_budget) {
        self->spills = !reserve(job, self->bytes, false);
        self->held = self->spills ? 0 : self->bytes;
    }
    if (self->spills)
        lay_out_file(self, cell);
    else
        bale_intermediate_place(self,
                                self); /* any address that is aligned as the true one will be */
    const bale_status status = add_live(job, (bale_operator){BALE_ALLOCATE, .array = &self->array});
    if (status != BALE_OK) {
        bale_release(&self->array);
        return status;
    }
    job->planner->held += self->held;
    job->planner->bytes += (int64_t)sizeof *self + ALWAYS_IN_MEMORY;
    *result = pass->results[pass->result_count++] = &self->array;
    return BALE_OK;
}

bale_status bale_plan_add_pipelined(bale_pipelined *pipelined) {
    bale_planner *self = pipelined->job->planner;
    self->bytes += 2 * (int64_t)sizeof *pipelined;
    for (int i = 0; i < pipelined->node->input_count; i++)
        self->bytes +=
            (int64_t)sizeof(bale_op_input) + bale_program_bytes(&pipelined->inputs[i].program);
    return add_live(pipelined->job, (bale_operator){BALE_OPEN, .array = &pipelined->array});
}

bale_status bale_plan_add_pass(bale_pass *first) {
    bale_job *job = first->job;
    bale_planner *self = job->planner;
    const bale_status status = make_room(job);
    if (status != BALE_OK) {
        bale_pass_free(first);
        return status;
    }
    for (bale_pass *pass = first; pass; pass = pass->then) {
        pass->held = self->held;
        borrow(&pass->program, job);
        self->bytes += 4 * (int64_t)sizeof *pass + bale_program_bytes(&pass->program);
        for (int i = 0; i < pass->input_count; i++) {
            borrow(&pass->inputs[i].program, job);
            self->bytes += bale_program_bytes(&pass->inputs[i].program);
        }
        const int64_t times = bale_max(first->repeats, 1) * bale_max(pass->rounds, 1);
        self->passes += pass->minor ? 0 : (int32_t)bale_max(pass->rounds, 1);
        if (!pass->minor)
            self->effort =
                bale_size_add(self->effort, bale_size_mul(pass->program.elements, times));
    }
    append(self, (bale_operator){BALE_PASS, .pass = first});
    return BALE_OK;
}

bale_status bale_plan_add_keep(bale_job *job, bale_array *node, bale_array *result) {
    BALE_TRY(make_room(job));
    append(job->planner, (bale_operator){BALE_KEEP, .array = bale_retain(node),
                                         .kept = result ? bale_retain(result) : NULL});
    return BALE_OK;
}

bale_status bale_plan_keep(bale_job *job, bale_array *array) {
    BALE_TRY(make_room(job));
    append(job->planner, (bale_operator){BALE_RELEASE, .array = bale_retain(array)});
    return BALE_OK;
}

/* Its steps and its index have grown by doubling, and each step may have a box. */
int64_t bale_plan_bytes(const bale_job *job) {
    const bale_planner *self = job->planner;
    return self->bytes +
           self->schedule->count * (int64_t)(3 * sizeof(bale_step) + sizeof(bale_box));
}

bool bale_plan_is_long(const bale_job *job) {
    return job->planner->bytes > bale_max(job->settings.memory / 32, 128 * BALE_KIB);
}

bale_status bale_plan_hand_over(bale_job *job, double share) {
    bale_planner *self = job->planner;
    collect(job, share >= 1);
    self->handed_over++;
    if (self->explanation)
        bale_explain_plan(self->explanation, job);
    self->bytes = 0;
    if (self->explanation) {
        bale_physical_plan_clear(&self->plan, job);
        return BALE_OK;
    }
    if (job->settings.progress && self->effort >= WORTH_PROGRESS)
        job->effort = share >= 1 ? self->effort : (int64_t)fmin((double)self->effort / share, 9e18);
    return bale_physical_plan_run(&self->plan, job);
}

void bale_planner_end(bale_job *job) {
    bale_planner *self = job->planner;
    collect(job, true);
    bale_physical_plan_clear(&self->plan, job);
    bale_free(self->plan.operators);
    bale_free(self->live);
    if (job->spare)
        bale_budget_drop(job->context, job->spare);
    job->spare = 0;
}
