/* The elementwise operations of text and records. */
#include "graph/rules.h"
#include "graph/text.h"

static bool have_same_fields(const bale_dtype *a, const bale_dtype *b) {
    int named[2] = {0};
    for (int i = 0; i < b->field_count; i++)
        named[1] += *b->fields[i].name != '\0';
    for (const bale_field *field = a->fields; field < a->fields + a->field_count; field++) {
        const bale_field *other = bale_find_field(b, field->name);
        if (*field->name && (!other || bale_field_items(other) != bale_field_items(field)))
            return false;
        named[0] += other != NULL;
    }
    return named[0] == named[1];
}

/* By their fields, so that padding does not count and a NaN is unequal. */
static bale_array *equal_records(bale_builder *in, bale_array *a, bale_array *b) {
    bale_array *all = bale_build_number(in, bale_bool(true));
    const bale_field *fields = a->dtype->fields;
    for (const bale_field *field = fields; field < fields + a->dtype->field_count; field++) {
        const bale_field *other = bale_find_field(b->dtype, field->name);
        for (int64_t i = 0; other && i < bale_field_items(field); i++)
            all = BALE_BINARY(in, logical_and, all,
                              BALE_BINARY(in, equal, bale_build_field_item(in, a, field, i),
                                          bale_build_field_item(in, b, other, i)));
    }
    return all;
}

static bale_array *on_text(bale_builder *in, bale_op op, bale_array *const *operands) {
    const bool extreme = op == BALE_OP_maximum || op == BALE_OP_minimum;
    if (op != BALE_OP_add && !extreme && !bale_is_comparison(op))
        return bale_build_misfit(in, op, operands);
    bale_array *both[] = {operands[0], operands[1]};
    bale_build_same_charset(in, both);
    const bale_dtype *dtype = both[0]->dtype;
    if (op == BALE_OP_add) {
        const int64_t size = bale_min(dtype->size + both[1]->dtype->size, BALE_MAX_ITEM_SIZE);
        return bale_build_items(in, bale_join_strings,
                                bale_build_string_dtype(in, dtype->kind, size / dtype->word), both,
                                2, 0);
    }
    bale_array *order = bale_build_items(in, bale_compare_strings, BALE_INT8, both, 2, 0);
    if (extreme)
        return BALE_WHERE(in, BALE_WITH(in, less, order, 0), both[op == BALE_OP_maximum],
                          both[op == BALE_OP_minimum]);
    return bale_build(in, op, order, bale_build_number(in, bale_int(0)), NULL);
}

bale_array *bale_build_on_opaque(bale_builder *in, bale_op op, bale_array *const *operands) {
    bale_array *a = operands[0], *b = operands[bale_op_arity(op) - 1];
    if (bale_is_text(a->dtype) && bale_is_text(b->dtype))
        return on_text(in, op, operands);
    const bool records =
        a->dtype->fields && b->dtype->fields && have_same_fields(a->dtype, b->dtype);
    if ((op != BALE_OP_equal && op != BALE_OP_not_equal) || (!records && a->dtype != b->dtype))
        return bale_build_misfit(in, op, operands);
    bale_array *equal = records ? equal_records(in, a, b)
                                : bale_build_items(in, bale_equal_items, BALE_BOOL, operands, 2, 0);
    return op == BALE_OP_equal ? equal : BALE_UNARY(in, logical_not, equal);
}
