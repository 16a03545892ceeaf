/* The elementwise operations of text and records. */
#include "graph/rules.h"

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

/* Text of one kind, or raw bytes of one size. */
static bale_array *equal_bytes(bale_builder *in, bale_array *a, bale_array *b) {
    const bale_dtype *dtype = bale_build_promote(in, a->dtype, b->dtype);
    bale_array *inputs[] = {bale_build_cast(in, a, dtype), bale_build_cast(in, b, dtype)};
    return bale_build_items(in, bale_equal_items, BALE_BOOL, inputs, 2, 0);
}

bale_array *bale_build_on_opaque(bale_builder *in, bale_op op, bale_array *const *operands) {
    if (op != BALE_OP_equal && op != BALE_OP_not_equal)
        return bale_build_misfit(in, op, operands);
    bale_array *a = operands[0], *b = operands[1];
    const bool records =
        a->dtype->fields && b->dtype->fields && have_same_fields(a->dtype, b->dtype);
    bale_array *equal = (records ? equal_records : equal_bytes)(in, a, b);
    return op == BALE_OP_equal ? equal : BALE_UNARY(in, logical_not, equal);
}
