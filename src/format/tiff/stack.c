/* A block is a tile or a strip of one page. */
#include "format/tiff/stack.h"

#include "array/chunked.h"
#include "array/flat.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/dataset.h"

typedef struct stack {
    bale_chunked chunked;
    bale_file *file;
    bale_tiff_page page;
    bale_codec codec;
    int64_t pieces;   /* of a page */
    bale_value empty; /* what a tile that was left out holds */
    uint64_t offsets[];
} stack;

typedef struct reader {
    bale_block_reader blocks;
    bale_tiff_client client;
    int64_t page; /* the client's, plus one */
    uint8_t *piece;
} reader;

bale_tiff_page bale_tiff_page_of(TIFF *tiff) {
    bale_tiff_page page = {.tiled = (uint16_t)bale_tiff.TIFFIsTiled(tiff)};
    bale_tiff.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    bale_tiff.TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    bale_tiff.TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page.photometric);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page.bits);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page.format);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &page.planar);
    page.piece_width = page.width;
    if (page.tiled)
        bale_tiff.TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page.piece_width);
    bale_tiff.TIFFGetFieldDefaulted(tiff, page.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                                    &page.piece_height);
    if (!page.tiled && page.piece_height > page.height)
        page.piece_height = page.height;
    return page;
}

static uint16_t compression_of(TIFF *tiff) {
    uint16_t compression = COMPRESSION_NONE;
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    return compression;
}

/* libjpeg turns its colours back into red, green and blue. */
static bale_status prepare_page(TIFF *tiff, const bale_tiff_page *page, bale_error *error) {
    const uint16_t compression = compression_of(tiff);
    const TIFFCodec *codec = bale_tiff.TIFFFindCODEC(compression);
    uint16_t across = 1, down = 1;
    uint32_t depth = 1;
    if (!bale_tiff.TIFFIsCODECConfigured(compression))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs the compression %d (%s), which libtiff lacks", compression,
                         codec ? codec->name : "unknown");
    if (page->photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
        page->planar == PLANARCONFIG_CONTIG)
        bale_tiff.TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    else if (page->photometric == PHOTOMETRIC_YCBCR)
        bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_IMAGEDEPTH, &depth);
    if (across != 1 || down != 1 || depth != 1)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has %s, which bale lacks",
                         depth != 1 ? "pages with a depth" : "subsampled colours");
    return BALE_OK;
}

static bale_status turn_to(reader *self, int64_t page, bale_error *error) {
    const stack *array = (const stack *)self->blocks.array;
    if (self->page == page + 1)
        return BALE_OK;
    self->page = 0;
    if (!self->client.tiff)
        BALE_TRY(bale_tiff_client_open(&self->client, array->file, error));
    TIFF *tiff = self->client.tiff;
    if (bale_tiff.TIFFCurrentDirOffset(tiff) != array->offsets[page])
        BALE_TRY(bale_tiff_checked(
            &self->client, bale_tiff.TIFFSetSubDirectory(tiff, array->offsets[page]), error));
    const bale_tiff_page found = bale_tiff_page_of(tiff);
    if (memcmp(&found, &array->page, sizeof found) != 0)
        return bale_file_was_changed(array->file->path, error);
    BALE_TRY(prepare_page(tiff, &found, error));
    self->page = page + 1;
    return BALE_OK;
}

/* Each row starts at a byte, and its first sample is the highest bit. This works from the end. */
static void unpack_bits(uint8_t *data, int64_t rows, int64_t width) {
    const int64_t row_bytes = bale_ceil_div(width, 8);
    for (int64_t row = rows - 1; row >= 0; row--)
        for (int64_t i = width - 1; i >= 0; i--)
            data[row * width + i] = data[row * row_bytes + i / 8] >> (7 - i % 8) & 1;
}

static bale_status decode(reader *self, int64_t chunk, bale_block *found, bale_error *error) {
    const stack *array = (const stack *)self->blocks.array;
    const bale_tiff_page *page = &array->page;
    const bale_dtype *dtype = array->chunked.array.dtype;
    const uint32_t piece = (uint32_t)(chunk % array->pieces);
    BALE_TRY(turn_to(self, chunk / array->pieces, error));
    TIFF *tiff = self->client.tiff;
    const bool absent = !bale_tiff.TIFFGetStrileByteCount(tiff, piece) &&
                        !bale_tiff.TIFFGetStrileOffset(tiff, piece);
    BALE_TRY(bale_tiff_checked(&self->client, !self->client.failure.code, error));
    *found = bale_constant_block(&array->empty, dtype);
    if (absent)
        return BALE_OK;
    const int64_t width = array->chunked.layout.block_items / page->piece_height;
    const int64_t top =
        piece % bale_ceil_div(page->height, page->piece_height) * page->piece_height;
    const int64_t rows =
        page->tiled ? page->piece_height : bale_min(page->piece_height, page->height - top);
    const int64_t size = rows * bale_ceil_div(width * page->bits, 8);
    BALE_TRY(bale_grow(&self->piece, array->file->context, rows * width * dtype->size, error));
    const tmsize_t decoded =
        (page->tiled ? bale_tiff.TIFFReadEncodedTile
                     : bale_tiff.TIFFReadEncodedStrip)(tiff, piece, self->piece, size);
    BALE_TRY(
        bale_tiff_checked(&self->client, decoded == size && !self->client.failure.code, error));
    if (page->bits == 1)
        unpack_bits(self->piece, rows, width);
    *found = (bale_block){self->piece, (int32_t)(rows * width * dtype->size), BALE_BLOCK_RAW};
    return BALE_OK;
}

static bale_status fetch(bale_block_reader *blocks, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    (void)block;
    const int64_t pieces = ((const stack *)blocks->array)->pieces;
    const bale_status status = decode((reader *)blocks, chunk, found, error);
    return BALE_EXPLAIN(status, error, "read %s: page %lld, piece %lld", blocks->path,
                        (long long)(chunk / pieces), (long long)(chunk % pieces));
}

static void traits(bale_traits *out, const bale_array *array) {
    const stack *self = (const stack *)array;
    bale_chunked_traits(out, array);
    out->remote = self->file->remote;
    out->scratch = 3 * out->scratch + 16 * self->pieces + 256 * BALE_KIB;
}

static void close_reader(bale_reader *base) {
    reader *self = (reader *)base;
    bale_tiff_client_close(&self->client);
    bale_free(self->piece);
    bale_block_reader_free(&self->blocks);
}

static bale_status open_reader(bale_reader **out, const bale_array *array,
                               const bale_kernels *kernels, bale_error *error) {
    const stack *own = (const stack *)array;
    reader *self;
    BALE_TRY(bale_require_budget(array->context,
                                 own->chunked.layout.block_items * array->dtype->size,
                                 own->file->path, error));
    BALE_TRY(BALE_NEW(self, array->context, 1, error));
    bale_block_reader_init(&self->blocks, &own->chunked, kernels);
    self->blocks.reader.close = close_reader;
    self->blocks.fetch = fetch;
    self->blocks.path = own->file->path;
    *out = &self->blocks.reader;
    return BALE_OK;
}

static bale_status verify(const bale_array *array, bale_error *error) {
    return bale_file_check_unchanged(((const stack *)array)->file, error);
}

static void describe(bale_info *info, bale_array *array) {
    const stack *self = (stack *)array;
    bale_chunked_describe(info, &self->chunked);
    info->stored_bytes = self->file->state.size;
    info->storage.codec = self->codec;
    info->storage.path = self->file->path;
}

static void destroy(bale_array *array) {
    bale_chunked_forget((bale_chunked *)array);
    bale_file_release(((stack *)array)->file);
}

static const bale_kind stack_kind = {.name = "tiff",
                                     .destroy = destroy,
                                     .describe = describe,
                                     .traits = traits,
                                     .open = open_reader,
                                     .verify = verify};

static bale_status dtype_of(const bale_dtype **dtype, const bale_tiff_page *page,
                            bale_error *error) {
    static const char kinds[] = {[SAMPLEFORMAT_UINT] = 'u',
                                 [SAMPLEFORMAT_INT] = 'i',
                                 [SAMPLEFORMAT_IEEEFP] = 'f',
                                 [SAMPLEFORMAT_VOID] = 'u'};
    const bool known = page->format < BALE_COUNT(kinds) && page->bits % 8 == 0;
    *dtype = page->bits == 1 ? BALE_BOOL
             : known         ? bale_dtype_find(kinds[page->format], page->bits / 8U)
                             : NULL;
    return *dtype ? BALE_OK
                  : BALE_FAIL(error, BALE_ERROR_TYPE,
                              "it has %s of %d bits, which bale does not read from TIFF",
                              page->format > SAMPLEFORMAT_VOID      ? "complex numbers"
                              : page->format == SAMPLEFORMAT_IEEEFP ? "floats"
                                                                    : "integers",
                              page->bits);
}

/* Adds the axes of a page, or of one of its pieces. */
static void add_page_axes(bale_extents *shape, const bale_tiff_page *page, bool piece) {
    const bool planes = page->planar == PLANARCONFIG_SEPARATE;
    if (page->samples > 1 && planes)
        shape->length[shape->ndim++] = piece ? 1 : page->samples;
    shape->length[shape->ndim++] = piece ? page->piece_height : page->height;
    shape->length[shape->ndim++] = piece ? page->piece_width : page->width;
    if (page->samples > 1 && !planes)
        shape->length[shape->ndim++] = page->samples;
}

/* Beyond 4 GiB, ImageJ writes one directory, and all images one after another. */
static bale_status open_truncated(bale_array **array, const bale_tiff_client *client,
                                  const bale_tiff_stack *pages, const bale_dtype *dtype,
                                  const bale_extents *shape, bale_error *error) {
    const uint64_t offset = bale_tiff.TIFFGetStrileOffset(client->tiff, 0);
    const int64_t size = bale_volume(shape->ndim, shape->length) * dtype->size,
                  total = client->file->state.size;
    if (pages->count > 1 || pages->page.tiled || pages->page.bits == 1 ||
        compression_of(client->tiff) != COMPRESSION_NONE || offset > (uint64_t)total ||
        size > total - (int64_t)offset)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "it is cut short: its description has the shape %s, but it has %lld pages",
                         bale_format_shape(shape).text, (long long)pages->count);
    return bale_flat_new(array, client->file, dtype, shape,
                         &(bale_flat_options){(int64_t)offset,
                                              .swapped = bale_tiff.TIFFIsBigEndian(client->tiff),
                                              .format = "tiff"},
                         error);
}

static bale_codec codec_of(TIFF *tiff) {
    const uint16_t id = compression_of(tiff);
    return id == COMPRESSION_NONE                                         ? BALE_CODEC_NONE
           : id == COMPRESSION_ZSTD                                       ? BALE_CODEC_ZSTD
           : id == COMPRESSION_DEFLATE || id == COMPRESSION_ADOBE_DEFLATE ? BALE_CODEC_ZLIB
                                                                          : BALE_CODEC_OTHER;
}

static bale_status make_array(bale_array **array, const bale_tiff_client *client,
                              const bale_tiff_stack *pages, json_object *attributes,
                              bale_error *error) {
    const bale_dtype *dtype;
    BALE_TRY(dtype_of(&dtype, &pages->page, error));
    BALE_TRY(prepare_page(client->tiff, &pages->page, error));
    bale_extents one = {0};
    add_page_axes(&one, &pages->page, false);
    bale_extents shape =
        bale_tiff_page_axes(bale_json_text(attributes, "ImageDescription"), pages->count, &one);
    const int64_t claimed = bale_volume(shape.ndim, shape.length);
    bale_extents piece = {shape.ndim};
    for (int axis = 0; axis < shape.ndim; axis++)
        piece.length[axis] = 1;
    add_page_axes(&shape, &pages->page, false);
    add_page_axes(&piece, &pages->page, true);
    BALE_TRY(bale_shape_make(&shape, shape.ndim, shape.length, dtype->size, error));
    if (claimed > pages->count)
        return open_truncated(array, client, pages, dtype, &shape, error);
    const int64_t items = bale_volume(piece.ndim, piece.length);
    if (!items || !bale_volume(shape.ndim, shape.length) || items > 2000 * BALE_MIB / dtype->size)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its pieces %s are empty, or exceed the limit of 2000 MiB",
                         bale_format_shape(&piece).text);
    bale_layout layout;
    bale_layout_foreign(&layout, &shape, piece.length, piece.length);
    const size_t offsets = (size_t)pages->count * sizeof *pages->offsets;
    stack *self =
        bale_chunked_new(client->file->context, &stack_kind, sizeof *self + offsets, dtype, &shape,
                         &layout, &(bale_encoding){BALE_CODEC_NONE}, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->file = bale_file_retain(client->file);
    self->page = pages->page;
    self->codec = codec_of(client->tiff);
    self->pieces = layout.chunk_count / pages->count;
    memcpy(self->offsets, pages->offsets, offsets);
    bale_number_store(&self->empty,
                      bale_float(json_object_get_double(bale_json_get(attributes, "nodata"))),
                      dtype, NULL);
    *array = &self->chunked.array;
    return BALE_OK;
}

bale_status bale_tiff_stack_open(bale_array **array, bale_file *file, const bale_tiff_stack *pages,
                                 bale_error *error) {
    bale_tiff_client client;
    json_object *attributes = NULL;
    bale_array *version = NULL;
    bale_status status = bale_tiff_client_open(&client, file, error);
    if (status == BALE_OK && bale_tiff.TIFFCurrentDirOffset(client.tiff) != *pages->offsets)
        status = bale_tiff_checked(
            &client, bale_tiff.TIFFSetSubDirectory(client.tiff, *pages->offsets), error);
    if (status == BALE_OK)
        status = bale_tiff_tags(&attributes, client.tiff, error);
    if (status == BALE_OK)
        status = make_array(&version, &client, pages, attributes, error);
    if (status == BALE_OK)
        status = bale_dress(array, version, attributes, file->path, error);
    json_object_put(attributes);
    bale_tiff_client_close(&client);
    return status;
}
