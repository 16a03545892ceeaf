/* What the commands of the `bale` program share. */
#ifndef BALE_CLI_CLI_H
#define BALE_CLI_CLI_H

#include <bale/bale.h>
#include <stdio.h>

enum { EXIT_USAGE = 2, MOST_LIBRARIES = 32 };

/* The groups of options that a command can take. */
enum {
    TAKES_WORK = 1,
    TAKES_STORAGE = 2,
    TAKES_OUTPUT = 4,
    TAKES_JSON = 8,
    TAKES_OPENING = 16,
    TAKES_GROUP = 32,
    TAKES_PICTURE = 64,
    TAKES_FUNCTIONS = 128,
    TAKES_DTYPE = 256,
    TAKES_DELETE = 512,
    TAKES_HELP = 1024 /* every command does */
};

typedef struct call call;
struct call {
    char **arguments; /* those that are no options */
    int count;
    bool json, help, skip_unsupported, untag;
    bale_storage storage;
    const char *append_dim;
    const char *storage_option; /* the last one given, if any */
    bale_open_options open;     /* without raw, table and remote */
    bale_raw_options raw;
    bool is_raw;
    bale_table_options table;
    bale_remote_options remote; /* which points to `s3` */
    bale_s3_options s3;
    bale_many_options many;
    bale_extents size;                     /* of a picture */
    double range[2];                       /* of its scale; not given while the two are equal */
    const char *libraries[MOST_LIBRARIES]; /* each is NAME=FILE */
    int library_count;
    bale_settings settings;
    bale_context *context;
    /* If set, it takes the result of an expression, which is then neither printed nor saved. */
    bale_status (*show)(const call *self, bale_array *array, bale_error *error);
};

/* Fills `error` with a message, and returns `code`. */
bale_status fail(bale_error *error, bale_status code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Moves the arguments that are no options to the front of `words`. */
bale_status parse_options(call *out, unsigned groups, char **words, int count, bale_error *error);
void print_options(unsigned groups);

bale_status note_library(call *out, const char *text, bale_error *error);
bale_status load_libraries(const call *self, bale_error *error);

/* Sets the callbacks that show progress on a terminal and that turn Ctrl-C into a clean stop.
 * `end_watch` erases the display, and then lets such a signal take its course. */
void begin_watch(bale_settings *settings);
void end_watch(void);

/* Prints like NumPy, which leaves out the middle of a large array; or everything, as JSON. */
bale_status print_array(bale_array *array, bool json, bale_error *error);
/* With the coordinates of its dimensions; and those alone, as further members of a JSON object. */
bale_status print_labelled(bale_array *array, bale_error *error);
bale_status print_json_labels(bale_array *array, bale_error *error);
/* `print_array` for the elements of a dense array alone, with the line left open. */
bale_status print_values(bale_array *array, bool json, bale_error *error);
void print_lengths(int ndim, const int64_t *lengths, bool json);
/* With control characters as escapes; for JSON, as a string. */
void print_text(FILE *to, const char *text, bool json);

/* The one after it in a list of texts with their NULs. */
const char *next_text(const char *text);

typedef struct dims {
    bale_bytes bytes; /* for the caller to release */
    const char *names[BALE_MAX_DIMS];
    bool any; /* axis has a name */
} dims;
bale_status get_dims(dims *out, bale_array *array, bale_error *error);
void print_dims(const dims *self, int ndim, bool json);

/* It is borrowed for the time of a visit. */
typedef struct coordinate {
    const char *name;
    bale_array *values;
    dims dims;
    bale_quantity quantity;
} coordinate;
typedef bale_status coordinate_visitor(void *user, const coordinate *each, bale_error *error);
bale_status each_coordinate(bale_array *array, coordinate_visitor *visit, void *user,
                            bale_error *error);
bool has_role(const bale_quantity *quantity, const char *role);

/* With any other failure, `bale info` shows the reason in place of that part, and goes on. */
static inline bool ends_listing(bale_status status) {
    return status == BALE_ERROR_IO || status == BALE_ERROR_MEMORY || status == BALE_ERROR_CANCELLED;
}

/* Such as "90 to -90 degrees_north"; for JSON, further members of an object. */
bale_status print_range(bale_array *values, const bale_quantity *quantity, bool json,
                        bale_error *error);

/* What `bale info` shows. The first leaves its last line open. */
bale_status print_facts(bale_array *array, bool json, bale_error *error);
bale_status print_tree(bale_group *group, bool json, bale_error *error);

/* Opens a file or a pattern as the call's options say. Without `group` it must be an array, and
 * without `array` a group. */
bale_status open_source(bale_array **array, bale_group **group, const call *self, const char *path,
                        bale_error *error);

/* Saves or appends, as the call's options say. One of `array` and `group` is null. */
bale_status save_target(const call *self, bale_array *array, bale_group *group, const char *path,
                        bale_error *error);

/* `check_` functions find what is wrong with a call before any work is done. */
bale_status check_eval(const call *self, bale_error *error);
bale_status check_plot(const call *self, bale_error *error);
bale_status run_plot(const call *self, bale_error *error);
bale_status run_eval(const call *self, bale_error *error);
bale_status run_convert(const call *self, bale_error *error);
bale_status run_check(const call *self, bale_error *error);
bale_status run_compact(const call *self, bale_error *error);
bale_status run_tag(const call *self, bale_error *error);
bale_status run_log(const call *self, bale_error *error);
bale_status run_info(const call *self, bale_error *error);

#endif
