/* Between arrays and Matrix Market files. */
#include "format/mtx/mtx.h"
#include "format/saving.h"
#include "kinds/sparse/sparse.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"

/* Entries at one position are added up. A sum of integers that has wrapped around is 2^64 away from
 * the sum in floats. */
static void check_sums(bale_builder *in, const bale_mtx *matrix, bale_array *sums) {
    if (sums->dtype->kind == 'f' || sums->dtype->kind == 'c' ||
        bale_array_size(sums) == bale_array_size(matrix->values))
        return;
    const bale_keyed rough = bale_sorted_entries(
        in, (bale_keyed){matrix->keys, bale_build_cast(in, matrix->values, BALE_FLOAT64)},
        BALE_SUM_REPEATS);
    bale_array *distance = BALE_UNARY(in, absolute, BALE_BINARY(in, subtract, rough.values, sums));
    if (!bale_build_holds(in, BALE_WITH(in, less, distance, INT64_MAX)))
        BALE_REFUSE(in, BALE_ERROR_OVERFLOW, "entries at one position add up to more than %s holds",
                    sums->dtype->name);
}

static bale_status open_file(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    bale_builder in = {opening->file->context, .error = error};
    bale_mtx matrix;
    bale_build_note(&in, bale_mtx_read(&matrix, opening->file, error));
    bale_array *array = matrix.values;
    if (bale_build_ok(&in) && matrix.keys) {
        const bale_keyed entries =
            bale_sorted_entries(&in, (bale_keyed){matrix.keys, matrix.values}, BALE_SUM_REPEATS);
        if (bale_build_ok(&in))
            check_sums(&in, &matrix, entries.values);
        array =
            bale_sparse_finish(&in, bale_sparse_of_entries(&in, BALE_COO, &matrix.shape, entries));
        array = matrix.sparse ? array : bale_build_keep(&in, bale_build_pinned(&in, array));
    }
    const bale_status status = bale_hand_out_fixed(&opened->array, &in, array, opening->file->path);
    bale_release(matrix.values);
    bale_release(matrix.keys);
    return status;
}

static void write_entries(bale_builder *in, bale_mtx_writer *writer, bale_keyed entries) {
    const int64_t count = bale_array_size(entries.values), batch = bale_min(count, 8 * BALE_KIB);
    int64_t *keys = entries.keys ? bale_build_memory(in, batch, sizeof *keys) : NULL;
    uint8_t *values = bale_build_memory(in, batch, (size_t)writer->dtype->size);
    if (!BALE_STEP(in, bale_mtx_write_header(writer, keys ? count : -1, in->error)))
        return;
    for (int64_t at = 0; at < count && bale_build_ok(in); at += batch) {
        bale_builder own = {in->context, .error = in->error};
        if (keys)
            bale_build_read(&own, keys, bale_build_range(&own, entries.keys, 0, at, at + batch));
        bale_build_read(&own, values, bale_build_range(&own, entries.values, 0, at, at + batch));
        if (bale_build_note(in, bale_build_finish(NULL, &own, NULL)))
            bale_build_note(
                in, bale_mtx_write(writer, keys, values, bale_min(batch, count - at), in->error));
    }
}

/* The values are computed in one job first, since text is written from start to end. */
static void begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    bale_array *values = saving->own = bale_saving_values(saving, saving->items);
    if (bale_saving_create_file(saving) && !bale_as_sparse(values))
        saving->own = bale_saving_fill_scratch(
            NULL, saving, bale_build_cast(in, values, bale_mtx_dtype(values->dtype)), "mtx");
}

static void end(bale_saving *saving) {
    bale_builder *in = &saving->in;
    bale_array *array = saving->own;
    if (!bale_build_ok(in))
        return;
    bale_mtx_writer writer = {saving->file, array->shape, bale_mtx_dtype(array->dtype)};
    const bale_composite *sparse =
        bale_as_sparse(array) ? bale_build_sparse(in, BALE_COO, array) : NULL;
    bale_keyed entries = sparse ? bale_sparse_entries(in, sparse) : (bale_keyed){NULL};
    if (!sparse)
        entries.values = bale_build_ravel(in, bale_build_permute(in, array, (int[]){1, 0}));
    if (!bale_build_ok(in))
        return;
    entries.keys = sparse ? bale_build_keep(in, entries.keys) : NULL;
    entries.values = bale_build_keep(in, bale_build_cast(in, entries.values, writer.dtype));
    write_entries(in, &writer, entries);
    if (sparse)
        array =
            bale_sparse_finish(in, bale_sparse_of_entries(in, BALE_COO, &writer.shape, entries));
    if (bale_build_ok(in))
        bale_build_note(in,
                        bale_variable_fixed(&saving->result, (bale_state){bale_retain(array), NULL},
                                            saving->file->path, in->error));
}

const bale_driver bale_mtx_driver = {.name = "Matrix Market",
                                     .extension = ".mtx",
                                     .can = BALE_FORMAT_SPARSE,
                                     .dtypes = BALE_DTYPES_NUMBERS,
                                     .least_ndim = 2,
                                     .most_ndim = 2,
                                     .matches = bale_is_mtx,
                                     .open = open_file,
                                     .begin = begin,
                                     .end = end};
