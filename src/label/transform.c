/* A result's transform is fitted to its coordinates, which every operation has kept true. They have
 * been rounded, so the fit is then expressed in the pixels of the source's transform, and rounded
 * to whole ones. For `a[10::2]` of 30 m pixels, a fit of -60.000000001 is 2 rows, and so exactly
 * -60. */
#include "label/transform.h"

#include "base/json.h"
#include "base/number_text.h"
#include "base/text.h"
#include "label/projection.h"
#include "ops/barrier.h"

#include <float.h>
#include <math.h>

/* How far a coordinate may lie off its line, in steps. Four decimals of 1/12 degree are within it,
 * and Gaussian latitudes are not. */
#define EVEN 2e-3

typedef struct point {
    double x, y;
} point;

static double area_of(const double t[6]) { return t[1] * t[5] - t[2] * t[4]; }

bool bale_read_transform(double t[6], bale_builder *in, const bale_attributes *attributes) {
    json_object *value = bale_attribute_value(in, attributes, BALE_TRANSFORM);
    int count = bale_json_doubles(t, 6, value, 0);
    if (json_object_is_type(value, json_type_string)) {
        const char *text = json_object_get_string(value), *end;
        for (; count < 6 && (t[count] = bale_parse_double(text, &end), end > text); text = end)
            count++;
    }
    return count == 6 && isnormal(area_of(t)) && isfinite(t[0] + t[3]);
}

bale_attributes *bale_with_transform(bale_builder *in, bale_attributes *attributes,
                                     const double t[6]) {
    char text[6 * BALE_MAX_NUMBER_TEXT] = "", digits[BALE_MAX_NUMBER_TEXT];
    for (int i = 0; i < 6; i++) {
        bale_number_to_text(digits, BALE_FLOAT64, &t[i]);
        bale_text_append(text, sizeof text, "%s%s", i ? " " : "", digits);
    }
    return bale_with_text(in, attributes, BALE_TRANSFORM, text);
}

static int axis_of(const bale_labelled *array, const bale_coordinate *coordinate, int which) {
    const char *dim = coordinate->named.dims[which];
    return dim ? bale_find_dim(&array->data, dim) : -1;
}

static const bale_coordinate *find_with(bale_builder *in, const bale_labelled *array, int ndim,
                                        bale_axis_role role, bale_axis_role other) {
    for (const bale_coordinate *own = array->coordinates;
         own && own < array->coordinates + array->count; own++) {
        if (own->named.values->shape.ndim != ndim || !bale_is_real(own->named.values->dtype))
            continue;
        const bale_axis_role found = bale_role_of(in, &own->named);
        if (found == role || found == other)
            return own;
    }
    return NULL;
}

bale_plane bale_plane_of(bale_builder *in, const bale_labelled *array) {
    bale_plane plane = {.projection = bale_coordinate_with_role(in, array, BALE_ROLE_PROJECTION)};
    double t[6];
    const bool rotated = plane.projection &&
                         bale_read_transform(t, in, plane.projection->named.attributes) &&
                         (t[2] != 0 || t[4] != 0);
    /* Without a projection, only latitudes and longitudes are places. */
    const bale_coordinate *x = find_with(in, array, 1 + rotated, BALE_ROLE_LONGITUDE,
                                         plane.projection ? BALE_ROLE_X : BALE_ROLE_LONGITUDE),
                          *y = find_with(in, array, 1 + rotated, BALE_ROLE_LATITUDE,
                                         plane.projection ? BALE_ROLE_Y : BALE_ROLE_LATITUDE);
    if (!x || !y)
        return plane;
    const int swapped =
        rotated && (strcmp(x->named.dims[0], "x") == 0 || strcmp(x->named.dims[1], "y") == 0);
    plane.row_axis = axis_of(array, rotated ? x : y, swapped);
    plane.column_axis = axis_of(array, x, rotated && !swapped);
    if (plane.row_axis >= 0 && plane.column_axis >= 0 && plane.row_axis != plane.column_axis) {
        plane.x = x;
        plane.y = y;
    }
    return plane;
}

/* A straight line through the ends of some numbers. */
typedef struct line {
    double first, step;
    double rounding; /* what their dtype may have changed any of them by */
    double stray;    /* of the farthest, beyond that */
} line;

static line fit(bale_builder *in, bale_array *numbers) {
    const int64_t count = bale_array_size(numbers);
    const double *values = bale_build_values(in, numbers, BALE_FLOAT64);
    if (!values || !count)
        return (line){.stray = INFINITY};
    const double last = values[count - 1];
    line found = {*values, count > 1 ? (last - *values) / (double)(count - 1) : 0,
                  fmax(fabs(*values), fabs(last)) *
                      (numbers->dtype == BALE_FLOAT32 ? FLT_EPSILON : 4 * DBL_EPSILON)};
    for (int64_t i = 0; i < count; i++) {
        const double off = fabs(values[i] - *values - (double)i * found.step) - found.rounding;
        found.stray = isnan(off) ? INFINITY : fmax(found.stray, off);
    }
    return found;
}

/* The number with the fewest decimals that is that near. */
static double tidy(double value, double tolerance) {
    double power = 1;
    for (int decimals = 0; decimals < 15; decimals++, power *= 10)
        if (fabs(round(value * power) / power - value) <= tolerance)
            return round(value * power) / power;
    return value;
}

double bale_even_step(bale_builder *in, const bale_named *coordinate) {
    const line found = fit(in, coordinate->values);
    const double gaps = (double)bale_max(bale_array_size(coordinate->values) - 1, 1);
    return found.stray <= EVEN * fabs(found.step) ? tidy(found.step, found.rounding / gaps) : 0;
}

/* The first row or column of a coordinate. */
static line fit_along(bale_builder *in, const bale_labelled *array,
                      const bale_coordinate *coordinate, int axis) {
    bale_array *values = coordinate->named.values;
    for (int own = 0; own < coordinate->named.values->shape.ndim; own++)
        if (axis_of(array, coordinate, own) != axis)
            values = bale_build_range(in, values, own, 0, 1);
    line found = fit(in, values);
    const bale_array *bounds = coordinate->bounds.values;
    if (bounds && bale_array_size(bounds) == 2 && axis_of(array, coordinate, 0) == axis)
        found.step = fit(in, coordinate->bounds.values).step;
    return found;
}

static point in_pixels(const double t[6], point p) {
    return (point){(p.x * t[5] - p.y * t[2]) / area_of(t), (p.y * t[1] - p.x * t[4]) / area_of(t)};
}

static point in_units(const double t[6], point p) {
    return (point){p.x * t[1] + p.y * t[2], p.x * t[4] + p.y * t[5]};
}

/* Puts the exact numbers in `t`, if they place every corner within `tolerance` of where it does. */
static bool snap(double t[6], const double source[6], point size, double tolerance) {
    double exact[6];
    for (int i = 0; i < 3; i++) {
        const double parts = i ? 1 : 2;
        const point origin = i ? (point){0} : (point){source[0], source[3]},
                    own = in_pixels(source, (point){t[i] - origin.x, t[3 + i] - origin.y}),
                    whole = in_units(source, (point){round(own.x * parts) / parts,
                                                     round(own.y * parts) / parts});
        exact[i] = origin.x + whole.x;
        exact[3 + i] = origin.y + whole.y;
    }
    for (int i = 0; i < 6; i += 3)
        if (!(fabs(exact[i] - t[i]) + fabs(exact[i + 1] - t[i + 1]) * size.x +
                  fabs(exact[i + 2] - t[i + 2]) * size.y <=
              tolerance))
            return false;
    memcpy(t, exact, sizeof exact);
    return true;
}

/* Whether a point is the centre of one of the source's columns, or rows. */
static bool is_centre(const double source[6], point at, int which) {
    const point own = in_pixels(source, (point){at.x - source[0], at.y - source[3]});
    return fabs(fabs(remainder(which ? own.y : own.x, 1)) - 0.5) < EVEN;
}

const char *bale_derive_transform(double t[6], bale_builder *in, const bale_labelled *array,
                                  const bale_plane *plane) {
    const int axes[] = {plane->column_axis, plane->row_axis};
    double source[6], lengths[2], rounding[2] = {0};
    const bool has_source =
        plane->projection && bale_read_transform(source, in, plane->projection->named.attributes);
    for (int i = 0; i < 2; i++) {
        const char *dim = array->data.dims[axes[i]];
        const line x = fit_along(in, array, plane->x, axes[i]),
                   y = fit_along(in, array, plane->y, axes[i]);
        lengths[i] = (double)array->data.values->shape.length[axes[i]];
        t[0] = x.first, t[1 + i] = x.step, t[3] = y.first, t[4 + i] = y.step;
        rounding[0] = fmax(rounding[0], x.rounding), rounding[1] = fmax(rounding[1], y.rounding);
        const double step = hypot(x.step, y.step);
        if (!(x.stray + y.stray <= EVEN * step) || (step == 0 && lengths[i] != 1))
            return bale_build_format(in,
                                     "the coordinates along '%s' are not evenly spaced; use "
                                     "sortby, or interp to even ones",
                                     dim);
        if (step == 0 && !(has_source && is_centre(source, (point){t[0], t[3]}, i)))
            return bale_build_format(in, "'%s' has one element, whose size nothing tells", dim);
        if (step == 0)
            t[1 + i] = source[1 + i], t[4 + i] = source[4 + i];
    }
    t[0] -= (t[1] + t[2]) / 2;
    t[3] -= (t[4] + t[5]) / 2;
    if (has_source && snap(t, source, (point){lengths[0], lengths[1]},
                           4 * (rounding[0] + rounding[1]) + 1e-7 * sqrt(fabs(area_of(t)))))
        return NULL;
    for (int i = 0; i < 6; i++)
        t[i] = tidy(t[i], rounding[i / 3] / (i % 3 ? lengths[i % 3 - 1] : 1)) + 0.0;
    return NULL;
}

static bale_array *times(bale_builder *in, int64_t count, int axis, int ndim, double step) {
    return BALE_BINARY(in, multiply,
                       bale_build_cast(in, bale_build_counter(in, count, axis, ndim), BALE_FLOAT64),
                       bale_build_number(in, bale_float(step)));
}

/* In rioxarray's order of operations, so that the two have the same bits. */
void bale_put_centres(bale_builder *in, bale_labelled *array, int row_axis, int column_axis,
                      const double t[6], bool geographic) {
    static const char *const keys[] = {"axis", "long_name", "standard_name", "units"};
    static const char *const texts[2][2][4] = {
        {{"Y", "y coordinate of projection", "projection_y_coordinate"},
         {"X", "x coordinate of projection", "projection_x_coordinate"}},
        {{"Y", "latitude", "latitude", "degrees_north"},
         {"X", "longitude", "longitude", "degrees_east"}}};
    const int64_t rows = array->data.values->shape.length[row_axis],
                  columns = array->data.values->shape.length[column_axis];
    const char *dims[] = {array->data.dims[row_axis], array->data.dims[column_axis]};
    const bool rotated = t[2] != 0 || t[4] != 0;
    for (int is_x = 0; is_x < 2; is_x++) {
        const double *own = is_x ? t : t + 3;
        bale_named named = {dims[is_x], .dims = {dims[is_x]}};
        if (rotated)
            named = (bale_named){is_x ? "xc" : "yc",
                                 BALE_BINARY(in, add, times(in, columns, 1, 2, own[1]),
                                             times(in, rows, 0, 2, own[2])),
                                 {dims[0], dims[1]}};
        else
            named.values = times(in, is_x ? columns : rows, 0, 1, own[2 - is_x]);
        named.values =
            BALE_BINARY(in, add, named.values,
                        bale_build_number(in, bale_float(own[1] * 0.5 + own[2] * 0.5 + own[0])));
        for (int i = rotated; i < BALE_COUNT(keys) && texts[geographic][is_x][i]; i++)
            named.attributes =
                bale_with_text(in, named.attributes, keys[i], texts[geographic][is_x][i]);
        bale_put_coordinate(in, array, &(bale_coordinate){named});
    }
}
