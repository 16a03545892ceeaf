/* The functions of `ndimage` that resample. Each comes down to an affine map. */
#include "api/call/image.h"
#include "graph/convert.h"
#include "ops/barrier.h"
#include "ops/image/resample.h"

#include <math.h>

static bale_array *get_image(bale_invocation *call, int fewest) {
    bale_array *array = bale_get_array(call, NULL);
    if (!bale_is_number(array->dtype))
        return bale_build_unsupported(call->in, array->dtype);
    if (array->shape.ndim < fewest)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE,
                           "the input has %d axes, but needs %d or more", array->shape.ndim,
                           fewest);
    return array;
}

/* Completes the map, whose `linear` has the axes that the order applies to. */
static bale_array *resample(bale_invocation *call, bale_array *array, bale_affine *map,
                            const bale_extents *shape) {
    static const char *const modes[] = {"constant", "grid-constant", "nearest",   "mirror",
                                        "reflect",  "wrap",          "grid-wrap", "grid-mirror"};
    bale_builder *in = call->in;
    const int64_t order = bale_get_integer(call, "order");
    if (order != 0 && order != 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "splines of order %lld are not supported; give order=1 to interpolate "
                    "linearly, or order=0 for the nearest element",
                    (long long)order);
    const int mode = bale_get_choice(call, "mode", modes, BALE_COUNT(modes));
    map->mode = mode > BALE_EXTEND_GRID_WRAP ? BALE_EXTEND_REFLECT : (bale_extension)mode;
    map->linear = order ? map->linear : 0;
    const bale_dtype *dtype = bale_get_dtype(call, "output");
    dtype = dtype ? dtype : array->dtype;
    bale_array *cval = bale_get_array(call, "cval");
    if (bale_array_size(cval) != 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "cval must be one number");
    const double *constant = bale_build_values(in, cval, BALE_COMPLEX128);
    if (!constant)
        return bale_build_nothing(in);
    map->constant = constant[0];
    if (array->dtype->kind != 'c')
        return bale_build_resampled(in, array, map, shape, dtype);
    bale_array *parts[2];
    for (int part = 0; part < 2; part++) {
        map->constant = constant[part];
        parts[part] = bale_build_resampled(in, bale_build_component(in, array, part), map, shape,
                                           BALE_FLOAT64);
    }
    return bale_build_cast(in, bale_build_complex(in, parts[0], parts[1]),
                           bale_build_promote(in, dtype, BALE_COMPLEX64));
}

static bale_array *zoom(bale_invocation *call) {
    bale_array *array = get_image(call, 1);
    bale_extents shape = array->shape;
    double factors[BALE_MAX_DIMS];
    bale_get_per_axis(factors, call, "zoom", shape.ndim);
    const bool by_edges = bale_get_flag(call, "grid_mode");
    bale_affine map = {.linear = 0};
    for (int axis = 0; axis < shape.ndim; axis++) {
        const double old = (double)shape.length[axis], length = rint(old * factors[axis]);
        if (!(length >= 0 && length < 0x1p62))
            return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "cannot zoom by %g", factors[axis]);
        shape.length[axis] = (int64_t)length;
        map.matrix[axis][axis] = length > !by_edges ? (old - !by_edges) / (length - !by_edges) : 1;
        map.before[axis] = by_edges ? 0.5 : 0;
        map.offset[axis] = -map.before[axis];
        if (factors[axis] != 1) /* without one, it copies: no NaN spreads */
            map.linear = bale_all_axes(shape.ndim);
    }
    return resample(call, array, &map, &shape);
}

static bale_array *shift(bale_invocation *call) {
    bale_array *array = get_image(call, 1);
    bale_affine map = {.linear = bale_all_axes(array->shape.ndim)};
    bale_get_per_axis(map.offset, call, "shift", array->shape.ndim);
    for (int axis = 0; axis < array->shape.ndim; axis++) {
        map.matrix[axis][axis] = 1;
        map.offset[axis] = -map.offset[axis];
    }
    return resample(call, array, &map, &array->shape);
}

/* The matrix is a diagonal; or whole; or has the offset as one more column, and then perhaps the
 * last row of homogeneous coordinates. */
static bale_array *affine_transform(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_array *array = get_image(call, 1), *matrix = bale_get_array(call, "matrix");
    const bale_extents shape =
        bale_is_given(call, "output_shape") ? bale_get_extents(call, "output_shape") : array->shape;
    const int ndim = array->shape.ndim;
    const bool diagonal = matrix->shape.ndim == 1;
    const int64_t rows = matrix->shape.length[0], columns = matrix->shape.length[!diagonal];
    const bool has_offset = !diagonal && columns == ndim + 1;
    if ((!diagonal && matrix->shape.ndim != 2) || columns - has_offset != shape.ndim ||
        !shape.ndim || (rows != ndim && rows != ndim + has_offset))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a matrix of shape %s does not lead from %d axes of the output to %d of the "
                    "input",
                    bale_format_shape(&matrix->shape).text, shape.ndim, ndim);
    bale_affine map = {.linear = bale_all_axes(ndim)};
    bale_get_per_axis(map.offset, call, "offset", ndim);
    const double *entries = bale_build_values(in, matrix, BALE_FLOAT64);
    if (!entries)
        return bale_build_nothing(in);
    for (int column = 0; rows > ndim && column <= ndim; column++)
        if (entries[ndim * columns + column] != (column == ndim))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the last row of a homogeneous matrix must be zeros and a one");
    for (int axis = 0; axis < ndim; axis++) {
        if (!diagonal) {
            memcpy(map.matrix[axis], entries + axis * columns,
                   (size_t)shape.ndim * sizeof *entries);
            map.offset[axis] = has_offset ? entries[axis * columns + ndim] : map.offset[axis];
        } else if (entries[axis] != 0) {
            map.matrix[axis][axis] = entries[axis];
            map.before[axis] = map.offset[axis] / entries[axis];
            map.offset[axis] = 0;
        }
    }
    return resample(call, array, &map, &shape);
}

/* Of an angle in degrees, and so many quarter turns. It is exact at multiples of 90. */
static double sine(double degrees, int quarters) {
    const double rest = remainder(degrees, 90), radians = rest * (M_PI / 180);
    const int turns = (int)lrint(fmod(degrees - rest, 360) / 90) + 4 + quarters;
    return (turns & 2 ? -1 : 1) * (turns & 1 ? cos(radians) : sin(radians));
}

static bale_array *rotate(bale_invocation *call) {
    bale_array *array = get_image(call, 2);
    bale_extents shape = array->shape;
    const double angle = bale_number_value(bale_get_number(call, "angle"));
    bale_affine map = {.linear = bale_get_axes(NULL, call, "axes", shape.ndim)};
    if (__builtin_popcount(map.linear) != 2)
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "axes must name the two of a plane");
    if (!isfinite(angle))
        return BALE_REFUSE(call->in, BALE_ERROR_VALUE, "cannot rotate by %g", angle);
    const int plane[] = {__builtin_ctz(map.linear), 31 - __builtin_clz(map.linear)};
    const double c = sine(angle, 1), s = sine(angle, 0), turn[2][2] = {{c, s}, {-s, c}};
    for (int i = 0; i < 2 && bale_get_flag(call, "reshape"); i++)
        shape.length[plane[i]] =
            (int64_t)fmin(fabs(turn[i][0]) * (double)array->shape.length[plane[0]] +
                              fabs(turn[i][1]) * (double)array->shape.length[plane[1]] + 0.5,
                          0x1p62);
    for (int axis = 0; axis < shape.ndim; axis++)
        map.matrix[axis][axis] = 1;
    for (int i = 0; i < 2; i++) {
        double centre = 0;
        for (int j = 0; j < 2; j++) {
            map.matrix[plane[i]][plane[j]] = turn[i][j];
            centre += turn[i][j] * ((double)(shape.length[plane[j]] - 1) / 2);
        }
        map.offset[plane[i]] = (double)(array->shape.length[plane[i]] - 1) / 2 - centre;
    }
    return resample(call, array, &map, &shape);
}

#define ROW(name, signature, summary, ...)                                                         \
    { {"ndimage." name, signature, summary}, BALE_ALL_KINDS(DENSIFY), __VA_ARGS__ }
#define OPTIONS "output=None, order=3, mode='constant', cval=0.0, prefilter=True"
#define ORDERS " It takes order=0 or order=1."

const bale_entry bale_resampling_entries[] = {
    ROW("zoom", "input, zoom, " OPTIONS ", *, grid_mode=False",
        "Scales the image along each axis." ORDERS, zoom, .labels = BALE_LABELS_SAME_AXES),
    ROW("shift", "input, shift, " OPTIONS, "Moves the image on its grid." ORDERS, shift,
        .labels = BALE_LABELS_SAME_AXES),
    ROW("rotate", "input, angle, axes=(1, 0), reshape=True, " OPTIONS,
        "Turns the image in the plane of two axes, by degrees." ORDERS, rotate,
        .labels = BALE_LABELS_SAME_AXES),
    ROW("affine_transform", "input, matrix, offset=0.0, output_shape=None, " OPTIONS,
        "The input at `matrix @ i + offset` for each index `i`." ORDERS, affine_transform),
    {{NULL}}};
