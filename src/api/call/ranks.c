/* The filters of `ndimage` that choose an element of each window, and the grey morphology that is
 * made of them. */
#include "api/call/image.h"

#include "base/number.h"

/* What a row's variant may have. */
enum { ONE_AXIS = 1, GREATEST = 2, FLIPPED = 4, DILATES = GREATEST | FLIPPED, TOPHAT = 8 };
enum { RANK, MEDIAN, PERCENTILE };
enum { GRADIENT, LAPLACE };

static void require_window(const bale_image_call *image) {
    if (!bale_is_given(image->call, "size"))
        BALE_REFUSE(image->in, BALE_ERROR_VALUE, "it needs a `size` or a `footprint`");
}

static bale_array *ones(bale_builder *in, const bale_extents *shape) {
    return bale_build_full(in, BALE_BOOL, shape, bale_bool(true));
}

/* Its axes come in the caller's order, since each is cast to `dtype` before the next. */
static bale_array *box_extreme(const bale_image_call *image, bale_array *array,
                               const int64_t *sizes, int variant, const bale_dtype *dtype) {
    bale_window_filter filters[BALE_MAX_DIMS];
    int count = 0;
    for (int i = 0; i < image->count; i++) {
        if (sizes[i] <= 1 && !(variant & ONE_AXIS))
            continue;
        bale_halo halo[BALE_MAX_DIMS] = {{0}};
        const bale_halo own = bale_image_halo(image, i, sizes[i]);
        halo[image->axes[i]] =
            variant & FLIPPED ? (bale_halo){own.after, own.before, own.boundary} : own;
        count += bale_box_filters(filters + count, halo, &array->shape, variant & GREATEST);
    }
    return bale_image_filtered(image, array, filters, count, dtype);
}

static bale_array *extreme_of(const bale_image_call *image, bale_array *array, int variant,
                              const bale_dtype *dtype) {
    bale_builder *in = image->in;
    bale_array *footprint = bale_get_optional(image->call, "footprint"),
               *structure = bale_get_optional(image->call, "structure");
    if (!footprint && !structure) {
        int64_t sizes[BALE_MAX_DIMS];
        require_window(image);
        for (int i = 0; i < image->count; i++)
            sizes[i] = bale_image_integer(image, "size", i);
        return box_extreme(image, array, sizes, variant, dtype);
    }
    double *heights =
        structure ? bale_get_stencil(image, structure, "structure", variant & FLIPPED).values
                  : NULL;
    footprint = footprint ? footprint : ones(in, &structure->shape);
    if (structure && !bale_shape_equal(&footprint->shape, &structure->shape))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`footprint` has shape %s, but `structure` has %s",
                    bale_format_shape(&footprint->shape).text,
                    bale_format_shape(&structure->shape).text);
    const bale_stencil stencil = bale_get_stencil(image, footprint, "footprint", variant & FLIPPED);
    for (int64_t i = 0; heights && stencil.values && !(variant & GREATEST) && i < stencil.size; i++)
        heights[i] = -heights[i];
    bale_window_filter filter = bale_stencil_filter(in, &stencil, 0, heights);
    if (filter.count == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the footprint has no true element");
    if (filter.count == stencil.size && !structure)
        return box_extreme(image, array, footprint->shape.length, variant, dtype);
    filter.type = structure ? BALE_WINDOW_RAISED : BALE_WINDOW_EXTREME;
    filter.greatest = variant & GREATEST;
    return bale_image_filtered(image, array, &filter, 1, dtype);
}

static bale_array *extreme(bale_invocation *call) {
    const bale_image_call image = bale_get_image(call, call->entry->variant & ONE_AXIS, false);
    return extreme_of(&image, image.input, call->entry->variant, image.output);
}

/* A closing dilates first. */
static bale_array *open_or_close(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_image_call image = bale_get_image(call, false, false);
    const int first = call->entry->variant & DILATES;
    bale_array *input = image.input,
               *result = extreme_of(&image, extreme_of(&image, input, first, input->dtype),
                                    first ^ DILATES, image.output);
    if (!(call->entry->variant & TOPHAT))
        return result;
    if (input->dtype->kind == 'b' && image.output->kind == 'b')
        return BALE_BINARY(in, not_equal, input, result);
    return bale_build_cast(
        in, BALE_BINARY(in, subtract, first ? result : input, first ? input : result),
        image.output);
}

static bale_array *gradient(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_image_call image = bale_get_image(call, false, false);
    const bool laplace = call->entry->variant == LAPLACE;
    bale_array *result = bale_build(in, laplace ? BALE_OP_add : BALE_OP_subtract,
                                    extreme_of(&image, image.input, DILATES, image.input->dtype),
                                    extreme_of(&image, image.input, 0, image.output), NULL);
    for (int i = 0; laplace && i < 2; i++)
        result = BALE_BINARY(in, subtract, bale_build_cast(in, result, image.output), image.input);
    return bale_build_cast(in, result, image.output);
}

static int64_t get_rank(bale_invocation *call, int64_t count) {
    if (call->entry->variant == MEDIAN)
        return count / 2;
    if (call->entry->variant == RANK) {
        const int64_t rank = bale_get_integer(call, "rank");
        if (rank < -count || rank >= count)
            BALE_REFUSE(call->in, BALE_ERROR_VALUE, "rank %lld is not within a window of %lld",
                        (long long)rank, (long long)count);
        return rank < 0 ? rank + count : rank;
    }
    const double given = bale_number_value(bale_get_number(call, "percentile"));
    if (given >= -100 && given <= 100)
        return bale_min((int64_t)((double)count * (given < 0 ? given + 100 : given) / 100),
                        count - 1);
    BALE_REFUSE(call->in, BALE_ERROR_VALUE, "the percentile must be from -100 to 100, not %g",
                given);
    return 0;
}

static bale_array *ranked(bale_invocation *call) {
    bale_builder *in = call->in;
    const bale_image_call image = bale_get_image(call, false, false);
    bale_array *footprint = bale_get_optional(call, "footprint");
    if (!footprint) {
        bale_extents sizes = {image.count};
        require_window(&image);
        for (int i = 0; i < image.count; i++)
            sizes.length[i] = bale_image_integer(&image, "size", i);
        footprint = ones(in, &sizes);
    }
    const bale_stencil stencil = bale_get_stencil(&image, footprint, "footprint", false);
    bale_window_filter filters[BALE_MAX_DIMS] = {bale_stencil_filter(in, &stencil, 0, NULL)};
    const int64_t taps = filters->count;
    if (taps == 0)
        return BALE_REFUSE(in, BALE_ERROR_VALUE, "the footprint has no true element");
    const int64_t rank = filters->rank = get_rank(call, taps);
    const bool is_extreme = rank == 0 || rank == taps - 1;
    filters->type = is_extreme ? BALE_WINDOW_EXTREME : BALE_WINDOW_RANK;
    filters->greatest = rank > 0;
    const int count = is_extreme && taps == stencil.size
                          ? bale_box_filters(filters, stencil.halo, &image.input->shape, rank > 0)
                          : 1;
    return bale_image_filtered(&image, image.input, filters, count, image.output);
}

#define ROW BALE_IMAGE_ROW
#define BORDER "output=None, mode='reflect', cval=0.0, origin=0"
#define WINDOW "size=None, footprint=None, " BORDER ", *, axes=None"
#define LINE "input, size, axis=-1, " BORDER
#define GREY "input, size=None, footprint=None, structure=None, " BORDER ", *, axes=None"

const bale_entry bale_rank_entries[] = {
    ROW("minimum_filter", "input, " WINDOW, "The least element of each window.", extreme, 0),
    ROW("maximum_filter", "input, " WINDOW, "The greatest element of each window.", extreme,
        GREATEST),
    ROW("minimum_filter1d", LINE, "`minimum_filter` along one axis.", extreme, ONE_AXIS),
    ROW("maximum_filter1d", LINE, "`maximum_filter` along one axis.", extreme, ONE_AXIS | GREATEST),
    ROW("median_filter", "input, " WINDOW,
        "The middle element of each window; of two, the greater.", ranked, MEDIAN),
    ROW("percentile_filter", "input, percentile, " WINDOW,
        "The element at a percentile of each window.", ranked, PERCENTILE),
    ROW("rank_filter", "input, rank, " WINDOW, "The element at a place of each sorted window.",
        ranked, RANK),
    ROW("grey_erosion", GREY, "The least of each window minus the structure.", extreme, 0),
    ROW("grey_dilation", GREY, "The greatest of each flipped window plus the structure.", extreme,
        DILATES),
    ROW("grey_opening", GREY, "The dilation of the erosion.", open_or_close, 0),
    ROW("grey_closing", GREY, "The erosion of the dilation.", open_or_close, DILATES),
    ROW("white_tophat", GREY, "The input minus its opening.", open_or_close, TOPHAT),
    ROW("black_tophat", GREY, "The closing minus the input.", open_or_close, TOPHAT | DILATES),
    ROW("morphological_gradient", GREY, "The dilation minus the erosion.", gradient, GRADIENT),
    ROW("morphological_laplace", GREY, "The dilation plus the erosion, minus twice the input.",
        gradient, LAPLACE),
    {{NULL}}};
