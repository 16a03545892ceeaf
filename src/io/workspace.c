#include "io/workspace.h"

#include "base/util.h"

#include <errno.h>

bale_status bale_workspace_enter(bale_workspace *self, bale_context *context, const char *folder,
                                 bale_error *error) {
    *self = (bale_workspace){context};
    bale_text_append(self->folder.text, sizeof self->folder.text, "%s", folder);
    const bale_path lock = bale_path_join(folder, BALE_WORKSPACE_LOCK);
    bale_error cause;
    bale_status status;
    do { /* whoever it waits for takes the folder away */
        const int failure = BALE_IO(context, make_folder, folder);
        BALE_TRY(bale_io_checked(failure == EEXIST ? 0 : failure, "write to",
                                 bale_path_folder(folder).text, error));
        status = bale_path_lock(&self->lock, context, lock.text, true, &cause);
    } while (status == BALE_ERROR_IO && cause.os_error == ENOENT);
    if (status == BALE_OK)
        return BALE_OK;
    if (cause.os_error == ENOLCK || bale_is_unsupported(cause.os_error))
        BALE_IO(context, remove, lock.text);
    BALE_IO(context, remove, folder);
    if (error)
        *error = cause;
    return status;
}

bale_status bale_workspace_clear(const bale_workspace *self, bale_error *error) {
    bale_names names = {0};
    bale_status status = bale_tree_list(&names, self->context, self->folder.text, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++)
        if (strcmp(names.items[i], BALE_WORKSPACE_LOCK) != 0)
            status = bale_tree_remove(
                self->context, bale_path_join(self->folder.text, names.items[i]).text, error);
    bale_names_free(&names);
    return status;
}

/* NFS keeps a name for the lock's file until that is closed, so the folder goes last. */
void bale_workspace_leave(bale_workspace *self, bool keep) {
    if (!keep) {
        bale_workspace_clear(self, NULL);
        BALE_IO(self->context, remove, bale_path_join(self->folder.text, BALE_WORKSPACE_LOCK).text);
    }
    bale_path_unlock(self->lock, self->context);
    self->lock = NULL;
    if (!keep)
        BALE_IO(self->context, remove, self->folder.text);
}
