/* `bale convert`, and how every command opens and saves its files. */
#include "cli.h"

#include <stdio.h>

static bale_open_options open_options(const call *self) {
    bale_open_options options = self->open;
    options.raw = self->is_raw ? &self->raw : NULL;
    options.table = &self->table;
    options.remote = &self->remote;
    return options;
}

bale_status open_source(bale_array **array, bale_group **group, const call *self, const char *path,
                        bale_error *error) {
    const bale_open_options options = open_options(self);
    if (group)
        *group = NULL;
    if (array && (self->many.stack || self->many.axis) && bale_is_pattern(self->context, path))
        return bale_open_many(array, self->context, &path, 1, &self->many, &options, error);
    return group ? bale_open_any(array, group, self->context, path, &options, error)
                 : bale_open(array, self->context, path, &options, error);
}

static void note_skipped(void *user, const char *name, const char *cause) {
    (void)user, (void)name;
    fputs("bale: skipped: ", stderr);
    print_text(stderr, cause, false);
    fputc('\n', stderr);
}

bale_status save_target(const call *self, bale_array *array, bale_group *group, const char *path,
                        bale_error *error) {
    const bale_storage *storage = &self->storage;
    if (self->append_dim)
        return array ? bale_save_appending(array, path, self->append_dim, storage, error)
                     : bale_group_save_appending(group, path, self->append_dim, storage, error);
    const bale_group_save_options options = {.skipped =
                                                 self->skip_unsupported ? note_skipped : NULL};
    return array ? bale_save(array, path, storage, error)
                 : bale_group_save(group, path, storage, &options, error);
}

bale_status run_convert(const call *self, bale_error *error) {
    bale_array *array;
    bale_group *group;
    bale_status status = open_source(&array, &group, self, self->arguments[0], error);
    if (status == BALE_OK)
        status = save_target(self, array, group, self->arguments[1], error);
    bale_release(array);
    bale_group_release(group);
    return status;
}
