/* `bale plot`: reads an array of any size band by band, into as many bins as the picture shows. */
#include "plot.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { MAX_BAND = 1 << 23 };

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

double place_of(const figure *self, double value) {
    return fmin(fmax((value / 2 - self->low / 2) / (self->high / 2 - self->low / 2), 0), 1);
}

/* Nine evenly spaced colours of the scale viridis. */
colour colour_at(double place) {
    static const uint8_t stops[][3] = {{68, 1, 84},    {71, 45, 123},  {59, 82, 139},
                                       {44, 114, 142}, {33, 145, 140}, {40, 174, 128},
                                       {94, 201, 98},  {173, 220, 48}, {253, 231, 37}};
    if (isnan(place))
        return (colour){200, 200, 200};
    const int stop = (int)fmin(8 * place, 7);
    uint8_t mixed[3];
    for (int i = 0; i < 3; i++)
        mixed[i] = (uint8_t)lround(stops[stop][i] +
                                   (8 * place - stop) * (stops[stop + 1][i] - stops[stop][i]));
    return (colour){mixed[0], mixed[1], mixed[2]};
}

const bin *bin_at(const figure *self, int64_t x, int64_t y, int64_t width, int64_t height) {
    return &self->bins[y * self->rows / height * self->columns + x * self->columns / width];
}

double shade_at(const figure *self, int64_t x, int64_t y, int64_t width, int64_t height) {
    const bin *found = bin_at(self, x, y, width, height);
    return found->count ? place_of(self, found->mean) : NAN;
}

/* With a bin for each column it joins the one before. With fewer, it runs straight between them. */
bool curve_at(double *low, double *high, const figure *self, int64_t x, int64_t width) {
    const double step =
        self->columns < width ? (double)(self->columns - 1) / (double)(width - 1) : 1;
    const double at = (double)x * step;
    const bin *own = &self->bins[lround(at)];
    *low = place_of(self, own->low);
    *high = place_of(self, own->high);
    if (!own->count)
        return false;
    if (self->columns == width && x && own[-1].count) {
        *low = fmin(*low, place_of(self, own[-1].last));
        *high = fmax(*high, place_of(self, own[-1].last));
    }
    double ends[2];
    for (int i = 0; self->columns < width && i < 2; i++) {
        const double point = fmin(fmax(at + (i - 0.5) * step, 0), (double)(self->columns - 1));
        const bin *left = &self->bins[(int64_t)floor(point)],
                  *right = &self->bins[(int64_t)ceil(point)];
        const double from = place_of(self, (left->count ? left : own)->mean),
                     to = place_of(self, (right->count ? right : own)->mean);
        ends[i] = from + (point - floor(point)) * (to - from);
        const bool on_point = fabs(at - round(at)) <= step / 2;
        *low = i || on_point ? fmin(*low, ends[i]) : ends[i];
        *high = i || on_point ? fmax(*high, ends[i]) : ends[i];
    }
    return true;
}

void fit(int64_t *width, int64_t *height, const int64_t length[2]) {
    const double ratio = fmin(fmax((double)length[0] / (double)length[1], 0.2), 5);
    if ((double)*width * ratio > (double)*height)
        *width = (int64_t)ceil((double)*height / ratio);
    else
        *height = (int64_t)ceil((double)*width * ratio);
}

static int64_t bin_of(int64_t index, int64_t length, int64_t bins) {
    return bins == length
               ? index
               : least((int64_t)(((double)index + 0.5) / (double)length * (double)bins), bins - 1);
}

static void add_band(figure *self, const double *values, const int64_t *start,
                     const int64_t *count) {
    for (int64_t y = start[0]; y < start[0] + count[0]; y++) {
        bin *row = self->bins + bin_of(y, self->length[0], self->rows) * self->columns;
        for (int64_t x = start[1]; x < start[1] + count[1]; x++) {
            const double value = *values++;
            if (!isfinite(value))
                continue;
            bin *own = row + bin_of(x, self->length[1], self->columns);
            const double share = 1 / (double)++own->count;
            own->low = own->count == 1 || value < own->low ? value : own->low;
            own->high = own->count == 1 || value > own->high ? value : own->high;
            own->mean += value * share - own->mean * share;
            own->last = value;
        }
    }
}

/* `values` has two dimensions, of float64. */
static bale_status fill_bins(figure *self, bale_array *values, bale_error *error) {
    bale_settings settings;
    bale_context_settings(&settings, bale_context_of(values));
    const int64_t room = least(least(MAX_BAND, settings.memory / 64), bale_size(values));
    const int64_t across = least(room, self->length[1]), down = room / across;
    double *band = malloc((size_t)room * sizeof *band);
    self->bins = calloc((size_t)(self->rows * self->columns) + 1, sizeof *self->bins);
    bale_status status =
        band && self->bins ? BALE_OK : fail(error, BALE_ERROR_MEMORY, "out of memory");
    for (int64_t y = 0; band && self->bins && status == BALE_OK && y < self->length[0]; y += down) {
        for (int64_t x = 0; status == BALE_OK && x < self->length[1]; x += across) {
            const int64_t start[] = {y, x};
            const int64_t count[] = {least(down, self->length[0] - y),
                                     least(across, self->length[1] - x)};
            status = bale_read(band, (size_t)room * sizeof *band, values, start, count, error);
            if (status == BALE_OK)
                add_band(self, band, start, count);
        }
    }
    free(band);
    return status;
}

static bale_status choose_scale(figure *self, const call *request, bale_error *error) {
    self->low = INFINITY;
    self->high = -INFINITY;
    for (const bin *own = self->bins; own < self->bins + self->rows * self->columns; own++) {
        self->low = own->count ? fmin(self->low, own->low) : self->low;
        self->high = own->count ? fmax(self->high, own->high) : self->high;
    }
    if (self->low > self->high)
        return fail(error, BALE_ERROR_VALUE, "plot: no element is finite");
    if (request->range[0] < request->range[1]) {
        self->low = request->range[0];
        self->high = request->range[1];
    } else if (self->low / 2 == self->high / 2) {
        const double margin = fmax(fabs(self->low) / 1024, 0.5);
        self->low = fmax(self->low - margin, -DBL_MAX);
        self->high = fmin(self->high + margin, DBL_MAX);
    }
    return BALE_OK;
}

/* Drops the axes of length 1, gives a curve one as its first, and puts north up. */
static bale_status as_matrix(bale_array **matrix, figure *self, bale_array *array,
                             bale_error *error) {
    int64_t shape[BALE_MAX_DIMS];
    bale_index key[BALE_MAX_DIMS + 2] = {{BALE_INDEX_NEW_AXIS}, {BALE_INDEX_NEW_AXIS}};
    int kept = 0;
    bale_shape(shape, array);
    for (int axis = 0; axis < bale_ndim(array); axis++) {
        key[2 + axis].type = shape[axis] == 1 ? BALE_INDEX_AT : BALE_INDEX_ALL;
        kept += shape[axis] != 1;
    }
    if (kept > 2 || !bale_size(array))
        return fail(error, BALE_ERROR_VALUE,
                    kept > 2 ? "plot: the array has %d dimensions; index or reduce it to 1 or 2, "
                               "as in: bale plot 'a[0]' a=FILE"
                             : "plot: the array is empty",
                    kept);
    if (bale_dtype_kind(bale_dtype_of(array)) == 'c')
        return fail(error, BALE_ERROR_TYPE,
                    "plot: the array is complex; plot its abs, real or imag");
    bale_array *view = NULL, *turned = NULL;
    self->curve = kept < 2;
    bale_status status = name_figure(self, array, error);
    if (status == BALE_OK)
        status = bale_slice(&view, array, key + kept, bale_ndim(array) + 2 - kept, error);
    if (status == BALE_OK)
        status = label_figure(&turned, self, view, error);
    if (status == BALE_OK)
        status = bale_astype(matrix, turned, BALE_FLOAT64, error);
    bale_release(view);
    bale_release(turned);
    if (status == BALE_OK)
        bale_shape(self->length, *matrix);
    return status;
}

/* In pixels; on a terminal, in characters and half lines. */
static void choose_size(int64_t *width, int64_t *height, const figure *self, const call *request) {
    struct winsize window = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) < 0 || window.ws_col < 24 || window.ws_row < 10)
        window = (struct winsize){.ws_row = 24, .ws_col = 80};
    const bool png = request->storage.path, given = request->size.ndim;
    *width = given ? request->size.length[0] : png ? 800 : window.ws_col - (self->curve ? 14 : 0);
    *height = given ? request->size.length[1] : png ? (self->curve ? 400 : 600) : window.ws_row - 4;
    if (!given && !png)
        *height -=
            !!*self->title + (!self->curve && (*self->axes[0].title || *self->axes[1].title));
    *height *= png || self->curve ? 1 : 2;
    if (!self->curve && !given)
        fit(width, height, self->length);
}

static bale_status draw_matrix(figure *self, const call *request, bale_array *matrix,
                               bale_error *error) {
    int64_t width, height;
    choose_size(&width, &height, self, request);
    self->rows = least(self->length[0], height);
    self->columns = least(self->length[1], width);
    bale_status status = fill_bins(self, matrix, error);
    if (status == BALE_OK && self->bins)
        status = choose_scale(self, request, error);
    if (status == BALE_OK && request->storage.path)
        status = save_figure(self, width, height, &request->storage, error);
    else if (status == BALE_OK)
        print_figure(self, width, height);
    return status;
}

static bale_status draw(const call *request, bale_array *array, bale_error *error) {
    figure self = {0};
    bale_array *matrix = NULL;
    bale_status status = as_matrix(&matrix, &self, array, error);
    if (status == BALE_OK)
        status = draw_matrix(&self, request, matrix, error);
    release_axis(&self.axes[0]);
    release_axis(&self.axes[1]);
    free(self.bins);
    bale_release(matrix);
    return status;
}

bale_status check_plot(const call *self, bale_error *error) {
    const char *extension = self->storage.path ? strrchr(self->storage.path, '.') : ".png";
    const bale_extents *size = &self->size;
    if (!extension || strcasecmp(extension, ".png") != 0)
        return fail(error, BALE_ERROR_VALUE, "the name of the picture must end in .png");
    if (size->ndim && (size->ndim != 2 || least(size->length[0], size->length[1]) < 2 ||
                       size->length[0] > MAX_SIDE || size->length[1] > MAX_SIDE))
        return fail(error, BALE_ERROR_VALUE, "--size takes a width and a height, each from 2 to %d",
                    MAX_SIDE);
    return check_eval(self, error);
}

bale_status run_plot(const call *self, bale_error *error) {
    call request = *self;
    request.show = draw;
    if (self->count > 1)
        return run_eval(&request, error);
    bale_array *array;
    bale_status status = open_source(&array, NULL, self, self->arguments[0], error);
    if (status == BALE_OK)
        status = draw(self, array, error);
    bale_release(array);
    return status;
}
