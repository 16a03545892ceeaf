#include "array/variable.h"

#include "array/moment.h"
#include "array/repository.h"
#include "array/variable_private.h"
#include "base/memory.h"
#include "io/path.h"

#include <bale/group.h>

bale_state bale_state_retain(bale_state state) {
    return (bale_state){state.version ? bale_retain(state.version) : NULL,
                        bale_attributes_retain(state.attributes),
                        state.labels ? bale_retain(state.labels) : NULL};
}

void bale_state_release(bale_state state) {
    bale_attributes_release(state.attributes); /* first: the version keeps the context alive */
    bale_release(state.labels);
    bale_release(state.version);
}

static const bale_attribute *dimension_names(bale_state state) {
    return state.attributes ? bale_attributes_find(state.attributes, BALE_DIMENSION_NAMES) : NULL;
}

static void note_labels(variable *self, bale_state state) {
    if (!self->labelled && (state.labels || dimension_names(state)))
        self->labelled = true;
}

void bale_variable_install(variable *self, bale_state state, const bale_array *expected) {
    bale_lineage *outdated = NULL;
    note_labels(self, state);
    pthread_mutex_lock(&self->array.context->lock);
    if (!expected || self->committed.version == expected) {
        const bale_state former = self->committed;
        if (self->lineage && !self->lineage->opens &&
            (former.version != state.version || dimension_names(former) != dimension_names(state)))
            outdated = atomic_exchange(&self->lineage, NULL);
        bale_variable_delist(self);
        if (former.version != state.version)
            bale_digests_remove(self);
        if (self->home && former.version && former.version != state.version)
            former.version->stale = true;
        self->committed = state;
        state = former;
    }
    pthread_mutex_unlock(&self->array.context->lock);
    bale_lineage_release(outdated);
    bale_state_release(state);
}

static const bale_kind *composite_kind(const bale_array *version) {
    return version->kind->composite ? version->kind : NULL;
}

bale_status bale_variable_closed(const variable *self, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is closed; open it again",
                     self->home && *self->home->path ? self->home->path : "the array");
}

bale_status bale_variable_check_form(const variable *self, const bale_array *version,
                                     bale_error *error) {
    const char *member = self->home->member;
    if (version->dtype == self->stored && composite_kind(version) == self->composite &&
        version->shape.ndim == self->array.shape.ndim)
        return BALE_OK;
    return BALE_FAIL(
        error, BALE_ERROR_IO,
        "%s%s%s was replaced by an array of another dtype or number of dimensions; open it again",
        self->home->path, member ? "::" : "", member ? member : "");
}

/* Leaves `newer` empty if there is nothing newer. As with a removed file, a member that is gone can
 * still be read. */
static bale_status refresh(bale_state *newer, const variable *self, const bale_array *known,
                           bale_moment *moment, bale_error *error) {
    bale_home *home = self->home;
    if (!repository_of(self))
        return home && home->refresh ? home->refresh(newer, home, known, error) : BALE_OK;
    const bale_status status =
        bale_repository_find(newer, home->repository, home->member, moment, error);
    return status == BALE_ERROR_KEY ? BALE_OK : status;
}

/* On failure, `*state` is still the last known one; or empty, if the variable is closed. Only a
 * member heeds `moment`. */
static bale_status look(bale_state *state, variable *self, bale_moment *moment, bale_error *error) {
    const bale_state *pending = bale_variable_pending(&self->array);
    pthread_mutex_lock(&self->array.context->lock);
    const bool closed = self->closed && !pending;
    *state = closed ? (bale_state){0} : bale_state_retain(self->committed);
    bale_variable_enlist(self);
    pthread_mutex_unlock(&self->array.context->lock);
    if (closed)
        return bale_variable_closed(self, error);
    bale_state newer = {0};
    if (pending)
        newer = bale_state_retain(*pending);
    else
        BALE_TRY(refresh(&newer, self, state->version, moment, error));
    const bale_status status = newer.version && self->home
                                   ? bale_variable_check_form(self, newer.version, error)
                                   : BALE_OK;
    if (!newer.version || status != BALE_OK) {
        bale_state_release(newer);
        return status;
    }
    if (!bale_variable_is_uncommitted(&self->array) && !self->home->in_place)
        bale_variable_install(self, bale_state_retain(newer), state->version);
    if (self->home && self->home->in_place && !self->read_only)
        newer.version->stale = true;
    bale_state_release(*state);
    *state = newer;
    return BALE_OK;
}

/* A transaction sees its own changes at any moment. */
static bale_status look_at(bale_state *state, variable *self, bale_moment *moment,
                           bale_error *error) {
    const bool follows = self->home && self->home->refresh;
    if (!moment || self->closed || (self->read_only && !follows) || repository_of(self) ||
        bale_variable_pending(&self->array))
        return look(state, self, moment, error);
    const char *path = follows && *self->home->path ? self->home->path : NULL;
    const bale_state *seen = bale_moment_find(moment, &self->array, path);
    if (seen) {
        *state = bale_state_retain(*seen);
        return BALE_OK;
    }
    BALE_TRY(look(state, self, NULL, error));
    return bale_moment_note(moment, &self->array, path, *state, error);
}

bale_status bale_array_state(bale_state *state, bale_array *array, bale_error *error) {
    return bale_array_state_at(state, array, NULL, error);
}

bale_status bale_stored_state(bale_state *state, bale_array *array, bale_moment *moment,
                              bale_error *error) {
    *state = (bale_state){0};
    if (!bale_is_variable(array))
        return bale_array_snapshot_at(&state->version, array, moment, error);
    bale_status status = look_at(state, (variable *)array, moment, error);
    if (status == BALE_OK)
        status = check_decoder((variable *)array, *state, error);
    if (status == BALE_OK)
        note_labels((variable *)array, *state);
    if (status != BALE_OK) {
        bale_state_release(*state);
        *state = (bale_state){0};
    }
    return status;
}

/* Without `attributes`, the state has only its version. */
static bale_status shown_state(bale_state *state, bale_array *array, bale_moment *moment,
                               bool attributes, bale_error *error) {
    const bale_decoder *decoder = bale_decoder_of(array);
    bale_state stored;
    *state = (bale_state){0};
    BALE_TRY(bale_stored_state(&stored, array, moment, error));
    bale_status status = BALE_OK;
    if (decoder)
        status = decoder->decode(&state->version, attributes ? &state->attributes : NULL, decoder,
                                 stored, error);
    else
        *state = bale_state_retain(attributes ? stored : (bale_state){stored.version});
    if (decoder && attributes && stored.labels && status == BALE_OK)
        state->labels = bale_retain(stored.labels);
    bale_state_release(stored);
    return status;
}

bale_status bale_array_state_at(bale_state *state, bale_array *array, bale_moment *moment,
                                bale_error *error) {
    return shown_state(state, array, moment, true, error);
}

bale_status bale_array_read_shape(bale_extents *shape, bale_array *array) {
    if (!bale_is_variable(array)) {
        *shape = array->shape;
        return BALE_OK;
    }
    bale_state state;
    const bale_status status = look(&state, (variable *)array, NULL, NULL);
    *shape = state.version ? state.version->shape : ((variable *)array)->last_shape;
    bale_state_release(state);
    return state.version ? status : BALE_OK;
}

bale_extents bale_array_shape(bale_array *array) {
    bale_extents shape;
    bale_array_read_shape(&shape, array);
    return shape;
}

static bale_status snapshot(bale_array **version, bale_array *array, bale_moment *moment,
                            bale_error *error) {
    bale_state state;
    BALE_TRY(shown_state(&state, array, moment, false, error));
    *version = state.version;
    return BALE_OK;
}

static void describe(bale_info *info, bale_array *array) {
    variable *self = (variable *)array;
    bale_state state;
    look(&state, self, NULL, NULL);
    if (!state.version) {
        info->kind = "closed";
        info->flags = 0;
        info->storage.path = self->home ? self->home->path : NULL;
        return;
    }
    bale_describe(info, state.version);
    info->flags = (info->flags & ~(unsigned)BALE_WRITABLE) | (self->read_only ? 0 : BALE_WRITABLE);
    if (info->flags & BALE_VIEW) { /* of a snapshot, and so of nothing that can change */
        info->kind = "lazy";
        info->flags &= BALE_WRITABLE | BALE_LAZY | BALE_EMPTY;
    }
    if (self->decoder && !self->decoder->identity) {
        info->stored_dtype = self->stored;
        info->has_fill = false;
    }
    info->storage.path = self->home ? self->home->path : NULL;
    bale_state_release(state);
}

static void destroy(bale_array *array) {
    variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    bale_variable_delist(self);
    bale_digests_remove(self);
    pthread_mutex_unlock(&array->context->lock);
    bale_variable_abandon(self);
    bale_variable_spare_descriptors(self);
    bale_state_release(self->committed);
    bale_holdings_release(self->holdings);
    bale_lineage_release(self->lineage);
    bale_release(self->slots[BALE_SLOT_RESOLVED]);
    bale_release(self->slots[BALE_SLOT_LABELLER]);
    if (self->decoder)
        self->decoder->destroy(self->decoder);
    if (self->home)
        self->home->destroy(self->home);
}

static const bale_kind variable_kind = {.name = "variable",
                                        .destroy = destroy,
                                        .describe = describe,
                                        .snapshot = snapshot,
                                        .variable = true};

const bale_home *bale_variable_home(const bale_array *array) {
    return ((const variable *)array)->home;
}
bool bale_variable_is_read_only(const bale_array *array) {
    return ((const variable *)array)->read_only;
}
const bale_dtype *bale_variable_stored_dtype(const bale_array *array) {
    return ((const variable *)array)->stored;
}
const bale_kind *bale_variable_composite(const bale_array *array) {
    return ((const variable *)array)->composite;
}

void bale_variable_set_slot(bale_array *array, bale_label_slot slot, bale_array *content) {
    variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    bale_array *former = self->slots[slot];
    self->slots[slot] = content && !self->closed ? bale_retain(content) : NULL;
    pthread_mutex_unlock(&array->context->lock);
    if (content)
        self->labelled = true;
    bale_release(former);
}

bale_array *bale_variable_slot(bale_array *array, bale_label_slot slot) {
    pthread_mutex_lock(&array->context->lock);
    bale_array *content = ((variable *)array)->slots[slot];
    content = content ? bale_retain(content) : NULL;
    pthread_mutex_unlock(&array->context->lock);
    return content;
}

bool bale_variable_is_labelled(const bale_array *array) {
    return ((const variable *)array)->labelled && !((const variable *)array)->ignores_labels;
}

void bale_variable_set_labels(bale_array *array, bale_array *labels, bale_attributes *attributes) {
    variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    const bale_state former = self->committed;
    self->committed = bale_state_retain(
        (bale_state){former.version, attributes ? attributes : former.attributes, labels});
    pthread_mutex_unlock(&array->context->lock);
    bale_state_release(former);
    bale_array_keep(labels);
    self->labelled = true;
}

bool bale_variable_ignores_labels(const bale_array *array) {
    return ((const variable *)array)->ignores_labels;
}

void bale_variable_ignore_labels(bale_array *array) { ((variable *)array)->ignores_labels = true; }

bale_state bale_variable_known(const bale_array *array) {
    return ((const variable *)array)->committed;
}

void bale_variable_set_decoder(bale_array *array, bale_decoder *decoder) {
    ((variable *)array)->decoder = decoder;
    array->dtype = decoder->dtype;
}

const bale_decoder *bale_decoder_of(const bale_array *array) {
    return bale_is_variable(array) ? ((const variable *)array)->decoder : NULL;
}

bale_status bale_variable_new(bale_array **array, bale_state state, bale_home *home, bool read_only,
                              bale_error *error) {
    const bale_array *version = state.version;
    variable *self = bale_array_new(version->context, &variable_kind, sizeof *self, version->dtype,
                                    &(bale_extents){version->shape.ndim}, error);
    if (!self) {
        if (home)
            home->destroy(home);
        bale_state_release(state);
        return BALE_ERROR_MEMORY;
    }
    if (!home || !(home->refresh || home->repository))
        bale_array_keep(state.version);
    if (state.labels)
        bale_array_keep(state.labels);
    note_labels(self, state);
    self->home = home;
    self->stored = version->dtype;
    self->composite = composite_kind(version);
    self->read_only = read_only;
    self->committed = state;
    *array = &self->array;
    return BALE_OK;
}

static void free_home(bale_home *home) { bale_free(home); }

bale_status bale_variable_fixed(bale_array **array, bale_state state, const char *path,
                                bale_error *error) {
    const size_t size = strlen(path) + 1;
    bale_home *home = bale_allocate(state.version->context, (int64_t)(sizeof *home + size), error);
    if (!home) {
        bale_state_release(state);
        return BALE_ERROR_MEMORY;
    }
    *home = (bale_home){memcpy(home + 1, path, size), .destroy = free_home};
    return bale_variable_new(array, state, home, true, error);
}
