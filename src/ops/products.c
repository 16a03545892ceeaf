#include "ops/products.h"

#include "ops/statistics.h"

bale_array *bale_build_dot(bale_builder *in, bale_array *a, bale_array *b, int count) {
    for (int i = 1; i <= count && bale_build_ok(in); i++)
        if (a->shape.length[a->shape.ndim - i] != b->shape.length[b->shape.ndim - i])
            return BALE_REFUSE(in, BALE_ERROR_VALUE,
                               "the axes to sum over have the lengths %lld and %lld",
                               (long long)a->shape.length[a->shape.ndim - i],
                               (long long)b->shape.length[b->shape.ndim - i]);
    bale_array *products = BALE_BINARY(in, multiply, a, b);
    const bale_axes axes = ~bale_all_axes(bale_build_ok(in) ? products->shape.ndim - count : 0);
    return bale_build_cast(in, bale_build_reduced(in, "sum", products, axes), products->dtype);
}

bale_array *bale_build_matmul(bale_builder *in, bale_array *a, bale_array *b) {
    const int left = a->shape.ndim, right = b->shape.ndim;
    if (left == 0 || right == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "a 0-d array has no matrix product; use *");
    if (right > 1)
        b = bale_build_move(in, b, bale_axis_set(right - 2), right - 1);
    if (left > 1 && right > 1) {
        a = bale_build_expand(in, a, bale_axis_set(left - 1));
        b = bale_build_expand(in, b, bale_axis_set(right - 2));
    }
    return bale_build_dot(in, a, b, 1);
}
