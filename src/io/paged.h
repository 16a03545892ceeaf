/* A table of records with random access, in a fixed amount of memory: a buffer pool over a scratch
 * file, with the clock algorithm. A table that fits makes no file. One thread uses it at a time.
 *
 * Records start as zeros. After a failure of the file, `status` keeps that, and the records that
 * are not in memory read as zeros. */
#ifndef BALE_IO_PAGED_H
#define BALE_IO_PAGED_H

#include "io/file.h"

/* So many records, from a multiple of this on, lie one after another. */
enum { BALE_PAGED_STRETCH = 512 };

typedef struct bale_paged_frame {
    int32_t page; /* counted from 1; 0 if the frame is free */
    bool used, dirty;
} bale_paged_frame;

typedef struct bale_paged {
    int64_t record_size, page_count, frame_count;
    int shift;     /* a page has 1 << shift records */
    int64_t bytes; /* the memory that it takes */

    uint8_t *data;
    int32_t *frame_of; /* counted from 1; 0 for a page of zeros, and -1 for one in the file */
    bale_paged_frame *frames;
    int64_t hand;
    bale_file *file;
    bale_context *context;
    const char *near;
    bale_status status;
    bale_error error;
} bale_paged;

/* Lays out a table within about `room` bytes. Its file goes where `bale_file_create_scratch` says.
 */
bale_paged bale_paged_plan(bale_context *context, const char *near, int64_t count,
                           int64_t record_size, int64_t room);

/* `memory` has its `bytes`, as zeros. */
void bale_paged_open(bale_paged *table, void *memory);

/* Gives `status`, or else the table's own. It need not have been opened. */
bale_status bale_paged_close(bale_paged *table, bale_status status, bale_error *error);

/* For the next function: brings a page into a frame, and gives that. */
int64_t bale_paged_fault(bale_paged *table, int64_t page);

/* The address holds until the next call. */
static inline void *bale_paged_at(bale_paged *self, int64_t index, bool writes) {
    if (!self->frame_of)
        return self->data + index * self->record_size;
    const int64_t page = index >> self->shift, known = self->frame_of[page];
    const int64_t frame = known > 0 ? known - 1 : bale_paged_fault(self, page);
    self->frames[frame].used = true;
    self->frames[frame].dirty |= writes;
    return self->data +
           (index - (page << self->shift) + (frame << self->shift)) * self->record_size;
}

#endif
