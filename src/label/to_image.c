/* Arranges a labelled array as a map or as a stack, and says in attributes what its coordinates
 * say (convention/image.h). */
#include "label/projection.h"

#include "base/memory.h"
#include "base/unicode.h"
#include "convention/crs.h"
#include "convention/geokeys.h"
#include "graph/convert.h"
#include "graph/text.h"
#include "label/summary.h"
#include "label/transform.h"
#include "ops/barrier.h"

#include <bale/group.h>
#include <math.h>
#include <strings.h>

#define OTHERWISE "; or save it as .nc, .zarr or .bale"

typedef struct image {
    bale_builder *in;
    bale_labelled array;
    json_object *attributes;
    bool valid; /* their memory sufficed */
} image;

static json_object *set(image *self, const char *name, json_object *value) {
    return bale_json_set(self->attributes, name, value, &self->valid);
}

static json_object *new_text(const char *text) { return bale_json_string(text, SIZE_MAX); }

static int64_t length_of(const image *self, int axis) {
    return self->array.data.values->shape.length[axis];
}

static bool is_among(const char *word, const char *words) {
    for (; word && *words; words += strlen(words) + 1)
        if (strcasecmp(word, words) == 0)
            return true;
    return false;
}

const char **bale_spell_coordinate(bale_builder *in, const bale_named *named) {
    if (!bale_is_text(named->values->dtype)) {
        const bale_label_text_list texts = bale_texts_of(in, named);
        return texts.count ? texts.items : NULL;
    }
    const int64_t count = bale_array_size(named->values);
    const char **texts = bale_build_memory(in, count, sizeof *texts);
    bale_array *values = bale_build_as_text(in, bale_build_unpacked(in, named->values), 'U');
    const bale_dtype *dtype = values->dtype;
    const uint8_t *items = bale_build_values(in, values, dtype);
    for (int64_t i = 0; bale_build_ok(in) && i < count; i++) {
        uint8_t *text = bale_build_memory(in, dtype->size + 1, 1);
        texts[i] = (const char *)text;
        if (text)
            bale_build_note(in, bale_recode(&(size_t){0}, text, (size_t)dtype->size, BALE_UTF8,
                                            bale_string_in(items + i * dtype->size, dtype),
                                            BALE_UTF32, i, in->error));
    }
    return bale_build_ok(in) ? texts : NULL;
}

/* A number alone would not say what it is, so it becomes "level=850". */
static void set_band_texts(image *self, const char *attribute, const bale_named *named) {
    bale_builder *in = self->in;
    const char **texts = bale_spell_coordinate(in, named);
    const bool bare =
        bale_is_text(named->values->dtype) || bale_read_dates(&(bale_times){0}, in, named);
    json_object *list = set(self, attribute, json_object_new_array());
    for (int64_t i = 0; texts && i < bale_array_size(named->values); i++)
        bale_json_append(
            list, new_text(bare ? texts[i] : bale_build_format(in, "%s=%s", named->name, texts[i])),
            &self->valid);
}

/* Such as the date of one scene, or the name of one band. */
static void put_scalars(image *self) {
    const bale_labelled *array = &self->array;
    for (int i = 0; i < array->count; i++) {
        const bale_named *named = &array->coordinates[i].named;
        if (named->values->shape.ndim || strcmp(named->name, "band") == 0 ||
            bale_is_projection(self->in, named->attributes))
            continue;
        const char *name = strcmp(named->name, "band_name") == 0   ? "long_name"
                           : strcmp(named->name, "band_unit") == 0 ? "units"
                                                                   : named->name;
        const char **text = bale_spell_coordinate(self->in, named);
        if (text && !bale_json_get(self->attributes, name))
            set(self, name, new_text(*text));
    }
}

/* Drops axes of length 1 other than two, from the first on, until no more than `most` are left. */
static void squeeze(image *self, int *first, int *second, int most) {
    for (int axis = 0; bale_build_ok(self->in) && self->array.data.values->shape.ndim > most &&
                       axis < self->array.data.values->shape.ndim;) {
        if (axis == *first || axis == *second || length_of(self, axis) != 1) {
            axis++;
            continue;
        }
        self->array = bale_labelled_at(self->in, &self->array, axis, 0);
        *first -= *first > axis;
        *second -= *second > axis;
    }
}

static void arrange(image *self, const int *order, const char *const *dims, int ndim) {
    json_object *list = set(self, BALE_DIMENSION_NAMES, json_object_new_array());
    for (int axis = 0; axis < ndim; axis++)
        bale_json_append(list, new_text(dims[axis]), &self->valid);
    self->array = bale_unlabelled(bale_build_permute(self->in, self->array.data.values, order));
}

/* ---- Maps */

/* 0 if it does not say, or not in a way that could disagree with the projection. */
static double metres_of(bale_builder *in, const bale_coordinate *coordinate) {
    const char *units = bale_text_attribute(in, coordinate->named.attributes, "units");
    if (is_among(units, "rad\0radian\0radians\0"))
        BALE_REFUSE(in, BALE_ERROR_UNSUPPORTED,
                    "a GeoTIFF has no coordinates in radians; save it "
                    "as .nc, .zarr or .bale");
    return is_among(units, "km\0kilometer\0kilometers\0kilometre\0kilometres\0") ? 1000
           : is_among(units, "m\0meter\0meters\0metre\0metres\0")                ? 1
                                                                                 : 0;
}

/* A GeoTIFF's own keys need no translation. Gives the factor from the coordinates to its units. */
static double put_keys(image *self, const bale_plane *plane, json_object *system) {
    static const char *const tags[] = {BALE_GEO_KEYS, BALE_GEO_DOUBLES, BALE_GEO_TEXTS};
    bale_builder *in = self->in;
    if (bale_json_get(system, BALE_GEO_KEYS) && !bale_crs_text(system)) {
        for (int i = 0; i < BALE_COUNT(tags); i++)
            if (bale_json_get(system, tags[i]))
                set(self, tags[i], json_object_get(bale_json_get(system, tags[i])));
        return 1;
    }
    if (!bale_crs_is_given(system))
        return 1;
    const double metres = metres_of(in, plane->x);
    for (int i = 0; i < 2 && metres > 1; i++) { /* CF has these in the units of the coordinates */
        const char *name = i ? "false_easting" : "false_northing";
        double shift;
        if (bale_json_doubles(&shift, 1, bale_json_get(system, name), 0))
            bale_json_set(system, name, bale_json_number(bale_float(shift * metres)), &self->valid);
    }
    bale_crs_facts facts = {0};
    if (BALE_STEP(in, bale_crs_translate(&facts, self->attributes, BALE_CRS_AS_GEOKEYS, system,
                                         in->error)) &&
        !facts.known)
        BALE_REFUSE(in, BALE_ERROR_UNSUPPORTED,
                    "the projection in '%s' is none that bale can put into a GeoTIFF; give it a "
                    "valid `crs_wkt`" OTHERWISE,
                    plane->projection->named.name);
    return metres > 0 && facts.unit > 0 ? metres / facts.unit : 1;
}

static void put_place(image *self, const bale_plane *plane, double t[6]) {
    bale_builder *in = self->in;
    json_object *system = NULL;
    if (!plane->projection) {
        bale_geo_put(self->attributes, BALE_GEO_MODEL, BALE_GEO_IS_GEOGRAPHIC, &self->valid);
        bale_geo_put(self->attributes, BALE_GEO_GEOGRAPHIC, BALE_GEO_WGS84, &self->valid);
    } else if (BALE_STEP(in, bale_attributes_to_object(&system, in->context,
                                                       plane->projection->named.attributes,
                                                       in->error))) {
        const double factor = put_keys(self, plane, system);
        for (int i = 0; i < 6; i++)
            t[i] *= factor;
    }
    json_object_put(system);
    set(self, BALE_TRANSFORM, bale_json_list_of_doubles(t, 6));
}

static void put_bands(image *self, int axis) {
    const bale_coordinate *names = bale_find_coordinate(&self->array, "band_name"),
                          *units = bale_find_coordinate(&self->array, "band_unit"),
                          *index = bale_index_of(&self->array, axis);
    if (!names || !names->named.values->shape.ndim)
        names = index && (strcmp(index->named.name, "band") != 0 ||
                          bale_is_text(index->named.values->dtype))
                    ? index
                    : NULL;
    if (names)
        set_band_texts(self, "band_names", &names->named);
    if (units && units->named.values->shape.ndim)
        set_band_texts(self, "band_units", &units->named);
}

static void flip(image *self, int axis) {
    const int64_t length = length_of(self, axis);
    self->array = bale_labelled_range(self->in, &self->array, axis, length - 1, length, -1);
}

static void make_map(image *self, bale_plane plane) {
    bale_builder *in = self->in;
    double t[6] = {0};
    const char *flaw = bale_derive_transform(t, in, &self->array, &plane);
    if (!flaw && t[2] == 0 && t[4] == 0 && (t[1] < 0 || t[5] > 0)) {
        if (t[1] < 0)
            flip(self, plane.column_axis);
        if (t[5] > 0)
            flip(self, plane.row_axis);
        plane = bale_plane_of(in, &self->array);
        flaw = plane.x ? bale_derive_transform(t, in, &self->array, &plane) : "";
        for (int i = 0; i < 2; i++) { /* one pixel is the same when it is flipped */
            double *corner = &t[i ? 3 : 0], *step = &t[i ? 5 : 1];
            if ((*step > 0) == i)
                *corner += *step, *step = -*step;
        }
    }
    if (flaw) {
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a GeoTIFF has a regular grid, but %s" OTHERWISE, flaw);
        return;
    }
    put_place(self, &plane, t);
    int y = plane.row_axis, x = plane.column_axis;
    squeeze(self, &y, &x, 2);
    put_scalars(self);
    const bale_extents *shape = &self->array.data.values->shape;
    if (shape->ndim > 3)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a GeoTIFF has one dimension of bands, but the shape is %s; select or reduce "
                    "along the others" OTHERWISE,
                    bale_format_shape(shape).text);
    if (!bale_build_ok(in))
        return;
    enum { MOST_INTERLEAVED = 16 };
    const int band = 3 - y - x;
    if (shape->ndim == 3)
        put_bands(self, band);
    if (shape->ndim == 3 && (band != 2 || shape->length[band] > MOST_INTERLEAVED))
        arrange(self, (int[]){band, y, x}, (const char *[]){"band", "y", "x"}, 3);
    else
        arrange(self, (int[]){y, x, band}, (const char *[]){"y", "x", "band"}, shape->ndim);
}

/* ---- Stacks */

enum { FRAMES, SLICES, CHANNELS, ROWS, COLUMNS, COLOURS, SLOTS };

int bale_stack_slot(bale_builder *in, const bale_labelled *array, int axis) {
    static const char *const names[] = {"t\0time\0frame\0frames\0", "z\0slice\0slices\0depth\0",
                                        "c\0channel\0channels\0band\0s\0rgb\0", "y\0row\0rows\0",
                                        "x\0column\0columns\0"};
    const bale_array *values = array->data.values;
    const char *dim = array->data.dims[axis];
    if (values->dtype == BALE_UINT8 && values->shape.length[axis] == 3 && values->shape.ndim > 2 &&
        (is_among(dim, "s\0rgb\0") || (!dim && axis == values->shape.ndim - 1)))
        return COLOURS;
    for (int slot = 0; slot < BALE_COUNT(names); slot++)
        if (is_among(dim, names[slot]))
            return slot;
    const bale_coordinate *index = bale_index_of(array, axis);
    const bale_axis_role role = index ? bale_role_of(in, &index->named) : BALE_ROLE_OTHER;
    return role == BALE_ROLE_TIME ? FRAMES : role == BALE_ROLE_VERTICAL ? SLICES : -1;
}

/* The other axes keep their order. The last two are the page's; one more is slices, two are frames
 * and slices, and three have the channels too. */
static bool assign_slots(int axes[SLOTS], image *self) {
    const int ndim = self->array.data.values->shape.ndim;
    int rest[BALE_MAX_DIMS], left = 0;
    for (int axis = 0; axis < ndim; axis++) {
        const int slot = bale_stack_slot(self->in, &self->array, axis);
        *(slot >= 0 && axes[slot] < 0 ? &axes[slot] : &rest[left++]) = axis;
    }
    for (int slot = COLUMNS; slot >= ROWS; slot--)
        if (axes[slot] < 0 && left)
            axes[slot] = rest[--left];
    for (int slot = COLUMNS; slot >= ROWS; slot--) /* a section, such as (T, X) */
        for (int other = CHANNELS; axes[slot] < 0 && other >= FRAMES; other--)
            axes[slot] = axes[other], axes[other] = -1;
    int taken = 0;
    for (int slot = left == 1 && axes[SLICES] < 0 ? SLICES : FRAMES; slot < ROWS; slot++)
        if (axes[slot] < 0 && taken < left)
            axes[slot] = rest[taken++];
    return taken == left && axes[ROWS] >= 0 && axes[COLUMNS] >= 0;
}

static void put_step(image *self, int axis, char dim) {
    bale_builder *in = self->in;
    const bale_coordinate *index = bale_index_of(&self->array, axis);
    const char *name = bale_step_attribute(dim);
    if (!*name || !index || length_of(self, axis) < 2)
        return;
    bale_named named = index->named;
    const char *unit = bale_text_attribute(in, named.attributes, "units");
    double factor = 1;
    bale_times times;
    if (bale_read_dates(&times, in, &named)) {
        named.values = bale_build_list(in, BALE_INT64, times.instants, times.count);
        factor = (double)BALE_SECOND;
        unit = "s";
    }
    if (!bale_is_real(named.values->dtype))
        return;
    const double step = fabs(bale_even_step(in, &named)) / factor;
    if (step == 0 && (dim == 'X' || dim == 'Y'))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the pixels of a TIFF have one size, but the coordinates along '%s' are not "
                    "evenly spaced; use sortby, interp to even ones, or drop them" OTHERWISE,
                    named.name);
    if (step == 0)
        return;
    set(self, name, bale_json_number(bale_float(step)));
    set(self, bale_build_format(in, "%sUnit", name), new_text(unit ? unit : ""));
}

static void make_stack(image *self) {
    static const char *const letters[] = {"T", "Z", "C", "Y", "X", "S"};
    int axes[SLOTS] = {-1, -1, -1, -1, -1, -1}, order[SLOTS], count = 0;
    const char *dims[SLOTS];
    const int ndim = self->array.data.values->shape.ndim;
    squeeze(self, &(int){ndim - 2}, &(int){ndim - 1}, 5);
    if (!bale_build_ok(self->in))
        return;
    if (!assign_slots(axes, self)) {
        BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                    "ImageJ has frames, slices and channels of rows and columns, but the shape is "
                    "%s; select or reduce along the others" OTHERWISE,
                    bale_format_shape(&self->array.data.values->shape).text);
        return;
    }
    for (int slot = 0; slot < SLOTS; slot++) {
        if (axes[slot] < 0)
            continue;
        put_step(self, axes[slot], *letters[slot]);
        const bale_coordinate *index = bale_index_of(&self->array, axes[slot]);
        if (slot == CHANNELS && index)
            set_band_texts(self, BALE_CHANNEL_NAMES, &index->named);
        order[count] = axes[slot];
        dims[count++] = letters[slot];
    }
    for (const char *name = "C\0c\0"; axes[CHANNELS] < 0 && *name; name += 2) {
        const bale_coordinate *only = bale_find_coordinate(&self->array, name);
        if (!only || only->named.values->shape.ndim || !bale_is_text(only->named.values->dtype))
            continue;
        set_band_texts(self, BALE_CHANNEL_NAMES, &only->named);
        bale_drop_coordinate(self->in, &self->array, name);
    }
    put_scalars(self);
    arrange(self, order, dims, count);
}

/* Its place would be lost without a word. */
static void refuse_placeless(image *self, const bale_plane *plane) {
    bale_builder *in = self->in;
    const bale_coordinate *x = bale_coordinate_with_role(in, &self->array, BALE_ROLE_LONGITUDE);
    if (plane->projection)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a GeoTIFF needs the coordinates of both its rows and its columns, and the "
                    "array has lost one; use drop_vars('%s') for a plain TIFF" OTHERWISE,
                    plane->projection->named.name);
    else if (x && x->named.values->shape.ndim > 1)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "a GeoTIFF has a regular grid, but '%s' is curvilinear; use drop_vars('%s') "
                    "for a plain TIFF" OTHERWISE,
                    x->named.name, x->named.name);
}

bale_named bale_labelled_as_image(bale_builder *in, const bale_labelled *array) {
    /* The coordinates decide, whatever was copied into the attributes. */
    static const char *const stale[] = {BALE_TRANSFORM,    BALE_GEO_KEYS, BALE_GEO_DOUBLES,
                                        BALE_GEO_TEXTS,    "crs_wkt",     "epsg",
                                        BALE_CHANNEL_NAMES};
    image self = {in, *array, .valid = true};
    bale_attributes *attributes = NULL;
    if (!BALE_STEP(in, bale_attributes_to_object(&self.attributes, in->context,
                                                 array->data.attributes, in->error)))
        return array->data;
    const bale_plane plane = bale_plane_of(in, array);
    if (!plane.x && !plane.projection && bale_json_get(self.attributes, BALE_TRANSFORM))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "the array has the attribute GeoTransform, but no dimensions y and x for it");
    for (int i = 0; i < BALE_COUNT(stale); i++)
        json_object_object_del(self.attributes, stale[i]);
    if (!bale_array_size(array->data.values)) {
        BALE_REFUSE(in, BALE_ERROR_VALUE, "a TIFF cannot be empty, and the shape is %s",
                    bale_format_shape(&array->data.values->shape).text);
    } else if (plane.x) {
        make_map(&self, plane);
    } else {
        refuse_placeless(&self, &plane);
        make_stack(&self);
    }
    if (BALE_STEP(in, bale_allocated(self.valid, in->error)))
        bale_build_note(
            in, bale_attributes_of_object(&attributes, in->context, self.attributes, in->error));
    json_object_put(self.attributes);
    return (bale_named){array->data.name, self.array.data.values,
                        .attributes = bale_build_attributes(in, attributes)};
}
