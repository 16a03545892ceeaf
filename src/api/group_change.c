/* Changing an open group: its members, its attributes and its tags. */
#include "api/group_labels.h"

#include "array/attribute_types.h"
#include "array/json.h"
#include "base/memory.h"
#include "format/members.h"
#include "store/tree.h"

/* Enters a group whose format has these flags. `what` is for the error of one that lacks them. */
static bale_status enter_for(bale_group *group, unsigned can, const char *what, bale_error *error) {
    BALE_REQUIRE(group, error);
    const bale_driver *driver = bale_driver_named(group->format);
    if (!driver || can & ~driver->can)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "a group in %s has no %s; save it as %s, and open that", group->format,
                         what, bale_extensions_with(can | BALE_FORMAT_GROUPS, 0).text);
    return bale_group_enter(group, error);
}

bale_status bale_group_enter_to_change(bale_group *group, bale_error *error) {
    BALE_TRY(enter_for(group, BALE_FORMAT_CHANGES, "members that can be set or removed", error));
    if (group->dataset->root)
        return BALE_OK;
    return bale_group_leave(
        group, BALE_FAIL(error, BALE_ERROR_VALUE,
                         "%.800s is read-only; open it with mode 'r+' to change it", group->path));
}

static bale_status begin_for(bale_group *group, const char *what, bale_error *error) {
    BALE_TRY(enter_for(group, BALE_FORMAT_COMMITS, what, error));
    return bale_group_leave(group, bale_repository_begin(group->repository, group, error));
}

bale_status bale_group_begin(bale_group *group, bale_error *error) {
    return begin_for(group, "transactions over its members", error);
}

bale_status bale_group_commit(bale_group *group, bale_error *error) {
    BALE_REQUIRE(group, error);
    if (!group->repository)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "the group has no transaction");
    return bale_repository_end(group->repository, group,
                               bale_check_resized(group->repository, group->context, error), error);
}

void bale_group_rollback(bale_group *group) {
    if (group && group->repository)
        bale_repository_end(group->repository, group, BALE_ERROR_CANCELLED, NULL);
}

bale_status bale_group_snapshot(bale_group **snapshot, bale_group *group, bale_error *error) {
    BALE_OUTPUT(snapshot, error);
    BALE_TRY(enter_for(group, BALE_FORMAT_COMMITS, "commits that cover all members", error));
    return bale_group_leave(
        group,
        bale_repository_in_transaction(group->repository)
            ? BALE_FAIL(error, BALE_ERROR_VALUE,
                        "a group has no snapshot within a transaction; take those of its arrays")
            : bale_group_pin(snapshot, group, error));
}

bale_status bale_group_compact(bale_group *group, bale_error *error) {
    bale_status status = begin_for(group, "dead space to give back", error);
    if (status == BALE_OK) {
        bale_repository_force_tidy(group->repository);
        status = bale_group_commit(group, error);
    }
    return BALE_EXPLAIN(status, error, "compact");
}

static bale_status remove_member(bale_group *group, const char *name, bale_error *error) {
    bale_dataset *dataset = group->dataset;
    if (dataset->repository) {
        BALE_TRY(bale_repository_begin(dataset->repository, group, error));
        return bale_repository_end(dataset->repository, group,
                                   bale_member_remove(dataset->repository, name, error), error);
    }
    if (dataset->store) {
        bool found;
        BALE_TRY(bale_driver_named(dataset->type->format)
                     ->remove_key(&found, dataset->store, bale_key_join(dataset->key, name).text,
                                  error));
        return found ? BALE_OK : bale_no_such_member(error);
    }
    const bale_path path = bale_path_join(dataset->root, name);
    const bale_driver *owner;
    BALE_TRY(bale_driver_of_folder(&owner, group->context, path.text, error));
    return owner ? bale_remove_path(group->context, path.text, error) : bale_no_such_member(error);
}

bale_status bale_group_remove(bale_group *group, const char *name, bale_error *error) {
    BALE_REQUIRE(name, error);
    BALE_TRY(bale_group_enter_to_change(group, error));
    bale_path full;
    bale_status status = bale_group_member_name(&full, group, name, error);
    if (status == BALE_OK)
        status = remove_member(group, full.text, error);
    return bale_group_leave(group,
                            BALE_EXPLAIN(status, error, "remove %s::%s", group->path, full.text));
}

/* Deletes if `packed` is null. */
static bale_status edit_attribute(bale_group *group, const char *name, const bale_bytes *packed,
                                  const bale_dtype *dtype, bale_error *error) {
    const bale_path own = bale_group_full_name(group, "");
    bale_state *state;
    const bale_status status = bale_member_edit(&state, group->repository, own.text, error);
    if (status == BALE_ERROR_KEY || (status == BALE_OK && state->version))
        return BALE_FAIL(error, BALE_ERROR_KEY, "%.600s::%.200s has been removed", group->path,
                         own.text);
    BALE_TRY(status);
    if (!packed && !bale_attributes_find(state->attributes, name))
        return BALE_FAIL(error, BALE_ERROR_KEY, "the group has none of that name");
    BALE_TRY(bale_attributes_replace(&state->attributes, group->context, name, packed, error));
    return bale_attributes_set_type(&state->attributes, group->context, name, dtype, error);
}

static bale_status replace_attribute(bale_group *group, const char *name, const bale_bytes *packed,
                                     const bale_dtype *dtype, bale_error *error) {
    BALE_TRY(begin_for(group, "attributes that can change", error));
    return bale_repository_end(group->repository, group,
                               edit_attribute(group, name, packed, dtype, error), error);
}

bale_status bale_group_attribute_set(bale_group *group, const char *name, const bale_dtype *dtype,
                                     const char *json, bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(name, error);
    BALE_REQUIRE(json, error);
    bale_bytes packed = {0};
    bale_status status =
        bale_value_encode(&packed, group->context, BALE_AS_JSON, json, strlen(json), error);
    if (status == BALE_OK)
        status = replace_attribute(group, name, &packed, dtype, error);
    bale_bytes_release(&packed);
    return BALE_EXPLAIN(status, error, "attribute '%s'", name);
}

bale_status bale_group_attribute_delete(bale_group *group, const char *name, bale_error *error) {
    BALE_REQUIRE(name, error);
    const bale_status status = replace_attribute(group, name, NULL, NULL, error);
    return BALE_EXPLAIN(status, error, "attribute '%s'", name);
}

static bale_status change_tag(bale_group *group, const char *tag, bool remove, bale_error *error) {
    BALE_REQUIRE(tag, error);
    BALE_TRY(enter_for(group, BALE_FORMAT_COMMITS, "tags", error));
    const bale_status status = bale_repository_tag(group->repository, tag, remove, error);
    return bale_group_leave(
        group, BALE_EXPLAIN(status, error, "%s '%.300s'", remove ? "untag" : "tag", tag));
}

bale_status bale_group_tag(bale_group *group, const char *tag, bale_error *error) {
    return change_tag(group, tag, false, error);
}

bale_status bale_group_untag(bale_group *group, const char *tag, bale_error *error) {
    return change_tag(group, tag, true, error);
}

/* The tags' text follows the entries. */
static bale_status copy_log(int64_t *count, bale_bytes *entries, bale_catalog *catalog,
                            bale_error *error) {
    const bale_revision *log;
    BALE_TRY(catalog->type->log(&log, count, catalog, error));
    size_t size = (size_t)*count * sizeof(bale_log_entry);
    for (int64_t i = 1; i < *count; i++)
        size += strlen(log[i].tag) + 1;
    BALE_TRY(bale_bytes_new(entries, catalog->file->context, (int64_t)size, error));
    bale_log_entry *out = entries->data;
    char *text = (char *)(out + *count);
    for (int64_t i = 0; i < *count; i++) {
        out[i] = (bale_log_entry){i ? text : NULL, log[i].number, log[i].time};
        text = i ? stpcpy(text, log[i].tag) + 1 : text;
    }
    return BALE_OK;
}

bale_status bale_group_log(int64_t *count, bale_bytes *entries, bale_group *group,
                           bale_error *error) {
    BALE_REQUIRE(count, error);
    BALE_REQUIRE(entries, error);
    *entries = (bale_bytes){0};
    BALE_TRY(enter_for(group, BALE_FORMAT_COMMITS, "tags", error));
    bale_catalog *catalog;
    bale_status status = bale_repository_catalog(&catalog, group->repository, NULL, error);
    if (status == BALE_OK) {
        status = copy_log(count, entries, catalog, error);
        bale_catalog_release(catalog);
    }
    return bale_group_leave(group, status);
}
