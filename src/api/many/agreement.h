/* Whether arrays that are to be joined mean the same by their numbers, and which attributes the
 * whole then has. */
#ifndef BALE_API_MANY_AGREEMENT_H
#define BALE_API_MANY_AGREEMENT_H

#include "base/json.h"
#include "convention/convention.h"

/* A zeroed one has seen no array. */
typedef struct bale_agreement {
    bool stacked; /* set by its user: the arrays are to lie upon each other */
    bool begun;
    bale_attributes *common;
    bale_convention convention; /* of the first */
    json_object *binding;       /* the first value of each attribute that must not differ */
} bale_agreement;

/* Fails with BALE_ERROR_VALUE, and names the attribute, if the array means something else. */
bale_status bale_agreement_add(bale_agreement *agreement, bale_state state, bale_error *error);

/* Only leaves in `common` what `other` has too, as for the attributes of groups. */
bale_status bale_agreement_narrow(bale_agreement *agreement, bale_context *context,
                                  const bale_attributes *other, bale_error *error);

void bale_agreement_free(bale_agreement *agreement);

#endif
