#include "base/machine.h"

#include "base/util.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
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

int64_t bale_machine_cores(void) {
    cpu_set_t allowed;
    int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : sysconf(_SC_NPROCESSORS_ONLN);
    return cgroup_limit(bale_max(cores, 1), group_cores);
}

int64_t bale_machine_memory(void) {
    return cgroup_limit(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), group_memory);
}

int64_t bale_machine_cache(int level) {
    int64_t size = 0;
#ifdef _SC_LEVEL2_CACHE_SIZE
    size = sysconf(level == 2 ? _SC_LEVEL2_CACHE_SIZE : _SC_LEVEL3_CACHE_SIZE);
#endif
    if (size > 0)
        return size;
    return level == 2 ? 512 * BALE_KIB : 32 * BALE_MIB;
}

bale_isa bale_machine_isa(void) {
#ifdef BALE_HAVE_X86
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
        return BALE_ISA_SCALAR;
#ifdef BALE_HAVE_AVX512
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return BALE_ISA_AVX512;
#endif
    return BALE_ISA_AVX2;
#else
    return BALE_ISA_SCALAR;
#endif
}

/* The system gives out the lowest descriptor that is free. */
bool bale_descriptors_are_scarce(void) {
    struct rlimit limit;
    const int lowest = open("/", O_PATH | O_CLOEXEC);
    if (lowest < 0)
        return true;
    close(lowest);
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)lowest > limit.rlim_cur / 2;
}
