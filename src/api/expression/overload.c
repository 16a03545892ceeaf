/* Overload resolution. `a.name(...)` may be one of xarray's methods, or NumPy's function with `a`
 * as its first argument. Where both have the name, the call decides:
 *
 *     t.mean("time"), t.mean(skipna=False)   xarray's
 *     t.mean(axis=0), t.mean(0)              NumPy's
 *     t.mean()                               xarray's if the dimensions of `t` have names
 *
 * The last could be either, so the operators still line its result up by position. */
#include "api/expression/value.h"

/* What the arguments come to under one signature. */
typedef struct match {
    bool fits;
    bool named, numbered; /* how they give dimensions */
    bool spills;          /* `**` took some */
} match;

static bool names_dims(const bale_argument *argument) {
    return argument->type == BALE_ARGUMENT_LIST
               ? argument->count && names_dims(argument->items)
               : argument->type == BALE_ARGUMENT_TEXT || argument->type >= BALE_ARGUMENT_DICT;
}

static match try_signature(bale_builder *in, const bale_entry *entry,
                           const bale_argument *arguments, int64_t count) {
    bale_builder trial = {in->context};
    bale_invocation call = {&trial, entry};
    match result = {bale_match_arguments(&call, arguments, count)};
    const char *dims = bale_parameter(&call, "dim")->name ? "dim" : NULL;
    result.named = names_dims(bale_parameter(&call, dims));
    result.numbered = !result.named && (bale_is_given(&call, dims) || bale_is_given(&call, "axis"));
    result.spills = bale_parameter(&call, BALE_OTHER_KEYWORDS)->count > 0;
    if (trial.status == BALE_ERROR_MEMORY)
        BALE_REFUSE(in, BALE_ERROR_MEMORY, "out of memory");
    bale_build_finish(NULL, &trial, NULL);
    return result;
}

static bool is_mask(const bale_argument *argument) {
    return argument->type == BALE_ARGUMENT_ARRAY && argument->array->dtype == BALE_BOOL;
}

/* NumPy has the condition first, as in `mask.where(x, y)`, and xarray second. */
static bool is_numpys_where(const bale_argument *list, const bale_labelled *receiver) {
    return list->count == 1 ||
           (list->count == 3 &&
            (!is_mask(&list->items[1]) || (is_mask(list->items) && !bale_has_dims(receiver))));
}

bool bale_contracts_by_name(bale_builder *in, const bale_argument *pair) {
    if (!bale_any_is_labelled(pair, 1) || !bale_any_is_labelled(pair + 1, 1))
        return false;
    const bale_labelled a = bale_as_labelled(in, pair), b = bale_as_labelled(in, pair + 1);
    const bale_extents *left = &a.data.values->shape, *right = &b.data.values->shape;
    if (!left->ndim || !right->ndim || !bale_has_all_dims(&a.data) || !bale_has_all_dims(&b.data))
        return false;
    return a.spelling == BALE_BY_NAME || b.spelling == BALE_BY_NAME ||
           (a.spelling == BALE_AS_OPENED && b.spelling == BALE_AS_OPENED &&
            left->length[left->ndim - 1] != right->length[bale_max(right->ndim - 2, 0)]);
}

bale_overload bale_resolve_overload(bale_builder *in, const bale_method_row *row,
                                    const bale_argument *list, const bale_labelled *receiver) {
    const char *name = row->routine.name;
    bale_entry function;
    if (!bale_find_function(&function, name))
        return BALE_MEANS_XARRAY;
    const bool numpy = try_signature(in, &function, list->items, list->count).fits;
    if (strcmp(name, "where") == 0)
        return numpy && is_numpys_where(list, receiver) ? BALE_MEANS_NUMPY : BALE_MEANS_XARRAY;
    const match xarray =
        try_signature(in, &(bale_entry){row->routine}, list->items + 1, list->count - 1);
    if (xarray.named || (xarray.fits && !numpy))
        return BALE_MEANS_XARRAY;
    if (strcmp(name, "dot") == 0 && numpy)
        return bale_contracts_by_name(in, list->items) ? BALE_MEANS_XARRAY : BALE_MEANS_NUMPY;
    if (xarray.numbered || !bale_has_dims(receiver))
        return BALE_MEANS_NUMPY;
    if (xarray.fits && !xarray.spills)
        return BALE_MEANS_EITHER;
    return numpy ? BALE_MEANS_NUMPY : BALE_MEANS_XARRAY;
}
