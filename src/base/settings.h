/* Where settings come from: the caller first, then the environment, then the machine. */
#ifndef BALE_BASE_SETTINGS_H
#define BALE_BASE_SETTINGS_H

#include <bale/context.h>

bale_status bale_settings_detect(bale_settings *defaults, bale_error *error);

/* Checks `settings`, and fills its zeros from `defaults`. */
bale_status bale_settings_resolve(bale_settings *settings, const bale_settings *defaults,
                                  bale_error *error);

#endif
