/* The members of a repository: handles to them, and adding and removing them. */
#include "array/repository_private.h"
#include "base/memory.h"

#include <bale/group.h>
#include <errno.h>

static void destroy_home(bale_home *home) {
    bale_repository *repository = home->repository;
    bale_free(home);
    bale_repository_release(repository);
}

static bale_status new_home(bale_home **out, bale_repository *self, const char *name,
                            bale_error *error) {
    const size_t size = strlen(name) + 1;
    bale_home *home;
    BALE_TRY(BALE_NEW_BYTES(home, self->site.context, (int64_t)(sizeof *home + size), error));
    *home = (bale_home){self->path, .destroy = destroy_home, .container = &self->type->container,
                        .repository = bale_repository_retain(self),
                        .member = memcpy(home + 1, name, size)};
    *out = home;
    return BALE_OK;
}

bale_status bale_member_open(bale_array **array, bale_repository *self, const char *name,
                             bale_error *error) {
    bale_state state;
    bale_home *home;
    BALE_TRY(bale_repository_find(&state, self, name, NULL, error));
    const bale_status status =
        state.version ? new_home(&home, self, name, error) : bale_no_such_member(error);
    if (status == BALE_OK)
        return bale_variable_new(array, state, home, !self->site.writable, error);
    bale_state_release(state);
    return status;
}

bale_status bale_repository_find_before(bale_state *state, bale_repository *self, const char *name,
                                        bale_error *error) {
    return self->type->find(state, self->pending.journal.base, name, error);
}

bale_status bale_repository_list_resized(bale_names *names, bale_repository *self,
                                         bale_error *error) {
    const bale_journal *journal = &self->pending.journal;
    for (int64_t i = 0; i < journal->slot_count; i++) {
        const bale_slot *slot = journal->slots[i];
        const bale_array *first = slot->first.state.version, *now = slot->now.state.version;
        if (first && now && !bale_shape_equal(&first->shape, &now->shape))
            BALE_TRY(bale_names_add(names, self->site.context, error, "%s", slot->name));
    }
    return BALE_OK;
}

bale_file *bale_member_file(bale_repository *self) { return self->pending.journal.base->file; }

bale_state *bale_member_pending(bale_repository *self, const char *name) {
    return &bale_journal_slot(&self->pending.journal, name)->now.state;
}

bale_status bale_member_edit(bale_state **state, bale_repository *self, const char *name,
                             bale_error *error) {
    bale_slot *slot;
    BALE_TRY(bale_journal_touch(&slot, &self->pending.journal, name, error));
    *state = &slot->now.state;
    return slot->now.removed ? bale_no_such_member(error) : BALE_OK;
}

static void set(bale_slot *slot, bale_state state, bool removed) {
    bale_state_release(slot->now.state);
    slot->now = (bale_change){slot->name, removed, bale_state_retain(state), slot->now.turn};
}

/* As in a dict, a new name comes last and a replaced member stays where it was. */
static void take_turn(bale_journal *journal, bale_slot *slot) {
    if (slot->now.removed && (slot->first.removed || slot->now.turn))
        slot->now.turn = ++journal->turns;
}

static bale_status add_parents(bale_repository *self, const char *name, bale_error *error) {
    int depth = 0;
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
        bale_path parent = {""};
        bale_slot *slot;
        bale_text_append(parent.text, sizeof parent.text, "%.*s", (int)(slash - name), name);
        if (++depth > BALE_MAX_GROUP_DEPTH)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "groups can nest only %d deep",
                             BALE_MAX_GROUP_DEPTH);
        BALE_TRY(bale_journal_touch(&slot, &self->pending.journal, parent.text, error));
        if (slot->now.state.version)
            return BALE_FAIL(error, BALE_ERROR_VALUE, "'%.200s' is an array, and has no members",
                             parent.text);
        take_turn(&self->pending.journal, slot);
        slot->now.removed = false;
    }
    return BALE_OK;
}

bale_status bale_member_add(bale_repository *self, const char *name, bale_state state,
                            bale_error *error) {
    bale_slot *slot;
    if (*name)
        BALE_TRY(add_parents(self, name, error));
    BALE_TRY(bale_journal_touch(&slot, &self->pending.journal, name, error));
    if (!slot->now.removed && (*name || state.version))
        return bale_io_checked(EEXIST, "create", name, error);
    take_turn(&self->pending.journal, slot);
    set(slot, state, false);
    return BALE_OK;
}

static bale_status remove_below(bale_journal *journal, const char *group, bale_error *error) {
    const size_t length = strlen(group);
    bale_names names = {0};
    bale_status status = bale_journal_list(&names, journal, error);
    for (int64_t i = 0; status == BALE_OK && i < names.count; i++) {
        char *name = names.items[i], *last = name + strlen(name) - 1;
        bale_slot *slot;
        *last = (char)(*last == '/' ? '\0' : *last);
        if (strncmp(name, group, length) == 0 && name[length] == '/' &&
            (status = bale_journal_touch(&slot, journal, name, error)) == BALE_OK) {
            set(slot, (bale_state){0}, true);
            slot->now.turn = ++journal->turns; /* a new group has an order of its own */
        }
    }
    bale_names_free(&names);
    return status;
}

bale_status bale_member_remove(bale_repository *self, const char *name, bale_error *error) {
    bale_journal *journal = &self->pending.journal;
    bale_slot *slot;
    BALE_TRY(bale_journal_touch(&slot, journal, name, error));
    if (slot->now.removed || !*name)
        return bale_no_such_member(error);
    if (!slot->now.state.version)
        BALE_TRY(remove_below(journal, name, error));
    set(slot, (bale_state){0}, true);
    return BALE_OK;
}
