/* The labels of a snapshot or a copy. A copy in memory outlasts its files, so it has coordinates of
 * its own. */
#include "label/handle.h"

#include "array/compressed.h"
#include "array/constant.h"
#include "array/overlay.h"
#include "array/strided.h"
#include "base/util.h"
#include "graph/lens.h"
#include "label/record.h"
#include "ops/barrier.h"

/* Bytes: a coordinate up to this size is not worth compressing. */
#define MAX_PLAIN (64 * BALE_KIB)

/* Whether it is in the library's memory, or a formula of at most `*nodes` nodes on such. */
static bool stands_alone(const bale_array *array, int *nodes) {
    if (--*nodes < 0 || array->borrowed)
        return false;
    if (bale_is_stored(array))
        return bale_beneath_overlay(array)->kind == &bale_compressed_kind ||
               bale_is_strided(array) || bale_is_described(array);
    for (int i = 0; i < array->input_count; i++)
        if (!stands_alone(array->inputs[i], nodes))
            return false;
    return true;
}

static bale_array *plain_copy(bale_builder *in, bale_array *array) {
    bale_array *copy = BALE_MAKE(
        in, bale_strided_allocate(&in->next, in->context, array->dtype, &array->shape,
                                  &(bale_strided_options){.uninitialized = true}, in->error));
    if (bale_build_ok(in)) {
        bale_traits traits;
        bale_array_traits(&traits, copy);
        bale_build_read(in, traits.memory.data, array);
    }
    return bale_build_snapshot(in, copy);
}

/* The copy has the serial number of its source, so no one need compare them. */
static bale_array *own_copy(bale_builder *in, bale_array *array) {
    if (!array || stands_alone(array, &(int){64}))
        return array;
    const bool small = bale_array_size(array) <= MAX_PLAIN / bale_max(array->dtype->size, 1);
    bale_array *copy =
        small && !array->kind->composite ? plain_copy(in, array) : bale_build_keep(in, array);
    if (bale_build_ok(in) && !array->borrowed)
        copy->serial = bale_array_serial(array);
    return copy;
}

void bale_pass_labels(bale_builder *in, bale_array *made, bale_array *source, bool copies) {
    if (!bale_build_ok(in) || !bale_is_variable(made))
        return;
    const bale_array *root = bale_root_of(source);
    if (bale_is_variable(root) && bale_variable_ignores_labels(root))
        bale_variable_ignore_labels(made);
    if (!bale_may_have_labels(source))
        return;
    bale_labelled array = bale_labelled_of(in, source);
    bale_coordinate *list = bale_build_memory(in, array.count, sizeof *list);
    for (int i = 0; list && i < array.count; i++) {
        list[i] = array.coordinates[i];
        if (copies) {
            list[i].named.values = own_copy(in, list[i].named.values);
            list[i].bounds.values = own_copy(in, list[i].bounds.values);
        }
    }
    array.coordinates = list;
    bale_label_record *record = bale_build_record(in, &array);
    if (record)
        bale_variable_set_labels(made, &record->array,
                                 bale_is_variable(source) ? NULL : array.data.attributes);
}
