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
    uint64_t constant; /* see exec/constant_runs.h */
} bale_scanner;

/* The most that a scan allocates, for tiles and windows of these extents. */
int64_t bale_scan_scratch(const bale_source *source, int ndim, const int64_t *tile,
                          const int64_t *window);

/* Gives it a reader if it needs one, as seeking also does. */
bale_status bale_scan_open(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           bale_error *error);

/* Tells a reader that cares of the box that the next tiles go through. */
bale_status bale_scan_expect(bale_scanner *scan, const bale_source *source, const bale_job *job,
                             const bale_box *box, bale_error *error);

/* The scans of a program lie in the order of its sources, and seek in that order. */
bale_status bale_scan_seek(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_box *tile, const bale_box *window,
                           bale_error *error);

/* The same for a scan that is open, and has a window of its own. All of the tile is then at
 * `stream.data`, and seeking it again decodes nothing. */
bale_status bale_scan_hold(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_box *tile, const bale_box *window,
                           bale_error *error);

void bale_scan_free(bale_scanner *scan);

/* The tile's next run: where it lies if whole strips can be read there, or else in `out`. Null if
 * it is malformed, for which `bale_scan_malformed` gives the error. */
static inline const void *bale_scan_next(bale_scanner *scan, const bale_source *source, void *out,
                                         int64_t count) {
    bale_stream *stream = &scan->stream;
    if (stream->packed)
        return bale_pack_next(stream->packed, out, count) ? out : NULL;
    const int item_size = source->array->dtype->size;
    const uint8_t *run = stream->data;
    stream->data += count * item_size;
    return count % BALE_STRIP ? memcpy(out, run, (size_t)(count * item_size)) : run;
}

bale_status bale_scan_malformed(const bale_source *source, bale_error *error);

/* Copies any region of the pass's indices, with no tile in between. */
bale_status bale_scan_read(bale_scanner *scan, const bale_source *source, const bale_job *job,
                           int ndim, const bale_region *region, const bale_span *target,
                           bale_error *error);

/* Where the elements from `start` on lie in the source's memory, in the pass's axes. */
bale_span bale_source_span(const bale_source *source, const int64_t *start);

/* For a source that does not vary over the pass. */
bale_status bale_source_read_item(void *item, const bale_source *source, const bale_job *job);

#endif
