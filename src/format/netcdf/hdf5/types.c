#include "format/netcdf/hdf5/types.h"

#include "base/memory.h"

enum { MAX_NESTING = 32 };

typedef struct translation {
    bale_context *context;
    int64_t width;
    int depth;
    bale_error *error;
} translation;

static bale_status translate(bale_hdf5_type *type, translation *self, hid_t stored);

static bale_status no_dtype(const translation *self, const char *what) {
    return BALE_FAIL(self->error, BALE_ERROR_TYPE, "it holds %s, for which bale has no dtype",
                     what);
}

static bale_status copy_type(bale_hdf5_type *type, const translation *self, hid_t model) {
    return bale_hdf5_checked(type->memory = bale_h5.H5Tcopy(model), self->error);
}

static bool is_member(hid_t type, const char *name, int index) {
    return bale_h5.H5Tget_member_index(type, name) == index;
}

/* h5py's bool. */
static bool is_bool(hid_t type) {
    uint8_t no = 1, yes = 0;
    if (bale_h5.H5Tget_size(type) != 1 || bale_h5.H5Tget_nmembers(type) != 2)
        return false;
    const int index = bale_h5.H5Tget_member_index(type, "TRUE");
    return index >= 0 && is_member(type, "FALSE", !index) &&
           bale_h5.H5Tget_member_value(type, !index, &no) >= 0 &&
           bale_h5.H5Tget_member_value(type, (unsigned)index, &yes) >= 0 && no == 0 && yes == 1;
}

/* Also for bitfields and enumerations. The latter is read as an integer, since a conversion between
 * enumerations would replace each value that has no name. */
static bale_status translate_integer(bale_hdf5_type *type, const translation *self, hid_t stored,
                                     H5T_class_t sort) {
    if (bale_h5.H5Tget_precision(stored) > 64)
        return no_dtype(self, "integers of more than 64 bits");
    size_t size = 1;
    while (size < 8 && size < bale_h5.H5Tget_size(stored))
        size *= 2;
    const bool is_signed = sort != H5T_BITFIELD && bale_h5.H5Tget_sign(stored) == H5T_SGN_2;
    type->has_bools = sort == H5T_ENUM && is_bool(stored);
    type->dtype = type->has_bools ? BALE_BOOL : bale_dtype_find(is_signed ? 'i' : 'u', size);
    BALE_TRY(copy_type(type, self,
                       sort == H5T_BITFIELD ? *bale_h5.H5T_STD_B64LE_g
                       : is_signed          ? *bale_h5.H5T_STD_I64LE_g
                                            : *bale_h5.H5T_STD_U64LE_g));
    return bale_hdf5_checked(bale_h5.H5Tset_size(type->memory, size), self->error);
}

/* The narrowest float that is as wide as the stored one, and holds all its values. */
static bale_status translate_float(bale_hdf5_type *type, const translation *self, hid_t stored) {
    const struct {
        const bale_dtype *dtype;
        size_t exponent, mantissa; /* their bits */
    } floats[] = {{BALE_FLOAT16, 5, 10},
                  {BALE_BFLOAT16, 8, 7},
                  {BALE_FLOAT32, 8, 23},
                  {BALE_FLOAT64, 11, 52}};
    size_t unused, exponent, mantissa;
    BALE_H5_TRY(bale_h5.H5Tget_fields(stored, &unused, &unused, &exponent, &unused, &mantissa),
                self->error);
    const size_t size = (size_t)bale_min((int64_t)bale_h5.H5Tget_size(stored), 8),
                 bias = bale_h5.H5Tget_ebias(stored);
    for (int i = 0; i < BALE_COUNT(floats); i++) {
        const size_t own_bias = ((size_t)1 << (floats[i].exponent - 1)) - 1;
        if ((size_t)floats[i].dtype->size < size || exponent > floats[i].exponent ||
            mantissa > floats[i].mantissa || bias > own_bias ||
            ((size_t)1 << exponent) > bias + own_bias + 2)
            continue;
        type->dtype = floats[i].dtype;
        BALE_TRY(copy_type(type, self,
                           type->dtype == BALE_FLOAT64 ? *bale_h5.H5T_IEEE_F64LE_g
                                                       : *bale_h5.H5T_IEEE_F32LE_g));
        if (type->dtype->size > 2)
            return BALE_OK;
        BALE_H5_TRY(bale_h5.H5Tset_fields(type->memory, 15, floats[i].mantissa, floats[i].exponent,
                                          0, floats[i].mantissa),
                    self->error);
        BALE_H5_TRY(bale_h5.H5Tset_size(type->memory, 2), self->error);
        return bale_hdf5_checked(bale_h5.H5Tset_ebias(type->memory, own_bias), self->error);
    }
    return no_dtype(self, "long doubles, or other floats beyond float64");
}

static bale_status translate_string(bale_hdf5_type *type, const translation *self, hid_t stored) {
    const int64_t size = (int64_t)bale_h5.H5Tget_size(stored);
    BALE_TRY(copy_type(type, self, stored));
    if ((type->has_strings = bale_h5.H5Tis_variable_str(stored) > 0)) {
        type->form = BALE_HDF5_STRING;
        return bale_string_dtype(&type->dtype, 'S', self->width, self->error);
    }
    if (size > BALE_MAX_ITEM_SIZE) {
        type->form = BALE_HDF5_LONG_STRING;
        return BALE_OK;
    }
    /* NetCDF's characters need no conversion. */
    if (size > 1 || bale_h5.H5Tget_strpad(stored) != H5T_STR_NULLTERM)
        BALE_H5_TRY(bale_h5.H5Tset_strpad(type->memory, H5T_STR_NULLPAD), self->error);
    return bale_string_dtype(&type->dtype, 'S', size, self->error);
}

/* h5py keeps times so, with their dtype as the tag. Too many bytes for a dtype get an axis. */
static bale_status translate_opaque(bale_hdf5_type *type, const translation *self, hid_t stored) {
    const int64_t size = (int64_t)bale_h5.H5Tget_size(stored);
    BALE_TRY(copy_type(type, self, stored));
    if (size > BALE_MAX_ITEM_SIZE) {
        type->dtype = BALE_UINT8;
        type->items = (bale_extents){1, {size}};
        return BALE_OK;
    }
    char *tag = bale_h5.H5Tget_tag(stored);
    bool swapped;
    const bool tagged = tag && strncmp(tag, "NUMPY:", 6) == 0 &&
                        bale_dtype_decode(&type->dtype, &swapped, tag + 6, NULL) == BALE_OK &&
                        !swapped && type->dtype->size == size &&
                        (bale_is_time(type->dtype) || type->dtype->kind == 'S');
    bale_h5.H5free_memory(tag);
    return tagged ? BALE_OK : bale_string_dtype(&type->dtype, 'V', size, self->error);
}

/* Makes `type` an array of what it is. */
static bale_status wrap_in_array(bale_hdf5_type *type, const translation *self, hid_t stored) {
    hsize_t lengths[H5S_MAX_RANK];
    const int ndim = bale_h5.H5Tget_array_dims2(stored, lengths);
    BALE_H5_TRY(ndim, self->error);
    if (ndim + type->items.ndim > BALE_MAX_DIMS)
        return no_dtype(self, "arrays of too many dimensions");
    memmove(type->items.length + ndim, type->items.length,
            (size_t)type->items.ndim * sizeof *lengths);
    memcpy(type->items.length, lengths, (size_t)ndim * sizeof *lengths);
    type->items.ndim += ndim;
    return bale_hdf5_checked(type->memory =
                                 bale_h5.H5Tarray_create2(type->memory, (unsigned)ndim, lengths),
                             self->error);
}

static bale_status wrap_in_rows(bale_hdf5_type *type, const translation *self) {
    if (type->form != BALE_HDF5_FIXED || type->items.ndim || type->has_strings)
        return no_dtype(self, "ragged rows of rows, arrays, strings or references");
    type->form = BALE_HDF5_RAGGED;
    return bale_hdf5_checked(type->memory = bale_h5.H5Tvlen_create(type->memory), self->error);
}

static bale_status translate_container(bale_hdf5_type *type, translation *self, hid_t stored,
                                       H5T_class_t sort) {
    const hid_t base = bale_h5.H5Tget_super(stored);
    bale_status status = translate(type, self, base);
    const hid_t memory = type->memory;
    if (status == BALE_OK)
        status = sort == H5T_ARRAY ? wrap_in_array(type, self, stored) : wrap_in_rows(type, self);
    if (type->memory != memory)
        bale_hdf5_close(memory);
    bale_hdf5_close(base);
    return status;
}

typedef struct member {
    char *name, *shown;
    bale_hdf5_type type;
    int64_t offset, size; /* as it is stored */
} member;

static int64_t size_in_dtype(const bale_hdf5_type *type) {
    return bale_size_mul(bale_volume(type->items.ndim, type->items.length), type->dtype->size);
}

static bale_status translate_member(member *to, translation *self, hid_t record, unsigned index) {
    BALE_TRY(bale_allocated((to->name = bale_h5.H5Tget_member_name(record, index)), self->error));
    const bale_string name = bale_hdf5_string_at(&to->name);
    BALE_TRY(BALE_NEW(to->shown, self->context, 2 * (int64_t)name.size + 1, self->error));
    bale_as_utf8((uint8_t *)to->shown, name);
    const hid_t stored = bale_h5.H5Tget_member_type(record, index);
    bale_status status = translate(&to->type, self, stored);
    to->offset = (int64_t)bale_h5.H5Tget_member_offset(record, index);
    to->size = (int64_t)bale_h5.H5Tget_size(stored);
    bale_hdf5_close(stored);
    if (status == BALE_OK && to->type.form > BALE_HDF5_STRING)
        status = no_dtype(self, to->type.form == BALE_HDF5_RAGGED ? "ragged rows within records"
                                : to->type.form == BALE_HDF5_REFERENCE
                                    ? "references within records"
                                    : "very long strings within records");
    if (status == BALE_OK && to->type.items.ndim > BALE_MAX_FIELD_DIMS)
        status = no_dtype(self, "arrays of too many dimensions within records");
    return BALE_EXPLAIN(status, self->error, "the field '%.100s'", to->shown);
}

/* h5py's and netCDF4's complex numbers. Null for any other record. */
static const bale_dtype *complex_of(const member *members, int count) {
    const bale_dtype *part = members->type.dtype;
    return count == 2 && strcmp(members[0].name, "r") == 0 && strcmp(members[1].name, "i") == 0 &&
                   members[1].type.dtype == part && part->kind == 'f' &&
                   !members[0].type.items.ndim && !members[1].type.items.ndim
               ? bale_dtype_find('c', 2 * (size_t)part->size)
               : NULL;
}

/* The members keep their places, with padding between them, if they are in order and keep their
 * sizes. Otherwise they are packed. `fields` has room for padding around each. */
static bale_status lay_out(bale_hdf5_type *type, const translation *self, member *members,
                           int count, int64_t size, bale_field *fields) {
    const bale_dtype *pair = complex_of(members, count);
    bool in_place = !pair && size <= BALE_MAX_ITEM_SIZE;
    for (int i = 0; i < count; i++)
        in_place &=
            !members[i].type.has_strings && members[i].size == size_in_dtype(&members[i].type) &&
            members[i].offset + members[i].size <= (i + 1 < count ? members[i + 1].offset : size);
    bale_field *field = fields;
    int64_t end = 0;
    for (int i = 0; i <= count; i++) {
        const int64_t start = !in_place ? end : i < count ? members[i].offset : size;
        if (start > end) {
            field->name = "";
            BALE_TRY(bale_string_dtype(&field++->dtype, 'V', start - end, self->error));
        }
        if (i == count)
            break;
        const bale_hdf5_type *own = &members[i].type;
        *field = (bale_field){members[i].shown, own->dtype, own->items.ndim};
        memcpy(field++->shape, own->items.length, sizeof fields->shape);
        members[i].offset = start;
        end = bale_size_add(start, size_in_dtype(own));
        type->has_strings |= own->has_strings;
        type->has_bools |= own->has_bools;
    }
    if (!(type->dtype = pair))
        BALE_TRY(bale_dtype_record(&type->dtype, fields, (int)(field - fields), self->error));
    BALE_H5_TRY(type->memory = bale_h5.H5Tcreate(H5T_COMPOUND, (size_t)type->dtype->size),
                self->error);
    for (const member *at = members; at < members + count; at++)
        BALE_H5_TRY(bale_h5.H5Tinsert(type->memory, at->name, (size_t)at->offset, at->type.memory),
                    self->error);
    return BALE_OK;
}

static bale_status translate_record(bale_hdf5_type *type, translation *self, hid_t stored) {
    const int count = bale_h5.H5Tget_nmembers(stored);
    member *members;
    bale_field *fields = NULL;
    if (count < 1)
        return no_dtype(self, "records without fields");
    BALE_TRY(BALE_NEW(members, self->context, count, self->error));
    bale_status status = BALE_NEW(fields, self->context, 2L * count + 1, self->error);
    for (int i = 0; i < count; i++) {
        members[i].type.memory = -1;
        if (status == BALE_OK)
            status = translate_member(&members[i], self, stored, (unsigned)i);
    }
    if (status == BALE_OK)
        status = lay_out(type, self, members, count, (int64_t)bale_h5.H5Tget_size(stored), fields);
    for (int i = 0; i < count; i++) {
        bale_hdf5_close(members[i].type.memory);
        bale_h5.H5free_memory(members[i].name);
        bale_free(members[i].shown);
    }
    bale_free(fields);
    bale_free(members);
    return status;
}

static bale_status translate(bale_hdf5_type *type, translation *outer, hid_t stored) {
    translation *self =
        &(translation){outer->context, outer->width, outer->depth + 1, outer->error};
    const H5T_class_t sort = bale_h5.H5Tget_class(stored);
    *type = (bale_hdf5_type){.dtype = BALE_UINT8, .memory = -1};
    BALE_H5_TRY(sort, self->error);
    if (self->depth > MAX_NESTING)
        return no_dtype(self, "types that nest too deep");
    switch (sort) {
    case H5T_INTEGER:
    case H5T_BITFIELD:
    case H5T_ENUM:
        return translate_integer(type, self, stored, sort);
    case H5T_FLOAT:
        return translate_float(type, self, stored);
    case H5T_STRING:
        return translate_string(type, self, stored);
    case H5T_OPAQUE:
        return translate_opaque(type, self, stored);
    case H5T_COMPOUND:
        return translate_record(type, self, stored);
    case H5T_ARRAY:
    case H5T_VLEN:
        return translate_container(type, self, stored, sort);
    case H5T_REFERENCE:
        type->form = BALE_HDF5_REFERENCE;
        return bale_h5.H5Tequal(stored, *bale_h5.H5T_STD_REF_OBJ_g) > 0
                   ? copy_type(type, self, stored)
                   : no_dtype(self, "references to regions");
    default:
        return no_dtype(self, "HDF5's times, or a newer type");
    }
}

bale_status bale_hdf5_translate(bale_hdf5_type *type, bale_context *context, hid_t stored,
                                int64_t width, bale_error *error) {
    return translate(type, &(translation){context, width, 0, error}, stored);
}
