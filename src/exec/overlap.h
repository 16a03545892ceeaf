/* A stencil or a difference reads one array several times, shifted by a few elements. The first of
 * those sources reads a window with margins, and the others take their tiles from that. */
#ifndef BALE_EXEC_OVERLAP_H
#define BALE_EXEC_OVERLAP_H

#include "exec/program.h"

/* Makes a source the owner of those after it that mostly overlap it in boxes of these extents, and
 * that have no other owner. It replaces an earlier choice. */
void bale_overlap_gather(bale_program *program, int owner, const int64_t *extents);

/* Adds an owner's margins to a box. */
void bale_overlap_widen(bale_box *box, int ndim, const bale_overlap *overlap);

#endif
