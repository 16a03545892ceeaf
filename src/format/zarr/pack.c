/* bale's own codec, which takes the place of "bytes". */
#include "format/zarr/codec.h"

#include "codec/pack_chunk.h"

static bale_pack_chunk chunk_of(const bale_zarr_step *step) {
    return (bale_pack_chunk){step->plain.type.dtype,
                             step->plain.shape,
                             {step->flag ? BALE_FAVOR_SIZE : BALE_FAVOR_BALANCE, step->scale}};
}

static bale_status configure(bale_zarr_step *step, json_object *settings,
                             const bale_zarr_reading *reading, bale_error *error) {
    (void)reading;
    const char *favor = bale_json_text(settings, "favor");
    json_object *spacing = bale_json_get(settings, "step");
    step->flag = favor && strcmp(favor, "size") == 0;
    step->scale = json_object_get_double(spacing);
    if (bale_json_get(settings, "favor") && !step->flag && !(favor && !strcmp(favor, "balance")))
        return bale_zarr_bad_setting("favor", error);
    const bale_pack_chunk chunk = chunk_of(step);
    if (spacing && !(step->scale > 0))
        return bale_zarr_bad_setting("step", error);
    if (settings && (!json_object_is_type(settings, json_type_object) ||
                     json_object_object_length(settings) > !!favor + !!spacing))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has a setting that bale lacks");
    if (bale_volume(chunk.shape.ndim, chunk.shape.length) * chunk.dtype->size != step->plain.size)
        return bale_zarr_bad_setting("codecs", error);
    BALE_TRY(bale_pack_chunk_check(&chunk, error));
    step->encoded = (bale_zarr_form){{BALE_UINT8}, .size = bale_pack_chunk_bound(&chunk)};
    return BALE_OK;
}

static bale_status decode(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    const bale_pack_chunk chunk = chunk_of(step);
    BALE_TRY(bale_pack_chunk_decode(target, bytes->data, bytes->size, &chunk, &tools->pack,
                                    tools->context, error));
    *bytes = (bale_zarr_bytes){target, step->plain.size};
    return BALE_OK;
}

static bale_status encode(bale_zarr_bytes *bytes, uint8_t *target, const bale_zarr_step *step,
                          bale_zarr_tools *tools, bale_error *error) {
    const bale_pack_chunk chunk = chunk_of(step);
    BALE_TRY(bale_pack_chunk_encode(&bytes->size, target, bytes->data, &chunk, &tools->pack,
                                    tools->context, error));
    bytes->data = target;
    return BALE_OK;
}

static int64_t scratch(const bale_zarr_step *step, bool encoding) {
    const bale_pack_chunk chunk = chunk_of(step);
    return bale_pack_chunk_scratch(&chunk, encoding);
}

const bale_zarr_codec bale_zarr_packers[] = {
    {BALE_ZARR_PACK, BALE_ZARR_CORE, BALE_ZARR_SERIALIZER, configure, decode, encode, scratch},
    {NULL}};
