#include "format/zarr/ticket.h"

#include "base/memory.h"
#include "format/zarr/draft.h"
#include "format/zarr/home.h"
#include "mutate/change.h"

static bale_status spell(char **ticket, const bale_zarr_staging *staging, const char *token,
                         bale_error *error) {
    bale_zarr_node node;
    bale_status status = bale_zarr_node_read(&node, staging->store, "", 0, 0, error);
    json_object *fields = json_object_new_object();
    bool valid = true;
    bale_json_set(fields, "url", json_object_new_string(staging->store->name), &valid);
    bale_json_set(fields, "token", json_object_new_string(token), &valid);
    bale_json_set(fields, "keep_bits", json_object_new_int(staging->storage.keep_bits), &valid);
    bale_json_set(fields, "tolerance", json_object_new_double(staging->storage.tolerance), &valid);
    bale_json_set(fields, "node", json_object_get(node.document), &valid);
    const char *text = valid ? json_object_to_json_string(fields) : NULL;
    if (status == BALE_OK)
        status = text ? bale_copy_text(ticket, staging->context, text, error)
                      : bale_allocated(false, error);
    json_object_put(fields);
    bale_zarr_node_free(&node);
    return status;
}

bale_status bale_zarr_issue_ticket(char **ticket, bale_zarr_staging *staging, bale_state model,
                                   bale_error *error) {
    const bale_dtype *dtype;
    bale_array *array;
    BALE_TRY(bale_zarr_storable(&dtype, staging->storage.dtype, staging->storage.zarr_format,
                                staging->context, error));
    if (dtype->kind == 'T')
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "strings of any length are not saved in parts");
    staging->storage.dtype = dtype;
    BALE_TRY(bale_zarr_add_array(&array, staging, "", model, &staging->storage, NULL, error));
    bale_release(array);
    const char *token;
    BALE_TRY(bale_zarr_draft_share(&token, staging->store, error));
    return spell(ticket, staging, token, error);
}

static bale_status check_box(const bale_zarr_metadata *metadata, const bale_extents *count,
                             const int64_t *start, bale_error *error) {
    bool whole = count->ndim == metadata->shape.ndim;
    for (int axis = 0; whole && axis < count->ndim; axis++) {
        const int64_t chunk = metadata->chunk.length[axis], length = count->length[axis];
        const int64_t left = start[axis] < 0 ? -1 : metadata->shape.length[axis] - start[axis];
        whole =
            start[axis] % chunk == 0 && (length == left || (length < left && length % chunk == 0));
    }
    return whole
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_VALUE,
                           "a part of the shape %s is not made of whole chunks %s of the array",
                           bale_format_shape(count).text, bale_format_shape(&metadata->chunk).text);
}

static bale_status write_part(bale_store *draft, json_object *fields, bale_array *values,
                              const int64_t *start, bale_error *error) {
    const bale_zarr_site site = {draft, "", .newborn = true,
                                 json_object_get_int(bale_json_get(fields, "keep_bits")),
                                 json_object_get_double(bale_json_get(fields, "tolerance"))};
    json_object *document = bale_json_get(fields, "node");
    bale_zarr_node node = {0}; /* it borrows the document */
    bale_array *array;
    BALE_TRY(bale_zarr_node_make(&node, bale_json_get(document, "node_type") ? 3 : 2, document,
                                 NULL, error));
    BALE_TRY(bale_zarr_open_array(&array, &site, &node, true, error));
    const bale_zarr *first = (bale_zarr *)bale_variable_known(array).version;
    bale_builder in = {values->context, .error = error};
    values = bale_build_cast(&in, values, array->dtype);
    if (BALE_STEP(&in, check_box(first->metadata, &values->shape, start, error)) &&
        BALE_STEP(&in, bale_variable_begin(array, error)))
        bale_build_note(
            &in, bale_variable_end(array, bale_write_box(array, start, values, error), error));
    bale_release(array);
    return bale_build_finish(NULL, &in, NULL);
}

bale_status bale_zarr_use_ticket(const char *ticket, bale_array *values, const int64_t *start,
                                 const bale_remote_options *remote, bale_error *error) {
    json_object *fields;
    bale_store *draft = NULL;
    BALE_TRY(bale_json_parse(&fields, ticket, strlen(ticket), BALE_MAX_ATTRIBUTE_DEPTH + 8,
                             BALE_ERROR_VALUE, error));
    const char *url = bale_json_text(fields, "url"), *token = bale_json_text(fields, "token");
    bale_status status =
        url && token && bale_is_url(url)
            ? bale_zarr_draft_join(&draft, values->context, url, token, remote, error)
            : BALE_FAIL(error, BALE_ERROR_VALUE, "it is not the ticket of a save");
    if (status == BALE_OK)
        status =
            bale_zarr_draft_leave(draft, write_part(draft, fields, values, start, error), error);
    json_object_put(fields);
    return status;
}
