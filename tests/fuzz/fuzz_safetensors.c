#include "files.h"

/* A header of less than 64 KiB leaves room for the magic of no other library's format. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 8 && memcmp(data + 2, "\0\0\0\0\0\0{", 7) == 0)
        use_file("", data, size);
    return 0;
}
