/* In the workspace, the new chunk "c/3/0" is the file ".bale-+c_3_0.tmp", and an empty
 * ".bale--c_3_0.tmp" asks for its removal. The documents have the same form. */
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
static bale_path staged_name(const bale_zarr_redo *self, char action, const char *key) {
    bale_path name = {""};
    bale_text_append(name.text, sizeof name.text, PREFIX "%c%s%s", action, key,
                     self->workspace.context->io.inherit ? BALE_PRIVATE : ".new");
    replace_all(name.text, '/', '_');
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
                             const char *path, uint64_t since, bale_error *error) {
    bale_context *context = self->workspace.context;
    bale_file_state state;
    if (since != UINT64_MAX && BALE_IO(context, inspect, path, &state) == 0 && state.stamp > since)
        return BALE_OK;
    return action == '-'
               ? bale_tree_remove(context, path, error)
               : bale_tree_move(context, bale_path_join(self->workspace.folder.text, name).text,
                                path, self->durable, error);
}

/* Syncs each folder on the way to a file once, from the top. */
static bale_status sync_folders(const bale_zarr_redo *self, bale_path path, bale_table *done,
                                bale_error *error) {
    bale_context *context = self->workspace.context;
    for (char *slash = path.text + strlen(self->path); slash;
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
            const bale_path path = bale_path_join(self->path, key.text);
            if (step == PLACE_CHUNKS || step == PLACE_DOCUMENTS)
                status = apply_one(self, names->items[i], action, path.text, since, error);
            else if (self->durable)
                status = sync_folders(self, path, &synced, error);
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
    BALE_TRY(
        bale_tree_remove(self->workspace.context, bale_path_join(self->path, MARK).text, error));
    self->committed = false;
    return sync_array(self, error);
}

/* Finishes a dead writer's commit, if the mark is there. */
static bale_status recover(bale_zarr_redo *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    bale_file_state mark;
    const int failure = BALE_IO(context, inspect, bale_path_join(self->path, MARK).text, &mark);
    if (!(self->committed = failure != ENOENT))
        return BALE_OK;
    BALE_TRY(bale_io_checked(failure, "open", self->path, error));
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, self->workspace.folder.text, error);
    if (status == BALE_OK)
        status = apply(self, &names, mark.stamp, error);
    bale_names_free(&names);
    BALE_TRY(status);
    bale_zarr_update_parents(context, self->path, true, NULL);
    return remove_mark(self, error);
}

bale_status bale_zarr_redo_settle(bool *met, bale_context *context, const char *path,
                                  bale_error *error) {
    const bale_path mark = bale_path_join(path, MARK);
    bale_zarr_redo self;
    bale_error cause;
    *met = false;
    for (int looks = 1; BALE_IO(context, inspect, mark.text, &(bale_file_state){0}) == 0; looks++) {
        *met = true;
        self = (bale_zarr_redo){.path = path, .durable = true};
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
    const bale_path chunks = bale_path_join(self->path, "c");
    bale_file_state state;
    const bool nested = BALE_IO(context, inspect, chunks.text, &state) == 0 && state.is_folder;
    BALE_TRY(recover(self, error));
    BALE_TRY(bale_workspace_clear(&self->workspace, error));
    bale_path_inherit(context, bale_path_join(folder, BALE_WORKSPACE_LOCK).text,
                      bale_path_join(self->path, self->document).text, false, NULL);
    bale_path_inherit(context, folder, nested ? chunks.text : self->path, false, NULL);
    return BALE_OK;
}

bale_status bale_zarr_redo_begin(bale_zarr_redo *self, bale_context *context, const char *path,
                                 int format, bool durable, bale_error *error) {
    *self = (bale_zarr_redo){.path = path, bale_zarr_node_key(format, false), durable};
    BALE_TRY(bale_workspace_enter(&self->workspace, context, bale_path_join(path, WORKSPACE).text,
                                  error));
    const bale_status status = prepare(self, error);
    return status == BALE_OK ? BALE_OK : bale_zarr_redo_end(self, status, error);
}

/* A new key is as private as the metadata. */
static bale_status take_after(const bale_zarr_redo *self, const char *staged, const char *key,
                              bale_error *error) {
    bale_context *context = self->workspace.context;
    const bale_path path = bale_path_join(self->path, key);
    const bool replaces = BALE_IO(context, inspect, path.text, &(bale_file_state){0}) != ENOENT;
    return bale_path_inherit(context, staged,
                             bale_path_join(self->path, replaces ? key : self->document).text,
                             replaces, error);
}

/* Whatever could keep it from its place must show now, before the commit. */
static bale_status start_file(bale_file **file, const bale_zarr_redo *self, char action,
                              const char *key, bale_error *error) {
    bale_context *context = self->workspace.context;
    BALE_TRY(bale_tree_check_writable(context, self->path, key, error));
    return bale_tree_create(file, context, self->workspace.folder.text,
                            staged_name(self, action, key).text, error);
}

/* Releases the file. */
static bale_status end_file(const bale_zarr_redo *self, bale_file *file, const char *key,
                            bale_status status, bale_error *error) {
    if (status == BALE_OK && self->durable && file->written)
        status = bale_file_sync(file, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, false, false, error);
    if (status == BALE_OK)
        status = take_after(self, file->path, key, error);
    bale_file_release(file);
    return status;
}

bale_status bale_zarr_redo_add_chunk(const bale_zarr_redo *self, const bale_zarr_entry *entry,
                                     bale_error *error) {
    const bale_path path = bale_path_join(self->path, entry->key);
    if (!entry->file &&
        BALE_IO(self->workspace.context, inspect, path.text, &(bale_file_state){0}) == ENOENT)
        return BALE_OK;
    bale_request request = {entry->key, 0, entry->size};
    bale_object buffer = {0};
    BALE_TRY(start_file(&request.file, self, entry->file ? '+' : '-', entry->key, error));
    const bale_status status = bale_zarr_entry_read(&buffer, entry, &request, error);
    bale_free(buffer.data);
    return end_file(self, request.file, entry->key, status, error);
}

/* The documents are written under their own names, in a private folder. */
bale_status bale_zarr_redo_add_node(const bale_zarr_redo *self, const bale_zarr_node *node,
                                    bale_error *error) {
    bale_context *context = self->workspace.context;
    const char *workspace = self->workspace.folder.text, *keys[] = {self->document, ".zattrs"};
    const bale_path folder = bale_path_hidden(workspace, BALE_PRIVATE);
    BALE_TRY(
        bale_io_checked(BALE_IO(context, make_folder, folder.text), "write to", self->path, error));
    BALE_TRY(bale_zarr_node_write(node, context, folder.text, self->durable, error));
    for (int i = 0; i < (node->attributes ? 2 : 1); i++) {
        const bale_path written = bale_path_join(folder.text, keys[i]);
        BALE_TRY(bale_tree_check_writable(context, self->path, keys[i], error));
        BALE_TRY(take_after(self, written.text, keys[i], error));
        BALE_TRY(
            bale_tree_move(context, written.text,
                           bale_path_join(workspace, staged_name(self, '+', keys[i]).text).text,
                           self->durable, error));
    }
    return BALE_OK;
}

static bale_status put_mark(bale_zarr_redo *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    if (self->durable)
        BALE_TRY(bale_tree_sync(context, self->workspace.folder.text, error));
    BALE_TRY(sync_array(self, error));
    BALE_TRY(bale_tree_put(context, self->path, MARK, "", 0, false, error));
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
                           self->path);
    BALE_TRY(status);
    if (has_node)
        status =
            bale_zarr_update_parents(self->workspace.context, self->path, self->durable, error);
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
