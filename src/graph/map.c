#include "graph/map.h"

#include <string.h>

void bale_map_broadcast(bale_map *map, const bale_extents *source, int ndim) {
    *map = (bale_map){.ndim = source->ndim};
    for (int axis = 0; axis < source->ndim; axis++) {
        bool varies = source->length[axis] != 1;
        map->of[axis].axis = varies ? axis + ndim - source->ndim : BALE_FIXED;
        map->of[axis].step = varies;
    }
}

void bale_map_compose(bale_map *map, const bale_map *inner, const bale_map *outer) {
    *map = *inner;
    for (int axis = 0; axis < inner->ndim; axis++) {
        struct bale_map_axis *to = &map->of[axis];
        if (to->axis == BALE_FIXED)
            continue;
        const struct bale_map_axis *from = &outer->of[to->axis];
        *to = (struct bale_map_axis){from->axis, to->start + to->step * from->start,
                                     to->step * from->step};
    }
}

bale_axes bale_map_axes(const bale_map *map) {
    bale_axes axes = 0;
    for (int axis = 0; axis < map->ndim; axis++)
        if (map->of[axis].axis != BALE_FIXED)
            axes |= (bale_axes)1 << map->of[axis].axis;
    return axes;
}

bool bale_map_equal(const bale_map *a, const bale_map *b) { return memcmp(a, b, sizeof *a) == 0; }

bool bale_map_is_identity(const bale_map *map) {
    for (int axis = 0; axis < map->ndim; axis++)
        if (map->of[axis].axis != axis || map->of[axis].start != 0 || map->of[axis].step != 1)
            return false;
    return true;
}
