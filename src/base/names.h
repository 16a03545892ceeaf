/* A list of strings that it owns. A zeroed one is empty. */
#ifndef BALE_BASE_NAMES_H
#define BALE_BASE_NAMES_H

#include "base/error.h"

#include <bale/context.h>

#define BALE_MAX_NAMES (1 << 22)

typedef struct bale_names {
    char **items;
    int64_t count;
} bale_names;

bale_status bale_names_add(bale_names *names, bale_context *context, bale_error *error,
                           const char *format, ...) BALE_PRINTF(4, 5);

/* Sorts those from `first` on as people count, with "day2" before "day10", and drops repeats. */
void bale_names_sort(bale_names *names, int64_t first);

bool bale_names_have(const bale_names *names, const char *name);
void bale_names_free(bale_names *names);

#endif
