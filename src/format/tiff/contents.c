/* Directories form a chain, and each can have more below it (SubIFDs). An overview is left out, a
 * mask belongs to the page before or above it, and the other pages are sorted by their geometry. */
#include "format/tiff/contents.h"

#include "base/memory.h"
#include "base/table.h"
#include "format/tiff/axes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MAX_DIRECTORIES (INT64_C(1) << 20)
#define MAX_TAG_BYTES (1024 * BALE_MIB)

typedef struct walk {
    bale_tiff_client *client;
    bale_context *context;
    bale_tiff_listed *listed;
    int64_t count;
    int64_t chain; /* how many of them are in the main chain */
    int64_t tag_bytes;
    bale_table seen;
} walk;

/* A tag that lies beyond the file is never read. */
static bale_status count_tags(walk *self, bale_error *error) {
    const bale_tiff_directory *directory = &self->client->directory;
    for (int i = 0; i < directory->count; i++) {
        const bale_tiff_entry *entry = &directory->entries[i];
        const bool within = entry->size <= directory->file->state.size - entry->offset;
        self->tag_bytes = bale_size_add(self->tag_bytes + 12, within ? entry->size : 0);
        if (self->tag_bytes > MAX_TAG_BYTES)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "its tags have more than the limit of 1 GiB in all");
    }
    return BALE_OK;
}

/* Lists the chain from `offset` on, up to a directory that is listed already. */
static bale_status list_chain(walk *self, uint64_t offset, bale_error *error) {
    bale_tiff_directory *directory = &self->client->directory;
    for (; offset && bale_table_get(&self->seen, offset, 0) < 0; offset = directory->next) {
        if (self->count == MAX_DIRECTORIES)
            return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                             "it has more than the limit of %lld pages", (long long)self->count);
        BALE_TRY(bale_context_check_cancel(self->context, error));
        BALE_TRY(bale_table_put(&self->seen, self->context, offset, 0, self->count, error));
        BALE_TRY(bale_tiff_directory_read(directory, offset, error));
        BALE_TRY(count_tags(self, error));
        BALE_TRY(BALE_RESERVE(self->listed, self->context, self->count + 1, error));
        self->listed[self->count++] =
            (bale_tiff_listed){offset, .sort = bale_tiff_scalar(directory, TIFFTAG_SUBFILETYPE, 0)};
    }
    return BALE_OK;
}

/* MetaMorph's stacks, and those that tifffile calls truncated; of bits, it truncates none. */
static bale_status find_if_alone(bool *alone, bale_tiff_directory *directory, bale_error *error) {
    const bale_tiff_entry *planes = bale_tiff_find(directory, BALE_TIFF_UIC2),
                          *entry = bale_tiff_find(directory, TIFFTAG_IMAGEDESCRIPTION);
    uint64_t first = 0;
    char *text = NULL;
    bale_status status = BALE_OK;
    if (entry && entry->count)
        status = bale_tiff_integer(&first, directory, entry, 0, error);
    if (first == '{' && bale_tiff_scalar(directory, TIFFTAG_BITSPERSAMPLE, 1) > 1)
        status = bale_tiff_bytes(&text, directory, entry, error);
    *alone = (planes && planes->count > 6) ||
             (status == BALE_OK && text && strstr(text, BALE_TIFF_TRUNCATED));
    bale_free(text);
    return status;
}

static bale_status examine(walk *self, int64_t index, bale_error *error) {
    bale_tiff_listed *own = &self->listed[index];
    BALE_TRY(bale_context_check_cancel(self->context, error));
    BALE_TRY(bale_tiff_client_turn(&own->page, self->client, own->offset, error));
    return find_if_alone(&own->alone, &self->client->directory, error);
}

/* Examines the directories from `first` on. `owner` is the page above them, or -1. */
static bale_status examine_all(walk *self, int64_t first, int64_t end, int64_t owner,
                               bale_error *error) {
    for (int64_t i = first; i < end; i++) {
        bale_tiff_listed *own = &self->listed[i], *above = owner < 0 ? NULL : &self->listed[owner];
        if (own->sort & FILETYPE_REDUCEDIMAGE)
            continue;
        BALE_TRY(examine(self, i, error));
        own->taken = own->sort & FILETYPE_MASK && above && !above->mask &&
                     above->page.width == own->page.width &&
                     above->page.height == own->page.height && above->page.depth == own->page.depth;
        if (own->taken)
            above->mask = i;
        else
            owner = i;
    }
    return BALE_OK;
}

static bale_status list_below(walk *self, int64_t parent, bale_error *error) {
    bale_tiff_directory *directory = &self->client->directory;
    BALE_TRY(bale_tiff_directory_read(directory, self->listed[parent].offset, error));
    const bale_tiff_entry *found = bale_tiff_find(directory, TIFFTAG_SUBIFD);
    const bale_tiff_entry entry = found ? *found : (bale_tiff_entry){0};
    const int64_t first = self->count;
    for (int64_t i = 0; i < entry.count; i++) {
        uint64_t offset;
        BALE_TRY(bale_tiff_integer(&offset, directory, &entry, i, error));
        BALE_TRY(list_chain(self, offset, error));
    }
    return examine_all(self, first, self->count, parent, error);
}

bale_status bale_tiff_add_image(bale_tiff_contents *self, bale_context *context,
                                bale_error *error) {
    BALE_TRY(BALE_RESERVE(self->images, context, self->count + 1, error));
    self->images[self->count++] = (bale_tiff_image){0};
    return BALE_OK;
}

static bale_status push(bale_tiff_stack *stack, bale_context *context, bale_tiff_listed *own,
                        bale_error *error) {
    BALE_TRY(BALE_RESERVE(stack->offsets, context, stack->count + 1, error));
    stack->offsets[stack->count++] = own->offset;
    stack->page = own->page;
    own->taken = true;
    return BALE_OK;
}

bale_status bale_tiff_add_page(bale_tiff_image *image, bale_context *context,
                               bale_tiff_listed *listed, int64_t index, bale_error *error) {
    BALE_TRY(push(&image->pixels, context, &listed[index], error));
    return listed[index].mask ? push(&image->mask, context, &listed[listed[index].mask], error)
                              : BALE_OK;
}

static bale_status add_ome_images(bale_tiff_contents *contents, walk *self, bale_error *error) {
    bale_tiff_directory *directory = &self->client->directory;
    BALE_TRY(bale_tiff_directory_read(directory, directory->first, error));
    const bale_tiff_entry *entry = bale_tiff_find(directory, TIFFTAG_IMAGEDESCRIPTION);
    char *text = NULL;
    json_object *utf8 = NULL;
    bale_status status = entry ? bale_tiff_bytes(&text, directory, entry, error) : BALE_OK;
    if (status == BALE_OK && text && strstr(text, "OME>"))
        status = bale_allocated((utf8 = bale_json_string(text, (size_t)entry->size)), error);
    bale_free(text);
    if (utf8)
        status = bale_tiff_add_ome_images(contents, directory->file, json_object_get_string(utf8),
                                          self->listed, self->chain, error);
    json_object_put(utf8);
    return status;
}

static bale_status add_alike(bale_tiff_contents *contents, walk *self, bale_table *sorts,
                             bale_error *error) {
    for (int64_t i = 0; i < self->count; i++) {
        const bale_tiff_listed *own = &self->listed[i];
        if (own->taken || own->sort & FILETYPE_REDUCEDIMAGE)
            continue;
        const bale_tiff_page both[] = {own->page, own->mask ? self->listed[own->mask].page
                                                            : (bale_tiff_page){0}};
        const XXH128_hash_t key = XXH3_128bits(both, sizeof both);
        int64_t number = own->alone ? -1 : bale_table_get(sorts, key.low64, key.high64);
        if (number < 0) {
            number = contents->count;
            BALE_TRY(bale_tiff_add_image(contents, self->context, error));
        }
        if (!own->alone)
            BALE_TRY(bale_table_put(sorts, self->context, key.low64, key.high64, number, error));
        BALE_TRY(
            bale_tiff_add_page(&contents->images[number], self->context, self->listed, i, error));
    }
    return BALE_OK;
}

static bale_status find(bale_tiff_contents *contents, walk *self, bale_table *sorts,
                        bale_error *error) {
    bale_tiff_directory *directory = &self->client->directory;
    BALE_TRY(bale_tiff_directory_read(directory, directory->first, error));
    BALE_TRY(list_chain(self, directory->first, error));
    if (directory->next)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is damaged: its pages form a loop");
    if (directory->word == 4 && directory->file->state.size > UINT32_MAX && self->count > 1 &&
        bale_tiff_directory_read(directory, directory->first, NULL) == BALE_OK &&
        bale_tiff_find(directory, BALE_TIFF_LSM_INFO))
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it is an LSM file of over 4 GiB, whose offsets wrap around");
    self->chain = self->count;
    BALE_TRY(examine_all(self, 0, self->chain, -1, error));
    BALE_TRY(add_ome_images(contents, self, error));
    /* What OME puts below a page are its overviews, whether or not they say so. */
    for (int64_t i = 0; i < self->count; i++)
        if (!self->listed[i].taken)
            BALE_TRY(list_below(self, i, error));
    BALE_TRY(add_alike(contents, self, sorts, error));
    if (contents->count && !contents->images->facts)
        contents->images->facts = json_object_get(contents->unplaced);
    if (contents->count)
        return BALE_OK;
    /* A file of overviews alone stands for its largest, which come first. */
    for (int64_t i = 0; i < self->chain; i++) {
        BALE_TRY(examine(self, i, error));
        if (!memcmp(&self->listed[i].page, &self->listed->page, sizeof(bale_tiff_page)))
            self->listed[i].sort = 0;
    }
    return add_alike(contents, self, sorts, error);
}

bale_status bale_tiff_find_contents(bale_tiff_contents *contents, bale_tiff_client *client,
                                    bale_error *error) {
    walk self = {client, client->directory.file->context};
    bale_table sorts = {0};
    const bale_status status = find(contents, &self, &sorts, error);
    bale_table_free(&sorts);
    bale_table_free(&self.seen);
    bale_free(self.listed);
    return status;
}

void bale_tiff_contents_free(bale_tiff_contents *self) {
    while (self->count > 0) {
        bale_tiff_image *image = &self->images[--self->count];
        bale_free(image->pixels.offsets);
        bale_free(image->mask.offsets);
        json_object_put(image->facts);
    }
    bale_free(self->images);
    json_object_put(self->unplaced);
    self->images = NULL;
    self->unplaced = NULL;
}
