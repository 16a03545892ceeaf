/* What a .bale file is made of. docs/bale-file.md specifies it.
 *
 * After its first sector, the file is a heap of pieces that never change. Each is reached through a
 * pointer that has its checksum, so the commit record vouches for all that it leads to (a Merkle
 * tree). A piece is plain bytes, or a page: some pointers, and then fields of its own. */
#ifndef BALE_FORMAT_BALE_PAGE_H
#define BALE_FORMAT_BALE_PAGE_H

#include "base/memory.h"
#include "io/file.h"
#include "kernel/kernels.h"

enum { BALE_RECORD_SIZE = 512 };

/* The types of pieces. Those below the attributes are the forms of blocks, `bale_block_form`. */
enum {
    BALE_PIECE_ATTRIBUTES = 64,
    BALE_FIRST_PAGE = 128,
    BALE_PAGE_TABLE = BALE_FIRST_PAGE,
    BALE_PAGE_INDEX,
    BALE_PAGE_ARRAY,
    BALE_PAGE_GROUP,
    BALE_PAGE_DIRECTORY,
    BALE_PAGE_TAGS
};

#define BALE_MAX_PIECE INT32_MAX

/* The structs are the stored forms. A zeroed pointer is null. */
typedef struct __attribute__((packed)) bale_pointer {
    int64_t offset;
    uint32_t size, checksum;
    uint64_t total : 56; /* the bytes of the piece, and of all that it leads to */
    uint64_t type : 8;
} bale_pointer;

typedef struct __attribute__((packed)) bale_file_page {
    int64_t count;
    bale_pointer pointers[];
} bale_file_page;

_Static_assert(sizeof(bale_pointer) == 24, "the struct is the stored form");

/* Where a page's fields start. */
static inline int64_t bale_page_head(int64_t count) {
    return (int64_t)sizeof(bale_file_page) + count * (int64_t)sizeof(bale_pointer);
}

static inline bool bale_same_piece(bale_pointer a, bale_pointer b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

uint32_t bale_piece_checksum(bale_context *context, const void *bytes, int64_t size);

/* To these bytes, once they are at `offset`. */
bale_pointer bale_pointer_to(bale_context *context, int type, const void *bytes, int64_t size,
                             int64_t offset);

/* These fail with BALE_ERROR_CORRUPT, and a message about "the <what>". */
bale_status bale_malformed(const char *what, bale_error *error);
bale_status bale_pointer_check(bale_pointer pointer, int type, int64_t most, bale_error *error);
bale_status bale_piece_verify(const bale_kernels *kernels, bale_pointer pointer, const void *bytes,
                              bale_error *error);

/* Reads and verifies a piece, into an allocation at `*address` that it grows as `bale_grow` does.
 */
bale_status bale_piece_load(void *address, bale_file *file, bale_pointer pointer, int type,
                            bale_error *error);

/* Takes fields one after another. Past the end it gives zeros and empty texts, and sets `failed`.
 */
typedef struct bale_page_reader {
    const char *at, *end;
    bool failed;
} bale_page_reader;

bale_page_reader bale_page_fields(const bale_file_page *page, int64_t size);
int64_t bale_take_number(bale_page_reader *in);
const char *bale_take_text(bale_page_reader *in);
const void *bale_take_bytes(bale_page_reader *in, int64_t size);

/* Adds pieces at the end of a file, in large writes. A piece is put together in its buffer. After
 * a failure, `status` stays and nothing more is done. */
typedef struct bale_appender {
    bale_file *file;
    bale_error *error;
    int64_t offset; /* of the buffer's start in the file */
    bale_status status;
    uint8_t *bytes;
    int64_t used, piece; /* the bytes in the buffer, and those before the unfinished piece */
} bale_appender;

static inline bool bale_append_note(bale_appender *out, bale_status status) {
    out->status = out->status == BALE_OK ? status : out->status;
    return out->status == BALE_OK;
}

void bale_append_bytes(bale_appender *out, const void *bytes, int64_t size);
void bale_append_number(bale_appender *out, int64_t number);
void bale_append_text(bale_appender *out, const char *text);

/* Ends the piece. Gives null after a failure. */
bale_pointer bale_append_finish(bale_appender *out, int type);

/* Between pieces: appends a range of another file as it is. */
void bale_append_copy(bale_appender *out, bale_file *source, int64_t offset, int64_t size);

/* Writes what is left and frees the buffer. `offset` is then the end. */
bale_status bale_appender_close(bale_appender *out);

#endif
