#include "format/tiff/directory.h"

#include "base/memory.h"
#include "base/number.h"

enum { MAX_TAGS = 4096 }; /* libtiff's own limit */

/* By TIFF's number for a type: NumPy's kind, and the size of a value. A fraction has two parts. */
static const struct {
    char kind;
    int size;
} types[] = {[TIFF_BYTE] = {'u', 1},   [TIFF_ASCII] = {'u', 1},     [TIFF_SHORT] = {'u', 2},
             [TIFF_LONG] = {'u', 4},   [TIFF_RATIONAL] = {'u', 8},  [TIFF_SBYTE] = {'i', 1},
             [TIFF_SSHORT] = {'i', 2}, [TIFF_UNDEFINED] = {'u', 1}, [TIFF_SLONG] = {'i', 4},
             [TIFF_FLOAT] = {'f', 4},  [TIFF_SRATIONAL] = {'i', 8}, [TIFF_DOUBLE] = {'f', 8},
             [TIFF_IFD] = {'u', 4},    [TIFF_LONG8] = {'u', 8},     [TIFF_SLONG8] = {'i', 8},
             [TIFF_IFD8] = {'u', 8}};

static uint64_t load(const bale_tiff_directory *self, const void *bytes, int size) {
    return (self->big_endian ? bale_load_be : bale_load_le)(bytes, (size_t)size);
}

static int64_t as_size(uint64_t value) { return value > INT64_MAX ? INT64_MAX : (int64_t)value; }

bale_status bale_tiff_read(bale_tiff_directory *self, void *data, int64_t size, int64_t offset,
                           bale_error *error) {
    const int64_t total = self->file->state.size, half = BALE_TIFF_WINDOW / 2;
    if (offset < 0 || size > total - offset)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is damaged or cut short");
    if (offset < self->window_start || offset + size > self->window_start + self->window_size) {
        if (size > half)
            return bale_file_read(self->file, data, size, offset, error);
        self->window_start = offset / half * half;
        self->window_size = 0;
        const int64_t length = bale_min(BALE_TIFF_WINDOW, total - self->window_start);
        BALE_TRY(bale_file_read(self->file, self->window, length, self->window_start, error));
        self->window_size = length;
    }
    memcpy(data, self->window + (offset - self->window_start), (size_t)size);
    return BALE_OK;
}

bale_status bale_tiff_directory_open(bale_tiff_directory *self, bale_file *file,
                                     bale_error *error) {
    uint8_t header[16];
    *self = (bale_tiff_directory){file};
    BALE_TRY(bale_tiff_read(self, header, sizeof header, 0, error));
    self->big_endian = *header == 'M';
    self->word = load(self, header + 2, 2) == TIFF_VERSION_BIG ? 8 : 4;
    self->first = load(self, header + self->word, self->word);
    return BALE_OK;
}

void bale_tiff_directory_close(bale_tiff_directory *self) {
    bale_free(self->entries);
    self->entries = NULL;
}

/* A tag of an unknown type is to be skipped. MetaMorph counts records in the place of numbers. */
static void add_entry(bale_tiff_directory *self, const uint8_t *bytes) {
    const uint8_t *value = bytes + 4 + self->word;
    bale_tiff_entry entry = {(uint16_t)load(self, bytes, 2), (uint16_t)load(self, bytes + 2, 2),
                             as_size(load(self, bytes + 4, self->word))};
    if (entry.type >= BALE_COUNT(types) || !types[entry.type].size)
        return;
    if (entry.tag == BALE_TIFF_UIC1 || entry.tag == BALE_TIFF_UIC2) {
        entry.count = bale_size_mul(entry.count, entry.tag == BALE_TIFF_UIC1 ? 2 : 6);
        entry.type = TIFF_LONG;
    }
    entry.size = bale_size_mul(entry.count, types[entry.type].size);
    entry.is_inline = entry.size <= self->word;
    entry.offset = entry.is_inline ? 0 : as_size(load(self, value, self->word));
    memcpy(entry.own, value, (size_t)self->word);
    self->entries[self->count++] = entry;
}

bale_status bale_tiff_directory_read(bale_tiff_directory *self, uint64_t offset,
                                     bale_error *error) {
    if (offset && offset == self->offset)
        return BALE_OK;
    const int count_size = self->word == 8 ? 8 : 2, entry_size = 4 + 2 * self->word;
    uint8_t bytes[20];
    int64_t at = as_size(offset);
    self->offset = 0;
    self->count = 0;
    if (!offset)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it has no pages");
    BALE_TRY(bale_tiff_read(self, bytes, count_size, at, error));
    const int64_t count = as_size(load(self, bytes, count_size));
    if (count > MAX_TAGS)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "a page claims %lld tags; the limit is %d",
                         (long long)count, MAX_TAGS);
    BALE_TRY(BALE_RESERVE(self->entries, self->file->context, count + 1, error));
    at += count_size;
    for (int i = 0; i < count; i++, at += entry_size) {
        BALE_TRY(bale_tiff_read(self, bytes, entry_size, at, error));
        add_entry(self, bytes);
    }
    memset(bytes, 0, sizeof bytes); /* some programs end the file without the last link */
    if (at < self->file->state.size)
        BALE_TRY(bale_tiff_read(self, bytes, self->word, at, error));
    self->next = load(self, bytes, self->word);
    self->offset = offset;
    return BALE_OK;
}

const bale_tiff_entry *bale_tiff_find(const bale_tiff_directory *self, int tag) {
    for (int i = 0; i < self->count; i++)
        if (self->entries[i].tag == tag)
            return &self->entries[i];
    return NULL;
}

uint32_t bale_tiff_scalar(const bale_tiff_directory *self, int tag, uint32_t otherwise) {
    const bale_tiff_entry *entry = bale_tiff_find(self, tag);
    return entry && entry->count && entry->is_inline
               ? (uint32_t)load(self, entry->own, types[entry->type].size)
               : otherwise;
}

static bale_status read_values(void *data, bale_tiff_directory *self, const bale_tiff_entry *entry,
                               int64_t start, int64_t size, bale_error *error) {
    if (!entry->is_inline)
        return bale_tiff_read(self, data, size, bale_size_add(entry->offset, start), error);
    memcpy(data, entry->own + start, (size_t)size);
    return BALE_OK;
}

bale_status bale_tiff_integer(uint64_t *value, bale_tiff_directory *self,
                              const bale_tiff_entry *entry, int64_t index, bale_error *error) {
    if (!entry || index >= entry->count)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is damaged: a tag is missing or too short");
    uint8_t bytes[8];
    const int size = types[entry->type].size;
    BALE_TRY(read_values(bytes, self, entry, bale_size_mul(index, size), size, error));
    *value = load(self, bytes, size);
    return BALE_OK;
}

bale_status bale_tiff_bytes(char **bytes, bale_tiff_directory *self, const bale_tiff_entry *entry,
                            bale_error *error) {
    *bytes = NULL;
    if (!entry->is_inline && entry->size > self->file->state.size - entry->offset)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "it is damaged or cut short: its tag %d lies beyond its end", entry->tag);
    if (entry->size > BALE_TIFF_MAX_TEXT)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its tag %d has more than the limit of 64 MiB", entry->tag);
    BALE_TRY(BALE_NEW_BYTES(*bytes, self->file->context, entry->size + 1, error));
    (*bytes)[entry->size] = '\0';
    return read_values(*bytes, self, entry, 0, entry->size, error);
}

bale_number bale_tiff_number(const bale_tiff_directory *self, const bale_tiff_entry *entry,
                             const char *bytes, int64_t index) {
    const bool fraction = entry->type == TIFF_RATIONAL || entry->type == TIFF_SRATIONAL;
    const int size = types[entry->type].size >> fraction;
    const bale_dtype *dtype = bale_dtype_find(types[entry->type].kind, (size_t)size);
    bytes += index * types[entry->type].size;
    const bale_number first = bale_number_load(dtype, &(uint64_t){load(self, bytes, size)});
    if (!fraction)
        return first;
    const double divisor =
        bale_number_value(bale_number_load(dtype, &(uint64_t){load(self, bytes + size, size)}));
    return bale_float(divisor == 0 ? 0 : bale_number_value(first) / divisor);
}
