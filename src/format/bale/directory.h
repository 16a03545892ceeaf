/* The members of a commit, by their full names: a copy-on-write B+tree. */
#ifndef BALE_FORMAT_BALE_DIRECTORY_H
#define BALE_FORMAT_BALE_DIRECTORY_H

#include "format/bale/page.h"

typedef struct bale_entry {
    const char *name;
    bale_pointer pointer;
} bale_entry;

/* Gives null if there is no such name. */
bale_status bale_directory_find(bale_pointer *found, bale_file *file, bale_pointer root,
                                const char *name, bale_error *error);

typedef bale_status bale_entry_visitor(void *user, bale_entry entry, bale_error *error);

/* In the order of `strcmp`. */
bale_status bale_directory_visit(bale_file *file, bale_pointer root, bale_entry_visitor *visit,
                                 void *user, bale_error *error);

/* Appends the pages that change, and gives the new root. The changes are in that order too, and
 * a null pointer removes its name. */
bale_pointer bale_directory_change(bale_appender *out, bale_pointer root, const bale_entry *changes,
                                   int64_t count);

#endif
