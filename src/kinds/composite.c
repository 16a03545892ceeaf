#include "kinds/composite.h"

const bale_composite_type *bale_composite_type_of(const bale_array *array) {
    const bale_kind *kind = bale_is_variable(array) ? bale_variable_composite(array) : array->kind;
    return kind && kind->composite ? (const bale_composite_type *)kind : NULL;
}

static const bale_form *form_of(const bale_array *array) {
    return &bale_composite_type_of(array)->forms[((const bale_composite *)array)->facts[0]];
}

/* It has a flag of storage if all its parts do, and the settings of its first. */
void bale_composite_describe(bale_info *info, bale_array *array) {
    const unsigned shared = BALE_COMPRESSED | BALE_CHECKSUMS;
    info->flags = shared;
    info->form = form_of(array)->name;
    info->parts = form_of(array)->parts;
    info->part_count = array->input_count;
    info->entries = bale_array_size(array->inputs[0]);
    for (int i = array->input_count - 1; i >= 0; i--) {
        bale_info part;
        bale_describe(&part, array->inputs[i]);
        const bool lazy = !bale_is_stored(array->inputs[i]);
        info->flags = (info->flags & (part.flags | ~shared)) | (lazy ? BALE_LAZY : 0);
        info->stored_bytes += part.stored_bytes;
        info->storage = part.storage;
    }
    if (bale_composite_type_of(array)->describe)
        bale_composite_type_of(array)->describe(info, (bale_composite *)array);
    if (info->flags & BALE_LAZY) {
        info->flags = BALE_LAZY;
        info->stored_bytes = 0;
        info->storage = (bale_storage){0};
    }
}

int64_t bale_composite_size(const bale_array *array) {
    return bale_array_size(bale_composite_type_of(array)->not_dense ? array->inputs[0] : array);
}

bale_composite *bale_build_pending(bale_builder *in, bale_array *variable) {
    bale_array *version = bale_variable_pending(variable)->version;
    bale_build_snapshot(in, version);
    return (bale_composite *)version;
}

bale_array *bale_build_composite(bale_builder *in, const bale_composite_type *type,
                                 const bale_composite *model, bale_array *const *parts) {
    int count = 0;
    while (count < BALE_MAX_PARTS && type->forms[model->facts[0]].parts[count])
        count++;
    bale_composite *self = bale_build_node(in, &type->kind, sizeof *self, model->array.dtype,
                                           &model->array.shape, parts, count);
    if (!self)
        return bale_build_nothing(in);
    memcpy(self->facts, model->facts, sizeof self->facts);
    return &self->array;
}

bale_status bale_require_form(const bale_composite_type *type, int64_t form, int part_count,
                              bale_error *error) {
    if (!type || (uint64_t)form >= BALE_COUNT(type->forms) || part_count < 1 ||
        !type->forms[form].parts[part_count - 1] ||
        (part_count < BALE_MAX_PARTS && type->forms[form].parts[part_count]))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it holds a kind of array that this bale lacks");
    return BALE_OK;
}

bale_array *bale_build_from_file(bale_builder *in, const bale_composite_type *type,
                                 const bale_composite *model, bale_array *const *parts) {
    bale_array *made = bale_build_composite(in, type, model, parts);
    if (bale_build_ok(in) && !type->fits((bale_composite *)made))
        return BALE_REFUSE(in, BALE_ERROR_CORRUPT, "its parts do not fit together");
    return made;
}

bale_array *bale_build_with_values(bale_builder *in, const bale_composite *self,
                                   bale_array *values) {
    bale_composite model = {{.dtype = values->dtype, .shape = self->array.shape}};
    bale_array *parts[BALE_MAX_PARTS] = {
        bale_build_broadcast(in, values, &self->array.inputs[0]->shape)};
    memcpy(model.facts, self->facts, sizeof model.facts);
    for (int i = 1; i < self->array.input_count; i++)
        parts[i] = self->array.inputs[i];
    return bale_build_composite(in, bale_composite_type_of(&self->array), &model, parts);
}

bale_array *bale_build_part(bale_builder *in, bale_composite *self, const char *name) {
    const bale_form *form = form_of(&self->array);
    char names[200] = "";
    for (int i = 0; i < self->array.input_count; i++) {
        if (strcmp(name, form->parts[i]) == 0)
            return self->array.inputs[i];
        bale_text_append(names, sizeof names, "%s%s", i ? ", " : "", form->parts[i]);
    }
    return BALE_REFUSE(in, BALE_ERROR_KEY, "the array has no part '%.100s'; it has %s", name,
                       names);
}

bale_array *bale_dense_select(bale_builder *in, bale_array *array, const bale_key *key) {
    bale_parsed_key parsed;
    if (!bale_parse_key(in, &parsed, array, key->items, key->count, key->orthogonal))
        return bale_build_nothing(in);
    return parsed.count ? bale_build_indexed(in, &parsed) : parsed.view;
}
