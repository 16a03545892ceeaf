/* The areas of a grid's cells. In degrees, a cell is what CDO's gridarea takes it for: a polygon
 * whose sides are great circles, on a sphere of the Earth's mean radius. In a projection, it is a
 * rectangle on the map.
 *
 * Without bounds, a cell reaches halfway to its neighbours, and as far again at the grid's edge. */
#include "label/horizontal.h"
#include "label/weighted.h"
#include "ops/barrier.h"
#include "ops/reduce/statistics.h"

#include <math.h>
#include <strings.h>

#define EARTH_RADIUS 6371000.0
#define DEGREE (M_PI / 180)

typedef enum measure { LATITUDE, LONGITUDE, LENGTH } measure;

/* A Gaussian grid's last cells end a little short of the poles, and are meant to reach them. */
static void reach_pole(double *outer, double inner) {
    if (fabs(*outer) > fabs(inner) && 90 - fabs(*outer) < fmin(2, fabs(*outer - inner) / 2))
        *outer = copysign(90, *outer);
}

/* Two for each cell. Those of longitudes run on across the date line. Null after a failure. */
static double *edges_of(bale_builder *in, const bale_coordinate *line, measure what) {
    const int64_t count = line->named.values->shape.length[0];
    bale_array *bounds = line->bounds.values;
    if (bounds && bounds->shape.length[1] == 2)
        return bale_build_values(in, bounds, BALE_FLOAT64);
    if (count == 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "'%s' has one value and no bounds, so the width of its cell is unknown; take "
                    "cell_area() before selecting",
                    line->named.name);
    double *at = bale_build_values(in, line->named.values, BALE_FLOAT64),
           *edges = bale_build_memory(in, 2 * count, sizeof *edges);
    if (!edges || count == 0)
        return edges;
    for (int64_t i = 1; i < count; i++) {
        if (what == LONGITUDE && fabs(at[i] - at[i - 1]) > 180)
            at[i] = at[i - 1] + remainder(at[i] - at[i - 1], 360);
        if (!((at[i] - at[i - 1]) * (at[1] - at[0]) > 0))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "'%s' neither rises nor falls throughout, and has no bounds; use sortby",
                        line->named.name);
        edges[2 * i - 1] = edges[2 * i] = (at[i - 1] + at[i]) / 2;
    }
    edges[0] = 2 * at[0] - edges[1];
    edges[2 * count - 1] = 2 * at[count - 1] - edges[2 * count - 2];
    if (what == LATITUDE) {
        reach_pole(edges, edges[1]);
        reach_pole(edges + 2 * count - 1, edges[2 * count - 2]);
    }
    return bale_build_ok(in) ? edges : NULL;
}

static double metres_in(bale_builder *in, const bale_named *line) {
    static const struct {
        const char *name;
        double metres;
    } known[] = {{"m", 1},
                 {"metre", 1},
                 {"metres", 1},
                 {"meter", 1},
                 {"meters", 1},
                 {"km", 1e3},
                 {"kilometre", 1e3},
                 {"kilometer", 1e3},
                 {"kilometres", 1e3},
                 {"kilometers", 1e3},
                 {"ft", 0.3048},
                 {"foot", 0.3048},
                 {"US_survey_foot", 1200.0 / 3937},
                 {"US survey foot", 1200.0 / 3937}};
    const char *units = bale_text_attribute(in, line->attributes, "units");
    for (size_t i = 0; units && i < sizeof known / sizeof *known; i++)
        if (strcasecmp(units, known[i].name) == 0)
            return known[i].metres;
    BALE_REFUSE(in, BALE_ERROR_VALUE, "the units of '%s' must be degrees or a length, not '%s'",
                line->name, units ? units : "");
    return 1;
}

/* One value for each cell along a line, from its two edges. */
static bale_labelled per_cell(bale_builder *in, const bale_labelled *array,
                              const bale_coordinate *line, const double *edges,
                              double (*value_of)(double, double)) {
    const int64_t count = line->named.values->shape.length[0];
    double *values = bale_build_memory(in, count, sizeof *values);
    for (int64_t i = 0; edges && values && i < count; i++)
        values[i] = value_of(edges[2 * i], edges[2 * i + 1]);
    bale_labelled result = bale_coordinate_as_array(in, array, line);
    result.data.values = bale_build_list(in, BALE_FLOAT64, values, count);
    return result;
}

static double sine_of(double latitude) { return sin(fmax(fmin(latitude, 90), -90) * DEGREE); }
static double distance(double a, double b) { return fabs(b - a); }
static double gap_of_sines(double a, double b) { return fabs(sine_of(b) - sine_of(a)); }
static double product_of_sines(double a, double b) { return sine_of(a) * sine_of(b); }
static double half_arc(double a, double b) { return fabs(b - a) * DEGREE / 2; }
static double half_of_shorter_arc(double a, double b) { return half_arc(0, remainder(b - a, 360)); }

/* The area of twice that solid angle. */
static bale_array *on_earth(bale_builder *in, bale_array *half) {
    return BALE_BINARY(in, multiply, half,
                       bale_build_number(in, bale_float(2 * EARTH_RADIUS * EARTH_RADIUS)));
}

static bale_labelled rectangles(bale_builder *in, const bale_labelled *array,
                                const bale_horizontal *grid) {
    const double scale = metres_in(in, &grid->y->named) * metres_in(in, &grid->x->named);
    bale_labelled sides[] = {per_cell(in, array, grid->y, edges_of(in, grid->y, LENGTH), distance),
                             per_cell(in, array, grid->x, edges_of(in, grid->x, LENGTH), distance)};
    bale_labelled result = bale_broadcast_by_name(in, sides, 2);
    result.data.values = BALE_BINARY(
        in, multiply, sides[0].data.values,
        BALE_BINARY(in, multiply, sides[1].data.values, bale_build_number(in, bale_float(scale))));
    return result;
}

/* Whether all cells have one width, but for the rounding of the coordinate. */
static bool are_evenly_spaced(const double *edges, const bale_coordinate *line) {
    const int64_t count = line->named.values->shape.length[0];
    const bale_array *source = line->bounds.values ? line->bounds.values : line->named.values;
    const double rounding = 360 * (source->dtype == BALE_FLOAT32 ? 0x1p-22 : 0x1p-48);
    bool even = edges && count > 2;
    for (int64_t i = 1; even && i < count; i++)
        even = fabs(edges[2 * i + 1] - edges[2 * i] - (edges[1] - edges[0])) <=
               fmin(rounding, distance(edges[0], edges[1]) / 100);
    return even;
}

/* Between the equator and a great circle with both ends at one latitude lies the solid angle
 * 2 atan(sin(latitude) tan(width / 2)), and a cell is the difference of two such. One that spans
 * half of the Earth or more is no polygon, and lies between its parallels. */
static bale_labelled quadrangles(bale_builder *in, const bale_labelled *array,
                                 const bale_horizontal *grid) {
    const double *rows = edges_of(in, grid->y, LATITUDE),
                 *columns = edges_of(in, grid->x, LONGITUDE);
    const bool narrow = grid->x->named.values->shape.length[0] > 2;
    bale_labelled sides[] = {
        per_cell(in, array, grid->y, rows, gap_of_sines),
        per_cell(in, array, grid->y, rows, product_of_sines),
        per_cell(in, array, grid->x, columns, narrow ? half_of_shorter_arc : half_arc)};
    bale_labelled result = bale_broadcast_by_name(in, sides, 3);
    const bale_extents shape = {
        2, {bale_array_size(sides[0].data.values), bale_array_size(sides[2].data.values)}};
    bale_array *gap = sides[0].data.values, *half = sides[2].data.values;
    if (are_evenly_spaced(columns, grid->x)) /* the areas are then a view of one column */
        half = bale_build_reduce(in, "mean", half, &(bale_reduce_request){~0U});
    bale_array *tangent = BALE_UNARY(in, tan, half);
    bale_array *below =
        BALE_BINARY(in, multiply, BALE_UNARY(in, square, tangent), sides[1].data.values);
    bale_array *angle = BALE_BINARY(in, arctan2, BALE_BINARY(in, multiply, tangent, gap),
                                    BALE_WITH(in, add, below, 1));
    angle = BALE_WHERE(
        in, BALE_BINARY(in, less, half, bale_build_number(in, bale_float(89.99 * DEGREE))), angle,
        BALE_BINARY(in, multiply, half, gap));
    result.data.values = bale_build_broadcast(in, on_earth(in, angle), &shape);
    return result;
}

typedef struct vector {
    bale_array *of[3];
} vector;

static bale_array *corner_of(bale_builder *in, const bale_coordinate *coordinate, int corner) {
    bale_array *bounds = coordinate->bounds.values;
    const int last = bounds->shape.ndim - 1;
    bale_array *angle = bale_build_cast(
        in,
        bale_build_squeeze(in, bale_build_range(in, bounds, last, corner, corner + 1),
                           bale_axis_set(last)),
        BALE_FLOAT64);
    return bale_in_radians(in, &coordinate->named) ? angle : BALE_UNARY(in, deg2rad, angle);
}

static vector unit_vector(bale_builder *in, const bale_horizontal *grid, int corner) {
    bale_array *y = corner_of(in, grid->y, corner), *x = corner_of(in, grid->x, corner),
               *radius = BALE_UNARY(in, cos, y);
    return (vector){{BALE_BINARY(in, multiply, radius, BALE_UNARY(in, cos, x)),
                     BALE_BINARY(in, multiply, radius, BALE_UNARY(in, sin, x)),
                     BALE_UNARY(in, sin, y)}};
}

static bale_array *add_product(bale_builder *in, bale_array *sum, bale_array *a, bale_array *b) {
    return BALE_BINARY(in, add, sum, BALE_BINARY(in, multiply, a, b));
}

/* Half of a triangle's solid angle, with a sign, by the formula of Van Oosterom and Strackee:
 * atan2(a . (b x c), 1 + a . b + b . c + c . a). Sides from `a` keep a small one accurate. */
static bale_array *half_angle(bale_builder *in, vector a, vector b, vector c) {
    bale_array *above = bale_build_number(in, bale_int(0)),
               *below = bale_build_number(in, bale_int(1));
    vector u, v;
    for (int i = 0; i < 3; i++) {
        u.of[i] = BALE_BINARY(in, subtract, b.of[i], a.of[i]);
        v.of[i] = BALE_BINARY(in, subtract, c.of[i], a.of[i]);
    }
    for (int i = 0; i < 3; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        above = add_product(in, above, a.of[i],
                            BALE_BINARY(in, subtract, BALE_BINARY(in, multiply, u.of[j], v.of[k]),
                                        BALE_BINARY(in, multiply, u.of[k], v.of[j])));
        below = add_product(in, add_product(in, below, b.of[i], c.of[i]), a.of[i],
                            BALE_BINARY(in, add, b.of[i], c.of[i]));
    }
    return BALE_BINARY(in, arctan2, above, below);
}

/* A polygon is a fan of triangles from its first corner. */
static bale_labelled polygons(bale_builder *in, const bale_labelled *array,
                              const bale_horizontal *grid) {
    const bale_extents *shape = &grid->y->bounds.values->shape;
    const vector first = unit_vector(in, grid, 0);
    vector former = unit_vector(in, grid, 1);
    bale_array *sum = bale_build_number(in, bale_int(0));
    for (int corner = 2; corner < shape->length[shape->ndim - 1] && bale_build_ok(in); corner++) {
        const vector next = unit_vector(in, grid, corner);
        sum = BALE_BINARY(in, add, sum, half_angle(in, first, former, next));
        former = next;
    }
    bale_labelled result = bale_coordinate_as_array(in, array, grid->y);
    result.data.values = on_earth(in, BALE_UNARY(in, absolute, sum));
    return result;
}

static bool has_corners(const bale_horizontal *grid) {
    if (!grid->y || !grid->x || !grid->y->bounds.values || !grid->x->bounds.values)
        return false;
    const bale_extents *shape = &grid->y->bounds.values->shape;
    bool same = bale_shape_equal(shape, &grid->x->bounds.values->shape);
    for (int axis = 0; same && axis < shape->ndim - 1; axis++)
        same = strcmp(grid->y->named.dims[axis], grid->x->named.dims[axis]) == 0;
    return same && shape->length[shape->ndim - 1] > 2;
}

bale_labelled bale_cell_area(bale_builder *in, const bale_labelled *array) {
    const bale_horizontal lines = bale_find_horizontal(in, array),
                          cells = {bale_coordinate_with_role(in, array, BALE_ROLE_LATITUDE),
                                   bale_coordinate_with_role(in, array, BALE_ROLE_LONGITUDE)};
    if (!lines.y && !has_corners(&cells)) {
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "it needs latitude and longitude, or x and y, each along a dimension of its "
                    "own or with the corners of the cells as bounds");
        return *array;
    }
    const bool cornered = has_corners(&cells);
    bale_labelled result = cornered        ? polygons(in, array, &cells)
                           : lines.degrees ? quadrangles(in, array, &lines)
                                           : rectangles(in, array, &lines);
    if (!cornered && bale_build_ok(in) &&
        bale_find_dim(&array->data, lines.y->named.dims[0]) >
            bale_find_dim(&array->data, lines.x->named.dims[0]))
        result = bale_labelled_permute(in, &result, (const int[]){1, 0});
    result.data.name = "cell_area";
    result.data.attributes =
        bale_with_text(in, bale_with_text(in, NULL, "standard_name", "cell_area"), "units", "m2");
    return result;
}
