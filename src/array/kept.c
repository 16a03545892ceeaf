#include "array/kept.h"

#include "array/digests.h"
#include "array/variable_private.h"
#include "base/context.h"

static void destroy(bale_array *array) {
    const int64_t held = ((bale_kept *)array)->held;
    if (held)
        bale_budget_forget(array->context, held);
}

static void describe(bale_info *info, bale_array *array) {
    (void)array;
    info->flags |= BALE_LAZY;
}

static void traits(bale_traits *out, const bale_array *array) {
    *out = ((const bale_kept *)array)->traits;
}

static bale_status open_reader(bale_reader **reader, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    return array->inputs[0]->kind->open(reader, array->inputs[0], kernels, error);
}

const bale_kind bale_kept_kind = {.name = "lazy",
                                  .destroy = destroy,
                                  .describe = describe,
                                  .traits = traits,
                                  .open = open_reader};

bale_kept *bale_kept_new(const bale_array *node, bale_array *values) {
    bale_kept *self = bale_array_new(node->context, &bale_kept_kind, sizeof *self, node->dtype,
                                     &node->shape, NULL);
    if (!self)
        return NULL;
    self->values = values;
    bale_array_set_inputs(&self->array, &self->values, 1);
    bale_array_traits(&self->traits, values);
    if (node->layout) {
        self->layout = *node->layout;
        self->array.layout = &self->layout;
    }
    return self;
}

bale_array *bale_result_of(bale_array *node) {
    if (!node->history.result)
        return NULL;
    pthread_mutex_lock(&node->context->lock);
    bale_array *result = node->history.result ? bale_retain(node->history.result) : NULL;
    pthread_mutex_unlock(&node->context->lock);
    return result;
}

bool bale_offer_result(bale_array *node, bale_array *result) {
    bale_array *none = NULL;
    const bool taken =
        atomic_compare_exchange_strong(&node->history.result, &none, bale_retain(result));
    if (!taken)
        bale_release(result);
    return taken;
}

void bale_evict_result(bale_array *node) {
    pthread_mutex_lock(&node->context->lock);
    bale_array *result = atomic_exchange(&node->history.result, NULL);
    pthread_mutex_unlock(&node->context->lock);
    bale_release(result);
}

void bale_variable_enlist(variable *self) {
    bale_array *node = self->committed.version;
    if (self->held || self->home || self->opened || !node)
        return;
    const bale_array *shown = node;
    node = node->kind->view ? node->inputs[0] : node;
    if (bale_is_stored(node) || node->kind->composite)
        return;
    if (shown != node && bale_array_size(shown) <= bale_array_size(node) / BALE_DIGEST_RATIO)
        return; /* an element is no reason to keep the whole */
    self->held = node;
    self->previous_holder = NULL;
    self->next_holder = node->history.holders;
    if (self->next_holder)
        self->next_holder->previous_holder = self;
    node->history.holders = self;
}

void bale_variable_delist(variable *self) {
    if (!self->held)
        return;
    if (self->next_holder)
        self->next_holder->previous_holder = self->previous_holder;
    if (self->previous_holder)
        self->previous_holder->next_holder = self->next_holder;
    else
        self->held->history.holders = self->next_holder;
    self->held = NULL;
}

bale_array *bale_variable_held(bale_array *array) {
    variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    bale_variable_enlist(self);
    bale_array *node = self->held ? bale_retain(self->held) : NULL;
    pthread_mutex_unlock(&array->context->lock);
    return node;
}

bale_array *bale_take_holder(bale_array **version, bale_array *node) {
    variable *holder;
    pthread_mutex_lock(&node->context->lock);
    while ((holder = node->history.holders)) {
        bale_variable_delist(holder);
        if (bale_retain_if_alive(&holder->array)) {
            *version = bale_retain(holder->committed.version);
            break;
        }
    }
    pthread_mutex_unlock(&node->context->lock);
    return (bale_array *)holder;
}

/* Its lineage stays true. */
void bale_variable_substitute(bale_array *array, bale_array *version, bale_array *substitute) {
    variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    const bool current = self->committed.version == version;
    if (current) {
        bale_variable_delist(self);
        bale_digests_remove(self);
        self->committed.version = bale_retain(substitute);
    }
    pthread_mutex_unlock(&array->context->lock);
    if (current)
        bale_release(version);
}
