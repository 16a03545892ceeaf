/* The default I/O table's new files.
 *
 * One has no name until it is published, so a killed process leaves nothing behind. Where the file
 * system cannot do that, it has a hidden name beside its final one, and a lock that shows it to be
 * in use. That name follows from the final one, so the next writer finds what a dead one left. */
#include "io/posix.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Opens the folder of the file's path. */
static int locate(bale_posix_file *self) {
    const char *slash = strrchr(self->path, '/');
    self->name = slash ? slash + 1 : self->path;
    if (strlen(self->path) >= PATH_MAX || strlen(self->name) > NAME_MAX)
        return ENAMETOOLONG;
    self->folder = open(bale_path_folder(self->path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return bale_outcome(self->folder);
}

static bool is_named(int fd, int folder, const char *name) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && fstatat(folder, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           opened.st_ino == named.st_ino;
}

/* Returns whether the hidden name was a dead writer's, and is free now. */
static bool reclaim(const bale_posix_file *self) {
    const int fd = openat(self->folder, self->hidden, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const bool freed = fd >= 0 && bale_os_lock_byte(fd, BALE_FAR_BYTE, F_WRLCK, false) == 0 &&
                       is_named(fd, self->folder, self->hidden) &&
                       unlinkat(self->folder, self->hidden, 0) == 0;
    if (fd >= 0)
        close(fd);
    return freed;
}

static int open_hidden(bale_posix_file *self) {
    const int fd =
        openat(self->folder, self->hidden, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, self->mode);
    if (fd < 0)
        return errno;
    /* Until it is locked, a rival can take it for a dead writer's. */
    if (bale_os_lock_byte(fd, BALE_FAR_BYTE, F_WRLCK, false) == EWOULDBLOCK ||
        !is_named(fd, self->folder, self->hidden)) {
        close(fd);
        return EEXIST;
    }
    self->fd = fd;
    return 0;
}

static int link_hidden(bale_posix_file *self) {
    bale_os_lock_byte(self->fd, BALE_FAR_BYTE, F_WRLCK, false);
    return bale_os_link_nameless(self->fd, self->folder, self->hidden);
}

/* Of two writers of one name, the second takes a random one; and another, if a rival that tidies
 * the folder removes that at once. */
static int take_hidden_name(bale_posix_file *self, int (*take)(bale_posix_file *)) {
    bale_hidden_name_for(self->hidden, self->name);
    int failure = take(self);
    if (failure == EEXIST && reclaim(self))
        failure = take(self);
    for (int tries = 0; failure == EEXIST && tries < 16; tries++) {
        bale_hidden_name(self->hidden, BALE_PRIVATE);
        failure = take(self);
    }
    if (failure)
        self->hidden[0] = '\0';
    return failure;
}

void bale_posix_drop_hidden(bale_posix_file *self) {
    if (self->hidden[0] && is_named(self->fd, self->folder, self->hidden) &&
        unlinkat(self->folder, self->hidden, 0) == 0)
        self->hidden[0] = '\0';
}

/* Takes after the file that it will replace, unless that is as it was when this last did. */
static int follow_replaced(bale_posix_file *self) {
    struct stat old;
    if (fstatat(self->folder, self->name, &old, 0) < 0 ||
        (old.st_ino == self->replaced.st_ino &&
         bale_os_changed(&old) == bale_os_changed(&self->replaced)))
        return 0;
    self->replaced = old;
    const int failure = bale_posix_pass_on(self->fd, self->path, true);
    return failure == ENOENT ? 0 : failure;
}

int bale_posix_create(bale_posix_file *self, int flags) {
    int failure = locate(self);
    if (failure)
        return failure;
    struct stat old;
    const bool replaces = fstatat(self->folder, self->name, &old, 0) == 0;
    if (replaces && (failure = bale_require_regular(&old)))
        return failure;
    if (replaces && faccessat(self->folder, self->name, W_OK, AT_EACCESS) < 0)
        return errno;
    self->mode = replaces || bale_is_private_name(self->name) ? 0600 : 0666;
    self->fd = bale_os_open_nameless(self->folder, flags, self->mode);
    if (self->fd < 0 && (failure = take_hidden_name(self, open_hidden)))
        return failure;
    if (strcmp(self->name, BALE_SPILL_NAME) == 0)
        bale_posix_drop_hidden(self);
    return replaces ? follow_replaced(self) : 0;
}

/* A file without a name can get one only as a link. */
static int copy_to_hidden(bale_posix_file *self) {
    const int nameless = self->fd;
    int failure = take_hidden_name(self, open_hidden);
    if (failure)
        return failure;
    const int named = self->fd;
    if ((failure = bale_os_move_nameless(nameless, named)))
        bale_posix_drop_hidden(self);
    close(named);
    self->fd = nameless;
    self->replaced = (struct stat){0};
    return failure ? failure : follow_replaced(self);
}

int bale_posix_publish(void *user, void *handle, bool replace) {
    (void)user;
    bale_posix_file *self = handle;
    int failure = replace ? follow_replaced(self) : 0;
    if (!failure && !self->hidden[0]) {
        failure = bale_os_link_nameless(self->fd, self->folder, self->name);
        if (failure == EEXIST && replace)
            failure = take_hidden_name(self, link_hidden);
        if (bale_lacks_links(failure))
            failure = copy_to_hidden(self);
    }
    if (!failure && self->hidden[0]) /* it is gone if locks do not reach a rival's machine */
        failure = !is_named(self->fd, self->folder, self->hidden) ? ESTALE
                  : replace
                      ? bale_outcome(renameat(self->folder, self->hidden, self->folder, self->name))
                      : bale_posix_rename_new(self->folder, self->hidden, self->name);
    if (failure)
        return failure;
    if (self->hidden[0])
        bale_os_lock_byte(self->fd, BALE_FAR_BYTE, F_UNLCK, false);
    self->hidden[0] = '\0';
    close(self->folder); /* an open array should cost one descriptor */
    self->folder = -1;
    bale_posix_excuse(self);
    return 0;
}
