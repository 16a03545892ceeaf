/* Progress on a terminal, and stopping cleanly on a signal. */
#include "cli.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t caught;
static double next_display;
static bool displayed;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void erase(void) {
    if (displayed)
        fputs("\r\033[K", stderr);
    displayed = false;
}

static void show_progress(void *user, double done) {
    (void)user;
    if (done >= 1) {
        erase();
    } else if (now() >= next_display) {
        static const char bar[] = "========================================";
        const int width = (int)sizeof bar - 1;
        fprintf(stderr, "\r[%-*.*s] %2d%%", width, (int)(done * width), bar, (int)(done * 100));
        displayed = true;
        next_display = now() + 0.1;
    }
}

static bool was_interrupted(void *user) {
    (void)user;
    return caught != 0;
}

static void catch_signal(int number) { caught = number; }

void begin_watch(bale_settings *settings) {
    /* A second signal ends the program at once. One that the caller ignores stays ignored. */
    const struct sigaction once = {.sa_handler = catch_signal, .sa_flags = (int)SA_RESETHAND};
    const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stops / sizeof stops[0]; i++)
        if (signal(stops[i], SIG_IGN) != SIG_IGN)
            sigaction(stops[i], &once, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
    settings->cancel = was_interrupted;
    settings->progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    next_display = now() + 1;
}

void end_watch(void) {
    erase();
    if (caught)
        raise(caught);
}
