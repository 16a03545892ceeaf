/* The transactions of a variable: a stack of pending states, of which only its thread sees the top.
 * A member of a repository has none of its own, and takes part in the repository's. */
#include "array/overlay.h"
#include "array/repository.h"
#include "array/variable_private.h"
#include "base/memory.h"

/* Drops all that a transaction holds. The variable stays busy. */
static void drop_pending(variable *self) {
    for (; self->depth > 0; self->depth--)
        bale_state_release(self->levels[self->depth]);
    if (self->levels)
        bale_state_release(self->levels[0]);
    bale_free(self->levels);
    if (self->home && self->home->unlock)
        self->home->unlock(self->lock);
    else
        bale_path_unlock(self->lock, self->array.context);
    self->levels = NULL;
    self->lock = NULL;
    self->force_tidy = false;
}

void bale_variable_abandon(variable *self) {
    if (repository_of(self))
        bale_repository_abandon(repository_of(self), self);
    else if (!bale_turn_is_inherited(&self->turn, self->array.context))
        drop_pending(self);
}

bale_state *bale_variable_pending(bale_array *array) {
    variable *self = (variable *)array;
    bale_repository *repository = repository_of(self);
    if (repository)
        return bale_repository_has_begun(repository, self)
                   ? bale_member_pending(repository, self->home->member)
                   : NULL;
    pthread_mutex_lock(&array->context->lock);
    const bool mine = bale_turn_is_mine(&self->turn, array->context) && self->depth > 0;
    pthread_mutex_unlock(&array->context->lock);
    return mine ? &self->levels[self->depth] : NULL;
}

int64_t bale_variable_depth(bale_array *array) {
    const variable *self = (variable *)array;
    return repository_of(self) ? bale_repository_depth(repository_of(self)) : self->depth;
}

bale_box *bale_variable_last_write(bale_array *array) { return &((variable *)array)->last_write; }

bool bale_variable_is_uncommitted(bale_array *array) {
    bale_repository *repository = repository_of((variable *)array);
    return repository ? bale_repository_in_transaction(repository)
                      : bale_variable_pending(array) != NULL;
}

void bale_variable_force_tidy(bale_array *array) {
    variable *self = (variable *)array;
    if (repository_of(self))
        bale_repository_force_tidy(repository_of(self));
    else
        self->force_tidy = true;
}

static void end_turn(variable *self) {
    drop_pending(self);
    if (bale_turn_end(&self->turn, self->array.context, &self->closed))
        bale_variable_let_go(self, true);
}

static bale_status check_writable(const variable *self, bale_error *error) {
    if (self->closed)
        return bale_variable_closed(self, error);
    if (!self->read_only)
        return BALE_OK;
    if (!self->home)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "the array is a read-only snapshot; assign through the array that it "
                         "comes from, or make a copy");
    return BALE_FAIL(error, BALE_ERROR_VALUE, "the array is read-only" BALE_WAYS_TO_WRITE);
}

static bale_status begin_outermost(variable *self, bale_error *error) {
    bool inherited;
    BALE_TRY(bale_turn_take(&inherited, &self->turn, self->array.context, error));
    if (inherited) {
        self->levels = NULL;
        self->lock = NULL;
        self->depth = 0;
    }
    bale_status status = BALE_NEW(self->levels, self->array.context, 4, error);
    if (status == BALE_OK && self->home)
        status = self->home->lock(&self->lock, self->home, error);
    if (status == BALE_OK)
        status = bale_stored_state(&self->levels[0], &self->array, NULL, error);
    if (status != BALE_OK)
        end_turn(self);
    return status;
}

static bale_status check_member(variable *self, bale_error *error) {
    const bale_home *home = self->home;
    bale_state *state;
    const bale_status status = bale_member_edit(&state, home->repository, home->member, error);
    if (status == BALE_ERROR_KEY || (status == BALE_OK && !state->version))
        return BALE_FAIL(error, BALE_ERROR_KEY, "%.600s::%.200s has been removed", home->path,
                         home->member);
    BALE_TRY(status);
    BALE_TRY(bale_variable_check_form(self, state->version, error));
    return check_decoder(self, *state, error);
}

static bale_status begin_member(variable *self, bale_error *error) {
    BALE_TRY(bale_repository_begin(repository_of(self), self, error));
    const bale_status status = check_member(self, error);
    return status == BALE_OK ? BALE_OK
                             : bale_repository_end(repository_of(self), self, status, error);
}

bale_status bale_variable_begin(bale_array *array, bale_error *error) {
    variable *self = (variable *)array;
    if (array->frozen)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the array has been made read-only");
    const bool nested = bale_variable_pending(array);
    if (!nested)
        BALE_TRY(check_writable(self, error));
    if (repository_of(self))
        return begin_member(self, error);
    BALE_TRY(nested ? BALE_RESERVE(self->levels, array->context, self->depth + 2, error)
                    : begin_outermost(self, error));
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
        bale_variable_install(self, bale_state_retain(*state), NULL);
}

static bale_status commit_outermost(variable *self, bool changed, bale_error *error) {
    bale_state *state = &self->levels[0];
    bale_home *home = self->home;
    bale_array *version = NULL;
    if (changed && home) {
        if (!bale_as_overlay(state->version) || !home->takes_overlay ||
            !home->takes_overlay(state->version))
            BALE_TRY(bale_overlay_settle(&state->version, error));
        BALE_TRY(home->commit(&version, home, *state, error));
    }
    if (changed) {
        adopt(self, state, version);
        atomic_fetch_add(&self->commit_count, 1);
    }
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

/* The handle notes what it has written, to show that if the member is removed. */
static bale_status end_member(variable *self, bale_status status, bale_error *error) {
    bale_repository *repository = repository_of(self);
    bale_state state = {0};
    status = bale_repository_end(repository, self, status, error);
    if (status == BALE_OK && !bale_repository_in_transaction(repository))
        (void)bale_stored_state(&state, &self->array, NULL, NULL);
    bale_state_release(state);
    return status;
}

bale_status bale_variable_end(bale_array *array, bale_status status, bale_error *error) {
    variable *self = (variable *)array;
    if (!bale_variable_pending(array))
        return BALE_FAIL(error, BALE_ERROR_VALUE, "this thread has no transaction on the array");
    if (repository_of(self))
        return end_member(self, status, error);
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

uint64_t bale_variable_commit_count(bale_array *array) { return ((variable *)array)->commit_count; }

bool bale_variable_sleep(bale_array *array, uint64_t count, int milliseconds) {
    const variable *self = (variable *)array;
    pthread_mutex_lock(&array->context->lock);
    if (self->commit_count == count)
        bale_turn_sleep(array->context, milliseconds);
    pthread_mutex_unlock(&array->context->lock);
    return self->commit_count == count;
}
