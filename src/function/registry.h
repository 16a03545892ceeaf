/* A context's libraries: one sorted list of functions, each under "library.name". */
#ifndef BALE_FUNCTION_REGISTRY_H
#define BALE_FUNCTION_REGISTRY_H

#include "function/udf.h"

/* A list of these is made first and entered at once, so that a failure changes nothing. */
typedef struct bale_registration bale_registration;

/* Checks the name, and adds to `*list`, which starts as null. */
bale_status bale_registration_add(bale_registration **list, bale_context *context, const char *name,
                                  bale_udf *udf, bale_error *error);

/* Both take over the list. */
void bale_registry_enter(bale_context *context, bale_registration *list);
void bale_registration_free(bale_registration *list);

/* `name` is a function's or a library's. Returns whether there was one. */
bool bale_registry_remove(bale_context *context, const char *name);
bool bale_registry_has(bale_context *context, const char *name);

/* A new reference, or null. */
bale_udf *bale_registry_find(bale_context *context, const char *name);

#endif
