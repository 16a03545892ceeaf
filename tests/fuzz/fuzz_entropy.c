/* Any bytes decode as the entropy form or are refused, alike on each instruction set. Taken as
 * values, they give the same bytes on each, and survive. */
#include "fuzz.h"

#include "base/memory.h"
#include "codec/entropy/entropy.h"

enum { ITEMS = 1200 };

static bale_entropy_block block_of(const bale_dtype *dtype, bale_extents shape, bale_isa isa,
                                   int64_t scratch) {
    const int64_t room = (bale_volume(shape.ndim, shape.length) + BALE_PACK_GROUP) * dtype->size;
    return (bale_entropy_block){bale_kernels_for(isa), dtype, calloc(1, (size_t)room), shape,
                                aligned_alloc(64, (size_t)scratch)};
}

static void drop(const bale_entropy_block *block) {
    free(block->values);
    free(block->scratch);
}

/* The values, or null if the bytes are refused. */
static void *decoded(const uint8_t *data, int64_t size, const bale_dtype *dtype, int64_t items,
                     bale_isa isa) {
    const bale_entropy_block block = block_of(dtype, (bale_extents){1, {items}}, isa,
                                              bale_entropy_decoder_scratch(items, dtype));
    uint8_t *padded = memcpy(calloc(1, (size_t)size + BALE_SLACK), data, (size_t)size);
    const bool valid = bale_entropy_decode(&block, padded, size);
    free(padded);
    free(block.scratch);
    if (!valid)
        free(block.values);
    return valid ? block.values : NULL;
}

static int64_t encode(uint8_t *target, const uint8_t *values, const bale_dtype *dtype,
                      bale_extents shape, bale_isa isa) {
    const int64_t items = bale_volume(shape.ndim, shape.length);
    const bale_entropy_block block =
        block_of(dtype, shape, isa, bale_entropy_encoder_scratch(items, dtype));
    memcpy(block.values, values, (size_t)(items * dtype->size));
    const int64_t size =
        bale_entropy_encode(target, items * dtype->size, &block, &(bale_lattice){0});
    drop(&block);
    return size;
}

static void round_trip(const uint8_t *values, int64_t items, const bale_dtype *dtype, int64_t row,
                       bale_isa isa) {
    static uint8_t portable[8 * ITEMS], fastest[8 * ITEMS];
    const int64_t sheets = 1 + row % 3;
    const bale_extents shape = {3, {sheets, bale_min(items, ITEMS) / sheets / row, row}};
    items = bale_volume(shape.ndim, shape.length);
    const int64_t size = items ? encode(portable, values, dtype, shape, BALE_ISA_SCALAR) : 0;
    if (!size)
        return;
    require(encode(fastest, values, dtype, shape, isa) == size &&
            !memcmp(portable, fastest, (size_t)size));
    void *back = decoded(portable, size, dtype, items, isa);
    require(back && memcmp(back, values, (size_t)(items * dtype->size)) == 0);
    free(back);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bale_dtype *dtypes[] = {BALE_UINT8,   BALE_INT16,   BALE_INT32,
                                  BALE_UINT64,  BALE_FLOAT16, BALE_FLOAT32,
                                  BALE_FLOAT64, BALE_BOOL,    BALE_COMPLEX64};
    if (size < 2)
        return 0;
    bale_settings settings;
    bale_context_settings(&settings, small_context());
    const bale_dtype *dtype = dtypes[data[0] % BALE_COUNT(dtypes)];
    const int64_t length = (int64_t)size - 2, row = 1 + data[1];
    uint8_t *portable = decoded(data + 2, length, dtype, ITEMS, BALE_ISA_SCALAR),
            *fastest = decoded(data + 2, length, dtype, ITEMS, settings.isa);
    require(portable ? fastest && !memcmp(portable, fastest, ITEMS * (size_t)dtype->size)
                     : !fastest);
    if (portable)
        round_trip(portable, ITEMS, dtype, row, settings.isa);
    else
        round_trip(data + 2, length / dtype->size, dtype, row, settings.isa);
    free(portable);
    free(fastest);
    return 0;
}
