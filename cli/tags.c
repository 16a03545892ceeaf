/* `bale tag` and `bale log`. */
#include "cli.h"

#include <time.h>

bale_status run_tag(const call *self, bale_error *error) {
    bale_group *group;
    bale_status status = bale_open_any(NULL, &group, self->context, self->arguments[0],
                                       &(bale_open_options){.writable = true}, error);
    if (status == BALE_OK)
        status =
            (self->untag ? bale_group_untag : bale_group_tag)(group, self->arguments[1], error);
    bale_group_release(group);
    return status;
}

static void print_entry(const bale_log_entry *entry, bool json) {
    const time_t seconds = entry->time / 1000000000;
    struct tm parts = {0};
    char when[64];
    gmtime_r(&seconds, &parts);
    strftime(when, sizeof when, "%Y-%m-%dT%H:%M:%SZ", &parts);
    printf(json ? "{\"commit\": %lld, \"time\": \"%s\", \"tag\": " : "%6lld  %s  ",
           (long long)entry->commit, when);
    if (entry->tag)
        print_text(stdout, entry->tag, json);
    else
        fputs(json ? "null" : "(latest)", stdout);
    putchar(json ? '}' : '\n');
}

bale_status run_log(const call *self, bale_error *error) {
    bale_group *group;
    bale_bytes log = {0};
    int64_t count;
    bale_status status = open_source(NULL, &group, self, self->arguments[0], error);
    if (status == BALE_OK)
        status = bale_group_log(&count, &log, group, error);
    for (int64_t i = 0; status == BALE_OK && i < count; i++) {
        fputs(!self->json ? "" : i ? ", " : "[", stdout);
        print_entry((bale_log_entry *)log.data + i, self->json);
    }
    fputs(self->json && status == BALE_OK ? "]\n" : "", stdout);
    bale_bytes_release(&log);
    bale_group_release(group);
    return status;
}
