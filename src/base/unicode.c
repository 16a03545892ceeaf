#include "base/unicode.h"

#include "base/error.h"

static const char *const names[] = {"ASCII", "Latin-1", "UTF-8", "UTF-8", "UTF-16", "UTF-32"};

static size_t unit_of(bale_charset charset) {
    return charset == BALE_UTF32 ? 4 : charset == BALE_UTF16 ? 2 : 1;
}

bale_status bale_recode(size_t *size, uint8_t *target, size_t room, bale_charset to,
                        bale_string string, bale_charset from, int64_t element, bale_error *error) {
    size_t written = 0;
    for (size_t at = 0, taken; at < string.size; at += taken) {
        uint32_t code, bytes;
        if (!(taken = bale_take_character(&code, string.data + at, string.size - at, from)))
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "element %lld is not valid %s at position %zu", (long long)element,
                             names[from], at / unit_of(from));
        const size_t length = bale_spell_character(&bytes, code, to);
        if (!length)
            return BALE_FAIL(error, BALE_ERROR_VALUE,
                             "element %lld has U+%04X at position %zu, which %s lacks",
                             (long long)element, code, at / unit_of(from), names[to]);
        if (target && written + 4 <= room) /* the rest are zeros, as the padding is */
            memcpy(target + written, &bytes, 4);
        else if (target && written + length <= room)
            memcpy(target + written, &bytes, length);
        written += length;
    }
    *size = written;
    if (target && written > room)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "element %lld does not fit: it needs a width of %zu, and has %zu",
                         (long long)element, written / unit_of(to), room / unit_of(to));
    return BALE_OK;
}
