#include "format/zarr/plan.h"

#include "format/zarr/attributes.h"
#include "format/zarr/fill.h"
#include "format/zarr/version.h"

/* How many elements a chunk has by default: fewer would make many files, and many requests. */
#define CHUNK_ITEMS BALE_MIB

typedef struct plan {
    bale_storage storage;
    bale_extents shards; /* none while `ndim` is 0 */
    bool blosc;
    double step; /* of the lattice that pack is told of; 0 for none */
    bool valid;
} plan;

static bale_status choose_codec(plan *self, const bale_zarr *source, int ndim, bale_error *error) {
    bale_storage *storage = &self->storage;
    if (storage->codec == BALE_CODEC_SAME && source && !storage->favor && !storage->level &&
        !storage->filters[0]) {
        bale_storage own = {0};
        bale_zarr_export(&own, source->metadata);
        const bool writable = own.codec != BALE_CODEC_OTHER && own.codec != BALE_CODEC_SNAPPY &&
                              (own.codec != BALE_CODEC_PACK || storage->zarr_format == 3);
        storage->favor = writable ? own.favor : BALE_FAVOR_BALANCE;
        storage->codec = writable ? own.codec : BALE_CODEC_AUTO;
        storage->level = writable ? own.level : 0;
        storage->filters[0] = writable ? own.filters[0] : BALE_FILTER_END;
    }
    if (storage->codec == BALE_CODEC_PACK && storage->zarr_format == 2)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "only Zarr's version 3 has the codec 'pack'");
    if (storage->codec == BALE_CODEC_PACK && storage->dtype->kind == 'T')
        storage->codec = BALE_CODEC_AUTO; /* text has a serializer of its own */
    bale_encoding checked;
    BALE_TRY(bale_encoding_resolve(&checked, storage, NULL, storage->dtype, ndim, true, error));
    const bale_codec codec = storage->codec;
    if (codec == BALE_CODEC_SNAPPY || codec == BALE_CODEC_ZFP)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "other readers of Zarr lack the codec '%s'",
                         bale_codec_name(codec));
    if (storage->filters[0] > BALE_FILTER_BITSHUFFLE || storage->filters[1] || storage->split ||
        storage->dictionary || storage->blocks.ndim)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "Zarr has no blocks, split mode or dictionary, and one filter at most: "
                         "shuffle or bitshuffle");
    self->step = bale_encoding_step(&checked, storage->dtype);
    const bool plain = (codec == BALE_CODEC_ZSTD || codec == BALE_CODEC_ZLIB) &&
                       storage->filters[0] <= BALE_FILTER_NONE;
    self->blosc = codec != BALE_CODEC_NONE && !plain;
    if (codec <= BALE_CODEC_SAME)
        storage->codec = storage->favor == BALE_FAVOR_SPEED ? BALE_CODEC_LZ4 : BALE_CODEC_ZSTD;
    if (!storage->level)
        storage->level = storage->codec != BALE_CODEC_ZSTD || storage->favor == BALE_FAVOR_SIZE ? 5
                         : plain                                                                ? 3
                                                                                                : 1;
    if (!storage->filters[0])
        storage->filters[0] = BALE_FILTER_SHUFFLE;
    return BALE_OK;
}

static bale_status check_lengths(const bale_extents *lengths, const char *name,
                                 const bale_extents *shape, bale_error *error) {
    bool valid = lengths->ndim == shape->ndim;
    for (int axis = 0; valid && axis < shape->ndim; axis++)
        valid = lengths->length[axis] > 0;
    return valid ? BALE_OK
                 : BALE_FAIL(error, BALE_ERROR_VALUE,
                             "%s need a positive length for each axis of the shape %s", name,
                             bale_format_shape(shape).text);
}

/* Without a layout to follow, a chunk is a slab; in a shard, one whose sides divide the shard's. */
static void default_chunks(plan *self, const bale_array *model, const bale_settings *settings) {
    bale_extents *chunks = &self->storage.chunks;
    const int size = self->storage.dtype->size;
    const int64_t items = bale_clamp(settings->memory / 256 / size,
                                     bale_max(bale_fewer_if_wide(16 * BALE_KIB, size), 16),
                                     bale_fewer_if_wide(CHUNK_ITEMS, size));
    const bool grows = bale_array_size(model) == 0;
    int64_t limit[BALE_MAX_DIMS] = {0};
    chunks->ndim = model->shape.ndim;
    for (int axis = 0; axis < chunks->ndim; axis++) {
        const int64_t length = model->shape.length[axis];
        limit[axis] = self->shards.ndim ? self->shards.length[axis] : length ? length : BALE_MIB;
    }
    const bale_layout *layout = model->layout;
    const int64_t model_items = layout ? bale_volume(chunks->ndim, layout->chunk) : 0;
    const bool follows =
        layout && !self->shards.ndim && model_items >= items / 16 && model_items <= 4 * items;
    bale_slab(chunks->length, chunks->ndim, limit, self->shards.ndim || grows ? items / 16 : items);
    for (int axis = 0; axis < chunks->ndim; axis++) {
        if (follows)
            chunks->length[axis] = bale_min(layout->chunk[axis], limit[axis]);
        while (self->shards.ndim && limit[axis] % chunks->length[axis])
            chunks->length[axis]--;
    }
}

static bale_status choose_chunks(plan *self, const bale_array *model, const bale_zarr *source,
                                 bale_error *error) {
    bale_extents *chunks = &self->storage.chunks, *shards = &self->shards;
    for (; shards->ndim < BALE_MAX_DIMS && self->storage.shards[shards->ndim]; shards->ndim++)
        shards->length[shards->ndim] = self->storage.shards[shards->ndim];
    if (shards->ndim && self->storage.zarr_format == 2)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "only Zarr's version 3 has shards");
    if (shards->ndim)
        BALE_TRY(check_lengths(shards, "shards", &model->shape, error));
    bale_settings settings;
    bale_context_settings(&settings, model->context);
    if (source && !chunks->ndim && !shards->ndim) {
        *chunks = source->metadata->chain.plain.shape;
        if (source->metadata->sharding && self->storage.zarr_format == 3)
            *shards = source->metadata->chunk;
    } else if (!chunks->ndim) {
        default_chunks(self, model, &settings);
    }
    BALE_TRY(check_lengths(chunks, "chunks", &model->shape, error));
    for (int axis = 0; axis < shards->ndim; axis++)
        if (shards->length[axis] % chunks->length[axis])
            return BALE_FAIL(error, BALE_ERROR_VALUE, "chunks %s do not divide shards %s",
                             bale_format_shape(chunks).text, bale_format_shape(shards).text);
    if (bale_volume(chunks->ndim, chunks->length) > BALE_ZARR_MAX_CHUNK / self->storage.dtype->size)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "chunks %s exceed the limit of 2000 MiB",
                         bale_format_shape(chunks).text);
    return BALE_OK;
}

static void set_text(plan *self, json_object *object, const char *name, const char *text) {
    bale_json_set(object, name, json_object_new_string(text), &self->valid);
}

static void set_number(plan *self, json_object *object, const char *name, int number) {
    bale_json_set(object, name, json_object_new_int(number), &self->valid);
}

static void set_lengths(plan *self, json_object *object, const char *name,
                        const bale_extents *lengths) {
    bale_json_set(object, name, bale_json_lengths(lengths->ndim, lengths->length), &self->valid);
}

/* Makes `object` an extension or a codec, and gives where its settings go. */
static json_object *name_it(plan *self, json_object *object, const char *name) {
    set_text(self, object, self->storage.zarr_format == 2 ? "id" : "name", name);
    return self->storage.zarr_format == 2
               ? object
               : bale_json_set(object, "configuration", json_object_new_object(), &self->valid);
}

static json_object *add_object(plan *self, json_object *container, const char *name) {
    return name ? bale_json_set(container, name, json_object_new_object(), &self->valid)
                : bale_json_append(container, json_object_new_object(), &self->valid);
}

static void describe_compressor(plan *self, json_object *object) {
    static const char *const shuffles[] = {"noshuffle", "shuffle", "bitshuffle"};
    const bale_storage *storage = &self->storage;
    const int shuffle = (int)storage->filters[0] - BALE_FILTER_NONE;
    json_object *settings = name_it(self, object,
                                    self->blosc                         ? "blosc"
                                    : storage->codec == BALE_CODEC_ZSTD ? "zstd"
                                                                        : "gzip");
    set_number(self, settings, self->blosc ? "clevel" : "level", storage->level);
    if (!self->blosc && storage->codec == BALE_CODEC_ZSTD && storage->zarr_format == 3)
        bale_json_set(settings, "checksum", json_object_new_boolean(true), &self->valid);
    if (!self->blosc)
        return;
    set_text(self, settings, "cname", bale_codec_name(storage->codec));
    set_number(self, settings, "blocksize", 0);
    if (storage->zarr_format == 2) {
        set_number(self, settings, "shuffle", shuffle);
    } else {
        set_text(self, settings, "shuffle", shuffles[shuffle]);
        set_number(self, settings, "typesize",
                   storage->dtype->kind == 'T' || storage->dtype->size > UINT8_MAX
                       ? 1
                       : storage->dtype->size);
    }
}

static void describe_version_2(plan *self, json_object *document) {
    set_lengths(self, document, "chunks", &self->storage.chunks);
    bale_json_set(document, "dtype", bale_zarr_spell_type(self->storage.dtype, 2), &self->valid);
    set_text(self, document, "order", "C");
    set_text(self, document, "dimension_separator",
             self->storage.levels ? "/" : "."); /* as in OME */
    self->valid &= json_object_object_add(document, "filters", NULL) == 0 &&
                   json_object_object_add(document, "compressor", NULL) == 0;
    if (self->storage.dtype->kind == 'T')
        name_it(self,
                add_object(
                    self, bale_json_set(document, "filters", json_object_new_array(), &self->valid),
                    NULL),
                "vlen-utf8");
    if (self->storage.codec != BALE_CODEC_NONE)
        describe_compressor(self, add_object(self, document, "compressor"));
}

/* Gives the list. */
static json_object *start_codecs(plan *self, json_object *object, const char *name, bool strings) {
    json_object *codecs = bale_json_set(object, name, json_object_new_array(), &self->valid);
    json_object *settings =
        name_it(self, add_object(self, codecs, NULL), strings ? "vlen-utf8" : "bytes");
    if (!strings)
        set_text(self, settings, "endian", "little");
    return codecs;
}

static void describe_pack(plan *self, json_object *codecs) {
    json_object *settings = name_it(self, add_object(self, codecs, NULL), BALE_ZARR_PACK);
    set_text(self, settings, "favor", self->storage.favor == BALE_FAVOR_SIZE ? "size" : "balance");
    if (self->step > 0)
        bale_json_set(settings, "step", json_object_new_double(self->step), &self->valid);
}

static void describe_version_3(plan *self, json_object *document) {
    set_text(self, document, "node_type", "array");
    bale_json_set(document, "data_type", bale_zarr_spell_type(self->storage.dtype, 3),
                  &self->valid);
    set_lengths(self, name_it(self, add_object(self, document, "chunk_grid"), "regular"),
                "chunk_shape", self->shards.ndim ? &self->shards : &self->storage.chunks);
    set_text(self, name_it(self, add_object(self, document, "chunk_key_encoding"), "default"),
             "separator", "/");
    json_object *holder = document;
    if (self->shards.ndim) {
        json_object *outer =
            bale_json_set(document, "codecs", json_object_new_array(), &self->valid);
        holder = name_it(self, add_object(self, outer, NULL), "sharding_indexed");
        set_lengths(self, holder, "chunk_shape", &self->storage.chunks);
        set_text(self, add_object(self, start_codecs(self, holder, "index_codecs", false), NULL),
                 "name", "crc32c");
        set_text(self, holder, "index_location", "end");
    }
    if (self->storage.codec == BALE_CODEC_PACK) {
        describe_pack(self, bale_json_set(holder, "codecs", json_object_new_array(), &self->valid));
        return;
    }
    json_object *codecs = start_codecs(self, holder, "codecs", self->storage.dtype->kind == 'T');
    if (self->storage.codec != BALE_CODEC_NONE)
        describe_compressor(self, add_object(self, codecs, NULL));
}

bale_status bale_zarr_plan(bale_zarr_node *node, bale_state model, const bale_storage *storage,
                           const bale_value *constant, bale_error *error) {
    const bale_array *values = model.version;
    const bale_zarr *source = values->kind == &bale_zarr_kind ? (const bale_zarr *)values : NULL;
    plan self = {*storage, .valid = true};
    *node = (bale_zarr_node){storage->zarr_format, false, json_object_new_object()};
    BALE_TRY(bale_allocated(node->document, error));
    node->text_width = storage->dtype->size;
    BALE_TRY(choose_codec(&self, source, values->shape.ndim, error));
    BALE_TRY(choose_chunks(&self, values, source, error));
    set_number(&self, node->document, "zarr_format", node->format);
    set_lengths(&self, node->document, "shape", &values->shape);
    (node->format == 2 ? describe_version_2 : describe_version_3)(&self, node->document);
    BALE_TRY(bale_allocated(self.valid, error));
    BALE_TRY(bale_zarr_choose_fill(node, values->context, storage->dtype, model.attributes,
                                   source ? source->metadata : NULL, constant, error));
    return bale_zarr_node_set_attributes(node, values->context, storage->dtype, model.attributes,
                                         NULL, error);
}
