/* A file system for the targets that open a path. It has one folder, "store", and every path has
 * the same content, but for one document in that folder. Temporary files are real ones. */
#ifndef BALE_TESTS_FUZZ_FILES_H
#define BALE_TESTS_FUZZ_FILES_H

#include "fuzz.h"

#include <errno.h>
#include <stdio.h>

typedef struct content {
    const uint8_t *data;
    size_t size;
} content;

static content document, anything;
static const char *document_path = "";

static inline int open_content(void *user, const char *path, bool writable, void **file) {
    (void)user, (void)writable;
    *file = strcmp(path, document_path) == 0 ? &document : &anything;
    return *file == &anything &&
                   (strstr(path, "/.z") || strstr(path, ".json") || strstr(path, ".b2frame"))
               ? ENOENT
               : 0;
}

static inline bool is_temporary(const void *file) { return file != &document && file != &anything; }

static inline int read_content(void *user, void *file, void *data, size_t size, int64_t offset) {
    if (is_temporary(file))
        return bale_default_io()->read(user, file, data, size, offset);
    const content *self = file;
    require(offset >= 0);
    if ((size_t)offset > self->size || size > self->size - (size_t)offset)
        return ENODATA;
    memcpy(data, self->data + offset, size);
    return 0;
}

static inline int describe_content(void *user, void *file, bale_file_state *state) {
    if (is_temporary(file))
        return bale_default_io()->state(user, file, state);
    *state = (bale_file_state){.size = (int64_t)((content *)file)->size};
    return 0;
}

static inline int inspect_path(void *user, const char *path, bale_file_state *state) {
    void *file;
    *state = (bale_file_state){.is_folder = strcmp(path, "store") == 0};
    return open_content(user, path, false, &file);
}

static inline int resolve_path(void *user, const char *path, char resolved[BALE_MAX_PATH]) {
    (void)user;
    snprintf(resolved, BALE_MAX_PATH, "%s", path);
    return 0;
}

static inline int list_nothing(void *user, const char *path, bool (*visit)(void *, const char *),
                               void *visitor) {
    (void)user, (void)path, (void)visit, (void)visitor;
    return 0;
}

static inline void close_content(void *user, void *file) {
    if (is_temporary(file))
        bale_default_io()->close(user, file);
}

static inline bale_context *context_of_files(void) {
    static bale_context *context;
    bale_io io = *bale_default_io();
    io.open = open_content;
    io.read = read_content;
    io.state = describe_content;
    io.close = close_content;
    io.inspect = inspect_path;
    io.resolve = resolve_path;
    io.list = list_nothing;
    const bale_context_options options = {{.threads = 1, .memory = 64 << 20}, .io = &io};
    require(context || bale_context_new(&context, &options, NULL) == BALE_OK);
    return context;
}

/* Releases `array`, which may be null. */
static inline void use_array(bale_array *array) {
    bale_bytes json;
    bale_info info;
    if (!array)
        return;
    bale_describe(&info, array);
    read_some(array);
    if (bale_attributes_json(&json, array, NULL) == BALE_OK)
        bale_bytes_release(&json);
    bale_release(array);
}

static inline void use_path(const char *path) {
    bale_array *array;
    bale_group *group;
    bale_bytes names = {0}, json;
    bale_error error;
    int64_t count = 0;
    require(bale_open_any(&array, &group, context_of_files(), path, NULL, &error) == BALE_OK ||
            *error.message);
    use_array(array);
    if (group && bale_group_attributes_json(&json, group, NULL) == BALE_OK)
        bale_bytes_release(&json);
    if (group && bale_group_list(&count, &names, group, NULL) == BALE_OK)
        for (const char *name = names.data; count-- > 0; name += strlen(name) + 1)
            if (bale_group_get(&array, NULL, group, name, NULL) == BALE_OK)
                use_array(array);
    bale_bytes_release(&names);
    bale_group_release(group);
}

/* Opens a file of `data` after `magic`, which keeps it to one format. */
static inline void use_file(const char *magic, const uint8_t *data, size_t size) {
    const size_t length = strlen(magic);
    uint8_t *whole = malloc(length + size + 1);
    require(whole);
    memcpy(mempcpy(whole, magic, length), data, size);
    anything = (content){whole, length + size};
    use_path("file");
    free(whole);
}

#endif
