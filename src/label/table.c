#include "label/table.h"

#include "graph/convert.h"
#include "label/times.h"
#include "ops/barrier.h"

static bale_margin margin_of(bale_builder *in, const bale_named *coordinate) {
    bale_margin margin = {coordinate->name, coordinate->values};
    const bale_dtype *own = margin.values->dtype, *dtype = own;
    if (own->kind != 'M' && bale_holds_times(in, coordinate)) {
        const bale_times times = bale_read_times(in, coordinate);
        if (BALE_STEP(in, bale_time_dtype(&dtype, 'M', BALE_UNIT_SECOND + 2, 1, in->error)))
            margin =
                (bale_margin){margin.name, bale_build_list(in, dtype, times.instants, times.count),
                              true, times.calendar};
        return margin;
    }
    if (own->kind == 'M')
        bale_build_note(in, bale_time_dtype(&dtype, 'M',
                                            (bale_time_unit)bale_clamp(own->unit, BALE_UNIT_SECOND,
                                                                       BALE_UNIT_SECOND + 3),
                                            1, in->error));
    else if (bale_is_text(own))
        margin.values = bale_build_unpacked(in, margin.values),
        bale_build_note(in, bale_recoded_dtype(&dtype, 'U', margin.values->dtype, in->error));
    else if (own->kind == 'm')
        bale_build_note(in, bale_string_dtype(&dtype, 'U', 40, in->error));
    else if (!bale_is_real(own))
        BALE_REFUSE(in, BALE_ERROR_TYPE, "a table cannot have the coordinate '%s', of %.200s",
                    margin.name, own->name);
    margin.values = bale_build_cast(in, margin.values, dtype);
    return margin;
}

const bale_margins *bale_margins_of(bale_builder *in, const bale_labelled *array) {
    const int ndim = array->data.values->shape.ndim;
    bale_margins *margins = bale_build_memory(in, 1, sizeof *margins);
    bale_margin *left = bale_build_memory(in, array->count, sizeof *left);
    if (!left || ndim < 1 || ndim > 2)
        return NULL;
    const bale_coordinate *index = bale_index_of(array, 0),
                          *top = ndim == 2 ? bale_index_of(array, 1) : NULL;
    *margins = (bale_margins){left};
    if (index)
        left[margins->count++] = margin_of(in, &index->named);
    for (const bale_coordinate *one = array->coordinates;
         one && one < array->coordinates + array->count; one++)
        if (one != index && one->named.values->shape.ndim == 1 && array->data.dims[0] &&
            bale_find_dim(&one->named, array->data.dims[0]) == 0)
            left[margins->count++] = margin_of(in, &one->named);
    if (top)
        margins->top = margin_of(in, &top->named);
    else if (ndim == 1)
        margins->top.name = array->data.name ? array->data.name : "value";
    return bale_build_ok(in) && (margins->count || top) ? margins : NULL;
}
