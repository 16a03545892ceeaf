/* The transactions of a repository. The outermost takes the turn and the file's lock, and each
 * nested one is a savepoint of the journal. */
#include "array/overlay.h"
#include "array/repository_private.h"
#include "base/memory.h"
#include "base/unicode.h"

#include <bale/group.h>
#include <errno.h>

bool bale_repository_in_transaction(bale_repository *self) {
    bale_context *context = self->site.context;
    pthread_mutex_lock(&context->lock);
    const bool mine = bale_turn_is_mine(&self->turn, context);
    pthread_mutex_unlock(&context->lock);
    return mine;
}

int64_t bale_repository_depth(bale_repository *self) {
    return bale_repository_in_transaction(self) ? self->pending.depth : 0;
}

void bale_repository_drop_pending(bale_repository *self) {
    transaction *pending = &self->pending;
    bale_journal_free(&pending->journal);
    bale_free(pending->levels);
    bale_path_unlock(pending->lock, self->site.context);
    *pending = (transaction){0};
}

static void end_turn(bale_repository *self) {
    bale_repository_drop_pending(self);
    if (bale_turn_end(&self->turn, self->site.context, &self->closed))
        bale_repository_suspend(self);
}

static bale_status check_writable(const bale_repository *self, bale_error *error) {
    if (self->closed)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is closed; open it again", self->path);
    if (!self->site.writable)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "%.600s is read-only%s", self->path,
                         self->follows ? BALE_WAYS_TO_WRITE : "; change a copy, from a.copy()");
    return BALE_OK;
}

static bale_status lock(bale_repository *self, bale_error *error) {
    const bale_status status =
        bale_path_lock(&self->pending.lock, self->site.context, self->path, false, error);
    if (status == BALE_ERROR_IO && error && error->os_error == EDEADLK)
        bale_text_append(
            error->message, sizeof error->message,
            "; this thread has a transaction on the file, so write through that group");
    return status;
}

static bale_status begin_outermost(bale_repository *self, bale_error *error) {
    bale_context *context = self->site.context;
    transaction *pending = &self->pending;
    bool inherited;
    BALE_TRY(check_writable(self, error));
    BALE_TRY(bale_turn_take(&inherited, &self->turn, context, error));
    if (inherited)
        *pending = (transaction){0};
    bale_status status = BALE_NEW(pending->levels, context, 4, error);
    if (status == BALE_OK && !self->unborn)
        status = lock(self, error);
    bale_catalog *base;
    if (status == BALE_OK &&
        (status = bale_repository_catalog(&base, self, NULL, error)) == BALE_OK)
        pending->journal.base = base;
    if (status == BALE_OK) /* once it is closed, the base may not be the latest */
        status = check_writable(self, error);
    if (status != BALE_OK)
        end_turn(self);
    return status;
}

bale_status bale_repository_begin(bale_repository *self, const void *opener, bale_error *error) {
    transaction *pending = &self->pending;
    if (bale_repository_in_transaction(self))
        BALE_TRY(BALE_RESERVE(pending->levels, self->site.context, pending->depth + 1, error));
    else
        BALE_TRY(begin_outermost(self, error));
    const bool doomed = pending->depth && pending->levels[pending->depth - 1].doomed;
    pending->levels[pending->depth++] = (level){opener, pending->journal.length, doomed};
    return BALE_OK;
}

/* Takes over `next`, which may be null for no change. */
static void advance(bale_repository *self, bale_catalog *next) {
    bale_journal *journal = &self->pending.journal;
    if (!next)
        return;
    bale_repository_install(self, next, NULL);
    bale_journal_free(journal);
    journal->base = next;
}

/* After a change, that stands whatever becomes of this. Damage stays until it is overwritten or
 * removed, so after meeting some it backs off exponentially. */
static bale_status tidy(bale_repository *self, bool changed, bale_error *error) {
    if (self->tidy_pause && !self->pending.force_tidy) {
        self->tidy_pause--;
        return BALE_OK;
    }
    bale_catalog *next = NULL;
    const bale_status status = self->type->tidy(&next, &self->site, self->pending.journal.base,
                                                self->pending.force_tidy, changed ? NULL : error);
    self->tidy_pause = self->last_tidy_pause =
        status == BALE_ERROR_CORRUPT ? bale_min(2 * self->last_tidy_pause + 8, INT32_MAX) : 0;
    advance(self, status == BALE_OK ? next : NULL);
    return changed ? BALE_OK : status;
}

/* What it replaces is locked, so that none of its writers puts it back. */
static bale_status publish(bale_repository *self, bale_error *error) {
    bale_context *context = self->site.context;
    transaction *pending = &self->pending;
    if (self->overwrite && BALE_IO(context, inspect, self->path, &(bale_file_state){0}) != ENOENT)
        BALE_TRY(lock(self, error));
    BALE_TRY(
        bale_file_publish(pending->journal.base->file, self->overwrite, self->site.syncs, error));
    self->unborn = false;
    return BALE_OK;
}

static bale_status commit_outermost(bale_repository *self, bale_error *error) {
    bale_journal *journal = &self->pending.journal;
    bale_change *changes;
    bale_catalog *next = NULL;
    int64_t count;
    for (int64_t i = 0; i < journal->slot_count; i++)
        BALE_TRY(bale_overlay_settle(&journal->slots[i]->now.state.version, error));
    BALE_TRY(bale_journal_changes(&changes, &count, journal, error));
    bale_site site = self->site;
    site.syncs &= !self->unborn; /* publishing does that */
    const bale_status status =
        count || self->unborn
            ? self->type->commit(&next, &site, journal->base, changes, count, error)
            : BALE_OK;
    bale_free(changes);
    BALE_TRY(status);
    advance(self, next);
    if (self->unborn)
        return publish(self, error);
    return count || self->pending.force_tidy ? tidy(self, count, error) : BALE_OK;
}

/* The opener's innermost level in this thread, or null. */
static level *level_of(bale_repository *self, const void *opener) {
    if (!bale_repository_in_transaction(self))
        return NULL;
    for (int64_t i = self->pending.depth - 1; i >= 0; i--)
        if (self->pending.levels[i].opener == opener)
            return &self->pending.levels[i];
    return NULL;
}

bool bale_repository_has_begun(bale_repository *self, const void *opener) {
    return level_of(self, opener);
}

static void roll_back(transaction *pending, level *from) {
    bale_journal_roll_back(&pending->journal, from->savepoint);
    for (level *each = from; each < pending->levels + pending->depth; each++)
        *each = (level){each->opener, from->savepoint, true};
}

bale_status bale_repository_end(bale_repository *self, const void *opener, bale_status status,
                                bale_error *error) {
    transaction *pending = &self->pending;
    level *own = level_of(self, opener);
    if (!own)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "this thread has begun no transaction on it");
    if (status == BALE_OK && own->doomed)
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "a transaction on %.800s that began before this one was rolled back, "
                           "and this one with it",
                           self->path);
    if (status != BALE_OK)
        roll_back(pending, own);
    own->opener = NULL;
    for (level *top; (top = &pending->levels[pending->depth - 1]), !top->opener;) {
        if (--pending->depth > 0) {
            bale_journal_release(&pending->journal, top->savepoint, top[-1].savepoint);
            continue;
        }
        const bale_status committed =
            top->doomed ? status : commit_outermost(self, status == BALE_OK ? error : NULL);
        end_turn(self);
        return status == BALE_OK ? committed : status;
    }
    return status;
}

void bale_repository_abandon(bale_repository *self, const void *opener) {
    while (level_of(self, opener))
        bale_repository_end(self, opener, BALE_ERROR_CANCELLED, NULL);
}

void bale_repository_hand_over(bale_repository *self, const void *opener) {
    self->pending.levels[self->pending.depth - 1].opener = opener;
}

void bale_repository_force_tidy(bale_repository *self) { self->pending.force_tidy = true; }

static bale_status check_tag(const char *tag, bale_error *error) {
    const size_t size = strlen(tag);
    bool valid = size > 0 && size <= BALE_MAX_TAG;
    uint32_t code = 0;
    for (size_t at = 0, taken; valid && at < size; at += taken) {
        taken = bale_take_character(&code, (const uint8_t *)tag + at, size - at, BALE_UTF8);
        valid = taken > 0 && code >= ' ';
    }
    return valid ? BALE_OK
                 : BALE_FAIL(error, BALE_ERROR_VALUE,
                             "a tag is 1 to %d bytes of UTF-8, without control characters",
                             BALE_MAX_TAG);
}

static bale_status change_tag(bale_repository *self, const char *tag, bool remove,
                              bale_error *error) {
    bale_catalog *base = self->pending.journal.base, *next;
    const bale_status found = bale_catalog_require_tag(base, tag, error);
    if (found == BALE_OK && !remove)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "a commit has that tag already; untag it first");
    if (found != BALE_ERROR_KEY || remove)
        BALE_TRY(found);
    BALE_TRY(self->type->tag(&next, &self->site, base, tag, remove, error));
    advance(self, next);
    return tidy(self, true, error);
}

/* Within a transaction it would be unclear whether the tag is for the commit before or after. */
bale_status bale_repository_tag(bale_repository *self, const char *tag, bool remove,
                                bale_error *error) {
    if (!remove)
        BALE_TRY(check_tag(tag, error));
    if (bale_repository_in_transaction(self))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "tags cannot change within a transaction; do that before or after it");
    BALE_TRY(begin_outermost(self, error));
    const bale_status status = change_tag(self, tag, remove, error);
    end_turn(self);
    return status;
}
