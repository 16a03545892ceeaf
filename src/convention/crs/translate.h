/* The functions of convention/crs.h, where they need PROJ. */
#ifndef BALE_CONVENTION_CRS_TRANSLATE_H
#define BALE_CONVENTION_CRS_TRANSLATE_H

#include "convention/crs.h"

bale_status bale_proj_translate(bale_crs_facts *facts, json_object *target,
                                bale_crs_spelling spelling, json_object *attributes,
                                bale_error *error);
bale_status bale_proj_same(bool *same, json_object *a, json_object *b, bale_error *error);

#endif
