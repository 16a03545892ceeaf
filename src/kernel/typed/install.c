/* Compiled once per instruction set: enters all of its kernels in a table. */
#include "kernel/kernels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b
#define INSTALL(file, type)                                                                        \
    {                                                                                              \
        extern void JOIN(bale_install_##file##_##type##_, ISA)(bale_kernels *);                    \
        JOIN(bale_install_##file##_##type##_, ISA)(kernels);                                       \
    }

static uint32_t checksum(const void *data, size_t size) {
    return (uint32_t)XXH3_64bits(data, size);
}

void JOIN(bale_install_, ISA)(bale_kernels *kernels);

/* The build writes one INSTALL per file and type that it compiles; see cmake/Kernels.cmake. */
void JOIN(bale_install_, ISA)(bale_kernels *kernels) {
    kernels->checksum = checksum;
#include "kernel_files.inc"
}
