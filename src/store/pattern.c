#include "store/pattern.h"

#include "base/util.h"

#include <errno.h>
#include <fnmatch.h>

const char *bale_pattern_start(const char *path) {
    const char *start = strpbrk(path, "*?[");
    while (start && start > path && start[-1] != '/')
        start--;
    return start;
}

/* Adds the matches of one part that lie under `prefix`. A file has none. */
static bale_status match_part(bale_names *found, bale_store *store, const char *prefix,
                              const char *part, bool last, bale_error *error) {
    bale_names names = {0};
    bale_error cause;
    bale_status status = bale_store_list(&names, store, prefix, &cause);
    if (status != BALE_OK && cause.os_error == ENOTDIR)
        status = BALE_OK;
    else if (status != BALE_OK && error)
        *error = cause;
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++)
        if (fnmatch(part, names.items[i], FNM_PERIOD) == 0)
            status = bale_names_add(found, store->context, error, "%s%s%s", prefix, names.items[i],
                                    last ? "" : "/");
    bale_names_free(&names);
    return status;
}

bale_status bale_pattern_match(bale_names *keys, bale_store *store, const char *pattern,
                               bale_error *error) {
    bale_names prefixes = {0};
    bale_status status = bale_names_add(&prefixes, store->context, error, "%s", "");
    while (status == BALE_OK && *pattern) {
        bale_path part = {""};
        bale_names found = {0};
        const size_t length = strcspn(pattern, "/");
        bale_text_append(part.text, sizeof part.text, "%.*s", (int)length, pattern);
        pattern += length + strspn(pattern + length, "/");
        for (int64_t i = 0; status == BALE_OK && i < prefixes.count; i++)
            status = match_part(*pattern ? &found : keys, store, prefixes.items[i], part.text,
                                !*pattern, error);
        bale_names_free(&prefixes);
        prefixes = found;
    }
    bale_names_free(&prefixes);
    return status;
}
