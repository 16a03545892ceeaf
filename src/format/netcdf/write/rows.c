/* Strings and ragged rows. HDF5 keeps each in a heap, uncompressed, and takes them as pointers.
 * They go to it in batches of bounded memory. */
#include "format/netcdf/write/writer.h"

#include "kinds/text.h"
#include "ops/barrier.h"

enum { BATCH_ROWS = 4096, BATCH_BYTES = 256 * 1024 };

/* The longest stretch in C order that starts at `first`, has at most `most` elements and is a box.
 */
static bale_box stretch(const bale_extents *shape, int64_t first, int64_t most) {
    bale_box box = {{0}};
    bale_unravel(box.start, shape->ndim, first, shape->length);
    bool whole = true; /* along the later axes */
    for (int axis = shape->ndim - 1; axis >= 0; axis--) {
        box.count[axis] = whole ? bale_clamp(shape->length[axis] - box.start[axis], 1, most) : 1;
        whole &= box.count[axis] == shape->length[axis];
        most /= box.count[axis];
    }
    return box;
}

/* Each string gets a NUL after it, so it cannot have one of its own. */
static void *as_strings(bale_builder *in, const char *bytes, const int64_t *offsets,
                        int64_t count) {
    char **strings = bale_build_memory(in, count, sizeof *strings);
    char *next = bale_build_memory(in, offsets[count] - *offsets + count, 1);
    for (int64_t i = 0; bale_build_ok(in) && i < count; i++) {
        const size_t size = (size_t)(offsets[i + 1] - offsets[i]);
        if (memchr(strings[i] = memcpy(next, bytes + (offsets[i] - *offsets), size), 0, size))
            BALE_REFUSE(in, BALE_ERROR_VALUE,
                        "a string has the character NUL, at which HDF5 would cut it; remove that");
        next += size + 1;
    }
    return (void *)strings;
}

static void *as_rows(bale_builder *in, char *values, int size, const int64_t *offsets,
                     int64_t count) {
    hvl_t *rows = bale_build_memory(in, count, sizeof *rows);
    for (int64_t i = 0; rows && i < count; i++)
        rows[i] =
            (hvl_t){(size_t)(offsets[i + 1] - offsets[i]), values + (offsets[i] - *offsets) * size};
    return rows;
}

/* `offsets` are those of `count` rows from `first` on. Gives how many it has written. */
static int64_t write_batch(bale_builder *in, const bale_hdf5_member *self, bale_array *values,
                           const int64_t *offsets, int64_t first, int64_t count) {
    const int size = values->dtype->size;
    int64_t most = 1;
    while (most < count && (offsets[most + 1] - *offsets) * size <= BATCH_BYTES)
        most++;
    const bale_box box = stretch(&self->shape, first, most);
    bale_extents held = {self->shape.ndim};
    memcpy(held.length, box.count, sizeof held.length);
    count = bale_volume(held.ndim, held.length);
    char *elements = bale_build_memory(in, offsets[count] - *offsets + 1, (size_t)size);
    if (offsets[count] > *offsets)
        bale_build_read(in, elements, bale_build_range(in, values, 0, *offsets, offsets[count]));
    const void *rows = self->form == BALE_MEMBER_TEXT ? as_strings(in, elements, offsets, count)
                                                      : as_rows(in, elements, size, offsets, count);
    if (!bale_build_ok(in))
        return 0;
    bale_handle_lock();
    bale_build_note(
        in, bale_hdf5_write_box(self->output, self->id, self->type, &box, &held, rows, in->error));
    bale_handle_leave();
    return count;
}

static void write_all(bale_builder *in, const bale_hdf5_member *self, bale_array *values,
                      bale_array *offsets) {
    const int64_t total = bale_volume(self->shape.ndim, self->shape.length);
    int64_t *held = bale_build_memory(in, BATCH_ROWS + 1, sizeof *held);
    for (int64_t first = 0; bale_build_ok(in) && first < total; first += BATCH_ROWS) {
        const int64_t count = bale_min(total - first, BATCH_ROWS);
        for (int64_t done = 0; bale_build_ok(in) && done < count;) {
            bale_builder batch = {in->context, .error = in->error};
            if (done ||
                bale_build_read(&batch, held,
                                bale_build_range(&batch, offsets, 0, first, first + count + 1)))
                done += write_batch(&batch, self, values, held + done, first + done, count - done);
            bale_build_note(in, bale_build_finish(NULL, &batch, NULL));
        }
    }
}

void bale_hdf5_write_rows(bale_builder *outer, const bale_hdf5_member *self) {
    if (!bale_build_ok(outer) || !bale_volume(self->shape.ndim, self->shape.length))
        return;
    bale_builder in = {outer->context, .error = outer->error};
    bale_array *values = self->values, *offsets = self->offsets;
    if (self->form == BALE_MEMBER_TEXT) {
        const bale_array *text = bale_build_packed_text(&in, values);
        values = bale_build_ok(&in) ? text->inputs[0] : values;
        offsets = bale_build_ok(&in) ? text->inputs[1] : values;
    }
    write_all(&in, self, bale_build_stage(&in, values), bale_build_stage(&in, offsets));
    bale_build_note(outer, bale_build_finish(NULL, &in, NULL));
}
