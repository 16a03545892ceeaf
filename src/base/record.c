/* The dtypes of records, and the words that any element is made of. */
#include "base/dtype.h"
#include "base/memory.h"
#include "base/reserved.h"
#include "base/shape.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_FIELDS = 4096, MAX_NESTING = 16, MAX_SPELLING = 1 << 19 };

const bale_field *bale_dtype_fields(int *count, const bale_dtype *dtype) {
    *count = dtype->field_count;
    return dtype->fields;
}

int64_t bale_field_items(const bale_field *field) { return bale_volume(field->ndim, field->shape); }

const bale_field *bale_find_field(const bale_dtype *dtype, const char *name) {
    for (int i = 0; *name && i < dtype->field_count; i++)
        if (strcmp(dtype->fields[i].name, name) == 0)
            return &dtype->fields[i];
    return NULL;
}

bool bale_numpy_has(const bale_dtype *dtype) {
    for (int i = 0; i < dtype->field_count; i++)
        if (!bale_numpy_has(dtype->fields[i].dtype))
            return false;
    return dtype != BALE_BFLOAT16 && !bale_is_float8(dtype) && dtype->kind != 'T';
}

static int nesting_of(const bale_dtype *dtype) {
    int deepest = 0;
    for (int i = 0; dtype->fields && i < dtype->field_count; i++)
        deepest = (int)bale_max(deepest, 1 + nesting_of(dtype->fields[i].dtype));
    return deepest;
}

static bale_status check_field(const bale_dtype *earlier, const bale_field *field,
                               bale_error *error) {
    if (!field->name || !field->dtype)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a field needs a name and a dtype");
    for (const char *at = field->name; *at; at++)
        if ((uint8_t)*at < ' ')
            return BALE_FAIL(error, BALE_ERROR_TYPE, "a field's name has a control character");
    if (field->dtype->kind == 'T')
        return BALE_FAIL(error, BALE_ERROR_TYPE, "text in a record must have a fixed width");
    if (bale_find_field(earlier, field->name))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "two fields have the name '%.100s'", field->name);
    if (!*field->name && (field->dtype->kind != 'V' || field->dtype->fields))
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "only padding, of raw bytes, can be without a name");
    bool valid = field->ndim >= 0 && field->ndim <= BALE_MAX_FIELD_DIMS;
    for (int axis = 0; valid && axis < field->ndim; axis++)
        valid = field->shape[axis] > 0;
    if (!valid)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "the field '%.100s' is empty, or has more than %d axes", field->name,
                         BALE_MAX_FIELD_DIMS);
    if (nesting_of(field->dtype) >= MAX_NESTING)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the limit is %d records within each other",
                         MAX_NESTING);
    return BALE_OK;
}

/* As Python prints the field's tuple. Returns the end. */
static char *spell_field(char *at, const bale_field *field) {
    at = stpcpy(at, "('");
    for (const char *letter = field->name; *letter; *at++ = *letter++)
        if (*letter == '\'' || *letter == '\\')
            *at++ = '\\';
    const char *quote = *field->dtype->spelling == '[' ? "" : "'";
    at += sprintf(at, "', %s%s%s", quote, field->dtype->spelling, quote);
    bale_extents shape = {field->ndim};
    memcpy(shape.length, field->shape, sizeof field->shape);
    return at + sprintf(at, "%s%s)", shape.ndim ? ", " : "",
                        shape.ndim ? bale_format_shape(&shape).text : "");
}

bale_status bale_dtype_record(const bale_dtype **dtype, const bale_field *fields, int count,
                              bale_error *error) {
    BALE_TRY(BALE_CHECK_RESERVED(bale_field, fields, count, error));
    if (!fields || count < 1 || count > MAX_FIELDS)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a record must have 1 to %d fields", MAX_FIELDS);
    bale_dtype model = {.type = BALE_TYPE_opaque, .kind = 'V', .word = 1, .fields = fields};
    int64_t size = 0;
    size_t room = 2;
    for (const bale_field *field = fields; field < fields + count; field++, model.field_count++) {
        BALE_TRY(check_field(&model, field, error));
        size = bale_size_add(size, bale_size_mul(bale_field_items(field), field->dtype->size));
        room += 2 * strlen(field->name) + strlen(field->dtype->spelling) + 64;
    }
    if (size > BALE_MAX_ITEM_SIZE || room > MAX_SPELLING)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "a record is limited to %d bytes, and its description to %d",
                         BALE_MAX_ITEM_SIZE, MAX_SPELLING);
    if (count == 1 && fields->dtype == BALE_UINT16 && fields->ndim == 1 &&
        strcmp(fields->name, BALE_UTF16_FIELD) == 0)
        return bale_string_dtype(dtype, 'W', fields->shape[0], error);
    char *spelling = malloc(room), *at = spelling;
    BALE_TRY(bale_allocated(spelling, error));
    for (int i = 0; i < count; i++)
        at = spell_field(stpcpy(at, i ? ", " : "["), &fields[i]);
    memcpy(at, "]", 2);
    model.name = model.spelling = spelling;
    model.size = (int)size;
    const bale_status status = bale_dtype_intern(dtype, &model, error);
    free(spelling);
    return status;
}

static void visit_words(const bale_dtype *dtype, int offset, bale_word_visitor *visit, void *user) {
    for (int i = 0; i < dtype->field_count; i++) {
        const bale_field *field = &dtype->fields[i];
        for (int item = 0; item < bale_field_items(field); item++)
            visit_words(field->dtype, offset + (int)field->offset + item * field->dtype->size,
                        visit, user);
    }
    const bale_dtype *word = bale_is_opaque(dtype) || bale_is_float8(dtype)
                                 ? bale_dtype_find('u', (size_t)dtype->word)
                             : bale_is_time(dtype) ? BALE_INT64
                                                   : bale_part_dtype(dtype);
    for (int at = 0; !dtype->fields && at < dtype->size; at += word->size)
        visit(user, word, offset + at);
}

void bale_visit_words(const bale_dtype *dtype, bale_word_visitor *visit, void *user) {
    visit_words(dtype, 0, visit, user);
}
