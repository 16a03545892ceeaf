/* A dataset whose members are all at hand when it is made, and never change. */
#ifndef BALE_FORMAT_LISTED_H
#define BALE_FORMAT_LISTED_H

#include "format/dataset.h"

/* `format` must outlive it. */
bale_status bale_listed_new(bale_dataset **dataset, bale_context *context, const char *format,
                            const char *path, bale_error *error);

/* While no one else holds it. The name is as a dataset lists it, or empty for the root, and a group
 * has no version. Unless `failure` is null, opening the member fails with that. */
bale_status bale_listed_add(bale_dataset *dataset, const char *name, bale_state state,
                            const bale_error *failure, bale_error *error);

#endif
