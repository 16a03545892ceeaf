#include "label/horizontal.h"

#include <strings.h>

static const bale_coordinate *line_with_role(bale_builder *in, const bale_labelled *array,
                                             bale_axis_role role) {
    for (const bale_coordinate *next = array->coordinates;
         next && next < array->coordinates + array->count; next++)
        if (next->named.values->shape.ndim == 1 && bale_role_of(in, &next->named) == role)
            return next;
    return NULL;
}

static bale_horizontal pair(bale_builder *in, const bale_labelled *array, bale_axis_role of_y,
                            bale_axis_role of_x) {
    const bale_coordinate *y = line_with_role(in, array, of_y),
                          *x = line_with_role(in, array, of_x);
    if (!y || !x || strcmp(y->named.dims[0], x->named.dims[0]) == 0)
        return (bale_horizontal){NULL};
    const char *units = bale_text_attribute(in, y->named.attributes, "units");
    return (bale_horizontal){
        y, x, units ? strncasecmp(units, "deg", 3) == 0 : of_y == BALE_ROLE_LATITUDE};
}

bale_horizontal bale_find_horizontal(bale_builder *in, const bale_labelled *array) {
    const bale_horizontal globe = pair(in, array, BALE_ROLE_LATITUDE, BALE_ROLE_LONGITUDE);
    return globe.y ? globe : pair(in, array, BALE_ROLE_Y, BALE_ROLE_X);
}

bool bale_in_radians(bale_builder *in, const bale_named *angle) {
    const char *units = bale_text_attribute(in, angle->attributes, "units");
    return units && strncasecmp(units, "rad", 3) == 0;
}

void bale_check_projections(bale_builder *in, const bale_labelled *a, const bale_labelled *b) {
    const bale_coordinate *ours = bale_coordinate_with_role(in, a, BALE_ROLE_PROJECTION),
                          *theirs = bale_coordinate_with_role(in, b, BALE_ROLE_PROJECTION);
    if (ours && theirs && !bale_same_coordinate(in, &ours->named, &theirs->named))
        bale_refuse_grids(in, &ours->named, &theirs->named);
}
