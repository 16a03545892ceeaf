/* The records of pack that stand for a run of one value. */
#ifndef BALE_KERNEL_PACK_CONSTANT_H
#define BALE_KERNEL_PACK_CONSTANT_H

#include "base/util.h"
#include "kernel/pack.h"

enum { BALE_PACK_ALL_FALSE = 0x80, BALE_PACK_ALL_TRUE };

/* Whether the next record is one of them. If so, gives the bits of its value. */
static inline bool bale_pack_is_constant(uint64_t *value, const bale_pack_cursor *cursor, int lane,
                                         bool is_bool) {
    const uint8_t *record = cursor->record;
    if (is_bool) {
        *value = *record == BALE_PACK_ALL_TRUE;
        return record < cursor->records_end && (*value || *record == BALE_PACK_ALL_FALSE);
    }
    if (record[0] || record[1] || record[2 + lane] || cursor->records_end - record < 3 + lane)
        return false;
    *value = bale_load_le(record + 2, 8) & UINT64_MAX >> (64 - 8 * lane);
    return true;
}

#endif
