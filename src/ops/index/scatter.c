/* Writing single elements. For a chunked array they are sorted by where they are stored, so each
 * chunk is written about once, however many there are and in whatever order. */
#include "array/strided.h"
#include "base/util.h"
#include "convention/convention.h"
#include "kernel/copy.h"
#include "mutate/change.h"
#include "mutate/lossy.h"
#include "ops/barrier.h"
#include "ops/index/assign.h"
#include "ops/reshape/shapes.h"
#include "ops/sort/order.h"

/* The places that `bale_patches` has. */
static bale_array *places_in(bale_builder *in, const bale_layout *layout,
                             bale_array *const *indices) {
    int64_t chunks[BALE_MAX_DIMS], blocks[BALE_MAX_DIMS], items[BALE_MAX_DIMS];
    bale_c_strides(items, layout->ndim, layout->block, 1);
    bale_c_strides(blocks, layout->ndim, layout->block_grid, layout->block_items);
    bale_c_strides(chunks, layout->ndim, layout->chunk_grid,
                   layout->block_count * layout->block_items);
    bale_array *places = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0));
    for (int axis = 0; axis < layout->ndim; axis++) {
        bale_array *parts[3];
        bale_build_unravel(
            in, parts, indices[axis],
            &(bale_extents){layout->chunk_grid[axis] > 1 ? 2 : 1, {1, layout->chunk[axis]}});
        const int chunked = layout->chunk_grid[axis] > 1, blocked = layout->block_grid[axis] > 1;
        bale_build_unravel(in, parts + chunked, parts[chunked],
                           &(bale_extents){1 + blocked, {1, layout->block[axis]}});
        int64_t strides[3] = {chunks[axis]};
        strides[chunked] = blocks[axis];
        strides[chunked + blocked] = items[axis];
        places = BALE_BINARY(in, add, places,
                             bale_build_offsets(in, parts, strides, chunked + blocked + 1));
    }
    return places;
}

static void write_to_memory(bale_array *root, const bale_patches *patches) {
    bale_traits traits;
    bale_array_traits(&traits, root);
    for (int64_t i = 0; i < patches->count; i++)
        bale_copy_elements(&(bale_span){.data = traits.memory.data + patches->places[i]},
                           &(bale_span){.data = (uint8_t *)patches->values + i * root->dtype->size},
                           0, bale_origin, root->dtype, traits.swapped);
}

static void write_batches(bale_builder *in, bale_array *root, bale_array *places,
                          bale_array *values) {
    const int64_t count = bale_array_size(places),
                  batch = bale_min(count, bale_fewer_if_wide(bale_clamp(bale_build_budget(in) / 256,
                                                                        BALE_KIB, 4 * BALE_MIB),
                                                             values->dtype->size));
    int64_t *some_places = bale_build_memory(in, batch, sizeof *some_places);
    uint8_t *some_values = bale_build_memory(in, batch, (size_t)values->dtype->size);
    for (int64_t at = 0; at < count; at += batch) {
        const bale_patches patches = {some_places, some_values, bale_min(batch, count - at)};
        if (!bale_build_read(in, some_places, bale_build_range(in, places, 0, at, at + batch)) ||
            !bale_build_read(in, some_values, bale_build_range(in, values, 0, at, at + batch)))
            return;
        if (bale_is_strided(root))
            write_to_memory(root, &patches);
        else
            bale_build_note(in, bale_write_patches(root, &patches, in->error));
    }
}

void bale_build_scatter(bale_builder *in, bale_array *root, bale_array *const *indices,
                        bale_array *values) {
    const bale_extents shape = values->shape;
    const bale_chunked *version = NULL;
    bale_array *places;
    values = bale_build_ravel(in, values);
    if (bale_is_strided(root)) {
        int64_t strides[BALE_MAX_DIMS];
        bale_view_strides(strides, root);
        places = bale_build_broadcast(
            in, bale_build_offsets(in, indices, strides, root->shape.ndim), &shape);
    } else if (BALE_STEP(in, bale_editable(&version, root, in->error))) {
        places = bale_build_ravel(
            in, bale_build_broadcast(in, places_in(in, &version->layout, indices), &shape));
        places = bale_build_stage(in, places);
        values = bale_build_lossy(in, bale_variable_pending(root),
                                  bale_build_encoded_for(in, root, values));
        if (!bale_build_holds(in, bale_build_neighbours(in, BALE_OP_greater_equal, places, 0))) {
            values = bale_build_sort_by(in, places, values);
            places = bale_build_sort(in, places, 0, false);
        }
    } else {
        return;
    }
    /* All is computed before anything is written, since the values may come from the target. */
    places = bale_build_stage(in, bale_build_ravel(in, places));
    values = bale_build_stage(in, values);
    if (!bale_is_strided(root) || BALE_STEP(in, bale_strided_begin_write(root, in->error)))
        write_batches(in, root, places, values);
}
