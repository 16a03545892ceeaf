/* `dot`: the sum of products over dimensions that are given by name. */
#include "api/method/aggregate.h"
#include "ops/linalg/einsum.h"

/* `all` has the dimensions of both operands. One letter stands for each. */
static void spell(char *subscripts, const bale_named *all, const bale_named *operand,
                  const char *end) {
    subscripts += strlen(subscripts);
    for (int axis = 0; axis < operand->values->shape.ndim; axis++)
        *subscripts++ = (char)('a' + bale_find_dim(all, operand->dims[axis]));
    memcpy(subscripts, end, strlen(end) + 1);
}

bale_term bale_xarray_dot(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    bale_labelled pair[] = {self->type ? bale_get_labelled(call, "a") : self->array,
                            bale_get_labelled(call, "other")};
    for (int i = 0; i < 2; i++)
        if (!bale_has_all_dims(&pair[i].data))
            BALE_REFUSE(in, BALE_ERROR_TYPE, "the dimensions of both operands need names");
    bale_labelled lined_up[] = {pair[0], pair[1]};
    bale_labelled all = bale_broadcast_by_name(in, lined_up, 2);
    all.data.values = BALE_BINARY(in, multiply, lined_up[0].data.values, lined_up[1].data.values);
    bale_axes axes = bale_get_dims(call, &all, "dim");
    if (!bale_build_ok(in))
        return *self;

    char subscripts[3 * BALE_MAX_DIMS + 4] = "";
    spell(subscripts, &all.data, &pair[0].data, ",");
    spell(subscripts, &all.data, &pair[1].data, "->");
    for (int axis = 0; axis < all.data.values->shape.ndim; axis++) {
        const char *dim = all.data.dims[axis];
        if (!bale_is_given(call, "dim") &&
            (bale_find_dim(&pair[0].data, dim) < 0 || bale_find_dim(&pair[1].data, dim) < 0))
            axes &= ~bale_axis_set(axis);
        if (!bale_has_axis(axes, axis))
            bale_text_append(subscripts, sizeof subscripts, "%c", 'a' + axis);
    }
    bale_array *values = bale_build_einsum(
        in, subscripts, (bale_array *[]){pair[0].data.values, pair[1].data.values}, 2);
    return (bale_term){bale_labelled_reduced(in, &all, values, axes, "dot")};
}
