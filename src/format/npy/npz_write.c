/* Each entry is first made as a temporary .npy file, since a zip file is written from start to end.
 * That waits for the entry's turn, so that few of them take room at once; but the later entries
 * that share its operands are made along with it. */
#include "format/npy/npz.h"

#include "format/npy/npy.h"
#include "kinds/sparse/sparse.h"
#include "store/zip.h"

typedef struct writer {
    bale_npz_members members;
    bale_file **files; /* of the entries that are made and not yet written */
    uint64_t sharers[BALE_FILL_WINDOW];
    bool deflate;
} writer;

void bale_npz_add(bale_builder *in, bale_npz_members *members, const char *name,
                  bale_array *array) {
    if (BALE_STEP(in, bale_names_add(&members->keys, in->context, in->error, "%s.npy", name)))
        members->arrays[members->keys.count - 1] = array;
}

static void prepare_entry(bale_saving *saving, int64_t index) {
    bale_builder *in = &saving->in;
    writer *self = saving->own;
    bale_file **file = &self->files[index];
    bale_array *values = self->members.arrays[index], *flat = NULL;
    if (BALE_STEP(in,
                  bale_file_create_scratch(file, in->context, saving->storage.path, in->error)) &&
        BALE_STEP(in, bale_npy_create(&flat, *file, values->dtype, &values->shape, in->error)))
        bale_saving_fill(saving, flat, values, self->members.keys.items[index]);
    bale_release(flat);
}

static void prepare_with_sharers(bale_saving *saving, int64_t index) {
    bale_builder *in = &saving->in;
    writer *self = saving->own;
    const int64_t first = index - index % BALE_FILL_WINDOW;
    const int count = (int)bale_min(self->members.keys.count - first, BALE_FILL_WINDOW);
    if (index == first &&
        !BALE_STEP(
            in, bale_find_sharers(self->sharers, self->members.arrays + first, count, in->error)))
        return;
    for (uint64_t left = self->sharers[index - first]; left; left &= left - 1)
        prepare_entry(saving, first + __builtin_ctzll(left));
}

/* A sparse array alone is saved as SciPy does it. Any other gets the name that NumPy gives. */
void bale_npz_begin(bale_saving *saving) {
    bale_builder *in = &saving->in;
    const int64_t room = bale_max(saving->count, BALE_SCIPY_MEMBERS);
    writer *self = saving->own = bale_build_memory(in, 1, sizeof *self);
    if (!self)
        return;
    self->members.arrays = bale_build_memory(in, room, sizeof *self->members.arrays);
    self->files = bale_build_memory(in, room, sizeof *self->files);
    self->deflate = saving->storage.codec == BALE_CODEC_ZLIB;
    for (const bale_content *item = saving->items; item < saving->items + saving->count; item++) {
        if (!item->source.version)
            continue;
        bale_array *values = bale_saving_values(saving, item);
        if (item->name || !bale_as_sparse(values)) {
            bale_npz_add(in, &self->members, item->name ? item->name : "arr_0", values);
        } else {
            self->deflate = saving->storage.codec != BALE_CODEC_NONE;
            bale_add_scipy_members(in, &self->members, values);
        }
    }
    if (!self->members.keys.count)
        BALE_REFUSE(in, BALE_ERROR_VALUE, "the group has no arrays");
    if (bale_saving_create_file(saving))
        prepare_with_sharers(saving, 0);
}

static bale_status take_entry(bale_file **file, int64_t *size, void *user, int64_t index,
                              bale_error *error) {
    bale_saving *saving = user;
    writer *self = saving->own;
    if (!self->files[index]) {
        prepare_with_sharers(saving, index);
        bale_saving_flush(saving);
        BALE_TRY(saving->in.status);
    }
    bale_file_state state;
    *file = self->files[index];
    self->files[index] = NULL;
    BALE_TRY(bale_file_inspect(&state, *file, error));
    *size = state.size;
    return BALE_OK;
}

void bale_npz_preview(bale_saving *saving) {
    const writer *self = saving->own;
    for (int64_t i = 0; bale_build_ok(&saving->in) && i < self->members.keys.count; i++)
        if (!self->files[i])
            prepare_entry(saving, i);
}

void bale_npz_end(bale_saving *saving) {
    bale_builder *in = &saving->in;
    writer *self = saving->own;
    if (!self)
        return;
    if (bale_build_ok(in))
        bale_build_note(in, bale_zip_write(saving->file, &self->members.keys, self->deflate,
                                           take_entry, saving, in->error));
    for (int64_t i = 0; i < self->members.keys.count; i++)
        bale_file_release(self->files[i]);
    bale_names_free(&self->members.keys);
}
