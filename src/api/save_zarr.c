/* Saving an array or a group as Zarr. */
#include "api/formats.h"

#include "base/number.h"
#include "format/zarr/types.h"
#include "format/zarr/zarr.h"
#include "graph/text.h"
#include "kinds/dispatch.h"
#include "mutate/change.h"

static bale_status constant_of(bale_value *value, bale_array *uniform, bale_error *error) {
    const int64_t ones[BALE_MAX_DIMS] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    return bale_read(value, sizeof *value, uniform, bale_origin, ones, error);
}

static bale_status storable(bale_array **values, bale_array *array, const bale_dtype *dtype,
                            int format, bale_error *error) {
    BALE_TRY(
        bale_zarr_storable(&dtype, dtype ? dtype : array->dtype, format, array->context, error));
    bale_builder in = {array->context, .error = error};
    return bale_build_finish(values, &in,
                             dtype->kind == 'T' ? bale_build_as_text(&in, array, 'T')
                                                : bale_build_cast(&in, array, dtype));
}

static bale_status add_array(bale_zarr_staging *staging, const char *name, bale_state source,
                             bale_storage storage, bale_error *error) {
    bale_array *values, *target = NULL;
    bale_value constant = {{0}};
    BALE_TRY(storable(&values, source.version, storage.dtype, staging->storage.zarr_format, error));
    storage.dtype = values->dtype;
    const bool uniform =
        values->uniform && bale_array_size(values) && !bale_is_opaque(values->dtype);
    bale_status status = uniform ? constant_of(&constant, values, error) : BALE_OK;
    if (status == BALE_OK)
        status = bale_zarr_add_array(&target, staging, name, source, &storage,
                                     uniform ? &constant : NULL, error);
    if (status == BALE_OK)
        status = bale_variable_begin(target, error);
    if (status == BALE_OK)
        status = bale_variable_end(target, bale_write_box(target, NULL, values, error), error);
    bale_release(target);
    bale_release(values);
    return status;
}

/* Also gives the path that it will have. */
static bale_status begin(bale_zarr_staging *staging, bale_path *whole, bale_context *context,
                         const bale_storage *storage, bale_error *error) {
    bale_path root, name;
    bale_split_zarr_path(&root, &name, storage->path);
    BALE_TRY(bale_path_resolve(whole, context, root.text, "create", error));
    BALE_TRY(bale_zarr_begin(staging, context, whole->text, name.text, storage, error));
    bale_text_append(whole->text, sizeof whole->text, "/%s", name.text);
    return BALE_OK;
}

bale_status bale_store_zarr(bale_array **result, bale_state source, const bale_storage *storage,
                            bale_error *error) {
    bale_context *context = source.version->context;
    bale_zarr_staging staging;
    bale_path path;
    BALE_TRY(begin(&staging, &path, context, storage, error));
    BALE_TRY(bale_zarr_end(&staging, add_array(&staging, "", source, *storage, error), error));
    return bale_open(result, context, path.text,
                     &(bale_open_options){true, storage->no_sync, .as_stored = true}, error);
}

static bale_status add_group(bale_zarr_staging *staging, bale_group *group, const char *name,
                             bale_error *error) {
    bale_attributes *attributes;
    BALE_TRY(bale_group_attributes(&attributes, group, name, error));
    const bale_status status = bale_zarr_add_group(staging, name, attributes, error);
    bale_attributes_release(attributes);
    return status;
}

static void check_zarr(bale_builder *in, bale_array *array, const bale_storage *storage) {
    BALE_MAKE(in, storable(&in->next, array, NULL, storage->zarr_format, in->error));
}

/* Releases an array that the target cannot hold. */
static bale_status keep_if_held(bale_array **array, const char *name, bale_target_check *check,
                                const bale_storage *storage, bale_error *error) {
    bale_builder in = {(*array)->context, .error = error};
    bale_array *snapshot = bale_build_snapshot(&in, *array);
    const bool readable = bale_build_ok(&in);
    if (bale_require_dense(&in, snapshot))
        check(&in, snapshot, storage);
    const bale_status status = bale_build_finish(NULL, &in, NULL);
    if (status == BALE_OK)
        return BALE_OK;
    bale_release(*array);
    *array = NULL;
    bale_error_prefix(error, "%s", name);
    return readable && status == BALE_ERROR_VALUE ? BALE_ERROR_TYPE : status;
}

bale_status bale_member_to_save(bale_array **array, bale_group *group, const char *name,
                                bale_target_check *check, const bale_storage *storage,
                                const bale_group_save_options *options, bale_error *error) {
    bale_error cause;
    bale_status status = bale_group_get(array, NULL, group, name, &cause);
    if (status == BALE_OK && options && options->skipped)
        status = keep_if_held(array, name, check, storage, &cause);
    const bool lacking = status == BALE_ERROR_TYPE || status == BALE_ERROR_UNSUPPORTED;
    if (lacking && options && options->skipped) {
        options->skipped(options->user, name, cause.message);
        return BALE_OK;
    }
    if (lacking)
        bale_text_append(
            cause.message, sizeof cause.message,
            "; to copy the rest, ask to skip it (skip_unsupported=True, or --skip-unsupported)");
    if (status != BALE_OK && error)
        *error = cause;
    return status;
}

static bale_status add_member(bale_zarr_staging *staging, bale_group *group, const char *name,
                              const bale_group_save_options *options, bale_moment *moment,
                              bale_error *error) {
    bale_array *array;
    BALE_TRY(
        bale_member_to_save(&array, group, name, check_zarr, &staging->storage, options, error));
    if (!array)
        return BALE_OK;
    bale_storage storage = staging->storage;
    const int ndim = array->shape.ndim;
    if (storage.chunks.ndim != ndim)
        storage.chunks.ndim = 0;
    if (!ndim || !storage.shards[ndim - 1] || (ndim < BALE_MAX_DIMS && storage.shards[ndim]))
        storage.shards[0] = 0;
    bale_state state;
    bale_status status =
        bale_state_to_copy(&state, &(bool){false}, array, &storage, true, moment, error);
    if (status == BALE_OK)
        status = add_array(staging, name, state, storage, error);
    bale_state_release(state);
    bale_release(array);
    return BALE_EXPLAIN(status, error, "%s", name);
}

static bale_status add_members(bale_zarr_staging *staging, bale_group *group,
                               const bale_group_save_options *options, bale_error *error) {
    bale_names names = {0};
    bale_moment moment = {0};
    bale_status status = bale_group_members(&names, group, error);
    if (status == BALE_OK)
        status = add_group(staging, group, "", error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        char *name = names.items[i], *last = name + strlen(name) - 1;
        const bool is_group = *last == '/';
        status = bale_key_check(name, error);
        if (is_group)
            *last = '\0';
        if (status == BALE_OK)
            status = is_group ? add_group(staging, group, name, error)
                              : add_member(staging, group, name, options, &moment, error);
    }
    bale_moment_end(&moment);
    bale_names_free(&names);
    return status;
}

bale_status bale_group_save(bale_group *group, const char *path, const bale_storage *given,
                            const bale_group_save_options *options, bale_error *error) {
    BALE_REQUIRE(group, error);
    BALE_REQUIRE(path, error);
    const bale_format *format = bale_format_by_name(path);
    bale_storage storage = given ? *given : (bale_storage){0};
    storage.path = path;
    if (format && format->archive && !bale_is_url(path))
        return bale_save_archive(group, format, &storage, options, error);
    if (!format || format->store != bale_store_zarr || bale_is_url(path)) {
        bale_array *array = NULL;
        bale_status status = bale_group_only_array(&array, group, error);
        if (status == BALE_ERROR_VALUE && error)
            bale_text_append(error->message, sizeof error->message,
                             "; only a local .zarr, .npz or .safetensors takes a whole group");
        if (status == BALE_OK)
            status = bale_save(array, path, given, error);
        bale_release(array);
        return status;
    }
    if (storage.dtype || storage.keep_bits)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "a dtype or keep_bits would change all arrays of the group, coordinates "
                         "too; name one array");
    bale_zarr_staging staging;
    bale_path whole;
    BALE_TRY(begin(&staging, &whole, group->context, &storage, error));
    return bale_zarr_end(&staging, add_members(&staging, group, options, error), error);
}
