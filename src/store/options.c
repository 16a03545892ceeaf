#include "store/options.h"

#include "base/memory.h"

typedef struct kept {
    bale_remote_options remote;
    bale_s3_options s3;
} kept;

bale_status bale_remote_options_copy(bale_remote_options **copy, bale_context *context,
                                     const bale_remote_options *options, bale_error *error) {
    *copy = NULL;
    if (!options)
        return BALE_OK;
    kept all = {*options, options->s3 ? *options->s3 : (bale_s3_options){0}}, *made;
    const char **texts[] = {&all.remote.cache, &all.remote.ca_bundle, &all.s3.profile,
                            &all.s3.endpoint, &all.s3.region};
    size_t size = sizeof all;
    for (int i = 0; i < BALE_COUNT(texts); i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    BALE_TRY(BALE_NEW_BYTES(made, context, (int64_t)size, error));
    char *next = (char *)(made + 1);
    for (int i = 0; i < BALE_COUNT(texts); i++) {
        const size_t length = *texts[i] ? strlen(*texts[i]) + 1 : 0;
        *texts[i] = length ? memcpy(next, *texts[i], length) : NULL;
        next += length;
    }
    all.remote.s3 = &made->s3;
    *made = all;
    *copy = &made->remote;
    return BALE_OK;
}
