/* Finding, adding and dropping the dimensions and coordinates of a labelled array. */
#include "label/labelled.h"

#include "base/util.h"

bool bale_has_dims(const bale_labelled *array) {
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        if (array->data.dims[axis])
            return true;
    return false;
}

bool bale_has_all_dims(const bale_named *named) {
    for (int axis = 0; axis < named->values->shape.ndim; axis++)
        if (!named->dims[axis])
            return false;
    return true;
}

int bale_find_dim(const bale_named *named, const char *dim) {
    const int ndim = named->values ? named->values->shape.ndim : BALE_MAX_DIMS;
    for (int axis = 0; dim && axis < ndim; axis++)
        if (named->dims[axis] && strcmp(named->dims[axis], dim) == 0)
            return axis;
    return -1;
}

bool bale_same_dims(const bale_named *a, const bale_named *b) {
    bool same = a->values->shape.ndim == b->values->shape.ndim;
    for (int axis = 0; same && axis < a->values->shape.ndim; axis++)
        same = bale_find_dim(b, a->dims[axis]) == axis;
    return same;
}

int bale_require_dim(bale_builder *in, const bale_labelled *array, const char *dim) {
    const int found = bale_find_dim(&array->data, dim);
    if (found >= 0)
        return found;
    char list[400] = "";
    for (int axis = 0; axis < BALE_MAX_DIMS; axis++)
        if (array->data.dims[axis])
            bale_text_append(list, sizeof list, "%s%s", *list ? ", " : "", array->data.dims[axis]);
    BALE_REFUSE(in, BALE_ERROR_VALUE, "there is no dimension '%.100s'; %s%s", dim ? dim : "",
                *list ? "the dimensions are " : "the array has none with a name", list);
    return 0;
}

const bale_coordinate *bale_find_coordinate(const bale_labelled *array, const char *name) {
    for (int i = 0; name && i < array->count; i++)
        if (strcmp(array->coordinates[i].named.name, name) == 0)
            return &array->coordinates[i];
    return NULL;
}

const bale_coordinate *bale_index_of(const bale_labelled *array, int axis) {
    const char *dim = array->data.dims[axis];
    const bale_coordinate *found = bale_find_coordinate(array, dim);
    return found && found->named.values->shape.ndim == 1 && bale_find_dim(&found->named, dim) == 0
               ? found
               : NULL;
}

const bale_coordinate *bale_require_coordinate(bale_builder *in, const bale_labelled *array,
                                               const char *name) {
    const bale_coordinate *found = bale_find_coordinate(array, name);
    if (found)
        return found;
    char list[400] = "";
    for (int i = 0; i < array->count; i++)
        bale_text_append(list, sizeof list, "%s%s", i ? ", " : "",
                         array->coordinates[i].named.name);
    BALE_REFUSE(in, BALE_ERROR_KEY, "there is no coordinate '%.100s'; %s%s", name ? name : "",
                *list ? "the coordinates are " : "the array has none", list);
    return NULL;
}

void bale_put_coordinate(bale_builder *in, bale_labelled *array,
                         const bale_coordinate *coordinate) {
    bale_coordinate *list = bale_build_memory(in, array->count + 1L, sizeof *list);
    if (!list)
        return;
    const bale_coordinate *former = bale_find_coordinate(array, coordinate->named.name);
    for (int i = 0; i < array->count; i++)
        list[i] = array->coordinates[i];
    list[former ? former - array->coordinates : array->count++] = *coordinate;
    array->coordinates = list;
}

typedef bool test(const bale_labelled *array, const bale_coordinate *coordinate, const char *name);

static void drop_if(bale_builder *in, bale_labelled *array, test *goes, const char *name) {
    int count = 0;
    for (int i = 0; i < array->count; i++)
        count += !goes(array, &array->coordinates[i], name);
    if (count == array->count)
        return;
    bale_coordinate *list = count ? bale_build_memory(in, count, sizeof *list) : NULL;
    count = 0;
    for (int i = 0; list && i < array->count; i++)
        if (!goes(array, &array->coordinates[i], name))
            list[count++] = array->coordinates[i];
    array->coordinates = list;
    array->count = count;
}

static bool is_called(const bale_labelled *array, const bale_coordinate *coordinate,
                      const char *name) {
    (void)array;
    return name && strcmp(coordinate->named.name, name) == 0;
}

static bool lies_along(const bale_labelled *array, const bale_coordinate *coordinate,
                       const char *dim) {
    (void)array;
    return bale_find_dim(&coordinate->named, dim) >= 0;
}

/* One without dimensions may have the name of one, as `t[0]` and `t` have, but not beside it. */
static bool misfits(const bale_labelled *array, const bale_coordinate *coordinate,
                    const char *unused) {
    const bale_named *named = &coordinate->named;
    const bale_extents *shape = &named->values->shape;
    (void)unused;
    for (int own = 0; own < shape->ndim; own++) {
        const int axis = bale_find_dim(&array->data, named->dims[own]);
        if (axis < 0 || array->data.values->shape.length[axis] != shape->length[own] ||
            bale_find_dim(named, named->dims[own]) != own)
            return true;
    }
    return shape->ndim == 0 && bale_find_dim(&array->data, named->name) >= 0;
}

void bale_drop_coordinate(bale_builder *in, bale_labelled *array, const char *name) {
    drop_if(in, array, is_called, name);
}

void bale_drop_coordinates_along(bale_builder *in, bale_labelled *array, const char *dim) {
    drop_if(in, array, lies_along, dim);
}

void bale_drop_misfits(bale_builder *in, bale_labelled *array) {
    drop_if(in, array, misfits, NULL);
}

bool bale_bounds_fit(const bale_coordinate *coordinate) {
    const bale_extents *shape = &coordinate->named.values->shape,
                       *bounds = &coordinate->bounds.values->shape;
    return bounds->ndim == shape->ndim + 1 &&
           !memcmp(bounds->length, shape->length, (size_t)shape->ndim * sizeof *shape->length);
}

bool bale_is_disputed(const bale_labelled *array, const char *dim) {
    const size_t length = dim ? strlen(dim) : 0;
    for (const char *at = array->disputed; dim && at && *at; at = strchr(at + 1, '\n'))
        if (strncmp(at + 1, dim, length) == 0 && at[length + 1] == '\n')
            return true;
    return false;
}

void bale_dispute_dim(bale_builder *in, bale_labelled *array, const char *dim) {
    bale_drop_coordinates_along(in, array, dim);
    if (dim && !bale_is_disputed(array, dim))
        array->disputed =
            bale_build_format(in, "%s%s\n", array->disputed ? array->disputed : "\n", dim);
}

bale_labelled bale_coordinate_as_array(bale_builder *in, const bale_labelled *array,
                                       const bale_coordinate *coordinate) {
    bale_labelled result = *array;
    result.data = coordinate->named;
    bale_drop_misfits(in, &result);
    return result;
}

void bale_spell_by_position(bale_labelled *array) {
    if (array->spelling != BALE_BY_NAME || !bale_has_all_dims(&array->data))
        array->spelling = BALE_BY_POSITION;
}
