#include "format/dataset.h"

#include "array/json.h"
#include "array/lineage.h"
#include "base/memory.h"

bale_status bale_dataset_new(bale_dataset **dataset, bale_context *context,
                             const bale_dataset_type *type, size_t size, bale_error *error) {
    if (!(*dataset = bale_allocate_zeroed(context, (int64_t)size, error)))
        return BALE_ERROR_MEMORY;
    **dataset = (bale_dataset){1, bale_context_retain(context), type};
    return BALE_OK;
}

bale_dataset *bale_dataset_retain(bale_dataset *dataset) {
    atomic_fetch_add_explicit(&dataset->references, 1, memory_order_relaxed);
    return dataset;
}

void bale_dataset_release(bale_dataset *dataset) {
    if (!dataset || atomic_fetch_sub(&dataset->references, 1) != 1)
        return;
    bale_context *context = dataset->context;
    dataset->type->destroy(dataset);
    bale_free(dataset);
    bale_context_release(context);
}

bale_status bale_dress(bale_array **array, bale_array *version, json_object *attributes,
                       const char *path, bale_error *error) {
    bale_state state = {version, NULL};
    const bale_status status =
        bale_attributes_of_object(&state.attributes, version->context, attributes, error);
    if (status == BALE_OK)
        return bale_variable_fixed(array, state, path, error);
    bale_release(version);
    return status;
}

bale_status bale_hand_out_fixed(bale_array **result, bale_builder *in, bale_array *array,
                                const char *path) {
    BALE_TRY(bale_build_finish(&array, in, array));
    return bale_variable_fixed(result, (bale_state){array, NULL}, path, in->error);
}

uint64_t bale_stamp_of(const bale_file_state *before, const bale_file_state *after) {
    const uint64_t facts[] = {(uint64_t)before->size, before->stamp, (uint32_t)before->identity,
                              (uint64_t)after->size,  after->stamp,  (uint32_t)after->identity};
    return bale_name_mix(0, facts, sizeof facts);
}
