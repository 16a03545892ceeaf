/* What is missing follows GDAL: a mask decides if there is one, otherwise nodata, and otherwise the
 * alpha band of a map. What all bands and pages agree on becomes a CF attribute, and the rest an
 * array of `bale_meaning`. */
#include "format/tiff/image.h"

#include "array/attribute_types.h"
#include "array/strided.h"
#include "base/memory.h"
#include "base/number.h"
#include "format/tiff/axes.h"
#include "format/tiff/gdal.h"
#include "format/tiff/mask.h"
#include "format/tiff/samples.h"
#include "format/tiff/tags.h"

#include <float.h>
#include <math.h>

enum { MAX_BANDS = 1 << 22 };

typedef struct builder {
    const bale_tiff_image *image;
    const bale_tiff_sidecars *sidecars;
    bale_context *context;
    bale_error *error;
    bale_tiff_client client, mask_client;
    bale_tiff_stack stack;
    const bale_dtype *dtype;
    json_object *attributes, *facts;
    /* Both have an item for each band of the first page, or of all if they may differ. */
    bale_tiff_band *bands;
    bale_tiff_mark *marks;
    int64_t count;
    bool jointly;
    bale_array *mask_source;
    bale_meaning meaning;
} builder;

static bale_status read_attributes(builder *self) {
    bale_tiff_directory *directory = &self->client.directory;
    BALE_TRY(bale_tiff_directory_read(directory, *self->stack.offsets, self->error));
    const bool rgb = bale_tiff_decodes_to_rgb(&self->client, &self->stack.page);
    BALE_TRY(bale_tiff_read_tags(&self->attributes, directory, self->error));
    bool valid = true;
    if (self->image->facts) { /* threads share these, so they are copied */
        json_object_iter fact;
        json_object_object_foreachC(self->image->facts, fact) {
            json_object *copy = NULL;
            json_object_deep_copy(fact.val, &copy, NULL);
            bale_json_set(self->attributes, fact.key, copy, &valid);
        }
    }
    BALE_TRY(bale_tiff_find_axes(&self->stack, directory, self->attributes, self->error));
    BALE_TRY(bale_tiff_add_page_tags(self->attributes, directory, &self->stack, self->error));
    if (rgb) {
        bale_json_set(self->attributes, "PhotometricInterpretation",
                      json_object_new_int(PHOTOMETRIC_RGB), &valid);
        json_object_object_del(self->attributes, "ReferenceBlackWhite");
    }
    if (self->sidecars->auxiliary)
        bale_json_set(self->attributes, "PAMDataset",
                      json_object_new_string(self->sidecars->auxiliary), &valid);
    return bale_allocated(valid, self->error);
}

/* A nodata that the dtype cannot hold marks nothing. */
static bale_tiff_mark mark_of(const bale_tiff_band *band, const bale_dtype *dtype) {
    const double real = bale_number_value(band->nodata);
    bale_tiff_mark mark = {0};
    const bool fits =
        dtype->kind == 'b' ? real == 0 || real == 1
        : dtype->kind == 'f' || dtype->kind == 'c'
            ? !isfinite(real) ||
                  isfinite(bale_round_as(dtype->kind == 'c' ? bale_part_dtype(dtype) : dtype, real))
            : real == floor(real);
    mark.set = band->has_nodata && fits &&
               bale_number_store(&mark.value, band->nodata, dtype, NULL) == BALE_OK;
    return mark;
}

static bale_status read_page_notes(builder *self, int64_t page) {
    const int samples = self->stack.page.samples;
    bale_tiff_notes notes = {self->bands + page * samples, samples,
                             .facts = page ? NULL : self->facts};
    BALE_TRY(bale_tiff_read_notes(
        &notes, self->context, bale_tiff_page_tag(self->attributes, page, "nodata"),
        bale_tiff_page_tag(self->attributes, page, "GDAL_METADATA"),
        !page || self->stack.axes.described ? self->sidecars->auxiliary : NULL, self->error));
    if (page && notes.jointly != self->jointly)
        return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED,
                         "only some of its pages have NODATA_VALUES");
    self->jointly = notes.jointly;
    return BALE_OK;
}

/* Whether two pages have the very same notes. */
static bool share_notes(const builder *self, int64_t a, int64_t b) {
    json_object *all = self->attributes;
    return (a || !self->sidecars->auxiliary || self->stack.axes.described) &&
           bale_tiff_page_tag(all, a, "nodata") == bale_tiff_page_tag(all, b, "nodata") &&
           bale_tiff_page_tag(all, a, "GDAL_METADATA") ==
               bale_tiff_page_tag(all, b, "GDAL_METADATA");
}

static bale_status read_bands(builder *self) {
    const int64_t samples = self->stack.page.samples;
    int64_t pages = 1;
    for (int64_t page = 1; page < self->stack.count; page++)
        pages = share_notes(self, 0, page) ? pages : self->stack.count;
    if ((self->count = pages * samples) > MAX_BANDS)
        return BALE_FAIL(self->error, BALE_ERROR_UNSUPPORTED,
                         "its pages differ in GDAL's tags, and have more than the limit of %d "
                         "bands in all",
                         MAX_BANDS);
    BALE_TRY(BALE_NEW(self->bands, self->context, self->count, self->error));
    BALE_TRY(BALE_NEW(self->marks, self->context, self->count, self->error));
    BALE_TRY(bale_allocated((self->facts = json_object_new_object()), self->error));
    for (int64_t page = 0; page < pages; page++) {
        bale_tiff_band *own = self->bands + page * samples;
        if (page && share_notes(self, 0, page))
            memcpy(own, self->bands, (size_t)samples * sizeof *own);
        else
            BALE_TRY(read_page_notes(self, page));
    }
    for (int64_t i = 0; i < self->count; i++)
        self->marks[i] = mark_of(&self->bands[i], self->dtype);
    return BALE_OK;
}

/* One string under `name` if all bands have the same, and otherwise a list under `plural`. */
static bale_status put_labels(builder *self, const char *fact, const char *name,
                              const char *plural) {
    json_object *list = bale_json_get(self->facts, fact),
                *first = list ? json_object_array_get_idx(list, 0) : NULL;
    bool same = true, valid = true;
    for (size_t i = 1; list && i < json_object_array_length(list); i++)
        same &= json_object_equal(first, json_object_array_get_idx(list, i));
    if (list)
        bale_json_set(self->attributes, same ? name : plural, json_object_get(same ? first : list),
                      &valid);
    return bale_allocated(valid, self->error);
}

static bale_status put_items(builder *self) {
    json_object *items = bale_json_get(self->facts, "items");
    json_object_iter item;
    bool valid = true;
    if (!items)
        return BALE_OK;
    json_object_object_foreachC(items, item) {
        if (!bale_json_get(self->attributes, item.key))
            bale_json_set(self->attributes, item.key, json_object_get(item.val), &valid);
    }
    return bale_allocated(valid, self->error);
}

static bool takes_cf_attributes(const builder *self) {
    return self->dtype->kind != 'c' && self->dtype->kind != 'b';
}

static bale_status make_factors(bale_array **array, builder *self, bool offsets) {
    bale_extents shape = self->stack.axes.lengths;
    const int page_axes = shape.ndim;
    bale_tiff_add_page_axes(&shape, &self->stack.page, false);
    bale_axes kept = bale_axis_set(bale_tiff_sample_axis(&self->stack.page, shape.ndim));
    kept |= self->count > self->stack.page.samples ? bale_all_axes(page_axes) : 0;
    shape = bale_shape_reduced(&shape, bale_all_axes(shape.ndim) & ~kept);
    BALE_TRY(bale_strided_allocate(array, self->context, BALE_FLOAT64, &shape,
                                   &(bale_strided_options){0}, self->error));
    double *factors = bale_data(NULL, *array);
    for (int64_t i = 0; i < self->count; i++)
        factors[i] = offsets ? self->bands[i].offset : self->bands[i].scale;
    return BALE_OK;
}

static bale_status report_scales(builder *self) {
    const bale_tiff_band *first = self->bands;
    const bale_extents scalar = {0};
    bool same = true;
    for (int64_t i = 1; i < self->count; i++)
        same &= self->bands[i].scale == first->scale && self->bands[i].offset == first->offset;
    if (same && first->scale == 1 && first->offset == 0)
        return BALE_OK;
    if (!same || !takes_cf_attributes(self)) {
        BALE_TRY(make_factors(&self->meaning.scale, self, false));
        return make_factors(&self->meaning.offset, self, true);
    }
    BALE_TRY(bale_attribute_put(self->attributes, "scale_factor", BALE_FLOAT64, &scalar,
                                &first->scale, self->error));
    return bale_attribute_put(self->attributes, "add_offset", BALE_FLOAT64, &scalar, &first->offset,
                              self->error);
}

static bale_status mask_by(builder *self, bale_tiff_client *client, bale_tiff_stack source,
                           bale_tiff_mask_rule rule, bool marked) {
    source.axes = self->stack.axes;
    BALE_TRY(bale_tiff_stack_new(&self->mask_source, client, &source,
                                 marked ? &self->marks->value : &(bale_value){{0}}, NULL,
                                 self->error));
    return bale_tiff_mask_new(&self->meaning.valid, &self->stack,
                              &(bale_tiff_mask_source){self->mask_source, &source.page, rule,
                                                       marked ? self->marks : NULL,
                                                       marked ? self->count : 0},
                              self->error);
}

/* A TIFF file whose metadata says that it is a mask. Anything else of that name is not GDAL's. */
static bale_status mask_by_sidecar(builder *self) {
    bale_file *file = self->sidecars->mask;
    bale_tiff_client *client = &self->mask_client;
    char start[2] = "", *notes = NULL;
    BALE_TRY(bale_file_read(file, start, bale_min(file->state.size, 2), 0, self->error));
    if (memcmp(start, "II", 2) != 0 && memcmp(start, "MM", 2) != 0)
        return BALE_OK;
    bale_tiff_stack mask = {.offsets = &client->directory.first, .count = 1};
    BALE_TRY(bale_tiff_client_open(client, file, self->error));
    BALE_TRY(bale_tiff_client_turn(&mask.page, client, *mask.offsets, self->error));
    const bale_tiff_entry *entry = bale_tiff_find(&client->directory, BALE_TIFF_GDAL_METADATA);
    const bale_status status =
        entry ? bale_tiff_bytes(&notes, &client->directory, entry, self->error) : BALE_OK;
    const bool is_mask = status == BALE_OK && notes && strstr(notes, "INTERNAL_MASK_FLAGS_");
    bale_free(notes);
    if (!is_mask)
        return status;
    const bale_tiff_page *page = &self->stack.page;
    const bale_extents *planes = &self->stack.axes.lengths;
    if (mask.page.width != page->width || mask.page.height != page->height ||
        mask.page.depth != page->depth || bale_volume(planes->ndim, planes->length) != 1)
        return BALE_FAIL(self->error, BALE_ERROR_CORRUPT, "it does not have the image's shape");
    return mask_by(self, client, mask, BALE_MASK_OWN_BAND, false);
}

/* The alpha of a picture is only one more sample. */
static bool has_alpha_mask(const builder *self) {
    json_object *extra = bale_json_get(self->attributes, "ExtraSamples");
    const int samples = self->stack.page.samples;
    const int last = json_object_is_type(extra, json_type_array)
                         ? json_object_get_int(json_object_array_get_idx(
                               extra, json_object_array_length(extra) - 1))
                         : 0;
    return (last == EXTRASAMPLE_ASSOCALPHA || last == EXTRASAMPLE_UNASSALPHA) &&
           (samples == 2 || samples == 4) &&
           (self->dtype == BALE_UINT8 || self->dtype == BALE_UINT16) &&
           (bale_json_get(self->attributes, "GeoTransform") ||
            bale_json_get(self->attributes, "GeoKeyDirectory"));
}

/* Programs write the largest float32 with too few digits, and GDAL lets that match. */
static bale_status put_fill(builder *self) {
    const bale_extents scalar = {0};
    const double size = fabs(bale_number_value(self->bands->nodata));
    BALE_TRY(bale_attribute_put(self->attributes, "_FillValue", self->dtype, &scalar,
                                &self->marks->value, self->error));
    if (self->dtype != BALE_FLOAT32 || !(size > FLT_MAX * (1 - 4.0 * FLT_EPSILON)) ||
        (float)size >= FLT_MAX)
        return BALE_OK;
    const float largest = bale_number_value(self->bands->nodata) < 0 ? -FLT_MAX : FLT_MAX;
    return bale_attribute_put(self->attributes, "missing_value", self->dtype, &scalar, &largest,
                              self->error);
}

static bale_status report_missing(builder *self) {
    bool any = false, same = !self->jointly, valid = true;
    for (int64_t i = 0; i < self->count; i++) {
        any |= self->marks[i].set;
        same &= self->marks[i].set &&
                !memcmp(&self->marks[i].value, &self->marks->value, (size_t)self->dtype->size);
    }
    if (same) /* a sidecar may have another than the tag */
        bale_json_set(self->attributes, "nodata", bale_json_number(self->bands->nodata), &valid);
    BALE_TRY(bale_allocated(valid, self->error));
    if (self->image->mask.count &&
        self->stack.count ==
            bale_volume(self->stack.axes.lengths.ndim, self->stack.axes.lengths.length))
        return mask_by(self, &self->client, self->image->mask, BALE_MASK_OWN_BAND, false);
    const bale_status status = self->sidecars->mask ? mask_by_sidecar(self) : BALE_OK;
    if (status != BALE_OK || self->meaning.valid)
        return BALE_EXPLAIN(status, self->error, "the .msk beside it");
    if (same && takes_cf_attributes(self))
        return put_fill(self);
    if (any)
        return mask_by(self, &self->client, self->stack,
                       self->jointly ? BALE_MASK_ANY_BAND : BALE_MASK_OWN_BAND, true);
    return has_alpha_mask(self)
               ? mask_by(self, &self->client, self->stack, BALE_MASK_LAST_BAND, false)
               : BALE_OK;
}

static bale_status build(bale_array **array, builder *self, bale_file *file) {
    bale_array *version;
    BALE_TRY(bale_tiff_client_open(&self->client, file, self->error));
    BALE_TRY(bale_tiff_dtype(&self->dtype, &self->stack.page, self->error));
    BALE_TRY(read_attributes(self));
    BALE_TRY(read_bands(self));
    BALE_TRY(
        bale_tiff_add_place(self->attributes, self->facts, self->sidecars->world, self->error));
    BALE_TRY(bale_tiff_name_map_axes(self->attributes, &self->stack, self->error));
    BALE_TRY(put_items(self));
    BALE_TRY(put_labels(self, "descriptions", "long_name", "band_names"));
    BALE_TRY(put_labels(self, "units", "units", "band_units"));
    BALE_TRY(report_scales(self));
    BALE_TRY(report_missing(self));
    BALE_TRY(bale_tiff_stack_new(&version, &self->client, &self->stack, &self->marks->value,
                                 &self->meaning, self->error));
    return bale_dress(array, version, self->attributes, file->path, self->error);
}

bale_status bale_tiff_image_open(bale_array **array, bale_file *file, const bale_tiff_image *image,
                                 const bale_tiff_sidecars *sidecars, bale_error *error) {
    builder self = {image, sidecars, file->context, error, .stack = image->pixels};
    const bale_status status = build(array, &self, file);
    bale_tiff_client_close(&self.client);
    bale_tiff_client_close(&self.mask_client);
    json_object_put(self.attributes);
    json_object_put(self.facts);
    bale_free(self.bands);
    bale_free(self.marks);
    bale_release(self.mask_source);
    bale_tiff_meaning_release(&self.meaning);
    return status;
}
