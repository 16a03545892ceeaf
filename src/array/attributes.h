/* An immutable list of attributes, in the order in which they were added. Null is the empty list.
 * A value stays in the Blosc chunk that a frame has it in until someone asks for it. */
#ifndef BALE_ARRAY_ATTRIBUTES_H
#define BALE_ARRAY_ATTRIBUTES_H

#include <bale/attributes.h>
#include <stdatomic.h>

typedef struct bale_attribute {
    atomic_long references;
    const char *name;
    int64_t size;
    uint8_t chunk[];
} bale_attribute;

typedef struct bale_attributes {
    atomic_long references;
    int64_t count, bytes;
    bale_attribute *items[];
} bale_attributes;

bale_attributes *bale_attributes_retain(bale_attributes *list);
void bale_attributes_release(bale_attributes *list);

/* An empty list with room for `capacity`, to be filled by `bale_attributes_add` before it is
 * shared. */
bale_status bale_attributes_new(bale_attributes **list, bale_context *context, int64_t capacity,
                                bale_error *error);
bale_status bale_attributes_add(bale_attributes *list, bale_context *context, const char *name,
                                int64_t name_size, const uint8_t *chunk, int64_t size,
                                bale_error *error);
/* The same from MessagePack. */
bale_status bale_attributes_add_value(bale_attributes *list, bale_context *context,
                                      const char *name, const void *value, int64_t size,
                                      bale_error *error);

/* The same for an attribute of another list. */
void bale_attributes_share(bale_attributes *list, bale_attribute *item);

/* Null if there is none. */
const bale_attribute *bale_attributes_find(const bale_attributes *list, const char *name);

/* Puts a list in the place of `*changed` that has this MessagePack under `name`; or, if `packed` is
 * null, nothing. After a failure it is as it was. */
bale_status bale_attributes_replace(bale_attributes **changed, bale_context *context,
                                    const char *name, const bale_bytes *packed, bale_error *error);

/* Whether both lack an attribute, or have the same value for it. */
bale_status bale_attributes_agree(bool *same, bale_context *context, const bale_attributes *a,
                                  const bale_attributes *b, const char *name, bale_error *error);

/* The MessagePack in a chunk, for the caller to release. */
bale_status bale_attribute_decode(bale_bytes *value, bale_context *context, const uint8_t *chunk,
                                  int64_t size, int64_t limit, bale_error *error);

/* Allocates `size` bytes and a NUL, which keep the context alive. */
bale_status bale_bytes_new(bale_bytes *bytes, bale_context *context, int64_t size,
                           bale_error *error);

#endif
