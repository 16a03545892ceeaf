/* Operator fusion: decides which nodes get passes of their own. All others are fused into their
 * users.
 *
 * The nodes are listed with inputs first, and each becomes a step. A step is staged if it cannot be
 * fused, as a reduction or an operation, or if the cost model says that fusing would repeat too
 * much. For `z = a - a.mean(0); z / (z.std(0) + 1)`:
 *
 *     step  node        staged                    last used by the pass of
 *     0     a                                     the root
 *     1     mean(a)     a reduction               the root
 *     2     z           no: it is cheap to repeat
 *     3     std(z)      a reduction               step 4
 *     4     std + 1     it is broadcast           the root
 *     5     z / ...
 *
 * Then the box that the root needs is pushed down to each step (projection pushdown), so that
 * `result[:, :10]` takes the means of ten columns only. */
#include "plan/schedule.h"

#include "array/kept.h"
#include "base/memory.h"
#include "plan/cost.h"

#include <math.h>

enum { NO_PASS = -1, SEVERAL_PASSES = -2 };

enum { MAX_OPERANDS = 300, BYTES_PER_OPERATION = 4096 };

/* Reading an element through a pipelined operator costs as much as so many operations. */
enum { MOVE_WEIGHT = 8 };

static const bale_kind top_kind = {.name = "lazy"};

bale_step *bale_step_of(const bale_schedule *schedule, const bale_array *node) {
    int64_t at = bale_table_get(&schedule->index, (uintptr_t)node, 0);
    return at < 0 ? NULL : &schedule->steps[at];
}

typedef struct frame {
    bale_array *node;
    int operand_count, listed;
    bale_array *kept; /* held */
} frame;

static int inputs_to_list(const bale_array *node) {
    return node->kind->operation && node->kind->operation->schedules_inputs ? 1 : node->input_count;
}

static frame frame_of(const bale_schedule *schedule, bale_array *node) {
    const bool given = bale_is_stored(bale_schedule_resolve(schedule->outer, node));
    bale_array *kept = given ? NULL : bale_result_of(node);
    return (frame){node, given || kept ? 0 : inputs_to_list(node), 0, kept};
}

/* An input that is not listed yet: the deepest of the next few, which keeps few results alive. */
static bale_array *next_input(const bale_schedule *schedule, frame *top) {
    bale_array *deepest = NULL;
    for (int i = top->listed; i < bale_min(top->operand_count, top->listed + BALE_MAX_ARITY); i++) {
        bale_array *input = top->node->inputs[i];
        if (bale_step_of(schedule, input))
            top->listed += i == top->listed;
        else if (!deepest || input->depth > deepest->depth)
            deepest = input;
    }
    return deepest;
}

/* The latest steps whose kind can repeat. */
typedef struct recent {
    int64_t count, steps[32];
} recent;

static bool is_alike(const bale_schedule *schedule, const bale_step *step, frame other) {
    const bale_array *a = step->node, *b = other.node;
    bool alike = a->kind == b->kind && a->dtype == b->dtype &&
                 bale_shape_equal(&a->shape, &b->shape) && step->operand_count == a->input_count &&
                 other.operand_count == a->input_count;
    for (int i = 0; alike && i < a->input_count; i++)
        alike = bale_step_of(schedule, a->inputs[i]) == bale_step_of(schedule, b->inputs[i]);
    return alike;
}

/* Each operation takes its own snapshot of an operand, and that can be a new node every time. They
 * all get one step, so that a formula reads the operand once. */
static bale_status add_step(bale_schedule *schedule, recent *seen, frame top, bale_error *error) {
    bale_context *context = schedule->top.context;
    const bale_kind *kind = top.node->kind;
    for (int64_t i = 0; kind->repeats && i < bale_min(seen->count, BALE_COUNT(seen->steps)); i++) {
        bale_step *step = &schedule->steps[seen->steps[i]];
        if (!is_alike(schedule, step, top))
            continue;
        if (!kind->repeats(top.node, step->node) && kind->repeats(step->node, top.node))
            step->node = top.node;
        if (kind->repeats(top.node, step->node))
            return bale_table_put(&schedule->index, context, (uintptr_t)top.node, 0, seen->steps[i],
                                  error);
    }
    if (kind->repeats)
        seen->steps[seen->count++ % BALE_COUNT(seen->steps)] = schedule->count;
    BALE_TRY(BALE_RESERVE(schedule->steps, context, bale_max(schedule->count + 1, 4), error));
    schedule->steps[schedule->count] =
        (bale_step){top.node, top.kept ? bale_retain(top.kept) : NULL,
                    .operand_count = top.operand_count, .first_done = -1, .last_staged = -1};
    return bale_table_put(&schedule->index, context, (uintptr_t)top.node, 0, schedule->count++,
                          error);
}

/* Lists the nodes with inputs first. The stack is on the heap, since chains can be very long. */
static bale_status list_steps(bale_schedule *schedule, bale_error *error) {
    bale_context *context = schedule->top.context;
    frame *stack;
    BALE_TRY(BALE_NEW(stack, context, schedule->top.depth + 1, error));
    recent seen = {0};
    int64_t height = 1;
    stack[0] = frame_of(schedule, &schedule->top);
    bale_status status = BALE_OK;
    while (status == BALE_OK && height > 0) {
        bale_array *input = next_input(schedule, &stack[height - 1]);
        if (input) {
            stack[height++] = frame_of(schedule, input);
        } else {
            status = add_step(schedule, &seen, stack[--height], error);
            bale_release(stack[height].kept);
        }
    }
    bale_free(stack);
    return status;
}

/* Whether so many operations are better done once and stored, than `times` times in other passes.
 * It goes byte by byte and assumes a file, so that neither sizes nor the budget change what is
 * fused, and with that the order of reductions. What is broadcast is read back from the cache. */
static bool is_worth_a_pass(int64_t operations, double times, bool broadcast) {
    bale_access access = bale_access_of(
        INT64_C(1) << 40, 1, BALE_NS_READ + BALE_NS_OPERATION * (double)operations, times);
    access.wanted = broadcast ? 0 : access.wanted;
    return bale_copy_pays(&access, false);
}

static bool must_stage(const bale_array *input, const bale_array *user) {
    if (input->kind == &bale_reduction_kind || input->kind->operation)
        return true;
    if (input->kind != &bale_elementwise_kind)
        return false;
    if (input->uniform)
        return !user->uniform;
    const int64_t size = bale_array_size(input), copies = size ? bale_array_size(user) / size : 0;
    if (bale_array_size(user) <= BALE_RUN) /* a pass would take longer to start */
        return false;
    return !user->kind->operation && copies > 1 && is_worth_a_pass(1, (double)copies, true);
}

static bool is_costly(const bale_array *node) {
    return node->kind == &bale_elementwise_kind
               ? ((const bale_elementwise *)node)->udf != NULL
               : node->kind->operation && node->kind->operation->costly;
}

/* Sets each step's `pass`: with `last` to the last pass that uses it, or else to its only one. */
static void assign_passes(bale_schedule *schedule, bool last) {
    for (int64_t at = 0; at < schedule->count; at++)
        schedule->steps[at].pass = NO_PASS;
    for (int64_t at = schedule->count - 1; at >= 0; at--) {
        const bale_step *user = &schedule->steps[at];
        /* Two views of one node are as much work as two passes over it. */
        const bool own = user->staged || at == schedule->count - 1 ||
                         (!last && user->node->kind == &bale_view_kind);
        const int64_t pass = own ? at : user->pass;
        for (int i = 0; i < user->operand_count; i++) {
            bale_step *input = bale_step_of(schedule, user->node->inputs[i]);
            if (!last && user->node->kind->view)
                input->views += (float)fmin((double)bale_array_size(user->node) /
                                                fmax((double)bale_array_size(input->node), 1),
                                            1);
            if (last)
                input->pass = bale_max(input->pass, pass);
            else
                input->pass = input->pass == NO_PASS || input->pass == pass ? pass : SEVERAL_PASSES;
        }
    }
}

static void clear_weights(bale_step *step) {
    memset(step->operands, 0, sizeof step->operands);
    step->weight = step->length = 0;
}

static void become_operand(bale_step *step, int64_t *serial) {
    clear_weights(step);
    if (!step->node->uniform) {
        step->operands[*serial / 64 % BALE_COUNT(step->operands)] = UINT64_C(1) << *serial % 64;
        ++*serial;
    }
}

/* Adds up what the step's inputs bring in. Returns the number of operands. */
static int64_t weigh(bale_step *step, const bale_schedule *schedule, int64_t most,
                     int64_t *serial) {
    clear_weights(step);
    if (step->node->kind == &bale_view_kind) /* each view reads its base anew */
        become_operand(step, serial);
    for (int i = 0; i < step->operand_count; i++) {
        const bale_step *input = bale_step_of(schedule, step->node->inputs[i]);
        step->weight += input->weight;
        step->length = bale_max(step->length, input->length);
        for (int word = 0; word < BALE_COUNT(step->operands); word++)
            step->operands[word] |= input->operands[word];
    }
    /* A sum over inputs counts shared ones twice, but never more than the `most` that there are. */
    step->weight = bale_min(step->weight + 1, most);
    step->length++;
    int64_t operands = 0;
    for (int word = 0; word < BALE_COUNT(step->operands); word++)
        operands += __builtin_popcountll(step->operands[word]);
    return operands;
}

/* Such an operation is pipelined, so each of its readers computes its inputs again. */
static bool moves_elements(const bale_array *node) {
    const bale_operation *operation = node->kind->operation;
    return operation && (operation->joined_axis || operation->taken_axis || node->kind->repeats);
}

static int64_t heaviest_input(const bale_schedule *schedule, const bale_step *step) {
    int64_t weight = 0;
    for (int i = 0; i < step->operand_count; i++)
        weight = bale_max(weight, bale_step_of(schedule, step->node->inputs[i])->weight);
    return weight;
}

/* Stages what is shared and costly, and what would make one pass too large for the budget. */
static void limit_passes(bale_schedule *schedule, int64_t budget) {
    const int64_t max_operands = bale_clamp(budget / BALE_MIB, 8, MAX_OPERANDS);
    const int64_t max_length = bale_max(budget / BYTES_PER_OPERATION, 64);
    int64_t serial = 0, total = 0;
    for (bale_step *step = schedule->steps; step < schedule->steps + schedule->count; step++) {
        bale_array *node = step->node;
        /* An operation has a program for each input, and so has the top. */
        if (step->operand_count && !node->kind->operation && node->kind != &top_kind &&
            (weigh(step, schedule, total, &serial) > max_operands || step->length > max_length)) {
            for (int i = 0; i < node->input_count; i++) {
                bale_step *input = bale_step_of(schedule, node->inputs[i]);
                if (input->weight > 1) {
                    input->staged = true;
                    input->reason = "the whole formula is too large for one pass";
                    become_operand(input, &serial);
                }
            }
            weigh(step, schedule, total, &serial);
        }
        step->shared =
            step->operand_count && step->pass == SEVERAL_PASSES &&
            (is_worth_a_pass(step->weight, fmax(step->views, 2), false) || is_costly(node));
        step->staged |= step->shared;
        if (step->shared)
            step->reason = "it is costly, and several passes use it";
        if (step->staged || !step->operand_count)
            become_operand(step, &serial);
        if (step->operand_count && !step->keeping && moves_elements(node))
            step->weight = heaviest_input(schedule, step) + MOVE_WEIGHT;
        total += moves_elements(node) ? MOVE_WEIGHT : 1;
    }
}

/* Goes from the roots down, so that a slice computes only what it needs. */
static bale_status find_needs(bale_schedule *schedule, bale_error *error) {
    if (!schedule->needs)
        BALE_TRY(BALE_NEW(schedule->needs, schedule->top.context, schedule->count, error));
    for (int64_t at = schedule->count - 1; at >= 0; at--) {
        const bale_step *user = &schedule->steps[at];
        bale_box box, part;
        if (user->keeping && user->node->shape.ndim)
            schedule->needs[at] = bale_whole_box(&user->node->shape);
        const bool needed = bale_step_needs(&box, schedule, at);
        for (int i = 0; needed && i < user->operand_count; i++) {
            const bale_step *input = bale_step_of(schedule, user->node->inputs[i]);
            bale_box *all = &schedule->needs[input - schedule->steps];
            if (!bale_input_needs(&part, user->node, i, &box))
                continue;
            if (input->node->shape.ndim)
                bale_box_include(all, input->node->shape.ndim, &part);
            else
                all->count[0] = 1;
        }
    }
    return BALE_OK;
}

bool bale_step_needs(bale_box *box, const bale_schedule *schedule, int64_t step) {
    const bale_array *node = schedule->steps[step].node;
    const bool all = !schedule->needs || node == &schedule->top;
    *box = all ? bale_whole_box(&node->shape) : schedule->needs[step];
    return all ? bale_array_size(node) > 0 : box->count[0] > 0;
}

static bool takes_part(const bale_array *node) {
    return bale_array_size(node) == 0 ||
           (node->kind->view && bale_array_size(node) != bale_array_size(node->inputs[0]));
}

bale_status bale_schedule_narrow(bale_schedule *schedule, bale_error *error) {
    for (int64_t at = 0; at < schedule->count; at++)
        if (takes_part(schedule->steps[at].node))
            return find_needs(schedule, error);
    return BALE_OK;
}

/* Fills in what a step has from those beneath it. Returns whether it may need only part of one. */
static bool survey(bale_schedule *schedule, int64_t at) {
    bale_step *step = &schedule->steps[at];
    const bale_array *node = step->node;
    for (int i = 0; i < step->operand_count; i++) {
        const bale_step *input = bale_step_of(schedule, node->inputs[i]);
        step->reads |= input->reads;
        step->last_staged = bale_max(step->last_staged, input->last_staged);
    }
    if (step->staged || !step->operand_count)
        step->reads = node->uniform ? 0 : UINT64_C(1) << at % 64;
    if (step->staged) {
        step->last_staged = at;
        step->next_done = schedule->steps[step->pass].first_done;
        schedule->steps[step->pass].first_done = at;
    }
    return step->last_staged >= 0 && (takes_part(node) || schedule->outer);
}

bale_status bale_schedule_list(bale_schedule *schedule, const bale_schedule *outer,
                               bale_array **roots, int count, bale_error *error) {
    *schedule = (bale_schedule){.outer = outer,
                                .last_kept = -1,
                                .top = {.context = roots[0]->context,
                                        .kind = &top_kind,
                                        .inputs = roots,
                                        .input_count = count}};
    for (int i = 0; i < count; i++)
        schedule->top.depth = bale_max(schedule->top.depth, roots[i]->depth + 1);
    return list_steps(schedule, error);
}

bale_status bale_schedule_fuse(bale_schedule *schedule, int64_t budget, bale_error *error) {
    bool costly = false;
    for (bale_step *user = schedule->steps; user < schedule->steps + schedule->count; user++) {
        user->staged |= user->keeping != BALE_KEEP_NOT;
        for (int i = 0; i < user->operand_count; i++) {
            bale_step *input = bale_step_of(schedule, user->node->inputs[i]);
            if (input->operand_count && must_stage(input->node, user->node)) {
                input->staged = true;
                input->reason = "it is broadcast, and would be computed again for each copy";
            }
            costly |= is_costly(input->node);
        }
    }
    if (costly || schedule->count > 8) {
        assign_passes(schedule, false);
        limit_passes(schedule, budget);
    }
    assign_passes(schedule, true);
    bool narrows = false;
    for (int64_t at = 0; at < schedule->count; at++)
        narrows |= survey(schedule, at);
    if (narrows)
        return schedule->needs && schedule->last_kept < 0 ? BALE_OK : find_needs(schedule, error);
    bale_free(schedule->needs);
    schedule->needs = NULL;
    return BALE_OK;
}

bale_status bale_schedule_make(bale_schedule *schedule, const bale_schedule *outer,
                               bale_array **roots, int count, int64_t budget, bale_error *error) {
    BALE_TRY(bale_schedule_list(schedule, outer, roots, count, error));
    return bale_schedule_fuse(schedule, budget, error);
}

bale_array *bale_schedule_resolve(const bale_schedule *schedule, bale_array *node) {
    for (; schedule && (!bale_is_stored(node) || node->kind->repeats); schedule = schedule->outer) {
        const bale_step *step = bale_step_of(schedule, node);
        node = step ? step->node : node;
        if (step && step->result)
            return step->result;
    }
    return node;
}

void bale_schedule_finish_step(bale_schedule *schedule, int64_t step) {
    for (int64_t at = schedule->steps[step].first_done; at >= 0;
         at = schedule->steps[at].next_done) {
        bale_release(schedule->steps[at].result);
        schedule->steps[at].result = NULL;
    }
}

void bale_schedule_forget(bale_schedule *schedule) {
    for (int64_t at = 0; at < schedule->count; at++) {
        bale_release(schedule->steps[at].result);
        schedule->steps[at].result = NULL;
    }
}

void bale_schedule_free(bale_schedule *schedule) {
    bale_schedule_forget(schedule);
    bale_free(schedule->steps);
    bale_free(schedule->needs);
    bale_table_free(&schedule->index);
}
