/* Printing an array as what it is: dense, rows of different lengths, or sparse. */
#include "cli.h"

#include <string.h>

/* Beyond MOST_LINES rows or entries, only EDGE are shown at each end. A sparse array of up to
 * MOST_DENSE elements is shown with its zeros. */
enum { EDGE = 3, MOST_LINES = 50, MOST_DENSE = 1000 };

static int64_t next_line(int64_t line, int64_t count, bool json) {
    if (json || count <= MOST_LINES || line + 1 != EDGE)
        return line + 1;
    fputs("\n ...", stdout);
    return count - EDGE;
}

static bale_status print_at(bale_array *array, int64_t index, bool json, bale_error *error) {
    bale_array *item;
    bale_status status = bale_slice(&item, array, &(bale_index){BALE_INDEX_AT, index}, 1, error);
    if (status == BALE_OK)
        status = print_values(item, json, error);
    bale_release(item);
    return status;
}

static bale_status print_rows(bale_array *array, bool json, bale_error *error) {
    const int64_t count = bale_length(array);
    bale_status status = BALE_OK;
    putchar('[');
    for (int64_t row = 0; status == BALE_OK && row < count; row = next_line(row, count, json)) {
        fputs(!row ? "" : json ? ", " : "\n ", stdout);
        status = print_at(array, row, json, error);
    }
    putchar(']');
    return status;
}

/* Converted, they have one width. */
static bale_status print_strings(bale_array *array, bool json, bale_error *error) {
    const bale_argument arguments[] = {{BALE_ARGUMENT_ARRAY, .array = array},
                                       {BALE_ARGUMENT_TEXT, .text = "string"}};
    bale_results padded;
    bale_status status = bale_call(&padded, bale_context_of(array), "astype", arguments, 2, error);
    if (status == BALE_OK)
        status = print_values(padded.arrays[0], json, error);
    bale_results_release(&padded);
    return status;
}

static bale_status print_entry_lines(const bale_results *coords, bale_array *data,
                                     bale_error *error) {
    const int64_t count = bale_length(data);
    bale_status status = BALE_OK;
    printf("%lld stored values", (long long)count);
    for (int64_t at = 0; status == BALE_OK && at < count; at = next_line(at, count, false)) {
        for (int64_t axis = 0; status == BALE_OK && axis < coords->count; axis++) {
            fputs(axis ? ", " : "\n (", stdout);
            status = print_at(coords->arrays[axis], at, false, error);
        }
        fputs(")\t", stdout);
        status = status == BALE_OK ? print_at(data, at, false, error) : status;
    }
    return status;
}

static bale_status print_entry_lists(const bale_results *coords, bale_array *data,
                                     bale_error *error) {
    bale_status status = BALE_OK;
    for (int64_t axis = 0; status == BALE_OK && axis < coords->count; axis++) {
        fputs(axis ? ", " : ", \"coords\": [", stdout);
        status = print_values(coords->arrays[axis], true, error);
    }
    fputs("], \"data\": ", stdout);
    return status == BALE_OK ? print_values(data, true, error) : status;
}

static bale_status print_entries(bale_array *array, bool json, bale_error *error) {
    const bale_argument arguments[] = {{BALE_ARGUMENT_ARRAY, .array = array},
                                       {BALE_ARGUMENT_TEXT, .text = "data"}};
    bale_results coords, data = {0};
    bale_status status =
        bale_call(&coords, bale_context_of(array), "sparse_coords", arguments, 1, error);
    if (status == BALE_OK)
        status = bale_call(&data, bale_context_of(array), "part", arguments, 2, error);
    if (status == BALE_OK)
        status = (json ? print_entry_lists : print_entry_lines)(&coords, *data.arrays, error);
    bale_results_release(&coords);
    bale_results_release(&data);
    return status;
}

bale_status print_array(bale_array *array, bool json, bale_error *error) {
    bale_info info;
    int64_t shape[BALE_MAX_DIMS];
    bale_describe(&info, array);
    bale_shape(shape, array);
    const bool listed = strcmp(info.kind, "sparse") == 0 && (json || bale_size(array) > MOST_DENSE);
    if (json) {
        fputs("{\"dtype\": ", stdout);
        print_text(stdout, bale_dtype_name(bale_dtype_of(array)), true);
        fputs(", \"shape\": ", stdout);
        print_lengths(bale_ndim(array), shape, true);
        fputs(listed ? "" : ", \"values\": ", stdout);
    }
    bale_status status = (listed                             ? print_entries
                          : strcmp(info.kind, "ragged") == 0 ? print_rows
                          : strcmp(info.kind, "text") == 0   ? print_strings
                                                             : print_values)(array, json, error);
    if (status == BALE_OK && json && !listed)
        status = print_json_labels(array, error);
    if (status == BALE_OK)
        puts(json ? "}" : "");
    return status;
}
