/* Fetching an array's labels, and putting them into words. */
#include "cli.h"

#include <string.h>

const char *next_text(const char *text) { return text + strlen(text) + 1; }

bale_status get_dims(dims *out, bale_array *array, bale_error *error) {
    *out = (dims){0};
    const bale_status status = bale_dims(&out->bytes, array, error);
    for (int axis = 0; status == BALE_OK && axis < bale_ndim(array); axis++) {
        out->names[axis] = axis ? next_text(out->names[axis - 1]) : out->bytes.data;
        out->any |= *out->names[axis] != 0;
    }
    return status;
}

bale_status each_coordinate(bale_array *array, coordinate_visitor *visit, void *user,
                            bale_error *error) {
    int64_t count;
    bale_bytes names;
    bale_status status = bale_coordinate_list(&count, &names, array, error);
    const char *name = names.data;
    for (int64_t i = 0; status == BALE_OK && i < count; i++, name = next_text(name)) {
        coordinate each = {name};
        status = bale_coordinate_get(&each.values, array, name, BALE_COORDINATE_NUMBERS, error);
        if (status == BALE_OK)
            status = bale_quantity_of(&each.quantity, each.values, error);
        if (status == BALE_OK)
            status = get_dims(&each.dims, each.values, error);
        if (status == BALE_OK)
            status = visit(user, &each, error);
        bale_bytes_release(&each.dims.bytes);
        bale_release(each.values);
    }
    bale_bytes_release(&names);
    return status;
}

bool has_role(const bale_quantity *quantity, const char *role) {
    return strcmp(quantity->role, role) == 0;
}

void print_dims(const dims *self, int ndim, bool json) {
    putchar(json ? '[' : '(');
    for (int axis = 0; axis < ndim; axis++) {
        fputs(axis ? ", " : "", stdout);
        if (*self->names[axis])
            print_text(stdout, self->names[axis], json);
        else
            fputs(json ? "null" : "-", stdout);
    }
    putchar(json ? ']' : ')');
}

static void print_pair(const char *key, const char *text) {
    if (text && *text) {
        printf(", \"%s\": ", key);
        print_text(stdout, text, true);
    }
}

/* Only a calendar that datetime64 does not stand for is worth a word. */
static bool is_gregorian(const char *calendar) {
    return !strcmp(calendar, "standard") || !strcmp(calendar, "proleptic_gregorian");
}

bale_status print_range(bale_array *values, const bale_quantity *quantity, bool json,
                        bale_error *error) {
    bale_bytes ends;
    const bale_status status = bale_label_range(&ends, values, error);
    if (ends_listing(status))
        return status;
    if (status != BALE_OK) {
        fputs(json ? ", \"error\": " : "cannot be read: ", stdout);
        print_text(stdout, error->message, json);
        return BALE_OK;
    }
    const int count = !ends.size ? 0 : json || bale_size(values) > 1 ? 2 : 1;
    fputs(json ? ", \"range\": [" : count ? "" : "empty", stdout);
    for (int i = 0; i < count; i++) {
        fputs(!i ? "" : json ? ", " : " to ", stdout);
        print_text(stdout, i ? next_text(ends.data) : ends.data, json);
    }
    bale_bytes_release(&ends);
    if (json) {
        putchar(']');
        print_pair("role", quantity->role);
        print_pair("units", quantity->units);
        print_pair("calendar", quantity->calendar);
    } else if (quantity->calendar && !is_gregorian(quantity->calendar)) {
        printf(", %s calendar", quantity->calendar);
    } else if (*quantity->units) {
        putchar(' ');
        print_text(stdout, quantity->units, false);
    }
    return BALE_OK;
}
