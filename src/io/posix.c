/* The default I/O table, and its functions on open files.
 *
 * A created file has no name until it is published, so a killed process leaves nothing behind.
 * Where the file system cannot do that, it has a hidden name beside its final one. */
#include "io/posix.h"

#include "base/pool.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void *flush(void *argument) {
    bale_posix_file *self = argument;
    if (fdatasync(self->fd) < 0)
        self->flush_failure = errno;
    return NULL;
}

/* Returns whether no flusher is left. */
static bool end_flush(bale_posix_file *self, bool wait) {
    self->flushing = self->flushing && self->flusher_process == getpid();
    if (self->flushing && (wait ? pthread_join : pthread_tryjoin_np)(self->flusher, NULL) == 0)
        self->flushing = false;
    return !self->flushing;
}

static void *dispose(void *handle) {
    bale_posix_file *self = handle;
    end_flush(self, true);
    if (self->locker_known)
        bale_posix_unlock(self);
    if (self->hidden[0])
        unlinkat(self->folder, self->hidden, 0);
    if (self->folder >= 0)
        close(self->folder);
    if (self->fd >= 0)
        close(self->fd);
    free(self);
    return NULL;
}

/* The system takes up to a second to free each few gigabytes. Nothing depends on when a file
 * without a name goes, so the caller does not wait for a large one. */
static void close_file(void *user, void *handle) {
    (void)user;
    const bale_posix_file *self = handle;
    struct stat status;
    pthread_t closer;
    if (self->folder >= 0 && !self->hidden[0] && fstat(self->fd, &status) == 0 &&
        status.st_size > 256 * BALE_MIB && bale_thread_start(&closer, dispose, handle))
        pthread_detach(closer);
    else
        dispose(handle);
}

/* Makes a file and lets `fill` open it. */
static int make_file(void **handle, const char *path, int flags,
                     int (*fill)(bale_posix_file *, const char *, int)) {
    bale_posix_file *self = malloc(sizeof *self);
    if (!self)
        return ENOMEM;
    *self = (bale_posix_file){.fd = -1, .folder = -1, .flush_lock = PTHREAD_MUTEX_INITIALIZER};
    int failure = fill(self, path, flags);
    if (failure)
        dispose(self);
    else
        *handle = self;
    return failure;
}

static int require_regular(const struct stat *status) {
    return S_ISREG(status->st_mode) ? 0 : S_ISDIR(status->st_mode) ? EISDIR : ESPIPE;
}

static int open_existing(bale_posix_file *self, const char *path, int flags) {
    struct stat status;
    self->fd = open(path, flags | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block */
    if (self->fd < 0 || fstat(self->fd, &status) < 0)
        return errno;
    return require_regular(&status);
}

/* Opens the folder of `path`. */
static int locate(bale_posix_file *self, const char *path) {
    char whole[PATH_MAX];
    if (snprintf(whole, sizeof whole, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    char *slash = strrchr(whole, '/');
    const char *name = slash ? slash + 1 : whole;
    if (strlen(name) > NAME_MAX)
        return ENAMETOOLONG;
    memcpy(self->name, name, strlen(name) + 1);
    if (slash)
        slash[1] = '\0';
    self->folder = open(slash ? whole : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return bale_outcome(self->folder);
}

static int create_unpublished(bale_posix_file *self, const char *path, int flags) {
    int failure = locate(self, path);
    if (failure)
        return failure;
    struct stat old;
    bool replaces = fstatat(self->folder, self->name, &old, 0) == 0;
    if (replaces && (failure = require_regular(&old)))
        return failure;
    if (replaces && faccessat(self->folder, self->name, W_OK, AT_EACCESS) < 0)
        return errno;

    mode_t mode = replaces ? old.st_mode & 0777 : 0666;
    if (access("/proc/self/fd", X_OK) == 0) /* through which such a file gets its name */
        self->fd = openat(self->folder, ".", O_TMPFILE | flags | O_CLOEXEC, mode);
    if (self->fd < 0) {
        bale_hidden_name(self->hidden, ".tmp");
        self->fd = openat(self->folder, self->hidden, O_CREAT | O_EXCL | flags | O_CLOEXEC, mode);
    }
    if (self->fd < 0)
        return errno;
    /* A replacement is as private as the original. Only some callers may pass on its owner. */
    if (replaces && fchown(self->fd, old.st_uid, old.st_gid) < 0 &&
        fchown(self->fd, (uid_t)-1, old.st_gid) < 0)
        mode &= ~(mode_t)0070 | mode << 3;
    if (replaces)
        fchmod(self->fd, mode);
    return 0;
}

static int open_file(void *user, const char *path, bool writable, void **handle) {
    (void)user;
    return make_file(handle, path, writable ? O_RDWR : O_RDONLY, open_existing);
}

static int create_file(void *user, const char *path, void **handle) {
    (void)user;
    return make_file(handle, path, O_RDWR, create_unpublished);
}

static int lock_file(void *user, const char *path, bool create, void **handle) {
    (void)user;
    return make_file(handle, path, O_RDWR | (create ? O_CREAT : 0), bale_posix_lock);
}

static int pin_file(void *user, void *handle, bool alone) {
    (void)user;
    return bale_outcome(
        flock(((bale_posix_file *)handle)->fd, (alone ? LOCK_EX : LOCK_SH) | LOCK_NB));
}

static int link_nameless(const bale_posix_file *self, const char *name) {
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", self->fd);
    return bale_outcome(linkat(AT_FDCWD, source, self->folder, name, AT_SYMLINK_FOLLOW));
}

static int rename_hidden(bale_posix_file *self, bool replace) {
    int folder = self->folder;
    int failure = bale_outcome(
        renameat2(folder, self->hidden, folder, self->name, replace ? 0 : RENAME_NOREPLACE));
    if (failure == EINVAL && !replace) /* NFS lacks the flag; closing removes the hidden name */
        return bale_outcome(linkat(folder, self->hidden, folder, self->name, 0));
    if (!failure)
        self->hidden[0] = '\0';
    return failure;
}

static int publish_file(void *user, void *handle, bool replace) {
    (void)user;
    bale_posix_file *self = handle;
    int failure = self->hidden[0] ? rename_hidden(self, replace) : link_nameless(self, self->name);
    if (failure == EEXIST && replace) {
        bale_hidden_name(self->hidden, ".tmp");
        if (!(failure = link_nameless(self, self->hidden)))
            failure = rename_hidden(self, true);
    }
    if (!failure && !self->hidden[0]) { /* an open array should cost one descriptor */
        close(self->folder);
        self->folder = -1;
    }
    return failure;
}

static int transfer(const bale_posix_file *self, char *data, size_t size, int64_t offset,
                    bool writing) {
    while (size > 0) {
        ssize_t done =
            writing ? pwrite(self->fd, data, size, offset) : pread(self->fd, data, size, offset);
        if (done == 0)
            return writing ? ENOSPC : ENODATA;
        if (done < 0 && errno != EINTR)
            return errno;
        done = bale_max(done, 0);
        data += done;
        size -= (size_t)done;
        offset += done;
    }
    return 0;
}

static int read_file(void *user, void *handle, void *data, size_t size, int64_t offset) {
    (void)user;
    return transfer(handle, data, size, offset, false);
}

static int write_file(void *user, void *handle, const void *data, size_t size, int64_t offset) {
    (void)user;
    return transfer(handle, (char *)data, size, offset, true);
}

static int truncate_file(void *user, void *handle, int64_t size) {
    (void)user;
    return bale_outcome(ftruncate(((bale_posix_file *)handle)->fd, size));
}

static int sync_file(void *user, void *handle, bool wait) {
    (void)user;
    bale_posix_file *self = handle;
    int failure = 0;
    pthread_mutex_lock(&self->flush_lock);
    if (end_flush(self, wait)) {
        if (wait)
            flush(self);
        failure = self->flush_failure;
        self->flush_failure = 0;
        self->flusher_process = getpid();
        self->flushing = !wait && bale_thread_start(&self->flusher, flush, self);
    }
    pthread_mutex_unlock(&self->flush_lock);
    return failure;
}

static int file_state(void *user, void *handle, bale_file_state *state) {
    (void)user;
    struct stat status;
    return bale_posix_describe(state, fstat(((bale_posix_file *)handle)->fd, &status), &status);
}

const bale_io *bale_default_io(void) {
    static const bale_io io = {
        .open = open_file,
        .create = create_file,
        .publish = publish_file,
        .read = read_file,
        .write = write_file,
        .truncate = truncate_file,
        .sync = sync_file,
        .state = file_state,
        .close = close_file,
        .lock = lock_file,
        .pin = pin_file,
        .resolve = bale_posix_resolve,
        .inspect = bale_posix_inspect,
        .link = bale_posix_link,
        .rename = bale_posix_rename,
        .remove = bale_posix_remove,
        .make_folder = bale_posix_make_folder,
        .sync_folder = bale_posix_sync_folder,
        .list = bale_posix_list,
    };
    return &io;
}
