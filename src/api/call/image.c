#include "api/call/image.h"

#include "base/number.h"
#include "base/text.h"
#include "graph/convert.h"
#include "ops/barrier.h"

#include <math.h>

/* Sums of windows of this length do not overflow. */
#define LONGEST_WINDOW (INT64_C(1) << 48)

bale_image_call bale_get_image(bale_invocation *call, bool one_axis, bool takes_complex) {
    bale_image_call image = {call, call->in, bale_get_array(call, NULL), .count = 1};
    const bale_dtype *own = image.input->dtype, *output = bale_get_dtype(call, "output");
    image.output = output ? output : own;
    for (int i = 0; i < 2; i++) {
        const bale_dtype *dtype = i ? image.output : own;
        if (!bale_is_number(dtype) || (dtype->kind == 'c' && !takes_complex))
            BALE_REFUSE(call->in, BALE_ERROR_TYPE, "the %s must have %snumbers, not %s",
                        i ? "output" : "input", takes_complex ? "" : "real ", dtype->name);
    }
    const int ndim = image.input->shape.ndim;
    if (one_axis)
        image.axes[0] = bale_get_axis(call, "axis", ndim);
    else
        image.count = __builtin_popcount(bale_get_axes(image.axes, call, "axes", ndim));
    if (bale_is_given(call, "cval")) {
        const bale_number cval = bale_get_number(call, "cval");
        if (cval.type == BALE_NUMBER_COMPLEX && own->kind != 'c')
            BALE_REFUSE(call->in, BALE_ERROR_VALUE, "`cval` is complex, but the input is real");
        bale_value value;
        if (BALE_STEP(call->in, bale_number_store(&value, cval, BALE_COMPLEX128, call->in->error)))
            memcpy(image.cval, &value, sizeof image.cval);
    }
    if (!bale_build_ok(call->in)) {
        image.input = bale_build_nothing(call->in);
        image.output = image.input->dtype;
        image.count = 0;
    }
    return image;
}

bale_argument bale_image_item(const bale_image_call *image, const char *name, int index) {
    bale_builder *in = image->in;
    bale_argument item = *bale_parameter(image->call, name);
    bale_array *array = item.type == BALE_ARGUMENT_ARRAY ? bale_as_array(in, &item, false) : NULL;
    if (item.type != BALE_ARGUMENT_LIST && !(array && array->shape.ndim))
        return item;
    const int64_t count = array ? array->shape.length[0] : item.count;
    if (count != image->count)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`%s` has %lld items, but it is for %d %s", name,
                    (long long)count, image->count, image->count == 1 ? "axis" : "axes");
    if (array)
        item.array = bale_build_squeeze(in, bale_build_range(in, array, 0, index, index + 1), 1);
    if (!bale_build_ok(in))
        return (bale_argument){BALE_ARGUMENT_NONE};
    item = array ? item : item.items[index];
    item.name = name;
    return item;
}

double bale_image_real(const bale_image_call *image, const char *name, int index) {
    const bale_argument item = bale_image_item(image, name, index);
    return bale_number_value(bale_as_number(image->in, &item));
}

void bale_get_per_axis(double *values, bale_invocation *call, const char *name, int ndim) {
    for (int axis = 0; axis < ndim; axis++)
        values[axis] =
            bale_image_real(&(bale_image_call){call, call->in, .count = ndim}, name, axis);
}

int64_t bale_image_integer(const bale_image_call *image, const char *name, int index) {
    const bale_argument item = bale_image_item(image, name, index);
    return bale_as_integer(image->in, &item);
}

bale_boundary bale_image_boundary(const bale_image_call *image, int index) {
    static const char *const names[] = {"reflect",  "mirror",      "nearest",   "wrap",
                                        "constant", "grid-mirror", "grid-wrap", "grid-constant"};
    static const bale_boundary rules[] = {BALE_BOUNDARY_REFLECT,  BALE_BOUNDARY_MIRROR,
                                          BALE_BOUNDARY_NEAREST,  BALE_BOUNDARY_WRAP,
                                          BALE_BOUNDARY_CONSTANT, BALE_BOUNDARY_REFLECT,
                                          BALE_BOUNDARY_WRAP,     BALE_BOUNDARY_CONSTANT};
    if (!bale_parameter(image->call, "mode")->name) /* binary morphology */
        return BALE_BOUNDARY_CONSTANT;
    const bale_argument item = bale_image_item(image, "mode", index);
    int choice = 0;
    if (item.type != BALE_ARGUMENT_TEXT || !item.text)
        BALE_REFUSE(image->in, BALE_ERROR_TYPE, "'mode' must be a name");
    return BALE_STEP(image->in, bale_parse_choice(&choice, item.text, names, BALE_COUNT(names),
                                                  "mode", image->in->error))
               ? rules[choice]
               : BALE_BOUNDARY_REFLECT;
}

bale_halo bale_image_halo(const bale_image_call *image, int index, int64_t size) {
    const int64_t origin = bale_parameter(image->call, "origin")->name
                               ? bale_image_integer(image, "origin", index)
                               : 0;
    const bale_boundary boundary = bale_image_boundary(image, index);
    if (size < 1 || size > LONGEST_WINDOW)
        BALE_REFUSE(image->in, BALE_ERROR_VALUE, "a window must have 1 to 2**48 elements, not %lld",
                    (long long)size);
    else if (origin < -(size / 2) || origin > (size - 1) / 2)
        BALE_REFUSE(image->in, BALE_ERROR_VALUE,
                    "the origin of a window of %lld must be from %lld to %lld, not %lld",
                    (long long)size, (long long)-(size / 2), (long long)(size - 1) / 2,
                    (long long)origin);
    return bale_build_ok(image->in)
               ? (bale_halo){size / 2 + origin, (size - 1) / 2 - origin, boundary}
               : (bale_halo){0};
}

bool bale_image_allows(const bale_image_call *image, int64_t size) {
    if (size > bale_build_budget(image->in) / 32)
        BALE_REFUSE(image->in, BALE_ERROR_MEMORY,
                    "a window of %lld elements is too large for the memory budget",
                    (long long)size);
    return bale_build_ok(image->in);
}

/* As in SciPy, the array's axes stand for the image's in ascending order; and so do the origins,
 * unless some axes are left out. */
bale_stencil bale_get_stencil(const bale_image_call *image, bale_array *array, const char *name,
                              bool flipped) {
    bale_builder *in = image->in;
    bale_stencil stencil = {.size = bale_array_size(array)};
    if (array->shape.ndim != image->count)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "`%s` has %d dimensions, but %d axes are filtered", name,
                    array->shape.ndim, image->count);
    if (!bale_is_number(array->dtype) || array->dtype->kind == 'c')
        BALE_REFUSE(in, BALE_ERROR_TYPE, "`%s` must have real numbers, not %s", name,
                    array->dtype->name);
    for (int i = 0; i < image->count && bale_build_ok(in); i++) {
        const int axis = image->count < image->input->shape.ndim ? image->axes[i] : i;
        int own = 0;
        for (int other = 0; other < image->count; other++)
            own += image->axes[other] < axis;
        const bale_halo halo = bale_image_halo(image, i, array->shape.length[own]);
        stencil.halo[axis] = flipped ? (bale_halo){halo.after, halo.before, halo.boundary} : halo;
    }
    if (bale_image_allows(image, stencil.size))
        stencil.values = bale_build_values(
            in, flipped ? bale_build_flip(in, array, bale_all_axes(image->count)) : array,
            BALE_FLOAT64);
    return stencil;
}

bale_window_filter bale_stencil_filter(bale_builder *in, const bale_stencil *stencil, double least,
                                       const double *weights) {
    int64_t *places = bale_build_memory(in, stencil->size, sizeof *places);
    double *kept = weights ? bale_build_memory(in, stencil->size, sizeof *kept) : NULL;
    bale_window_filter filter = {.places = places, .weights = kept};
    memcpy(filter.halo, stencil->halo, sizeof filter.halo);
    for (int64_t place = 0; places && bale_build_ok(in) && place < stencil->size; place++) {
        if (!(fabs(stencil->values[place]) > least))
            continue;
        if (kept)
            kept[filter.count] = weights[place];
        places[filter.count++] = place;
    }
    return filter;
}

/* SciPy's bools are bytes, which hold what a cast leaves of a sum. */
static const bale_dtype *filtered_as(const bale_dtype *dtype) {
    dtype = dtype->kind == 'c' ? bale_part_dtype(dtype) : dtype;
    return dtype->kind == 'b' ? BALE_UINT8 : bale_working_dtype(dtype);
}

static bale_array *filter_real(bale_builder *in, bale_array *array, bale_window_filter *filters,
                               int count, const bale_dtype *dtype, double cval) {
    array = bale_build_cast(in, array, filtered_as(array->dtype));
    for (bale_window_filter *each = filters; each < filters + count && bale_build_ok(in); each++) {
        const bool casts = each->type == BALE_WINDOW_EXTREME || each->type == BALE_WINDOW_RAISED ||
                           each->type == BALE_WINDOW_RANK;
        each->cval = casts ? bale_filter_cast(cval, array->dtype) : cval;
        each->dtype = filtered_as(dtype);
    }
    return bale_build_filtered(in, array, filters, count);
}

bale_array *bale_image_filtered(const bale_image_call *image, bale_array *array,
                                bale_window_filter *filters, int count, const bale_dtype *dtype) {
    bale_builder *in = image->in;
    if (array->dtype->kind != 'c' || !bale_build_ok(in))
        return bale_build_cast(in, filter_real(in, array, filters, count, dtype, *image->cval),
                               dtype);
    dtype = bale_promote(dtype, BALE_COMPLEX64);
    bale_array *parts[2];
    for (int part = 0; part < 2; part++)
        parts[part] = filter_real(in, bale_build_component(in, array, part), filters, count, dtype,
                                  image->cval[part]);
    return bale_build_cast(in, bale_build_complex(in, parts[0], parts[1]), dtype);
}

/* Two lengths of the array hold all that any boundary has to show. */
int bale_box_filters(bale_window_filter *filters, const bale_halo *halo, const bale_extents *shape,
                     bool greatest) {
    int count = 0;
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (halo[axis].before + halo[axis].after == 0)
            continue;
        const int64_t most = bale_size_mul(2, shape->length[axis]);
        filters[count] = (bale_window_filter){BALE_WINDOW_RUNNING, .greatest = greatest};
        filters[count++].halo[axis] =
            (bale_halo){bale_min(halo[axis].before, most), bale_min(halo[axis].after, most),
                        halo[axis].boundary};
    }
    return count;
}
