#include "format/netcdf/hdf5/dimensions.h"

#include "base/memory.h"
#include "format/netcdf/hdf5/attributes.h"

#include <stdio.h>

typedef struct bale_hdf5_axis {
    int64_t length;
    bool unlimited;
    uint64_t scale;    /* the address of one that is attached to it, or 0 */
    int64_t netcdf_id; /* or -1 */
    int64_t dimension; /* or -1 */
} axis;

typedef struct bale_hdf5_dimension {
    int64_t length;
    bool unlimited;
    int64_t scale;  /* the node; -1 for a phony one */
    int64_t number; /* NetCDF's */
    int64_t alike;  /* the next of its group that has the same length, or -1 */
} dimension;

bool bale_hdf5_is_scale(hid_t object) { return bale_hdf5_says(object, "CLASS", "DIMENSION_SCALE"); }

static void note_scales(axis *axes, int ndim, hid_t data) {
    bale_ids opened = {0};
    const hid_t type = bale_ids_keep(&opened, bale_h5.H5Tvlen_create(*bale_h5.H5T_STD_REF_OBJ_g));
    hvl_t scales[BALE_MAX_DIMS] = {0};
    if (bale_hdf5_read_attribute(scales, data, "DIMENSION_LIST", type, ndim))
        for (int i = 0; i < ndim; i++) {
            axes[i].scale = scales[i].len ? bale_load_le(scales[i].p, 8) : 0;
            bale_h5.H5free_memory(scales[i].p);
        }
    bale_ids_close(&opened, BALE_OK);
}

bale_status bale_hdf5_note_axes(bale_hdf5_node *node, bale_hdf5_file *file, hid_t data,
                                bale_error *error) {
    bale_hdf5_tree *tree = file->tree;
    const bool is_scale = bale_hdf5_is_scale(data);
    if (!file->is_netcdf && !is_scale && bale_h5.H5Aexists(data, "DIMENSION_LIST") <= 0)
        return BALE_OK;
    hsize_t lengths[H5S_MAX_RANK], limits[H5S_MAX_RANK];
    const hid_t space = bale_h5.H5Dget_space(data), integer = *bale_h5.H5T_STD_I64LE_g;
    const int ndim = bale_h5.H5Sget_simple_extent_dims(space, lengths, limits);
    bale_hdf5_close(space);
    if (ndim <= 0 || ndim > BALE_MAX_DIMS)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(tree->axes, file->dataset.context, tree->axis_count + ndim, error));
    int64_t ids[BALE_MAX_DIMS];
    const bool numbered = bale_hdf5_read_attribute(ids, data, "_Netcdf4Coordinates", integer, ndim);
    axis *axes = &tree->axes[node->first_axis = tree->axis_count];
    for (int i = 0; i < ndim; i++)
        axes[i] = (axis){(int64_t)(lengths[i] & INT64_MAX), limits[i] == H5S_UNLIMITED, 0,
                         numbered ? ids[i] : -1, -1};
    note_scales(axes, ndim, data);
    tree->axis_count += node->ndim = ndim;
    node->is_scale = is_scale;
    if (!bale_hdf5_read_attribute(&node->netcdf_id, data, "_Netcdf4Dimid", integer, 1) ||
        node->netcdf_id > INT32_MAX)
        node->netcdf_id = -1;
    return BALE_OK;
}

typedef struct matching {
    bale_hdf5_tree *tree;
    bale_context *context;
    bool is_netcdf;
    int64_t next_number;
    bale_table by_number; /* from a file and NetCDF's number to the dimension */
    bale_table by_length; /* from a group and a `length_key` to its first such dimension */
} matching;

static uint64_t length_key(int64_t length, bool unlimited) {
    return (uint64_t)length << 1 | unlimited;
}

static bale_status add_dimension(matching *self, axis *model, int64_t scale, int64_t number,
                                 bale_error *error) {
    bale_hdf5_tree *tree = self->tree;
    BALE_TRY(BALE_RESERVE(tree->dimensions, self->context, tree->dimension_count + 1, error));
    number = number < 0 ? self->next_number : number;
    self->next_number = bale_max(self->next_number, number + 1);
    tree->dimensions[model->dimension = tree->dimension_count++] =
        (dimension){model->length, model->unlimited, scale, number, -1};
    return BALE_OK;
}

static bale_status add_scale(matching *self, int64_t index, bale_error *error) {
    const bale_hdf5_node *node = &self->tree->nodes[index];
    axis *first = &self->tree->axes[node->first_axis];
    BALE_TRY(add_dimension(self, first, index, node->netcdf_id, error));
    dimension *added = &self->tree->dimensions[first->dimension];
    if (node->role == BALE_HDF5_HIDDEN && added->unlimited)
        added->length = 0;
    return bale_table_put(&self->by_number, self->context, node->file, (uint64_t)added->number,
                          first->dimension, error);
}

static void attach(const matching *self, const bale_hdf5_node *node, axis *to) {
    const bale_hdf5_tree *tree = self->tree;
    const int64_t scale = bale_table_get(&tree->by_address, node->file, to->scale);
    const int64_t found =
        scale >= 0 && tree->nodes[scale].is_scale
            ? tree->axes[tree->nodes[scale].first_axis].dimension
            : bale_table_get(&self->by_number, node->file, (uint64_t)to->netcdf_id);
    if (found < 0)
        return;
    dimension *named = &tree->dimensions[found];
    if (self->is_netcdf && named->unlimited)
        named->length = bale_max(named->length, to->length);
    else if (named->length != to->length)
        return;
    to->dimension = found;
}

static bool is_taken(const axis *axes, int ndim, int64_t index) {
    for (int i = 0; i < ndim; i++)
        if (axes[i].dimension == index)
            return true;
    return false;
}

/* The first dimension of the group that is as long, and that the dataset does not have yet. */
static bale_status match_by_length(matching *self, int64_t group, axis *axes, int ndim, axis *own,
                                   bale_error *error) {
    const uint64_t key = length_key(own->length, own->unlimited);
    int64_t found = bale_table_get(&self->by_length, (uint64_t)group, key), last = -1;
    for (; found >= 0 && is_taken(axes, ndim, found); found = self->tree->dimensions[found].alike)
        last = found;
    if ((own->dimension = found) >= 0)
        return BALE_OK;
    BALE_TRY(add_dimension(self, own, -1, -1, error));
    if (last < 0)
        return bale_table_put(&self->by_length, self->context, (uint64_t)group, key, own->dimension,
                              error);
    self->tree->dimensions[last].alike = own->dimension;
    return BALE_OK;
}

/* The groups within come first, as in NetCDF's library. */
static bale_status add_phony(matching *self, int64_t group, bale_error *error) {
    const bale_hdf5_tree *tree = self->tree;
    const int64_t first = tree->nodes[group].first_link, count = tree->nodes[group].link_count;
    for (int64_t i = 0; i < 2 * count; i++) {
        const int64_t link = first + i % count, index = tree->links[link].node;
        const bale_hdf5_node *node = index < 0 ? NULL : &tree->nodes[index];
        if (!node || node->link != link)
            continue;
        if (i < count)
            BALE_TRY(add_phony(self, index, error));
        for (int at = 0; i >= count && at < node->ndim; at++) {
            axis *axes = &tree->axes[node->first_axis];
            if (axes[at].dimension < 0)
                BALE_TRY(match_by_length(self, group, axes, node->ndim, &axes[at], error));
        }
    }
    return BALE_OK;
}

static bale_status match(matching *self, bale_error *error) {
    bale_hdf5_tree *tree = self->tree;
    for (int64_t index = 0; index < tree->node_count; index++)
        if (tree->nodes[index].is_scale)
            BALE_TRY(add_scale(self, index, error));
    for (const bale_hdf5_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++)
        for (int at = node->is_scale; at < node->ndim; at++)
            attach(self, node, &tree->axes[node->first_axis + at]);
    /* NetCDF also gives an axis without a scale a true dimension of the same length. */
    for (int64_t index = tree->dimension_count - 1; self->is_netcdf && index >= 0; index--) {
        dimension *named = &tree->dimensions[index];
        const uint64_t group = (uint64_t)tree->links[tree->nodes[named->scale].link].group,
                       key = length_key(named->length, named->unlimited);
        named->alike = bale_table_get(&self->by_length, group, key);
        BALE_TRY(bale_table_put(&self->by_length, self->context, group, key, index, error));
    }
    return add_phony(self, 0, error);
}

bale_status bale_hdf5_match_dimensions(bale_hdf5_file *file, bale_error *error) {
    matching self = {file->tree, file->dataset.context, file->is_netcdf};
    const bale_status status = match(&self, error);
    bale_table_free(&self.by_number);
    bale_table_free(&self.by_length);
    return status;
}

/* Those that h5py's `dims[i].label` sets, if each axis has one. */
static bale_status name_by_labels(json_object *attributes, int ndim, bale_error *error) {
    json_object *labels = bale_json_get(attributes, "DIMENSION_LABELS");
    bool complete = json_object_is_type(labels, json_type_array) &&
                    json_object_array_length(labels) == (size_t)ndim,
         valid = true;
    for (int i = 0; complete && i < ndim; i++)
        complete = json_object_get_string_len(json_object_array_get_idx(labels, (size_t)i)) > 0;
    if (complete)
        bale_json_set(attributes, BALE_DIMENSION_NAMES, json_object_get(labels), &valid);
    return bale_allocated(valid, error);
}

bale_status bale_hdf5_name_axes(json_object *attributes, bale_extents *shape, bale_hdf5_file *file,
                                hid_t data, bale_error *error) {
    const bale_hdf5_node *node = NULL;
    if (!file->is_netcdf && bale_json_get(attributes, BALE_DIMENSION_NAMES))
        return BALE_OK;
    if (file->is_netcdf || bale_json_get(attributes, "DIMENSION_LIST") || bale_hdf5_is_scale(data))
        BALE_TRY(bale_hdf5_node_of(&node, file, data, error));
    if (!node || node->ndim > shape->ndim)
        return name_by_labels(attributes, shape->ndim, error);
    const bale_hdf5_tree *tree = file->tree;
    bool valid = true;
    json_object *names =
        bale_json_set(attributes, BALE_DIMENSION_NAMES, json_object_new_array(), &valid);
    for (int i = 0; i < shape->ndim; i++) {
        const int64_t index = i < node->ndim ? tree->axes[node->first_axis + i].dimension : -1;
        const dimension *own = index < 0 ? NULL : &tree->dimensions[index];
        char made[64];
        if (own) {
            shape->length[i] = bale_max(shape->length[i], own->length);
            snprintf(made, sizeof made, "phony_dim_%lld", (long long)own->number);
        } else {
            snprintf(made, sizeof made, "axis_%d_of_%lld", i, (long long)shape->length[i]);
        }
        const char *name =
            own && own->scale >= 0 ? tree->member_names.items[tree->nodes[own->scale].link] : made;
        bale_json_append(names, bale_json_string(name, SIZE_MAX), &valid);
    }
    return bale_allocated(valid, error);
}
