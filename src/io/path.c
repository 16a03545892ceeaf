#include "io/path.h"

#include "base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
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

bool bale_is_url(const char *path) {
    const size_t length =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    return length > 1 && strncmp(path + length, "://", 3) == 0;
}

static void trim_slashes(bale_path *path) {
    for (size_t end = strlen(path->text); end > 1 && path->text[end - 1] == '/'; end--)
        path->text[end - 1] = '\0';
}

bale_path bale_path_shown(const char *path) {
    bale_path shown;
    if (!bale_is_url(path)) {
        snprintf(shown.text, sizeof shown.text, "%s", path);
        return shown;
    }
    /* A password may have a slash in it. That shows as a port that is no number. */
    const char *host = strstr(path, "://") + 3, *port = host + strcspn(host, ":/[");
    const bool odd = *port == ':' && !strchr("/?#", port[1 + strspn(port + 1, "0123456789")]);
    const char *at = memrchr(host, '@', odd ? strcspn(host, "?") : strcspn(host, "/"));
    const char *rest = at ? at + 1 : host;
    const size_t length = strcspn(rest, strncasecmp(path, "s3:", 3) == 0 ? "" : "?#");
    snprintf(shown.text, sizeof shown.text, "%.*s%.*s", (int)(host - path), path, (int)length,
             rest);
    trim_slashes(&shown);
    return shown;
}

bale_status bale_path_resolve(bale_path *resolved, bale_context *context, const char *path,
                              const char *action, bale_error *error) {
    bale_path trimmed;
    snprintf(trimmed.text, sizeof trimmed.text, "%s", path);
    trim_slashes(&trimmed);
    return bale_io_checked(BALE_IO(context, resolve, trimmed.text, resolved->text), action, path,
                           error);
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
