/* Smooths a map with a stencil: each value becomes the weighted mean of the 3 x 3 around it.
 *
 * usage: smooth SOURCE TARGET reflect|mirror|nearest|wrap|constant */
#include <bale/bale.h>
#include <stdio.h>

static bale_status smooth(const bale_block_call *block, bale_error *error) {
    if (block->ndim != 2) {
        snprintf(error->message, sizeof error->message, "a map has 2 axes, not %d", block->ndim);
        return BALE_ERROR_VALUE;
    }
    const double *weights = block->parameters[0].data;
    const int64_t width = block->count[1], stride = block->strides[0];
    for (int64_t row = 0; row < block->count[0]; row++) {
        const double *in = (const double *)block->inputs[0].data + row * stride;
        double *restrict out = (double *)block->output + row * width;
        for (int64_t column = 0; column < width; column++) {
            double sum = 0;
            for (int i = -1; i <= 1; i++) /* at the block's edges, this reaches into the halo */
                for (int j = -1; j <= 1; j++)
                    sum += weights[3 * i + j + 4] * in[i * stride + column + j];
            out[column] = sum / 16;
        }
    }
    return BALE_OK;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: smooth SOURCE TARGET reflect|mirror|nearest|wrap|constant\n", stderr);
        return 2;
    }
    static const double weights[] = {1, 2, 1, 2, 4, 2, 1, 2, 1};
    bale_error error;
    bale_context *context;
    bale_array *stored = NULL, *map = NULL, *smoothed = NULL;
    bale_boundary boundary = BALE_BOUNDARY_REFLECT;
    bale_status status = bale_context_new(&context, NULL, &error);
    if (status == BALE_OK)
        status = bale_parse_boundary(&boundary, arguments[3], &error);
    const bale_block_options options = {.halo = {{1, 1, boundary}, {1, 1, boundary}},
                                        .parameters = &(bale_typed_data){BALE_FLOAT64, weights, 9},
                                        .parameter_count = 1};
    if (status == BALE_OK)
        status = bale_open(&stored, context, arguments[1], NULL, &error);
    if (status == BALE_OK)
        status = bale_astype(&map, stored, BALE_FLOAT64, &error);
    if (status == BALE_OK)
        status = bale_map_blocks(&smoothed, context, smooth, &map, 1, &options, &error);
    if (status == BALE_OK) /* one pass decodes, converts, smooths and encodes */
        status = bale_save(smoothed, arguments[2], NULL, &error);
    if (status != BALE_OK)
        fprintf(stderr, "%s\n", error.message);
    bale_release(smoothed);
    bale_release(map);
    bale_release(stored);
    bale_context_release(context);
    return status != BALE_OK;
}
