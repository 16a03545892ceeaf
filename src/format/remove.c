/* Removing a path, but only one that a driver knows for its own. */
#include "format/driver.h"

#include "format/staging.h"
#include "store/object_file.h"
#include "store/tree.h"

#include <errno.h>

/* Releases the file. */
static bale_status find_owner_of_file(const bale_driver **driver, bale_file *file,
                                      bale_error *error) {
    const bale_status status = bale_driver_of_file(driver, file, error);
    bale_file_release(file);
    BALE_TRY(status);
    return *driver && !(*driver)->unmarked ? BALE_OK
                                           : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                                                       "it is neither an array's file nor its "
                                                       "folder, as far as its first bytes tell");
}

static bale_status find_owner(const bale_driver **driver, bale_context *context, const char *path,
                              bool is_folder, bale_error *error) {
    if (is_folder) {
        BALE_TRY(bale_driver_of_folder(driver, context, path, error));
        return *driver ? BALE_OK
                       : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                                   "it is a folder, but not an array or a Zarr group, so it stays");
    }
    bale_file *file;
    BALE_TRY(bale_file_open(&file, context, path, false, error));
    return find_owner_of_file(driver, file, error);
}

/* Of a link only that goes, as with any other program: what it leads to may be someone else's. */
static bale_status remove_owned(bale_context *context, const char *own, const char *resolved,
                                bool is_folder, bale_error *error) {
    const bale_driver *driver;
    BALE_TRY(find_owner(&driver, context, resolved, is_folder, error));
    const bool is_link = strcmp(own, resolved) != 0;
    if (driver->remove && !is_link)
        return driver->remove(context, resolved, error);
    BALE_TRY(bale_io_checked(BALE_IO(context, remove, own), "remove", own, error));
    BALE_TRY(bale_path_sync(context, own, error));
    return is_link && driver->unlinked ? driver->unlinked(context, own, error) : BALE_OK;
}

static bale_status remove_key(bale_store *store, const char *key, bale_spool *spool,
                              bale_error *error) {
    bale_file *file = NULL;
    if (*key && !bale_store_can(store, BALE_STORE_SESSION))
        BALE_TRY(bale_object_file_open(&file, store, key, spool, error));
    if (file && file->state.size == 0) /* some servers show a folder so */
        bale_file_release(file);
    else if (file) {
        BALE_TRY(find_owner_of_file(&(const bale_driver *){NULL}, file, error));
        return bale_store_delete(store, key, error);
    }
    bool found = false;
    for (const bale_driver *const *row = bale_drivers; *row && !found; row++)
        if ((*row)->remove_key)
            BALE_TRY((*row)->remove_key(&found, store, key, error));
    return bale_io_checked(found ? 0 : ENOENT, "find", bale_store_path(store, key).text, error);
}

static bale_status remove_url(bale_context *context, const char *url, bale_error *error) {
    bale_store *store = NULL;
    bale_spool *spool;
    bale_path key;
    BALE_TRY(bale_spool_new(&spool, context, NULL, error));
    bale_status status = bale_store_open_top(&store, &key, context, url, NULL, error);
    if (status == BALE_OK)
        status = remove_key(store, key.text, spool, error);
    bale_store_release(store);
    bale_spool_release(spool);
    return BALE_EXPLAIN(status, error, "remove %s", bale_path_shown(url).text);
}

bale_status bale_remove_path(bale_context *context, const char *path, bale_error *error) {
    if (bale_is_url(path))
        return remove_url(context, path, error);
    bale_file_state state;
    bale_path resolved, own;
    if (bale_path_resolve(&resolved, context, path, "remove", NULL) == BALE_OK)
        bale_staging_reclaim(context, resolved.text);
    BALE_TRY(bale_io_checked(BALE_IO(context, inspect, path, &state), "remove",
                             bale_path_shown(path).text, error));
    BALE_TRY(bale_path_resolve(&resolved, context, path, "remove", error));
    BALE_TRY(bale_path_resolve_folder(&own, context, path, "remove", error));
    const bale_status status =
        remove_owned(context, own.text, resolved.text, state.is_folder, error);
    return BALE_EXPLAIN(status, error, "remove %s", path);
}
