/* The classic formats of NetCDF, which have one group, and no chunks. */
#include "format/netcdf/netcdf.h"

#include "array/flat.h"
#include "array/json.h"
#include "base/memory.h"
#include "format/netcdf/classic.h"
#include "format/netcdf/handle.h"
#include "format/netcdf/variable.h"

typedef struct classic {
    bale_dataset dataset;
    bale_handle handle;
    bale_classic_header header;
} classic;

static bale_status list(bale_names *names, bale_dataset *dataset, bale_error *error) {
    const bale_names *own = &((classic *)dataset)->header.variable_names;
    for (int64_t i = 0; i < own->count; i++)
        BALE_TRY(bale_names_add(names, dataset->context, error, "%s", own->items[i]));
    return BALE_OK;
}

static bale_status attributes_of(bale_attributes **attributes, bale_dataset *dataset,
                                 const char *name, bale_error *error) {
    const bale_classic_header *header = &((classic *)dataset)->header;
    json_object *object = NULL;
    if (*name)
        return bale_no_such_member(error);
    bale_status status = bale_classic_attributes(&object, header, header->attributes_place, error);
    if (status == BALE_OK)
        status = bale_attributes_of_object(attributes, dataset->context, object, error);
    json_object_put(object);
    return status;
}

static bale_status read_facts(bale_variable_facts *facts, const classic *self,
                              const bale_classic_variable *variable, bale_error *error) {
    const bale_classic_header *header = &self->header;
    if (variable->ndim > BALE_MAX_DIMS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of %d dimensions", BALE_MAX_DIMS);
    facts->dtype = variable->dtype;
    facts->shape.ndim = (int)variable->ndim;
    bale_netcdf_note_unwritten(facts);
    BALE_TRY(
        bale_classic_attributes(&facts->attributes, header, variable->attributes_place, error));
    bool valid = true;
    json_object *names =
        bale_json_set(facts->attributes, BALE_DIMENSION_NAMES, json_object_new_array(), &valid);
    for (int axis = 0; axis < facts->shape.ndim; axis++) {
        const int64_t dimension = bale_classic_dimension(header, variable, axis);
        facts->shape.length[axis] = header->lengths[dimension];
        bale_json_append(
            names, bale_json_string(header->dimension_names.items[dimension], SIZE_MAX), &valid);
    }
    BALE_TRY(bale_allocated(valid, error));
    BALE_TRY(bale_variable_facts_check(facts, error));
    facts->stored_bytes = bale_volume(facts->shape.ndim, facts->shape.length) * facts->dtype->size;
    const bale_flat_options options = {variable->offset, .swapped = facts->dtype->size > 1,
                                       .row_stride =
                                           variable->in_records ? header->record_size : 0};
    return bale_flat_new(&facts->elements, self->handle.file, facts->dtype, &facts->shape, &options,
                         error);
}

static bale_status open_variable(bale_array **array, bale_dataset *dataset, const char *name,
                                 bale_error *error) {
    const classic *self = (classic *)dataset;
    const bale_names *names = &self->header.variable_names;
    int64_t index = 0;
    while (index < names->count && strcmp(names->items[index], name) != 0)
        index++;
    if (index == names->count)
        return bale_no_such_member(error);
    bale_variable_facts facts = {.storage = {BALE_CODEC_NONE, .filters = {BALE_FILTER_NONE}}};
    bale_status status = read_facts(&facts, self, &self->header.variables[index], error);
    if (status == BALE_OK)
        status = bale_netcdf_variable_new(array, dataset, self->handle.file, &facts, error);
    bale_variable_facts_free(&facts);
    return status;
}

static void destroy(bale_dataset *dataset) {
    bale_classic_free(&((classic *)dataset)->header);
    bale_handle_end(&((classic *)dataset)->handle);
}

bale_status bale_netcdf_open(bale_opened *opened, const bale_opening *opening, bale_error *error) {
    static const bale_dataset_type type = {"netcdf",      list,    open_variable,
                                           attributes_of, destroy, .ordered = true};
    BALE_TRY(
        bale_dataset_new(&opened->dataset, opening->file->context, &type, sizeof(classic), error));
    classic *self = (classic *)opened->dataset;
    bale_handle_start(&self->handle, opening->file, NULL);
    return bale_classic_read(&self->header, opening->file, error);
}
