/* Finding all damage in a stored array: every block is read, as any operation would read it. */
#ifndef BALE_OPS_CHECK_H
#define BALE_OPS_CHECK_H

#include "array/array.h"

#include <bale/file.h>

typedef struct bale_check_report {
    /* Optional. It is called on the calling thread, in the order of the chunks. */
    void (*found)(void *user, const bale_damage *damage);
    void *user;
    bool has_checksums; /* its readers can tell the next */
    bool met_unchecked;
    int64_t damaged_chunks;
    bale_error first;
} bale_check_report;

/* For a snapshot with chunks. Damage is no failure. */
bale_status bale_check_chunks(bale_check_report *report, bale_array *array, bale_error *error);

#endif
