/* New arrays from the chunks of others. They are written like any box; the executor sees to it that
 * blocks that line up are copied as they are. */
#include "api/api.h"
#include "array/chunked.h"
#include "array/overlay.h"
#include "base/memory.h"
#include "mutate/change.h"
#include "mutate/materialize.h"

/* Starts an array that takes after `model`, a snapshot. */
static bale_status begin_like(bale_array **array, const bale_array *model, const bale_dtype *dtype,
                              const bale_extents *shape, const bale_storage *given,
                              bale_error *error) {
    bale_storage storage = given ? *given : (bale_storage){0};
    const bale_chunked *chunked = bale_as_chunked(bale_beneath_overlay(model));
    if (!storage.codec)
        storage.codec = BALE_CODEC_SAME;
    if (chunked && !storage.chunks.ndim && !storage.blocks.ndim)
        bale_layout_export(&storage, &chunked->layout);
    return bale_create_chunked(array, model, storage.dtype ? storage.dtype : dtype, shape, &storage,
                               error);
}

/* Writes the box of `source` that starts at `from`. */
static bale_status put(bale_array *array, const int64_t *to, bale_array *source,
                       const int64_t *from, const int64_t *count, bale_error *error) {
    bale_array *box, *values = NULL;
    BALE_TRY(bale_graph_box(&box, source, from, count, error));
    bale_status status = bale_graph_cast(&values, box, array->dtype, error);
    if (status == BALE_OK)
        status = bale_write_box(array, to, values, error);
    bale_release(values);
    bale_release(box);
    return status;
}

int64_t bale_chunk_count(bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    const bale_extents shape = bale_array_shape(array);
    int64_t count = info.flags & BALE_COMPRESSED && !info.form;
    for (int axis = 0; count && axis < shape.ndim; axis++)
        count *= bale_ceil_div(shape.length[axis], info.storage.chunks.length[axis]);
    return count;
}

static bale_status chunk_box(bale_region *box, const bale_layout *layout, const bale_extents *shape,
                             int64_t number, bale_error *error) {
    if (number < 0 || number >= layout->chunk_count)
        return BALE_FAIL(error, BALE_ERROR_INDEX, "there is no chunk %lld; the array has %lld",
                         (long long)number, (long long)layout->chunk_count);
    int64_t index[BALE_MAX_DIMS];
    bale_unravel(index, layout->ndim, number, layout->chunk_grid);
    bale_layout_box(box, layout, shape, index, NULL);
    return BALE_OK;
}

static bale_status put_chunks(bale_array *array, const bale_layout *grid, const bale_extents *shape,
                              bale_array *source, const int64_t *numbers, bale_error *error) {
    /* Nothing is committed without some change, so an array of no chunks gets an empty one. */
    if (grid->chunk_count == 0)
        return put(array, NULL, source, NULL, bale_origin, error);
    for (int64_t i = 0; i < grid->chunk_count; i++) {
        bale_region from, to;
        BALE_TRY(chunk_box(&from, source->layout, &source->shape, numbers[i], error));
        BALE_TRY(chunk_box(&to, grid, shape, i, error));
        for (int axis = 0; axis < shape->ndim; axis++)
            to.count[axis] = bale_min(to.count[axis], from.count[axis]);
        BALE_TRY(put(array, to.start, source, from.start, to.count, error));
    }
    return BALE_OK;
}

/* Without `shape`, that of the one listed chunk. */
static bale_status gather(bale_array **array, bale_array *source, const int64_t *numbers,
                          int64_t count, const bale_extents *shape, const bale_storage *storage,
                          bale_error *error) {
    bale_extents own = source->shape;
    if (!shape) {
        bale_region box;
        BALE_TRY(chunk_box(&box, source->layout, &source->shape, *numbers, error));
        memcpy(own.length, box.count, (size_t)own.ndim * sizeof(int64_t));
        shape = &own;
    }
    bale_layout grid;
    BALE_TRY(bale_layout_like(&grid, source->layout, shape, source->dtype->size, error));
    if (grid.chunk_count != count)
        return BALE_FAIL(error, BALE_ERROR_VALUE, "shape %s takes %lld chunks, not %lld",
                         bale_format_shape(shape).text, (long long)grid.chunk_count,
                         (long long)count);
    BALE_TRY(begin_like(array, source, source->dtype, shape, storage, error));
    return bale_materialize_end(array, put_chunks(*array, &grid, shape, source, numbers, error),
                                error);
}

static bale_status gather_from(bale_array **array, bale_array *source, const int64_t *numbers,
                               int64_t count, const bale_extents *shape,
                               const bale_storage *storage, bale_error *error) {
    bale_state stored;
    BALE_TRY(bale_stored_state(&stored, source, NULL, error));
    const bool chunked = bale_as_chunked(bale_beneath_overlay(stored.version));
    bale_state_release(stored);
    if (!chunked)
        return BALE_FAIL(error, BALE_ERROR_TYPE,
                         "only a dense array that is compressed in memory, in .bale or in .b2nd "
                         "gives out its chunks");
    bale_array *snapshot;
    BALE_TRY(bale_array_snapshot(&snapshot, source, error));
    const bale_status status = gather(array, snapshot, numbers, count, shape, storage, error);
    bale_release(snapshot);
    return status;
}

bale_status bale_chunk(bale_array **chunk, bale_array *array, int64_t number,
                       const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(chunk, error);
    BALE_REQUIRE(array, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    return gather_from(chunk, array, &number, 1, NULL, storage, error);
}

bale_status bale_from_chunks(bale_array **array, bale_array *source, const int64_t *numbers,
                             int64_t count, int ndim, const int64_t *shape,
                             const bale_storage *storage, bale_error *error) {
    BALE_OUTPUT(array, error);
    BALE_REQUIRE(source, error);
    if (count)
        BALE_REQUIRE(numbers, error);
    BALE_TRY(bale_check_storages(storage, 1, error));
    bale_extents checked;
    BALE_TRY(bale_shape_make(&checked, ndim, shape, source->dtype->size, error));
    return gather_from(array, source, numbers, count, &checked, storage, error);
}
