/* The labeller of a variable in a file, which finds its coordinates among the other members.
 *
 * Opening costs nothing more for it. The members are opened when labels are first asked for, and so
 * is the group of a Zarr array that was opened by its own path. */
#include "label/dataset.h"

#include "array/repository.h"
#include "base/context.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "format/driver.h"
#include "label/multiscales.h"
#include "store/options.h"

bale_state bale_build_state(bale_builder *in, bale_state state) {
    bale_release(state.labels);
    in->next = state.version;
    return (bale_state){state.version ? bale_build_adopt(in, true) : NULL,
                        bale_build_attributes(in, state.attributes)};
}

/* What keeps a coordinate from being read does not fail the call, unless it says nothing of the
 * coordinate. */
static bool tolerate(bale_builder *in, bale_status status, const bale_error *cause) {
    if ((status == BALE_ERROR_MEMORY || status == BALE_ERROR_CANCELLED) && bale_build_ok(in)) {
        if (in->error)
            *in->error = *cause;
        bale_build_note(in, status);
    }
    return status == BALE_OK;
}

static bale_state look(bale_builder *in, bale_array *variable) {
    bale_state state;
    bale_error cause;
    return variable &&
                   tolerate(in, bale_array_state_at(&state, variable, &in->moment, &cause), &cause)
               ? bale_build_state(in, state)
               : (bale_state){0};
}

bale_state bale_build_physical(bale_builder *in, bale_state stored) {
    bale_array *variable = NULL;
    bale_error cause;
    if (tolerate(in, bale_variable_new(&variable, bale_state_retain(stored), NULL, true, &cause),
                 &cause))
        tolerate(in, bale_show_physical(&variable, &cause), &cause);
    const bale_state physical = look(in, variable);
    bale_release(variable);
    return physical;
}

static bale_state find_in_repository(bale_builder *in, bale_repository *repository,
                                     const char *path) {
    bale_state stored;
    bale_error cause;
    if (!tolerate(in, bale_repository_find(&stored, repository, path, &in->moment, &cause), &cause))
        return (bale_state){0};
    const bale_state physical = stored.version ? bale_build_physical(in, stored) : (bale_state){0};
    bale_state_release(stored);
    return physical;
}

/* Null if it cannot be. */
static bale_array *open_member(bale_builder *in, bale_dataset *dataset, const char *path) {
    bale_array *variable = NULL;
    bale_error cause;
    if (!tolerate(in, dataset->type->open(&variable, dataset, path, &cause), &cause))
        return NULL;
    if (!dataset->borrowed)
        tolerate(in, bale_show_physical(&variable, &cause), &cause);
    return variable;
}

static bale_state find_member(bale_builder *in, void *user, const char *path) {
    bale_dataset *dataset = user;
    if (dataset->repository)
        return find_in_repository(in, dataset->repository, path);
    bale_array *variable = open_member(in, dataset, path);
    const bale_state state = look(in, variable);
    bale_release(variable);
    return dataset->borrowed && state.version ? bale_build_physical(in, state) : state;
}

bale_finder bale_finder_of(bale_dataset *dataset) { return (bale_finder){find_member, dataset}; }

/* The context's lock guards `dataset`, `depth` and `kept`. */
typedef struct siblings {
    bale_labeller labeller;
    bale_context *context;
    bale_dataset *dataset;
    const char *path; /* within that */
    bool live;        /* each member has commits of its own */
    struct kept {
        struct kept *next;
        bale_array *variable;
        char path[];
    } * kept; /* live members, which would otherwise be opened for each call */

    /* Until the group of an array that was opened by its own path has been looked for. */
    bool unsought;
    const char *location;
    bale_open_options options;
    bale_remote_options *remote;
    char text[];
} siblings;

/* A member that was replaced by one of another dtype has to be opened again. */
static bale_state find_kept(bale_builder *in, void *user, const char *path) {
    siblings *self = user;
    pthread_mutex_lock(&self->context->lock);
    struct kept *kept = self->kept;
    pthread_mutex_unlock(&self->context->lock);
    while (kept && strcmp(kept->path, path) != 0)
        kept = kept->next;
    bale_state state = kept ? look(in, kept->variable) : (bale_state){0};
    bale_array *variable = state.version ? NULL : open_member(in, self->dataset, path);
    if (variable)
        state = look(in, variable);
    const size_t size = strlen(path) + 1;
    if (!variable || !state.version ||
        !BALE_STEP(in,
                   BALE_NEW_BYTES(kept, in->context, (int64_t)(sizeof *kept + size), in->error))) {
        bale_release(variable);
        return state;
    }
    memcpy(kept->path, path, size);
    kept->variable = variable;
    pthread_mutex_lock(&self->context->lock);
    kept->next = self->kept;
    self->kept = kept;
    pthread_mutex_unlock(&self->context->lock);
    return state;
}

static size_t folder_length(const char *path, size_t length) {
    while (length > 0 && path[--length] != '/')
        ;
    return length;
}

/* How much of the array's path names the topmost group above it; all, if there is none. On a server
 * that is told by the extension, since each look costs a request. */
static size_t root_length(const siblings *self, const char *path) {
    size_t length = strlen(path);
    const bale_driver *driver;
    if (bale_is_url(path)) {
        const size_t host = (size_t)(strchrnul(strstr(path, "://") + 3, '/') - path);
        if (!bale_driver_of_path(&length, path + host))
            return host + folder_length(path + host, strlen(path + host));
        return host + length;
    }
    for (size_t above; (above = folder_length(path, length)); length = above) {
        bale_path folder = {""};
        bale_text_append(folder.text, sizeof folder.text, "%.*s", (int)above, path);
        if (bale_driver_of_folder(&driver, self->context, folder.text, NULL) != BALE_OK || !driver)
            break;
    }
    return length;
}

/* `self->path` has room for all of the location. */
static void seek_group(bale_builder *in, siblings *self) {
    const char *location = self->location,
               *query = strchrnul(location, bale_is_url(location) ? '?' : '\0');
    int end = (int)(query - location);
    while (end > 0 && location[end - 1] == '/')
        end--;
    const char *path = bale_build_format(in, "%.*s", end, location);
    const size_t root = root_length(self, path);
    bale_holdings *holdings = NULL;
    bale_opened opened = {0};
    bale_error cause;
    if (path[root] && bale_build_ok(in))
        tolerate(in,
                 bale_open_location(
                     &opened, in->context, bale_build_format(in, "%.*s%s", (int)root, path, query),
                     (bale_opening){.holdings = &holdings, .options = &self->options}, &cause),
                 &cause);
    pthread_mutex_lock(&self->context->lock);
    if (self->unsought && bale_build_ok(in)) {
        self->unsought = false;
        if ((self->dataset = opened.dataset))
            memcpy((char *)self->path, path + root + 1, strlen(path + root));
        opened.dataset = NULL;
    }
    pthread_mutex_unlock(&self->context->lock);
    bale_release(opened.array);
    bale_dataset_release(opened.dataset);
    bale_holdings_release(holdings);
}

static bale_dataset *dataset_of(bale_builder *in, siblings *self) {
    pthread_mutex_lock(&self->context->lock);
    const bool unsought = self->unsought;
    pthread_mutex_unlock(&self->context->lock);
    if (unsought)
        seek_group(in, self);
    return bale_build_ok(in) ? self->dataset : NULL;
}

/* Those of the nearest group that has any. Sets `*rest` to the path within that group. */
static bale_attributes *global_attributes(const char **rest, bale_builder *in,
                                          bale_dataset *dataset, const char *path) {
    for (size_t length = strlen(path); length > 0 && dataset->type->attributes;) {
        length = folder_length(path, length);
        bale_attributes *found = NULL;
        bale_error cause;
        const char *group = bale_build_format(in, "%.*s", (int)length, path);
        if (tolerate(in, dataset->type->attributes(&found, dataset, group, &cause), &cause) &&
            (found = bale_build_attributes(in, found)) && found->count) {
            *rest = path + length + (length > 0);
            return found;
        }
    }
    return NULL;
}

/* For a level of an OME-Zarr image, whose group may have another between itself and the array. */
static bool label_as_level(bale_builder *in, bale_labelled *array, bale_dataset *dataset,
                           const char *path) {
    for (const char *rest = path, *above = path; *above && !dataset->repository;) {
        bale_attributes *group = global_attributes(&rest, in, dataset, above);
        if (!group)
            break;
        const size_t length = (size_t)(rest - above);
        if (bale_ome_zarr_format(group))
            return bale_label_level(in, array, group, path + length);
        above = bale_build_format(in, "%.*s", (int)(length - (length > 0)), path);
    }
    return false;
}

/* Looking further costs requests, so it takes a sign: attributes of OME in the group, or a name
 * such as programs give levels, "0", "s0" or "scale0/image". */
static bool may_be_level(const bale_attributes *group, const char *path) {
    const char *name = bale_member_name(path);
    name += *name == 's';
    return bale_ome_zarr_format(group) || strstr(path, "scale") ||
           (*name && !name[strspn(name, "0123456789")]);
}

static void resolve(bale_labelled *array, bale_builder *in, bale_labeller *labeller) {
    siblings *self = (siblings *)labeller;
    if (bale_attributes_find(array->data.attributes, BALE_EMBEDDED)) {
        bale_embedded embedded = bale_read_embedded(in, array->data.attributes);
        const bale_finder finder = bale_finder_in(&embedded);
        array->data.name = embedded.name;
        array->global = embedded.global;
        bale_follow_links(in, array, &finder, "");
    } else if (dataset_of(in, self)) {
        const bale_finder finder =
            self->live ? (bale_finder){find_kept, self} : bale_finder_of(self->dataset);
        array->data.name = bale_build_format(in, "%s", bale_member_name(self->path));
        array->global = global_attributes(&(const char *){NULL}, in, self->dataset, self->path);
        if (!may_be_level(array->global, self->path) ||
            !label_as_level(in, array, self->dataset, self->path))
            bale_follow_links(in, array, &finder, self->path);
    }
    const char *name = array->data.name;
    if (name && (!strcmp(name, BALE_LONE_ARRAY) || !strcmp(name, "__xarray_dataarray_variable__")))
        array->data.name = NULL;
    array->global = bale_with_attribute(in, array->global, "coordinates", NULL);
}

static uint64_t commit(bale_builder *in, bale_labeller *labeller) {
    const siblings *self = (siblings *)labeller;
    bale_repository *repository =
        self->location || !self->dataset ? NULL : self->dataset->repository;
    if (!repository)
        return !self->live;
    bale_catalog *catalog;
    const bale_revision *log;
    if (bale_repository_in_transaction(repository) ||
        bale_repository_catalog(&catalog, repository, &in->moment, NULL) != BALE_OK)
        return 0;
    const uint64_t name =
        catalog->type->log(&log, &(int64_t){0}, catalog, NULL) == BALE_OK
            ? bale_name_mix((uintptr_t)catalog, (int64_t[]){log->number, log->time}, 16)
            : 0;
    bale_catalog_release(catalog);
    return name;
}

static void destroy(bale_labeller *labeller) {
    siblings *self = (siblings *)labeller;
    bale_context *context = self->context;
    for (struct kept *kept; (kept = self->kept); bale_free(kept)) {
        self->kept = kept->next;
        bale_release(kept->variable);
    }
    bale_dataset_release(self->dataset);
    bale_free(self->remote);
    bale_free(self);
    bale_context_release(context);
}

bale_dataset *bale_dataset_around(const char **path, bale_builder *in, bale_array *variable) {
    siblings *self = (siblings *)bale_labeller_of(in, variable);
    if (!self || self->labeller.resolve != resolve)
        return NULL;
    *path = self->path;
    return dataset_of(in, self);
}

bool bale_has_links(const bale_attributes *attributes) {
    static const char *const names[] = {BALE_DIMENSION_NAMES, BALE_EMBEDDED, "coordinates",
                                        "grid_mapping"};
    for (int i = 0; i < BALE_COUNT(names); i++)
        if (bale_attributes_find(attributes, names[i]))
            return true;
    return false;
}

/* Its text is the path, and then room for `more` bytes. Null on failure. */
static siblings *new_siblings(bale_array *array, const char *path, size_t more, bale_error *error) {
    siblings *self = bale_allocate_zeroed(array->context,
                                          (int64_t)(sizeof *self + strlen(path) + 1 + more), error);
    if (!self)
        return NULL;
    const bale_home *home = bale_variable_home(array);
    *self = (siblings){{resolve, commit, destroy},
                       bale_context_retain(array->context),
                       .path = self->text,
                       .live = home && home->in_place};
    memcpy(self->text, path, strlen(path));
    return self;
}

static bale_status attach(bale_array **array, siblings *self, bale_error *error) {
    const bale_status status =
        self ? bale_set_labeller(*array, &self->labeller, error) : BALE_ERROR_MEMORY;
    if (status != BALE_OK) {
        bale_release(*array);
        *array = NULL;
    }
    return status;
}

static bool wants_labeller(const bale_array *array) {
    return bale_is_variable(array) && bale_has_links(bale_variable_known(array).attributes);
}

/* In Zarr 2, a level has no attributes of its own that would tell. */
static bool is_bare_level(bale_array *array, bale_dataset *dataset, const char *path) {
    if (!bale_is_variable(array) || !(bale_format_flags(dataset->type->format) & BALE_FORMAT_TREE))
        return false;
    bale_builder in = {array->context};
    bale_attributes *root = NULL;
    bale_labelled level = bale_unlabelled(bale_variable_known(array).version);
    (void)dataset->type->attributes(&root, dataset, "", NULL);
    const bool found = may_be_level(root, path) && label_as_level(&in, &level, dataset, path);
    bale_attributes_release(root);
    return bale_build_finish(NULL, &in, NULL) != BALE_OK || found;
}

bale_status bale_label_member(bale_array **array, bale_dataset *dataset, const char *path,
                              bale_error *error) {
    if (!wants_labeller(*array) && !is_bare_level(*array, dataset, path))
        return BALE_OK;
    siblings *self = new_siblings(*array, path, 0, error);
    if (self)
        self->dataset = bale_dataset_retain(dataset);
    return attach(array, self, error);
}

bale_status bale_label_lone(bale_array **array, const char *location,
                            const bale_open_options *options, bale_error *error) {
    const char *member = location ? strstr(location, ".zarr/") : NULL;
    if (!wants_labeller(*array) &&
        !(member && bale_is_variable(*array) && may_be_level(NULL, member)))
        return BALE_OK;
    const bale_state known = bale_variable_known(*array);
    const bale_driver *driver = bale_driver_named(known.version->kind->name);
    if (!location || !driver || !(driver->can & BALE_FORMAT_TREE))
        return bale_attributes_find(known.attributes, BALE_EMBEDDED)
                   ? attach(array, new_siblings(*array, "", 0, error), error)
                   : BALE_OK;
    if (bale_variable_followed_path(*array))
        location = bale_variable_followed_path(*array);
    bale_remote_options *remote;
    BALE_TRY(bale_remote_options_copy(&remote, (*array)->context, options->remote, error));
    const size_t size = strlen(location) + 1;
    siblings *self = new_siblings(*array, location, size, error);
    if (self) {
        self->unsought = true;
        self->location = memcpy(self->text + size, location, size);
        self->options.remote = self->remote = remote;
    } else {
        bale_free(remote);
    }
    return attach(array, self, error);
}
