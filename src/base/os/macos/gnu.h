/* The functions of strings that glibc and musl have, and macOS lacks or has only lately. The build
 * includes this ahead of every source. */
#ifndef BALE_BASE_OS_MACOS_GNU_H
#define BALE_BASE_OS_MACOS_GNU_H

#include <string.h>

#undef mempcpy
#define mempcpy bale_mempcpy
#define memrchr bale_memrchr
#define strchrnul bale_strchrnul

static inline void *mempcpy(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}

static inline void *memrchr(const void *bytes, int byte, size_t size) {
    while (size--)
        if (((const unsigned char *)bytes)[size] == (unsigned char)byte)
            return (char *)bytes + size;
    return NULL;
}

static inline char *strchrnul(const char *text, int character) {
    const char *found = strchr(text, character);
    return (char *)(found ? found : text + strlen(text));
}

#endif
