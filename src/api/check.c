/* Checking an array: its chunks, those of its parts, and its attributes. */
#include "api/api.h"

#include "array/overlay.h"
#include "base/memory.h"
#include "ops/check.h"

typedef struct checker {
    void (*found)(void *user, const bale_damage *damage);
    void *user;
    bool met_unchecked;
    bale_error latest;
} checker;

static bale_status check_dense(checker *self, bale_array *array, const bale_info *info) {
    bale_check_report report = {self->found, self->user, info->flags & BALE_CHECKSUMS};
    bale_traits traits = {0};
    if (bale_is_stored(array))
        bale_array_traits(&traits, array);
    if (traits.chunked && array->layout && !array->uniform)
        BALE_TRY(bale_check_chunks(&report, array, &self->latest));
    self->met_unchecked = report.met_unchecked;
    if (array->kind->verify)
        BALE_TRY(array->kind->verify(array, &self->latest));
    if (report.damaged_chunks)
        return BALE_FAIL(&self->latest, BALE_ERROR_CORRUPT,
                         "%lld of %lld chunks are damaged; the first: %.800s",
                         (long long)report.damaged_chunks, (long long)array->layout->chunk_count,
                         report.first.message);
    return BALE_OK;
}

/* A composite has all its parts checked, and the first failure is the one that counts. */
static bale_status check_array(checker *self, bale_array *array) {
    bale_info info;
    bale_describe(&info, array);
    bale_status status = info.part_count ? BALE_OK : check_dense(self, array, &info);
    for (int i = 0; i < info.part_count && status != BALE_ERROR_CANCELLED; i++) {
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
    bale_array *array = bale_beneath_overlay(state.version);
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
