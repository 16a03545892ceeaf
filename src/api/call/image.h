/* The arguments that the functions of `ndimage` share. */
#ifndef BALE_API_CALL_IMAGE_H
#define BALE_API_CALL_IMAGE_H

#include "api/call/call.h"
#include "ops/image/filter.h"

#define BALE_IMAGE_ROW(name, signature, summary, function, variant)                                \
    {                                                                                              \
        {"ndimage." name, signature, summary}, BALE_ALL_KINDS(DENSIFY), function, variant,         \
            .labels = BALE_LABELS_SAME_AXES                                                        \
    }

typedef struct bale_image_call {
    bale_invocation *call;
    bale_builder *in;
    bale_array *input;
    const bale_dtype *output;
    int axes[BALE_MAX_DIMS], count; /* those that are filtered, in the caller's order */
    double cval[2];                 /* its real and its imaginary part */
} bale_image_call;

/* Takes "input", "output" and "cval"; and "axis" if it is `one_axis`, or else "axes". */
bale_image_call bale_get_image(bale_invocation *call, bool one_axis, bool takes_complex);

/* A parameter that is one value, or one for each of the image's axes: its value for `index`. */
bale_argument bale_image_item(const bale_image_call *image, const char *name, int index);
double bale_image_real(const bale_image_call *image, const char *name, int index);
int64_t bale_image_integer(const bale_image_call *image, const char *name, int index);
bale_boundary bale_image_boundary(const bale_image_call *image, int index);

/* All values of such a parameter, for `ndim` axes. */
void bale_get_per_axis(double *values, bale_invocation *call, const char *name, int ndim);

/* The halo of a window of `size` for that index, by the parameters "origin" and "mode". */
bale_halo bale_image_halo(const bale_image_call *image, int index, int64_t size);

/* Fails if the taps of a window of `size` elements are beyond the budget. Tells whether all is
 * well.
 */
bool bale_image_allows(const bale_image_call *image, int64_t size);

/* Weights, a footprint or a structure, and where it lies. */
typedef struct bale_stencil {
    bale_halo halo[BALE_MAX_DIMS];
    int64_t size;
    double *values; /* in C order; null after a failure */
} bale_stencil;

/* `array` has an axis for each of the image's. `name` is for errors. */
bale_stencil bale_get_stencil(const bale_image_call *image, bale_array *array, const char *name,
                              bool flipped);

/* A filter whose taps are where the stencil's size exceeds `least`; with `weights`, if not null. */
bale_window_filter bale_stencil_filter(bale_builder *in, const bale_stencil *stencil, double least,
                                       const double *weights);

/* Gives the filters the image's constant and `dtype`, and applies them to an array of any numbers.
 */
bale_array *bale_image_filtered(const bale_image_call *image, bale_array *array,
                                bale_window_filter *filters, int count, const bale_dtype *dtype);

/* The filters along single axes that give the extreme of a box. Returns their number. */
int bale_box_filters(bale_window_filter *filters, const bale_halo *halo, const bale_extents *shape,
                     bool greatest);

#endif
