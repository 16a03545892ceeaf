#include "io/path.h"

#include "base/error.h"
#include "base/os/os.h"

#define XXH_INLINE_ALL
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <xxhash.h>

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

void bale_hidden_name(char name[BALE_HIDDEN_NAME], const char *suffix) {
    unsigned long long random = 0;
    bale_os_random(&random, sizeof random);
    snprintf(name, BALE_HIDDEN_NAME, ".bale-%016llx%s", random, suffix);
}

bale_path bale_path_hidden(const char *folder, const char *suffix) {
    char name[BALE_HIDDEN_NAME];
    bale_hidden_name(name, suffix);
    return bale_path_join(folder, name);
}

void bale_hidden_name_for(char name[BALE_HIDDEN_NAME], const char *original) {
    snprintf(name, BALE_HIDDEN_NAME, ".bale-%016llx" BALE_PRIVATE,
             (unsigned long long)XXH3_64bits_withSeed(original, strlen(original), geteuid()));
}

bool bale_is_hidden_name(const char *name) {
    return strncmp(name, ".bale-", 6) == 0 ||
           (strncmp(name, ".nfs", 4) == 0 && strspn(name + 4, "0123456789abcdef") >= 16);
}

bool bale_is_private_name(const char *name) {
    return bale_is_hidden_name(name) && strstr(name, BALE_PRIVATE);
}

bool bale_is_url(const char *path) {
    const size_t length =
        strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
    return length > 1 && strncmp(path + length, "://", 3) == 0;
}

/* Without slashes at its end. */
static bale_path trimmed(const char *text) {
    bale_path path;
    snprintf(path.text, sizeof path.text, "%s", text);
    for (size_t end = strlen(path.text); end > 1 && path.text[end - 1] == '/'; end--)
        path.text[end - 1] = '\0';
    return path;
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
    return trimmed(shown.text);
}

bale_status bale_path_resolve(bale_path *resolved, bale_context *context, const char *path,
                              const char *action, bale_error *error) {
    return bale_io_checked(BALE_IO(context, resolve, trimmed(path).text, resolved->text), action,
                           path, error);
}

bale_status bale_path_resolve_folder(bale_path *resolved, bale_context *context, const char *path,
                                     const char *action, bale_error *error) {
    const bale_path whole = trimmed(path);
    const char *slash = strrchr(whole.text, '/'), *name = slash ? slash + 1 : whole.text;
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return bale_path_resolve(resolved, context, path, action, error);
    BALE_TRY(
        bale_path_resolve(resolved, context, bale_path_folder(whole.text).text, action, error));
    bale_text_append(resolved->text, sizeof resolved->text, "%s%s",
                     strcmp(resolved->text, "/") == 0 ? "" : "/", name);
    return BALE_OK;
}

bale_status bale_io_checked(int failure, const char *action, const char *path, bale_error *error) {
    if (!failure)
        return BALE_OK;
    bale_error_set_os(error, failure, action, path);
    const char *hint = failure == EEXIST    ? "; ask to overwrite it (overwrite=True, or --force)"
                       : failure == ESPIPE  ? " (it is not a regular file)"
                       : failure == EDEADLK ? " (this thread has a transaction open on it)"
                       : failure == ENOLCK  ? " (the mount's lock service does not answer)"
                                            : "";
    if (error)
        bale_text_append(error->message, sizeof error->message, "%s", hint);
    return BALE_ERROR_IO;
}

bool bale_is_unsupported(int failure) {
    const bool as_for_sockets = failure == EOPNOTSUPP; /* which on macOS is another number */
    return failure == ENOTSUP || failure == ENOSYS || as_for_sockets;
}

bool bale_lacks_links(int failure) { return failure == EPERM || bale_is_unsupported(failure); }

bale_status bale_path_inherit(bale_context *context, const char *path, const char *model,
                              bool replaces, bale_error *error) {
    const int failure = context->io.inherit ? BALE_IO(context, inherit, path, model, replaces) : 0;
    return bale_io_checked(failure == ENOENT ? 0 : failure, "pass on the permissions of", model,
                           error);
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
