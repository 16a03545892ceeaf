/* What the commands of the `bale` program share. */
#ifndef BALE_CLI_CLI_H
#define BALE_CLI_CLI_H

#include <bale/bale.h>

enum { EXIT_USAGE = 2 };

/* The groups of options that a command can take. */
enum { TAKES_WORK = 1, TAKES_STORAGE = 2, TAKES_OUTPUT = 4, TAKES_JSON = 8 };

typedef struct call {
    char **arguments; /* those that are no options */
    int count;
    bool json, help;
    bale_storage storage;
    const char *storage_option; /* the last one given, if any */
    bale_settings settings;
    bale_context *context;
} call;

/* Fills `error` with a message, and returns `code`. */
bale_status fail(bale_error *error, bale_status code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Moves the arguments that are no options to the front of `words`. */
bale_status parse_options(call *out, unsigned groups, char **words, int count, bale_error *error);
void print_options(unsigned groups);

/* Sets the callbacks that show progress on a terminal and that turn Ctrl-C into a clean stop.
 * `end_watch` erases the display, and then lets such a signal take its course. */
void begin_watch(bale_settings *settings);
void end_watch(void);

/* Prints like NumPy, which leaves out the middle of a large array; or everything, as JSON. */
bale_status print_array(bale_array *array, bool json, bale_error *error);
void print_lengths(int ndim, const int64_t *lengths, bool json);

/* `check_` functions find what is wrong with a call before any work is done. */
bale_status check_eval(const call *self, bale_error *error);
bale_status run_eval(const call *self, bale_error *error);
bale_status run_convert(const call *self, bale_error *error);
bale_status run_check(const call *self, bale_error *error);
bale_status run_compact(const call *self, bale_error *error);
bale_status run_info(const call *self, bale_error *error);

#endif
