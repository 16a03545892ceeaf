#include "format/netcdf/hdf5/tree.h"

#include "base/memory.h"
#include "format/netcdf/hdf5/dimensions.h"
#include "format/netcdf/hdf5/driver.h"
#include "format/netcdf/hdf5/links.h"

/* Twenty groups, each with two links to the next, make a million names. */
enum { MAX_REPEATS = 1 << 18 };

void bale_hdf5_tree_free(bale_hdf5_tree *self) {
    if (!self)
        return;
    bale_names_free(&self->link_names);
    bale_names_free(&self->member_names);
    bale_table_free(&self->by_address);
    bale_free(self->nodes);
    bale_free(self->links);
    bale_free(self->axes);
    bale_free(self->dimensions);
    bale_free(self);
}

static void append_path(bale_path *path, const bale_hdf5_tree *self, int64_t node) {
    const int64_t link = self->nodes[node].link;
    if (link < 0)
        return;
    append_path(path, self, self->links[link].group);
    bale_text_append(path->text, sizeof path->text, "/%s", self->member_names.items[link]);
}

/* Gives the object's node, which is new unless another link has led to it. */
static bale_status add_node(int64_t *index, bale_hdf5_file *file, hid_t object, int64_t link,
                            bale_error *error) {
    bale_hdf5_tree *self = file->tree;
    bale_context *context = file->dataset.context;
    bale_hdf5_object identity;
    BALE_TRY(bale_hdf5_object_of(&identity, file, object, error));
    if ((*index = bale_table_get(&self->by_address, (uint64_t)identity.input, identity.address)) >=
        0)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->nodes, context, self->node_count + 1, error));
    bale_hdf5_node *node = &self->nodes[ *index = self->node_count++];
    *node = (bale_hdf5_node){bale_hdf5_is_group(object)         ? BALE_HDF5_GROUP
                             : bale_hdf5_is_array(file, object) ? BALE_HDF5_ARRAY
                                                                : BALE_HDF5_HIDDEN,
                             link < 0 ? 0 : self->nodes[self->links[link].group].depth + 1,
                             (uint64_t)identity.input, link};
    BALE_TRY(bale_table_put(&self->by_address, context, (uint64_t)identity.input, identity.address,
                            *index, error));
    return bale_h5.H5Iget_type(object) == H5I_DATASET
               ? bale_hdf5_note_axes(node, file, object, error)
               : BALE_OK;
}

/* What cannot be opened is listed as an array, so that no copy leaves it out unnoticed. */
static bale_status resolve_link(bale_hdf5_file *file, hid_t group, int64_t link,
                                bale_error *error) {
    bale_hdf5_tree *self = file->tree;
    int64_t *node = &self->links[link].node;
    hid_t object;
    bale_status status = bale_hdf5_follow(&object, &(bale_hdf5_search){file}, group,
                                          self->link_names.items[link], error);
    if (status == BALE_OK)
        status = add_node(node, file, object, link, error);
    else
        *node = status == BALE_ERROR_KEY && !self->links[link].hard ? BALE_HDF5_DANGLING
                                                                    : BALE_HDF5_UNREADABLE;
    bale_hdf5_close(object);
    return object >= 0 || status == BALE_ERROR_MEMORY ? status : BALE_OK;
}

typedef struct visit {
    bale_hdf5_file *file;
    int64_t group;
    bale_error *error;
    bale_status status;
} visit;

static bale_status add_link(const visit *at, hid_t group, const char *name, bool hard) {
    bale_hdf5_tree *self = at->file->tree;
    bale_context *context = at->file->dataset.context;
    const int64_t link = self->link_names.count;
    BALE_TRY(BALE_RESERVE(self->links, context, link + 1, at->error));
    self->links[link] = (bale_hdf5_link){at->group, BALE_HDF5_PENDING, hard};
    BALE_TRY(bale_names_add(&self->member_names, context, at->error, "%s",
                            bale_hdf5_member_name(at->file, group, name).text));
    BALE_TRY(bale_names_add(&self->link_names, context, at->error, "%s", name));
    self->nodes[at->group].link_count++;
    return hard ? resolve_link(at->file, group, link, at->error) : BALE_OK;
}

static herr_t note_link(hid_t group, const char *name, const H5L_info_t *info, void *user) {
    visit *at = user;
    at->status = add_link(at, group, name, info->type == H5L_TYPE_HARD);
    return at->status == BALE_OK ? 0 : -1;
}

static bale_status open_node(hid_t *object, bale_hdf5_file *file, int64_t node, bale_error *error) {
    bale_path path = {""};
    append_path(&path, file->tree, node);
    return bale_hdf5_find(object, &(bale_hdf5_search){file}, path.text, error);
}

static bale_status too_deep(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "its groups nest more than the limit of %d deep", BALE_MAX_GROUP_DEPTH);
}

/* In the order of their creation if the file knows that, as NetCDF numbers them. */
static bale_status add_links(bale_hdf5_file *file, int64_t node, bale_error *error) {
    bale_hdf5_tree *self = file->tree;
    hid_t group;
    if (self->nodes[node].depth > BALE_MAX_GROUP_DEPTH)
        return too_deep(error);
    BALE_TRY(open_node(&group, file, node, error));
    self->nodes[node].first_link = self->link_names.count;
    visit at = {file, node, error};
    herr_t outcome =
        bale_h5.H5Iget_type(group) == H5I_GROUP
            ? bale_h5.H5Literate(group, H5_INDEX_CRT_ORDER, H5_ITER_INC, NULL, note_link, &at)
            : 0;
    if (outcome < 0 && at.status == BALE_OK && !self->nodes[node].link_count)
        outcome = bale_h5.H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, NULL, note_link, &at);
    at.status = at.status == BALE_OK ? bale_hdf5_checked(outcome, error) : at.status;
    bale_hdf5_close(group);
    return at.status;
}

static bale_status resolve_pending(bale_hdf5_file *file, int64_t link, bale_error *error) {
    hid_t group;
    BALE_TRY(open_node(&group, file, file->tree->links[link].group, error));
    const bale_status status = resolve_link(file, group, link, error);
    bale_hdf5_close(group);
    return status;
}

/* Breadth first. Soft and external links wait until no hard one is left. A damaged group fails the
 * listing, but leaves the other members readable. */
static bale_status build(bale_hdf5_file *file, bale_error *error) {
    bale_hdf5_tree *self = file->tree;
    hid_t root;
    BALE_TRY(bale_hdf5_find(&root, &(bale_hdf5_search){file}, "", error));
    bale_status status = add_node(&(int64_t){0}, file, root, -1, error);
    bale_hdf5_close(root);
    BALE_TRY(status);
    for (int64_t node = 0, link = 0; node < self->node_count || link < self->link_names.count;) {
        bale_error cause;
        if (node < self->node_count) {
            status =
                self->nodes[node].role == BALE_HDF5_GROUP ? add_links(file, node, &cause) : BALE_OK;
            node++;
        } else {
            status = self->links[link].node == BALE_HDF5_PENDING
                         ? resolve_pending(file, link, &cause)
                         : BALE_OK;
            link++;
        }
        if (status == BALE_ERROR_MEMORY || self->link_names.count == BALE_MAX_NAMES)
            return status == BALE_ERROR_MEMORY
                       ? bale_allocated(false, error)
                       : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                                   "it reaches the limit of %d names", BALE_MAX_NAMES);
        if (status != BALE_OK && self->fault.code == BALE_OK)
            self->fault = cause;
    }
    return bale_hdf5_match_dimensions(file, error);
}

static bale_status require_tree(bale_hdf5_file *file, bale_error *error) {
    if (file->tree)
        return BALE_OK;
    BALE_TRY(BALE_NEW(file->tree, file->dataset.context, 1, error));
    bale_status status = build(file, error);
    if (status == BALE_OK)
        status = bale_hdf5_driver_failure(error);
    if (status != BALE_OK) {
        bale_hdf5_tree_free(file->tree);
        file->tree = NULL;
    }
    return status;
}

typedef struct listing {
    const bale_hdf5_tree *tree;
    bale_context *context;
    bale_names *names;
    int64_t left;                             /* of the names that it may add */
    int64_t groups[BALE_MAX_GROUP_DEPTH + 2]; /* from the root to the one that is being listed */
} listing;

static bale_status list_group(listing *self, const char *prefix, int depth, bale_error *error) {
    const bale_hdf5_tree *tree = self->tree;
    const bale_hdf5_node *group = &tree->nodes[self->groups[depth]];
    if (depth > BALE_MAX_GROUP_DEPTH)
        return too_deep(error);
    for (int above = 0; above < depth; above++)
        if (self->groups[above] == self->groups[depth])
            return BALE_OK;
    for (int64_t link = group->first_link; link < group->first_link + group->link_count; link++) {
        const int64_t node = tree->links[link].node;
        const bale_hdf5_role role = node >= 0                    ? tree->nodes[node].role
                                    : node == BALE_HDF5_DANGLING ? BALE_HDF5_HIDDEN
                                                                 : BALE_HDF5_ARRAY;
        const char *name = tree->member_names.items[link];
        if (--self->left < 0)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "its links to groups repeat more than the limit of %d members",
                             MAX_REPEATS);
        if (strlen(prefix) + strlen(name) + 1 >= BALE_MAX_PATH)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "the path of '%.100s' is longer than the limit of %d bytes", name,
                             BALE_MAX_PATH - 2);
        if (role != BALE_HDF5_HIDDEN)
            BALE_TRY(bale_names_add(self->names, self->context, error, "%s%s%s", prefix, name,
                                    role == BALE_HDF5_GROUP ? "/" : ""));
        self->groups[depth + 1] = node;
        if (role == BALE_HDF5_GROUP)
            BALE_TRY(
                list_group(self, self->names->items[self->names->count - 1], depth + 1, error));
    }
    return BALE_OK;
}

bale_status bale_hdf5_list(bale_names *names, bale_hdf5_file *file, bale_error *error) {
    BALE_TRY(require_tree(file, error));
    const bale_hdf5_tree *tree = file->tree;
    if (tree->fault.code != BALE_OK)
        return BALE_FAIL(error, tree->fault.code, "%s", tree->fault.message);
    return list_group(
        &(listing){tree, file->dataset.context, names, tree->link_names.count + MAX_REPEATS}, "", 0,
        error);
}

bale_status bale_hdf5_node_of(const bale_hdf5_node **node, bale_hdf5_file *file, hid_t object,
                              bale_error *error) {
    bale_hdf5_object identity;
    BALE_TRY(require_tree(file, error));
    BALE_TRY(bale_hdf5_object_of(&identity, file, object, error));
    const int64_t index =
        bale_table_get(&file->tree->by_address, (uint64_t)identity.input, identity.address);
    *node = index < 0 ? NULL : &file->tree->nodes[index];
    return BALE_OK;
}

bale_status bale_hdf5_path_at(bale_path *path, bale_hdf5_file *file, hid_t origin, uint64_t address,
                              bale_error *error) {
    bale_hdf5_object identity;
    BALE_TRY(require_tree(file, error));
    BALE_TRY(bale_hdf5_object_of(&identity, file, origin, error));
    const int64_t node = bale_table_get(&file->tree->by_address, (uint64_t)identity.input, address);
    *path = (bale_path){""};
    if (node == 0)
        *path->text = '/';
    else if (node > 0)
        append_path(path, file->tree, node);
    else if (identity.input && address) /* in a part of another file that no link leads to */
        bale_h5.H5Rget_name(origin, H5R_OBJECT, &address, path->text, BALE_MAX_PATH);
    return BALE_OK;
}
