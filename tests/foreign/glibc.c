/* What bale's dependencies want of glibc, for which they were built, and musl lacks. bale calls
 * none of it. The checked forms of _FORTIFY_SOURCE go unchecked. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FORMATTED(name, call, ...)                                                                 \
    int name(__VA_ARGS__, const char *format, ...) {                                               \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        const int length = call;                                                                   \
        va_end(rest);                                                                              \
        return length;                                                                             \
    }

FORMATTED(__printf_chk, vprintf(format, rest), int level)
FORMATTED(__fprintf_chk, vfprintf(file, format, rest), FILE *file, int level)
FORMATTED(__sprintf_chk, vsprintf(to, format, rest), char *to, int level, size_t room)
FORMATTED(__snprintf_chk, vsnprintf(to, size, format, rest), char *to, size_t size, int level,
          size_t room)

int __vfprintf_chk(FILE *file, int level, const char *format, va_list rest) {
    return vfprintf(file, format, rest);
}

int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                    va_list rest) {
    return vsnprintf(to, size, format, rest);
}

int __vasprintf_chk(char **to, int level, const char *format, va_list rest) {
    return vasprintf(to, format, rest);
}

void *__memcpy_chk(void *to, const void *from, size_t size) { return memcpy(to, from, size); }
void *__memset_chk(void *to, int byte, size_t size) { return memset(to, byte, size); }
char *__strcat_chk(char *to, const char *from) { return strcat(to, from); }
void __longjmp_chk(jmp_buf place, int value) { longjmp(place, value); }

int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void)) {
    return pthread_atfork(before, parent, child);
}

#undef lseek64
long lseek64(int fd, long offset, int from) { return syscall(SYS_lseek, fd, offset, from); }

int statx(int folder, const char *path, int flags, unsigned mask, void *status) {
    return (int)syscall(SYS_statx, folder, path, flags, mask, status);
}

char __libc_single_threaded;

/* libgcc_s has these for itself, in an old version that musl passes over. */
unsigned __cpu_model[4];
int __cpu_indicator_init(void) { return 0; }

/* These only have to exist. */
#define UNUSED(name)                                                                               \
    void name(void) { __builtin_trap(); }

UNUSED(__cxa_thread_atexit_impl)
UNUSED(__fdelt_chk)
UNUSED(__strftime_l)
UNUSED(__syslog_chk)
UNUSED(__vsyslog_chk)
UNUSED(_dl_find_object)
UNUSED(getcontext)
UNUSED(makecontext)
UNUSED(setcontext)
UNUSED(arc4random)
