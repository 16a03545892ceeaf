/* The descriptors. Those of numbers are constants. The others are interned by their spelling, in
 * lists that only grow and take no lock, so neither threads nor a fork can catch one half made. */
#include "base/dtype.h"

#include "base/float8.h"
#include "base/memory.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define NUMBER(type, name, spelling, kind, size)                                                   \
    [BALE_TYPE_##                                                                                  \
        type] = {name, spelling, BALE_TYPE_##type, kind, size, (size) / ((kind) == 'c' ? 2 : 1)}

#define FLOAT8(type) NUMBER(type, #type, #type, 'f', 1)

static const bale_dtype numbers[] = {
    NUMBER(boolean, "bool", "|b1", 'b', 1),
    NUMBER(int8, "int8", "|i1", 'i', 1),
    NUMBER(uint8, "uint8", "|u1", 'u', 1),
    NUMBER(int16, "int16", "<i2", 'i', 2),
    NUMBER(uint16, "uint16", "<u2", 'u', 2),
    NUMBER(int32, "int32", "<i4", 'i', 4),
    NUMBER(uint32, "uint32", "<u4", 'u', 4),
    NUMBER(int64, "int64", "<i8", 'i', 8),
    NUMBER(uint64, "uint64", "<u8", 'u', 8),
    NUMBER(float32, "float32", "<f4", 'f', 4),
    NUMBER(float64, "float64", "<f8", 'f', 8),
    NUMBER(float16, "float16", "<f2", 'f', 2),
    NUMBER(bfloat16, "bfloat16", "bfloat16", 'f', 2),
    FLOAT8(float8_e4m3fn),
    FLOAT8(float8_e5m2),
    FLOAT8(float8_e4m3fnuz),
    FLOAT8(float8_e5m2fnuz),
    FLOAT8(float8_e8m0fnu),
    NUMBER(complex64, "complex64", "<c8", 'c', 8),
    NUMBER(complex128, "complex128", "<c16", 'c', 16),
};

const char *const bale_unit_names[] = {"generic", "Y",  "M",  "W",  "D",  "h",  "m",
                                       "s",       "ms", "us", "ns", "ps", "fs", "as"};

const bale_dtype *bale_dtype_find(char kind, size_t size) {
    for (int i = 0; i < BALE_COUNT(numbers); i++)
        if (numbers[i].kind == kind && (size_t)numbers[i].size == size)
            return bale_is_float8(&numbers[i]) ? NULL : &numbers[i];
    return NULL;
}

const bale_dtype *bale_dtype_bfloat16(void) { return &numbers[BALE_TYPE_bfloat16]; }
const bale_dtype *bale_dtype_of_type(bale_type type) { return &numbers[type]; }

const char *bale_dtype_name(const bale_dtype *dtype) { return dtype->name; }
const char *bale_dtype_spelling(const bale_dtype *dtype) { return dtype->spelling; }
char bale_dtype_kind(const bale_dtype *dtype) { return dtype->kind; }
size_t bale_dtype_size(const bale_dtype *dtype) { return (size_t)dtype->size; }

const char *bale_dtype_time_unit(int64_t *multiple, const bale_dtype *dtype) {
    *multiple = dtype->multiple;
    return bale_is_time(dtype) ? bale_unit_names[dtype->unit] : NULL;
}

const void *bale_zero_item(void) {
    /* Not const, which would put it in the library's file. */
    static _Alignas(64) uint8_t zeros[BALE_MAX_ITEM_SIZE + BALE_SLACK];
    return zeros;
}

const bale_dtype *bale_part_dtype(const bale_dtype *dtype) {
    return dtype->kind == 'c' ? bale_dtype_find('f', (size_t)dtype->word) : dtype;
}

const bale_dtype *bale_working_dtype(const bale_dtype *dtype) {
    return bale_is_small_float(dtype) ? BALE_FLOAT32 : dtype->kind == 'c' ? BALE_COMPLEX128 : dtype;
}

int bale_mantissa_bits(const bale_dtype *dtype) {
    if (bale_is_float8(dtype))
        return (int)bale_float8_of(dtype->type).mantissa;
    return dtype == BALE_BFLOAT16 ? 7 : dtype->size == 2 ? 10 : dtype->size == 4 ? 23 : 52;
}

/* After the fields come the texts that they and the descriptor point to. */
typedef struct entry {
    bale_dtype dtype;
    const struct entry *next;
    bale_field fields[];
} entry;

static const char *keep_text(char **room, const char *text) {
    const char *kept = *room;
    *room = stpcpy(*room, text) + 1;
    return kept;
}

static entry *new_entry(const bale_dtype *model) {
    size_t size = sizeof(entry) + strlen(model->name) + strlen(model->spelling) + 2;
    for (int i = 0; i < model->field_count; i++)
        size += sizeof(bale_field) + strlen(model->fields[i].name) + 1;
    entry *self = malloc(size);
    if (!self)
        return NULL;
    char *room = (char *)(self->fields + model->field_count);
    self->dtype = *model;
    self->dtype.name = keep_text(&room, model->name);
    self->dtype.spelling = keep_text(&room, model->spelling);
    self->dtype.fields = model->field_count ? self->fields : NULL;
    size_t offset = 0;
    for (int i = 0; i < model->field_count; i++) {
        self->fields[i] = model->fields[i];
        self->fields[i].name = keep_text(&room, model->fields[i].name);
        self->fields[i].offset = offset;
        offset += (size_t)(bale_field_items(&self->fields[i]) * self->fields[i].dtype->size);
    }
    return self;
}

bale_status bale_dtype_intern(const bale_dtype **dtype, const bale_dtype *model,
                              bale_error *error) {
    static _Atomic(const entry *) lists[1024];
    uint32_t hash = 0;
    for (const char *at = model->spelling; *at; at++)
        hash = (hash + (uint8_t)*at) * 0x9E3779B1U;
    _Atomic(const entry *) *list = &lists[hash >> 22];
    const entry *first = atomic_load(list);
    entry *made = NULL;
    do {
        for (const entry *each = first; each; each = each->next) {
            if (strcmp(each->dtype.spelling, model->spelling) == 0) {
                free(made);
                *dtype = &each->dtype;
                return BALE_OK;
            }
        }
        if (!made && !(made = new_entry(model)))
            return bale_allocated(false, error);
        made->next = first;
    } while (!atomic_compare_exchange_strong(list, &first, made));
    *dtype = &made->dtype;
    return BALE_OK;
}

bale_status bale_time_dtype(const bale_dtype **dtype, char kind, bale_time_unit unit,
                            int64_t multiple, bale_error *error) {
    if (multiple < 1 || multiple > INT32_MAX)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a step of time must be from 1 to %d units",
                         INT32_MAX);
    char step[24] = "", name[40], spelling[40];
    if (unit && multiple == 1)
        snprintf(step, sizeof step, "[%s]", bale_unit_names[unit]);
    else if (unit)
        snprintf(step, sizeof step, "[%d%s]", (int)multiple, bale_unit_names[unit]);
    snprintf(name, sizeof name, "%s64%s", kind == 'M' ? "datetime" : "timedelta", step);
    snprintf(spelling, sizeof spelling, "<%c8%s", kind, step);
    return bale_dtype_intern(dtype,
                             &(bale_dtype){name, spelling, BALE_TYPE_time, kind, 8, 8, unit,
                                           unit ? (int32_t)multiple : 1},
                             error);
}

bale_status bale_string_dtype(const bale_dtype **dtype, char kind, int64_t length,
                              bale_error *error) {
    const int word = kind == 'U' ? 4 : kind == 'W' ? 2 : 1;
    if (length < 1 || length > BALE_MAX_ITEM_SIZE / word)
        return BALE_FAIL(error, BALE_ERROR_TYPE, "the length must be from 1 to %d, not %lld",
                         BALE_MAX_ITEM_SIZE / word, (long long)length);
    char name[24], spelling[48];
    if (kind == 'W') {
        snprintf(name, sizeof name, "utf16[%d]", (int)length);
        snprintf(spelling, sizeof spelling, "[('" BALE_UTF16_FIELD "', '<u2', (%d,))]",
                 (int)length);
    } else if (kind == 'T') {
        snprintf(name, sizeof name, "string");
        snprintf(spelling, sizeof spelling, "utf8[%d]", (int)length);
    } else {
        snprintf(name, sizeof name, "%c%d", kind, (int)length);
        snprintf(spelling, sizeof spelling, "%c%s", word > 1 ? '<' : '|', name);
    }
    return bale_dtype_intern(
        dtype, &(bale_dtype){name, spelling, BALE_TYPE_opaque, kind, (int)length * word, word},
        error);
}

/* A character takes at most 4 bytes in UTF-8, and 3 if it is one unit of UTF-16. */
bale_status bale_recoded_dtype(const bale_dtype **dtype, char kind, const bale_dtype *text,
                               bale_error *error) {
    const int growth = text->kind == 'U'                  ? (kind == 'T'   ? 4
                                                             : kind == 'W' ? 2
                                                                           : 1)
                       : text->kind == 'W' && kind == 'T' ? 3
                                                          : 1;
    const int most = BALE_MAX_ITEM_SIZE / (kind == 'U' ? 4 : kind == 'W' ? 2 : 1);
    return bale_string_dtype(dtype, kind, bale_min((int64_t)text->size / text->word * growth, most),
                             error);
}
