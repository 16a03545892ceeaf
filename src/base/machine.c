#include "base/machine.h"

#include "base/os/os.h"
#include "base/util.h"

#include <sys/resource.h>
#include <unistd.h>

int64_t bale_machine_cores(void) { return bale_os_cores(); }
int64_t bale_machine_memory(void) { return bale_os_memory(); }

int64_t bale_machine_cache(int level) {
    const int64_t size = bale_os_cache(level);
    return size > 0 ? size : level == 2 ? 512 * BALE_KIB : 32 * BALE_MIB;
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
#elif defined(BALE_HAVE_NEON)
    return BALE_ISA_NEON;
#else
    return BALE_ISA_SCALAR;
#endif
}

/* The system gives out the lowest descriptor that is free. */
bool bale_descriptors_are_scarce(void) {
    struct rlimit limit;
    const int lowest = bale_os_open_nothing();
    if (lowest < 0)
        return true;
    close(lowest);
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)lowest > limit.rlim_cur / 2;
}
