/* Facts about the machine, as far as this process may use it. */
#ifndef BALE_BASE_MACHINE_H
#define BALE_BASE_MACHINE_H

#include <bale/context.h>

int64_t bale_machine_cores(void);
int64_t bale_machine_memory(void);
int64_t bale_machine_cache(int level);
bale_isa bale_machine_isa(void);

/* Whether the process has used half of the file descriptors that it may have. */
bool bale_descriptors_are_scarce(void);

#endif
