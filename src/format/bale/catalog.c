/* Reading a commit. Opening reads the record alone, and all else waits until it is asked for. */
#include "format/bale/catalog.h"

#include "array/lineage.h"
#include "format/bale/directory.h"
#include "format/bale/version.h"

#include <errno.h>

/* What leads to the data is written last, so from a server one request gives most of it. The
 * tables of default blocks take about a thousandth of a file. */
static int64_t remote_tail(int64_t size) {
    return bale_min(bale_clamp(size / 512, 16 * BALE_KIB, BALE_MIB), size);
}

/* A node of a digital search tree, which branches on the bits of the name's hash. */
typedef struct bale_found_member {
    struct bale_found_member *_Atomic next[2];
    bale_member member;
    char name[];
} found_member;

/* Its names point into the page. */
typedef struct bale_file_log {
    bale_file_page *page;
    bale_file_tag *tags;
    bale_revision revisions[]; /* the latest commit, and then those of the tags */
} file_log;

static void free_found(found_member *self) {
    if (!self)
        return;
    free_found(self->next[0]);
    free_found(self->next[1]);
    bale_state_release(self->member.state);
    bale_free(self);
}

static void free_log(file_log *self) {
    if (self) {
        bale_free(self->page);
        bale_free(self->tags);
    }
    bale_free(self);
}

static void destroy(bale_catalog *catalog) {
    free_log(((bale_file_commit *)catalog)->log);
    free_found(((bale_file_commit *)catalog)->found);
}

bale_status bale_file_commit_new(bale_file_commit **commit, bale_file *file,
                                 const bale_commit_record *record, bale_error *error) {
    if (!(*commit = bale_catalog_new(&bale_file_catalog_type, sizeof **commit, file, error)))
        return BALE_ERROR_MEMORY;
    (*commit)->record = *record;
    return BALE_OK;
}

static bale_status create(bale_catalog **empty, bale_file *file, bale_error *error) {
    bale_commit_record record = {.end = BALE_RECORD_SIZE};
    memcpy(record.magic, BALE_FILE_MAGIC, sizeof record.magic);
    return bale_file_commit_new((bale_file_commit **)empty, file, &record, error);
}

/* ---- The commit record */

/* A read that meets a writer's can be torn, so damage counts only once it is seen twice. */
static bale_status read_record(bale_commit_record *record, bale_file *file, bale_error *error) {
    bale_commit_record former = {0};
    for (;; former = *record) {
        BALE_TRY(bale_file_read(file, record, sizeof *record, 0, error));
        const uint32_t stated = record->checksum;
        if (stated == bale_piece_checksum(file->context, record, sizeof *record - sizeof stated))
            return BALE_OK;
        if (memcmp(record, &former, sizeof former) != 0)
            continue;
        return memcmp(record->magic, BALE_FILE_MAGIC, sizeof record->magic) == 0
                   ? BALE_FAIL(error, BALE_ERROR_CORRUPT, "its commit record fails its checksum")
                   : BALE_FAIL(error, BALE_ERROR_CORRUPT,
                               "it no longer starts as a .bale file does");
    }
}

static bale_status take_record(bale_catalog **catalog, bale_file *file,
                               const bale_commit_record *record, bool writable, bale_error *error) {
    if (*record->required)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it needs features that this version of bale lacks: %.210s",
                         record->required);
    if (*record->optional && writable)
        return BALE_FAIL(error, BALE_ERROR_UNSUPPORTED,
                         "it can only be read, since it has features that this version of bale "
                         "lacks: %.210s",
                         record->optional);
    if (record->end < BALE_RECORD_SIZE || record->held < 0 || record->number < 0 ||
        record->number == INT64_MAX)
        return bale_malformed("commit record", error);
    bale_file_state now = file->state;
    if (now.size < record->end)
        BALE_TRY(bale_file_inspect(&now, file, error));
    if (now.size < record->end)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT,
                         "the file is cut short; it has %lld of %lld bytes", (long long)now.size,
                         (long long)record->end);
    return bale_file_commit_new((bale_file_commit **)catalog, file, record, error);
}

bale_status bale_file_commit_load(bale_catalog **catalog, bale_file *file, bool writable,
                                  bale_error *error) {
    bale_commit_record record;
    BALE_TRY(read_record(&record, file, error));
    const int64_t size = remote_tail(file->state.size);
    if (file->remote)
        BALE_TRY(bale_file_keep(file, file->state.size - size, size, error));
    return take_record(catalog, file, &record, writable, error);
}

static bale_status reopen(bale_catalog **newer, const bale_site *site, bale_error *error) {
    bale_file *file;
    BALE_TRY(bale_file_open(&file, site->context, site->path, site->writable, error));
    file->eager = site->syncs;
    const bale_status status = bale_file_commit_load(newer, file, site->writable, error);
    bale_file_release(file);
    return BALE_EXPLAIN(status, error, "open %s", site->path);
}

static bale_status refresh(bale_catalog **newer, const bale_site *site, bale_catalog *known,
                           bale_error *error) {
    bale_file_state now;
    const int failure = BALE_IO(site->context, inspect, site->path, &now);
    if (failure == ENOENT) /* as with any removed file, what is open can still be read */
        return BALE_OK;
    BALE_TRY(bale_io_checked(failure, "open", site->path, error));
    if (now.identity != known->file->state.identity)
        return reopen(newer, site, error);
    bale_commit_record record;
    bale_status status = read_record(&record, known->file, error);
    if (status == BALE_OK &&
        memcmp(&record, &((bale_file_commit *)known)->record, sizeof record) != 0)
        status = take_record(newer, known->file, &record, site->writable, error);
    return BALE_EXPLAIN(status, error, "open %s", site->path);
}

/* ---- Members */

/* The link that has the name, or where it would go. */
static found_member *_Atomic *link_for(bale_file_commit *self, const char *name) {
    found_member *_Atomic *link = &self->found;
    uint64_t hash = bale_name_mix(0, name, strlen(name));
    for (found_member *at; (at = *link) && strcmp(at->name, name) != 0; hash >>= 1)
        link = &at->next[hash & 1];
    return link;
}

const bale_member *bale_known_member(bale_file_commit *self, const char *name) {
    const found_member *found = *link_for(self, name);
    return found && strcmp(found->name, name) == 0 ? &found->member : NULL;
}

static bale_status read_member(bale_file_commit *self, const char *name, bale_error *error) {
    bale_file *file = self->catalog.file;
    bale_pointer pointer;
    BALE_TRY(bale_directory_find(&pointer, file, self->record.directory, name, error));
    if (!pointer.size && *name)
        return bale_no_such_member(error);
    if (!*name && pointer.size && pointer.type != BALE_PAGE_GROUP)
        return bale_malformed("root group", error);
    found_member *made =
        bale_allocate_zeroed(file->context, (int64_t)(sizeof *made + strlen(name) + 1), error);
    if (!made)
        return BALE_ERROR_MEMORY;
    memcpy(made->name, name, strlen(name) + 1);
    const bale_status status =
        pointer.size ? bale_member_read(&made->member, file, pointer, error) : BALE_OK;
    while (status == BALE_OK && !bale_known_member(self, name))
        if (atomic_compare_exchange_strong(link_for(self, name), &(found_member *){NULL}, made))
            return BALE_OK;
    free_found(made);
    return status;
}

static bale_status find(bale_state *state, bale_catalog *catalog, const char *name,
                        bale_error *error) {
    bale_file_commit *self = (bale_file_commit *)catalog;
    if (!bale_known_member(self, name))
        BALE_TRY(read_member(self, name, error));
    *state = bale_state_retain(bale_known_member(self, name)->state);
    return BALE_OK;
}

static bale_status give_rank(bale_rank *rank, bale_catalog *catalog, const char *name,
                             bale_error *error) {
    bale_file_commit *self = (bale_file_commit *)catalog;
    if (!bale_known_member(self, name))
        BALE_TRY(read_member(self, name, error));
    *rank = bale_known_member(self, name)->rank;
    return BALE_OK;
}

typedef struct listing {
    bale_names *names;
    bale_context *context;
} listing;

static bale_status add_name(void *user, bale_entry entry, bale_error *error) {
    const listing *self = user;
    const size_t length = strlen(entry.name);
    if (length && (*entry.name == '/' || entry.name[length - 1] == '/' || length >= BALE_MAX_PATH))
        return bale_malformed("name of a member", error);
    return length ? bale_names_add(self->names, self->context, error, "%s%s", entry.name,
                                   entry.pointer.type == BALE_PAGE_GROUP ? "/" : "")
                  : BALE_OK;
}

static bale_status list(bale_names *names, bale_catalog *catalog, bale_error *error) {
    return bale_directory_visit(catalog->file, ((bale_file_commit *)catalog)->record.directory,
                                add_name, &(listing){names, catalog->file->context}, error);
}

/* ---- Tags */

/* Takes over the page, which is null if there are no tags. */
static bale_status parse_log(file_log **log, const bale_file_commit *self, bale_file_page *page,
                             bale_error *error) {
    bale_context *context = self->catalog.file->context;
    const int64_t count = page ? page->count : 0;
    file_log *made = *log = bale_allocate_zeroed(
        context, (int64_t)sizeof *made + (count + 1) * (int64_t)sizeof *made->revisions, error);
    if (!made) {
        bale_free(page);
        return BALE_ERROR_MEMORY;
    }
    made->page = page;
    made->revisions[0] = (bale_revision){NULL, self->record.number, self->record.time};
    if (!page)
        return BALE_OK;
    BALE_TRY(BALE_NEW(made->tags, context, count + 1, error));
    bale_page_reader in = bale_page_fields(page, self->record.tags.size);
    for (int64_t i = 0; i < count; i++) {
        bale_file_tag *tag = &made->tags[i];
        tag->directory = page->pointers[i];
        tag->revision.tag = bale_take_text(&in);
        tag->revision.number = bale_take_number(&in);
        tag->revision.time = bale_take_number(&in);
        tag->end = bale_take_number(&in);
        made->revisions[count - i] = tag->revision;
    }
    return in.failed ? bale_malformed("list of tags", error) : BALE_OK;
}

static bale_status need_log(bale_file_commit *self, bale_error *error) {
    if (self->log)
        return BALE_OK;
    bale_file_page *page = NULL;
    file_log *made = NULL;
    bale_status status =
        self->record.tags.size
            ? bale_piece_load(&page, self->catalog.file, self->record.tags, BALE_PAGE_TAGS, error)
            : BALE_OK;
    if (status == BALE_OK)
        status = parse_log(&made, self, page, error);
    else
        bale_free(page);
    if (status != BALE_OK || !atomic_compare_exchange_strong(&self->log, &(file_log *){NULL}, made))
        free_log(made);
    return BALE_EXPLAIN(status, error, "read %s", self->catalog.file->path);
}

bale_status bale_file_tags(const bale_file_tag **tags, int64_t *count, bale_file_commit *self,
                           bale_error *error) {
    BALE_TRY(need_log(self, error));
    const file_log *log = self->log;
    *tags = log->tags;
    *count = log->page ? log->page->count : 0;
    return BALE_OK;
}

static bale_status give_log(const bale_revision **log, int64_t *count, bale_catalog *catalog,
                            bale_error *error) {
    bale_file_commit *self = (bale_file_commit *)catalog;
    BALE_TRY(bale_file_tags(&(const bale_file_tag *){NULL}, count, self, error));
    *log = atomic_load(&self->log)->revisions;
    ++*count;
    return BALE_OK;
}

static bale_status tagged(bale_catalog **older, bale_catalog *catalog, const char *name,
                          bale_error *error) {
    bale_commit_record record = ((bale_file_commit *)catalog)->record;
    const bale_file_tag *tags;
    int64_t count;
    BALE_TRY(bale_file_tags(&tags, &count, (bale_file_commit *)catalog, error));
    while (count > 0 && strcmp(tags[count - 1].revision.tag, name) != 0)
        count--;
    if (!count)
        return BALE_FAIL(error, BALE_ERROR_KEY, "there is no tag '%.200s'", name);
    record.number = tags[count - 1].revision.number;
    record.time = tags[count - 1].revision.time;
    record.directory = tags[count - 1].directory;
    return bale_file_commit_new((bale_file_commit **)older, catalog->file, &record, error);
}

const bale_catalog_type bale_file_catalog_type = {
    .format = "bale",
    .container = {bale_indexed_zeros, bale_indexed_file, BALE_TO_BALE},
    .list = list,
    .find = find,
    .rank = give_rank,
    .log = give_log,
    .tagged = tagged,
    .refresh = refresh,
    .destroy = destroy,
    .create = create,
    .commit = bale_file_commit_changes,
    .tag = bale_file_commit_tag,
    .tidy = bale_file_commit_tidy};
