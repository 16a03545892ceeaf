/* A figure as a PNG file: its picture in a frame, with indices on the axes, and its scale. */
#include "plot.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { ZOOM = 2, LETTER = 6 * ZOOM, TALL = 7 * ZOOM, TICK = 5, GAP = 9, MARGIN = 20, BAR = 20 };
enum { MAX_TICKS = 12 };

typedef struct canvas {
    colour *pixels;
    int64_t width, height;
} canvas;

typedef struct ticks {
    int count;
    double values[MAX_TICKS];
    char labels[MAX_TICKS][32];
    int64_t room; /* for the longest label, in pixels */
} ticks;

static const colour ink = {40, 40, 40};

static void fill(const canvas *self, int64_t x, int64_t y, int64_t width, int64_t height,
                 colour paint) {
    for (int64_t row = y < 0 ? 0 : y; row < y + height && row < self->height; row++)
        for (int64_t column = x < 0 ? 0 : x; column < x + width && column < self->width; column++)
            self->pixels[row * self->width + column] = paint;
}

/* Each character is seven rows of five bits. */
static void write_label(const canvas *self, int64_t x, int64_t y, const char *text) {
    static const char known[] = "0123456789.-+e";
    static const uint8_t shapes[][7] = {
        {14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},   {14, 17, 1, 2, 4, 8, 31},
        {14, 17, 1, 6, 1, 17, 14},    {2, 6, 10, 18, 31, 2, 2},  {31, 16, 30, 1, 1, 17, 14},
        {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},    {14, 17, 17, 14, 17, 17, 14},
        {14, 17, 17, 15, 1, 2, 12},   {0, 0, 0, 0, 0, 0, 4},     {0, 0, 0, 14, 0, 0, 0},
        {0, 4, 4, 31, 4, 4, 0},       {0, 0, 14, 17, 31, 16, 14}};
    for (; *text; text++, x += LETTER)
        for (int dot = 0; strchr(known, *text) && dot < 35; dot++)
            if (shapes[strchr(known, *text) - known][dot / 5] >> (4 - dot % 5) & 1)
                fill(self, x + dot % 5 * ZOOM, y + dot / 5 * ZOOM, ZOOM, ZOOM, ink);
}

/* At most `most` multiples of 1, 2 or 5 times a power of ten. */
static ticks choose_ticks(double low, double high, int64_t most, double least_step) {
    const double rough =
        fmax((high / 2 - low / 2) / fmin(fmax((double)most, 2), 8) * 2, least_step);
    const double power = pow(10, floor(log10(rough)));
    const double step = power * (rough > 5 * power   ? 10
                                 : rough > 2 * power ? 5
                                 : rough > power     ? 2
                                                     : 1);
    const int digits = (int)fmin(fmax(log10(fmax(fabs(low), fabs(high)) / power) + 1, 6), 17);
    ticks found = {0};
    for (; found.count < MAX_TICKS; found.count++) {
        const double value = (ceil(low / step) + found.count) * step;
        if (!(value <= high))
            break;
        found.values[found.count] = value;
        const int64_t length =
            snprintf(found.labels[found.count], sizeof *found.labels, "%.*g", digits, value + 0.0);
        found.room = length * LETTER > found.room ? length * LETTER : found.room;
    }
    return found;
}

typedef struct frame {
    int64_t left, top, width, height;
} frame;

static void outline(const canvas *self, frame box) {
    fill(self, box.left - 1, box.top - 1, box.width + 2, box.height + 2, ink);
    fill(self, box.left, box.top, box.width, box.height, (colour){255, 255, 255});
}

/* `place` runs from 0 at the top to 1. */
static void mark_side(const canvas *self, frame box, bool right, double place, const char *label) {
    const int64_t y = box.top + lround(place * (double)(box.height - 1));
    fill(self, right ? box.left + box.width : box.left - TICK, y, TICK, 1, ink);
    write_label(
        self, right ? box.left + box.width + GAP : box.left - GAP - LETTER * (int64_t)strlen(label),
        y - TALL / 2, label);
}

static void draw_curve(const canvas *self, frame box, const figure *data, const ticks *scale) {
    for (int64_t x = 0; x < box.width; x++) {
        double low, high;
        if (!curve_at(&low, &high, data, x, box.width))
            continue;
        const int64_t top = lround((1 - high) * (double)(box.height - 2)),
                      bottom = lround((1 - low) * (double)(box.height - 2));
        fill(self, box.left + x, box.top + top, 1, bottom - top + 2, colour_at(0.3));
    }
    for (int i = 0; i < scale->count; i++)
        mark_side(self, box, false, 1 - place_of(data, scale->values[i]), scale->labels[i]);
}

static void draw_image(const canvas *self, frame box, const figure *data, const ticks *scale,
                       const ticks *rows) {
    for (int64_t y = 0; y < box.height; y++)
        for (int64_t x = 0; x < box.width; x++)
            fill(self, box.left + x, box.top + y, 1, 1,
                 colour_at(shade_at(data, x, y, box.width, box.height)));
    for (int i = 0; i < rows->count; i++)
        mark_side(self, box, false, (rows->values[i] + 0.5) / (double)data->length[0],
                  rows->labels[i]);
    const frame bar = {box.left + box.width + MARGIN, box.top, BAR, box.height};
    outline(self, bar);
    for (int64_t y = 0; y < bar.height; y++)
        fill(self, bar.left, bar.top + y, BAR, 1,
             colour_at(1 - (double)y / (double)(bar.height - 1)));
    for (int i = 0; i < scale->count; i++)
        mark_side(self, bar, true, 1 - place_of(data, scale->values[i]), scale->labels[i]);
}

static void draw_columns(const canvas *self, frame box, const figure *data, const ticks *columns) {
    const double length = (double)data->length[1];
    for (int i = 0; i < columns->count; i++) {
        const double place = data->curve ? columns->values[i] / fmax(length - 1, 1)
                                         : (columns->values[i] + 0.5) / length;
        const int64_t x = box.left + lround(place * (double)(box.width - 1));
        fill(self, x, box.top + box.height, 1, TICK, ink);
        write_label(self, x - LETTER * (int64_t)strlen(columns->labels[i]) / 2,
                    box.top + box.height + GAP, columns->labels[i]);
    }
}

/* The file appears whole or not at all. Returns an errno. */
static int write_file(const void *data, size_t size, const bale_storage *storage) {
    const bale_io *io = bale_default_io();
    void *file;
    int failure = io->create(io->user, storage->path, &file);
    if (failure)
        return failure;
    failure = io->write(io->user, file, data, size, 0);
    if (!failure)
        failure = io->sync(io->user, file, true);
    if (!failure)
        failure = io->publish(io->user, file, storage->overwrite);
    io->close(io->user, file);
    return failure;
}

static bale_status write_png(const canvas *self, const bale_storage *storage, bale_error *error) {
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)self->width,
                       .height = (png_uint_32)self->height,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *data = malloc(size);
    const int failure =
        data && png_image_write_to_memory(&image, data, &size, 0, self->pixels, 0, NULL)
            ? write_file(data, size, storage)
            : ENOMEM;
    free(data);
    return failure
               ? fail(error, BALE_ERROR_IO, "create %.800s: %s%s", storage->path, strerror(failure),
                      failure == EEXIST ? "; ask to overwrite it (--force)" : "")
               : BALE_OK;
}

bale_status save_figure(const figure *data, int64_t width, int64_t height,
                        const bale_storage *storage, bale_error *error) {
    const ticks scale = choose_ticks(data->low, data->high, height / (3L * TALL), 0);
    const ticks rows = choose_ticks(0, (double)(data->length[0] - 1), height / (3L * TALL), 1);
    const double last = (double)(data->length[1] - 1);
    const ticks columns =
        choose_ticks(0, last, width / (choose_ticks(0, last, 8, 1).room + 3L * LETTER), 1);
    const frame box = {MARGIN + GAP + (data->curve ? scale.room : rows.room), MARGIN, width,
                       height};
    canvas self = {NULL,
                   box.left + width + MARGIN +
                       (data->curve ? columns.room / 2 : MARGIN + BAR + GAP + scale.room),
                   height + 2L * MARGIN + GAP + TALL};
    if (!(self.pixels = malloc((size_t)(self.width * self.height) * sizeof(colour))))
        return fail(error, BALE_ERROR_MEMORY, "out of memory");
    fill(&self, 0, 0, self.width, self.height, (colour){255, 255, 255});
    outline(&self, box);
    if (data->curve)
        draw_curve(&self, box, data, &scale);
    else
        draw_image(&self, box, data, &scale, &rows);
    draw_columns(&self, box, data, &columns);
    const bale_status status = write_png(&self, storage, error);
    free(self.pixels);
    return status;
}
