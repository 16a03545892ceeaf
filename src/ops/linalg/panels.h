/* Gives a worker boxes of one input of a product, as matrices that BLAS takes. */
#ifndef BALE_OPS_LINALG_PANELS_H
#define BALE_OPS_LINALG_PANELS_H

#include "ops/linalg/product.h"
#include "plan/input.h"

typedef struct bale_panel_source {
    const bale_op_input *input;
    bale_structure structure;
    bale_span memory; /* if BLAS can read it where it lies */
    int64_t unit[BALE_MAX_DIMS], scratch;
} bale_panel_source;

/* Nothing outside `part` will be read. */
void bale_panel_source_init(bale_panel_source *source, const bale_op_input *input,
                            bale_structure structure, const bale_box *part);

/* A zeroed one is ready, once it has a buffer. */
typedef struct bale_panel {
    uint8_t *buffer;
    bale_box box;
    bale_span span; /* the strides of axes of length 1 are 0 */
    int64_t lead;
} bale_panel;

/* Reads nothing if the panel has that box already. */
bale_status bale_panel_load(bale_panel *panel, const bale_panel_source *source, bale_cursor *cursor,
                            const bale_box *box, bale_error *error);

#endif
