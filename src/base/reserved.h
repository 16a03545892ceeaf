/* Refusing the caller's structs where `reserved` is not zero. A later version puts fields there,
 * and this one must not ignore what a program that was built for that has asked for. */
#ifndef BALE_BASE_RESERVED_H
#define BALE_BASE_RESERVED_H

#include <bale/bale.h>

typedef struct bale_struct_layout {
    const char *name;
    size_t size, reserved_offset, reserved_size;
} bale_struct_layout;

/* `items` may be null. */
bale_status bale_check_reserved(const void *items, int64_t count, const bale_struct_layout *layout,
                                bale_error *error);

#define BALE_CHECK_RESERVED(type, items, count, error)                                             \
    bale_check_reserved((const type *){items}, (int64_t)(count),                                   \
                        &(bale_struct_layout){#type, sizeof(type), offsetof(type, reserved),       \
                                              sizeof((type *)0)->reserved},                        \
                        error)

/* The same for the structs that lead to others, and for all of those. */
bale_status bale_check_context_options(const bale_context_options *options, bale_error *error);
bale_status bale_check_remote_options(const bale_remote_options *options, bale_error *error);
bale_status bale_check_storages(const bale_storage *storages, int count, bale_error *error);
bale_status bale_check_open_options(const bale_open_options *options, bale_error *error);
bale_status bale_check_operands(const bale_operands *operands, bale_error *error);
bale_status bale_check_arguments(const bale_argument *arguments, int64_t count, bale_error *error);

#endif
