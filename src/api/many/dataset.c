/* The files of a pattern as one dataset, joined along their time. */
#include "api/many/many.h"

#include "api/lineage/lineage.h"
#include "format/listed.h"
#include "label/dataset.h"

static bale_status add_member(bale_dataset *dataset, bale_many *self, const bale_series *series) {
    const bale_state state = bale_many_state(self, series);
    return bale_build_ok(&self->in)
               ? bale_listed_add(dataset, series->key, state, series->failure, self->in.error)
               : self->in.status;
}

static void join_groups(bale_group **group, bale_many *self, const char *pattern,
                        const char *format) {
    bale_builder *in = &self->in;
    const bale_path shown = bale_path_shown(pattern);
    bale_dataset *dataset = NULL;
    if (self->time) {
        const bale_named *time = bale_first_of(self->time);
        self->stack = !time->values->shape.ndim;
        self->dim = self->stack ? bale_member_name(time->name) : time->dims[0];
    }
    bale_many_check_dims(self);
    bale_many_order(self);
    bale_many_join(self);
    if (!BALE_STEP(in, bale_listed_new(&dataset, in->context, format, shown.text, in->error)))
        return;
    dataset->physical = !self->options.as_stored;
    dataset->unlabelled = self->options.unlabelled;
    for (const bale_series *one = self->series; one && bale_build_ok(in); one = one->next)
        if (one->whole.named.name || one->failure)
            bale_build_note(in, add_member(dataset, self, one));
    if (BALE_STEP(in, bale_group_of(group, dataset, shown.text, "", in->error))) {
        (*group)->holdings = bale_holdings_retain(self->holdings);
        bale_build_note(in, bale_origin_new(&(*group)->origin, in->context,
                                            &(bale_open_call){&pattern, 1, NULL, &self->options},
                                            self->stamp, in->error));
    }
    bale_dataset_release(dataset);
}

/* Null if the first file is one array, or lacks the name that another may have. */
static const char *format_of_group(bale_many *self, bool takes_array) {
    bale_builder *in = &self->in;
    bale_array *array = NULL;
    bale_group *group = NULL;
    const bale_status status =
        bale_build_ok(in)
            ? bale_open_one_of_many(takes_array ? &array : NULL, &group, &(uint64_t){0},
                                    in->context, *self->paths.items, &self->options, self->spool,
                                    &self->holdings, in->error)
            : BALE_OK;
    bale_build_note(in, status == BALE_ERROR_KEY && takes_array ? BALE_OK : status);
    const char *format = group ? bale_group_format(group) : NULL;
    bale_release(array);
    bale_group_release(group);
    return format;
}

bale_status bale_open_pattern(bale_array **array, bale_group **group, bale_context *context,
                              const char *pattern, const bale_open_options *options,
                              bale_error *error) {
    bale_many self;
    bale_builder *in = &self.in;
    bale_many_start(&self, context, &pattern, 1, options, error);
    const char *format = format_of_group(&self, array);
    if (format) {
        bale_many_read_groups(&self);
        self.time = bale_many_find_time(&self);
    }
    if (format && (self.time || self.paths.count == 1))
        join_groups(group, &self, pattern, format);
    else if (!array)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "open %.800s: its files have no time coordinate to be joined along; name one "
                    "array (open_many, or FILES::NAME)",
                    bale_path_shown(pattern).text);
    const bale_status status = bale_many_finish(&self);
    if (status != BALE_OK) {
        bale_group_release(*group);
        *group = NULL;
    }
    return status != BALE_OK || *group
               ? status
               : bale_open_many(array, context, &pattern, 1, NULL, options, error);
}
