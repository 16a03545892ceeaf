/* The options of servers, for those who keep them beyond a call. */
#ifndef BALE_STORE_OPTIONS_H
#define BALE_STORE_OPTIONS_H

#include <bale/file.h>

/* One allocation, with all that `options` points to. Null gives null. */
bale_status bale_remote_options_copy(bale_remote_options **copy, bale_context *context,
                                     const bale_remote_options *options, bale_error *error);

#endif
