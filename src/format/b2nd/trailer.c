/* Older releases of C-Blosc2 destroy a file with more than 16 attributes when they write to it, and
 * crash on a name over 31 bytes. What exceeds either limit goes into one reserved attribute. */
#include "format/b2nd/trailer.h"

#include "base/memory.h"

enum { MAX_ENTRIES = 16, MAX_NAME = 31, RECORD_VERSION = 1 };
enum { UNTUNED = 1, QUICK = 2, ROUNDS = 4 };
static const char overflow_name[] = "bale_attributes";

int64_t bale_trailer_bound(const bale_attributes *attributes) {
    return 512 + (attributes ? attributes->bytes : 0);
}

/* The attributes that get entries of their own. */
typedef struct selection {
    const bale_attribute *items[MAX_ENTRIES];
    int count;
    int64_t others;
} selection;

static selection select_entries(const bale_attributes *attributes) {
    selection chosen = {.others = attributes ? attributes->count : 0};
    for (int64_t i = 0; attributes && i < attributes->count && chosen.count < MAX_ENTRIES; i++) {
        const char *name = attributes->items[i]->name;
        if (*name && strlen(name) <= MAX_NAME && strcmp(name, overflow_name) != 0)
            chosen.items[chosen.count++] = attributes->items[i];
    }
    chosen.count -= chosen.count == MAX_ENTRIES && chosen.others > MAX_ENTRIES;
    chosen.others -= chosen.count;
    return chosen;
}

static void put_sized(uint8_t **out, int mark, const void *bytes, int64_t size) {
    bale_put_number(out, mark, 4, size);
    bale_put_bytes(out, bytes, (size_t)size);
}

/* An uncompressed chunk with a map from the other names to their chunks. */
static void put_overflow(uint8_t **out, const bale_attributes *attributes,
                         const selection *chosen) {
    uint8_t *start = *out;
    *out += 5 + BALE_BLOSC_HEADER;
    bale_put_number(out, MARK_MAP32, 4, chosen->others);
    for (int64_t i = 0, next = 0; i < attributes->count; i++) {
        const bale_attribute *item = attributes->items[i];
        if (next < chosen->count && item == chosen->items[next]) {
            next++;
            continue;
        }
        put_sized(out, MARK_TEXT32, item->name, (int64_t)strlen(item->name));
        put_sized(out, MARK_BINARY32, item->chunk, item->size);
    }
    bale_blosc_header header = bale_blosc_header_for(&(bale_encoding){BALE_CODEC_NONE}, 1);
    header.flags |= BALE_BLOSC_MEMCPYED;
    header.stored_size = (int32_t)(*out - start - 5);
    header.raw_size = header.stored_size - BALE_BLOSC_HEADER;
    header.block_size = (int32_t)bale_min(header.raw_size, BALE_MIB);
    put_sized(&start, MARK_BINARY32, &header, sizeof header);
    bale_store_be(start - sizeof header - 4, 4, (uint64_t)header.stored_size);
}

static void put_record(uint8_t **out, const bale_frame *frame) {
    const bale_encoding *encoding = &frame->encoding;
    const int lead = encoding->tolerance != 0 ? sizeof encoding->tolerance : 0;
    bale_put_number(out, MARK_BINARY32, 4,
                    lead + RECORD_FACTS + frame->shape.ndim * GEOMETRY_AXIS_SIZE);
    bale_put_bytes(out, &encoding->tolerance, (size_t)lead);
    bale_put_bytes(out, &frame->live_size, 8);
    bale_put_bytes(out, &frame->origin, 8);
    bale_put_bytes(out, &frame->digest, 4);
    bale_put_byte(out, (int)encoding->favor);
    bale_put_byte(out, (encoding->untuned ? UNTUNED : 0) | (encoding->quick ? QUICK : 0) |
                           (lead ? ROUNDS : 0));
    bale_put_byte(out, RECORD_VERSION);
    for (int axis = 0; axis < frame->shape.ndim; axis++)
        bale_put_number(out, MARK_INT64, 8, frame->shape.length[axis]);
}

bale_status bale_trailer_read_facts(bale_frame *frame, const uint8_t *facts, bale_error *error) {
    if (facts[RECORD_FACTS - 1] != RECORD_VERSION)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "a newer bale wrote it, in version %d of its format",
                         facts[RECORD_FACTS - 1]);
    frame->live_size = bale_clamp((int64_t)bale_load_le(facts, 8), 0, frame->data_size);
    frame->origin = bale_load_le(facts + 8, 8);
    frame->digest = (uint32_t)bale_load_le(facts + 16, 4);
    frame->encoding.favor = (bale_favor)bale_min(facts[20], BALE_FAVOR_SIZE);
    frame->encoding.untuned = facts[21] & UNTUNED;
    frame->encoding.quick = facts[21] & QUICK && frame->encoding.codec == BALE_CODEC_ZSTD;
    if (facts[21] & ROUNDS)
        memcpy(&frame->encoding.tolerance, facts - sizeof(double), sizeof(double));
    return BALE_OK;
}

int64_t bale_trailer_write(uint8_t *start, const bale_frame *frame,
                           const bale_attributes *attributes) {
    const selection chosen = select_entries(attributes);
    const int entries = chosen.count + (chosen.others > 0);
    uint8_t *out = start, *offsets[MAX_ENTRIES];
    bale_put_bytes(&out, (uint8_t[]){MARK_ARRAY + 4, 1, MARK_ARRAY + 3, MARK_UINT16, 0, 0}, 6);
    bale_put_number(&out, MARK_MAP16, 2, entries);
    for (int i = 0; i < entries; i++) {
        const char *name = i < chosen.count ? chosen.items[i]->name : overflow_name;
        bale_put_byte(&out, MARK_TEXT + (int)strlen(name));
        bale_put_bytes(&out, name, strlen(name));
        bale_put_number(&out, MARK_INT32, 4, 0);
        offsets[i] = out - 4;
    }
    bale_store_be(start + 4, 2, (uint64_t)(out - start - 3));
    bale_put_number(&out, MARK_ARRAY16, 2, entries + 1); /* no name points to the record */
    for (int i = 0; i < entries; i++) {
        bale_store_be(offsets[i], 4, (uint64_t)(out - start));
        if (i < chosen.count)
            put_sized(&out, MARK_BINARY32, chosen.items[i]->chunk, chosen.items[i]->size);
        else
            put_overflow(&out, attributes, &chosen);
    }
    put_record(&out, frame);
    const int64_t size = out - start + TRAILER_TAIL;
    bale_put_number(&out, MARK_UINT32, 4, size);
    bale_put_number(&out, MARK_EXTENSION16, 1, FINGERPRINT_TYPE);
    bale_put_bytes(&out, FINGERPRINT_MAGIC, 4);
    return size;
}

static bale_status damaged(bale_error *error) {
    return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its attributes are damaged");
}

/* Where another writer has since made an entry of the same name, that one counts. */
static bale_status add_overflow(bale_attributes *list, bale_context *context, bale_fields map,
                                int64_t count, bale_error *error) {
    const int64_t entries = list->count;
    for (; count > 0; count--) {
        const bale_fields name = bale_take_sized(&map, MARK_TEXT32),
                          value = bale_take_sized(&map, MARK_BINARY32);
        if (map.bad)
            return damaged(error);
        bool shadowed = false;
        for (int64_t i = 0; i < bale_min(entries, 2 * MAX_ENTRIES); i++)
            shadowed |= bale_fields_spell(name, list->items[i]->name);
        if (!shadowed)
            BALE_TRY(bale_attributes_add(list, context, (const char *)name.data, name.size,
                                         value.data, value.size, error));
    }
    return BALE_OK;
}

static bale_status add_entries(bale_attributes *list, bale_context *context, bale_fields map,
                               int64_t count, bale_error *error) {
    for (; count > 0; count--) {
        bale_fields name, value = bale_take_entry(&map, &name);
        /* Entries that overlap could claim far more than the file holds. */
        if (!value.data || list->bytes > 2 * map.size)
            return damaged(error);
        if (!bale_fields_spell(name, overflow_name))
            BALE_TRY(bale_attributes_add(list, context, (const char *)name.data, name.size,
                                         value.data, value.size, error));
    }
    return BALE_OK;
}

bale_status bale_trailer_read_attributes(bale_attributes **attributes, bale_context *context,
                                         bale_fields trailer, bale_error *error) {
    enum { MAP_AT = 6, MAX_GROWTH = 256, LEAST_ENTRY = 10 };
    trailer.at = MAP_AT;
    const bale_fields packed = bale_find_entry(trailer, overflow_name);
    const int64_t entries = bale_take_number(&trailer, MARK_MAP16, 2);
    if (trailer.bad)
        return damaged(error);
    if (entries == 0)
        return BALE_OK;
    bale_bytes overflow = {0};
    if (packed.data)
        BALE_TRY(bale_attribute_decode(&overflow, context, packed.data, packed.size,
                                       MAX_GROWTH * packed.size, error));
    bale_fields map = {overflow.data, 0, (int64_t)overflow.size, false};
    const int64_t others = packed.data ? bale_take_number(&map, MARK_MAP32, 4) : 0;
    bale_status status = map.bad || others > map.size / LEAST_ENTRY
                             ? damaged(error)
                             : bale_attributes_new(attributes, context, entries + others, error);
    if (status == BALE_OK)
        status = add_entries(*attributes, context, trailer, entries, error);
    if (status == BALE_OK)
        status = add_overflow(*attributes, context, map, others, error);
    bale_bytes_release(&overflow);
    return status;
}
