/* Printing text, shapes and the values of an array. */
#include "cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Beyond SUMMARY_FROM elements, only EDGE are shown at each end of an axis. */
enum { EDGE = 3, SUMMARY_FROM = 1000, MAX_BATCH = 1 << 25 /* bytes */ };

/* The longest is a bool within all the brackets that records can nest. */
enum { MAX_TEXT_PER_BYTE = 192 };

typedef struct printer {
    bale_array *array;
    const bale_dtype *dtype;
    bool json;
    int ndim;
    int64_t shape[BALE_MAX_DIMS], shown[BALE_MAX_DIMS];
    int64_t index[BALE_MAX_DIMS]; /* of the next element, among those shown */
    int width;
    char *text; /* of one element */
    size_t room;
} printer;

void print_lengths(int ndim, const int64_t *lengths, bool json) {
    putchar(json ? '[' : '(');
    for (int axis = 0; axis < ndim; axis++)
        printf("%s%lld", axis ? ", " : "", (long long)lengths[axis]);
    fputs(json ? "]" : ndim == 1 ? ",)" : ")", stdout);
}

/* A name or a message from a file must not steer the terminal. */
void print_text(FILE *to, const char *text, bool json) {
    fputs(json ? "\"" : "", to);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == 0x7F)
            fprintf(to, json ? "\\u%04x" : "\\x%02x", *at);
        else
            fprintf(to, json && (*at == '"' || *at == '\\') ? "\\%c" : "%c", *at);
    }
    fputs(json ? "\"" : "", to);
}

static void repeat(char character, int count) {
    while (count-- > 0)
        putchar(character);
}

static void print_separator(const printer *self, int axis) {
    if (self->json) {
        fputs(", ", stdout);
    } else {
        repeat('\n', self->ndim - 1 - axis);
        repeat(' ', axis == self->ndim - 1 ? 1 : axis + 1);
    }
}

/* Prints the next element, and the brackets and separators between it and the one after. */
static void print_item(printer *self, const char *text) {
    printf("%*s", self->width, text);
    int axis = self->ndim - 1;
    for (; axis >= 0 && ++self->index[axis] == self->shown[axis]; axis--) {
        self->index[axis] = 0;
        putchar(']');
    }
    if (axis < 0)
        return;
    print_separator(self, axis);
    if (self->shown[axis] < self->shape[axis] && self->index[axis] == EDGE) {
        fputs("...", stdout);
        print_separator(self, axis);
    }
    repeat('[', self->ndim - 1 - axis);
}

static void print_items(printer *self, const char *items, int64_t count) {
    const size_t size = bale_dtype_size(self->dtype);
    for (size_t i = 0; !self->json && i < (size_t)count; i++) {
        const int length = (int)bale_format_item(NULL, 0, self->dtype, items + i * size, false);
        self->width = length > self->width ? length : self->width;
    }
    for (size_t i = 0; i < (size_t)count; i++) {
        bale_format_item(self->text, self->room, self->dtype, items + i * size, self->json);
        print_item(self, self->text);
    }
}

/* Reads and prints in batches, each of them one contiguous stretch of the array. */
static bale_status print_all(printer *self, char *buffer, size_t capacity, bale_error *error) {
    for (int64_t left = bale_size(self->array); left > 0;) {
        int64_t count[BALE_MAX_DIMS], batch = 1;
        bool whole = true;
        for (int axis = self->ndim - 1; axis >= 0; axis--) {
            const int64_t rest = self->shape[axis] - self->index[axis],
                          room = (int64_t)(capacity / bale_dtype_size(self->dtype)) / batch;
            count[axis] = !whole ? 1 : rest < room ? rest : room;
            whole &= count[axis] == self->shape[axis];
            batch *= count[axis];
        }
        bale_status status = bale_read(buffer, capacity, self->array, self->index, count, error);
        if (status != BALE_OK)
            return status;
        repeat('[', left == bale_size(self->array) ? self->ndim : 0);
        print_items(self, buffer, batch);
        left -= batch;
    }
    return BALE_OK;
}

/* Copies one corner of the array to its place among the shown elements. Bit `i` of `corner` picks
 * the far end of axis `i`. */
static bale_status read_corner(const printer *self, bale_context *context, char *buffer,
                               unsigned corner, bale_error *error) {
    int64_t strides[BALE_MAX_DIMS], count[BALE_MAX_DIMS];
    bale_index key[BALE_MAX_DIMS];
    bale_status status =
        bale_strides_for(strides, self->dtype, self->ndim, self->shown, BALE_ORDER_C, error);
    for (int axis = 0; status == BALE_OK && axis < self->ndim; axis++) {
        const bool far = corner >> axis & 1;
        count[axis] = self->shown[axis] < self->shape[axis] ? EDGE : self->shape[axis];
        key[axis] =
            (bale_index){BALE_INDEX_RANGE, far ? -EDGE : 0, far ? BALE_OMITTED : count[axis], 1};
        buffer += far ? EDGE * strides[axis] : 0;
    }
    bale_array *source = NULL, *target = NULL;
    if (status == BALE_OK)
        status = bale_slice(&source, self->array, key, self->ndim, error);
    if (status == BALE_OK)
        status = bale_wrap(&target, context, buffer, self->dtype, self->ndim, count,
                           &(bale_wrap_options){.strides = strides}, error);
    if (status == BALE_OK)
        status = bale_copy(target, source, error);
    bale_release(source);
    bale_release(target);
    return status;
}

static bale_status print_summary(printer *self, unsigned cut_axes, char *buffer, int64_t count,
                                 bale_error *error) {
    unsigned corner = 0;
    do {
        bale_status status = read_corner(self, bale_context_of(self->array), buffer, corner, error);
        if (status != BALE_OK)
            return status;
        corner = (corner - cut_axes) & cut_axes; /* the next subset */
    } while (corner);
    repeat('[', self->ndim);
    print_items(self, buffer, count);
    return BALE_OK;
}

bale_status print_values(bale_array *array, bool json, bale_error *error) {
    printer self = {array, bale_dtype_of(array), json, bale_ndim(array), .width = 0};
    bale_shape(self.shape, array);
    unsigned cut_axes = 0;
    int64_t count = 1;
    for (int axis = 0; axis < self.ndim; axis++) {
        const bool cut = !json && bale_size(array) > SUMMARY_FROM && self.shape[axis] > 2L * EDGE;
        cut_axes |= (unsigned)cut << axis;
        count *= self.shown[axis] = cut ? 2L * EDGE : self.shape[axis];
    }
    const size_t size = bale_dtype_size(self.dtype), all = (size_t)count * size;
    const size_t capacity = cut_axes || all < MAX_BATCH ? all : MAX_BATCH;
    self.room = MAX_TEXT_PER_BYTE * size + 1;
    char *buffer = malloc(capacity + self.room);
    if (!buffer)
        return fail(error, BALE_ERROR_MEMORY, "the result is too large to print; save it with -o");
    self.text = buffer + capacity;
    bale_status status = cut_axes ? print_summary(&self, cut_axes, buffer, count, error)
                                  : print_all(&self, buffer, capacity, error);
    fputs(count ? "" : "[]", stdout);
    free(buffer);
    return status;
}
