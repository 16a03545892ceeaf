/* Many files as one array or one dataset.
 *
 * Each file is visited once, and gives a piece to each of several series:
 *
 *                 b.nc                   a.nc                   the whole
 *     t2m         (365, 73), packed      (366, 73), otherwise   (731, 73), a.nc first
 *     time        hours since 2001       days since 2000        (731,), in a.nc's units if it can
 *     lat         (73,)                  (73,)                  (73,), if the two agree
 *
 * The times then put the files in order, and each series is joined or taken once. */
#ifndef BALE_API_MANY_MANY_H
#define BALE_API_MANY_MANY_H

#include "api/group.h"
#include "base/memory.h"
#include "label/labelled.h"

typedef struct bale_file_piece {
    bale_named named;  /* a group has a name, but no values; what a file lacks has neither */
    bale_state stored; /* beneath the physical values, if a copy can keep that */
} bale_file_piece;

typedef struct bale_series bale_series;
struct bale_series {
    const char *key;
    bale_file_piece *pieces; /* for each file */
    int64_t first;           /* file that has one */
    bool is_coordinate, is_bounds;
    bool is_counter; /* a time whose numbers are no dates */
    bale_series *bounds;
    bale_error *failure;   /* why a member cannot be read */
    bale_file_piece whole; /* without a name if it is left out */
    bale_series *next;
};

/* All that it points to is its builder's, unless `bale_many_finish` frees it. */
typedef struct bale_many {
    bale_builder in;
    bale_open_options options;
    bale_names paths;
    bool patterned; /* so the order of the paths is not the caller's */
    bale_spool *spool;
    bale_holdings *holdings;
    uint64_t stamp;             /* from the commits of all files */
    bale_series *series, *last; /* a list */
    json_object *places;        /* from each key to the address of its series */
    bale_series *data;          /* if one array is wanted, and not a dataset */

    /* How the files go together. */
    const char *dim; /* null for an axis without a name */
    int axis;        /* of the data, if that is one array */
    bool stack;
    bale_series *time;     /* if they are joined along it */
    int64_t *order, count; /* of the files to join */
    bool *beside;          /* each of those: whether it has the times of the one before it */
} bale_many;

/* ---- files.c */

/* Expands the patterns. Finish it even if this fails. */
void bale_many_start(bale_many *many, bale_context *context, const char *const *paths,
                     int64_t count, const bale_open_options *options, bale_error *error);
bale_status bale_many_finish(bale_many *many);

/* As `bale_is_pattern`, but it also asks a server whether something has that very name. */
bale_status bale_needs_matching(bool *needed, bale_context *context, const char *path,
                                const bale_open_options *options, bale_error *error);

/* These visit all files: for one array with its coordinates, or for all members. */
void bale_many_read_arrays(bale_many *many);
void bale_many_read_groups(bale_many *many);

/* Null if there is none. */
bale_series *bale_many_find(const bale_many *many, const char *key);

/* For messages. */
const char *bale_many_path(bale_many *many, int64_t file);

static inline const bale_named *bale_first_of(const bale_series *series) {
    return &series->pieces[series->first].named;
}

/* ---- order.c */

/* A file in which it is not as in the first; or -1. */
int64_t bale_many_differing(bale_many *many, const bale_series *series);

/* The coordinate that tells the files' times; null if there is none. */
bale_series *bale_many_find_time(bale_many *many);

/* Sets the order, by `many->time` if there is that. Refuses overlaps. */
void bale_many_order(bale_many *many);

/* ---- join.c */

/* Refuses an array whose dimensions have other names in some file. */
void bale_many_check_dims(bale_many *many);

/* Makes the whole of each series. */
void bale_many_join(bale_many *many);

/* What a variable for the whole holds: the stored numbers if all files are packed alike. */
bale_state bale_many_state(bale_many *many, const bale_series *series);

#endif
