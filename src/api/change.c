/* Each change checks its arguments against the latest commit, inside a transaction of its own. */
#include "mutate/change.h"

#include "api/group_labels.h"
#include "array/strided.h"
#include "convention/convention.h"
#include "graph/lens.h"
#include "kinds/dispatch.h"

static bale_status require_variable(const bale_array *array, bale_error *error) {
    if (bale_is_variable(array))
        return BALE_OK;
    if (bale_is_view(array) || bale_is_strided(array))
        return BALE_FAIL(error, BALE_ERROR_TYPE, "a %s cannot do that; a compressed array can",
                         bale_is_strided(array) ? "strided array" : "view");
    return BALE_FAIL(error, BALE_ERROR_VALUE,
                     "the array is read-only; change a copy, from a.copy()");
}

bale_status bale_begin_on(bale_array *array, bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_TRY(require_variable(array, error));
    return bale_variable_begin(array, error);
}

bale_status bale_begin(bale_array *array, bale_error *error) {
    return bale_begin_on(array ? bale_root_of(array) : NULL, error);
}

bale_status bale_commit(bale_array *array, bale_error *error) {
    BALE_REQUIRE(array, error);
    BALE_TRY(require_variable(bale_root_of(array), error));
    array = bale_root_of(array);
    const bale_home *home = bale_variable_pending(array) ? bale_variable_home(array) : NULL;
    return bale_variable_end(
        array, home ? bale_check_resized(home->repository, array->context, error) : BALE_OK, error);
}

void bale_rollback(bale_array *array) {
    if (array && bale_is_variable(bale_root_of(array)))
        bale_variable_end(bale_root_of(array), BALE_ERROR_CANCELLED, NULL);
}

bool bale_takes_transactions(bale_array *array) { return !bale_is_strided(bale_root_of(array)); }

bool bale_commits_to_file(bale_array *array) {
    const bale_array *root = bale_root_of(array);
    return bale_is_variable(root) && bale_variable_home(root) && !bale_variable_is_read_only(root);
}

bale_status bale_compact(bale_array *array, bale_error *error) {
    bale_status status = bale_begin_on(array, error);
    if (status == BALE_OK)
        status = bale_variable_end(array, bale_reclaim(array, error), error);
    return BALE_EXPLAIN(status, error, "compact");
}

static bale_status assign(bale_array *target, const bale_index *key, int count, bool orthogonal,
                          bale_array *source, bale_error *error) {
    bale_builder in = {target->context, .error = error};
    if (!bale_is_time(target->dtype) && source->context == target->context)
        source = bale_build_in_units(&in, bale_root_of(target), source);
    if (bale_build_ok(&in))
        bale_kinds_assign(&in, target, &(bale_key){key, count, orthogonal}, source);
    return bale_build_finish(NULL, &in, NULL);
}

static bale_status begin_writing(bale_array *target, bale_error *error) {
    return bale_takes_transactions(target) ? bale_begin(target, error) : BALE_OK;
}

static bale_status end_writing(bale_array *target, bale_status status, bale_error *error) {
    return bale_takes_transactions(target) ? bale_variable_end(bale_root_of(target), status, error)
                                           : status;
}

static bale_status assign_in_turn(bale_array *target, const bale_index *key, int count,
                                  bool orthogonal, bale_array *source, bale_error *error) {
    BALE_REQUIRE(target, error);
    BALE_REQUIRE(source, error);
    if (count)
        BALE_REQUIRE(key, error);
    BALE_TRY(BALE_CHECK_RESERVED(bale_index, key, count, error));
    bale_status status = begin_writing(target, error);
    if (status == BALE_OK)
        status = end_writing(target, assign(target, key, count, orthogonal, source, error), error);
    return BALE_EXPLAIN(status, error, "assign");
}

bale_status bale_assign(bale_array *target, const bale_index *key, int count, bale_array *source,
                        bale_error *error) {
    return assign_in_turn(target, key, count, false, source, error);
}

bale_status bale_assign_orthogonal(bale_array *target, const bale_index *key, int count,
                                   bale_array *source, bale_error *error) {
    return assign_in_turn(target, key, count, true, source, error);
}

static bale_status write_box(bale_array *array, const void *values, size_t size,
                             const int64_t *start, const int64_t *count, bale_error *error) {
    bale_builder in = {array->context, .error = error};
    bale_array *now = bale_build_snapshot(&in, array),
               *box = BALE_MAKE(&in, bale_graph_box(&in.next, now, start, count, error));
    if ((size_t)bale_nbytes(box) != size)
        BALE_REFUSE(&in, BALE_ERROR_VALUE, "the box takes %lld bytes, but the values have %zu",
                    (long long)bale_nbytes(box), size);
    const bale_extents shape = box->shape;
    bale_index key[BALE_MAX_DIMS];
    for (int axis = 0; axis < shape.ndim; axis++) {
        const int64_t given = start ? start[axis] : 0,
                      first = given < 0 ? given + now->shape.length[axis] : given;
        key[axis] = (bale_index){BALE_INDEX_RANGE, first, first + shape.length[axis]};
    }
    /* While the snapshot lives, a strided array would be copied for it. */
    BALE_TRY(bale_build_finish(NULL, &in, NULL));
    bale_array *source;
    BALE_TRY(bale_wrap(&source, array->context, (void *)values, array->dtype, shape.ndim,
                       shape.length, &(bale_wrap_options){.read_only = true}, error));
    const bale_status status = assign(array, key, shape.ndim, false, source, error);
    bale_release(source);
    return status;
}

bale_status bale_write(bale_array *array, const void *values, size_t size, const int64_t *start,
                       const int64_t *count, bale_error *error) {
    BALE_REQUIRE(array, error);
    bale_status status = begin_writing(array, error);
    if (status == BALE_OK)
        status = end_writing(array, write_box(array, values, size, start, count, error), error);
    return BALE_EXPLAIN(status, error, "write");
}

/* Values that can still change are taken now, as NumPy would. */
static bool stays_lazy(bale_array *target, bale_array *result, bool live) {
    return bale_takes_formula(target) && !bale_composite_type_of(result) && !live;
}

static bale_status update(bale_array *target, const char *name, bale_array *operand,
                          bale_error *error) {
    bale_array *result;
    const bool product = name && strcmp(name, "matmul") == 0;
    const bale_argument right = {BALE_ARGUMENT_ARRAY, .array = operand};
    BALE_TRY(product ? bale_call_for_one(&result, name, target, &right, 1, error)
                     : bale_apply(&result, name, (bale_array *[]){target, operand}, 2, error));
    const bool live = bale_variable_known(result).version->live;
    const bale_extents shapes[] = {bale_array_shape(result), bale_array_shape(target)};
    bale_status status;
    if (!bale_is_same_kind(result->dtype, target->dtype))
        status =
            BALE_FAIL(error, BALE_ERROR_TYPE, "%s: cannot put a result of %s into an array of %s",
                      name, result->dtype->name, target->dtype->name);
    else if (result->shape.ndim > target->shape.ndim)
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "%s: the result has more dimensions than the array", name);
    else if (product && !bale_shape_equal(&shapes[0], &shapes[1]))
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "matmul: the result has another shape than the array");
    else if (bale_shape_equal(&shapes[0], &shapes[1]) && stays_lazy(target, result, live))
        status = bale_write_formula(target, result, error);
    else
        status = assign(target, NULL, 0, false, result, error);
    bale_release(result);
    return status;
}

bale_status bale_update(bale_array *target, const char *name, bale_array *operand,
                        bale_error *error) {
    BALE_REQUIRE(target, error);
    bale_builder in = {target->context, .error = error};
    bale_bound_formula(&in, target); /* before the transaction takes its version */
    BALE_TRY(bale_build_finish(NULL, &in, NULL));
    BALE_TRY(begin_writing(target, error));
    return end_writing(target, update(target, name, operand, error), error);
}
