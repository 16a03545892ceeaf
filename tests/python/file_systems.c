/* Preloaded, it makes the local file system answer as others are documented to. LIKE lists the
 * traits, and KILL_AT is the number of the change of names before which the process dies. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define REFUSE(code) (errno = (code), -1)

static int has(const char *trait) { return getenv("LIKE") && strstr(getenv("LIKE"), trait); }

static void step(void) {
    static _Atomic int steps;
    if (getenv("KILL_AT") && ++steps == atoi(getenv("KILL_AT")))
        raise(SIGKILL);
}

static int is_folder(int at, const char *path) {
    struct stat status;
    return fstatat(at, path, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode);
}

int renameat2(int at, const char *from, int to_at, const char *to, unsigned flags) {
    step();
    if (flags && has("no-flags"))
        return REFUSE(EINVAL);
    if (has("fixed-folders") &&
        (is_folder(at, from) || (flags & RENAME_EXCHANGE && is_folder(to_at, to))))
        return REFUSE(EXDEV);
    return REAL(renameat2)(at, from, to_at, to, flags);
}

int renameat(int at, const char *from, int to_at, const char *to) {
    return renameat2(at, from, to_at, to, 0);
}

int rename(const char *from, const char *to) { return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0); }

int linkat(int at, const char *from, int to_at, const char *to, int flags) {
    step();
    return has("no-links") ? REFUSE(EPERM) : REAL(linkat)(at, from, to_at, to, flags);
}

int link(const char *from, const char *to) { return linkat(AT_FDCWD, from, AT_FDCWD, to, 0); }

int remove(const char *path) {
    step();
    return REAL(remove)(path);
}

int openat(int at, const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    if ((flags & O_TMPFILE) == O_TMPFILE && has("no-tmpfile"))
        return REFUSE(EOPNOTSUPP);
    return REAL(openat)(at, path, flags, mode);
}

int flock(int fd, int operation) {
    if (has("no-locks"))
        return REFUSE(ENOSYS);
    if (!has("range-locks"))
        return REAL(flock)(fd, operation);
    const struct flock all = {operation & LOCK_UN   ? F_UNLCK
                              : operation & LOCK_EX ? F_WRLCK
                                                    : F_RDLCK};
    return fcntl(fd, operation & LOCK_NB ? F_OFD_SETLK : F_OFD_SETLKW, &all);
}

static int is_barred(int fd, size_t size, off_t offset) {
    struct flock range = {F_WRLCK, SEEK_SET, offset, (off_t)size};
    return has("mandatory") && fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

ssize_t pread(int fd, void *data, size_t size, off_t offset) {
    return is_barred(fd, size, offset) ? REFUSE(EACCES) : REAL(pread)(fd, data, size, offset);
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset) {
    return is_barred(fd, size, offset) ? REFUSE(EACCES) : REAL(pwrite)(fd, data, size, offset);
}

static int adjust(int result, struct stat *status) {
    if (result == 0 && has("coarse-times"))
        status->st_mtim = status->st_ctim = (struct timespec){1000000000};
    if (result == 0 && (has("clock-ahead") || has("clock-behind"))) {
        status->st_mtim.tv_sec += has("clock-ahead") ? 3600 : -3600;
        status->st_ctim.tv_sec += has("clock-ahead") ? 3600 : -3600;
    }
    return result;
}

int stat(const char *path, struct stat *status) { return adjust(REAL(stat)(path, status), status); }
int fstat(int fd, struct stat *status) { return adjust(REAL(fstat)(fd, status), status); }
