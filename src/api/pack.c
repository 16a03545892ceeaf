#include "api/api.h"
#include "base/context.h"
#include "base/memory.h"
#include "codec/pack_chunk.h"

static bale_status describe(bale_pack_chunk *chunk, int ndim, const int64_t *shape,
                            bale_error *error) {
    BALE_TRY(bale_shape_make(&chunk->shape, ndim, shape, chunk->dtype->size, error));
    if (bale_volume(ndim, chunk->shape.length) > INT64_MAX / 16 / chunk->dtype->size)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the chunk is too large");
    return bale_pack_chunk_check(chunk, error);
}

bale_status bale_encode_chunk(bale_bytes *encoded, bale_context *context, const bale_dtype *dtype,
                              int ndim, const int64_t *shape, const void *values,
                              const bale_pack_options *options, bale_error *error) {
    BALE_REQUIRE(encoded, error);
    *encoded = (bale_bytes){0};
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    BALE_REQUIRE(values, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_pack_options, options, 1, error));
    bale_pack_chunk chunk = {dtype, .options = options ? *options : (bale_pack_options){0}};
    BALE_TRY(describe(&chunk, ndim, shape, error));
    uint8_t *target, *scratch = NULL;
    int64_t size;
    BALE_TRY(BALE_NEW_BYTES(target, context, bale_pack_chunk_bound(&chunk) + 1, error));
    const bale_status status =
        bale_pack_chunk_encode(&size, target, values, &chunk, &scratch, context, error);
    bale_free(scratch);
    if (status != BALE_OK) {
        bale_free(target);
        return status;
    }
    target[size] = 0;
    bale_context_retain(context);
    *encoded = (bale_bytes){target, (size_t)size};
    return BALE_OK;
}

bale_status bale_decode_chunk(void *values, bale_context *context, const bale_dtype *dtype,
                              int64_t count, const void *encoded, size_t size, bale_error *error) {
    BALE_REQUIRE(values, error);
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(dtype, error);
    BALE_REQUIRE(encoded || !size, error);
    bale_pack_chunk chunk = {dtype};
    BALE_TRY(describe(&chunk, 1, &count, error));
    uint8_t *scratch = NULL;
    const bale_status status =
        bale_pack_chunk_decode(values, encoded, (int64_t)size, &chunk, &scratch, context, error);
    bale_free(scratch);
    return BALE_EXPLAIN(status, error, "decode a chunk");
}
