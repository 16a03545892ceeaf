/* Strings in elements of a fixed width, where zeros follow them, and their characters. */
#ifndef BALE_BASE_UNICODE_H
#define BALE_BASE_UNICODE_H

#include "base/dtype.h"
#include "base/util.h"

/* Text of any length is worked on as UTF-8 in elements as wide as its longest string. This byte,
 * which UTF-8 never has, stands for U+0000 there, so a string can end in one. */
#define BALE_PADDED_NUL 0xFF

typedef enum bale_charset {
    BALE_ASCII,
    BALE_LATIN1,
    BALE_UTF8,
    BALE_PADDED_UTF8,
    BALE_UTF16,
    BALE_UTF32
} bale_charset;

typedef struct bale_string {
    const uint8_t *data;
    size_t size; /* in bytes */
} bale_string;

/* `of_bytes` is what the kind 'S' is taken to hold. */
static inline bale_charset bale_charset_of(const bale_dtype *dtype, bale_charset of_bytes) {
    return dtype->kind == 'U'   ? BALE_UTF32
           : dtype->kind == 'W' ? BALE_UTF16
           : dtype->kind == 'T' ? BALE_PADDED_UTF8
                                : of_bytes;
}

static inline bale_string bale_string_in(const void *item, const bale_dtype *dtype) {
    const uint8_t *data = item;
    size_t size = (size_t)dtype->size;
    if (dtype->kind == 'T')
        return (bale_string){data, strnlen(item, size)};
    while (size >= 8 && !bale_load_le(data + size - 8, 8))
        size -= 8;
    if (size >= 8)
        size -= (size_t)__builtin_clzll(bale_load_le(data + size - 8, 8)) / 8;
    while (size && !data[size - 1])
        size--;
    return (bale_string){data, (size + (size_t)dtype->word - 1) & ~((size_t)dtype->word - 1)};
}

static inline bool bale_is_character(uint32_t code) {
    return code < 0xD800 || (code >= 0xE000 && code < 0x110000);
}

BALE_INLINE size_t bale_take_utf8(uint32_t *code, const uint8_t *at, size_t size) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t length = *at < 0xC0 || *at >= 0xF8 ? 0 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    *code = *at & 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if (i == size || (at[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3F);
    }
    return *code >= least[length] && bale_is_character(*code) ? length : 0;
}

/* Reads the first character of `size` bytes, and gives its size; 0 if it is not valid. */
BALE_INLINE size_t bale_take_character(uint32_t *code, const uint8_t *at, size_t size,
                                       bale_charset charset) {
    const size_t unit = charset == BALE_UTF32 ? 4 : charset == BALE_UTF16 ? 2 : 1;
    *code = (uint32_t)(unit == 4 ? bale_load_le(at, 4) : unit == 2 ? bale_load_le(at, 2) : *at);
    if (*code < 0x80 || charset == BALE_LATIN1 || (unit > 1 && bale_is_character(*code)))
        return unit;
    if (charset == BALE_PADDED_UTF8 && *code == BALE_PADDED_NUL)
        return *code = 0, 1;
    if (charset == BALE_UTF8 || charset == BALE_PADDED_UTF8)
        return bale_take_utf8(code, at, size);
    if (unit != 2 || *code >= 0xDC00 || size < 4 || at[3] >> 2 != 0xDC >> 2)
        return 0;
    *code = 0x10000 + ((*code & 0x3FF) << 10 | ((uint32_t)bale_load_le(at + 2, 2) & 0x3FF));
    return 4;
}

/* Gives the bytes of a character, the first as the lowest, and how many; 0 if the set lacks it. */
BALE_INLINE size_t bale_spell_character(uint32_t *bytes, uint32_t code, bale_charset charset) {
    *bytes = charset == BALE_PADDED_UTF8 && !code ? BALE_PADDED_NUL : code;
    if (charset == BALE_UTF16 && code >= 0x10000)
        *bytes = (0xD800 + ((code - 0x10000) >> 10)) | (0xDC00 | (code & 0x3FF)) << 16;
    if (charset >= BALE_UTF16)
        return charset == BALE_UTF16 && code < 0x10000 ? 2 : 4;
    if (code < 0x80 || charset <= BALE_LATIN1)
        return code < (charset == BALE_LATIN1 ? 0x100U : 0x80U);
    const size_t length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    *bytes = 0;
    for (size_t i = 1; i < length; i++, code >>= 6)
        *bytes = (*bytes | 0x80 | (code & 0x3F)) << 8;
    *bytes |= (0xFF00U >> length & 0xFF) | code;
    return length;
}

/* Converts the string of `element`, which errors name, and gives the size of the result. With a
 * `target`, it fails if that is more than `room`, of which it may clear what it does not need. */
bale_status bale_recode(size_t *size, uint8_t *target, size_t room, bale_charset to,
                        bale_string string, bale_charset from, int64_t element, bale_error *error);

#endif
