#include "plan/keep.h"

#include "array/kept.h"
#include "base/context.h"
#include "base/machine.h"
#include "base/memory.h"
#include "exec/keep.h"
#include "plan/cost.h"
#include "plan/planner.h"
#include "plan/relayout.h"

#include <math.h>

/* A small result is that many times smaller than what it reads, and than the budget. */
enum { SMALL = 32 };

/* For a pass that wakes no thread, and for making a temporary file. */
#define SHORT_PASS (BALE_NS_PASS / 10)
#define NEW_FILE (BALE_NS_PASS * 10)

/* For each byte that a function of the caller's gives. */
#define FOREIGN_COST (BALE_FOREIGN_WEIGHT * BALE_NS_OPERATION)

/* What a step takes with all beneath it, in nanoseconds. */
typedef struct effort {
    double needed, whole; /* for the part that the job needs, and for all of it */
    double again;         /* the part of `needed` that earlier calls have done too */
    double read;          /* the most bytes that `needed` reads of one stored array */
    double dearest;       /* for a byte of the stored array that costs most to read */
    double rent;          /* that it has collected, and then what it passes on */
    /* These are of the step alone. */
    double density;    /* the part of its needed box that is computed */
    double kept_above; /* the bytes of the largest result that is to be kept and is made of it */
    long uses;         /* by other steps */
} effort;

static effort *effort_of(effort *efforts, const bale_schedule *schedule, const bale_array *node) {
    return &efforts[bale_step_of(schedule, node) - schedule->steps];
}

bool bale_is_keepable(const bale_array *node) {
    return !node->live && !node->uniform && !bale_is_stored(node) && !node->kind->view &&
           node->history.rent >= 0;
}

static bool is_small(const bale_job *job, const bale_array *node, double read) {
    return bale_array_bytes(node) * SMALL <= fmin(read, (double)job->settings.memory / 4);
}

static bool has_own_passes(const bale_array *node) {
    return node->kind == &bale_reduction_kind ||
           (node->kind->operation && node->history.cost >= BALE_NS_ALGORITHM * node->dtype->size);
}

static bool selects(const bale_array *node) {
    return node->kind->operation && node->kind->operation->taken_axis;
}

/* A slice with steps, or a selection of points, needs a large box and computes little of it. Each
 * point is taken to cost a run. It goes from the roots down, and counts the uses too. */
static void find_densities(effort *efforts, const bale_schedule *schedule) {
    efforts[schedule->count - 1].density = 1;
    for (int64_t at = schedule->count - 1; at >= 0; at--) {
        const bale_array *node = schedule->steps[at].node;
        bale_box box, part;
        if (has_own_passes(node))
            efforts[at].density = 1;
        for (int i = 0; i < schedule->steps[at].operand_count; i++) {
            const bale_array *input = node->inputs[i];
            double density = efforts[at].density;
            if ((selects(node) || node->kind->view) && bale_step_needs(&box, schedule, at) &&
                bale_input_needs(&part, node, i, &box))
                density *= fmin((double)bale_volume(node->shape.ndim, box.count) *
                                    (selects(node) ? BALE_RUN : 1) /
                                    (double)bale_volume(input->shape.ndim, part.count),
                                1);
            effort *below = effort_of(efforts, schedule, input);
            below->uses++;
            below->density = fmax(below->density, density);
        }
    }
}

/* Reading any part of a unit costs as much as all of it. */
static effort reading(const bale_array *array, const bale_box *box, double density) {
    bale_traits traits;
    bale_array_traits(&traits, array);
    if (traits.constant)
        return (effort){0};
    double items = density;
    for (int axis = 0; axis < array->shape.ndim; axis++)
        items *= (double)bale_min(bale_round_up(box->count[axis], traits.unit[axis]),
                                  array->shape.length[axis]);
    const double cost = bale_reading_cost(array);
    return (effort){items * cost, (double)bale_array_size(array) * cost,
                    .read = density * (double)bale_volume(array->shape.ndim, box->count) *
                            array->dtype->size,
                    .dearest = cost / array->dtype->size};
}

/* The node's own work, for `items` of its elements. That of an operation is known once it has been
 * planned. */
static double work_of(const bale_array *node, double items) {
    if (node->kind->view)
        return BALE_NS_NODE;
    if (node->kind == &bale_reduction_kind)
        return BALE_NS_PASS + BALE_NS_OPERATION * bale_array_bytes(node->inputs[0]) * items /
                                  (double)bale_array_size(node);
    if (node->kind != &bale_elementwise_kind)
        return BALE_NS_PASS + items * node->history.cost;
    const bool foreign = ((const bale_elementwise *)node)->udf;
    return BALE_NS_NODE + items * node->dtype->size * (foreign ? FOREIGN_COST : BALE_NS_OPERATION);
}

/* For a join of many simple parts, which have no steps: all are taken to cost what the first does.
 */
static effort reading_parts(const bale_array *node, double items) {
    const bale_array *first = node;
    while (!bale_is_stored(first))
        first = first->inputs[0];
    const double cost = bale_reading_cost(first) / first->dtype->size, size = node->dtype->size;
    return (effort){items * size * cost, bale_array_bytes(node) * cost, .read = items * size,
                    .dearest = cost};
}

/* A sum over inputs counts shared ones twice, but never more than the `total` so far. */
static effort weigh(effort *total, effort *efforts, const bale_schedule *schedule,
                    const bale_step *step, const bale_box *box) {
    const bale_array *node = step->node;
    const double density = efforts[step - schedule->steps].density;
    effort own = {0};
    if (!step->operand_count)
        own = reading(step->result ? step->result : node, box, density);
    else if (step->operand_count < node->input_count)
        own = reading_parts(node, density * (double)bale_volume(node->shape.ndim, box->count));
    else if (!node->uniform)
        own = (effort){work_of(node, density * (double)bale_volume(node->shape.ndim, box->count)),
                       work_of(node, (double)bale_array_size(node))};
    total->needed += own.needed;
    total->whole += own.whole;
    for (int i = 0; i < step->operand_count; i++) {
        const effort *input = effort_of(efforts, schedule, node->inputs[i]);
        own.rent = fmax(own.rent, input->rent);
        own.needed = fmin(own.needed + input->needed, total->needed);
        own.whole = fmin(own.whole + input->whole, total->whole);
        own.read = fmax(own.read, input->read);
        own.again += input->again;
        own.dearest = fmax(own.dearest, input->dearest);
    }
    own.again = node->history.computed ? own.needed : fmin(own.again, own.needed);
    own.read = selects(node) ? fmin(own.read, bale_array_bytes(node)) : own.read;
    own.density = density;
    own.uses = efforts[step - schedule->steps].uses;
    return own;
}

typedef struct chooser {
    bale_job *job;
    bale_schedule *schedule;
    bool collapses; /* the job is only to keep its roots */
    effort *efforts;
    bool records; /* an explanation leaves the nodes' histories as they are */
    int64_t room; /* in memory */
    int files;    /* that may still go to nodes that no variable holds */
} chooser;

/* Adds what keeping the node would have saved this call. A file must spare much more than reading
 * it costs, and is never a mere copy of a source. */
static void charge_rent(effort *own, const bale_array *node, double share, bool fits) {
    const double rereading = fits
                                 ? bale_rereading_cost(true)
                                 : BALE_TOLERATED_WASTE * bale_rereading_cost(false) + own->dearest;
    own->rent += fmax(own->again - bale_array_bytes(node) * share * rereading, 0);
}

/* Of computing what the call does not need, and of storing all. */
static double price_of(const bale_array *node, const effort *own, double share, bool fits) {
    return fmin(own->whole - own->needed, own->needed * (1 / share - 1)) +
           bale_array_bytes(node) * bale_storing_cost(fits) + (fits ? SHORT_PASS : NEW_FILE);
}

/* A node that no later call can reach but through its users passes its rent on to those. */
static bale_keeping choose(chooser *self, bale_array *node, effort *own, const bale_box *box,
                           bool due) {
    const bool held = node->history.holders, fits = bale_array_bytes(node) <= (double)self->room;
    const bool small = fits && is_small(self->job, node, own->read);
    const bool lasts = held || node->references > own->uses || (small && node->history.computed);
    const double share = own->density * (double)bale_volume(node->shape.ndim, box->count) /
                         (double)bale_array_size(node);
    own->rent += node->history.rent;
    if (lasts)
        charge_rent(own, node, share, fits);
    /* Other formulas would go on holding all beneath it, and have to compute that again. */
    const bool goes_too =
        self->collapses && held && fits && own->needed >= price_of(node, own, share, fits);
    const bool pays = due || goes_too ||
                      (small && held && share == 1 && own->read >= BALE_TRIFLING) ||
                      (lasts && own->rent >= price_of(node, own, share, fits));
    if (self->records) {
        node->history.rent = lasts && !pays ? (float)own->rent : 0;
        node->history.computed = true;
    }
    own->rent = lasts ? 0 : own->rent;
    if (!pays || fits)
        return pays ? BALE_KEEP_IN_MEMORY : BALE_KEEP_NOT;
    return (held || self->files-- > 0) && !bale_descriptors_are_scarce() ? BALE_KEEP_IN_FILE
                                                                         : BALE_KEEP_NOT;
}

static void choose_all(chooser *self) {
    bale_schedule *schedule = self->schedule;
    effort total = {0};
    for (int64_t at = 0; at < schedule->count - 1; at++) {
        bale_step *step = &schedule->steps[at];
        effort *own = &self->efforts[at];
        bale_array *node = step->node;
        bale_box box;
        if (!bale_step_needs(&box, schedule, at))
            continue;
        *own = weigh(&total, self->efforts, schedule, step, &box);
        if (step->operand_count && bale_is_keepable(node) && step->keeping != BALE_KEEP_AS_DIGEST)
            step->keeping = choose(self, node, own, &box, step->keeping);
        if (!step->keeping)
            continue;
        schedule->last_kept = at;
        self->job->owed++;
        self->room -= step->keeping == BALE_KEEP_IN_MEMORY ? (int64_t)bale_array_bytes(node) : 0;
        /* The next step of a loop goes on paying for the one that is still held, or it would have
         * all earlier ones beneath it for good. */
        if (self->collapses || !node->history.holders || is_small(self->job, node, own->read))
            *own = (effort){.read = own->read};
    }
}

/* A result that no variable holds gives way to one of about its size that is made of it. So going
 * through the steps of a loop afterwards keeps one of them at a time. */
static void evict_superseded(const chooser *self) {
    const bale_schedule *schedule = self->schedule;
    for (int64_t at = schedule->last_kept; at >= 0; at--) {
        const bale_step *step = &schedule->steps[at];
        const double bytes = bale_array_bytes(step->node),
                     above = step->keeping ? bytes : self->efforts[at].kept_above;
        if (step->result && !step->node->history.holders && bytes <= 2 * above &&
            above <= 2 * bytes)
            bale_evict_result(step->node);
        for (int i = 0; i < step->operand_count; i++) {
            effort *input = effort_of(self->efforts, schedule, step->node->inputs[i]);
            input->kept_above = fmax(input->kept_above, above);
        }
    }
}

bale_status bale_choose_kept(bale_job *job, bale_schedule *schedule, bale_keeping roots) {
    bool any = roots;
    for (int i = 0; roots && i < schedule->top.input_count; i++) {
        bale_step *step = bale_step_of(schedule, schedule->top.inputs[i]);
        step->keeping = step->operand_count && bale_array_size(step->node) ? roots : BALE_KEEP_NOT;
    }
    for (bale_step *step = schedule->steps; step < schedule->steps + schedule->count - 1; step++) {
        if (step->result)
            bale_relieve_holders(step->node, step->result);
        const bale_history *history = &step->node->history;
        any |= step->operand_count && (history->computed || history->holders) &&
               bale_is_keepable(step->node);
    }
    /* Most formulas are new, and held only through their results. */
    for (int64_t at = 0; !any && !job->planner->explanation && at < schedule->count - 1; at++)
        if (schedule->steps[at].operand_count && bale_is_keepable(schedule->steps[at].node))
            schedule->steps[at].node->history.computed = true;
    if (!any)
        return BALE_OK;
    effort *efforts;
    BALE_TRY(bale_schedule_narrow(schedule, job->error));
    BALE_TRY(BALE_NEW(efforts, job->context, schedule->count, job->error));
    chooser self = {job,
                    schedule,
                    roots != BALE_KEEP_NOT,
                    efforts,
                    !job->planner->explanation,
                    bale_budget_room_to_keep(job->context),
                    2};
    find_densities(efforts, schedule);
    choose_all(&self);
    if (self.records)
        evict_superseded(&self);
    bale_free(efforts);
    return BALE_OK;
}

bool bale_may_keep_reduction(const bale_job *job, bale_array *reduction) {
    const double read = bale_array_bytes(reduction->inputs[0]);
    if (reduction->history.result)
        return true;
    if (!bale_is_keepable(reduction))
        return false;
    if (reduction->history.computed || (read >= BALE_TRIFLING && is_small(job, reduction, read)))
        return true;
    if (!job->planner->explanation)
        reduction->history.computed = true;
    return false;
}

/* An operation that stores its result is taken to have worked as hard as a sort does. */
static void note_cost(bale_array *node, const bale_array *result) {
    const bale_intermediate *stored = bale_as_intermediate(result);
    double cost = node->kind->operation->costly ? FOREIGN_COST : BALE_NS_MOVE;
    if (stored)
        cost += BALE_NS_ALGORITHM + bale_storing_cost(!stored->spills) +
                bale_rereading_cost(!stored->spills);
    node->history.cost = (float)(cost * node->dtype->size);
}

bale_status bale_plan_keeping(bale_job *job, bale_step *step) {
    bale_array *node = step->node;
    if (node->kind->operation && !job->planner->explanation)
        note_cost(node, step->result);
    if (!step->keeping)
        return BALE_OK;
    const bale_intermediate *stored = bale_as_intermediate(step->result);
    const bool to_file = step->keeping == BALE_KEEP_IN_FILE;
    if (!stored || stored->job != job || (to_file && !stored->spills) ||
        (step->keeping == BALE_KEEP_AS_DIGEST && (stored->spills || stored->held))) {
        const bale_box whole = bale_whole_box(&node->shape);
        bale_array *copy;
        BALE_TRY(bale_plan_copy_to_keep(&copy, job, step, step->result, &whole));
        bale_release(step->result);
        step->result = copy;
        stored = bale_as_intermediate(copy);
    }
    return bale_plan_add_keep(job, node, stored->spills && !to_file ? NULL : step->result);
}

bale_status bale_plan_copy_to_keep(bale_array **copy, bale_job *job, const bale_step *step,
                                   bale_array *source, const bale_box *whole) {
    const bool spills = job->planner->spills;
    job->planner->spills |= step->keeping == BALE_KEEP_IN_FILE;
    job->planner->beside_budget = step->keeping == BALE_KEEP_AS_DIGEST;
    const bale_status status =
        bale_relayout(copy, job, source, whole, NULL,
                      (bale_reason){"it is kept for later calls", .stands_in = true});
    job->planner->spills = spills;
    job->planner->beside_budget = false;
    return status;
}

void bale_give_up_keeping(const bale_schedule *schedule) {
    for (const bale_step *step = schedule->steps; step < schedule->steps + schedule->count; step++)
        if (step->keeping)
            step->node->history.rent = -1;
}
