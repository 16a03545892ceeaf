/* What a labelled array becomes depends on where it goes:
 *
 *     a.bale, a.zarr, a.nc      a dataset of the array and its coordinates
 *     a.bale::t, a.zarr/t       a member, and one more output for each coordinate that is lacking
 *     a.b2nd                    an array that has its coordinates in an attribute
 *     a.csv                     a table that has them in its first columns and its header
 *     a.tif                     a map or a stack, with its place or the size of its pixels
 *     a.ome.zarr                an image, with its axes and coarser levels
 *     a.npy                     its values */
#include "api/outputs.h"

#include "api/lineage/lineage.h"
#include "api/pyramid.h"
#include "array/flat.h"
#include "array/repository.h"
#include "base/memory.h"
#include "format/saving.h"
#include "label/projection.h"
#include "label/table.h"

#include <errno.h>

typedef struct job {
    bale_builder in;
    const bale_output *outputs;
    int count;
    bale_saving *savings; /* of the outputs, and then of the coordinates that groups lack */
    int started;
} job;

const bale_labelled *bale_labels_to_save(bale_builder *in, bale_array *array) {
    bale_labelled *labels =
        bale_may_have_labels(array) ? bale_build_memory(in, 1, sizeof *labels) : NULL;
    if (labels)
        *labels = bale_labelled_of(in, array);
    return labels && bale_build_ok(in) ? labels : NULL;
}

/* Its own, unless that would make it one of its coordinates beside others. */
static const char *name_alone(bale_builder *in, const bale_labelled *array) {
    const char *name = array->data.name;
    if (!name || !*name)
        return BALE_LONE_ARRAY;
    if (strchr(name, '/'))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the name '%.200s' has a slash; rename the array", name);
    if (!bale_has_coordinate_or_bounds(array, name))
        return bale_find_dim(&array->data, name) < 0 ? name : BALE_LONE_ARRAY;
    const bale_coordinate *own = array->coordinates;
    return array->count == 1 && !own->bounds.values &&
                   bale_same_coordinate(in, &own->named, &array->data)
               ? name
               : BALE_LONE_ARRAY;
}

bale_attributes *bale_lone_attributes(bale_builder *in, bale_attributes *attributes,
                                      const bale_labelled *labels) {
    bale_placed placed = {name_alone(in, labels), *labels};
    bale_embedded rest = {strcmp(placed.path, BALE_LONE_ARRAY) != 0 ? placed.path : NULL,
                          labels->global};
    rest.others = bale_lay_out(&rest.count, in, &placed, 1, NULL, false);
    const bool embeds = rest.count || bale_attributes_find(attributes, BALE_EMBEDDED);
    attributes = bale_with_links(in, attributes, &placed);
    return embeds ? bale_with_embedded(in, attributes, &rest) : attributes;
}

bale_storage bale_storage_of_coordinates(const bale_storage *storage) {
    return (bale_storage){
        .path = storage->path, .no_sync = storage->no_sync, .zarr_format = storage->zarr_format};
}

/* Without coordinates, it stays a lone array in a format that has those. */
static void add_dataset(bale_builder *in, bale_saving *saving, const bale_output *output) {
    const bale_labelled *labels = output->labels;
    bale_placed placed = {name_alone(in, labels), *labels};
    int64_t count;
    const bale_cf_variable *added = bale_lay_out(&count, in, &placed, 1, NULL, false);
    const bale_state data = {output->state.version,
                             bale_with_links(in, output->state.attributes, &placed)};
    if (!bale_build_ok(in))
        return;
    if (!count && bale_has_member_paths(saving->driver)) {
        bale_saving_add(saving, NULL, data, &saving->storage);
        return;
    }
    const bale_storage plain = bale_storage_of_coordinates(&saving->storage);
    bale_saving_add(saving, "", (bale_state){NULL, labels->global}, &plain);
    bale_saving_add(saving, placed.path, data, &saving->storage);
    for (int64_t i = 0; i < count; i++)
        bale_saving_add(saving, added[i].name, added[i].state, &plain);
}

bale_state bale_output_as_image(bale_builder *in, const bale_saving *saving,
                                const bale_output *output) {
    const bale_array *values = output->state.version;
    const bale_dtype *dtype = saving->storage.dtype ? saving->storage.dtype : values->dtype;
    if (bale_require_array(saving->driver, values, dtype, NULL) != BALE_OK)
        return output->state; /* adding it says why */
    bale_labelled array = output->labels ? *output->labels : (bale_labelled){0};
    array.data.values = output->state.version;
    if (output->state.attributes) /* a view's are among its labels */
        array.data.attributes = output->state.attributes;
    const bale_named image = bale_labelled_as_image(in, &array);
    return (bale_state){image.values, image.attributes};
}

static void add_output(bale_builder *in, bale_saving *saving, const bale_output *output) {
    const unsigned can = output->labels ? saving->driver->can : 0;
    bale_state state = output->state;
    if (can & BALE_FORMAT_ATTRIBUTES && can & BALE_FORMAT_GROUPS) {
        add_dataset(in, saving, output);
        return;
    }
    if (output->labels && saving->driver->has_margins)
        saving->margins = bale_margins_of(in, output->labels);
    if (saving->driver->images)
        state = bale_output_as_image(in, saving, output);
    else if (can & BALE_FORMAT_ATTRIBUTES)
        state.attributes = bale_lone_attributes(in, state.attributes, output->labels);
    if (bale_build_ok(in))
        bale_saving_add(saving, NULL, state, &saving->storage);
}

/* Null if there is none yet. What is no group is left for the driver to refuse. */
static bale_dataset *open_group(bale_builder *in, const bale_storage *storage) {
    bale_holdings *holdings = NULL;
    bale_opened opened = {0};
    bale_opening opening = {.holdings = &holdings,
                            .options = &(bale_open_options){.remote = storage->remote}};
    if (BALE_STEP(in, bale_spool_new(&opening.spool, in->context, NULL, in->error)) &&
        bale_open_location(&opened, in->context, storage->path, opening, NULL) == BALE_ERROR_MEMORY)
        bale_build_note(in, bale_allocated(false, in->error));
    bale_spool_release(opening.spool);
    bale_release(opened.array);
    bale_holdings_release(holdings);
    return opened.dataset;
}

static void add_coordinate(job *self, const bale_saving *data, const bale_cf_variable *coordinate) {
    bale_saving *saving = &self->savings[self->started++];
    *saving = (bale_saving){{self->in.context, .error = self->in.error},
                            data->driver,
                            bale_storage_of_coordinates(&data->storage),
                            coordinate->name,
                            .repository = data->repository,
                            .leads = true,
                            data->store ? bale_store_retain(data->store) : NULL,
                            data->key};
    saving->storage.overwrite = coordinate->replaces;
    bale_saving_add(saving, NULL, coordinate->state, &saving->storage);
    bale_build_note(&self->in, saving->in.status);
}

static bool joins(const bale_saving *saving, const bale_saving *first) {
    return !saving->count && *saving->member &&
           strcmp(saving->storage.path, first->storage.path) == 0;
}

/* All that go into the same file as `first`, so that they share their coordinates. */
static void add_members(job *self, const bale_saving *first) {
    bale_builder *in = &self->in;
    const bale_output *outputs = self->outputs;
    bale_dataset *within = outputs[first - self->savings].within;
    int64_t count = 0, added_count;
    for (int i = 0; i < self->count; i++)
        count += joins(&self->savings[i], first);
    bale_placed *placed = bale_build_memory(in, count, sizeof *placed), *next = placed;
    for (int i = 0; placed && i < self->count; i++)
        if (joins(&self->savings[i], first))
            *next++ = (bale_placed){self->savings[i].member,
                                    outputs[i].labels ? *outputs[i].labels
                                                      : bale_unlabelled(outputs[i].state.version)};
    bale_dataset *group = within ? bale_dataset_retain(within) : open_group(in, &first->storage);
    const bale_cf_variable *added =
        bale_lay_out(&added_count, in, placed, count, group,
                     first->repository && bale_repository_depth(first->repository) > 1);
    bale_dataset_release(group);
    for (int64_t i = 0; bale_build_ok(in) && i < added_count; i++)
        add_coordinate(self, first, &added[i]);
    for (int i = 0; bale_build_ok(in) && i < self->count; i++) {
        bale_saving *saving = &self->savings[i];
        if (!joins(saving, first))
            continue;
        const bale_state state = {outputs[i].state.version,
                                  bale_with_links(in, outputs[i].state.attributes, placed++)};
        bale_saving_add(saving, NULL, state, &saving->storage);
        bale_build_note(in, saving->in.status);
    }
}

static void open_saved(bale_saving *saving) {
    const bool is_tree = saving->driver->can & BALE_FORMAT_TREE;
    const char *member = saving->member;
    if (saving->items->name)
        member = bale_build_format(&saving->in, "%s%s%s", member, *member ? "/" : "",
                                   saving->items[1].name);
    const bool writable = saving->driver->can & BALE_FORMAT_CHANGES && (is_tree || !saving->store);
    const bale_open_options options = {writable, saving->storage.no_sync,
                                       .name = is_tree ? NULL : member, .as_stored = true,
                                       .remote = saving->storage.remote};
    const bale_path path = bale_path_join(saving->storage.path, member);
    bale_release(saving->result);
    saving->result = NULL;
    bale_build_note(&saving->in, bale_open(&saving->result, saving->in.context,
                                           is_tree && *member ? path.text : saving->storage.path,
                                           &options, saving->in.error));
}

/* A result that reads the new file is as good as one that opened it. Naming the file has moved its
 * stamp. It is saved, whatever becomes of its origin. */
static void trace_saved(bale_saving *saving) {
    bale_context *context = saving->in.context;
    const bale_open_call call = {&saving->storage.path, 1, NULL, &(bale_open_options){0}};
    bale_file_state now;
    bale_lineage *origin = NULL;
    if (bale_flat_file(bale_variable_known(saving->result).version) == saving->file &&
        BALE_IO(context, inspect, saving->storage.path, &now) == 0 &&
        now.identity == saving->file->state.identity &&
        bale_origin_new(&origin, context, &call, bale_stamp_of(&now, &now), NULL) == BALE_OK)
        bale_build_note(&saving->in, bale_with_lineage(&saving->result, BALE_OK, origin));
}

/* A driver's own result knows nothing of the members beside it. */
static bale_status make_result(bale_saving *saving, const bale_output *output) {
    if (!saving->result || (output->labels && (*saving->member || saving->items->name)))
        open_saved(saving);
    else if (saving->file)
        trace_saved(saving);
    else if (saving->storage.path)
        bale_build_note(&saving->in,
                        bale_label_lone(&saving->result, NULL, NULL, saving->in.error));
    return saving->in.status;
}

static void add_all(job *self) {
    bale_builder *in = &self->in;
    bale_saving *savings = self->savings;
    for (int i = 0; bale_build_ok(in) && i < self->count; i++) {
        const bale_output *output = &self->outputs[self->started++];
        if (output->within)
            bale_saving_start_within(&savings[i], output->within, output->member, output->storage,
                                     in->error);
        else
            bale_saving_start(&savings[i], in->context, output->storage, in->error);
        if (bale_build_ok(&savings[i].in) && bale_saves_pyramid(&savings[i]))
            bale_add_pyramid(&savings[i], output);
        bale_build_note(in, savings[i].in.status);
    }
    for (int i = 0; bale_build_ok(in) && i < self->count; i++)
        if (self->outputs[i].labels && *savings[i].member && !savings[i].count)
            add_members(self, &savings[i]);
    for (int i = 0; bale_build_ok(in) && i < self->count; i++) {
        if (!savings[i].count)
            add_output(in, &savings[i], &self->outputs[i]);
        bale_build_note(in, savings[i].in.status);
    }
}

static bale_status attempt(bale_array **results, job *self) {
    bale_builder *in = &self->in;
    add_all(self);
    if (bale_build_ok(in))
        bale_build_note(in, bale_saving_run(self->savings, self->started));
    for (int i = 0; bale_build_ok(in) && i < self->count; i++)
        bale_build_note(in, bale_list_label_image(&self->savings[i]));
    for (int i = 0; results && bale_build_ok(in) && i < self->count; i++)
        bale_build_note(in, make_result(&self->savings[i], &self->outputs[i]));
    for (int i = self->started - 1; i >= 0; i--)
        bale_saving_finish(results && bale_build_ok(in) && i < self->count ? &results[i] : NULL,
                           &self->savings[i]);
    return bale_build_finish(NULL, in, NULL);
}

/* Two that add members to one group may both find that it lacks a coordinate. The slower one then
 * starts again, and finds it. */
bale_status bale_save_outputs(bale_array **results, const bale_output *outputs, int count,
                              bale_error *error) {
    bale_context *context = outputs->state.version->context;
    int64_t most = count;
    for (int i = 0; i < count; i++)
        most += outputs[i].labels ? 2 * outputs[i].labels->count : 0;
    bale_saving one, *savings = &one;
    if (most > 1)
        BALE_TRY(BALE_NEW(savings, context, most, error));
    bale_error own;
    bale_error *cause = error ? error : &own;
    bale_status status;
    for (int64_t tries = count;; tries++) {
        job self = {{context, .error = cause}, outputs, count, savings};
        status = attempt(results, &self);
        if (status != BALE_ERROR_IO || cause->os_error != EEXIST || self.started <= count ||
            tries > most)
            break;
    }
    if (most > 1)
        bale_free(savings);
    return status;
}

bale_status bale_save_state(bale_array **result, bale_state source, const bale_storage *storage,
                            bale_error *error) {
    return bale_save_outputs(result, &(bale_output){source, storage}, 1, error);
}
