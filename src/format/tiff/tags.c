#include "format/tiff/tags.h"

#include "base/memory.h"
#include "base/table.h"
#include "base/text.h"
#include "convention/geokeys.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <xxhash.h>

/* What the attributes of a stack may take in memory, and about what json-c takes for their parts.
 */
#define MAX_COST (512 * BALE_MIB)
enum { VALUE_COST = 128, OBJECT_COST = 1024 };

typedef enum form { PLAIN, LIST, TEXT, NUMBER, DIRECTORY } form;

typedef struct tag {
    uint16_t code;
    const char *name;
    form form;
} tag;

/* clang-format off */
static const tag tags[] = {
    {262, "PhotometricInterpretation"}, {269, "DocumentName"}, {270, "ImageDescription"},
    {271, "Make"}, {272, "Model"}, {274, "Orientation"}, {280, "MinSampleValue"},
    {281, "MaxSampleValue"}, {282, "XResolution"}, {283, "YResolution"}, {285, "PageName"},
    {286, "XPosition"}, {287, "YPosition"}, {290, "GrayResponseUnit"}, {291, "GrayResponseCurve"},
    {296, "ResolutionUnit"}, {297, "PageNumber"}, {301, "TransferFunction"}, {305, "Software"},
    {306, "DateTime"}, {315, "Artist"}, {316, "HostComputer"}, {318, "WhitePoint"},
    {319, "PrimaryChromaticities"}, {320, "ColorMap"}, {332, "InkSet"}, {333, "InkNames"},
    {338, "ExtraSamples", LIST}, {340, "SMinSampleValue"}, {341, "SMaxSampleValue"},
    {529, "YCbCrCoefficients"}, {531, "YCbCrPositioning"}, {532, "ReferenceBlackWhite"},
    {700, "XMP", TEXT}, {33432, "Copyright"}, {BALE_TIFF_PIXEL_SCALE, "ModelPixelScale"},
    {BALE_TIFF_UIC2, "UIC2tag"}, {BALE_TIFF_TIEPOINT, "ModelTiepoint"},
    {BALE_TIFF_TRANSFORMATION, "ModelTransformation"}, {BALE_TIFF_LSM_INFO, "CZ_LSMINFO"},
    {34665, "ExifTag", DIRECTORY}, {34675, "InterColorProfile"},
    {BALE_TIFF_GEO_KEYS, BALE_GEO_KEYS}, {BALE_TIFF_GEO_DOUBLES, BALE_GEO_DOUBLES, LIST},
    {BALE_TIFF_GEO_TEXTS, BALE_GEO_TEXTS}, {34853, "GPSTag", DIRECTORY},
    {BALE_TIFF_GDAL_METADATA, "GDAL_METADATA"}, {BALE_TIFF_GDAL_NODATA, "nodata", NUMBER},
    {50838, "IJMetadataByteCounts", LIST}, {50839, "IJMetadata"}, {50844, "RPCCoefficient"},
    {51123, "MicroManagerMetadata"}};

/* Ranges of the tags that give the shape, the type, the compression and the places of pixels or of
 * other directories; and Photoshop's layers, which are pixels themselves. */
static const uint16_t storage[][2] = {
    {254, 259}, {266, 266}, {273, 273}, {277, 279}, {284, 284}, {288, 289}, {292, 293}, {317, 317},
    {322, 325}, {330, 330}, {339, 339}, {347, 347}, {512, 521}, {530, 530}, {32997, 32998},
    {37724, 37724}, {40965, 40965}, {50674, 50674}};
/* clang-format on */

typedef struct reader {
    bale_tiff_directory *directory;
    int64_t cost;
    bool nested;
} reader;

typedef struct name {
    char text[40];
} name;

static tag tag_of(const bale_tiff_entry *entry) {
    for (int i = 0; i < BALE_COUNT(tags); i++)
        if (tags[i].code == entry->tag)
            return tags[i];
    return (tag){entry->tag};
}

int bale_tiff_tag_named(const char *text) {
    for (int i = 0; i < BALE_COUNT(tags); i++)
        if (strcmp(tags[i].name, text) == 0)
            return tags[i].code;
    return 0;
}

/* A second tag of one sort has a 1 after its name. Only its neighbour is looked at, as the tags of
 * a directory are sorted. */
static name name_of(const bale_tiff_directory *directory, int index) {
    const tag own = tag_of(&directory->entries[index]);
    const bool second = index && directory->entries[index - 1].tag == own.code;
    name found = {""};
    if (own.name)
        bale_text_append(found.text, sizeof found.text, "%s%s", own.name, second ? "1" : "");
    else
        bale_text_append(found.text, sizeof found.text, "%d%s", own.code, second ? "_1" : "");
    return found;
}

/* Programs copy private tags without what they point to, so only a known one can be damaged. */
static bool is_kept(const bale_tiff_directory *directory, const bale_tiff_entry *entry) {
    for (int i = 0; i < BALE_COUNT(storage); i++)
        if (entry->tag >= storage[i][0] && entry->tag <= storage[i][1])
            return false;
    return entry->size <= directory->file->state.size - entry->offset || tag_of(entry).name;
}

static bale_status charge(reader *self, int64_t cost, bale_error *error) {
    self->cost = bale_size_add(self->cost, cost);
    return self->cost <= MAX_COST
               ? BALE_OK
               : BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                           "its tags would take more than the limit of 512 MiB as attributes");
}

/* The strings of a tag that has several become lines. */
static json_object *text_of(char *bytes, int64_t size, form wanted) {
    int64_t kept = 0;
    bale_number number;
    for (int64_t i = 0; i < size; i++)
        if (bytes[i] || bytes[i + 1])
            bytes[kept++] = (char)(bytes[i] ? bytes[i] : '\n');
    bytes[kept] = '\0';
    return wanted == NUMBER && bale_parse_lone_number(&number, bytes)
               ? bale_json_number(number)
               : bale_json_string(bytes, (size_t)kept);
}

static bale_status hex_of(json_object **value, bale_context *context, const char *bytes,
                          int64_t size, bale_error *error) {
    char *text;
    BALE_TRY(BALE_NEW_BYTES(text, context, 2 * size + 1, error));
    for (int64_t i = 0; i < 2 * size; i++)
        text[i] = "0123456789abcdef"[(uint8_t)bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    *value = json_object_new_string_len(text, (int)(2 * size));
    bale_free(text);
    return bale_allocated(*value, error);
}

static bale_status read_all(json_object **object, reader *self, bale_error *error);

/* EXIF and GPS. A pointer that leads nowhere is as common as one in a private tag. */
static bale_status read_nested(json_object **value, reader *self, uint64_t offset,
                               bale_error *error) {
    bale_tiff_directory directory = *self->directory;
    reader inner = {&directory, self->cost, true};
    directory.entries = NULL;
    directory.offset = 0;
    bale_status status = bale_tiff_directory_read(&directory, offset, error);
    if (status == BALE_OK)
        status = read_all(value, &inner, error);
    bale_tiff_directory_close(&directory);
    self->cost = inner.cost;
    return status == BALE_ERROR_CORRUPT ? BALE_OK : status;
}

/* `*value` may stay null, and is to be put even if this fails. */
static bale_status value_of(json_object **value, reader *self, const bale_tiff_entry *entry,
                            char *bytes, bale_error *error) {
    const form wanted = tag_of(entry).form;
    const bool text = entry->type == TIFF_ASCII || wanted == TEXT,
               binary =
                   entry->type == TIFF_UNDEFINED || (entry->type == TIFF_BYTE && entry->count > 4);
    BALE_TRY(charge(self,
                    2 * VALUE_COST + (text     ? entry->size
                                      : binary ? 2 * entry->size
                                               : entry->count * VALUE_COST),
                    error));
    if (text)
        return bale_allocated((*value = text_of(bytes, entry->size, wanted)), error);
    if (binary)
        return hex_of(value, self->directory->file->context, bytes, entry->size, error);
    if (entry->count == 1 && wanted != LIST) {
        const bale_number number = bale_tiff_number(self->directory, entry, bytes, 0);
        return wanted == DIRECTORY && !self->nested
                   ? read_nested(value, self, number.u, error)
                   : bale_allocated((*value = bale_json_number(number)), error);
    }
    bool valid = (*value = json_object_new_array()) != NULL;
    for (int64_t i = 0; valid && i < entry->count; i++)
        bale_json_append(
            *value, bale_json_number(bale_tiff_number(self->directory, entry, bytes, i)), &valid);
    return bale_allocated(valid, error);
}

/* Sets the member for an entry, unless `known` has the print of its name and its bytes. */
static bale_status put_tag(json_object *object, reader *self, int index, const bale_table *known,
                           bale_table *noted, bale_error *error) {
    const bale_tiff_entry *entry = &self->directory->entries[index];
    const name own = name_of(self->directory, index);
    char *bytes;
    json_object *value = NULL;
    bale_status status = bale_tiff_bytes(&bytes, self->directory, entry, error);
    const XXH128_hash_t print =
        XXH3_128bits_withSeed(bytes, status == BALE_OK ? (size_t)entry->size : 0,
                              XXH3_64bits(own.text, strlen(own.text)) + entry->type);
    if (status == BALE_OK && noted)
        status = bale_table_put(noted, self->directory->file->context, print.low64, print.high64, 0,
                                error);
    if (status == BALE_OK && (!known || bale_table_get(known, print.low64, print.high64) < 0))
        status = value_of(&value, self, entry, bytes, error);
    bale_free(bytes);
    bool valid = true;
    if (value)
        bale_json_set(object, own.text, value, &valid);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

static bale_status put_tags(json_object **object, reader *self, const bale_table *known,
                            bale_table *noted, bale_error *error) {
    BALE_TRY(bale_allocated((*object = json_object_new_object()), error));
    for (int i = 0; i < self->directory->count; i++)
        if (is_kept(self->directory, &self->directory->entries[i]))
            BALE_TRY(put_tag(*object, self, i, known, noted, error));
    return BALE_OK;
}

static bale_status read_all(json_object **object, reader *self, bale_error *error) {
    return put_tags(object, self, NULL, NULL, error);
}

bale_status bale_tiff_read_tags(json_object **attributes, bale_tiff_directory *directory,
                                bale_error *error) {
    return read_all(attributes, &(reader){directory}, error);
}

/* Only tags that have names are looked for. Many programs name themselves just once. */
static bale_status put_lacking(json_object *own, json_object *first,
                               const bale_tiff_directory *directory, bale_error *error) {
    for (int i = 0; i < BALE_COUNT(tags); i++)
        if (tags[i].code != TIFFTAG_SOFTWARE && bale_json_get(first, tags[i].name) &&
            !bale_tiff_find(directory, tags[i].code))
            BALE_TRY(bale_allocated(json_object_object_add(own, tags[i].name, NULL) == 0, error));
    return BALE_OK;
}

/* A page that is like the one before shares its object. */
static bale_status add_page(json_object *pages, reader *self, const bale_table *known,
                            json_object *first, bale_error *error) {
    json_object *own, *last = json_object_array_get_idx(pages, json_object_array_length(pages) - 1);
    bale_status status = put_tags(&own, self, known, NULL, error);
    if (status == BALE_OK && first)
        status = put_lacking(own, first, self->directory, error);
    if (status == BALE_OK && json_object_equal(own, last)) {
        json_object_put(own);
        own = json_object_get(last);
    } else if (status == BALE_OK) {
        status = charge(self, OBJECT_COST, error);
    }
    bool valid = true;
    bale_json_append(pages, own, &valid);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

bale_status bale_tiff_add_page_tags(json_object *attributes, bale_tiff_directory *directory,
                                    const bale_tiff_stack *stack, bale_error *error) {
    if (stack->count == 1)
        return BALE_OK;
    reader self = {directory};
    bale_table known = {0};
    json_object *pages = json_object_new_array(), *first = NULL;
    bool valid = true, differ = false;
    bale_status status = bale_tiff_directory_read(directory, *stack->offsets, error);
    if (status == BALE_OK) /* this only notes the prints */
        status = put_tags(&first, &self, &known, &known, error);
    bale_json_append(pages, first, &valid);
    for (int64_t i = 1; status == BALE_OK && valid && i < stack->count; i++) {
        status = bale_context_check_cancel(directory->file->context, error);
        if (status == BALE_OK)
            status = bale_tiff_directory_read(directory, stack->offsets[i], error);
        if (status == BALE_OK)
            status =
                add_page(pages, &self, &known, stack->axes.described ? NULL : attributes, error);
        differ |= json_object_array_get_idx(pages, (size_t)i) != first;
    }
    if (status == BALE_OK && differ)
        bale_json_set(attributes, "pages", json_object_get(pages), &valid);
    json_object_put(pages);
    bale_table_free(&known);
    return status == BALE_OK ? bale_allocated(valid, error) : status;
}

json_object *bale_tiff_page_tag(json_object *attributes, int64_t page, const char *tag_name) {
    json_object *pages = bale_json_get(attributes, "pages"), *value;
    return pages && json_object_object_get_ex(json_object_array_get_idx(pages, (size_t)page),
                                              tag_name, &value)
               ? value
               : bale_json_get(attributes, tag_name);
}
