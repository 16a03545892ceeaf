#include "array/variable.h"

#include "array/moment.h"
#include "array/variable_private.h"
#include "base/memory.h"
#include "io/path.h"

#include <time.h>

bale_state bale_state_retain(bale_state state) {
    return (bale_state){bale_retain(state.version), bale_attributes_retain(state.attributes)};
}

void bale_state_release(bale_state state) {
    bale_attributes_release(state.attributes); /* first: the version keeps the context alive */
    bale_release(state.version);
}

/* The context's lock is held. */
static bool is_mine(const variable *self) {
    return is_busy(self) && pthread_equal(self->owner, pthread_self());
}

/* Takes over `state`. With `expected`, only replaces that version. */
static void install(variable *self, bale_state state, const bale_array *expected) {
    bale_lineage *outdated = NULL;
    pthread_mutex_lock(&self->array.context->lock);
    if (!expected || self->committed.version == expected) {
        const bale_state former = self->committed;
        if (self->lineage && !self->lineage->opens && former.version != state.version)
            outdated = atomic_exchange(&self->lineage, NULL);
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

static bale_status is_closed(const variable *self, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is closed; open it again",
                     self->home && *self->home->path ? self->home->path : "the array");
}

/* On failure, `*state` is still the last known one; or empty, if the variable is closed. */
static bale_status look(bale_state *state, variable *self, bale_error *error) {
    pthread_mutex_lock(&self->array.context->lock);
    const bool pending = is_mine(self) && self->depth > 0;
    const bool closed = self->closed && !pending;
    *state = closed ? (bale_state){0}
                    : bale_state_retain(pending ? self->levels[self->depth] : self->committed);
    pthread_mutex_unlock(&self->array.context->lock);
    if (closed)
        return is_closed(self, error);
    bale_state newer = {0};
    if (!self->home || !self->home->refresh || pending)
        return BALE_OK;
    BALE_TRY(self->home->refresh(&newer, self->home, state->version, error));
    if (!newer.version)
        return BALE_OK;
    if (newer.version->dtype != self->stored || composite_kind(newer.version) != self->composite ||
        newer.version->shape.ndim != self->array.shape.ndim) {
        bale_state_release(newer);
        return BALE_FAIL(
            error, BALE_ERROR_IO,
            "%s was replaced by an array of another dtype or number of dimensions; open it again",
            self->home->path);
    }
    if (!self->home->in_place)
        install(self, bale_state_retain(newer), state->version);
    bale_state_release(*state);
    *state = newer;
    return BALE_OK;
}

/* A transaction sees its own changes at any moment. */
static bale_status look_at(bale_state *state, variable *self, bale_moment *moment,
                           bale_error *error) {
    const bool follows = self->home && self->home->refresh;
    if (!moment || self->closed || (self->read_only && !follows) ||
        bale_variable_pending(&self->array))
        return look(state, self, error);
    const char *path = follows && *self->home->path ? self->home->path : NULL;
    const bale_state *seen = bale_moment_find(moment, &self->array, path);
    if (seen) {
        *state = bale_state_retain(*seen);
        return BALE_OK;
    }
    BALE_TRY(look(state, self, error));
    return bale_moment_note(moment, &self->array, path, *state, error);
}

bale_status bale_array_state(bale_state *state, bale_array *array, bale_error *error) {
    return bale_array_state_at(state, array, NULL, error);
}

static bale_status check_decoder(const variable *self, bale_state stored, bale_error *error) {
    return self->decoder ? self->decoder->check(self->decoder, stored, error) : BALE_OK;
}

bale_status bale_stored_state(bale_state *state, bale_array *array, bale_moment *moment,
                              bale_error *error) {
    *state = (bale_state){0};
    if (!bale_is_variable(array))
        return bale_array_snapshot_at(&state->version, array, moment, error);
    bale_status status = look_at(state, (variable *)array, moment, error);
    if (status == BALE_OK)
        status = check_decoder((variable *)array, *state, error);
    if (status != BALE_OK) {
        bale_state_release(*state);
        *state = (bale_state){0};
    }
    return status;
}

/* Without `attributes`, those of the state are null. */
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
        *state =
            bale_state_retain((bale_state){stored.version, attributes ? stored.attributes : NULL});
    bale_state_release(stored);
    return status;
}

bale_status bale_array_state_at(bale_state *state, bale_array *array, bale_moment *moment,
                                bale_error *error) {
    return shown_state(state, array, moment, true, error);
}

bale_extents bale_array_shape(bale_array *array) {
    if (!bale_is_variable(array))
        return array->shape;
    bale_state state;
    look(&state, (variable *)array, NULL);
    const bale_extents shape =
        state.version ? state.version->shape : ((variable *)array)->last_shape;
    bale_state_release(state);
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
    look(&state, self, NULL);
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

/* Drops all that a transaction holds. The variable stays busy. */
static void abandon(variable *self) {
    for (; self->depth > 0; self->depth--)
        bale_state_release(self->levels[self->depth]);
    if (self->levels)
        bale_state_release(self->levels[0]);
    bale_free(self->levels);
    bale_path_unlock(self->lock, self->array.context);
    self->levels = NULL;
    self->lock = NULL;
    self->force_tidy = false;
}

/* Another thread may have been in the middle of a transaction when the process forked, so a child
 * cannot free its parts. */
static void forget_inherited(variable *self) {
    if (self->busy && !is_busy(self)) {
        self->levels = NULL;
        self->lock = NULL;
        self->depth = 0;
    }
}

static void destroy(bale_array *array) {
    variable *self = (variable *)array;
    forget_inherited(self);
    abandon(self);
    bale_state_release(self->committed);
    bale_holdings_release(self->holdings);
    bale_lineage_release(self->lineage);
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
void bale_variable_force_tidy(bale_array *array) { ((variable *)array)->force_tidy = true; }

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
    if (!home || !home->refresh)
        bale_array_keep(state.version);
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

bale_state *bale_variable_pending(bale_array *array) {
    variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    const bool mine = is_mine(self);
    pthread_mutex_unlock(&array->context->lock);
    return mine ? &self->levels[self->depth] : NULL;
}

/* Waits a moment at most. Returns whether the turn is this thread's. */
static bool take_turn(variable *self) {
    bale_context *context = self->array.context;
    pthread_mutex_lock(&context->lock);
    if (is_busy(self)) {
        struct timespec until;
        timespec_get(&until, TIME_UTC);
        until.tv_sec += until.tv_nsec >= 900000000;
        until.tv_nsec = (until.tv_nsec + 100000000) % 1000000000;
        pthread_cond_timedwait(&context->turn_ended, &context->lock, &until);
    }
    const bool taken = !is_busy(self);
    if (taken) {
        forget_inherited(self);
        self->busy = true;
        self->owner = pthread_self();
        self->forks = context->forks;
    }
    pthread_mutex_unlock(&context->lock);
    return taken;
}

static void end_turn(variable *self) {
    abandon(self);
    pthread_mutex_lock(&self->array.context->lock);
    const bool closed = self->closed;
    self->busy = false;
    pthread_cond_broadcast(&self->array.context->turn_ended);
    pthread_mutex_unlock(&self->array.context->lock);
    if (closed)
        bale_variable_let_go(self, true);
}

static bale_status begin_outermost(variable *self, bale_error *error) {
    if (self->closed)
        return is_closed(self, error);
    if (self->read_only && !self->home)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the array is a read-only snapshot; assign through the array that it "
                         "comes from, or make a copy");
    if (self->read_only)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the array is read-only%s",
                         self->home->lock ? "; open it with mode 'r+' to change it" : "");
    while (!take_turn(self))
        BALE_TRY(bale_context_check_cancel(self->array.context, error));
    bale_status status = BALE_NEW(self->levels, self->array.context, 4, error);
    if (status == BALE_OK && self->home)
        status = self->home->lock(&self->lock, self->home, error);
    if (status == BALE_OK)
        status = look(&self->levels[0], self, error);
    if (status == BALE_OK)
        status = check_decoder(self, self->levels[0], error);
    if (status != BALE_OK)
        end_turn(self);
    return status;
}

bale_status bale_variable_begin(bale_array *array, bale_error *error) {
    variable *self = (variable *)array;
    if (array->frozen)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the array has been made read-only");
    if (bale_variable_pending(array))
        BALE_TRY(BALE_RESERVE(self->levels, array->context, self->depth + 2, error));
    else
        BALE_TRY(begin_outermost(self, error));
    self->levels[self->depth + 1] = bale_state_retain(self->levels[self->depth]);
    self->depth++;
    return BALE_OK;
}

/* Gives `state` the version that its home made of it, and shows that to all. */
static void adopt(variable *self, bale_state *state, bale_array *version) {
    if (version) {
        bale_release(state->version);
        state->version = version;
    }
    if (!self->home || !self->home->in_place)
        install(self, bale_state_retain(*state), NULL);
}

static bale_status commit_outermost(variable *self, bool changed, bale_error *error) {
    bale_state *state = &self->levels[0];
    bale_home *home = self->home;
    bale_array *version = NULL;
    if (changed && home)
        BALE_TRY(home->commit(&version, home, *state, error));
    if (changed)
        adopt(self, state, version);
    if (!home || (!changed && !self->force_tidy))
        return BALE_OK;
    /* The commit stands, whatever becomes of this. */
    version = NULL;
    const bale_status status =
        home->tidy(&version, home, *state, self->force_tidy, changed ? NULL : error);
    if (version)
        adopt(self, state, version);
    return changed ? BALE_OK : status;
}

bale_status bale_variable_end(bale_array *array, bale_status status, bale_error *error) {
    variable *self = (variable *)array;
    if (!bale_variable_pending(array))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "this thread has no transaction on the array");
    bale_state dropped = self->levels[self->depth--], *outer = &self->levels[self->depth];
    const bool changed =
        dropped.version != outer->version || dropped.attributes != outer->attributes;
    if (status == BALE_OK) {
        const bale_state former = *outer;
        *outer = dropped;
        dropped = former;
    }
    bale_state_release(dropped);
    if (self->depth > 0)
        return status;
    if (status == BALE_OK)
        status = commit_outermost(self, changed, error);
    end_turn(self);
    return status;
}
