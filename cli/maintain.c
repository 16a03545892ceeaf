/* `bale check` and `bale compact`. */
#include "cli.h"

#include <stdio.h>

typedef struct listing {
    int ndim;
    bool json, started;
} listing;

static void print_damage(void *user, const bale_damage *damage) {
    listing *self = user;
    if (self->json) {
        printf("%s{\"chunk\": %lld, \"start\": ", self->started ? ", " : "",
               (long long)damage->chunk);
        print_lengths(self->ndim, damage->start, true);
        fputs(", \"count\": ", stdout);
        print_lengths(self->ndim, damage->count, true);
        putchar('}');
    } else {
        printf("chunk %lld, elements [", (long long)damage->chunk);
        for (int axis = 0; axis < self->ndim; axis++)
            printf("%s%lld:%lld", axis ? ", " : "", (long long)damage->start[axis],
                   (long long)damage->start[axis] + damage->count[axis]);
        fputs("]: ", stdout);
        print_text(stdout, damage->cause, false);
        putchar('\n');
    }
    self->started = true;
}

bale_status run_check(const call *self, bale_error *error) {
    bale_array *array;
    bale_status status = open_source(&array, NULL, self, self->arguments[0], error);
    if (status != BALE_OK)
        return status;
    bool checked = false;
    if (self->json)
        fputs("{\"damage\": [", stdout);
    status = bale_check(&checked, array, print_damage,
                        &(listing){bale_ndim(array), self->json, false}, error);
    if (self->json)
        printf("], \"checksums\": %s, \"ok\": %s}\n", checked ? "true" : "false",
               status == BALE_OK ? "true" : "false");
    else if (status == BALE_OK)
        puts(checked ? "ok" : "ok, as far as can be told: not all of the file has checksums");
    bale_release(array);
    return status;
}

bale_status run_compact(const call *self, bale_error *error) {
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
