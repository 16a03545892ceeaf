#include "array/journal.h"

#include "base/memory.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static bale_context *context_of(const bale_journal *self) { return self->base->file->context; }

static bale_slot *slot_of(const bale_journal *self, const char *name, size_t length) {
    const XXH128_hash_t key = XXH3_128bits(name, length);
    const int64_t place = bale_table_get(&self->places, key.low64, key.high64);
    return place < 0 ? NULL : self->slots[place];
}

bale_slot *bale_journal_slot(const bale_journal *self, const char *name) {
    return slot_of(self, name, strlen(name));
}

bale_status bale_journal_find(bale_state *state, const bale_journal *self, const char *name,
                              bale_error *error) {
    const bale_slot *slot = bale_journal_slot(self, name);
    if (!slot)
        return self->base->type->find(state, self->base, name, error);
    *state = bale_state_retain(slot->now.state);
    return slot->now.removed ? bale_no_such_member(error) : BALE_OK;
}

bale_status bale_journal_list(bale_names *names, const bale_journal *self, bale_error *error) {
    bale_names stored = {0};
    bale_status status = self->base->type->list(&stored, self->base, error);
    for (int64_t i = 0; status == BALE_OK && i < stored.count; i++) {
        const char *name = stored.items[i];
        const size_t length = strlen(name);
        if (!slot_of(self, name, length - (name[length - 1] == '/')))
            status = bale_names_add(names, context_of(self), error, "%s", name);
    }
    bale_names_free(&stored);
    for (int64_t i = 0; status == BALE_OK && i < self->slot_count; i++) {
        const bale_change *now = &self->slots[i]->now;
        if (!now->removed && *now->name)
            status = bale_names_add(names, context_of(self), error, "%s%s", now->name,
                                    now->state.version ? "" : "/");
    }
    return status;
}

static bale_status add_slot(bale_slot **added, bale_journal *self, const char *name,
                            bale_error *error) {
    const size_t length = strlen(name);
    const XXH128_hash_t key = XXH3_128bits(name, length);
    bale_slot *slot;
    bale_state state = {0};
    BALE_TRY(BALE_RESERVE(self->slots, context_of(self), self->slot_count + 1, error));
    BALE_TRY(BALE_NEW_BYTES(slot, context_of(self), (int64_t)(sizeof *slot + length + 1), error));
    bale_status status = self->base->type->find(&state, self->base, name, error);
    const bool absent = status == BALE_ERROR_KEY;
    if (status == BALE_OK || absent)
        status = bale_table_put(&self->places, context_of(self), key.low64, key.high64,
                                self->slot_count, error);
    if (status != BALE_OK) {
        bale_state_release(state);
        bale_free(slot);
        return status;
    }
    *slot = (bale_slot){
        {slot->name, absent, bale_state_retain(state)}, {slot->name, absent, state}, -1};
    memcpy(slot->name, name, length + 1);
    *added = self->slots[self->slot_count++] = slot;
    return BALE_OK;
}

bale_status bale_journal_touch(bale_slot **touched, bale_journal *self, const char *name,
                               bale_error *error) {
    bale_slot *slot = bale_journal_slot(self, name);
    if (!slot)
        BALE_TRY(add_slot(&slot, self, name, error));
    BALE_TRY(BALE_RESERVE(self->log, context_of(self), self->length + 1, error));
    bale_state_retain(slot->now.state);
    self->log[self->length] = (struct bale_undo){slot, slot->now, slot->logged};
    slot->logged = self->length++;
    *touched = slot;
    return BALE_OK;
}

void bale_journal_roll_back(bale_journal *self, int64_t savepoint) {
    while (self->length > savepoint) {
        const struct bale_undo *undo = &self->log[--self->length];
        bale_state_release(undo->slot->now.state);
        undo->slot->now = undo->former;
        undo->slot->logged = undo->earlier;
    }
}

/* Of a slot's entries since `outer`, only the first is still needed. */
void bale_journal_release(bale_journal *self, int64_t savepoint, int64_t outer) {
    const int64_t end = self->length;
    for (int64_t i = end - 1; i >= savepoint; i--)
        self->log[i].slot->logged = self->log[i].earlier;
    self->length = savepoint;
    for (int64_t i = savepoint; i < end; i++) {
        const struct bale_undo undo = self->log[i];
        if (undo.slot->logged >= outer) {
            bale_state_release(undo.former.state);
        } else {
            self->log[self->length] = undo;
            undo.slot->logged = self->length++;
        }
    }
}

static bool is_changed(const bale_slot *slot) {
    return slot->now.removed != slot->first.removed || (slot->now.turn && !slot->now.removed) ||
           slot->now.state.version != slot->first.state.version ||
           slot->now.state.attributes != slot->first.state.attributes;
}

bale_status bale_journal_changes(bale_change **changes, int64_t *count, const bale_journal *self,
                                 bale_error *error) {
    *count = 0;
    BALE_TRY(BALE_NEW(*changes, context_of(self), self->slot_count, error));
    for (int64_t i = 0; i < self->slot_count; i++)
        if (is_changed(self->slots[i]))
            (*changes)[(*count)++] = self->slots[i]->now;
    return BALE_OK;
}

void bale_journal_free(bale_journal *self) {
    bale_journal_roll_back(self, 0);
    for (int64_t i = 0; i < self->slot_count; i++) {
        bale_state_release(self->slots[i]->now.state);
        bale_state_release(self->slots[i]->first.state);
        bale_free(self->slots[i]);
    }
    bale_free(self->slots);
    bale_free(self->log);
    bale_table_free(&self->places);
    bale_catalog_release(self->base);
    *self = (bale_journal){0};
}
