#include "array/chunk_table.h"

#include "base/memory.h"

enum { LEAF_CHUNKS = 128 };

typedef struct bale_leaf {
    atomic_long references;
    bale_stored_chunk *chunks[LEAF_CHUNKS];
} leaf;

#define RETAIN(object)                                                                             \
    ((object) ? atomic_fetch_add_explicit(&(object)->references, 1, memory_order_relaxed) : 0)
#define WAS_LAST(object) ((object) && atomic_fetch_sub(&(object)->references, 1) == 1)

void bale_page_release(bale_page *page) {
    if (WAS_LAST(page))
        bale_free(page);
}

void bale_chunk_release(bale_stored_chunk *chunk) {
    if (!WAS_LAST(chunk))
        return;
    for (int64_t i = 0; i < chunk->count; i++)
        bale_page_release(chunk->entries[i].page);
    bale_free(chunk->summaries);
    bale_free(chunk);
}

static void release_leaf(leaf *self) {
    if (!WAS_LAST(self))
        return;
    for (int i = 0; i < LEAF_CHUNKS; i++)
        bale_chunk_release(self->chunks[i]);
    bale_free(self);
}

bale_stored_chunk *bale_chunk_table_get(const bale_chunk_table *table, int64_t number) {
    const leaf *holder = table->leaves && number / LEAF_CHUNKS < table->leaf_count
                             ? table->leaves[number / LEAF_CHUNKS]
                             : NULL;
    return holder ? holder->chunks[number % LEAF_CHUNKS] : NULL;
}

bale_status bale_chunk_table_init(bale_chunk_table *table, bale_context *context, int64_t count,
                                  const bale_chunk_table *model, bale_error *error) {
    table->leaf_count = bale_ceil_div(count, LEAF_CHUNKS);
    if (!model->leaves)
        return BALE_OK;
    BALE_TRY(BALE_NEW(table->leaves, context, table->leaf_count, error));
    table->bytes = model->bytes;
    for (int64_t i = 0; i < model->leaf_count; i++) {
        table->leaves[i] = model->leaves[i];
        RETAIN(table->leaves[i]);
    }
    return BALE_OK;
}

bale_status bale_chunk_table_set(bale_chunk_table *table, bale_context *context, int64_t number,
                                 bale_stored_chunk *chunk, bale_error *error) {
    if (bale_chunk_table_get(table, number) == chunk)
        return BALE_OK;
    if (!table->leaves)
        BALE_TRY(BALE_NEW(table->leaves, context, table->leaf_count, error));
    leaf **holder = &table->leaves[number / LEAF_CHUNKS];
    if (!*holder || atomic_load(&(*holder)->references) > 1) {
        leaf *own;
        BALE_TRY(BALE_NEW(own, context, 1, error));
        own->references = 1;
        for (int i = 0; *holder && i < LEAF_CHUNKS; i++) {
            own->chunks[i] = (*holder)->chunks[i];
            RETAIN(own->chunks[i]);
        }
        release_leaf(*holder);
        *holder = own;
    }
    bale_stored_chunk **entry = &(*holder)->chunks[number % LEAF_CHUNKS];
    table->bytes += (chunk ? chunk->bytes : 0) - (*entry ? (*entry)->bytes : 0);
    RETAIN(chunk);
    bale_chunk_release(*entry);
    *entry = chunk;
    return BALE_OK;
}

void bale_chunk_table_free(bale_chunk_table *table) {
    for (int64_t i = 0; table->leaves && i < table->leaf_count; i++)
        release_leaf(table->leaves[i]);
    bale_free(table->leaves);
    *table = (bale_chunk_table){0};
}
