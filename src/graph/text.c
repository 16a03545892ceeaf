#include "graph/text.h"

#include "array/constant.h"

const bale_dtype *bale_build_string_dtype(bale_builder *in, char kind, int64_t length) {
    const bale_dtype *dtype = NULL;
    return BALE_STEP(in, bale_string_dtype(&dtype, kind, bale_max(length, 1), in->error))
               ? dtype
               : BALE_BOOL;
}

bale_array *bale_build_string(bale_builder *in, const char *text) {
    const bale_string string = {(const uint8_t *)text, strlen(text)};
    size_t size = 4 * string.size + 4;
    uint8_t *item = bale_build_memory(in, (int64_t)size, 1);
    if (!BALE_STEP(in, bale_recode(&size, item, size, BALE_UTF32, string, BALE_UTF8, 0, in->error)))
        return bale_build_nothing(in);
    const bale_dtype *dtype = bale_build_string_dtype(in, 'U', (int64_t)size / 4);
    return BALE_MAKE(
        in, bale_constant_new(&in->next, in->context, dtype, &(bale_extents){0}, item, in->error));
}

/* A loop whose errors name an element by its position in the array, whatever is fused with it. */
static bale_array *with_positions(bale_builder *in, bale_item_loop *loop, const bale_dtype *dtype,
                                  bale_array *array, int setting) {
    const bale_extents *shape = &array->shape;
    bale_array *positions = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0));
    for (int axis = 0; !array->uniform && axis < shape->ndim; axis++) {
        bale_array *counter = bale_build_counter(in, shape->length[axis], axis, shape->ndim);
        positions =
            axis ? BALE_BINARY(in, add, BALE_WITH(in, multiply, positions, shape->length[axis]),
                               counter)
                 : counter;
    }
    return bale_build_items(in, loop, dtype, (bale_array *[]){array, positions}, 2, setting);
}

bale_array *bale_build_recoded(bale_builder *in, bale_array *array, const bale_dtype *dtype,
                               bale_charset charset) {
    if (dtype->kind == 'b')
        return BALE_WITH(in, greater, bale_build_string_lengths(in, array), 0);
    if (dtype->kind == 'M' && !dtype->unit)
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "dates from text need a unit, as in datetime64[s]");
    return with_positions(in,
                          !bale_is_text(dtype)         ? bale_parse_numbers
                          : bale_is_text(array->dtype) ? bale_recode_strings
                                                       : bale_spell_numbers,
                          dtype, array, (int)charset);
}

/* NumPy's widths. That of a date has room for any year. */
static int width_for(const bale_dtype *dtype) {
    static const int digits[] = {[1] = 3, [2] = 5, [4] = 10, [8] = 20};
    static const int dates[] = {4, 22, 25, 28, 28, 32, 35, 38, 42, 45, 48, 51, 54, 57};
    if (bale_is_integer(dtype))
        return digits[dtype->size] + (dtype->kind == 'i');
    return dtype->kind == 'b'   ? 5
           : dtype->kind == 'f' ? 32
           : dtype->kind == 'c' ? 64
           : dtype->kind == 'm' ? 48
                                : dates[dtype->unit];
}

bale_array *bale_build_as_text(bale_builder *in, bale_array *array, char kind) {
    array = bale_build_unpacked(in, array);
    const bale_dtype *dtype = array->dtype;
    if (!bale_is_text(dtype))
        dtype = bale_build_string_dtype(in, kind, width_for(dtype));
    else if (bale_build_ok(in))
        bale_build_note(in, bale_recoded_dtype(&dtype, kind, dtype, in->error));
    return bale_build_cast(in, array, dtype);
}

static bool is_text(bale_builder *in, const bale_array *array) {
    if (!bale_is_text(array->dtype))
        bale_build_unsupported(in, array->dtype);
    return bale_build_ok(in);
}

bale_array *bale_build_string_sizes(bale_builder *in, bale_array *array, bale_charset charset) {
    return is_text(in, array)
               ? with_positions(in, bale_measure_strings, BALE_INT64, array, (int)charset)
               : bale_build_nothing(in);
}

bale_array *bale_build_string_lengths(bale_builder *in, bale_array *array) {
    return is_text(in, array)
               ? bale_build_items(in, bale_count_characters, BALE_INT64, &array, 1, 0)
               : bale_build_nothing(in);
}

void bale_build_same_charset(bale_builder *in, bale_array *both[2]) {
    if (!is_text(in, both[0]) || !is_text(in, both[1]))
        return;
    const char kind = bale_build_promote(in, both[0]->dtype, both[1]->dtype)->kind;
    for (int i = 0; i < 2; i++)
        both[i] = bale_build_as_text(in, both[i], kind);
}

bale_array *bale_build_string_search(bale_builder *in, bale_search how, bale_array *array,
                                     bale_array *part, bale_array *start, bale_array *end) {
    if (!bale_is_integer(start->dtype) || !bale_is_integer(end->dtype))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the start and the end must be integers");
    bale_array *inputs[] = {
        array, part,
        bale_build_full(in, bale_build_string_dtype(in, 'V', 16), &(bale_extents){0}, bale_int(0))};
    bale_build_same_charset(in, inputs);
    inputs[2] = bale_build_insert(in, inputs[2], 0, bale_build_cast(in, start, BALE_INT64));
    inputs[2] = bale_build_insert(in, inputs[2], 8, bale_build_cast(in, end, BALE_INT64));
    bale_array *found = bale_build_items(in, bale_search_strings, BALE_INT64, inputs, 3, (int)how);
    return how >= BALE_SEARCH_START ? bale_build_cast(in, found, BALE_BOOL) : found;
}
