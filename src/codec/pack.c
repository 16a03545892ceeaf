#include "codec/pack.h"

#include "base/util.h"

enum { FOOTER = 8 }; /* the rows of payload, and the elements stored: 32 bits each */

static int64_t lane_size(int item_size) { return bale_max(item_size, 2); }

int64_t bale_pack_records_bound(int64_t items, int item_size) {
    /* The kernel writes a little past the end of a record. */
    return bale_ceil_div(items, BALE_RUN) * BALE_PACK_MAX_RECORD(lane_size(item_size)) + 32;
}

int64_t bale_pack_bound(int64_t items, int item_size) {
    return bale_round_up(items, BALE_PACK_GROUP) * lane_size(item_size) + BALE_PACK_ROW +
           bale_pack_records_bound(items, item_size) + FOOTER;
}

void bale_pack_begin(bale_pack_writer *writer, uint8_t *target, uint8_t *records) {
    memset(target, 0, BALE_PACK_ROW);
    writer->payload = target;
    writer->position = 0;
    writer->record = records;
}

int64_t bale_pack_finish(bale_pack_writer *writer, const uint8_t *records, int64_t items,
                         int item_size) {
    int64_t rows = bale_ceil_div((int64_t)writer->position, 8 * lane_size(item_size));
    size_t records_size = (size_t)(writer->record - records);
    uint8_t *end = writer->payload + rows * BALE_PACK_ROW;
    memcpy(end, records, records_size);
    end += records_size;
    bale_store_le(end, 4, (uint64_t)rows);
    bale_store_le(end + 4, 4, (uint64_t)items);
    return end + FOOTER - writer->payload;
}

bool bale_pack_open(bale_pack_reader *reader, const bale_block *block, const bale_dtype *dtype,
                    int64_t items, const bale_kernels *kernels) {
    if (block->size < FOOTER)
        return false;
    const uint8_t *footer = block->data + block->size - FOOTER;
    int64_t rows = (int64_t)bale_load_le(footer, 4), stored = (int64_t)bale_load_le(footer + 4, 4);
    if (rows * BALE_PACK_ROW > block->size - FOOTER || stored > items)
        return false;
    *reader = (bale_pack_reader){
        .cursor = {.payload = block->data,
                   .limit = (uint64_t)(rows * 8 * lane_size(dtype->size)),
                   .record = block->data + rows * BALE_PACK_ROW,
                   .records_end = footer},
        .decode = kernels->pack[dtype->type].decode,
        .stored = stored,
        .item_size = dtype->size,
    };
    return true;
}

bool bale_pack_next(bale_pack_reader *reader, void *values, int64_t count) {
    int64_t stored = bale_min(reader->stored, BALE_RUN);
    reader->stored -= stored;
    if (stored && !reader->decode(&reader->cursor, values, (size_t)stored))
        return false;
    if (values && stored < count)
        memset((uint8_t *)values + stored * reader->item_size, 0,
               (size_t)((count - stored) * reader->item_size));
    return true;
}
