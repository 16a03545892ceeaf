/* Access lists and extended attributes on macOS. */
#include "base/os/os.h"

#include <string.h>
#include <sys/acl.h>
#include <sys/xattr.h>

static bool is_absent(int failure) {
    return failure == ENOENT || failure == ENOTSUP || failure == EOPNOTSUPP;
}

/* One list also says what a folder's files inherit. It stands beside the mode, and has no mask. */
int bale_os_pass_lists(bool *masked, bale_os_bequest *self, bool folders) {
    (void)folders;
    *masked = false;
    acl_t list = acl_get_file(self->model, ACL_TYPE_EXTENDED);
    const bool found = list;
    if (!found && (!is_absent(errno) || !(list = acl_init(0))))
        return errno;
    const int failure = bale_outcome(acl_set_fd_np(self->fd, list, ACL_TYPE_EXTENDED));
    acl_free(list);
    return !found && is_absent(failure) ? 0 : failure;
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Of Apple's own, only the Finder's tags and comments are the user's. None controls access. */
int bale_os_pass_attributes(bale_os_bequest *self, bool of_user) {
    const ssize_t total = of_user ? listxattr(self->model, self->names, sizeof self->names, 0) : 0;
    for (const char *name = self->names; name - self->names < total; name += strlen(name) + 1) {
        if (starts_with(name, "com.apple.") && !starts_with(name, "com.apple.metadata:"))
            continue;
        const ssize_t size = getxattr(self->model, name, self->value, sizeof self->value, 0, 0);
        if (size >= 0 && fsetxattr(self->fd, name, self->value, (size_t)size, 0, 0) < 0 &&
            (errno == ENOSPC || errno == EDQUOT || errno == EIO))
            return errno;
    }
    return 0;
}
