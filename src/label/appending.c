/* What one dataset adds to another along a dimension. The two have the same variables; those that
 * do not lie along it are equal, and the times of the second follow those of the first. */
#include "label/dataset.h"

#include "label/times.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

typedef struct list {
    const bale_named *items;
    int64_t count;
} list;

typedef struct appending {
    bale_builder *in;
    list members, source;
    const char *dim;
} appending;

static const bale_named *find(list all, const char *path) {
    for (int64_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i].name, path) == 0)
            return &all.items[i];
    return NULL;
}

static int64_t length_along(const bale_named *named, const char *dim) {
    const int axis = bale_find_dim(named, dim);
    return axis < 0 ? 1 : named->values->shape.length[axis];
}

/* The dimension's coordinate in the member's group, or in the nearest above it; or null. */
static const bale_named *index_for(const appending *self, const char *path) {
    for (int length = (int)strlen(path); length >= 0; length--) {
        const bale_named *found =
            length && path[length - 1] != '/'
                ? NULL
                : find(self->members,
                       bale_build_format(self->in, "%.*s%s", length, path, self->dim));
        if (found && bale_find_dim(found, self->dim) == 0)
            return found;
    }
    return NULL;
}

/* Bounds have the units of their coordinate, unless they state their own. */
static void inherit_units(const appending *self, bale_named *member, bale_named *rows) {
    for (int64_t i = 0; i < self->members.count; i++) {
        const bale_named *owner = &self->members.items[i], *theirs;
        const char *link = bale_bounds_link(self->in, owner->attributes);
        if (!link || strcmp(bale_path_beside(self->in, owner->name, link), member->name) != 0)
            continue;
        if (!bale_attributes_find(member->attributes, "units"))
            member->attributes = owner->attributes;
        if (!bale_attributes_find(rows->attributes, "units") &&
            (theirs = find(self->source, owner->name)))
            rows->attributes = theirs->attributes;
    }
}

/* With the member's axes, in its order. A single step may lack the dimension. Axes without names
 * are taken as they come. */
static bale_named arranged(const appending *self, const bale_named *member, bale_named rows) {
    bale_builder *in = self->in;
    const bale_extents *shape = &member->values->shape;
    const int along = bale_find_dim(member, self->dim);
    if (rows.values->shape.ndim == shape->ndim - 1 && along >= 0 &&
        bale_find_dim(&rows, self->dim) < 0) {
        rows.values = bale_build_expand(in, rows.values, 1U << along);
        memmove(rows.dims + along + 1, rows.dims + along,
                (size_t)(shape->ndim - 1 - along) * sizeof *rows.dims);
        rows.dims[along] = self->dim;
    }
    if (rows.values->shape.ndim != shape->ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "it has %d dimensions, and %d in the file",
                    rows.values->shape.ndim, shape->ndim);
    int order[BALE_MAX_DIMS];
    bale_axes taken = 0;
    for (int axis = 0; bale_build_ok(in) && axis < shape->ndim; axis++) {
        const char *dim = member->dims[axis];
        const int from = order[axis] = !dim || !rows.dims[axis] || !strcmp(dim, rows.dims[axis])
                                           ? axis
                                           : bale_find_dim(&rows, dim);
        if (from < 0 || taken >> from & 1)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "it lacks the file's dimension '%.100s'",
                        dim ? dim : "");
        else if (axis != along && rows.values->shape.length[from] != shape->length[axis])
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "its dimension '%.100s' has length %lld, and %lld in the file; put it on "
                        "the file's grid first, with sel or interp_like",
                        dim ? dim : "", (long long)rows.values->shape.length[from],
                        (long long)shape->length[axis]);
        else
            taken |= 1U << from;
    }
    if (bale_build_ok(in))
        rows.values = bale_build_permute(in, rows.values, order);
    memcpy(rows.dims, member->dims, sizeof rows.dims);
    return rows;
}

static bool are_span_units(const char *units, const bale_dtype *dtype) {
    bale_time_encoding encoding;
    return (bale_is_integer(dtype) || dtype->kind == 'f') &&
           bale_parse_time_units(&encoding, bale_working_dtype(dtype), units, NULL, NULL) ==
               BALE_OK &&
           encoding.is_span;
}

/* xarray writes NaT as the least int64, in any units. */
static bale_array *spans_as(bale_builder *in, const bale_named *rows, const bale_named *member) {
    bale_encoded_times from = bale_encoded_times_of(in, rows);
    const bale_time_encoding to = bale_encoded_times_of(in, member).encoding;
    if (from.values->dtype != BALE_INT64 || to.dtype != BALE_INT64)
        return bale_build_recoded_times(in, &from, &to, BALE_SAME_INSTANT);
    bale_array *missing = BALE_WITH(in, equal, from.values, INT64_MIN);
    from.values = BALE_WHERE(in, missing, bale_build_number(in, bale_int(0)), from.values);
    return BALE_WHERE(in, missing, rows->values,
                      bale_build_recoded_times(in, &from, &to, BALE_SAME_INSTANT));
}

/* A finite number must stay so. */
static bale_array *within_range(bale_builder *in, bale_array *values, const bale_dtype *dtype) {
    static const bale_refusal beyond = {
        BALE_ERROR_VALUE,
        "a value is beyond the range of the dtype that the variable has in the file"};
    if (dtype == BALE_FLOAT64)
        return values;
    bale_array *kept = BALE_UNARY(in, isfinite, bale_build_cast(in, values, dtype));
    return bale_build_require(
        in, values, BALE_BINARY(in, equal, kept, BALE_UNARY(in, isfinite, values)), &beyond);
}

/* Floats may be rounded to the file's, but nothing else may change. */
static bale_array *converted(bale_builder *in, const bale_named *member, const bale_named *rows) {
    static const bale_refusal inexact = {
        BALE_ERROR_VALUE, "a value does not fit the dtype that the variable has in the file"};
    if (bale_holds_times(in, member))
        return bale_times_as(in, rows, member);
    const char *ours = bale_text_attribute(in, rows->attributes, "units"),
               *theirs = bale_text_attribute(in, member->attributes, "units");
    const bale_dtype *dtype = member->values->dtype, *given = rows->values->dtype;
    const bool other_units = ours && theirs && strcmp(ours, theirs) != 0;
    if (other_units && are_span_units(ours, given) && are_span_units(theirs, dtype))
        return spans_as(in, rows, member);
    if (other_units)
        return BALE_REFUSE(in, BALE_ERROR_VALUE,
                           "it has the units '%.100s', and '%.100s' in the file; convert it, or "
                           "give it that attribute if they are the same",
                           ours, theirs);
    if (dtype == given || dtype->kind == 'T')
        return rows->values;
    if (dtype->kind == 'f' && bale_is_real(given))
        return within_range(in, rows->values, dtype);
    bale_array *cast = bale_build_cast(in, rows->values, dtype);
    return bale_build_require(
        in, cast, BALE_BINARY(in, equal, bale_build_cast(in, cast, given), rows->values), &inexact);
}

static const char *time_text(bale_builder *in, bale_named times, int64_t at) {
    times.values = bale_build_range(in, times.values, 0, at, at + 1);
    if (!bale_holds_times(in, &times)) {
        const double *number = bale_build_values(in, times.values, BALE_FLOAT64);
        return bale_build_format(in, "%.15g", number ? *number : 0);
    }
    const bale_times read = bale_read_times(in, &times);
    return read.count ? bale_instant_text(in, read.calendar, read.instants[0]) : "";
}

static void check_order(bale_builder *in, const bale_named *index, bale_array *rows) {
    const int64_t length = index->values->shape.length[0];
    bale_named all = *index;
    all.values = bale_build_concatenate(
        in,
        (bale_array *[]){bale_build_range(in, index->values, 0, bale_max(length - 1, 0), length),
                         bale_build_cast(in, rows, index->values->dtype)},
        2, 0);
    bale_array *later = bale_build_neighbours(in, BALE_OP_greater, all.values, 0);
    const bool *is_later = bale_build_values(in, later, BALE_BOOL);
    for (int64_t i = 0; bale_build_ok(in) && i < bale_array_size(later); i++) {
        if (is_later[i])
            continue;
        const char *first = time_text(in, all, i), *second = time_text(in, all, i + 1);
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%s does not come after %s%s", second, first,
                    i == 0 && length ? ", the file's last; select the later times with sel"
                                     : "; put the times in order with sortby");
    }
}

/* Rows that are still packed have the attributes that say how. */
static bale_named unpacked(bale_builder *in, bale_named rows) {
    const bale_state state = bale_build_physical(in, (bale_state){rows.values, rows.attributes});
    rows.values = state.version ? state.version : rows.values;
    rows.attributes = state.version ? state.attributes : rows.attributes;
    return rows;
}

/* Whether the member has the rows' strings as characters along its last axis. */
static bool spells_out(const appending *self, const bale_named *member, const bale_named *rows) {
    const bale_dtype *own = member->values->dtype, *given = rows->values->dtype;
    const int last = member->values->shape.ndim - 1;
    return own->kind == 'S' && own->size == 1 && given->kind == 'S' && given->size > 1 &&
           last >= rows->values->shape.ndim && bale_find_dim(member, self->dim) != last &&
           (!member->dims[last] || bale_find_dim(rows, member->dims[last]) < 0);
}

static bale_array *rows_for(const appending *self, bale_named member, bale_named rows) {
    bale_builder *in = self->in;
    member.attributes = bale_without_links(in, member.attributes);
    rows.attributes = bale_without_links(in, rows.attributes);
    if (rows.values->dtype->kind == 'T')
        rows.values = bale_build_unpacked(in, rows.values);
    if (spells_out(self, &member, &rows)) {
        const bale_named joined = bale_joined_characters(in, &member);
        bale_array *words = converted(in, &joined, &rows);
        const int ndim = words->shape.ndim;
        rows.values = bale_build_reinterpret(in, bale_build_expand(in, words, 1U << ndim),
                                             member.values->dtype);
    }
    inherit_units(self, &member, &rows);
    rows = arranged(self, &member, rows);
    if (!bale_build_ok(in))
        return NULL;
    if (bale_find_dim(&member, self->dim) < 0) {
        if (!bale_same_coordinate(in, &member, &rows))
            BALE_REFUSE(
                in, BALE_ERROR_VALUE,
                "it has other values than in the file, and does not lie along '%.100s'; put "
                "the data on the file's grid first, with sortby or interp_like",
                self->dim);
        return NULL;
    }
    bale_array *values = converted(in, &member, &rows);
    bale_named index = member;
    index.name = bale_member_name(member.name);
    if (!strcmp(index.name, self->dim) && member.values->shape.ndim == 1 &&
        !bale_is_text(member.values->dtype) && bale_role_of(in, &index) == BALE_ROLE_TIME)
        check_order(in, &member, values);
    return values;
}

/* Whether it shares the dimension with one that grows. Another group may have one of that name. */
static bool is_needed(const appending *self, const bale_named *member) {
    if (bale_find_dim(member, self->dim) < 0)
        return false;
    const bale_named *index = index_for(self, member->name);
    for (int64_t i = 0; i < self->source.count; i++) {
        const char *path = self->source.items[i].name;
        if (bale_lie_together(path, member->name) || (index && index == index_for(self, path)))
            return true;
    }
    return false;
}

/* Each agrees with the coordinate, or else with the first that lies along the dimension. */
static void check_lengths(const appending *self, bale_array *const *rows) {
    const bale_named *members = self->members.items, *first = NULL;
    for (const bale_named *each = members; each < members + self->members.count; each++) {
        if (!rows[each - members] || !bale_build_ok(self->in))
            continue;
        first = first ? first : each;
        const bale_named *index = index_for(self, each->name), *model = index ? index : first;
        const int64_t length = length_along(each, self->dim), due = length_along(model, self->dim);
        const bale_array *others = rows[model - members];
        if (length != due)
            BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                        "in the file, '%.100s' has length %lld along '%.100s' and '%.100s' has "
                        "%lld, as after an append that was interrupted; resize the longer first",
                        each->name, (long long)length, self->dim, model->name, (long long)due);
        else if (!others || rows[each - members]->shape.length[bale_find_dim(each, self->dim)] !=
                                others->shape.length[bale_find_dim(model, self->dim)])
            BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                        "'%.100s' and '%.100s' would grow by different lengths", each->name,
                        model->name);
    }
    if (!first)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE, "nothing to append lies along '%.100s'", self->dim);
}

bale_array **bale_rows_to_append(bale_builder *in, const bale_named *members, int64_t count,
                                 const bale_named *source, int64_t source_count, const char *dim) {
    const appending self = {in, {members, count}, {source, source_count}, dim};
    bale_array **rows = bale_build_memory(in, count, sizeof *rows);
    bool known = false;
    for (int64_t i = 0; i < count; i++)
        known |= bale_find_dim(&members[i], dim) >= 0;
    if (!known)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the file has no dimension '%.100s'", dim);
    for (int64_t i = 0; i < count && bale_build_ok(in); i++)
        if (!find(self.source, members[i].name) && is_needed(&self, &members[i]))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the file's '%.100s' lies along '%.100s' too, and gets nothing; append all "
                        "such variables together, with append_dim",
                        members[i].name, dim);
    for (int64_t i = 0; i < source_count && bale_build_ok(in); i++) {
        const bale_named *member = find(self.members, source[i].name);
        if (member)
            rows[member - members] = rows_for(&self, *member, unpacked(in, source[i]));
        else
            BALE_REFUSE(in, BALE_ERROR_VALUE, "the file has no such variable; leave it out");
        (void)BALE_EXPLAIN(in->status, in->error, "'%.200s'", source[i].name);
    }
    if (bale_build_ok(in))
        check_lengths(&self, rows);
    return bale_build_ok(in) ? rows : NULL;
}
