#include "api/expression/value.h"

bale_status bale_bound_array(bale_array **array, bale_binding *binding, int32_t node) {
    bale_bound *value = &binding->values[node];
    if (value->type == BALE_BOUND_LITERAL && !value->array)
        BALE_TRY(bale_scalar(&value->array, binding->expression->context, NULL,
                             bale_literal_to_number(value->literal), binding->error));
    *array = value->array;
    return *array ? BALE_OK
                  : BALE_FAIL(binding->error, BALE_ERROR_TYPE, "expected an array or a number");
}

bale_status bale_bound_integer(int64_t *integer, bale_binding *binding, int32_t node) {
    const bale_bound *value = &binding->values[node];
    if (value->type != BALE_BOUND_LITERAL || value->literal.type != BALE_NUMBER_INT)
        return BALE_FAIL(binding->error, BALE_ERROR_TYPE, "expected an integer");
    const bale_int128 exact = value->literal.integer;
    *integer = exact > INT64_MAX ? INT64_MAX : exact < -INT64_MAX ? -INT64_MAX : (int64_t)exact;
    return BALE_OK;
}
