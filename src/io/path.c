#include "io/path.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

bale_path bale_path_join(const char *folder, const char *name) {
    bale_path path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

bale_path bale_path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    bale_path folder;
    snprintf(folder.text, sizeof folder.text, "%.*s", slash > path ? (int)(slash - path) : 1,
             slash ? path : ".");
    return folder;
}

bale_path bale_path_hidden(const char *folder, const char *suffix) {
    unsigned long long random = 0;
    while (getrandom(&random, sizeof random, 0) < 0 && errno == EINTR)
        continue;
    char name[64];
    snprintf(name, sizeof name, ".bale-%016llx%s", random, suffix);
    return bale_path_join(folder, name);
}

bale_status bale_io_checked(int failure, const char *action, const char *path, bale_error *error) {
    if (!failure)
        return BALE_OK;
    bale_error_set_os(error, failure, action, path);
    const char *hint = failure == EEXIST    ? "; ask to overwrite it (overwrite=True, or --force)"
                       : failure == ESPIPE  ? " (it is not a regular file)"
                       : failure == EDEADLK ? " (this thread has a transaction open on it)"
                                            : "";
    if (error)
        bale_text_append(error->message, sizeof error->message, "%s", hint);
    return BALE_ERROR_IO;
}

bale_status bale_path_sync(bale_context *context, const char *path, bale_error *error) {
    const bale_path folder = bale_path_folder(path);
    return bale_io_checked(BALE_IO(context, sync_folder, folder.text), "sync", folder.text, error);
}

bale_status bale_path_lock(void **lock, bale_context *context, const char *path, bool create,
                           bale_error *error) {
    int failure;
    while ((failure = BALE_IO(context, lock, path, create, lock)) == EINTR)
        BALE_TRY(bale_context_check_cancel(context, error));
    return bale_io_checked(failure, "lock", path, error);
}

void bale_path_unlock(void *lock, bale_context *context) {
    if (lock)
        BALE_IO(context, close, lock);
}
