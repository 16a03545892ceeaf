/* Watchers, made of kqueue.
 *
 * A watcher has a descriptor of what the path names, for writes to a file and for the names in a
 * folder, and one of the folder above, for whatever takes its place. */
#include "base/os/os.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/event.h>
#include <unistd.h>

typedef struct watcher {
    int queue, above, named;
    char path[];
} watcher;

/* Closing the former descriptor ends its watch. */
static int watch_anew(int *fd, int queue, const char *path) {
    if (*fd >= 0)
        close(*fd);
    if ((*fd = open(path, O_EVTONLY | O_CLOEXEC)) < 0)
        return errno;
    struct kevent change;
    EV_SET(&change, (uintptr_t)*fd, EVFILT_VNODE, EV_ADD | EV_CLEAR, NOTE_WRITE | NOTE_EXTEND, 0,
           NULL);
    return bale_outcome(kevent(queue, &change, 1, NULL, 0, NULL));
}

/* The path may name nothing for a while. The watch above tells when that ends. */
static int watch_path(watcher *self) {
    const int failure = watch_anew(&self->named, self->queue, self->path);
    return failure == ENOENT ? 0 : failure;
}

static int watch_above(watcher *self) {
    char *slash = strrchr(self->path, '/');
    if (!slash)
        return watch_anew(&self->above, self->queue, ".");
    *slash = '\0';
    const int failure = watch_anew(&self->above, self->queue, *self->path ? self->path : "/");
    *slash = '/';
    return failure;
}

int bale_os_watch(void *user, const char *path, void **handle) {
    const size_t size = strlen(path) + 1;
    watcher *self = malloc(sizeof *self + size);
    if (!self)
        return ENOMEM;
    *self = (watcher){kqueue(), -1, -1};
    memcpy(self->path, path, size);
    int failure = bale_outcome(self->queue);
    failure = failure ? failure : watch_above(self);
    failure = failure ? failure : watch_path(self);
    if (failure)
        bale_os_unwatch(user, self);
    else
        *handle = self;
    return failure;
}

int bale_os_wait(void *user, void *handle, int milliseconds) {
    (void)user;
    watcher *self = handle;
    struct kevent events[2];
    const struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    const int count = kevent(self->queue, NULL, 0, events, 2, &timeout);
    return count < 0 ? errno : count ? watch_path(self) : ETIMEDOUT;
}

void bale_os_unwatch(void *user, void *handle) {
    (void)user;
    watcher *self = handle;
    const int fds[] = {self->named, self->above, self->queue};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    free(self);
}
