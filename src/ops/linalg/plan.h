/* Chooses the tiles of a product, and which factors are decoded once and kept, by a model of what
 * each choice costs. */
#ifndef BALE_OPS_LINALG_PLAN_H
#define BALE_OPS_LINALG_PLAN_H

#include "base/dtype.h"

#include <bale/context.h>

/* The three lengths of a product. Factor `i` spans length `i` and the depth. */
enum { BALE_ROWS, BALE_COLUMNS, BALE_DEPTH };

typedef struct bale_product_facts {
    const bale_dtype *dtype;
    const bale_settings *settings;
    int64_t length[3], layers;
    bool gram;     /* only the tiles on and above the diagonal are computed */
    bool in_place; /* the result is in memory, so a tile needs no buffer */
    struct bale_factor_facts {
        int64_t unit, depth_unit; /* what it decodes at once */
        int64_t layer_unit, scratch;
        bool in_place, triangular, structured;
        double cost; /* of making one byte */
    } of[2];
    bool fits[4]; /* for each set of factors: whether copies of them would be in memory */
} bale_product_facts;

typedef struct bale_product_plan {
    int64_t tile[3];
    unsigned copies; /* a bit for each factor that is copied first */
    double cost;
} bale_product_plan;

/* The bytes that one worker may take. */
int64_t bale_product_room(const bale_settings *settings);

/* A task is a tile of the result, over all of the depth. */
bale_product_plan bale_plan_tiles(const bale_product_facts *facts);

/* For a small result of a long sum, tasks go along the depth instead, each with all of the result.
 * Gives the depth of a panel; 0 if the product is not of that kind. */
int64_t bale_plan_split(const bale_product_facts *facts);

/* The rows and columns of a chunk, and then of a block, for each factor. */
void bale_advise_factors(int64_t sides[4][2], const bale_settings *settings,
                         const bale_dtype *dtype, const int64_t *length);

#endif
