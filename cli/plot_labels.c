/* Turns an array into the matrix that a figure shows, as its coordinates say: x across and rising
 * to the right, north up, and depths and pressures down. An axis without a coordinate keeps its
 * order, with row 0 at the top. */
#include "plot.h"

#include <string.h>

/* What is known of a matrix's two axes before it is turned. */
typedef struct survey {
    figure *figure;
    dims dims;
    bale_array *values[2]; /* of the coordinate along each */
    bale_quantity quantities[2];
    double northing[2]; /* how far a latitude of two dimensions rises along each */
} survey;

static void append(char title[MAX_TITLE], const char *before, const char *text, const char *after) {
    const size_t length = strlen(title);
    if (*text)
        snprintf(title + length, MAX_TITLE - length, "%s%s%s", length || *after ? before : "", text,
                 after);
}

static void append_units(char title[MAX_TITLE], const char *units) {
    append(title, *title ? " [" : "[", units, "]");
}

static bale_status note_single(figure *self, const coordinate *each, bale_error *error) {
    bale_bytes text;
    const bale_status status = bale_label_texts(&text, each->values, error);
    if (status == BALE_OK) {
        append(self->title, ", ", each->name, "");
        append(self->title, " = ", text.data, "");
        append(self->title, " ", each->quantity.units, "");
    }
    bale_bytes_release(&text);
    return status;
}

/* From the middle of one edge to that of the other. */
static bale_status note_northing(survey *self, const coordinate *each, bale_error *error) {
    int64_t shape[BALE_MAX_DIMS];
    bale_array *floats;
    bale_shape(shape, each->values);
    bale_status status = bale_astype(&floats, each->values, BALE_FLOAT64, error);
    for (int i = 0; status == BALE_OK && i < 4; i++) {
        const int own = i / 2, along = strcmp(each->dims.names[own], self->dims.names[0]) != 0;
        int64_t start[] = {shape[0] / 2, shape[1] / 2};
        double latitude;
        start[own] = i % 2 ? shape[own] - 1 : 0;
        status = bale_read(&latitude, sizeof latitude, floats, start, (int64_t[]){1, 1}, error);
        if (status == BALE_OK)
            self->northing[along] = i % 2 ? self->northing[along] + latitude : -latitude;
    }
    bale_release(floats);
    return status;
}

static bale_status note_coordinate(void *user, const coordinate *each, bale_error *error) {
    survey *self = user;
    const int ndim = bale_ndim(each->values);
    if (has_role(&each->quantity, "projection"))
        return BALE_OK;
    if (bale_size(each->values) == 1)
        return note_single(self->figure, each, error);
    if (ndim == 2 && has_role(&each->quantity, "latitude") &&
        bale_dtype_kind(bale_dtype_of(each->values)) == 'f')
        return note_northing(self, each, error);
    for (int i = 0; ndim == 1 && i < 2; i++) {
        /* Another coordinate, such as WRF's XTIME, stands in for an index that is absent. */
        if (strcmp(each->dims.names[0], self->dims.names[i]) != 0 ||
            (strcmp(each->name, self->dims.names[i]) != 0 &&
             (self->values[i] || !*each->quantity.role)))
            continue;
        figure_axis *own = &self->figure->axes[i];
        bale_release(self->values[i]);
        self->values[i] = bale_retain(each->values);
        self->quantities[i] = each->quantity;
        own->dates = each->quantity.calendar;
        *own->title = 0;
        append(own->title, "", each->name, "");
        append_units(own->title, each->quantity.units);
    }
    return BALE_OK;
}

/* The higher of two goes down the side. */
static int uprightness(const survey *self, int i) {
    const bale_quantity *quantity = &self->quantities[i];
    return !self->values[i]                                             ? 1
           : has_role(quantity, "vertical")                             ? 3
           : has_role(quantity, "latitude") || has_role(quantity, "y")  ? 2
           : has_role(quantity, "longitude") || has_role(quantity, "x") ? 0
                                                                        : 1;
}

static const bale_index reversed = {BALE_INDEX_RANGE, BALE_OMITTED, BALE_OMITTED, -1};

/* Samples axis `i` in the direction in which it is drawn, and tells whether that is backwards. */
static bale_status direct(bool *flips, const survey *self, int i, bool upright, bale_error *error) {
    figure_axis *own = &self->figure->axes[i];
    *flips = !self->values[i] && upright && self->northing[i] > 0;
    if (!self->values[i])
        return BALE_OK;
    bale_status status = sample_axis(own, self->values[i], error);
    const bool must_rise = !upright || self->quantities[i].downward;
    *flips = own->numbers ? (own->numbers[1] > own->numbers[0]) != must_rise : false;
    if (!*flips)
        return status;
    bale_array *backwards;
    status = bale_slice(&backwards, self->values[i], &reversed, 1, error);
    if (status == BALE_OK)
        status = sample_axis(own, backwards, error);
    bale_release(backwards);
    return status;
}

static bale_status turn(bale_array **result, survey *self, bale_array *matrix, bale_error *error) {
    figure_axis *axes = self->figure->axes;
    const bool swaps = !self->figure->curve && uprightness(self, 1) > uprightness(self, 0);
    bale_index key[2] = {{BALE_INDEX_ALL}, {BALE_INDEX_ALL}};
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < 2; i++) {
        bool flips;
        status = direct(&flips, self, i, i == swaps, error);
        axes[i].backwards = flips;
        key[i] = flips ? reversed : key[i];
    }
    bale_array *flipped = NULL;
    if (status == BALE_OK)
        status = bale_slice(&flipped, matrix, key, 2, error);
    if (status == BALE_OK)
        status = bale_transpose(result, flipped, (int[]){swaps, !swaps}, error);
    bale_release(flipped);
    const figure_axis first = axes[swaps];
    axes[1] = axes[!swaps];
    axes[0] = first;
    return status;
}

bale_status label_figure(bale_array **result, figure *self, bale_array *matrix, bale_error *error) {
    survey found = {self};
    int64_t shape[BALE_MAX_DIMS];
    *result = NULL;
    bale_shape(shape, matrix);
    bale_status status = get_dims(&found.dims, matrix, error);
    for (int i = 0; status == BALE_OK && i < 2; i++) {
        self->axes[i].length = shape[i];
        append(self->axes[i].title, "", found.dims.names[i], "");
    }
    if (status == BALE_OK)
        status = each_coordinate(matrix, note_coordinate, &found, error);
    if (status == BALE_OK)
        status = turn(result, &found, matrix, error);
    bale_release(found.values[0]);
    bale_release(found.values[1]);
    bale_bytes_release(&found.dims.bytes);
    return status;
}

bale_status name_figure(figure *self, bale_array *array, bale_error *error) {
    bale_quantity quantity;
    const bale_status status = bale_quantity_of(&quantity, array, error);
    append(self->title, "", quantity.title, "");
    append_units(self->title, quantity.units);
    return status;
}
