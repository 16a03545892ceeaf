/* Quantized arrays. An element is `(code - zero point) * scale`. The codes have the array's shape.
 * The scales and the zero points have its axes, and one element for each group of codes. */
#ifndef BALE_KINDS_QUANTIZED_QUANTIZED_H
#define BALE_KINDS_QUANTIZED_QUANTIZED_H

#include "kinds/composite.h"

enum { BALE_CODES, BALE_SCALES, BALE_ZERO_POINTS };

/* The facts of such a composite. */
typedef struct bale_quantizing {
    int64_t form;  /* int8, uint8 or int4 */
    int64_t axis;  /* -1 for one scale in all */
    int64_t group; /* so many neighbours along the axis share a scale; with 0, all at one index */
    int64_t symmetric;
} bale_quantizing;

extern const bale_composite_type bale_quantized_type;

static inline bale_quantizing bale_quantizing_of(const bale_composite *self) {
    return (bale_quantizing){self->facts[0], self->facts[1], self->facts[2], self->facts[3]};
}

/* How many neighbours along an axis share a scale. INT64_MAX stands for all. */
static inline int64_t bale_scale_span(const bale_quantizing *how, int axis) {
    if (how->group)
        return axis == how->axis ? how->group : 1;
    return axis == how->axis ? 1 : INT64_MAX;
}

bale_extents bale_scales_shape(const bale_quantizing *how, const bale_extents *shape);

/* Chooses the scales now. The codes are lazy. */
bale_array *bale_build_quantized(bale_builder *in, bale_array *array, const bale_quantizing *how);

/* Of a user's parts, which it checks. The zero points may be null. */
bale_array *bale_import_quantized(bale_builder *in, bale_array *const *parts,
                                  const bale_quantizing *how);

bale_array *bale_quantized_of_parts(bale_builder *in, bale_array *const *parts,
                                    const bale_quantizing *how);

/* A scale or a zero point for each element of this shape. */
bale_array *bale_build_spread_groups(bale_builder *in, bale_array *per_group,
                                     const bale_quantizing *how, const bale_extents *shape);

/* With `strict`, a value that no code comes within half a scale of is an error now. */
bale_array *bale_build_codes(bale_builder *in, bale_array *values, bale_array *scales,
                             bale_array *zero_points, const bale_quantizing *how, bool strict);

/* Null unless one is a quantized matrix that need not be expanded to multiply the other. */
bale_array *bale_quantized_matmul(bale_builder *in, bale_array *a, bale_array *b);

/* The type's operation and its hooks. */
void bale_quantized_needs(bale_box *part, const bale_array *node, int index, const bale_box *box);
bale_status bale_quantized_plan(bale_array **result, struct bale_job *job, bale_array *node,
                                const bale_box *needed);
void bale_quantized_assign(bale_builder *in, bale_array *variable, bale_array *target,
                           const bale_key *key, bale_array *source);
void bale_quantized_splice(bale_builder *in, bale_array *variable, const bale_splice *splice);

#endif
