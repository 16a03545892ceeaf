/* Puts chunks together, with their checksums, in a buffer that has room for them. */
#ifndef BALE_FORMAT_B2ND_ASSEMBLY_H
#define BALE_FORMAT_B2ND_ASSEMBLY_H

#include "array/chunked.h"

typedef struct bale_assembly {
    const bale_chunked *array;
    const bale_kernels *kernels;
    uint8_t *chunk;
    int64_t size, blocks; /* so far; a chunk of zeros ends with the size 0, and is not stored */
    bool nonzero;
} bale_assembly;

int64_t bale_assembly_bound(const bale_chunked *array);

/* Returns whether that was the last block. */
bool bale_assemble_block(bale_assembly *assembly, const bale_block *block);
void bale_assemble_chunk(bale_assembly *assembly, const bale_block *chunk);

#endif
