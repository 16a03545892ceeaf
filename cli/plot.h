/* What the files of `bale plot` share. */
#ifndef BALE_CLI_PLOT_H
#define BALE_CLI_PLOT_H

#include "cli.h"

enum { MAX_SIDE = 4096, MAX_TICKS = 12, MAX_LABEL = 32, MAX_TITLE = 256 };

/* The finite elements that fall on one pixel or character. */
typedef struct bin {
    double low, high, mean, last;
    int64_t count;
} bin;

/* The rows from the top, or the columns from the left. */
typedef struct figure_axis {
    char title[MAX_TITLE];
    int64_t length;
    bool backwards; /* it starts with the array's last element */
    bool dates;
    /* Its coordinate at `count` elements that are `step` apart, as text; 0 if it has none. */
    int64_t count, step;
    bale_bytes texts;
    bale_bytes last; /* the same for its last element */
    double *numbers; /* those samples, if they are in order */
} figure_axis;

typedef struct ticks {
    int count;
    double at[MAX_TICKS]; /* values of a scale, or indices along an axis */
    char labels[MAX_TICKS][MAX_LABEL];
} ticks;

/* An array, cut down to no more bins than there is room for. A curve has one row. */
typedef struct figure {
    bool curve;
    char title[MAX_TITLE];
    figure_axis axes[2];
    int64_t length[2]; /* of the array: rows, columns */
    int64_t rows, columns;
    bin *bins;
    double low, high; /* of the scale; they differ */
} figure;

typedef struct colour {
    uint8_t red, green, blue;
} colour;

/* The first starts the title with what the array measures. The second adds the coordinates that
 * have one value, sets the axes, and gives the matrix as it is to be drawn. */
bale_status name_figure(figure *self, bale_array *array, bale_error *error);
bale_status label_figure(bale_array **result, figure *self, bale_array *matrix, bale_error *error);

/* Takes `values` as its coordinate, in place of any that it has. */
bale_status sample_axis(figure_axis *self, bale_array *values, bale_error *error);
void release_axis(figure_axis *self);

/* About `most` ticks. The first gives multiples of 1, 2 or 5 times a power of ten. */
ticks round_ticks(double low, double high, int64_t most, double least_step);
ticks ticks_of(const figure_axis *self, int64_t most);

/* The label of its first or last element, perhaps in `room`. */
const char *end_of(char room[MAX_LABEL], const figure_axis *self, bool last);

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
