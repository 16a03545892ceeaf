/* The order of a repository's members. A group is added before its members, and so precedes them.
 */
#include "array/repository_private.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct ranked {
    bale_rank rank;
    int64_t index;
    char *name;
} ranked;

static int compare(const void *first, const void *second) {
    const ranked *a = first, *b = second;
    if (a->rank.commit != b->rank.commit)
        return a->rank.commit < b->rank.commit ? -1 : 1;
    if (a->rank.turn != b->rank.turn)
        return a->rank.turn < b->rank.turn ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* One that cannot be opened, or that was removed after it was listed, comes last. */
static bale_status rank_of(bale_rank *rank, const bale_journal *journal, bale_catalog *catalog,
                           const char *prefix, const char *name, bale_error *error) {
    const size_t length = strlen(name);
    bale_path full = {""};
    bale_text_append(full.text, sizeof full.text, "%s%.*s", prefix,
                     (int)length - (name[length - 1] == '/'), name);
    const bale_slot *slot = journal ? bale_journal_slot(journal, full.text) : NULL;
    *rank = (bale_rank){INT64_MAX, slot ? slot->now.turn : 0};
    const bale_status status =
        rank->turn ? BALE_OK : catalog->type->rank(rank, catalog, full.text, error);
    return status == BALE_ERROR_KEY || status == BALE_ERROR_UNSUPPORTED ||
                   status == BALE_ERROR_CORRUPT
               ? BALE_OK
               : status;
}

bale_status bale_repository_sort(bale_names *names, bale_repository *self, const char *prefix,
                                 bale_error *error) {
    const bool pending = bale_repository_in_transaction(self);
    const bale_journal *journal = pending ? &self->pending.journal : NULL;
    bale_catalog *catalog = pending ? bale_catalog_retain(self->pending.journal.base) : NULL;
    if (!pending)
        BALE_TRY(bale_repository_catalog(&catalog, self, NULL, error));
    ranked *all = NULL;
    bale_status status = BALE_NEW(all, self->site.context, names->count + 1, error);
    for (int64_t i = 0; status == BALE_OK && i < names->count; i++) {
        all[i] = (ranked){.index = i, .name = names->items[i]};
        status = rank_of(&all[i].rank, journal, catalog, prefix, all[i].name, error);
    }
    if (status == BALE_OK) {
        qsort(all, (size_t)names->count, sizeof *all, compare);
        for (int64_t i = 0; i < names->count; i++)
            names->items[i] = all[i].name;
    }
    bale_free(all);
    bale_catalog_release(catalog);
    return status;
}
