/* NumPy's rules for which dtype holds two others. */
#include "base/calendar.h"
#include "base/error.h"

static const char number_kinds[] = "buifc";

static bool is_as_general(const bale_dtype *a, const bale_dtype *b) {
    return strchr(number_kinds, a->kind) >= strchr(number_kinds, b->kind);
}

static const bale_dtype *promote_numbers(const bale_dtype *a, const bale_dtype *b) {
    if (!is_as_general(a, b))
        return promote_numbers(b, a);
    if (a == b || b->kind == 'b')
        return a;
    if (a->kind == 'c')
        return promote_numbers(bale_part_dtype(a), bale_part_dtype(b))->size > 4 ? BALE_COMPLEX128
                                                                                 : a;
    /* ml_dtypes' rules for its 8-bit floats. */
    if (bale_is_float8(a) && b->size == 1 && b->kind != 'f')
        return a;
    if (a->kind == 'f' && (bale_is_float8(a) || bale_is_float8(b)) &&
        (a == BALE_FLOAT16 || b == BALE_FLOAT16))
        return BALE_FLOAT32;
    if (a->kind == b->kind) /* floats of one size do not hold each other */
        return a->size == b->size ? BALE_FLOAT32 : a->size > b->size ? a : b;
    /* The more general kind holds the other only at twice its size. */
    const bale_dtype *wide =
        a->size >= 2 * b->size ? a : bale_dtype_find(a->kind, 2 * (size_t)b->size);
    return wide ? wide : BALE_FLOAT64;
}

static bale_status no_common_type(const bale_dtype *a, const bale_dtype *b, bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_TYPE, "%.200s and %.200s have no common type", a->name,
                     b->name);
}

bale_status bale_common_time(const bale_dtype **common, char kind, const bale_dtype *a,
                             const bale_dtype *b, bale_error *error) {
    if (a->unit > b->unit)
        return bale_common_time(common, kind, b, a, error);
    /* A date in months starts on a day, but a span of months is no number of days. */
    const bool crosses =
        a->unit && bale_is_calendar_unit(a->unit) != bale_is_calendar_unit(b->unit);
    if (crosses && a->kind == 'm')
        return no_common_type(a, b, error);
    const bale_int128 length = crosses ? bale_unit_length(b->unit == BALE_UNIT_WEEK ? b->unit
                                                                                    : BALE_UNIT_DAY)
                                       : bale_step_length(a),
                      steps = a->unit ? length / bale_unit_length(b->unit) : 0;
    if (steps > INT64_MAX)
        return BALE_FAIL(error, BALE_ERROR_OVERFLOW, "one step of %s does not fit %s", a->name,
                         b->name);
    return bale_time_dtype(common, kind, b->unit, (int64_t)bale_common_divisor(steps, b->multiple),
                           error);
}

static bale_status common_text(const bale_dtype **common, const bale_dtype *a, const bale_dtype *b,
                               bale_error *error) {
    static const char kinds[] = "SWUT";
    const char kind =
        kinds[bale_max(strchr(kinds, a->kind) - kinds, strchr(kinds, b->kind) - kinds)];
    BALE_TRY(bale_recoded_dtype(&a, kind, a, error));
    BALE_TRY(bale_recoded_dtype(&b, kind, b, error));
    *common = a->size > b->size ? a : b;
    return BALE_OK;
}

static bool counts_steps(const bale_dtype *dtype) {
    return bale_is_whole(dtype) && dtype != BALE_UINT64;
}

bale_status bale_common_dtype(const bale_dtype **common, const bale_dtype *a, const bale_dtype *b,
                              bale_error *error) {
    if (bale_is_number(a) && bale_is_number(b))
        *common = promote_numbers(a, b);
    else if (a == b || (a->kind == 'm' && counts_steps(b)))
        *common = a;
    else if (b->kind == 'm' && counts_steps(a))
        *common = b;
    else if (bale_is_text(a) && bale_is_text(b))
        return common_text(common, a, b, error);
    else if (a->kind == b->kind && bale_is_time(a))
        return bale_common_time(common, a->kind, a, b, error);
    else
        return no_common_type(a, b, error);
    return BALE_OK;
}

const bale_dtype *bale_promote(const bale_dtype *a, const bale_dtype *b) {
    const bale_dtype *common = NULL;
    return bale_common_dtype(&common, a, b, NULL) == BALE_OK ? common : NULL;
}

bool bale_is_same_kind(const bale_dtype *from, const bale_dtype *to) {
    return bale_is_number(from) && bale_is_number(to)
               ? is_as_general(to, from)
               : bale_promote(from, to) && bale_promote(from, to)->kind == to->kind;
}

const bale_dtype *bale_sum_dtype(const bale_dtype *dtype) {
    return !bale_is_whole(dtype) ? dtype : dtype->kind == 'u' ? BALE_UINT64 : BALE_INT64;
}
