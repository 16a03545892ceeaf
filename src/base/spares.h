/* Small blocks that a thread has freed, for its next allocations. A call on small arrays makes
 * dozens of a few kB each, which is above the sizes that malloc itself keeps for each thread. */
#ifndef BALE_BASE_SPARES_H
#define BALE_BASE_SPARES_H

#include <stdbool.h>
#include <stddef.h>

#define BALE_LARGEST_SPARE ((size_t)16384)

/* For sizes from 1 to that. Any thread may offer a block, and must `free` it if it is not kept. */
void *bale_spare_allocate(size_t size);
bool bale_spare_keep(void *block, size_t size);

#endif
