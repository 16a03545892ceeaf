#include "format/mtx/lines.h"

#include "base/context.h"
#include "base/error.h"

#include <string.h>

static bale_status refill(bale_mtx_lines *self, bale_error *error) {
    const int32_t kept = (int32_t)(self->end - self->at), room = BALE_MTX_WINDOW - kept;
    int64_t size;
    if (room == 0)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "line %lld is longer than the limit of %d bytes",
                         (long long)self->number + 1, BALE_MTX_WINDOW);
    BALE_TRY(bale_context_check_cancel(self->context, error));
    if (self->at)
        memmove(self->buffer, self->at, (size_t)kept);
    BALE_TRY(bale_unpacker_read(&size, self->source, self->buffer + kept, room, error));
    if (memchr(self->buffer + kept, '\0', (size_t)size))
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "it has zero bytes, so it is damaged or in UTF-16; save it as UTF-8");
    const bool marked = !self->at && size >= 3 && memcmp(self->buffer, "\xef\xbb\xbf", 3) == 0;
    self->at = self->buffer + (marked ? 3 : 0);
    self->end = self->buffer + kept + size;
    *self->end = '\0';
    self->ended = size < room;
    return BALE_OK;
}

/* Control characters count as spaces. */
static void cut(bale_mtx_lines *self, char *at, bool is_banner) {
    while (*at) {
        if ((uint8_t)*at <= ' ') {
            *at++ = '\0';
            continue;
        }
        if (*at == '%' && (!is_banner || self->count))
            return;
        if (self->count < BALE_MTX_WORDS)
            self->words[self->count] = at;
        self->count++;
        while ((uint8_t)*at > ' ')
            at++;
    }
}

bale_status bale_mtx_next(bale_mtx_lines *self, bale_error *error) {
    const bool is_banner = self->number == 0;
    for (self->count = 0; !self->count && !(self->ended && self->at == self->end);) {
        char *line = self->at, *end = line ? line + strcspn(line, "\r\n") : NULL;
        if (!end || (!self->ended && self->end - end < 2)) {
            BALE_TRY(refill(self, error));
            continue;
        }
        self->at = end + (end < self->end) + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        self->number++;
        cut(self, line, is_banner);
    }
    return BALE_OK;
}
