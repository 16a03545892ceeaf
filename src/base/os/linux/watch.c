/* Watchers, made of inotify.
 *
 * A watcher has one watch on what the path names, for writes to a file and for the names in a
 * folder, and one on the folder above, for whatever takes its place. */
#include "base/os/os.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

enum { NAMES = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO };

typedef struct watcher {
    int fd, above;
    const char *name; /* the end of `path` */
    char path[];
} watcher;

/* The path may name nothing for a while. The watch above tells when that ends. */
static int watch_path(const watcher *self) {
    const int failure = bale_outcome(inotify_add_watch(self->fd, self->path, NAMES | IN_MODIFY));
    return failure == ENOENT ? 0 : failure;
}

static int watch_above(watcher *self) {
    char *slash = strrchr(self->path, '/');
    self->name = slash ? slash + 1 : self->path;
    if (slash)
        *slash = '\0';
    self->above = inotify_add_watch(self->fd, !slash ? "." : *self->path ? self->path : "/", NAMES);
    if (slash)
        *slash = '/';
    return bale_outcome(self->above);
}

int bale_os_watch(void *user, const char *path, void **handle) {
    const size_t size = strlen(path) + 1;
    watcher *self = malloc(sizeof *self + size);
    if (!self)
        return ENOMEM;
    memcpy(self->path, path, size);
    self->fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    int failure = bale_outcome(self->fd);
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
    const watcher *self = handle;
    const int ready = poll(&(struct pollfd){self->fd, POLLIN}, 1, milliseconds);
    if (ready <= 0)
        return ready ? errno : ETIMEDOUT;
    _Alignas(struct inotify_event) char events[8192];
    const ssize_t size = read(self->fd, events, sizeof events);
    bool noted = false;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        noted |= event->wd != self->above || !event->len || strcmp(event->name, self->name) == 0;
        at += (ssize_t)(sizeof *event + event->len);
    }
    return size < 0 ? errno : noted ? watch_path(self) : EINTR;
}

void bale_os_unwatch(void *user, void *handle) {
    (void)user;
    watcher *self = handle;
    if (self->fd >= 0)
        close(self->fd);
    free(self);
}
