/* A hash table from pairs of words to indices. It only grows. A zeroed one is empty. */
#ifndef BALE_BASE_TABLE_H
#define BALE_BASE_TABLE_H

#include <bale/context.h>

typedef struct bale_table {
    struct bale_table_entry *entries;
    int64_t capacity, count;
} bale_table;

/* -1 if the key is absent. */
int64_t bale_table_get(const bale_table *table, uint64_t a, uint64_t b);

/* Adds or replaces. `index` must not be negative. */
bale_status bale_table_put(bale_table *table, bale_context *context, uint64_t a, uint64_t b,
                           int64_t index, bale_error *error);

/* Puts all entries of `other`. */
bale_status bale_table_merge(bale_table *table, bale_context *context, const bale_table *other,
                             bale_error *error);

void bale_table_free(bale_table *table);

#endif
