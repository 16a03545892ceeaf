/* Paths with the shell's wildcards: *, ? and [...]. */
#ifndef BALE_STORE_PATTERN_H
#define BALE_STORE_PATTERN_H

#include "store/store.h"

/* Where the first part of the path that has a wildcard starts; null if none has. */
const char *bale_pattern_start(const char *path);

/* Adds the keys that match, in no order. A wildcard matches neither a slash nor a leading dot. */
bale_status bale_pattern_match(bale_names *keys, bale_store *store, const char *pattern,
                               bale_error *error);

#endif
