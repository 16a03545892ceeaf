#include "kernel/items.h"

#include "base/calendar.h"
#include "base/error.h"
#include "kernel/copy.h"

static void copy_parts(void *to, int to_stride, const bale_input *from, int from_stride, int offset,
                       size_t count, int size) {
    bale_copy_line(to, to_stride, (const uint8_t *)from->data + offset,
                   from->step ? from_stride : 0, (int64_t)count, size);
}

bale_status bale_extract_items(void *out, const bale_input *in, size_t count,
                               const bale_item_form *form, bale_error *error) {
    (void)error;
    copy_parts(out, form->out->size, in, form->in[0]->size, form->offset, count, form->out->size);
    return BALE_OK;
}

bale_status bale_insert_items(void *out, const bale_input *in, size_t count,
                              const bale_item_form *form, bale_error *error) {
    (void)error;
    const int size = form->out->size;
    copy_parts(out, size, &in[0], size, 0, count, size);
    copy_parts((uint8_t *)out + form->offset, size, &in[1], form->in[1]->size, 0, count,
               form->in[1]->size);
    return BALE_OK;
}

bale_status bale_choose_items(void *out, const bale_input *in, size_t count,
                              const bale_item_form *form, bale_error *error) {
    (void)error;
    const size_t size = (size_t)form->out->size;
    for (size_t i = 0; i < count; i++)
        memcpy((uint8_t *)out + i * size,
               bale_input_item(&in[*bale_input_item(in, i, 1) ? 1 : 2], i, size), size);
    return BALE_OK;
}

bale_status bale_equal_items(void *out, const bale_input *in, size_t count,
                             const bale_item_form *form, bale_error *error) {
    (void)error;
    const size_t size = (size_t)form->in[0]->size;
    for (size_t i = 0; i < count; i++)
        ((bool *)out)[i] =
            memcmp(bale_input_item(&in[0], i, size), bale_input_item(&in[1], i, size), size) == 0;
    return BALE_OK;
}

bale_status bale_rescale_times(void *out, const bale_input *in, size_t count,
                               const bale_item_form *form, bale_error *error) {
    if (!bale_convert_times(out, form->out, in->data, in->step != 0, form->in[0], count))
        return BALE_FAIL(error, BALE_ERROR_OVERFLOW, "a value of %s is out of range for %s",
                         form->in[0]->name, form->out->name);
    return BALE_OK;
}
