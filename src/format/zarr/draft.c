/* Chunks go to their keys as they are made, and the documents wait in a journal for the commit.
 *
 * An array that replaces another takes the other of Zarr's two separators, so "c.0.1" follows
 * "c/0/1", and the reverse. Both sets of chunks then lie side by side until the new metadata is
 * put, and the old set goes after that. Where no separator tells the keys apart, as with "0" of
 * version 2, the chunks wait in the journal too. */
#include "format/zarr/draft.h"

#include "base/memory.h"
#include "format/zarr/batch.h"
#include "format/zarr/contents.h"
#include "format/zarr/hierarchy.h"
#include "store/queue.h"
#include "store/tree.h"

#include <errno.h>

typedef struct draft {
    bale_store base;
    bale_zarr_turn *turn;
    bale_queue *queue;
    bale_zarr_journal *journal;
    bale_names old;     /* all keys that were there */
    bool *claimed;      /* for each: it is deleted already, or the journal has it */
    bale_table waiting; /* the prefixes of the arrays whose chunks go to the journal */
    atomic_bool sent;   /* a put has gone to the store */
    int format;
    bool in_group;
    int missing; /* the groups above it that have to be made */
} draft;

static bool in_session(const draft *self) {
    return bale_store_can(self->turn->store, BALE_STORE_SESSION);
}

static bale_status get(bale_object *object, bale_store *store, const bale_request *request,
                       bale_error *error) {
    bale_zarr_entry entry;
    return bale_zarr_journal_find(&entry, ((draft *)store)->journal, INT64_MAX, request->key) < 0
               ? BALE_OK
               : bale_zarr_entry_read(object, &entry, request, error);
}

static bale_status list(bale_names *names, bale_store *store, const char *prefix,
                        bale_error *error) {
    bale_zarr_journal *journal = ((draft *)store)->journal;
    const size_t length = strlen(prefix);
    for (int64_t number = 0; number < journal->count; number++) {
        const bale_zarr_entry entry = bale_zarr_journal_at(journal, number);
        if (entry.file && strncmp(entry.key, prefix, length) == 0)
            BALE_TRY(bale_names_add(names, store->context, error, "%.*s",
                                    (int)strcspn(entry.key + length, "/"), entry.key + length));
    }
    return BALE_OK;
}

/* Nothing changes the table while chunks are written. */
static bool has_to_wait(const draft *self, const char *key) {
    bale_path prefix = bale_zarr_key(key, "");
    for (char *end = strchr(prefix.text, '\0'); self->waiting.count && end-- > prefix.text;) {
        if (end > prefix.text && end[-1] != '/')
            continue;
        *end = '\0';
        const bale_zarr_hash hash = bale_zarr_hash_of(prefix.text);
        if (bale_table_get(&self->waiting, hash.low, hash.high) >= 0)
            return true;
    }
    return false;
}

static bale_status put_key(bool *done, bale_store *store, const bale_put *put, bale_error *error) {
    (void)done;
    draft *self = (draft *)store;
    bale_zarr_turn *turn = self->turn;
    const bool is_document = bale_zarr_is_metadata_key(bale_zarr_last_name(put->key));
    if (is_document || has_to_wait(self, put->key)) {
        BALE_TRY(bale_zarr_journal_put(self->journal, put->key, put->data, put->size, error));
        if (!in_session(self) || self->old.count)
            return BALE_OK;
    }
    self->sent = true;
    if (is_document)
        return bale_zarr_turn_put(turn, *put, error);
    static const bale_object absent;
    const bale_path key = bale_zarr_key(turn->prefix.text, put->key);
    bale_put chunk = {key.text, put->size, put->data};
    if (turn->lease)
        bale_put_expect(&chunk, turn->store, &absent);
    BALE_TRY(bale_lease_check(turn->lease, error));
    return bale_queue_put(self->queue, &chunk, error);
}

static void destroy(bale_store *store) {
    draft *self = (draft *)store;
    bale_zarr_journal_release(self->journal);
    bale_names_free(&self->old);
    bale_free(self->claimed);
    bale_table_free(&self->waiting);
}

/* Finds the nearest group above, and counts those that are missing on the way. */
static bale_status find_group(draft *self, int asked, bale_error *error) {
    bale_store *store = self->turn->store;
    bale_path above = self->turn->prefix;
    while (!self->format && bale_zarr_go_up(&above)) {
        bale_zarr_node node;
        const bale_status status = bale_zarr_node_read(&node, store, above.text, 0, 0, error);
        const bool is_array = node.format && !node.is_group;
        self->in_group = true;
        self->format = node.format;
        self->missing += !node.format;
        bale_zarr_node_free(&node);
        BALE_TRY(status);
        if (is_array)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is not a Zarr group",
                             bale_store_path(store, above.text).text);
    }
    return bale_zarr_choose_format(&self->format, asked, error);
}

/* Chunks without any metadata are what a killed writer has left, and stand in no one's way. */
static bale_status check_old(const draft *self, bool replace, bale_error *error) {
    for (int64_t i = 0; i < self->old.count; i++) {
        const char *key = self->old.items[i], *name = bale_zarr_last_name(key);
        const bool is_own = bale_zarr_is_own_key(key);
        if (!replace &&
            (!is_own || (bale_zarr_is_metadata_key(name) && strcmp(key, ".zattrs") != 0)))
            return bale_io_checked(EEXIST, "create", self->base.name, error);
        if (!is_own)
            return BALE_FAIL(
                error, BALE_ERROR_VALUE,
                "%.400s/%.400s is no part of the Zarr store that holds it; bale leaves both alone",
                self->base.name, key);
    }
    return BALE_OK;
}

static bale_status take_turn(draft *self, bale_store *store, const char *prefix, bool replace,
                             bale_error *error) {
    bale_context *context = store->context;
    BALE_TRY(bale_zarr_journal_new(&self->journal, context, NULL, NULL, error));
    BALE_TRY(bale_zarr_turn_take(&self->turn, store, prefix, error));
    BALE_TRY(bale_zarr_turn_list(&self->old, self->turn, error));
    BALE_TRY(check_old(self, replace, error));
    BALE_TRY(BALE_NEW(self->claimed, context, self->old.count + 1, error));
    for (int64_t i = 0; !in_session(self) && i < self->old.count; i++) {
        const char *key = self->old.items[i];
        if ((self->claimed[i] = bale_zarr_is_metadata_key(bale_zarr_last_name(key))))
            BALE_TRY(bale_zarr_journal_add(self->journal, (bale_zarr_entry){key}, error));
    }
    return BALE_OK;
}

static void give_up(draft *self) {
    bale_zarr_turn_end(self->turn);
    bale_store_release(&self->base);
}

static draft *new_draft(bale_store *store, const char *key, bale_error *error) {
    static const bale_store_type type = {.name = "a new Zarr store",
                                         .can = BALE_STORE_LISTS | BALE_STORE_WRITES,
                                         .get = get,
                                         .list = list,
                                         .put = put_key,
                                         .destroy = destroy};
    return bale_store_new(store->context, &type, sizeof(draft), bale_store_path(store, key).text,
                          error);
}

static bale_status start(draft **out, bale_store *store, const char *key, bool replace,
                         bale_error *error) {
    draft *self = *out = new_draft(store, key, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    const bale_status status = take_turn(self, store, bale_prefix_of(key).text, replace, error);
    if (status != BALE_OK)
        give_up(self);
    return status;
}

bale_status bale_zarr_draft_begin(bale_store **out, int *format, bale_store *store, const char *key,
                                  bool replace, bale_error *error) {
    draft *self;
    BALE_TRY(start(&self, store, key, replace, error));
    bale_status status = find_group(self, *format, error);
    if (status == BALE_OK && self->old.count)
        status = bale_zarr_turn_prune(self->turn, &self->old, error);
    if (status == BALE_OK)
        status = bale_queue_new(&self->queue, store, error);
    if (status != BALE_OK) {
        give_up(self);
        return status;
    }
    *format = self->format;
    *out = &self->base;
    return BALE_OK;
}

/* Gives the new array keys that the old node at its prefix never looks for, if there are such. */
static bool keep_apart(bale_zarr_key_form *form, const bale_zarr_node *old) {
    const bale_zarr_key_form taken = bale_zarr_key_form_of(old);
    if (old->is_group || taken.ndim < 0)
        return false;
    if (taken.has_c != form->has_c)
        return true;
    const int bare = !form->has_c; /* up to so many dimensions, a key has no separator */
    form->separator = taken.ndim > bare && taken.separator == '.' ? '/' : '.';
    return form->ndim > bare;
}

static bale_status choose_keys(bool *apart, bale_zarr_key_form *form, const draft *self,
                               const char *prefix, bale_error *error) {
    bale_zarr_node old = {0};
    bale_error cause;
    bool present = false;
    for (int kind = 0; kind < 3; kind++)
        present |= bale_keys_have(
            &self->old, bale_zarr_key(prefix, bale_zarr_node_key(kind ? 2 : 3, kind == 2)).text);
    if (in_session(self) || !present) {
        /* The keys of a member "c" or "0" may be those of an old array that it lies within. */
        *apart =
            !self->old.count || (!in_session(self) && !(*prefix && strchr("c0123456789", *prefix) &&
                                                        !prefix[strspn(prefix, "c0123456789./")]));
        return BALE_OK;
    }
    const bale_status status = bale_zarr_node_read(
        &old, self->turn->store, bale_zarr_key(self->turn->prefix.text, prefix).text, 0, 0, &cause);
    *apart = status == BALE_OK && keep_apart(form, &old);
    bale_zarr_node_free(&old);
    if (status != BALE_ERROR_IO && status != BALE_ERROR_MEMORY)
        return BALE_OK; /* a damaged one can be replaced too */
    if (error)
        *error = cause;
    return status;
}

/* On a server that has folders, "0/1" or the member "c" would keep out the chunk "0" or "c". */
static bool is_in_the_way(const char *key) {
    bale_path first = bale_zarr_key(key, "");
    first.text[strcspn(key, "/")] = '\0';
    return bale_zarr_has_form(first.text, &(bale_zarr_key_form){-1, .separator = '/'});
}

/* And the chunk "c" would keep out that member. */
static bale_status clear_above(draft *self, const char *prefix, bale_error *error) {
    bale_path key = bale_zarr_key(prefix, "");
    for (char *slash; (slash = strrchr(key.text, '/'));) {
        *slash = '\0';
        if (!bale_keys_have(&self->old, key.text))
            continue;
        self->claimed[bale_keys_seek(&self->old, key.text)] = true;
        BALE_TRY(bale_zarr_journal_add(self->journal, (bale_zarr_entry){key.text}, error));
    }
    return BALE_OK;
}

/* No old key may show through where the new array leaves a chunk out. */
static bale_status clear_keys(draft *self, const bale_zarr_key_form *form, const char *prefix,
                              bool at_once, bale_error *error) {
    const size_t length = strlen(prefix);
    char **doomed = NULL;
    int64_t count = 0;
    bale_status status = at_once ? BALE_OK : clear_above(self, prefix, error);
    for (int64_t i = bale_keys_seek(&self->old, prefix);
         status == BALE_OK && i < self->old.count && !strncmp(self->old.items[i], prefix, length);
         i++) {
        char *key = self->old.items[i];
        if (!bale_zarr_has_form(key + length, form) && (at_once || !is_in_the_way(key + length)))
            continue;
        self->claimed[i] = true;
        if (!at_once)
            status = bale_zarr_journal_add(self->journal, (bale_zarr_entry){key}, error);
        else if ((status = BALE_RESERVE(doomed, self->base.context, count + 1, error)) == BALE_OK)
            doomed[count++] = key;
    }
    if (status == BALE_OK)
        status = bale_zarr_turn_delete(self->turn, doomed, count, error);
    bale_free(doomed);
    return status;
}

bale_status bale_zarr_draft_place(bale_store *store, bale_zarr_node *node, const char *prefix,
                                  bale_error *error) {
    draft *self = (draft *)store;
    const bale_zarr_key_form usual = bale_zarr_key_form_of(node);
    const bale_zarr_hash hash = bale_zarr_hash_of(prefix);
    bale_zarr_key_form form = usual;
    bool apart, valid = true;
    BALE_TRY(choose_keys(&apart, &form, self, prefix, error));
    if (!apart) {
        BALE_TRY(bale_table_put(&self->waiting, store->context, hash.low, hash.high, 0, error));
        form = usual;
    }
    json_object *encoding = bale_json_get(node->document, "chunk_key_encoding");
    bale_json_set(encoding ? bale_json_get(encoding, "configuration") : node->document,
                  encoding ? "separator" : "dimension_separator",
                  json_object_new_string_len(&form.separator, 1), &valid);
    BALE_TRY(bale_allocated(valid, error));
    return in_session(self) ? BALE_OK : clear_keys(self, &form, prefix, apart, error);
}

/* Deletes the old keys that are left. */
static bale_status sweep(draft *self, bale_error *error) {
    char **doomed;
    int64_t count = 0;
    BALE_TRY(BALE_NEW(doomed, self->base.context, self->old.count + 1, error));
    for (int64_t i = 0; i < self->old.count; i++)
        if (!self->claimed[i])
            doomed[count++] = self->old.items[i];
    const bale_status status = bale_zarr_turn_delete(self->turn, doomed, count, error);
    bale_free(doomed);
    return status;
}

static bale_status commit_journal(draft *self, bale_error *error) {
    bale_zarr_batch batch = {self->turn, true, !self->old.count};
    bale_status status = bale_zarr_batch_add(&batch, self->journal, self->journal->count, error);
    const bool had_root = bale_keys_have(&self->old, ".zarray") || /* which version 2's go with */
                          bale_keys_have(&self->old, ".zgroup");
    for (int64_t i = 0; i < batch.count; i++) {
        bale_zarr_change *change = &batch.changes[i];
        change->probed = !in_session(self) && !bale_keys_have(&self->old, change->key);
        change->unseen = !had_root && strcmp(change->key, ".zattrs") == 0;
    }
    if (status == BALE_OK && !in_session(self))
        status = bale_zarr_batch_probe(&batch, error);
    if (status == BALE_OK)
        status = bale_zarr_batch_commit(&batch, error);
    bale_free(batch.changes);
    return status;
}

static bale_status commit(draft *self, bale_error *error) {
    if (in_session(self)) {
        BALE_TRY(sweep(self, error));
        return self->old.count ? commit_journal(self, error) : BALE_OK;
    }
    BALE_TRY(commit_journal(self, error));
    self->sent = false;
    const bale_status status = sweep(self, error);
    return BALE_EXPLAIN(status, error, "%s is changed, but some of its old chunks are left",
                        self->base.name);
}

static bale_status complete(draft *self, bale_error *error) {
    bale_zarr_node root;
    const bale_status status = bale_zarr_node_read(&root, &self->base, "", self->format, 0, error);
    const bool is_group = root.is_group;
    bale_zarr_node_free(&root);
    BALE_TRY(status);
    if (is_group && !self->in_group && !in_session(self))
        BALE_TRY(bale_zarr_consolidate_store(&self->base, false, error));
    return bale_zarr_make_parents(self->turn->store, self->turn->prefix.text, self->missing,
                                  self->format, error);
}

/* Deletes what it has put. What it cannot, the next save or removal does. */
static void discard(draft *self) {
    bale_names keys = {0};
    char **own = NULL;
    int64_t count = 0;
    bale_without_callbacks++;
    if (bale_zarr_turn_list(&keys, self->turn, NULL) == BALE_OK &&
        BALE_NEW(own, self->base.context, keys.count + 1, NULL) == BALE_OK) {
        bool outrun = false; /* by a writer that takes no turns, whose chunks these may be */
        for (int64_t i = 0; i < keys.count; i++) {
            char *key = keys.items[i];
            if (bale_keys_have(&self->old, key) || !bale_zarr_is_own_key(key))
                continue;
            outrun |= !in_session(self) && bale_zarr_is_metadata_key(bale_zarr_last_name(key));
            own[count++] = key;
        }
        bale_zarr_turn_delete(self->turn, own, outrun ? 0 : count, NULL);
    }
    bale_without_callbacks--;
    bale_free(own);
    bale_names_free(&keys);
}

bale_status bale_zarr_draft_end(bale_store *store, bale_status status, bale_error *error) {
    draft *self = (draft *)store;
    status = bale_queue_finish(self->queue, status, error);
    if (status == BALE_OK)
        status = complete(self, error);
    if (status == BALE_OK)
        status = commit(self, error);
    if (status != BALE_OK && self->sent && !self->turn->unsettled)
        discard(self);
    bale_zarr_turn_end(self->turn);
    return status;
}

bale_status bale_zarr_draft_share(const char **token, bale_store *store, bale_error *error) {
    draft *self = (draft *)store;
    if (!self->turn->lease || self->waiting.count)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "%.800s cannot be saved in parts, since %s",
                         store->name,
                         self->turn->lease ? "its old chunks have the same keys"
                                           : "the store has no conditional puts");
    self->sent = true;
    *token = bale_lease_token(self->turn->lease);
    return BALE_OK;
}

/* The turn is another's, so this one's has no lease. */
static bale_status join(draft *self, bale_store *store, const char *key, const char *token,
                        bale_error *error) {
    BALE_TRY(bale_lease_confirm(store, bale_key_join(key, BALE_ZARR_LEASE).text, token, error));
    BALE_TRY(BALE_NEW(self->turn, store->context, 1, error));
    *self->turn = (bale_zarr_turn){bale_store_retain(store), .prefix = bale_prefix_of(key)};
    BALE_TRY(bale_zarr_journal_new(&self->journal, store->context, NULL, NULL, error));
    return bale_queue_new(&self->queue, store, error);
}

bale_status bale_zarr_draft_join(bale_store **out, bale_context *context, const char *url,
                                 const char *token, const bale_remote_options *remote,
                                 bale_error *error) {
    bale_store *store;
    bale_path key;
    BALE_TRY(bale_store_open_top(&store, &key, context, url, remote, error));
    draft *self = new_draft(store, key.text, error);
    const bale_status status = self ? join(self, store, key.text, token, error) : BALE_ERROR_MEMORY;
    if (status == BALE_OK)
        *out = &self->base;
    else if (self)
        give_up(self);
    bale_store_release(store);
    return status;
}

bale_status bale_zarr_draft_leave(bale_store *store, bale_status status, bale_error *error) {
    status = bale_queue_finish(((draft *)store)->queue, status, error);
    give_up((draft *)store);
    return status;
}

/* It is replaced by an empty draft. */
bale_status bale_zarr_remove_key(bool *found, bale_store *store, const char *key,
                                 bale_error *error) {
    draft *self;
    BALE_TRY(start(&self, store, key, true, error));
    *found = self->old.count > 0;
    bale_status status = commit(self, error);
    const bool prunes = status == BALE_OK && *found && self->turn->lease;
    if (prunes)
        status = bale_zarr_turn_prune(self->turn, NULL, error);
    give_up(self);
    /* Its own folder, which has had the lease until now, would still match patterns. */
    return prunes && status == BALE_OK && *key ? bale_store_delete(store, key, error) : status;
}
