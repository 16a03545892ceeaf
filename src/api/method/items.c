/* What `array[name]` and `array.name` stand for. */
#include "api/method/method.h"
#include "label/times.h"

bool bale_has_item(const bale_labelled *array, const char *name) {
    return bale_find_coordinate(array, name) || bale_find_dim(&array->data, name) >= 0;
}

static bale_labelled part_of_date(bale_builder *in, const bale_labelled *array, const char *name,
                                  const char *dot) {
    const char *owner = bale_build_format(in, "%.*s", (int)(dot - name), name);
    const bale_term times = {bale_labelled_item(in, array, owner)},
                    dates = bale_invoke(in, &times, "dt", NULL, 0);
    return bale_invoke(in, &dates, dot + 1, NULL, 0).array;
}

bale_labelled bale_labelled_item(bale_builder *in, const bale_labelled *array, const char *name) {
    const char *dot = strchr(name, '.');
    if (dot && !bale_has_item(array, name))
        return part_of_date(in, array, name, dot);
    const int axis = bale_find_dim(&array->data, name);
    bale_coordinate positions;
    const bale_coordinate *coordinate = bale_find_coordinate(array, name);
    if (!coordinate && axis >= 0) {
        const char *dim = array->data.dims[axis];
        positions = bale_plain_coordinate(
            dim, bale_build_counter(in, array->data.values->shape.length[axis], 0, 1), dim);
        coordinate = &positions;
    }
    coordinate = coordinate ? coordinate : bale_require_coordinate(in, array, name);
    if (!coordinate || !bale_build_ok(in))
        return bale_unlabelled(bale_build_nothing(in));
    bale_labelled item = bale_coordinate_as_array(in, array, coordinate);
    item.data = bale_decoded_times(in, &item.data);
    item.spelling = BALE_BY_NAME;
    return item;
}
