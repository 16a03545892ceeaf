/* The coordinates of a labelled array as the margins of a table. */
#ifndef BALE_LABEL_TABLE_H
#define BALE_LABEL_TABLE_H

#include "format/table.h"
#include "label/labelled.h"

/* Those along the first dimension, with its index first, and the index of the second. Null if it
 * has none of these. They live as long as the builder. */
const bale_margins *bale_margins_of(bale_builder *in, const bale_labelled *array);

#endif
