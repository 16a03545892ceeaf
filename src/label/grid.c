/* Whether two coordinates are the same.
 *
 * Most are the same array. Others are read once, and a small table keeps the answer under their
 * serial numbers. Two views that take the same part of their bases ask about those, so
 * `u[i] + v[i]` in a loop reads nothing after its first turn. */
#include "label/summary.h"

#include "array/lineage.h"
#include "base/util.h"
#include "graph/convert.h"
#include "label/projection.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"

#include <float.h>
#include <math.h>

/* Elements: a longer base is not read for the sake of a part of it. */
#define MAX_BASE BALE_MIB

static double value_of(bale_builder *in, const char *reduction, bale_array *array) {
    const double *value =
        bale_build_values(in, bale_build_reduced(in, reduction, array, ~0U), BALE_FLOAT64);
    return value ? *value : NAN;
}

/* Two units in the last place of float32, at the greatest value; but always well below a step,
 * since float32 cannot tell the pixels of a fine map apart. */
static double tolerance_of(bale_builder *in, bale_array *array) {
    const double least = value_of(in, "nanmin", array), most = value_of(in, "nanmax", array);
    int64_t steps = 0;
    for (int axis = 0; axis < array->shape.ndim; axis++)
        steps = bale_max(steps, array->shape.length[axis] - 1);
    const double rounding = 2 * FLT_EPSILON * fmax(fabs(least), fabs(most));
    return steps ? fmin(rounding, (most - least) / (double)steps / 10) : rounding;
}

/* A value that is missing equals another that is. */
static bool hold_the_same(bale_builder *in, bale_array *a, bale_array *b, bool exactly) {
    if (bale_is_text(a->dtype) != bale_is_text(b->dtype) ||
        (!bale_is_text(a->dtype) && !(bale_is_number(a->dtype) && bale_is_number(b->dtype)) &&
         (a->dtype->kind != b->dtype->kind || (a->dtype->kind == 'V' && a->dtype != b->dtype))))
        return false;
    a = bale_build_unpacked(in, a);
    b = bale_build_unpacked(in, b);
    bale_array *same = BALE_BINARY(in, logical_or, BALE_BINARY(in, equal, a, b),
                                   BALE_BINARY(in, logical_and, BALE_BINARY(in, not_equal, a, a),
                                               BALE_BINARY(in, not_equal, b, b)));
    if (bale_build_holds(in, same))
        return true;
    if (exactly || !bale_is_real(a->dtype) || !bale_is_real(b->dtype) ||
        (a->dtype->kind != 'f' && b->dtype->kind != 'f'))
        return false;
    a = bale_build_cast(in, a, BALE_FLOAT64);
    bale_array *gap = BALE_UNARY(in, absolute, BALE_BINARY(in, subtract, a, b));
    bale_array *tolerance = bale_build_number(in, bale_float(tolerance_of(in, a)));
    return bale_build_holds(
        in, BALE_BINARY(in, logical_or, same, BALE_BINARY(in, less_equal, gap, tolerance)));
}

static bool compare(bale_builder *in, const bale_named *a, const bale_named *b) {
    if (bale_role_of(in, a) != BALE_ROLE_TIME && bale_role_of(in, b) != BALE_ROLE_TIME)
        return hold_the_same(in, a->values, b->values, false);
    if (bale_same_time_units(in, a, b))
        return hold_the_same(in, a->values, b->values, true);
    bale_times one, other;
    return bale_read_dates(&one, in, a) && bale_read_dates(&other, in, b) &&
           bale_calendars_agree(one.calendar, other.calendar) && !one.rounded && !other.rounded &&
           !memcmp(one.instants, other.instants, (size_t)one.count * sizeof *one.instants);
}

/* The array, and the attributes that give its numbers a meaning. */
static uint64_t identity_of(const bale_named *named) {
    uint64_t name = bale_array_serial(named->values);
    name = bale_name_mix(0, &name, sizeof name);
    for (int i = 0; i < 2; i++) {
        const bale_attribute *item =
            bale_attributes_find(named->attributes, i ? "calendar" : "units");
        name = item ? bale_name_mix(name, item->chunk, (size_t)item->size) : name;
    }
    return name;
}

static bool remembered(bale_builder *in, const bale_named *a, const bale_named *b) {
    static _Atomic uint64_t answers[1024]; /* a hash of the pair, with the answer as its last bit */
    const uint64_t pair[] = {identity_of(a), identity_of(b)},
                   key = bale_name_mix(0, pair, sizeof pair) | 1;
    if (pair[0] == pair[1])
        return true;
    _Atomic uint64_t *slot = &answers[key / 2 % BALE_COUNT(answers)];
    const uint64_t answer = *slot;
    if ((answer | 1) == key)
        return answer & 1;
    const bool same = compare(in, a, b);
    if (bale_build_ok(in) && !a->values->borrowed && !b->values->borrowed)
        *slot = key - !same;
    return same;
}

static bool same_values(bale_builder *in, const bale_named *a, const bale_named *b) {
    if (!bale_shape_equal(&a->values->shape, &b->values->shape))
        return false;
    if (a->values->kind != &bale_view_kind || b->values->kind != &bale_view_kind)
        return remembered(in, a, b);
    const bale_view *one = (bale_view *)a->values, *other = (bale_view *)b->values;
    if (bale_map_equal(&one->map, &other->map) &&
        bale_shape_equal(&one->base->shape, &other->base->shape) &&
        (one->base == other->base || bale_array_size(one->base) <= MAX_BASE) &&
        remembered(in, &(bale_named){a->name, one->base, .attributes = a->attributes},
                   &(bale_named){b->name, other->base, .attributes = b->attributes}))
        return true;
    return a->values->shape.ndim ? remembered(in, a, b) : compare(in, a, b);
}

bool bale_same_coordinate(bale_builder *in, const bale_named *a, const bale_named *b) {
    if (!bale_build_ok(in) || (a->values == b->values && a->attributes == b->attributes))
        return true;
    if (bale_is_projection_coordinate(in, a) || bale_is_projection_coordinate(in, b))
        return bale_is_projection_coordinate(in, a) && bale_is_projection_coordinate(in, b) &&
               bale_same_projection(in, a, b);
    /* Axes go by their names if both have the same ones, and otherwise by their order. */
    const int ndim = a->values->shape.ndim;
    int order[BALE_MAX_DIMS];
    bool moves = false, named = ndim > 1 && ndim == b->values->shape.ndim;
    for (int axis = 0; named && axis < ndim; axis++) {
        named = (order[axis] = bale_find_dim(b, a->dims[axis])) >= 0;
        moves |= order[axis] != axis;
    }
    bale_named other = *b;
    if (named && moves)
        other.values = bale_build_permute(in, bale_build_unpacked(in, b->values), order);
    return !bale_build_ok(in) || same_values(in, a, &other);
}

/* Such as "3 values from 10 to -10". */
static const char *outline(bale_builder *in, const bale_named *named) {
    const long long size = bale_array_size(named->values);
    const bale_label_text_list ends = bale_range_of(in, named);
    return !ends.count ? "no values"
           : size == 1 ? bale_build_format(in, "%.60s", ends.items[0])
                       : bale_build_format(in, "%lld values from %.60s to %.60s", size,
                                           ends.items[0], ends.items[1]);
}

void bale_refuse_grids(bale_builder *in, const bale_named *a, const bale_named *b) {
    if (bale_is_projection_coordinate(in, a)) {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the operands have different projections (%s, and %s); reproject one "
                    "first, as gdalwarp does",
                    bale_projection_title(in, a), bale_projection_title(in, b));
        return;
    }
    const char *one = outline(in, a), *other = outline(in, b), *way;
    bale_named flipped = *b;
    flipped.values = bale_build_flip(in, bale_build_unpacked(in, b->values), 1);
    if (a->values->shape.ndim != 1)
        way = "regrid one onto the other first";
    else if (bale_same_coordinate(in, a, &flipped))
        way = bale_build_format(in, "one is reversed, so sortby('%s') both, or slice one with ::-1",
                                b->name);
    else if (bale_role_of(in, a) == BALE_ROLE_TIME)
        way = "select the same period of both with sel()";
    else if (bale_is_horizontal(bale_role_of(in, a)))
        way = "regrid one with b.regrid(a), or select the same part of both with sel()";
    else
        way = "move one with b.interp_like(a), or select the same part of both with sel()";
    BALE_REFUSE(in, BALE_ERROR_VALUE, "the operands differ in '%.100s': %s, and %s%s; %.300s",
                a->name, one, strcmp(one, other) ? "" : "other ", other, way);
}
