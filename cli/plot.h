/* What the files of `bale plot` share. */
#ifndef BALE_CLI_PLOT_H
#define BALE_CLI_PLOT_H

#include "cli.h"

/* The finite elements that fall on one pixel or character. */
typedef struct bin {
    double low, high, mean, last;
    int64_t count;
} bin;

/* An array, cut down to no more bins than there is room for. A curve has one row. */
typedef struct figure {
    bool curve;
    int64_t length[2]; /* of the array: rows, columns */
    int64_t rows, columns;
    bin *bins;
    double low, high; /* of the scale; they differ */
} figure;

typedef struct colour {
    uint8_t red, green, blue;
} colour;

/* Where a value lies on the scale, from 0 to 1. */
double place_of(const figure *self, double value);

/* From dark blue through green to yellow, evenly rising in brightness. Grey for NaN. */
colour colour_at(double place);

/* The bin for a point of a picture of this size; and its place on the scale, or NaN. */
const bin *bin_at(const figure *self, int64_t x, int64_t y, int64_t width, int64_t height);
double shade_at(const figure *self, int64_t x, int64_t y, int64_t width, int64_t height);

/* The stretch of the scale that a curve covers in column `x`. False if it has a gap there. */
bool curve_at(double *low, double *high, const figure *self, int64_t x, int64_t width);

/* The largest size within the given one that keeps an image's elements square, unless that would
 * make it a sliver. */
void fit(int64_t *width, int64_t *height, const int64_t length[2]);

void print_figure(const figure *self, int64_t width, int64_t height);
bale_status save_figure(const figure *self, int64_t width, int64_t height,
                        const bale_storage *storage, bale_error *error);

#endif
