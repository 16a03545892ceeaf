/* A block is a tile or a strip of one page; or in a run of plain planes, a band of rows. */
#include "format/tiff/stack.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "format/tiff/samples.h"

#define MAX_PIECE (2000 * BALE_MIB)
#define BAND (256 * BALE_KIB)

typedef struct stack {
    bale_chunked chunked;
    bale_file *file;
    bale_tiff_page page;
    bale_codec codec;
    bool reversed; /* the bytes of each integer, once it is decoded */
    int64_t run;
    int64_t pieces;   /* of a page */
    bale_value empty; /* what a piece that was left out holds */
    bale_meaning meaning;
    uint64_t offsets[];
} stack;

typedef struct reader {
    bale_block_reader blocks;
    bale_tiff_client client;
    int64_t page; /* the client's, plus one */
    uint8_t *piece, *encoded;
} reader;

static uint16_t compression_of(const bale_tiff_client *client) {
    return (uint16_t)bale_tiff_scalar(&client->directory, TIFFTAG_COMPRESSION, COMPRESSION_NONE);
}

bool bale_tiff_decodes_to_rgb(const bale_tiff_client *client, const bale_tiff_page *page) {
    return page->photometric == PHOTOMETRIC_YCBCR && compression_of(client) == COMPRESSION_JPEG &&
           page->planar == PLANARCONFIG_CONTIG;
}

static bale_status prepare_page(bale_tiff_client *client, const bale_tiff_page *page,
                                bale_error *error) {
    const uint16_t compression = compression_of(client);
    const TIFFCodec *codec = bale_tiff.TIFFFindCODEC(compression);
    uint16_t across = 1, down = 1;
    if (!bale_tiff.TIFFIsCODECConfigured(compression))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs the compression %d (%s), which libtiff lacks", compression,
                         codec ? codec->name : "unknown");
    if (bale_tiff_decodes_to_rgb(client, page))
        bale_tiff.TIFFSetField(client->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    else if (page->photometric == PHOTOMETRIC_YCBCR)
        bale_tiff.TIFFGetFieldDefaulted(client->tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (across != 1 || down != 1)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has subsampled colours outside JPEG, which bale lacks");
    if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "it has LogLuv colours, which bale lacks");
    return BALE_OK;
}

static bale_status turn_to(reader *self, int64_t page, bale_error *error) {
    const stack *array = (const stack *)self->blocks.array;
    bale_tiff_page found;
    if (self->page == page + 1)
        return BALE_OK;
    self->page = 0;
    if (!self->client.tiff)
        BALE_TRY(bale_tiff_client_open(&self->client, array->file, error));
    BALE_TRY(bale_tiff_client_turn(&found, &self->client, array->offsets[page], error));
    if (memcmp(&found, &array->page, sizeof found) != 0)
        return bale_file_was_changed(array->file->path, error);
    BALE_TRY(prepare_page(&self->client, &found, error));
    self->page = page + 1;
    return BALE_OK;
}

/* libtiff neither counts the strips of a volume nor sizes its tiles, so it is handed their bytes.
 */
static bale_status decode_of_volume(bool *absent, reader *self, int64_t piece, int64_t size,
                                    bale_error *error) {
    bale_tiff_directory *directory = &self->client.directory;
    const bool tiled = ((const stack *)self->blocks.array)->page.tiled;
    uint64_t offset, length;
    BALE_TRY(bale_tiff_integer(
        &offset, directory,
        bale_tiff_find(directory, tiled ? TIFFTAG_TILEOFFSETS : TIFFTAG_STRIPOFFSETS), piece,
        error));
    BALE_TRY(bale_tiff_integer(
        &length, directory,
        bale_tiff_find(directory, tiled ? TIFFTAG_TILEBYTECOUNTS : TIFFTAG_STRIPBYTECOUNTS), piece,
        error));
    if ((*absent = !offset && !length))
        return BALE_OK;
    const int64_t kept = bale_clamp((int64_t)length, 1, 2 * size + BALE_KIB);
    BALE_TRY(bale_grow(&self->encoded, directory->file->context, kept, error));
    BALE_TRY(bale_tiff_read(directory, self->encoded, kept, (int64_t)offset, error));
    const bool decoded = bale_tiff.TIFFReadFromUserBuffer(self->client.tiff, 0, self->encoded, kept,
                                                          self->piece, size);
    return bale_tiff_checked(&self->client, decoded && !self->client.failure.code, error);
}

static bale_status decode(bool *absent, reader *self, int64_t chunk, int64_t size,
                          bale_error *error) {
    const stack *array = (const stack *)self->blocks.array;
    const uint32_t piece = (uint32_t)(chunk % array->pieces);
    BALE_TRY(turn_to(self, chunk / array->pieces, error));
    if (array->page.depth > 1)
        return decode_of_volume(absent, self, piece, size, error);
    TIFF *tiff = self->client.tiff;
    *absent = !bale_tiff.TIFFGetStrileByteCount(tiff, piece) &&
              !bale_tiff.TIFFGetStrileOffset(tiff, piece);
    const bool decoded = *absent || size == (array->page.tiled ? bale_tiff.TIFFReadEncodedTile
                                                               : bale_tiff.TIFFReadEncodedStrip)(
                                                tiff, piece, self->piece, size);
    return bale_tiff_checked(&self->client, decoded && !self->client.failure.code, error);
}

static bale_status read_piece(reader *self, int64_t chunk, bale_block *found, bale_error *error) {
    const stack *array = (const stack *)self->blocks.array;
    const bale_tiff_page *page = &array->page;
    const bale_dtype *dtype = array->chunked.array.dtype;
    const int64_t width = bale_tiff_row_samples(page),
                  row_bytes = bale_ceil_div(width * page->bits, 8);
    const int64_t strips = bale_ceil_div(page->height, page->piece_height),
                  top = chunk % strips * page->piece_height;
    const int64_t rows = page->tiled ? (int64_t)page->piece_height * page->piece_depth
                                     : bale_min(page->piece_height, page->height - top);
    bool absent = false;
    BALE_TRY(bale_grow(&self->piece, array->file->context, rows * width * dtype->size, error));
    BALE_TRY(array->run ? bale_file_read(
                              array->file, self->piece, rows * row_bytes,
                              array->run + (chunk / strips * page->height + top) * row_bytes, error)
                        : decode(&absent, self, chunk, rows * row_bytes, error));
    if (!absent)
        bale_tiff_widen(self->piece, page, dtype, rows, width, array->reversed);
    *found = absent
                 ? bale_constant_block(&array->empty, dtype)
                 : (bale_block){self->piece, (int32_t)(rows * width * dtype->size), BALE_BLOCK_RAW};
    return BALE_OK;
}

static bale_status fetch(bale_block_reader *blocks, int64_t chunk, int64_t block, bale_block *found,
                         bale_error *error) {
    (void)block;
    const int64_t pieces = ((const stack *)blocks->array)->pieces;
    const bale_status status = read_piece((reader *)blocks, chunk, found, error);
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
    bale_free(self->encoded);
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

static bale_meaning retained(const bale_meaning *meaning) {
    return (bale_meaning){.valid = meaning->valid ? bale_retain(meaning->valid) : NULL,
                          .scale = meaning->scale ? bale_retain(meaning->scale) : NULL,
                          .offset = meaning->offset ? bale_retain(meaning->offset) : NULL};
}

void bale_tiff_meaning_release(bale_meaning *meaning) {
    bale_release(meaning->valid);
    bale_release(meaning->scale);
    bale_release(meaning->offset);
}

static bale_status give_meaning(bale_meaning *meaning, bale_array *array, bale_error *error) {
    (void)error;
    *meaning = retained(&((stack *)array)->meaning);
    return BALE_OK;
}

static void describe(bale_info *info, bale_array *array) {
    const stack *self = (stack *)array;
    bale_chunked_describe(info, &self->chunked);
    info->stored_bytes = self->file->state.size;
    info->storage.codec = self->codec;
    info->storage.path = self->file->path;
}

static void destroy(bale_array *array) {
    stack *self = (stack *)array;
    bale_chunked_forget(&self->chunked);
    bale_tiff_meaning_release(&self->meaning);
    bale_file_release(self->file);
}

static const bale_kind stack_kind = {.name = "tiff",
                                     .destroy = destroy,
                                     .describe = describe,
                                     .traits = traits,
                                     .open = open_reader,
                                     .verify = verify,
                                     .meaning = give_meaning};

static bale_codec codec_of(const bale_tiff_client *client) {
    const uint16_t id = compression_of(client);
    return id == COMPRESSION_NONE                                         ? BALE_CODEC_NONE
           : id == COMPRESSION_ZSTD                                       ? BALE_CODEC_ZSTD
           : id == COMPRESSION_DEFLATE || id == COMPRESSION_ADOBE_DEFLATE ? BALE_CODEC_ZLIB
                                                                          : BALE_CODEC_OTHER;
}

/* Integers of 24 bits start with their highest byte, as those of any odd size do, but libtiff
 * reverses them in a big-endian file. GDAL alone makes up for that when it writes. */
static bool is_reversed(const bale_tiff_directory *directory, const bale_tiff_page *page) {
    static const int of_gdal[] = {BALE_TIFF_GEO_KEYS, BALE_TIFF_TIEPOINT, BALE_TIFF_TRANSFORMATION,
                                  BALE_TIFF_GDAL_METADATA, BALE_TIFF_GDAL_NODATA};
    bool reversed = page->bits == 24 && directory->big_endian;
    for (int i = 0; i < BALE_COUNT(of_gdal); i++)
        reversed &= !bale_tiff_find(directory, of_gdal[i]);
    return reversed;
}

static bale_status lay_out(bale_layout *layout, bale_extents *shape, const bale_tiff_page *page,
                           const bale_dtype *dtype, bale_error *error) {
    bale_extents piece = bale_shape_reduced(shape, bale_all_axes(shape->ndim));
    bale_tiff_add_page_axes(shape, page, false);
    bale_tiff_add_page_axes(&piece, page, true);
    BALE_TRY(bale_shape_make(shape, shape->ndim, shape->length, dtype->size, error));
    const int64_t items = bale_volume(piece.ndim, piece.length);
    if (!items || !page->samples || !bale_volume(shape->ndim, shape->length))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its pages, strips or tiles are empty");
    if (items > MAX_PIECE / dtype->size)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "its %s of %s exceed the limit of 2000 MiB",
                         page->tiled ? "tiles" : "strips", bale_format_shape(&piece).text);
    bale_layout_foreign(layout, shape, piece.length, piece.length);
    if (layout->chunk_count > BALE_MAX_CHUNKS)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it has more than the limit of 2^27 strips or tiles");
    return BALE_OK;
}

bale_status bale_tiff_stack_new(bale_array **array, bale_tiff_client *client,
                                const bale_tiff_stack *pages, const bale_value *empty,
                                const bale_meaning *meaning, bale_error *error) {
    bale_file *file = client->directory.file;
    const bale_dtype *dtype;
    bale_tiff_page page;
    BALE_TRY(bale_tiff_client_turn(&page, client, *pages->offsets, error));
    if (memcmp(&page, &pages->page, sizeof page) != 0)
        return bale_file_was_changed(file->path, error);
    BALE_TRY(bale_tiff_dtype(&dtype, &page, error));
    BALE_TRY(prepare_page(client, &page, error));
    if (pages->run)
        page.piece_height = (uint32_t)bale_clamp(
            BAND / bale_max(bale_tiff_row_samples(&page) * dtype->size, 1), 1, page.height);
    bale_extents shape = pages->axes.lengths;
    const int64_t planes = bale_volume(shape.ndim, shape.length);
    bale_layout layout;
    BALE_TRY(lay_out(&layout, &shape, &page, dtype, error));
    const size_t offsets = (size_t)pages->count * sizeof *pages->offsets;
    stack *self = bale_chunked_new(file->context, &stack_kind, sizeof *self + offsets, dtype,
                                   &shape, &layout, &(bale_encoding){BALE_CODEC_NONE}, error);
    if (!self)
        return BALE_ERROR_MEMORY;
    self->chunked.swapped = pages->run && client->directory.big_endian && dtype->size > 1;
    self->file = bale_file_retain(file);
    self->page = page;
    self->codec = codec_of(client);
    self->reversed = is_reversed(&client->directory, &page);
    self->run = pages->run;
    self->pieces = layout.chunk_count / planes;
    self->empty = *empty;
    if (meaning)
        self->meaning = retained(meaning);
    memcpy(self->offsets, pages->offsets, offsets);
    *array = &self->chunked.array;
    return BALE_OK;
}
