/* Writing a TIFF file: a map becomes a cloud-optimized GeoTIFF, and all else a stack for ImageJ.
 * The array comes arranged and not empty, with its place in attributes (convention/image.h). */
#ifndef BALE_FORMAT_TIFF_WRITER_H
#define BALE_FORMAT_TIFF_WRITER_H

#include "base/json.h"
#include "convention/convention.h"
#include "format/chunk_stream.h"
#include "format/tiff/ifd.h"

/* Compressed tiles or strips, which wait in a temporary file until their places are known. */
typedef struct bale_tiff_pieces {
    bale_chunk_stream stream;
    struct bale_tiff_writer *writer;
    bale_extents shape, grid;
    int64_t count;
    int64_t *offsets, *sizes; /* in C order of the grid */
    bale_array *half;         /* takes the next overview, if there is one */
} bale_tiff_pieces;

enum { BALE_TIFF_MAX_LEVELS = 32 };

typedef struct bale_tiff_writer {
    bale_saving *saving;
    bale_builder *in;
    json_object *attributes;
    bale_array *values; /* as they are to be stored */
    bale_tiff_ifd tags; /* of the first page, less those about its size and its pieces */
    bool is_map;
    bool is_ome;     /* a stack whose name ends in .ome.tif */
    int word;        /* of a stack: the bytes of an offset */
    int row_axis;    /* that of the columns follows it */
    int64_t samples; /* of a pixel */
    int64_t stride;  /* from a sample to that of the next pixel: `samples`, or 1 for planes */
    int predictor;
    bale_storage storage;

    double scale, offset;
    bool has_nodata;
    bale_number nodata;
    bale_value padding; /* the same as an element, or zero */

    bale_file *spool;
    int64_t spooled;
    bale_tiff_pieces levels[BALE_TIFF_MAX_LEVELS]; /* the image, and its overviews */
} bale_tiff_writer;

/* writer.c */

/* The name of an axis, or "". */
const char *bale_tiff_dim(const bale_tiff_writer *writer, int axis);

/* The size of a pixel along one of a stack's dimensions; 0 if it has none. */
double bale_tiff_step(const bale_tiff_writer *writer, char dim);

/* Adds the tags that say how the pixels of any page are stored. */
void bale_tiff_put_storage(bale_tiff_ifd *ifd, bale_tiff_writer *writer, const bale_extents *shape);

/* cog.c and imagej.c */
void bale_tiff_begin_map(bale_tiff_writer *writer);
void bale_tiff_end_map(bale_tiff_writer *writer);
void bale_tiff_begin_stack(bale_tiff_writer *writer);
void bale_tiff_end_stack(bale_tiff_writer *writer);

/* ome_description.c */
void bale_tiff_describe_as_ome(bale_tiff_writer *writer);

/* attribute_tags.c: adds to the writer's tags what its attributes say. */
void bale_tiff_put_attributes(bale_tiff_writer *writer);

/* pieces.c */

/* Asks for `values` to be cut into pieces of the shape `piece`. */
void bale_tiff_fill_pieces(bale_tiff_pieces *pieces, bale_tiff_writer *writer, bale_array *values,
                           const bale_extents *piece);

/* Where they will lie from `*offset` on, which moves past them. With `framed`, each has its size
 * before it and its last four bytes again after it, by which GDAL spares a request. */
const int64_t *bale_tiff_place_pieces(const bale_tiff_pieces *pieces, int64_t *offset, bool framed);
void bale_tiff_copy_pieces(const bale_tiff_pieces *pieces, int64_t offset, bool framed);

/* overview.c: writes a tile's share of `pieces->half`, by way of `room`. */
bale_status bale_tiff_halve(const bale_tiff_pieces *pieces, const int64_t *index,
                            const uint8_t *tile, uint8_t *room, bale_error *error);

#endif
