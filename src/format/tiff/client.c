#include "format/tiff/client.h"

#include "base/memory.h"

#include <stdio.h>

struct bale_tiff_functions bale_tiff;

static tmsize_t read_bytes(thandle_t handle, void *data, tmsize_t wanted) {
    bale_tiff_client *self = handle;
    const int64_t size =
        self->at < 0 ? 0 : bale_clamp(self->directory.file->state.size - self->at, 0, wanted);
    if (size && bale_tiff_read(&self->directory, data, size, self->at, &self->failure) != BALE_OK)
        return -1;
    self->at += size;
    return size;
}

static tmsize_t write_bytes(thandle_t handle, void *data, tmsize_t size) {
    (void)handle, (void)data, (void)size;
    return -1;
}

static toff_t size_of(thandle_t handle) {
    return (toff_t)((bale_tiff_client *)handle)->directory.file->state.size;
}

static toff_t seek(thandle_t handle, toff_t offset, int from) {
    bale_tiff_client *self = handle;
    offset += from == SEEK_CUR ? (toff_t)self->at : from == SEEK_END ? size_of(handle) : 0;
    self->at = (int64_t)offset;
    return offset;
}

static int close_nothing(thandle_t handle) {
    (void)handle;
    return 0;
}

/* Both return 1, which keeps libtiff from printing. */
BALE_PRINTF(4, 0)
static int note_error(TIFF *tiff, void *user, const char *module, const char *format,
                      va_list arguments) {
    (void)tiff, (void)module;
    bale_tiff_client *self = user;
    char text[300];
    vsnprintf(text, sizeof text, format, arguments);
    if (!self->failure.code)
        bale_error_set(&self->failure, BALE_ERROR_CORRUPT, "it is damaged or cut short: %s", text);
    return 1;
}

static int ignore(TIFF *tiff, void *user, const char *module, const char *format,
                  va_list arguments) {
    (void)tiff, (void)user, (void)module, (void)format, (void)arguments;
    return 1;
}

bale_status bale_tiff_checked(bale_tiff_client *self, bool success, bale_error *error) {
    const bale_status status = self->failure.code;
    if (status != BALE_OK && error)
        *error = self->failure;
    self->failure.code = BALE_OK;
    if (success && (status == BALE_OK || status == BALE_ERROR_CORRUPT))
        return BALE_OK;
    return status != BALE_OK ? status
                             : BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is damaged or cut short");
}

bale_status bale_tiff_client_open(bale_tiff_client *self, bale_file *file, bale_error *error) {
    static bale_library library = {BALE_TIFF_LIBRARY, BALE_TIFF_FUNCTIONS(BALE_SYMBOL_NAME),
                                   &bale_tiff};
    *self = (bale_tiff_client){0};
    BALE_TRY(bale_tiff_directory_open(&self->directory, file, error));
    BALE_TRY(bale_library_load(&library, error));
    TIFFOpenOptions *options = bale_tiff.TIFFOpenOptionsAlloc();
    BALE_TRY(bale_allocated(options, error));
    bale_settings settings;
    bale_context_settings(&settings, file->context);
    bale_tiff.TIFFOpenOptionsSetMaxSingleMemAlloc(options,
                                                  bale_max(settings.memory, 16 * BALE_MIB));
    bale_tiff.TIFFOpenOptionsSetErrorHandlerExtR(options, note_error, self);
    bale_tiff.TIFFOpenOptionsSetWarningHandlerExtR(options, ignore, NULL);
    /* Read only the header, map nothing, and find the places of tiles when they are needed. */
    self->tiff = bale_tiff.TIFFClientOpenExt("the file", "rhmO", self, read_bytes, write_bytes,
                                             seek, close_nothing, size_of, NULL, NULL, options);
    bale_tiff.TIFFOpenOptionsFree(options);
    return bale_tiff_checked(self, self->tiff, error);
}

void bale_tiff_client_close(bale_tiff_client *self) {
    if (self->tiff)
        bale_tiff.TIFFClose(self->tiff);
    self->tiff = NULL;
    bale_tiff_directory_close(&self->directory);
}

bale_status bale_tiff_client_turn(bale_tiff_page *page, bale_tiff_client *self, uint64_t offset,
                                  bale_error *error) {
    TIFF *tiff = self->tiff;
    BALE_TRY(bale_tiff_directory_read(&self->directory, offset, error));
    BALE_TRY(bale_tiff_checked(self, bale_tiff.TIFFSetSubDirectory(tiff, offset), error));
    *page = (bale_tiff_page){.piece_depth = 1, .tiled = (uint16_t)bale_tiff.TIFFIsTiled(tiff)};
    bale_tiff.TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page->width);
    bale_tiff.TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page->height);
    bale_tiff.TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page->photometric);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_IMAGEDEPTH, &page->depth);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page->samples);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page->bits);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page->format);
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &page->planar);
    if (page->tiled) {
        bale_tiff.TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page->piece_width);
        bale_tiff.TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page->piece_height);
        if (page->depth > 1)
            bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_TILEDEPTH, &page->piece_depth);
        return BALE_OK;
    }
    /* libtiff cuts a long plain strip into short ones, which is right only for a flat page. */
    bale_tiff.TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &page->piece_height);
    if (page->depth > 1)
        page->piece_height = bale_tiff_scalar(&self->directory, TIFFTAG_ROWSPERSTRIP, UINT32_MAX);
    page->piece_width = page->width;
    page->piece_height = (uint32_t)bale_min(page->piece_height, page->height);
    return BALE_OK;
}
