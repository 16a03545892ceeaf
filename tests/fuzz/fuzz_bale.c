/* A .bale file. Its checksums are made right first, so that mutations reach what lies behind them.
 */
#include "files.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { RECORD = 512, POINTER = 24, FIRST_PAGE = 128 };

static uint64_t load(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static void put_checksum(uint8_t *place, const uint8_t *bytes, size_t size) {
    const uint32_t checksum = (uint32_t)XXH3_64bits(bytes, size);
    memcpy(place, &checksum, sizeof checksum);
}

static void mend(uint8_t *file, size_t size, uint8_t *pointer, int *steps) {
    const uint64_t offset = load(pointer, 8), length = load(pointer + 8, 4);
    if (--*steps < 0 || offset > size || length > size - offset)
        return;
    const bool is_page = pointer[POINTER - 1] >= FIRST_PAGE && length >= 8;
    for (uint64_t i = 0; is_page && i < load(file + offset, 8) && 8 + (i + 1) * POINTER <= length;
         i++)
        mend(file, size, file + offset + 8 + i * POINTER, steps);
    if (length)
        put_checksum(pointer + 12, file + offset, length);
}

static void use_tags(void) {
    bale_group *group;
    bale_bytes log = {0};
    int64_t count = 0;
    if (bale_open_any(NULL, &group, context_of_files(), "file", NULL, NULL) != BALE_OK)
        return;
    if (bale_group_log(&count, &log, group, NULL) == BALE_OK && count > 1) {
        const bale_open_options options = {.tag = ((bale_log_entry *)log.data)[1].tag};
        bale_array *array;
        if (bale_open(&array, context_of_files(), "file", &options, NULL) == BALE_OK)
            use_array(array);
    }
    bale_bytes_release(&log);
    bale_group_release(group);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < RECORD)
        return 0;
    uint8_t *file = malloc(size);
    int steps = 500;
    require(file);
    memcpy(file, data, size);
    memcpy(file, (uint8_t[]){0x89, 'B', 'A', 'L', 'E', '\r', '\n', 0x1a}, 8);
    mend(file, size, file + 40, &steps);
    mend(file, size, file + 64, &steps);
    put_checksum(file + RECORD - 4, file, RECORD - 4);
    anything = (content){file, size};
    use_path("file");
    use_tags();
    free(file);
    return 0;
}
