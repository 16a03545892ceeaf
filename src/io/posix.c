/* The default I/O table.
 *
 * A created file has no name until it is published, so a killed process leaves nothing behind.
 * Where the file system cannot do that, it has a hidden name beside its final one. */
#include <bale/io.h>

#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct file {
    int fd;
    int folder;                /* where a created file will appear; otherwise -1 */
    char name[NAME_MAX + 1];   /* its name there */
    char hidden[NAME_MAX + 1]; /* the name that it has meanwhile, if any */

    /* A sync in the background. Asking for write-back alone would leave the disk's own cache for
     * the last sync to flush, which on virtual disks takes as long as all the rest. */
    pthread_mutex_t flush_lock;
    pthread_t flusher;
    bool flushing;
    int flush_failure; /* the system reports a failed write to one sync only */
} file;

static int outcome(long result) { return result < 0 ? errno : 0; }

static void *flush(void *argument) {
    file *self = argument;
    if (fdatasync(self->fd) < 0)
        self->flush_failure = errno;
    return NULL;
}

/* Returns whether no flusher is left. */
static bool end_flush(file *self, bool wait) {
    if (self->flushing && (wait ? pthread_join : pthread_tryjoin_np)(self->flusher, NULL) == 0)
        self->flushing = false;
    return !self->flushing;
}

static void close_file(void *user, void *handle) {
    (void)user;
    file *self = handle;
    end_flush(self, true);
    if (self->hidden[0])
        unlinkat(self->folder, self->hidden, 0);
    if (self->folder >= 0)
        close(self->folder);
    if (self->fd >= 0)
        close(self->fd);
    free(self);
}

/* Makes a file and lets `fill` open it. */
static int make_file(void **handle, const char *path, int (*fill)(file *, const char *)) {
    file *self = malloc(sizeof *self);
    if (!self)
        return ENOMEM;
    *self = (file){.fd = -1, .folder = -1, .flush_lock = PTHREAD_MUTEX_INITIALIZER};
    int failure = fill(self, path);
    if (failure)
        close_file(NULL, self);
    else
        *handle = self;
    return failure;
}

static int require_regular(const struct stat *status) {
    return S_ISREG(status->st_mode) ? 0 : S_ISDIR(status->st_mode) ? EISDIR : ESPIPE;
}

static int open_existing(file *self, const char *path) {
    struct stat status;
    self->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block */
    if (self->fd < 0 || fstat(self->fd, &status) < 0)
        return errno;
    return require_regular(&status);
}

static int choose_hidden_name(char name[NAME_MAX + 1]) {
    unsigned long long random;
    if (getrandom(&random, sizeof random, 0) < 0)
        return errno;
    snprintf(name, NAME_MAX + 1, ".bale-%016llx.tmp", random);
    return 0;
}

/* Opens the folder of `path`. If that is a symbolic link, its target is what gets replaced. */
static int locate(file *self, const char *path) {
    char whole[PATH_MAX];
    if (!realpath(path, whole) && snprintf(whole, sizeof whole, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    char *slash = strrchr(whole, '/');
    const char *name = slash ? slash + 1 : whole;
    if (strlen(name) > NAME_MAX)
        return ENAMETOOLONG;
    memcpy(self->name, name, strlen(name) + 1);
    if (slash)
        slash[1] = '\0';
    self->folder = open(slash ? whole : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return outcome(self->folder);
}

static int create_unpublished(file *self, const char *path) {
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
        self->fd = openat(self->folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (self->fd < 0) {
        if ((failure = choose_hidden_name(self->hidden)))
            return failure;
        self->fd = openat(self->folder, self->hidden, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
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

static int open_file(void *user, const char *path, void **handle) {
    (void)user;
    return make_file(handle, path, open_existing);
}

static int create_file(void *user, const char *path, void **handle) {
    (void)user;
    return make_file(handle, path, create_unpublished);
}

static int link_nameless(const file *self, const char *name) {
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", self->fd);
    return outcome(linkat(AT_FDCWD, source, self->folder, name, AT_SYMLINK_FOLLOW));
}

static int rename_hidden(file *self, bool replace) {
    int folder = self->folder;
    int failure = outcome(
        renameat2(folder, self->hidden, folder, self->name, replace ? 0 : RENAME_NOREPLACE));
    if (failure == EINVAL && !replace) /* NFS lacks the flag; closing removes the hidden name */
        return outcome(linkat(folder, self->hidden, folder, self->name, 0));
    if (!failure)
        self->hidden[0] = '\0';
    return failure;
}

static int publish_file(void *user, void *handle, bool replace) {
    (void)user;
    file *self = handle;
    int failure = self->hidden[0] ? rename_hidden(self, replace) : link_nameless(self, self->name);
    if (failure == EEXIST && replace && !(failure = choose_hidden_name(self->hidden)) &&
        !(failure = link_nameless(self, self->hidden)))
        failure = rename_hidden(self, true);
    if (!failure && fsync(self->folder) < 0 && errno != EINVAL)
        failure = errno;
    return failure;
}

static int transfer(const file *self, char *data, size_t size, int64_t offset, bool writing) {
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

static int sync_file(void *user, void *handle, bool wait) {
    (void)user;
    file *self = handle;
    int failure = 0;
    pthread_mutex_lock(&self->flush_lock);
    if (end_flush(self, wait)) {
        if (wait)
            flush(self);
        failure = self->flush_failure;
        self->flushing = !wait && pthread_create(&self->flusher, NULL, flush, self) == 0;
    }
    pthread_mutex_unlock(&self->flush_lock);
    return failure;
}

static int file_state(void *user, void *handle, bale_file_state *state) {
    (void)user;
    struct stat status;
    if (fstat(((const file *)handle)->fd, &status) < 0)
        return errno;
    state->size = status.st_size;
    state->stamp = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    return 0;
}

const bale_io *bale_default_io(void) {
    static const bale_io io = {
        .open = open_file,
        .create = create_file,
        .publish = publish_file,
        .read = read_file,
        .write = write_file,
        .sync = sync_file,
        .state = file_state,
        .close = close_file,
    };
    return &io;
}
