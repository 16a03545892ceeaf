/* The binary morphology of `ndimage`. */
#include "api/call/grids.h"
#include "api/call/image.h"

/* What a row's variant may have. */
enum { DILATES = 1, THEN_UNDOES = 2, PROPAGATES = 4 };

/* The neighbours that are at most `connectivity` steps away, one axis at a time. */
static bale_array *build_structure(bale_builder *in, int ndim, int64_t connectivity) {
    bale_array *steps = bale_build_full(in, BALE_INT64, &(bale_extents){0}, bale_int(0));
    for (int axis = 0; axis < ndim; axis++)
        steps = BALE_BINARY(in, add, steps,
                            BALE_WITH(in, not_equal, bale_build_counter(in, 3, axis, ndim), 1));
    return BALE_WITH(in, less_equal, steps, bale_max(connectivity, 1));
}

static bale_array *binary_structure(bale_invocation *call) {
    const int64_t rank = bale_max(bale_get_integer(call, "rank"), 0);
    return build_structure(call->in, bale_build_allows(call->in, rank) ? (int)rank : 0,
                           bale_get_integer(call, "connectivity"));
}

/* The same as an iterated box, as long as all share one constant border. */
static bale_array *by_one_box(const bale_image_call *image, bale_array *bits,
                              const bale_window_filter *box, int64_t times) {
    bale_halo halo[BALE_MAX_DIMS];
    bale_window_filter filters[BALE_MAX_DIMS];
    times = times > 0 ? times : INT64_MAX;
    for (int axis = 0; axis < bits->shape.ndim; axis++) {
        const int64_t most = bits->shape.length[axis];
        halo[axis] = (bale_halo){bale_min(bale_size_mul(box->halo[axis].before, times), most),
                                 bale_min(bale_size_mul(box->halo[axis].after, times), most),
                                 BALE_BOUNDARY_CONSTANT};
    }
    return bale_image_filtered(image, bits, filters,
                               bale_box_filters(filters, halo, &bits->shape, box->greatest),
                               BALE_UINT8);
}

/* `bits` are uint8; with a mask, they have that in their bit 1. */
static bale_array *erode_or_dilate(const bale_image_call *image, bale_array *bits, bool masked,
                                   bool dilates) {
    bale_builder *in = image->in;
    bale_array *structure = bale_get_optional(image->call, "structure");
    const bale_stencil stencil = bale_get_stencil(
        image, structure ? structure : build_structure(in, image->count, 1), "structure", dilates);
    const int64_t times =
        image->call->entry->variant & PROPAGATES ? 0 : bale_get_integer(image->call, "iterations");
    bale_window_filter filter = bale_stencil_filter(in, &stencil, 0, NULL);
    filter.type = masked ? BALE_WINDOW_MASKED : BALE_WINDOW_EXTREME;
    filter.greatest = dilates;
    filter.cval = *image->cval;
    filter.dtype = BALE_UINT8;
    if (!masked && filter.count == 0)
        return bale_build_full(in, BALE_UINT8, &bits->shape, bale_int(!dilates));
    return !masked && filter.count == stencil.size ? by_one_box(image, bits, &filter, times)
                                                   : bale_build_iterated(in, bits, &filter, times);
}

static bale_array *as_bits(bale_builder *in, bale_array *array) {
    return bale_build_cast(in, bale_build_cast(in, array, BALE_BOOL), BALE_UINT8);
}

static bale_array *morph(bale_invocation *call) {
    bale_builder *in = call->in;
    bale_image_call image = bale_get_image(call, false, false);
    *image.cval = bale_get_flag(call, "border_value");
    bale_array *bits = as_bits(in, image.input), *mask = bale_get_optional(call, "mask");
    if (mask && !bale_shape_equal(&mask->shape, &bits->shape))
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`mask` has shape %s, but the input has %s",
                    bale_format_shape(&mask->shape).text, bale_format_shape(&bits->shape).text);
    bale_require_same_grid(call, "mask", -1);
    if (mask)
        bits = BALE_BINARY(in, add, bits, BALE_WITH(in, multiply, as_bits(in, mask), 2));
    const bool dilates = call->entry->variant & DILATES;
    bits = erode_or_dilate(&image, bits, mask, dilates);
    if (call->entry->variant & THEN_UNDOES)
        bits = erode_or_dilate(&image, bits, mask, !dilates);
    return bale_build_cast(in, mask ? BALE_WITH(in, bitwise_and, bits, 1) : bits,
                           bale_is_given(call, "output") ? image.output : BALE_BOOL);
}

#define ROW BALE_IMAGE_ROW
#define ONCE                                                                                       \
    "input, structure=None, iterations=1, mask=None, output=None, border_value=0, origin=0, "      \
    "brute_force=False, *, axes=None"
#define TWICE                                                                                      \
    "input, structure=None, iterations=1, output=None, origin=0, mask=None, border_value=0, "      \
    "brute_force=False, *, axes=None"

const bale_entry bale_morphology_entries[] = {
    {{"ndimage.generate_binary_structure", "rank, connectivity",
      "The 3 x 3 x ... neighbours that differ along at most `connectivity` axes."},
     BALE_ALL_KINDS(DENSIFY),
     binary_structure},
    ROW("binary_erosion", ONCE, "Where all of the structure meets true elements.", morph, 0),
    ROW("binary_dilation", ONCE, "The structure, put at each true element.", morph, DILATES),
    ROW("binary_opening", TWICE, "The dilation of the erosion.", morph, THEN_UNDOES),
    ROW("binary_closing", TWICE, "The erosion of the dilation.", morph, DILATES | THEN_UNDOES),
    ROW("binary_propagation",
        "input, structure=None, mask=None, output=None, border_value=0, origin=0, *, axes=None",
        "Dilations within the mask, until nothing changes.", morph, DILATES | PROPAGATES),
    {{NULL}}};
