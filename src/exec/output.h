/* What a job writes: to a chunked array, or to one that takes boxes. */
#ifndef BALE_EXEC_OUTPUT_H
#define BALE_EXEC_OUTPUT_H

#include "array/writer.h"

/* New values for single elements. A place counts elements through all blocks of all chunks,
 * padding included. They ascend, and of equal ones the last holds. */
typedef struct bale_patches {
    const int64_t *places;
    const uint8_t *values;
    int64_t count;
} bale_patches;

/* What goes through a writer: `source`, of its dtype, to a region of its shape; or else patches
 * within the region. The rest of the chunks that are touched comes from the writer's old version,
 * which has the same shape as the next. */
typedef struct bale_output {
    bale_chunk_writer *writer;
    const bale_region *region;
    bale_array *source;
    const bale_patches *patches;
    /* Without a writer: all of `source` goes to this, which takes boxes and does not overlap it. */
    bale_array *target;
    const char *near; /* the path that it will have; spills go beside the writer's, or else this */
    bool moves;       /* the source is elements of the old version, which no codec may change */
} bale_output;

#endif
