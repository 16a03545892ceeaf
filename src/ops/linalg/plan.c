#include "ops/linalg/plan.h"

#include "array/layout.h"
#include "base/budget.h"
#include "base/util.h"
#include "ops/linalg/matrices.h"
#include "ops/linalg/openblas.h"
#include "plan/cost.h"

#include <math.h>

/* Nanoseconds for a call of BLAS. The other costs are those of plan/cost.h. */
#define CALL 3000.0

/* Nanoseconds for one pair of panels, after which progress is shown. */
#define LONGEST_STEP 1e9

enum { LEAST_SIDE = 16, BLAS_DEPTH = 384, MOST_SIDE = 1 << 24, SPLIT_DEPTH = 4096 };

static int64_t worker_count(const bale_settings *settings) {
    const int64_t share = bale_budget_share(settings->memory, BALE_SHARE_PASSES);
    return bale_clamp(share / (4 * BALE_MIB), 1, settings->threads);
}

int64_t bale_product_room(const bale_settings *settings) {
    return bale_budget_share(settings->memory, BALE_SHARE_PASSES) / worker_count(settings) / 4 * 3;
}

/* How many times over an axis is decoded, if it is read in pieces of `side`. */
static double waste(int64_t length, int64_t side, int64_t unit) {
    if (side >= length || side % unit == 0)
        return 1;
    return fmin((double)(side + unit - 1) / (double)side, (double)bale_ceil_div(length, side));
}

static bool is_resident(const bale_product_facts *facts, const bale_product_plan *plan, int i) {
    const unsigned copies = facts->gram && plan->copies ? 3 : plan->copies;
    return !facts->of[i].structured &&
           (copies >> i & 1 ? facts->fits[plan->copies] : facts->of[i].in_place);
}

static int64_t worker_bytes(const bale_product_facts *facts, const bale_product_plan *plan) {
    const int64_t *tile = plan->tile;
    int64_t items = facts->in_place ? 0 : tile[BALE_ROWS] * tile[BALE_COLUMNS], scratch = 0;
    for (int i = 0; i < 2; i++) {
        items += is_resident(facts, plan, i) ? 0 : tile[i] * tile[BALE_DEPTH];
        scratch += plan->copies >> i & 1 || (i && facts->gram) ? 0 : facts->of[i].scratch;
    }
    return scratch + items * facts->dtype->size +
           bale_openblas_allowance(tile[BALE_ROWS], tile[BALE_COLUMNS], tile[BALE_DEPTH],
                                   facts->dtype->size);
}

/* For each byte of a factor. A worker keeps a panel of all the depth while its tasks need it. */
static double reading_cost(const bale_product_facts *facts, const bale_product_plan *plan,
                           const int64_t *parts, int i) {
    const struct bale_factor_facts *of = &facts->of[i];
    const int64_t *tile = plan->tile;
    const bool copied = plan->copies >> (facts->gram ? 0 : i) & 1;
    const bool kept = parts[BALE_DEPTH] == 1 && (i == 0 || parts[i] == 1);
    const double uses = (double)parts[1 - i] / (facts->gram ? 2 : 1);
    const double reads = kept ? fmin(uses, (double)worker_count(facts->settings)) : uses;
    const double copy = of->cost + bale_storing_cost(facts->fits[plan->copies]);
    double each = of->cost * (double)of->layer_unit * waste(facts->length[i], tile[i], of->unit) *
                  waste(facts->length[BALE_DEPTH], tile[BALE_DEPTH], of->depth_unit);
    if (copied)
        each = bale_rereading_cost(facts->fits[plan->copies]);
    if (tile[i] * tile[BALE_DEPTH] * facts->dtype->size > facts->settings->l2_cache / 2)
        each += BALE_NS_MOVE;
    return uses * BALE_NS_MOVE + (copied ? copy / (facts->gram ? 2 : 1) : 0) +
           (is_resident(facts, plan, i) ? 0 : reads * each);
}

static double cost_of(const bale_product_facts *facts, const bale_product_plan *plan) {
    const double size = facts->dtype->size, depth = (double)facts->length[BALE_DEPTH];
    const double workers = (double)worker_count(facts->settings), layers = (double)facts->layers;
    int64_t parts[3];
    for (int i = 0; i < 3; i++)
        parts[i] = bale_ceil_div(facts->length[i], plan->tile[i]);
    double tiles = (double)parts[0] * (double)parts[1], cost = 0;
    double results = (double)facts->length[0] * (double)facts->length[1] / (facts->gram ? 2 : 1);
    for (int i = 0; i < 2; i++) {
        cost += (double)facts->length[i] * depth * size * reading_cost(facts, plan, parts, i);
        results *= facts->of[i].triangular ? (1 + 1 / (double)parts[i]) / 2 : 1;
    }
    const double rounds = ceil(depth / (double)bale_min(plan->tile[BALE_DEPTH], BLAS_DEPTH));
    cost += results * (depth * bale_multiply_cost(facts->dtype) + rounds * size * BALE_NS_MOVE);
    cost += tiles * (double)parts[BALE_DEPTH] * CALL;
    tiles = layers * (facts->gram ? tiles / 2 : tiles);
    const bool uneven = facts->of[0].triangular || facts->of[1].triangular;
    const double turns = uneven ? tiles / workers + 1 : ceil(tiles / workers);
    return layers * cost * fmin(turns / tiles, 1) +
           BALE_NS_PASS * __builtin_popcount(plan->copies) +
           (double)worker_bytes(facts, plan) * BALE_NS_TOUCH;
}

/* A side that cuts `length` into about `parts`. */
static int64_t side_for(int64_t length, int64_t parts, int64_t unit) {
    const int64_t side = bale_ceil_div(length, parts);
    return bale_min(bale_round_up(side, unit > 1 && unit <= side ? unit : LEAST_SIDE), length);
}

/* 1, 2, 3, 4, 6, 8, 12 and so on; 0 once the sides are as small as they get. */
static int64_t more_parts(int64_t parts, int64_t length) {
    if (length / parts < LEAST_SIDE)
        return 0;
    return parts & (parts - 1) ? parts / 3 * 4 : parts + (parts + 1) / 2;
}

static void try_depths(bale_product_plan *best, const bale_product_facts *facts,
                       bale_product_plan plan) {
    const int64_t depth = facts->length[BALE_DEPTH], room = bale_product_room(facts->settings);
    const int64_t units[] = {facts->of[0].depth_unit, facts->of[1].depth_unit};
    const int64_t sides[] = {depth,
                             bale_round_up(4 * BLAS_DEPTH, units[0]),
                             bale_round_up(4 * BLAS_DEPTH, units[1]),
                             bale_round_up(BLAS_DEPTH, units[0]),
                             bale_round_up(BLAS_DEPTH, units[1]),
                             BLAS_DEPTH,
                             LEAST_SIDE * 4};
    const double layer =
        (double)plan.tile[0] * (double)plan.tile[1] * bale_multiply_cost(facts->dtype);
    for (int i = 0; i < BALE_COUNT(sides); i++) {
        plan.tile[BALE_DEPTH] = sides[i];
        if ((i > 0 && sides[i] >= depth) || layer * (double)sides[i] > LONGEST_STEP ||
            bale_max(sides[i], bale_max(plan.tile[0], plan.tile[1])) > MOST_SIDE)
            continue;
        for (plan.copies = 0; plan.copies < (facts->gram ? 2 : 4); plan.copies++)
            if (worker_bytes(facts, &plan) <= room &&
                (plan.cost = cost_of(facts, &plan)) < best->cost)
                *best = plan;
    }
}

bale_product_plan bale_plan_tiles(const bale_product_facts *facts) {
    const int64_t *length = facts->length;
    bale_product_plan plan = {.cost = INFINITY}, best = plan;
    for (int i = 0; i < 3; i++)
        best.tile[i] = bale_min(length[i], LEAST_SIDE);
    for (int64_t down = 1; down; down = more_parts(down, length[0])) {
        plan.tile[0] = plan.tile[1] = side_for(length[0], down, facts->of[0].unit);
        if (facts->gram)
            try_depths(&best, facts, plan);
        for (int64_t across = !facts->gram; across; across = more_parts(across, length[1])) {
            plan.tile[1] = side_for(length[1], across, facts->of[1].unit);
            try_depths(&best, facts, plan);
        }
    }
    return best;
}

int64_t bale_plan_split(const bale_product_facts *facts) {
    const int64_t *length = facts->length, room = bale_product_room(facts->settings);
    const int size = facts->dtype->size;
    if (facts->layers > 1 || facts->of[0].structured || facts->of[1].structured ||
        length[BALE_DEPTH] < bale_max(SPLIT_DEPTH, 4 * bale_max(length[0], length[1])) ||
        bale_size_mul(length[0], length[1]) > room / size / 8)
        return 0;
    const int64_t layer = (length[0] + (facts->gram ? 0 : length[1])) * size;
    const int64_t unit = facts->of[length[1] > length[0]].depth_unit;
    const int64_t wanted = bale_max(facts->settings->l2_cache / 2 / layer, 2 * BLAS_DEPTH);
    const int64_t most = bale_clamp(room / 4 / layer, 1, MOST_SIDE);
    return bale_min(bale_min(bale_max(wanted / unit, 1) * unit, most), length[BALE_DEPTH]);
}

/* Halves the longer side of a box, to powers of two, until it has at most `items`. */
static void shrink(int64_t *sides, const int64_t *from, int64_t items) {
    memcpy(sides, from, 2 * sizeof *sides);
    while (bale_size_mul(sides[0], sides[1]) > items) {
        int64_t *longer = &sides[sides[1] > sides[0]];
        *longer = INT64_C(1) << (63 - __builtin_clzll((uint64_t)*longer - 1));
    }
}

/* Blocks are as near to squares as the shape allows, so that every tile of every plan is whole
 * blocks. Beside a vector they are whole rows. */
void bale_advise_factors(int64_t sides[4][2], const bale_settings *settings,
                         const bale_dtype *dtype, const int64_t *length) {
    const int64_t block = bale_block_target(settings);
    const int64_t chunk =
        bale_clamp(bale_product_room(settings) / dtype->size / 16, block, BALE_MIB);
    for (int64_t i = 0; i < 2; i++) {
        const int64_t shape[] = {length[i ? BALE_DEPTH : BALE_ROWS],
                                 length[i ? BALE_COLUMNS : BALE_DEPTH]};
        if (length[1 - i] == 1) {
            bale_slab(sides[2 * i + 1], 2, shape, block);
            bale_fit_box(sides[2 * i], 2, shape, sides[2 * i + 1], chunk, INT64_MAX);
        } else {
            shrink(sides[2 * i], shape, chunk);
            shrink(sides[2 * i + 1], sides[2 * i], block);
        }
    }
}
