/* How Zarr's documents spell dtypes, and elements such as the fill value. */
#ifndef BALE_FORMAT_ZARR_TYPES_H
#define BALE_FORMAT_ZARR_TYPES_H

#include "format/zarr/codec.h"
#include "format/zarr/node.h"

/* The width that strings of any length are first tried in. */
enum { BALE_ZARR_FIRST_WIDTH = 32 };

/* Strings of any length get the node's `text_width`, and set `*variable`. */
bale_status bale_zarr_parse_type(bale_zarr_type *type, bool *variable, const bale_zarr_node *node,
                                 bale_context *context, bale_error *error);

/* 'T' for strings of any length, 'S' for such bytes, and otherwise 0. */
char bale_zarr_variable_kind(const bale_zarr_node *node);

/* One of a fixed size, as version 3 spells it. */
bale_status bale_zarr_parse_data_type(const bale_dtype **dtype, json_object *given,
                                      bale_context *context, bale_error *error);

/* Null if memory runs out. */
json_object *bale_zarr_spell_type(const bale_dtype *dtype, int format);

/* The dtype that values are stored in: UTF-16 becomes UTF-32, and records lose their padding. */
bale_status bale_zarr_storable(const bale_dtype **stored, const bale_dtype *dtype, int format,
                               bale_context *context, bale_error *error);

/* `item` starts as zeros. */
bale_status bale_zarr_parse_item(void *item, const bale_dtype *dtype, json_object *given,
                                 bale_error *error);
json_object *bale_zarr_spell_item(const void *item, const bale_dtype *dtype, int format,
                                  bale_context *context);

#endif
