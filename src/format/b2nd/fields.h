/* Frames hold MessagePack, but in fixed widths and at offsets that other fields record. So they
 * are read and written field by field, and not through a MessagePack library. */
#ifndef BALE_FORMAT_B2ND_FIELDS_H
#define BALE_FORMAT_B2ND_FIELDS_H

#include "base/util.h"
#include "kernel/kernels.h"

enum {
    MARK_ARRAY = 0x90, /* plus the length */
    MARK_TEXT = 0xa0,  /* plus the length */
    MARK_FALSE = 0xc2,
    MARK_BINARY32 = 0xc6,
    MARK_UINT16 = 0xcd,
    MARK_UINT32 = 0xce,
    MARK_UINT64 = 0xcf,
    MARK_INT16 = 0xd1,
    MARK_INT32 = 0xd2,
    MARK_INT64 = 0xd3,
    MARK_EXTENSION16 = 0xd8,
    MARK_TEXT32 = 0xdb,
    MARK_ARRAY16 = 0xdc,
    MARK_MAP16 = 0xde,
    MARK_MAP32 = 0xdf
};

/* Offsets of the header's fields. */
enum {
    AT_HEADER_SIZE = 10,
    AT_FLAGS = 25,
    AT_RAW_SIZE = 29,
    AT_THREADS = 62,
    AT_FILTERS = 71,
    AT_METALAYERS = 87
};

/* Three threads to compress and one to decompress: a pair that others hardly write, so that another
 * one shows that they have rewritten the header. */
#define OWN_THREADS "\xD1\0\3\xD1\0\1"

/* A trailer ends with its own size and a fingerprint: a magic and three checksums. */
enum { FINGERPRINT_SIZE = 16, FINGERPRINT_TYPE = 3, TRAILER_TAIL = 5 + 2 + FINGERPRINT_SIZE };
#define FINGERPRINT_MAGIC "bale"

static inline uint32_t bale_frame_checksum(const void *data, int64_t size) {
    return bale_kernels_for(BALE_ISA_SCALAR)->checksum(data, (size_t)size);
}

/* Reading past the end, or another mark than expected, sets `bad` and gives zeros. */
typedef struct bale_fields {
    const uint8_t *data;
    int64_t at, size;
    bool bad;
} bale_fields;

static inline const uint8_t *bale_take_bytes(bale_fields *in, int64_t size) {
    in->bad |= size < 0 || in->at < 0 || size > in->size - in->at;
    if (in->bad)
        return NULL;
    in->at += size;
    return in->data + in->at - size;
}

static inline int bale_take_byte(bale_fields *in) {
    const uint8_t *byte = bale_take_bytes(in, 1);
    return byte ? *byte : 0;
}

/* A mark and a number of `size` bytes, which no frame has negative. */
static inline int64_t bale_take_number(bale_fields *in, int mark, int size) {
    in->bad |= bale_take_byte(in) != mark;
    const uint8_t *bytes = bale_take_bytes(in, size);
    in->bad |= bytes && size > 2 && bytes[0] >= 0x80;
    return in->bad || !bytes ? 0 : (int64_t)bale_load_be(bytes, (size_t)size);
}

/* The next `size` bytes; `data` is null if there are fewer. */
static inline bale_fields bale_take_fields(bale_fields *in, int64_t size) {
    const uint8_t *data = bale_take_bytes(in, size);
    return (bale_fields){data, 0, data ? size : 0, false};
}

/* A mark, a size of 4 bytes, and that many bytes. */
static inline bale_fields bale_take_sized(bale_fields *in, int mark) {
    return bale_take_fields(in, bale_take_number(in, mark, 4));
}

static inline bool bale_fields_spell(bale_fields text, const char *word) {
    return text.data && (size_t)text.size == strlen(word) &&
           memcmp(text.data, word, (size_t)text.size) == 0;
}

/* One of the metalayers in a header or a trailer: its name, and the value at its offset. */
static inline bale_fields bale_take_entry(bale_fields *map, bale_fields *name) {
    const int length = bale_take_byte(map) - MARK_TEXT;
    *name = bale_take_fields(map, length < 32 ? length : -1);
    const int64_t offset = bale_take_number(map, MARK_INT32, 4);
    bale_fields value = *map;
    value.at = offset;
    return bale_take_sized(&value, MARK_BINARY32);
}

static inline bale_fields bale_find_entry(bale_fields map, const char *wanted) {
    for (int64_t left = bale_take_number(&map, MARK_MAP16, 2); left > 0 && !map.bad; left--) {
        bale_fields name, value = bale_take_entry(&map, &name);
        if (bale_fields_spell(name, wanted))
            return value;
    }
    return (bale_fields){0};
}

static inline void bale_put_bytes(uint8_t **out, const void *bytes, size_t size) {
    memcpy(*out, bytes, size);
    *out += size;
}

static inline void bale_put_byte(uint8_t **out, int byte) { *(*out)++ = (uint8_t)byte; }

static inline void bale_put_number(uint8_t **out, int mark, int size, int64_t value) {
    bale_put_byte(out, mark);
    bale_store_be(*out, (size_t)size, (uint64_t)value);
    *out += size;
}

#endif
