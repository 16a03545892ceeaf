#include "mutate/fill.h"

#include "base/memory.h"
#include "base/table.h"
#include "mutate/change.h"
#include "mutate/materialize.h"

static bale_status write_alone(const bale_fill *fill, bale_error *error) {
    if (!bale_is_variable(fill->target))
        return fill->target->kind->edit
                   ? bale_write_each(fill, 1, error)
                   : bale_exec_write(fill->target, fill->values, fill->near, error);
    return fill->revisable ? bale_materialize_fill(fill->target, fill->values, error)
                           : bale_write_box(fill->target, NULL, fill->values, error);
}

static bool lacks_transaction(const bale_fill *fill) {
    return bale_is_variable(fill->target) && !bale_variable_pending(fill->target);
}

static bale_status begin_transactions(bool *begun, const bale_fill *fills, int count,
                                      bale_error *error) {
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++)
        if (lacks_transaction(&fills[i]))
            begun[i] = (status = bale_variable_begin(fills[i].target, error)) == BALE_OK;
    return status;
}

bale_status bale_fill_together(const bale_fill *fills, int count, bale_error *error) {
    if (count == 1 && !lacks_transaction(fills))
        return write_alone(fills, error);
    bool *begun;
    BALE_TRY(BALE_NEW(begun, fills->target->context, count, error));
    bale_status status = begin_transactions(begun, fills, count, error);
    if (status == BALE_OK)
        status = count == 1 ? write_alone(fills, error) : bale_write_each(fills, count, error);
    for (int i = 0; i < count; i++)
        if (begun[i])
            status = bale_variable_end(fills[i].target, status, error);
    bale_free(begun);
    return status;
}

/* A transaction that it has to begin is rolled back. */
bale_status bale_explain_fills(struct bale_explanation *explanation, const bale_fill *fills,
                               int count, bale_error *error) {
    bool *begun;
    BALE_TRY(BALE_NEW(begun, fills->target->context, count, error));
    bale_status status = begin_transactions(begun, fills, count, error);
    if (status == BALE_OK)
        status = count == 1 && fills->revisable && bale_is_variable(fills->target)
                     ? bale_materialize_explain(explanation, fills->target, fills->values, error)
                     : bale_explain_each(explanation, fills, count, NULL, error);
    for (int i = 0; i < count; i++)
        if (begun[i])
            (void)bale_variable_end(fills[i].target, BALE_ERROR_CANCELLED, NULL);
    bale_free(begun);
    return status;
}

typedef struct leaf {
    const bale_array *node;
    int root;
} leaf;

typedef struct search {
    bale_context *context;
    uint64_t *sharers;
    bale_table reached; /* by node: the first root that did */
    const bale_array **stack;
    leaf recent[BALE_FILL_WINDOW]; /* snapshots that another one may repeat */
    int64_t leaf_count;
} search;

static void unite(search *self, int a, int b) {
    const uint64_t both = self->sharers[a] | self->sharers[b];
    for (uint64_t left = both; left; left &= left - 1)
        self->sharers[__builtin_ctzll(left)] = both;
}

static void note_leaf(search *self, const bale_array *node, int root) {
    for (int64_t i = 0; i < bale_min(self->leaf_count, BALE_COUNT(self->recent)); i++) {
        const bale_array *other = self->recent[i].node;
        if (other->kind == node->kind &&
            (node->kind->repeats(node, other) || node->kind->repeats(other, node)))
            unite(self, root, self->recent[i].root);
    }
    self->recent[self->leaf_count++ % BALE_COUNT(self->recent)] = (leaf){node, root};
}

/* The stack is on the heap, since chains can be very long. */
static bale_status visit(search *self, const bale_array *top, int root, bale_error *error) {
    BALE_TRY(BALE_RESERVE(self->stack, self->context, 1, error));
    self->stack[0] = top;
    for (int64_t height = 1; height > 0;) {
        const bale_array *node = self->stack[--height];
        const int64_t first = bale_table_get(&self->reached, (uintptr_t)node, 0);
        if (first >= 0)
            unite(self, root, (int)first);
        if (first >= 0 || node->uniform)
            continue;
        BALE_TRY(bale_table_put(&self->reached, self->context, (uintptr_t)node, 0, root, error));
        if (node->kind->repeats && !node->input_count)
            note_leaf(self, node, root);
        BALE_TRY(BALE_RESERVE(self->stack, self->context, height + node->input_count, error));
        for (int64_t i = 0; i < node->input_count; i++)
            if (node->inputs[i])
                self->stack[height++] = node->inputs[i];
    }
    return BALE_OK;
}

bale_status bale_find_sharers(uint64_t *sharers, bale_array *const *values, int count,
                              bale_error *error) {
    search self = {values[0]->context, sharers};
    bale_status status = BALE_OK;
    for (int i = 0; i < count; i++)
        sharers[i] = UINT64_C(1) << i;
    for (int i = 0; status == BALE_OK && count > 1 && i < count; i++)
        status = visit(&self, values[i], i, error);
    bale_table_free(&self.reached);
    bale_free(self.stack);
    return status;
}

static bale_status fill_window(const bale_fill *fills, int count, bale_error *error) {
    bale_array *values[BALE_FILL_WINDOW];
    uint64_t sharers[BALE_FILL_WINDOW];
    for (int i = 0; i < count; i++)
        values[i] = fills[i].values;
    BALE_TRY(bale_find_sharers(sharers, values, count, error));
    for (int i = 0; i < count; i++) {
        bale_fill job[BALE_FILL_WINDOW];
        int size = 1;
        if (__builtin_ctzll(sharers[i]) != i)
            continue;
        job[0] = fills[i];
        for (int j = i + 1; j < count; j++)
            if (sharers[i] >> j & 1)
                job[size++] = fills[j];
        const bale_status status = bale_fill_together(job, size, error);
        if (status != BALE_OK && fills[i].name)
            bale_error_prefix(error, "%s%s", fills[i].name,
                              size > 1 ? ", or a member that shares its operands" : "");
        BALE_TRY(status);
    }
    return BALE_OK;
}

bale_status bale_fill_by_source(const bale_fill *fills, int64_t count, bale_error *error) {
    if (count == 1 && !fills->name)
        return bale_fill_together(fills, 1, error);
    for (int64_t at = 0; at < count; at += BALE_FILL_WINDOW)
        BALE_TRY(fill_window(fills + at, (int)bale_min(count - at, BALE_FILL_WINDOW), error));
    return BALE_OK;
}
