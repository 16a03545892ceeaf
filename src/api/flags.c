/* The flags of arrays, and the properties of dtypes. */
#include "api/api.h"

static const char *name_of(unsigned bit, const char *const *names, int count) {
    for (int i = 0; i < count; i++)
        if (bit == 1U << i)
            return names[i];
    return NULL;
}

const char *bale_flag_name(unsigned flag) {
    static const char *const names[] = {"c_contiguous", "f_contiguous", "writeable", "compressed",
                                        "lazy",         "checksums",    "untyped",   "view",
                                        "transposed",   "empty",        "padded"};
    return name_of(flag, names, BALE_COUNT(names));
}

const char *bale_property_name(unsigned property) {
    static const char *const names[] = {"bool",   "integer", "float", "complex", "numeric",
                                        "signed", "time",    "text",  "bytes",   "record"};
    return name_of(property, names, BALE_COUNT(names));
}

unsigned bale_dtype_properties(const bale_dtype *dtype) {
    switch (dtype->kind) {
    case 'b':
        return BALE_IS_BOOL;
    case 'u':
        return BALE_IS_NUMERIC | BALE_IS_INTEGER;
    case 'i':
        return BALE_IS_NUMERIC | BALE_IS_SIGNED | BALE_IS_INTEGER;
    case 'f':
        return BALE_IS_NUMERIC | BALE_IS_SIGNED | BALE_IS_FLOAT;
    case 'c':
        return BALE_IS_NUMERIC | BALE_IS_SIGNED | BALE_IS_COMPLEX;
    case 'm':
        return BALE_IS_TIME | BALE_IS_SIGNED;
    case 'M':
        return BALE_IS_TIME;
    case 'S':
    case 'V':
        return dtype->fields ? BALE_IS_RECORD : BALE_IS_BYTES;
    default:
        return BALE_IS_TEXT;
    }
}

bale_status bale_set_read_only(bale_array *array, bool read_only, bale_error *error) {
    BALE_REQUIRE(array, error);
    const bool before = atomic_exchange(&array->frozen, read_only);
    bale_info info;
    bale_describe(&info, array);
    if (read_only || info.flags & BALE_WRITABLE)
        return BALE_OK;
    array->frozen = before;
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "the array cannot be made writable, since what it shows is read-only");
}
