/* Finds the leading patterns of a field (time, y, x) and their time series: its principal
 * components, or empirical orthogonal functions. A missing value counts as its cell's mean.
 *
 * usage: principal_components FIELD.nc::NAME COUNT OUTPUT.nc */
#include <bale/bale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const bale_status tried = (call);                                                          \
        if (tried != BALE_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* The handles lie in one list, so that one loop releases them. */
enum {
    FIELD,
    MEAN,
    ANOMALY,
    FILLED,
    MATRIX,
    U,
    S,
    VH,
    FIRST_U,
    FIRST_S,
    FIRST_VH,
    SERIES,
    MAPS,
    ALL
};

static bale_status decompose(bale_array **a, int64_t count, bale_error *error) {
    int64_t shape[BALE_MAX_DIMS];
    bale_shape(shape, a[FIELD]);
    TRY(bale_nanmean_with(&a[MEAN], a[FIELD], &(bale_nanmean_options){.axis = BALE_INTEGERS(0)},
                          error));
    TRY(bale_subtract(&a[ANOMALY], a[FIELD], a[MEAN], error));
    TRY(bale_nan_to_num(&a[FILLED], a[ANOMALY], error));
    TRY(bale_reshape(&a[MATRIX], a[FILLED], 2, (int64_t[]){shape[0], -1}, error));

    const bale_linalg_svd_options thin = {.full_matrices = BALE_GIVEN(false)};
    const bale_index first = {BALE_INDEX_RANGE, 0, count, 1}, all = {BALE_INDEX_ALL};
    TRY(bale_linalg_svd_with(&a[U], &a[S], &a[VH], a[MATRIX], &thin, error));
    TRY(bale_slice(&a[FIRST_U], a[U], (bale_index[]){all, first}, 2, error));
    TRY(bale_slice(&a[FIRST_S], a[S], &first, 1, error));
    TRY(bale_slice(&a[FIRST_VH], a[VH], &first, 1, error));

    shape[0] = -1;
    TRY(bale_multiply(&a[SERIES], a[FIRST_U], a[FIRST_S], error));
    return bale_reshape(&a[MAPS], a[FIRST_VH], 3, shape, error);
}

/* Names the axes of `*array`, and gives them the coordinates that the field has for those names. */
static bale_status label(bale_array **array, const char *const *dims, bale_array *field,
                         bale_error *error) {
    bale_array *next, *coordinate;
    TRY(bale_with_dims(&next, *array, dims, error));
    bale_release(*array);
    *array = next;
    for (int axis = 0; axis < bale_ndim(*array); axis++) {
        bale_status status =
            bale_coordinate_get(&coordinate, field, dims[axis], BALE_COORDINATE_NUMBERS, error);
        if (status == BALE_ERROR_KEY)
            continue;
        if (status == BALE_OK)
            status = bale_with_coordinate(&next, *array, dims[axis], coordinate, NULL, error);
        bale_release(coordinate);
        TRY(status);
        bale_release(*array);
        *array = next;
    }
    return BALE_OK;
}

static bale_status save(bale_array **a, bale_group *group, const bale_bytes *dims, const char *path,
                        bale_error *error) {
    const char *time = dims->data, *y = time + strlen(time) + 1, *x = y + strlen(y) + 1;
    TRY(label(&a[SERIES], (const char *[]){time, "mode"}, a[FIELD], error));
    TRY(label(&a[MAPS], (const char *[]){"mode", y, x}, a[FIELD], error));
    TRY(bale_group_add(group, "series", a[SERIES], error));
    TRY(bale_group_add(group, "patterns", a[MAPS], error));
    return bale_group_save(group, path, NULL, NULL, error);
}

int main(int count, char **arguments) {
    bale_error error = {.message = "usage: principal_components FIELD.nc::NAME COUNT OUTPUT.nc, "
                                   "for a field of three dimensions"};
    bale_context *context = NULL;
    bale_group *group = NULL;
    bale_array *a[ALL] = {NULL};
    bale_bytes dims = {0};
    const bool done = count == 4 && bale_context_new(&context, NULL, &error) == BALE_OK &&
                      bale_open(&a[FIELD], context, arguments[1], NULL, &error) == BALE_OK &&
                      bale_ndim(a[FIELD]) == 3 && bale_dims(&dims, a[FIELD], &error) == BALE_OK &&
                      decompose(a, strtol(arguments[2], NULL, 10), &error) == BALE_OK &&
                      bale_group_new(&group, context, &error) == BALE_OK &&
                      save(a, group, &dims, arguments[3], &error) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    bale_bytes_release(&dims);
    bale_group_release(group);
    for (int i = 0; i < ALL; i++)
        bale_release(a[i]);
    bale_context_release(context);
    return !done;
}
