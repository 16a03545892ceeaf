#include "plan/collapse.h"

#include "array/compressed.h"
#include "array/digests.h"
#include "array/kept.h"
#include "array/overlay.h"
#include "array/variable.h"
#include "base/context.h"
#include "base/memory.h"
#include "base/table.h"
#include "graph/graph.h"
#include "plan/execute.h"
#include "plan/keep.h"

#include <math.h>

/* A formula of trifling arrays is cheap to compute, and planning it is fastest while its nodes are
 * in the CPU's cache. */
#define TRIFLING_ALLOWANCE (128 * BALE_KIB)

/* What a descriptor counts as: an old version may have a file open that compaction has replaced. */
#define DESCRIPTOR_BYTES BALE_MIB

typedef struct visit {
    bale_array *node;
    bale_array *result; /* the node's; held */
    int64_t user, root; /* through which it was first reached: a visit or -1, and a root's number */
    int64_t met;        /* of its references */
    int inputs;         /* that it visits */
    int next;           /* the input to go to; its result comes after those */
    double work;        /* the most bytes that a reduction or an algorithm in it goes through */
    double freed;       /* the plain bytes of the largest source in it that only the roots hold */
    int64_t next_done;  /* a list with inputs first, which ends in -1 */
} visit;

/* All that some roots hold, found by a depth-first search. */
typedef struct census {
    visit *visits;
    int64_t count;
    int64_t first_done, last_done, done;
    bale_table index;
} census;

/* A join of many files or arrays that has another user is one source, and no part of a loop. */
static int inputs_to_visit(const bale_array *node, bool is_root) {
    const bool shared_join = node->input_count > 2 * BALE_LEAST_DEPTH &&
                             node->depth < BALE_LEAST_DEPTH && node->references > (is_root ? 2 : 1);
    return bale_is_stored(node) || shared_join ? 0 : node->input_count;
}

/* Moves `*at` on to the node, unless that has been visited. */
static bale_status meet(census *self, int64_t *at, bale_array *node, int64_t root, int references) {
    const int64_t known = self->visits ? bale_table_get(&self->index, (uintptr_t)node, 0) : -1;
    if (known >= 0) {
        self->visits[known].met += references;
        return BALE_OK;
    }
    BALE_TRY(BALE_RESERVE(self->visits, node->context, self->count + 1, NULL));
    BALE_TRY(bale_table_put(&self->index, node->context, (uintptr_t)node, 0, self->count, NULL));
    self->visits[self->count] =
        (visit){node, bale_result_of(node), *at, root, references, inputs_to_visit(node, *at < 0)};
    *at = self->count++;
    return BALE_OK;
}

static bale_status add_root(census *self, bale_array *node, int64_t root) {
    int64_t at = -1;
    BALE_TRY(meet(self, &at, node, root, 0));
    while (at >= 0) {
        visit *own = &self->visits[at];
        if (own->next < own->inputs) {
            BALE_TRY(meet(self, &at, own->node->inputs[own->next++], root, 1));
        } else if (own->result && own->next <= own->node->input_count) {
            own->next = own->node->input_count + 1;
            BALE_TRY(meet(self, &at, own->result, root, 2));
        } else {
            own->next_done = -1;
            *(self->done++ ? &self->visits[self->last_done].next_done : &self->first_done) = at;
            self->last_done = at;
            at = own->user;
        }
    }
    return BALE_OK;
}

static void census_free(census *self) {
    for (int64_t at = 0; at < self->count; at++)
        bale_release(self->visits[at].result);
    bale_free(self->visits);
    bale_table_free(&self->index);
}

/* What a stored array takes in memory, or in files that would go with it. */
static double room_of(bale_array *array) {
    const bale_overlay *overlay = bale_as_overlay(array);
    if (overlay)
        return (double)overlay->items * array->dtype->size +
               room_of(overlay->base) / (double)overlay->base->references;
    if (array->stale)
        return fmax(bale_array_bytes(array), DESCRIPTOR_BYTES);
    if (array->kind != &bale_compressed_kind)
        return bale_as_kept(array) ? bale_array_bytes(array) : 0;
    bale_info info;
    bale_describe(&info, array);
    return (double)info.stored_bytes;
}

/* A source counts unless something else holds it too. */
static double memory_of(const visit *at) {
    const bool owned = bale_is_stored(at->node) && at->met >= at->node->references;
    return BALE_NODE_BYTES + (owned ? room_of(at->node) : 0);
}

static int64_t budget_of(bale_context *context) {
    bale_settings settings;
    bale_context_settings(&settings, context);
    return settings.memory;
}

/* Whether one of the first few nodes beneath `top` has a result of about its size. The formula of
 * that is dead weight, and goes only with `top`. */
static bool has_dead_weight(const bale_array *top, const bale_array *node, int *visits) {
    if (node->depth < 2L * BALE_LEAST_DEPTH || --*visits < 0)
        return false;
    if (node->history.result)
        return 2 * bale_array_bytes(node) >= bale_array_bytes(top);
    for (int i = 0; *visits > 0 && i < node->input_count; i++)
        if (has_dead_weight(top, node->inputs[i], visits))
            return true;
    return false;
}

/* Nodes count even if others hold them: most operands in a loop are temporaries, made of a state
 * that a variable still has. A few sources are what any formula needs. */
static bool is_overgrown(bale_array *node) {
    enum { FEW = 3 };
    if (node->depth < BALE_LEAST_DEPTH || !bale_is_keepable(node) || node->history.result)
        return false;
    if (bale_array_bytes(node) >= BALE_TRIFLING && has_dead_weight(node, node, &(int){32}))
        return true;
    if (node->depth < 2 * node->history.weighed)
        return false;
    census all = {0};
    (void)add_root(&all, node, 0);
    double bytes = 0, largest = bale_array_bytes(node);
    for (const visit *at = all.visits; at && at < all.visits + all.count; at++) {
        const double own = memory_of(at);
        bytes += own;
        largest = fmax(largest, own);
    }
    const int64_t allowance = node->widest < BALE_TRIFLING
                                  ? TRIFLING_ALLOWANCE
                                  : bale_formula_allowance(budget_of(node->context));
    census_free(&all);
    node->history.weighed = node->depth;
    return bytes > FEW * largest + (double)allowance;
}

bale_status bale_collapse_formula(bale_array *node, bale_error *error) {
    return is_overgrown(node) ? bale_exec_keep(&node, 1, false, error) : BALE_OK;
}

static visit *visit_of(const census *self, const bale_array *node) {
    return &self->visits[bale_table_get(&self->index, (uintptr_t)node, 0)];
}

/* Fills in `work` and `freed` from those of the inputs. */
static void sum_up(visit *own, const census *all) {
    const bale_array *node = own->node;
    const bool reads_all = !node->kind->view && node->kind != &bale_elementwise_kind &&
                           bale_joined_axis(node) < 0 && bale_taken_axis(node) < 0 &&
                           !node->kind->repeats;
    if (own->result)
        own->freed = visit_of(all, own->result)->freed;
    for (int i = 0; i < own->inputs; i++) {
        const visit *input = visit_of(all, node->inputs[i]);
        own->freed = fmax(own->freed, input->freed);
        if (!own->result)
            own->work =
                fmax(fmax(own->work, input->work), reads_all ? bale_array_bytes(input->node) : 0);
    }
}

/* Keeping must spare memory. And a long pass that nobody has asked for is out of proportion, unless
 * it frees an array of about that size. */
static bool is_worth_keeping(const visit *root, double burden, double allowance) {
    const bale_array *node = root->node;
    return !root->result && node->history.rent >= 0 &&
           bale_array_bytes(node) <= fmax(fmax(burden, root->freed) / 2, 2 * BALE_NODE_BYTES) &&
           root->work <= fmax(allowance, root->freed) * BALE_DIGEST_RATIO;
}

/* A digest's burden is the memory that it holds, and no older one does. None is kept while all but
 * the largest burden are within the allowance: many digests of one source do not grow, and are best
 * computed together. Gives the number of versions to keep. */
static int choose_digests(bale_array **chosen, double *burdens, census *all,
                          const bale_digest *digests, int64_t count) {
    const double allowance = (double)bale_formula_allowance(budget_of(digests->version->context));
    for (int64_t i = 0; i < count; i++)
        if (add_root(all, digests[i].version, i) != BALE_OK)
            return 0;
    for (int64_t at = all->first_done; all->visits && at >= 0; at = all->visits[at].next_done) {
        visit *own = &all->visits[at];
        const double memory = memory_of(own);
        burdens[own->root] += memory;
        own->freed = memory > BALE_NODE_BYTES ? bale_array_bytes(own->node) : 0;
        sum_up(own, all);
    }
    double total = 0, largest = 0;
    int taken = 0;
    for (int64_t i = 0; i < count && taken < INT32_MAX; i++) {
        if (!is_worth_keeping(visit_of(all, digests[i].version), burdens[i], allowance))
            continue;
        chosen[taken++] = digests[i].version;
        total += fmax(burdens[i] - 4 * BALE_NODE_BYTES, 0); /* which it takes when it is kept */
        largest = fmax(largest, burdens[i]);
    }
    return total - largest > allowance ? taken : 0;
}

/* One job shares the steps of the loop among all. If that fails, each is tried by itself, so that
 * only those with an error stay as they are. */
static bale_status keep_digests(bale_array **chosen, int count, bale_error *error) {
    BALE_TRY(bale_exec_keep(chosen, count, true, error));
    for (int i = 0; count > 1 && i < count; i++)
        if (!chosen[i]->history.result)
            BALE_TRY(bale_exec_keep(&chosen[i], 1, true, error));
    return BALE_OK;
}

bale_status bale_collapse_digests(bale_context *context, bale_error *error) {
    bale_digest *digests;
    const int64_t count = bale_within_pass ? 0 : bale_digests_take(&digests, context);
    if (!count)
        return BALE_OK;
    bale_array **chosen = NULL;
    double *burdens = NULL;
    census all = {0};
    int taken = 0;
    if (BALE_NEW(chosen, context, count, NULL) == BALE_OK &&
        BALE_NEW(burdens, context, count, NULL) == BALE_OK)
        taken = choose_digests(chosen, burdens, &all, digests, count);
    const int64_t visits = all.count * (count - taken) / count;
    census_free(&all);
    const bale_status status = taken ? keep_digests(chosen, taken, error) : BALE_OK;
    for (const bale_digest *each = digests; each < digests + count; each++) {
        bale_array *result = bale_result_of(each->version);
        if (result)
            bale_variable_substitute(each->variable, each->version, result);
        bale_release(result);
    }
    bale_free(chosen);
    bale_free(burdens);
    bale_digests_return(digests, count, visits);
    return status;
}
