/* The files that GDAL keeps beside a TIFF file. They speak of its first page. */
#ifndef BALE_FORMAT_TIFF_SIDECARS_H
#define BALE_FORMAT_TIFF_SIDECARS_H

#include "format/dataset.h"

/* Each is null if there is no such file. */
typedef struct bale_tiff_sidecars {
    char *auxiliary; /* the XML of a.tif.aux.xml, which overrides tags */
    char *world;     /* the six numbers of a.tfw, a.tifw or a.wld */
    bale_file *mask; /* a.tif.msk */
} bale_tiff_sidecars;

/* A world file is looked for only if the page has no `place` of its own, and a mask only if it has
 * no `mask`. Free them even if this fails. */
bale_status bale_tiff_find_sidecars(bale_tiff_sidecars *sidecars, const bale_opening *opening,
                                    bool place, bool mask, bale_error *error);
void bale_tiff_sidecars_free(bale_tiff_sidecars *sidecars);

#endif
