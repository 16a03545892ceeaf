/* The two dimensions along which an array covers the Earth. */
#ifndef BALE_LABEL_HORIZONTAL_H
#define BALE_LABEL_HORIZONTAL_H

#include "label/labelled.h"

typedef struct bale_horizontal {
    const bale_coordinate *y, *x; /* both or neither */
    bool degrees;                 /* they are latitude and longitude, perhaps about another pole */
} bale_horizontal;

/* Coordinates that each lie along one dimension of their own. It never fails. */
bale_horizontal bale_find_horizontal(bale_builder *in, const bale_labelled *array);

/* Whether a latitude or a longitude is in radians, as those of ICON are. */
bool bale_in_radians(bale_builder *in, const bale_named *angle);

/* Fails if both have a projection, and those differ. */
void bale_check_projections(bale_builder *in, const bale_labelled *a, const bale_labelled *b);

#endif
