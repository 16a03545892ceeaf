/* Several series of one dimension as the columns of a table. */
#include "api/group_labels.h"

#include "base/memory.h"
#include "convention/coordinates.h"
#include "ops/reshape/shapes.h"

static bool is_data(const bale_placed *array, json_object *coordinates) {
    return !array->is_coordinate && !bale_is_coordinate(coordinates, array->path);
}

/* The layout has made sure that they agree on their coordinates. */
static bale_array *side_by_side(bale_builder *in, const bale_placed *const *series, int64_t count) {
    bale_labelled table = {{.dims = {series[0]->array.data.dims[0]}}};
    bale_array **columns = bale_build_memory(in, count, sizeof *columns);
    json_object *names = json_object_new_array();
    bool valid = true;
    for (int64_t i = 0; columns && i < count; i++) {
        const bale_labelled *one = &series[i]->array;
        columns[i] = one->data.values;
        bale_json_append(names, json_object_new_string(series[i]->path), &valid);
        for (int k = 0; k < one->count; k++)
            bale_put_coordinate(in, &table, &one->coordinates[k]);
    }
    bale_build_note(in, bale_allocated(valid, in->error));
    table.data.attributes = bale_with_attribute(in, NULL, "columns", names);
    table.data.values = bale_build_stack(in, columns, count, 1);
    return bale_build_ok(in) ? bale_build_handle(in, &table) : NULL;
}

bale_array *bale_group_as_table(bale_builder *in, bale_group *group) {
    bale_names names = {0};
    json_object *coordinates = NULL;
    if (BALE_STEP(in, bale_group_members_as_added(&names, group, in->error)))
        bale_build_note(in, bale_group_coordinate_names(&coordinates, &names, group, in->error));
    const bale_group_layout layout = bale_lay_out_group(in, group, &names);
    const bale_placed **series = bale_build_memory(in, layout.count, sizeof *series);
    int64_t count = 0;
    bool fits = series && layout.count == names.count;
    for (const bale_placed *one = layout.arrays; fits && one < layout.arrays + layout.count;
         one++) {
        if (!is_data(one, coordinates))
            continue;
        series[count++] = one;
        const bale_named *own = &one->array.data, *first = &series[0]->array.data;
        fits = own->values->shape.ndim == 1 && own->dims[0] && bale_is_real(own->values->dtype) &&
               bale_find_dim(first, own->dims[0]) == 0;
    }
    bale_array *table = fits && count > 1 ? side_by_side(in, series, count) : NULL;
    json_object_put(coordinates);
    bale_names_free(&names);
    return table;
}
