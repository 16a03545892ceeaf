/* What the public functions share. */
#ifndef BALE_API_API_H
#define BALE_API_API_H

#include "base/error.h"
#include "base/util.h"
#include "graph/graph.h"

#include <bale/bale.h>

/* Leaves the enclosing function if an argument is null. */
#define BALE_REQUIRE(argument, error)                                                              \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return BALE_FAIL(error, BALE_ERROR_VALUE, "%s: `%s` is null", __func__, #argument);    \
    } while (0)

/* The same for the handle that the function makes, which is null from here until it succeeds. */
#define BALE_OUTPUT(handle, error)                                                                 \
    do {                                                                                           \
        BALE_REQUIRE(handle, error);                                                               \
        *(handle) = NULL;                                                                          \
    } while (0)

/* Evaluates a snapshot into memory or into a file, as `storage` says; that may be null. */
bale_status bale_store(bale_array **result, bale_array *source, const bale_storage *storage,
                       bale_error *error);

#endif
