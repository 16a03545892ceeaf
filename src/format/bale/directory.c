/* A page has names in order, each with its pointer: to a member in a leaf, and otherwise to the
 * page whose first name that is. With three names a page, adding "e" writes the pages on the right:
 *
 *     [a d]                  [a d f]
 *      |  \                   |  \   \
 *     [a b c] [d f g]      (same) [d e] [f g]
 *
 * A page that overflows is split evenly, and one that is empty is dropped. None is merged. */
#include "format/bale/directory.h"

#include "base/names.h"

enum { PAGE_TARGET = 2048, MAX_DEPTH = 32 };

typedef struct entries {
    bale_entry *items;
    int64_t count;
} entries;

/* Its names point into `page`. */
typedef struct loaded {
    bale_file_page *page;
    entries list;
} loaded;

static void unload(const loaded *self) {
    bale_free(self->page);
    bale_free(self->list.items);
}

static bool is_inner(const loaded *self) {
    return self->list.count && self->list.items->pointer.type == BALE_PAGE_DIRECTORY;
}

static bale_status load(loaded *self, bale_file *file, bale_pointer pointer, int depth,
                        bale_error *error) {
    BALE_TRY(bale_piece_load(&self->page, file, pointer, BALE_PAGE_DIRECTORY, error));
    BALE_TRY(BALE_RESERVE(self->list.items, file->context, self->page->count + 1, error));
    bale_page_reader in = bale_page_fields(self->page, pointer.size);
    bale_entry *items = self->list.items;
    self->list.count = self->page->count;
    for (int64_t i = 0; i < self->list.count; i++) {
        items[i] = (bale_entry){bale_take_text(&in), self->page->pointers[i]};
        in.failed |= i && strcmp(items[i - 1].name, items[i].name) >= 0;
    }
    return in.failed || !self->list.count || depth > MAX_DEPTH ? bale_malformed("directory", error)
                                                               : BALE_OK;
}

bale_status bale_directory_find(bale_pointer *found, bale_file *file, bale_pointer root,
                                const char *name, bale_error *error) {
    loaded at = {0};
    bale_status status = BALE_OK;
    *found = root;
    for (int depth = 0; status == BALE_OK && found->size && (!depth || is_inner(&at)); depth++) {
        if ((status = load(&at, file, *found, depth, error)) != BALE_OK)
            break;
        const bale_entry *entry = at.list.items + at.list.count - 1;
        while (entry > at.list.items && strcmp(entry->name, name) > 0)
            entry--;
        *found =
            is_inner(&at) || strcmp(entry->name, name) == 0 ? entry->pointer : (bale_pointer){0};
    }
    unload(&at);
    return status;
}

typedef struct tour {
    bale_file *file;
    bale_entry_visitor *visit;
    void *user;
} tour;

/* Its names start with `first` and end before `beyond`, so no page can be visited twice. Either may
 * be null. */
static bale_status visit_page(const tour *self, bale_pointer pointer, const char *first,
                              const char *beyond, int depth, bale_error *error) {
    loaded at = {0};
    bale_status status = load(&at, self->file, pointer, depth, error);
    const bale_entry *items = at.list.items;
    if (status == BALE_OK && ((first && strcmp(items->name, first) != 0) ||
                              (beyond && strcmp(items[at.list.count - 1].name, beyond) >= 0)))
        status = bale_malformed("directory", error);
    for (int64_t i = 0; status == BALE_OK && i < at.list.count; i++)
        status = is_inner(&at) ? visit_page(self, items[i].pointer, items[i].name,
                                            i + 1 < at.list.count ? items[i + 1].name : beyond,
                                            depth + 1, error)
                               : self->visit(self->user, items[i], error);
    unload(&at);
    return status;
}

bale_status bale_directory_visit(bale_file *file, bale_pointer root, bale_entry_visitor *visit,
                                 void *user, bale_error *error) {
    return root.size ? visit_page(&(tour){file, visit, user}, root, NULL, NULL, 0, error) : BALE_OK;
}

typedef struct editor {
    bale_appender *out;
    bale_names firsts; /* of the pages that it has written */
} editor;

static void add(editor *self, entries *list, bale_entry entry) {
    bale_appender *out = self->out;
    if (out->status == BALE_OK &&
        bale_append_note(
            out, BALE_RESERVE(list->items, out->file->context, list->count + 1, out->error)))
        list->items[list->count++] = entry;
}

static int64_t size_of(const bale_entry *entry) {
    return (int64_t)(sizeof entry->pointer + strlen(entry->name) + 1);
}

/* Writes the list as pages of about one size, with at least two entries each, and adds those to
 * `above`. */
static void write_pages(editor *self, entries *above, entries list) {
    bale_appender *out = self->out;
    int64_t total = 0;
    for (int64_t i = 0; i < list.count; i++)
        total += size_of(&list.items[i]);
    const int64_t share = bale_ceil_div(total, bale_max(bale_ceil_div(total, PAGE_TARGET), 1));
    for (int64_t first = 0, end = 0; out->status == BALE_OK && first < list.count; first = end) {
        for (int64_t size = 0;
             end < list.count && (size < share || end < first + 2 || end + 1 == list.count);)
            size += size_of(&list.items[end++]);
        bale_append_number(out, end - first);
        for (int64_t i = first; i < end; i++)
            bale_append_bytes(out, &list.items[i].pointer, sizeof(bale_pointer));
        for (int64_t i = first; i < end; i++)
            bale_append_text(out, list.items[i].name);
        const bale_pointer page = bale_append_finish(out, BALE_PAGE_DIRECTORY);
        if (out->status == BALE_OK &&
            bale_append_note(out, bale_names_add(&self->firsts, out->file->context, out->error,
                                                 "%s", list.items[first].name)))
            add(self, above, (bale_entry){self->firsts.items[self->firsts.count - 1], page});
    }
}

static void merge_leaf(editor *self, entries *merged, entries old, const bale_entry *change,
                       const bale_entry *end) {
    for (int64_t i = 0; i < old.count || change < end;) {
        const int order = i == old.count  ? 1
                          : change == end ? -1
                                          : strcmp(old.items[i].name, change->name);
        const bale_entry entry = order < 0 ? old.items[i] : *change++;
        i += order <= 0;
        if (entry.pointer.size)
            add(self, merged, entry);
    }
}

/* Adds to `above` the pages that take the place of this one. */
static void change_page(editor *self, entries *above, bale_pointer pointer,
                        const bale_entry *change, const bale_entry *end, int depth) {
    bale_appender *out = self->out;
    loaded at = {0};
    entries merged = {0};
    if (out->status == BALE_OK && pointer.size)
        bale_append_note(out, load(&at, out->file, pointer, depth, out->error));
    const bool inner = out->status == BALE_OK && is_inner(&at);
    for (int64_t i = 0; inner && i < at.list.count; i++) {
        const bale_entry *first = change, *child = &at.list.items[i];
        while (change < end && (i + 1 == at.list.count || strcmp(change->name, child[1].name) < 0))
            change++;
        if (change > first)
            change_page(self, &merged, child->pointer, first, change, depth + 1);
        else
            add(self, &merged, *child);
    }
    if (out->status == BALE_OK && !inner)
        merge_leaf(self, &merged, at.list, change, end);
    if (inner && !depth && merged.count == 1) /* a root with one child gives way to that */
        add(self, above, (bale_entry){"", merged.items->pointer});
    else
        write_pages(self, above, merged);
    bale_free(merged.items);
    unload(&at);
}

bale_pointer bale_directory_change(bale_appender *out, bale_pointer root, const bale_entry *changes,
                                   int64_t count) {
    if (!count)
        return root;
    editor self = {out};
    entries level = {0};
    change_page(&self, &level, root, changes, changes + count, 0);
    while (level.count > 1) {
        entries above = {0};
        write_pages(&self, &above, level);
        bale_free(level.items);
        level = above;
    }
    root = level.count ? level.items->pointer : (bale_pointer){0};
    bale_free(level.items);
    bale_names_free(&self.firsts);
    return root;
}
