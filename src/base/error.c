#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void bale_error_set(bale_error *error, bale_status code, const char *format, ...) {
    if (!error)
        return;
    error->code = code;
    error->os_error = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void bale_error_set_os(bale_error *error, int os_error, const char *action, const char *path) {
    bale_error_set(error, BALE_ERROR_IO, "%s %.800s: %s", action, path, strerror(os_error));
    if (error)
        error->os_error = os_error;
}

void bale_error_prefix(bale_error *error, const char *format, ...) {
    if (!error)
        return;
    char cause[sizeof error->message];
    memcpy(cause, error->message, sizeof cause);
    va_list arguments;
    va_start(arguments, format);
    /* However long a path in the prefix is, half the room stays for the cause. */
    vsnprintf(error->message, sizeof error->message / 2, format, arguments);
    va_end(arguments);
    bale_text_append(error->message, sizeof error->message, ": %s", cause);
}

void bale_text_append(char *text, size_t capacity, const char *format, ...) {
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, capacity - length, format, arguments);
    va_end(arguments);
}
