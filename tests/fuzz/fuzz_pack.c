/* Any bytes decode or are refused, alike on each instruction set. Taken as values, they survive. */
#include "fuzz.h"

#include "base/memory.h"
#include "codec/pack.h"

enum { RUNS = 4, ITEMS = RUNS * BALE_RUN };

typedef struct values {
    _Alignas(64) uint8_t bytes[8 * ITEMS];
} values;

static bool decode(values *out, const bale_block *block, const bale_dtype *dtype, int64_t items,
                   bale_isa isa) {
    bale_pack_reader reader;
    bool valid = bale_pack_open(&reader, block, dtype, items, bale_kernels_for(isa));
    for (int64_t done = 0; valid && done < items; done += BALE_RUN)
        valid = bale_pack_next(&reader, out->bytes + done * dtype->size,
                               items - done < BALE_RUN ? items - done : BALE_RUN);
    return valid;
}

static void round_trip(const uint8_t *data, size_t size, const bale_dtype *dtype, bale_isa isa) {
    static values given, found;
    const int64_t items =
        (int64_t)(size < sizeof given / 8 * (size_t)dtype->size ? size / (size_t)dtype->size
                                                                : ITEMS);
    if (items == 0)
        return;
    memcpy(given.bytes, data, (size_t)(items * dtype->size));
    uint8_t *target = malloc((size_t)bale_pack_bound(items, dtype) + BALE_SLACK);
    uint8_t *scratch = malloc((size_t)bale_pack_scratch(items, dtype));
    bale_pack_encoder encoder = bale_pack_encoder_in(scratch, bale_kernels_for(isa), dtype);
    const int64_t row = items % 48 ? 1 : 48;
    bale_pack_begin(&encoder, target, 2, (const int64_t[]){items / row, row});
    for (int64_t done = 0; done < items; done += BALE_RUN)
        bale_pack_run(&encoder, given.bytes + done * dtype->size,
                      items - done < BALE_RUN ? items - done : BALE_RUN);
    const bale_block block = {.data = target, .size = (int32_t)bale_pack_finish(&encoder)};
    require(decode(&found, &block, dtype, items, isa) &&
            memcmp(found.bytes, data, (size_t)(items * dtype->size)) == 0);
    free(target);
    free(scratch);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static values portable, fastest;
    const bale_dtype *dtypes[] = {BALE_UINT8,     BALE_INT8,    BALE_INT16,   BALE_INT32,
                                  BALE_UINT64,    BALE_FLOAT32, BALE_FLOAT64, BALE_FLOAT16,
                                  BALE_COMPLEX64, NULL,         BALE_BOOL};
    require(bale_parse_dtype(&dtypes[9], "[('a', 'i1'), ('b', 'f4'), ('c', 'f2')]", NULL) ==
            BALE_OK);
    if (size < 1)
        return 0;
    bale_settings settings;
    bale_context_settings(&settings, small_context());
    const bale_dtype *dtype = dtypes[*data % BALE_COUNT(dtypes)];
    uint8_t *padded = calloc(1, size - 1 + BALE_SLACK);
    const bale_block block = {.data = memcpy(padded, data + 1, size - 1),
                              .size = (int32_t)size - 1};
    const bool valid = decode(&portable, &block, dtype, ITEMS, BALE_ISA_SCALAR);
    require(valid == decode(&fastest, &block, dtype, ITEMS, settings.isa));
    require(!valid || memcmp(portable.bytes, fastest.bytes, ITEMS * (size_t)dtype->size) == 0);
    free(padded);
    round_trip(data + 1, size - 1, dtype, settings.isa);
    return 0;
}
