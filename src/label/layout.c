/* Lays labelled arrays out as the members of a CF dataset, where a name has one meaning for all.
 *
 * Each coordinate is looked up by its path: among the arrays, among the coordinates that were added
 * before it, and in the group. It is added if it is absent, and must be equal otherwise. Scalars
 * come last, and give way: beside t(time), `first = t[0]` gets the coordinate `first_time`.
 *
 * A dimension is free to change only if all members along it are being written again. */
#include "label/dataset.h"

#include "base/memory.h"
#include "base/table.h"
#include "label/projection.h"

#define WAY_OUT "; rename it, or save the array in a group of its own"

typedef struct entry {
    const char *path;
    bale_named named;
    bale_placed *array; /* if it is one of those */
    int64_t added;      /* or its place among those, or -1 */
} entry;

typedef struct layout {
    bale_builder *in;
    bale_placed *arrays;
    int64_t count;
    bale_dataset *group;
    bool unfinished;
    bale_names members; /* of the group, once they are needed */
    bool listed;
    entry *entries;
    int64_t entry_count;
    bale_table places, lengths; /* of the entries by their paths, and of the dimensions by theirs */
    bale_cf_variable *added;
    int64_t added_count;
} layout;

static int64_t get(const bale_table *table, const char *path) {
    const size_t size = strlen(path);
    return bale_table_get(table, bale_name_mix(0, path, size), bale_name_mix(1, path, size));
}

static void put(bale_builder *in, bale_table *table, const char *path, int64_t value) {
    const size_t size = strlen(path);
    if (bale_build_ok(in))
        bale_build_note(in, bale_table_put(table, in->context, bale_name_mix(0, path, size),
                                           bale_name_mix(1, path, size), value, in->error));
}

static entry *find_entry(const layout *self, const char *path) {
    const int64_t place = get(&self->places, path);
    return place < 0 ? NULL : &self->entries[place];
}

static void add_entry(layout *self, entry one) {
    put(self->in, &self->places, one.path, self->entry_count);
    self->entries[self->entry_count++] = one;
}

static bale_named member_at(const layout *self, const char *path) {
    const bale_finder finder = bale_finder_of(self->group);
    return self->group ? bale_find_named(self->in, &finder, path) : (bale_named){0};
}

/* Steps through the group's arrays beside `path` that lie along `dim`. False after the last. */
static bool next_along(bale_named *member, int64_t *at, layout *self, const char *path,
                       const char *dim) {
    bale_builder *in = self->in;
    if (self->group && !self->listed && bale_build_ok(in))
        bale_build_note(in, self->group->type->list(&self->members, self->group, in->error));
    self->listed = true;
    while (bale_build_ok(in) && *at < self->members.count) {
        const char *other = self->members.items[(*at)++];
        if (!*bale_member_name(other) || !bale_lie_together(other, path))
            continue;
        *member = member_at(self, bale_build_format(in, "%s", other));
        if (member->values && bale_find_dim(member, dim) >= 0)
            return true;
    }
    return false;
}

static bool is_array(const layout *self, const char *path) {
    const entry *found = find_entry(self, path);
    return found && found->array;
}

bool bale_has_coordinate_or_bounds(const bale_labelled *array, const char *name) {
    for (const bale_coordinate *each = array->coordinates;
         each && each < array->coordinates + array->count; each++)
        if (!strcmp(each->named.name, name) ||
            (each->bounds.values && each->bounds.name && !strcmp(each->bounds.name, name)))
            return true;
    return false;
}

/* Whether an array along it is being replaced, and all else along it is brought by `array`. */
static bool is_free(layout *self, const bale_placed *array, const char *dim) {
    bale_named member;
    bool replaced = false;
    for (int64_t at = 0; next_along(&member, &at, self, array->path, dim);) {
        if (is_array(self, bale_path_beside(self->in, array->path, member.name)))
            replaced = true;
        else if (!bale_has_coordinate_or_bounds(&array->array, member.name))
            return false;
    }
    return replaced;
}

/* -1 if no member that stays has the dimension. */
static int64_t length_in_group(layout *self, const char *path, const char *dim) {
    const char *index = bale_path_beside(self->in, path, dim);
    bale_named member = is_array(self, index) ? (bale_named){0} : member_at(self, index);
    bool found = member.values && bale_find_dim(&member, dim) >= 0;
    for (int64_t at = 0; !found && next_along(&member, &at, self, path, dim);)
        found = !is_array(self, bale_path_beside(self->in, path, member.name));
    return found ? member.values->shape.length[bale_find_dim(&member, dim)] : -1;
}

/* Tells whether all of its dimensions are settled, and so can have their coordinates compared. */
static bool note_dimensions(layout *self, const bale_placed *array, const bale_named *named) {
    bale_builder *in = self->in;
    bool settled = true;
    for (int axis = 0; bale_build_ok(in) && axis < named->values->shape.ndim; axis++) {
        const char *dim = named->dims[axis];
        if (!dim)
            continue;
        const char *path = bale_path_beside(in, array->path, dim);
        const int64_t length = named->values->shape.length[axis], known = get(&self->lengths, path),
                      other = known >= 0 ? known : length_in_group(self, array->path, dim);
        if (other < 0 || other == length || (known < 0 && is_free(self, array, dim)))
            put(in, &self->lengths, path, length);
        else if (known < 0 && self->unfinished && member_at(self, array->path).values)
            settled = false;
        else
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "the dimension '%.100s' of '%.200s' has length %lld, and another length in "
                        "the group, %lld" WAY_OUT,
                        dim, array->path, (long long)length, (long long)other);
    }
    return settled;
}

static bool is_same(bale_builder *in, const bale_named *ours, bale_named theirs) {
    const int ndim = ours->values->shape.ndim;
    if (theirs.values->shape.ndim == ndim + 1)
        theirs = bale_joined_characters(in, &theirs);
    if (!bale_build_ok(in) || theirs.values->shape.ndim != ndim)
        return false;
    for (int axis = 0; axis < ndim; axis++)
        if (theirs.dims[axis] && strcmp(theirs.dims[axis], ours->dims[axis]) != 0)
            return false;
    memcpy(theirs.dims, ours->dims, sizeof theirs.dims);
    theirs.attributes = bale_without_links(in, theirs.attributes);
    return bale_same_coordinate(in, ours, &theirs);
}

static bale_attributes *with_dims(bale_builder *in, bale_attributes *attributes,
                                  const bale_named *named) {
    json_object *list = json_object_new_array();
    bool valid = list != NULL;
    for (int axis = 0; valid && axis < named->values->shape.ndim; axis++)
        bale_json_append(list, bale_json_string(named->dims[axis], SIZE_MAX), &valid);
    if (bale_build_ok(in))
        bale_build_note(in, bale_allocated(valid, in->error));
    return bale_with_attribute(in, attributes, BALE_DIMENSION_NAMES, list);
}

static bale_attributes *with_bounds(bale_builder *in, bale_attributes *attributes,
                                    const char *name) {
    const bool is_climatology = bale_attributes_find(attributes, "climatology");
    return name || is_climatology
               ? bale_with_text(in, attributes, is_climatology ? "climatology" : "bounds", name)
               : attributes;
}

static void add(layout *self, const char *path, const bale_named *named, const char *bounds,
                bool replaces) {
    bale_builder *in = self->in;
    entry *former = find_entry(self, path);
    const int64_t place = former ? former->added : self->added_count++;
    bale_attributes *attributes = with_dims(in, with_bounds(in, named->attributes, bounds), named);
    self->added[place] = (bale_cf_variable){path, {named->values, attributes}, replaces};
    if (former)
        former->named = *named;
    else
        add_entry(self, (entry){path, *named, NULL, place});
}

/* What has the path now: an array, a coordinate that was added, or a member. An array of bare
 * values, such as NumPy's, takes the coordinate's dimensions and attributes. */
static bale_named present(layout *self, const char *path, const bale_named *coordinate) {
    entry *found = find_entry(self, path);
    if (!found)
        return member_at(self, path);
    bale_placed *array = found->array;
    if (array && !bale_has_dims(&array->array) &&
        bale_shape_equal(&array->array.data.values->shape, &coordinate->values->shape)) {
        bale_named *data = &array->array.data;
        memcpy(data->dims, coordinate->dims, sizeof data->dims);
        data->attributes = data->attributes ? data->attributes : coordinate->attributes;
        found->named = *data;
    }
    if (array)
        array->is_coordinate = true;
    return found->named;
}

static void refuse_clash(const layout *self, const bale_placed *array, const char *name) {
    BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                "the coordinate '%.100s' of '%.200s' has other values in the group" WAY_OUT, name,
                array->path);
}

static bale_named bounds_of(bale_builder *in, const bale_coordinate *coordinate, const char *name) {
    bale_named bounds = coordinate->bounds;
    const int last = coordinate->named.values->shape.ndim;
    const bool renamed = strcmp(name, coordinate->named.name) != 0;
    memcpy(bounds.dims, coordinate->named.dims, (size_t)last * sizeof *bounds.dims);
    bounds.dims[last] = bounds.dims[last] ? bounds.dims[last] : "bnds";
    bounds.name = bounds.name && !renamed ? bounds.name : bale_build_format(in, "%s_bnds", name);
    return bounds;
}

/* `theirs` is the coordinate that stays in place of this one, or null if this one is written. Gives
 * the name to link to, or null. */
static const char *place_bounds(layout *self, const bale_placed *array,
                                const bale_coordinate *coordinate, const char *name,
                                const bale_named *theirs, bool replaces) {
    bale_builder *in = self->in;
    if (!coordinate->bounds.values)
        return NULL;
    const bale_named bounds = bounds_of(in, coordinate, name);
    const char *path = bale_path_beside(in, array->path, bounds.name);
    if (strcmp(path, array->path) == 0)
        return bounds.name;
    bale_named ours = bounds, other = present(self, path, &bounds);
    ours.attributes = coordinate->named.attributes; /* which have the units of times */
    other.attributes = theirs ? theirs->attributes : ours.attributes;
    if (other.values && (!replaces || find_entry(self, path))) {
        if (!is_same(in, &ours, other))
            refuse_clash(self, array, bounds.name);
    } else if (!theirs) {
        note_dimensions(self, array, &bounds);
        add(self, path, &bounds, NULL, other.values);
    }
    return bounds.name;
}

static bool may_replace(layout *self, const bale_placed *array, const bale_named *coordinate) {
    for (int axis = 0; axis < coordinate->values->shape.ndim; axis++)
        if (is_free(self, array, coordinate->dims[axis]))
            return true;
    return false;
}

/* The array is, or takes the place of, one of its own coordinates. */
static void place_itself(layout *self, bale_placed *array, const bale_coordinate *coordinate) {
    const bale_named *data = &array->array.data;
    array->is_coordinate = true;
    if (!bale_shape_equal(&data->values->shape, &coordinate->named.values->shape))
        BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                    "'%.200s' is the name of one of the array's coordinates; choose another",
                    array->path);
    else if (coordinate->bounds.values && is_same(self->in, &coordinate->named, *data))
        array->links.bounds =
            place_bounds(self, array, coordinate, coordinate->named.name, NULL, true);
}

/* False if the name means something else. With `owned`, no other array can have it. */
static bool place_as(layout *self, bale_placed *array, const bale_coordinate *coordinate,
                     const char *name, bool owned) {
    bale_builder *in = self->in;
    const bale_named *named = &coordinate->named;
    const char *path = bale_path_beside(in, array->path, name);
    const bale_named other = present(self, path, named);
    const entry *found = find_entry(self, path);
    const bool same = other.values && is_same(in, named, other);
    const bool gains_bounds = same && found && !found->array && coordinate->bounds.values &&
                              !bale_bounds_link(in, self->added[found->added].state.attributes);
    if (same && !gains_bounds) {
        place_bounds(self, array, coordinate, name, &other, false);
        return true;
    }
    if (other.values && !same && (found || !(owned || may_replace(self, array, named))))
        return false;
    const bool replaces = found ? self->added[found->added].replaces : other.values != NULL;
    add(self, path, named, place_bounds(self, array, coordinate, name, NULL, replaces), replaces);
    return true;
}

/* Links are lists of words. */
static const char *as_word(bale_builder *in, const char *name) {
    char *word = (char *)bale_build_format(in, "%s", name);
    for (char *at = word; (at = strpbrk(at, " \t\n,/:"));)
        *at = '_';
    return word;
}

static const char *place_scalar(layout *self, bale_placed *array, const bale_coordinate *coordinate,
                                const char *name) {
    bale_builder *in = self->in;
    if (get(&self->lengths, bale_path_beside(in, array->path, name)) < 0 &&
        place_as(self, array, coordinate, name, false))
        return name;
    name = as_word(in, bale_build_format(in, "%s_%s", bale_member_name(array->path), name));
    const bale_named other = member_at(self, bale_path_beside(in, array->path, name));
    const char *links =
        bale_text_attribute(in, member_at(self, array->path).attributes, "coordinates");
    if (!place_as(self, array, coordinate, name, other.values && links && strstr(links, name)))
        refuse_clash(self, array, name);
    return name;
}

static const char *joined(bale_builder *in, const char *words, const char *word) {
    return words ? bale_build_format(in, "%s %s", words, word) : word;
}

/* Where there are several, each is followed by the coordinates that it is for. */
static void link_projection(bale_builder *in, bale_placed *array, const bale_named *projection,
                            const char *name) {
    const bale_labelled *labels = &array->array;
    int count = 0;
    for (int i = 0; i < labels->count; i++)
        count += bale_is_projection_coordinate(in, &labels->coordinates[i].named);
    const char *kind = bale_text_attribute(in, projection->attributes, "grid_mapping_name");
    const bool geographic = kind && strcmp(kind, "latitude_longitude") == 0;
    const char **link = &array->links.grid_mapping;
    *link = joined(in, *link, count > 1 ? bale_build_format(in, "%s:", name) : name);
    for (int i = 0; count > 1 && i < labels->count; i++) {
        const bale_axis_role role = bale_role_of(in, &labels->coordinates[i].named);
        if (geographic ? role == BALE_ROLE_LATITUDE || role == BALE_ROLE_LONGITUDE
                       : role == BALE_ROLE_X || role == BALE_ROLE_Y)
            *link = joined(in, *link, labels->coordinates[i].named.name);
    }
}

static void place(layout *self, bale_placed *array, const bale_coordinate *coordinate) {
    bale_builder *in = self->in;
    const bale_named *named = &coordinate->named;
    const bool is_scalar = !named->values->shape.ndim,
               is_index = bale_find_dim(named, named->name) >= 0;
    const char *name = is_index ? named->name : as_word(in, named->name);
    if (strcmp(name, bale_member_name(array->path)) == 0 &&
        !(is_scalar && array->array.data.values->shape.ndim)) {
        place_itself(self, array, coordinate);
        return;
    }
    if (is_scalar)
        name = place_scalar(self, array, coordinate, name);
    else if (note_dimensions(self, array, named) && !place_as(self, array, coordinate, name, false))
        refuse_clash(self, array, name);
    if (!is_index)
        array->links.coordinates = joined(in, array->links.coordinates, name);
    if (is_scalar && bale_is_projection_coordinate(in, named))
        link_projection(in, array, named, name);
}

/* In a dataset all axes have names. */
static void name_axes(const layout *self, bale_placed *array) {
    bale_named *data = &array->array.data;
    for (int axis = 0; axis < data->values->shape.ndim; axis++)
        if (!data->dims[axis])
            data->dims[axis] =
                self->count > 1 || self->group
                    ? bale_build_format(self->in, "%s_dim_%d", bale_member_name(array->path), axis)
                    : bale_build_format(self->in, "dim_%d", axis);
}

bale_cf_variable *bale_lay_out(int64_t *added, bale_builder *in, bale_placed *arrays, int64_t count,
                               bale_dataset *group, bool unfinished) {
    int64_t most = 0;
    for (int64_t i = 0; i < count; i++)
        most += 2L * arrays[i].array.count;
    layout self = {in,
                   arrays,
                   count,
                   group,
                   unfinished,
                   .entries = bale_build_memory(in, count + most, sizeof(entry)),
                   .added = bale_build_memory(in, most, sizeof *self.added)};
    for (bale_placed *each = arrays; bale_build_ok(in) && each < arrays + count; each++) {
        if (bale_has_dims(&each->array) || each->array.count)
            name_axes(&self, each);
        each->array = bale_labelled_spelled_out(in, &each->array);
        add_entry(&self, (entry){each->path, each->array.data, each, -1});
    }
    for (bale_placed *each = arrays; bale_build_ok(in) && each < arrays + count; each++)
        note_dimensions(&self, each, &each->array.data);
    for (int scalars = 0; scalars < 2; scalars++)
        for (bale_placed *each = arrays; each < arrays + count; each++)
            for (int i = 0; bale_build_ok(in) && i < each->array.count; i++)
                if ((each->array.coordinates[i].named.values->shape.ndim == 0) == scalars)
                    place(&self, each, &each->array.coordinates[i]);
    bale_names_free(&self.members);
    bale_table_free(&self.places);
    bale_table_free(&self.lengths);
    *added = bale_build_ok(in) ? self.added_count : 0;
    return self.added;
}

bale_attributes *bale_with_links(bale_builder *in, bale_attributes *attributes,
                                 const bale_placed *placed) {
    static const char *const links[] = {"coordinates", "grid_mapping", "bounds", BALE_EMBEDDED,
                                        NULL};
    const bale_labelled *array = &placed->array;
    if (!attributes) /* a view's are among its labels */
        attributes = array->data.attributes;
    /* Without a name, it comes from no dataset, so any links are the caller's own. */
    if (array->count || array->data.name || bale_attributes_find(attributes, BALE_EMBEDDED))
        attributes =
            with_bounds(in, bale_without_attributes(in, attributes, links), placed->links.bounds);
    if (placed->links.coordinates)
        attributes = bale_with_text(in, attributes, "coordinates", placed->links.coordinates);
    if (placed->links.grid_mapping)
        attributes = bale_with_text(in, attributes, "grid_mapping", placed->links.grid_mapping);
    const int ndim = array->data.values->shape.ndim;
    return (ndim ? array->data.dims[0] != NULL : array->count || array->data.name)
               ? with_dims(in, attributes, &array->data)
               : attributes;
}
