/* The machine, clocks and programs on macOS, which has neither affinity nor cgroups. */
#include "base/os/os.h"

#include <crt_externs.h>
#include <fcntl.h>
#include <malloc/malloc.h>
#include <sys/sysctl.h>
#include <time.h>
#include <unistd.h>

/* 0 if there is none. One of 32 bits fills the low half. */
static int64_t number_named(const char *name) {
    int64_t value = 0;
    return sysctlbyname(name, &value, &(size_t){sizeof value}, NULL, 0) == 0 ? value : 0;
}

int64_t bale_os_cores(void) { return sysconf(_SC_NPROCESSORS_ONLN); }
int64_t bale_os_memory(void) { return number_named("hw.memsize"); }

/* On Apple's own processors a cluster of cores shares the second level. */
int64_t bale_os_cache(int level) {
    const int64_t sharers = level == 2 ? number_named("hw.perflevel0.cpusperl2") : 0;
    return sharers ? number_named("hw.perflevel0.l2cachesize") / sharers
                   : number_named(level == 2 ? "hw.l2cachesize" : "hw.l3cachesize");
}

void bale_os_name_machine(char *name, size_t capacity) {
    if (sysctlbyname("kern.bootsessionuuid", name, &capacity, NULL, 0) != 0)
        *name = '\0';
}

void bale_os_on_one_core(void (*run)(void *), void *argument) { run(argument); }

void bale_os_trim_heap(void) { malloc_zone_pressure_relief(NULL, 0); }

/* There is no such advice. */
void bale_os_prefer_huge_pages(void *mapping, size_t size) { (void)mapping, (void)size; }

int64_t bale_os_elapsed(void) { return (int64_t)clock_gettime_nsec_np(CLOCK_MONOTONIC_RAW); }

void bale_os_make_steady(pthread_cond_t *condition) { pthread_cond_init(condition, NULL); }

int bale_os_wait_steadily(pthread_cond_t *condition, pthread_mutex_t *lock, int seconds) {
    return pthread_cond_timedwait_relative_np(condition, lock, &(struct timespec){seconds});
}

/* Without pipe2, a program that another thread starts between these calls does inherit them. */
int bale_os_pipe(int ends[2]) {
    if (pipe(ends) < 0)
        return errno;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    return 0;
}

char **bale_os_environment(void) { return *_NSGetEnviron(); }
