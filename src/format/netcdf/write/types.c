/* From dtypes to HDF5's types, which have the same layout, so that nothing is converted. They are
 * those of h5py: bool is an enumeration, a complex number a record of `r` and `i`, and a time is
 * opaque, with its dtype as the tag. In NetCDF, all but numbers and text need a name in the file.
 */
#include "format/netcdf/write/writer.h"

#include "base/memory.h"

typedef struct bale_hdf5_named_type {
    const bale_dtype *dtype;
    bool ragged;
    hid_t id;
} named_type;

static const char *field_lacks(const bale_dtype *dtype, bool is_netcdf) {
    if (bale_is_text(dtype) && dtype->kind != 'S')
        return "Unicode strings within records, only bytes";
    if (is_netcdf && (bale_is_time(dtype) || bale_is_small_float(dtype)))
        return "times or floats of 16 bits within records";
    const char *lacking = NULL;
    for (int i = 0; !lacking && i < dtype->field_count; i++)
        lacking = bale_field_items(&dtype->fields[i])
                      ? field_lacks(dtype->fields[i].dtype, is_netcdf)
                      : "fields without elements";
    return lacking;
}

const char *bale_hdf5_lacks(const bale_dtype *dtype, bool is_netcdf) {
    if (is_netcdf && dtype->kind == 'm' &&
        (dtype->unit == BALE_UNIT_YEAR || dtype->unit == BALE_UNIT_MONTH))
        return "spans of months or years";
    return dtype->fields ? field_lacks(dtype, is_netcdf) : NULL;
}

static hid_t half_type(bale_hdf5_output *output, const bale_dtype *dtype) {
    const size_t mantissa = (size_t)bale_mantissa_bits(dtype), exponent = 15 - mantissa;
    const hid_t type = BALE_H5_OPEN(output, H5Tcopy, *bale_h5.H5T_IEEE_F32LE_g);
    BALE_H5_CALL(output, H5Tset_fields, type, 15, mantissa, exponent, 0, mantissa);
    BALE_H5_CALL(output, H5Tset_size, type, 2);
    BALE_H5_CALL(output, H5Tset_ebias, type, ((size_t)1 << (exponent - 1)) - 1);
    return type;
}

static hid_t bool_type(bale_hdf5_output *output) {
    const hid_t type = BALE_H5_OPEN(output, H5Tenum_create, *bale_h5w.H5T_STD_I8LE_g);
    BALE_H5_CALL(output, H5Tenum_insert, type, "FALSE", &(int8_t){0});
    BALE_H5_CALL(output, H5Tenum_insert, type, "TRUE", &(int8_t){1});
    return type;
}

static hid_t complex_type(bale_hdf5_output *output, const bale_dtype *dtype) {
    const hid_t part = bale_hdf5_number_type(output, bale_part_dtype(dtype)),
                type = BALE_H5_OPEN(output, H5Tcreate, H5T_COMPOUND, (size_t)dtype->size);
    BALE_H5_CALL(output, H5Tinsert, type, "r", 0, part);
    BALE_H5_CALL(output, H5Tinsert, type, "i", (size_t)dtype->size / 2, part);
    return type;
}

hid_t bale_hdf5_number_type(bale_hdf5_output *output, const bale_dtype *dtype) {
    const hid_t *const plain[BALE_TYPE_COUNT] = {[BALE_TYPE_boolean] = bale_h5w.H5T_STD_I8LE_g,
                                                 [BALE_TYPE_int8] = bale_h5w.H5T_STD_I8LE_g,
                                                 [BALE_TYPE_uint8] = bale_h5w.H5T_STD_U8LE_g,
                                                 [BALE_TYPE_int16] = bale_h5w.H5T_STD_I16LE_g,
                                                 [BALE_TYPE_uint16] = bale_h5w.H5T_STD_U16LE_g,
                                                 [BALE_TYPE_int32] = bale_h5w.H5T_STD_I32LE_g,
                                                 [BALE_TYPE_uint32] = bale_h5w.H5T_STD_U32LE_g,
                                                 [BALE_TYPE_int64] = bale_h5.H5T_STD_I64LE_g,
                                                 [BALE_TYPE_uint64] = bale_h5.H5T_STD_U64LE_g,
                                                 [BALE_TYPE_float32] = bale_h5.H5T_IEEE_F32LE_g,
                                                 [BALE_TYPE_float64] = bale_h5.H5T_IEEE_F64LE_g};
    return dtype->kind == 'b' && !output->is_netcdf ? bool_type(output)
           : dtype->kind == 'c'                     ? complex_type(output, dtype)
           : bale_is_small_float(dtype)             ? half_type(output, dtype)
                                        : BALE_H5_OPEN(output, H5Tcopy, *plain[dtype->type]);
}

hid_t bale_hdf5_text_type(bale_hdf5_output *output, size_t size) {
    const hid_t type = BALE_H5_OPEN(output, H5Tcopy, *bale_h5w.H5T_C_S1_g);
    BALE_H5_CALL(output, H5Tset_size, type, size);
    if (size == H5T_VARIABLE)
        BALE_H5_CALL(output, H5Tset_cset, type, H5T_CSET_UTF8);
    return type;
}

static hid_t array_type(bale_hdf5_output *output, hid_t element, int ndim, const int64_t *lengths) {
    return ndim ? BALE_H5_OPEN(output, H5Tarray_create2, element, (unsigned)ndim,
                               (const hsize_t *)lengths)
                : element;
}

static hid_t type_of(bale_hdf5_writer *writer, const bale_dtype *dtype, bool ragged);

/* In NetCDF, the bytes of a string are the field's last axis. */
static hid_t field_type(bale_hdf5_writer *writer, const bale_field *field) {
    int64_t lengths[BALE_MAX_FIELD_DIMS + 1];
    int ndim = field->ndim;
    memcpy(lengths, field->shape, sizeof field->shape);
    if (writer->is_netcdf && field->dtype->kind == 'S' && field->dtype->size > 1)
        lengths[ndim++] = field->dtype->size;
    return array_type(&writer->output, type_of(writer, field->dtype, false), ndim, lengths);
}

static hid_t record_type(bale_hdf5_writer *writer, const bale_dtype *dtype) {
    bale_hdf5_output *output = &writer->output;
    const hid_t type = BALE_H5_OPEN(output, H5Tcreate, H5T_COMPOUND, (size_t)dtype->size);
    for (const bale_field *field = dtype->fields; field < dtype->fields + dtype->field_count;
         field++) {
        const hid_t own = *field->name ? field_type(writer, field) : -1;
        if (*field->name)
            BALE_H5_CALL(output, H5Tinsert, type, field->name, field->offset, own);
    }
    return type;
}

static hid_t make_type(bale_hdf5_writer *writer, const bale_dtype *dtype, bool ragged) {
    bale_hdf5_output *output = &writer->output;
    if (ragged) {
        const hid_t element = type_of(writer, dtype, false);
        return BALE_H5_OPEN(output, H5Tvlen_create, element);
    }
    if (bale_is_number(dtype))
        return bale_hdf5_number_type(output, dtype);
    if (dtype->fields)
        return record_type(writer, dtype);
    if (dtype->kind == 'S') {
        const hid_t type = bale_hdf5_text_type(output, writer->is_netcdf ? 1 : (size_t)dtype->size);
        if (!writer->is_netcdf)
            BALE_H5_CALL(output, H5Tset_strpad, type, H5T_STR_NULLPAD);
        return type;
    }
    const hid_t type = BALE_H5_OPEN(output, H5Tcreate, H5T_OPAQUE, (size_t)dtype->size);
    char tag[64] = "";
    bale_text_append(tag, sizeof tag, "NUMPY:%s", dtype->spelling);
    if (bale_is_time(dtype))
        BALE_H5_CALL(output, H5Tset_tag, type, tag);
    return type;
}

/* netCDF4 knows complex numbers by these names. */
static void give_name(bale_hdf5_writer *writer, named_type type) {
    bale_hdf5_output *output = &writer->output;
    bale_builder *in = output->in;
    char name[64] = "";
    if (type.dtype->kind == 'c' && !type.ragged)
        bale_text_append(name, sizeof name, "_PFNC_%s_COMPLEX_TYPE",
                         type.dtype == BALE_COMPLEX64 ? "FLOAT" : "DOUBLE");
    else
        bale_text_append(name, sizeof name, "%s_type_%lld", type.ragged ? "ragged" : "record",
                         (long long)writer->type_count);
    const hid_t settings =
        bale_hdf5_object_settings(output, *bale_h5w.H5P_CLS_DATATYPE_CREATE_ID_g, false);
    BALE_H5_CALL(output, H5Tcommit2, output->id, name, type.id, H5P_DEFAULT, settings, H5P_DEFAULT);
    if (BALE_STEP(in,
                  BALE_RESERVE(writer->types, in->context, writer->type_count + 1, in->error))) {
        bale_h5.H5Iinc_ref(type.id);
        writer->types[writer->type_count++] = type;
    }
}

static hid_t type_of(bale_hdf5_writer *writer, const bale_dtype *dtype, bool ragged) {
    for (int64_t i = 0; i < writer->type_count; i++)
        if (writer->types[i].dtype == dtype && writer->types[i].ragged == ragged)
            return writer->types[i].id;
    const hid_t type = make_type(writer, dtype, ragged);
    if (writer->is_netcdf && (ragged || dtype->kind == 'c' || dtype->kind == 'V'))
        give_name(writer, (named_type){dtype, ragged, type});
    return type;
}

hid_t bale_hdf5_member_type(bale_hdf5_writer *writer, const bale_hdf5_member *member) {
    const hid_t type =
        member->form == BALE_MEMBER_TEXT
            ? bale_hdf5_text_type(&writer->output, H5T_VARIABLE)
            : type_of(writer, member->values->dtype, member->form == BALE_MEMBER_RAGGED);
    if (type >= 0)
        bale_h5.H5Iinc_ref(type);
    return type;
}

void bale_hdf5_close_types(bale_hdf5_writer *writer) {
    while (writer->type_count > 0)
        bale_hdf5_close(writer->types[--writer->type_count].id);
    bale_free(writer->types);
}
