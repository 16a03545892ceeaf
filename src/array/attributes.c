#include "array/attributes.h"

#include "base/context.h"
#include "base/memory.h"
#include "codec/blosc.h"

/* What a frame adds to each. */
enum { ENTRY_OVERHEAD = 16 };

bale_status bale_bytes_new(bale_bytes *bytes, bale_context *context, int64_t size,
                           bale_error *error) {
    BALE_TRY(BALE_NEW_BYTES(bytes->data, context, size + 1, error));
    bytes->size = (size_t)size;
    ((char *)bytes->data)[size] = '\0';
    bale_context_retain(context);
    return BALE_OK;
}

void bale_bytes_release(bale_bytes *bytes) {
    if (!bytes || !bytes->data)
        return;
    bale_context *context = bale_owner_of(bytes->data);
    bale_free(bytes->data);
    bale_context_release(context);
    *bytes = (bale_bytes){0};
}

bale_attributes *bale_attributes_retain(bale_attributes *list) {
    if (list)
        atomic_fetch_add_explicit(&list->references, 1, memory_order_relaxed);
    return list;
}

void bale_attributes_release(bale_attributes *list) {
    if (!list || atomic_fetch_sub(&list->references, 1) != 1)
        return;
    for (int64_t i = 0; i < list->count; i++)
        if (atomic_fetch_sub(&list->items[i]->references, 1) == 1)
            bale_free(list->items[i]);
    bale_free(list);
}

bale_status bale_attributes_new(bale_attributes **list, bale_context *context, int64_t capacity,
                                bale_error *error) {
    BALE_TRY(BALE_NEW_BYTES(*list, context,
                            (int64_t)sizeof **list + capacity * (int64_t)sizeof(void *), error));
    **list = (bale_attributes){.references = 1};
    return BALE_OK;
}

void bale_attributes_share(bale_attributes *list, bale_attribute *item) {
    atomic_fetch_add_explicit(&item->references, 1, memory_order_relaxed);
    list->items[list->count++] = item;
    list->bytes += item->size + (int64_t)strlen(item->name) + ENTRY_OVERHEAD;
}

bale_status bale_attributes_add(bale_attributes *list, bale_context *context, const char *name,
                                int64_t name_size, const uint8_t *chunk, int64_t size,
                                bale_error *error) {
    bale_attribute *item;
    BALE_TRY(BALE_NEW_BYTES(item, context, (int64_t)sizeof *item + size + name_size + 1, error));
    *item = (bale_attribute){0, (char *)item->chunk + size, size};
    memcpy(item->chunk, chunk, (size_t)size);
    memcpy(item->chunk + size, name, (size_t)name_size);
    item->chunk[size + name_size] = '\0';
    bale_attributes_share(list, item);
    return BALE_OK;
}

const bale_attribute *bale_attributes_find(const bale_attributes *list, const char *name) {
    for (int64_t i = 0; list && i < list->count; i++)
        if (strcmp(list->items[i]->name, name) == 0)
            return list->items[i];
    return NULL;
}

bale_status bale_attributes_add_value(bale_attributes *list, bale_context *context,
                                      const char *name, const void *value, int64_t size,
                                      bale_error *error) {
    uint8_t *chunk;
    BALE_TRY(BALE_NEW_BYTES(chunk, context, size + BALE_BLOSC_HEADER, error));
    bale_status status = bale_blosc_encode_table(&size, chunk, value, size, 1, error);
    if (status == BALE_OK)
        status =
            bale_attributes_add(list, context, name, (int64_t)strlen(name), chunk, size, error);
    bale_free(chunk);
    return status;
}

static bale_status too_large(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_VALUE, "an array's attributes are limited to 1 GiB in all");
}

bale_status bale_attributes_replace(bale_attributes **changed, bale_context *context,
                                    const char *name, const bale_bytes *packed, bale_error *error) {
    if (packed && packed->size > BALE_MAX_ATTRIBUTE_BYTES)
        return too_large(error);
    bale_attributes *list = *changed;
    const int64_t count = list ? list->count : 0;
    const bale_attribute *old = bale_attributes_find(list, name);
    bale_attributes *made;
    BALE_TRY(bale_attributes_new(&made, context, count + 1, error));
    bale_status status = BALE_OK;
    for (int64_t i = 0; status == BALE_OK && i < count + !old; i++) {
        if (i < count && list->items[i] != old)
            bale_attributes_share(made, list->items[i]);
        else if (packed)
            status = bale_attributes_add_value(made, context, name, packed->data,
                                               (int64_t)packed->size, error);
    }
    if (status == BALE_OK && made->bytes > BALE_MAX_ATTRIBUTE_BYTES)
        status = too_large(error);
    *changed = status == BALE_OK ? made : list;
    bale_attributes_release(status == BALE_OK ? list : made);
    return status;
}

bale_status bale_attribute_decode(bale_bytes *value, bale_context *context, const uint8_t *chunk,
                                  int64_t size, int64_t limit, bale_error *error) {
    const int64_t raw_size = size < BALE_BLOSC_HEADER ? -1 : bale_load_i32(chunk + 4);
    if (raw_size < 0 || raw_size > limit)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "an attribute is damaged");
    BALE_TRY(bale_bytes_new(value, context, raw_size, error));
    const bale_status status = bale_blosc_decode_once(value->data, raw_size, chunk, size, error);
    if (status != BALE_OK)
        bale_bytes_release(value);
    return BALE_EXPLAIN(status, error, "an attribute is damaged");
}

/* By their values, which each program compresses in its own way. */
bale_status bale_attributes_agree(bool *same, bale_context *context, const bale_attributes *a,
                                  const bale_attributes *b, const char *name, bale_error *error) {
    const bale_attribute *items[] = {bale_attributes_find(a, name), bale_attributes_find(b, name)};
    *same = items[0] == items[1];
    if (*same || !items[0] || !items[1])
        return BALE_OK;
    bale_bytes values[2] = {{0}};
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < 2; i++)
        status = bale_attribute_decode(&values[i], context, items[i]->chunk, items[i]->size,
                                       BALE_MAX_ATTRIBUTE_BYTES, error);
    *same = status == BALE_OK && values[0].size == values[1].size &&
            memcmp(values[0].data, values[1].data, values[0].size) == 0;
    bale_bytes_release(&values[0]);
    bale_bytes_release(&values[1]);
    return status;
}
