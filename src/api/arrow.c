/* The Arrow C data interface. A consumer may move a child out of its parent, so each of the structs
 * owns its memory alone. */
#include "api/api.h"
#include "array/strided.h"
#include "base/memory.h"
#include "kinds/ragged.h"
#include "ops/barrier.h"
#include "ops/segment/rows.h"

#include <stdlib.h>

static const struct {
    const char *format, *dtype;
} formats[] = {{"b", "bool"},   {"c", "int8"},    {"C", "uint8"},   {"s", "int16"},
               {"S", "uint16"}, {"i", "int32"},   {"I", "uint32"},  {"l", "int64"},
               {"L", "uint64"}, {"e", "float16"}, {"f", "float32"}, {"g", "float64"}};

typedef struct schema_memory {
    struct ArrowSchema child, *children[1];
} schema_memory;

typedef struct array_memory {
    struct ArrowArray child, *children[1];
    const void *buffers[2];
    _Alignas(64) uint8_t data[];
} array_memory;

static void release_schema(struct ArrowSchema *schema) {
    if (schema->n_children && schema->children[0]->release)
        schema->children[0]->release(schema->children[0]);
    bale_bytes_release(&(bale_bytes){schema->private_data});
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array) {
    if (array->n_children && array->children[0]->release)
        array->children[0]->release(array->children[0]);
    bale_bytes_release(&(bale_bytes){array->private_data});
    array->release = NULL;
}

static bale_status export_schema(struct ArrowSchema *schema, const bale_array *ragged,
                                 bale_error *error) {
    const char *format = NULL;
    for (int i = 0; i < BALE_COUNT(formats); i++)
        format = strcmp(formats[i].dtype, ragged->dtype->name) == 0 ? formats[i].format : format;
    if (!format)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "bale passes no %s to Arrow", ragged->dtype->name);
    bale_bytes bytes;
    BALE_TRY(bale_bytes_new(&bytes, ragged->context, sizeof(schema_memory), error));
    schema_memory *own = bytes.data;
    *own = (schema_memory){
        {format, "item", .flags = ARROW_FLAG_NULLABLE, .release = release_schema}, {&own->child}};
    *schema = (struct ArrowSchema){"+L",
                                   "",
                                   .flags = ARROW_FLAG_NULLABLE,
                                   .n_children = 1,
                                   .children = own->children,
                                   .release = release_schema,
                                   .private_data = own};
    return BALE_OK;
}

/* Arrow has a bit for each bool. */
static void pack_bits(uint8_t *bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const int bit = (bytes[i] != 0) << i % 8;
        bytes[i / 8] = (uint8_t)(i % 8 ? bytes[i / 8] | bit : bit);
    }
}

static array_memory *export_part(bale_builder *in, struct ArrowArray *array, bale_array *part) {
    const int64_t length = bale_array_size(part);
    bale_bytes bytes;
    if (!BALE_STEP(in, bale_bytes_new(&bytes, in->context,
                                      (int64_t)sizeof(array_memory) + length * part->dtype->size,
                                      in->error)))
        return NULL;
    array_memory *own = bytes.data;
    *own = (array_memory){.children = {&own->child}, .buffers = {NULL, own->data}};
    *array = (struct ArrowArray){length,
                                 .n_buffers = 2,
                                 .buffers = own->buffers,
                                 .children = own->children,
                                 .release = release_array,
                                 .private_data = own};
    if (bale_build_read(in, own->data, part) && part->dtype == BALE_BOOL)
        pack_bits(own->data, length);
    return own;
}

bale_status bale_to_arrow(struct ArrowSchema *schema, struct ArrowArray *list, bale_array *ragged,
                          bale_error *error) {
    BALE_REQUIRE(schema, error);
    BALE_REQUIRE(list, error);
    BALE_REQUIRE(ragged, error);
    schema->release = NULL;
    list->release = NULL;
    if (bale_composite_type_of(ragged) != &bale_ragged_type)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "only a ragged array passes to Arrow");
    BALE_TRY(export_schema(schema, ragged, error));
    bale_builder in = {ragged->context, .error = error};
    const bale_composite *rows = (bale_composite *)bale_build_snapshot(&in, ragged);
    array_memory *own =
        bale_build_ok(&in) ? export_part(&in, list, bale_ragged_offsets(rows)) : NULL;
    if (own) {
        list->length--;
        list->n_children = 1;
        export_part(&in, &own->child, bale_ragged_values(rows));
    }
    if (!bale_build_ok(&in))
        release_schema(schema);
    if (!bale_build_ok(&in) && own)
        release_array(list);
    return bale_build_finish(NULL, &in, NULL);
}

static bool bit_at(const void *bits, int64_t at) {
    return ((const uint8_t *)bits)[at / 8] >> at % 8 & 1;
}

static void refuse_nulls(bale_builder *in, const struct ArrowArray *array, int64_t start,
                         int64_t count, const char *what) {
    for (int64_t i = 0; bale_build_ok(in) && array->null_count && array->buffers[0] && i < count;
         i++)
        if (!bit_at(array->buffers[0], array->offset + start + i))
            BALE_REFUSE(in, BALE_ERROR_VALUE, "%s %lld is null, and bale has no nulls", what,
                        (long long)i);
}

static bale_array *wrap(bale_builder *in, const void *buffer, const bale_dtype *dtype,
                        int64_t start, int64_t count) {
    const bale_extents shape = {1, {count}};
    if (count == 0)
        return bale_build_full(in, dtype, &shape, bale_int(0));
    bool *bools = dtype == BALE_BOOL ? bale_build_memory(in, count, 1) : NULL;
    for (int64_t i = 0; bools && i < count; i++)
        bools[i] = bit_at(buffer, start + i);
    void *data = bools ? (void *)bools : (uint8_t *)buffer + start * dtype->size;
    return BALE_MAKE(in, bale_strided_wrap(&in->next, in->context, data, dtype, &shape,
                                           &(bale_wrap_options){0}, in->error));
}

static bale_array *import_offsets(bale_builder *in, const char *format,
                                  const struct ArrowArray *list) {
    if (strncmp(format, "+w:", 3) == 0)
        return BALE_WITH(
            in, multiply,
            BALE_WITH(in, add, bale_build_counter(in, list->length + 1, 0, 1), list->offset),
            strtol(format + 3, NULL, 10));
    if (list->length == 0)
        return bale_build_counter(in, 1, 0, 1);
    return bale_build_cast(in,
                           wrap(in, list->buffers[1], format[1] == 'l' ? BALE_INT32 : BALE_INT64,
                                list->offset, list->length + 1),
                           BALE_INT64);
}

static bale_array *import(bale_builder *in, const struct ArrowSchema *schema,
                          const struct ArrowArray *list) {
    const char *format = schema->format;
    if ((strcmp(format, "+l") != 0 && strcmp(format, "+L") != 0 &&
         strncmp(format, "+w:", 3) != 0) ||
        schema->n_children != 1 || list->n_children != 1)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "it has the format '%.40s', which is no list",
                           format);
    const bale_dtype *dtype = NULL;
    for (int i = 0; i < BALE_COUNT(formats) && !schema->children[0]->dictionary; i++)
        if (strcmp(formats[i].format, schema->children[0]->format) == 0)
            bale_build_note(in, bale_parse_dtype(&dtype, formats[i].dtype, in->error));
    if (!dtype)
        return BALE_REFUSE(in, BALE_ERROR_TYPE,
                           "its items have the format '%.40s', and not plain numbers or bools",
                           schema->children[0]->format);
    const struct ArrowArray *items = list->children[0];
    bale_array *offsets = import_offsets(in, format, list);
    const int64_t start = bale_build_item(in, offsets, 0), end = bale_build_item(in, offsets, -1);
    if (start < 0 || end < start || end > items->length)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "its offsets lie outside its items");
    refuse_nulls(in, list, 0, list->length, "row");
    refuse_nulls(in, items, start, end - start, "value");
    offsets = bale_build_checked_offsets(in, BALE_WITH(in, subtract, offsets, start), end - start,
                                         "offsets");
    return bale_build_ragged(
        in, wrap(in, items->buffers[1], dtype, items->offset + start, end - start), offsets, -1);
}

bale_status bale_from_arrow(bale_array **ragged, bale_context *context,
                            const struct ArrowSchema *schema, const struct ArrowArray *list,
                            const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(ragged, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(schema && schema->release, error);
    BALE_REQUIRE(list && list->release, error);
    bale_builder in = {context, .error = error};
    bale_array *rows = import(&in, schema, list);
    if (bale_build_ok(&in))
        bale_build_note(&in, bale_save_state(ragged, (bale_state){rows, NULL}, storage, error));
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    return BALE_EXPLAIN(status, error, "from Arrow");
}
