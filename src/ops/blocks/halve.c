/* Means are a block function that shrinks its blocks, which follow the chunks of the array. */
#include "ops/blocks/halve.h"

#include "graph/arrange.h"
#include "ops/barrier.h"
#include "ops/blocks/blocks.h"

#include <math.h>

/* Two rows along each of at most three axes before the last. */
enum { MOST_HALVED = 3, MOST_ROWS = 1 << MOST_HALVED };

/* `width` elements of each row, one or two of which go into each mean. The parts are scaled before
 * they are added, which is exact and cannot overflow. */
static void average_rows(double *restrict means, const double *const *rows, int count,
                         int64_t width, bool pairs) {
    const int64_t whole = pairs ? width / 2 : width, total = pairs ? (width + 1) / 2 : width;
    const double weight = 1.0 / (count << pairs);
    memset(means, 0, (size_t)total * sizeof *means);
    for (int row = 0; row < count; row++) {
        const double *restrict x = rows[row];
        for (int64_t i = 0; pairs && i < whole; i++)
            means[i] += weight * x[2 * i] + weight * x[2 * i + 1];
        for (int64_t i = 0; !pairs && i < whole; i++)
            means[i] += weight * x[i];
        if (whole < total)
            means[whole] += 2 * weight * x[width - 1];
    }
    for (int64_t i = 0; i < total; i++) {
        if (!isnan(means[i]))
            continue;
        double sum = 0, share = 0;
        for (int row = 0; row < count; row++) {
            for (int64_t at = i << pairs; at < bale_min((i + 1) << pairs, width); at++) {
                sum += isnan(rows[row][at]) ? 0 : weight * rows[row][at];
                share += isnan(rows[row][at]) ? 0 : weight;
            }
        }
        means[i] = share > 0 ? sum / share : NAN;
    }
}

static bale_status average(const bale_block_call *block, bale_error *error) {
    (void)error;
    const bale_axes axes = *(const bale_axes *)block->parameters[0].data;
    const int last = block->ndim - 1;
    const int64_t width = block->result_count[last];
    for (int64_t line = 0; line < block->items / width; line++) {
        const double *rows[MOST_ROWS] = {block->inputs[0].data};
        int count = 1;
        int64_t rest = line;
        for (int axis = last - 1; axis >= 0; rest /= block->result_count[axis--]) {
            const bool halved = bale_has_axis(axes, axis);
            const int64_t at = rest % block->result_count[axis] << halved;
            const bool both = halved && at + 1 < block->count[axis];
            for (int row = 0; row < count; row++) {
                rows[row] += at * block->strides[axis];
                if (both)
                    rows[count + row] = rows[row] + block->strides[axis];
            }
            count <<= both;
        }
        average_rows((double *)block->output + line * width, rows, count, block->count[last],
                     bale_has_axis(axes, last));
    }
    return BALE_OK;
}

static bale_array *pick(bale_builder *in, bale_array *array, bale_axes axes) {
    bale_extents shape = array->shape;
    bale_map map;
    bale_map_broadcast(&map, &shape, shape.ndim);
    for (int axis = 0; axis < shape.ndim; axis++) {
        if (bale_has_axis(axes, axis) && shape.length[axis] > 1) {
            shape.length[axis] = bale_ceil_div(shape.length[axis], 2);
            map.of[axis].step = 2;
        }
    }
    return bale_build_view(in, array, &shape, &map);
}

/* Whole chunks where the budget allows, and an even number of elements along `axes`. */
static bale_extents cell_for(const bale_builder *in, const bale_array *array, bale_axes axes) {
    const int64_t most = bale_max(bale_build_budget(in) / 16 / (int64_t)sizeof(double), BALE_RUN);
    bale_extents cell = array->shape;
    for (int axis = 0; axis < cell.ndim; axis++) {
        int64_t *side = &cell.length[axis];
        *side = array->layout ? array->layout->chunk[axis] : *side;
        *side *= bale_has_axis(axes, axis) && *side % 2 ? 2 : 1;
    }
    for (int axis = 0; axis < cell.ndim; axis++) {
        const int64_t unit = 1 + bale_has_axis(axes, axis);
        while (cell.length[axis] > unit && bale_volume(cell.ndim, cell.length) > most)
            cell.length[axis] = bale_round_up(cell.length[axis] / 2, unit);
    }
    return cell;
}

bale_array *bale_build_halved(bale_builder *in, bale_array *array, bale_axes axes, bool picks) {
    if (!bale_build_ok(in) || !axes)
        return array;
    if (picks)
        return pick(in, array, axes);
    if (__builtin_popcount(axes) > MOST_HALVED)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "at most %d axes can be halved", MOST_HALVED);
    bale_extents halves = cell_for(in, array, axes);
    const bale_block_options options = {BALE_FLOAT64, .blocks = halves,
                                        .parameters = &(bale_typed_data){BALE_UINT32, &axes, 1},
                                        .parameter_count = 1, .result_blocks = &halves};
    for (int axis = 0; axis < halves.ndim; axis++) {
        const int64_t side = bale_min(halves.length[axis], array->shape.length[axis]);
        halves.length[axis] = bale_has_axis(axes, axis) ? bale_ceil_div(side, 2) : side;
    }
    bale_array *wide = bale_build_cast(in, array, BALE_FLOAT64),
               *means = bale_build_blocks(in, average, &wide, 1, &options);
    return bale_build_cast(in, array->dtype->kind == 'f' ? means : BALE_UNARY(in, rint, means),
                           array->dtype);
}
