/* Names of dimensions, and coordinates.
 *
 * An array has those that its file gives it by the CF conventions, and its results and views have
 * those that are still true of them. Operands on different grids are refused.
 *
 *     bale_open(&t, context, "era.nc::t", NULL, &error);
 *     bale_reduce(&mean, "mean", t, &over_time, &error);
 *     bale_coordinate_get(&lat, mean, "lat", BALE_COORDINATE_VALUES, &error);
 *
 * No call here changes its array. Those that give another leave the values lazy, as they are now.
 */
#ifndef BALE_LABELS_H
#define BALE_LABELS_H

#include "attributes.h"

BALE_BEGIN_DECLS

/* Gives the name of each axis with its NUL. That of an axis without a name is empty. */
BALE_API BALE_MUST_CHECK bale_status bale_dims(bale_bytes *names, bale_array *array,
                                               bale_error *error);

/* Gives how many coordinates it has, and the name of each with its NUL. */
BALE_API BALE_MUST_CHECK bale_status bale_coordinate_list(int64_t *count, bale_bytes *names,
                                                          bale_array *array, bale_error *error);

typedef enum bale_coordinate_form {
    BALE_COORDINATE_VALUES = 0, /* times are datetime64 if they are Gregorian dates */
    BALE_COORDINATE_NUMBERS,    /* times stay numbers, with their `units` and `calendar` */
    BALE_COORDINATE_BOUNDS      /* the edges of its cells along one more axis, in the first form */
} bale_coordinate_form;

/* A read-only array with dimensions and attributes of its own. A projection has no dimensions, and
 * is told by its attributes. It fails with BALE_ERROR_KEY if there is no such coordinate or bounds.
 */
BALE_API BALE_MUST_CHECK bale_status bale_coordinate_get(bale_array **coordinate, bale_array *array,
                                                         const char *name,
                                                         bale_coordinate_form form,
                                                         bale_error *error);

/* The array with one name for each axis, which may be null or empty. Its coordinates stay on their
 * axes, and one that has the name of its axis gets the new one. */
BALE_API BALE_MUST_CHECK bale_status bale_with_dims(bale_array **result, bale_array *array,
                                                    const char *const *names, bale_error *error);

/* The array with this coordinate in place of any of its name; or, if `values` is null, without that
 * one. The values bring their attributes and the names of their dimensions; 1-D values that have
 * none lie along the dimension `name`. `bounds` may be null. */
BALE_API BALE_MUST_CHECK bale_status bale_with_coordinate(bale_array **result, bale_array *array,
                                                          const char *name, bale_array *values,
                                                          bale_array *bounds, bale_error *error);

/* The values alone, without attributes. They go with any operand that NumPy's rules allow. */
BALE_API BALE_MUST_CHECK bale_status bale_without_labels(bale_array **result, bale_array *array,
                                                         bale_error *error);

/* What an array or a coordinate measures, by its attributes and its name. */
typedef struct bale_quantity {
    /* "time", "latitude", "longitude", "y", "x", "vertical" or "projection"; or else empty. */
    const char *role;
    const char *calendar; /* CF's name, if it holds dates; otherwise null */
    bool downward;        /* greater values lie lower, as depths and pressures do */
    /* These two may be empty, and are cut to fit. Dates have no units here. */
    char title[128]; /* its `long_name` or `standard_name`, or the name of a projection */
    char units[64];
    uint64_t reserved[2];
} bale_quantity;

/* Describes what an array or a coordinate measures, from its attributes. */
BALE_API BALE_MUST_CHECK bale_status bale_quantity_of(bale_quantity *quantity, bale_array *array,
                                                      bale_error *error);

/* Each element as text with its NUL, in C order. Dates are ISO 8601 in their own calendar, without
 * the parts at the end that are zero: "2001-02-30", "2001-02-30T06:00". */
BALE_API BALE_MUST_CHECK bale_status bale_label_texts(bale_bytes *texts, bale_array *array,
                                                      bale_error *error);

/* Two such texts: the least and the greatest element, but the greatest first if the array has one
 * axis and ends lower than it starts. Of text, they are the first and the last. An empty array
 * gives none. */
BALE_API BALE_MUST_CHECK bale_status bale_label_range(bale_bytes *texts, bale_array *array,
                                                      bale_error *error);

BALE_END_DECLS

#endif
