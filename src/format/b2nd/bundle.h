/* A file of several frames, the parts of one array, under one commit. docs/formats.md specifies it.
 * Each part is an ordinary version on that file, so only one may be written at a time. */
#ifndef BALE_FORMAT_B2ND_BUNDLE_H
#define BALE_FORMAT_B2ND_BUNDLE_H

#include "array/variable.h"
#include "format/b2nd/version.h"
#include "kinds/composite.h"

#define BALE_BUNDLE_MAGIC "\x89parts\r\n"

/* The file's first sector. Writing it is the commit. */
typedef struct bale_bundle_root {
    char magic[8];
    uint16_t version, ndim, part_count, unused;
    char kind[16], dtype[64];
    int64_t shape[BALE_MAX_DIMS], facts[BALE_MAX_FACTS];
    int64_t headers[BALE_MAX_PARTS]; /* where each part's header lies */
    int64_t size;                    /* of the file, as far as it is committed */
    uint8_t zeros[180];
    uint32_t checksum;
} bale_bundle_root;

_Static_assert(sizeof(bale_bundle_root) == BALE_SECTOR, "the root is one sector");

typedef struct bale_bundle {
    bale_bundle_root root;
    bale_array *parts[BALE_MAX_PARTS];
    bale_attributes *attributes;
} bale_bundle;

/* By the first 8 bytes. */
static inline bool bale_is_bundle(const void *start) {
    return memcmp(start, BALE_BUNDLE_MAGIC, 8) == 0;
}

void bale_bundle_release(bale_bundle *bundle);

/* Readies a new file for parts. */
bale_status bale_bundle_start(bale_file *file, bale_error *error);

/* A part of zeros that is described by `model`. */
bale_status bale_bundle_new_part(bale_array **part, bale_file *file, const bale_chunked *model,
                                 bale_error *error);

/* Null unless the array is a part of a bundle. */
bale_file *bale_bundle_file_of(const bale_array *part);

bale_status bale_bundle_read_root(bale_bundle_root *root, bale_file *file, bale_error *error);

/* Reads the parts and the attributes of the bundle's root. Release it even if this fails. */
bale_status bale_bundle_read_parts(bale_bundle *bundle, bale_file *file, bale_error *error);

/* Appends the indexes and the attributes of a pending bundle, whose root has what its kind knows.
 * Parts that lie in another file are copied first. `*root` is then to be written. */
bale_status bale_bundle_write_parts(bale_bundle_root *root, const bale_bundle *pending,
                                    bale_file *file, bale_error *error);

/* The bytes of a bundle that has these parts and no dead space, about. */
int64_t bale_bundle_live_size(bale_array *const *parts, int count);

#endif
