/* `bale check` and `bale compact`. */
#include "cli.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct listing {
    bool json, started;
} listing;

static void print_place(const char *key, const char *text, bool json) {
    if (!text)
        return;
    printf(json ? "\"%s\": " : "%s ", key);
    print_text(stdout, *text || json ? text : "/", json);
    fputs(", ", stdout);
}

static void print_damage(void *user, const bale_damage *damage) {
    listing *self = user;
    fputs(!self->json ? "" : self->started ? ", {" : "{", stdout);
    print_place("tag", damage->tag, self->json);
    print_place("member", damage->member, self->json);
    if (self->json) {
        printf("\"chunk\": %lld, \"start\": ", (long long)damage->chunk);
        print_lengths(damage->ndim, damage->start, true);
        fputs(", \"count\": ", stdout);
        print_lengths(damage->ndim, damage->count, true);
        putchar('}');
    } else {
        printf(damage->chunk < 0 ? "all elements [" : "chunk %lld, elements [",
               (long long)damage->chunk);
        for (int axis = 0; axis < damage->ndim; axis++)
            printf("%s%lld:%lld", axis ? ", " : "", (long long)damage->start[axis],
                   (long long)damage->start[axis] + damage->count[axis]);
        fputs("]: ", stdout);
        print_text(stdout, damage->cause, false);
        putchar('\n');
    }
    self->started = true;
}

/* The length of the part of a path that names a file of many arrays under one commit, or 0. */
static size_t repository_length(const char *path) {
    bale_format format;
    const bool known = bale_format_of(&format, path, NULL) == BALE_OK;
    return known && format.flags & BALE_FORMAT_COMMITS ? format.root_length : 0;
}

/* Such a file is checked as a group even if it has one array, since it may have tags. */
bale_status run_check(const call *self, bale_error *error) {
    const char *path = self->arguments[0];
    const bool whole =
        repository_length(path) == strlen(path) && !bale_is_pattern(self->context, path);
    bale_array *array = NULL;
    bale_group *group;
    bale_status status = open_source(whole ? NULL : &array, &group, self, path, error);
    if (status != BALE_OK)
        return status;
    bool checked = false;
    if (self->json)
        fputs("{\"damage\": [", stdout);
    listing list = {self->json};
    status = array ? bale_check(&checked, array, print_damage, &list, error)
                   : bale_group_check(&checked, group, print_damage, &list, error);
    if (self->json)
        printf("], \"checksums\": %s, \"ok\": %s}\n", checked ? "true" : "false",
               status == BALE_OK ? "true" : "false");
    else if (status == BALE_OK)
        puts(checked ? "ok" : "ok, as far as can be told: not all of the file has checksums");
    bale_release(array);
    bale_group_release(group);
    return status;
}

static long long size_of(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size : 0;
}

static bale_status compact_group(bale_context *context, const char *path, bale_error *error) {
    bale_group *group;
    const long long before = size_of(path);
    bale_status status =
        bale_open_any(NULL, &group, context, path, &(bale_open_options){.writable = true}, error);
    if (status == BALE_OK && (status = bale_group_compact(group, error)) == BALE_OK)
        printf("%lld bytes, from %lld\n", size_of(path), before);
    bale_group_release(group);
    return status;
}

bale_status run_compact(const call *self, bale_error *error) {
    const size_t length = repository_length(self->arguments[0]);
    if (length) { /* its members share their dead space */
        self->arguments[0][length] = '\0';
        return compact_group(self->context, self->arguments[0], error);
    }
    bale_array *array;
    bale_info before, after;
    bale_status status = bale_open(&array, self->context, self->arguments[0],
                                   &(bale_open_options){.writable = true}, error);
    if (status != BALE_OK)
        return status;
    bale_describe(&before, array);
    status = bale_compact(array, error);
    bale_describe(&after, array);
    if (status == BALE_OK)
        printf("%lld bytes, from %lld\n", (long long)after.stored_bytes,
               (long long)before.stored_bytes);
    bale_release(array);
    return status;
}
