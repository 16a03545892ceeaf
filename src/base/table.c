#include "base/table.h"

#include "base/memory.h"

typedef struct bale_table_entry {
    uint64_t a, b;
    int64_t successor; /* the index plus one, so that zeroed entries are free */
} entry;

static entry *probe(const bale_table *table, uint64_t a, uint64_t b) {
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    for (uint64_t at = ((a * golden + b) * golden) >> 32;; at++) {
        entry *found = &table->entries[at & (uint64_t)(table->capacity - 1)];
        if (!found->successor || (found->a == a && found->b == b))
            return found;
    }
}

int64_t bale_table_get(const bale_table *table, uint64_t a, uint64_t b) {
    return table->count ? probe(table, a, b)->successor - 1 : -1;
}

bale_status bale_table_put(bale_table *table, bale_context *context, uint64_t a, uint64_t b,
                           int64_t index, bale_error *error) {
    if (2 * table->count >= table->capacity) {
        bale_table grown = {.capacity = bale_max(32, 2 * table->capacity), .count = table->count};
        BALE_TRY(BALE_NEW(grown.entries, context, grown.capacity, error));
        for (const entry *old = table->entries; old && old < table->entries + table->capacity;
             old++)
            if (old->successor)
                *probe(&grown, old->a, old->b) = *old;
        bale_free(table->entries);
        *table = grown;
    }
    entry *found = probe(table, a, b);
    table->count += !found->successor;
    *found = (entry){a, b, index + 1};
    return BALE_OK;
}

bale_status bale_table_merge(bale_table *table, bale_context *context, const bale_table *other,
                             bale_error *error) {
    for (const entry *at = other->entries; at && at < other->entries + other->capacity; at++)
        if (at->successor)
            BALE_TRY(bale_table_put(table, context, at->a, at->b, at->successor - 1, error));
    return BALE_OK;
}

void bale_table_free(bale_table *table) {
    bale_free(table->entries);
    *table = (bale_table){0};
}
