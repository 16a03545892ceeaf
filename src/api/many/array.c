/* Many files as one array. */
#include "api/many/many.h"

#include "api/lineage/lineage.h"
#include "api/outputs.h"
#include "convention/convention.h"
#include "label/handle.h"

static bool differs(bale_many *self, const bale_series *series) {
    return series && series->is_coordinate && bale_many_differing(self, series) >= 0;
}

/* After the one scalar coordinate that tells the files apart, such as their level. */
static const char *name_for_stack(bale_many *self) {
    const bale_named *data = bale_first_of(self->data);
    const char *name = "file";
    int count = 0;
    for (const bale_series *one = self->series; one; one = one->next)
        if (one->is_coordinate && !bale_first_of(one)->values->shape.ndim && differs(self, one))
            name = count++ ? "file" : one->key;
    while (bale_build_ok(&self->in) && bale_find_dim(data, name) >= 0)
        name = bale_build_format(&self->in, "%s_", name);
    const bale_labelled labels = {*data};
    return count || bale_has_dims(&labels) ? name : NULL;
}

/* The default axis gives way to the time, if the files differ in that and not along the axis. */
static void choose_axis(bale_many *self, bale_many_options how) {
    bale_builder *in = &self->in;
    const bale_named *data = bale_first_of(self->data);
    bale_series *time = bale_many_find_time(self);
    const char *along = time ? bale_first_of(time)->dims[0] : NULL;
    const bool distinct = time && (self->paths.count == 1 ? self->patterned : differs(self, time));
    self->axis = how.axis;
    self->stack = how.stack;
    if (distinct && !how.stack && !how.axis &&
        !differs(self, bale_many_find(self, data->dims[0]))) {
        self->stack = !along;
        self->axis = along ? bale_find_dim(data, along) : 0;
    }
    if (!self->stack && !data->values->shape.ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "0-d arrays cannot be joined, but only stacked");
    if (!BALE_STEP(
            in, bale_axis_resolve(&self->axis, data->values->shape.ndim + self->stack, in->error)))
        return;
    if (self->stack ? distinct && !along : along && bale_find_dim(data, along) == self->axis)
        self->time = time;
    self->dim = !self->stack ? data->dims[self->axis]
                : self->time ? self->time->key
                             : name_for_stack(self);
}

/* Maps of one place that are put side by side have no place along that axis. */
static bool is_repeated(bale_many *self, const bale_series *series) {
    const bale_axis_role role = bale_role_of(&self->in, bale_first_of(series));
    return self->paths.count > 1 && self->dim &&
           bale_find_dim(bale_first_of(series), self->dim) >= 0 && role >= BALE_ROLE_LATITUDE &&
           role <= BALE_ROLE_X && !differs(self, series);
}

static bale_labelled labels_of(bale_many *self) {
    bale_builder *in = &self->in;
    bale_labelled whole = {self->data->whole.named,
                           .global = bale_many_find(self, "")->whole.named.attributes};
    whole.data.name = *whole.data.name ? whole.data.name : NULL;
    for (const bale_series *one = self->series; one; one = one->next) {
        const bale_coordinate coordinate = {one->whole.named, one->bounds ? one->bounds->whole.named
                                                                          : (bale_named){0}};
        if (one->is_coordinate && !one->is_bounds && coordinate.named.values &&
            !is_repeated(self, one))
            bale_put_coordinate(in, &whole, &coordinate);
    }
    return whole;
}

static void make_variable(bale_array **array, bale_many *self) {
    bale_builder *in = &self->in;
    const bale_labelled labels = labels_of(self);
    const bool labelled = bale_has_dims(&labels) || labels.count;
    bale_state state = bale_many_state(self, self->data);
    if (labelled && self->options.unlabelled) /* the caller finds them where a lone file has them */
        state.attributes = bale_lone_attributes(in, state.attributes, &labels);
    state = bale_state_retain(state);
    if (labelled && !self->options.unlabelled)
        bale_relabel_state(in, &state, &labels);
    if (!bale_build_ok(in))
        bale_state_release(state);
    if (!BALE_STEP(in, bale_variable_new(array, state, NULL, true, in->error)))
        return;
    bale_variable_hold(*array, self->holdings);
    if (self->data->whole.stored.version)
        bale_build_note(in, bale_show_physical(array, in->error));
    if (bale_build_ok(in) && self->options.unlabelled)
        bale_variable_ignore_labels(*array);
}

/* Where each variable has files of its own, only the whole dataset tells whether a file is missing.
 */
static bale_status open_as_member(bale_array **array, bale_context *context, const char *given,
                                  bale_open_options options, bale_error *error) {
    bale_path path;
    const char *name = bale_split_name_off(&path, context, given);
    bale_group *group;
    name = name ? name : options.name;
    options.name = NULL;
    BALE_TRY(bale_open_any(NULL, &group, context, path.text, &options, error));
    const bale_status status = bale_group_get(array, NULL, group, name, error);
    if (status == BALE_OK)
        bale_variable_hold(*array, group->holdings);
    bale_group_release(group);
    return status;
}

bale_status bale_open_many(bale_array **array, bale_context *context, const char *const *paths,
                           int64_t count, const bale_many_options *given,
                           const bale_open_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(context, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_many_options, given, 1, error));
    BALE_TRY(bale_check_open_options(options, error));
    if (count < 1 || (options && options->writable))
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "open_many: it needs at least one path, and only reads");
    BALE_REQUIRE(paths, error);
    const bale_many_options how = given ? *given : (bale_many_options){0};
    bale_many self;
    bale_builder *in = &self.in;
    bale_many_start(&self, context, paths, count, options, error);
    bale_many_read_arrays(&self);
    const bool lacks_name = in->status == BALE_ERROR_KEY;
    bale_many_check_dims(&self);
    if (bale_build_ok(in))
        choose_axis(&self, how);
    bale_many_order(&self);
    bale_many_join(&self);
    if (bale_build_ok(in))
        make_variable(array, &self);
    if (bale_build_ok(in))
        bale_build_note(in,
                        bale_set_origin(array, &(bale_open_call){paths, count, &how, &self.options},
                                        self.stamp, error));
    const bale_status status = bale_many_finish(&self);
    if (lacks_name && self.patterned && count == 1 && !how.stack && !how.axis &&
        open_as_member(array, context, *paths, self.options, NULL) == BALE_OK)
        return BALE_OK;
    return status;
}
