/* Reading a list of codecs, and running it in either direction. */
#include "format/zarr/sharding.h"

int bale_zarr_setting(json_object *settings, const char *name, int fallback, int low, int high) {
    json_object *value = bale_json_get(settings, name);
    return value ? (int)bale_clamp(json_object_get_int64(value), low, high) : fallback;
}

const char *bale_zarr_extension(json_object **settings, json_object *extension) {
    *settings = bale_json_get(extension, "configuration");
    const char *name = json_object_is_type(extension, json_type_string)
                           ? json_object_get_string(extension)
                           : bale_json_text(extension, "name");
    return name ? name : "";
}

bool bale_zarr_is_optional(json_object *extension) {
    json_object *needed = bale_json_get(extension, "must_understand");
    return json_object_is_type(needed, json_type_boolean) && !json_object_get_boolean(needed);
}

bale_status bale_zarr_chain_start(bale_zarr_chain *chain, bale_context *context,
                                  const bale_dtype *dtype, const bale_extents *shape,
                                  bale_error *error) {
    chain->plain = chain->encoded = (bale_zarr_form){
        {dtype}, *shape, bale_size_mul(bale_volume(shape->ndim, shape->length), dtype->size), true};
    if (chain->plain.size == 0 || chain->plain.size > INT64_MAX / 16)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its chunks have the shape %s",
                         bale_format_shape(shape).text);
    /* With room for the steps that the metadata implies without listing them. */
    return BALE_NEW(chain->steps, context, BALE_ZARR_MAX_STEPS + 2, error);
}

static const bale_zarr_codec *find(const char *name, unsigned names) {
    static const bale_zarr_codec *const lists[] = {
        bale_zarr_arrangers, bale_zarr_sharders, bale_zarr_compressors, bale_zarr_checksums,
        bale_zarr_filters,   bale_zarr_strings,  bale_zarr_packers,     bale_zarr_converters};
    for (int i = 0; i < BALE_COUNT(lists); i++)
        for (const bale_zarr_codec *codec = lists[i]; codec->name; codec++)
            if (codec->names & names && strcmp(codec->name, name) == 0)
                return codec;
    return NULL;
}

static bale_status unknown(const char *name, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it needs the codec '%.100s', which bale lacks",
                     name);
}

static bale_status add_step(bale_zarr_chain *chain, const bale_zarr_codec *codec,
                            json_object *settings, const bale_zarr_reading *reading,
                            bale_error *error) {
    if (chain->count >= BALE_ZARR_MAX_STEPS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has more than the limit of %d codecs",
                         BALE_ZARR_MAX_STEPS);
    if (codec->role == BALE_ZARR_ON_ARRAYS && !chain->encoded.exact)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its filter '%s' follows a compressor",
                         codec->name);
    if (chain->encoded.size > INT64_MAX / 16)
        return bale_zarr_bad_setting("chunk_shape", error);
    bale_zarr_step *step = &chain->steps[chain->count++];
    *step = (bale_zarr_step){codec, chain->encoded, chain->encoded, .read_only = false};
    const bale_status status = codec->configure(step, settings, reading, error);
    chain->encoded = step->encoded;
    chain->count -= !step->codec;
    return BALE_EXPLAIN(status, error, "the codec '%s'", codec->name);
}

bale_status bale_zarr_chain_add(bale_zarr_chain *chain, json_object *settings,
                                const bale_zarr_reading *reading, bale_error *error) {
    const char *name = bale_json_text(settings, "id");
    if (!name)
        return bale_zarr_bad_setting("id", error);
    const bale_zarr_codec *codec = find(name, BALE_ZARR_NUMCODECS);
    return codec ? add_step(chain, codec, settings, reading, error) : unknown(name, error);
}

bale_status bale_zarr_chain_add_list(bale_zarr_chain *chain, json_object *codecs,
                                     const bale_zarr_reading *reading, bale_error *error) {
    static const char prefix[] = "numcodecs.";
    /* GDAL leaves out "bytes" where that changes nothing, and the list if it is then empty. */
    const bool implied = reading->depth == 0 && bale_is_number(chain->plain.type.dtype);
    bool serialized = false,
         valid = codecs ? json_object_is_type(codecs, json_type_array) : implied;
    for (size_t i = 0; valid && codecs && i < json_object_array_length(codecs); i++) {
        json_object *entry = json_object_array_get_idx(codecs, i), *settings;
        const char *name = bale_zarr_extension(&settings, entry);
        const bale_zarr_codec *codec = strncmp(name, prefix, strlen(prefix)) == 0
                                           ? find(name + strlen(prefix), BALE_ZARR_NUMCODECS)
                                           : find(name, BALE_ZARR_CORE);
        if (!codec && bale_zarr_is_optional(entry))
            continue;
        if (!codec)
            return unknown(name, error);
        valid = codec->role == BALE_ZARR_ON_BYTES ? serialized || implied : !serialized;
        serialized |= codec->role != BALE_ZARR_ON_ARRAYS;
        if (valid)
            BALE_TRY(add_step(chain, codec, settings, reading, error));
    }
    return valid && (serialized || implied) ? BALE_OK : bale_zarr_bad_setting("codecs", error);
}

void bale_zarr_chain_free(bale_zarr_chain *chain) {
    for (int i = 0; i < chain->count; i++) {
        bale_zarr_sharding_free(chain->steps[i].sharding);
        bale_free(chain->steps[i].conversion);
    }
    bale_free(chain->steps);
    *chain = (bale_zarr_chain){0};
}

const char *bale_zarr_chain_read_only(const bale_zarr_chain *chain) {
    const char *name = NULL;
    for (const bale_zarr_step *step = chain->steps; !name && step < chain->steps + chain->count;
         step++)
        name = step->read_only  ? step->codec->name
               : step->sharding ? bale_zarr_chain_read_only(&step->sharding->inner)
                                : NULL;
    return name;
}

/* A checksum is verified where it lies. */
static int64_t room_for(const bale_zarr_step *step, bool encoding) {
    return encoding ? step->encoded.size : step->codec->verifies ? 0 : step->plain.size;
}

/* Steps go to and fro between two buffers. */
int64_t bale_zarr_chain_scratch(const bale_zarr_chain *chain, bool encoding) {
    int64_t largest = 0, buffers = 0, library = 0;
    for (const bale_zarr_step *step = chain->steps; step < chain->steps + chain->count; step++) {
        const bale_zarr_sharding *sharding = step->sharding;
        largest = bale_max(largest, room_for(step, encoding));
        buffers += room_for(step, encoding) > 0;
        if (sharding)
            library = bale_size_add(
                bale_size_add(library, bale_zarr_chain_scratch(&sharding->inner, encoding)),
                sharding->inner.plain.size + 48 * sharding->count +
                    (encoding ? step->encoded.size : 0));
        else if (step->codec->scratch)
            library = bale_size_add(library, step->codec->scratch(step, encoding));
    }
    return bale_size_add(library, bale_size_mul(largest, bale_min(buffers, 2)));
}

static bale_status run(bale_zarr_bytes *bytes, const bale_zarr_chain *chain, bool encoding,
                       bale_zarr_tools *tools, bale_error *error) {
    uint8_t **buffers = tools->buffers[tools->depth];
    for (int i = 0, spare = 0; i < chain->count; i++) {
        const bale_zarr_step *step = &chain->steps[encoding ? i : chain->count - 1 - i];
        const bale_zarr_form *from = encoding ? &step->plain : &step->encoded;
        if (from->exact ? bytes->size != from->size : bytes->size > BALE_ZARR_MAX_CHUNK)
            return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has %lld bytes in the place of %lld",
                             (long long)bytes->size, (long long)from->size);
        BALE_TRY(bale_renew(&buffers[spare], tools->context, room_for(step, encoding), 0, error));
        BALE_TRY((encoding ? step->codec->encode : step->codec->decode)(bytes, buffers[spare], step,
                                                                        tools, error));
        spare ^= bytes->data == buffers[spare];
    }
    return BALE_OK;
}

bale_status bale_zarr_decode(bale_zarr_bytes *bytes, const bale_zarr_chain *chain,
                             bale_zarr_tools *tools, bale_error *error) {
    BALE_TRY(run(bytes, chain, false, tools, error));
    if (bytes->size != chain->plain.size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has %lld bytes in the place of %lld",
                         (long long)bytes->size, (long long)chain->plain.size);
    return BALE_OK;
}

bale_status bale_zarr_encode(bale_zarr_bytes *bytes, const bale_zarr_chain *chain,
                             bale_zarr_tools *tools, bale_error *error) {
    return run(bytes, chain, true, tools, error);
}
