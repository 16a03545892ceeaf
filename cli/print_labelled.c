/* Printing a result with its labels: a series as a table, and any other above its coordinates. */
#include "cli.h"

#include <string.h>

/* Beyond MOST_ROWS of a table, or MOST_LISTED in a line, only EDGE are shown at each end. */
enum { EDGE = 3, MOST_ROWS = 1000, MOST_LISTED = 12 };

/* The texts of a 1-D array's elements, in two parts if its middle is left out. */
typedef struct column {
    bale_bytes parts[2];
    int64_t count; /* in each part */
    int part_count, width;
} column;

static int at_least(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static bale_status read_column(column *self, bale_array *array, int64_t most, bale_error *error) {
    const bool cut = bale_size(array) > most;
    *self = (column){.count = cut ? EDGE : bale_size(array), .part_count = 1 + cut};
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < self->part_count; i++) {
        const bale_index end = {BALE_INDEX_RANGE, i ? -EDGE : 0, i ? BALE_OMITTED : EDGE, 1};
        bale_array *part;
        status = bale_slice(&part, array, &end, cut, error);
        if (status == BALE_OK)
            status = bale_label_texts(&self->parts[i], part, error);
        bale_release(part);
        const char *text = self->parts[i].data;
        for (int64_t k = 0; status == BALE_OK && k < self->count; k++, text = next_text(text))
            self->width = at_least(self->width, text);
    }
    return status;
}

static void release_column(column *self) {
    bale_bytes_release(&self->parts[0]);
    bale_bytes_release(&self->parts[1]);
}

static void print_row(const char *label, const char *value, int width) {
    const int gap = width - (int)(strlen(label) + strlen(value));
    print_text(stdout, label, false);
    printf("%*s", gap > 2 ? gap : 2, "");
    print_text(stdout, value, false);
    putchar('\n');
}

static bale_status print_series(bale_array *array, bale_array *index, const char *dim,
                                const char *units, bale_error *error) {
    column labels, values = {0};
    bale_status status = read_column(&labels, index, MOST_ROWS, error);
    if (status == BALE_OK)
        status = read_column(&values, array, MOST_ROWS, error);
    const char *heading = *units ? units : "value";
    const int width = at_least(labels.width, dim) + 2 + at_least(values.width, heading);
    if (status == BALE_OK)
        print_row(dim, heading, width);
    for (int i = 0; status == BALE_OK && i < labels.part_count; i++) {
        const char *label = labels.parts[i].data, *value = values.parts[i].data;
        fputs(i ? "...\n" : "", stdout);
        for (int64_t k = 0; k < labels.count;
             k++, label = next_text(label), value = next_text(value))
            print_row(label, value, width);
    }
    release_column(&labels);
    release_column(&values);
    return status;
}

/* On one line, after the name of its dimension unless that is null. */
static bale_status print_line(const char *name, bale_array *array, bale_error *error) {
    column texts;
    const bale_status status = read_column(&texts, array, MOST_LISTED, error);
    if (status == BALE_OK && name)
        print_text(stdout, name, false);
    for (int i = 0; status == BALE_OK && i < texts.part_count; i++) {
        const char *text = texts.parts[i].data;
        fputs(i ? " ..." : name ? ":" : "", stdout);
        for (int64_t k = 0; k < texts.count; k++, text = next_text(text)) {
            fputs(name || k || i ? " " : "", stdout);
            print_text(stdout, text, false);
        }
    }
    fputs(status == BALE_OK ? "\n" : "", stdout);
    release_column(&texts);
    return status;
}

/* Null if the dimension has no coordinate of its own. */
static bale_status index_of(bale_array **index, bale_array *array, const char *dim,
                            bale_error *error) {
    *index = NULL;
    const bale_status status =
        !*dim ? BALE_ERROR_KEY
              : bale_coordinate_get(index, array, dim, BALE_COORDINATE_VALUES, error);
    if (status == BALE_OK && bale_ndim(*index) != 1) {
        bale_release(*index);
        *index = NULL;
    }
    return status == BALE_ERROR_KEY ? BALE_OK : status;
}

static bale_status print_indexes(bale_array *array, const dims *all, bale_error *error) {
    bale_status status = BALE_OK;
    for (int axis = 0; status == BALE_OK && axis < bale_ndim(array); axis++) {
        bale_array *index;
        if ((status = index_of(&index, array, all->names[axis], error)) == BALE_OK && index)
            status = print_line(all->names[axis], index, error);
        bale_release(index);
    }
    return status;
}

/* One value stays bare, for scripts. */
bale_status print_labelled(bale_array *array, bale_error *error) {
    dims all;
    bale_quantity quantity = {0};
    bale_array *index = NULL;
    bale_status status = get_dims(&all, array, error);
    if (status == BALE_OK)
        status = bale_quantity_of(&quantity, array, error);
    if (status == BALE_OK && all.any && bale_ndim(array) == 1)
        status = index_of(&index, array, *all.names, error);
    if (status == BALE_OK && index)
        status = print_series(array, index, *all.names, quantity.units, error);
    else if (status == BALE_OK && !bale_ndim(array) && quantity.calendar &&
             bale_dtype_kind(bale_dtype_of(array)) != 'M')
        status = print_line(NULL, array, error);
    else if (status == BALE_OK && (status = print_array(array, false, error)) == BALE_OK && all.any)
        status = print_indexes(array, &all, error);
    bale_release(index);
    bale_bytes_release(&all.bytes);
    return status;
}

static bale_status print_json_index(bale_array *index, bale_error *error) {
    bale_quantity quantity;
    column texts = {0};
    bale_status status = bale_quantity_of(&quantity, index, error);
    if (status != BALE_OK || !quantity.calendar)
        return status == BALE_OK ? print_values(index, true, error) : status;
    status = read_column(&texts, index, INT64_MAX, error);
    const char *text = texts.parts->data;
    putchar('[');
    for (int64_t k = 0; status == BALE_OK && k < texts.count; k++, text = next_text(text)) {
        fputs(k ? ", " : "", stdout);
        print_text(stdout, text, true);
    }
    putchar(']');
    release_column(&texts);
    return status;
}

bale_status print_json_labels(bale_array *array, bale_error *error) {
    dims all;
    bale_status status = get_dims(&all, array, error);
    const char *comma = "";
    if (all.any) {
        fputs(", \"dims\": ", stdout);
        print_dims(&all, bale_ndim(array), true);
        fputs(", \"coords\": {", stdout);
    }
    for (int axis = 0; status == BALE_OK && all.any && axis < bale_ndim(array); axis++) {
        bale_array *index;
        if ((status = index_of(&index, array, all.names[axis], error)) != BALE_OK || !index)
            continue;
        fputs(comma, stdout);
        print_text(stdout, all.names[axis], true);
        fputs(": ", stdout);
        status = print_json_index(index, error);
        bale_release(index);
        comma = ", ";
    }
    fputs(all.any ? "}" : "", stdout);
    bale_bytes_release(&all.bytes);
    return status;
}
