/* The default I/O table's functions on paths. */
#include "io/posix.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(BALE_MAX_PATH >= PATH_MAX, "realpath fills PATH_MAX bytes");

int bale_posix_resolve(void *user, const char *path, char resolved[BALE_MAX_PATH]) {
    (void)user;
    if (realpath(path, resolved))
        return 0;
    if (errno != ENOENT)
        return errno;
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path) >= PATH_MAX)
        return ENAMETOOLONG;
    if (!realpath(folder, resolved))
        return errno;
    const size_t used = strcmp(resolved, "/") == 0 ? 0 : strlen(resolved);
    const size_t length = (size_t)snprintf(resolved + used, BALE_MAX_PATH - used, "/%s", name);
    return used + length < BALE_MAX_PATH ? 0 : ENAMETOOLONG;
}

int bale_posix_inspect(void *user, const char *path, bale_file_state *state) {
    (void)user;
    struct stat status;
    return bale_posix_describe(state, stat(path, &status), &status);
}

int bale_posix_link(void *user, const char *from, const char *to) {
    (void)user;
    return bale_outcome(link(from, to));
}

/* NFS lacks the flag, and there a link does the same for a file. Otherwise this can only look
 * first. A folder never replaces one that holds anything. */
int bale_posix_rename_new(int folder, const char *from, const char *to) {
    int failure = bale_os_rename(folder, from, to, false);
    if (failure != EINVAL && !bale_is_unsupported(failure))
        return failure;
    if (!(failure = bale_outcome(linkat(folder, from, folder, to, 0))))
        unlinkat(folder, from, 0);
    if (!bale_lacks_links(failure) && failure != EISDIR)
        return failure;
    struct stat status;
    return fstatat(folder, to, &status, AT_SYMLINK_NOFOLLOW) == 0
               ? EEXIST
               : bale_outcome(renameat(folder, from, folder, to));
}

int bale_posix_rename(void *user, const char *from, const char *to, bale_rename_mode mode) {
    (void)user;
    if (mode == BALE_RENAME_NEW)
        return bale_posix_rename_new(AT_FDCWD, from, to);
    return mode == BALE_RENAME_EXCHANGE ? bale_os_rename(AT_FDCWD, from, to, true)
                                        : bale_outcome(rename(from, to));
}

int bale_posix_remove(void *user, const char *path) {
    (void)user;
    return bale_outcome(remove(path));
}

int bale_posix_make_folder(void *user, const char *path) {
    (void)user;
    const char *slash = strrchr(path, '/');
    const bool private = bale_is_private_name(slash ? slash + 1 : path);
    const int failure = bale_outcome(mkdir(path, private ? 0700 : 0777));
    /* Its name can be foreseen, so in a folder such as /tmp it may be a stranger's. */
    struct stat own, parent;
    const bool foreign =
        private && failure == EEXIST && lstat(path, &own) == 0 &&
        (!S_ISDIR(own.st_mode) ||
         (own.st_uid != geteuid() && stat(bale_path_folder(path).text, &parent) == 0 &&
          parent.st_mode & S_ISVTX));
    return foreign ? ENOTDIR : failure;
}

int bale_posix_sync_folder(void *user, const char *path) {
    (void)user;
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return errno;
    const int failure = bale_os_sync_folder(folder);
    close(folder);
    return failure == EINVAL ? 0 : failure; /* such a file system needs none */
}

int bale_posix_list(void *user, const char *path, bool (*visit)(void *, const char *),
                    void *visitor) {
    (void)user;
    DIR *listing = opendir(path);
    if (!listing)
        return errno;
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(listing);
    } while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
                       visit(visitor, entry->d_name)));
    const int failure = entry ? 0 : errno;
    closedir(listing);
    return failure;
}
