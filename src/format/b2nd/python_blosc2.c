#include "format/b2nd/python_blosc2.h"

#include "array/json.h"
#include "base/error.h"
#include "base/json.h"

#define INDEXES "blosc2_indexes"

bale_status bale_python_blosc2_check(bale_fields metalayers, bale_error *error) {
    static const struct {
        const char *metalayer, *what;
    } objects[] = {{"LazyArray", "a LazyArray, which is a stored expression"},
                   {"b2o", "a stored expression, or a reference to a remote array"},
                   {"proxy-source", "a Proxy, which holds only what it has fetched so far"},
                   {"b2embed", "an EmbedStore"},
                   {"b2remote_store", "a RemoteStore"}};
    for (int i = 0; i < BALE_COUNT(objects); i++)
        if (bale_find_entry(metalayers, objects[i].metalayer).data)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "it is no plain array, but python-blosc2's form of %s; open it with "
                             "python-blosc2, and save its values",
                             objects[i].what);
    return BALE_OK;
}

/* The record is {"indexes": {name: {"stale": false, ...}}}. A query trusts all that are not stale.
 */
static bale_status find_live_index(bool *found, const bale_attribute *record, bale_context *context,
                                   bale_error *error) {
    bale_bytes packed = {0}, text = {0};
    json_object *all = NULL;
    bale_status status = bale_attribute_decode(&packed, context, record->chunk, record->size,
                                               BALE_MAX_ATTRIBUTE_BYTES, error);
    if (status == BALE_OK)
        status = bale_value_decode(&text, context, BALE_AS_JSON, &packed, error);
    if (status == BALE_OK)
        status = bale_json_parse(&all, text.data, text.size, BALE_MAX_ATTRIBUTE_DEPTH,
                                 BALE_ERROR_CORRUPT, error);
    json_object *indexes = bale_json_get(all, "indexes");
    json_object_iter index;
    *found = status != BALE_OK;
    if (json_object_is_type(indexes, json_type_object)) {
        json_object_object_foreachC(indexes, index) {
            *found |= !json_object_get_boolean(bale_json_get(index.val, "stale"));
        }
    }
    json_object_put(all);
    bale_bytes_release(&text);
    bale_bytes_release(&packed);
    return status == BALE_ERROR_MEMORY ? status : BALE_OK;
}

bale_status bale_python_blosc2_sift(bale_frame *frame, bale_attributes **attributes,
                                    bale_context *context, bale_error *error) {
    static const char *const records[] = {INDEXES, "_blosc2_query_cache"};
    const bale_attribute *indexes = bale_attributes_find(*attributes, INDEXES);
    bool indexed = false;
    if (indexes)
        BALE_TRY(find_live_index(&indexed, indexes, context, error));
    if (indexed)
        frame->why_read_only = "a change would leave python-blosc2's index of it stale";
    for (int i = 0; i < BALE_COUNT(records); i++) {
        if (!bale_attributes_find(*attributes, records[i]))
            continue;
        BALE_TRY(bale_attributes_replace(attributes, context, records[i], NULL, error));
    }
    return BALE_OK;
}
