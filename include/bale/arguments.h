/* What the functions of the folder functions/ take besides arrays.
 *
 * Each of NumPy's functions has one there, with its required parameters, and with `axis` where that
 * has a number as its default. Its other parameters are the options of a second, whose name ends in
 * "_with". An option that is zero has NumPy's default, which its comment gives.
 *
 *     bale_sort(&sorted, a, -1, &error);
 *     bale_std_with(&spread, a, &(bale_std_options){.axis = BALE_INTEGERS(0), .ddof = 1}, &error);
 *     bale_linalg_svd_with(&u, &s, NULL, a,
 *                          &(bale_linalg_svd_options){.full_matrices = BALE_GIVEN(false)}, &error);
 *
 * Of several outputs, those that are not wanted may be null. `bale_scalar` makes an operand of a
 * number. Results are lazy or views, as those of `bale_call` are. */
#ifndef BALE_ARGUMENTS_H
#define BALE_ARGUMENTS_H

#include "call.h"

BALE_BEGIN_DECLS

/* Lists, which are only read during the call. One whose `items` are null is not given. A list of
 * one item also stands for that item alone, such as one width for all axes. */
typedef struct bale_integers {
    const int64_t *items;
    int64_t count;
} bale_integers;

typedef struct bale_doubles {
    const double *items;
    int64_t count;
} bale_doubles;

typedef struct bale_texts {
    const char *const *items;
    int64_t count;
} bale_texts;

/* This one is a list whatever its length. */
typedef struct bale_arrays {
    bale_array *const *items;
    int64_t count;
} bale_arrays;

#ifndef __cplusplus
#define BALE_LIST_OF(list, item, ...)                                                              \
    ((list){(item[]){__VA_ARGS__}, sizeof((item[]){__VA_ARGS__}) / sizeof(item)})
#define BALE_INTEGERS(...) BALE_LIST_OF(bale_integers, int64_t, __VA_ARGS__)
#define BALE_DOUBLES(...) BALE_LIST_OF(bale_doubles, double, __VA_ARGS__)
#define BALE_TEXTS(...) BALE_LIST_OF(bale_texts, const char *, __VA_ARGS__)
#define BALE_ARRAYS(...) BALE_LIST_OF(bale_arrays, bale_array *, __VA_ARGS__)
#endif

/* For options whose default is not zero. */
typedef struct bale_optional_bool {
    bool given, value;
} bale_optional_bool;

typedef struct bale_optional_integer {
    bool given;
    int64_t value;
} bale_optional_integer;

typedef struct bale_optional_double {
    bool given;
    double value;
} bale_optional_double;

/* Initializes any of the three. */
#define BALE_GIVEN(value)                                                                          \
    { true, value }

BALE_END_DECLS

#endif
