/* Serves one source to one worker, as the runs of one tile after another.
 *
 * The fastest way that fits is used: decoding runs straight from a block; pointing into memory;
 * or reading a window, and copying the tile from there if it does not lie there as it is. */
#ifndef BALE_EXEC_SCAN_H
#define BALE_EXEC_SCAN_H

#include "exec/program.h"

/* A zeroed one is ready. */
typedef struct bale_scanner {
    bale_stream stream; /* what is left of the tile */
    bale_reader *reader;
    uint8_t *tile;
    bale_span window; /* in the pass's axes; those that the source lacks have the stride 0 */
    int64_t tile_size, window_size;
    bale_box held;
    bool holds;
} bale_scanner;

/* The most that a scan allocates, for tiles and windows of these extents. */
int64_t bale_scan_scratch(const bale_source *source, int ndim, const int64_t *tile,
                          const int64_t *window);

/* The scans of a program lie in the order of its sources, and seek in that order. */
bale_status bale_scan_seek(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_box *tile, const bale_box *window,
                           bale_error *error);
void bale_scan_free(bale_scanner *scan);

/* Copies any region of the pass's indices, with no tile in between. */
bale_status bale_scan_read(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_region *region, const bale_span *target,
                           bale_error *error);

/* Where the elements from `start` on lie in the source's memory, in the pass's axes. */
bale_span bale_source_span(const bale_source *source, const int64_t *start);

/* For a source that does not vary over the pass. */
bale_status bale_source_read_item(void *item, const bale_source *source, const bale_job *job);

#endif
