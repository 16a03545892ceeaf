/* The machine, clocks and programs on Linux. */
#include "base/os/os.h"

#include "base/util.h"

#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* Word `index` of a control file as a number; 0 if it is missing, "max" or negative. */
static int64_t read_number(const char *folder, const char *name, int index) {
    char path[PATH_MAX + 64], line[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int64_t value = 0;
    char *word = fgets(line, sizeof line, file);
    for (int i = 0; word && i <= index; i++)
        value = strtoll(word, &word, 10);
    fclose(file);
    return bale_max(value, 0);
}

/* The limit of one cgroup, in the files of version 2 or of version 1; 0 for none. */
static int64_t group_cores(const char *folder) {
    int64_t quota = read_number(folder, "cpu.max", 0) + read_number(folder, "cpu.cfs_quota_us", 0);
    int64_t period =
        read_number(folder, "cpu.max", 1) + read_number(folder, "cpu.cfs_period_us", 0);
    return period ? bale_ceil_div(quota, period) : 0;
}

static int64_t group_memory(const char *folder) {
    return bale_max(read_number(folder, "memory.max", 0),
                    read_number(folder, "memory.limit_in_bytes", 0));
}

/* Lowers `limit` to the tightest one among this process's cgroups and their ancestors. */
static int64_t cgroup_limit(int64_t limit, int64_t (*group_limit)(const char *folder)) {
    static const char root[] = "/sys/fs/cgroup/";
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return limit;
    char line[PATH_MAX / 2], folder[PATH_MAX];
    while (fgets(line, sizeof line, file)) { /* "id:controllers:path" */
        line[strcspn(line, "\n")] = '\0';
        char *controllers = strchr(line, ':');
        char *path = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!path)
            continue;
        snprintf(folder, sizeof folder, "%s%.*s%s/", root, (int)(path - controllers - 1),
                 controllers + 1, path + 1);
        for (char *slash; (slash = strrchr(folder + sizeof root - 1, '/'));) {
            *slash = '\0';
            int64_t found = group_limit(folder);
            if (found)
                limit = bale_min(limit, found);
        }
    }
    fclose(file);
    return limit;
}

int64_t bale_os_cores(void) {
    cpu_set_t allowed;
    int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    return cgroup_limit(bale_max(cores, 1), group_cores);
}

int64_t bale_os_memory(void) {
    return cgroup_limit(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), group_memory);
}

int64_t bale_os_cache(int level) {
#ifdef __GLIBC__
    return sysconf(level == 2 ? _SC_LEVEL2_CACHE_SIZE : _SC_LEVEL3_CACHE_SIZE);
#else /* the first two entries are the first level's, and the sizes are in KiB */
    return BALE_KIB * read_number("/sys/devices/system/cpu/cpu0/cache",
                                  level == 2 ? "index2/size" : "index3/size", 0);
#endif
}

void bale_os_name_machine(char *name, size_t capacity) {
    char boot[37] = "";
    struct stat pids;
    const int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    if (read(file, boot, sizeof boot - 1) > 0 && stat("/proc/self/ns/pid", &pids) == 0)
        snprintf(name, capacity, "%s/%llu", boot, (unsigned long long)pids.st_ino);
    close(file);
}

void bale_os_on_one_core(void (*run)(void *), void *argument) {
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)bale_max(sched_getcpu(), 0), &one);
    const bool narrowed =
        sched_getaffinity(0, sizeof all, &all) == 0 && sched_setaffinity(0, sizeof one, &one) == 0;
    run(argument);
    if (narrowed)
        sched_setaffinity(0, sizeof all, &all);
}

/* musl's malloc gives them back unasked. */
void bale_os_trim_heap(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void bale_os_prefer_huge_pages(void *mapping, size_t size) {
    madvise(mapping, size, MADV_HUGEPAGE);
}

int64_t bale_os_elapsed(void) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void bale_os_make_steady(pthread_cond_t *condition) {
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &steady);
    pthread_condattr_destroy(&steady);
}

int bale_os_wait_steadily(pthread_cond_t *condition, pthread_mutex_t *lock, int seconds) {
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_sec += seconds;
    return pthread_cond_timedwait(condition, lock, &due);
}

int bale_os_pipe(int ends[2]) { return bale_outcome(pipe2(ends, O_CLOEXEC)); }
char **bale_os_environment(void) { return environ; }
