/* xarray's selections by position, and a box of longitudes and latitudes. */
#ifndef BALE_LABEL_SELECT_H
#define BALE_LABEL_SELECT_H

#include "label/lookup.h"

/* What is taken along one dimension. */
typedef struct bale_indexer {
    const char *dim;
    bale_positions positions; /* within the axis; unused if `source` has values */
    /* Optional: the array that the positions came from. It gives the result its coordinates. If it
     * has values, those are the positions, as int64, and its dimensions replace `dim`. */
    bale_labelled source;
} bale_indexer;

/* ---- select.c */

/* Sources that share a dimension go along it together, and so pick points. */
bale_labelled bale_labelled_select(bale_builder *in, const bale_labelled *array,
                                   const bale_indexer *indexers, int count);

/* In the order of 1-D keys, of which the first along each dimension counts most. Missing keys come
 * last. */
bale_labelled bale_labelled_sorted(bale_builder *in, const bale_labelled *array,
                                   const bale_labelled *keys, int64_t count, bool ascending);

/* ---- box.c */

/* As CDO's sellonlatbox: eastwards from `longitudes[0]` to `longitudes[1]`, and between the
 * latitudes. Either pair may be null. */
bale_labelled bale_labelled_box(bale_builder *in, const bale_labelled *array,
                                const double *longitudes, const double *latitudes);

#endif
