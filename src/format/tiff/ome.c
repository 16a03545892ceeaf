/* OME-TIFF. Each Pixels element gives the order and the lengths of an image's axes, and its
 * TiffData say which page holds which plane:
 *
 *     <Pixels DimensionOrder="XYZCT" SizeZ="2" SizeC="3" SizeT="1" ...>
 *         <TiffData IFD="4" FirstC="0" PlaneCount="2"/> ...
 *
 * is an array (C, Z, Y, X) whose first two planes are the pages 4 and 5. An image that lacks
 * planes, or has some in other files, is not made, and its pages remain a plain stack, which
 * keeps the size of its pixels. */
#include "format/tiff/contents.h"

#include "base/memory.h"
#include "base/text.h"
#include "convention/image.h"
#include "format/tiff/axes.h"
#include "format/tiff/xml.h"

typedef struct parser {
    bale_tiff_contents *contents;
    bale_file *file;
    bale_tiff_listed *listed;
    int64_t count;
    int64_t allowance; /* of planes still to place, so that false claims take no time */
    char uuid[64];     /* the file's own */
    int64_t images;    /* that the description has had so far */

    /* The present image. */
    bool valid;
    char names[4];
    int64_t lengths[3], planes; /* `planes` is 0 until its first TiffData */
    int64_t samples;
    bool has_names; /* of channels */
    int64_t *pages; /* for each plane, its index plus one */
    json_object *facts;
} parser;

static bale_status start_image(parser *self, const bale_xml_element *element, bale_error *error) {
    const char *order = bale_xml_get(element, "DimensionOrder");
    self->valid = strlen(order) == 5 && strncmp(order, "XY", 2) == 0 && strchr(order, 'Z') &&
                  strchr(order, 'C') && strchr(order, 'T');
    self->images++;
    self->planes = 0;
    self->samples = 1;
    self->has_names = false;
    for (int axis = 0; self->valid && axis < 3; axis++) {
        self->names[axis] = order[4 - axis];
        self->lengths[axis] =
            bale_xml_count(element, (char[]){'S', 'i', 'z', 'e', order[4 - axis], 0}, -1);
        self->valid = self->lengths[axis] > 0;
    }
    json_object_put(self->facts);
    bool stored = (self->facts = json_object_new_object()) != NULL;
    for (const char **pair = element->attributes; *pair; pair += 2) {
        if (strncmp(*pair, "PhysicalSize", 12) != 0 && strncmp(*pair, "TimeIncrement", 13) != 0)
            continue;
        const char *end;
        const double number = bale_parse_double(pair[1], &end);
        bale_json_set(self->facts, *pair,
                      *end || end == pair[1] ? json_object_new_string(pair[1])
                                             : bale_json_number(bale_float(number)),
                      &stored);
    }
    return bale_allocated(stored, error);
}

/* A channel without a name has an empty one, if any other has a name. */
static bale_status add_channel(parser *self, const bale_xml_element *element, bale_error *error) {
    json_object *names = bale_json_get(self->facts, BALE_CHANNEL_NAMES);
    bool stored = true;
    if (!names)
        names = bale_json_set(self->facts, BALE_CHANNEL_NAMES, json_object_new_array(), &stored);
    bale_json_append(names, json_object_new_string(bale_xml_get(element, "Name")), &stored);
    self->has_names |= *bale_xml_get(element, "Name") != '\0';
    self->samples = bale_xml_count(element, "SamplesPerPixel", 1);
    return bale_allocated(stored, error);
}

/* SizeC counts the samples of a pixel too. */
static bale_status count_planes(parser *self, bale_error *error) {
    int64_t *channels = &self->lengths[strchr(self->names, 'C') - self->names];
    self->valid = self->samples > 0 && *channels % self->samples == 0;
    *channels /= self->valid ? self->samples : 1;
    self->planes = bale_volume(3, self->lengths);
    self->valid &= self->planes <= bale_min(self->count, self->allowance);
    if (!self->valid)
        return BALE_OK;
    self->allowance -= self->planes;
    BALE_TRY(BALE_RESERVE(self->pages, self->file->context, self->planes, error));
    memset(self->pages, 0, (size_t)self->planes * sizeof *self->pages);
    return BALE_OK;
}

static void place_planes(parser *self, const bale_xml_element *element) {
    int64_t index[3];
    for (int axis = 0; axis < 3; axis++) {
        index[axis] =
            bale_xml_count(element, (char[]){'F', 'i', 'r', 's', 't', self->names[axis], 0}, 0);
        self->valid &= index[axis] >= 0 && index[axis] < self->lengths[axis];
    }
    if (!self->valid)
        return;
    const int64_t first = bale_flat_index(3, index, self->lengths),
                  page = bale_xml_count(element, "IFD", 0);
    const int64_t given = bale_xml_count(
        element, "PlaneCount",
        bale_xml_count(element, "NumPlanes", *bale_xml_get(element, "IFD") ? 1 : self->count));
    const int64_t count = bale_min(given, self->planes - first);
    self->valid = page >= 0 && page + count <= self->count;
    for (int64_t i = 0; self->valid && i < count; i++) {
        self->valid = !self->pages[first + i];
        self->pages[first + i] = page + i + 1;
    }
}

static bool are_alike(const parser *self, int64_t a, int64_t b) {
    const bale_tiff_listed *one = &self->listed[a], *other = &self->listed[b];
    return !memcmp(&one->page, &other->page, sizeof one->page) && !one->mask && !other->mask;
}

static bale_status end_image(parser *self, bale_error *error) {
    bale_context *context = self->file->context;
    for (int64_t i = 0; self->valid && i < self->planes; i++)
        self->valid = self->pages[i] && are_alike(self, *self->pages - 1, self->pages[i] - 1) &&
                      self->listed[self->pages[i] - 1].page.width;
    if (!self->valid || !self->planes)
        return BALE_OK;
    self->valid = false;
    BALE_TRY(bale_tiff_add_image(self->contents, context, error));
    bale_tiff_image *image = &self->contents->images[self->contents->count - 1];
    if (!self->has_names)
        json_object_object_del(self->facts, BALE_CHANNEL_NAMES);
    image->facts = self->facts;
    self->facts = NULL;
    for (int64_t i = 0; i < self->planes; i++)
        BALE_TRY(bale_tiff_add_page(image, context, self->listed, self->pages[i] - 1, error));
    image->pixels.axes = bale_tiff_named_axes(self->names, self->lengths, &image->pixels.page);
    return BALE_OK;
}

static bale_status start(void *user, const bale_xml_element *element, bale_error *error) {
    parser *self = user;
    const char *name = element->name;
    if (element->depth == 1)
        bale_text_append(self->uuid, sizeof self->uuid, "%s", bale_xml_get(element, "UUID"));
    if (element->depth == 3 && strcmp(name, "Pixels") == 0)
        return start_image(self, element, error);
    if (!self->valid)
        return BALE_OK;
    if (strcmp(name, "Channel") == 0)
        BALE_TRY(add_channel(self, element, error));
    if (strcmp(name, "TiffData") == 0 && !self->planes)
        BALE_TRY(count_planes(self, error));
    if (strcmp(name, "TiffData") == 0)
        place_planes(self, element);
    if (strcmp(name, "UUID") == 0 && !*self->uuid) {
        const char *slash = strrchr(self->file->path, '/');
        self->valid =
            strcmp(bale_xml_get(element, "FileName"), slash ? slash + 1 : self->file->path) == 0;
    }
    return BALE_OK;
}

static bale_status end(void *user, const bale_xml_element *element, bale_error *error) {
    parser *self = user;
    if (strcmp(element->name, "UUID") == 0 && *self->uuid)
        self->valid &= strstr(element->text, self->uuid) != NULL;
    return element->depth == 3 && strcmp(element->name, "Pixels") == 0 ? end_image(self, error)
                                                                       : BALE_OK;
}

bale_status bale_tiff_add_ome_images(bale_tiff_contents *contents, bale_file *file,
                                     const char *description, bale_tiff_listed *listed,
                                     int64_t count, bale_error *error) {
    parser self = {contents, file, listed, count, 16 * count + BALE_MIB};
    const bale_status status = bale_xml_parse(file->context, description, start, end, &self, error);
    bale_free(self.pages);
    if (self.facts && self.images == 1) {
        json_object_object_del(self.facts, BALE_CHANNEL_NAMES);
        contents->unplaced = json_object_get(self.facts);
    }
    json_object_put(self.facts);
    return status == BALE_ERROR_CORRUPT ? BALE_OK : status;
}
