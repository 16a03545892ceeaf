/* Commits by copy on write, as in LMDB. The blocks and tables of a transaction are in the file by
 * now. The pages that lead to them are appended, and then one write of a sector switches over:
 *
 *     before     record  | blocks, tables | index, description, directory
 *     appended   record  | ...            | blocks', tables' | index', description', directory'
 *     committed  record' | ...            | ...
 *
 * Each of the last two lines ends with a sync. A crash before the last leaves the old record, which
 * knows nothing of the rest. Readers of the old commit go on, since none of its bytes changed.
 *
 * The new commit's object is made before the switch, so that nothing can fail after it but the last
 * sync. */
#include "format/bale/catalog.h"
#include "format/bale/directory.h"

#include <stdlib.h>
#include <time.h>

typedef struct committer {
    bale_file_commit *base, *next;
    bale_file_state before;
    bale_appender out;
} committer;

void bale_record_seal(bale_commit_record *record, bale_context *context) {
    record->checksum = bale_piece_checksum(context, record, sizeof *record - sizeof(uint32_t));
}

static bale_status begin(committer *self, bale_catalog *base, bale_error *error) {
    *self = (committer){(bale_file_commit *)base};
    BALE_TRY(bale_file_inspect(&self->before, base->file, error));
    self->out = (bale_appender){base->file, error, bale_max(self->before.size, BALE_RECORD_SIZE)};
    if (base->file->state.size && self->before.size < self->base->record.end)
        return bale_file_was_changed(base->file->path, error);
    return bale_file_commit_new(&self->next, base->file, &self->base->record, error);
}

static bale_status end(bale_catalog **next, committer *self, const bale_site *site) {
    bale_file *file = self->out.file;
    bale_error *error = self->out.error;
    bale_commit_record *record = &self->next->record;
    const bool syncs = site->syncs;
    bale_status status = bale_appender_close(&self->out);
    record->end = self->out.offset;
    if (status == BALE_OK) {
        bale_file_commit_measure(self->next, &self->before);
        bale_record_seal(record, file->context);
        status = syncs ? bale_file_sync(file, error) : BALE_OK;
    }
    if (status != BALE_OK)
        bale_file_truncate(file, self->before.size);
    else
        status = bale_file_switch(file, record, &self->base->record, sizeof *record, syncs, error);
    if (status == BALE_OK)
        *next = &self->next->catalog;
    else
        bale_catalog_release(&self->next->catalog);
    return status == BALE_ERROR_CORRUPT ? BALE_EXPLAIN(status, error, "write %s", file->path)
                                        : status;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const bale_entry *)a)->name, ((const bale_entry *)b)->name);
}

static bale_pointer write_member(committer *self, const bale_change *change) {
    const bale_member *old = bale_known_member(self->base, change->name);
    bale_member member = {change->state, .rank = {self->base->record.number + 1, change->turn}};
    if (old && !change->turn)
        member.rank = old->rank;
    if (old && old->state.attributes == change->state.attributes)
        member.attributes = old->attributes;
    self->next->drops |= change->removed;
    return change->removed ? (bale_pointer){0} : bale_member_write(&self->out, &member);
}

bale_status bale_file_commit_changes(bale_catalog **next, const bale_site *site, bale_catalog *base,
                                     const bale_change *changes, int64_t count, bale_error *error) {
    committer self;
    bale_entry *entries;
    BALE_TRY(begin(&self, base, error));
    bale_commit_record *record = &self.next->record;
    if (bale_append_note(&self.out, BALE_NEW(entries, site->context, count + 1, error))) {
        for (int64_t i = 0; i < count; i++)
            entries[i] = (bale_entry){changes[i].name, write_member(&self, &changes[i])};
        qsort(entries, (size_t)count, sizeof *entries, compare_names);
        record->directory = bale_directory_change(&self.out, record->directory, entries, count);
    }
    bale_free(entries);
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    record->time = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
    record->number++;
    return end(next, &self, site);
}

bale_pointer bale_tags_write(bale_appender *out, const bale_file_tag *tags, int64_t count) {
    if (!count)
        return (bale_pointer){0};
    bale_append_number(out, count);
    for (const bale_file_tag *tag = tags; tag < tags + count; tag++)
        bale_append_bytes(out, &tag->directory, sizeof tag->directory);
    for (const bale_file_tag *tag = tags; tag < tags + count; tag++) {
        bale_append_text(out, tag->revision.tag);
        bale_append_number(out, tag->revision.number);
        bale_append_number(out, tag->revision.time);
        bale_append_number(out, tag->end);
    }
    return bale_append_finish(out, BALE_PAGE_TAGS);
}

bale_status bale_file_commit_tag(bale_catalog **next, const bale_site *site, bale_catalog *base,
                                 const char *name, bool remove, bale_error *error) {
    const bale_file_tag *old;
    bale_file_tag *tags;
    int64_t count, kept = 0;
    committer self;
    BALE_TRY(bale_file_tags(&old, &count, (bale_file_commit *)base, error));
    BALE_TRY(begin(&self, base, error));
    bale_commit_record *record = &self.next->record;
    if (bale_append_note(&self.out, BALE_NEW(tags, site->context, count + 1, error))) {
        for (int64_t i = 0; i < count; i++)
            if (strcmp(old[i].revision.tag, name) != 0)
                tags[kept++] = old[i];
        if (!remove)
            tags[kept++] = (bale_file_tag){
                {name, record->number, record->time}, record->directory, record->end};
        record->tags = bale_tags_write(&self.out, tags, kept);
    }
    bale_free(tags);
    if ((self.next->drops = remove))
        record->held = 0;
    return end(next, &self, site);
}
