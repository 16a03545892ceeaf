/* Reading a convention from attributes, and the attributes that remain once it is applied. */
#include "convention/convention.h"

#include "array/attribute_types.h"
#include "array/json.h"
#include "base/memory.h"
#include "base/number.h"

#include <bale/group.h>
#include <math.h>
#include <strings.h>

enum { FILL, MISSING, NODATA, SCALE, OFFSET, UNSIGNED, RANGE, MINIMUM, MAXIMUM, NAME_COUNT };

const char *const bale_convention_names[] = {
    "_FillValue", "missing_value", "nodata",    "scale_factor", "add_offset",
    "_Unsigned",  "valid_range",   "valid_min", "valid_max",    NULL};

static json_object *member(json_object *attributes, int name) {
    return bale_json_get(attributes, bale_convention_names[name]);
}

/* One value counts as a list of one. */
static size_t length_of(json_object *value) {
    return json_object_is_type(value, json_type_array) ? json_object_array_length(value) : !!value;
}

static bool number_at(bale_number *number, json_object *value, size_t index) {
    return bale_attribute_number(number, json_object_is_type(value, json_type_array)
                                             ? json_object_array_get_idx(value, index)
                                             : value);
}

static void read_sign(bale_convention *self, json_object *attributes) {
    json_object *given = member(attributes, UNSIGNED);
    const char *text = given ? json_object_get_string(given) : "";
    const bool is_unsigned = strcasecmp(text, "true") == 0;
    if (bale_is_integer(self->stored) && (is_unsigned || strcasecmp(text, "false") == 0)) {
        self->raw = bale_dtype_find(is_unsigned ? 'u' : 'i', (size_t)self->stored->size);
        self->applied |= 1U << UNSIGNED;
    }
}

/* Without dimension names, a factor that is not one number belongs to someone's own convention. */
static bale_status read_factors(bale_convention *self, json_object *attributes, bale_error *error) {
    const bale_dtype *dtype = self->raw;
    bale_number factors[] = {bale_int(1), bale_int(0)};
    unsigned given = 0;
    for (int name = SCALE; name <= OFFSET; name++) {
        json_object *value = member(attributes, name);
        bale_number *factor = &factors[name - SCALE];
        if (!value)
            continue;
        if (length_of(value) != 1 || !number_at(factor, value, 0))
            return !bale_attributes_find(self->basis, BALE_DIMENSION_NAMES)
                       ? BALE_OK
                       : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                                   "its %s is not one number; ask for the stored values "
                                   "(mask_and_scale=False, or --no-mask-and-scale)",
                                   bale_convention_names[name]);
        const bale_dtype *own = bale_attribute_noted_type(attributes, bale_convention_names[name]);
        dtype = bale_promote(dtype, own ? own : BALE_FLOAT64);
        given |= 1U << name;
    }
    self->applied |= given;
    self->scaled = given >> SCALE & 1;
    self->shifted = given >> OFFSET & 1;
    self->scale = bale_number_value(factors[0]);
    self->offset = bale_number_value(factors[1]);
    /* An offset without a scale leaves float32 too few digits, so xarray has float64 for it. */
    self->physical = !given         ? self->raw
                     : self->scaled ? bale_promote(dtype, BALE_FLOAT32)
                                    : BALE_FLOAT64;
    return BALE_OK;
}

/* An attribute of `_Unsigned` data may have either sign. False if no stored number equals it. */
static bool to_raw(bale_number *number, const bale_convention *self) {
    const double real = bale_number_value(*number);
    bale_value item;
    if (isnan(real) || (self->raw->kind != 'f' && real != trunc(real)) ||
        (bale_number_store(&item, *number, self->raw, NULL) != BALE_OK &&
         bale_number_store(&item, *number, self->stored, NULL) != BALE_OK))
        return false;
    *number = bale_number_load(self->raw, &item);
    return !isinf(bale_number_value(*number)) || isinf(real);
}

static bool has_mark(const bale_convention *self, bale_number mark) {
    for (int i = 0; i < self->mark_count; i++)
        if (self->raw->kind == 'f' ? self->marks[i].f == mark.f : self->marks[i].u == mark.u)
            return true;
    return false;
}

static bool add_mark(bale_convention *self, bale_number mark) {
    const bool is_new = to_raw(&mark, self) && !has_mark(self, mark);
    if (is_new)
        self->marks[self->mark_count++] = mark;
    return is_new;
}

static bale_status read_marks(bale_convention *self, json_object *attributes, bale_error *error) {
    for (int name = FILL; name <= MISSING; name++) {
        json_object *value = member(attributes, name);
        for (size_t i = 0; i < length_of(value); i++) {
            bale_number mark;
            if (!number_at(&mark, value, i))
                continue;
            self->applied |= 1U << name;
            if (add_mark(self, mark) && self->mark_count > BALE_MAX_MARKS)
                return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                                 "it has more than the limit of %d missing values", BALE_MAX_MARKS);
        }
    }
    if (self->applied >> FILL & 1 && member(attributes, NODATA)) /* GDAL's name for it */
        self->applied |= 1U << NODATA;
    return BALE_OK;
}

/* Plain integers stay integers, so what was never written is missing only among floats. */
static void add_meaning(bale_convention *self, json_object *attributes) {
    const bale_meaning *format = &self->format;
    if (format->scale || format->offset)
        self->physical = bale_promote(self->physical, BALE_FLOAT64);
    if ((self->mark_count || format->valid) && self->physical->kind != 'f')
        self->physical = bale_promote(self->physical, BALE_FLOAT32);
    if (format->unwritten && !member(attributes, FILL) && self->physical->kind == 'f' &&
        self->raw == self->stored)
        self->marks_unwritten = add_mark(self, bale_number_load(self->stored, format->unwritten));
}

/* Each step is rounded as those of the values are, so that the ends stay within the range. */
static bale_number to_physical(const bale_convention *self, bale_number number) {
    const bale_dtype *dtype = self->physical;
    if (dtype->kind != 'f')
        return number;
    double value = bale_round_as(dtype, bale_number_value(number));
    if (self->scaled)
        value = bale_round_as(dtype, value * bale_round_as(dtype, self->scale));
    if (self->shifted)
        value = bale_round_as(dtype, value + bale_round_as(dtype, self->offset));
    return bale_float(value);
}

/* A range of floats beside stored integers is one of physical values already. */
static bale_status convert_range(json_object *converted, bale_convention *self, int name,
                                 json_object *value, bale_error *error) {
    const int count = name == RANGE ? 2 : 1;
    const bool reversed = self->scaled && self->scale < 0;
    uint8_t items[2 * sizeof(bale_value)];
    if (length_of(value) != (size_t)count)
        return BALE_OK;
    for (int i = 0; i < count; i++) {
        bale_number end;
        bale_value item;
        if (!number_at(&end, value, (size_t)(reversed ? count - 1 - i : i)) ||
            (self->raw->kind != 'f' && !bale_number_is_exact(end)))
            return BALE_OK;
        bale_number raw = end;
        if (bale_number_store(&item, to_physical(self, to_raw(&raw, self) ? raw : end),
                              self->physical, NULL) != BALE_OK)
            return BALE_OK;
        memcpy(items + (ptrdiff_t)i * self->physical->size, &item, (size_t)self->physical->size);
    }
    self->applied |= 1U << name;
    if (reversed && name != RANGE)
        name = MINIMUM + MAXIMUM - name;
    return bale_attribute_put(converted, bale_convention_names[name], self->physical,
                              &(bale_extents){count - 1, {count}}, items, error);
}

static bale_status convert_ranges(bale_convention *self, bale_context *context,
                                  json_object *attributes, bale_error *error) {
    if (!self->scaled && !self->shifted && self->raw == self->stored)
        return BALE_OK;
    json_object *converted = json_object_new_object();
    bale_status status = bale_allocated(converted, error);
    for (int name = RANGE; status == BALE_OK && name <= MAXIMUM; name++)
        status = convert_range(converted, self, name, member(attributes, name), error);
    if (status == BALE_OK) {
        json_object_object_del(converted, BALE_ATTRIBUTE_TYPES);
        status = bale_attributes_of_object(&self->converted, context, converted, error);
    }
    json_object_put(converted);
    return status;
}

/* xarray finds a mark only if it is a number that equals the stored one, so 1e20 misses its
 * float32. And it unpacks in the type of a lone scale, in which an integer has no NaN. */
static json_object *usual_spelling(const bale_convention *self, int name, json_object *value) {
    bale_number given;
    if (!(self->applied >> name & 1) || length_of(value) != 1 || !number_at(&given, value, 0))
        return NULL;
    const bool is_text = json_object_is_type(value, json_type_string);
    const double real = bale_number_value(given);
    if (name >= SCALE)
        return is_text || (bale_number_is_exact(given) && !self->shifted && self->mark_count)
                   ? bale_json_number(bale_float(real))
                   : NULL;
    if (self->stored->kind != 'f')
        return is_text && isfinite(real) ? bale_json_number(given) : NULL;
    const double stored = bale_round_as(self->stored, real);
    return isfinite(stored) && (is_text || stored != real) ? bale_json_number(bale_float(stored))
                                                           : NULL;
}

static bale_status respell(bale_convention *self, bale_context *context, json_object *attributes,
                           bale_error *error) {
    bale_status status = BALE_OK;
    for (int name = FILL; status == BALE_OK && name <= OFFSET; name++) {
        json_object *usual =
            name == NODATA ? NULL : usual_spelling(self, name, member(attributes, name));
        if (usual)
            status = bale_attributes_put(&self->respelled, context, bale_convention_names[name],
                                         usual, error);
        json_object_put(usual);
    }
    return status;
}

bale_status bale_convention_read(bale_convention *self, bale_context *context,
                                 const bale_dtype *dtype, bale_attributes *attributes,
                                 bale_array *source, bale_error *error) {
    *self = (bale_convention){dtype, dtype, dtype, .scale = 1,
                              .basis = bale_attributes_retain(attributes)};
    if (!bale_is_number(dtype) || (source && source->kind->composite))
        return BALE_OK;
    if (source && source->kind->meaning)
        BALE_TRY(source->kind->meaning(&self->format, source, error));
    if (dtype->kind == 'b' || dtype->kind == 'c') { /* CF says nothing of these */
        self->format.unwritten = NULL;
        add_meaning(self, NULL);
        return BALE_OK;
    }
    json_object *object;
    BALE_TRY(bale_attributes_select(&object, context, attributes, bale_convention_names, error));
    read_sign(self, object);
    bale_status status = read_factors(self, object, error);
    if (status == BALE_OK)
        status = read_marks(self, object, error);
    if (status == BALE_OK) {
        add_meaning(self, object);
        status = convert_ranges(self, context, object, error);
    }
    if (status == BALE_OK) {
        status = respell(self, context, object, error);
    }
    self->format.unwritten = NULL; /* it lives only as long as the source */
    json_object_put(object);
    return status;
}

void bale_convention_free(bale_convention *self) {
    bale_attributes_release(self->basis);
    bale_attributes_release(self->converted);
    bale_attributes_release(self->respelled);
    bale_release(self->format.valid);
    bale_release(self->format.scale);
    bale_release(self->format.offset);
}

bool bale_convention_equal(const bale_convention *a, const bale_convention *b) {
    if (bale_convention_is_identity(a) && bale_convention_is_identity(b))
        return true;
    bool same = a->stored == b->stored && a->raw == b->raw && a->scale == b->scale &&
                a->offset == b->offset && a->mark_count == b->mark_count;
    for (int i = 0; same && i < a->mark_count; i++)
        same = has_mark(b, a->marks[i]);
    return same;
}

bale_status bale_convention_compare(const char **name, bale_context *context,
                                    const bale_attributes *a, const bale_attributes *b,
                                    bale_error *error) {
    bool same = true;
    for (int i = 0; a != b && same && i < NAME_COUNT; i++) {
        *name = bale_convention_names[i];
        BALE_TRY(bale_attributes_agree(&same, context, a, b, *name, error));
    }
    *name = same ? NULL : *name;
    return BALE_OK;
}

bool bale_convention_applies(const bale_convention *self, const char *name) {
    for (int i = 0; i < NAME_COUNT; i++)
        if (self->applied >> i & 1 && strcmp(name, bale_convention_names[i]) == 0)
            return true;
    return false;
}

bale_status bale_physical_attributes(bale_attributes **physical, const bale_convention *self,
                                     bale_context *context, const bale_attributes *stored,
                                     bale_error *error) {
    const int64_t count = stored ? stored->count : 0,
                  more = self->converted ? self->converted->count : 0;
    BALE_TRY(bale_attributes_new(physical, context, count + more, error));
    for (int64_t i = 0; i < count; i++)
        if (!bale_convention_applies(self, stored->items[i]->name) &&
            !bale_attributes_find(self->converted, stored->items[i]->name))
            bale_attributes_share(*physical, stored->items[i]);
    for (int64_t i = 0; i < more; i++)
        bale_attributes_share(*physical, self->converted->items[i]);
    return BALE_OK;
}

bale_status bale_respell_attributes(bale_attributes **stored, const bale_convention *self,
                                    bale_context *context, bale_error *error) {
    json_object *usual;
    BALE_TRY(bale_attributes_to_object(&usual, context, self->respelled, error));
    bale_status status = BALE_OK;
    for (int name = FILL; status == BALE_OK && name <= OFFSET; name++) {
        if (!member(usual, name))
            continue;
        status = bale_attributes_put(stored, context, bale_convention_names[name],
                                     member(usual, name), error);
        if (status == BALE_OK)
            status = bale_attributes_set_type(stored, context, bale_convention_names[name],
                                              name >= SCALE ? self->physical : NULL, error);
    }
    json_object_put(usual);
    return status;
}
