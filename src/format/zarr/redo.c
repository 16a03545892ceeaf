/* A redo log, made of files. In the workspace, the new chunk "c/3/0" is the file
 * ".bale-+c_3_0.tmp", and an empty ".bale--c_3_0.tmp" asks for its removal. The documents have the
 * same form. An append that adds the chunk "c/4" takes these steps, with a sync after each:
 *
 *     1. put ".bale-+c_4.tmp" and ".bale-+zarr.json.tmp" into the workspace
 *     2. put the mark, ".bale-commit": this is the commit
 *     3. rename the first to "c/4"
 *     4. rename the second to "zarr.json"
 *     5. delete the mark
 *
 * After a crash without the mark, the workspace is discarded. With it, whoever comes next renames
 * what is still there, which is right however often it is interrupted. */
#include "format/zarr/redo.h"

#include "base/memory.h"
#include "format/zarr/hierarchy.h"

#include <errno.h>
#include <unistd.h>

#define WORKSPACE ".bale-commit" BALE_PRIVATE
#define MARK ".bale-commit"
#define PREFIX ".bale-"

/* How often, a millisecond apart, a reader that cannot take the lock looks for the commit's end. */
enum { PATIENCE = 5000 };

static void replace_all(char *text, char from, char to) {
    while ((text = strchr(text, from)))
        *text = to;
}

/* It is private until it has inherited, unless the table would leave it so. */
static bale_path staged_key(const bale_zarr_redo *self, char action, const char *key) {
    bale_path name = {WORKSPACE "/"};
    bale_text_append(name.text, sizeof name.text, PREFIX "%c%s%s", action, key,
                     self->workspace.context->io.inherit ? BALE_PRIVATE : ".new");
    replace_all(name.text + sizeof WORKSPACE, '/', '_');
    return name;
}

/* Gives the action, or 0 for any other name. */
static char parse_name(bale_path *key, const char *name) {
    const int start = sizeof PREFIX, length = (int)strlen(name) - start - (int)strlen(BALE_PRIVATE);
    if (length <= 0 || strncmp(name, PREFIX, sizeof PREFIX - 1) != 0 ||
        !strchr("+-", name[start - 1]))
        return 0;
    key->text[0] = '\0';
    bale_text_append(key->text, sizeof key->text, "%.*s", length, name + start);
    replace_all(key->text, '_', '/');
    const bool of_chunk = !key->text[strspn(key->text, "c0123456789./")];
    if (bale_key_check(key->text, NULL) != BALE_OK ||
        !(of_chunk || bale_zarr_is_metadata_key(key->text)))
        return 0;
    return name[start - 1];
}

/* A key that has changed after `since` is left alone: another program has written it meanwhile. */
static bale_status apply_one(const bale_zarr_redo *self, const char *name, char action,
                             const char *key, uint64_t since, bale_error *error) {
    bale_context *context = self->workspace.context;
    const bale_path path = bale_store_path(self->store, key);
    bale_file_state state;
    if (since != UINT64_MAX && BALE_IO(context, inspect, path.text, &state) == 0 &&
        state.stamp > since)
        return BALE_OK;
    return action == '-'
               ? bale_store_delete(self->store, key, error)
               : bale_tree_move(context, bale_path_join(self->workspace.folder.text, name).text,
                                path.text, self->durable, error);
}

/* Syncs each folder on the way to a file once, from the top. */
static bale_status sync_folders(const bale_zarr_redo *self, bale_path path, bale_table *done,
                                bale_error *error) {
    bale_context *context = self->workspace.context;
    for (char *slash = path.text + strlen(self->store->name); slash;
         *slash = '/', slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const bale_zarr_hash hash = bale_zarr_hash_of(path.text);
        if (bale_table_get(done, hash.low, hash.high) >= 0)
            continue;
        BALE_TRY(bale_table_put(done, context, hash.low, hash.high, 0, error));
        const int failure = BALE_IO(context, sync_folder, path.text);
        BALE_TRY(bale_io_checked(failure == ENOENT ? 0 : failure, "sync", path.text, error));
    }
    return BALE_OK;
}

/* For other programs' sake, the metadata comes once the chunks are durable. */
static bale_status apply(const bale_zarr_redo *self, const bale_names *names, uint64_t since,
                         bale_error *error) {
    enum { PLACE_CHUNKS, SYNC_CHUNKS, PLACE_DOCUMENTS, SYNC_DOCUMENTS };
    bale_status status = BALE_OK;
    for (int step = PLACE_CHUNKS; step <= SYNC_DOCUMENTS; step++) {
        bale_table synced = {0};
        for (int64_t i = 0; status == BALE_OK && i < names->count; i++) {
            bale_path key;
            const char action = parse_name(&key, names->items[i]);
            if (!action || bale_zarr_is_metadata_key(key.text) != (step >= PLACE_DOCUMENTS))
                continue;
            if (step == PLACE_CHUNKS || step == PLACE_DOCUMENTS)
                status = apply_one(self, names->items[i], action, key.text, since, error);
            else if (self->durable)
                status = sync_folders(self, bale_store_path(self->store, key.text), &synced, error);
        }
        bale_table_free(&synced);
    }
    return status;
}

static bale_status sync_array(const bale_zarr_redo *self, bale_error *error) {
    return self->durable
               ? bale_path_sync(self->workspace.context, self->workspace.folder.text, error)
               : BALE_OK;
}

static bale_status remove_mark(bale_zarr_redo *self, bale_error *error) {
    BALE_TRY(bale_store_delete(self->store, MARK, error));
    self->committed = false;
    return sync_array(self, error);
}

/* Finishes a dead writer's commit, if the mark is there. */
static bale_status recover(bale_zarr_redo *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    bale_file_state mark;
    const int failure =
        BALE_IO(context, inspect, bale_path_join(self->store->name, MARK).text, &mark);
    if (!(self->committed = failure != ENOENT))
        return BALE_OK;
    BALE_TRY(bale_io_checked(failure, "open", self->store->name, error));
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, self->workspace.folder.text, error);
    if (status == BALE_OK)
        status = apply(self, &names, mark.stamp, error);
    bale_names_free(&names);
    BALE_TRY(status);
    bale_zarr_update_parents(context, self->store->name, true, NULL);
    return remove_mark(self, error);
}

bale_status bale_zarr_redo_settle(bool *met, bale_store *store, bale_error *error) {
    bale_context *context = store->context;
    const char *path = store->name;
    const bale_path mark = bale_path_join(path, MARK);
    bale_zarr_redo self;
    bale_error cause;
    *met = false;
    for (int looks = 1; BALE_IO(context, inspect, mark.text, &(bale_file_state){0}) == 0; looks++) {
        *met = true;
        self = (bale_zarr_redo){.store = store, .durable = true};
        bale_status status = bale_workspace_enter(&self.workspace, context,
                                                  bale_path_join(path, WORKSPACE).text, &cause);
        if (status == BALE_OK) {
            status = recover(&self, &cause);
            bale_workspace_leave(&self.workspace, self.committed);
        } else if (looks < PATIENCE && (cause.os_error == EACCES || cause.os_error == EROFS)) {
            BALE_TRY(bale_context_check_cancel(context, error));
            usleep(1000);
            continue;
        }
        if (status != BALE_OK && error)
            *error = cause;
        return BALE_EXPLAIN(
            status, error,
            "%s has an unfinished commit, which a user who may write to it finishes by reading it",
            path);
    }
    return BALE_OK;
}

/* The workspace is open to the array's other writers, who may have to clear it. */
static bale_status prepare(bale_zarr_redo *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    const char *folder = self->workspace.folder.text;
    const bale_path chunks = bale_path_join(self->store->name, "c");
    bale_file_state state;
    const bool nested = BALE_IO(context, inspect, chunks.text, &state) == 0 && state.is_folder;
    BALE_TRY(recover(self, error));
    BALE_TRY(bale_workspace_clear(&self->workspace, error));
    bale_path_inherit(context, bale_path_join(folder, BALE_WORKSPACE_LOCK).text,
                      bale_path_join(self->store->name, self->document).text, false, NULL);
    bale_path_inherit(context, folder, nested ? chunks.text : self->store->name, false, NULL);
    return BALE_OK;
}

bale_status bale_zarr_redo_begin(bale_zarr_redo *self, bale_store *store, int format, bool durable,
                                 bale_error *error) {
    *self = (bale_zarr_redo){.store = store, bale_zarr_node_key(format, false), durable};
    BALE_TRY(bale_workspace_enter(&self->workspace, store->context,
                                  bale_store_path(store, WORKSPACE).text, error));
    const bale_status status = prepare(self, error);
    return status == BALE_OK ? BALE_OK : bale_zarr_redo_end(self, status, error);
}

/* Whatever could keep a key from its place must show now, before the commit. */
static bale_status check_place(const bale_zarr_redo *self, const char *key, bale_error *error) {
    return bale_tree_check_writable(self->store->context, self->store->name, key, error);
}

/* A new key is as private as the metadata. */
static bale_status take_after(const bale_zarr_redo *self, const char *staged, const char *key,
                              bale_error *error) {
    bale_context *context = self->workspace.context;
    const bale_path path = bale_path_join(self->store->name, key);
    const bool replaces = BALE_IO(context, inspect, path.text, &(bale_file_state){0}) != ENOENT;
    return bale_path_inherit(
        context, bale_store_path(self->store, staged).text,
        bale_path_join(self->store->name, replaces ? key : self->document).text, replaces, error);
}

bale_status bale_zarr_redo_add_chunk(const bale_zarr_redo *self, const bale_zarr_entry *entry,
                                     bale_error *error) {
    const bale_path path = bale_store_path(self->store, entry->key);
    if (!entry->file &&
        BALE_IO(self->workspace.context, inspect, path.text, &(bale_file_state){0}) == ENOENT)
        return BALE_OK;
    const bale_path staged = staged_key(self, entry->file ? '+' : '-', entry->key);
    const bale_put put = {staged.text,
                          entry->size,
                          "",
                          entry->file,
                          entry->file ? entry->extent->offset : 0,
                          bale_zarr_durability(!self->durable),
                          BALE_PUT_IF_ABSENT};
    BALE_TRY(check_place(self, entry->key, error));
    BALE_TRY(bale_store_put(NULL, self->store, &put, error));
    return take_after(self, staged.text, entry->key, error);
}

static bale_status add_document(const bale_zarr_redo *self, const char *key, json_object *document,
                                bale_error *error) {
    const bale_path staged = staged_key(self, '+', key);
    BALE_TRY(check_place(self, key, error));
    BALE_TRY(bale_zarr_write_json(self->store, staged.text, document,
                                  bale_zarr_durability(!self->durable), error));
    return take_after(self, staged.text, key, error);
}

bale_status bale_zarr_redo_add_node(const bale_zarr_redo *self, const bale_zarr_node *node,
                                    bale_error *error) {
    BALE_TRY(add_document(self, self->document, node->document, error));
    return node->attributes ? add_document(self, ".zattrs", node->attributes, error) : BALE_OK;
}

static bale_status put_mark(bale_zarr_redo *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    if (self->durable)
        BALE_TRY(bale_tree_sync(context, self->workspace.folder.text, error));
    BALE_TRY(sync_array(self, error));
    BALE_TRY(bale_store_put(NULL, self->store, &(bale_put){MARK, 0, ""}, error));
    self->committed = true;
    return sync_array(self, error);
}

static bale_status commit(bale_zarr_redo *self, const bale_names *names, bale_error *error) {
    int64_t count = 0;
    bool has_node = false;
    for (int64_t i = 0; i < names->count; i++) {
        bale_path key;
        const bool staged = parse_name(&key, names->items[i]);
        count += staged;
        has_node |= staged && bale_zarr_is_metadata_key(key.text);
    }
    bale_status status = count > 1 ? put_mark(self, error) : BALE_OK; /* one rename needs no log */
    if (status == BALE_OK)
        status = apply(self, names, UINT64_MAX, error);
    if (self->committed)
        (void)BALE_EXPLAIN(status, error,
                           "the change of %s is recorded, and its next use finishes it",
                           self->store->name);
    BALE_TRY(status);
    if (has_node)
        status = bale_zarr_update_parents(self->workspace.context, self->store->name, self->durable,
                                          error);
    const bale_status ended =
        self->committed ? remove_mark(self, status == BALE_OK ? error : NULL) : BALE_OK;
    return status == BALE_OK ? ended : status;
}

bale_status bale_zarr_redo_end(bale_zarr_redo *self, bale_status status, bale_error *error) {
    bale_names names = {0};
    if (status == BALE_OK)
        status =
            bale_tree_list(&names, self->workspace.context, self->workspace.folder.text, error);
    if (status == BALE_OK)
        status = commit(self, &names, error);
    bale_names_free(&names);
    bale_workspace_leave(&self->workspace, self->committed);
    return status;
}
