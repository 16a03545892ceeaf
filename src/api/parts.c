/* A save whose chunks other processes put. */
#include "api/api.h"

#include "base/memory.h"
#include "format/saving.h"
#include "format/zarr/ticket.h"

struct bale_parts {
    bale_zarr_staging staging;
    char *ticket;
};

static bale_status begin(bale_parts *self, const bale_saving *saving, bale_array *model,
                         bale_error *error) {
    bale_storage storage = saving->storage;
    storage.dtype = storage.dtype ? storage.dtype : model->dtype;
    if (!saving->store || !(saving->driver->can & BALE_FORMAT_TREE))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "only Zarr at a URL is saved in parts");
    bale_state state;
    BALE_TRY(bale_array_state(&state, model, error));
    bale_status status = bale_zarr_begin_in(&self->staging, saving->store, saving->key,
                                            saving->member, &storage, error);
    if (status == BALE_OK &&
        (status = bale_zarr_issue_ticket(&self->ticket, &self->staging, state, error)) != BALE_OK)
        bale_zarr_end(&self->staging, status, NULL);
    bale_state_release(state);
    return status;
}

bale_status bale_parts_begin(bale_parts **parts, bale_array *model, const char *url,
                             const bale_storage *given, bale_error *error) {
    BALE_OUTPUT(parts, error);
    BALE_REQUIRE(model, error);
    BALE_REQUIRE(url, error);
    BALE_TRY(bale_check_storages(given, 1, error));
    bale_storage storage = given ? *given : (bale_storage){0};
    bale_parts *self;
    bale_saving saving;
    storage.path = url;
    BALE_TRY(BALE_NEW(self, model->context, 1, error));
    bale_saving_start(&saving, model->context, &storage, error);
    if (bale_build_ok(&saving.in))
        bale_build_note(&saving.in, begin(self, &saving, model, error));
    const bale_status status = bale_saving_finish(NULL, &saving);
    if (status == BALE_OK)
        *parts = self;
    else
        bale_free(self);
    return status;
}

const char *bale_parts_ticket(const bale_parts *parts) { return parts ? parts->ticket : NULL; }

bale_status bale_parts_write(bale_array *values, const char *ticket, const int64_t *start,
                             const bale_remote_options *remote, bale_error *error) {
    BALE_REQUIRE(values, error);
    BALE_REQUIRE(ticket, error);
    BALE_REQUIRE(start, error);
    BALE_TRY(bale_check_remote_options(remote, error));
    bale_state state;
    BALE_TRY(bale_array_state(&state, values, error));
    const bale_status status = bale_zarr_use_ticket(ticket, state.version, start, remote, error);
    bale_state_release(state);
    return status;
}

bale_status bale_parts_end(bale_parts *parts, bool keep, bale_error *error) {
    if (!parts)
        return BALE_OK;
    bale_context *context = bale_context_retain(parts->staging.context);
    const bale_status status =
        bale_zarr_end(&parts->staging, keep ? BALE_OK : BALE_ERROR_CANCELLED, error);
    bale_free(parts->ticket);
    bale_free(parts);
    bale_context_release(context);
    return keep ? status : BALE_OK;
}
