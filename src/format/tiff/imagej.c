/* A stack as ImageJ writes it: the first directory, whose description has the axes, then all the
 * planes one after another, and then a directory for each further page. ImageJ reads no BigTIFF.
 * Beyond 4 GiB it takes the planes without those directories, as tifffile and bale do.
 *
 * An OME-TIFF has the same layout with another description, and is a BigTIFF where it must be. */
#include "format/tiff/writer.h"

#include "array/flat.h"
#include "base/memory.h"
#include "base/number_text.h"
#include "base/unicode.h"
#include "convention/image.h"

#include <math.h>

enum { MAX_DESCRIPTION = 1024, MAX_PAGES = 1 << 20, PAGES_AT_ONCE = 256 };

/* ImageJ has integers of 8, 16 and 32 bits but no int8, and float32. OME also has int8 and
 * float64. */
static bale_array *as_readable(bale_tiff_writer *self) {
    static const bale_refusal lossy = {
        BALE_ERROR_VALUE, "ImageJ reads no numbers of 64 bits, and 32 do not hold these exactly; "
                          "give the dtype float32 to round them, or their own for other programs"};
    static const bale_refusal lossy_in_ome = {
        BALE_ERROR_VALUE, "OME-TIFF has no integers of 64 bits, and 32 do not hold these"};
    bale_builder *in = self->in;
    bale_array *values = self->values;
    const bale_dtype *dtype = values->dtype;
    if (self->is_ome && (dtype == BALE_INT8 || dtype == BALE_FLOAT64))
        return values;
    if (dtype == BALE_INT8)
        return bale_build_cast(in, values, BALE_INT16);
    if (dtype->size < 8 || (self->saving->storage.dtype && !self->is_ome))
        return values;
    bale_array *narrow = bale_build_cast(in, values, bale_dtype_find(dtype->kind, 4));
    bale_array *kept = BALE_BINARY(in, equal, bale_build_cast(in, narrow, dtype), values);
    if (dtype->kind == 'f')
        kept = BALE_BINARY(in, logical_or, kept, BALE_UNARY(in, isnan, values));
    return bale_build_require(in, narrow, kept, self->is_ome ? &lossy_in_ome : &lossy);
}

/* In ASCII and on one line, as ImageJ spells it. */
static void describe_unit(char *text, const bale_tiff_writer *self, const char *key, char dim) {
    char name[32] = "";
    bale_text_append(name, sizeof name, "%sUnit", bale_step_attribute(dim));
    const char *unit = bale_json_text(self->attributes, name);
    if (dim == 'T')
        unit = !unit || !*unit || strcmp(unit, "s") == 0 ? "sec" : unit;
    else
        unit = !unit || strcmp(unit, "µm") == 0 ? "micron" : *unit ? unit : "unit";
    bale_text_append(text, MAX_DESCRIPTION, "%s=", key);
    for (size_t at = 0, size = strnlen(unit, 32), taken = 1; at < size && taken; at += taken) {
        uint32_t code;
        taken = bale_take_character(&code, (const uint8_t *)unit + at, size - at, BALE_UTF8);
        const bool plain = code >= ' ' && code < 127 && code != '\\';
        if (taken && code <= UINT16_MAX)
            bale_text_append(text, MAX_DESCRIPTION, plain ? "%c" : "\\u%04X", code);
    }
    bale_text_append(text, MAX_DESCRIPTION, "\n");
}

static void describe_step(char *text, const bale_tiff_writer *self, const char *key,
                          const char *unit_key, char dim) {
    char digits[BALE_MAX_NUMBER_TEXT];
    const double step = bale_tiff_step(self, dim);
    bale_number_to_text(digits, BALE_FLOAT64, &step);
    if (step > 0 && key)
        bale_text_append(text, MAX_DESCRIPTION, "%s=%s\n", key, digits);
    if (step > 0)
        describe_unit(text, self, unit_key, dim);
}

/* Pixels for each unit, as the fraction that gives a size of few decimals back exactly. */
static void put_resolution(bale_tiff_writer *self, int tag, double step) {
    uint32_t *fraction = step > 0 ? bale_build_memory(self->in, 2, sizeof *fraction) : NULL;
    double units = 1;
    while (units < 1e9 && step * units < UINT32_MAX / 10.0)
        units *= 10;
    if (!fraction || step * units < 1 || step * units > UINT32_MAX)
        return;
    fraction[0] = (uint32_t)units;
    fraction[1] = (uint32_t)llround(step * units);
    bale_tiff_put(&self->tags, tag, TIFF_RATIONAL, 1, fraction);
    bale_tiff_put_short(&self->tags, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
}

static int64_t pages_of(const bale_tiff_writer *self) {
    return bale_volume(self->row_axis, self->values->shape.length);
}

static int64_t page_size(const bale_tiff_writer *self) {
    return bale_size_mul(bale_array_size(self->values) / pages_of(self), self->values->dtype->size);
}

static void describe(bale_tiff_writer *self) {
    char *text = bale_build_memory(self->in, MAX_DESCRIPTION, 1);
    if (!text)
        return;
    bale_text_append(text, MAX_DESCRIPTION, "ImageJ=1.11a\nimages=%lld\n",
                     (long long)pages_of(self));
    bool channels = false;
    for (int axis = self->row_axis - 1; axis >= 0; axis--) {
        const char dim = *bale_tiff_dim(self, axis);
        channels |= dim == 'C';
        if (dim && strchr("TZC", dim))
            bale_text_append(text, MAX_DESCRIPTION, "%s=%lld\n",
                             dim == 'C'   ? "channels"
                             : dim == 'Z' ? "slices"
                                          : "frames",
                             (long long)self->values->shape.length[axis]);
    }
    bale_text_append(text, MAX_DESCRIPTION, "%s%s", self->row_axis ? "hyperstack=true\n" : "",
                     channels && self->samples == 1 ? "mode=grayscale\n" : "");
    describe_step(text, self, NULL, "unit", 'X');
    describe_step(text, self, NULL, "yunit", 'Y');
    describe_step(text, self, "spacing", "zunit", 'Z');
    describe_step(text, self, "finterval", "tunit", 'T');
    bale_tiff_put_text(&self->tags, TIFFTAG_IMAGEDESCRIPTION, text);
    put_resolution(self, TIFFTAG_XRESOLUTION, bale_tiff_step(self, 'X'));
    put_resolution(self, TIFFTAG_YRESOLUTION, bale_tiff_step(self, 'Y'));
}

static void put_strips(bale_tiff_ifd *ifd, int64_t rows, int64_t count, const int64_t *offsets,
                       const int64_t *sizes) {
    bale_tiff_put_long(ifd, TIFFTAG_ROWSPERSTRIP, rows);
    bale_tiff_put(ifd, TIFFTAG_STRIPOFFSETS, TIFF_LONG8, count, offsets);
    bale_tiff_put(ifd, TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG8, count, sizes);
}

/* Where the pixels start, after the directory of a page with that many strips. */
static int64_t start_of(const bale_tiff_writer *self, int64_t strips) {
    bale_tiff_ifd first = self->tags;
    put_strips(&first, 1, strips, &strips, &strips); /* only their counts matter */
    return bale_round_up(bale_tiff_header_size(self->word) + bale_tiff_ifd_size(&first, self->word),
                         64);
}

/* Strips are all as high, so that none has padding. */
static void fill_strips(bale_tiff_writer *self) {
    bale_extents strip = bale_shape_reduced(&self->values->shape, bale_all_axes(self->row_axis));
    int64_t *rows = &strip.length[self->row_axis];
    const int64_t height = *rows;
    *rows = bale_clamp(256 * BALE_KIB / (page_size(self) / height), 1, height);
    while (height % *rows)
        --*rows;
    bale_tiff_fill_pieces(self->levels, self, self->values, &strip);
}

void bale_tiff_begin_stack(bale_tiff_writer *self) {
    bale_builder *in = self->in;
    const bale_extents shape = self->values->shape;
    const bool rgb = shape.ndim > 2 && strcmp(bale_tiff_dim(self, shape.ndim - 1), "S") == 0;
    self->row_axis = shape.ndim - 2 - rgb;
    self->samples = self->stride = rgb ? shape.length[shape.ndim - 1] : 1;
    self->values = as_readable(self);
    if (self->storage.chunks.ndim)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "ImageJ reads no tiles, so only a TIFF with a projection has chunks");
    if (bale_build_ok(in) && page_size(self) > INT32_MAX)
        BALE_REFUSE(in, BALE_ERROR_VALUE,
                    "ImageJ reads no page beyond 2 GiB, and the shape is %s; save it in parts, or "
                    "as .zarr",
                    bale_format_shape(&shape).text);
    if (!bale_build_ok(in))
        return;
    /* The margin is for directories, and for data that grows when it is compressed. */
    const int64_t size = bale_size_mul(pages_of(self), page_size(self) + BALE_KIB);
    self->word = self->is_ome && size > UINT32_MAX - UINT32_MAX / 16 ? 8 : 4;
    bale_tiff_put_storage(&self->tags, self, &shape);
    bale_tiff_put_attributes(self);
    (self->is_ome ? bale_tiff_describe_as_ome : describe)(self);
    if (self->storage.codec != BALE_CODEC_NONE || self->storage.keep_bits ||
        self->storage.tolerance != 0) {
        fill_strips(self);
        return;
    }
    const bale_flat_options options = {.offset = start_of(self, 1), .format = "tiff"};
    bale_saving_fill(self->saving,
                     BALE_MAKE(in, bale_flat_new(&in->next, self->saving->file, self->values->dtype,
                                                 &shape, &options, in->error)),
                     self->values, NULL);
}

/* The strips of all pages; or, without `offsets`, planes that follow each other from `start` on. */
typedef struct strips {
    int64_t start, rows, per_page;
    const int64_t *offsets, *sizes;
} strips;

static void store_page(uint8_t *bytes, bale_tiff_ifd ifd, const bale_tiff_writer *self,
                       const strips *all, int64_t page, int64_t offset, int64_t next) {
    const int64_t size = page_size(self), start = all->start + page * size,
                  first = page * all->per_page;
    put_strips(&ifd, all->rows, all->per_page, all->offsets ? all->offsets + first : &start,
               all->offsets ? all->sizes + first : &size);
    bale_tiff_store_ifd(bytes, &ifd, self->word, offset, next);
}

static void write_directories(bale_tiff_writer *self, const strips *all, int64_t end) {
    bale_builder *in = self->in;
    bale_file *file = self->saving->file;
    bale_tiff_ifd later = {0};
    bale_tiff_put_storage(&later, self, &self->values->shape);
    put_strips(&later, 1, all->per_page, &end, &end);
    const int64_t size = bale_tiff_ifd_size(&later, self->word),
                  header = bale_tiff_header_size(self->word);
    int64_t pages = pages_of(self);
    end = bale_round_up(end, 2);
    if (pages > MAX_PAGES || (self->word == 4 && end + (pages - 1) * size > UINT32_MAX)) {
        if (self->is_ome)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "an OME-TIFF has at most 2^20 pages; save it as .ome.zarr");
        if (all->offsets)
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "a stack beyond 4 GiB or 2^20 pages must be stored plain; use the codec "
                        "none, without keep_bits or tolerance");
        pages = 1;
    }
    const int64_t room = bale_max(all->start, bale_min(pages, PAGES_AT_ONCE) * size);
    uint8_t *bytes = bale_build_memory(in, room, 1);
    if (!bytes)
        return;
    bale_tiff_store_header(bytes, self->word, header);
    store_page(bytes + header, self->tags, self, all, 0, header, pages > 1 ? end : 0);
    bale_build_note(in, bale_file_write(file, bytes, all->start, 0, in->error));
    for (int64_t first = 1; first < pages && bale_build_ok(in); first += PAGES_AT_ONCE) {
        const int64_t count = bale_min(pages - first, PAGES_AT_ONCE);
        memset(bytes, 0, (size_t)room);
        for (int64_t i = 0; i < count; i++, end += size)
            store_page(bytes + i * size, later, self, all, first + i, end,
                       first + i + 1 < pages ? end + size : 0);
        bale_build_note(in,
                        bale_file_write(file, bytes, count * size, end - count * size, in->error));
    }
}

void bale_tiff_end_stack(bale_tiff_writer *self) {
    const bale_tiff_pieces *pieces = self->levels;
    const int64_t per_page = pieces->count ? pieces->grid.length[self->row_axis] : 1;
    strips all = {start_of(self, per_page), self->values->shape.length[self->row_axis] / per_page,
                  per_page, .sizes = pieces->sizes};
    int64_t end = all.start;
    if (pieces->count)
        all.offsets = bale_tiff_place_pieces(pieces, &end, false);
    else
        end += pages_of(self) * page_size(self);
    write_directories(self, &all, end);
    if (pieces->count)
        bale_tiff_copy_pieces(pieces, all.start, false);
}
