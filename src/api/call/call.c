/* Finding a function, and handing out what it gives. */
#include "api/call/call.h"

#include "api/lineage/lineage.h"
#include "base/context.h"
#include "base/memory.h"
#include "function/registry.h"
#include "graph/lens.h"
#include "label/handle.h"

static const struct {
    const bale_entry *entries;
    const char *topic;
} lists[] = {
    {bale_statistic_entries, "statistics"},
    {bale_view_entries, "shapes"},
    {bale_join_entries, "shapes"},
    {bale_order_entries, "sorting"},
    {bale_value_entries, "values"},
    {bale_random_entries, "random"},
    {bale_product_entries, "linalg"},
    {bale_linalg_entries, "linalg"},
    {bale_fft_entries, "fft"},
    {bale_kind_entries, "kinds"},
    {bale_part_entries, "values"},
    {bale_string_entries, "strings"},
    {bale_calculus_entries, "calculus"},
    {bale_edit_entries, "shapes"},
    {bale_position_entries, "values"},
    {bale_choice_entries, "values"},
    {bale_special_entries, "values"},
    {bale_joint_entries, "statistics"},
    {bale_ufunc_entries, "statistics"},
    {bale_polynomial_entries, "calculus"},
    {bale_signal_entries, "calculus"},
    {bale_filter_entries, "ndimage"},
    {bale_rank_entries, "ndimage"},
    {bale_region_entries, "ndimage"},
    {bale_resampling_entries, "ndimage"},
    {bale_morphology_entries, "ndimage"},
};

static bool is_named(const bale_routine *routine, const char *name) {
    return *name == *routine->name && strcmp(name, routine->name) == 0;
}

bool bale_find_function(bale_entry *entry, const char *name) {
    const bale_reduction_row *reduction = bale_find_reduction(name);
    if (reduction) {
        *entry = bale_entry_of_reduction(reduction);
        return true;
    }
    for (int i = 0; i < BALE_COUNT(lists); i++) {
        for (const bale_entry *row = lists[i].entries; row->routine.name; row++) {
            if (is_named(&row->routine, name)) {
                *entry = *row;
                return true;
            }
        }
    }
    return false;
}

bool bale_routine_at(bale_routine *routine, int index) {
    for (const bale_reduction_row *row = bale_reductions; row->routine.name; row++) {
        if (index-- == 0) {
            *routine = row->routine;
            routine->topic = "statistics";
            return true;
        }
    }
    for (int i = 0; i < BALE_COUNT(lists); i++) {
        for (const bale_entry *entry = lists[i].entries; entry->routine.name; entry++) {
            if (index-- == 0) {
                *routine = entry->routine;
                routine->topic = lists[i].topic;
                return true;
            }
        }
    }
    return false;
}

bool bale_expect(bale_invocation *call, int64_t count) {
    call->results = bale_build_memory(call->in, count, sizeof *call->results);
    return call->results != NULL;
}

void bale_give(bale_invocation *call, bale_array *array) {
    if (call->results)
        call->results[call->result_count++] = array;
}

static bale_array *call_elementwise(bale_invocation *call) {
    bale_op op;
    bale_op_find(&op, call->entry->routine.name);
    bale_array *operands[BALE_MAX_ARITY];
    for (int i = 0; i < call->count; i++)
        operands[i] = bale_as_operand(call->in, &call->parameters[i]);
    return BALE_MAKE(call->in, bale_graph_apply(&call->in->next, op, operands, call->in->error));
}

/* Anything but a view becomes a variable. That can be assigned to, unless it stands for a view. */
static void hand_out(bale_results *results, bale_invocation *call, bale_array *only,
                     bale_state labelled) {
    bale_builder *in = call->in;
    bale_array **arrays = only ? &only : call->results;
    const int64_t count = only ? 1 : call->result_count;
    const unsigned flags = call->entry->flags;
    const bool views = flags & BALE_GIVES_VIEWS || call->gives_views,
               read_only = flags & BALE_READ_ONLY || (views && !call->copies);
    results->several = !only;
    if (!BALE_STEP(in, BALE_NEW(results->arrays, in->context, count, in->error)))
        return;
    for (; bale_build_ok(in) && results->count < count; results->count++) {
        bale_array *array = arrays[results->count], **result = &results->arrays[results->count];
        if (views && bale_is_view(array))
            *result = bale_retain(array);
        else
            bale_build_note(in, bale_hand_out(result,
                                              bale_state_retain((bale_state){
                                                  array, labelled.attributes, labelled.labels}),
                                              read_only, in->error));
        labelled = (bale_state){0}; /* they are the first result's */
    }
}

/* A list of the results keeps the context alive, since it may have no array to do so. */
void bale_results_release(bale_results *results) {
    bale_context *context = results->arrays ? bale_owner_of(results->arrays) : NULL;
    for (int64_t i = 0; results->arrays && i < results->count; i++)
        bale_release(results->arrays[i]);
    bale_free(results->arrays);
    bale_context_release(context);
    *results = (bale_results){0};
}

static void bound_formulas(bale_builder *in, const bale_argument *arguments, int64_t count,
                           bool outer) {
    for (int64_t i = 0; arguments && i < count; i++) {
        if (arguments[i].type == BALE_ARGUMENT_ARRAY)
            bale_bound_formula(in, arguments[i].array);
        else if (arguments[i].type == BALE_ARGUMENT_LIST && outer)
            bound_formulas(in, arguments[i].items, arguments[i].count, false);
    }
}

bale_status bale_call(bale_results *results, bale_context *context, const char *name,
                      const bale_argument *arguments, int64_t count, bale_error *error) {
    static const char *const signatures[] = {NULL, "x, /", "x1, x2, /"};
    BALE_REQUIRE(results, error);
    *results = (bale_results){0};
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(name, error);
    if (count)
        BALE_REQUIRE(arguments, error);
    BALE_TRY(bale_check_arguments(arguments, count, error));
    bale_builder in = {context, .error = error};
    bale_entry entry = {
        {name}, BALE_ALL_KINDS(MAP), call_elementwise, .labels = BALE_LABELS_ELEMENTWISE};
    bale_invocation call = {&in, &entry};
    const bool listed = bale_find_function(&entry, name);
    bale_op op = BALE_OP_COUNT;
    bale_udf *udf = listed || !strchr(name, '.') ? NULL : bale_registry_find(context, name);
    if (!listed && !udf && !bale_op_find(&op, name))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "unknown function '%.100s'", name);
    if (!listed && !udf)
        entry.routine.signature = signatures[bale_op_arity(op)];
    bound_formulas(&in, arguments, count, true);
    bale_state labelled = {0};
    if (udf) {
        const bale_labelled made = bale_call_udf(&in, udf, arguments, count);
        labelled = bale_labelled_state(&in, &made);
        hand_out(results, &call, made.data.values, labelled);
    } else if (bale_match_arguments(&call, arguments, count)) {
        bale_array *only = bale_call_with_labels(&call, &labelled);
        hand_out(results, &call, only, labelled);
    }
    bale_state_release(labelled);
    /* A view needs no lineage, and several results would each repeat the work of all. */
    if (bale_build_ok(&in) && results->arrays && !udf && !results->several &&
        bale_is_variable(*results->arrays))
        bale_with_lineage(results->arrays, BALE_OK, bale_record_call(&in, name, arguments, count));
    bale_udf_release(udf);
    if (results->arrays)
        bale_context_retain(context);
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    if (status != BALE_OK)
        bale_results_release(results);
    return BALE_EXPLAIN(status, error, "%s", name);
}

bale_status bale_call_for_one(bale_array **result, const char *name, bale_array *array,
                              const bale_argument *others, int count, bale_error *error) {
    bale_argument arguments[BALE_MAX_PARAMETERS] = {{BALE_ARGUMENT_ARRAY, .array = array}};
    memcpy(arguments + 1, others, (size_t)count * sizeof *others);
    bale_results results;
    BALE_TRY(bale_call(&results, array->context, name, arguments, count + 1, error));
    *result = results.count ? bale_retain(results.arrays[0]) : NULL;
    bale_results_release(&results);
    return BALE_OK;
}
