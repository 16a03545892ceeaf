/* Giving dead space back, by a copying collector: all that the tags and the latest commit lead to
 * is copied to a new file, which takes the old one's place. Readers of older commits keep the old
 * file open, so they need no lock. It follows pointers, and knows nothing else of a page.
 *
 * Commits are copied from the oldest on, and pieces are only ever appended. So a piece that a
 * commit shares with an earlier one lies before the end of that, as with the birth times of ZFS.
 * That tells how much is live from the pieces that are new since each tag. */
#include "format/bale/catalog.h"

#include <stdlib.h>

enum { MAX_DEPTH = 48 };
#define HELD_PAGES (128 * BALE_KIB)

/* Whoever removes a member or a tag expects the room back, and does so seldom. */
enum { KEENER_AFTER_DROPS = 8 };

static int64_t needed_size(const bale_commit_record *record) {
    return bale_size_add(BALE_RECORD_SIZE + (int64_t)record->directory.total, record->held);
}

static bool is_wasteful(const bale_file_commit *commit, int64_t size,
                        const bale_file_state *state) {
    const int64_t needed = needed_size(&commit->record);
    return bale_is_wasteful(size - needed, commit->drops ? needed / KEENER_AFTER_DROPS : needed,
                            state);
}

static bale_status load(bale_file_page **page, bale_file *file, bale_pointer pointer, int depth,
                        bale_error *error) {
    BALE_TRY(bale_context_check_cancel(file->context, error));
    return depth > MAX_DEPTH ? bale_malformed("tree of pages", error)
                             : bale_piece_load(page, file, pointer, pointer.type, error);
}

/* Adds the sizes of the pieces from `floor` on. */
static bale_status add_newer(int64_t *live, bale_file *file, bale_pointer pointer, int64_t floor,
                             int depth) {
    if (!pointer.size || pointer.offset < floor)
        return BALE_OK;
    *live = bale_size_add(*live, floor ? pointer.size : (int64_t)pointer.total);
    if (!floor || pointer.type < BALE_FIRST_PAGE)
        return BALE_OK;
    bale_file_page *page = NULL;
    bale_status status = load(&page, file, pointer, depth, NULL);
    for (int64_t i = 0; status == BALE_OK && i < page->count; i++)
        status = add_newer(live, file, page->pointers[i], floor, depth + 1);
    bale_free(page);
    return status;
}

/* If it fails, `held` stays a lower bound. */
void bale_file_commit_measure(bale_file_commit *commit, const bale_file_state *state) {
    bale_commit_record *record = &commit->record;
    const bale_file_tag *tags;
    int64_t count, live = record->tags.size, floor = 0;
    if (!record->tags.size || !(commit->drops || is_wasteful(commit, record->end, state)) ||
        bale_file_tags(&tags, &count, commit, NULL) != BALE_OK)
        return;
    for (int64_t i = 0; i < count; floor = tags[i++].end)
        if (add_newer(&live, commit->catalog.file, tags[i].directory, floor, 0) != BALE_OK)
            return;
    if (add_newer(&live, commit->catalog.file, record->directory, floor, 0) == BALE_OK)
        record->held = bale_max(live - (int64_t)record->directory.total, 0);
}

/* Where a page went; or some plain pieces that followed each other. */
typedef struct move {
    int64_t offset, size;
    bale_pointer copy;
} move;

typedef struct copier {
    bale_file *source;
    bale_appender out;
    bool notes_moves; /* a later commit may share what is copied now */
    move *moves;
    int64_t move_count, sorted; /* those of earlier commits are in order */
} copier;

static int compare_moves(const void *a, const void *b) {
    const move *x = a, *y = b;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

static int place_offset(const void *offset, const void *candidate) {
    const move *other = candidate;
    const int64_t at = *(const int64_t *)offset;
    return at < other->offset ? -1 : at - other->offset >= other->size;
}

/* The copy that an earlier commit has made of a piece; or null. */
static bale_pointer earlier_copy(const copier *self, bale_pointer pointer) {
    const int64_t offset = pointer.offset;
    const move *found = self->sorted ? bsearch(&offset, self->moves, (size_t)self->sorted,
                                               sizeof *self->moves, place_offset)
                                     : NULL;
    if (!found || offset - found->offset + pointer.size > found->size ||
        (pointer.type >= BALE_FIRST_PAGE) != (found->copy.type >= BALE_FIRST_PAGE))
        return (bale_pointer){0};
    pointer.offset = found->copy.offset + (offset - found->offset);
    return pointer.type >= BALE_FIRST_PAGE ? found->copy : pointer;
}

static void note(copier *self, move made) {
    bale_appender *out = &self->out;
    if (self->notes_moves && out->status == BALE_OK &&
        bale_append_note(
            out, BALE_RESERVE(self->moves, out->file->context, self->move_count + 1, out->error)))
        self->moves[self->move_count++] = made;
}

/* Copies the first of `count` pieces, and those after it that are plain and follow it in the file.
 * They move as they are, damaged or not. Returns how many those were. */
static int64_t copy_plain(copier *self, bale_pointer *pointers, int64_t count) {
    bale_appender *out = &self->out;
    if (!bale_append_note(
            out, bale_pointer_check(*pointers, pointers->type, BALE_MAX_PIECE, out->error)))
        return count;
    move run = {pointers->offset, 0, {out->offset + out->used}};
    int64_t i = 0;
    for (; i < count && pointers[i].type < BALE_FIRST_PAGE &&
           pointers[i].offset == run.offset + run.size &&
           (!i || !earlier_copy(self, pointers[i]).size);
         run.size += pointers[i++].size)
        pointers[i].offset = run.copy.offset + run.size;
    bale_append_copy(out, self->source, run.offset, run.size);
    note(self, run);
    return i;
}

/* Writes and frees the pages from `first` to `end` that are held. */
static void write_pages(copier *self, bale_pointer *pointers, bale_file_page **pages, int64_t first,
                        int64_t end) {
    for (int64_t i = first; pages && i < end; i++) {
        if (!pages[i])
            continue;
        const bale_pointer old = pointers[i];
        bale_append_bytes(&self->out, pages[i], old.size);
        pointers[i] = bale_append_finish(&self->out, old.type);
        note(self, (move){old.offset, old.size, pointers[i]});
        bale_free(pages[i]);
    }
}

/* Points them to copies. Pages are held back until all below them is written, so that siblings end
 * up together, as the tables of neighbouring chunks should. */
static void copy_all(copier *self, bale_pointer *pointers, int64_t count, int depth) {
    bale_appender *out = &self->out;
    bale_file_page **pages = NULL;
    int64_t first = 0, held = 0;
    for (int64_t i = 0; out->status == BALE_OK && i < count; i++) {
        const bale_pointer known = earlier_copy(self, pointers[i]);
        if (known.size || !pointers[i].size) {
            pointers[i] = known;
        } else if (pointers[i].type < BALE_FIRST_PAGE) {
            i += copy_plain(self, pointers + i, count - i) - 1;
        } else if ((pages || bale_append_note(
                                 out, BALE_NEW(pages, out->file->context, count, out->error))) &&
                   bale_append_note(
                       out, load(&pages[i], self->source, pointers[i], depth, out->error))) {
            copy_all(self, pages[i]->pointers, pages[i]->count, depth + 1);
            if ((held += pointers[i].size) < HELD_PAGES)
                continue;
            write_pages(self, pointers, pages, first, i + 1);
            first = i + 1;
            held = 0;
        }
    }
    write_pages(self, pointers, pages, first, count);
    bale_free(pages);
}

/* Gives the record for the new file. */
static bale_status copy_commits(bale_commit_record *record, bale_file_commit *base, bale_file *file,
                                bale_error *error) {
    const bale_file_tag *old;
    bale_file_tag *tags;
    int64_t count;
    BALE_TRY(bale_file_tags(&old, &count, base, error));
    BALE_TRY(BALE_NEW(tags, file->context, count + 1, error));
    copier self = {base->catalog.file, {file, error, BALE_RECORD_SIZE}, true};
    for (int64_t i = 0; i < count; i++) {
        tags[i] = old[i];
        copy_all(&self, &tags[i].directory, 1, 0);
        tags[i].end = self.out.offset + self.out.used;
        if (self.move_count > self.sorted)
            qsort(self.moves, (size_t)self.move_count, sizeof *self.moves, compare_moves);
        self.sorted = self.move_count;
    }
    self.notes_moves = false;
    *record = base->record;
    copy_all(&self, &record->directory, 1, 0);
    record->tags = bale_tags_write(&self.out, tags, count);
    bale_free(self.moves);
    bale_free(tags);
    BALE_TRY(bale_appender_close(&self.out));
    record->end = self.out.offset;
    record->held = bale_max(record->end - BALE_RECORD_SIZE - (int64_t)record->directory.total, 0);
    bale_record_seal(record, file->context);
    return bale_file_write(file, record, sizeof *record, 0, error);
}

bale_status bale_file_commit_tidy(bale_catalog **next, const bale_site *site, bale_catalog *base,
                                  bool force, bale_error *error) {
    bale_file_commit *self = (bale_file_commit *)base, *copy = NULL;
    bale_commit_record record;
    bale_file_state now;
    bale_file *file;
    BALE_TRY(bale_file_inspect(&now, base->file, error));
    if (force ? now.size <= needed_size(&self->record) : !is_wasteful(self, now.size, &now))
        return BALE_OK;
    BALE_TRY(bale_file_create(&file, site->context, site->path, error));
    file->eager = site->syncs;
    bale_status status = copy_commits(&record, self, file, error);
    if (status == BALE_OK)
        status = bale_file_commit_new(&copy, file, &record, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, true, site->syncs, error);
    if (status == BALE_OK)
        *next = &copy->catalog;
    else
        bale_catalog_release((bale_catalog *)copy);
    bale_file_release(file);
    return status == BALE_ERROR_CORRUPT ? BALE_EXPLAIN(status, error, "read %s", site->path)
                                        : status;
}
