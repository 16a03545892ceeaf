/* A group is a dataset, and a place in it. */
#include "api/group.h"

#include "api/group_labels.h"
#include "api/lineage/lineage.h"
#include "api/pyramid.h"
#include "array/attribute_types.h"
#include "array/json.h"
#include "base/context.h"
#include "base/memory.h"
#include "convention/convention.h"
#include "format/members.h"

#include <stdio.h>

bale_status bale_group_of(bale_group **group, bale_dataset *dataset, const char *path,
                          const char *name, bale_error *error) {
    const size_t size = strlen(name) + 2, path_size = strlen(path) + 1;
    bale_group *self = *group =
        bale_allocate(dataset->context, (int64_t)(sizeof *self + size + path_size), error);
    if (!self)
        return BALE_ERROR_MEMORY;
    *self = (bale_group){bale_dataset_retain(dataset), memcpy(self->prefix + size, path, path_size),
                         bale_context_retain(dataset->context), dataset->type->format,
                         bale_repository_retain(dataset->repository)};
    snprintf(self->prefix, size, "%s%s", name, *name ? "/" : "");
    return BALE_OK;
}

bale_status bale_group_enter(bale_group *group, bale_error *error) {
    return bale_gate_enter(&group->gate)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_VALUE, "%.800s is closed; open it again", group->path);
}

bale_status bale_group_leave(bale_group *group, bale_status status) {
    if (bale_gate_leave(&group->gate)) {
        bale_holdings_suspend(group->holdings);
        bale_holdings_release(group->holdings);
        bale_dataset_release(group->dataset);
    }
    return status;
}

void bale_group_close(bale_group *group) {
    if (group && bale_gate_enter(&group->gate)) {
        bale_gate_shut(&group->gate);
        bale_group_leave(group, BALE_OK);
    }
}

void bale_group_release(bale_group *group) {
    if (!group)
        return;
    if (!bale_gate_is_shut(&group->gate)) {
        if (group->read_only && bale_holdings_must_yield(group->holdings))
            bale_holdings_suspend(group->holdings);
        bale_holdings_release(group->holdings);
        bale_dataset_release(group->dataset);
    }
    if (group->repository)
        bale_repository_abandon(group->repository, group);
    bale_repository_release(group->repository);
    bale_context *context = group->context;
    bale_lineage_release(group->origin);
    bale_free(group);
    bale_context_release(context);
}

const char *bale_group_format(const bale_group *group) { return group->format; }

static bale_status add_with_parents(bale_names *names, bale_context *context, const char *name,
                                    bale_error *error) {
    int depth = 0;
    for (const char *slash = name; (slash = strchr(slash + 1, '/')) && slash[1];) {
        if (++depth > BALE_MAX_GROUP_DEPTH)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "its groups nest more than the limit of %d deep",
                             BALE_MAX_GROUP_DEPTH);
        BALE_TRY(bale_names_add(names, context, error, "%.*s", (int)(slash + 1 - name), name));
    }
    return bale_names_add(names, context, error, "%s", name);
}

static bale_status list_members(bale_names *names, bale_group *group, bool as_added,
                                bale_error *error) {
    const size_t skip = strlen(group->prefix);
    bale_names all = {0};
    BALE_TRY(bale_group_enter(group, error));
    const bool as_listed = as_added && group->dataset->type->ordered;
    bale_status status =
        bale_group_leave(group, group->dataset->type->list(&all, group->dataset, error));
    for (int64_t i = 0; status == BALE_OK && i < all.count; i++)
        if (strncmp(all.items[i], group->prefix, skip) == 0 && all.items[i][skip])
            status = as_listed
                         ? bale_names_add(names, group->context, error, "%s", all.items[i] + skip)
                         : add_with_parents(names, group->context, all.items[i] + skip, error);
    bale_names_free(&all);
    if (!as_listed)
        bale_names_sort(names, 0);
    if (status == BALE_OK && as_added && group->repository)
        status = bale_repository_sort(names, group->repository, group->prefix, error);
    return BALE_EXPLAIN(status, error, "list %s", group->path);
}

bale_status bale_group_members(bale_names *names, bale_group *group, bale_error *error) {
    return list_members(names, group, false, error);
}

bale_status bale_group_members_as_added(bale_names *names, bale_group *group, bale_error *error) {
    return list_members(names, group, true, error);
}

static bale_status hand_out_list(int64_t *count, bale_bytes *names, bale_group *group,
                                 bool as_added, bale_error *error) {
    BALE_REQUIRE(count, error);
    BALE_REQUIRE(names, error);
    *names = (bale_bytes){0};
    BALE_REQUIRE(group, error);
    bale_names members = {0};
    bale_status status = list_members(&members, group, as_added, error);
    int64_t size = 0;
    for (int64_t i = 0; i < members.count; i++)
        size += (int64_t)strlen(members.items[i]) + 1;
    if (status == BALE_OK)
        status = bale_bytes_new(names, group->context, size, error);
    char *next = names->data;
    for (int64_t i = 0; status == BALE_OK && i < members.count; i++)
        next = stpcpy(next, members.items[i]) + 1;
    *count = members.count;
    bale_names_free(&members);
    return status;
}

bale_status bale_group_list(int64_t *count, bale_bytes *names, bale_group *group,
                            bale_error *error) {
    return hand_out_list(count, names, group, false, error);
}

bale_status bale_group_list_as_added(int64_t *count, bale_bytes *names, bale_group *group,
                                     bale_error *error) {
    return hand_out_list(count, names, group, true, error);
}

bale_path bale_group_full_name(const bale_group *group, const char *name) {
    bale_path full = {""};
    bale_text_append(full.text, sizeof full.text, "%s%s", group->prefix, name + (*name == '/'));
    const size_t length = strlen(full.text);
    if (length && full.text[length - 1] == '/')
        full.text[length - 1] = '\0';
    return full;
}

bale_status bale_group_member_name(bale_path *full, const bale_group *group, const char *name,
                                   bale_error *error) {
    *full = bale_group_full_name(group, name);
    if (!name[strspn(name, "/")])
        return BALE_FAIL(error, BALE_ERROR_VALUE, "a member needs a name");
    return bale_key_check(full->text, error);
}

/* A group that only the names of its members imply has none. */
bale_status bale_group_attributes(bale_attributes **attributes, bale_group *group, const char *name,
                                  bale_error *error) {
    bale_dataset *dataset = group->dataset;
    *attributes = NULL;
    BALE_TRY(bale_group_enter(group, error));
    const bale_status status =
        dataset->type->attributes
            ? dataset->type->attributes(attributes, dataset, bale_group_full_name(group, name).text,
                                        error)
            : BALE_OK;
    return bale_group_leave(group, status == BALE_ERROR_KEY ? BALE_OK : status);
}

bale_status bale_group_attributes_json(bale_bytes *json, bale_group *group, bale_error *error) {
    BALE_REQUIRE(json, error);
    *json = (bale_bytes){0};
    BALE_REQUIRE(group, error);
    bale_attributes *attributes;
    BALE_TRY(bale_group_attributes(&attributes, group, "", error));
    const bale_status status = bale_attributes_to_json(json, group->context, attributes, error);
    bale_attributes_release(attributes);
    return status;
}

bale_status bale_group_attribute_types_json(bale_bytes *json, bale_group *group,
                                            bale_error *error) {
    BALE_REQUIRE(json, error);
    *json = (bale_bytes){0};
    BALE_REQUIRE(group, error);
    bale_attributes *attributes;
    BALE_TRY(bale_group_attributes(&attributes, group, "", error));
    const bale_status status = bale_attributes_types(json, group->context, attributes, NULL, error);
    bale_attributes_release(attributes);
    return status;
}

bale_status bale_group_contains(bool *contains, bale_group *group, const char *name,
                                bale_error *error) {
    BALE_REQUIRE(contains, error);
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(name, error);
    const bale_path full = bale_group_full_name(group, name);
    const char *own = name[*name == '/'] ? full.text + strlen(group->prefix) : "";
    bale_names names = {0};
    bale_state state = {0};
    BALE_TRY(bale_group_enter(group, error));
    const bale_status status =
        group->repository ? bale_repository_find(&state, group->repository, full.text, NULL, error)
                          : bale_group_members(&names, group, error);
    *contains = status == BALE_OK && *own &&
                (group->repository || bale_names_have(&names, own) ||
                 bale_names_have(&names, bale_path_join(own, "").text));
    bale_state_release(state);
    bale_names_free(&names);
    return bale_group_leave(group, status == BALE_ERROR_KEY ? BALE_OK : status);
}

static bool is_array_name(const char *name) { return name[strlen(name) - 1] != '/'; }

static void list_arrays(char *text, size_t capacity, const bale_names *names) {
    int64_t count = 0, shown = 0;
    for (int64_t i = 0; i < names->count; i++) {
        const bool is_array = is_array_name(names->items[i]);
        if (is_array && count == shown && strlen(text) + strlen(names->items[i]) + 32 < capacity)
            bale_text_append(text, capacity, "%s%s", shown++ ? ", " : "", names->items[i]);
        count += is_array;
    }
    if (count > shown)
        bale_text_append(text, capacity, " and %lld more", (long long)(count - shown));
    if (!count)
        bale_text_append(text, capacity, "none");
}

/* The dataset has no array of that name. Succeeds if it has a group, and that is `wanted`. */
static bale_status find_group(bale_group *group, const char *name, bool wanted, bale_error *error) {
    bale_dataset *dataset = group->dataset;
    const bale_path full = bale_group_full_name(group, name);
    bale_attributes *attributes = NULL;
    bale_status status = wanted && dataset->type->attributes
                             ? dataset->type->attributes(&attributes, dataset, full.text, error)
                             : BALE_ERROR_KEY;
    bale_attributes_release(attributes);
    if (status != BALE_ERROR_KEY)
        return status;
    bale_names names = {0};
    char list[400] = "";
    const bale_path folder = bale_path_join(full.text + strlen(group->prefix), "");
    const bool listed = bale_group_members(&names, group, NULL) == BALE_OK;
    const bool found = wanted && bale_names_have(&names, folder.text);
    list_arrays(list, sizeof list, &names);
    bale_names_free(&names);
    return found ? BALE_OK
                 : BALE_FAIL(error, BALE_ERROR_KEY, "there is no such member%s%s",
                             listed ? "; the arrays are " : "", listed ? list : "");
}

/* Releases the array, and sets it to null, if this fails. */
static bale_status trace_member(bale_array **array, const bale_group *group, const char *full,
                                bale_error *error) {
    bale_lineage *origin;
    const bale_status status =
        bale_origin_of_member(&origin, group->origin, full + group->origin_length, error);
    if (status != BALE_OK) {
        bale_release(*array);
        *array = NULL;
    }
    return bale_with_lineage(array, status, origin);
}

/* What the options of its opening ask for. Sets the array to null if this fails. */
static bale_status dress_member(bale_array **array, const bale_group *group, const char *full,
                                bale_error *error) {
    bale_dataset *dataset = group->dataset;
    BALE_TRY(bale_make_closable(array, group->path, error));
    if (dataset->physical)
        BALE_TRY(bale_show_physical(array, error));
    if (!dataset->unlabelled)
        return bale_label_member(array, dataset, full, error);
    bale_variable_ignore_labels(*array);
    return BALE_OK;
}

static bale_status get(bale_array **array, bale_group **subgroup, bale_group *group,
                       const char *name, bool as_given, bale_error *error) {
    if (array)
        *array = NULL;
    if (subgroup)
        *subgroup = NULL;
    if (!group || !name)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "bale_group_get: `%s` is null",
                         group ? "name" : "group");
    BALE_TRY(bale_group_enter(group, error));
    bale_dataset *dataset = group->dataset;
    const bale_path full = bale_group_full_name(group, name);
    const bool itself = !name[*name == '/'];
    bale_status status =
        array && !itself ? dataset->type->open(array, dataset, full.text, error) : BALE_ERROR_KEY;
    if (status == BALE_OK && !dataset->borrowed) {
        status = dress_member(array, group, full.text, error);
    } else if (status == BALE_OK && !as_given && !dataset->unlabelled) {
        status = bale_label_borrowed(array, dataset, full.text, error);
    } else if (status == BALE_ERROR_KEY) {
        status =
            itself && subgroup ? BALE_OK : find_group(group, itself ? "." : name, subgroup, error);
        if (status == BALE_OK && subgroup)
            status = bale_group_of(subgroup, dataset, group->path, full.text, error);
    }
    if (status == BALE_OK && subgroup && *subgroup) {
        (*subgroup)->origin = bale_lineage_retain(group->origin);
        (*subgroup)->origin_length = group->origin_length;
    } else if (status == BALE_OK && array && *array && group->origin) {
        status = trace_member(array, group, full.text, error);
    }
    return bale_group_leave(group,
                            BALE_EXPLAIN(status, error, "open %s::%s", group->path, full.text));
}

bale_status bale_group_get(bale_array **array, bale_group **subgroup, bale_group *group,
                           const char *name, bale_error *error) {
    return get(array, subgroup, group, name, false, error);
}

bale_status bale_group_array(bale_array **array, bale_group *group, const char *name,
                             bale_error *error) {
    return get(array, NULL, group, name, true, error);
}

static bale_status pin_dataset(bale_dataset **pinned, bale_dataset *dataset, bale_error *error) {
    bale_repository *repository;
    if (!dataset->repository) {
        *pinned = bale_dataset_retain(dataset);
        return BALE_OK;
    }
    BALE_TRY(bale_repository_pin(&repository, dataset->repository, error));
    const bale_status status = bale_dataset_of(pinned, repository, error);
    bale_repository_release(repository);
    BALE_TRY(status);
    (*pinned)->physical = dataset->physical;
    (*pinned)->unlabelled = dataset->unlabelled;
    return BALE_OK;
}

bale_status bale_group_pin(bale_group **pinned, bale_group *group, bale_error *error) {
    bale_dataset *dataset;
    BALE_TRY(bale_group_enter(group, error));
    BALE_TRY(bale_group_leave(group, pin_dataset(&dataset, group->dataset, error)));
    const bale_status status =
        bale_group_of(pinned, dataset, group->path, bale_group_full_name(group, "").text, error);
    bale_dataset_release(dataset);
    return status;
}

bale_status bale_group_only_array(bale_array **array, bale_group *group, bale_error *error) {
    bale_path finest;
    BALE_TRY(bale_group_finest_level(&finest, group, error));
    if (*finest.text)
        return bale_group_get(array, NULL, group, finest.text, error);
    bale_names names = {0};
    bale_status status = bale_group_members(&names, group, error);
    const char *only = NULL;
    if (status == BALE_OK)
        status = bale_group_data_variable(&only, &names, group, error);
    char list[400] = "";
    list_arrays(list, sizeof list, &names);
    if (status == BALE_OK)
        status = only ? bale_group_get(array, NULL, group, only, error)
                      : BALE_FAIL(error, BALE_ERROR_VALUE,
                                  "open %.400s: it is a group, so name one of its arrays "
                                  "(name=, or FILE::NAME); they are %s",
                                  group->path, list);
    bale_names_free(&names);
    return status;
}
