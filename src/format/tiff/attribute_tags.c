/* Attributes that TIFF has a tag of text for go there, and the others into GDAL's XML, which gdal.c
 * reads. There a value is its text; or its JSON, if it is no text or would be mistaken for JSON. */
#include "format/tiff/writer.h"

#include "base/memory.h"
#include "base/number_text.h"
#include "format/tiff/gdal.h"
#include "format/tiff/tags.h"
#include "format/tiff/xml.h"

#include <stdio.h>
#include <stdlib.h>

static void put_of_band(FILE *xml, int64_t band, const char *name, const char *role,
                        const char *text) {
    if (!text || !*text)
        return;
    fprintf(xml, "  <Item name=\"%s\" sample=\"%lld\" role=\"%s\">", name, (long long)band, role);
    bale_xml_escape(xml, text, true);
    fputs("</Item>\n", xml);
}

static const char *text_of_band(const bale_tiff_writer *self, int64_t band, const char *name,
                                const char *plural) {
    json_object *list = bale_json_get(self->attributes, plural);
    if (bale_json_length(list) != self->samples)
        list = bale_json_get(self->attributes, name); /* rioxarray's is a list too */
    return bale_json_length(list) == self->samples
               ? json_object_get_string(json_object_array_get_idx(list, (size_t)band))
               : bale_json_text(self->attributes, name);
}

static void put_bands(FILE *xml, const bale_tiff_writer *self) {
    char scale[BALE_MAX_NUMBER_TEXT], offset[BALE_MAX_NUMBER_TEXT];
    bale_number_to_text(scale, BALE_FLOAT64, &self->scale);
    bale_number_to_text(offset, BALE_FLOAT64, &self->offset);
    for (int64_t band = 0; band < self->samples; band++) {
        if (self->scale != 1 || self->offset != 0) {
            put_of_band(xml, band, "OFFSET", "offset", offset);
            put_of_band(xml, band, "SCALE", "scale", scale);
        }
        put_of_band(xml, band, "UNITTYPE", "unittype",
                    text_of_band(self, band, "units", "band_units"));
        put_of_band(xml, band, "DESCRIPTION", "description",
                    text_of_band(self, band, "long_name", "band_names"));
    }
}

static bool put_item(FILE *xml, const char *name, json_object *value) {
    const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
    if (json_object_is_type(value, json_type_string)) {
        json_object *back = bale_tiff_item_value(json_object_get_string(value));
        text = json_object_equal(back, value) ? json_object_get_string(value) : text;
        json_object_put(back);
    }
    fputs("  <Item name=\"", xml);
    bale_xml_escape(xml, name, false);
    fputs("\">", xml);
    bale_xml_escape(xml, text ? text : "", true);
    fputs("</Item>\n", xml);
    return text;
}

static bool put_items(FILE *xml, const bale_tiff_writer *self) {
    json_object_iter each;
    bool valid = true;
    json_object_object_foreachC(self->attributes, each) {
        const bool with_bands =
            strcmp(each.key, "units") == 0 ||
            (strcmp(each.key, "long_name") == 0 && !bale_json_get(self->attributes, "band_names"));
        if (each.val && !with_bands && bale_tiff_is_item(each.key))
            valid &= put_item(xml, each.key, each.val);
    }
    put_bands(xml, self);
    return valid;
}

/* One that gives the axes of another file is no longer true. */
static bool is_plain_description(const char *text) {
    return text && *text != '{' && strncmp(text, "ImageJ=", 7) != 0 && !strstr(text, "OME>");
}

void bale_tiff_put_attributes(bale_tiff_writer *self) {
    static const char *const texts[] = {"DocumentName", "Make",         "Model",    "DateTime",
                                        "Artist",       "HostComputer", "Copyright"};
    static const char start[] = "<GDALMetadata>\n";
    bale_builder *in = self->in;
    for (int i = 0; i < BALE_COUNT(texts); i++)
        bale_tiff_put_text(&self->tags, bale_tiff_tag_named(texts[i]),
                           bale_json_text(self->attributes, texts[i]));
    const char *description = bale_json_text(self->attributes, "ImageDescription");
    if (is_plain_description(description))
        bale_tiff_put_text(&self->tags, TIFFTAG_IMAGEDESCRIPTION, description);

    char *text = NULL;
    size_t size = 0;
    FILE *xml = open_memstream(&text, &size);
    bool valid = xml && fputs(start, xml) >= 0 && put_items(xml, self);
    const bool any = valid && ftell(xml) > (long)strlen(start);
    if (xml) {
        valid &= fputs("</GDALMetadata>\n", xml) >= 0 && !ferror(xml);
        valid &= fclose(xml) == 0;
    }
    if (size >= BALE_TIFF_MAX_TEXT)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "its attributes exceed a TIFF's limit of 64 MiB");
    char *kept = BALE_STEP(in, bale_allocated(valid, in->error)) && any
                     ? bale_build_memory(in, (int64_t)size + 1, 1)
                     : NULL;
    if (kept)
        bale_tiff_put_text(&self->tags, BALE_TIFF_GDAL_METADATA, memcpy(kept, text, size));
    free(text);
}
