/* A box of longitudes and latitudes, with the cells and the coordinates of CDO's sellonlatbox.
 *
 * Each longitude is turned by a multiple of 360 degrees to lie just east of the box's western edge,
 * and those within the box are put in that order. They keep their numbers unless the box crosses
 * the grid's seam: on 0..350, the box (-100, -60) gives 260..300, but (-20, 30) gives -20..30. */
#include "label/select.h"

#include "graph/convert.h"
#include "label/horizontal.h"
#include "label/times.h"
#include "ops/barrier.h"
#include "ops/index/select.h"
#include "ops/reduce/statistics.h"
#include "ops/reshape/shapes.h"

#include <math.h>
#include <stdlib.h>

typedef struct meridian {
    double turned;
    int64_t position;
} meridian;

static int eastwards(const void *a, const void *b) {
    const meridian *first = a, *second = b;
    if (first->turned != second->turned)
        return first->turned < second->turned ? -1 : 1;
    return (first->position > second->position) - (first->position < second->position);
}

static double width_of(const double *edges) {
    const double width = edges[1] - edges[0], rest = width - 360 * floor(width / 360);
    return rest == 0 && width != 0 ? 360 : rest;
}

/* An edge that is typed as 0.1 takes in the float32 of that name, on whichever side it lies. */
static double slack_of(const bale_named *coordinate) {
    const bale_dtype *dtype = coordinate->values->dtype;
    return dtype->kind == 'f' && dtype->size < 8 ? 0x1p-16 : 0x1p-40;
}

static const bale_coordinate *require_role(bale_builder *in, const bale_labelled *array,
                                           bale_axis_role role) {
    const bale_coordinate *found = bale_coordinate_with_role(in, array, role);
    if (!found || !found->named.values->shape.ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the array has no %s along its dimensions; sel takes slices of any coordinate",
                    role == BALE_ROLE_LONGITUDE ? "longitudes" : "latitudes");
    return bale_build_ok(in) ? found : NULL;
}

static void refuse_empty(bale_builder *in, const bale_named *coordinate) {
    BALE_REFUSE(in, BALE_ERROR_KEY, "no value of %.100s lies within the box", coordinate->name);
}

/* Adds a number of degrees to each longitude, or to each row of bounds. */
static bale_array *turn(bale_builder *in, bale_array *values, bale_array *degrees) {
    const bale_dtype *dtype = values->dtype->kind == 'f' || values->dtype == BALE_INT64
                                  ? values->dtype
                                  : bale_build_promote(in, values->dtype, BALE_INT16);
    bale_array *sum =
        BALE_BINARY(in, add, values, bale_build_align(in, degrees, 0, values->shape.ndim));
    return bale_build_keep(in, bale_build_cast(in, sum, dtype));
}

static void renumber(bale_builder *in, bale_labelled *array, const char *name,
                     const meridian *chosen, int64_t count, const double *own) {
    const double first = own[chosen[0].position],
                 offset = first - (first >= 180 ? 360 : 0) - chosen[0].turned;
    int64_t *degrees = bale_build_memory(in, count, sizeof *degrees);
    bool crosses = false;
    for (int64_t i = 0; degrees && i < count; i++) {
        degrees[i] = llround(chosen[i].turned + offset - own[chosen[i].position]);
        crosses |= degrees[i] != degrees[0];
    }
    const bale_coordinate *old = crosses ? bale_require_coordinate(in, array, name) : NULL;
    if (!old)
        return;
    bale_coordinate turned = *old;
    bale_array *list = bale_build_list(in, BALE_INT64, degrees, count);
    turned.named.values = turn(in, old->named.values, list);
    turned.named.attributes = bale_without_ranges(in, old->named.attributes);
    if (old->bounds.values)
        turned.bounds.values = turn(in, old->bounds.values, list);
    bale_put_coordinate(in, array, &turned);
}

/* Two runs are joined as views, which is faster than to gather along the last axis. */
static bale_labelled take_runs(bale_builder *in, const bale_labelled *array, int axis,
                               const int64_t *positions, int64_t count) {
    bale_labelled result = bale_labelled_take(in, array, axis, positions, count);
    int64_t second = 0, breaks = 0;
    for (int64_t i = 1; i < count; i++)
        if (positions[i] != positions[i - 1] + 1)
            second = i, breaks++;
    if (breaks == 1) {
        bale_array *values = array->data.values,
                   *runs[] = {
                       bale_build_range(in, values, axis, positions[0], positions[second - 1] + 1),
                       bale_build_range(in, values, axis, positions[second],
                                        positions[count - 1] + 1)};
        result.data.values = bale_build_concatenate(in, runs, 2, axis);
    }
    return result;
}

static bale_labelled cut_longitudes(bale_builder *in, const bale_labelled *array,
                                    const bale_named *longitudes, const double *edges) {
    const int64_t length = bale_array_size(longitudes->values);
    const double *own = bale_build_values(in, longitudes->values, BALE_FLOAT64),
                 slack = slack_of(longitudes), west = edges[0] - slack,
                 east = edges[0] + width_of(edges) + slack;
    meridian *chosen = bale_build_memory(in, length, sizeof *chosen);
    int64_t *positions = bale_build_memory(in, length, sizeof *positions), found = 0, count = 0;
    if (!positions)
        return *array;
    for (int64_t i = 0; i < length; i++) {
        const double turned = own[i] - 360 * floor((own[i] - west) / 360);
        if (turned <= east)
            chosen[found++] = (meridian){turned, i};
    }
    qsort(chosen, (size_t)found, sizeof *chosen, eastwards);
    /* A grid may repeat its first meridian at its end. */
    for (int64_t i = 0; i < found; i++)
        if (!count || chosen[i].turned - chosen[count - 1].turned > 2 * slack ||
            fabs(own[chosen[i].position] - own[chosen[count - 1].position]) < 180) {
            positions[count] = chosen[i].position;
            chosen[count++] = chosen[i];
        }
    if (!count) {
        refuse_empty(in, longitudes);
        return *array;
    }
    bale_labelled result =
        take_runs(in, array, bale_require_dim(in, array, longitudes->dims[0]), positions, count);
    renumber(in, &result, longitudes->name, chosen, count, own);
    return result;
}

static bale_array *real(bale_builder *in, double value) {
    return bale_build_number(in, bale_float(value));
}

/* Where a coordinate lies within the box. */
static bale_array *within(bale_builder *in, const bale_named *coordinate, const double *edges,
                          bool longitudes) {
    const double slack = slack_of(coordinate),
                 low = (longitudes ? edges[0] : fmin(edges[0], edges[1])) - slack,
                 width = (longitudes ? width_of(edges) : fabs(edges[1] - edges[0])) + 2 * slack;
    bale_array *degrees = bale_build_cast(in, coordinate->values, BALE_FLOAT64);
    if (bale_in_radians(in, coordinate))
        degrees = BALE_BINARY(in, multiply, degrees, real(in, 180 / M_PI));
    bale_array *beyond = BALE_BINARY(in, subtract, degrees, real(in, low));
    if (longitudes)
        beyond = BALE_BINARY(in, remainder, beyond, real(in, 360));
    return BALE_BINARY(in, logical_and, BALE_WITH(in, greater_equal, beyond, 0),
                       BALE_BINARY(in, less_equal, beyond, real(in, width)));
}

/* The cells of a list where `mask` is true, or the smallest part of a curved grid that has them. */
static bale_labelled cut_to_mask(bale_builder *in, const bale_labelled *array,
                                 const bale_named *coordinate, bale_array *mask) {
    bale_labelled result = *array;
    const int ndim = mask->shape.ndim;
    for (int i = 0; i < ndim && bale_build_ok(in); i++) {
        bale_array *any = ndim == 1 ? mask : bale_build_reduced(in, "any", mask, ~bale_axis_set(i)),
                   *found = bale_build_flatnonzero(in, any);
        const int64_t count = bale_array_size(found),
                      *positions = bale_build_values(in, found, BALE_INT64);
        const int axis = bale_require_dim(in, &result, coordinate->dims[i]);
        if (!count)
            refuse_empty(in, coordinate);
        if (bale_build_ok(in))
            result = ndim == 1 ? bale_labelled_take(in, &result, axis, positions, count)
                               : bale_labelled_range(in, &result, axis, positions[0],
                                                     positions[count - 1] - positions[0] + 1, 1);
    }
    return result;
}

bale_labelled bale_labelled_box(bale_builder *in, const bale_labelled *array,
                                const double *longitudes, const double *latitudes) {
    const bale_coordinate *lon = longitudes ? require_role(in, array, BALE_ROLE_LONGITUDE) : NULL,
                          *lat = latitudes ? require_role(in, array, BALE_ROLE_LATITUDE) : NULL;
    if (!bale_build_ok(in))
        return *array;
    bale_array *rows = lat ? within(in, &lat->named, latitudes, false) : NULL;
    if (lon && lat && bale_same_dims(&lon->named, &lat->named))
        return cut_to_mask(
            in, array, &lon->named,
            BALE_BINARY(in, logical_and, rows, within(in, &lon->named, longitudes, true)));
    bale_labelled result = lat ? cut_to_mask(in, array, &lat->named, rows) : *array;
    lon = lon ? require_role(in, &result, BALE_ROLE_LONGITUDE) : NULL;
    if (!lon)
        return result;
    const bale_coordinate *other = bale_coordinate_with_role(in, &result, BALE_ROLE_LATITUDE);
    if (lon->named.values->shape.ndim == 1 && !bale_in_radians(in, &lon->named) &&
        !(other && bale_same_dims(&lon->named, &other->named)))
        return cut_longitudes(in, &result, &lon->named, longitudes);
    return cut_to_mask(in, &result, &lon->named, within(in, &lon->named, longitudes, true));
}
