/* Passing a file's owner, group, mode, access lists and extended attributes on to another. */
#include "io/posix.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"
#define DEFAULT_LIST "system.posix_acl_default"

typedef struct bequest {
    int fd;
    const char *model;
    struct stat from, to;
    bool lost_group;
    char names[XATTR_LIST_MAX];
    _Alignas(4) char value[XATTR_SIZE_MAX];
} bequest;

/* One class's three bits. Reading a folder's data takes the right to search it. */
static unsigned translate(const bequest *self, unsigned rights, bool of_group) {
    if (of_group && self->lost_group) /* its new members were among the others */
        rights &= self->from.st_mode & 7;
    if (S_ISDIR(self->from.st_mode) == S_ISDIR(self->to.st_mode))
        return rights;
    if (S_ISDIR(self->to.st_mode))
        return rights & ACL_READ ? rights | ACL_EXECUTE : 0;
    return rights & ACL_EXECUTE ? rights & ~(unsigned)ACL_EXECUTE : 0;
}

static bool is_absent(int failure) { return failure == ENODATA || failure == ENOTSUP; }

/* Also takes away a list that the new file has from its folder. */
static int pass_list(bool *found, bequest *self, const char *name) {
    const ssize_t size = getxattr(self->model, name, self->value, sizeof self->value);
    if (!(*found = size > 0)) {
        if (size < 0 && !is_absent(errno))
            return errno;
        return fgetxattr(self->fd, name, NULL, 0) > 0 ? bale_outcome(fremovexattr(self->fd, name))
                                                      : 0;
    }
    struct posix_acl_xattr_entry entry;
    for (size_t at = sizeof(struct posix_acl_xattr_header); at + sizeof entry <= (size_t)size;
         at += sizeof entry) {
        memcpy(&entry, self->value + at, sizeof entry);
        entry.e_perm = (uint16_t)translate(self, entry.e_perm, entry.e_tag == ACL_GROUP_OBJ);
        memcpy(self->value + at, &entry, sizeof entry);
    }
    return bale_outcome(fsetxattr(self->fd, name, self->value, (size_t)size, 0));
}

/* Those of the user if `of_user`, and otherwise those that control access. The rest, such as
 * capabilities, hashes and layouts, describe the old content. */
static int pass_attributes(bequest *self, bool of_user) {
    const ssize_t total = listxattr(self->model, self->names, sizeof self->names);
    for (const char *name = self->names; name < self->names + total; name += strlen(name) + 1) {
        if (of_user ? strncmp(name, "user.", 5) != 0
                    : strcmp(name, "security.selinux") != 0 && strcmp(name, "system.nfs4_acl") != 0)
            continue;
        const ssize_t size = getxattr(self->model, name, self->value, sizeof self->value);
        if (size >= 0 && fsetxattr(self->fd, name, self->value, (size_t)size, 0) < 0 &&
            (errno == ENOSPC || errno == EDQUOT || errno == EIO))
            return errno;
    }
    return 0;
}

static int pass_all(bequest *self, bool replaces) {
    const struct stat *from = &self->from;
    if (stat(self->model, &self->from) < 0 || fstat(self->fd, &self->to) < 0)
        return errno;
    const bool folders = S_ISDIR(from->st_mode) && S_ISDIR(self->to.st_mode);
    bool listed, has_default;
    /* Only some callers may pass on the owner, or the group. */
    if (from->st_uid != self->to.st_uid || from->st_gid != self->to.st_gid)
        self->lost_group = fchown(self->fd, from->st_uid, from->st_gid) < 0 &&
                           from->st_gid != self->to.st_gid &&
                           fchown(self->fd, (uid_t)-1, from->st_gid) < 0;
    int failure = replaces ? pass_attributes(self, true) : 0;
    if (!failure && folders)
        failure = pass_list(&has_default, self, DEFAULT_LIST);
    if (!failure)
        failure = pass_list(&listed, self, ACCESS_LIST);
    if (failure)
        return failure;
    mode_t mode =
        folders ? from->st_mode & 07000 : S_ISDIR(self->to.st_mode) * self->to.st_mode & S_ISGID;
    for (int shift = 0; shift <= 6; shift += 3) /* with a list, the group's bits are its mask */
        mode |= translate(self, from->st_mode >> shift & 7, shift == 3 && !listed) << shift;
    /* FAT and SMB can have one mode for all files. */
    if (fchmod(self->fd, mode) < 0 && errno != EPERM && errno != ENOTSUP && errno != ENOSYS)
        return errno;
    return pass_attributes(self, false); /* last, since a change of mode edits NFS's list */
}

int bale_posix_pass_on(int fd, const char *model, bool replaces) {
    bequest *self = malloc(sizeof *self);
    if (!self)
        return ENOMEM;
    self->fd = fd;
    self->model = model;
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
