#include "ops/store.h"

#include "array/compressed.h"
#include "base/error.h"
#include "format/b2nd/b2nd.h"
#include "ops/change.h"

static const bale_encoding *encoding_of(const bale_array *array) {
    const bale_chunked *chunked =
        bale_as_chunked(array->kind == &bale_view_kind ? array->inputs[0] : array);
    return chunked ? &chunked->encoding : NULL;
}

bale_status bale_store_begin(bale_array **variable, const bale_array *model,
                             const bale_dtype *dtype, const bale_extents *shape,
                             const bale_storage *storage, bale_file *buffer, bale_error *error) {
    bale_context *context = model->context;
    const bool in_frame = buffer || storage->path;
    bale_settings settings;
    bale_chunked plan = {{.context = context, .dtype = dtype, .shape = *shape}};
    bale_context_settings(&settings, context);
    BALE_TRY(bale_encoding_resolve(&plan.encoding, storage, encoding_of(model), dtype, shape->ndim,
                                   in_frame, error));
    BALE_TRY(bale_layout_choose(&plan.layout, &settings, shape, dtype->size, storage, model->layout,
                                NULL, error));
    if (in_frame) {
        BALE_TRY(bale_b2nd_create(variable, &plan, storage, buffer, error));
    } else {
        bale_state zeros = {0};
        BALE_TRY(bale_compressed_new(&zeros.version, context, dtype, shape, &plan.layout,
                                     &plan.encoding, error));
        BALE_TRY(bale_variable_new(variable, zeros, NULL, false, error));
    }
    const bale_status status = bale_variable_begin(*variable, error);
    if (status != BALE_OK) {
        bale_release(*variable);
        *variable = NULL;
    }
    return status;
}

bale_status bale_store_end(bale_array **variable, bale_status status, bale_error *error) {
    status = bale_variable_end(*variable, status, error);
    if (status != BALE_OK) {
        bale_release(*variable);
        *variable = NULL;
    }
    return status;
}

bale_status bale_store_chunks(bale_array **variable, bale_state source, const bale_storage *storage,
                              bale_file *buffer, bale_error *error) {
    bale_array *values;
    BALE_TRY(bale_graph_cast(&values, source.version,
                             storage->dtype ? storage->dtype : source.version->dtype, error));
    bale_status status = bale_store_begin(variable, source.version, values->dtype, &values->shape,
                                          storage, buffer, error);
    if (status == BALE_OK) {
        bale_variable_pending(*variable)->attributes = bale_attributes_retain(source.attributes);
        status = bale_store_end(variable, bale_write_box(*variable, NULL, values, error), error);
    }
    bale_release(values);
    return status;
}
