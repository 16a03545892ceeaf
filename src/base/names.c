#include "base/names.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bale_status bale_names_add(bale_names *names, bale_context *context, bale_error *error,
                           const char *format, ...) {
    if (names->count == BALE_MAX_NAMES)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED, "there are more than the limit of %d names",
                         BALE_MAX_NAMES);
    BALE_TRY(BALE_RESERVE(names->items, context, names->count + 1, error));
    va_list arguments;
    va_start(arguments, format);
    const int size = vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    BALE_TRY(BALE_NEW_BYTES(names->items[names->count], context, size, error));
    va_start(arguments, format);
    vsnprintf(names->items[names->count++], (size_t)size, format, arguments);
    va_end(arguments);
    return BALE_OK;
}

/* A slash comes before all else, so that a group's members follow it. */
static int rank_of(char character) { return character == '/' ? 1 : (unsigned char)character * 2; }

static int compare_naturally(const void *left, const void *right) {
    const char *const first = *(char *const *)left, *const second = *(char *const *)right;
    for (const char *a = first, *b = second; *a || *b;) {
        if (*a < '0' || *a > '9' || *b < '0' || *b > '9') {
            if (*a != *b)
                return rank_of(*a) - rank_of(*b);
            a++, b++;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        const size_t digits = strspn(a, "0123456789"), others = strspn(b, "0123456789");
        const int order = digits == others ? memcmp(a, b, digits) : digits < others ? -1 : 1;
        if (order)
            return order;
        a += digits;
        b += digits;
    }
    return strcmp(first, second);
}

void bale_names_sort(bale_names *names, int64_t first) {
    if (names->count - first < 2)
        return;
    qsort(names->items + first, (size_t)(names->count - first), sizeof(char *), compare_naturally);
    int64_t kept = first + 1;
    for (int64_t i = kept; i < names->count; i++) {
        if (strcmp(names->items[i], names->items[kept - 1]) == 0)
            bale_free(names->items[i]);
        else
            names->items[kept++] = names->items[i];
    }
    names->count = kept;
}

bool bale_names_have(const bale_names *names, const char *name) {
    for (int64_t i = 0; i < names->count; i++)
        if (strcmp(names->items[i], name) == 0)
            return true;
    return false;
}

void bale_names_free(bale_names *names) {
    for (int64_t i = 0; i < names->count; i++)
        bale_free(names->items[i]);
    bale_free(names->items);
    *names = (bale_names){0};
}
