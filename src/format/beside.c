#include "format/beside.h"

#include "store/object_file.h"

static bale_status reach(bale_store **store, const bale_opening *opening, const char *path,
                         bale_error *error) {
    bale_context *context = opening->file->context;
    bale_path resolved;
    if (!opening->local_path)
        return bale_store_open(store, context, path, opening->options->remote, error);
    BALE_TRY(bale_path_resolve_folder(&resolved, context, path, "open", error));
    return bale_store_of_folder(store, context, resolved.text, error);
}

bale_status bale_open_beside(bale_file **file, const bale_opening *opening, size_t stem,
                             const char *ending, bale_error *error) {
    bale_path path = {""};
    bale_store *store = NULL;
    *file = NULL;
    bale_text_append(path.text, sizeof path.text, "%.*s%s", (int)stem, opening->given, ending);
    bale_status status = reach(&store, opening, path.text, error);
    if (status == BALE_OK)
        status = bale_object_file_open(file, store, "", opening->spool, error);
    bale_store_release(store);
    return status;
}
