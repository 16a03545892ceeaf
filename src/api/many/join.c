/* The whole of each series: its pieces joined, or the one that all files have. */
#include "api/many/many.h"

#include "api/many/agreement.h"
#include "label/dataset.h"
#include "label/projection.h"
#include "label/times.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

/* The pieces to join, in their order. */
typedef struct row {
    bale_file_piece *pieces;
    int64_t *files, count;
    int axis;
} row;

static int ndim_of(const bale_named *named) { return named->values->shape.ndim; }

/* Gives a new axis to what stands for a whole file, or for `length` elements of it. */
static void expand(bale_many *self, bale_file_piece *piece, int axis, int64_t length) {
    bale_builder *in = &self->in;
    bale_named *named = &piece->named;
    const int ndim = ndim_of(named);
    if (!bale_build_allows(in, ndim + 1))
        return;
    memmove(named->dims + axis + 1, named->dims + axis,
            (size_t)(ndim - axis) * sizeof *named->dims);
    named->dims[axis] = self->dim;
    bale_array **both[] = {&named->values, &piece->stored.version};
    for (int i = 0; i < 2 && *both[i]; i++) {
        *both[i] = bale_build_expand(in, *both[i], bale_axis_set(axis));
        bale_extents shape = (*both[i])->shape;
        shape.length[axis] = length;
        *both[i] = length == 1 ? *both[i] : bale_build_broadcast(in, *both[i], &shape);
    }
}

static int64_t length_of(const bale_many *self, int64_t file) {
    if (self->stack)
        return 1;
    return self->time ? bale_array_size(self->time->pieces[file].named.values)
                      : self->data->pieces[file].named.values->shape.length[self->axis];
}

/* Of the files from `*at` on that have the same times, the one with the piece; or -1. */
static int64_t take_file(bale_many *self, const bale_series *series, int64_t *at) {
    bale_builder *in = &self->in;
    int64_t found = -1;
    do {
        const int64_t file = self->order[*at];
        const bale_named *named = &series->pieces[file].named;
        if (named->values && found < 0)
            found = file;
        else if (named->values && !series->is_bounds &&
                 !bale_same_coordinate(in, &series->pieces[found].named, named))
            BALE_REFUSE(
                in, BALE_ERROR_VALUE,
                "join %s: it has the times of %s, and another '%s'; leave one out of the pattern",
                bale_many_path(self, file), bale_many_path(self, found), series->key);
    } while (++*at < self->count && self->beside[*at]);
    return found;
}

static void check_shape(bale_many *self, const bale_series *series, const bale_named *named,
                        int64_t file, const row *pieces, bool spread) {
    const bale_extents *shape = &named->values->shape,
                       *first = &series->pieces[*pieces->files].named.values->shape;
    bale_extents same = *shape;
    if (!spread)
        same.length[pieces->axis] = first->length[pieces->axis];
    const char *what =
        series == self->data ? "" : bale_build_format(&self->in, " of '%s'", series->key);
    if (!bale_shape_equal(&same, first))
        BALE_REFUSE(&self->in, BALE_ERROR_VALUE,
                    "join %s: its shape %s%s does not go with the %s of %s",
                    bale_many_path(self, file), bale_format_shape(shape).text, what,
                    bale_format_shape(first).text, bale_many_path(self, *pieces->files));
    else if (!spread && series != self->data &&
             shape->length[pieces->axis] != length_of(self, file))
        BALE_REFUSE(&self->in, BALE_ERROR_VALUE,
                    "join %s: its shape %s%s does not go with its '%s'", bale_many_path(self, file),
                    bale_format_shape(shape).text, what, self->dim);
}

/* Empty if a file lacks the coordinate of one array, which then goes without it. With `spread`, the
 * pieces lack the dimension. */
static row gather(bale_many *self, const bale_series *series, bool spread) {
    bale_builder *in = &self->in;
    row found = {bale_build_memory(in, self->count, sizeof(bale_file_piece)),
                 bale_build_memory(in, self->count, sizeof(int64_t)), 0,
                 series == self->data ? self->axis
                 : spread             ? 0
                                      : bale_find_dim(bale_first_of(series), self->dim)};
    for (int64_t at = 0; bale_build_ok(in) && at < self->count;) {
        const int64_t first = self->order[at], file = take_file(self, series, &at);
        if (file < 0 && !self->data)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "join %s: it lacks '%s', which %s has; leave it out, or name one array "
                        "(name=, or FILES::NAME)",
                        bale_many_path(self, first), series->key,
                        bale_many_path(self, series->first));
        if (file < 0)
            return (row){0};
        found.files[found.count] = file;
        found.pieces[found.count] = series->pieces[file];
        check_shape(self, series, &series->pieces[file].named, file, &found, spread);
        if (spread)
            expand(self, &found.pieces[found.count], found.axis, length_of(self, file));
        found.count++;
    }
    for (int64_t file = 0; self->time && file < self->paths.count; file++)
        if (series->pieces[file].named.values && !self->time->pieces[file].named.values)
            BALE_REFUSE(in, BALE_ERROR_VALUE, "join %s: it has '%s', but lacks the times '%s'",
                        bale_many_path(self, file), series->key, self->time->key);
    return bale_build_ok(in) ? found : (row){0};
}

/* Without a version if the stored numbers are not alike. */
static bale_state concatenate(bale_many *self, const bale_series *series, const row *pieces,
                              bool stored) {
    bale_builder *in = &self->in;
    bale_array **parts = bale_build_memory(in, pieces->count, sizeof *parts);
    bale_agreement agreement = {.stacked = self->stack || self->time};
    bool alike = parts;
    for (int64_t i = 0; alike && i < pieces->count; i++) {
        const bale_file_piece *piece = &pieces->pieces[i];
        const bale_state state =
            stored ? piece->stored : (bale_state){piece->named.values, piece->named.attributes};
        parts[i] = state.version;
        if (stored && !(parts[i] && parts[i]->dtype == parts[0]->dtype &&
                        piece->named.values->dtype == pieces->pieces->named.values->dtype))
            break;
        const bale_status status = bale_agreement_add(&agreement, state, in->error);
        alike = status == BALE_OK;
        if (!alike && !(stored && status == BALE_ERROR_VALUE))
            bale_build_note(
                in, BALE_EXPLAIN(
                        status, in->error, "join %s%s%s", bale_many_path(self, pieces->files[i]),
                        series == self->data ? "" : "::", series == self->data ? "" : series->key));
        if (alike && i + 1 == pieces->count) {
            const bale_state whole = {
                bale_build_concatenate(in, parts, pieces->count, pieces->axis),
                bale_build_attributes(in, bale_attributes_retain(agreement.common))};
            bale_agreement_free(&agreement);
            return whole;
        }
    }
    bale_agreement_free(&agreement);
    return (bale_state){0};
}

/* Files that are packed alike are also joined beneath their physical values, so that a copy stays
 * packed. */
static void join_pieces(bale_many *self, bale_series *series, const row *pieces) {
    const bale_state shown =
        pieces->count ? concatenate(self, series, pieces, false) : (bale_state){0};
    if (!shown.version || !bale_build_ok(&self->in))
        return;
    series->whole =
        (bale_file_piece){pieces->pieces->named, concatenate(self, series, pieces, true)};
    series->whole.named.attributes = shown.attributes;
    series->whole.named.values =
        series->is_coordinate && ndim_of(&series->whole.named) <= 1 + series->is_bounds
            ? bale_build_keep(&self->in, shown.version)
            : shown.version;
}

static bool have_same_units(bale_builder *in, const row *pieces) {
    bool same = true;
    for (int64_t i = 1; same && bale_build_ok(in) && i < pieces->count; i++) {
        const bale_named *first = &pieces->pieces->named, *named = &pieces->pieces[i].named;
        same = bale_is_time(first->values->dtype) == bale_is_time(named->values->dtype) &&
               bale_same_attribute(in, first->attributes, named->attributes, "units") &&
               bale_same_attribute(in, first->attributes, named->attributes, "calendar");
    }
    return same;
}

static bale_file_piece without_range(bale_builder *in, bale_named named) {
    named.attributes = bale_with_attribute(in, named.attributes, "actual_range", NULL);
    return (bale_file_piece){named};
}

/* Times that count from different dates, or in different units, are counted anew. */
static void join_instants(bale_many *self, bale_series *series, const row *times,
                          const row *bounds) {
    bale_builder *in = &self->in;
    int64_t total = 0;
    for (int64_t i = 0; i < times->count; i++)
        total += bale_array_size(times->pieces[i].named.values);
    bale_times all = {.instants = bale_build_memory(in, 3 * total, sizeof(bale_instant))};
    for (int64_t i = 0; bale_build_ok(in) && i < times->count; i++) {
        const bale_coordinate one = {times->pieces[i].named,
                                     bounds->count ? bounds->pieces[i].named : (bale_named){0}};
        const bale_times own = bale_read_times(in, &one.named),
                         edges = bale_read_time_bounds(in, &one);
        all.calendar = i ? all.calendar : own.calendar;
        if (bale_build_ok(in) && (own.rounded || !bale_calendars_agree(all.calendar, own.calendar)))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "its '%s' cannot be put in the units and calendar of %s", series->key,
                        bale_many_path(self, *times->files));
        if (!bale_build_ok(in))
            in->status = BALE_EXPLAIN(in->status, in->error, "join %s",
                                      bale_path_shown(self->paths.items[times->files[i]]).text);
        for (int64_t k = 0; bale_build_ok(in) && k < edges.count; k++)
            all.instants[total + 2 * all.count + k] = edges.instants[k];
        for (int64_t k = 0; bale_build_ok(in) && k < own.count; k++)
            all.instants[all.count++] = own.instants[k];
    }
    const bale_coordinate model = {times->pieces->named,
                                   bounds->count ? bounds->pieces->named : (bale_named){0}};
    if (!bale_build_ok(in))
        return;
    const bale_coordinate whole =
        bale_time_coordinate(in, &model, &all, bounds->count ? all.instants + total : NULL);
    series->whole = without_range(in, whole.named);
    if (bounds->count)
        series->bounds->whole = without_range(in, whole.bounds);
}

static void join_series(bale_many *self, bale_series *series, bool spread) {
    bale_builder *in = &self->in;
    const row pieces = gather(self, series, spread),
              bounds =
                  series->bounds && pieces.count ? gather(self, series->bounds, spread) : (row){0};
    if (!pieces.count || !bale_build_ok(in))
        return;
    const bale_named first = pieces.pieces->named;
    if (bale_holds_times(in, &first) &&
        !(have_same_units(in, &pieces) && have_same_units(in, &bounds))) {
        if (ndim_of(&first) == 1) {
            join_instants(self, series, &pieces, &bounds);
            return;
        }
        for (int64_t i = 1; i < pieces.count; i++)
            pieces.pieces[i] =
                (bale_file_piece){{.values = bale_times_as(in, &pieces.pieces[i].named, &first),
                                   .attributes = first.attributes}};
    }
    join_pieces(self, series, &pieces);
    if (series->bounds)
        join_pieces(self, series->bounds, &bounds);
}

static void refuse_difference(bale_many *self, const bale_series *series, int64_t file) {
    bale_builder *in = &self->in;
    if (bale_is_projection_coordinate(in, bale_first_of(series)))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "join %s: its projection is not that of %s, which is %s; reproject it",
                    bale_many_path(self, file), bale_many_path(self, series->first),
                    bale_projection_title(in, bale_first_of(series)));
    else
        BALE_REFUSE(
            in, BALE_ERROR_VALUE, "join %s: its '%s' is not that of %s%s",
            bale_many_path(self, file), series->key, bale_many_path(self, series->first),
            series->is_coordinate
                ? ", so it has another grid; leave it out, or put it on that one (interp_like, or "
                  "sortby)"
                : ", and has no time to tell them apart; name one array (name=, or FILES::NAME)");
}

/* What lacks the dimension. A scalar that differs becomes a coordinate along it, unless that would
 * make a time series of different places. */
static void take_once(bale_many *self, bale_series *series) {
    bale_builder *in = &self->in;
    const bale_named *first = bale_first_of(series);
    const int64_t file = bale_many_differing(self, series);
    if (file < 0) {
        series->whole = series->pieces[series->first];
        if (series->bounds)
            series->bounds->whole = series->bounds->pieces[series->bounds->first];
        return;
    }
    const bale_axis_role role = bale_role_of(in, first);
    const bool is_place = role != BALE_ROLE_OTHER && role != BALE_ROLE_TIME,
               is_scalar = series->is_coordinate && !ndim_of(first),
               is_index = ndim_of(first) == 1 && bale_find_dim(first, series->key) == 0;
    if (is_scalar && self->dim && role != BALE_ROLE_PROJECTION && !(is_place && self->time))
        join_series(self, series, true);
    else if (!self->data || is_place || (is_index && role != BALE_ROLE_TIME))
        refuse_difference(self, series, file);
}

static void join_groups(bale_many *self, bale_series *series) {
    bale_builder *in = &self->in;
    series->whole = series->pieces[series->first];
    bale_agreement agreement = {.common = bale_attributes_retain(series->whole.named.attributes)};
    for (int64_t file = series->first + 1; bale_build_ok(in) && file < self->paths.count; file++)
        if (series->pieces[file].named.name)
            bale_build_note(in, bale_agreement_narrow(&agreement, in->context,
                                                      series->pieces[file].named.attributes,
                                                      in->error));
    series->whole.named.attributes = bale_build_attributes(in, agreement.common);
}

static bool is_joined(const bale_many *self, const bale_series *series) {
    const bale_named *first = bale_first_of(series);
    if (series == self->data || series == self->time)
        return true;
    if (!self->stack)
        return self->dim && bale_find_dim(first, self->dim) >= 0;
    return !series->is_coordinate && self->time->pieces[series->first].named.values;
}

static const char *dims_text(bale_builder *in, const bale_named *named) {
    const char *text = "";
    for (int axis = 0; axis < ndim_of(named); axis++)
        text = bale_build_format(in, "%s%s%s", text, axis ? ", " : "", named->dims[axis]);
    return text;
}

static void check_dims(bale_many *self, const bale_series *series) {
    bale_builder *in = &self->in;
    const bale_named *first = bale_first_of(series);
    if (!first->values || series->is_bounds || !bale_has_all_dims(first))
        return;
    for (int64_t file = series->first + 1; bale_build_ok(in) && file < self->paths.count; file++) {
        const bale_named *named = &series->pieces[file].named;
        if (!named->values || !bale_has_all_dims(named))
            continue;
        bool same = ndim_of(named) == ndim_of(first);
        for (int axis = 0; same && axis < ndim_of(first); axis++)
            same = strcmp(named->dims[axis], first->dims[axis]) == 0;
        if (!same)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "join %s: its '%s' has the dimensions (%s), and that of %s has (%s); open "
                        "them apart",
                        bale_many_path(self, file), *named->name ? named->name : "array",
                        dims_text(in, named), bale_many_path(self, series->first),
                        dims_text(in, first));
    }
}

void bale_many_check_dims(bale_many *self) {
    for (const bale_series *one = self->series; one && bale_build_ok(&self->in); one = one->next)
        if (!self->data || one == self->data)
            check_dims(self, one);
}

/* The grid comes first, since it explains a difference of shapes best. */
void bale_many_join(bale_many *self) {
    for (int joined = 0; joined < 2; joined++) {
        for (bale_series *one = self->series; one && bale_build_ok(&self->in); one = one->next) {
            if (one->is_bounds || one->failure)
                continue;
            if (!bale_first_of(one)->values && joined)
                join_groups(self, one);
            else if (!bale_first_of(one)->values || is_joined(self, one) != joined)
                continue;
            else if (joined)
                join_series(self, one, self->stack);
            else
                take_once(self, one);
        }
    }
}

bale_state bale_many_state(bale_many *self, const bale_series *series) {
    bale_builder *in = &self->in;
    const bale_named *named = &series->whole.named;
    bale_state state = series->whole.stored.version
                           ? series->whole.stored
                           : (bale_state){named->values, named->attributes};
    if (!state.version)
        return state;
    bool valid = true, has_names = false;
    json_object *dims = json_object_new_array();
    for (int axis = 0; axis < ndim_of(named); axis++) {
        has_names |= named->dims[axis] != NULL;
        valid = valid && dims &&
                json_object_array_add(dims, named->dims[axis]
                                                ? json_object_new_string(named->dims[axis])
                                                : NULL) == 0;
    }
    if (BALE_STEP(in, bale_allocated(valid, in->error)) && has_names)
        state.attributes =
            bale_with_attribute(in, state.attributes, BALE_DIMENSION_NAMES, json_object_get(dims));
    json_object_put(dims);
    state.attributes = bale_with_attribute(in, state.attributes, BALE_EMBEDDED, NULL);
    return state;
}
