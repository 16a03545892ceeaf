#include "format/b2nd/folder.h"

#include "base/memory.h"
#include "io/folder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bale_path chunk_path(const char *folder, int64_t number) {
    char name[32];
    snprintf(name, sizeof name, "%08llX.chunk", (unsigned long long)number);
    return bale_path_join(folder, name);
}

/* -1 for any other name. */
static int64_t chunk_number(const char *name) {
    const bool fits = strspn(name, "0123456789ABCDEF") == 8 && strcmp(name + 8, ".chunk") == 0;
    return fits ? strtoll(name, NULL, 16) : -1;
}

static bool is_hidden(const char *name, const char *suffix) {
    const size_t length = strlen(name), tail = strlen(suffix);
    return strncmp(name, ".bale-", 6) == 0 && length > tail &&
           strcmp(name + length - tail, suffix) == 0;
}

static bool is_ours(const char *name) {
    return chunk_number(name) >= 0 || bale_is_hidden_name(name) ||
           strcmp(name, BALE_FOLDER_INDEX) == 0 || strcmp(name, ".b2lock") == 0;
}

static bale_status check_writable(bale_context *context, const char *folder, bale_error *error) {
    return bale_tree_check_writable(context, folder, BALE_FOLDER_INDEX, error);
}

bale_status bale_folder_open_chunk(bale_file **file, bale_context *context, const char *folder,
                                   int64_t number, bale_error *error) {
    const bale_path path = chunk_path(folder, number);
    bale_error failure;
    const bale_status status = bale_file_open(file, context, path.text, false, &failure);
    if (status == BALE_ERROR_IO && failure.os_error == ENOENT)
        return BALE_FAIL(error, BALE_ERROR_CORRUPT, "its file %s is missing",
                         strrchr(path.text, '/') + 1);
    if (status != BALE_OK && error)
        *error = failure;
    return status;
}

bale_status bale_folder_chunk_size(int64_t *size, bale_context *context, const char *folder,
                                   int64_t number, bale_error *error) {
    const bale_path path = chunk_path(folder, number);
    bale_file_state state = {0};
    const int failure = BALE_IO(context, inspect, path.text, &state);
    *size = state.size;
    return bale_io_checked(failure == ENOENT ? 0 : failure, "read", path.text, error);
}

/* An index that a commit has replaced meanwhile may have lost its chunks before it was pinned. */
bale_status bale_folder_open_index(bale_file **out, bale_context *context, const char *folder,
                                   bale_error *error) {
    const bale_path path = bale_path_join(folder, BALE_FOLDER_INDEX);
    for (;;) {
        bale_file *file;
        bale_file_state present;
        BALE_TRY(bale_file_open(&file, context, path.text, false, error));
        int failure = bale_file_pin(file, false);
        if (!failure)
            failure = BALE_IO(context, inspect, path.text, &present);
        if (!failure && present.identity == file->state.identity) {
            *out = file;
            return BALE_OK;
        }
        bale_file_release(file);
        if (failure && failure != EWOULDBLOCK)
            return bale_io_checked(failure, "open", path.text, error);
    }
}

static bale_status take_after_index(bale_context *context, const char *path, const char *folder,
                                    bool replaces, bale_error *error) {
    return bale_path_inherit(context, path, bale_path_join(folder, BALE_FOLDER_INDEX).text,
                             replaces, error);
}

/* Whoever may write the index may take the lock. */
bale_status bale_folder_lock(void **lock, bale_context *context, const char *folder,
                             bale_error *error) {
    const bale_path path = bale_path_join(folder, BALE_FOLDER_LOCK);
    BALE_TRY(check_writable(context, folder, error));
    BALE_TRY(bale_path_lock(lock, context, path.text, true, error));
    take_after_index(context, path.text, folder, false, NULL);
    return BALE_OK;
}

/* If so, a new file is private until it has taken after the index. */
static bool has_model(bale_context *context, const char *folder) {
    return context->io.inherit &&
           BALE_IO(context, inspect, bale_path_join(folder, BALE_FOLDER_INDEX).text,
                   &(bale_file_state){0}) != ENOENT;
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

bale_status bale_numbers_add(bale_numbers *numbers, const bale_frame *frame, bale_context *context,
                             bale_error *error) {
    const int64_t count = frame->offsets ? frame->layout.chunk_count : 1;
    BALE_TRY(BALE_RESERVE(numbers->items, context, numbers->count + count, error));
    for (int64_t chunk = 0; chunk < count; chunk++)
        if (bale_frame_offset(frame, chunk) >= 0)
            numbers->items[numbers->count++] = bale_frame_offset(frame, chunk);
    qsort(numbers->items, (size_t)numbers->count, sizeof *numbers->items, compare_numbers);
    return BALE_OK;
}

bool bale_numbers_have(const bale_numbers *numbers, int64_t number) {
    return numbers->count &&
           bsearch(&number, numbers->items, (size_t)numbers->count, sizeof number, compare_numbers);
}

bale_status bale_folder_add_chunk(int64_t *number, bale_context *context, const char *folder,
                                  const bale_numbers *taken, const void *chunk, int64_t size,
                                  bale_error *error) {
    for (int64_t used = 1; used; *number += used) {
        bale_file_state state;
        const int failure =
            bale_numbers_have(taken, *number)
                ? 0
                : BALE_IO(context, inspect, chunk_path(folder, *number).text, &state);
        used = failure != ENOENT;
        BALE_TRY(bale_io_checked(used ? failure : 0, "write", folder, error));
    }
    bale_file *file;
    const bool inherits = has_model(context, folder);
    const bale_path path = chunk_path(folder, *number);
    const bale_path first = inherits ? bale_path_hidden(folder, BALE_PRIVATE) : path;
    BALE_TRY(bale_file_create(&file, context, first.text, error));
    bale_status status = bale_file_write(file, chunk, size, 0, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, false, false, error);
    bale_file_release(file);
    if (status != BALE_OK || !inherits)
        return status;
    BALE_TRY(take_after_index(context, first.text, folder, false, error));
    return bale_tree_move(context, first.text, path.text, false, error);
}

bale_status bale_folder_add_index(bale_file **out, bale_context *context, const char *folder,
                                  bale_frame *frame, const bale_attributes *attributes,
                                  bale_error *error) {
    /* C-Blosc2 refuses a chunk whose number is above this size less a header. */
    frame->data_size = frame->live_size;
    for (int64_t chunk = 0; frame->offsets && chunk < frame->layout.chunk_count; chunk++)
        frame->data_size = bale_max(frame->data_size, frame->offsets[chunk] + BALE_BLOSC_HEADER);
    bale_file *file;
    const bale_path path = bale_path_hidden(
        folder, has_model(context, folder) ? BALE_PRIVATE BALE_HIDDEN_INDEX : BALE_HIDDEN_INDEX);
    BALE_TRY(bale_file_create(&file, context, path.text, error));
    bale_status status = bale_frame_write(frame, attributes, file, error);
    if (status == BALE_OK)
        status = bale_file_publish(file, false, false, error);
    if (status == BALE_OK)
        status = bale_io_checked(bale_file_pin(file, false), "lock", folder, error);
    if (status == BALE_OK)
        status = take_after_index(context, path.text, folder, true, error);
    if (status == BALE_OK)
        status = bale_file_inspect(&file->state, file, error);
    frame->seen = file->state;
    if (status == BALE_OK)
        *out = file;
    else
        bale_file_release(file);
    return status;
}

/* Adds the chunks of an index. With `only_pinned`, one that is not is removed instead. */
static bale_status add_listed(bale_numbers *numbers, bale_context *context, const char *path,
                              bool only_pinned, bale_error *error) {
    bale_file *file;
    bale_frame frame = {0};
    BALE_TRY(bale_file_open(&file, context, path, only_pinned, error));
    const int failure = only_pinned ? bale_file_pin(file, true) : EWOULDBLOCK;
    bale_status status;
    if (failure != EWOULDBLOCK)
        status = bale_io_checked(failure ? failure : BALE_IO(context, remove, path), "remove", path,
                                 error);
    else if ((status = bale_frame_read(&frame, NULL, file, NULL, error)) == BALE_OK)
        status = bale_numbers_add(numbers, &frame, context, error);
    bale_frame_free(&frame);
    bale_file_release(file);
    return status;
}

bale_status bale_folder_sync_chunks(bale_context *context, const char *folder,
                                    const bale_frame *frame, bale_error *error) {
    /* If the present index is missing or unreadable, every chunk counts as new. */
    bale_numbers durable = {0};
    add_listed(&durable, context, bale_path_join(folder, BALE_FOLDER_INDEX).text, false, NULL);
    bale_status status = BALE_OK;
    for (int64_t chunk = 0;
         status == BALE_OK && frame->offsets && chunk < frame->layout.chunk_count; chunk++) {
        bale_file *file = NULL;
        if (frame->offsets[chunk] >= 0 && !bale_numbers_have(&durable, frame->offsets[chunk]))
            status = bale_folder_open_chunk(&file, context, folder, frame->offsets[chunk], error);
        if (file)
            status = bale_file_sync(file, error);
        bale_file_release(file);
    }
    bale_free(durable.items);
    return status;
}

typedef struct sweep {
    bale_context *context;
    const char *folder;
    bale_status (*visit)(struct sweep *self, const char *name);
    bale_numbers live;
    bale_status status;
    bale_error *error;
} sweep;

static bool visit_name(void *visitor, const char *name) {
    sweep *self = visitor;
    return (self->status = self->visit(self, name)) == BALE_OK;
}

static bale_status visit_all(sweep *self, bale_status (*visit)(sweep *, const char *)) {
    self->visit = visit;
    BALE_TRY(bale_io_checked(BALE_IO(self->context, list, self->folder, visit_name, self), "list",
                             self->folder, self->error));
    return self->status;
}

static bale_status remove_name(sweep *self, const char *name) {
    return bale_tree_remove(self->context, bale_path_join(self->folder, name).text, self->error);
}

static bale_status mark_live(sweep *self, const char *name) {
    if (!is_hidden(name, BALE_HIDDEN_INDEX))
        return BALE_OK;
    return add_listed(&self->live, self->context, bale_path_join(self->folder, name).text, true,
                      self->error);
}

static bale_status remove_dead(sweep *self, const char *name) {
    const int64_t number = chunk_number(name);
    const bool dead =
        number >= 0 ? !bale_numbers_have(&self->live, number) : is_hidden(name, BALE_PRIVATE);
    return dead ? remove_name(self, name) : BALE_OK;
}

bale_status bale_folder_reclaim(bale_context *context, const char *folder, bale_error *error) {
    sweep self = {context, folder, .error = error};
    bale_status status = add_listed(&self.live, context,
                                    bale_path_join(folder, BALE_FOLDER_INDEX).text, false, error);
    if (status == BALE_OK)
        status = visit_all(&self, mark_live);
    if (status == BALE_OK)
        status = visit_all(&self, remove_dead);
    bale_free(self.live.items);
    return status;
}

static bale_status refuse_foreign(sweep *self, const char *name) {
    if (is_ours(name))
        return BALE_OK;
    return BALE_FAIL(self->error, BALE_ERROR_VALUE,
                     "the folder %s holds '%s', which is no part of an array; bale leaves it alone",
                     self->folder, name);
}

bale_status bale_folder_check_ours(bale_context *context, const char *folder, bale_error *error) {
    return visit_all(&(sweep){context, folder, .error = error}, refuse_foreign);
}
