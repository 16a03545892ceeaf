/* Follows the attributes by which CF links an array to its coordinates. A link that leads nowhere,
 * or to something of another shape, is passed over: archives are full of them. */
#include "label/dataset.h"

#include "graph/text.h"
#include "ops/reshape/shapes.h"

const char *bale_member_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *bale_path_beside(bale_builder *in, const char *path, const char *name) {
    return bale_build_format(in, "%.*s%s", (int)(bale_member_name(path) - path), path, name);
}

bool bale_lie_together(const char *a, const char *b) {
    const ptrdiff_t length = bale_member_name(a) - a;
    return bale_member_name(b) - b == length && strncmp(a, b, (size_t)length) == 0;
}

bale_named bale_find_named(bale_builder *in, const bale_finder *finder, const char *path) {
    const bale_state state = bale_build_ok(in) && *path && bale_key_check(path, NULL) == BALE_OK
                                 ? finder->find(in, finder->user, path)
                                 : (bale_state){0};
    if (!state.version || !bale_build_ok(in))
        return (bale_named){0};
    bale_named named = {bale_member_name(path), state.version, .attributes = state.attributes};
    bale_read_dims(in, &named);
    return named;
}

/* How much of the path is left of the group above the one that its first `length` bytes name. */
static int parent_length(const char *path, int length) {
    for (length--; length > 0 && path[length - 1] != '/';)
        length--;
    return length;
}

bale_named bale_find_linked(const char **path, bale_builder *in, const bale_finder *finder,
                            const char *from, const char *name) {
    const bool exact = strchr(name, '/');
    int length = *name == '/' ? 0 : (int)(bale_member_name(from) - from);
    for (name += *name == '/'; length > 0 && strncmp(name, "../", 3) == 0; name += 3)
        length = parent_length(from, length);
    for (;; length = parent_length(from, length)) {
        const char *tried = bale_build_format(in, "%.*s%s", length, from, name);
        const bale_named found = bale_find_named(in, finder, tried);
        if (path)
            *path = tried;
        if (found.values || exact || !length)
            return found;
    }
}

const char *bale_bounds_link(bale_builder *in, const bale_attributes *attributes) {
    const char *climatology = bale_text_attribute(in, attributes, "climatology");
    return climatology ? climatology : bale_text_attribute(in, attributes, "bounds");
}

bale_named bale_joined_characters(bale_builder *in, const bale_named *named) {
    const bale_array *values = named->values;
    const int last = values->shape.ndim - 1;
    if (values->dtype->kind != 'S' || values->dtype->size != 1 || last < 0 ||
        !values->shape.length[last] || values->shape.length[last] > BALE_MAX_ITEM_SIZE)
        return *named;
    const bale_dtype *dtype = bale_build_string_dtype(in, 'S', values->shape.length[last]);
    bale_named joined = *named;
    joined.values =
        bale_build_squeeze(in, bale_build_reinterpret(in, named->values, dtype), 1U << last);
    joined.dims[last] = NULL;
    return joined;
}

static bool fits(const bale_named *coordinate, const bale_named *data) {
    const bale_extents *shape = &coordinate->values->shape;
    for (int axis = 0; axis < shape->ndim; axis++) {
        const int own = coordinate->dims[axis] ? bale_find_dim(data, coordinate->dims[axis]) : -1;
        if (own < 0 || data->values->shape.length[own] != shape->length[axis])
            return false;
    }
    return bale_find_dim(data, coordinate->name) < 0 ||
           bale_find_dim(coordinate, coordinate->name) >= 0;
}

static bale_named find_bounds(bale_builder *in, const bale_finder *finder, const char *path,
                              const bale_named *coordinate) {
    const char *name = bale_bounds_link(in, coordinate->attributes);
    bale_named bounds = name ? bale_find_linked(NULL, in, finder, path, name) : (bale_named){0};
    const bale_extents *shape = &coordinate->values->shape;
    if (!bounds.values || bounds.values->shape.ndim != shape->ndim + 1)
        return (bale_named){0};
    for (int axis = 0; axis < shape->ndim; axis++) {
        const char *dim = bounds.dims[axis];
        if (bounds.values->shape.length[axis] != shape->length[axis] ||
            (dim && strcmp(dim, coordinate->dims[axis]) != 0))
            return (bale_named){0};
        bounds.dims[axis] = coordinate->dims[axis];
    }
    return bounds;
}

typedef struct search {
    bale_builder *in;
    bale_labelled *array;
    const bale_finder *finder;
    const char *path;
} search;

/* Of a grid mapping only the attributes count, so it may have any shape. */
static void follow(const search *self, const char *name, bool is_mapping) {
    bale_builder *in = self->in;
    const bale_named *data = &self->array->data;
    const char *path;
    if (bale_find_coordinate(self->array, bale_member_name(name)))
        return;
    bale_named found = bale_find_linked(&path, in, self->finder, self->path, name);
    if (!found.values)
        return;
    const int ndim = found.values->shape.ndim;
    if (is_mapping && ndim)
        found = (bale_named){found.name,
                             bale_build_full(in, BALE_INT32, &(bale_extents){0}, bale_int(0)),
                             .attributes = found.attributes};
    else if (ndim == 1 && !found.dims[0] && bale_find_dim(data, found.name) >= 0)
        found.dims[0] = found.name;
    else if (ndim && found.dims[ndim - 1] && bale_find_dim(data, found.dims[ndim - 1]) < 0)
        found = bale_joined_characters(in, &found);
    if (bale_build_ok(in) && fits(&found, data))
        bale_put_coordinate(in, self->array,
                            &(bale_coordinate){found, find_bounds(in, self->finder, path, &found)});
}

/* `grid_mapping` is one name, or several with the coordinates of each: "osgb: x y wgs: lat lon". */
static void follow_each(const search *self, const bale_attributes *attributes, const char *key) {
    static const char *const spaces = " \t\n,";
    const char *text = bale_text_attribute(self->in, attributes, key);
    const bool has_mappings = strcmp(key, "grid_mapping") == 0,
               extended = has_mappings && text && strchr(text, ':');
    while (text && *(text += strspn(text, spaces)) && bale_build_ok(self->in)) {
        const size_t length = strcspn(text, extended ? " \t\n,:" : spaces);
        const bool marked = text[length] == ':';
        follow(self, bale_build_format(self->in, "%.*s", (int)length, text),
               extended ? marked : has_mappings);
        text += length + marked;
    }
}

void bale_follow_links(bale_builder *in, bale_labelled *array, const bale_finder *finder,
                       const char *path) {
    const search self = {in, array, finder, path};
    for (int axis = 0; axis < array->data.values->shape.ndim; axis++)
        if (array->data.dims[axis])
            follow(&self, array->data.dims[axis], false);
    follow_each(&self, array->data.attributes, "grid_mapping");
    follow_each(&self, array->data.attributes, "coordinates");
    follow_each(&self, array->global, "coordinates"); /* xarray's, for those of no variable */
}
