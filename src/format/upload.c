#include "format/upload.h"

#include "base/memory.h"
#include "store/tree.h"

#include <errno.h>

static bale_status download(bale_file_upload *self, bale_error *error) {
    bale_file *file;
    BALE_TRY(bale_file_create(&file, self->store->context, self->local.text, error));
    const bale_request whole = {self->key, BALE_WHOLE, self->former.total, .file = file};
    bale_status status = bale_store_get(&self->former, self->store, &whole, error);
    bale_free(self->former.data);
    self->former.data = NULL;
    if (status == BALE_OK && self->former.found)
        status = bale_file_publish(file, false, false, error);
    bale_file_release(file);
    return status;
}

bale_status bale_file_upload_begin(bale_file_upload *self, bale_store *store, const char *key,
                                   bool replace, bool amend, bale_error *error) {
    bale_context *context = store->context;
    bale_path folder;
    *self = (bale_file_upload){store, key};
    BALE_TRY(bale_path_resolve(&folder, context, bale_scratch_folder(context, NULL).text,
                               "make a temporary file in", error));
    self->local = bale_path_hidden(folder.text, BALE_PRIVATE);
    BALE_TRY(bale_store_probe(&self->former, store, key, error));
    if (!self->former.found)
        return BALE_OK;
    return amend ? download(self, error)
                 : bale_io_checked(replace ? 0 : EEXIST, "create", bale_store_path(store, key).text,
                                   error);
}

static bale_status send_file(bale_file_upload *self, bale_file *file, bale_error *error) {
    bale_put put = {self->key, file->state.size, .file = file};
    bool done;
    bale_put_expect(&put, self->store, &self->former);
    BALE_TRY(bale_store_put(self->former.found ? NULL : &done, self->store, &put, error));
    return bale_io_checked(self->former.found || done ? 0 : EEXIST, "create",
                           bale_store_path(self->store, self->key).text, error);
}

/* The file loses its name first, so that a kill does not leave it behind. */
bale_status bale_file_upload_end(bale_file_upload *self, bale_status status, bale_error *error) {
    bale_context *context = self->store->context;
    bale_file *file = NULL;
    if (status == BALE_OK)
        status = bale_file_open(&file, context, self->local.text, false, error);
    if (*self->local.text)
        BALE_IO(context, remove, self->local.text);
    if (status == BALE_OK)
        status = send_file(self, file, error);
    bale_file_release(file);
    return status;
}
