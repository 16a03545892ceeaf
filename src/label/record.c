#include "label/record.h"

#include "base/util.h"

static void destroy(bale_array *array) {
    bale_label_record *self = (bale_label_record *)array;
    bale_attributes_release(self->labels.data.attributes);
    bale_attributes_release(self->labels.global);
    for (int i = 0; i < self->labels.count; i++) {
        bale_attributes_release(self->labels.coordinates[i].named.attributes);
        bale_attributes_release(self->labels.coordinates[i].bounds.attributes);
    }
    bale_state_release(self->basis);
}

static const bale_kind record_kind = {.name = "labels", .destroy = destroy};

static size_t size_of(const char *text) { return text ? strlen(text) + 1 : 0; }

static size_t size_of_names(const bale_named *named) {
    size_t size = size_of(named->name);
    for (int axis = 0; axis < named->values->shape.ndim; axis++)
        size += size_of(named->dims[axis]);
    return size;
}

static const char *copy_text(char **room, const char *text) {
    char *copy = text ? *room : NULL;
    if (text)
        *room = stpcpy(copy, text) + 1;
    return copy;
}

static void copy_named(bale_named *copy, char **room, const bale_named *named) {
    copy->name = copy_text(room, named->name);
    copy->values = named->values;
    for (int axis = 0; axis < named->values->shape.ndim; axis++)
        copy->dims[axis] = copy_text(room, named->dims[axis]);
    copy->attributes = bale_attributes_retain(named->attributes);
}

/* One allocation has the record, the coordinates, their arrays and all names. */
bale_label_record *bale_build_record(bale_builder *in, const bale_labelled *array) {
    if (!bale_build_ok(in))
        return NULL;
    const size_t count = (size_t)array->count;
    size_t size = sizeof(bale_label_record) +
                  count * (sizeof(bale_coordinate) + 2 * sizeof(bale_array *)) +
                  size_of_names(&array->data) + size_of(array->disputed);
    for (size_t i = 0; i < count; i++) {
        const bale_coordinate *each = &array->coordinates[i];
        size +=
            size_of_names(&each->named) + (each->bounds.values ? size_of_names(&each->bounds) : 0);
    }
    bale_label_record *self = bale_array_new(in->context, &record_kind, size, BALE_BOOL,
                                             &array->data.values->shape, in->error);
    if (!self) {
        bale_build_note(in, BALE_ERROR_MEMORY);
        return NULL;
    }
    bale_coordinate *coordinates = (bale_coordinate *)(self + 1);
    bale_array **inputs = (bale_array **)(coordinates + count);
    char *room = (char *)(inputs + 2 * count);
    int input_count = 0;
    for (size_t i = 0; i < count; i++) {
        const bale_coordinate *each = &array->coordinates[i];
        coordinates[i].by_position = each->by_position;
        copy_named(&coordinates[i].named, &room, &each->named);
        inputs[input_count++] = each->named.values;
        if (each->bounds.values) {
            copy_named(&coordinates[i].bounds, &room, &each->bounds);
            inputs[input_count++] = each->bounds.values;
        }
    }
    bale_array_set_inputs(&self->array, inputs, input_count);
    bale_labelled *labels = &self->labels;
    copy_named(&labels->data, &room, &array->data);
    labels->data.values = NULL;
    labels->coordinates = coordinates;
    labels->count = array->count;
    labels->global = bale_attributes_retain(array->global);
    labels->spelling = array->spelling;
    labels->disputed = copy_text(&room, array->disputed);
    in->next = &self->array;
    bale_build_adopt(in, true);
    return bale_build_ok(in) ? self : NULL;
}
