/* Computing several arrays together, and asking what that would take. */
#include "api/api.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "mutate/change.h"
#include "mutate/materialize.h"

/* One array on its way. `result` has a transaction open while `values` is set. */
typedef struct item {
    bale_state source;
    bool stored; /* the source lies beneath physical values */
    bale_storage storage;
    bale_array *values, *result;
} item;

/* The executor plans a graph that has a probe in it, and then stops as if it were cancelled. Of
 * a composite it plans the first part, which has the bulk of the data. */
static bale_status add_probe(bale_array **source, bale_plan *plan, bale_error *error) {
    bale_array *probe;
    bale_array **planned = (*source)->kind->composite ? (*source)->inputs : source;
    BALE_TRY(bale_graph_node(&probe, BALE_OP_CAST, (*planned)->dtype, planned, 1, error));
    ((bale_elementwise *)probe)->plan = plan;
    bale_release(*source);
    *source = probe;
    return BALE_OK;
}

/* Only dense, chunked arrays share passes. Any other is stored at once. */
static bale_status begin_item(item *self, bale_error *error) {
    bale_storage storage = self->storage;
    bale_path resolved;
    if (self->source.version->kind->composite ||
        (storage.dtype ? storage.dtype : self->source.version->dtype)->kind == 'T' ||
        bale_resolve_frame_path(&storage, &resolved, self->source.version->context, NULL) !=
            BALE_OK)
        return bale_save_state(&self->result, self->source, &self->storage, error);
    bale_array *model = self->source.version, *values;
    BALE_TRY(bale_graph_cast(&values, model, storage.dtype ? storage.dtype : model->dtype, error));
    const bale_status status = bale_materialize_begin(&self->result, model, values->dtype,
                                                      &values->shape, &storage, NULL, error);
    if (status == BALE_OK) {
        bale_variable_pending(self->result)->attributes =
            bale_attributes_retain(self->source.attributes);
        self->values = bale_retain(values);
    }
    bale_release(values);
    return status;
}

static bale_status store_together(item *items, int count, bale_error *error) {
    bale_array **variables;
    BALE_TRY(BALE_NEW(variables, items->source.version->context, 2L * count, error));
    bale_array **values = variables + count;
    bale_status status = BALE_OK;
    int shared = 0;
    for (item *each = items; status == BALE_OK && each < items + count; each++) {
        status = begin_item(each, error);
        variables[shared] = each->result;
        values[shared] = each->values;
        shared += each->values != NULL;
    }
    if (status == BALE_OK && shared)
        status = bale_write_each(variables, values, shared, error);
    for (item *each = items; each < items + count; each++)
        if (each->values)
            status = bale_materialize_end(&each->result, status, error);
    bale_free(variables);
    return status;
}

static bale_status compute_all(bale_array **results, bale_plan *plan, bale_array *const *arrays,
                               const bale_storage *storages, int count, bale_error *error) {
    for (int i = 0; i < count; i++) {
        BALE_REQUIRE(arrays[i], error);
        if (arrays[i]->context != arrays[0]->context)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "the arrays belong to different contexts");
    }
    item *items;
    BALE_TRY(BALE_NEW(items, arrays[0]->context, count, error));
    bale_moment moment = {0};
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < count; i++) {
        items[i].storage = storages ? storages[i] : (bale_storage){0};
        status = bale_state_to_copy(&items[i].source, &items[i].stored, arrays[i],
                                    &items[i].storage, false, count > 1 ? &moment : NULL, error);
        if (status == BALE_OK && plan)
            status = add_probe(&items[i].source.version, plan, error);
    }
    bale_moment_end(&moment);
    if (status == BALE_OK)
        status = count == 1 ? bale_save_state(&items->result, items->source, &items->storage, error)
                            : store_together(items, count, error);
    for (int i = 0; status == BALE_OK && i < count; i++)
        status = items[i].stored ? bale_show_physical(&items[i].result, error) : BALE_OK;
    for (int i = 0; i < count; i++) {
        if (results && status == BALE_OK)
            results[i] = bale_retain(items[i].result);
        bale_release(items[i].result);
        bale_release(items[i].values);
        bale_state_release(items[i].source);
    }
    bale_free(items);
    return status;
}

bale_status bale_compute_all(bale_array **results, bale_array *const *arrays,
                             const bale_storage *storages, int count, bale_error *error) {
    if (count < 1)
        return BALE_OK;
    BALE_REQUIRE(results, error);
    memset(results, 0, (size_t)count * sizeof *results);
    BALE_REQUIRE(arrays, error);
    return compute_all(results, NULL, arrays, storages, count, error);
}

bale_status bale_explain(bale_plan *plan, bale_array *const *arrays, const bale_storage *storages,
                         int count, bale_error *error) {
    BALE_REQUIRE(plan, error);
    BALE_REQUIRE(arrays, error);
    *plan = (bale_plan){0};
    if (count < 1)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "explain: it needs at least one array");
    const bale_status status = compute_all(NULL, plan, arrays, storages, count, error);
    return status == BALE_ERROR_CANCELLED && *plan->text ? BALE_OK : status;
}
