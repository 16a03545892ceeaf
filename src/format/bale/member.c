#include "format/bale/member.h"

#include "array/lineage.h"
#include "format/bale/version.h"
#include "kinds/dispatch.h"

#define DENSE "dense"

/* How new blocks are to be encoded. Each block says itself how it is decoded. */
enum { LEVEL, FAVOR, FILTERS, FLAGS, KEEP_BITS, ZFP_MODE, ZFP_PARAMETER, TOLERANCE, SETTINGS };
enum { SPLIT = 1, DICTIONARY = 2, UNTUNED = 4, QUICK = 8 };

/* ---- Writing */

static void put_numbers(bale_appender *out, const int64_t *numbers, int64_t count) {
    bale_append_bytes(out, numbers, count * (int64_t)sizeof *numbers);
}

static void put_type_and_shape(bale_appender *out, const bale_array *array) {
    bale_append_text(out, array->dtype->kind == 'T' ? array->dtype->name : array->dtype->spelling);
    bale_append_number(out, array->shape.ndim);
    put_numbers(out, array->shape.length, array->shape.ndim);
}

static void put_encoding(bale_appender *out, const bale_encoding *encoding) {
    int64_t settings[SETTINGS] = {[LEVEL] = encoding->level,
                                  [FAVOR] = encoding->favor,
                                  [FLAGS] = encoding->split * SPLIT |
                                            encoding->dictionary * DICTIONARY |
                                            encoding->untuned * UNTUNED | encoding->quick * QUICK,
                                  [KEEP_BITS] = encoding->keep_bits,
                                  [ZFP_MODE] = encoding->zfp_mode,
                                  [ZFP_PARAMETER] = encoding->zfp_parameter};
    memcpy(&settings[TOLERANCE], &encoding->tolerance, sizeof encoding->tolerance);
    for (int i = 0; i < BALE_MAX_FILTERS; i++)
        settings[FILTERS] |= (int64_t)encoding->filters[i] << 8 * i;
    bale_append_text(out, bale_codec_name(encoding->codec));
    bale_append_number(out, SETTINGS);
    put_numbers(out, settings, SETTINGS);
}

static void put_dense(bale_appender *out, const bale_indexed *part) {
    const bale_layout *layout = &part->chunked.layout;
    put_type_and_shape(out, &part->chunked.array);
    put_numbers(out, layout->chunk, layout->ndim);
    put_numbers(out, layout->block, layout->ndim);
    put_numbers(out, part->chunks.grid, layout->ndim);
    bale_append_number(out, part->chunks.summary_size);
    bale_append_number(out, (int64_t)part->chunks.digest);
    put_encoding(out, &part->chunked.encoding);
}

static bale_pointer put_attributes(bale_appender *out, const bale_attributes *list) {
    int64_t left = BALE_MAX_ATTRIBUTE_BYTES;
    for (int64_t i = 0; list && out->status == BALE_OK && i < list->count; i++) {
        const bale_attribute *item = list->items[i];
        bale_bytes value = {0};
        if (bale_append_note(out, bale_attribute_decode(&value, out->file->context, item->chunk,
                                                        item->size, BALE_MAX_ATTRIBUTE_BYTES,
                                                        out->error)) &&
            (left -= (int64_t)value.size) < 0)
            out->status = BALE_FAIL(out->error, BALE_ERROR_VALUE,
                                    "an array's attributes are limited to 1 GiB in all");
        bale_append_text(out, item->name);
        bale_append_number(out, (int64_t)value.size);
        bale_append_bytes(out, value.data, (int64_t)value.size);
        bale_bytes_release(&value);
    }
    return list && list->count ? bale_append_finish(out, BALE_PIECE_ATTRIBUTES) : (bale_pointer){0};
}

bale_pointer bale_member_write(bale_appender *out, const bale_member *member) {
    bale_array *array = member->state.version;
    const bool composite = array && array->kind->composite;
    const int count = composite ? array->input_count : array != NULL;
    bale_indexed *parts[BALE_MAX_PARTS];
    for (int i = 0; i < count; i++)
        parts[i] = (bale_indexed *)(composite ? array->inputs[i] : array);
    bale_pointer pointers[1 + 2 * BALE_MAX_PARTS] = {
        member->attributes.size ? member->attributes
                                : put_attributes(out, member->state.attributes)};
    for (int i = 0; i < count; i++) {
        pointers[1 + 2 * i] = bale_subtree_write(out, parts[i]->chunks.index.tree);
        pointers[2 + 2 * i] = bale_subtree_write(out, parts[i]->chunks.index.tail);
    }
    bale_append_number(out, 1 + 2 * count);
    bale_append_bytes(out, pointers, (1 + 2 * count) * (int64_t)sizeof *pointers);
    if (array)
        bale_append_text(out, composite ? array->kind->name : DENSE);
    if (composite) {
        put_type_and_shape(out, array);
        put_numbers(out, ((const bale_composite *)array)->facts, BALE_MAX_FACTS);
    }
    for (int i = 0; i < count; i++)
        put_dense(out, parts[i]);
    bale_append_number(out, member->rank.commit);
    bale_append_number(out, member->rank.turn);
    return bale_append_finish(out, array ? BALE_PAGE_ARRAY : BALE_PAGE_GROUP);
}

/* ---- Reading */

typedef struct parser {
    bale_page_reader in;
    const bale_file_page *page;
    bale_pointer origin;
    bale_file *file;
    bale_error *error;
} parser;

static bale_status malformed(const parser *self) {
    return bale_malformed("description", self->error);
}

static void take_numbers(int64_t *numbers, parser *self, int count) {
    for (int i = 0; i < count; i++)
        numbers[i] = bale_take_number(&self->in);
}

static bale_status lacks(const parser *self, const char *what, const char *name) {
    return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED,
                     "it needs the %s '%.100s', which this version of bale lacks", what, name);
}

static bale_status take_type_and_shape(bale_array *array, parser *self, bool dense) {
    const char *dtype = bale_take_text(&self->in);
    const int64_t ndim = bale_take_number(&self->in);
    int64_t lengths[BALE_MAX_DIMS];
    bool swapped;
    if (self->in.failed || ndim < 0 || ndim > BALE_MAX_DIMS)
        return malformed(self);
    take_numbers(lengths, self, (int)ndim);
    const bale_status status = bale_dtype_decode(&array->dtype, &swapped, dtype, self->error);
    if (status != BALE_OK)
        return status == BALE_ERROR_MEMORY ? status : lacks(self, "dtype", dtype);
    return swapped || bale_shape_make(&array->shape, (int)ndim, lengths,
                                      dense ? array->dtype->size : 1, NULL) != BALE_OK
               ? malformed(self)
               : BALE_OK;
}

/* It is one that bale could have chosen, if asking for it would succeed. */
static bale_status take_encoding(bale_chunked *model, parser *self) {
    bale_encoding *encoding = &model->encoding;
    const char *codec = bale_take_text(&self->in);
    const int64_t count = bale_take_number(&self->in);
    int64_t settings[SETTINGS] = {0};
    const int known = (int)bale_clamp(count, 0, SETTINGS);
    take_numbers(settings, self, known);
    bale_take_bytes(&self->in, bale_size_mul(count < 0 ? INT64_MAX : count - known, 8));
    if (self->in.failed || (uint64_t)settings[ZFP_MODE] > BALE_ZFP_RATE)
        return malformed(self);
    *encoding = (bale_encoding){.level = (uint8_t)settings[LEVEL],
                                .favor = (uint8_t)settings[FAVOR],
                                .split = settings[FLAGS] & SPLIT,
                                .dictionary = settings[FLAGS] & DICTIONARY,
                                .untuned = settings[FLAGS] & UNTUNED,
                                .quick = settings[FLAGS] & QUICK,
                                .keep_bits = (uint8_t)settings[KEEP_BITS],
                                .zfp_mode = (bale_zfp_mode)settings[ZFP_MODE],
                                .zfp_parameter = (int16_t)settings[ZFP_PARAMETER]};
    memcpy(&encoding->tolerance, &settings[TOLERANCE], sizeof encoding->tolerance);
    for (int i = 0; i < BALE_MAX_FILTERS && (!i || encoding->filters[i - 1]); i++)
        encoding->filters[i] = (uint8_t)(settings[FILTERS] >> 8 * i);
    if (bale_parse_codec(&encoding->codec, codec, NULL) != BALE_OK ||
        encoding->codec < BALE_CODEC_NONE)
        return lacks(self, "codec", codec);
    const bale_array *array = &model->array;
    bale_storage storage = {0};
    bale_encoding_export(&storage, encoding, array->dtype, array->shape.ndim);
    return bale_encoding_resolve(&(bale_encoding){0}, &storage, NULL, array->dtype,
                                 array->shape.ndim, false, NULL) == BALE_OK
               ? BALE_OK
               : malformed(self);
}

static bale_status take_dense(bale_array **part, parser *self, int number) {
    const bale_pointer *roots = &self->page->pointers[1 + 2 * number];
    bale_chunked model = {0};
    bale_stored_chunks chunks = {self->file, {1, {roots[0]}, {roots[1]}}, .origin = self->origin};
    const bale_page_reader all = bale_page_fields(self->page, self->origin.size);
    chunks.origin_hash =
        bale_name_mix(self->page->pointers[0].checksum, all.at, (size_t)(all.end - all.at));
    BALE_TRY(take_type_and_shape(&model.array, self, true));
    const bale_dtype *dtype = model.array.dtype;
    const int ndim = model.array.shape.ndim;
    bale_extents chunk = {ndim}, block = {ndim};
    take_numbers(chunk.length, self, ndim);
    take_numbers(block.length, self, ndim);
    take_numbers(chunks.grid, self, ndim);
    const int64_t summary_size = bale_take_number(&self->in);
    chunks.digest = (uint64_t)bale_take_number(&self->in);
    BALE_TRY(take_encoding(&model, self));
    if (dtype->kind == 'T' || (summary_size && summary_size != bale_summary_size(dtype)) ||
        bale_layout_make(&model.layout, &model.array.shape, dtype->size, &chunk, &block, NULL) !=
            BALE_OK)
        return malformed(self);
    chunks.summary_size = (int)summary_size;
    for (int axis = 0; axis < ndim; axis++) {
        if (chunks.grid[axis] < model.layout.chunk_grid[axis] ||
            (!axis && chunks.grid[0] != model.layout.chunk_grid[0]))
            return malformed(self);
        chunks.index.slots = bale_size_mul(chunks.index.slots, chunks.grid[axis]);
    }
    if (chunks.index.slots > BALE_MAX_SLOTS ||
        bale_table_size(&chunks, model.layout.block_count) > BALE_MAX_PIECE)
        return malformed(self);
    return bale_indexed_new(part, &model, &chunks, self->error);
}

static bale_status take_composite(bale_array **composite, parser *self, const char *kind,
                                  int count) {
    const bale_composite_type *type = bale_find_composite_type(kind);
    bale_composite model = {0};
    if (!type)
        return lacks(self, "kind of array", kind);
    BALE_TRY(take_type_and_shape(&model.array, self, !type->not_dense));
    take_numbers(model.facts, self, BALE_MAX_FACTS);
    BALE_TRY(bale_require_form(type, model.facts[0], count, self->error));
    bale_builder in = {self->file->context, .error = self->error};
    bale_array *parts[BALE_MAX_PARTS];
    for (int i = 0; i < count; i++)
        parts[i] = BALE_MAKE(&in, take_dense(&in.next, self, i));
    return bale_build_finish(composite, &in, bale_build_from_file(&in, type, &model, parts));
}

/* In memory, a value is a Blosc chunk. This one has it as it is. */
static bale_status add_attribute(bale_attributes *list, uint8_t **chunk, parser *self,
                                 const char *name, const void *value, int64_t size) {
    bale_context *context = self->file->context;
    bale_blosc_header header = bale_blosc_header_for(&(bale_encoding){BALE_CODEC_NONE}, 1);
    header.flags |= BALE_BLOSC_MEMCPYED;
    header.raw_size = (int32_t)size;
    header.block_size = (int32_t)bale_min(size, BALE_MIB);
    header.stored_size = (int32_t)(BALE_BLOSC_HEADER + size);
    BALE_TRY(bale_grow(chunk, context, header.stored_size, self->error));
    memcpy(mempcpy(*chunk, &header, sizeof header), value, (size_t)size);
    return bale_attributes_add(list, context, name, (int64_t)strlen(name), *chunk,
                               header.stored_size, self->error);
}

static bale_status take_attributes(bale_member *member, parser *self) {
    const bale_pointer pointer = member->attributes = self->page->pointers[0];
    char *bytes = NULL;
    uint8_t *chunk = NULL;
    int64_t count = 0;
    bale_status status =
        bale_piece_load(&bytes, self->file, pointer, BALE_PIECE_ATTRIBUTES, self->error);
    for (int round = 0; status == BALE_OK && round < 2; round++) { /* the first counts them */
        bale_page_reader in = {bytes, bytes + pointer.size};
        if (round)
            status = bale_attributes_new(&member->state.attributes, self->file->context, count,
                                         self->error);
        for (; status == BALE_OK && in.at < in.end; count++) {
            const char *name = bale_take_text(&in);
            const int64_t size = bale_take_number(&in);
            const void *value = bale_take_bytes(&in, size);
            if (in.failed || size < 1 || size > BALE_MAX_ATTRIBUTE_BYTES)
                status = bale_malformed("list of attributes", self->error);
            else if (round)
                status = add_attribute(member->state.attributes, &chunk, self, name, value, size);
        }
    }
    bale_free(chunk);
    bale_free(bytes);
    return status;
}

static bale_status parse(bale_member *member, parser *self) {
    const bool is_group = self->origin.type == BALE_PAGE_GROUP;
    const char *kind = is_group ? "" : bale_take_text(&self->in);
    const int64_t count = self->page->count / 2;
    if (self->in.failed || self->page->count % 2 == 0 || count > BALE_MAX_PARTS)
        return malformed(self);
    if (self->page->pointers[0].size)
        BALE_TRY(take_attributes(member, self));
    if (strcmp(kind, DENSE) == 0)
        BALE_TRY(count == 1 ? take_dense(&member->state.version, self, 0) : malformed(self));
    else if (!is_group)
        BALE_TRY(take_composite(&member->state.version, self, kind, (int)count));
    member->rank.commit = bale_take_number(&self->in); /* zeros, if the page ends here */
    member->rank.turn = bale_take_number(&self->in);
    return BALE_OK;
}

bale_status bale_member_read(bale_member *member, bale_file *file, bale_pointer pointer,
                             bale_error *error) {
    bale_file_page *page = NULL;
    *member = (bale_member){0};
    bale_status status =
        bale_piece_load(&page, file, pointer,
                        pointer.type == BALE_PAGE_GROUP ? BALE_PAGE_GROUP : BALE_PAGE_ARRAY, error);
    if (status == BALE_OK)
        status = parse(member,
                       &(parser){bale_page_fields(page, pointer.size), page, pointer, file, error});
    bale_free(page);
    return status;
}
