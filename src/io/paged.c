#include "io/paged.h"

#include "base/error.h"
#include "base/util.h"

enum { FEWEST_FRAMES = 4 };

static int64_t page_bytes(const bale_paged *self) { return self->record_size << self->shift; }

/* Pages grow until the list of them takes a small part of the room. One frame more than is counted
 * stands in for all pages after a failure. */
bale_paged bale_paged_plan(bale_context *context, const char *near, int64_t count,
                           int64_t record_size, int64_t room) {
    bale_paged self = {record_size, .shift = __builtin_ctz(BALE_PAGED_STRETCH),
                       .bytes = bale_size_mul(count, record_size), .context = context,
                       .near = near};
    if (self.bytes <= bale_max(room, FEWEST_FRAMES * page_bytes(&self)))
        return self;
    while (count >> self.shift > bale_clamp(room / 16, BALE_KIB, INT32_MAX / 2))
        self.shift++;
    self.page_count = (count >> self.shift) + 1;
    const int64_t list = self.page_count * (int64_t)sizeof *self.frame_of,
                  each = page_bytes(&self) + (int64_t)sizeof *self.frames;
    self.frame_count = bale_max((room - list) / each - 1, FEWEST_FRAMES);
    self.bytes = (self.frame_count + 1) * each + list;
    return self;
}

void bale_paged_open(bale_paged *self, void *memory) {
    self->data = memory;
    if (!self->page_count)
        return;
    self->frames = (bale_paged_frame *)(self->data + (self->frame_count + 1) * page_bytes(self));
    self->frame_of = (int32_t *)(self->frames + self->frame_count + 1);
}

bale_status bale_paged_close(bale_paged *self, bale_status status, bale_error *error) {
    bale_file_release(self->file);
    self->file = NULL;
    if (status == BALE_OK && self->status != BALE_OK && error)
        *error = self->error;
    return status != BALE_OK ? status : self->status;
}

static bale_status replace(bale_paged *self, int64_t frame, int64_t page) {
    const int64_t size = page_bytes(self), old = self->frames[frame].page - 1;
    uint8_t *data = self->data + frame * size;
    if (old >= 0 && self->frames[frame].dirty) {
        if (!self->file)
            BALE_TRY(
                bale_file_create_scratch(&self->file, self->context, self->near, &self->error));
        BALE_TRY(bale_file_write(self->file, data, size, old * size, &self->error));
    }
    if (old >= 0)
        self->frame_of[old] = -1;
    /* A page of zeros counts as changed, so that each page that leaves is in the file. */
    self->frames[frame] = (bale_paged_frame){(int32_t)page + 1, .dirty = !self->frame_of[page]};
    if (self->frame_of[page])
        BALE_TRY(bale_file_read(self->file, data, size, page * size, &self->error));
    else
        memset(data, 0, (size_t)size);
    self->frame_of[page] = (int32_t)frame + 1;
    return BALE_OK;
}

int64_t bale_paged_fault(bale_paged *self, int64_t page) {
    for (; self->frames[self->hand].used; self->hand = (self->hand + 1) % self->frame_count)
        self->frames[self->hand].used = false;
    const int64_t frame = self->hand;
    self->hand = (frame + 1) % self->frame_count;
    if (self->status == BALE_OK)
        self->status = replace(self, frame, page);
    if (self->status == BALE_OK)
        return frame;
    memset(self->data + self->frame_count * page_bytes(self), 0, (size_t)page_bytes(self));
    return self->frame_count;
}
