#include "format/zarr/metadata.h"

#include "base/cache.h"
#include "format/zarr/attributes.h"
#include "format/zarr/rectilinear.h"
#include "kernel/copy.h"

#include <stdio.h>

bale_status bale_zarr_check_fields(const bale_zarr_node *node, bale_error *error) {
    static const char *const known[] = {
        "zarr_format",     "node_type",         "attributes", "consolidated_metadata", "shape",
        "data_type",       "chunk_grid",        "codecs",     "storage_transformers",  "fill_value",
        "dimension_names", "chunk_key_encoding"};
    json_object_iter entry;
    json_object_object_foreachC(node->document, entry) {
        bool passes = node->format == 2 || bale_zarr_is_optional(entry.val);
        for (int i = 0; i < BALE_COUNT(known); i++)
            passes |= strcmp(entry.key, known[i]) == 0;
        if (!passes)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "it needs the extension '%.100s', which bale lacks", entry.key);
    }
    return BALE_OK;
}

bale_zarr_reading bale_zarr_reading_of(const bale_zarr_metadata *self) {
    return (bale_zarr_reading){bale_owner_of((void *)self), self->format, 0, self->fill,
                               self->collector};
}

bool bale_zarr_is_rectilinear(json_object *document) {
    json_object *settings, *grid = bale_json_get(document, "chunk_grid");
    return strcmp(bale_zarr_extension(&settings, grid), "rectilinear") == 0;
}

/* Version 2 spells a record as the bytes that a chunk would have. */
static bale_status take_fill(bale_zarr_metadata *self, json_object *given, bool swapped,
                             bale_error *error) {
    const int size = self->dtype->size;
    BALE_TRY(BALE_NEW(self->fill, bale_owner_of(self), 2L * size, error));
    if (!(self->has_fill = given) || self->collector) { /* GDAL writes null in version 3 as well */
        if (bale_is_time(self->dtype))
            memcpy(self->fill, &(int64_t){BALE_NAT}, sizeof(int64_t));
        return BALE_OK;
    }
    BALE_TRY(bale_zarr_parse_item(self->fill + size, self->dtype, given, error));
    bale_copy_elements(&(bale_span){self->fill}, &(bale_span){self->fill + size}, 0, bale_origin,
                       self->dtype, swapped && self->dtype->fields);
    return BALE_OK;
}

static bale_status take_shape(bale_zarr_metadata *self, json_object *shape, bale_error *error) {
    bale_extents given;
    if (json_object_is_type(shape, json_type_array) &&
        json_object_array_length(shape) > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d dimensions", BALE_MAX_DIMS);
    if (!bale_json_extents(&given, shape))
        return bale_zarr_bad_setting("shape", error);
    return bale_shape_make(&self->shape, given.ndim, given.length, self->dtype->size, error);
}

/* A rectilinear grid has set the shape of its chunks already. */
static bale_status take_chunk(bale_zarr_metadata *self, json_object *chunk, bale_error *error) {
    const bale_extents given = self->shape;
    if (!self->rectilinear &&
        (!bale_json_extents(&self->chunk, chunk) || self->chunk.ndim != given.ndim))
        return bale_zarr_bad_setting("chunk shape", error);
    for (int axis = 0; axis < given.ndim; axis++) /* as some writers have it for an empty axis */
        self->chunk.length[axis] += !self->chunk.length[axis] && !given.length[axis];
    return bale_zarr_chain_start(&self->chain, bale_owner_of(self), self->dtype, &self->chunk,
                                 error);
}

static bale_status take_separator(bale_zarr_metadata *self, const char *given, char usual,
                                  bale_error *error) {
    self->separator = (char)(given ? *given : usual);
    return !given || strcmp(given, ".") == 0 || strcmp(given, "/") == 0
               ? BALE_OK
               : bale_zarr_bad_setting("separator", error);
}

static bale_status read_version_2(bale_zarr_metadata *self, json_object *document, bool swapped,
                                  bale_error *error) {
    const char *order = bale_json_text(document, "order");
    if (!order || (strcmp(order, "C") != 0 && strcmp(order, "F") != 0))
        return bale_zarr_bad_setting("order", error);
    BALE_TRY(take_chunk(self, bale_json_get(document, "chunks"), error));
    BALE_TRY(take_separator(self, bale_json_text(document, "dimension_separator"), '.', error));

    int reversed[BALE_MAX_DIMS];
    for (int axis = 0; axis < self->shape.ndim; axis++)
        reversed[axis] = self->shape.ndim - 1 - axis;
    if (*order == 'F')
        bale_zarr_chain_transpose(&self->chain, reversed);
    if (swapped)
        bale_zarr_chain_swap(&self->chain);
    self->chain.encoded.type.swapped = swapped;
    const bale_zarr_reading reading = bale_zarr_reading_of(self);
    json_object *filters = bale_json_get(document, "filters");
    json_object *compressor = bale_json_get(document, "compressor");
    if (filters && !json_object_is_type(filters, json_type_array))
        return bale_zarr_bad_setting("filters", error);
    for (size_t i = 0; filters && i < json_object_array_length(filters); i++)
        BALE_TRY(bale_zarr_chain_add(&self->chain, json_object_array_get_idx(filters, i), &reading,
                                     error));
    return compressor ? bale_zarr_chain_add(&self->chain, compressor, &reading, error) : BALE_OK;
}

/* If only transposes surround the sharding, a shard can be read in parts. They then go before each
 * inner chunk's codecs. */
static bale_status open_up_shards(bale_zarr_metadata *self, bale_error *error) {
    bale_zarr_chain *outer = &self->chain;
    const int ndim = self->shape.ndim;
    int at = 0, former[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        self->order[axis] = axis;
    for (; at < outer->count && strcmp(outer->steps[at].codec->name, "transpose") == 0; at++) {
        memcpy(former, self->order, sizeof former);
        for (int axis = 0; axis < ndim; axis++)
            self->order[axis] = former[outer->steps[at].order[axis]];
    }
    for (int later = at + 1; later < outer->count; later++)
        if (outer->steps[later].sharding)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "it has the codec '%s' before its sharding, which bale lacks",
                             outer->steps[at].codec->name);
    if (at != outer->count - 1 || !outer->steps[at].sharding)
        return BALE_OK;
    self->sharding = outer->steps[at].sharding;
    outer->steps[at].sharding = NULL;
    bale_zarr_chain_free(outer);
    bale_zarr_chain *inner = &self->sharding->inner;
    bale_extents block = {ndim};
    for (int axis = 0; axis < ndim; axis++)
        block.length[self->order[axis]] = inner->plain.shape.length[axis];
    BALE_TRY(bale_zarr_chain_start(outer, bale_owner_of(self), self->dtype, &block, error));
    bale_zarr_chain_transpose(outer, self->order);
    memcpy(outer->steps + outer->count, inner->steps, (size_t)inner->count * sizeof *inner->steps);
    outer->count += inner->count;
    outer->encoded = inner->encoded;
    inner->count = 0;
    return BALE_OK;
}

static bale_status lacks(const char *what, const char *name, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it needs the %s '%.100s', which bale lacks",
                     what, name);
}

static bale_status read_version_3(bale_zarr_metadata *self, json_object *document,
                                  bale_error *error) {
    json_object *settings, *transformers = bale_json_get(document, "storage_transformers");
    for (size_t i = 0; json_object_is_type(transformers, json_type_array) &&
                       i < json_object_array_length(transformers);
         i++) {
        json_object *transformer = json_object_array_get_idx(transformers, i);
        if (!bale_zarr_is_optional(transformer))
            return lacks("storage transformer", bale_zarr_extension(&settings, transformer), error);
    }
    const char *name = bale_zarr_extension(&settings, bale_json_get(document, "chunk_grid"));
    json_object *codecs = bale_json_get(document, "codecs");
    if (bale_zarr_is_rectilinear(document) && self->variable && self->dtype->kind == 'S')
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "bale lacks the chunk grid 'rectilinear' for bytes of any length");
    if (bale_zarr_is_rectilinear(document))
        BALE_TRY(bale_zarr_take_rectilinear(self, settings, codecs, error));
    else if (strcmp(name, "regular") != 0)
        return lacks("chunk grid", name, error);
    BALE_TRY(take_chunk(self, bale_json_get(settings, "chunk_shape"), error));
    name = bale_zarr_extension(&settings, bale_json_get(document, "chunk_key_encoding"));
    self->key_has_c = strcmp(name, "default") == 0;
    if (!self->key_has_c && strcmp(name, "v2") != 0)
        return lacks("chunk key encoding", name, error);
    BALE_TRY(take_separator(self, bale_json_text(settings, "separator"),
                            self->key_has_c ? '/' : '.', error));
    const bale_zarr_reading reading = bale_zarr_reading_of(self);
    BALE_TRY(bale_zarr_chain_add_list(&self->chain, codecs, &reading, error));
    return self->rectilinear ? BALE_OK : open_up_shards(self, error);
}

static bale_status read_document(bale_zarr_metadata *self, const bale_zarr_node *node,
                                 bale_error *error) {
    bale_zarr_type type;
    BALE_TRY(bale_zarr_parse_type(&type, &self->variable, node, bale_owner_of(self), error));
    self->collector = node->collector;
    self->dtype = self->collector ? BALE_INT64 : type.dtype;
    BALE_TRY(take_shape(self, bale_json_get(node->document, "shape"), error));
    BALE_TRY(take_fill(self, bale_json_get(node->document, "fill_value"), type.swapped, error));
    return node->format == 2 ? read_version_2(self, node->document, type.swapped, error)
                             : read_version_3(self, node->document, error);
}

bale_status bale_zarr_metadata_new(bale_zarr_metadata **metadata, bale_context *context,
                                   const bale_zarr_node *node, bale_error *error) {
    bale_zarr_metadata *self;
    BALE_TRY(bale_zarr_check_fields(node, error));
    BALE_TRY(BALE_NEW(self, context, 1, error));
    *self = (bale_zarr_metadata){1, node->format, node->print};
    bale_status status = read_document(self, node, error);
    if (status == BALE_OK && self->chain.plain.size > BALE_ZARR_MAX_CHUNK)
        status =
            BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "its chunks %s exceed the limit of 2000 MiB",
                      bale_format_shape(&self->chain.plain.shape).text);
    if (status == BALE_OK)
        status = bale_zarr_node_attributes(&self->attributes, context, node, self->dtype, error);
    if (status == BALE_OK)
        *metadata = self;
    else
        bale_zarr_metadata_release(self);
    return status;
}

bale_zarr_metadata *bale_zarr_metadata_retain(bale_zarr_metadata *metadata) {
    atomic_fetch_add_explicit(&metadata->references, 1, memory_order_relaxed);
    return metadata;
}

void bale_zarr_metadata_release(bale_zarr_metadata *metadata) {
    if (!metadata || atomic_fetch_sub(&metadata->references, 1) != 1)
        return;
    if (metadata->cached)
        bale_cache_evict(bale_owner_of(metadata), metadata);
    bale_zarr_chain_free(&metadata->chain);
    bale_zarr_sharding_free(metadata->sharding);
    bale_zarr_rectilinear_free(metadata->rectilinear);
    bale_attributes_release(metadata->attributes);
    bale_free(metadata->fill);
    bale_free(metadata);
}

void bale_zarr_layout(bale_layout *layout, const bale_zarr_metadata *metadata,
                      const bale_extents *shape) {
    bale_layout_foreign(layout, shape, metadata->chunk.length, metadata->chain.plain.shape.length);
}

bale_zarr_chunk_key bale_zarr_key_of(const bale_zarr_metadata *metadata, const int64_t *chunk) {
    bale_zarr_chunk_key key = {"c"};
    int length = metadata->key_has_c;
    if (!length)
        key.text[0] = '0';
    for (int axis = 0; axis < metadata->shape.ndim; axis++)
        length += sprintf(key.text + length, "%.*s%lld", length > 0, &metadata->separator,
                          (long long)chunk[axis]);
    return key;
}

int64_t bale_zarr_index_place(const bale_zarr_metadata *metadata, const bale_layout *layout,
                              int64_t block) {
    int64_t cell[BALE_MAX_DIMS], place = 0;
    bale_unravel(cell, layout->ndim, block, layout->block_grid);
    for (int axis = 0; axis < layout->ndim; axis++)
        place = place * metadata->sharding->grid[axis] + cell[metadata->order[axis]];
    return place;
}

static void export_chain(bale_storage *storage, const bale_zarr_chain *chain) {
    for (const bale_zarr_step *step = chain->steps; step < chain->steps + chain->count; step++) {
        const char *name = step->codec->name;
        if (step->sharding)
            export_chain(storage, &step->sharding->inner);
        if (step->sharding || step->encoded.exact || !step->plain.exact)
            continue;
        if (step->codec == bale_zarr_packers) {
            storage->codec = BALE_CODEC_PACK;
            storage->favor = step->flag ? BALE_FAVOR_SIZE : BALE_FAVOR_BALANCE;
            continue;
        }
        const bool blosc = strcmp(name, "blosc") == 0 && !step->read_only;
        if (bale_parse_codec(&storage->codec, strcmp(name, "gzip") == 0 ? "zlib" : name, NULL) !=
            BALE_OK)
            storage->codec = blosc ? step->inner : BALE_CODEC_OTHER;
        storage->level = (int)bale_clamp(step->level, 0, 9);
        storage->filters[0] = (bale_filter)(BALE_FILTER_NONE + (blosc ? step->shuffle : 0));
    }
}

void bale_zarr_export(bale_storage *storage, const bale_zarr_metadata *metadata) {
    storage->codec = BALE_CODEC_NONE;
    storage->filters[0] = BALE_FILTER_NONE;
    storage->zarr_format = metadata->format;
    export_chain(storage, &metadata->chain);
    storage->chunks = storage->blocks = metadata->chain.plain.shape;
    for (int axis = 0; metadata->sharding && axis < metadata->shape.ndim; axis++)
        storage->shards[axis] = (int32_t)bale_min(metadata->chunk.length[axis], INT32_MAX);
}
