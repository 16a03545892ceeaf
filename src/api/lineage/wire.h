/* The serialized form. A word is 8 bytes, little-endian, and a tag is one byte.
 *
 *     document  = magic, 1 if it follows its file and otherwise 0, step...
 *     step      = count, that many numbers of earlier steps (its inputs), size, call
 *     call      = text (a name in steps.c), argument...
 *     argument  = [KEYWORD text], NONE | ELLIPSIS | NUMBER number | TEXT text | array
 *               | (LIST | SLICE | DICT) count argument...
 *     array     = WEAK number | INPUT | COMMIT name | VIEW shape read_only map array
 *               | LENS shape type offset text (a dtype) array
 *     text      = size, bytes, NUL
 *
 * INPUT and COMMIT each take the step's next input. The last step gives the result. Values are a
 * .b2nd frame, and an array that has nothing else to send is just that frame. */
#ifndef BALE_API_LINEAGE_WIRE_H
#define BALE_API_LINEAGE_WIRE_H

#include "api/api.h"

/* Its last byte is the version of the form. */
#define BALE_DOCUMENT_MAGIC "\x89graph\n\1"
enum { BALE_MAGIC_SIZE = sizeof BALE_DOCUMENT_MAGIC - 1 };

typedef enum bale_tag {
    BALE_TAG_NONE,
    BALE_TAG_NUMBER,
    BALE_TAG_TEXT,
    BALE_TAG_LIST,
    BALE_TAG_KEYWORD,
    BALE_TAG_WEAK,
    BALE_TAG_INPUT,
    BALE_TAG_COMMIT,
    BALE_TAG_VIEW,
    BALE_TAG_LENS,
    BALE_TAG_SLICE,
    BALE_TAG_DICT,
    BALE_TAG_ELLIPSIS
} bale_tag;

/* Bytes that grow. It fails through the builder, and allocates only once `first` is full. */
typedef struct bale_wire {
    bale_builder *in;
    uint8_t *heap; /* to be freed */
    int64_t size;
    _Alignas(8) uint8_t first[192];
} bale_wire;

static inline void bale_wire_start(bale_wire *wire, bale_builder *in) {
    wire->in = in;
    wire->heap = NULL;
    wire->size = 0;
}

static inline uint8_t *bale_wire_data(bale_wire *wire) {
    return wire->heap ? wire->heap : wire->first;
}

void bale_wire_put(bale_wire *wire, const void *bytes, int64_t size);
void bale_wire_put_tag(bale_wire *wire, int tag);
void bale_wire_put_word(bale_wire *wire, int64_t word);
void bale_wire_put_blob(bale_wire *wire, const void *bytes, int64_t size); /* as a text */
void bale_wire_put_text(bale_wire *wire, const char *text);
void bale_wire_put_number(bale_wire *wire, bale_number number);
void bale_wire_put_shape(bale_wire *wire, const bale_extents *shape);

/* What is left to read. Past its end the builder fails, and all that is taken is zero or empty. */
typedef struct bale_scanner {
    bale_builder *in;
    const uint8_t *next;
    int64_t left;
} bale_scanner;

/* Fails the builder unless `valid`. Tells whether all is well. */
bool bale_expect_valid(bale_builder *in, bool valid);

const uint8_t *bale_scan_bytes(bale_scanner *from, int64_t size); /* null after a failure */
int bale_scan_tag(bale_scanner *from);
int64_t bale_scan_word(bale_scanner *from);
int64_t bale_scan_count(bale_scanner *from); /* of items that each take a byte or more */
const char *bale_scan_text(int64_t *size, bale_scanner *from); /* `size` may be null */
bale_number bale_scan_number(bale_scanner *from);
bale_extents bale_scan_shape(bale_scanner *from);

#endif
