#include "format/zarr/array.h"

#include "format/zarr/attributes.h"
#include "format/zarr/home.h"
#include "format/zarr/rectilinear.h"
#include "format/zarr/text.h"

static bale_status read_rectilinear(bale_array **values, const bale_zarr_site *site,
                                    const bale_zarr_node *node, bale_error *error) {
    bale_array *variable = NULL, *version = NULL;
    BALE_TRY(bale_zarr_open_array(&variable, site, node, false, error));
    bale_status status = bale_array_snapshot(&version, variable, error);
    if (status == BALE_OK && !((bale_zarr *)version)->metadata->rectilinear)
        status = bale_file_was_changed(((bale_zarr *)version)->path, error);
    if (status == BALE_OK)
        status = bale_zarr_rectilinear_array(values, (bale_zarr *)version, error);
    bale_release(version);
    bale_release(variable);
    return status;
}

bale_status bale_zarr_open_any_array(bale_array **array, const bale_zarr_site *site,
                                     const bale_zarr_node *node, bool writable, bale_error *error) {
    const bool is_text = bale_zarr_variable_kind(node) == 'T';
    if (writable || !bale_zarr_is_rectilinear(node->document)) {
        const bale_status status = bale_zarr_open_array(array, site, node, writable, error);
        if (status == BALE_ERROR_OVERFLOW && error && writable)
            bale_text_append(error->message, sizeof error->message, "; so it can only be read");
        if (writable || !is_text ||
            (status != BALE_ERROR_OVERFLOW && status != BALE_ERROR_CORRUPT &&
             status != BALE_ERROR_MEMORY && status != BALE_ERROR_UNSUPPORTED))
            return status;
    }
    bale_state state = {0};
    bale_status status = is_text ? bale_zarr_read_text(&state.version, site, *node, error)
                                 : read_rectilinear(&state.version, site, node, error);
    if (status == BALE_OK)
        status = bale_zarr_node_attributes(&state.attributes, site->store->context, node,
                                           state.version->dtype, error);
    if (status == BALE_OK)
        return bale_variable_fixed(array, state, bale_store_path(site->store, site->prefix).text,
                                   error);
    bale_state_release(state);
    return status;
}
