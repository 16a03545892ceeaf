#include "graph/convert.h"

#include "array/constant.h"
#include "graph/text.h"

bale_array *bale_build_items(bale_builder *in, bale_item_loop *loop, const bale_dtype *dtype,
                             bale_array *const *inputs, int count, int offset) {
    bale_extents shape = inputs[0]->shape;
    for (int i = 1; i < count; i++)
        if (!bale_shape_broadcast(&shape, &inputs[i]->shape))
            return BALE_REFUSE(in, BALE_ERROR_VALUE, "the shapes %s and %s do not broadcast",
                               bale_format_shape(&inputs[0]->shape).text,
                               bale_format_shape(&inputs[i]->shape).text);
    bale_array *array =
        BALE_MAKE(in, bale_graph_node(&in->next, BALE_OP_ITEMS, dtype, inputs, count, in->error));
    if (bale_build_ok(in)) {
        bale_elementwise *node = (bale_elementwise *)array;
        node->items = loop;
        node->offset = offset;
    }
    return array;
}

bale_array *bale_build_extract(bale_builder *in, bale_array *array, int offset,
                               const bale_dtype *dtype) {
    return dtype == array->dtype
               ? array
               : bale_build_items(in, bale_extract_items, dtype, &array, 1, offset);
}

bale_array *bale_build_insert(bale_builder *in, bale_array *array, int offset, bale_array *part) {
    return bale_build_items(in, bale_insert_items, array->dtype, (bale_array *[]){array, part}, 2,
                            offset);
}

static int offset_of(const bale_field *field, int64_t index) {
    return (int)((int64_t)field->offset + index * field->dtype->size);
}

bale_array *bale_build_field_item(bale_builder *in, bale_array *records, const bale_field *field,
                                  int64_t index) {
    return bale_build_extract(in, records, offset_of(field, index), field->dtype);
}

bale_array *bale_build_component(bale_builder *in, bale_array *array, int part) {
    return bale_build_extract(in, array, part * array->dtype->word, bale_part_dtype(array->dtype));
}

bale_array *bale_build_complex(bale_builder *in, bale_array *real, bale_array *imaginary) {
    const bale_dtype *dtype = bale_build_promote(in, BALE_COMPLEX64, real->dtype);
    return bale_build_insert(in, bale_build_cast(in, real, dtype), dtype->word,
                             bale_build_cast(in, imaginary, bale_part_dtype(dtype)));
}

bale_array *bale_build_unpacked(bale_builder *in, bale_array *array) {
    return array->kind->unpack ? BALE_MAKE(in, array->kind->unpack(&in->next, array, in->error))
                               : array;
}

bale_array *bale_build_working(bale_builder *in, bale_array *array) {
    const bale_dtype *dtype = bale_working_dtype(array->dtype);
    return dtype == array->dtype ? array : bale_build_cast(in, array, dtype);
}

const bale_dtype *bale_build_promote(bale_builder *in, const bale_dtype *a, const bale_dtype *b) {
    const bale_dtype *common = a;
    return BALE_STEP(in, bale_common_dtype(&common, a, b, in->error)) ? common : a;
}

bale_array *bale_build_unsupported(bale_builder *in, const bale_dtype *dtype) {
    return BALE_REFUSE(in, BALE_ERROR_TYPE, "operands of type %.200s are not supported",
                       dtype->name);
}

static bale_array *cannot_convert(bale_builder *in, const bale_array *array,
                                  const bale_dtype *dtype) {
    return BALE_REFUSE(in, BALE_ERROR_TYPE, "cannot convert %.200s to %.200s", array->dtype->name,
                       dtype->name);
}

/* Skips padding. Null at the end. */
static const bale_field *named_from(const bale_field *field, const bale_dtype *record) {
    while (field < record->fields + record->field_count && !*field->name)
        field++;
    return field < record->fields + record->field_count ? field : NULL;
}

/* As in NumPy, fields are paired by their order, and not by their names. */
static bale_array *convert_record(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    bale_array *result = bale_build_full(in, dtype, &array->shape, bale_int(0));
    const bale_field *from = named_from(array->dtype->fields, array->dtype),
                     *to = named_from(dtype->fields, dtype);
    for (; from && to && bale_field_items(from) == bale_field_items(to);
         from = named_from(from + 1, array->dtype), to = named_from(to + 1, dtype))
        for (int64_t i = 0; i < bale_field_items(to); i++)
            result = bale_build_insert(
                in, result, offset_of(to, i),
                bale_build_cast(in, bale_build_field_item(in, array, from, i), to->dtype));
    return from || to ? cannot_convert(in, array, dtype) : result;
}

static bale_array *convert_opaque(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    if (array->dtype->fields && dtype->fields)
        return convert_record(in, array, dtype);
    if (array->dtype->kind != 'V' && dtype->kind != 'V')
        return bale_build_recoded(in, array, dtype, BALE_ASCII);
    return cannot_convert(in, array, dtype);
}

static bale_array *convert_time(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    if (!array->dtype->unit || array->dtype->kind != dtype->kind)
        return bale_build_extract(in, array, 0, dtype);
    return dtype->unit ? bale_build_items(in, bale_rescale_times, dtype, &array, 1, 0)
                       : cannot_convert(in, array, dtype);
}

/* The type on the way, where no kernel converts directly. It never rounds ahead of the last step.
 */
static const bale_dtype *stepping_stone(const bale_dtype *from, const bale_dtype *to) {
    if (from->kind == 'c' || to->kind == 'c')
        return bale_part_dtype(from->kind == 'c' ? from : to);
    return from->size <= 2 ? BALE_FLOAT32 : BALE_FLOAT64;
}

static bale_array *convert(bale_builder *in, bale_array *array, const bale_dtype *dtype) {
    array = bale_build_unpacked(in, array);
    const bale_dtype *from = array->dtype;
    if (from == dtype)
        return array;
    if (bale_is_opaque(from) || bale_is_opaque(dtype))
        return convert_opaque(in, array, dtype);
    if (bale_is_time(from) && bale_is_time(dtype))
        return convert_time(in, array, dtype);
    if (bale_kernels_for(BALE_ISA_SCALAR)->cast[from->type][dtype->type])
        return bale_build_own(in, BALE_OP_CAST, array, dtype);
    return bale_build_cast(in, bale_build_cast(in, array, stepping_stone(from, dtype)), dtype);
}

bale_status bale_graph_cast(bale_array **result, bale_array *array, const bale_dtype *dtype,
                            bale_error *error) {
    const bale_number *weak = bale_weak_number(array);
    if (weak && !bale_is_text(dtype))
        return bale_constant_of(result, array->context, dtype, &array->shape, *weak, error);
    if (array->dtype == dtype && !array->kind->unpack) {
        *result = bale_retain(array);
        return BALE_OK;
    }
    bale_builder in = {array->context, .error = error};
    return bale_build_finish(result, &in, convert(&in, array, dtype));
}
