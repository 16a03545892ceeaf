/* Builds the tables once: the portable kernels first, then each better set over the last. */
#include "kernel/kernels.h"

#include "base/machine.h"
#include "base/util.h"

#include <pthread.h>

void bale_install_scalar(bale_kernels *kernels);
void bale_install_avx2(bale_kernels *kernels);
void bale_install_avx512(bale_kernels *kernels);
void bale_install_neon(bale_kernels *kernels);

static bale_kernels tables[BALE_ISA_NEON + 1];

static void build_tables(void) {
    void (*const installers[])(bale_kernels *) = {
        [BALE_ISA_SCALAR] = bale_install_scalar,
#ifdef BALE_HAVE_X86
        [BALE_ISA_AVX2] = bale_install_avx2,
#endif
#ifdef BALE_HAVE_AVX512
        [BALE_ISA_AVX512] = bale_install_avx512,
#endif
#ifdef BALE_HAVE_NEON
        [BALE_ISA_NEON] = bale_install_neon,
#endif
    };
    for (int isa = BALE_ISA_SCALAR; isa < BALE_COUNT(installers) && isa <= (int)bale_machine_isa();
         isa++) {
        tables[isa] = tables[isa - 1];
        if (installers[isa])
            installers[isa](&tables[isa]);
    }
}

const bale_kernels *bale_kernels_for(bale_isa isa) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_tables);
    return &tables[isa];
}
