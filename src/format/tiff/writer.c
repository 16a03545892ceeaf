#include "format/tiff/writer.h"

#include "array/json.h"
#include "base/number.h"
#include "convention/image.h"
#include "format/tiff/tiff.h"

#include <bale/group.h>
#include <math.h>

static void choose_storage(bale_tiff_writer *self) {
    bale_storage *storage = &self->storage;
    if (storage->codec == BALE_CODEC_AUTO || storage->codec == BALE_CODEC_SAME)
        storage->codec = self->is_map || storage->level || storage->favor == BALE_FAVOR_SIZE
                             ? BALE_CODEC_ZLIB
                             : BALE_CODEC_NONE;
    if (storage->codec != BALE_CODEC_NONE && storage->codec != BALE_CODEC_ZLIB &&
        (storage->codec != BALE_CODEC_ZSTD || !self->is_map))
        BALE_REFUSE(self->in, BALE_ERROR_VALUE, "%s has no codec %s; use %s",
                    self->is_map ? "a GeoTIFF" : "a TIFF for ImageJ",
                    bale_codec_name(storage->codec),
                    self->is_map ? "zlib, zstd or none" : "zlib or none");
    if (storage->blocks.ndim || storage->filters[0] > BALE_FILTER_NONE || storage->split ||
        storage->dictionary || storage->folder || storage->precision || storage->rate != 0)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                    "a TIFF has no blocks, filters, split mode, dictionary, folder, precision or "
                    "rate; save as .b2nd");
}

/* GDAL has a scale, an offset and one mark of missing values, and ImageJ none of them. Where that
 * is too little, the physical values are stored. */
static void take_convention(bale_tiff_writer *self, bale_attributes *attributes) {
    bale_builder *in = self->in;
    bale_convention convention = {0};
    self->scale = 1;
    if (BALE_STEP(in, bale_convention_read(&convention, in->context, self->values->dtype,
                                           attributes, NULL, in->error))) {
        if (!self->is_map || convention.mark_count > 1 || convention.raw != convention.stored) {
            self->values = bale_build_decoded(in, &convention, self->values);
        } else {
            self->scale = convention.scaled ? convention.scale : 1;
            self->offset = convention.shifted ? convention.offset : 0;
            self->nodata = convention.marks[0];
            self->has_nodata =
                convention.mark_count ||
                bale_json_to_number(&self->nodata, bale_json_get(self->attributes, "nodata"));
        }
    }
    bale_convention_free(&convention);
    const bale_dtype *dtype = self->values->dtype;
    self->values = bale_build_cast(in, self->values,
                                   dtype == BALE_BOOL      ? BALE_UINT8
                                   : dtype == BALE_FLOAT16 ? BALE_FLOAT32
                                                           : dtype);
    if (self->is_map && dtype->kind == 'f' && !self->has_nodata) {
        self->has_nodata = true;
        self->nodata = bale_float(NAN);
    }
    if (self->has_nodata && bale_build_ok(in))
        bale_build_note(
            in, bale_number_store(&self->padding, self->nodata, self->values->dtype, in->error));
}

void bale_tiff_begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    const bale_content *item = saving->items;
    bale_tiff_writer *self = saving->own = bale_build_memory(in, 1, sizeof *self);
    if (!BALE_STEP(in, bale_attributes_to_object(&self->attributes, in->context,
                                                 item->source.attributes, in->error)))
        return;
    self->saving = saving;
    self->in = in;
    self->storage = item->storage;
    self->values = bale_saving_values(saving, item);
    self->is_map = bale_json_length(bale_json_get(self->attributes, BALE_TRANSFORM)) == 6 &&
                   self->values->shape.ndim <= 3;
    const char *ending = strcasestr(strrchr(saving->storage.path, '/'), ".ome.tif");
    self->is_ome = ending && strlen(ending) <= strlen(".ome.tiff");
    if (self->is_ome && self->is_map)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "an OME-TIFF has no place on a map; save it as .tif for a GeoTIFF, or drop its "
                    "projection, latitudes and longitudes with drop_vars");
    choose_storage(self);
    take_convention(self, item->source.attributes);
    if (bale_saving_create_file(saving))
        (self->is_map ? bale_tiff_begin_map : bale_tiff_begin_stack)(self);
}

void bale_tiff_end(bale_saving *saving) {
    bale_tiff_writer *self = saving->own;
    if (!self)
        return;
    if (bale_build_ok(&saving->in))
        (self->is_map ? bale_tiff_end_map : bale_tiff_end_stack)(self);
    bale_file_release(self->spool);
    json_object_put(self->attributes);
}

const char *bale_tiff_dim(const bale_tiff_writer *self, int axis) {
    json_object *dims = bale_json_get(self->attributes, BALE_DIMENSION_NAMES);
    const char *dim = axis < bale_json_length(dims)
                          ? json_object_get_string(json_object_array_get_idx(dims, (size_t)axis))
                          : NULL;
    return dim ? dim : "";
}

double bale_tiff_step(const bale_tiff_writer *self, char dim) {
    double step = 0;
    bale_json_doubles(&step, 1, bale_json_get(self->attributes, bale_step_attribute(dim)), 0);
    return isnormal(step) && step > 0 ? step : 0;
}

/* A palette, and the meaning of red, green and blue, hold only for the source's sort of sample. */
static void put_colours(bale_tiff_ifd *ifd, bale_tiff_writer *self) {
    const bale_dtype *dtype = self->values->dtype;
    const int given =
        json_object_get_int(bale_json_get(self->attributes, "PhotometricInterpretation"));
    json_object *palette = bale_json_get(self->attributes, "ColorMap");
    const bool small = dtype == BALE_UINT8 || dtype == BALE_UINT16;
    const bool rgb = small && self->samples == 3 && (given == PHOTOMETRIC_RGB || !self->is_map),
               indexed = small && self->samples == 1 && given == PHOTOMETRIC_PALETTE &&
                         bale_json_length(palette) == 3 << 8 * dtype->size;
    bale_tiff_put_short(ifd, TIFFTAG_PHOTOMETRIC,
                        rgb       ? PHOTOMETRIC_RGB
                        : indexed ? PHOTOMETRIC_PALETTE
                                  : PHOTOMETRIC_MINISBLACK);
    if (!rgb && self->samples > 1)
        bale_tiff_put_shorts(ifd, self->in, TIFFTAG_EXTRASAMPLES, self->samples - 1,
                             EXTRASAMPLE_UNSPECIFIED);
    if (indexed)
        bale_tiff_put_list(ifd, self->in, TIFFTAG_COLORMAP, TIFF_SHORT, palette);
}

void bale_tiff_put_storage(bale_tiff_ifd *ifd, bale_tiff_writer *self, const bale_extents *shape) {
    const bale_dtype *dtype = self->values->dtype;
    const bale_codec codec = self->storage.codec;
    if (bale_max(shape->length[self->row_axis], shape->length[self->row_axis + 1]) > INT32_MAX ||
        self->samples > UINT16_MAX)
        BALE_REFUSE(self->in, BALE_ERROR_VALUE,
                    "a TIFF has at most 2^31 - 1 rows and columns and 65535 bands, and the shape "
                    "is %s",
                    bale_format_shape(shape).text);
    bale_tiff_put_long(ifd, TIFFTAG_IMAGELENGTH, shape->length[self->row_axis]);
    bale_tiff_put_long(ifd, TIFFTAG_IMAGEWIDTH, shape->length[self->row_axis + 1]);
    bale_tiff_put_short(ifd, TIFFTAG_SAMPLESPERPIXEL, (int)self->samples);
    bale_tiff_put_shorts(ifd, self->in, TIFFTAG_BITSPERSAMPLE, self->samples, 8 * dtype->size);
    if (dtype->kind != 'u')
        bale_tiff_put_shorts(ifd, self->in, TIFFTAG_SAMPLEFORMAT, self->samples,
                             dtype->kind == 'f' ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_INT);
    bale_tiff_put_short(ifd, TIFFTAG_PLANARCONFIG,
                        self->stride < self->samples ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    bale_tiff_put_short(ifd, TIFFTAG_COMPRESSION,
                        codec == BALE_CODEC_ZLIB   ? COMPRESSION_ADOBE_DEFLATE
                        : codec == BALE_CODEC_ZSTD ? COMPRESSION_ZSTD
                                                   : COMPRESSION_NONE);
    if (self->predictor)
        bale_tiff_put_short(ifd, TIFFTAG_PREDICTOR, self->predictor);
    put_colours(ifd, self);
}
