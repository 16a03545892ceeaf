/* Files on macOS. */
#include "base/os/os.h"

#include "base/util.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <unistd.h>

#define MOST_ADVICE (16 * BALE_MIB)

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t bale_os_changed(const struct stat *status) { return nanoseconds(status->st_ctimespec); }
uint64_t bale_os_modified(const struct stat *status) { return nanoseconds(status->st_mtimespec); }

/* Here fsync leaves the data in the disk's cache, where a loss of power drops or reorders writes.
 * It serves only where a file system lacks the full sync, and never after that has failed. */
int bale_os_sync_data(int fd) {
    const int failure = bale_outcome(fcntl(fd, F_FULLFSYNC));
    const bool lacking =
        failure == ENOTSUP || failure == EOPNOTSUPP || failure == ENOTTY || failure == EINVAL;
    return lacking ? bale_outcome(fsync(fd)) : failure;
}

int bale_os_sync_folder(int fd) { return bale_os_sync_data(fd); }

int bale_os_open_nothing(void) { return open("/dev/null", O_RDONLY | O_CLOEXEC); }

/* A new file always has a name here. */
int bale_os_open_nameless(int folder, int flags, mode_t mode) {
    (void)folder, (void)flags, (void)mode;
    return -1;
}

int bale_os_link_nameless(int fd, int folder, const char *name) {
    (void)fd, (void)folder, (void)name;
    return ENOTSUP;
}

int bale_os_move_nameless(int fd, int named) {
    (void)fd, (void)named;
    return ENOTSUP;
}

int bale_os_rename(int folder, const char *from, const char *to, bool exchange) {
    return bale_outcome(
        renameatx_np(folder, from, folder, to, exchange ? RENAME_SWAP : RENAME_EXCL));
}

int bale_os_lock_byte(int fd, int64_t byte, int type, bool wait) {
    const struct flock range = {.l_type = (short)type, .l_start = byte, .l_len = 1};
    const int failure = bale_outcome(fcntl(fd, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range));
    return failure == EACCES ? EWOULDBLOCK : failure;
}

bool bale_os_is_on_smb(int fd) {
    struct statfs system;
    return fstatfs(fd, &system) == 0 && strcmp(system.f_fstypename, "smbfs") == 0;
}

bool bale_os_is_cached(int fd, int64_t offset) {
    char *map = mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, offset - offset % getpagesize());
    if (map == MAP_FAILED)
        return true;
    char state;
    const bool cached = mincore(map, 1, &state) != 0 || state & MINCORE_INCORE;
    munmap(map, 1);
    return cached;
}

int bale_os_advise_reading(int fd, int64_t offset, int64_t size) {
    int failure = 0;
    for (int64_t at = 0; !failure && at < size; at += MOST_ADVICE) {
        const struct radvisory range = {offset + at, (int)bale_min(size - at, MOST_ADVICE)};
        failure = bale_outcome(fcntl(fd, F_RDADVISE, &range));
    }
    return failure;
}

/* The page cache has no huge pages, so advice does as well. */
void bale_os_populate(int fd, int64_t offset, size_t size) {
    bale_os_advise_reading(fd, offset, (int64_t)size);
}
