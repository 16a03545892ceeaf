/* What the libFuzzer targets share. */
#ifndef BALE_TESTS_FUZZ_H
#define BALE_TESTS_FUZZ_H

#include <bale/bale.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool condition) {
    if (!condition)
        abort();
}

static inline bale_context *small_context(void) {
    static bale_context *context;
    const bale_context_options options = {{.threads = 1, .memory = 64 << 20}};
    require(context || bale_context_new(&context, &options, NULL) == BALE_OK);
    return context;
}

/* Reads up to four elements per axis at the far corner, and the whole of a small array. */
static inline void read_some(bale_array *array) {
    static uint64_t buffer[1 << 16];
    int64_t start[BALE_MAX_DIMS], count[BALE_MAX_DIMS];
    bale_error error;
    bale_shape(start, array);
    for (int axis = 0; axis < bale_ndim(array); axis++)
        start[axis] -= count[axis] = start[axis] < 4 ? start[axis] : 4;
    require(bale_read(buffer, sizeof buffer, array, start, count, &error) == BALE_OK ||
            *error.message);
    require(bale_read(buffer, sizeof buffer, array, NULL, NULL, &error) == BALE_OK ||
            *error.message);
}

#endif
