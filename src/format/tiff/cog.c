/* A cloud-optimized GeoTIFF, in the order of GDAL's COG driver, so that a client gets all the
 * directories in its first request:
 *
 *     header, GDAL's note on the layout, directories of the image and of ever smaller overviews,
 *     tiles of the smallest overview, ..., tiles of the image
 *
 * The values are computed once. While a worker compresses a tile, it also writes the tile's share
 * of the next overview to a temporary array, which is then cut into tiles in the same way. */
#include "format/tiff/writer.h"

#include "array/flat.h"
#include "base/memory.h"
#include "base/number_text.h"
#include "convention/geokeys.h"
#include "convention/image.h"

#include <stdio.h>

#define LAYOUT                                                                                     \
    "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n"                 \
    "BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n "

enum { TILE = 512, TILE_UNIT = 16 };

/* GDAL's, unless the image or the budget is small. A worker holds a tile about eight times. */
static int64_t choose_side(const bale_tiff_writer *self) {
    const bale_extents *chunks = &self->storage.chunks, *shape = &self->values->shape;
    int64_t side = 0, sides = 0;
    for (int axis = 0; axis < chunks->ndim; axis++)
        side = bale_max(side, chunks->length[axis]);
    for (int axis = 0; axis < chunks->ndim; axis++)
        sides += chunks->length[axis] == side;
    if (chunks->ndim && (sides < 2 || side < TILE_UNIT || side % TILE_UNIT))
        BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                    "a GeoTIFF's tiles are square, with sides that are a multiple of 16, and the "
                    "chunks are %s",
                    bale_format_shape(chunks).text);
    if (chunks->ndim)
        return side;
    bale_settings settings;
    bale_context_settings(&settings, self->in->context);
    for (side = TILE; side > TILE / 4 && side * side * self->stride * self->values->dtype->size >
                                             settings.memory / 32;)
        side /= 2;
    const int64_t longer =
        bale_max(shape->length[self->row_axis], shape->length[self->row_axis + 1]);
    return bale_min(side, bale_round_up(longer, TILE_UNIT));
}

/* Overviews go on until one fits a tile. */
static void fill_level(bale_tiff_writer *self, int level, bale_array *values,
                       const bale_extents *tile) {
    bale_builder *in = self->in;
    bale_tiff_pieces *pieces = &self->levels[level];
    bale_extents half = values->shape;
    int64_t *lengths = &half.length[self->row_axis];
    bale_file *file = NULL;
    if (bale_max(lengths[0], lengths[1]) > tile->length[self->row_axis] &&
        BALE_STEP(in, bale_file_create_scratch(&file, in->context, self->saving->storage.path,
                                               in->error))) {
        lengths[0] = bale_ceil_div(lengths[0], 2);
        lengths[1] = bale_ceil_div(lengths[1], 2);
        const bale_flat_options options = {.scratch = true, .format = "tiff"};
        pieces->half = BALE_MAKE(
            in, bale_flat_new(&in->next, file, values->dtype, &half, &options, in->error));
    }
    bale_file_release(file);
    bale_tiff_fill_pieces(pieces, self, values, tile);
}

/* The tags place the outer corner, or with "Point" the centre, of the first pixel. */
static void put_place(bale_tiff_writer *self) {
    bale_builder *in = self->in;
    json_object *attributes = self->attributes;
    const char *raster = bale_json_text(attributes, "AREA_OR_POINT");
    const bool point = raster && strcmp(raster, "Point") == 0;
    double t[6] = {0}, *numbers = bale_build_memory(in, 16, sizeof *numbers);
    bale_json_doubles(t, 6, bale_json_get(attributes, BALE_TRANSFORM), 0);
    if (!numbers)
        return;
    numbers[3] = t[0] + (point ? (t[1] + t[2]) / 2 : 0);
    const double top = t[3] + (point ? (t[4] + t[5]) / 2 : 0);
    if (t[2] == 0 && t[4] == 0 && t[5] < 0) {
        memcpy(numbers + 4, (double[]){top, 0, t[1], -t[5], 0}, 5 * sizeof *numbers);
        bale_tiff_put(&self->tags, BALE_TIFF_TIEPOINT, TIFF_DOUBLE, 6, numbers);
        bale_tiff_put(&self->tags, BALE_TIFF_PIXEL_SCALE, TIFF_DOUBLE, 3, numbers + 6);
    } else {
        numbers[0] = t[1], numbers[1] = t[2], numbers[4] = t[4], numbers[5] = t[5];
        numbers[7] = top, numbers[15] = 1;
        bale_tiff_put(&self->tags, BALE_TIFF_TRANSFORMATION, TIFF_DOUBLE, 16, numbers);
    }
    bool valid = true;
    if (point || bale_json_get(attributes, BALE_GEO_KEYS))
        bale_geo_put(attributes, BALE_GEO_RASTER, point ? BALE_GEO_IS_POINT : BALE_GEO_IS_AREA,
                     &valid);
    bale_build_note(in, bale_allocated(valid, in->error));
    bale_tiff_put_list(&self->tags, in, BALE_TIFF_GEO_KEYS, TIFF_SHORT,
                       bale_json_get(attributes, BALE_GEO_KEYS));
    bale_tiff_put_list(&self->tags, in, BALE_TIFF_GEO_DOUBLES, TIFF_DOUBLE,
                       bale_json_get(attributes, BALE_GEO_DOUBLES));
    bale_tiff_put_text(&self->tags, BALE_TIFF_GEO_TEXTS,
                       bale_json_text(attributes, BALE_GEO_TEXTS));
}

void bale_tiff_begin_map(bale_tiff_writer *self) {
    const bale_dtype *dtype = self->values->dtype;
    const bale_extents *shape = &self->values->shape;
    const bool interleaved = shape->ndim == 3 && strcmp(bale_tiff_dim(self, 2), "band") == 0;
    self->row_axis = shape->ndim == 3 && !interleaved;
    self->samples = shape->ndim == 3 ? shape->length[interleaved ? 2 : 0] : 1;
    self->stride = interleaved ? self->samples : 1;
    /* Only recent readers undo the differences of 64-bit integers. */
    if (self->storage.codec != BALE_CODEC_NONE && self->storage.filters[0] != BALE_FILTER_NONE)
        self->predictor = dtype->kind == 'f' ? PREDICTOR_FLOATINGPOINT
                          : dtype->size < 8  ? PREDICTOR_HORIZONTAL
                                             : 0;
    bale_extents tile = {shape->ndim, {1, 1, self->stride}};
    tile.length[self->row_axis] = tile.length[self->row_axis + 1] = choose_side(self);
    bale_tiff_put_storage(&self->tags, self, shape);
    bale_tiff_put_attributes(self);
    put_place(self);
    fill_level(self, 0, self->values, &tile);
}

/* Their offsets are still to be set. */
static void describe_levels(bale_tiff_ifd *ifds, bale_tiff_writer *self, int count) {
    char *nodata = bale_build_memory(self->in, BALE_MAX_NUMBER_TEXT, 1);
    if (nodata && self->values->dtype->kind == 'f') /* with all its digits, as GDAL has it */
        bale_number_to_text(nodata, BALE_FLOAT64, &(double){bale_number_value(self->nodata)});
    else if (nodata)
        bale_number_to_text(nodata, self->values->dtype, &self->padding);
    ifds[0] = self->tags;
    for (int level = 0; level < count; level++) {
        const bale_tiff_pieces *pieces = &self->levels[level];
        const int64_t side = pieces->stream.storage.chunks.length[self->row_axis];
        bale_tiff_ifd *ifd = &ifds[level];
        if (level) {
            bale_tiff_put_long(ifd, TIFFTAG_SUBFILETYPE, FILETYPE_REDUCEDIMAGE);
            bale_tiff_put_storage(ifd, self, &pieces->shape);
        }
        bale_tiff_put_text(ifd, BALE_TIFF_GDAL_NODATA, self->has_nodata ? nodata : NULL);
        bale_tiff_put_long(ifd, TIFFTAG_TILEWIDTH, side);
        bale_tiff_put_long(ifd, TIFFTAG_TILELENGTH, side);
        bale_tiff_put(ifd, TIFFTAG_TILEBYTECOUNTS, TIFF_LONG8, pieces->count, pieces->sizes);
        bale_tiff_put(ifd, TIFFTAG_TILEOFFSETS, TIFF_LONG8, pieces->count, pieces->offsets);
    }
}

static int64_t note_layout(char note[256]) {
    return snprintf(note, 256, "GDAL_STRUCTURAL_METADATA_SIZE=%06d bytes\n" LAYOUT,
                    (int)strlen(LAYOUT));
}

/* Sets where each directory starts, and after the last where the tiles do. */
static int64_t place_directories(int64_t *starts, const bale_tiff_ifd *ifds, int count, int word) {
    starts[0] = bale_round_up(bale_tiff_header_size(word) + note_layout((char[256]){0}), 2);
    for (int level = 0; level < count; level++)
        starts[level + 1] = starts[level] + bale_tiff_ifd_size(&ifds[level], word);
    return starts[count];
}

static void assemble(bale_tiff_writer *self, bale_tiff_ifd *ifds, int count) {
    bale_builder *in = self->in;
    int64_t starts[BALE_TIFF_MAX_LEVELS + 1], tiles = self->spooled;
    for (int level = 0; level < count; level++)
        tiles += 8 * self->levels[level].count;
    const int word = place_directories(starts, ifds, count, 4) + tiles > UINT32_MAX ? 8 : 4;
    int64_t offset = place_directories(starts, ifds, count, word);
    uint8_t *head = bale_build_memory(in, offset, 1);
    for (int level = count - 1; level >= 0 && bale_build_ok(in); level--) {
        const bale_tiff_pieces *pieces = &self->levels[level];
        bale_tiff_copy_pieces(pieces, offset, true);
        bale_tiff_put(&ifds[level], TIFFTAG_TILEOFFSETS, TIFF_LONG8, pieces->count,
                      bale_tiff_place_pieces(pieces, &offset, true));
        bale_tiff_store_ifd(head + starts[level], &ifds[level], word, starts[level],
                            level + 1 < count ? starts[level + 1] : 0);
    }
    if (!bale_build_ok(in))
        return;
    char note[256];
    const int64_t size = note_layout(note);
    memcpy(head + bale_tiff_header_size(word), note, (size_t)size);
    bale_tiff_store_header(head, word, starts[0]);
    bale_build_note(in, bale_file_write(self->saving->file, head, starts[count], 0, in->error));
}

void bale_tiff_end_map(bale_tiff_writer *self) {
    int count = 1;
    self->storage.keep_bits = 0; /* overviews are of what was rounded already */
    self->storage.tolerance = 0;
    for (; bale_build_ok(self->in) && self->levels[count - 1].half; count++) {
        fill_level(self, count, self->levels[count - 1].half, &self->levels->stream.storage.chunks);
        bale_saving_flush(self->saving);
    }
    bale_tiff_ifd *ifds = bale_build_memory(self->in, count, sizeof *ifds);
    if (ifds)
        describe_levels(ifds, self, count);
    if (bale_build_ok(self->in))
        assemble(self, ifds, count);
}
