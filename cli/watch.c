/* Progress on a terminal, and stopping cleanly on a signal. */
#include "bar.h"
#include "cli.h"

#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t caught;

static bool was_interrupted(void *user) {
    (void)user;
    return caught != 0;
}

static void catch_signal(int number) { caught = number; }

void begin_watch(bale_settings *settings) {
    /* A second signal ends the program at once. One that the caller ignores stays ignored. */
    const struct sigaction once = {.sa_handler = catch_signal, .sa_flags = (int)SA_RESETHAND};
    const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction former;
    for (size_t i = 0; i < sizeof stops / sizeof stops[0]; i++)
        if (sigaction(stops[i], NULL, &former) == 0 && former.sa_handler != SIG_IGN)
            sigaction(stops[i], &once, NULL);
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like a full disk */
    settings->cancel = was_interrupted;
    settings->progress = isatty(STDERR_FILENO) ? show_bar : NULL;
}

void end_watch(void) {
    erase_bar();
    if (caught)
        raise(caught);
}
