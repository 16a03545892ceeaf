/* netCDF's library neither tells where a variable lies nor reads from anything but a path, and it
 * gives zeros beyond the end of a file that is cut short. So the header is parsed here. */
#include "format/netcdf/classic.h"

#include "array/attribute_types.h"
#include "base/memory.h"
#include "format/netcdf/attribute.h"

enum { DIMENSIONS = 10, VARIABLES = 11, ATTRIBUTES = 12 }; /* the tags of the lists */
enum { MAX_NAME = 1024, MAX_HEADER_MIB = 256 };

/* After a failure all numbers are 0 and all strings empty. */
typedef struct parser {
    const bale_classic_header *header;
    int64_t at;
    bale_error *error;
    bale_status status;
    /* Only on the first trip, which fetches the bytes as it needs them. */
    bale_classic_header *growing;
    bale_file *file;
} parser;

static int64_t padded(int64_t size) { return bale_size_add(size, 3) / 4 * 4; }

static void require(parser *self, bool valid, const char *fault) {
    if (!valid && self->status == BALE_OK)
        self->status = BALE_FAIL(self->error, BALE_ERROR_CORRUPT, "it is damaged: %s", fault);
}

static bale_status fetch(bale_classic_header *header, bale_file *file, int64_t end,
                         bale_error *error) {
    if (end > file->state.size)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "it is damaged or cut short within its header");
    if (end > MAX_HEADER_MIB * BALE_MIB)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "its header has more than the limit of %d MiB", MAX_HEADER_MIB);
    const int64_t had = header->size, ahead = bale_clamp(7 * had, 4 * BALE_KIB, BALE_MIB),
                  size = bale_clamp(had + ahead, end, file->state.size);
    BALE_TRY(bale_grow(&header->bytes, file->context, size, error));
    header->size = size;
    return bale_file_read(file, header->bytes + had, size - had, had, error);
}

/* It lasts until the next call. */
static bale_string take_bytes(parser *self, int64_t size) {
    const int64_t start = self->at;
    self->at = bale_size_add(start, padded(size));
    if (self->status == BALE_OK && self->file && self->at > self->header->size)
        self->status = fetch(self->growing, self->file, self->at, self->error);
    return self->status == BALE_OK ? (bale_string){self->header->bytes + start, (size_t)size}
                                   : (bale_string){(const uint8_t *)"", 0};
}

/* Beyond INT64_MAX it is that. */
static int64_t take_number(parser *self, int size) {
    const bale_string bytes = take_bytes(self, size);
    const uint64_t number = bytes.size ? bale_load_be(bytes.data, bytes.size) : 0;
    return number > INT64_MAX ? INT64_MAX : (int64_t)number;
}

static int64_t take_count(parser *self) { return take_number(self, self->header->count_size); }

static int64_t start_list(parser *self, int tag) {
    const int64_t found = take_number(self, 4), count = take_count(self);
    require(self, found == tag || !count, "a list in its header has the wrong tag");
    return count;
}

typedef struct name {
    char text[2 * MAX_NAME + 1];
} name;

static name take_name(parser *self) {
    const int64_t size = take_count(self);
    name found;
    require(self, size <= MAX_NAME, "a name is too long");
    found.text[bale_as_utf8((uint8_t *)found.text, take_bytes(self, size))] = '\0';
    return found;
}

static void add_name(parser *self, bale_names *names) {
    const name found = take_name(self);
    if (self->status == BALE_OK)
        self->status = bale_names_add(names, self->file->context, self->error, "%s", found.text);
}

static const bale_dtype *take_dtype(parser *self) {
    static const char *const spellings[] = {"i1", "S1", "i2", "i4", "f4", "f8",
                                            "u1", "u2", "u4", "i8", "u8"};
    const int64_t type = take_number(self, 4);
    const bale_dtype *dtype = BALE_UINT8;
    require(self, type >= 1 && type <= BALE_COUNT(spellings), "it has an unknown type");
    if (self->status == BALE_OK)
        self->status = bale_parse_dtype(&dtype, spellings[type - 1], self->error);
    return dtype;
}

static bale_status add_attribute(json_object *attributes, bale_attribute_tally *tally,
                                 bale_context *context, const char *key, const bale_dtype *dtype,
                                 bale_string stored, bale_error *error) {
    const size_t size = (size_t)dtype->size;
    const bale_extents shape = {stored.size != size, {(int64_t)(stored.size / size)}};
    BALE_TRY(bale_attribute_tally_count(tally, error));
    if (dtype->kind == 'S') {
        bool valid = true;
        BALE_TRY(bale_attribute_tally_add_bytes(tally, (int64_t)stored.size, error));
        bale_json_set(attributes, key, bale_attribute_text(context, stored, true), &valid);
        return bale_allocated(valid, error);
    }
    uint8_t *items;
    BALE_TRY(bale_attribute_tally_add(tally, &shape, dtype->size, error));
    BALE_TRY(BALE_NEW_BYTES(items, context, (int64_t)stored.size, error));
    for (size_t at = 0; at < stored.size; at += size)
        bale_store_le(items + at, size, bale_load_be(stored.data + at, size));
    const bale_status status = bale_attribute_put(attributes, key, dtype, &shape, items, error);
    bale_free(items);
    return status;
}

/* Passes over them if `attributes` is null. */
static void take_attributes(json_object *attributes, parser *self) {
    bale_attribute_tally tally = {0};
    for (int64_t left = start_list(self, ATTRIBUTES); self->status == BALE_OK && left > 0; left--) {
        const name key = take_name(self);
        const bale_dtype *dtype = take_dtype(self);
        const bale_string stored = take_bytes(self, bale_size_mul(take_count(self), dtype->size));
        if (!attributes || self->status != BALE_OK)
            continue;
        self->status = add_attribute(attributes, &tally, bale_owner_of(self->header->bytes),
                                     key.text, dtype, stored, self->error);
        (void)BALE_EXPLAIN(self->status, self->error, "the attribute '%.100s'", key.text);
    }
}

bale_status bale_classic_attributes(json_object **attributes, const bale_classic_header *header,
                                    int64_t place, bale_error *error) {
    parser self = {header, place, error};
    BALE_TRY(bale_allocated((*attributes = json_object_new_object()), error));
    take_attributes(*attributes, &self);
    return self.status;
}

int64_t bale_classic_dimension(const bale_classic_header *header,
                               const bale_classic_variable *variable, int64_t axis) {
    return take_count(&(parser){header, variable->dimensions_place + axis * header->count_size});
}

static bale_status take_dimensions(parser *self) {
    bale_classic_header *header = self->growing;
    const int64_t count = start_list(self, DIMENSIONS);
    for (int64_t i = 0; self->status == BALE_OK && i < count; i++) {
        BALE_TRY(BALE_RESERVE(header->lengths, self->file->context, i + 1, self->error));
        add_name(self, &header->dimension_names);
        if ((header->lengths[i] = take_count(self)))
            continue;
        require(self, header->unlimited < 0, "it has two unlimited dimensions");
        header->unlimited = i;
    }
    return self->status;
}

/* The header's own size of it is of no use, since that may not fit its field. */
static bale_classic_variable take_variable(parser *self, int offset_size) {
    const bale_classic_header *header = self->header;
    bale_classic_variable variable = {.ndim = take_count(self), .size = 1};
    variable.dimensions_place = self->at;
    for (int64_t axis = 0; self->status == BALE_OK && axis < variable.ndim; axis++) {
        const int64_t dimension = take_count(self);
        require(self, dimension < header->dimension_names.count, "it lacks a variable's dimension");
        require(self, dimension != header->unlimited || !axis,
                "the unlimited dimension is not a variable's first");
        if (dimension == header->unlimited)
            variable.in_records = true;
        else if (self->status == BALE_OK)
            variable.size = bale_size_mul(variable.size, header->lengths[dimension]);
    }
    variable.attributes_place = self->at;
    take_attributes(NULL, self);
    variable.dtype = take_dtype(self);
    variable.size = bale_size_mul(variable.size, variable.dtype->size);
    take_count(self);
    variable.offset = take_number(self, offset_size);
    return variable;
}

/* A file that was written as a stream does not state how many `records` it has. */
static bale_status place_data(parser *self, int64_t records) {
    bale_classic_header *header = self->growing;
    const int64_t size = self->file->state.size;
    int64_t end = 0, record_end = 0; /* of the other variables, and of the first record */
    for (int64_t i = 0; i < header->variable_names.count; i++) {
        const bale_classic_variable *variable = &header->variables[i];
        int64_t *own_end = variable->in_records ? &record_end : &end;
        require(self, variable->offset >= self->at || (variable->in_records && !records),
                "a variable lies within the header");
        *own_end = bale_max(*own_end, bale_size_add(variable->offset, variable->size));
        if (variable->in_records) /* The only variable of a record has no padding. */
            header->record_size = header->record_size ? bale_size_add(padded(header->record_size),
                                                                      padded(variable->size))
                                                      : variable->size;
    }
    BALE_TRY(self->status);
    if (records == (header->count_size == 4 ? UINT32_MAX : INT64_MAX))
        records =
            record_end && size >= record_end ? 1 + (size - record_end) / header->record_size : 0;
    if (header->unlimited >= 0)
        header->lengths[header->unlimited] = records;
    if (records)
        end = bale_max(end,
                       bale_size_add(record_end, bale_size_mul(header->record_size, records - 1)));
    return size >= end ? BALE_OK
                       : BALE_FAIL(self->error, BALE_ERROR_CORRUPT,
                                   "it is cut short: %lld bytes of %lld are left", (long long)size,
                                   (long long)end);
}

bale_status bale_classic_read(bale_classic_header *header, bale_file *file, bale_error *error) {
    parser self = {header, 0, error, BALE_OK, header, file};
    const int64_t version = take_number(&self, 4) & 255;
    require(&self, version == 1 || version == 2 || version == 5, "its version is not 1, 2 or 5");
    header->count_size = version == 5 ? 8 : 4;
    header->unlimited = -1;
    const int64_t records = take_count(&self);
    BALE_TRY(take_dimensions(&self));
    header->attributes_place = self.at;
    take_attributes(NULL, &self);
    const int64_t count = start_list(&self, VARIABLES);
    for (int64_t i = 0; self.status == BALE_OK && i < count; i++) {
        BALE_TRY(BALE_RESERVE(header->variables, file->context, i + 1, error));
        add_name(&self, &header->variable_names);
        header->variables[i] = take_variable(&self, version == 1 ? 4 : 8);
    }
    return self.status == BALE_OK ? place_data(&self, records) : self.status;
}

void bale_classic_free(bale_classic_header *header) {
    bale_names_free(&header->dimension_names);
    bale_names_free(&header->variable_names);
    bale_free(header->bytes);
    bale_free(header->lengths);
    bale_free(header->variables);
}
