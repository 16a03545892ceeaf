/* Files on Linux. */
#include "base/os/os.h"

#include "base/util.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22 /* since Linux 5.14 */
#endif

/* Linux's headers have these only since 5.17. */
#define CIFS_SUPER_MAGIC 0xFF534D42
#define SMB2_SUPER_MAGIC 0xFE534D42

#ifndef __GLIBC__ /* musl has functions for these only in its latest versions */
#undef RENAME_NOREPLACE
#undef RENAME_EXCHANGE
#undef RWF_NOWAIT
enum { RENAME_NOREPLACE = 1, RENAME_EXCHANGE = 2, RWF_NOWAIT = 8 };
#define renameat2(...) syscall(SYS_renameat2, __VA_ARGS__)
#define preadv2(fd, parts, count, offset, flags)                                                   \
    syscall(SYS_preadv2, fd, parts, (long)(count), offset, 0L, flags)
#endif

#define MOST_ADVICE (256 * BALE_KIB) /* Linux ignores what exceeds the device's largest request */

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t bale_os_changed(const struct stat *status) { return nanoseconds(status->st_ctim); }
uint64_t bale_os_modified(const struct stat *status) { return nanoseconds(status->st_mtim); }

int bale_os_sync_data(int fd) { return bale_outcome(fdatasync(fd)); }
int bale_os_sync_folder(int fd) { return bale_outcome(fsync(fd)); }

int bale_os_open_nothing(void) { return open("/", O_PATH | O_CLOEXEC); }

int bale_os_open_nameless(int folder, int flags, mode_t mode) {
    if (access("/proc/self/fd", X_OK) != 0) /* through which such a file gets its name */
        return -1;
    return openat(folder, ".", O_TMPFILE | flags | O_CLOEXEC, mode);
}

int bale_os_link_nameless(int fd, int folder, const char *name) {
    char source[40];
    snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    return bale_outcome(linkat(AT_FDCWD, source, folder, name, AT_SYMLINK_FOLLOW));
}

int bale_os_move_nameless(int fd, int named) {
    ssize_t done;
    for (off_t at = 0; (done = sendfile(named, fd, &at, INT32_MAX)) > 0;)
        continue;
    return done < 0 || fdatasync(named) < 0 || dup3(named, fd, O_CLOEXEC) < 0 ? errno : 0;
}

int bale_os_rename(int folder, const char *from, const char *to, bool exchange) {
    return bale_outcome(
        renameat2(folder, from, folder, to, exchange ? RENAME_EXCHANGE : RENAME_NOREPLACE));
}

int bale_os_lock_byte(int fd, int64_t byte, int type, bool wait) {
    const struct flock range = {.l_type = (short)type, .l_start = byte, .l_len = 1};
    const int failure = bale_outcome(fcntl(fd, wait ? F_OFD_SETLKW : F_OFD_SETLK, &range));
    return failure == EACCES ? EWOULDBLOCK : failure;
}

bool bale_os_is_on_smb(int fd) {
    struct statfs system;
    return fstatfs(fd, &system) == 0 && ((uint32_t)system.f_type == CIFS_SUPER_MAGIC ||
                                         (uint32_t)system.f_type == SMB2_SUPER_MAGIC);
}

/* A read that may not wait tells. It also fetches a single page. */
bool bale_os_is_cached(int fd, int64_t offset) {
    const struct iovec byte = {&(char){0}, 1};
    return preadv2(fd, &byte, 1, offset, RWF_NOWAIT) >= 0 || errno != EAGAIN;
}

int bale_os_advise_reading(int fd, int64_t offset, int64_t size) {
    int failure = 0;
    for (int64_t at = 0; !failure && at < size; at += MOST_ADVICE)
        failure =
            posix_fadvise(fd, offset + at, bale_min(size - at, MOST_ADVICE), POSIX_FADV_WILLNEED);
    return failure;
}

/* A fault in a mapping that asks for huge pages brings one, and starts on the next. The call fails
 * where touching the page would raise SIGBUS. The child of a fork must not inherit the mapping,
 * which would keep the file for ever. */
void bale_os_populate(int fd, int64_t offset, size_t size) {
    char *map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, offset);
    if (map == MAP_FAILED)
        return;
    bool works = madvise(map, size, MADV_DONTFORK) == 0 && madvise(map, size, MADV_HUGEPAGE) == 0;
    for (size_t at = 0; works && at < size; at += BALE_HUGE_PAGE)
        works = madvise(map + at, 1, MADV_POPULATE_READ) == 0;
    munmap(map, size);
}
