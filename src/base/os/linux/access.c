/* Extended attributes on Linux, among which are POSIX's access lists. */
#include "base/os/os.h"

#include <string.h>
#include <sys/xattr.h>

/* A list is a version of four bytes and these, as in <linux/posix_acl_xattr.h>. */
typedef struct list_entry {
    uint16_t tag, rights;
    uint32_t id;
} list_entry;

enum { LIST_HEADER = 4, OWNING_GROUP = 4 };

static bool is_absent(int failure) { return failure == ENODATA || failure == ENOTSUP; }

static int pass_list(bool *found, bale_os_bequest *self, const char *name) {
    const ssize_t size = getxattr(self->model, name, self->value, sizeof self->value);
    if (!(*found = size > 0)) {
        if (size < 0 && !is_absent(errno))
            return errno;
        return fgetxattr(self->fd, name, NULL, 0) > 0 ? bale_outcome(fremovexattr(self->fd, name))
                                                      : 0;
    }
    list_entry entry;
    for (size_t at = LIST_HEADER; at + sizeof entry <= (size_t)size; at += sizeof entry) {
        memcpy(&entry, self->value + at, sizeof entry);
        entry.rights = (uint16_t)self->translate(self, entry.rights, entry.tag == OWNING_GROUP);
        memcpy(self->value + at, &entry, sizeof entry);
    }
    return bale_outcome(fsetxattr(self->fd, name, self->value, (size_t)size, 0));
}

int bale_os_pass_lists(bool *masked, bale_os_bequest *self, bool folders) {
    const int failure = folders ? pass_list(masked, self, "system.posix_acl_default") : 0;
    return failure ? failure : pass_list(masked, self, "system.posix_acl_access");
}

int bale_os_pass_attributes(bale_os_bequest *self, bool of_user) {
    const ssize_t total = listxattr(self->model, self->names, sizeof self->names);
    for (const char *name = self->names; name - self->names < total; name += strlen(name) + 1) {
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
