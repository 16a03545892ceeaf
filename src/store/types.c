/* The table of stores. A new type is a file of this folder and a row here. */
#include "base/util.h"
#include "store/callbacks.h"
#include "store/folder.h"
#include "store/remote/remote.h"
#include "store/zip.h"

#include <strings.h>

const bale_store_type *const bale_store_types[] = {&bale_folder_store,   &bale_zip_store,
#ifdef BALE_HAVE_REMOTE
                                                   &bale_http_store,     &bale_s3_store,
#endif
                                                   &bale_callback_store, NULL};

const bale_store_type *bale_store_type_of(const char *url) {
    const size_t length = strcspn(url, ":");
    for (const bale_store_type *const *type = bale_store_types; *type; type++)
        for (const char *const *scheme = (*type)->schemes; *scheme; scheme++)
            if (strlen(*scheme) == length && strncasecmp(*scheme, url, length) == 0)
                return *type;
    return NULL;
}

bale_status bale_store_open(bale_store **store, bale_context *context, const char *location,
                            const bale_remote_options *options, bale_error *error) {
    const bale_store_type *found =
        bale_is_url(location) ? bale_store_type_of(location) : &bale_folder_store;
    if (found)
        return found->open(store, context, location, options, error);
    char known[200] = "";
    for (const bale_store_type *const *type = bale_store_types; *type; type++)
        for (const char *const *scheme = (*type)->schemes; *scheme; scheme++)
            bale_text_append(known, sizeof known, "%s%s", *known ? ", " : "", *scheme);
    return *known ? BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "bale reads %s, not %.*s", known,
                              (int)strcspn(location, ":"), location)
                  : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                              "this build of bale has no remote stores");
}
