/* The page that describes a group or an array, and the piece that has its attributes. */
#ifndef BALE_FORMAT_BALE_MEMBER_H
#define BALE_FORMAT_BALE_MEMBER_H

#include "array/catalog.h"
#include "format/bale/page.h"

typedef struct bale_member {
    bale_state state;        /* a group has no version */
    bale_pointer attributes; /* where those lie; null if there are none, or they are new */
    bale_rank rank;
} bale_member;

/* The caller releases its state even after a failure. */
bale_status bale_member_read(bale_member *member, bale_file *file, bale_pointer pointer,
                             bale_error *error);

/* Appends it, with what has changed of its indexes. Its blocks and tables are in that file. */
bale_pointer bale_member_write(bale_appender *out, const bale_member *member);

#endif
