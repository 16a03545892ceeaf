/* What the builders of a reshape need of its reader. */
#ifndef BALE_OPS_RESHAPE_RESHAPE_H
#define BALE_OPS_RESHAPE_RESHAPE_H

#include "graph/graph.h"

extern const bale_operation bale_reshape_operation;

#endif
