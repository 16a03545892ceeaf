/* Reads a file from start to end, and unpacks it on the way if it is gzip or bzip2. */
#ifndef BALE_IO_UNPACKER_H
#define BALE_IO_UNPACKER_H

#include "io/file.h"

typedef struct bale_unpacker bale_unpacker;

/* By the first 4 bytes. */
bool bale_is_packed(const uint8_t *start);

/* It borrows the file. Close it even if this fails. */
bale_status bale_unpacker_open(bale_unpacker **unpacker, bale_file *file, bale_error *error);
void bale_unpacker_close(bale_unpacker *unpacker);

/* Gives fewer than `capacity` bytes only at the end. */
bale_status bale_unpacker_read(int64_t *size, bale_unpacker *unpacker, void *data, int32_t capacity,
                               bale_error *error);

#endif
