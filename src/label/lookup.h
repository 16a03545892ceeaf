/* Finding labels in a coordinate, by the rules of pandas' indexes.
 *
 * Labels are numbers, text or times. Those for a coordinate of floats are first rounded to its
 * dtype, and text for one of times is read in its calendar. */
#ifndef BALE_LABEL_LOOKUP_H
#define BALE_LABEL_LOOKUP_H

#include "label/labelled.h"

typedef struct bale_search_index bale_search_index;

/* `count` of them: those of `list` or, if that is null, `step` apart. */
typedef struct bale_positions {
    int64_t start, count, step;
    const int64_t *list;
    bool single; /* one label named one element, so the dimension goes */
} bale_positions;

static inline int64_t bale_position_at(const bale_positions *positions, int64_t index) {
    return positions->list ? positions->list[index] : positions->start + index * positions->step;
}

typedef enum bale_match_method {
    BALE_MATCH_EXACT,
    BALE_MATCH_NEAREST,
    BALE_MATCH_PREVIOUS, /* in the coordinate's order */
    BALE_MATCH_NEXT
} bale_match_method;

typedef struct bale_match {
    bale_match_method method;
    bale_array *tolerance; /* 0-d, or null */
} bale_match;

/* For a 1-D coordinate, which it reads through once. It holds a bounded part of that in memory.
 * Null after a failure, which the other functions take. */
bale_search_index *bale_build_search_index(bale_builder *in, const bale_named *coordinate);

/* All that have a 0-d label, or that lie within a partial date. It fails if there is none. */
bale_positions bale_locate(bale_search_index *self, const bale_named *label);

/* From one 0-d label to another, both included; either may be null. It fails if that is empty, or
 * is cut short where longitudes wrap around. */
bale_positions bale_locate_slice(bale_search_index *self, const bale_named *start,
                                 const bale_named *stop, int64_t step);

/* One position for each label, in C order. It fails at a label without a match. */
bale_positions bale_locate_each(bale_search_index *self, const bale_named *labels,
                                const bale_match *match);

/* All that have none of the labels. With `strict`, it fails at a label that none has. */
bale_positions bale_locate_others(bale_search_index *self, const bale_named *labels, bool strict);

#endif
