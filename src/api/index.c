/* Selections and views. */
#include "api/lineage/lineage.h"
#include "array/constant.h"
#include "array/strided.h"
#include "graph/arrange.h"
#include "graph/lens.h"
#include "kinds/dispatch.h"
#include "label/handle.h"
#include "ops/barrier.h"

/* Plain memory changes in place, so an element of it is read at once. */
static bale_array *copied_element(bale_builder *in, bale_array *element) {
    const void *item = bale_build_values(in, element, element->dtype);
    return bale_build_pinned(in,
                             BALE_MAKE(in, bale_constant_new(&in->next, in->context, element->dtype,
                                                             &element->shape, item, in->error)));
}

/* Such as what `argmax` gives. In NumPy that is a scalar, with which a key gives a view. */
static bool is_one_integer(const bale_array *index) {
    return index && index->shape.ndim == 0 && bale_is_integer(index->dtype);
}

/* A single element is a plain number, except in xarray's spelling. So reading one does not look
 * for its file's coordinates. */
static bale_labelled with_labels(bale_builder *in, bale_array *array, bale_array *values,
                                 const bale_key *key, bool single) {
    if (!bale_may_have_labels(array) || (single && bale_variable_is_open(bale_root_of(array))))
        return bale_unlabelled(values);
    const bale_labelled source = bale_labelled_of(in, array);
    return single && source.spelling != BALE_BY_NAME
               ? bale_unlabelled(values)
               : bale_labelled_selected(in, &source, values, key->items, key->count,
                                        key->orthogonal);
}

static bale_status select_by(bale_array **result, bale_array *array, const bale_index *key,
                             int count, bool orthogonal, bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    if (count)
        BALE_REQUIRE(key, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_index, key, count, error));
    bool single = count == array->shape.ndim, basic = true, copies = false;
    for (int i = 0; i < count; i++) {
        single &= key[i].type == BALE_INDEX_AT;
        basic &= key[i].type != BALE_INDEX_ARRAY;
        copies |= key[i].type == BALE_INDEX_ARRAY && !is_one_integer(key[i].array);
    }
    bale_builder in = {array->context, .error = error};
    if (single || !basic)
        bale_bound_formula(&in, array);
    const bale_key whole_key = {key, count, orthogonal};
    bale_array *own = bale_kinds_select(&in, array, &whole_key);
    if (!own && basic && !single)
        return bale_build_finish(
            result, &in, BALE_MAKE(&in, bale_graph_slice(&in.next, array, key, count, error)));
    if (!own)
        own = bale_dense_select(&in, bale_build_snapshot(&in, array), &whole_key);
    /* One element is cheaper to send than its formula. */
    bale_lineage *lineage = single ? NULL : bale_record_slice(&in, array, key, count, orthogonal);
    if (!copies && own->shape.ndim == 0 && bale_is_strided(bale_root_of(array)))
        own = copied_element(&in, own);
    const bale_labelled made = with_labels(&in, array, own, &whole_key, single);
    /* Unless it copies, it stands where a view or a scalar would, so a write to it would be lost.
     */
    return bale_with_lineage(result, bale_hand_out_labelled(result, &in, &made, !copies, NULL),
                             lineage);
}

bale_status bale_slice(bale_array **view, bale_array *array, const bale_index *key, int count,
                       bale_error *error) {
    return select_by(view, array, key, count, false, error);
}

bale_status bale_slice_orthogonal(bale_array **result, bale_array *array, const bale_index *key,
                                  int count, bale_error *error) {
    return select_by(result, array, key, count, true, error);
}

bale_status bale_transpose(bale_array **view, bale_array *array, const int *axes,
                           bale_error *error) {
    BALE_OUTPUT(view, error);
    BALE_REQUIRE(array, error);
    bale_argument items[BALE_MAX_DIMS];
    for (int axis = 0; axes && axis < array->shape.ndim; axis++)
        items[axis] = (bale_argument){BALE_ARGUMENT_NUMBER, .number = bale_int(axes[axis])};
    return bale_call_for_one(
        view, "transpose", array,
        &(bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = array->shape.ndim},
        axes != NULL, error);
}

bale_status bale_reshape(bale_array **result, bale_array *array, int ndim, const int64_t *shape,
                         bale_error *error) {
    BALE_OUTPUT(result, error);
    BALE_REQUIRE(array, error);
    if (ndim < 0 || ndim > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_VALUE,
                         "reshape: an array has 0 to %d dimensions, not %d", BALE_MAX_DIMS, ndim);
    if (ndim)
        BALE_REQUIRE(shape, error);
    bale_argument items[BALE_MAX_DIMS];
    for (int axis = 0; axis < ndim; axis++)
        items[axis] = (bale_argument){BALE_ARGUMENT_NUMBER, .number = bale_int(shape[axis])};
    return bale_call_for_one(result, "reshape", array,
                             &(bale_argument){BALE_ARGUMENT_LIST, .items = items, .count = ndim}, 1,
                             error);
}
