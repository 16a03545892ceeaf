/* Closing a variable. Its versions live on in lazy results and running passes, so nothing is taken
 * from under those: their files are suspended, and the variable only drops its own reference. */
#include "array/variable_private.h"

#include <bale/file.h>

bale_status bale_make_closable(bale_array **array, const char *path, bale_error *error) {
    bale_array *version = *array;
    bale_info info;
    if (bale_is_variable(version))
        return BALE_OK;
    bale_describe(&info, version);
    *array = NULL;
    return bale_variable_fixed(array, (bale_state){version},
                               info.storage.path ? info.storage.path : path, error);
}

void bale_variable_hold(bale_array *array, bale_holdings *holdings) {
    pthread_mutex_lock(&array->context->lock);
    bale_variable_delist((variable *)array);
    bale_digests_remove((variable *)array);
    ((variable *)array)->opened = true;
    pthread_mutex_unlock(&array->context->lock);
    ((variable *)array)->holdings = bale_holdings_retain(holdings);
}

/* A file's version is stored, or a few nodes above what is: a composite, or a join. */
static void suspend_version(bale_array *version) {
    if (version->kind->suspend)
        version->kind->suspend(version);
    for (int i = 0; i < version->input_count; i++)
        suspend_version(version->inputs[i]);
}

/* `bale_data` may have handed such elements out, so they have to stay. */
static bool lies_in_memory(const bale_array *version) {
    bale_traits traits = {0};
    if (bale_is_stored(version))
        bale_array_traits(&traits, version);
    return traits.memory.data;
}

void bale_variable_let_go(variable *self, bool for_good) {
    pthread_mutex_lock(&self->array.context->lock);
    bale_state state = self->committed;
    bale_holdings *holdings = self->holdings;
    if (state.version && for_good && !lies_in_memory(state.version)) {
        self->committed = (bale_state){0};
        self->holdings = NULL;
    } else if (state.version) {
        bale_state_retain(state);
        bale_holdings_retain(holdings);
    }
    pthread_mutex_unlock(&self->array.context->lock);
    bale_variable_set_slot(&self->array, BALE_SLOT_RESOLVED, NULL);
    if (for_good)
        bale_variable_set_slot(&self->array, BALE_SLOT_LABELLER, NULL);
    if (state.version && !repository_of(self)) /* whose file other members share */
        suspend_version(state.version);
    bale_holdings_suspend(holdings);
    bale_holdings_release(holdings);
    bale_state_release(state);
}

void bale_variable_spare_descriptors(variable *self) {
    if (self->opened && self->committed.version && bale_holdings_must_yield(self->holdings))
        bale_variable_let_go(self, false);
}

bool bale_variable_is_open(const bale_array *array) {
    return ((const variable *)array)->home || ((const variable *)array)->opened;
}

static variable *of_files(bale_array *array) {
    return array && bale_is_variable(array) && bale_variable_is_open(array) ? (variable *)array
                                                                            : NULL;
}

void bale_close(bale_array *array) {
    variable *self = of_files(array);
    if (!self)
        return;
    const bale_extents shape = bale_array_shape(array);
    pthread_mutex_lock(&array->context->lock);
    const bool now = !self->closed && !bale_turn_is_busy(&self->turn, array->context);
    if (!self->closed)
        self->last_shape = shape;
    self->closed = true;
    pthread_mutex_unlock(&array->context->lock);
    if (now)
        bale_variable_let_go(self, true);
}

bool bale_is_closed(const bale_array *array) {
    return bale_is_variable(array) && ((const variable *)array)->closed;
}

void bale_suspend(bale_array *array) {
    variable *self = of_files(array);
    if (self && self->read_only)
        bale_variable_let_go(self, false);
}
