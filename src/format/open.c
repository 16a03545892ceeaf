/* From a path or a URL to the driver that opens it. */
#include "format/driver.h"

#include "format/staging.h"
#include "store/object_file.h"
#include "store/zip.h"

#include <errno.h>
#include <strings.h>

static bool is_empty(const bale_opened *opened) { return !opened->array && !opened->dataset; }

static bale_status read_only(bale_error *error) {
    return BALE_FAIL(
        error, BALE_ERROR_UNSUPPORTED,
        "only a local %s, or Zarr in a store that can be written, can be changed; convert it",
        bale_extensions_with(BALE_FORMAT_CHANGES, 0).text);
}

/* Leaves `opened` empty if no driver knows the store. */
static bale_status open_store(bale_opened *opened, bale_store *store, const bale_opening *opening,
                              bale_error *error) {
    for (const bale_driver *const *row = bale_drivers; *row && is_empty(opened); row++) {
        if ((*row)->open_store)
            BALE_TRY((*row)->open_store(opened, store, opening, error));
        if (!is_empty(opened) && opening->options->writable && !((*row)->can & BALE_FORMAT_CHANGES))
            return read_only(error);
    }
    return BALE_OK;
}

static bale_status open_zip(bale_opened *opened, bale_opening opening, bale_error *error) {
    bale_store *zip = NULL;
    bale_names keys = {0};
    opening.keys = &keys;
    bale_status status = bale_store_of_zip(&zip, &keys, opening.file, error);
    if (status == BALE_OK)
        status = open_store(opened, zip, &opening, error);
    if (status == BALE_OK && is_empty(opened))
        status = BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "it is a zip file with neither .npy files nor a Zarr store");
    bale_names_free(&keys);
    bale_store_release(zip);
    return status;
}

static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    const bale_driver *driver = &bale_raw_driver;
    if (!opening->options->raw)
        BALE_TRY(bale_driver_of_file(&driver, opening->file, error));
    if (opening->options->writable && !(driver && opening->local_path &&
                                        (driver->can & BALE_FORMAT_CHANGES || driver->assignable)))
        return read_only(error);
    if (!driver)
        return open_zip(opened, *opening, error);
    if (!driver->open)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "this build of bale has no %s",
                         driver->name);
    return driver->open(opened, opening, error);
}

static bale_status open_folder(bale_opened *opened, bale_store *store, const bale_opening *opening,
                               bale_error *error) {
    char names[200] = "";
    BALE_TRY(open_store(opened, store, opening, error));
    if (!is_empty(opened))
        return BALE_OK;
    for (const bale_driver *const *row = bale_drivers; *row; row++)
        for (const char *const *name = (*row)->documents; *name; name++)
            bale_text_append(names, sizeof names, "%s%s", *names ? " or " : "", *name);
    return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it is a folder without %s, so not an array",
                     names);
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
    bale_status status = state.is_folder ? open_folder(opened, store, &opening, error)
                         : opening.one_of_many
                             ? bale_object_file_open(&opening.file, store, "", opening.spool, error)
                             : bale_file_open(&opening.file, context, resolved.text,
                                              opening.options->writable, error);
    const bool has_path = status != BALE_OK && !state.is_folder; /* in its error */
    if (status == BALE_OK && !state.is_folder)
        status =
            opening.file ? open_file(opened, &opening, error) : bale_file_was_changed(path, error);
    if (status == BALE_OK && opening.file && !opened->follows) {
        bale_file_state after = {0};
        BALE_IO(context, inspect, path, &after); /* a file that has gone matches none */
        opened->stamp = bale_stamp_of(&state, &after);
        status = bale_holdings_add_file(opening.holdings, opening.file, error);
    }
    bale_file_release(opening.file);
    bale_store_release(store);
    return has_path || opened->follows ? status : BALE_EXPLAIN(status, error, "open %s", path);
}

/* A store is absent for a moment, or for good if its writer is killed, where replacing it takes
 * several steps. */
static bale_status open_local(bale_opened *opened, bale_opening opening, bale_context *context,
                              const char *path, bale_error *error) {
    bale_path resolved;
    const bale_status status = open_present(opened, opening, context, path, error);
    if (status == BALE_OK || !is_empty(opened) ||
        bale_path_resolve(&resolved, context, path, "open", NULL) != BALE_OK ||
        !bale_staging_recover(context, resolved.text))
        return status;
    return open_present(opened, opening, context, path, error);
}

/* What a server makes of a folder, or of a login. It would pass for a table. */
static bool is_web_page(bale_file *file) {
    char head[128] = "";
    if (bale_file_read(file, head, bale_min(file->state.size, sizeof head - 1), 0, NULL) != BALE_OK)
        return false;
    const char *start = head + strspn(head, " \t\r\n");
    return strncasecmp(start, "<!doctype html", 14) == 0 || strncasecmp(start, "<html", 5) == 0;
}

/* Leaves `opened` empty if the server has no such thing. */
static bale_status try_remote(bale_opened *opened, bale_opening opening, bale_store *store,
                              bool as_file, bale_error *error) {
    if (!as_file)
        return opening.options->raw ? BALE_OK : open_store(opened, store, &opening, error);
    BALE_TRY(bale_object_file_open(&opening.file, store, "", opening.spool, error));
    const bool is_data = opening.file && (opening.options->raw || !is_web_page(opening.file));
    const bale_status status = is_data ? open_file(opened, &opening, error) : BALE_OK;
    if (is_data) {
        const bale_file_state told = {opening.file->state.size, opening.file->tag};
        opened->stamp = bale_stamp_of(&told, &told);
    }
    bale_file_release(opening.file);
    return status;
}

/* A URL names a file or a tree, and its extension tells which to try first. A refusal may
 * only mean that the server hides what it lacks. */
static bale_status find_remote(bale_opened *opened, const bale_opening *opening, bale_store *store,
                               bale_error *error) {
    const char *extension = strrchr(strrchr(store->name, '/'), '.');
    const bale_driver *named = extension ? bale_driver_of_path(&(size_t){0}, extension) : NULL;
    const bool as_file = extension && !(named && named->can & BALE_FORMAT_TREE);
    bale_error first = {0};
    const bale_status status = try_remote(opened, *opening, store, as_file, &first);
    if (is_empty(opened) && (status == BALE_OK || first.os_error == EACCES)) {
        const bale_status second = try_remote(opened, *opening, store, !as_file, error);
        if (status == BALE_OK ? second != BALE_OK : !is_empty(opened))
            return second;
    }
    if (status != BALE_OK && error)
        *error = first;
    if (status != BALE_OK || !is_empty(opened))
        return status;
    bale_error_set(error, BALE_ERROR_IO, "the server has no such file or Zarr store");
    if (error)
        error->os_error = ENOENT;
    return BALE_ERROR_IO;
}

static bale_status open_remote(bale_opened *opened, const bale_opening *opening,
                               bale_context *context, const char *url, bale_error *error) {
    bale_store *store = NULL;
    bale_status status = bale_store_open(&store, context, url, opening->options->remote, error);
    if (status == BALE_OK && opening->options->writable &&
        !bale_store_can(store, BALE_STORE_WRITES))
        status =
            BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                      "%s can only be read, so nothing in it can be changed", store->type->name);
    if (status == BALE_OK)
        status = find_remote(opened, opening, store, error);
    bale_store_release(store);
    return BALE_EXPLAIN(status, error, "open %s", bale_path_shown(url).text);
}

bale_status bale_open_location(bale_opened *opened, bale_context *context, const char *location,
                               bale_opening opening, bale_error *error) {
    opening.given = location;
    return bale_is_url(location) ? open_remote(opened, &opening, context, location, error)
                                 : open_local(opened, opening, context, location, error);
}
