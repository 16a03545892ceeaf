#include "exec/schedule.h"

#include "base/memory.h"

enum { NO_PASS = -1, SEVERAL_PASSES = -2 };

/* Up to this many operations are computed again in each pass that uses them: that is cheaper than
 * a trip through memory. */
enum { MAX_REPEATED_WEIGHT = 32 };
enum { MAX_OPERANDS = 300, BYTES_PER_OPERATION = 4096 };

static bale_step *step_of(const bale_schedule *schedule, const bale_array *node) {
    int64_t at = bale_table_get(&schedule->index, (uintptr_t)node, 0);
    return at < 0 ? NULL : &schedule->steps[at];
}

static int operand_count(const bale_array *node) {
    return bale_is_stored(node) ? 0 : node->input_count;
}

/* Lists the nodes with inputs first. The stack is on the heap, since chains can be very long. */
static bale_status list_steps(bale_schedule *schedule, bale_array *root, bale_error *error) {
    bale_context *context = root->context;
    bale_array **stack;
    BALE_TRY(BALE_NEW(stack, context, root->depth + 1, error));
    int64_t height = 1;
    stack[0] = root;
    bale_status status = BALE_OK;
    while (status == BALE_OK && height > 0) {
        bale_array *node = stack[height - 1], *deepest = NULL;
        for (int i = 0; i < operand_count(node); i++) {
            bale_array *input = node->inputs[i];
            if ((!deepest || input->depth > deepest->depth) && !step_of(schedule, input))
                deepest = input;
        }
        if (deepest) {
            stack[height++] = deepest;
            continue;
        }
        height--;
        status = BALE_RESERVE(schedule->steps, context, bale_max(schedule->count + 1, 8), error);
        if (status == BALE_OK) {
            schedule->steps[schedule->count] = (bale_step){.node = node, .first_done = -1};
            status = bale_table_put(&schedule->index, context, (uintptr_t)node, 0,
                                    schedule->count++, error);
        }
    }
    bale_free(stack);
    return status;
}

static bool must_stage(const bale_array *input, const bale_array *user) {
    if (input->kind == &bale_reduction_kind)
        return true;
    if (input->kind != &bale_elementwise_kind)
        return false;
    if (input->uniform)
        return !user->uniform;
    /* What is broadcast would be computed again for every copy. */
    return bale_array_size(input) * 4 <= bale_array_size(user);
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
        for (int i = 0; i < operand_count(user->node); i++) {
            bale_step *input = step_of(schedule, user->node->inputs[i]);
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
static int64_t weigh(bale_step *step, const bale_schedule *schedule, int64_t *serial) {
    clear_weights(step);
    if (step->node->kind == &bale_view_kind) /* each view reads its base anew */
        become_operand(step, serial);
    for (int i = 0; i < operand_count(step->node); i++) {
        const bale_step *input = step_of(schedule, step->node->inputs[i]);
        step->weight += input->weight;
        step->length = bale_max(step->length, input->length);
        for (int word = 0; word < BALE_COUNT(step->operands); word++)
            step->operands[word] |= input->operands[word];
    }
    /* A sum over inputs counts shared ones twice, but never more than there are. */
    step->weight = bale_min(step->weight + 1, step - schedule->steps);
    step->length++;
    int64_t operands = 0;
    for (int word = 0; word < BALE_COUNT(step->operands); word++)
        operands += __builtin_popcountll(step->operands[word]);
    return operands;
}

/* Stages what is shared and costly, and what would make one pass too large for the budget. */
static void limit_passes(bale_schedule *schedule, int64_t budget) {
    const int64_t max_operands = bale_clamp(budget / BALE_MIB, 8, MAX_OPERANDS);
    const int64_t max_length = bale_max(budget / BYTES_PER_OPERATION, 64);
    int64_t serial = 0;
    for (bale_step *step = schedule->steps; step < schedule->steps + schedule->count; step++) {
        bale_array *node = step->node;
        if (operand_count(node) &&
            (weigh(step, schedule, &serial) > max_operands || step->length > max_length)) {
            for (int i = 0; i < node->input_count; i++) {
                bale_step *input = step_of(schedule, node->inputs[i]);
                if (input->weight > 1) {
                    input->staged = true;
                    become_operand(input, &serial);
                }
            }
            weigh(step, schedule, &serial);
        }
        step->staged |= step->pass == SEVERAL_PASSES && step->weight > MAX_REPEATED_WEIGHT;
        if (step->staged || bale_is_stored(node))
            become_operand(step, &serial);
    }
}

bale_status bale_schedule_make(bale_schedule *schedule, bale_array *root, int64_t budget,
                               bale_error *error) {
    *schedule = (bale_schedule){.passes = 1};
    BALE_TRY(list_steps(schedule, root, error));
    for (const bale_step *user = schedule->steps; user < schedule->steps + schedule->count; user++)
        for (int i = 0; i < operand_count(user->node); i++)
            if (must_stage(user->node->inputs[i], user->node))
                step_of(schedule, user->node->inputs[i])->staged = true;
    if (schedule->count > 8) {
        assign_passes(schedule, false);
        limit_passes(schedule, budget);
    }
    assign_passes(schedule, true);
    for (int64_t at = 0; at < schedule->count; at++) {
        bale_step *step = &schedule->steps[at];
        if (step->staged) {
            step->next_done = schedule->steps[step->pass].first_done;
            schedule->steps[step->pass].first_done = at;
            schedule->passes++;
        }
    }
    return BALE_OK;
}

bale_array *bale_schedule_resolve(const bale_schedule *schedule, bale_array *node) {
    const bale_step *step = bale_is_stored(node) ? NULL : step_of(schedule, node);
    return step && step->result ? step->result : node;
}

void bale_schedule_finish_step(bale_schedule *schedule, int64_t step) {
    for (int64_t at = schedule->steps[step].first_done; at >= 0;
         at = schedule->steps[at].next_done) {
        bale_release(schedule->steps[at].result);
        schedule->steps[at].result = NULL;
    }
}

void bale_schedule_free(bale_schedule *schedule) {
    for (int64_t at = 0; at < schedule->count; at++)
        bale_release(schedule->steps[at].result);
    bale_free(schedule->steps);
    bale_table_free(&schedule->index);
}
