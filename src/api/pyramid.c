#include "api/pyramid.h"

#include "base/memory.h"
#include "label/handle.h"
#include "label/multiscales.h"
#include "label/projection.h"
#include "store/store.h"

#include <strings.h>

#define LABELS "labels/"

/* Where "labels/" starts in a member such as "labels/cells" or "A/1/labels/cells"; or null. */
static const char *labels_in(const char *member) {
    const char *name = bale_member_name(member);
    const size_t length = strlen(LABELS), before = (size_t)(name - member);
    return before >= length && strncmp(name - length, LABELS, length) == 0 &&
                   (before == length || member[before - length - 1] == '/')
               ? name - length
               : NULL;
}

bool bale_saves_pyramid(const bale_saving *saving) {
    static const char ending[] = ".ome.zarr";
    const char *path = saving->storage.path;
    if (!path || !(saving->driver->can & BALE_FORMAT_SHARDS))
        return false;
    const size_t length = strlen(path);
    return saving->storage.levels ||
           (length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0 &&
            (!*saving->member || labels_in(saving->member)));
}

static bale_attributes *attributes_of(bale_builder *in, bale_group *group, const char *name) {
    bale_attributes *attributes = NULL;
    if (group && bale_build_ok(in))
        bale_build_note(in, bale_group_attributes(&attributes, group, name, in->error));
    return bale_build_attributes(in, attributes);
}

static const char *finest_level(bale_builder *in, bale_group *group, const char *name) {
    json_object *levels = bale_levels_of(in, attributes_of(in, group, name));
    return levels ? bale_json_text(json_object_array_get_idx(levels, 0), "path") : NULL;
}

/* bioformats2raw puts the images of a file into the groups "0", "1" and so on. */
static const char *image_folder(bale_builder *in, bale_group *group) {
    const bool numbered =
        !finest_level(in, group, "") &&
        bale_ome_attribute(in, attributes_of(in, group, ""), "bioformats2raw.layout") &&
        !finest_level(in, group, "1");
    return numbered ? "0/" : "";
}

bale_status bale_group_finest_level(bale_path *path, bale_group *group, bale_error *error) {
    bale_builder in = {group->context, .error = error};
    const char *folder = image_folder(&in, group), *level = finest_level(&in, group, folder);
    *path = (bale_path){""};
    if (level)
        bale_text_append(path->text, sizeof path->text, "%s%s", folder, level);
    return bale_build_finish(NULL, &in, NULL);
}

int64_t bale_group_label_images(bale_builder *in, bale_label_image **images, bale_group *group) {
    const char *folder = image_folder(in, group);
    json_object *names =
        finest_level(in, group, folder)
            ? bale_ome_attribute(
                  in, attributes_of(in, group, bale_build_format(in, "%slabels", folder)), "labels")
            : NULL;
    int64_t count = 0;
    *images = bale_build_memory(in, bale_json_length(names), sizeof **images);
    for (int64_t i = 0; bale_build_ok(in) && i < bale_json_length(names); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(names, (size_t)i));
        if (!name || !BALE_STEP(in, bale_key_check(name, in->error)))
            continue;
        const char *own = bale_build_format(in, "%s" LABELS "%s", folder, name),
                   *level = finest_level(in, group, own);
        if (level)
            (*images)[count++] = (bale_label_image){
                own + strlen(folder),
                BALE_MAKE(in,
                          bale_group_get(&in->next, NULL, group,
                                         bale_build_format(in, "%s/%s", own, level), in->error))};
    }
    return bale_build_ok(in) ? count : 0;
}

/* Null if there is none yet. What is no group is left for the driver to refuse. */
static bale_group *open_root(bale_builder *in, const bale_saving *saving) {
    bale_group *root = NULL;
    if (*saving->member && bale_open_any(NULL, &root, in->context, saving->storage.path, NULL,
                                         NULL) == BALE_ERROR_MEMORY)
        bale_build_note(in, bale_allocated(false, in->error));
    return root;
}

/* Whether the image's `metadata` lists the dimension under `how`. */
static bool was_moved(json_object *metadata, const char *how, const char *dim) {
    json_object *list = bale_json_get(metadata, how);
    for (int64_t i = 0; dim && i < bale_json_length(list); i++) {
        const char *name = json_object_get_string(json_object_array_get_idx(list, (size_t)i));
        if (name && strcmp(name, dim) == 0)
            return true;
    }
    return false;
}

/* The image's axis for one of its label image, as `y` is for `Y`; -1 if it has none. */
static int axis_in_image(bale_builder *in, const bale_labelled *image, const bale_labelled *array,
                         int axis) {
    int found = bale_find_dim(&image->data, array->data.dims[axis]);
    const int slot = bale_stack_slot(in, array, axis);
    for (int own = 0; found < 0 && slot >= 0 && own < image->data.values->shape.ndim; own++)
        found = bale_stack_slot(in, image, own) == slot ? own : -1;
    return found;
}

static void refuse_unplaced(bale_builder *in, const char *dim, const char *how) {
    BALE_REFUSE(in, BALE_ERROR_VALUE,
                "the image's axis '%.100s' was %s on saving, so a label image without coordinates "
                "could lie either way; give it those of the array that it was made from, as in "
                "where(True, mask, image).astype('int32')",
                dim, how);
}

/* A label image lies where its image does, along each axis of which it does not say otherwise.
 * Without names it has the image's last axes, less that of the channels if it has fewer. */
static void place_like(bale_builder *in, bale_labelled *array, const bale_labelled *image,
                       json_object *metadata) {
    const bale_extents *shape = &array->data.values->shape, *all = &image->data.values->shape;
    const int channels = bale_find_dim(&image->data, "c");
    if (!bale_has_dims(array) && shape->ndim <= all->ndim) {
        for (int axis = shape->ndim - 1, from = all->ndim - 1; axis >= 0; axis--, from--) {
            from -= shape->ndim < all->ndim && from == channels;
            array->data.dims[axis] = image->data.dims[from];
            if (was_moved(metadata, BALE_SWAPPED_AXES, image->data.dims[from]))
                refuse_unplaced(in, image->data.dims[from], BALE_SWAPPED_AXES);
        }
    }
    for (int axis = 0; bale_build_ok(in) && axis < shape->ndim; axis++) {
        const int from = axis_in_image(in, image, array, axis);
        const char *dim = array->data.dims[axis];
        if (from < 0 || !dim || bale_index_of(array, axis))
            continue;
        const bool fits = shape->length[axis] == all->length[from];
        if (!fits && from != channels && shape->length[axis] > 1)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the label image has %lld pixels along '%.100s' and its image %lld, and no "
                        "coordinates say where they lie; zoom or pad it to the image's shape",
                        (long long)shape->length[axis], dim, (long long)all->length[from]);
        if (fits && was_moved(metadata, BALE_REVERSED_AXES, image->data.dims[from]))
            refuse_unplaced(in, dim, BALE_REVERSED_AXES);
        const bale_coordinate *index = fits ? bale_index_of(image, from) : NULL;
        if (index)
            bale_put_coordinate(
                in, array,
                &(bale_coordinate){{dim, index->named.values, {dim}, index->named.attributes}});
    }
}

static void follow_image(bale_builder *in, bale_multiscales *image, bale_labelled *array,
                         bale_group *root, const char *folder) {
    const bale_dtype *dtype = array->data.values->dtype;
    const bale_attributes *attributes = attributes_of(in, root, folder);
    json_object *levels = bale_levels_of(in, attributes);
    if (!levels)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a label image belongs to an OME-Zarr image; save that first");
    if (!strchr("biu", dtype->kind))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "a label image has integers, not %s", dtype->name);
    if (!bale_build_ok(in))
        return;
    const char *finest = bale_build_format(in, "%s%s", folder, finest_level(in, root, folder));
    const bale_labelled model =
        bale_labelled_of(in, BALE_MAKE(in, bale_group_array(&in->next, root, finest, in->error)));
    json_object *images = bale_ome_attribute(in, attributes, "multiscales");
    if (bale_build_ok(in))
        place_like(in, array, &model,
                   bale_json_get(json_object_array_get_idx(images, 0), "metadata"));
    array->data.values =
        bale_build_cast(in, array->data.values, dtype == BALE_BOOL ? BALE_UINT8 : dtype);
    array->global = NULL;
    if (!image->pyramid.count)
        image->pyramid.count = (int)bale_min(bale_json_length(levels), BALE_MAX_LEVELS);
}

/* Chunks and shards are given for the axes of the array. */
static void permute_storage(bale_storage *storage, const int *order, int ndim) {
    const bale_storage given = *storage;
    for (int axis = 0; axis < ndim; axis++) {
        if (given.chunks.ndim == ndim)
            storage->chunks.length[axis] = given.chunks.length[order[axis]];
        if (given.shards[ndim - 1])
            storage->shards[axis] = given.shards[order[axis]];
    }
}

/* Viewers know no scale or fill value of CF, and means need the physical values anyway. */
static bale_labelled physical_array(bale_builder *in, const bale_output *output) {
    const bale_state physical = bale_build_physical(in, output->state);
    bale_labelled array = output->labels ? *output->labels : (bale_labelled){0};
    array.data.values = physical.version ? physical.version : output->state.version;
    if (!output->labels)
        array.data.attributes = bale_without_links(in, physical.attributes);
    return array;
}

static void add_image(bale_saving *saving, const bale_output *output, bale_group *root) {
    bale_builder *in = &saving->in;
    bale_storage *storage = &saving->storage;
    const char *labels = labels_in(saving->member);
    bale_labelled array = physical_array(in, output);
    const bale_dtype *dtype = storage->dtype ? storage->dtype : array.data.values->dtype;
    if (storage->levels < 0 || storage->levels > BALE_MAX_LEVELS)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "levels must be from 1 to %d", BALE_MAX_LEVELS);
    if (!bale_is_number(dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "an OME-Zarr image has numbers, not %.200s", dtype->name);
    if (!BALE_STEP(in, bale_require_array(saving->driver, array.data.values, dtype, in->error)))
        return;
    array.data.values = bale_build_cast(in, array.data.values, dtype);
    storage->dtype = NULL;
    if (!storage->zarr_format)
        storage->zarr_format = bale_ome_zarr_format(attributes_of(in, root, "")) == 2 ? 2 : 3;
    bale_multiscales image = {storage->zarr_format, labels, {(int)storage->levels}};
    if (labels) {
        follow_image(in, &image, &array, root,
                     bale_build_format(in, "%.*s", (int)(labels - saving->member), saving->member));
        array.data.name = bale_member_name(saving->member);
    }
    image.pyramid.count += !image.pyramid.count;
    if (bale_build_ok(in))
        bale_labelled_as_multiscales(&image, in, &array);
    if (!bale_build_ok(in))
        return;
    bale_attributes *dims = bale_with_attribute(
        in, NULL, BALE_DIMENSION_NAMES,
        json_object_get(bale_attribute_value(in, image.finest.attributes, BALE_DIMENSION_NAMES)));
    permute_storage(storage, image.order, image.finest.version->shape.ndim);
    bale_saving_add(saving, "", (bale_state){NULL, image.group}, storage);
    bale_saving_add_pyramid(saving, &image.pyramid, image.finest, dims, image.first_spatial);
}

void bale_add_pyramid(bale_saving *saving, const bale_output *output) {
    bale_builder *in = &saving->in;
    bale_group *root = open_root(in, saving);
    add_image(saving, output, root);
    bale_group_release(root);
    (void)BALE_EXPLAIN(in->status, in->error, "save %s",
                       bale_path_shown(saving->storage.path).text);
}

bale_status bale_list_label_image(bale_saving *saving) {
    bale_builder *in = &saving->in;
    if (!bale_saves_pyramid(saving) || !labels_in(saving->member))
        return BALE_OK;
    const char *name = bale_member_name(saving->member);
    const char *folder =
        bale_build_format(in, "%.*s", (int)(name - 1 - saving->member), saving->member);
    bale_group *root = open_root(in, saving);
    bale_attributes *attributes = attributes_of(in, root, folder);
    json_object *former = bale_ome_attribute(in, attributes, "labels"),
                *facts = json_object_new_object();
    bool valid = true;
    json_object *list = bale_json_set(facts, "labels", json_object_new_array(), &valid);
    for (int64_t i = 0; i < bale_json_length(former); i++) {
        json_object *other = json_object_array_get_idx(former, (size_t)i);
        if (other && strcmp(json_object_get_string(other), name) != 0)
            bale_json_append(list, json_object_get(other), &valid);
    }
    bale_json_append(list, bale_json_string(name, SIZE_MAX), &valid);
    attributes = bale_with_ome_attributes(in, attributes, facts, saving->storage.zarr_format);
    if (BALE_STEP(in, bale_allocated(valid, in->error)))
        bale_build_note(in, bale_zarr_describe_group(saving, folder, attributes, in->error));
    bale_group_release(root);
    return in->status;
}

bool bale_saves_group_as_pyramid(bale_saving *saving, bale_group *group) {
    bale_builder *in = &saving->in;
    bale_storage *storage = &saving->storage;
    if (!bale_build_ok(in) || !(saving->driver->can & BALE_FORMAT_SHARDS))
        return false;
    const int format = bale_ome_zarr_format(attributes_of(in, group, ""));
    if (!format || storage->levels)
        return bale_saves_pyramid(saving);
    if (storage->zarr_format && storage->zarr_format != format)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "this OME-Zarr is for version %d of Zarr; give levels to write its image anew",
                    format);
    storage->zarr_format = format;
    return false;
}
