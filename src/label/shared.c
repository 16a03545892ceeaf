/* The labels that several operands share, once their axes are lined up as NumPy does it.
 *
 * An axis has a name if those operands that span it, and name it, agree. Their coordinates along
 * such axes are then merged by name. Two that disagree are refused if they are grids, and are
 * otherwise dropped: times, what was sliced by position, and coordinates that only annotate.
 *
 *     a(time, lat, lon) - a[0]        keeps all three; an index goes before the scalar `time`
 *     a[1:] - a[:-1]                  keeps the name `time`, and disputes its coordinate
 *     m(lat, lon) + m.T               has no names
 *     m + flipped(lat, lon)           is refused */
#include "label/labelled.h"

#include "base/util.h"

typedef struct sharing {
    bale_builder *in;
    const bale_labelled *operands;
    int64_t count;
    const bale_extents *shape;
    int joined;
    bale_labelled result;
    bale_coordinate *list; /* the result's coordinates */
    bool *dropped;
    bale_axes disputed;
    const bale_coordinate *projection;
} sharing;

/* The operand's own axis at an axis of the result; -1 if it has none, or is broadcast along it. */
static int own_axis(const sharing *self, const bale_labelled *operand, int axis) {
    const bale_array *values = operand->data.values;
    const int own = values ? axis - (self->shape->ndim - values->shape.ndim) : -1;
    return own >= 0 &&
                   (axis == self->joined || values->shape.length[own] == self->shape->length[axis])
               ? own
               : -1;
}

/* `lat` of one file and `latitude` of another, both as they were opened, are one dimension. */
static bool are_one_dim(sharing *self, const bale_coordinate *a, const bale_coordinate *b) {
    if (!a || !b || a->by_position || b->by_position || bale_array_size(a->named.values) < 2)
        return false;
    const bale_axis_role role = bale_role_of(self->in, &a->named);
    if (role == BALE_ROLE_OTHER || role != bale_role_of(self->in, &b->named))
        return false;
    const bool same = bale_same_coordinate(self->in, &a->named, &b->named);
    if (!same && role != BALE_ROLE_TIME)
        bale_refuse_grids(self->in, &a->named, &b->named);
    return same;
}

static const char *name_of_axis(sharing *self, int axis) {
    const char *name = NULL;
    const bale_coordinate *index = NULL;
    for (const bale_labelled *each = self->operands; each < self->operands + self->count; each++) {
        const int own = own_axis(self, each, axis);
        const char *dim = own < 0 ? NULL : each->data.dims[own];
        if (!dim)
            continue;
        if (name && strcmp(name, dim) != 0 &&
            (axis == self->joined || !are_one_dim(self, index, bale_index_of(each, own))))
            return NULL;
        name = name ? name : dim;
        index = index ? index : bale_index_of(each, own);
        if (each->disputed && bale_is_disputed(each, dim) && !bale_index_of(each, own))
            self->disputed |= bale_axis_set(axis);
    }
    return name;
}

static void name_axes(sharing *self) {
    const char **dims = self->result.data.dims;
    bale_axes twice = 0;
    for (int axis = 0; axis < self->shape->ndim; axis++) {
        const char *name = name_of_axis(self, axis);
        const int other = bale_find_dim(&self->result.data, name);
        twice |= other < 0 ? 0 : bale_axis_set(other) | bale_axis_set(axis);
        dims[axis] = name;
    }
    for (int axis = 0; axis < self->shape->ndim; axis++)
        dims[axis] = bale_has_axis(twice, axis) ? NULL : dims[axis];
}

/* Sets the axes of the result that a coordinate of the operand lies along, if it has them all. */
static bool place(bale_axes *axes, const sharing *self, const bale_labelled *operand,
                  const bale_named *named) {
    *axes = 0;
    for (int i = 0; i < named->values->shape.ndim; i++) {
        const int axis = bale_find_dim(&self->result.data, named->dims[i]),
                  own = axis < 0 || axis == self->joined ? -1 : own_axis(self, operand, axis);
        if (own < 0 || own != bale_find_dim(&operand->data, named->dims[i]))
            return false;
        *axes |= bale_axis_set(axis);
    }
    return true;
}

static bool have_same_set_of_dims(const bale_named *a, const bale_named *b) {
    bool same = a->values->shape.ndim == b->values->shape.ndim;
    for (int axis = 0; same && axis < a->values->shape.ndim; axis++)
        same = bale_find_dim(b, a->dims[axis]) >= 0;
    return same;
}

/* Those of `a[i]` and `a[j]` need not be read. */
static bool are_other_parts(const bale_coordinate *a, const bale_coordinate *b) {
    const bale_array *one = a->named.values, *other = b->named.values;
    return a->by_position && b->by_position && one->kind == &bale_view_kind &&
           other->kind == &bale_view_kind && one->inputs[0] == other->inputs[0] &&
           !bale_is_same_view(one, other);
}

/* Two of one name, along the same axes. Tells whether they are kept. A single level or point is no
 * grid, so that `z500 - z850` works; but xarray would find nothing that those have in common. */
static bool reconcile(sharing *self, bale_coordinate *kept, const bale_coordinate *other,
                      bale_axes axes) {
    bale_builder *in = self->in;
    if (!are_other_parts(kept, other) && bale_same_coordinate(in, &kept->named, &other->named)) {
        kept->by_position &= other->by_position;
        kept->bounds = kept->bounds.values ? kept->bounds : other->bounds;
        return true;
    }
    const bool is_index = bale_find_dim(&kept->named, kept->named.name) >= 0;
    if (axes && !kept->by_position && !other->by_position &&
        (bale_array_size(kept->named.values) > 1 ||
         (is_index && self->result.spelling == BALE_BY_NAME))) {
        const bale_axis_role role = bale_role_of(in, &kept->named);
        if (is_index ? role != BALE_ROLE_TIME : bale_is_horizontal(role))
            bale_refuse_grids(in, &kept->named, &other->named);
    }
    for (int axis = 0; axis < self->shape->ndim; axis++)
        if (bale_has_axis(axes, axis) && (is_index || !bale_index_of(&self->result, axis)))
            self->disputed |= bale_axis_set(axis);
    return false;
}

/* One value of it is not true of a result that spans that dimension, with or without its name. */
static bool is_dim_of_any(const sharing *self, const char *name) {
    for (int64_t i = 0; i < self->count; i++)
        if (bale_find_dim(&self->operands[i].data, name) >= 0)
            return true;
    return false;
}

static void add_coordinate(sharing *self, const bale_labelled *operand,
                           const bale_coordinate *coordinate) {
    const bale_named *named = &coordinate->named;
    bale_axes axes;
    if (!place(&axes, self, operand, named) ||
        (!axes && bale_find_dim(&self->result.data, named->name) >= 0))
        return;
    const bale_coordinate *found = bale_find_coordinate(&self->result, named->name);
    if (!found) {
        if (axes || !is_dim_of_any(self, named->name))
            self->list[self->result.count++] = *coordinate;
        return;
    }
    const int64_t at = found - self->list;
    if (!self->dropped[at])
        self->dropped[at] = !have_same_set_of_dims(&found->named, named) ||
                            !reconcile(self, &self->list[at], coordinate, axes);
}

/* An operand may have several projections, and its first is held against that of the others. */
static void add_coordinates(sharing *self, const bale_labelled *operand) {
    const bale_coordinate *own = NULL;
    for (int i = 0; i < operand->count; i++) {
        const bale_coordinate *each = &operand->coordinates[i];
        const bool is_projection = bale_is_projection_coordinate(self->in, &each->named);
        if (!is_projection || !self->projection)
            add_coordinate(self, operand, each);
        else if (!own && !bale_same_coordinate(self->in, &self->projection->named, &each->named))
            bale_refuse_grids(self->in, &self->projection->named, &each->named);
        own = is_projection && !own ? each : own;
    }
    self->projection = self->projection ? self->projection : own;
}

/* As in xarray, a result has a name if its operands, apart from plain ones, agree on it. */
static void share_the_rest(sharing *self) {
    bale_labelled *result = &self->result;
    bool first = true, first_global = true;
    for (const bale_labelled *each = self->operands; each < self->operands + self->count; each++) {
        const char *name = each->data.name;
        if (!name && !bale_has_dims(each) && !each->count)
            continue;
        const bool agree = name && result->data.name && strcmp(name, result->data.name) == 0;
        result->data.name = first || agree ? name : NULL;
        result->spelling = each->spelling > result->spelling ? each->spelling : result->spelling;
        first = false;
        if (each->global)
            result->global = first_global
                                 ? each->global
                                 : bale_common_attributes(self->in, result->global, each->global);
        first_global &= !each->global;
    }
}

bale_labelled bale_shared_labels(bale_builder *in, const bale_labelled *operands, int64_t count,
                                 const bale_extents *shape, int joined) {
    sharing self = {in, operands, count, shape, joined};
    if (!bale_build_ok(in))
        return self.result;
    share_the_rest(&self);
    name_axes(&self);
    int64_t room = 0;
    for (int64_t i = 0; i < count; i++) /* the parts of a join mostly have the same ones */
        for (int k = 0; k < operands[i].count; k++)
            room += !i || !bale_find_coordinate(operands, operands[i].coordinates[k].named.name);
    self.list = room ? bale_build_memory(in, room, sizeof *self.list + sizeof *self.dropped) : NULL;
    self.dropped = self.list ? (bool *)(self.list + room) : NULL;
    self.result.coordinates = self.list;
    for (int64_t i = 0; self.list && i < count; i++)
        add_coordinates(&self, &operands[i]);
    int kept = 0;
    for (int i = 0; self.list && i < self.result.count; i++)
        if (!self.dropped[i])
            self.list[kept++] = self.list[i];
    self.result.count = kept;
    for (int axis = 0; axis < shape->ndim; axis++)
        if (bale_has_axis(self.disputed, axis))
            bale_dispute_dim(in, &self.result, self.result.data.dims[axis]);
    return bale_build_ok(in) ? self.result : (bale_labelled){0};
}

bale_labelled bale_labelled_combined(bale_builder *in, const bale_labelled *operands, int count,
                                     bale_array *values, const char *function) {
    bale_labelled result = bale_shared_labels(in, operands, count, &values->shape, -1);
    result.data.values = values;
    if (bale_build_ok(in))
        result.data.attributes = bale_result_attributes(in, operands, count, values, function);
    return result;
}
