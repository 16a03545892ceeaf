/* How one array's indices follow from another's. Slices, new axes and broadcasting are all maps,
 * and maps compose, so a plan can push any of them down to the stored operands. */
#ifndef BALE_GRAPH_MAP_H
#define BALE_GRAPH_MAP_H

#include "base/shape.h"

#define BALE_FIXED (-1)

/* For each axis of the source, the index is `start + step * i`, where `i` is the index along
 * `axis` of the result. A fixed axis has the step 0. Unused entries are zero, so that equal maps
 * have equal bytes. */
typedef struct bale_map {
    int64_t ndim;
    struct bale_map_axis {
        int64_t axis, start, step;
    } of[BALE_MAX_DIMS];
} bale_map;

/* From a result of `ndim` axes to a source that broadcasts to it, or equals it. */
void bale_map_broadcast(bale_map *map, const bale_extents *source, int ndim);

/* `inner` leads from a middle array to the source, and `outer` from the result to that. */
void bale_map_compose(bale_map *map, const bale_map *inner, const bale_map *outer);

bool bale_map_equal(const bale_map *a, const bale_map *b);

/* Whether each axis goes to itself, unchanged. */
bool bale_map_is_identity(const bale_map *map);

/* The axes of the result that the source depends on. */
bale_axes bale_map_axes(const bale_map *map);

#endif
