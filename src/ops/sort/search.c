/* Searching a sorted table: in memory if that is worth it and possible, and otherwise by bisecting
 * it with all the sorted queries of a piece at once. */
#include "kernel/copy.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/compound.h"
#include "ops/sort/order.h"
#include "plan/blocking.h"
#include "plan/pipelined.h"
#include "plan/planner.h"
#include "plan/stage.h"

#include <math.h>

/* Up to this many, comparing with each member of a set is faster than searching. */
enum { FEW_MEMBERS = 24 };

/* Bisecting ends at this many keys of the table, which are read at once. */
enum { LEAF = 4 * BALE_RUN };

/* Its inputs are the keys of the table and of the queries. */
typedef struct search {
    bale_array array;
    bool right, ascending;
} search;

typedef struct searcher {
    bale_pipelined pipelined;
    const void *table; /* if it is in memory */
    int64_t batch, buffer;
} searcher;

typedef struct work {
    bale_pipelined_reader *reader;
    const bale_key_kernels *kernels;
    int size;
    bool right;
    uint8_t *queries, *buffer;
    int64_t *found;
    bale_error *error;
} work;

/* Answers the sorted queries from `first` to just before `end`, given that all lie in the table
 * from `low` to `high`. */
static bale_status bisect(const work *self, int64_t first, int64_t end, int64_t low, int64_t high) {
    const searcher *plan = (const searcher *)self->reader->pipelined;
    const uint8_t *queries = self->queries + first * self->size;
    if (first == end)
        return BALE_OK;
    const int64_t middle = low + (high - low) / 2;
    const bool last = high - low <= plan->buffer;
    BALE_TRY(bale_cursor_line(self->reader->cursors, plan->pipelined.inputs, last ? low : middle,
                              last ? high - low : 1, self->buffer, self->error));
    if (last) {
        self->kernels->search(self->found + first, queries, (size_t)(end - first), self->buffer,
                              (size_t)(high - low), self->right);
        for (int64_t i = first; i < end; i++)
            self->found[i] += low;
        return BALE_OK;
    }
    int64_t before;
    self->kernels->search(&before, self->buffer, 1, queries, (size_t)(end - first), !self->right);
    BALE_TRY(bisect(self, first, first + before, low, middle));
    return bisect(self, first + before, end, middle + 1, high);
}

static bale_status read_piece(bale_pipelined_reader *reader, const bale_region *piece,
                              const bale_span *target, bale_error *error) {
    const searcher *plan = (const searcher *)reader->pipelined;
    const bale_array *node = plan->pipelined.node, *table = node->inputs[0];
    const int ndim = node->shape.ndim;
    const int64_t count = bale_volume(ndim, piece->count);
    work self = {reader, &plan->pipelined.job->kernels->keys[table->dtype->type],
                 table->dtype->size, ((const search *)node)->right, .error = error};
    uint8_t *scratch = reader->scratch;
    self.queries = bale_carve(&scratch, plan->batch * self.size);
    int64_t *answers = bale_carve(&scratch, plan->batch * 8);
    const bale_span queries = bale_dense_span(self.queries, ndim, piece->count, self.size),
                    from = bale_dense_span(answers, ndim, piece->count, 8);
    BALE_TRY(bale_pipelined_read(reader, 1, piece, &queries, error));
    if (plan->table) {
        self.kernels->search(answers, self.queries, (size_t)count, plan->table,
                             (size_t)bale_array_size(table), self.right);
    } else {
        uint32_t *order = bale_carve(&scratch, plan->batch * 4);
        self.found = bale_carve(&scratch, plan->batch * 12);
        self.buffer = scratch;
        self.kernels->sort(self.queries, order, (size_t)count, self.found);
        BALE_TRY(bisect(&self, 0, count, 0, bale_array_size(table)));
        for (int64_t i = 0; i < count; i++)
            answers[order[i]] = self.found[i];
    }
    bale_copy_span(target, &from, ndim, piece->count, 8, false);
    return BALE_OK;
}

static void needs(bale_box *part, const bale_array *node, int index, const bale_box *box) {
    (void)node;
    if (index == 1)
        *part = *box;
}

static void find_table(bale_pipelined *pipelined) {
    ((searcher *)pipelined)->table = bale_op_input_memory(pipelined->inputs).data;
}

static bale_status arrange(searcher *self, const bale_box *needed, bool in_memory) {
    bale_op_input *inputs = self->pipelined.inputs;
    const bale_array *table = self->pipelined.node->inputs[0];
    const bale_box whole = bale_whole_box(&table->shape);
    const int size = table->dtype->size;
    bale_traits traits;
    BALE_TRY(in_memory
                 ? bale_store_program(inputs->job, &inputs->program, NULL,
                                      (bale_reason){"it is a table that is searched many times"})
                 : bale_op_input_arrange(inputs, NULL));
    bale_op_input_traits(&traits, &inputs[0], false);
    self->table = in_memory ? traits.memory.data : NULL;
    BALE_TRY(bale_op_input_step(self->pipelined.piece, &inputs[1], needed->count));
    bale_op_input_traits(&traits, &inputs[1], false);
    bale_slab(self->pipelined.traits.unit, self->pipelined.array.shape.ndim, traits.unit,
              INT64_MAX);
    self->batch = bale_volume(self->pipelined.array.shape.ndim, self->pipelined.piece);
    self->buffer = bale_min(whole.count[0], LEAF);
    self->pipelined.traits.scratch = BALE_CARVING + self->batch * (size + 8) +
                                     (self->table ? 0 : self->batch * 16 + self->buffer * size);
    self->pipelined.read = read_piece;
    self->pipelined.open = self->table ? find_table : NULL;
    return BALE_OK;
}

static bale_status plan_sorted(bale_array **result, bale_job *job, bale_array *node,
                               const bale_box *needed) {
    bale_builder in = {job->context, .error = job->error};
    bale_array *queries = bale_build_ravel(&in, bale_build_box(&in, node->inputs[1], needed));
    bale_array *found =
        bale_build_search(&in, node->inputs[0], bale_build_sort(&in, queries, 0, false),
                          ((search *)node)->right, true);
    found = bale_build_placed(&in, bale_build_unsort(&in, queries, found), &node->shape, needed);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_stage_graph(result, job, found, needed));
    return bale_build_finish(NULL, &in, NULL);
}

/* Each query decodes a unit at each step of bisecting, but those of a batch share them. Batches of
 * ascending queries each meet another part of the table. */
static bale_access table_access(const bale_op_input *table, int64_t queries, bool ascending) {
    bale_traits traits;
    bale_op_input_traits(&traits, table, false);
    bale_access access = bale_op_input_access(table, 1);
    const double leaf = fmin((double)bale_max(traits.unit[0], LEAF), access.items);
    const double batches =
        ascending ? 1 : (double)bale_ceil_div(queries, bale_job_batch(table->job));
    access.made =
        fmin((double)queries * leaf * (1 + log2(access.items / leaf)), 2 * batches * access.items);
    access.wanted = access.points = (double)queries;
    access.rough = true;
    access.otherwise = ascending ? BALE_ELSE_NOTHING : BALE_ELSE_SORTS;
    return access;
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    const bale_array *table = node->inputs[0];
    bale_pipelined *pipelined;
    const bale_status status = bale_pipelined_new(&pipelined, sizeof(searcher), job, node, needed);
    if (status != BALE_OK)
        return bale_pipelined_finish(result, pipelined, needed, status);
    const bale_access access =
        table_access(pipelined->inputs, bale_volume(node->shape.ndim, needed->count),
                     ((search *)node)->ascending);
    const bool stored = bale_should_store(job, &access);
    if (!stored || bale_plan_fits(job, bale_array_size(table) * table->dtype->size))
        return bale_pipelined_finish(result, pipelined, needed,
                                     arrange((searcher *)pipelined, needed, stored));
    bale_release(&pipelined->array);
    return plan_sorted(result, job, node, needed);
}

static const bale_kind search_kind = {"lazy", .operation = &(const bale_operation){needs, plan}};

bale_array *bale_build_search(bale_builder *in, bale_array *sorted, bale_array *queries, bool right,
                              bool ascending) {
    if (bale_array_size(sorted) == 0 || bale_array_size(queries) == 0)
        return bale_build_full(in, BALE_INT64, &queries->shape, bale_int(0));
    const bale_dtype *dtype = bale_build_promote(in, sorted->dtype, queries->dtype);
    bale_array *inputs[] = {bale_build_cast(in, sorted, dtype),
                            bale_build_cast(in, queries, dtype)};
    if (bale_is_compound(dtype))
        bale_build_common_ranks(in, inputs);
    for (int i = 0; i < 2; i++)
        inputs[i] = bale_build_keys(in, BALE_OP_RANK, inputs[i]);
    search *self =
        bale_build_node(in, &search_kind, sizeof *self, BALE_INT64, &queries->shape, inputs, 2);
    if (!self)
        return bale_build_nothing(in);
    self->right = right;
    self->ascending = ascending;
    return &self->array;
}

static bale_array *equals_any(bale_builder *in, bale_array *array, bale_array *set) {
    bale_array *found = NULL;
    for (int64_t i = 0; i < bale_array_size(set); i++) {
        bale_array *same = BALE_BINARY(
            in, equal, array, bale_build_squeeze(in, bale_build_range(in, set, 0, i, i + 1), 1));
        found = found ? BALE_BINARY(in, logical_or, found, same) : same;
    }
    return found;
}

bale_array *bale_build_isin(bale_builder *in, bale_array *array, bale_array *set) {
    if (bale_array_size(set) == 0)
        return bale_build_full(in, BALE_BOOL, &array->shape, bale_int(0));
    if (bale_array_size(set) <= FEW_MEMBERS)
        return equals_any(in, array, bale_build_ravel(in, set));
    /* Many integers are mostly repeats, and a table without those stays in the cache. */
    if (bale_is_whole(set->dtype) && bale_array_size(set) >= 64 * BALE_KIB) {
        bale_distinct distinct = {0};
        bale_build_unique(in, &distinct, set);
        set = distinct.values;
    } else {
        set = bale_build_sort(in, bale_build_ravel(in, set), 0, false);
    }
    bale_array *at = BALE_WITH(in, minimum, bale_build_search(in, set, array, false, false),
                               bale_array_size(set) - 1);
    return BALE_BINARY(in, equal, bale_build_take(in, set, at, 0, false), array);
}
