/* --library NAME=FILE, the only way for code to get into the program. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bale_status note_library(call *out, const char *text, bale_error *error) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1])
        return fail(error, BALE_ERROR_VALUE, "'%s' is not NAME=FILE", text);
    if (out->library_count == MOST_LIBRARIES)
        return fail(error, BALE_ERROR_VALUE, "the limit is %d libraries", MOST_LIBRARIES);
    out->libraries[out->library_count++] = text;
    return BALE_OK;
}

/* The file may be a pipe. False, with errno, if it cannot be read. Free `*code` either way. */
static bool read_all(char **code, size_t *size, const char *path) {
    FILE *from = fopen(path, "rb"), *to = from ? open_memstream(code, size) : NULL;
    char buffer[4096];
    size_t count = 0;
    while (to && (count = fread(buffer, 1, sizeof buffer, from)) > 0 &&
           fwrite(buffer, 1, count, to) == count) {
    }
    const bool whole = to && !count && !ferror(from) && fflush(to) == 0;
    const int cause = errno;
    if (to)
        fclose(to);
    if (from)
        fclose(from);
    errno = cause;
    return whole;
}

bale_status load_libraries(const call *self, bale_error *error) {
    bale_status status = BALE_OK;
    for (int i = 0; status == BALE_OK && i < self->library_count; i++) {
        const char *text = self->libraries[i], *path = strchr(text, '=') + 1;
        char name[2 * BALE_NAME_SIZE], *code = NULL;
        snprintf(name, sizeof name, "%.*s", (int)(path - 1 - text), text);
        size_t size = 0;
        status = read_all(&code, &size, path)
                     ? bale_register_llvm(self->context, name, code, size, error)
                     : fail(error, BALE_ERROR_IO, "read %s: %s", path, strerror(errno));
        free(code);
    }
    return status;
}
