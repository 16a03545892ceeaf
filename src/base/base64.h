#ifndef BALE_BASE_BASE64_H
#define BALE_BASE_BASE64_H

#include <stddef.h>
#include <stdint.h>

/* `text` has room for 4 characters for each 3 bytes that are begun, and a NUL. */
void bale_to_base64(char *text, const void *bytes, size_t size);

/* The number of bytes; -1 if it is no base64, or has more than `room`. */
int64_t bale_from_base64(void *bytes, size_t room, const char *text);

#endif
