/* The tag GDAL_METADATA counts bands from 0, and a sidecar from 1:
 *
 *     <GDALMetadata><Item name="SCALE" sample="0" role="scale">0.01</Item></GDALMetadata>
 *     <PAMDataset><PAMRasterBand band="1"><Scale>0.01</Scale></PAMRasterBand></PAMDataset> */
#include "format/tiff/gdal.h"

#include "base/memory.h"
#include "base/number.h"
#include "base/text.h"
#include "convention/convention.h"
#include "convention/image.h"
#include "format/tiff/tags.h"
#include "format/tiff/xml.h"

#include <stdlib.h>
#include <strings.h>

typedef struct parser {
    bale_tiff_notes *notes;
    int64_t band;  /* of the element of depth 2; negative if it has none */
    char role[16]; /* of the present element */
    bool foreign;  /* the element of depth 2 is of a domain other than the default */
    char exact[17];
    char item[256]; /* the name of the present item, if it is about the whole image */
    bool scaled;    /* the present band of a sidecar has had a scale or an offset */
} parser;

static bale_status start(void *user, const bale_xml_element *element, bale_error *error) {
    (void)error;
    parser *self = user;
    const bool item = strcmp(element->name, "Item") == 0;
    if (element->depth == 2) {
        self->band =
            item ? bale_xml_count(element, "sample", -1) : bale_xml_count(element, "band", 0) - 1;
        self->scaled = false;
        self->foreign = *bale_xml_get(element, "domain") || !strcmp(element->name, "Subdataset");
    }
    const char *key = bale_xml_get(element, item ? "name" : "key");
    *self->role = *self->exact = *self->item = '\0';
    if (item && !*bale_xml_get(element, "sample") && strlen(key) < sizeof self->item)
        bale_text_append(self->item, sizeof self->item, "%s", key);
    bale_text_append(self->role, sizeof self->role, "%s",
                     strcmp(key, "NODATA_VALUES") == 0 ? key
                     : item                            ? bale_xml_get(element, "role")
                                                       : element->name);
    bale_text_append(self->exact, sizeof self->exact, "%s", bale_xml_get(element, "le_hex_equiv"));
    return BALE_OK;
}

/* GDAL escapes the text of an item twice. */
static void unescape(char *text) {
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    char *to = text;
    while (*text) {
        int i = 0;
        while (i < BALE_COUNT(entities) && strncmp(text, entities[i], strlen(entities[i])) != 0)
            i++;
        *to++ = (char)(i < BALE_COUNT(entities) ? "&<>\"'"[i] : *text);
        text += i < BALE_COUNT(entities) ? strlen(entities[i]) : 1;
    }
    *to = '\0';
}

static bale_status put_label(parser *self, const char *name, const char *text, bale_error *error) {
    json_object *facts = self->notes->facts, *list = bale_json_get(facts, name);
    bool valid = true;
    if (!facts || !*text)
        return BALE_OK;
    if (!list) {
        list = bale_json_set(facts, name, json_object_new_array(), &valid);
        for (int i = 0; i < self->notes->count; i++)
            bale_json_append(list, json_object_new_string(""), &valid);
    }
    return bale_allocated(
        valid && json_object_set_string(json_object_array_get_idx(list, (size_t)self->band), text),
        error);
}

static bale_status take_number(bale_number *number, const char *role, const char *text,
                               bale_error *error) {
    return bale_parse_lone_number(number, text)
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_CORRUPT, "its %s '%.40s' is not a number", role, text);
}

static bale_status take_of_band(parser *self, const bale_xml_element *element, bale_error *error) {
    bale_tiff_band *band = &self->notes->bands[self->band];
    const char *role = self->role;
    bale_number number;
    if (element->depth == 2)
        unescape(element->text);
    if (strcasecmp(role, "description") == 0 || strcasecmp(role, "unittype") == 0)
        return put_label(self, (*role | 32) == 'd' ? "descriptions" : "units", element->text,
                         error);
    if (strcasecmp(role, "scale") == 0 || strcasecmp(role, "offset") == 0) {
        BALE_TRY(take_number(&number, role, element->text, error));
        if (element->depth == 3 && !self->scaled) { /* either replaces both of the tag's */
            band->scale = 1;
            band->offset = 0;
            self->scaled = true;
        }
        *((*role | 32) == 's' ? &band->scale : &band->offset) = bale_number_value(number);
    } else if (strcmp(role, "NoDataValue") == 0) {
        BALE_TRY(take_number(&band->nodata, role, element->text, error));
        if (strlen(self->exact) == 16)
            band->nodata = (bale_number){BALE_NUMBER_FLOAT,
                                         .u = __builtin_bswap64(strtoull(self->exact, NULL, 16))};
        band->has_nodata = true;
    }
    return BALE_OK;
}

static bale_status take_fact(parser *self, const char *text, bale_error *error) {
    bool valid = true;
    if (self->notes->facts && *text)
        bale_json_set(self->notes->facts, self->role, json_object_new_string(text), &valid);
    return bale_allocated(valid, error);
}

bool bale_tiff_is_item(const char *name) {
    static const char *const own[] = {
        BALE_TRANSFORM,  "epsg",          "crs_wkt",          "pages",  "PAMDataset",
        "band_names",    "band_units",    "coordinates",      "bounds", "grid_mapping",
        "AREA_OR_POINT", "NODATA_VALUES", "ImageDescription1"};
    bool found = *name == '_' || !name[strspn(name, "0123456789_")] || bale_tiff_tag_named(name) ||
                 strncmp(name, "PhysicalSize", 12) == 0 || strncmp(name, "TimeIncrement", 13) == 0;
    for (int i = 0; i < BALE_COUNT(own); i++)
        found |= strcmp(name, own[i]) == 0;
    for (const char *const *other = bale_convention_names; *other; other++)
        found |= strcmp(name, *other) == 0;
    return !found;
}

/* "007" and "1.10" are no numbers, since those would be printed otherwise. */
json_object *bale_tiff_item_value(const char *text) {
    json_object *value = NULL;
    bale_number number;
    if (*text && strchr("[{\"tf", *text))
        bale_json_parse(&value, text, strlen(text), 32, BALE_ERROR_VALUE, NULL);
    else if (bale_parse_lone_number(&number, text) && (value = bale_json_number(number)) &&
             strcmp(json_object_to_json_string(value), text) != 0 && json_object_put(value))
        value = NULL;
    return value ? value : json_object_new_string(text);
}

static bale_status take_item(parser *self, char *text, bale_error *error) {
    json_object *facts = self->notes->facts, *items = bale_json_get(facts, "items");
    bool valid = true;
    if (!facts || !bale_tiff_is_item(self->item))
        return BALE_OK;
    unescape(text);
    if (!items)
        items = bale_json_set(facts, "items", json_object_new_object(), &valid);
    bale_json_set(items, self->item, bale_tiff_item_value(text), &valid);
    return bale_allocated(valid, error);
}

/* A number for each band, which only together mark a pixel. They override any other. */
static void take_joint(bale_tiff_notes *notes, const char *text) {
    const char *at = text;
    int count = 0;
    for (const char *end; bale_parse_double(at, &end), end > at; at = end)
        count++;
    notes->jointly |= count == notes->count;
    for (int i = 0; count == notes->count && i < count; i++) {
        notes->bands[i].nodata = bale_float(bale_parse_double(text, &text));
        notes->bands[i].has_nodata = true;
    }
}

static bale_status end(void *user, const bale_xml_element *element, bale_error *error) {
    parser *self = user;
    const char *role = self->role;
    bale_status status = BALE_OK;
    if (self->foreign || element->depth > 3 || (self->notes->jointly && *role == 'N'))
        status = BALE_OK;
    else if (self->band >= 0 && self->band < self->notes->count)
        status = take_of_band(self, element, error);
    else if (self->band < 0 && strcmp(role, "NODATA_VALUES") == 0)
        take_joint(self->notes, element->text);
    else if (element->depth == 2 && (!strcmp(role, "SRS") || !strcmp(role, "GeoTransform")))
        status = take_fact(self, element->text, error);
    else if (element->depth == 2 && *self->item)
        status = take_item(self, element->text, error);
    *self->role = *self->item = '\0';
    return status;
}

bale_status bale_tiff_read_notes(bale_tiff_notes *notes, bale_context *context, json_object *nodata,
                                 json_object *metadata, const char *auxiliary, bale_error *error) {
    bale_tiff_band plain = {.scale = 1};
    plain.has_nodata = bale_json_to_number(&plain.nodata, nodata);
    for (int i = 0; i < notes->count; i++)
        notes->bands[i] = plain;
    notes->jointly = false;
    const char *text =
        json_object_is_type(metadata, json_type_string) ? json_object_get_string(metadata) : "";
    bale_status status = BALE_OK;
    const bool about_values = strstr(text, "role=") || strstr(text, "NODATA_VALUES");
    if (about_values || (notes->facts && strstr(text, "<Item ")))
        status = bale_xml_parse(context, text, start, end, &(parser){notes}, error);
    if (status == BALE_ERROR_CORRUPT && !about_values)
        status = BALE_OK;
    BALE_TRY(BALE_EXPLAIN(status, error, "GDAL_METADATA"));
    if (auxiliary)
        status = bale_xml_parse(context, auxiliary, start, end, &(parser){notes}, error);
    return BALE_EXPLAIN(status, error, "the .aux.xml beside it");
}
