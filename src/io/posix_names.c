/* The default I/O table's functions on paths. */
#include "io/posix.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Static_assert(BALE_MAX_PATH >= PATH_MAX, "realpath fills PATH_MAX bytes");

int bale_posix_describe(bale_file_state *state, int result, const struct stat *status) {
    if (result < 0)
        return errno;
    *state = (bale_file_state){
        .size = status->st_size,
        .stamp = (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec,
        .identity = status->st_ino ^ status->st_dev * UINT64_C(0x9E3779B97F4A7C15),
        .names = (int)status->st_nlink,
        .is_folder = S_ISDIR(status->st_mode),
    };
    return 0;
}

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

int bale_posix_rename(void *user, const char *from, const char *to, bale_rename_mode mode) {
    (void)user;
    const unsigned flags = mode == BALE_RENAME_NEW        ? RENAME_NOREPLACE
                           : mode == BALE_RENAME_EXCHANGE ? RENAME_EXCHANGE
                                                          : 0;
    const int failure = bale_outcome(renameat2(AT_FDCWD, from, AT_FDCWD, to, flags));
    /* NFS lacks the flags. Only folders are renamed this way, and those replace no data. */
    return failure == EINVAL && mode == BALE_RENAME_NEW ? bale_outcome(rename(from, to)) : failure;
}

int bale_posix_remove(void *user, const char *path) {
    (void)user;
    return bale_outcome(remove(path));
}

int bale_posix_make_folder(void *user, const char *path) {
    (void)user;
    return bale_outcome(mkdir(path, 0777));
}

int bale_posix_sync_folder(void *user, const char *path) {
    (void)user;
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return errno;
    const int failure = bale_outcome(fsync(folder));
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
