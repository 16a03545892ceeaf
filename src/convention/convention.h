/* What stored numbers mean, by the CF conventions, in whatever format they lie:
 *
 *     physical = missing ? NaN : stored * scale_factor + add_offset
 *
 * A stored number is missing if it equals `_FillValue` or a `missing_value`, or if its format says
 * so (`bale_meaning`). `_Unsigned` first gives integers the other sign. With int16, a scale of 0.01
 * and an offset of 270, the stored 1550 reads as 285.5, and 285.5 is written as 1550.
 *
 * An array's attributes always describe the values that it shows. So physical values lack the
 * attributes that were applied, and have their valid range in their own units. */
#ifndef BALE_CONVENTION_CONVENTION_H
#define BALE_CONVENTION_CONVENTION_H

#include "array/variable.h"
#include "graph/builder.h"

#define BALE_MAX_MARKS 16

typedef struct bale_convention {
    const bale_dtype *stored, *raw, *physical; /* `raw` is `stored` with the sign that it means */
    bool scaled, shifted;
    double scale, offset;
    /* Of missing values, in `raw`. The first is the one to write. NaN is not among them. */
    bale_number marks[BALE_MAX_MARKS + 1];
    int mark_count;
    bool marks_unwritten; /* the last mark is the format's own, which no attribute names */
    bale_meaning format;
    bale_attributes *basis; /* the attributes that it was read from */
    unsigned applied;       /* those of them that it uses, as bits for `bale_convention_names` */
    bale_attributes *respelled; /* those that other programs would not apply, as they would */
    bale_attributes *converted; /* what the valid range is among physical values */
} bale_convention;

/* attributes.c */

/* The attributes that can have a part in it, up to a null. */
extern const char *const bale_convention_names[];

/* Reads it for stored numbers of `dtype`, of which `source` tells what only its format knows; that
 * may be null. Free it even if this fails. */
bale_status bale_convention_read(bale_convention *convention, bale_context *context,
                                 const bale_dtype *dtype, bale_attributes *attributes,
                                 bale_array *source, bale_error *error);
void bale_convention_free(bale_convention *convention);

/* Whether it leaves every value as it is. It may still take a `_FillValue` of NaN away. */
static inline bool bale_convention_is_identity(const bale_convention *self) {
    return self->stored == self->physical && !self->scaled && !self->shifted && !self->mark_count &&
           !self->format.valid && !self->format.scale && !self->format.offset;
}

/* Whether attributes can say all of it, so that a copy can keep the stored numbers. */
static inline bool bale_convention_is_portable(const bale_convention *self) {
    return !self->format.valid && !self->format.scale && !self->format.offset;
}

/* Whether both give the same stored numbers the same values. */
bool bale_convention_equal(const bale_convention *a, const bale_convention *b);

/* The first of `bale_convention_names` that differs between two lists; null if none does. */
bale_status bale_convention_compare(const char **name, bale_context *context,
                                    const bale_attributes *a, const bale_attributes *b,
                                    bale_error *error);

bool bale_convention_applies(const bale_convention *convention, const char *name);

bale_status bale_physical_attributes(bale_attributes **physical, const bale_convention *convention,
                                     bale_context *context, const bale_attributes *stored,
                                     bale_error *error);

/* Replaces those of a copy's attributes that other programs would not apply as bale does. */
bale_status bale_respell_attributes(bale_attributes **stored, const bale_convention *convention,
                                    bale_context *context, bale_error *error);

/* values.c */

bale_array *bale_build_decoded(bale_builder *in, const bale_convention *convention,
                               bale_array *stored);

/* Computing it fails at a value that would not read back, to within the step of the scale. */
bale_array *bale_build_encoded(bale_builder *in, const bale_convention *convention,
                               bale_array *values);

/* times.c */

/* What a write of `values` to any array means. Times become the numbers of a variable that has
 * `units`, exactly or not at all; all else stays. This thread has a transaction on a variable. */
bale_array *bale_build_in_units(bale_builder *in, bale_array *array, bale_array *values);

/* variable.c */

/* Makes a variable that no one else holds yet show physical values, if its numbers have any
 * convention. Releases it, and sets it to null, if this fails. */
bale_status bale_show_physical(bale_array **variable, bale_error *error);

/* Null for any array that shows its numbers as they are stored. */
const bale_convention *bale_convention_of(const bale_array *array);

/* Whether an attribute may be changed through the array. */
bale_status bale_check_attribute_change(const bale_array *array, const char *name,
                                        bale_error *error);

/* Makes values that are to become `dtype` fail at a missing one that this has no NaN for. */
bale_status bale_guard_missing(bale_array **values, const bale_dtype *dtype, bale_error *error);

/* What a write of `values` to a variable stores. */
bale_array *bale_build_encoded_for(bale_builder *in, const bale_array *variable,
                                   bale_array *values);

/* What a variable's new elements are, if they are not what its format leaves in a gap: missing
 * where it has a mark for that, and otherwise zero. It has no axes. */
bale_array *bale_build_new_element(bale_builder *in, const bale_array *variable);

/* What a copy of any array keeps: the stored numbers, with attributes that explain all of them; or
 * else the physical values. `*stored` tells whether it has to be decoded to give the array's. */
bale_status bale_portable_state(bale_state *state, bool *stored, bale_array *array,
                                bale_moment *moment, bale_error *error);

#endif
