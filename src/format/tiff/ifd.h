/* A directory to write, in little-endian order. libtiff would put each after its pixels, and
 * compress those on one thread. */
#ifndef BALE_FORMAT_TIFF_IFD_H
#define BALE_FORMAT_TIFF_IFD_H

#include "base/json.h"
#include "format/tiff/directory.h"
#include "graph/builder.h"

typedef struct bale_tiff_field {
    uint16_t tag, type;
    int64_t count;
    const void *values; /* lasts until the directory is written */
    uint32_t own;       /* the one value, if that is null */
} bale_tiff_field;

/* A zeroed one is empty. Its fields stay sorted, and each takes the place of any with its tag. */
typedef struct bale_tiff_ifd {
    bale_tiff_field fields[48];
    int count;
} bale_tiff_ifd;

/* Values of the type TIFF_LONG8 become TIFF_LONG outside a BigTIFF. */
void bale_tiff_put(bale_tiff_ifd *ifd, int tag, int type, int64_t count, const void *values);
void bale_tiff_put_short(bale_tiff_ifd *ifd, int tag, int value);
void bale_tiff_put_long(bale_tiff_ifd *ifd, int tag, int64_t value);
void bale_tiff_put_text(bale_tiff_ifd *ifd, int tag, const char *text);

/* In the builder's memory: `count` times the same, and a list of shorts or doubles if it has any.
 */
void bale_tiff_put_shorts(bale_tiff_ifd *ifd, bale_builder *in, int tag, int64_t count, int value);
void bale_tiff_put_list(bale_tiff_ifd *ifd, bale_builder *in, int tag, int type, json_object *list);

/* The bytes of an offset are its `word`: 4, or 8 in a BigTIFF. */
static inline int64_t bale_tiff_header_size(int word) { return 2 * (int64_t)word; }
void bale_tiff_store_header(uint8_t *bytes, int word, int64_t first);

/* With the values that follow it. It is even. */
int64_t bale_tiff_ifd_size(const bale_tiff_ifd *ifd, int word);

/* Into zeroed `bytes`, which will lie at `offset` in the file. */
void bale_tiff_store_ifd(uint8_t *bytes, const bale_tiff_ifd *ifd, int word, int64_t offset,
                         int64_t next);

#endif
