/* Making sparse arrays. */
#include "kinds/sparse/sparse.h"

#include "kinds/dispatch.h"
#include "ops/barrier.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"

static const bale_dtype *index_dtype(bale_sparse_form form, const bale_extents *shape) {
    return form == BALE_COO || shape->length[form == BALE_CSR] > INT32_MAX ? BALE_INT64
                                                                           : BALE_INT32;
}

static bool allows(bale_builder *in, bale_sparse_form form, const bale_extents *shape,
                   const bale_dtype *dtype) {
    if (!bale_is_number(dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "a sparse array holds numbers, not %s", dtype->name);
    if (shape->ndim == 0)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a 0-d array cannot be sparse");
    if (form != BALE_COO && shape->ndim != 2)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "%s is for matrices; the shape %s takes coo",
                    bale_sparse_type.forms[form].name, bale_format_shape(shape).text);
    return BALE_STEP(in, bale_shape_make(&(bale_extents){0}, shape->ndim, shape->length,
                                         dtype->size, in->error));
}

bale_composite *bale_sparse_of_parts(bale_builder *in, bale_sparse_form form,
                                     const bale_extents *shape, bale_array *const *parts) {
    if (!allows(in, form, shape, parts[0]->dtype))
        return NULL;
    const bale_composite model = {{.dtype = parts[0]->dtype, .shape = *shape}, {form}};
    bale_array *own[] = {parts[0], bale_build_cast(in, parts[1], index_dtype(form, shape)),
                         form == BALE_COO ? NULL : parts[2]};
    return bale_as_sparse(bale_build_composite(in, &bale_sparse_type, &model, own));
}

bale_composite *bale_sparse_of_entries(bale_builder *in, bale_sparse_form form,
                                       const bale_extents *shape, bale_keyed entries) {
    if (!allows(in, form, shape, entries.values->dtype))
        return NULL;
    bale_array *parts[3] = {entries.values, entries.keys};
    if (form == BALE_COO)
        return bale_sparse_of_parts(in, form, shape, parts);
    const int major = form == BALE_CSC;
    const bale_extents lines = {2, {shape->length[major], shape->length[!major]}};
    const bale_composite *keyed = bale_sparse_of_parts(in, BALE_COO, &lines, parts);
    if (!keyed)
        return NULL;
    parts[1] = bale_sparse_points(in, keyed).coords[1];
    parts[2] = bale_sparse_offsets(in, keyed);
    return bale_sparse_of_parts(in, form, shape, parts);
}

bale_composite *bale_sparse_of_points(bale_builder *in, bale_sparse_form form,
                                      const bale_points *points) {
    if (!allows(in, form, &points->shape, points->values->dtype))
        return NULL;
    const bale_keyed entries = {bale_build_point_keys(in, form, points), points->values};
    return bale_sparse_of_entries(in, form, &points->shape,
                                  bale_sorted_entries(in, entries, BALE_SUM_REPEATS));
}

static bale_composite *from_dense(bale_builder *in, bale_array *array) {
    const bale_extents *shape = &array->shape;
    if (array->uniform && bale_array_size(array) &&
        bale_build_holds(in, BALE_UNARY(in, logical_not, bale_build_squeeze(in, array, ~0U))))
        array = bale_build_full(in, array->dtype, &(bale_extents){1, {0}}, bale_int(0));
    bale_array *keys = bale_build_keep(in, bale_build_flatnonzero(in, array));
    bale_array *values = bale_build_take(in, bale_build_ravel(in, array), keys, 0, true);
    return bale_sparse_of_entries(in, BALE_COO, shape,
                                  (bale_keyed){keys, bale_build_keep(in, values)});
}

bale_composite *bale_build_sparse(bale_builder *in, bale_sparse_form form, bale_array *array) {
    if (!bale_require_dense(in, array) || !allows(in, form, &array->shape, array->dtype))
        return NULL;
    bale_composite *self = bale_as_sparse(array) ? bale_as_sparse(array) : from_dense(in, array);
    if (!self || bale_form_of(self) == form)
        return self;
    if (form != BALE_CSC && bale_form_of(self) != BALE_CSC)
        return bale_sparse_of_entries(in, form, &array->shape, bale_sparse_entries(in, self));
    const bale_points points = bale_sparse_points(in, self);
    return bale_sparse_of_points(in, form, &points);
}

bale_array *bale_sparse_join(bale_builder *in, bale_array *const *arrays, int64_t count, int axis) {
    for (int64_t i = 0; i < count; i++)
        if (!bale_as_sparse(arrays[i]))
            return NULL;
    const bale_array *dense = bale_build_concatenate(in, arrays, count, axis);
    const bale_sparse_form form = bale_form_of(bale_as_sparse(*arrays));
    bale_array **keys = bale_build_memory(in, 2 * count, sizeof *keys);
    if (!keys || !allows(in, form, &dense->shape, dense->dtype))
        return bale_build_nothing(in);
    for (int64_t i = 0, start = 0; i < count; start += arrays[i++]->shape.length[axis]) {
        bale_points points = bale_sparse_points(in, bale_as_sparse(arrays[i]));
        points.shape = dense->shape;
        points.coords[axis] = BALE_WITH(in, add, points.coords[axis], start);
        keys[i] = bale_build_point_keys(in, form, &points);
        keys[count + i] = points.values;
    }
    const bale_keyed entries = {bale_build_concatenate(in, keys, count, 0),
                                bale_build_concatenate(in, keys + count, count, 0)};
    return bale_sparse_finish(
        in, bale_sparse_of_entries(in, form, &dense->shape,
                                   bale_sorted_entries(in, entries, BALE_KEEP_REPEATS)));
}

static bool fits(const bale_composite *self) {
    const bale_array *array = &self->array;
    bale_array *const *parts = array->inputs;
    const bale_sparse_form form = bale_form_of(self);
    const bool lines = form != BALE_COO;
    return (lines ? array->shape.ndim == 2 : array->shape.ndim > 0) &&
           bale_is_number(array->dtype) && parts[0]->dtype == array->dtype &&
           parts[0]->shape.ndim == 1 && bale_entry_count(self) <= bale_array_size(array) &&
           bale_shape_equal(&parts[0]->shape, &parts[1]->shape) &&
           parts[1]->dtype == index_dtype(form, &array->shape) &&
           (!lines || (parts[2]->dtype == BALE_INT64 && parts[2]->shape.ndim == 1 &&
                       bale_row_count(parts[2]) == array->shape.length[bale_major_axis(self)]));
}

const bale_composite_type bale_sparse_type = {BALE_COMPOSITE_KIND("sparse", NULL, bale_sparse_plan),
                                              {{"coo", {"data", "positions"}},
                                               {"csr", {"data", "indices", "indptr"}},
                                               {"csc", {"data", "indices", "indptr"}}},
                                              .fits = fits,
                                              .map = bale_sparse_map,
                                              .reduce = bale_sparse_reduce,
                                              .select = bale_sparse_select,
                                              .rearrange = bale_sparse_rearrange,
                                              .join = bale_sparse_join,
                                              .assign = bale_sparse_assign,
                                              .splice = bale_sparse_splice};
