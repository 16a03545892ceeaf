/* A lock for a store that has conditional puts, which ends by itself if its holder dies. */
#ifndef BALE_STORE_LEASE_H
#define BALE_STORE_LEASE_H

#include "store/store.h"

typedef struct bale_lease bale_lease;

/* Waits for it, unless the context's cancel callback stops that. `*inherited` tells whether its
 * last holder left work undone. */
bale_status bale_lease_take(bale_lease **lease, bool *inherited, bale_store *store, const char *key,
                            bale_error *error);

/* Succeeds if no one can take it for some seconds yet. That seldom costs a request. Null is
 * allowed, and any number of threads may call it. */
bale_status bale_lease_check(bale_lease *lease, bale_error *error);

/* Unless all is `settled`, its next holder inherits it. Null is allowed. */
void bale_lease_release(bale_lease *lease, bool settled);

/* For work in other processes: fails unless the key still shows the lease of that token. */
const char *bale_lease_token(const bale_lease *lease);
bale_status bale_lease_confirm(bale_store *store, const char *key, const char *token,
                               bale_error *error);

#endif
