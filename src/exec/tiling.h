/* Cuts a pass into tiles, which a worker computes one at a time, and groups those into tasks.
 *
 * Tiles follow a grid of chunks and blocks. Along each axis they are numbered through all chunks,
 * and a task is a box of those numbers. */
#ifndef BALE_EXEC_TILING_H
#define BALE_EXEC_TILING_H

#include "exec/program.h"

typedef struct bale_tiling {
    int ndim;
    struct bale_tiling_axis {
        int64_t low, length; /* the indices that it covers: from the one to just before the other */
        int64_t chunk, block, per_chunk;
        int64_t origin, step; /* where on the grid index 0 lies, and how far on the next */
        int64_t first, tiles; /* the numbers of the tiles that hold elements */
        int64_t granule;      /* a task has a multiple of this many tiles */
        int64_t task;         /* tiles per task */
        int64_t stripe;       /* unless 0: a window holds only this many of a task's tiles */
    } of[BALE_MAX_DIMS];
    bale_axes minor; /* consecutive tasks differ on these axes first */
} bale_tiling;

/* Tiles are the parts of a region in the layout's blocks, and a task has whole chunks. Some tiles
 * may be empty. */
void bale_tiling_of_layout(bale_tiling *tiling, const bale_region *region,
                           const bale_layout *layout);

/* In these a task is one tile. */
void bale_tiling_of_grid(bale_tiling *tiling, const bale_extents *shape, const int64_t *chunk,
                         const int64_t *block);
void bale_tiling_regular(bale_tiling *tiling, const bale_extents *shape, const int64_t *tile);

/* Makes the tiles half as long along an axis that has been neither narrowed nor grouped. */
void bale_tiling_halve(bale_tiling *tiling, int axis);

/* Tiles are the blocks of the first source whose blocks will do; false if there is none. With
 * `slabs`, only blocks with long contiguous stretches will. */
bool bale_tiling_follow(bale_tiling *tiling, const bale_program *program, bool slabs);

/* That source; or else the one with the largest unit. Null if there are no sources. */
const bale_source *bale_main_source(const bale_program *program);

/* Its unit, in the program's axes. With `fine`, its grain where it has one. */
void bale_program_unit(int64_t *unit, const bale_program *program, bool fine);

/* The same for one source, in its own axes. */
void bale_source_unit(int64_t *unit, const bale_source *source, bool fine);

/* Covers only `box` along `axes`; with `whole`, only the tiles that meet it. */
void bale_tiling_narrow(bale_tiling *tiling, bale_axes axes, const bale_box *box, bool whole);

/* What it covers. */
bale_box bale_tiling_part(const bale_tiling *tiling);
int64_t bale_tiling_volume(const bale_tiling *tiling);

/* Grows tasks to whole chunks along `axes`. False if the tiles do not start at a chunk. */
bool bale_tiling_whole_chunks(bale_tiling *tiling, bale_axes axes);

/* The extents of the largest tile and of the largest task, and their products over `axes`. */
int64_t bale_tile_extents(int64_t *extents, const bale_tiling *tiling, bale_axes axes);
int64_t bale_task_extents(int64_t *extents, const bale_tiling *tiling, bale_axes axes);

/* The extents of what a window holds: a task, or a stripe of it. */
void bale_window_extents(int64_t *extents, const bale_tiling *tiling);

/* How many tasks there are along `axes`. */
int64_t bale_task_count(const bale_tiling *tiling, bale_axes axes);

/* A range of tile numbers on each axis. */
typedef struct bale_tiles {
    int64_t first[BALE_MAX_DIMS], end[BALE_MAX_DIMS];
} bale_tiles;

void bale_task_tiles(bale_tiles *tiles, const bale_tiling *tiling, int64_t task);

/* The tiles of a task that share a window with the tile `at`. */
void bale_window_tiles(bale_tiles *tiles, const bale_tiling *tiling, const bale_tiles *task,
                       const int64_t *at);

/* The elements of the tiles from `first` to just before `end`; of one tile if `end` is null. */
void bale_tiles_box(bale_box *box, const bale_tiling *tiling, const int64_t *first,
                    const int64_t *end);

/* How a pass goes along an axis of the grid that a source's tiles come from. */
struct bale_map_axis bale_source_axis(const bale_source *source, int axis);

/* The grid for a copy of the program's values that is to have its tiles. False if there is none. */
bool bale_program_grid(bale_grid *grid, const bale_program *program);

#endif
