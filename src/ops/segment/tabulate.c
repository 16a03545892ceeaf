/* Aggregation in two phases, as databases do it. A task folds each run of equal codes in its box,
 * and merges those into a short list of the groups that it has met. The lists are merged into the
 * table in the order of the tasks, so no result depends on the threads. The table is paged, so it
 * may be larger than the budget. */
#include "ops/segment/tabulate.h"

#include "graph/convert.h"
#include "io/paged.h"
#include "plan/blocking.h"

#include <math.h>

enum { RECENT = 4096, MOST_COLUMNS = 1 + 2 * BALE_MAX_DIMS };

typedef union cell {
    int64_t whole;
    double real;
} cell;

typedef struct tabulation {
    bale_array array;
    bale_tabulation what;
    bool real, skips_nans;
    int ndim, width; /* of the codes; and the columns */
} tabulation;

/* A task's slot: for each of `count` groups, its code and then its row. */
typedef struct partials {
    int64_t count;
    cell cells[];
} partials;

typedef struct tabulator {
    bale_blocking blocking;
    const tabulation *node;
    bale_array *target;
    int64_t items; /* of a task */
    bale_paged table;
} tabulator;

BALE_INLINE cell better(const tabulation *node, bale_tabulation what, cell best, cell next) {
    const bool least = what == BALE_TABULATE_LEAST;
    if (!node->real)
        return (least ? next.whole < best.whole : next.whole > best.whole) ? next : best;
    const bool beats = least ? next.real < best.real : next.real > best.real;
    return beats || isnan(node->skips_nans ? best.real : next.real) ? next : best;
}

static inline double sum_of(const cell *values, int64_t count) {
    double sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (int lane = 0; lane < 4; lane++)
            sums[lane] += values[i + lane].real;
    for (; i < count; i++)
        sums[0] += values[i].real;
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static inline int64_t wrapped_sum(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

/* The row of `count` elements that follow each other from the index `at` on. */
BALE_INLINE void fold(cell *row, const tabulation *node, bale_tabulation what, const cell *values,
                      int64_t count, const int64_t *at) {
    const int last = node->ndim - 1;
    row[0].whole = count;
    switch (what) {
    case BALE_TABULATE_COUNT:
        break;
    case BALE_TABULATE_BOUNDS:
        for (int axis = 0; axis <= last; axis++) {
            row[1 + 2 * axis].whole = at[axis];
            row[2 + 2 * axis].whole = at[axis] + (axis == last ? count : 1);
        }
        break;
    case BALE_TABULATE_SUM:
        row[1].real = node->real ? sum_of(values, count) : 0;
        for (int64_t i = 0; !node->real && i < count; i++)
            row[1].whole = wrapped_sum(row[1].whole, values[i].whole);
        break;
    case BALE_TABULATE_LEAST:
    case BALE_TABULATE_GREATEST:
        row[1] = values[0];
        for (int64_t i = 1; i < count; i++)
            row[1] = better(node, what, row[1], values[i]);
        break;
    case BALE_TABULATE_MOMENTS:
        row[1].real = sum_of(values, count) / (double)count;
        row[2].real = 0;
        for (int64_t i = 0; i < count; i++)
            row[2].real += (values[i].real - row[1].real) * (values[i].real - row[1].real);
        break;
    case BALE_TABULATE_CENTRE:
        row[1].real = sum_of(values, count);
        for (int axis = 0; axis <= last; axis++)
            row[2 + axis].real = row[1].real * (double)at[axis];
        for (int64_t i = 1; i < count; i++)
            row[2 + last].real += values[i].real * (double)i;
        break;
    }
}

/* Neither group is empty. Moments merge by the formula of Chan, Golub and LeVeque. */
BALE_INLINE void merge(cell *row, const cell *more, const tabulation *node, bale_tabulation what) {
    switch (what) {
    case BALE_TABULATE_COUNT:
        break;
    case BALE_TABULATE_BOUNDS:
        for (int i = 1; i < node->width; i += 2) {
            row[i].whole = bale_min(row[i].whole, more[i].whole);
            row[i + 1].whole = bale_max(row[i + 1].whole, more[i + 1].whole);
        }
        break;
    case BALE_TABULATE_SUM:
        row[1] = node->real ? (cell){.real = row[1].real + more[1].real}
                            : (cell){wrapped_sum(row[1].whole, more[1].whole)};
        break;
    case BALE_TABULATE_LEAST:
    case BALE_TABULATE_GREATEST:
        row[1] = better(node, what, row[1], more[1]);
        break;
    case BALE_TABULATE_MOMENTS: {
        const double gap = more[1].real - row[1].real,
                     share = (double)more[0].whole / (double)(row[0].whole + more[0].whole);
        row[1].real += gap * share;
        row[2].real += more[2].real + gap * gap * share * (double)row[0].whole;
        break;
    }
    case BALE_TABULATE_CENTRE:
        for (int i = 1; i < node->width; i++)
            row[i].real += more[i].real;
        break;
    }
    row[0].whole += more[0].whole;
}

/* `recent` guesses where a code is in the list. A group whose guess is wrong is listed again. */
static void fold_line(partials *list, int32_t *recent, const tabulation *node, const int64_t *codes,
                      const cell *values, int64_t length, int64_t *at) {
    const int last = node->ndim - 1;
    const int64_t first = at[last], groups = node->array.shape.length[0], size = 1 + node->width;
    for (int64_t start = 0, end; start < length; start = end) {
        const int64_t code = codes[start];
        for (end = start + 1; end < length && codes[end] == code;)
            end++;
        if (code < 0 || code >= groups)
            continue;
        int32_t *guess = &recent[code % RECENT];
        const bool known = *guess < list->count && list->cells[*guess * size].whole == code;
        if (!known)
            *guess = (int32_t)list->count++;
        cell *entry = &list->cells[*guess * size], row[MOST_COLUMNS];
        entry->whole = code;
        at[last] = first + start;
        fold(known ? row : entry + 1, node, node->what, values + start, end - start, at);
        if (known)
            merge(entry + 1, row, node, node->what);
    }
    at[last] = first;
}

static bool has_group(const int64_t *codes, int64_t count, int64_t groups) {
    for (int64_t i = 0; i < count; i++)
        if ((uint64_t)codes[i] < (uint64_t)groups)
            return true;
    return false;
}

static bale_status visit(bale_blocking *blocking, bale_worker_state *local, const bale_box *box) {
    const tabulator *self = (tabulator *)blocking;
    const tabulation *node = self->node;
    const int last = node->ndim - 1;
    const int64_t count = bale_volume(node->ndim, box->count);
    uint8_t *scratch = local->scratch;
    int32_t *recent = bale_carve(&scratch, RECENT * sizeof *recent);
    int64_t *codes = bale_carve(&scratch, self->items * 8);
    cell *values = (cell *)scratch;
    BALE_TRY(bale_cursor_fill(local->cursors, blocking->inputs, box, codes, local->error));
    if (!has_group(codes, count, node->array.shape.length[0]))
        return BALE_OK;
    if (node->array.input_count > 1)
        BALE_TRY(
            bale_cursor_fill(&local->cursors[1], &blocking->inputs[1], box, values, local->error));
    if (node->skips_nans && node->what != BALE_TABULATE_LEAST &&
        node->what != BALE_TABULATE_GREATEST)
        for (int64_t i = 0; i < count; i++)
            codes[i] = isnan(values[i].real) ? -1 : codes[i];
    const bool by_rows = node->what == BALE_TABULATE_BOUNDS || node->what == BALE_TABULATE_CENTRE;
    const int64_t length = by_rows ? box->count[last] : count;
    int64_t at[BALE_MAX_DIMS], end[BALE_MAX_DIMS];
    for (int axis = 0; axis <= last; axis++) {
        at[axis] = box->start[axis];
        end[axis] = at[axis] + box->count[axis];
    }
    for (int64_t done = 0; done < count; done += length) {
        fold_line((partials *)local->slot, recent, node, codes + done, values + done, length, at);
        bale_next_index(last, at, box->start, end);
    }
    return BALE_OK;
}

static void retire(bale_blocking *blocking, uint8_t *slot) {
    tabulator *self = (tabulator *)blocking;
    const tabulation *node = self->node;
    partials *list = (partials *)slot;
    bale_paged_open(&self->table, blocking->shared);
    for (int64_t i = 0; i < list->count && self->table.status == BALE_OK; i++) {
        const cell *entry = &list->cells[i * (1 + node->width)];
        cell *row = bale_paged_at(&self->table, entry->whole, true);
        if (row->whole)
            merge(row, entry + 1, node, node->what);
        else
            memcpy(row, entry + 1, (size_t)node->width * sizeof *row);
    }
    list->count = 0;
}

static bale_status write_table(bale_blocking *blocking) {
    tabulator *self = (tabulator *)blocking;
    const bale_job *job = blocking->pass.job;
    const int64_t groups = self->target->shape.length[0];
    for (int64_t done = 0; done < groups; done += BALE_PAGED_STRETCH) {
        const bale_box box = {{done},
                              {bale_min(BALE_PAGED_STRETCH, groups - done), self->node->width}};
        BALE_TRY(bale_job_check(job, job->error));
        BALE_TRY(self->target->kind->write(self->target, &box,
                                           bale_paged_at(&self->table, done, false), job->error));
    }
    return BALE_OK;
}

static bale_status run(bale_blocking *blocking) {
    const bale_status status = bale_pass_run(&blocking->pass);
    return bale_paged_close(&((tabulator *)blocking)->table, status, blocking->pass.job->error);
}

/* Tasks follow the values, and their size does not depend on the threads. */
static bale_status plan_tasks(bale_array **result, tabulator *self, bale_array *node) {
    bale_blocking *blocking = &self->blocking;
    bale_job *job = blocking->pass.job;
    const bale_box all = bale_whole_box(&node->inputs[0]->shape);
    const int64_t groups = node->shape.length[0], row_bytes = 8 * node->shape.length[1];
    for (int i = 0; i < node->input_count; i++)
        BALE_TRY(bale_op_input_make(&blocking->inputs[i], job, node->inputs[i], &all));
    bale_traits traits;
    bale_op_input_traits(&traits, &blocking->inputs[node->input_count - 1], false);
    const int64_t item_bytes = 16 + (groups > RECENT ? 8 + row_bytes : 0);
    int64_t step[BALE_MAX_DIMS];
    self->items = bale_fit_box(step, self->node->ndim, all.count, traits.unit, 32 * BALE_KIB,
                               bale_clamp(job->settings.memory / 16 / item_bytes, 1, 4 * BALE_MIB));
    for (int i = 0; i < node->input_count; i++)
        BALE_TRY(bale_op_input_arrange(&blocking->inputs[i], step));
    BALE_TRY(bale_plan_result(result, &blocking->pass, node->dtype, &node->shape, NULL, NULL));
    self->target = *result;
    self->table =
        bale_paged_plan(job->context, job->near, groups, row_bytes, bale_plan_room(job) / 4);
    const int64_t listed = groups > RECENT ? self->items : bale_min(groups, self->items);
    blocking->shared_bytes = self->table.bytes;
    blocking->slot_bytes = bale_round_up(8 + listed * (8 + row_bytes), 64);
    blocking->scratch_bytes = RECENT * (int64_t)sizeof(int32_t) + 16 * self->items;
    return bale_plan_blocking(blocking, sizeof *self, self->node->ndim, &all, step);
}

static bale_status plan(bale_array **result, bale_job *job, bale_array *node,
                        const bale_box *needed) {
    (void)needed;
    tabulator self = {
        {{.job = job, .name = "group", .weight = 4}, .visit = visit, retire, write_table, run},
        .node = (tabulation *)node};
    return bale_blocking_end(&self.blocking, plan_tasks(result, &self, node));
}

static const bale_kind tabulation_kind = {"lazy", .operation = &(const bale_operation){NULL, plan}};

bale_array *bale_build_tabulated(bale_builder *in, bale_tabulation what, bale_array *codes,
                                 int64_t count, bale_array *values, bool skips_nans) {
    const int ndim = codes->shape.ndim;
    const int widths[] = {[BALE_TABULATE_COUNT] = 1,        [BALE_TABULATE_BOUNDS] = 1 + 2 * ndim,
                          [BALE_TABULATE_SUM] = 2,          [BALE_TABULATE_LEAST] = 2,
                          [BALE_TABULATE_GREATEST] = 2,     [BALE_TABULATE_MOMENTS] = 3,
                          [BALE_TABULATE_CENTRE] = 2 + ndim};
    const bale_extents shape = {2, {count, widths[what]}};
    if (!count || !bale_array_size(codes))
        return bale_build_full(in, BALE_INT64, &shape, bale_int(0));
    if (!ndim) {
        values = values ? bale_build_expand(in, values, 1) : NULL;
        codes = bale_build_expand(in, codes, 1);
        return bale_build_ok(in)
                   ? bale_build_range(
                         in, bale_build_tabulated(in, what, codes, count, values, skips_nans), 1, 0,
                         widths[what])
                   : codes;
    }
    bale_array *inputs[] = {bale_build_cast(in, codes, BALE_INT64), values};
    tabulation *self = bale_build_node(in, &tabulation_kind, sizeof *self, BALE_INT64, &shape,
                                       inputs, values ? 2 : 1);
    if (!self)
        return bale_build_nothing(in);
    self->what = what;
    self->real = values && values->dtype == BALE_FLOAT64;
    self->skips_nans = skips_nans && self->real;
    self->ndim = ndim;
    self->width = widths[what];
    return &self->array;
}

bale_array *bale_build_column(bale_builder *in, bale_array *table, int column,
                              const bale_dtype *dtype) {
    table = bale_build_squeeze(in, bale_build_range(in, table, 1, column, column + 1), 2);
    return dtype == BALE_INT64 ? table : bale_build_extract(in, table, 0, dtype);
}
