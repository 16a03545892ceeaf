/* A figure as a PNG file: its picture in a frame, with ticks, titles and its scale. */
#include "plot.h"

#include "font.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { ZOOM = 2, LETTER = 6 * ZOOM, TALL = 7 * ZOOM, TICK = 5, GAP = 9, MARGIN = 20, BAR = 20 };
enum { LINE = TALL + GAP + ZOOM }; /* the room for a title */

typedef struct canvas {
    colour *pixels;
    int64_t width, height;
} canvas;

static const colour ink = {40, 40, 40};

static void fill(const canvas *self, int64_t x, int64_t y, int64_t width, int64_t height,
                 colour paint) {
    for (int64_t row = y < 0 ? 0 : y; row < y + height && row < self->height; row++)
        for (int64_t column = x < 0 ? 0 : x; column < x + width && column < self->width; column++)
            self->pixels[row * self->width + column] = paint;
}

static int64_t width_of(const char *text) {
    int64_t width = 0;
    for (; *text; width += LETTER)
        take_glyph(&text);
    return width;
}

static int64_t widest(const ticks *marks) {
    int64_t most = 0;
    for (int i = 0; i < marks->count; i++)
        most = width_of(marks->labels[i]) > most ? width_of(marks->labels[i]) : most;
    return most;
}

/* From the top left corner of its first letter. Text that is `turned` reads upwards. */
static void write_text(const canvas *self, int64_t x, int64_t y, const char *text, bool turned) {
    for (int64_t start = 0; *text; start += LETTER) {
        const uint8_t *rows = take_glyph(&text);
        for (int64_t dot = 0; dot < (int64_t)GLYPH_ROWS * GLYPH_COLUMNS; dot++) {
            const int64_t row = dot / GLYPH_COLUMNS, column = dot % GLYPH_COLUMNS,
                          along = start + column * ZOOM, down = row * ZOOM;
            if (rows[row] >> (GLYPH_COLUMNS - 1 - column) & 1)
                fill(self, x + (turned ? down : along), y + (turned ? -along : down), ZOOM, ZOOM,
                     ink);
        }
    }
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
    write_text(self, right ? box.left + box.width + GAP : box.left - GAP - width_of(label),
               y - TALL / 2, label, false);
}

/* A curve has its first and last point on the frame, where an image has the edges of cells. */
static double place_along(const figure *data, int side, double index) {
    const double length = (double)data->length[side];
    return data->curve ? index / fmax(length - 1, 1) : (index + 0.5) / length;
}

/* Leaves out those that would run into the one before, as on an uneven coordinate. */
static ticks spaced_ticks(const figure *data, int side, int64_t pixels) {
    const ticks most = ticks_of(&data->axes[side], 8);
    const ticks all =
        ticks_of(&data->axes[side], pixels / (side ? widest(&most) + 3L * LETTER : 3L * TALL));
    const double least = (double)(side ? widest(&all) + LETTER : TALL + ZOOM) / (double)pixels;
    ticks kept = {0};
    for (int i = 0; i < all.count; i++) {
        if (kept.count && fabs(place_along(data, side, all.at[i]) -
                               place_along(data, side, kept.at[kept.count - 1])) < least)
            continue;
        kept.at[kept.count] = all.at[i];
        memcpy(kept.labels[kept.count++], all.labels[i], MAX_LABEL);
    }
    return kept;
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
        mark_side(self, box, false, 1 - place_of(data, scale->at[i]), scale->labels[i]);
}

static void draw_image(const canvas *self, frame box, const figure *data, const ticks *scale,
                       const ticks *rows) {
    for (int64_t y = 0; y < box.height; y++)
        for (int64_t x = 0; x < box.width; x++)
            fill(self, box.left + x, box.top + y, 1, 1,
                 colour_at(shade_at(data, x, y, box.width, box.height)));
    for (int i = 0; i < rows->count; i++)
        mark_side(self, box, false, place_along(data, 0, rows->at[i]), rows->labels[i]);
    const frame bar = {box.left + box.width + MARGIN, box.top, BAR, box.height};
    outline(self, bar);
    for (int64_t y = 0; y < bar.height; y++)
        fill(self, bar.left, bar.top + y, BAR, 1,
             colour_at(1 - (double)y / (double)(bar.height - 1)));
    for (int i = 0; i < scale->count; i++)
        mark_side(self, bar, true, 1 - place_of(data, scale->at[i]), scale->labels[i]);
}

static void draw_columns(const canvas *self, frame box, const figure *data, const ticks *columns) {
    for (int i = 0; i < columns->count; i++) {
        const int64_t x =
            box.left + lround(place_along(data, 1, columns->at[i]) * (double)(box.width - 1));
        fill(self, x, box.top + box.height, 1, TICK, ink);
        write_text(self, x - width_of(columns->labels[i]) / 2, box.top + box.height + GAP,
                   columns->labels[i], false);
    }
}

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

static void draw_titles(const canvas *self, frame box, const figure *data) {
    const char *side = data->axes[0].title, *foot = data->axes[1].title;
    write_text(self, box.left, box.top - LINE, data->title, false);
    write_text(self, box.left + larger(box.width - width_of(foot), 0) / 2,
               box.top + box.height + GAP + LINE, foot, false);
    const int64_t start = box.top + (box.height + width_of(side)) / 2;
    write_text(self, MARGIN, start < self->height - GAP ? start : self->height - GAP, side, true);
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
    const ticks scale = round_ticks(data->low, data->high, height / (3L * TALL), 0),
                rows = spaced_ticks(data, 0, height), columns = spaced_ticks(data, 1, width);
    const int64_t left = (*data->axes[0].title ? LINE : 0) + widest(data->curve ? &scale : &rows),
                  overhang = widest(&columns) / 2;
    const frame box = {MARGIN + larger(GAP + left, overhang), MARGIN + (*data->title ? LINE : 0),
                       width, height};
    const int64_t right = larger(overhang, data->curve ? 0 : MARGIN + BAR + GAP + widest(&scale)),
                  across = larger(width + right,
                                  larger(width_of(data->title), width_of(data->axes[1].title)));
    canvas self = {NULL, box.left + across + MARGIN,
                   box.top + height + GAP + TALL + MARGIN + (*data->axes[1].title ? LINE : 0)};
    if (!(self.pixels = malloc((size_t)(self.width * self.height) * sizeof(colour))))
        return fail(error, BALE_ERROR_MEMORY, "out of memory");
    fill(&self, 0, 0, self.width, self.height, (colour){255, 255, 255});
    outline(&self, box);
    if (data->curve)
        draw_curve(&self, box, data, &scale);
    else
        draw_image(&self, box, data, &scale, &rows);
    draw_columns(&self, box, data, &columns);
    draw_titles(&self, box, data);
    const bale_status status = write_png(&self, storage, error);
    free(self.pixels);
    return status;
}
