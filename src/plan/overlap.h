/* A stencil or a difference reads one array several times, shifted by a few elements. The first of
 * those sources reads a window with margins, and the others take their tiles from that. */
#ifndef BALE_PLAN_OVERLAP_H
#define BALE_PLAN_OVERLAP_H

#include "exec/program.h"

/* Makes a source the owner of those after it that mostly overlap it in boxes of these extents, and
 * that have no other owner. It replaces an earlier choice. */
void bale_overlap_gather(bale_program *program, int owner, const int64_t *extents);

#endif
