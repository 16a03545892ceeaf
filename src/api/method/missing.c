/* Missing values: finding them, making them and filling them. */
#include "api/method/aggregate.h"
#include "graph/text.h"
#include "ops/barrier.h"
#include "ops/index/select.h"

/* The labels that the operands share, with the name and the attributes of the first. */
static bale_labelled line_up(bale_builder *in, bale_labelled *operands, int count) {
    const bale_named first = operands->data;
    bool named = false;
    for (int i = 0; i < count; i++)
        named |= bale_has_dims(&operands[i]) || operands[i].count;
    bale_labelled shared =
        named && bale_build_ok(in) ? bale_broadcast_by_name(in, operands, count) : *operands;
    shared.data.name = first.name;
    shared.data.attributes = first.attributes;
    return shared;
}

static bale_term is_null(bale_invocation *call, const bale_term *self) {
    bale_array *values = bale_build_isnull(call->in, self->array.data.values);
    values = call->entry->variant ? values : BALE_UNARY(call->in, logical_not, values);
    return (bale_term){bale_labelled_mapped(call->in, &self->array, values, "isnan")};
}

static bale_term fillna(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    bale_labelled operands[] = {self->array, bale_get_labelled(call, NULL)};
    bale_labelled result = line_up(in, operands, 2);
    bale_array *values = operands[0].data.values;
    result.data.values =
        BALE_WHERE(in, bale_build_isnull(in, values), operands[1].data.values, values);
    return (bale_term){result};
}

/* Keeps the places along `dim` at which the condition, the second operand, holds anywhere. */
static void drop_along(bale_builder *in, bale_labelled *operands, int count,
                       const bale_labelled *condition, int axis) {
    bale_array *used = bale_build_flatnonzero(
        in, bale_build_reduced(in, "any", condition->data.values, ~bale_axis_set(axis)));
    const int64_t *indices = bale_build_values(in, used, BALE_INT64);
    for (int i = 0; indices && i < count; i++) {
        const int own = bale_find_dim(&operands[i].data, condition->data.dims[axis]);
        if (own >= 0)
            operands[i] = bale_labelled_take(in, &operands[i], own, indices, bale_array_size(used));
    }
}

static bale_term where(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    bale_labelled operands[] = {
        self->array, bale_get_labelled(call, "cond"),
        bale_is_given(call, "other")
            ? bale_get_labelled(call, "other")
            : bale_unlabelled(bale_build_missing(in, self->array.data.values->dtype))};
    if (bale_get_flag(call, "drop")) {
        const bale_labelled condition = operands[1];
        line_up(in, (bale_labelled[]){operands[0], operands[1], operands[2]}, 3);
        for (int axis = 0; bale_build_ok(in) && axis < condition.data.values->shape.ndim; axis++) {
            if (condition.data.dims[axis])
                drop_along(in, operands, 3, &condition, axis);
            else
                BALE_REFUSE(in, BALE_ERROR_TYPE,
                            "with `drop`, the condition's dimensions need names");
        }
    }
    bale_labelled result = line_up(in, operands, 3);
    result.data.values =
        BALE_WHERE(in, operands[1].data.values, operands[0].data.values, operands[2].data.values);
    return (bale_term){result};
}

bale_term bale_xarray_where(bale_invocation *call, const bale_term *self) {
    (void)self;
    bale_labelled operands[] = {bale_get_labelled(call, "cond"), bale_get_labelled(call, "x"),
                                bale_get_labelled(call, "y")};
    bale_attributes *attributes = operands[1].data.attributes;
    bale_labelled result = line_up(call->in, operands, 3);
    result.data.attributes = attributes;
    result.data.values = BALE_WHERE(call->in, operands[0].data.values, operands[1].data.values,
                                    operands[2].data.values);
    return (bale_term){result};
}

static bale_term dropna(bale_invocation *call, const bale_term *self) {
    bale_builder *in = call->in;
    bale_array *values = self->array.data.values;
    const int axis = bale_get_dim(call, &self->array, "dim");
    const bale_axes others = ~bale_axis_set(axis);
    const bool any = bale_get_choice(call, "how", (const char *[]){"all", "any"}, 2);
    const int64_t least = bale_is_given(call, "thresh") ? bale_get_integer(call, "thresh")
                          : any ? bale_volume_on(values->shape.ndim, values->shape.length, others)
                                : 1;
    bale_array *present = bale_build_reduced(
        in, "sum", BALE_UNARY(in, logical_not, bale_build_isnull(in, values)), others);
    bale_array *kept = bale_build_flatnonzero(in, BALE_WITH(in, greater_equal, present, least));
    const int64_t *indices = bale_build_values(in, kept, BALE_INT64);
    return indices ? (bale_term){bale_labelled_take(in, &self->array, axis, indices,
                                                    bale_array_size(kept))}
                   : *self;
}

const bale_method_row bale_missing_methods[] = {
    {{"isnull", "keep_attrs=None"}, is_null, true, .nameless = true},
    {{"notnull", "keep_attrs=None"}, is_null, false, .nameless = true},
    {{"fillna", "value"}, fillna, .nameless = true},
    {{"combine_first", "other"}, fillna, .nameless = true},
    {{"where", "cond, other=None, drop=False"}, where, .nameless = true},
    {{"dropna", "dim, *, how='any', thresh=None"}, dropna},
    {{NULL}}};
