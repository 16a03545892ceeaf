/* Finding all damage: every block is read, as any operation would read it. */
#include "api/api.h"
#include "array/chunked.h"
#include "base/context.h"
#include "base/memory.h"

typedef struct checker {
    const bale_array *array;
    bale_reader *reader;
    bale_span block;
    void (*found)(void *user, const bale_damage *damage);
    void *user;
    int64_t damaged_chunks;
    bool met_unchecked;
    bale_error first, latest;
} checker;

static void report(const checker *self, int64_t chunk, const bale_region *box) {
    bale_damage damage = {chunk, .cause = self->latest.message};
    memcpy(damage.start, box->start, (size_t)self->array->layout->ndim * sizeof(int64_t));
    memcpy(damage.count, box->count, (size_t)self->array->layout->ndim * sizeof(int64_t));
    if (self->found)
        self->found(self->user, &damage);
}

/* Counts the blocks that hold elements, and the damaged ones among them. */
static bale_status read_blocks(int64_t counts[2], checker *self, int64_t number,
                               const int64_t *chunk, bool reporting) {
    const bale_layout *layout = self->array->layout;
    int64_t block[BALE_MAX_DIMS] = {0};
    do {
        bale_region box;
        if (!bale_layout_box(&box, layout, &self->array->shape, chunk, block))
            continue;
        const bale_status status =
            self->reader->read(self->reader, &box, &self->block, &self->latest);
        if (status != BALE_OK && status != BALE_ERROR_CORRUPT)
            return status;
        counts[0]++;
        if (status != BALE_OK && counts[1]++ == 0 && !self->damaged_chunks)
            self->first = self->latest;
        if (status != BALE_OK && reporting)
            report(self, number, &box);
    } while (bale_next_index(layout->ndim, block, bale_origin, layout->block_grid));
    return BALE_OK;
}

/* A chunk that is lost whole is reported once. */
static bale_status check_chunk(checker *self, int64_t number) {
    const bale_layout *layout = self->array->layout;
    int64_t chunk[BALE_MAX_DIMS], counts[2] = {0, 0};
    bale_unravel(chunk, layout->ndim, number, layout->chunk_grid);
    BALE_TRY(read_blocks(counts, self, number, chunk, false));
    self->damaged_chunks += counts[1] > 0;
    if (counts[1] < counts[0])
        return counts[1] ? read_blocks(counts, self, number, chunk, true) : BALE_OK;
    bale_region box;
    bale_layout_box(&box, layout, &self->array->shape, chunk, NULL);
    report(self, number, &box);
    return BALE_OK;
}

static bale_status check_chunks(checker *self) {
    const bale_array *array = self->array;
    const bale_layout *layout = self->array->layout;
    bale_settings settings;
    bale_context_settings(&settings, array->context);
    bale_c_strides(self->block.strides, layout->ndim, layout->block, array->dtype->size);
    BALE_TRY(BALE_NEW_BYTES(self->block.data, array->context,
                            layout->block_items * array->dtype->size, &self->latest));
    BALE_TRY(
        array->kind->open(&self->reader, array, bale_kernels_for(settings.isa), &self->latest));
    for (int64_t number = 0; number < layout->chunk_count; number++) {
        BALE_TRY(bale_context_check_cancel(array->context, &self->latest));
        BALE_TRY(check_chunk(self, number));
        if (settings.progress)
            settings.progress(settings.user, (double)(number + 1) / (double)layout->chunk_count);
    }
    return BALE_OK;
}

static bale_status check_dense(checker *self, const bale_array *array) {
    bale_traits traits = {0};
    if (bale_is_stored(array))
        bale_array_traits(&traits, array);
    self->array = array;
    if (traits.chunked && array->layout && !array->uniform)
        BALE_TRY(check_chunks(self));
    if (array->kind->verify)
        BALE_TRY(array->kind->verify(array, &self->latest));
    if (self->damaged_chunks)
        return BALE_FAIL(&self->latest, BALE_ERROR_CORRUPT,
                         "%lld of %lld chunks are damaged; the first: %.800s",
                         (long long)self->damaged_chunks,
                         (long long)self->array->layout->chunk_count, self->first.message);
    return BALE_OK;
}

/* A composite has all its parts checked, and the first failure is the one that counts. */
static bale_status check_array(checker *self, bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    bale_status status = info.part_count ? BALE_OK : check_dense(self, array);
    self->met_unchecked |= self->reader && info.flags & BALE_CHECKSUMS &&
                           ((bale_block_reader *)self->reader)->met_unchecked;
    if (self->reader)
        self->reader->close(self->reader);
    bale_free(self->block.data);
    for (int i = 0; i < info.part_count; i++) {
        checker part = {.found = self->found, .user = self->user};
        const bale_status found = check_array(&part, array->inputs[i]);
        if (status == BALE_OK && (status = found) != BALE_OK) {
            self->latest = part.latest;
            bale_error_prefix(&self->latest, "its %s", info.parts[i]);
        }
    }
    return status;
}

static bale_status check_state(checker *self, bale_state state) {
    bale_array *array = state.version;
    BALE_TRY(check_array(self, array));
    for (int64_t i = 0; state.attributes && i < state.attributes->count; i++) {
        const bale_attribute *item = state.attributes->items[i];
        bale_bytes value = {0};
        BALE_TRY(bale_attribute_decode(&value, array->context, item->chunk, item->size,
                                       BALE_MAX_ATTRIBUTE_BYTES, &self->latest));
        bale_bytes_release(&value);
    }
    return BALE_OK;
}

bale_status bale_check(bool *covered, bale_array *array,
                       void (*found)(void *user, const bale_damage *damage), void *user,
                       bale_error *error) {
    BALE_REQUIRE(array, error);
    bale_state state;
    BALE_TRY(bale_stored_state(&state, array, NULL, error));
    checker self = {.found = found, .user = user};
    const bale_status status = check_state(&self, state);
    if (covered) {
        bale_info info;
        bale_describe(&info, state.version);
        *covered = info.flags & BALE_CHECKSUMS && !self.met_unchecked;
    }
    bale_state_release(state);
    if (status != BALE_OK && error)
        *error = self.latest;
    return status;
}
