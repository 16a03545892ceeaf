/* The default I/O table, and its functions on open files. */
#include "io/posix.h"

#include "base/pool.h"
#include "base/util.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void flush(bale_posix_file *self) {
    const int failure = bale_os_sync_data(self->fd);
    if (failure)
        self->flush_failure = failure;
}

static void *help(void *argument) {
    bale_posix_helper *helper = argument;
    helper->run(helper->file);
    helper->finished = true;
    return NULL;
}

bool bale_posix_helper_start(bale_posix_helper *helper, void (*run)(bale_posix_file *),
                             bale_posix_file *file) {
    helper->run = run;
    helper->file = file;
    helper->finished = false;
    helper->process = bale_thread_start(&helper->thread, help, helper) ? getpid() : 0;
    return helper->process;
}

bool bale_posix_helper_end(bale_posix_helper *helper, bool wait) {
    if (helper->process &&
        (helper->process != getpid() ||
         ((wait || helper->finished) && pthread_join(helper->thread, NULL) == 0)))
        helper->process = 0;
    return !helper->process;
}

static void *dispose(void *handle) {
    bale_posix_file *self = handle;
    bale_posix_helper_end(&self->flusher, true);
    bale_posix_helper_end(&self->fetcher, true);
    if (self->locker_known)
        bale_posix_unlock(self);
    bale_posix_drop_hidden(self);
    if (self->stand_in >= 0)
        close(self->stand_in);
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
                     int (*fill)(bale_posix_file *, int)) {
    bale_posix_file *self = malloc(sizeof *self + strlen(path) + 1);
    if (!self)
        return ENOMEM;
    *self = (bale_posix_file){.fd = -1,
                              .stand_in = -1,
                              .folder = -1,
                              .flusher.lock = PTHREAD_MUTEX_INITIALIZER,
                              .fetcher.lock = PTHREAD_MUTEX_INITIALIZER};
    memcpy(self->path, path, strlen(path) + 1);
    int failure = fill(self, flags);
    if (failure)
        dispose(self);
    else
        *handle = self;
    return failure;
}

static int open_existing(bale_posix_file *self, int flags) {
    struct stat status;
    self->fd = open(self->path, flags | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block */
    if (self->fd < 0 || fstat(self->fd, &status) < 0)
        return errno;
    return bale_require_regular(&status);
}

static int open_file(void *user, const char *path, bool writable, void **handle) {
    (void)user;
    return make_file(handle, path, writable ? O_RDWR : O_RDONLY, open_existing);
}

static int create_file(void *user, const char *path, void **handle) {
    (void)user;
    return make_file(handle, path, O_RDWR, bale_posix_create);
}

static int lock_file(void *user, const char *path, bool create, void **handle) {
    (void)user;
    return make_file(handle, path, O_RDWR | (create ? O_CREAT : 0), bale_posix_lock);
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
    pthread_mutex_lock(&self->flusher.lock);
    if (bale_posix_helper_end(&self->flusher, wait)) {
        if (wait)
            flush(self);
        failure = self->flush_failure;
        self->flush_failure = 0;
        if (!wait)
            bale_posix_helper_start(&self->flusher, flush, self);
    }
    pthread_mutex_unlock(&self->flusher.lock);
    return failure;
}

const bale_io *bale_default_io(void) {
    static const bale_io io = {
        .open = open_file,
        .create = create_file,
        .publish = bale_posix_publish,
        .read = read_file,
        .write = write_file,
        .truncate = truncate_file,
        .sync = sync_file,
        .state = bale_posix_state,
        .close = close_file,
        .lock = lock_file,
        .pin = bale_posix_pin,
        .resolve = bale_posix_resolve,
        .inspect = bale_posix_inspect,
        .link = bale_posix_link,
        .rename = bale_posix_rename,
        .remove = bale_posix_remove,
        .make_folder = bale_posix_make_folder,
        .sync_folder = bale_posix_sync_folder,
        .list = bale_posix_list,
        .inherit = bale_posix_inherit,
        .prefetch = bale_posix_prefetch,
        .watch = bale_os_watch,
        .wait = bale_os_wait,
        .unwatch = bale_os_unwatch,
    };
    return &io;
}
