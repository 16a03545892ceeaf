/* Writing NetCDF-4 and HDF5. The first is the second with fewer types, and with conventions for
 * dimensions and fill values, which bale applies itself, as it does in reading.
 *
 *     members.c      what each array is stored as
 *     times.c        dates as CF's numbers
 *     dimensions.c   which axes share a dimension, and which of those can grow
 *     storage.c      chunks and filters
 *     fill.c         fill values
 *
 * types.c, attributes.c, scales.c, values.c and rows.c write those parts, and writer.c orders it
 * all.
 *
 * All functions leave their failures in the saving's builder, and then do nothing. Those that take
 * the output need its lock, and must not compute, since a source may be such a file too. */
#ifndef BALE_FORMAT_NETCDF_WRITE_WRITER_H
#define BALE_FORMAT_NETCDF_WRITE_WRITER_H

#include "array/attribute_types.h"
#include "format/chunk_stream.h"
#include "format/netcdf/write/output.h"

typedef enum bale_member_form {
    BALE_MEMBER_GROUP,
    BALE_MEMBER_DENSE,
    BALE_MEMBER_CHARACTERS, /* NetCDF's bytes of one width: the dataset has one more axis */
    BALE_MEMBER_TEXT,
    BALE_MEMBER_RAGGED /* the dataset has only the first axis */
} bale_member_form;

typedef struct bale_hdf5_member bale_hdf5_member;

typedef struct bale_shared_dimension {
    const char *name;
    int64_t length;
    bale_hdf5_member *group, *coordinate; /* the second may be null */
    const bale_hdf5_member *first_user;
    int64_t users;  /* axes of other arrays than the coordinate */
    bool trails;    /* it is not the first of some array */
    bool unlimited; /* it can grow */
    hid_t scale;    /* its coordinate's dataset, or else one of its own */
} bale_shared_dimension;

struct bale_hdf5_member {
    bale_chunk_stream stream;
    bale_hdf5_output *output;
    const bale_content *item; /* null for the root of a lone array */
    const char *name;         /* within its group */
    bale_hdf5_member *group;  /* null for the root */
    int depth;
    bale_member_form form;
    json_object *attributes;
    json_object *dimensions; /* of a group: from names to places in the writer's list */

    bale_array *values;              /* as they are stored; of a ragged array, those of all rows */
    bale_array *offsets;             /* of those rows */
    bale_extents shape;              /* of the dataset */
    const char *dims[BALE_MAX_DIMS]; /* null for an axis without a name */
    bale_shared_dimension *shared[BALE_MAX_DIMS]; /* in NetCDF, never null */
    bale_axes unlimited;
    bool chunked, shuffled;
    bool has_fill;
    bale_value fill;
    bool marks_nan;          /* its `_FillValue` is bale's addition */
    atomic_bool has_default; /* and a value is NetCDF's default one */
    hid_t id, type;
};

typedef struct bale_hdf5_writer {
    bale_saving *saving;
    bale_hdf5_output output;
    bool is_netcdf;
    bale_hdf5_member *members; /* the root, and each group before its members */
    int64_t count;
    bale_shared_dimension *dimensions;
    int64_t dimension_count;
    struct bale_hdf5_named_type *types;
    int64_t type_count;
} bale_hdf5_writer;

/* members.c. Arrays that the format cannot hold are refused, or left out on request. */
void bale_hdf5_plan_members(bale_hdf5_writer *writer);

/* Sets an attribute, and takes over the value. */
void bale_hdf5_member_set(bale_builder *in, bale_hdf5_member *member, const char *name,
                          json_object *value);

/* If the builder has failed, puts the member's name before the message. Tells whether all is well.
 */
bool bale_hdf5_blame(bale_builder *in, const bale_hdf5_member *member);

/* fill.c: sets `fill`, and brings the attribute `_FillValue` in line with it. */
void bale_hdf5_plan_fill(bale_hdf5_writer *writer, bale_hdf5_member *member, bool is_coordinate);

/* times.c */
void bale_netcdf_plan_times(bale_hdf5_writer *writer);

/* dimensions.c. The first tells whether it has one axis, which has its name. */
bool bale_hdf5_is_coordinate(const bale_hdf5_member *member);
void bale_hdf5_plan_dimensions(bale_hdf5_writer *writer);

/* storage.c */
void bale_hdf5_plan_storage(bale_builder *in, bale_hdf5_member *member);
hid_t bale_hdf5_dataset_settings(bale_hdf5_output *output, const bale_hdf5_member *member);

/* types.c. The first tells what the format lacks for a dtype, or gives null. */
const char *bale_hdf5_lacks(const bale_dtype *dtype, bool is_netcdf);

/* These last until the sweep. The second is of a fixed size, or else H5T_VARIABLE. */
hid_t bale_hdf5_number_type(bale_hdf5_output *output, const bale_dtype *dtype);
hid_t bale_hdf5_text_type(bale_hdf5_output *output, size_t size);

/* The first gives a type to close. The second closes those that have a name in the file. */
hid_t bale_hdf5_member_type(bale_hdf5_writer *writer, const bale_hdf5_member *member);
void bale_hdf5_close_types(bale_hdf5_writer *writer);

/* attributes.c. A null shape is that of no elements. */
void bale_hdf5_write_attributes(bale_hdf5_output *output, const bale_hdf5_member *member);
void bale_hdf5_write_attribute(bale_hdf5_output *output, hid_t object, const char *name, hid_t type,
                               const bale_extents *shape, const void *elements);
void bale_hdf5_write_text(bale_hdf5_output *output, hid_t object, const char *name,
                          const char *text, size_t size);

/* scales.c. The first is for a dimension without a coordinate. The second comes after all. */
void bale_hdf5_create_scale(bale_hdf5_output *output, bale_shared_dimension *dimension);
void bale_hdf5_attach_scales(bale_hdf5_writer *writer);

/* These two take the lock by themselves. values.c asks the executor for a dense array; rows.c
 * computes and writes text or a ragged array now. */
void bale_hdf5_fill_values(bale_saving *saving, bale_hdf5_member *member);
void bale_hdf5_write_rows(bale_builder *in, const bale_hdf5_member *member);

#endif
