/* The kernels of the pack codec, which take a block one run at a time.
 * docs/formats.md specifies the encoding. */
#ifndef BALE_KERNEL_PACK_H
#define BALE_KERNEL_PACK_H

#include "kernel/lattice.h"

#define BALE_RUN 1024             /* elements: the unit of pack, and of the executor */
#define BALE_PACK_GROUP 64        /* the most elements that share a bit width */
#define BALE_PACK_ROW 64          /* bytes: one word of every lane */
#define BALE_PACK_MAX_ENTRIES 256 /* of a dictionary */

/* For lanes of `lane` bytes. */
#define BALE_PACK_MAX_PATCHES(lane) ((lane) < 4 ? 16 * (lane) : 128)

/* The most that one run's record takes without a dictionary: its head, holes, lattice, lag, base,
 * two lists of widths, and patches. */
#define BALE_PACK_MAX_RECORD(lane)                                                                 \
    (2 + ((lane) + 8 + 4 * 32) + 3 * 8 + 2 + (lane) + 2 * 33 +                                     \
     (1 + BALE_PACK_MAX_PATCHES(lane) * (2 + (lane))))

/* What a block is for. Down this list a byte is worth less, and time more. */
typedef enum bale_pack_purpose {
    BALE_PACK_FOR_FILE,
    BALE_PACK_FOR_MEMORY,
    BALE_PACK_FOR_RESULT,       /* computed into memory, and perhaps read just once */
    BALE_PACK_FOR_SMALL_RESULT, /* the same in chunks too small to repay a search for other keys */
    BALE_PACK_PURPOSES
} bale_pack_purpose;

typedef struct bale_pack_writer {
    uint8_t *payload;   /* with room for one row more than the result */
    uint64_t position;  /* bits written to each lane */
    uint8_t *record;    /* where the next one goes */
    size_t row;         /* elements along the block's last axis; 0 if it has no other */
    bale_lattice named; /* if it has a form, the only lattice to try */
    bale_lattice last;  /* that a record of this block has given */
    bale_pack_purpose purpose;
    struct bale_pack_habit *habit;
    struct bale_dictionary *dictionary; /* null if it may have none */
    bool has_listed; /* whether a record of this block has the entries as they are now */
    size_t room;     /* bytes that the records of this block have left for entries */
} bale_pack_writer;

typedef struct bale_pack_cursor {
    const uint8_t *payload;               /* may be read for two rows past its end */
    uint64_t position, limit;             /* bits in each lane */
    const uint8_t *record, *records_end;  /* may be read for 32 bytes past its end */
    bale_lattice lattice;                 /* the last that a record has given */
    const uint8_t *entries, *entries_end; /* of the last dictionary */
} bale_pack_cursor;

typedef struct bale_pack_kernels {
    /* `count` is BALE_RUN, except in a block's last run. */
    void (*encode)(bale_pack_writer *writer, const void *values, size_t count);
    /* Writes whole groups, or skips the run if `values` is null. False if the run is malformed. */
    bool (*decode)(bale_pack_cursor *cursor, void *values, size_t count);

    /* Lattices apart from the packing of bits; null for bool and for floats of 16 bits. Each
     * `count` is a multiple of BALE_PACK_GROUP. Keys and corrections are as large as the elements,
     * and corrections, which are below 256, are used only by the forms that have them. */

    /* Looks at up to BALE_RUN values. Few of them may lie on what it finds. */
    bool (*find_lattice)(bale_lattice *lattice, const void *values, size_t count);
    /* Sets a bit of `misses` for each value that does not come back from its key, and counts them.
     * Their keys and corrections mean nothing. It may stop once there are more than `most`. */
    size_t (*to_keys)(void *keys, void *corrections, uint32_t *misses, const void *values,
                      size_t count, const bale_lattice *lattice, size_t most);
    /* `values` may be `keys`. False if the lattice is not a valid one for this type. */
    bool (*from_keys)(void *values, const void *keys, const void *corrections, size_t count,
                      const bale_lattice *lattice);
} bale_pack_kernels;

/* For each mask of 8 elements, one byte for each. The first table lists the places of the set bits.
 * The second has the rank of each set bit, and 0x80 for the others. */
extern const uint64_t bale_places_of_bits[256], bale_ranks_of_bits[256];

#endif
