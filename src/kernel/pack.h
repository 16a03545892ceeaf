/* The kernels of the pack codec, which take a block one run at a time.
 * docs/formats.md specifies the encoding. */
#ifndef BALE_KERNEL_PACK_H
#define BALE_KERNEL_PACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BALE_RUN 1024      /* elements: the unit of pack, and of the executor */
#define BALE_PACK_GROUP 64 /* the most elements that share a bit width */
#define BALE_PACK_ROW 64   /* bytes: one word of every lane */
#define BALE_PACK_MAX_PATCHES 32
#define BALE_PACK_EXTREMES 3

/* The most that one run's record takes, for lanes of `lane` bytes: mode, parameter, base, widths,
 * range, holes and patches. */
#define BALE_PACK_MAX_RECORD(lane)                                                                 \
    (2 + (lane) + 32 + 2 * (lane) + ((lane) + 8 + 4 * 32) +                                        \
     (1 + BALE_PACK_MAX_PATCHES * (2 + (lane))))

/* What the encoder has learned about the data. A zeroed one knows nothing. */
typedef struct bale_pack_habit {
    uint8_t scaling; /* a decimal mapping, or 0 for the values' bits */
    uint8_t exponent;
    bool delta;
    uint8_t patience; /* runs between two searches for a better habit */
    uint8_t wait;     /* runs until the next */
} bale_pack_habit;

typedef struct bale_pack_writer {
    uint8_t *payload;  /* with room for one row more than the result */
    uint64_t position; /* bits written to each lane */
    uint8_t *record;   /* where the next one goes */
    bale_pack_habit habit;
} bale_pack_writer;

typedef struct bale_pack_cursor {
    const uint8_t *payload;              /* may be read for two rows past its end */
    uint64_t position, limit;            /* bits in each lane */
    const uint8_t *record, *records_end; /* may be read for 32 bytes past its end */
} bale_pack_cursor;

typedef struct bale_pack_kernels {
    /* `count` is BALE_RUN, except in a block's last run. */
    void (*encode)(bale_pack_writer *writer, const void *values, size_t count);
    /* Writes whole groups, or skips the run if `values` is null. False if the run is malformed. */
    bool (*decode)(bale_pack_cursor *cursor, void *values, size_t count);
    /* Skips the run, and gives BALE_PACK_EXTREMES of its elements: among them are the lowest and
     * the highest number, and a NaN if it has any. False, without skipping, if its record does not
     * tell.
     */
    bool (*skim)(bale_pack_cursor *cursor, void *extremes, size_t count);
} bale_pack_kernels;

#endif
