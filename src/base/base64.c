#include "base/base64.h"

#include "base/util.h"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void bale_to_base64(char *text, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += 3) {
        const size_t count = size - at < 3 ? size - at : 3;
        const uint64_t bits = bale_load_be((const uint8_t *)bytes + at, count) << 8 * (3 - count);
        for (size_t i = 0; i < 4; i++)
            *text++ = (char)(i <= count ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    *text = '\0';
}

int64_t bale_from_base64(void *bytes, size_t room, const char *text) {
    const size_t length = strspn(text, digits);
    if (text[length + strspn(text + length, "=")] || length * 3 / 4 > room)
        return -1;
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, text[i]) - digits);
        if (i % 4)
            ((uint8_t *)bytes)[i * 3 / 4] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
    }
    return (int64_t)(length * 3 / 4);
}
