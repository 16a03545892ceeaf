/* Writers of different members go on side by side, while that of a group excludes all below it.
 * Each first takes its own lease and then looks for the others', so at least one sees the other. A
 * member's writer steps back, and a group's waits. */
#include "format/zarr/turn.h"

#include "base/memory.h"
#include "format/zarr/batch.h"
#include "format/zarr/contents.h"
#include "format/zarr/hierarchy.h"
#include "store/queue.h"
#include "store/tree.h"

#include <errno.h>

static bool has_leases(const bale_store *store) {
    return bale_store_can(store, BALE_STORE_CONDITIONS) &&
           !bale_store_can(store, BALE_STORE_SESSION);
}

/* The key that shows a writer at work, or a dead one's commit. */
static const char *sign_in(const bale_store *store) {
    return has_leases(store) ? BALE_ZARR_LEASE : BALE_ZARR_LOG;
}

/* Moves `prefix` up to the nearest group that has the key. What may not be read counts as none. */
static bale_status find_above(bool *found, bale_path *prefix, bale_store *store, const char *name,
                              bale_error *error) {
    bale_object object = {0};
    bale_error cause = {0};
    bale_status status = BALE_OK;
    while (status == BALE_OK && !object.found && bale_zarr_go_up(prefix))
        status = bale_store_probe(&object, store, bale_zarr_key(prefix->text, name).text, &cause);
    *found = object.found;
    if (status == BALE_OK || cause.os_error == EACCES)
        return BALE_OK;
    if (error)
        *error = cause;
    return status;
}

static bale_status outwait(bale_store *store, const char *prefix, bale_error *error) {
    bale_zarr_turn *other;
    BALE_TRY(bale_zarr_turn_take(&other, store, prefix, error));
    bale_zarr_turn_end(other);
    return BALE_OK;
}

static bale_status enter(bale_zarr_turn *self, bale_error *error) {
    bale_store *store = self->store;
    for (;;) {
        bale_path above = self->prefix;
        bool busy, inherited = true;
        if (has_leases(store))
            BALE_TRY(bale_lease_take(&self->lease, &inherited, store,
                                     bale_zarr_key(above.text, BALE_ZARR_LEASE).text, error));
        if (inherited)
            BALE_TRY(bale_zarr_batch_recover(self, error));
        BALE_TRY(find_above(&busy, &above, store, sign_in(store), error));
        if (!busy)
            return BALE_OK;
        bale_lease_release(self->lease, true);
        self->lease = NULL;
        BALE_TRY(outwait(store, above.text, error));
    }
}

bale_status bale_zarr_turn_take(bale_zarr_turn **turn, bale_store *store, const char *prefix,
                                bale_error *error) {
    bale_zarr_turn *self;
    BALE_TRY(BALE_NEW(self, store->context, 1, error));
    *self = (bale_zarr_turn){bale_store_retain(store), .prefix = bale_zarr_key(prefix, "")};
    const bale_status status =
        bale_store_can(store, BALE_STORE_SESSION) ? BALE_OK : enter(self, error);
    if (status == BALE_OK)
        *turn = self;
    else
        bale_zarr_turn_end(self);
    return status;
}

void bale_zarr_turn_end(bale_zarr_turn *self) {
    if (!self)
        return;
    bale_store *store = self->store;
    bale_lease_release(self->lease, !self->unsettled);
    bale_free(self);
    bale_store_release(store);
}

/* A member's writer that has seen this turn gives its lease up at once, and one that has not ends
 * its work. So it is enough to take each lease for a moment. */
static bale_status outwait_member(const bale_zarr_turn *self, const char *key, bale_error *error) {
    bale_zarr_turn member = {self->store, .prefix = bale_zarr_key(self->prefix.text, key)};
    bool inherited = true;
    if (has_leases(self->store))
        BALE_TRY(
            bale_lease_take(&member.lease, &inherited, self->store, member.prefix.text, error));
    strrchr(member.prefix.text, '/')[1] = '\0';
    const bale_status status = inherited ? bale_zarr_batch_recover(&member, error) : BALE_OK;
    bale_lease_release(member.lease, !member.unsettled);
    return status;
}

static void drop_leases(bale_names *keys) {
    int64_t kept = 0;
    for (int64_t i = 0; i < keys->count; i++) {
        if (strcmp(bale_zarr_last_name(keys->items[i]), BALE_ZARR_LEASE) == 0)
            bale_free(keys->items[i]);
        else
            keys->items[kept++] = keys->items[i];
    }
    keys->count = kept;
}

bale_status bale_zarr_turn_list(bale_names *keys, bale_zarr_turn *self, bale_error *error) {
    bool waited = false;
    BALE_TRY(bale_store_list_tree(keys, self->store, self->prefix.text, error));
    for (int64_t i = 0; i < keys->count; i++) {
        const char *key = keys->items[i], *name = bale_zarr_last_name(key);
        if (name == key || strcmp(name, sign_in(self->store)) != 0)
            continue;
        BALE_TRY(outwait_member(self, key, error));
        waited = true;
    }
    if (waited) {
        bale_names_free(keys);
        BALE_TRY(bale_store_list_tree(keys, self->store, self->prefix.text, error));
    }
    drop_leases(keys);
    return BALE_OK;
}

bale_status bale_zarr_turn_put(bale_zarr_turn *self, bale_put put, bale_error *error) {
    const bale_path key = bale_zarr_key(self->prefix.text, put.key);
    put.key = key.text;
    BALE_TRY(bale_lease_check(self->lease, error));
    return bale_store_put_over_folder(self->store, &put, error);
}

typedef struct deletion {
    bale_zarr_turn *turn;
    char *const *keys;
} deletion;

static bale_status delete_one(void *job, int64_t number, bale_error *error) {
    const deletion *self = job;
    BALE_TRY(bale_lease_check(self->turn->lease, error));
    return bale_store_delete(
        self->turn->store, bale_zarr_key(self->turn->prefix.text, self->keys[number]).text, error);
}

bale_status bale_zarr_turn_delete(bale_zarr_turn *self, char *const *keys, int64_t count,
                                  bale_error *error) {
    return bale_store_each(self->store, count, bale_store_width(self->store, 0), delete_one,
                           &(deletion){self, keys}, error);
}

/* `folder` is empty or ends in a slash. Folders that still have chunks are not searched: an array
 * that replaces theirs takes other keys. */
static bale_status prune(bale_zarr_turn *self, const bale_names *keys, const char *folder,
                         bale_error *error) {
    bale_store *store = self->store;
    bale_names names = {0};
    bale_status status =
        bale_store_list(&names, store, bale_zarr_key(self->prefix.text, folder).text, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        const char *name = names.items[i];
        bale_path key = bale_zarr_key(folder, name);
        if (bale_is_hidden_name(name) || bale_keys_have(keys, key.text) ||
            bale_key_check(key.text, NULL) != BALE_OK)
            continue;
        const bale_path below = bale_prefix_of(key.text);
        const int64_t at = bale_keys_seek(keys, below.text);
        if (at < keys->count && !strncmp(keys->items[at], below.text, strlen(below.text))) {
            if (!bale_zarr_is_own_key(name))
                status = prune(self, keys, below.text, error);
            continue;
        }
        bale_object object;
        status = bale_store_probe(&object, store, bale_zarr_key(self->prefix.text, key.text).text,
                                  error);
        if (status != BALE_OK || object.total)
            continue;
        if ((status = prune(self, keys, below.text, error)) == BALE_OK)
            status = bale_zarr_turn_delete(self, &(char *){key.text}, 1, error);
    }
    bale_names_free(&names);
    return status;
}

bale_status bale_zarr_turn_prune(bale_zarr_turn *self, const bale_names *keys, bale_error *error) {
    if (!self->store->type->walk || bale_store_can(self->store, BALE_STORE_SESSION))
        return BALE_OK;
    bale_names now = {0};
    bale_status status =
        keys ? BALE_OK : bale_store_list_tree(&now, self->store, self->prefix.text, error);
    if (status == BALE_OK)
        status = prune(self, keys ? keys : &now, "", error);
    bale_names_free(&now);
    return status;
}

bool bale_zarr_is_unsettled(bale_store *store, const char *prefix) {
    bale_path above = bale_zarr_key(prefix, "");
    bale_object log;
    bool found = false;
    if (bale_store_can(store, BALE_STORE_SESSION) ||
        bale_store_probe(&log, store, bale_zarr_key(prefix, BALE_ZARR_LOG).text, NULL) != BALE_OK)
        return false;
    return log.found ||
           (find_above(&found, &above, store, BALE_ZARR_LOG, NULL) == BALE_OK && found);
}
