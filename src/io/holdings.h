/* What opening a path has left with a descriptor, so that closing can reach it. Lazy results may
 * still need it then, so it is suspended: from then on it is open only while it is read. */
#ifndef BALE_IO_HOLDINGS_H
#define BALE_IO_HOLDINGS_H

#include "io/file.h"

typedef struct bale_holding {
    void *object;
    void (*suspend)(void *object);
    void (*release)(void *object);
} bale_holding;

/* Null is the empty list. It does not change once it is shared. */
typedef struct bale_holdings bale_holdings;

/* Takes over a reference to the object, also if it fails. */
bale_status bale_holdings_add(bale_holdings **holdings, bale_context *context, bale_holding holding,
                              bale_error *error);

/* Adds a file, if someone besides the caller has kept it. */
bale_status bale_holdings_add_file(bale_holdings **holdings, bale_file *file, bale_error *error);

void bale_holdings_suspend(bale_holdings *holdings);

/* Whether their last owner is to suspend them as it goes, since descriptors are scarce. */
bool bale_holdings_must_yield(const bale_holdings *holdings);

bale_holdings *bale_holdings_retain(bale_holdings *holdings);
void bale_holdings_release(bale_holdings *holdings);

#endif
