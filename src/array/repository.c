/* The life of a repository, and what its readers see. */
#include "array/moment.h"
#include "array/repository_private.h"
#include "base/memory.h"

bale_status bale_repository_new(bale_repository **repository, bale_catalog *catalog,
                                const bale_site *site, bool follows, bale_error *error) {
    const size_t size = strlen(site->path) + 1;
    bale_repository *self = *repository =
        bale_allocate(site->context, (int64_t)(sizeof *self + size), error);
    if (!self) {
        bale_catalog_release(catalog);
        return BALE_ERROR_MEMORY;
    }
    *self = (bale_repository){1, catalog->type, *site, follows, .known = catalog};
    self->site.path = memcpy(self->path, site->path, size);
    self->site.writable &= follows;
    bale_context_retain(site->context);
    return BALE_OK;
}

bale_status bale_repository_create(bale_repository **repository, const bale_catalog_type *type,
                                   const bale_site *site, bool overwrite, bale_error *error) {
    bale_file *file;
    bale_catalog *empty;
    BALE_TRY(bale_file_create(&file, site->context, site->path, error));
    file->eager = site->syncs;
    const bale_status status = type->create(&empty, file, error);
    bale_file_release(file);
    BALE_TRY(status);
    BALE_TRY(bale_repository_new(repository, empty, site, true, error));
    (*repository)->unborn = true;
    (*repository)->overwrite = overwrite;
    return BALE_OK;
}

bale_status bale_repository_pin(bale_repository **pinned, bale_repository *self,
                                bale_error *error) {
    bale_catalog *catalog;
    if (bale_repository_in_transaction(self)) {
        *pinned = bale_repository_retain(self);
        return BALE_OK;
    }
    BALE_TRY(bale_repository_catalog(&catalog, self, NULL, error));
    return bale_repository_new(pinned, catalog, &self->site, false, error);
}

bale_repository *bale_repository_retain(bale_repository *self) {
    if (self)
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    return self;
}

void bale_repository_release(bale_repository *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    bale_context *context = self->site.context;
    if (!bale_turn_is_inherited(&self->turn, context))
        bale_repository_drop_pending(self);
    bale_catalog_release(self->known);
    bale_free(self);
    bale_context_release(context);
}

static bale_catalog *known_of(bale_repository *self) {
    pthread_mutex_lock(&self->site.context->lock);
    bale_catalog *known = bale_catalog_retain(self->known);
    pthread_mutex_unlock(&self->site.context->lock);
    return known;
}

void bale_repository_suspend(bale_repository *self) {
    bale_catalog *known = known_of(self);
    known->file->may_grow = true;
    bale_file_suspend(known->file);
    bale_catalog_release(known);
}

void bale_repository_close(bale_repository *self) {
    pthread_mutex_lock(&self->site.context->lock);
    const bool now = !bale_turn_is_busy(&self->turn, self->site.context);
    self->closed = true;
    pthread_mutex_unlock(&self->site.context->lock);
    if (now)
        bale_repository_suspend(self);
}

const bale_site *bale_repository_site(const bale_repository *self) { return &self->site; }
const bale_catalog_type *bale_repository_type(const bale_repository *self) { return self->type; }
bool bale_repository_follows(const bale_repository *self) { return self->follows; }

/* A reader that a close has overtaken must not bring a descriptor back. */
void bale_repository_install(bale_repository *self, bale_catalog *next,
                             const bale_catalog *expected) {
    bale_catalog *former = NULL;
    pthread_mutex_lock(&self->site.context->lock);
    if (!expected || (self->known == expected && !self->closed)) {
        former = self->known;
        self->known = bale_catalog_retain(next);
    }
    pthread_mutex_unlock(&self->site.context->lock);
    bale_catalog_release(former);
}

static bale_status latest(bale_catalog **catalog, bale_repository *self, bale_error *error) {
    bale_catalog *known = known_of(self), *newer = NULL;
    const bale_status status = self->type->refresh(&newer, &self->site, known, error);
    if (status == BALE_OK && newer)
        bale_repository_install(self, newer, known);
    if (status == BALE_OK)
        *catalog = newer ? newer : bale_catalog_retain(known);
    bale_catalog_release(known);
    return status;
}

bale_status bale_repository_catalog(bale_catalog **catalog, bale_repository *self,
                                    bale_moment *moment, bale_error *error) {
    if (!self->follows || self->unborn || self->closed) {
        *catalog = known_of(self);
        return BALE_OK;
    }
    bale_context *context = self->site.context;
    if (moment &&
        (*catalog = bale_catalog_retain(bale_moment_find_catalog(moment, context, self->path))))
        return BALE_OK;
    BALE_TRY(latest(catalog, self, error));
    const bale_status status =
        moment ? bale_moment_note_catalog(moment, self->path, *catalog, error) : BALE_OK;
    if (status != BALE_OK)
        bale_catalog_release(*catalog);
    return status;
}

bale_status bale_repository_find(bale_state *state, bale_repository *self, const char *name,
                                 bale_moment *moment, bale_error *error) {
    bale_catalog *catalog;
    *state = (bale_state){0};
    if (bale_repository_in_transaction(self))
        return bale_journal_find(state, &self->pending.journal, name, error);
    BALE_TRY(bale_repository_catalog(&catalog, self, moment, error));
    const bale_status status = self->type->find(state, catalog, name, error);
    bale_catalog_release(catalog);
    return status;
}

bale_status bale_repository_list(bale_names *names, bale_repository *self, bale_error *error) {
    bale_catalog *catalog;
    if (bale_repository_in_transaction(self))
        return bale_journal_list(names, &self->pending.journal, error);
    BALE_TRY(bale_repository_catalog(&catalog, self, NULL, error));
    const bale_status status = self->type->list(names, catalog, error);
    bale_catalog_release(catalog);
    return status;
}
