/* The lines of a Matrix Market file, with any line end, cut into words. */
#ifndef BALE_FORMAT_MTX_LINES_H
#define BALE_FORMAT_MTX_LINES_H

#include "io/unpacker.h"

enum { BALE_MTX_WORDS = 6, BALE_MTX_WINDOW = 1 << 18 };

/* Set the first two members; the rest starts as zero. */
typedef struct bale_mtx_lines {
    bale_context *context;
    bale_unpacker *source;

    /* The present line, up to any comment. Words beyond the limit are counted too. */
    char *words[BALE_MTX_WORDS];
    int count; /* 0 after the last line */
    int64_t number;

    bool ended;
    char *at, *end, buffer[BALE_MTX_WINDOW + 1];
} bale_mtx_lines;

/* Skips what is blank, and comments other than the banner. */
bale_status bale_mtx_next(bale_mtx_lines *lines, bale_error *error);

#endif
