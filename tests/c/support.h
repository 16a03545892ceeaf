/* What the C tests share. Each test gets a context whose allocator and I/O table count their calls
 * and can fail, runs in an empty folder, and must leak nothing. */
#ifndef BALE_TESTS_SUPPORT_H
#define BALE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <bale/bale.h>
#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SHAPE(...) (int)COUNT(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
/* Runs it with `own_file` in each of bale's own formats. */
#define IN_BOTH_FORMATS(name)                                                                      \
    CASE(name), { #name " (.bale)", name, set_up, tear_down, "a.bale" }
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

#define OK(call) check_status(call, BALE_OK, "", __FILE__, __LINE__)
#define FAILS(call, code, words) check_status(call, code, words, __FILE__, __LINE__)

/* The array's elements in C order, as doubles. */
#define HOLDS(array, ...)                                                                          \
    check_values(array, (double[]){__VA_ARGS__}, COUNT(((double[]){__VA_ARGS__})), __FILE__,       \
                 __LINE__)

typedef struct meters {
    atomic_long bytes, peak_bytes, open_files, openings, bytes_read, bytes_written;
    /* Calls that succeed before one fails; negative once one has, and for none. */
    atomic_long allocations_left, io_calls_left;
} meters;

extern bale_context *context;
extern bale_error error;
extern meters meter;
extern const char *own_file; /* "a.b2nd" or "a.bale" */

/* Whether that can also be a folder. */
static inline bool has_folders(void) { return strstr(own_file, ".b2nd"); }

int set_up(void **state);
int tear_down(void **state);
const bale_allocator *counting_allocator(void);
bale_io counting_io(const bale_io *inner); /* which must outlive it */

void check_status(bale_status status, bale_status code, const char *words, const char *file,
                  int line);
void check_values(bale_array *array, const double *values, size_t count, const char *file,
                  int line);

/* `expected` is its value as JSON. */
void check_attribute(bale_array *array, const char *name, const char *expected);

/* These arrays are released when the test ends. */
bale_array *kept(bale_array *array);
bale_array *counting(const bale_dtype *dtype, int ndim, const int64_t *shape,
                     const bale_storage *storage);
bale_array *evaluated(const char *text, bale_array *a, bale_array *b); /* `b` may be null */

/* Builds an expression of `a` with each allocation failing in turn, and then with none. */
void fail_each_allocation(const char *text, bale_array *a);

double value_of(const char *text, bale_array *a, bale_array *b);
void use_settings(bale_settings settings);
int files_in_folder(void);

/* Seeded anew for each test. */
uint64_t random_bits(void);
int64_t random_below(int64_t limit);

#endif
