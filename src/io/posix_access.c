/* Passing a file's owner, group, mode, access lists and extended attributes on to another. */
#include "io/posix.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct bequest {
    bale_os_bequest base;
    struct stat from, to;
    bool lost_group;
} bequest;

/* One class's three bits. Reading a folder's data takes the right to search it. */
static unsigned translate(const bale_os_bequest *base, unsigned rights, bool of_group) {
    const bequest *self = (const bequest *)base;
    if (of_group && self->lost_group) /* its new members were among the others */
        rights &= self->from.st_mode & 7;
    if (S_ISDIR(self->from.st_mode) == S_ISDIR(self->to.st_mode))
        return rights;
    if (S_ISDIR(self->to.st_mode))
        return rights & S_IROTH ? rights | S_IXOTH : 0;
    return rights & S_IXOTH ? rights & ~(unsigned)S_IXOTH : 0;
}

static int pass_all(bequest *self, bool replaces) {
    const struct stat *from = &self->from;
    const int fd = self->base.fd;
    if (stat(self->base.model, &self->from) < 0 || fstat(fd, &self->to) < 0)
        return errno;
    const bool folders = S_ISDIR(from->st_mode) && S_ISDIR(self->to.st_mode);
    bool listed;
    /* Only some callers may pass on the owner, or the group. */
    if (from->st_uid != self->to.st_uid || from->st_gid != self->to.st_gid)
        self->lost_group = fchown(fd, from->st_uid, from->st_gid) < 0 &&
                           from->st_gid != self->to.st_gid &&
                           fchown(fd, (uid_t)-1, from->st_gid) < 0;
    int failure = replaces ? bale_os_pass_attributes(&self->base, true) : 0;
    if (!failure)
        failure = bale_os_pass_lists(&listed, &self->base, folders);
    if (failure)
        return failure;
    mode_t mode =
        folders ? from->st_mode & 07000 : S_ISDIR(self->to.st_mode) * self->to.st_mode & S_ISGID;
    for (int shift = 0; shift <= 6; shift += 3) /* with a list, the group's bits are its mask */
        mode |= translate(&self->base, from->st_mode >> shift & 7, shift == 3 && !listed) << shift;
    /* FAT and SMB can have one mode for all files. */
    if (fchmod(fd, mode) < 0 && errno != EPERM && errno != ENOTSUP && errno != ENOSYS)
        return errno;
    /* Last, since a change of mode edits NFS's list. */
    return bale_os_pass_attributes(&self->base, false);
}

int bale_posix_pass_on(int fd, const char *model, bool replaces) {
    bequest *self = malloc(sizeof *self);
    if (!self)
        return ENOMEM;
    self->base.fd = fd;
    self->base.model = model;
    self->base.translate = translate;
    self->lost_group = false;
    const int failure = pass_all(self, replaces);
    free(self);
    return failure;
}

int bale_posix_inherit(void *user, const char *path, const char *model, bool replaces) {
    (void)user;
    const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno;
    const int failure = bale_posix_pass_on(fd, model, replaces);
    close(fd);
    return failure;
}
