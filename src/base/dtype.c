#include "base/dtype.h"

#include "base/error.h"
#include "base/util.h"

#include <strings.h>

static const bale_dtype dtypes[] = {
#define X(name, kind, size) {(kind) == 'b' ? "bool" : #name, BALE_TYPE_##name, kind, size},
    BALE_FOR_EACH_TYPE(X)
#undef X
};

const bale_dtype *bale_dtype_find(char kind, size_t size) {
    for (int i = BALE_TYPE_COUNT - 1; i >= 0; i--)
        if (dtypes[i].kind == kind && (size_t)dtypes[i].size == size)
            return &dtypes[i];
    return NULL;
}

const char *bale_dtype_name(const bale_dtype *dtype) { return dtype->name; }
char bale_dtype_kind(const bale_dtype *dtype) { return dtype->kind; }
size_t bale_dtype_size(const bale_dtype *dtype) { return (size_t)dtype->size; }

const bale_dtype *bale_dtype_decode(const char *text, bool *swapped) {
    static const struct {
        const char *name;
        bale_type type;
    } aliases[] = {{"?", BALE_TYPE_boolean},      {"bool_", BALE_TYPE_boolean},
                   {"int", BALE_TYPE_int64},      {"uint", BALE_TYPE_uint64},
                   {"single", BALE_TYPE_float32}, {"float", BALE_TYPE_float64},
                   {"double", BALE_TYPE_float64}};
    *swapped = *text == '>';
    if (*text && strchr("<>|=", *text))
        text++;
    for (int i = 0; i < BALE_TYPE_COUNT; i++)
        if (strcasecmp(text, dtypes[i].name) == 0)
            return &dtypes[i];
    for (int i = 0; i < BALE_COUNT(aliases); i++)
        if (strcasecmp(text, aliases[i].name) == 0)
            return &dtypes[aliases[i].type];
    return strlen(text) == 2 ? bale_dtype_find(text[0], (size_t)(text[1] - '0')) : NULL;
}

void bale_dtype_encode(char text[4], const bale_dtype *dtype, bool swapped) {
    text[0] = (char)(dtype->size == 1 ? '|' : swapped ? '>' : '<');
    text[1] = dtype->kind;
    text[2] = (char)('0' + dtype->size);
    text[3] = '\0';
}

bale_status bale_parse_dtype(const bale_dtype **dtype, const char *text, bale_error *error) {
    bool swapped;
    *dtype = bale_dtype_decode(text, &swapped);
    if (!*dtype)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "dtype '%.100s' is not supported; bale has bool, int8 to int64, uint8 to "
                         "uint64, float32 and float64",
                         text);
    return BALE_OK;
}

const bale_dtype *bale_promote(const bale_dtype *a, const bale_dtype *b) {
    if (a->kind == b->kind)
        return a->size >= b->size ? a : b;
    if (a->kind == 'b' || b->kind == 'b')
        return a->kind == 'b' ? b : a;
    /* `a` becomes the more general kind, which holds the other only at twice its size. */
    if (b->kind == 'f' || (b->kind == 'i' && a->kind == 'u')) {
        const bale_dtype *other = a;
        a = b;
        b = other;
    }
    const bale_dtype *wide = bale_dtype_find(a->kind, (size_t)bale_max(a->size, 2L * b->size));
    return wide ? wide : BALE_FLOAT64;
}

const bale_dtype *bale_dtype_of_type(bale_type type) { return &dtypes[type]; }

bool bale_is_same_kind(const bale_dtype *from, const bale_dtype *to) {
    static const char kinds[] = "buif";
    return strchr(kinds, from->kind) <= strchr(kinds, to->kind);
}

const bale_dtype *bale_sum_dtype(const bale_dtype *dtype) {
    return dtype->kind == 'f' ? dtype : dtype->kind == 'u' ? BALE_UINT64 : BALE_INT64;
}
