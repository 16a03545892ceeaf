/* The methods of NumPy's ufuncs. Each takes the name of an elementwise operation after its array.
 * What is no reduction of its own is a segmented scan (ops/reduce/cumulative.c). */
#include "api/call/call.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reshape/shapes.h"
#include "ops/segment/rows.h"
#include "ops/sort/order.h"

#include <math.h>

/* Null if the operation has no reduction of its own. */
static const bale_reduction_row *reduction_of(bale_op op) {
    static const char *const names[BALE_OP_COUNT] = {
        [BALE_OP_add] = "sum",         [BALE_OP_multiply] = "prod", [BALE_OP_minimum] = "min",
        [BALE_OP_maximum] = "max",     [BALE_OP_fmin] = "nanmin",   [BALE_OP_fmax] = "nanmax",
        [BALE_OP_logical_and] = "all", [BALE_OP_logical_or] = "any"};
    return names[op] ? bale_find_reduction(names[op]) : NULL;
}

static bale_op get_op(bale_invocation *call, int arity) {
    const char *name = bale_get_text(call, "ufunc");
    bale_op op;
    if (bale_op_find(&op, name) && bale_op_arity(op) == arity)
        return op;
    BALE_REFUSE(call->in, BALE_ERROR_VALUE, "'%.100s' is no ufunc of %s", name,
                arity == 1 ? "one operand" : "two operands");
    return BALE_OP_add;
}

/* The array in a dtype that the operation both takes and gives. */
static bale_array *get_closed(bale_invocation *call, bale_op op) {
    bale_builder *in = call->in;
    bale_array *array = bale_get_array(call, NULL);
    const bale_dtype *dtype = bale_get_dtype(call, "dtype");
    if (dtype || op == BALE_OP_add || op == BALE_OP_multiply)
        array = bale_build_cast(in, array, dtype ? dtype : bale_sum_dtype(array->dtype));
    const bale_dtype *given = bale_build(in, op, array, array, NULL)->dtype;
    const bool is_logical =
        op == BALE_OP_logical_and || op == BALE_OP_logical_or || op == BALE_OP_logical_xor;
    if (!is_logical && !bale_is_same_kind(array->dtype, given))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "%s of %s gives %s, which it cannot go on with",
                           bale_op_name(op), array->dtype->name, given->name);
    return bale_build_cast(in, array, given);
}

static bale_array *identity_of(bale_builder *in, bale_op op, const bale_dtype *dtype) {
    if (!bale_op_commutes(op))
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "%s has no identity, so it needs `initial` here",
                           bale_op_name(op));
    if (op == BALE_OP_logaddexp || op == BALE_OP_logaddexp2)
        return bale_build_full(in, dtype, &(bale_extents){0}, bale_float(-INFINITY));
    return bale_build_cast(
        in,
        bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(-(op == BALE_OP_bitwise_and))),
        dtype);
}

/* It keeps the axis. `initial` may be null. */
static bale_array *fold(bale_builder *in, bale_op op, bale_array *array, int axis,
                        bale_array *initial) {
    const bale_extents layer = bale_shape_reduced(&array->shape, bale_axis_set(axis));
    if (!initial && array->shape.length[axis] == 0)
        initial = identity_of(in, op, array->dtype);
    if (initial && bale_op_commutes(op) && array->shape.length[axis])
        return bale_build(in, op, initial, fold(in, op, array, axis, NULL), NULL);
    if (initial)
        array = bale_build_concatenate(
            in, (bale_array *[]){bale_build_broadcast(in, initial, &layer), array}, 2, axis);
    const int64_t length = array->shape.length[axis];
    return bale_build_accumulate(
        in, op, array, axis, BALE_WITH(in, equal, bale_build_counter(in, length, 0, 1), length - 1),
        1);
}

static bale_array *reduce(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_op op = get_op(call, 2);
    const bool commutative = bale_op_commutes(op);
    bale_entry *entry = reduction_of(op) ? bale_build_memory(in, 1, sizeof *entry) : NULL;
    if (entry) { /* the call becomes one of that, also for its attributes */
        *entry = bale_entry_of_reduction(reduction_of(op));
        call->entry = entry;
        return entry->call(call);
    }
    bale_require_dense_arguments(call);
    bale_array *array = get_closed(call, op), *initial = bale_get_operand(call, "initial");
    const bale_axes axes =
        array->shape.ndim ? bale_get_axes(NULL, call, "axis", array->shape.ndim) : 0;
    if (!commutative && __builtin_popcount(axes) > 1)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "%s depends on the order, so it takes one axis",
                           bale_op_name(op));
    if (bale_parameter(call, "where")->type != BALE_ARGUMENT_NUMBER ||
        !bale_get_flag(call, "where")) {
        if (!commutative)
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "%s has no identity, so it takes no `where`",
                               bale_op_name(op));
        array =
            BALE_WHERE(in, bale_build_broadcast(in, bale_get_array(call, "where"), &array->shape),
                       array, identity_of(in, op, array->dtype));
    }
    initial = initial       ? bale_build_cast(in, initial, array->dtype)
              : commutative ? identity_of(in, op, array->dtype)
                            : NULL;
    if (initial && !axes)
        array = bale_build(in, op, initial, array, NULL);
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        if (bale_has_axis(axes, axis))
            array = fold(in, op, array, axis, axes >> axis == 1 ? initial : NULL);
    }
    return bale_get_flag(call, "keepdims") ? array : bale_build_squeeze(in, array, axes);
}

static int get_axis(bale_invocation *call, const bale_array *array) {
    if (array->shape.ndim == 0)
        BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the array needs an axis");
    return array->shape.ndim == 1 && !bale_is_given(call, "axis")
               ? 0
               : bale_get_axis(call, "axis", array->shape.ndim);
}

static bale_array *accumulate(bale_invocation *call) {
    const bale_op op = get_op(call, 2);
    bale_array *array = get_closed(call, op);
    return bale_build_accumulate(call->in, op, array, get_axis(call, array), NULL, 0);
}

/* Whether each element of a 1-D array is the last of those that equal it. */
static bale_array *ends_of_runs(bale_builder *in, bale_array *sorted) {
    return bale_build_extended(in, bale_build_neighbours(in, BALE_OP_not_equal, sorted, 0),
                               bale_bool(true), false);
}

/* A segment goes from its index to the next, and has one layer if that does not lie beyond. */
static bale_array *reduce_segments(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_op op = get_op(call, 2);
    bale_array *array = get_closed(call, op), *starts = bale_get_array(call, "indices");
    const int axis = get_axis(call, array);
    const int64_t length = array->shape.length[axis], count = bale_array_size(starts);
    if (starts->shape.ndim != 1 || (count && !bale_is_whole(starts->dtype)))
        return BALE_REFUSE(in, BALE_ERROR_TYPE, "the indices must be a 1-D array of integers");
    if (count == 0)
        return bale_build_range(in, array, axis, 0, 0);
    starts = bale_build_cast(in, starts, BALE_INT64);
    if (!bale_build_holds(in, BALE_BINARY(in, logical_and, BALE_WITH(in, greater_equal, starts, 0),
                                          BALE_WITH(in, less, starts, length))))
        return BALE_REFUSE(in, BALE_ERROR_INDEX, "an index is not within 0 to %lld",
                           (long long)length - 1);
    bale_array *gaps = bale_build_neighbours(
        in, BALE_OP_subtract, bale_build_extended(in, starts, bale_int(length), false), 0);
    bale_array *offsets = bale_build_row_offsets(in, BALE_WITH(in, maximum, gaps, 1));
    const int64_t total = bale_build_item(in, offsets, -1);
    array = bale_build_holds(in, BALE_WITH(in, greater, gaps, 0))
                ? bale_build_range(in, array, axis, length - total, length)
                : bale_build_take(in, array, bale_build_row_positions(in, starts, offsets, 1), axis,
                                  false);
    return bale_build_accumulate(
        in, op, array, axis, ends_of_runs(in, bale_build_row_numbers(in, offsets, total)), count);
}

/* Positions in C order, each once, and the new values there. */
typedef struct patches {
    bale_array *positions, *values;
} patches;

static patches applied_repeatedly(bale_builder *in, bale_op op, bale_array *flat,
                                  bale_array *positions) {
    bale_distinct found = {false};
    bale_build_unique(in, &found, positions);
    if (!bale_build_ok(in))
        return (patches){flat, flat};
    bale_array *values = bale_build_take(in, flat, found.values, 0, true);
    const int64_t most = bale_build_item(in, bale_build_extremes(in, found.counts), 1);
    for (int64_t done = 0; done < most && bale_build_ok(in); done++)
        values = BALE_WHERE(
            in, BALE_WITH(in, greater, found.counts, done),
            bale_build_cast(in, bale_build(in, op, values, NULL, NULL), flat->dtype), values);
    return (patches){found.values, values};
}

/* Sums need no sorting, where a bin for each element costs no more than the operands do. */
static patches added_up(bale_builder *in, bale_array *flat, bale_array *positions,
                        bale_array *operands, bool single) {
    const int64_t size = bale_array_size(flat);
    bale_array *sums = bale_build_bincount(in, positions, single ? NULL : operands, size);
    if (single)
        sums = BALE_BINARY(in, multiply, bale_build_cast(in, sums, operands->dtype),
                           bale_build_squeeze(in, operands, 1));
    return (patches){bale_build_counter(in, size, 0, 1), BALE_BINARY(in, add, flat, sums)};
}

/* A stable sort brings the operands of each element together. The first of them is combined with
 * the old value, and the others follow in a segmented scan. */
static patches folded(bale_builder *in, bale_op op, bale_array *flat, bale_array *positions,
                      bale_array *operands) {
    operands = bale_build_sort_by(in, positions, operands);
    positions = bale_build_keep(in, bale_build_sort(in, positions, 0, false));
    bale_array *ends = ends_of_runs(in, positions),
               *distinct = bale_build_choose(in, positions, ends);
    bale_array *firsts =
        bale_build(in, op, bale_build_take(in, flat, positions, 0, true), operands, NULL);
    operands = BALE_WHERE(in, bale_build_roll(in, ends, 0, 1), firsts,
                          bale_build_cast(in, operands, firsts->dtype));
    return (patches){distinct,
                     bale_build_accumulate(in, op, operands, 0, ends, bale_array_size(distinct))};
}

static patches combined(bale_builder *in, bale_op op, bale_array *flat, bale_array *positions,
                        bale_array *given) {
    const bale_dtype *dtype =
        bale_build(in, op, bale_build_spread(in, flat, &(bale_extents){0}), given, NULL)->dtype;
    if (!bale_is_same_kind(dtype, flat->dtype))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "cannot put a result of %s into an array of %s",
                    dtype->name, flat->dtype->name);
    bale_array *operands = bale_build_ravel(
        in, bale_build_broadcast(in, bale_build_cast(in, given, dtype), &positions->shape));
    positions = bale_build_ravel(in, positions);
    const bool single = bale_array_size(given) == 1 && bale_is_integer(dtype);
    if (op == BALE_OP_add && bale_array_size(flat) <= bale_array_size(positions) &&
        (single || dtype->kind == 'f'))
        return added_up(in, flat, positions, operands, single);
    return folded(in, op, flat, positions, operands);
}

static bale_array *apply_at(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *flat = bale_build_ravel(in, bale_get_array(call, NULL)),
               *operands = bale_get_operand(call, "b");
    const bale_op op = get_op(call, operands ? 2 : 1);
    bale_array *positions =
        bale_build_in_mode(in, bale_get_array(call, "positions"), bale_array_size(flat),
                           &(bale_argument){BALE_ARGUMENT_TEXT, .text = "raise"});
    patches found = {bale_build_ravel(in, positions), bale_build_range(in, flat, 0, 0, 0)};
    if (bale_array_size(positions))
        found = operands ? combined(in, op, flat, positions, operands)
                         : applied_repeatedly(in, op, flat, positions);
    bale_expect(call, 2);
    bale_give(call, found.positions);
    bale_give(call, bale_build_cast(in, found.values, flat->dtype));
    return NULL;
}

const bale_entry bale_ufunc_entries[] = {
    {{"ufunc.reduce",
      "a, ufunc, /, axis=0, dtype=None, out=None, keepdims=False, initial=None, where=True",
      "Applies an operation along axes, until one element is left."},
     BALE_ALL_KINDS(OWN),
     reduce,
     .labels = BALE_LABELS_REDUCED},
    {{"ufunc.accumulate", "a, ufunc, /, axis=0, dtype=None, out=None",
      "The running results of an operation along an axis."},
     BALE_ALL_KINDS(DENSIFY),
     accumulate,
     .labels = BALE_LABELS_SAME_AXES},
    {{"ufunc.reduceat", "a, ufunc, /, indices, axis=0, dtype=None, out=None",
      "Reduces the layers from each index to the next."},
     BALE_ALL_KINDS(DENSIFY),
     reduce_segments,
     .labels = BALE_LABELS_OTHER_AXES},
    {{"ufunc.at", "a, ufunc, positions, b=None, /",
      "Applies an operation at each position in C order, as often as that occurs. Gives the "
      "positions to assign to, and their values."},
     BALE_ALL_KINDS(DENSIFY),
     apply_at},
    {{NULL}}};
