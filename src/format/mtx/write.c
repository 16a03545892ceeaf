/* Writes each number with the fewest digits that read back as the same. */
#include "format/mtx/mtx.h"

#include "base/context.h"
#include "base/error.h"

#include <stdio.h>

enum { MAX_NUMBER = 32, MAX_LINE = 4 * MAX_NUMBER };

const bale_dtype *bale_mtx_dtype(const bale_dtype *dtype) {
    if (bale_is_inexact(dtype))
        return dtype->kind == 'c' ? BALE_COMPLEX128 : BALE_FLOAT64;
    return dtype == BALE_UINT64 ? dtype : BALE_INT64;
}

static bale_status put(bale_mtx_writer *self, const char *text, int64_t size, bale_error *error) {
    BALE_TRY(bale_context_check_cancel(self->file->context, error));
    self->offset += size;
    return bale_file_write(self->file, text, size, self->offset - size, error);
}

bale_status bale_mtx_write_header(bale_mtx_writer *self, int64_t entries, bale_error *error) {
    static const char kinds[] = "iufc", *const fields[] = {"integer", "unsigned-integer", "real",
                                                           "complex"};
    char text[2 * MAX_LINE];
    int size = sprintf(text, "%s matrix %s %s general\n%lld %lld", BALE_MTX_BANNER,
                       entries < 0 ? "array" : "coordinate",
                       fields[strchr(kinds, self->dtype->kind) - kinds],
                       (long long)self->shape.length[0], (long long)self->shape.length[1]);
    if (entries >= 0)
        size += sprintf(text + size, " %lld", (long long)entries);
    text[size] = '\n';
    return put(self, text, size + 1, error);
}

bale_status bale_mtx_write(bale_mtx_writer *self, const int64_t *keys, const uint8_t *values,
                           int64_t count, bale_error *error) {
    const bale_dtype *number = bale_part_dtype(self->dtype);
    const int64_t columns = self->shape.length[1];
    char text[256 * MAX_LINE], *end = text;
    for (int64_t i = 0; i < count; i++) {
        if (keys)
            end += sprintf(end, "%lld %lld ", (long long)keys[i] / columns + 1,
                           (long long)keys[i] % columns + 1);
        for (int at = 0; at < self->dtype->size; at += number->size) {
            end += bale_format_item(end, MAX_NUMBER, number, values + i * self->dtype->size + at,
                                    false);
            *end++ = ' ';
        }
        end[-1] = '\n';
        if (i + 1 == count || end + MAX_LINE > text + sizeof text) {
            BALE_TRY(put(self, text, end - text, error));
            end = text;
        }
    }
    return BALE_OK;
}
