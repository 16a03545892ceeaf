/* A file that is made from itself, as in recompressing it, is meant to lose nothing. But a new file
 * has no tags. */
#include "format/members.h"

#include "array/chunked.h"
#include "base/memory.h"
#include "base/table.h"

typedef struct search {
    bale_array **arrays;
    int64_t count;
    bale_table seen;
} search;

static bale_status reach(search *self, bale_array *array, bale_error *error) {
    if (!array || bale_table_get(&self->seen, (uintptr_t)array, 0) >= 0)
        return BALE_OK;
    BALE_TRY(BALE_RESERVE(self->arrays, array->context, self->count + 1, error));
    self->arrays[self->count++] = array;
    return bale_table_put(&self->seen, array->context, (uintptr_t)array, 0, 0, error);
}

static bool lies_in(bale_array *array, const char *path) {
    bale_info info = {0};
    if (bale_as_chunked(array) && array->kind->describe)
        array->kind->describe(&info, array);
    return info.storage.path && strcmp(info.storage.path, path) == 0;
}

static bale_status reads_target(bool *reads, const bale_saving *saving, bale_error *error) {
    search self = {0};
    bale_status status = BALE_OK;
    for (int64_t i = 0; status == BALE_OK && i < saving->count; i++)
        status = reach(&self, saving->items[i].source.version, error);
    for (int64_t at = 0; status == BALE_OK && !*reads && at < self.count; at++) {
        bale_array *array = self.arrays[at];
        *reads = lies_in(array, saving->storage.path);
        for (int i = 0; status == BALE_OK && i < array->input_count; i++)
            status = reach(&self, array->inputs[i], error);
    }
    bale_table_free(&self.seen);
    bale_free(self.arrays);
    return status;
}

static bale_status require_no_tags(bale_repository *repository, bale_error *error) {
    bale_catalog *catalog;
    const bale_revision *log;
    int64_t count;
    BALE_TRY(bale_repository_catalog(&catalog, repository, NULL, error));
    bale_status status = catalog->type->log(&log, &count, catalog, error);
    if (status == BALE_OK && count > 1)
        status = BALE_FAIL(error, BALE_ERROR_VALUE,
                           "saving %.500s over itself would drop its tags, such as '%.100s'; untag "
                           "them first, save under another name, or replace one member at a time, "
                           "as FILE::NAME",
                           bale_repository_site(repository)->path, log[1].tag);
    bale_catalog_release(catalog);
    return status;
}

bale_status bale_members_check_replacing(const bale_saving *saving, bale_error *error) {
    bool reads = false;
    BALE_TRY(reads_target(&reads, saving, error));
    if (!reads)
        return BALE_OK;
    bale_holdings *holdings = NULL;
    bale_opened opened = {0};
    bale_status status = bale_open_location(
        &opened, saving->in.context, saving->storage.path,
        (bale_opening){.holdings = &holdings, .options = &(bale_open_options){0}}, error);
    if (status == BALE_OK && opened.dataset && opened.dataset->repository)
        status = require_no_tags(opened.dataset->repository, error);
    bale_release(opened.array);
    bale_dataset_release(opened.dataset);
    bale_holdings_release(holdings);
    return status;
}
