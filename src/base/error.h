/* Filling the caller's error. Every function here takes a null error. */
#ifndef BALE_BASE_ERROR_H
#define BALE_BASE_ERROR_H

#include <bale/error.h>

#define BALE_PRINTF(at, first) __attribute__((format(printf, at, first)))

/* Returns from the enclosing function if `call` fails. Use it where nothing needs clean-up. */
#define BALE_TRY(call)                                                                             \
    do {                                                                                           \
        bale_status tried = (call);                                                                \
        if (tried != BALE_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

void bale_error_set(bale_error *error, bale_status code, const char *format, ...) BALE_PRINTF(3, 4);

/* A macro, so that compilers and analyzers see that its value is `code`. */
#define BALE_FAIL(error, code, ...) (bale_error_set(error, code, __VA_ARGS__), (bale_status)(code))

/* "<action> <path>: <what os_error means>" */
void bale_error_set_os(bale_error *error, int os_error, const char *action, const char *path);

/* If `status` is a failure, puts "<text>: " before its message. Returns `status`. */
#define BALE_EXPLAIN(status, error, ...)                                                           \
    ((status) != BALE_OK ? bale_error_prefix(error, __VA_ARGS__) : (void)0, (status))
void bale_error_prefix(bale_error *error, const char *format, ...) BALE_PRINTF(2, 3);

/* Appends to the string in `text`, cutting what does not fit. */
void bale_text_append(char *text, size_t capacity, const char *format, ...) BALE_PRINTF(3, 4);

#endif
