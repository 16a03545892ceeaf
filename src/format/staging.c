/* Where the file system can, the new folder and the old one exchange names. Otherwise a mark in the
 * workspace says that the new one is complete, and the rest is rolled forward:
 *
 * - NFS, SMB and Lustre lack the exchange. The old one is renamed away, and then the new one in.
 * - overlayfs cannot rename a folder of a lower layer, and nothing can rename a mount point. The
 *   folder stays, and is cleared and then filled. Its root document is the first to go, by becoming
 *   the mark of the first phase, and the last to come.
 *
 * Recovery goes on only if the target is absent, empty or marked. Anything else there is the old
 * one untouched, or newer than both. */
#include "format/staging.h"

#include "base/util.h"
#include "format/driver.h"
#include "store/store.h"

#include <errno.h>
#include <limits.h>

#define READY ".ready"

typedef enum phase { INTACT, VACANT, CLEARING, FILLING } phase;

/* Without one of these, no program takes a folder for an array or a group. Null after the last. */
static const char *document(int number) {
    for (const bale_driver *const *row = bale_drivers; *row; row++) {
        for (const char *const *name = (*row)->documents; *name; name++)
            if (number-- == 0)
                return *name;
        if ((*row)->summary && number-- == 0)
            return (*row)->summary;
    }
    return NULL;
}

static bool is_document(const char *name) {
    bool found = false;
    for (int i = 0; document(i); i++)
        found |= strcmp(name, document(i)) == 0;
    return found;
}

static bale_path mark_of(const bale_staging *self, phase which) {
    char name[BALE_HIDDEN_NAME];
    bale_hidden_name_for(name, which == CLEARING ? "/clearing" : "/filling");
    return bale_path_join(self->target.text, name);
}

static bale_path workspace_of(const char *target) {
    const char *slash = strrchr(target, '/');
    char name[BALE_HIDDEN_NAME];
    bale_hidden_name_for(name, slash ? slash : target); /* with its slash, so not that of a file */
    return bale_path_join(bale_path_folder(target).text, name);
}

static bool cannot_rename(int failure) {
    return failure == EXDEV || failure == EBUSY || failure == EINVAL ||
           bale_is_unsupported(failure);
}

static bale_status sync_folder(const bale_staging *self, const char *path, bale_error *error) {
    return self->durable ? bale_io_checked(BALE_IO(self->workspace.context, sync_folder, path),
                                           "sync", path, error)
                         : BALE_OK;
}

static bale_status find_phase(phase *found, const bale_staging *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    bale_file_state state;
    const int failure = BALE_IO(context, inspect, self->target.text, &state);
    *found = failure == ENOENT ? VACANT : INTACT;
    if (failure || !state.is_folder)
        return bale_io_checked(failure == ENOENT ? 0 : failure, "open", self->target.text, error);
    bale_names names = {0};
    const bale_status status = bale_tree_list(&names, context, self->target.text, error);
    *found = names.count ? INTACT : VACANT;
    for (phase each = CLEARING; each <= FILLING; each++)
        if (bale_names_have(&names, strrchr(mark_of(self, each).text, '/') + 1))
            *found = each;
    bale_names_free(&names);
    return status;
}

/* Empties a folder of all but `spared`, the documents first. It never follows a link. */
static bale_status clear(bale_context *context, const char *folder, const char *spared,
                         bale_error *error) {
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, folder, error);
    for (int64_t i = 0; status == BALE_OK && i < 2 * names.count; i++) {
        const char *name = names.items[i % names.count];
        const bale_path path = bale_path_join(folder, name);
        if (is_document(name) != (i < names.count) || strcmp(path.text, spared) == 0)
            continue;
        int failure = BALE_IO(context, remove, path.text);
        if ((failure == ENOTEMPTY || failure == EEXIST) &&
            (status = clear(context, path.text, spared, error)) == BALE_OK)
            failure = BALE_IO(context, remove, path.text);
        if (status == BALE_OK)
            status = bale_io_checked(failure, "remove", path.text, error);
    }
    bale_names_free(&names);
    return status;
}

/* Moves all that is in `from` into `to`, the documents last. */
static bale_status fill(const bale_staging *self, const char *from, const char *to,
                        bale_error *error) {
    bale_context *context = self->workspace.context;
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, context, from, error);
    for (int64_t i = 0; status == BALE_OK && i < 2 * names.count; i++) {
        const char *name = names.items[i % names.count];
        const bale_path source = bale_path_join(from, name), path = bale_path_join(to, name);
        bale_file_state state;
        if (i == names.count)
            status = sync_folder(self, to, error);
        if (status != BALE_OK || is_document(name) == (i < names.count))
            continue;
        status = bale_io_checked(BALE_IO(context, inspect, source.text, &state), "move",
                                 source.text, error);
        if (status == BALE_OK)
            status = state.is_folder
                         ? bale_tree_make_like(context, path.text, source.text, true, error)
                         : bale_tree_move(context, source.text, path.text, self->durable, error);
        if (status == BALE_OK && state.is_folder)
            status = sync_folder(self, to, error);
        if (status == BALE_OK && state.is_folder)
            status = fill(self, source.text, path.text, error);
    }
    bale_names_free(&names);
    return status == BALE_OK ? sync_folder(self, to, error) : status;
}

/* It holds the target's name. */
static bale_status put_mark(const bale_staging *self, const char *path, bale_error *error) {
    const bale_path folder = bale_path_folder(path);
    const char *name = strrchr(self->target.text, '/') + 1;
    const bale_put mark = {strrchr(path, '/') + 1, (int64_t)strlen(name), name,
                           .durability = self->durable ? BALE_SYNC_ALL : BALE_SYNC_NOTHING};
    bale_store *store;
    BALE_TRY(bale_store_of_folder(&store, self->workspace.context, folder.text, error));
    const bale_status status = bale_store_put(NULL, store, &mark, error);
    bale_store_release(store);
    return status;
}

/* The one step that ends the old one. */
static bale_status retire(phase *reached, const bale_staging *self, bale_error *error) {
    bale_context *context = self->workspace.context;
    const char *target = self->target.text;
    const bale_path old = bale_path_hidden(self->workspace.folder.text, ".old");
    const bale_path mark = mark_of(self, CLEARING);
    int failure = BALE_IO(context, rename, target, old.text, BALE_RENAME_REPLACE);
    *reached = VACANT;
    if (!cannot_rename(failure) && failure != EACCES) /* SMB's answer if a file in it is open */
        return bale_io_checked(failure, "replace", target, error);
    *reached = CLEARING;
    failure = ENOENT;
    for (int i = 0; failure == ENOENT && document(i); i++)
        failure = BALE_IO(context, rename, bale_path_join(target, document(i)).text, mark.text,
                          BALE_RENAME_REPLACE);
    return failure == ENOENT ? put_mark(self, mark.text, error)
                             : bale_io_checked(failure, "replace", target, error);
}

static bale_status clear_target(const bale_staging *self, bale_error *error) {
    BALE_TRY(sync_folder(self, self->target.text, error));
    BALE_TRY(
        clear(self->workspace.context, self->target.text, mark_of(self, CLEARING).text, error));
    return sync_folder(self, self->target.text, error);
}

static bale_status delete_target(const bale_staging *self, bale_error *error) {
    BALE_TRY(clear_target(self, error));
    return bale_tree_remove(self->workspace.context, self->target.text, error);
}

static bale_status roll_forward(const bale_staging *self, phase reached, bale_error *error) {
    bale_context *context = self->workspace.context;
    const char *fresh = self->fresh.text, *target = self->target.text;
    const bale_path mark = mark_of(self, FILLING);
    bale_file_state state;
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, fresh, &state), "move", fresh, error));
    if (!state.is_folder) {
        BALE_TRY(reached == CLEARING ? delete_target(self, error) : BALE_OK);
        BALE_IO(context, remove, target); /* an empty folder */
        return bale_tree_move(context, fresh, target, self->durable, error);
    }
    if (reached == VACANT) {
        const int failure = BALE_IO(context, rename, fresh, target, BALE_RENAME_NEW);
        if (!cannot_rename(failure) && failure != EACCES && failure != EEXIST)
            return bale_io_checked(failure, "create", target, error);
        BALE_TRY(find_phase(&reached, self, error));
        BALE_TRY(bale_io_checked(reached == VACANT ? 0 : EEXIST, "create", target, error));
        BALE_TRY(bale_tree_make_like(context, target, fresh, true, error));
        BALE_TRY(sync_folder(self, bale_path_folder(target).text, error));
        BALE_TRY(put_mark(self, mark.text, error));
    } else if (reached == CLEARING) {
        BALE_TRY(clear_target(self, error));
        BALE_TRY(bale_tree_move(context, mark_of(self, CLEARING).text, mark.text, false, error));
        BALE_TRY(sync_folder(self, target, error));
    }
    BALE_TRY(fill(self, fresh, target, error));
    BALE_TRY(bale_tree_remove(context, mark.text, error));
    return sync_folder(self, target, error);
}

/* Leaves `fresh` empty if none is marked as complete and still there. */
static bale_status find_ready(bale_path *fresh, bale_context *context, const char *workspace,
                              bale_error *error) {
    bale_names names = {0};
    const bale_status status = bale_tree_list(&names, context, workspace, error);
    fresh->text[0] = '\0';
    for (int64_t i = 0; i < names.count; i++) {
        const char *end = strstr(names.items[i], READY);
        bale_path name = {""};
        if (end)
            bale_text_append(name.text, sizeof name.text, "%.*s", (int)(end - names.items[i]),
                             names.items[i]);
        if (end && bale_names_have(&names, name.text))
            *fresh = bale_path_join(workspace, name.text);
    }
    bale_names_free(&names);
    return status;
}

static bale_status settle(bale_staging *self, bale_error *error) {
    phase reached;
    BALE_TRY(find_ready(&self->fresh, self->workspace.context, self->workspace.folder.text, error));
    BALE_TRY(find_phase(&reached, self, error));
    if (!*self->fresh.text)
        return reached == CLEARING ? delete_target(self, error) : BALE_OK;
    BALE_TRY(reached == INTACT ? BALE_OK : roll_forward(self, reached, error));
    return sync_folder(self, bale_path_folder(self->target.text).text, error);
}

bale_status bale_staging_begin(bale_staging *self, bale_context *context, const char *target,
                               bool durable, bale_error *error) {
    *self = (bale_staging){.durable = true};
    bale_text_append(self->target.text, sizeof self->target.text, "%s", target);
    bale_workspace *workspace = &self->workspace;
    bale_error cause = {0};
    bale_status status =
        bale_workspace_enter(workspace, context, workspace_of(target).text, &cause);
    if (status == BALE_OK && (status = settle(self, error)) != BALE_OK) {
        BALE_IO(context, remove, bale_path_join(workspace->folder.text, BALE_WORKSPACE_LOCK).text);
        bale_workspace_leave(workspace, true);
        BALE_IO(context, remove, workspace->folder.text); /* if nothing was left in it */
        return status;
    }
    if (status == BALE_OK) {
        bale_workspace_clear(workspace, NULL);
    } else if (cause.os_error == ENOTDIR || cause.os_error == ENOLCK || cause.os_error == EDEADLK ||
               bale_is_unsupported(cause.os_error)) { /* the name or the lock cannot be had */
        workspace->folder = bale_path_hidden(bale_path_folder(target).text, BALE_PRIVATE);
        status = bale_io_checked(BALE_IO(context, make_folder, workspace->folder.text), "create",
                                 target, error);
    } else if (error) {
        *error = cause;
    }
    self->durable = durable;
    self->fresh = bale_path_hidden(workspace->folder.text, ".new");
    return status;
}

static bale_status publish_in_steps(bale_staging *self, bool replace, bale_error *error) {
    bale_path ready = self->fresh;
    phase reached = VACANT;
    bale_text_append(ready.text, sizeof ready.text, READY);
    BALE_TRY(put_mark(self, ready.text, error));
    BALE_TRY(sync_folder(self, bale_path_folder(self->target.text).text, error));
    BALE_TRY(replace ? retire(&reached, self, error) : BALE_OK);
    bale_status status = sync_folder(self, self->workspace.folder.text, error);
    if (status == BALE_OK)
        status = roll_forward(self, reached, error);
    self->committed =
        status != BALE_OK && (find_phase(&reached, self, NULL) != BALE_OK || reached != INTACT);
    if (self->committed)
        bale_error_prefix(error,
                          "the new %.300s is complete in %.300s, and opening it finishes the move",
                          self->target.text, self->workspace.folder.text);
    return status;
}

bale_status bale_staging_publish(bale_staging *self, bool replace, bale_error *error) {
    bale_context *context = self->workspace.context;
    const char *fresh = self->fresh.text, *target = self->target.text;
    if (replace)
        BALE_TRY(bale_tree_inherit(context, fresh, target, error));
    BALE_TRY(sync_folder(self, self->workspace.folder.text, error));
    const int failure =
        BALE_IO(context, rename, fresh, target, replace ? BALE_RENAME_EXCHANGE : BALE_RENAME_NEW);
    BALE_TRY(
        cannot_rename(failure) || failure == EACCES
            ? publish_in_steps(self, replace, error)
            : bale_io_checked(failure == ENOTEMPTY ? EEXIST : failure, "create", target, error));
    const bale_status status = sync_folder(self, bale_path_folder(target).text, error);
    return BALE_EXPLAIN(status, error, "%s is in place, but may not survive a power failure",
                        target);
}

bale_status bale_staging_remove(bale_staging *self, bale_error *error) {
    phase reached;
    BALE_TRY(retire(&reached, self, error));
    BALE_TRY(reached == CLEARING ? delete_target(self, error) : BALE_OK);
    return sync_folder(self, bale_path_folder(self->target.text).text, error);
}

void bale_staging_end(bale_staging *self) {
    bale_path ready = self->fresh; /* the mark goes before what it vouches for */
    bale_text_append(ready.text, sizeof ready.text, READY);
    if (!self->committed)
        BALE_IO(self->workspace.context, remove, ready.text);
    bale_workspace_leave(&self->workspace, self->committed);
}

bool bale_staging_reclaim(bale_context *context, const char *target) {
    bale_staging self;
    if (BALE_IO(context, inspect, workspace_of(target).text, &(bale_file_state){0}) ||
        bale_staging_begin(&self, context, target, true, NULL) != BALE_OK)
        return false;
    bale_staging_end(&self);
    return true;
}

bool bale_staging_recover(bale_context *context, const char *target) {
    bale_path fresh;
    return find_ready(&fresh, context, workspace_of(target).text, NULL) == BALE_OK && *fresh.text &&
           bale_staging_reclaim(context, target);
}

static bool recover_workspace(bale_context *context, const char *workspace) {
    bale_path ready, name = {""};
    bale_file *mark;
    if (find_ready(&ready, context, workspace, NULL) != BALE_OK || !*ready.text)
        return false;
    bale_text_append(ready.text, sizeof ready.text, READY);
    if (bale_file_open(&mark, context, ready.text, false, NULL) != BALE_OK)
        return false;
    const bale_status status =
        bale_file_read(mark, name.text, bale_min(mark->state.size, NAME_MAX), 0, NULL);
    bale_file_release(mark);
    return status == BALE_OK && !strchr(name.text, '/') &&
           bale_staging_recover(context,
                                bale_path_join(bale_path_folder(workspace).text, name.text).text);
}

bool bale_staging_recover_in(bale_context *context, const char *folder) {
    bale_names names = {0};
    bool recovered = false;
    bale_tree_list(&names, context, folder, NULL);
    for (int64_t i = 0; i < names.count; i++)
        if (bale_is_private_name(names.items[i]))
            recovered |= recover_workspace(context, bale_path_join(folder, names.items[i]).text);
    bale_names_free(&names);
    return recovered;
}
