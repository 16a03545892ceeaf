/* Arranges a labelled array as an OME-Zarr image, and describes its levels. */
#include "label/multiscales.h"

#include "base/memory.h"
#include "convention/image.h"
#include "label/projection.h"
#include "label/summary.h"
#include "label/transform.h"
#include "ops/barrier.h"

#include <bale/group.h>
#include <math.h>

#define OTHERWISE "; or save it as plain .zarr or .bale"

/* The axes that an image can have, in their order. */
enum { TIME, CHANNEL, Z, Y, X, PLACES };

typedef struct image_axis {
    const char *name, *type, *unit; /* the last two may be null */
    double first, step;             /* of the level that is being described */
    int64_t length;
    bool reversed;
} image_axis;

typedef struct describer {
    bale_builder *in;
    bale_multiscales *image;
    bale_labelled array; /* in OME's order */
    image_axis axes[PLACES];
    int ndim;
    bool valid; /* the memory for JSON sufficed */
} describer;

/* -1 if its labels do not tell. A bare image with three or four bytes for each pixel has colours.
 */
static int place_of(bale_builder *in, const bale_labelled *array, int axis) {
    static const int places[] = {TIME, Z, CHANNEL, Y, X, CHANNEL};
    const bale_array *values = array->data.values;
    const int slot = bale_stack_slot(in, array, axis);
    if (!array->data.dims[axis] && values->dtype == BALE_UINT8 && values->shape.ndim == 3 &&
        axis == 2 && values->shape.length[axis] == 4)
        return CHANNEL;
    return slot < 0 ? -1 : places[slot];
}

/* The other axes keep their order, and fill the free places from the last. One with a name that
 * does not say so is no depth while there is another place, since depths are averaged. */
static bool assign_places(int axes[PLACES], bool told[PLACES], bale_builder *in,
                          const bale_labelled *array) {
    int rest[BALE_MAX_DIMS], left = 0;
    for (int axis = 0; axis < array->data.values->shape.ndim; axis++) {
        const int place = place_of(in, array, axis);
        if (place >= 0 && axes[place] >= 0)
            return false;
        *(place >= 0 ? &axes[place] : &rest[left++]) = axis;
    }
    for (int place = TIME; place < PLACES; place++)
        told[place] = axes[place] >= 0;
    for (int place = X; place >= TIME && left; place--) {
        const int spatial = (axes[Z] >= 0) + (axes[Y] >= 0) + (axes[X] >= 0);
        const bool may_wait = place == Z && spatial == 2 && array->data.dims[rest[left - 1]] &&
                              left <= (axes[TIME] < 0) + (axes[CHANNEL] < 0);
        if (axes[place] < 0 && !may_wait && (place != Y || spatial < 2 || !told[Z]))
            axes[place] = rest[--left];
    }
    return !left && (axes[Z] >= 0) + (axes[Y] >= 0) + (axes[X] >= 0) >= 2;
}

/* That of the coordinate from which a single value was sliced; 0 if there is none. */
static double step_of_one(bale_builder *in, bale_array *values) {
    if (values->kind != &bale_view_kind || values->inputs[0]->shape.ndim != 1)
        return 0;
    return fabs(bale_even_step(in, &(bale_named){.values = values->inputs[0]}));
}

/* OME-Zarr's steps are positive, so an axis whose coordinates fall is reversed. */
static void measure(describer *self, int axis) {
    bale_builder *in = self->in;
    image_axis *own = &self->axes[axis];
    const bale_coordinate *index = bale_index_of(&self->array, axis);
    bale_times times;
    if (!index)
        return;
    bale_named named = index->named;
    const char *unit = bale_text_attribute(in, named.attributes, "units");
    if (bale_read_dates(&times, in, &named)) {
        bale_array *instants = bale_build_list(in, BALE_INT64, times.instants, times.count);
        named.values =
            BALE_WITH(in, divide,
                      BALE_BINARY(in, subtract, instants, bale_build_range(in, instants, 0, 0, 1)),
                      BALE_SECOND);
        unit = "s";
    }
    if (!bale_is_real(named.values->dtype))
        return;
    double step = own->length > 1 ? bale_even_step(in, &named) : step_of_one(in, named.values);
    if (step == 0 && own->length == 1) { /* a scale of 1 is no size if it has no unit */
        step = 1;
        unit = NULL;
    }
    const int64_t lowest = step < 0 ? own->length - 1 : 0;
    const double *first = bale_build_values(
        in, bale_build_range(in, named.values, 0, lowest, lowest + 1), BALE_FLOAT64);
    if (step == 0 || (first && !isfinite(*first)))
        BALE_REFUSE(
            in, BALE_ERROR_VALUE,
            "OME-Zarr has one step along an axis, but the coordinates of '%s' are not evenly "
            "spaced; interp to even ones, or drop them" OTHERWISE,
            named.name);
    if (!first || !bale_build_ok(in))
        return;
    if (step < 0)
        self->array = bale_labelled_range(in, &self->array, axis, lowest, own->length, -1);
    own->reversed = step < 0;
    own->first = *first;
    own->step = fabs(step);
    own->unit = unit && *unit ? bale_unit_name(unit) : NULL;
}

static bool is_channel(const image_axis *axis) {
    return axis->type && strcmp(axis->type, "channel") == 0;
}

/* An axis that has a name of its own keeps that. Before the spatial ones it is then of no type. */
static void arrange(describer *self, const bale_labelled *array) {
    static const char *const names[] = {"t", "c", "z", "y", "x"}, *const types[] = {
                                                                      "time", "channel", "space",
                                                                      "space", "space"};
    bale_builder *in = self->in;
    const bale_extents *shape = &array->data.values->shape;
    int axes[PLACES] = {-1, -1, -1, -1, -1};
    bool told[PLACES];
    if (!bale_volume(shape->ndim, shape->length) || !assign_places(axes, told, in, array))
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "an OME-Zarr image has two or three spatial axes, at most one of time and one "
                    "of channels, and is not empty, but the shape is %s" OTHERWISE,
                    bale_format_shape(shape).text);
    for (int place = TIME; bale_build_ok(in) && place < PLACES; place++) {
        if (axes[place] < 0)
            continue;
        const char *own = told[place] ? NULL : array->data.dims[axes[place]];
        self->image->first_spatial += place < Z;
        self->image->order[self->ndim] = axes[place];
        self->axes[self->ndim++] =
            (image_axis){own ? own : names[place], own && place == CHANNEL ? NULL : types[place],
                         .step = 1, .length = shape->length[axes[place]]};
    }
    if (bale_build_ok(in))
        self->array = bale_labelled_permute(in, array, self->image->order);
    for (int axis = 0; bale_build_ok(in) && axis < self->ndim; axis++)
        if (!is_channel(&self->axes[axis]))
            measure(self, axis);
}

/* False if their units cannot be compared. */
static bool is_twice_as_coarse(const image_axis *a, const image_axis *b) {
    const double one = bale_unit_picometres(a->unit), other = bale_unit_picometres(b->unit);
    if (one > 0 && other > 0)
        return a->step * one >= 2 * b->step * other;
    return (a->unit && b->unit ? strcmp(a->unit, b->unit) == 0 : a->unit == b->unit) &&
           a->step >= 2 * b->step;
}

/* Slices that lie twice as far apart as pixels, or more, wait until those have caught up. */
static bale_axes axes_to_halve(const describer *self) {
    const image_axis *axes = self->axes, *x = &axes[self->ndim - 1], *y = x - 1;
    bale_axes halved = 0;
    for (int axis = self->image->first_spatial; axis < self->ndim; axis++) {
        const bool waits = &axes[axis] < y && x->length * y->length > 1 &&
                           is_twice_as_coarse(&axes[axis], x) && is_twice_as_coarse(&axes[axis], y);
        halved |= axes[axis].length > 1 && !waits ? bale_axis_set(axis) : 0;
    }
    return halved;
}

/* The mean of two pixels lies between them. */
static void halve(describer *self, bale_axes halved) {
    for (int axis = 0; axis < self->ndim; axis++) {
        image_axis *own = &self->axes[axis];
        if (!bale_has_axis(halved, axis))
            continue;
        own->first += self->image->pyramid.picks ? 0 : own->step / 2;
        own->step *= 2;
        own->length = bale_ceil_div(own->length, 2);
    }
}

/* Sets a member of an object, or without a name appends to a list. */
static json_object *add(describer *self, json_object *owner, const char *name, json_object *value) {
    return name ? bale_json_set(owner, name, value, &self->valid)
                : bale_json_append(owner, value, &self->valid);
}

static void add_text(describer *self, json_object *owner, const char *name, const char *text) {
    if (text)
        add(self, owner, name, bale_json_string(text, SIZE_MAX));
}

static void describe_level(describer *self, json_object *levels, int number) {
    json_object *level = add(self, levels, NULL, json_object_new_object());
    add_text(self, level, "path", bale_build_format(self->in, "%d", number));
    json_object *list = add(self, level, "coordinateTransformations", json_object_new_array());
    for (int i = 0; i < 2; i++) {
        const char *type = i ? "translation" : "scale";
        double values[PLACES];
        for (int axis = 0; axis < self->ndim; axis++)
            values[axis] = i ? self->axes[axis].first : self->axes[axis].step;
        json_object *transformation = add(self, list, NULL, json_object_new_object());
        add_text(self, transformation, "type", type);
        add(self, transformation, type, bale_json_list_of_doubles(values, self->ndim));
    }
}

static json_object *add_versioned(describer *self, json_object *owner, const char *name) {
    json_object *object = add(self, owner, name, json_object_new_object());
    add_text(self, object, "version", self->image->zarr_format == 2 ? "0.4" : NULL);
    return object;
}

/* A label image without coordinates cannot be placed along these. Channels may move freely. */
static void describe_moves(describer *self, json_object *metadata) {
    json_object *lists[2] = {NULL};
    const int *order = self->image->order;
    for (int axis = 0; axis < self->ndim; axis++) {
        bool swapped = false;
        for (int other = 0; other < self->ndim; other++)
            swapped |= !is_channel(&self->axes[axis]) && !is_channel(&self->axes[other]) &&
                       (other < axis) != (order[other] < order[axis]);
        for (int i = 0; i < 2; i++) {
            if (i ? !swapped : !self->axes[axis].reversed)
                continue;
            if (!lists[i])
                lists[i] = add(self, metadata, i ? BALE_SWAPPED_AXES : BALE_REVERSED_AXES,
                               json_object_new_array());
            add_text(self, lists[i], NULL, self->axes[axis].name);
        }
    }
}

static void describe_image(describer *self, json_object *facts) {
    bale_pyramid_shape *pyramid = &self->image->pyramid;
    const char *name = self->array.data.name;
    json_object *image =
        add_versioned(self, add(self, facts, "multiscales", json_object_new_array()), NULL);
    add_text(self, image, "name", name ? name : "");
    json_object *axes = add(self, image, "axes", json_object_new_array()),
                *levels = add(self, image, "datasets", json_object_new_array());
    for (const image_axis *own = self->axes; own < self->axes + self->ndim; own++) {
        json_object *axis = add(self, axes, NULL, json_object_new_object());
        add_text(self, axis, "name", own->name);
        add_text(self, axis, "type", own->type);
        add_text(self, axis, "unit", own->unit);
    }
    for (int level = 0; level < pyramid->count; level++) {
        if (level)
            halve(self, pyramid->halved[level] = axes_to_halve(self));
        describe_level(self, levels, level);
    }
    add_text(self, image, "type", pyramid->picks ? "nearest" : "mean");
    json_object *metadata = add(self, image, "metadata", json_object_new_object());
    describe_moves(self, metadata);
    add_text(self, metadata, "description",
             pyramid->picks ? "The first of each two pixels along an axis of the level before"
                            : "The mean of each two pixels along an axis of the level before");
}

/* The names of channels have a place only among the settings for viewers, which need the rest. */
static void describe_channels(describer *self, json_object *facts, const bale_named *names) {
    static const char *const colours[] = {"00FF00", "FF00FF", "00FFFF",
                                          "FFFF00", "FF0000", "0000FF"},
                             *const bounds[] = {"min", "max", "start", "end"};
    const bale_dtype *dtype = self->array.data.values->dtype;
    const bool is_signed = dtype->kind == 'i';
    const double high =
        is_signed || dtype->kind == 'u' ? ldexp(1, 8 * dtype->size - is_signed) - 1 : 1;
    const char **texts = bale_spell_coordinate(self->in, names);
    const int64_t count = bale_array_size(names->values);
    json_object *list =
        add(self, add_versioned(self, facts, "omero"), "channels", json_object_new_array());
    for (int64_t i = 0; texts && i < count; i++) {
        json_object *channel = add(self, list, NULL, json_object_new_object());
        add_text(self, channel, "label", texts[i]);
        add_text(self, channel, "color", count == 1 ? "FFFFFF" : colours[i % BALE_COUNT(colours)]);
        add(self, channel, "active", json_object_new_boolean(true));
        json_object *window = add(self, channel, "window", json_object_new_object());
        for (int j = 0; j < BALE_COUNT(bounds); j++)
            add(self, window, bounds[j],
                bale_json_number(bale_float(j % 2       ? high
                                            : is_signed ? -high - 1
                                                        : 0)));
    }
}

/* The colours and properties of regions stay, if it was opened from a label image. */
static void describe_regions(describer *self, json_object *facts, json_object *given) {
    static const char *const names[] = {"colors", "properties"};
    json_object *regions = add_versioned(self, facts, BALE_IMAGE_LABEL);
    for (int i = 0; i < BALE_COUNT(names); i++)
        if (bale_json_get(given, names[i]))
            add(self, regions, names[i], json_object_get(bale_json_get(given, names[i])));
    if (self->image->is_label)
        add_text(self, add(self, regions, "source", json_object_new_object()), "image", "../../");
}

bale_attributes *bale_with_ome_attributes(bale_builder *in, bale_attributes *others,
                                          json_object *facts, int zarr_format) {
    bool valid = facts != NULL;
    if (zarr_format == 3)
        bale_json_set(facts, "version", json_object_new_string("0.5"), &valid);
    if (BALE_STEP(in, bale_allocated(valid, in->error)) && zarr_format == 3)
        return bale_with_attribute(in, others, "ome", facts);
    if (bale_build_ok(in)) {
        json_object_iter fact;
        json_object_object_foreachC(facts, fact) {
            others = bale_with_attribute(in, others, fact.key, json_object_get(fact.val));
        }
    }
    json_object_put(facts);
    return others;
}

/* No camera gives integers of 32 bits or more, and labelling does; napari guesses likewise. */
static bool has_no_mean(const bale_dtype *dtype) {
    return dtype->kind != 'f' && (dtype->size > 2 || dtype == BALE_BOOL);
}

void bale_labelled_as_multiscales(bale_multiscales *image, bale_builder *in,
                                  const bale_labelled *array) {
    describer self = {in, image, .valid = true};
    arrange(&self, array);
    if (!bale_build_ok(in))
        return;
    bale_attributes *attributes = array->data.attributes;
    json_object *regions = bale_attribute_value(in, attributes, BALE_IMAGE_LABEL),
                *facts = json_object_new_object(), *dims = json_object_new_array();
    image->pyramid.picks = image->is_label || regions || has_no_mean(array->data.values->dtype);
    describe_image(&self, facts);
    if (image->is_label || regions)
        describe_regions(&self, facts, regions);
    for (int axis = 0; axis < self.ndim; axis++) {
        const bale_coordinate *index = bale_index_of(&self.array, axis);
        if (index && is_channel(&self.axes[axis]))
            describe_channels(&self, facts, &index->named);
        add_text(&self, dims, NULL, self.axes[axis].name);
    }
    if (bale_build_ok(in))
        bale_build_note(in, bale_allocated(self.valid, in->error));
    attributes = bale_with_attribute(in, attributes, BALE_IMAGE_LABEL, NULL);
    image->finest = (bale_state){self.array.data.values,
                                 bale_with_attribute(in, attributes, BALE_DIMENSION_NAMES, dims)};
    image->group = bale_with_ome_attributes(in, array->global, facts, image->zarr_format);
}
