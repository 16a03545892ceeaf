/* Elementwise formulas. One that gives zero wherever all its sparse operands are zero is computed
 * for their entries alone. */
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"

typedef struct mapping {
    bale_builder *in;
    const bale_formula *formula;
    bale_composite *sparse[BALE_MAX_OPERANDS]; /* the operands that have the result's shape */
    bale_composite *first;
} mapping;

/* With `ones` in the place of dense arrays, it tells what the formula does as a rule. That spares
 * a pass over them where the result is dense anyway. */
static bool keeps_zeros(const mapping *self, bool ones) {
    bale_builder *in = self->in;
    bale_array *operands[BALE_MAX_OPERANDS] = {NULL};
    for (int i = 0; i < self->formula->count; i++) {
        bale_array *operand = operands[i] = self->formula->operands[i];
        if (self->sparse[i] || (ones && operand && bale_array_size(operand) > 1))
            operands[i] =
                bale_build_full(in, operand->dtype, &(bale_extents){0}, bale_int(!self->sparse[i]));
    }
    return bale_build_holds(
        in, BALE_UNARY(in, logical_not, self->formula->apply(in, self->formula, operands)));
}

static bool has_same_keys(bale_builder *in, const bale_composite *a, const bale_composite *b) {
    bool same = bale_entry_count(a) == bale_entry_count(b);
    for (int i = a->array.input_count - 1; same && i > 0; i--)
        same = a->array.inputs[i] == b->array.inputs[i] ||
               bale_build_holds(in, BALE_BINARY(in, equal, a->array.inputs[i], b->array.inputs[i]));
    return same;
}

/* Brings all sparse operands into one form. Gives the keys of all, or null if they are the same. */
static bale_array *merged_keys(mapping *self) {
    bale_builder *in = self->in;
    bale_keyed all = {NULL};
    for (int i = 0; i < self->formula->count && bale_build_ok(in); i++) {
        bale_composite *other = self->sparse[i];
        other = self->sparse[i] =
            other ? bale_build_sparse(in, bale_form_of(self->first), &other->array) : NULL;
        if (!other || has_same_keys(in, self->first, other))
            continue;
        all.keys = all.keys ? all.keys : bale_sparse_entries(in, self->first).keys;
        all = bale_joined_entries(in, all, bale_sparse_entries(in, other));
    }
    return all.keys ? bale_sorted_entries(in, all, BALE_LAST_REPEAT).keys : NULL;
}

/* The elements of a dense operand that broadcast to the entries. */
static bale_array *at_entries(bale_builder *in, bale_array *operand,
                              const bale_composite *pattern) {
    if (bale_array_size(operand) == 1)
        return operand->shape.ndim ? bale_build_squeeze(in, operand, ~0U) : operand;
    const bale_points points = bale_sparse_points(in, pattern);
    const int added = points.shape.ndim - operand->shape.ndim;
    bale_selection selection = {.shape = points.values->shape};
    bale_axes single = 0;
    for (int axis = 0, kept = 0; axis < operand->shape.ndim; axis++) {
        if (operand->shape.length[axis] == 1) {
            single |= bale_axis_set(axis);
            continue;
        }
        selection.local |= axis + added == bale_major_axis(pattern) ? bale_axis_set(kept) : 0;
        selection.index[kept++] = points.coords[axis + added];
    }
    selection.array = bale_build_squeeze(in, operand, single);
    return bale_build_gather(in, &selection);
}

/* As in SciPy, merging leaves out the zeros that it makes. */
static bale_array *map_entries(mapping *self) {
    bale_builder *in = self->in;
    const bale_sparse_form form = bale_form_of(self->first);
    const bale_extents *shape = &self->first->array.shape;
    bale_array *keys = merged_keys(self), *operands[BALE_MAX_OPERANDS] = {NULL};
    const bale_composite *pattern =
        keys ? bale_sparse_of_entries(in, form, shape,
                                      (bale_keyed){keys, bale_build_cast(in, keys, BALE_BOOL)})
             : self->first;
    if (!bale_build_ok(in))
        return bale_build_nothing(in);
    for (int i = 0; i < self->formula->count; i++) {
        const bale_composite *sparse = self->sparse[i];
        if (sparse)
            operands[i] = keys ? bale_look_up(in, bale_sparse_entries(in, sparse), keys, true)
                               : bale_sparse_values(sparse);
        else if (self->formula->operands[i])
            operands[i] = at_entries(in, self->formula->operands[i], pattern);
    }
    bale_array *values = self->formula->apply(in, self->formula, operands);
    if (!keys)
        return bale_build_with_values(in, pattern, values);
    values = bale_build_keep(in, values);
    const bale_keyed entries = bale_chosen_entries(in, (bale_keyed){keys, values}, values);
    return bale_sparse_finish(in, bale_sparse_of_entries(in, form, shape, entries));
}

bale_array *bale_sparse_map(bale_builder *in, bale_composite *leader, const bale_formula *formula) {
    (void)leader;
    bale_array *dense = formula->apply(in, formula, formula->operands);
    mapping self = {in, formula, .first = NULL};
    bool numbers = bale_is_number(dense->dtype);
    for (int i = formula->count - 1; i >= 0; i--) {
        bale_array *operand = formula->operands[i];
        numbers &= !operand || bale_is_number(operand->dtype);
        if (bale_as_sparse(operand) && bale_shape_equal(&operand->shape, &dense->shape))
            self.first = self.sparse[i] = bale_as_sparse(operand);
    }
    return self.first && numbers && keeps_zeros(&self, true) && keeps_zeros(&self, false)
               ? map_entries(&self)
               : dense;
}
