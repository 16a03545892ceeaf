#include "bar.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>

static _Thread_local double next_display; /* 0 between calls */
static _Thread_local bool displayed;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

void erase_bar(void) {
    if (displayed)
        fputs("\r\033[K", stderr);
    displayed = false;
    next_display = 0;
}

void show_bar(void *user, double done) {
    (void)user;
    if (done >= 1) {
        erase_bar();
    } else if (next_display == 0) {
        next_display = now() + 1;
    } else if (now() >= next_display) {
        static const char bar[] = "========================================";
        const int width = (int)sizeof bar - 1;
        fprintf(stderr, "\r[%-*.*s] %2d%%", width, (int)(done * width), bar, (int)(done * 100));
        displayed = true;
        next_display = now() + 0.1;
    }
}
