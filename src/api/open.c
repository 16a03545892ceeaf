/* From a path or a URL to an array or a group. */
#include "api/formats.h"

#include "api/lineage/lineage.h"
#include "convention/convention.h"
#include "format/b2nd/b2nd.h"
#include "format/b2nd/folder.h"
#include "format/raw/raw.h"
#include "format/staging.h"
#include "format/zarr/zarr.h"
#include "kinds/home.h"
#include "store/object_file.h"

#include <errno.h>
#include <strings.h>

static bale_status read_only(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                     "only a local .b2nd file or Zarr folder can be changed; convert it");
}

/* A local frame has commits to follow. It names itself in its errors, so this leaves `named` set.
 */
static bale_status open_file(bale_opened *opened, bool *named, const bale_opening *opening,
                             bale_error *error) {
    static const bale_format raw = {"raw", .open = bale_raw_open};
    const bale_format *format = &raw;
    if (!opening->options->raw)
        BALE_TRY(bale_format_by_content(&format, opening->file, error));
    *named = format->store == bale_store_frame && opening->local_path && !opening->one_of_many;
    if (*named) {
        bale_file *file = opening->file;
        file->eager = !opening->options->no_sync;
        return format->extension
                   ? bale_b2nd_open(&opened->array, file->context, file->path, file,
                                    opening->options, error)
                   : bale_composite_open(&opened->array, file, opening->options, error);
    }
    if (opening->options->writable)
        return read_only(error);
    if (!format->open)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "this build of bale has no %s",
                         format->name);
    return format->open(opened, opening, error);
}

static bale_status open_folder(bale_opened *opened, bool *named, bale_store *store,
                               const bale_open_options *options, bale_error *error) {
    const bale_path index = bale_path_join(store->name, BALE_FOLDER_INDEX);
    const int failure = BALE_IO(store->context, inspect, index.text, &(bale_file_state){0});
    if ((*named = failure != ENOENT)) {
        BALE_TRY(bale_io_checked(failure, "open", store->name, error));
        return bale_b2nd_open(&opened->array, store->context, store->name, NULL, options, error);
    }
    BALE_TRY(bale_zarr_open(opened, store, "", options, error));
    if (!opened->array && !opened->dataset)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is a folder without zarr.json, .zarray, .zgroup or " BALE_FOLDER_INDEX
                         ", so not an array");
    return BALE_OK;
}

static bale_status open_present(bale_opened *opened, bale_opening opening, bale_context *context,
                                const char *path, bale_error *error) {
    bale_file_state state;
    bale_path resolved;
    bale_store *store;
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &state), "open", path, error));
    BALE_TRY(bale_path_resolve(&resolved, context, path, "open", error));
    BALE_TRY(bale_store_of_folder(&store, context, resolved.text, error));
    opening.local_path = resolved.text;
    bool named = !state.is_folder;
    bale_status status = state.is_folder
                             ? open_folder(opened, &named, store, opening.options, error)
                         : opening.one_of_many
                             ? bale_object_file_open(&opening.file, store, "", opening.spool, error)
                             : bale_file_open(&opening.file, context, resolved.text,
                                              opening.options->writable, error);
    if (status == BALE_OK && !state.is_folder) {
        named = false;
        status = opening.file ? open_file(opened, &named, &opening, error)
                              : bale_file_was_changed(path, error);
    }
    if (status == BALE_OK && opening.file && !named) { /* a frame's versions see to their own */
        bale_file_state after = {0};
        BALE_IO(context, inspect, path, &after); /* a file that has gone matches none */
        opened->stamp = bale_stamp_of(&state, &after);
        status = bale_holdings_add_file(opening.holdings, opening.file, error);
    }
    bale_file_release(opening.file);
    bale_store_release(store);
    return named ? status : BALE_EXPLAIN(status, error, "open %s", path);
}

/* A store is absent for a moment, or for good if its writer is killed, where replacing it takes
 * several steps. */
static bale_status open_local(bale_opened *opened, bale_opening opening, bale_context *context,
                              const char *path, bale_error *error) {
    bale_path resolved;
    const bale_status status = open_present(opened, opening, context, path, error);
    if (status == BALE_OK || opened->array || opened->dataset ||
        bale_path_resolve(&resolved, context, path, "open", NULL) != BALE_OK ||
        !bale_staging_recover(context, resolved.text))
        return status;
    return open_present(opened, opening, context, path, error);
}

/* Leaves `opened` empty if the server has no such thing. */
static bale_status try_remote(bale_opened *opened, bale_opening opening, bale_store *store,
                              bool as_file, bale_error *error) {
    if (!as_file)
        return opening.options->raw ? BALE_OK
                                    : bale_zarr_open(opened, store, "", opening.options, error);
    bool named;
    BALE_TRY(bale_object_file_open(&opening.file, store, "", opening.spool, error));
    const bale_status status = opening.file ? open_file(opened, &named, &opening, error) : BALE_OK;
    if (opening.file) {
        const bale_file_state told = {opening.file->state.size, opening.file->tag};
        opened->stamp = bale_stamp_of(&told, &told);
    }
    bale_file_release(opening.file);
    return status;
}

/* A URL names a file or a Zarr store, and its extension tells which to try first. A refusal may
 * only mean that the server hides what it lacks. */
static bale_status find_remote(bale_opened *opened, const bale_opening *opening, bale_store *store,
                               bale_error *error) {
    const char *extension = strrchr(strrchr(store->name, '/'), '.');
    const bool as_file = extension && strcasecmp(extension, ".zarr") != 0;
    bale_error first = {0};
    const bale_status status = try_remote(opened, *opening, store, as_file, &first);
    if (!opened->array && !opened->dataset && (status == BALE_OK || first.os_error == EACCES)) {
        const bale_status second = try_remote(opened, *opening, store, !as_file, error);
        if (status == BALE_OK ? second != BALE_OK : opened->array || opened->dataset)
            return second;
    }
    if (status != BALE_OK && error)
        *error = first;
    if (status != BALE_OK || opened->array || opened->dataset)
        return status;
    bale_error_set(error, BALE_ERROR_IO, "the server has no such file or Zarr store");
    if (error)
        error->os_error = ENOENT;
    return BALE_ERROR_IO;
}

static bale_status open_remote(bale_opened *opened, const bale_opening *opening,
                               bale_context *context, const char *url, bale_error *error) {
    bale_store *store = NULL;
    bale_status status =
        opening->options->writable
            ? read_only(error)
            : bale_store_open(&store, context, url, opening->options->remote, error);
    if (status == BALE_OK)
        status = find_remote(opened, opening, store, error);
    bale_store_release(store);
    return BALE_EXPLAIN(status, error, "open %s", bale_path_shown(url).text);
}

const char *bale_split_name_off(bale_path *path, bale_context *context, const char *given) {
    const bool is_url = bale_is_url(given);
    const char *from = is_url ? strchrnul(strstr(given, "://") + 3, '/') : given,
               *mark = strstr(from, "::");
    if (mark && !is_url && BALE_IO(context, inspect, given, &(bale_file_state){0}) == 0)
        mark = NULL;
    path->text[0] = '\0';
    bale_text_append(path->text, sizeof path->text, "%.*s",
                     (int)(mark ? (size_t)(mark - given) : strlen(given)), given);
    return mark ? mark + 2 : NULL;
}

static bale_status pick(bale_array **array, bale_group **group, const bale_opened *opened,
                        const char *path, const char *name, bale_error *error) {
    const bool named = name && name[strspn(name, "/")];
    if (opened->array && (named || !array))
        return BALE_FAIL(error, named ? BALE_ERROR_KEY : BALE_ERROR_TYPE,
                         "open %.800s: it is one array, and not a group", path);
    if (opened->array) {
        *array = bale_retain(opened->array);
        return BALE_OK;
    }
    bale_group *root, *found = NULL;
    BALE_TRY(bale_group_of(&root, opened->dataset, path, "", error));
    bale_status status = bale_group_get(array, &found, root, named ? name : "", error);
    if (found && !group)
        status = bale_group_only_array(array, found, error);
    if (group)
        *group = found;
    else
        bale_group_release(found);
    bale_group_release(root);
    return status;
}

static bale_status open_path(bale_array **array, bale_group **group, uint64_t *stamp,
                             bale_context *context, const char *given, bale_opening opening,
                             bale_error *error) {
    const bale_open_options *options = opening.options;
    bale_path path;
    if (strlen(given) >= sizeof path.text)
        return bale_io_checked(ENAMETOOLONG, "open", bale_path_shown(given).text, error);
    const char *name = bale_split_name_off(&path, context, given);
    const bale_path shown = bale_path_shown(path.text);
    if (name && options->name)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "open %.800s: it is given two names", shown.text);
    bale_opened opened = {0};
    opening.given = path.text;
    bale_status status = bale_is_url(path.text)
                             ? open_remote(&opened, &opening, context, path.text, error)
                             : open_local(&opened, opening, context, path.text, error);
    if (status == BALE_OK && opened.dataset)
        opened.dataset->physical = !options->as_stored;
    if (status == BALE_OK && opened.array)
        status = bale_make_closable(&opened.array, shown.text, error);
    if (status == BALE_OK && opened.array && !options->as_stored) {
        status = bale_show_physical(&opened.array, error);
        status = BALE_EXPLAIN(status, error, "open %s", shown.text);
    }
    if (status == BALE_OK)
        status = pick(array, group, &opened, shown.text, name ? name : options->name, error);
    *stamp = opened.stamp;
    bale_release(opened.array);
    bale_dataset_release(opened.dataset);
    if (status != BALE_OK || !array || !*array || !options->dtype ||
        (*array)->dtype == options->dtype)
        return status;
    status = BALE_FAIL(error, BALE_ERROR_TYPE, "open %.800s: it holds %s, not %s; astype converts",
                       shown.text, (*array)->dtype->name, options->dtype->name);
    bale_release(*array);
    *array = NULL;
    return status;
}

static bale_status open_alone(bale_array **array, bale_group **group, bale_context *context,
                              const char *path, const bale_open_options *options,
                              bale_error *error) {
    BALE_REQUIRE(context, error);
    BALE_REQUIRE(path, error);
    bale_holdings *holdings = NULL;
    bale_opening opening = {.holdings = &holdings,
                            .options = options ? options : &(bale_open_options){0}};
    BALE_TRY(bale_spool_new(&opening.spool, context, NULL, error));
    const bale_open_call call = {&path, 1, NULL, opening.options};
    uint64_t stamp;
    bale_status status = open_path(array, group, &stamp, context, path, opening, error);
    if (status == BALE_OK && group && *group) {
        (*group)->holdings = bale_holdings_retain(holdings);
        (*group)->origin_length = strlen((*group)->prefix);
        if ((status = bale_origin_new(&(*group)->origin, context, &call, stamp, error)) !=
            BALE_OK) {
            bale_group_release(*group);
            *group = NULL;
        }
    } else if (status == BALE_OK && array) {
        bale_variable_hold(*array, holdings);
        status = bale_set_origin(array, &call, stamp, error);
    }
    bale_holdings_release(holdings);
    bale_spool_release(opening.spool);
    return status;
}

bale_status bale_open(bale_array **array, bale_context *context, const char *path,
                      const bale_open_options *options, bale_error *error) {
    BALE_OUTPUT(array, error);
    return open_alone(array, NULL, context, path, options, error);
}

bale_status bale_open_any(bale_array **array, bale_group **group, bale_context *context,
                          const char *path, const bale_open_options *options, bale_error *error) {
    BALE_OUTPUT(group, error);
    if (array)
        *array = NULL;
    return open_alone(array, group, context, path, options, error);
}

bale_status bale_open_one_of_many(bale_array **array, uint64_t *stamp, bale_context *context,
                                  const char *path, const bale_open_options *options,
                                  bale_spool *spool, bale_holdings **holdings, bale_error *error) {
    return open_path(
        array, NULL, stamp, context, path,
        (bale_opening){
            .one_of_many = true, .spool = spool, .holdings = holdings, .options = options},
        error);
}
