/* What is left to do with the items that HDF5 has read. */
#include "format/netcdf/hdf5/types.h"

hid_t bale_hdf5_innermost(hid_t type) {
    const H5T_class_t sort = bale_h5.H5Tget_class(type);
    if (sort != H5T_ARRAY && sort != H5T_VLEN)
        return bale_h5.H5Iinc_ref(type) < 0 ? -1 : type;
    const hid_t base = bale_h5.H5Tget_super(type), innermost = bale_hdf5_innermost(base);
    bale_hdf5_close(base);
    return innermost;
}

/* Where the same field of many records lies. */
typedef struct column {
    uint8_t *data;
    int64_t count, stride;
    int64_t items; /* side by side in each */
} column;

/* The pointers lie together at the start of the field, so this goes from the last to the first. */
static int64_t settle_strings(uint8_t *field, int64_t items, int64_t width) {
    int64_t longest = 0;
    for (int64_t i = items - 1; i >= 0; i--) {
        const bale_string string = bale_hdf5_string_at(field + i * BALE_HDF5_POINTER);
        memset(field + i * width, 0, (size_t)width);
        if ((int64_t)string.size <= width)
            memcpy(field + i * width, string.data, string.size);
        longest = bale_max(longest, (int64_t)string.size);
    }
    return longest;
}

static int64_t settle(hid_t memory, const bale_dtype *dtype, column at) {
    const hid_t type = bale_hdf5_innermost(memory);
    const bool is_string = dtype->kind == 'S' && bale_h5.H5Tis_variable_str(type) > 0;
    int64_t longest = 0;
    for (int64_t row = 0; is_string && row < at.count; row++)
        longest =
            bale_max(longest, settle_strings(at.data + row * at.stride, at.items, dtype->size));
    for (int64_t row = 0; dtype == BALE_BOOL && row < at.count; row++)
        for (uint8_t *item = at.data + row * at.stride, *end = item + at.items; item < end; item++)
            *item = *item != 0;
    unsigned member = 0;
    for (int i = 0; i < dtype->field_count; i++) {
        const bale_field *field = &dtype->fields[i];
        const hid_t own = *field->name ? bale_h5.H5Tget_member_type(type, member++) : -1;
        for (int64_t item = 0; own >= 0 && item < at.items; item++)
            longest =
                bale_max(longest, settle(own, field->dtype,
                                         (column){at.data + item * dtype->size + field->offset,
                                                  at.count, at.stride, bale_field_items(field)}));
        bale_hdf5_close(own);
    }
    bale_hdf5_close(type);
    return longest;
}

int64_t bale_hdf5_settle(const bale_hdf5_type *type, uint8_t *items, int64_t count) {
    const column all = type->dtype->field_count ? (column){items, count, type->dtype->size, 1}
                                                : (column){items, 1, 0, count};
    return type->has_strings || type->has_bools ? settle(type->memory, type->dtype, all) : 0;
}

bale_string bale_hdf5_unpadded(const void *item, size_t size, H5T_str_t padding) {
    const uint8_t *data = item;
    if (padding == H5T_STR_NULLTERM)
        size = strnlen(item, size);
    while (size && (!data[size - 1] || (padding == H5T_STR_SPACEPAD && data[size - 1] == ' ')))
        size--;
    return (bale_string){data, size};
}
